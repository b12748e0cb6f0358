#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Several writers and readers at once, while QPs and devices come and go.
# when: release
# passes: asan
# cpus: 2
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh

rounds=12
# repeat NAME LINE...: runs the lines as one batch, again and again, in the background.
repeat() {
	local i
	for ((i = 0; i < rounds; i++)); do printf '%s\n' "${@:2}"; done >"/tmp/$1.batch"
	(
		rdmastat -j -f -b "/tmp/$1.batch" >"/tmp/$1.out" 2>"/tmp/$1.err"
		echo $? >"/tmp/$1.status"
	) &
	workers+=($!)
}

# Enough of each that a dump takes several messages, behind others that come and go.
steady=$(holdqp mlx5_0 1 rc 40 --state rts --name steady)
moved=$(holdqp mlx5_0 1 rc 400 --state rts --name moved --also mlx5_1/2)
churners=("$(holdqp mlx5_0 1 rc 8 --churn=30 --state rts --name churner --also mlx5_1/2)")
must rdmastat qp bind link mlx5_0/1 pid "$moved"
run rdmastat qp bind pid "$steady" each
must rdmastat qp unbind pid "$moved"
inject 0 178 out_of_buffer 7
must rdmastat qp set link mlx5_2/1 auto type on
churners+=("$(holdqp mlx5_2 1 rc 5 --state rts --churn=30)")

(
	while [ ! -e /tmp/enough ]; do
		labctl plug mlx5 name=guest && holdqp guest 1 rc 2 && lab_sleep 0.2 && labctl unplug guest
	done >/tmp/plug.log 2>&1
) &
plugger=$!

workers=()
repeat writer1 "qp bind pid $moved" "qp unbind pid $moved"
repeat writer2 'qp bind comm moved' 'qp bind comm churner' 'qp unbind comm churner' 'qp unbind comm moved'
repeat counters 'qp show' 'qp show by pid'
repeat qps 'qp map'
repeat ports 'show counters out_of_buffer' 'qp mode' 'mode supported' mr
rdmastat -j qp watch by pid interval 0.2 >/tmp/watch.out 2>/tmp/watch.err &
watcher=$!
wait "${workers[@]}"
kill -INT $watcher
wait $watcher
echo $? >/tmp/watch.status
touch /tmp/enough
wait $plugger

# The two writers share a device, so one may have to wait for the other.
notes='was removed|bound [0-9]+ QPs?; skipped|no bound QP matches|note: waiting for another rdmastat'
for name in writer1 writer2 counters qps ports watch; do
	is "$name: no false error" "$(<"/tmp/$name.status"):$(grep -vE "$notes" "/tmp/$name.err")" 0:
done
holds 'devices did come and go' "$(grep -c guest /tmp/plug.log) > 2"

run cat /tmp/writer1.out /tmp/writer2.out /tmp/ports.out
json 'every line gave one valid document' '$all | length' $((rounds * 10))
run cat /tmp/counters.out
json 'no counter twice' '$all | map(map([.ifname, .cntn]) | length == (unique | length)) | unique' '[true]'
json 'and no steady one missed' \
	'$all | map(map(select(.ifname == "mlx5_0" and (.lqpn[0] // 999) < 218)) | length) | unique' '[0,40]'
json 'nor credited to another' \
	'$all | map(.[] | select(.comm == "steady") | [(.cntn | length), .out_of_buffer]) | [length, unique]' "[$rounds,[[40,7]]]"
run cat /tmp/qps.out
json 'no QP twice' '$all | map(map([.ifindex, .lqpn]) | length == (unique | length)) | unique' '[true]'
json 'and no steady one missed' '$all | map(map(select(.comm == "moved")) | length) | [length, unique]' "[$rounds,[800]]"
run cat /tmp/watch.out
json 'watch saw no event, since there was none' '[$all[][].delta[] | values] | unique' '[0]'

lab_release "${churners[@]}"
run rdmastat -j qp show by pid
json 'the final state is the steady counters alone' 'map([.comm, (.cntn | length)])' '[["steady",40]]'
finish
