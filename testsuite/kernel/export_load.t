#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# export with the real node_exporter, under load, and on a large host.
# when: release
# passes: 6.12
# module: devs=2 ports=1
. testsuite/kernel/export.sh

must rdma statistic qp set link mlx5_0/1 auto pid on
must holdqp mlx5_0 1 rc 1 --name bystander
victim=$(holdqp mlx5_0 1 rc 2 --name victim)
inject 0 179 out_of_buffer 1200
inject 0 180 out_of_buffer 34

mkdir /tmp/text
must rdma statistic export output /tmp/text/rdma.prom
prometheus-node-exporter --collector.disable-defaults --collector.textfile \
	--collector.textfile.directory=/tmp/text --web.listen-address=127.0.0.1:9100 2>/dev/null &
node=$!
relays() { run curl -sf http://127.0.0.1:9100/metrics && ((!status)); }
await relays
has "node_exporter's textfile collector takes the file" 'node_textfile_scrape_error 0' \
	"rdma_process_out_of_buffer_total{comm=\"victim\",device=\"mlx5_0\",pid=\"$victim\",port=\"1\"} 1234"
kill $node

# Until /tmp/stop is there: a device, and a counter on another, come and go.
churn() {
	local rounds=0
	until [ -e /tmp/stop ] || ((rounds == 5000)); do
		labctl plug mlx5 name=guest >/dev/null && lab_sleep 0.3 && labctl unplug guest
		rdma statistic qp bind link mlx5_1/1 all >/dev/null 2>&1
		lab_sleep 0.1
		rdma statistic qp unbind link mlx5_1/1 all >/dev/null 2>&1
		rounds=$((rounds + 1))
	done
	echo $rounds >/tmp/rounds
}

# under_churn COUNT: eight clients scrape COUNT times each. Then measures the server at rest.
under_churn() {
	local churner files
	rm -f /tmp/stop
	churn &
	churner=$!
	prints "$((8 * $1)) valid replies" $((8 * $1)) scrape load "$port" 8 "$1"
	: >/tmp/stop
	wait $churner
	await hides guest
	await has_no_clients
	files=("/proc/$server/fd/"*)
	descriptors=${#files[@]}
	memory=$(awk '/^RssAnon/ { print $2 }' "/proc/$server/status")
}
has_no_clients() { [ -z "$(ss -Htn state established state close-wait sport = ":$port")" ]; }

must holdqp mlx5_0 1 rc 4 --churn=50
must holdqp mlx5_1 1 rc 4
serve rdma statistic export listen :0 min-age 0
under_churn 25
descriptors_before=$descriptors memory_before=$memory
under_churn 125
holds 'while devices and counters came and went' "$(</tmp/rounds) >= 1"
is 'descriptors stay flat' "$descriptors" "$descriptors_before"
holds "memory stays flat: from $memory_before to $memory KiB" 'memory - memory_before < 400'
stops 'the server stops'

link='device="mlx5_0",port="1"'
replug devs=1 ports=1
serve rdma statistic export listen '[::1]:0' parts state
prints 'IPv6' ok curl -sg "http://[::1]:$port/healthz"
stops 'the server stops'

# 4,000,000,000 and then 400,000,000 more would look like 105,032,704 without a sample between.
was_read() { [ "$(</sys/module/labhca/parameters/fw_queries)" != 0 ]; }
serve rdma statistic export listen :0 min-age 0
must labctl add mlx5_0/1 hw out_of_sequence 4000000000
tally fw_queries
await was_read
must scrape raw "$port" <<<$'GET /healthz HTTP/1.0\r\n\r'
must labctl add mlx5_0/1 hw out_of_sequence 400000000
await hides "rdma_out_of_sequence_total{$link} 4000000000"
has 'a wrap between two scrapes is seen' "rdma_out_of_sequence_total{$link} 4400000000"

exec 3<>"/dev/tcp/127.0.0.1/$port" 4<>"/dev/tcp/127.0.0.1/$port"
for fd in 3 4; do
	printf 'GET /healthz HTTP/1.1\r\n\r\n' >&$fd
	while read -r line <&$fd && [ "$line" != ok ]; do :; done
done
tally mad_queries
get
tally mad_queries
one_sample=$tally
kill -STOP "$server"
is_stopped() { [[ $(<"/proc/$server/stat") == *') T '* ]]; }
await is_stopped
# Bash writes line by line, and TCP would hold the second line back until the first is acknowledged.
printf 'GET /metrics HTTP/1.0\r\n\r\n' >/tmp/request
cat /tmp/request >&3
cat /tmp/request >&4
kill -CONT "$server"
read -r one <&3
read -r two <&4
tally mad_queries
is 'with no minimum age, scrapes that wait together still share a sample' \
	"${one%$'\r'} ${two%$'\r'} $tally" "HTTP/1.0 200 OK HTTP/1.0 200 OK $one_sample"
stops 'the server stops'

serve rdma statistic export listen :0 min-age 3600
get
first=$out
tally mad_queries
prints 'eight clients within the minimum age' 16 scrape load "$port" 8 2
get
tally mad_queries
is 'get the same sample, at no cost' "$tally $out" "0 $first"
stops 'the server stops'

replug devs=64 ports=2
must holdqp mlx5_0 1 rc 200 --also mlx5_1/1 --also mlx5_2/1 --also mlx5_3/2 --also mlx5_63/2
must rdma statistic qp bind all each
serve rdma statistic export listen :0 min-age 0
# Under emulation so many links take longer than a scrape waits, so some are late at first.
has_all() {
	scrape get "$port" >/tmp/large
	[ "$(grep -c -e '^rdma_port_info' -e '^rdma_qp_bound' /tmp/large)" = 1128 ]
}
await has_all
is '128 links and 1,000 counters are under the default cap' \
	"$(awk -F '[{ ]' '{ n[$1]++ } /^rdma_scrape_dropped/ { dropped = $2 }
		END { print n["rdma_port_info"], n["rdma_qp_out_of_buffer_total"], dropped }' /tmp/large)" \
	'128 1000 0'

# Each of these would keep a sample of its own, of about 4 MiB.
scrape bad "$port" stall 30 >/tmp/stalled &
await test -s /tmp/stalled
must scrape get "$port"
memory=$(awk '/^VmHWM/ { print $2 }' "/proc/$server/status")
holds "slow readers keep no more than their share of memory: $memory KiB" 'memory < 96 * 1024'
stops 'the server stops'

finish
