#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Soft-RoCE: a stock driver, with real traffic.
# when: release
# passes: 6.12
# release-passes: asan 7.3
# module: devs=0
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/ticks.sh

must lab_modprobe rdma_rxe dummy
must ip -batch - <<<$'link add d0 type dummy\nlink set d0 up\naddress add 192.0.2.1/24 dev d0'
works 'iproute2 is reached through us' rdma link add rxe0 type rxe netdev d0

cat >/tmp/pingpong <<'SCRIPT'
options=(-d rxe0 -g 1 -n 50 -s 512 -p "$1")
ibv_rc_pingpong "${options[@]}" >/dev/null &
for _ in {1..200}; do ibv_rc_pingpong "${options[@]}" 127.0.0.1 >/dev/null 2>&1 && break; done
wait $!
SCRIPT

rdmastat -j watch interval 0.1 >/tmp/watch &
watcher=$!
await test -s /tmp/watch
works 'run, around real traffic' rdmastat -j run output /tmp/report -- bash /tmp/pingpong 18515
caught_up /tmp/watch
kill -INT $watcher
wait $watcher

run /usr/bin/rdma -j statistic show
theirs=$(jq -c . <<<"$out")
sent=$(jq '.[0].sent_pkts' <<<"$out")
holds "packets were sent ($sent)" "$sent >= 100"
# Only the newer kernel's driver counts bytes, and only its auto mode has a choice of optional counters.
bytes=null optional=''
if [ "$LAB_SERIES" = 7.3 ]; then
	bytes=$(jq '.[0].sent_bytes' <<<"$out") optional='optional-counters off '
	holds "and bytes ($bytes)" "$bytes >= 100 * 512"
fi
run rdmastat -j show
is "show is iproute2's" "$out" "$theirs"
run cat /tmp/report
json 'run counts all of them, under the common name' '.[0].delta | [.tx_packets, .sent_pkts, .rdma_sends, .tx_bytes]' \
	"[$sent,$sent,100,$bytes]"
run cat /tmp/watch
json 'and so does watch' '[$all[][].delta.tx_packets] | add' "$sent"

ibv_rc_pingpong -d rxe0 -g 1 -p 18516 >/dev/null &
server=$!
has_qp() { run rdmastat -j qp map pid $server && [[ $out =~ \"lqpn\":([0-9]+) ]]; }
await has_qp
lqpn=${BASH_REMATCH[1]}
refuses 'rxe cannot bind' 'driver or firmware of rxe0 cannot bind*port*totals' rdmastat qp bind link rxe0/1 lqpn "$lqpn"
refuses 'by pid either' 'cannot bind them' rdmastat qp bind pid $server
prints 'watch does not advise it' '*1 QP not counted: its driver cannot count QPs' \
	rdmastat qp watch by pid count 1 interval 0.01
works 'auto mode is accepted all the same' rdmastat qp set link rxe0/1 auto type on
prints 'and read back' "link rxe0/1 mode qp auto type on $optional" rdmastat qp mode
prints 'there are no QP counters' '\[\]' rdmastat -j qp show
prints 'and no optional ones' '' rdmastat mode supported
kill $server
finish
