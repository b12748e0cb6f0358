#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Jobs, users, peers and the kernel's QPs in "qp show", "qp watch", "check" and "report".
# driver: mlx5
# module: devs=1
. testsuite/tap.sh
. testsuite/kernel/follow.sh

ERRORS=local_ack_timeout_err

all_bound() { [ "$(rdmastat -j qp map | jq 'map(.cntn | values) | length')" = "$1" ]; }
# recorded PATTERN WORDS...
# shellcheck disable=SC2053
recorded() { [[ $(rdmastat -j report read /tmp/night "${@:2}" 2>&1) == $1 ]]; }

rdmastat qp follow all linger 600 &
follower=$!
rdmastat record interval 2 directory /tmp/night &
recorder=$!
await recorded '*"ifname"*'

victim=$(in_job 4711 holdqp mlx5_0 1 rc 2 --peer 192.0.2.7 --name train)
neighbour=$(in_job 4712 holdqp mlx5_0 1 rc 2 --peer 192.0.2.8,192.0.2.9)
await all_bound 4
victim_qp=$(first_qp "$victim") neighbour_qp=$(first_qp "$neighbour")
await recorded '*192.0.2.7*' job 4711
inject mlx5_0 "$victim_qp" $ERRORS 5
inject mlx5_0 "$neighbour_qp" $ERRORS 999

works 'qp show by job' rdmastat -j qp show by job
json 'gives each its own' "map([.job, .pids, .$ERRORS])" "[[\"4711\",[$victim],5],[\"4712\",[$neighbour],999]]"
works 'by peer' rdmastat -j qp show by peer
json 'charges a peer only with a counter that is all its own' "map([.peer, .shared_qps, .$ERRORS])" \
	'[["192.0.2.7",0,5],["192.0.2.8",1,null],["192.0.2.9",1,null],[null,0,999]]'
prints 'qp watch by user' "*user root pids $victim,$neighbour cntn 4-5 *" rdmastat qp watch by user count 1 interval 0.1

while inject mlx5_0 "$neighbour_qp" out_of_buffer 1; do lab_sleep 0.1; done &
noise=$!
run rdmastat check by job duration 1
like 'check names the job' "$status:$out" '1:RDMA WARNING - mlx5_0/1: out_of_buffer * in job 4712 (+*'
run rdmastat -j check job 4711 duration 1
# On a busy machine the guest answers late, which the check rightly tells.
json 'and does not blame its neighbour' 'map(select(.rule != "slow-device" and .rule != "unread"))' '[]'
run rdmastat check job 4711 state /tmp/state duration 0.2
run rdmastat -j check job 4711 state /tmp/state duration 0.2
json 'nor doubt it since the last run' 'map(select(.rule != "slow-device" and .rule != "unread"))' '[]'
kill $noise

must labctl kqp-create mlx5_0/1
prints "the kernel's QPs are not counted" '*comm \[labctl\] 1 QP not counted: *' rdmastat qp show by pid kernel
run rdmastat qp show kernel
like 'which a list of counters says too' "$status:$out:$err" '0::*comm \[labctl\] 1 QP not counted: *'
run rdmastat qp watch comm labctl count 1 interval 0.1
like 'by their module as well' "$status:$out:$err" '0::*comm \[labctl\] 1 QP not counted: *'
run rdmastat check kernel duration 0.2
like 'so they cannot be judged' "$status:$out" '3:*1 QP of kernel was not counted*'

inject mlx5_0 "$victim_qp" $ERRORS 2
lab_release "$victim"
await recorded '*"ended":true*' job 4711
kill $recorder $follower
wait $recorder $follower
works 'report job' rdmastat -j report read /tmp/night job 4711
json 'has all that a killed job saw' "map([.pid, .comm, .job, .user, .peers, .delta.$ERRORS])" \
	"[[$victim,\"train\",\"4711\",\"root\",[\"192.0.2.7\"],7]]"
works 'qp watch replays groups' rdmastat -j qp watch read /tmp/night by job interval 1h
json 'with the same sums' "[\$all[][] | select(.job == \"4711\").delta.$ERRORS] | add" 7
refuses 'an unknown job is an error' 'no recorded QP matches job 47' rdmastat report read /tmp/night job 47

finish
