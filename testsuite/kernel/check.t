#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# check and run.
. testsuite/tap.sh

# QP counters and driver counters come first in a sample, and the netdev's last.
sampled() { (($(</sys/module/labhca/parameters/ethtool_queries) > $1)); }
# check_while 'COMMANDS' WORDS...: runs the commands after check's first sample of one link.
check_while() {
	tally ethtool_queries
	(await sampled 0 && eval "$1") &
	run rdmastat check duration 1.5 "${@:2}"
	wait
}

pid=$(holdqp mlx5_0 1 rc 2 --name 'slow|job')
must rdmastat qp bind all
inject 0 178 out_of_buffer 1000000
must labctl link mlx5_1/2 down

prints 'old errors and an uncabled port are no faults' 'RDMA OK - no fault on 6 links in * s (1 down)' \
	as_nobody rdmastat check duration 0.1
prints 'as JSON' '\[\]' rdmastat -j check duration 0.1
run rdmastat check link mlx5_1 duration 0.1
like 'a named link that is down' "$status:$out" '2:RDMA CRITICAL - mlx5_1/2: the link is down*Cause:*Next:*'

check_while 'inject 0 178 out_of_buffer 7' link mlx5_0/1
like 'an error names its link and process, and what to do' "$status:$out" \
	"1:RDMA WARNING - mlx5_0/1: out_of_buffer +7 (*/s) in pid $pid comm slow/job (+7)*Cause:*Next:*"
check_while 'inject 0 179 local_ack_timeout_err 900000; labctl add mlx5_0/1 eth rx_prio3_pause_duration 400000' \
	link mlx5_0/1 -j
is 'a retry storm is critical' "$status" 2
json 'and comes before the pauses' 'map([.status, .counter, .delta, (.processes | map([.pid, .delta]))])' \
	"[[\"CRITICAL\",\"local_ack_timeout_err\",900000,[[$pid,900000]]],[\"WARNING\",\"rx_prio3_pause_duration\",400000,[]]]"
check_while 'inject 0 178 out_of_buffer 7; inject 0 178 req_cqe_flush_error 99' link mlx5_0/1 warning error=50
is 'a threshold can be raised; flush errors are routine' "$status" 0
check_while 'inject 0 178 out_of_buffer 7' link mlx5_0/1 critical 'error=off,out_of_*=0'
is "or lowered, and a name's beats its group's" "$status" 2
check_while 'labctl add mlx5_0/1 pma link_downed 1' exclude 'mlx5_[12],mlx5_0/2'
like 'a flap is critical' "$status:$out" '2:*link_downed +1*'
check_while 'labctl unplug mlx5_2' link mlx5_2/1
like 'so is a named device that goes' "$status:$out" '2:*mlx5_2/1: the device was removed*'

run rdmastat check duration 0.1 link mlx5_9,mlx5_0
like 'or never was there' "$status:$out" '2:RDMA CRITICAL - no RDMA device is named*'

unknown() { run rdmastat check duration 0.1 "${@:3}" && like "$1" "$status:$out" "3:RDMA UNKNOWN - *$2*"; }
unknown 'a misspelt threshold' '"eror" names no group' warning eror=5
unknown 'everything excluded' 'no RDMA link' exclude '*'
must labctl fault mlx5_0 stats
unknown 'a device that cannot be read' 'failed the query'
must labctl fault mlx5_0 clear

run rdmastat run -- bash -c 'echo mine; inject 0 178 rnr_nak_retry_err 4; labctl add mlx5_1/1 pma port_rcv_data 500000; exit 7'
is "run keeps the command's stdout and status" "$status:$out" 7:mine
like 'and reports on stderr, with explanations' "$err" \
	'*exit status 7*link mlx5_0/1*rnr_nak_retry_err +4 *Cause:*link mlx5_1/1*received 2.00 MB*Nothing moved on mlx5_0/2, mlx5_1/2'

# Two more of the netdev's readings enclose one of the driver's.
cat >/tmp/wraps <<'SCRIPT'
for _ in 1 2 3 4 5; do
	labctl add mlx5_1/1 hw packet_seq_err 2000000000
	echo 0 >/sys/module/labhca/parameters/ethtool_queries
	until (($(</sys/module/labhca/parameters/ethtool_queries) > 1)); do lab_sleep 0.05; done
done
SCRIPT
prints 'output FILE' '' rdmastat -j run link mlx5_1/1 output /tmp/report -- bash /tmp/wraps
run cat /tmp/report
json 'catches every wrap' 'map([.ifname, .delta.packet_seq_err])' '[["mlx5_1",10000000000]]'
prints "options after -- are the command's" '-j --' rdmastat run output /dev/null -- echo -j --
prints 'the command inherits no descriptor' '0 1 2 3' \
	rdmastat run output /dev/null -- bash -c 'cd /proc/self/fd && echo *'

rdmastat run output /tmp/report -- bash -c 'trap "exit 9" TERM; touch /tmp/ready; while :; do lab_sleep 0.1; done' &
await test -e /tmp/ready
kill -TERM $!
wait $!
like 'a signal is passed on, and the report still comes' "$?:$(</tmp/report)" '9:*exit status 9*'
exits() { run rdmastat run "${@:3}" && is "$1" "$status" "$2"; }
exits 'a command that is killed' 137 -- bash -c 'kill -KILL $$'
exits 'one that is not found' 127 -- no-such-command
exits 'one that cannot be run' 126 -- /tmp/wraps
exits 'a bad link' 125 link mlx5_9 -- touch /tmp/ran
exits 'a bad file' 125 output /no/such/folder -- touch /tmp/ran
is 'keep the command from running' "$(echo /tmp/ran*)" '/tmp/ran*'
exits 'a report that cannot be written' 125 output /dev/full -- true

replug devs=0
unknown 'no devices' 'no RDMA link'
finish
