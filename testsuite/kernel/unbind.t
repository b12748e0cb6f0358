#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Unbinding on Linux's own mlx5 driver: QPs that have failed or are not in RTS, and on 6.1 a kernel
# on which an unbind races with the QP's destruction.
# passes: asan 6.1
# driver: mlx5
# module: devs=1
. testsuite/tap.sh
. testsuite/kernel/follow.sh

# hold TYPE COUNT OPTIONS...: sets $pid, and $qp to its first QP.
hold() { pid=$(holdqp mlx5_0 1 "$@") && qp=$(first_qp "$pid"); }

# stop_follower: sets $status and $err.
stop_follower() {
	kill "$follower"
	wait "$follower"
	status=$? err=$(</tmp/said)
}

start_follower() {
	rdmastat qp follow "$@" 2>/tmp/said &
	follower=$!
}

# Linux 6.1.170 lacks the fix. An unbind in RTS is the firmware's RTS2RTS_QP.
if [ "$LAB_SERIES" = 6.1 ]; then
	hold rc 2 --state rts
	start_follower all
	await kernel_has '[3]'
	inject 0 "$qp" out_of_buffer 5
	fw_tally
	touch /tmp/began
	(while [ -e /tmp/began ]; do inject 0 "$qp" packet_seq_err 1 && lab_sleep 0.05; done) &
	run rdmastat locate duration 1
	rm /tmp/began && wait $!
	like 'locate names the followed process, and stops there' "$status:$out:$err" \
		"1:*pid $pid *among lqpn*:*this kernel can crash*\"unsafe\"*"
	refuses 'auto mode does not make the follower unbind' 'this kernel can crash' \
		rdmastat qp set link mlx5_0/1 auto pid on
	stop_follower
	like 'a follower that stops says what it leaves' "$status:$err" '0:*QPs of mlx5_0/1 stay bound*'
	fw_tally 'mlx5_0 RTS2RTS_QP'
	is 'none of them has unbound a QP' "$tally $(kernel_counters)" '0 [2]'
	start_follower all unsafe
	await kernel_has '[3]'
	run rdmastat -j qp show by pid
	json 'the next follower takes the counter over' 'map(.out_of_buffer)' '[5]'
	stop_follower
	is 'and with "unsafe" takes it down' "$status:$err:$(kernel_counters)" '0::[]'
	lab_release "$pid"

	# shellcheck disable=SC2016
	run rdmastat run bind -- bash -c '. testsuite/tap.sh; . testsuite/kernel/follow.sh
		pid=$(holdqp mlx5_0 1 rc 1 --state rts); await kernel_has "[2]"; lab_release $pid'
	unlike 'run bind has nothing to leave when its QPs have ended' "$err" '*stay bound*'
	is 'and its counter is gone' "$status:$(kernel_counters):$(find /run/rdmastat -mindepth 1)" '0:[]:'
	finish
	exit
fi

# The driver believes that a QP is in RTS until something queries it, so nothing does before each
# unbind.
hold rc 2 --state rts
must rdmastat qp bind pid "$pid"
labctl error mlx5_0 "$qp"
works 'qp unbind takes a QP that has run out of retries' rdmastat qp unbind link mlx5_0/1 lqpn "$qp"
is 'and it is unbound' "$(kernel_counters)" '[1]'
labctl fault mlx5_0 RTS2RTS_QP
refuses "the firmware's refusal does not pass for a QP that is gone" "QP $((qp + 1)) remains on counter" \
	rdmastat qp unbind pid "$pid"
labctl fault mlx5_0 clear
lab_release "$pid"

hold rc 2 --state rts
start_follower all
await kernel_has '[3]'
labctl error mlx5_0 "$qp"
stop_follower
is 'a follower unbinds it too' "$status:$err:$(kernel_counters)" '0::[]'
lab_release "$pid"

hold rc 4 --state rts
rdmastat locate duration 600 >/dev/null 2>/tmp/said &
await kernel_has '[1,1,1,1]'
labctl error mlx5_0 "$qp"
kill $! && wait $!
is 'and so does locate' "$(kernel_counters)" '[]'
lab_release "$pid"

# shellcheck disable=SC2016
run rdmastat run bind -- bash -c '. testsuite/tap.sh; . testsuite/kernel/follow.sh
	pid=$(holdqp mlx5_0 1 rc 2 --state rts); qp=$(first_qp $pid); await kernel_has "[3]"
	labctl error mlx5_0 $qp; echo $pid'
is 'and run bind' "$status:$(kernel_counters)" '0:[]'
lab_release "$out"

# The QP fails after it was queried, while its unbind waits for the firmware.
hold rc 1 --state rts
start_follower all
await kernel_has '[2]'
gate mlx5_0 RTS2RTS_QP
kill "$follower"
held
labctl error mlx5_0 "$qp"
release
wait "$follower"
is 'also if it fails at the last moment' "$?:$(kernel_counters)" '0:[]'
lab_release "$pid"

hold rc 1 --state rtr
must rdmastat qp bind pid "$pid"
run rdmastat -j qp watch by pid count 1 interval 0.1
json 'a QP that is bound before RTS is not counted yet' 'map(.uncounted_qps)' '[1]'
run rdmastat check duration 0.5 pid "$pid"
like 'so its verdict is unknown' "$status:$out" '3:*UNKNOWN*RTS*'
works 'the NIC has not heard of that bind, so it can be undone' rdmastat qp unbind pid "$pid"
must rdmastat qp bind pid "$pid"
lab_signal_holder HUP "$pid"
run rdmastat check duration 0.5 pid "$pid"
is 'in RTS it is counted' "$status" 0
lab_release "$pid"

# stays_apart NAME: the errors of $qp do not reach the next process that gets a counter.
stays_apart() {
	local next
	next=$(holdqp mlx5_0 1 rc 1 --state rts)
	must rdmastat qp bind pid "$next"
	inject 0 "$qp" out_of_buffer 9
	run rdmastat -j qp show
	json "$1" 'map([.lqpn[0], .out_of_buffer])' "[[$qp,9],[$((qp + 1)),0]]"
	lab_release "$next"
}

must rdmastat qp set link mlx5_0/1 auto type on
hold ud 1 --state rtr
must rdmastat qp set link mlx5_0/1 auto off
refuses 'a QP that auto mode bound stays so in RTR' "QP $qp remains*outside RTS" rdmastat qp unbind pid "$pid"
stays_apart 'and its errors stay its own'
works '"unsafe" unbinds it' rdmastat qp unbind pid "$pid" unsafe
lab_release "$pid"

hold rc 1 --state reset
must rdmastat qp bind link mlx5_0/1 lqpn "$qp"
lab_signal_holder ALRM "$pid"
refuses 'so does one that was bound in RESET' "QP $qp remains*outside RTS" rdmastat qp unbind pid "$pid"
stays_apart 'whose errors stay its own too'
lab_signal_holder HUP "$pid"
works 'in RTS it is unbound' rdmastat qp unbind pid "$pid"
is 'and nothing is left' "$(kernel_counters)$(find /run/rdmastat -mindepth 1)" '[]'

finish
