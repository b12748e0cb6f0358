#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# "qp follow" and "run bind": counters from a QP's RTS until after its process has gone.
# passes: 6.12
# release-passes: asan ib 7.3 tsan
# driver: mlx5
# module: devs=2
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/follow.sh
shorten_kallsyms

# ends NAME [STDERR_PATTERN]
ends() { unfollow && like "$1" "$status:$err" "0:${2-}"; }

by_pid() { run rdmastat -j qp show by pid "$@"; }

refuses 'a selection is needed' 'QPs to follow are missing' rdmastat qp follow
refuses 'a pid must exist' 'there is no process 99999' rdmastat qp follow pid 99999
refuses 'root is needed' 'only root can follow' as_nobody rdmastat qp follow all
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
json 'only QPs in RTS are bound, and anchors are not listed' 'map(select(.pid).cntn)' '[4,null,null,5,5,5]'
lab_signal_holder HUP "$early"
await kernel_has '[1,3,4]' && pass 'QPs are bound when they reach RTS'
run rdmastat qp bind comm rdmastat-follow
like 'anchors are not bound by hand' "$err" '*no QP matches*'

inject mlx5_0 "$(first_qp "$job")" local_ack_timeout_err 7
lab_release "$job"
run as_nobody rdmastat -j qp show by pid job 4711
json 'anyone gets the last values of a dead job' 'map([.pid, .comm, .job, .local_ack_timeout_err])' \
	"[[$job,\"train\",\"4711\",7]]"
run rdmastat -j qp show comm train
json 'also by counter' 'map([.cntn, .local_ack_timeout_err])' '[[5,7]]'
run rdmastat -j qp show
json 'its counter has no QPs, and has not leaked' '[map(.lqpn | length), $all[1]]' '[[1,0,2],null]'
is 'which is no cause for a note' "$err" ''

refuses 'a second follower would split the counts' 'another "qp follow" counts every process on mlx5_0/1' \
	rdmastat qp follow link mlx5_0 all

run rdmastat -je qp unbind job 4711
json "unbind prints a dead job's last values" 'map(.local_ack_timeout_err)' '[7]'
is 'and leaves them for other readers' "$status:$(kernel_counters)" '0:[1,1,3]'

kill -9 "$follower"
wait "$follower" 2>/dev/null
inject mlx5_0 "$(first_qp "$early")" out_of_buffer 5
follow all linger 600
await kernel_has '[1,3]'
lab_release "$early"
by_pid pid "$early"
json 'after kill -9 a new one takes over' 'map(.out_of_buffer)' '[5]'
ends 'it ends quietly'
is "and leaves only the stranger's counter" "$(kernel_counters)" '[1]'
is 'and no file' "$(find /run/rdmastat -mindepth 1)" ''

# What others do meanwhile.
replug devs=2
follow comm train linger 600 max-counters 2
other=$(holdqp mlx5_0 1 rc 1 --state rts)
job=$(holdqp mlx5_0 1 rc 2 --state rts --name train --also mlx5_1/1)
await kernel_has '[3,3]' && pass 'only what is selected is bound, on a counter for each link'
must /usr/bin/rdma statistic qp unbind link mlx5_1/1 cntn 4 lqpn 178
await kernel_has '[3,3]' && pass 'what iproute2 has unbound is bound again'
second=$(holdqp mlx5_0 1 rc 1 --state rts --name train)
await kernel_has '[2,3,3]'
third=$(holdqp mlx5_0 1 rc 1 --state rts --name train)
await kernel_has '[3,3,3]'
by_pid link mlx5_0
json 'at the limit the processes of a job share a counter' 'map(.pids // .pid)' "[$job,[$second,$third]]"
fourth=$(in_job 12 holdqp mlx5_0 1 rc 1 --state rts --name train)
await file_has /tmp/follow.err limit
is 'but two jobs never do' "$(kernel_counters)" '[3,3,3]'
lab_card_remove 0
lab_card_add 0
lab_release "$other" "$job" "$second" "$third" "$fourth"
job=$(holdqp mlx5_0 1 rc 2 --state rts --name train)
await kernel_has '[1,3]' && pass 'a device that comes back is followed'
lab_release "$job"
ends 'it outlives a device' '*limit of 2 counters on mlx5_0/1*'

# A follower's file counts only while its follower lives, and only if it is root's.
replug devs=1
follow all
job=$(holdqp mlx5_0 1 rc 1 --state rts)
await kernel_has '[2]'
await is_frozen
chown nobody /run/rdmastat/*/*
run rdmastat -j qp show
json "another user's file is not believed" 'map(.lqpn)' '[[178,179]]'
chown root /run/rdmastat/*/*
kill -9 "$follower"
wait "$follower" 2>/dev/null
must rdmastat qp unbind all
labctl next-qpn mlx5_0 179
other=$(holdqp mlx5_0 1 rc 1 --state rts --name other)
must rdmastat qp bind all
by_pid
json "nor is a killed follower's" 'map([.comm, .cntn])' '[["holdqp",[4]],["other",[5]]]'
follow all
if is_infiniband; then
	raw=$(holdqp mlx5_0 1 ud 1 --state rts)
else
	raw=$(holdqp mlx5_0 1 raw 1 --state reset)
fi
await kernel_has '[1,1,2]' && pass 'a raw packet or UD QP is bound as soon as it can be'
ends 'the next leaves alone what was bound by hand since'
is 'and that stays' "$(kernel_counters)" '[1,1]'
lab_release "$job" "$other" "$raw"
works 'nothing has leaked that would block auto mode' rdmastat qp set link mlx5_0/1 auto pid on
must rdmastat qp set link mlx5_0/1 auto off

must labctl kqp-create mlx5_0/1
follow comm labctl
await kernel_has '[1]'
ends "a module's name selects its QPs"

# A follower of version 0.2.0 names no protocol. Rewriting the file in place keeps its lock.
follow all kernel
job=$(holdqp mlx5_0 1 rc 1 --state rts)
await kernel_has '[1,2]'
await is_frozen
for file in /run/rdmastat/*/*; do sed -z /^protocol=/d "$file" >/tmp/old && cp /tmp/old "$file"; done
refuses 'a follower of another version must be restarted' 'another version*restart rdmastat-follow' \
	rdmastat qp bind pid "$job"
run rdmastat -j qp show
json 'but its file is read, and hides its anchor' 'map(.lqpn | length)' '[1,1]'
kill -CONT "$follower"
ends 'and it goes on'

# A job whose process detaches itself, has 5 errors beside the 999 of QP 178, and dies of them.
#
# Errors in the tick in which "run" first sees the bind may be the job's from before it, and rightly
# make its share incomplete. So "job late" lets three readings of the port pass, each of which
# queries the congestion counters once: the first may belong to a tick that began before the bind.
job() {
	local pid qp
	pid=$(holdqp mlx5_0 1 rc 1 --state rts) && qp=$(first_qp "$pid") || return
	until is_bound "$qp"; do lab_sleep 0.05; done
	if [ "${1:-}" = late ]; then
		labctl hold mlx5_0 QUERY_CONG_STATISTICS 3 && labctl held && labctl release || return
	fi
	inject mlx5_0 "$qp" local_ack_timeout_err 5
	inject mlx5_0 178 local_ack_timeout_err 999
	lab_release "$pid"
	return 3
}
export -f job first_qp is_bound
# Only RoCE has those counters, so the rest runs on it in every pass.
must lab_load mlx5 devs=2
must holdqp mlx5_0 1 rc 1 --state rts
split='map([.delta.local_ack_timeout_err, .own.delta.local_ack_timeout_err, .own.incomplete])'

run rdmastat -j run bind output /dev/stdout -- bash -c 'job late'
is "it exits with the command's status" "$status:$err" 3:
json 'a dead command gets exactly its own' "$split" '[[1004,5,null],[0,null,null]]'
json 'with a rate, and null where it had no counter' '[.[0].own.rate.local_ack_timeout_err > 0, (.[1] | has("own"))]' '[true,true]'
is 'nothing stays bound' "$(kernel_counters)" '[]'

run rdmastat run bind -- bash -c 'job & job; wait'
like 'the text tells all its processes from the rest' "$err" '*this command:    local_ack_timeout_err +10
  everything else: local_ack_timeout_err +1998*'

run rdmastat run bind link mlx5_0 -- bash -c 'labctl fault mlx5_0 stats; job'
like 'which is unknown if the port is' "$err" '*this command:    local_ack_timeout_err +5
  everything else: unknown*'
must labctl fault mlx5_0 clear

rdmastat run bind -- bash -c 'holdqp mlx5_0 1 rc 1 --state rts >/tmp/left; exec sleep 600' 2>/dev/null &
await test -s /tmp/left
await kernel_has '[2]'
kill $!
wait $!
is 'after SIGTERM it unbinds a process that stays' "$?:$(kernel_counters)" '143:[]'
lab_release "$(</tmp/left)"

follow all linger 600
await is_bound 178
run as_nobody rdmastat -j run output /dev/null -- true
is 'plain run needs no privilege' "$status:$err" 0:
run rdmastat -csv run link mlx5_0 output /dev/stdout -- bash -c 'job late'
like 'beside a follower, plain run gives the same split' "$out" '*,local_ack_timeout_err,1004,*,ok,5,*,ok*'
run rdmastat -j run bind output /dev/stdout -- bash -c 'job late'
json 'and so does "run bind"' "$split" '[[1004,5,null],[0,null,null]]'
is "which leaves the last values to the follower's readers" "$(kernel_counters)" '[1,1,2]'
unfollow

must rdmastat qp set link mlx5_0/1 auto pid on
# It queries QPs only after a reading has shown it a counter of the command's.
run rdmastat -j run link mlx5_0 output /dev/stdout -- bash -c 'labctl hold mlx5_0 QUERY_QP
	pid=$(holdqp mlx5_0 1 rc 1); labctl held; labctl release; lab_release $pid'
json 'a counter that dies with the command is incomplete' '.[0].own.incomplete' true

run as_nobody rdmastat run bind -- touch /tmp/ran
like 'without root the command is not run' "$status:$(ls /tmp/ran 2>/dev/null):$err" '125::*only root*'
run rdmastat run bind link nosuch -- touch /tmp/ran
like 'nor for a link that is missing' "$status:$(ls /tmp/ran 2>/dev/null):$err" '125::*nosuch*'
finish
