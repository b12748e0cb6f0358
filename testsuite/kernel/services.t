#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# With a follower running, on Linux's own mlx5 driver: an admin's commands work as without it, and
# it reaches every job, whatever other jobs and devices do.
# driver: mlx5
# module: devs=2
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/locate.sh
shorten_kallsyms

shows() { run rdmastat -j "${@:2}" && [[ $out == *$1* ]]; }
is_counted() { run rdmastat -j qp map "$@" && [[ $out == *lqpn* && $out != *'"cntn":null'* ]]; }

follow all max-counters 4 linger 600

job=$(in_job 4711 holdqp mlx5_0 1 rc 2 --peer 192.0.2.7,192.0.2.8 --name train)
qp=$(first_qp "$job")
await kernel_has '[3]'
inject 0 "$qp" out_of_buffer 1000
works "an admin's bind takes a QP from the follower" rdma statistic qp bind link mlx5_0/1 lqpn "$qp"
inject 0 "$qp" out_of_buffer 7
inject 0 $((qp + 1)) out_of_buffer 100
run rdma -j statistic qp show link mlx5_0/1 lqpn "$qp"
json 'and counts that QP alone' 'map([.lqpn, .out_of_buffer])' "[[[$qp],7]]"
is_bound "$qp" && cntn=$set
run rdmastat -j qp show by job
json "the job's account is whole" 'map([.job, .out_of_buffer, .incomplete])' '[["4711",1107,null]]'
works 'a second QP can join it' rdma statistic qp bind link mlx5_0/1 lqpn $((qp + 1)) cntn "$cntn"
works 'they are unbound' rdma statistic qp unbind link mlx5_0/1 cntn "$cntn"
is 'and the follower has them back at once' "$(kernel_counters)" '[3]'
run rdmastat -j qp show by job
json "the account now lacks the admin's part, and says so" 'map([.out_of_buffer, .incomplete])' '[[1100,true]]'

must rdmastat qp bind job 4711 by peer
is '"by peer" gives each peer a counter' "$(kernel_counters)" '[1,1,1]'
must rdmastat qp unbind job 4711
run rdmastat qp unbind job 4711
like "unbind leaves the follower's counters alone" "$status:$err:$(kernel_counters)" '0:*keeps them:\[3\]'

rdmastat record directory /tmp/recordings interval 1 &
recorder=$!
reported() { run_prose rdmastat report job 4711 read /tmp/recordings && [[ $out == *$1* ]]; }
await_recorded /tmp/recordings reported train
inject 0 $((qp + 1)) local_ack_timeout_err 7
labctl error mlx5_0 $((qp + 1))
inject 0 $((qp + 1)) req_cqe_error 1
inject 0 $((qp + 1)) req_transport_retries_exceeded 1
await published failed
lab_release "$job"
await_recorded /tmp/recordings reported "QP $((qp + 1))"
like 'report names the failed QP and its peer, after the job has gone' "$out" "*QP $((qp + 1))*192.0.2.8*"
kill "$recorder" && wait "$recorder"

for id in 1 2 3; do
	pid=$(in_job $id holdqp mlx5_0 1 rc 1 --state rts)
	await is_counted job $id
	lab_release "$pid"
done
job=$(in_job 4712 holdqp mlx5_0 1 rc 1 --state rts)
await is_counted job 4712 && pass "an ended job's counter gives way to a running job"

other=$(holdqp mlx5_1 1 rc 1 --state rts)
await is_counted pid "$other"
gate mlx5_1 counter
held
holdqp_more "$job"
await is_counted link mlx5_0 job 4712 && pass 'a device that hangs stops no other'
await file_has /tmp/follow.err 'mlx5_1 is slow' && pass 'and is logged'
release
lab_release "$other"

before=$(kernel_counters)
refuses 'a mode that the kernel lacks' 'needs Linux 6.15' rdmastat qp set link mlx5_0/1 auto pid on optional-counters on
is 'costs no job its counter' "$(kernel_counters)" "$before"
works 'auto mode can be turned on' rdmastat qp set link mlx5_0/1 auto pid on
must rdmastat qp set link mlx5_0/1 auto off
await is_counted job 4712 && pass 'and afterwards the job is counted again'

rdmastat qp follow link mlx5_0 kernel &
kernel_follower=$!
must labctl kqp-create mlx5_0/1
await is_counted link mlx5_0 kernel qp-type UD
module_qp=$(labctl kqp-create mlx5_0/1)
await is_counted link mlx5_0 kernel qp-type UD && pass "the kernel's QPs are followed as they come"
before=$(kernel_counters)
run amid "0 $module_qp packet_seq_err" -- rdmastat -j locate link mlx5_0 duration 0.1
json 'locate works beside that' 'map(select(.unexplained | not) | [.lqpn, .owner])' "[[[$module_qp],\"kernel\"]]"
is 'and the follower has them back' "$status:$(kernel_counters)" "0:$before"
kill "$kernel_follower" && wait "$kernel_follower"

mount -o remount,hidepid=2,gid=4242 /proc
secret=$(in_job 31337 holdqp mlx5_0 1 rc 1 --state rts --name secret)
await is_counted job 31337
run as_nobody grep -rlas -e secret -e 31337 /run/rdmastat
is "under hidepid the follower's file does not name others' jobs" "$out" ''
run setpriv --reuid=65534 --regid=65534 --groups=4242 grep -rlas secret /run/rdmastat
like "except to hidepid's group" "$out" '/run/rdmastat/*'
run as_nobody rdmastat -j qp show link mlx5_0
json 'and anchors are still hidden from everyone' 'map(.lqpn | length) | sort' '[1,2]'
mount -t tmpfs tmpfs /etc/default
printf '%s\n' RECORDINGS=/tmp/recordings REPORTS=/tmp/reports RECORDER_WAIT=0 >/etc/default/rdmastat-slurm
mkdir /tmp/reports
touch -d '100 days ago' /tmp/reports/{1.node1.txt,1.node2.txt,notes.txt}
touch -d '80 days ago' /tmp/reports/2.node1.json
SLURM_JOB_ID=4711 SLURMD_NODENAME=node1 run sh packaging/slurm/epilog save
is "the epilog's account is for that group too" "$(stat -c '%a %g' /tmp/reports/4711.*.json)" '640 4242'
is "and it deletes only its node's old accounts" "$(cd /tmp/reports && echo [12n]*)" '1.node2.txt 2.node1.json notes.txt'
mount -o remount,hidepid=0,gid=0 /proc
lab_release "$secret" "$job"

must /usr/bin/rdma system set netns exclusive
must ip netns add pod
must /usr/bin/rdma dev set mlx5_1 netns pod
pid=$(ip netns exec pod holdqp mlx5_1 1 rc 1 --state rts --name guest)
await is_counted netns pod pid "$pid" && pass "a pod's own device is followed"
lab_release "$pid"
await shows guest qp show netns pod by pid && pass "and its job's last values are kept"
must ip netns del pod
await test -e /sys/class/infiniband/mlx5_1 && pass "that does not keep a dead pod's namespace alive"

unfollow
is 'the follower leaves nothing' "$status:$(kernel_counters):$(find /run/rdmastat -mindepth 1)" '0:[]:'

pid=$(holdqp mlx5_0 1 rc 2 --state rts)
qp=$(first_qp "$pid")
for signal in USR1 PIPE XCPU SEGV RTMIN KILL; do
	start_locate $((qp + 1)) mlx5_0 duration 600
	end_locate $signal &>/dev/null
	[ $signal = KILL ] || is "locate cleans up on SIG$signal" "$(kernel_counters)" '[]'
done
must rdmastat locate link mlx5_0 duration 0.1
is 'and the next run cleans up after SIGKILL' "$(kernel_counters):$(find /run/rdmastat -mindepth 1)" '[]:'
lab_release "$pid"

for signal in XCPU RTMIN KILL; do
	: >/tmp/child
	rdmastat run bind link mlx5_0 -- bash -c 'holdqp mlx5_0 1 rc 2 --state rts >/tmp/pid; echo $$ >/tmp/child; exec sleep 600' &>/dev/null &
	await test -s /tmp/child
	await published qp
	await kernel_has '[3]'
	kill -$signal $!
	wait $! 2>/dev/null
	[ $signal != KILL ] || { kill "$(</tmp/child)" && must rdmastat locate link mlx5_0 duration 0.1; }
	is "nothing of run bind stays after SIG$signal" "$(kernel_counters)" '[]'
	lab_release "$(</tmp/pid)"
done

finish
