#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Unbinding QPs that have failed or are not in RTS, and commands that change a device at the same time.
# passes: ib
# release-passes: asan
# driver: mlx5
# module: devs=2
. testsuite/tap.sh
. testsuite/kernel/locate.sh
shorten_kallsyms

# hold TYPE COUNT OPTIONS...: sets $pid, and $qp to its first QP.
hold() { pid=$(holdqp mlx5_0 1 "$@") && qp=$(first_qp "$pid"); }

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
follow link mlx5_0 all
await kernel_has '[3]'
labctl error mlx5_0 "$qp"
unfollow
is 'a follower unbinds it too' "$status:$err:$(kernel_counters)" '0::[]'
lab_release "$pid"

hold rc 4 --state rts
start_locate $((qp + 3)) mlx5_0 duration 600
labctl error mlx5_0 "$qp"
run end_locate TERM
is 'and so does locate' "$(kernel_counters)" '[]'
lab_release "$pid"

# shellcheck disable=SC2016
run rdmastat run bind link mlx5_0 -- bash -c '. testsuite/kernel/follow.sh
	pid=$(holdqp mlx5_0 1 rc 2 --state rts); qp=$(first_qp $pid)
	until is_bound $qp && is_bound $((qp + 1)); do lab_sleep 0.05; done
	labctl error mlx5_0 $qp; echo $pid'
is 'and run bind' "$status:$(kernel_counters)" '0:[]'
lab_release "$out"

# The QP fails after it was queried, while its unbind waits for the firmware.
hold rc 1 --state rts
follow link mlx5_0 all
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
await checks 3 link mlx5_0 duration 0.2 pid "$pid"
like 'so its verdict is unknown' "$status:$out" '3:*UNKNOWN*RTS*'
works 'the NIC has not heard of that bind, so it can be undone' rdmastat qp unbind pid "$pid"
must rdmastat qp bind pid "$pid"
lab_signal_holder HUP "$pid"
await checks 0 link mlx5_0 duration 0.2 pid "$pid" && pass 'in RTS it is counted'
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

# The change lock.
lab_release "$pid"
waits() { file_has /tmp/waiter 'waiting for another rdmastat that is changing mlx5_0'; }
must holdqp mlx5_0 1 rc 3 --state rts
must holdqp mlx5_1 1 rc 1 --state rts
gate mlx5_0 bind
rdmastat qp bind link mlx5_0 all &
holder=$!
held
rdmastat qp bind link mlx5_0 all 2>/tmp/waiter &
await waits
release
wait $holder && wait $!
is 'two binds at once make one counter' "$?:$(kernel_counters)" '0:[3]'
must rdmastat qp unbind all
is 'and leave none behind' "$(kernel_counters)" '[]'
for file in /run/rdmastat.lock /sys/module/ib_core/uevent; do
	run as_nobody flock -n "$file" true
	like "no other user can lock $file" "$status:$err" '[1-9]*Permission denied*'
done

gate mlx5_0 bind
rdmastat qp bind link mlx5_0 all &
holder=$!
held
kill -STOP "$holder"
release
# waiter NAME COMMAND...: it waits for the holder, until Ctrl-C.
waiter() {
	: >/tmp/waiter
	"${@:2}" 2>/tmp/waiter &
	await waits
	kill -INT $!
	wait $!
	like "$1" "$?:$(</tmp/waiter)" '1:*interrupted; nothing was changed'
}
waiter 'qp set waits, also with a /run and a /sys of its own' unshare -m bash -c \
	'mount -t tmpfs run /run && umount -l /sys && mount -t sysfs sys /sys && exec rdmastat qp set link mlx5_0 auto off'
waiter 'unbind waits, also in another network namespace' unshare -mn bash -c \
	'mount -t sysfs sys /sys && exec rdmastat qp unbind all'
works 'another device does not wait' rdmastat qp bind link mlx5_1 all
kill -KILL "$holder"
wait "$holder" 2>/dev/null
works 'the lock dies with its holder' rdmastat qp unbind all

finish
