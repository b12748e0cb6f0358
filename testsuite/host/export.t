#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# export on a recording: its keywords, its file, its HTTP and its limits. Servers are on loopback.
. testsuite/kernel/export.sh

PATH=$PWD/build/tools:$PATH
jobs=testsuite/pinned/recordings/jobs.rdmastat
folder=$tap_scratch/recorder
mkdir "$folder"
cp $jobs "$folder/00000001-20231114T221320Z.rdmastat"
server_words=(export read "$folder" listen :0)

says() { [[ -s $1 && $(<"$1") == *"$2"* ]]; }

# These wait for their deadlines while the other tests run.
serve rdmastat "${server_words[@]}"
slow_server=$server slow_log=$log
slow_kinds=(silent drip idle idle-drip stall chunk)
for kind in "${slow_kinds[@]}"; do scrape bad "$port" "$kind" 2 >"$tap_scratch/$kind" & done

refuses '-j' 'does not apply' rdmastat -j export
refuses '-j with listen' 'does not apply' rdmastat -j export listen :0
refuses 'output with listen' 'cannot be used together' rdmastat export output x listen :1
refuses 'min-age without listen' 'only with "listen"' rdmastat export min-age 1
refuses 'an unknown part' '"qps" is no part*state info port' rdmastat export parts state,qps
refuses 'no port' '"9879" does not end in :PORT' rdmastat export listen 9879
refuses 'a bad port' 'the port in*out of range' rdmastat export listen :65536
refuses 'IPv6 with no brackets' 'in brackets' rdmastat export listen ::1:9879

works 'a recording' rdmastat export read $jobs
all=$out
lacks 'no label collides with those of Prometheus' '[{,](job|instance)='
works 'parts' rdmastat export read $jobs parts state,port
has 'gives those' 'rdma_port_state_id{device="mlx5_0",port="1"} 4'
lacks 'and no other' '^rdma_(qp|process|local_ack|port_info|optional)'

capped() { grep -E '^rdma_(qp|process|peer)_' <<<"$1" | grep -cvE '^rdma_qp_(mode|auto_mask)'; }
total=$(capped "$all")
works 'a cap' rdmastat export read $jobs max-series $((total - 1))
holds 'leaves some out' "$(capped "$out") < total"
has 'and counts them' "rdma_scrape_dropped_series $((total - $(capped "$out")))"
works 'a cap that just fits' rdmastat export read $jobs max-series "$total"
has 'drops nothing' 'rdma_scrape_dropped_series 0'

mkdir "$tap_scratch/text"
file=$tap_scratch/text/rdma.prom
echo old >"$file"
exec 3<"$file"
umask 022
prints 'output' '' rdmastat export read $jobs output "$file"
like 'has the metrics' "$(<"$file")" '# HELP*job_id="7"*rdma_scrape_duration_seconds*'
read -r old <&3
is 'a reader of the old file is not disturbed' "$old" old
is 'anyone may read it' "$(stat -c %a "$file")" 644
(umask 027 && rdmastat export read $jobs output "$file")
is 'unless the umask says otherwise' "$(stat -c %a "$file")" 640
before=$(<"$file")
refuses 'a failed write' 'File too large' prlimit --fsize=1000 rdmastat export read $jobs output "$file"
is 'keeps the old file and leaves no other' "$(<"$file") $(ls -A "${file%/*}")" "$before rdma.prom"
mkfifo "$file.pipe"
ln -s rdma.prom "$file.link"
refuses 'a pipe' 'not a regular file' rdmastat export read $jobs output "$file.pipe"
refuses 'a symbolic link' 'a symbolic link' rdmastat export read $jobs output "$file.link"
refuses 'a missing folder' 'No such file' rdmastat export read $jobs output "$file.none/rdma.prom"
refuses 'a full stdout' 'cannot write the output' bash -c "rdmastat export read $jobs >/dev/full"

# Runs the command as the first process of a host whose /proc has hidepid.
hidden=(unshare -rmpf --kill-child sh -c 'mount -t proc -o hidepid=2 proc /proc && exec "$@"' sh)
users='^rdma_(qp_[^ma]|process_|peer_)|(comm|job_id|user|peer)='
if "${hidden[@]}" true 2>/dev/null; then
	must "${hidden[@]}" rdmastat export read $jobs output "$file"
	out=$(<"$file")
	lacks 'under hidepid the file names no command, job or peer' "$users"
	like 'and says why' "$out" '# /proc has hidepid*rdma_port_state_id*'
	must "${hidden[@]}" rdmastat export read $jobs output "$file" parts state,process
	like 'unless the site asks for them, as that note says' "$(<"$file")" '# HELP*comm="rank",job_id="7"*'
	prints 'whoever can read the recording may print it' '*job_id="7"*' "${hidden[@]}" rdmastat export read $jobs
	serve "${hidden[@]}" rdmastat "${server_words[@]}"
	knows_link() { run curl -s "http://127.0.0.1:$port/metrics" && [[ $out == *rdma_port_state_id* ]]; }
	await knows_link
	lacks 'nor does the server name any' "$users"
	like 'which it logs' "$(<"$log")" '*note: /proc has hidepid*'
	kill "$(pgrep -P "$server")"
	wait "$server"
else
	skip 'hidepid' 'this user cannot make namespaces'
fi

serve rdmastat "${server_words[@]}" min-age 0
like 'with no address it binds loopback alone' "$(ss -Hltn sport = ":$port")" \
	"LISTEN*127.0.0.1:$port*0.0.0.0:\\*"
refuses 'a busy port' "cannot listen on 127.0.0.1:$port: Address already in use" \
	rdmastat export read "$folder" listen ":$port"

# ask NAME REQUEST PATTERN
ask() {
	printf '%b' "$2" >"$tap_scratch/request"
	run scrape raw "$port" <"$tap_scratch/request"
	like "$1" "${out//$'\r'/}" "$3"
}
ask '/metrics' 'GET /metrics?x=1 HTTP/1.0\r\n\r\n' \
	'HTTP/1.0 200 OK*Content-Type: text/plain; version=0.0.4*rdma_scrape_duration_seconds *'
ask '/healthz' 'GET /healthz HTTP/1.1\r\n\r\n' $'HTTP/1.1 200 OK*\n\nok'
ask 'HEAD has a length and no body' 'HEAD /metrics HTTP/1.1\r\n\r\n' \
	$'HTTP/1.1 200 OK*Content-Length: [1-9][0-9][0-9][0-9]*GMT\n'
ask 'another path' 'GET / HTTP/1.1\r\n\r\n' 'HTTP/1.1 404 *'
ask 'another method' 'DELETE /metrics HTTP/1.1\r\n\r\n' 'HTTP/1.1 405 *Allow: GET, HEAD*'
exec 3<>"/dev/tcp/127.0.0.1/$port"
printf 'GET /metrics HTTP/1.1\r\n\r\nGET /none HTTP/1.1\r\nConnection: close\r\n\r\n' >&3
prints 'two requests at once' 'HTTP/1.1 200 *rdma_scrape_success*HTTP/1.1 404 *' cat <&3
printf 'GET /healthz HTTP/1.1\r\n\r\n%.0s' {1..2400} >"$tap_scratch/request"
# The server stands still until all of them are there.
kill -STOP "$server"
exec 3<>"/dev/tcp/127.0.0.1/$port"
cat "$tap_scratch/request" >&3
kill -CONT "$server"
run grep -c '^ok' <&3
exec 3<&-
holds 'too many requests in advance are cut off' "$out < 2400"
ask 'no HTTP' '\x16\x03\x01 hello\r\n\r\n' 'HTTP/1.1 400 *'
printf -v long '%09000d' 0
ask 'a long header' "GET /healthz HTTP/1.1\r\nX: $long\r\n\r\n" 'HTTP/1.1 4[01][03] *'
ask 'a long body' 'POST /metrics HTTP/1.1\r\nContent-Length: 9000\r\n\r\n' 'HTTP/1.1 413 *'
must scrape bad "$port" leave 5
prints 'clients that leave in mid-reply do not end it' '*rdma_scrape_success*' scrape get "$port"

# The stalled ones would hold their places for 20 seconds, and the silent ones for 5.
descriptors() { find "/proc/$server/fd" -lname 'socket:*' 2>/dev/null | wc -l; }
sockets=$(descriptors) crowds=()
for kind in silent stall; do
	scrape bad "$port" $kind 100 >"$tap_scratch/crowd-$kind" &
	crowds+=($!)
	await says "$tap_scratch/crowd-$kind" connected
	prints "a good scrape passes 100 bad clients: $kind" '*rdma_scrape_success*' scrape get "$port"
	holds 'of which at most 64 are kept' "$(descriptors) <= $sockets + 64"
done
stops 'SIGTERM ends it with status 0, with clients connected'
wait "${crowds[@]}"

# activate OPTION... -- WORD...: starts a server as systemd does, with the first connection.
activate() {
	log=$tap_scratch/server.$((++servers)).log
	systemd-socket-activate -E ASAN_OPTIONS -E UBSAN_OPTIONS "$@" 2>"$log" &
	server=$!
	await says "$log" "Listening on 127.0.0.1:$port"
}

url=http://127.0.0.1:$port/metrics
activate -l "127.0.0.2:$port" -l "127.0.0.1:$port" -- rdmastat "${server_words[@]}" min-age 3600
prints 'socket activation answers the scrape that starts it' '*rdma_scrape_success*' scrape get "$port"
prints 'and serves each socket' ok curl -s "http://127.0.0.2:$port/healthz"
like 'in place of the address' "$(<"$log")" '*takes the place of "listen :0"*'
await shows 'rdma_recording_timestamp_seconds 1700000016'
plain=$out
curl -s -H 'Accept-Encoding: gzip' -o "$tap_scratch/zipped" "$url"
is 'gzip gives the same text' "$(gzip -dc <"$tap_scratch/zipped")" "$plain"
holds 'in under a quarter of the bytes' "$(stat -c %s "$tap_scratch/zipped") * 4 < ${#plain}"
encodings=(gzip=gzip 'gzip=br , GZIP ; q=0.5' 'gzip=*' 'gzip=identity;q=0.2,gzip;q=0.3' '=gzip;q=0'
	'=gzip;q=0.000, *' '=*;q=0' '=gzip;q=0.5, identity' '=gzipped, deflate' '=;;q=,')
requests=() wanted=''
for each in "${encodings[@]}"; do
	requests+=(--next -sI -o /dev/null -w '%header{content-encoding}/%header{vary} '
		-H "Accept-Encoding: ${each#*=}" "$url")
	wanted+="${each%%=*}/Accept-Encoding "
done
prints 'only for those who want it' "$wanted" curl "${requests[@]:1}"
stops 'an activated server stops'

activate -l "127.0.0.1:$port" -- rdmastat export read "$folder"
prints 'socket activation needs no "listen"' '*rdma_scrape_success*' scrape get "$port"
stops 'it stops'
activate --datagram -l "127.0.0.1:$port" -- rdmastat export read "$folder"
echo >"/dev/udp/127.0.0.1/$port"
wait "$server"
like 'a socket of another kind is refused' "$? $(<"$log")" '1 *is no listening TCP socket*'
prints "another process's sockets are ignored" '*rdma_port_state_id*' \
	env LISTEN_PID=1 LISTEN_FDS=1 rdmastat export read $jobs

for kind in "${slow_kinds[@]}"; do
	await says "$tap_scratch/$kind" ended
	is "a client that misbehaves is dropped: $kind" "$(<"$tap_scratch/$kind")" $'connected\n2 ended'
done
stops 'and their server is unharmed' "$slow_server" "$slow_log"

finish
