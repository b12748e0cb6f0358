#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# "qp follow": counters from a QP's RTS until after its process has gone.
# module: devs=2 ports=1
. testsuite/tap.sh

# follow WORDS...: starts a follower, whose pid is $follower, and waits until it has begun.
follow() {
	rdmastat qp follow "$@" >/tmp/follow.out 2>/tmp/follow.err &
	follower=$!
	await has_ledger
}
has_ledger() { grep -qsaz "^creator=$follower\$" /run/rdmastat/*/*; }

# unfollow NAME [STDERR_PATTERN]
unfollow() {
	kill "$follower"
	wait "$follower"
	like "$1" "$?:$(</tmp/follow.err)" "0:${2-}"
}

# The kernel's own word, from iproute2: the QPs of each counter, anchors included.
kernel_counters() { /usr/bin/rdma -j statistic qp show | jq -c '[.[].lqpn | length] | sort'; }
kernel_has() { [ "$(kernel_counters)" = "$1" ]; }
# first_qp PID
first_qp() { rdmastat -j qp map pid "$1" | jq '.[0].lqpn'; }
by_pid() { run rdmastat -j qp show by pid "$@"; }
in_job() { mkdir -p "/sys/fs/cgroup/slurm/job_$1" && (echo "$BASHPID" >"/sys/fs/cgroup/slurm/job_$1/cgroup.procs" && "${@:2}"); }

refuses 'a selection is needed' 'QPs to follow are missing' rdmastat qp follow
refuses 'so is root' 'only root can follow' as_nobody rdmastat qp follow all
refuses 'with CAP_NET_ADMIN' CAP_NET_ADMIN without_cap net_admin rdmastat qp follow all
must rdmastat qp set link mlx5_0/1 auto pid on
refuses 'auto mode stops it' 'mlx5_0/1: it is in auto mode' rdmastat qp follow link mlx5_0 all
must rdmastat qp set link mlx5_0/1 auto off

stranger=$(holdqp mlx5_0 1 rc 1 --state rts)
must rdmastat qp bind pid "$stranger"
follow all linger 600
early=$(holdqp mlx5_0 1 rc 2 --state init)
job=$(in_job 4711 holdqp mlx5_0 1 rc 3 --state rts --name train)
await kernel_has '[1,4]'
run rdmastat -j qp map
json 'only QPs in RTS are bound, and anchors are not listed' 'map(.cntn)' '[4,null,null,5,5,5]'
lab_signal_holder HUP "$early"
await kernel_has '[1,3,4]'
pass 'QPs are bound when they reach RTS'
run rdmastat qp bind all
like 'anchors are not bound by hand' "$err" '*bound 0 QPs; skipped 6 already bound'

inject mlx5_0 "$(first_qp "$job")" local_ack_timeout_err 7
lab_release "$job"
run as_nobody rdmastat -j qp show by pid job 4711
json 'anyone gets the last values of a dead job' 'map([.pid, .comm, .job, .local_ack_timeout_err])' \
	"[[$job,\"train\",\"4711\",7]]"
run rdmastat -j qp show
json 'its counter has no QPs, and has not leaked' '[map(.lqpn | length), $all[1]]' '[[1,0,2],null]'
is 'which is no cause for a note' "$err" ''

works 'unbind takes a dead job' rdmastat qp unbind job 4711
is 'and frees its anchor' "$(kernel_counters)" '[1,3]'

kill -9 "$follower"
wait "$follower" 2>/dev/null
inject mlx5_0 "$(first_qp "$early")" out_of_buffer 5
follow all linger 600
await kernel_has '[1,3]'
lab_release "$early"
by_pid pid "$early"
json 'after kill -9 a new one takes over' 'map(.out_of_buffer)' '[5]'
unfollow 'it ends quietly'
is "and leaves only the stranger's counter" "$(kernel_counters)" '[1]'
is 'and no file' "$(find /run/rdmastat -mindepth 1)" ''

finish
