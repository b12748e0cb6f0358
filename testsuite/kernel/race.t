#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Leaked counters, and auto mode once the counter ids have run out.
# when: release
# passes: asan
# driver: mlx5
# module: devs=3
. testsuite/tap.sh

is_blocked() { [[ ! -e /proc/$1 || $(<"/proc/$1/wchan") == *rdma_counter* || $(<"/proc/$1/wchan") == *alloc_and_bind* ]]; }

# iproute2 takes no lock, so two of its binds can both find the QP free.
pid=$(holdqp mlx5_1 1 rc 1 --state rts)
gate mlx5_1 ALLOC_Q_COUNTER
/usr/bin/rdma statistic qp bind link mlx5_1/1 lqpn 178 &
first=$!
held
/usr/bin/rdma statistic qp bind link mlx5_1/1 lqpn 178 &
await is_blocked $!
release
wait $first $!
lab_release "$pid"
theirs=$(/usr/bin/rdma -p statistic qp show link mlx5_1/1)
run rdmastat -p qp show link mlx5_1/1
is 'a leaked counter is shown as iproute2 shows it' "$status:$out" "0:$theirs"
like 'and explained' "$err" '*counter [45] of mlx5_1/1 has leaked*reloading the driver*'
run rdmastat -j qp show
json 'in JSON too' 'map([.ifname, .lqpn])' '[["mlx5_1",[]]]'
leaked=$(jq '.[0].cntn' <<<"$out")
prints 'it is no QP of a filter' '' rdmastat qp show qp-type RC
refuses 'unbind explains it' "counter $leaked of mlx5_1/1 has leaked" rdmastat qp unbind link mlx5_1 cntn "$leaked"
refuses 'and so does auto mode' 'cannot set auto mode: counter * has leaked' rdmastat qp set link mlx5_1 auto pid on

# A counter stays listed with no QP while the firmware is asked for its last values.
pid=$(holdqp mlx5_2 1 rc 1 --state rts)
must rdmastat qp bind link mlx5_2 pid "$pid"
gate mlx5_2 counter
kill "$pid"
held
rdmastat qp show link mlx5_2 &>/tmp/shown &
await is_blocked $!
release
wait $!
is 'one that is being freed has not leaked' "$?:$(</tmp/shown)" 0:

must holdqp mlx5_0 1 rc 3 --state rts
run script -qec 'rdmastat qp set link mlx5_0 auto pid on' /dev/null </dev/null
like 'auto mode warns on a terminal' "$status:$out" '0:*warning: in auto mode the errors of UCX and MPI jobs*'
must holdqp mlx5_0 1 rc 256 --threads 256
refuses 'with its ids used up' 'mlx5_0 has 252 counters, about all' rdmastat qp bind link mlx5_0 all
unlike 'nobody is told to leave it' "$err" '*auto off*'
must holdqp mlx5_0 1 rc 1
run rdmastat qp watch link mlx5_0 by pid interval 0.1 count 1
like 'nor by a view' "$out" '*its device has no counter left*'
finish
