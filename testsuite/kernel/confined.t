#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A /proc that hides processes, and an exporter that is short of descriptors.
# module: devs=2 ports=1
. testsuite/tap.sh

job=$(holdqp mlx5_0 1 rc 4 --threads 2 --state rts --name job)
own=$(as_nobody holdqp mlx5_1 1 rc 2 --state rts --name mine)
must rdmastat qp bind all each
for level in 1 2; do
	must mount -o "remount,hidepid=$level" /proc
	refuses "hidepid=$level" 'cannot see the processes of 4 QPs*hidepid*as root' as_nobody rdmastat -j qp show pid "$job"
done
is 'leaves valid JSON' "$out" '[]'
for line in 'show by pid' 'map comm job' 'watch count 1 cgroup /' 'unbind comm job'; do
	read -ra words <<<"$line"
	refuses "qp $line" 'cannot see the processes' as_nobody rdmastat qp "${words[@]}"
done
prints "one's own process is no secret" "link mlx5_1/1 pid $own comm mine *" as_nobody rdmastat qp show by pid pid "$own"
prints 'nor is a link with no others' '*cntn 4*cntn 5*' as_nobody rdmastat qp show link mlx5_1 comm mine
prints 'root sees all' "*pid $job comm job *" rdmastat qp show by pid
run as_nobody rdmastat qp map
like 'a list of owners says what it lacks' "$status:$err" "0:*note: cannot see other users' processes*"
must mount -o remount,hidepid=0 /proc

: >/tmp/log
prlimit --nofile=64 rdmastat export listen :9879 2>/tmp/log &
server=$!
logged() { [[ $(</tmp/log) == *"$1"* ]]; }
ask() { exec {client}<>/dev/tcp/127.0.0.1/9879 && printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$client"; }
await logged serving
for _ in {1..80}; do exec {client}<>/dev/tcp/127.0.0.1/9879; done
ask
like 'silent clients leave descriptors for a scrape' "$(cat <&"$client")" 'HTTP/1.0 200*out_of_buffer*'

must prlimit --pid "$server" --nofile=3:64
ask
await logged 'cannot accept connections for now: Too many open files'
sleeps() { grep -Po '^voluntary_ctxt_switches:\s*\K.*' "/proc/$server/status"; }
has_slept() { (($(sleeps) > before + 5)); }
before=$(sleeps)
await has_slept && pass 'with none left it sleeps between tries'
must prlimit --pid "$server" --nofile=64:64
like 'and then serves the client that waited' "$(cat <&"$client")" 'HTTP/1.0 200*'
is 'having said so once' "$(grep -c accept /tmp/log)" 1
kill "$server"
wait "$server"
is 'and ends as usual' "$?" 0
finish
