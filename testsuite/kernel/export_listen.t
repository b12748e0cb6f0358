#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# export listen: its HTTP, its limits, and series that never fall.
# module: devs=2 ports=1
. testsuite/kernel/export.sh

link='device="mlx5_0",port="1"'

# ask NAME REQUEST PATTERN
ask() {
	printf '%b' "$2" >/tmp/request
	run scrape raw "$port" </tmp/request
	like "$1" "${out//$'\r'/}" "$3"
}

says() { [[ -s $1 && $(<"$1") == *"$2"* ]]; }
was_read() { [ "$(</sys/module/labhca/parameters/fw_queries)" != 0 ]; }

refuses 'no port' '"9879" does not end in :PORT' rdma statistic export listen 9879
refuses 'a bad port' 'the port in*out of range' rdma statistic export listen :65536
refuses 'IPv6 with no brackets' 'in brackets' rdma statistic export listen ::1:9879
refuses 'an address that the host lacks' 'cannot listen on 192.0.2.1:9879*ip address' \
	rdma statistic export listen 192.0.2.1:9879
refuses 'a privileged port' CAP_NET_BIND_SERVICE as_nobody rdma statistic export listen :80
refuses '-j' 'does not apply' rdma -j statistic export listen :0

serve rdma statistic export listen '[::1]:0' parts state
prints 'IPv6' ok curl -sg "http://[::1]:$port/healthz"
stops 'SIGTERM ends it with status 0'

# activate OPTION... -- WORD...: starts a server as systemd does, with the first connection.
activate() {
	log=/tmp/server.$((++servers)).log
	systemd-socket-activate -E ASAN_OPTIONS -E UBSAN_OPTIONS "$@" 2>"$log" &
	server=$!
	await says "$log" 'Listening on 127.0.0.1:9877'
}

activate -l '[::1]:9878' -l 127.0.0.1:9877 -- rdmastat export listen :9879 min-age 3600
prints 'socket activation answers the scrape that starts it' '*rdma_scrape_success 1*' scrape get 9877
plain=$out
prints 'and serves each socket' ok curl -sg 'http://[::1]:9878/healthz'
is 'in place of the address' "$(ss -Hltn sport = :9879)" ''
like 'which it says' "$(<"$log")" '*takes the place of "listen :9879"*serving http://127.0.0.1:9877/*'

curl -s -H 'Accept-Encoding: gzip' -o /tmp/zipped http://127.0.0.1:9877/metrics
is 'gzip gives the same text' "$(gzip -dc /tmp/zipped)" "$plain"
holds 'in under a quarter of the bytes' "$(stat -c %s /tmp/zipped) * 4 < ${#plain}"
encodings=(gzip=gzip 'gzip=br , GZIP ; q=0.5' 'gzip=*' 'gzip=identity;q=0.2,gzip;q=0.3' '=gzip;q=0'
	'=gzip;q=0.000, *' '=*;q=0' '=gzip;q=0.5, identity' '=gzipped, deflate' '=;;q=,')
requests=() wanted=''
for each in "${encodings[@]}"; do
	requests+=(--next -sI -o /dev/null -w '%header{content-encoding}/%header{vary} '
		-H "Accept-Encoding: ${each#*=}" http://127.0.0.1:9877/metrics)
	wanted+="${each%%=*}/Accept-Encoding "
done
prints 'only for those who want it' "$wanted" curl "${requests[@]:1}"
stops 'an activated server stops'

activate -l 127.0.0.1:9877 -- rdmastat export parts state
prints 'socket activation needs no "listen"' '*rdma_port_state_id*' scrape get 9877
stops 'it stops'
activate --datagram -l 127.0.0.1:9877 -- rdmastat export
echo >/dev/udp/127.0.0.1/9877
wait "$server"
like 'a socket of another kind is refused' "$? $(<"$log")" '1 *is no listening TCP socket*'
prints "another process's sockets are ignored" '*rdma_port_state_id*' \
	env LISTEN_PID=1 LISTEN_FDS=1 rdmastat export parts state

# These wait for their deadlines while the other tests run. Their server reads no driver counters.
serve rdma statistic export listen :0 parts port,netdev
slow_server=$server slow_log=$log
slow_kinds=(silent drip idle idle-drip stall chunk)
for kind in "${slow_kinds[@]}"; do scrape bad "$port" "$kind" 2 >"/tmp/$kind" & done

serve setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all \
	rdma statistic export listen :9879 min-age 0
like 'with no address it binds loopback alone' "$(ss -Hltn sport = :9879)" \
	'LISTEN*127.0.0.1:9879*0.0.0.0:\*'
refuses 'a busy port' 'cannot listen on 127.0.0.1:9879: Address already in use' \
	rdma statistic export listen :9879
ask '/metrics' 'GET /metrics?x=1 HTTP/1.0\r\n\r\n' \
	'HTTP/1.0 200 OK*Content-Type: text/plain; version=0.0.4*rdma_scrape_duration_seconds *'
ask '/healthz' 'GET /healthz HTTP/1.1\r\n\r\n' $'HTTP/1.1 200 OK*\n\nok'
ask 'HEAD has a length and no body' 'HEAD /metrics HTTP/1.1\r\n\r\n' \
	$'HTTP/1.1 200 OK*Content-Length: [1-9][0-9][0-9][0-9]*GMT\n'
ask 'another path' 'GET / HTTP/1.1\r\n\r\n' 'HTTP/1.1 404 *'
ask 'another method' 'DELETE /metrics HTTP/1.1\r\n\r\n' 'HTTP/1.1 405 *Allow: GET, HEAD*'
exec 3<>"/dev/tcp/127.0.0.1/$port"
printf 'GET /metrics HTTP/1.1\r\n\r\nGET /none HTTP/1.1\r\nConnection: close\r\n\r\n' >&3
prints 'two requests at once' 'HTTP/1.1 200 *rdma_scrape_success 1*HTTP/1.1 404 *' cat <&3
exec 3<>"/dev/tcp/127.0.0.1/$port"
printf 'GET /healthz HTTP/1.1\r\n\r\n%.0s' {1..2400} >/tmp/request
cat /tmp/request >&3 2>/dev/null
run grep -c '^ok' <&3
holds 'a flood of requests is cut off' "$out < 2400"
ask 'no HTTP' '\x16\x03\x01 hello\r\n\r\n' 'HTTP/1.1 400 *'
printf -v long '%09000d' 0
ask 'a long header' "GET /healthz HTTP/1.1\r\nX: $long\r\n\r\n" 'HTTP/1.1 4[01][03] *'
ask 'a long body' 'POST /metrics HTTP/1.1\r\nContent-Length: 9000\r\n\r\n' 'HTTP/1.1 413 *'
must scrape bad "$port" leave 5
prints 'clients that leave in mid-reply do not end it' '*rdma_scrape_success 1*' scrape get "$port"

pid=$(holdqp mlx5_0 1 rc 2 --name job)
owner="pid=\"$pid\",comm=\"job\""
must rdma statistic qp bind pid "$pid" each
inject 0 178 out_of_buffer 4294967290
inject 0 179 packet_seq_err 5
await shows "rdma_out_of_buffer_total{$link} 4294967290"
inject 0 178 out_of_buffer 10
await shows "rdma_out_of_buffer_total{$link} 4294967300"
has 'a wrap makes no series fall' "rdma_process_out_of_buffer_total{$link,$owner} 4294967300" \
	"rdma_qp_out_of_buffer_total{$link,cntn=\"4\",$owner} 4294967300"

must rdma statistic qp unbind link mlx5_0/1 cntn 5
get
has "nor does the end of one of a process's counters" \
	"rdma_process_packet_seq_err_total{$link,$owner} 5" "rdma_process_uncounted_qps{$link,$owner} 1"
lacks 'whose own series end' 'cntn="5"'
must rdma statistic qp bind link mlx5_0/1 lqpn 179
inject 0 179 packet_seq_err 2
get
has 'an id that is used again is another series' \
	"rdma_qp_packet_seq_err_total{$link,cntn=\"5\",generation=\"1\",$owner} 2" \
	"rdma_process_packet_seq_err_total{$link,$owner} 7"

lab_release "$pid"
await shows "rdma_process_counted_qps{$link,$owner} 0"
has 'a process that has exited keeps its values' "rdma_process_packet_seq_err_total{$link,$owner} 7"

# 4,000,000,000 and then 400,000,000 more would look like 105,032,704 without a sample between.
must labctl add mlx5_0/1 hw out_of_sequence 4000000000
tally fw_queries
await was_read
must scrape raw "$port" <<<$'GET /healthz HTTP/1.0\r\n\r'
must labctl add mlx5_0/1 hw out_of_sequence 400000000
await hides "rdma_out_of_sequence_total{$link} 4000000000"
has 'a wrap between two scrapes is seen' "rdma_out_of_sequence_total{$link} 4400000000"

for kind in "${slow_kinds[@]}"; do
	await says "/tmp/$kind" ended
	is "a client that misbehaves is dropped: $kind" "$(<"/tmp/$kind")" $'connected\n2 ended'
done
stops 'and their server is unharmed' "$slow_server" "$slow_log"

must labctl fault mlx5_1 stats
must labctl fault mlx5_0 ethtool
await shows 'rdma_scrape_link_success{device="mlx5_1",port="1"} 0'
has 'failing devices fail no scrape' "rdma_scrape_link_success{$link} 0" \
	"rdma_out_of_sequence_total{$link} 4400000000"
like 'their errors are counted' "$out" '*rdma_scrape_errors_total{device="mlx5_1",port="1"} [1-9]*'
lacks 'and give no old values' '^rdma_(out_of_buffer.*mlx5_1|roce_pfc.*mlx5_0)'
get
is 'each is logged once' "$(grep -c 'cannot read' "$log")" 2
must labctl fault mlx5_0 clear
must labctl unplug mlx5_1
get
lacks "a device's series go with it" mlx5_1
await shows "rdma_scrape_link_success{$link} 1" && pass 'and a failure can end'
must labctl plug efa
await shows efa_0
has 'a new device appears' 'rdma_rx_bytes_total{device="efa_0",port="1"} 0'

descriptors() { find "/proc/$server/fd" -lname 'socket:*' | wc -l; }
stops 'it stops'
serve rdma statistic export listen :0 min-age 3600 link mlx5_0,mlx5_9
like 'a link that is not there yet is only noted' "$(<"$log")" '*named "mlx5_9"*serving*'
get
first=$out
tally mad_queries
prints 'eight clients within the minimum age' 16 scrape load "$port" 8 2
get
tally mad_queries
is 'get the same sample, at no cost' "$tally $out" "0 $first"

# The stalled ones would hold their places for 20 seconds, and the silent ones for 5.
sockets=$(descriptors)
for kind in silent stall; do
	scrape bad "$port" $kind 100 >/tmp/crowd-$kind &
	crowd=$!
	await says /tmp/crowd-$kind connected
	prints "a good scrape passes 100 bad clients: $kind" '*rdma_scrape_success 1*' scrape get "$port"
	holds 'of which at most 64 are kept' "$(descriptors) <= $sockets + 64"
	[ $kind = stall ] || kill $crowd
done
stops 'it stops with clients connected'

serve rdma statistic export listen :0 min-age 0 link mlx5_0
exec 3<>"/dev/tcp/127.0.0.1/$port" 4<>"/dev/tcp/127.0.0.1/$port"
for fd in 3 4; do
	printf 'GET /healthz HTTP/1.1\r\n\r\n' >&$fd
	while read -r line <&$fd && [ "$line" != ok ]; do :; done
done
kill -STOP "$server"
is_stopped() { [[ $(<"/proc/$server/stat") == *') T '* ]]; }
await is_stopped
tally mad_queries
# Bash writes line by line, and TCP would hold the second line back until the first is acknowledged.
printf 'GET /metrics HTTP/1.0\r\n\r\n' >/tmp/request
cat /tmp/request >&3
cat /tmp/request >&4
kill -CONT "$server"
read -r one <&3
read -r two <&4
tally mad_queries
is 'with no minimum age, scrapes that wait together still share a sample' \
	"${one%$'\r'} ${two%$'\r'} $tally" 'HTTP/1.0 200 OK HTTP/1.0 200 OK 21'
stops 'it stops'

finish
