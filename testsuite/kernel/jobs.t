#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Jobs, users, peers and the kernel's QPs in "qp show", "qp watch", "check" and "report"; and the
# hints on QPs that are not counted.
# driver: mlx5
# module: devs=1
. testsuite/tap.sh
. testsuite/kernel/locate.sh
shorten_kallsyms

ERRORS=local_ack_timeout_err

# recorded PATTERN WORDS...
# shellcheck disable=SC2053
recorded() { [[ $(rdmastat -j report read /tmp/night "${@:2}" 2>&1) == $1 ]]; }

follow all linger 600
rdmastat record interval 2 directory /tmp/night &
recorder=$!
await_recorded /tmp/night recorded '*"ifname"*'

victim=$(in_job 4711 holdqp mlx5_0 1 rc 2 --peer 192.0.2.7 --name train)
neighbour=$(in_job 4712 holdqp mlx5_0 1 rc 2 --peer 192.0.2.8,192.0.2.9)
await kernel_has '[3,3]'
victim_qp=$(first_qp "$victim") neighbour_qp=$(first_qp "$neighbour")
await_recorded /tmp/night recorded '*192.0.2.7*' job 4711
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
await checks 1 by job duration 0.5
like 'check names the job' "$status:$out" '1:RDMA WARNING - mlx5_0/1: *out_of_buffer * in job 4712 (+*'
run rdmastat -j check job 4711 duration 0.5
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
await checks 3 kernel duration 0.2
like 'so they cannot be judged' "$status:$out" '3:*1 QP of kernel was not counted*'

inject mlx5_0 "$victim_qp" $ERRORS 2
lab_release "$victim"
await_recorded /tmp/night recorded '*"ended":true*' job 4711
kill $recorder $follower
wait $recorder $follower
works 'report job' rdmastat -j report read /tmp/night job 4711
json 'has all that a killed job saw' "map([.pid, .comm, .job, .user, .peers, .delta.$ERRORS])" \
	"[[$victim,\"train\",\"4711\",\"root\",[\"192.0.2.7\"],7]]"
works 'qp watch replays groups' rdmastat -j qp watch read /tmp/night by job interval 1h
json 'with the same sums' "[\$all[][] | select(.job == \"4711\").delta.$ERRORS] | add" 7
refuses 'an unknown job is an error' 'no recorded QP matches job 47' rdmastat report read /tmp/night job 47

# Each hint is run as it is printed, and must get the QPs counted.

# hint_of WORD...: sets $hint to the one in the JSON of "qp watch".
hint_of() {
	run rdmastat -j qp watch "$@" count 1 interval 0.01
	hint=''
	[[ ! $out =~ \"hint\":\"([^\"]*)\" ]] || hint=${BASH_REMATCH[1]}
}
has_no_hint() { hint_of "$@" && [[ ! $hint && $out == *'"counted":true'* ]]; }

# follows NAME HINT WORD...
follows() {
	hint_of "${@:3}"
	like "$1" "$hint" "$2"
	must bash -ec "$hint"
	if has_no_hint "${@:3}"; then pass 'which counts them'; else fail 'which counts them'; fi
}

replug devs=1
bind='rdma statistic qp bind link mlx5_0/1'
job=/sys/fs/cgroup/slurmstepd.scope/job_7/step_0
mkdir -p $job
pid=$(holdqp mlx5_0 1 rc 2 --peer 10.0.0.2)
echo "$pid" >$job/cgroup.procs
must rdmastat record count 2 interval 0.01 output /tmp/past

follows 'a process' "$bind pid $pid" by pid pid "$pid"
must rdmastat qp unbind all
follows 'a job' "$bind job 7" by job job 7
must rdmastat qp unbind all
follows 'a peer' "$bind all by peer" by peer pid "$pid"
must rdmastat qp unbind all
must rdmastat qp set link mlx5_0/1 auto pid on
follows 'in auto mode' "*auto off; $bind pid $pid" by pid pid "$pid"
must rdmastat qp unbind all

early=$(holdqp mlx5_0 1 rc 1 --state rtr)
must rdmastat qp bind pid "$early"
hint_of by pid pid "$early"
like 'a QP that is bound already gets no command' "$hint" 'bound, but*ready to send'
lab_release "$early"

hint_of by pid read /tmp/past
is 'a process of the past is not bound by its pid' "$hint" 'rdmastat qp follow all'
bash -c "exec $hint" 2>/tmp/follow.log &
follower=$!
await has_no_hint by pid pid "$pid" && pass 'the follower counts it'

# A follower that stands still binds nothing, but is still running.
await is_frozen
late=$(holdqp mlx5_0 1 rc 1 --state rts)
hint_of by pid pid "$late"
like 'beside a follower no command is advised' "$hint" 'the follower has not bound them yet*'
must rdmastat record count 2 interval 0.01 output /tmp/followed
hint_of by pid pid "$late" read /tmp/followed
like 'nor for its past' "$hint" 'the follower has not bound them yet*'
kill -CONT $follower
await has_no_hint by pid pid "$late" && pass 'and waiting is enough'
kill $follower
wait $follower

# grows QPN: until it is killed.
grows() { while inject 0 "$1" packet_seq_err 100; do lab_sleep 0.05; done; }
culprit=$(first_qp "$late")
grows "$culprit" &
grower=$!
gives_hint() { run rdmastat -j check duration 0.5 && [[ $out =~ \"hint\":\"([^\"]*)\" ]]; }
await gives_hint
hint=${BASH_REMATCH[1]}
is "check advises a search for errors that are nobody's" "$hint" 'rdmastat locate link mlx5_0/1'
kill $grower
prints 'which finds their QP' "*lqpn $culprit *" amid "0 $culprit packet_seq_err" -- bash -c "exec $hint"
finish
