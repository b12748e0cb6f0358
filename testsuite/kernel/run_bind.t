#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# "run bind", and the share of a command in plain "run".
# passes: 6.12
# release-passes: asan tsan ib
# driver: mlx5
# module: devs=2
# shellcheck disable=SC2016
. testsuite/tap.sh

counters() { /usr/bin/rdma statistic qp show link mlx5_0 | grep -c LQPN; }
# A job whose process detaches itself, has 5 errors beside the 999 of QP 178, and dies of them.
job() {
	local pid=$(($(holdqp mlx5_0 1 rc 1 --state rts))) line=''
	until [[ $line =~ lqpn\ ([0-9]+).*cntn\ [0-9] ]]; do line=$(rdmastat qp map pid $pid); done
	inject mlx5_0 "${BASH_REMATCH[1]}" local_ack_timeout_err 5
	inject mlx5_0 178 local_ack_timeout_err 999
	lab_release $pid
	return 3
}
export -f job
neighbour=$(holdqp mlx5_0 1 rc 1 --state rts)
split='map([.delta.local_ack_timeout_err, .own.delta.local_ack_timeout_err, .own.incomplete])'

run rdmastat -j run bind output /dev/stdout -- bash -c job
is "it exits with the command's status" "$status:$err" 3:
json 'a dead command gets exactly its own' "$split" '[[1004,5,null],[0,null,null]]'
json 'with a rate, and null where it had no counter' '[.[0].own.rate.local_ack_timeout_err > 0, (.[1] | has("own"))]' '[true,true]'
is 'nothing stays bound' "$(counters)" 0

run rdmastat run bind -- bash -c 'job & job; wait'
like 'the text tells all its processes from the rest' "$err" '*this command:    local_ack_timeout_err +10
  everything else: local_ack_timeout_err +1998*'

run rdmastat run bind link mlx5_0 -- bash -c 'labctl fault mlx5_0 stats; job'
like 'which is unknown if the port is' "$err" '*this command:    local_ack_timeout_err +5
  everything else: unknown*'
must labctl fault mlx5_0 clear

rdmastat run bind -- bash -c 'holdqp mlx5_0 1 rc 1 --state rts >/tmp/left; exec sleep 600' 2>/dev/null &
is_bound() { [ "$(counters)" = 1 ]; }
await is_bound
kill $!
wait $!
is 'after SIGTERM it unbinds a process that stays' "$?:$(counters)" 143:0
lab_release "$(</tmp/left)"

rdmastat qp follow all linger 600 &
follower=$!
await is_bound
run as_nobody rdmastat -j run output /dev/null -- true
is 'plain run needs no privilege' "$status:$err" 0:
run rdmastat -csv run link mlx5_0 output /dev/stdout -- bash -c job
like 'beside a follower, plain run gives the same split' "$out" '*,local_ack_timeout_err,1004,*,ok,5,*,ok*'
run rdmastat -j run bind output /dev/stdout -- bash -c job
json 'and so does "run bind"' "$split" '[[1004,5,null],[0,null,null]]'
is "which leaves the last values to the follower's readers" "$(counters)" 3
kill $follower
wait $follower

must rdmastat qp set link mlx5_0/1 auto pid on
# It queries QPs only after a reading has shown it a counter of the command's.
run rdmastat -j run link mlx5_0 output /dev/stdout -- bash -c 'labctl hold mlx5_0 QUERY_QP
	pid=$(holdqp mlx5_0 1 rc 1); labctl held; labctl release; lab_release $pid'
json 'a counter that dies with the command is incomplete' '.[0].own.incomplete' true

run as_nobody rdmastat run bind -- touch /tmp/ran
like 'without root the command is not run' "$status:$(ls /tmp/ran 2>/dev/null):$err" '125::*only root*'
run rdmastat run bind link nosuch -- touch /tmp/ran
like 'nor for a link that is missing' "$status:$(ls /tmp/ran 2>/dev/null):$err" '125::*nosuch*'
lab_release "$neighbour"
finish
