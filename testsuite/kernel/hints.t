#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Each hint on QPs that are not counted is run as it is printed, and must get them counted.
# driver: mlx5
# module: devs=1
. testsuite/tap.sh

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
kill -STOP $follower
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
grows() { while inject 0 "$1" packet_seq_err 100; do lab_sleep 0.02; done; }
run rdmastat -j qp map pid "$late"
[[ $out =~ \"lqpn\":([0-9]+) ]]
culprit=${BASH_REMATCH[1]}
grows "$culprit" &
grower=$!
gives_hint() { run rdmastat -j check duration 0.5 && [[ $out =~ \"hint\":\"([^\"]*)\" ]]; }
await gives_hint
hint=${BASH_REMATCH[1]}
is "check advises a search for errors that are nobody's" "$hint" 'rdmastat locate link mlx5_0/1'
names_culprit() { run bash -c "$hint" && [[ $out == *"lqpn $culprit "* ]]; }
await names_culprit && pass 'which finds their QP'
kill $grower

finish
