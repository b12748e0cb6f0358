#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Commands that change a device at the same time, leaked counters, and counter ids that run out.
# passes: asan
# driver: mlx5
# module: devs=3
. testsuite/tap.sh

counters() { /usr/bin/rdma -j statistic qp show link "$1" | jq -c 'map(.lqpn | length)'; }
is_blocked() { [[ ! -e /proc/$1 || $(<"/proc/$1/wchan") == *rdma_counter* || $(<"/proc/$1/wchan") == *alloc_and_bind* ]]; }
waits() { [[ $(</tmp/waiter) == *'waiting for another rdmastat that is changing mlx5_0'* ]]; }

must holdqp mlx5_0 1 rc 3 --state rts
must holdqp mlx5_2 1 rc 1 --state rts
gate mlx5_0 bind
rdmastat qp bind link mlx5_0 all &
holder=$!
held
rdmastat qp bind link mlx5_0 all 2>/tmp/waiter &
await waits
release
wait $holder && wait $!
is 'two binds at once make one counter' "$?:$(counters mlx5_0/1)" '0:[3]'
must rdmastat qp unbind all
is 'and leave none behind' "$(counters mlx5_0/1)" '[]'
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
works 'another device does not wait' rdmastat qp bind link mlx5_2 all
kill -KILL "$holder"
wait "$holder" 2>/dev/null
works 'the lock dies with its holder' rdmastat qp unbind all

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
must labctl fault mlx5_2 stats-delay 2000
kill "$pid"
prints 'one that is being freed has not leaked' '*' rdmastat qp show link mlx5_2
must labctl fault mlx5_2 clear

run script -qec 'rdmastat qp set link mlx5_0 auto pid on' /dev/null </dev/null
like 'auto mode warns on a terminal' "$status:$out" '0:*warning: in auto mode the errors of UCX and MPI jobs*'
must holdqp mlx5_0 1 rc 256 --threads 256
refuses 'with its ids used up' 'mlx5_0 has 252 counters, about all' rdmastat qp bind link mlx5_0 all
unlike 'nobody is told to leave it' "$err" '*auto off*'
must holdqp mlx5_0 1 rc 1
run rdmastat qp watch link mlx5_0 by pid interval 0.1 count 1
like 'nor by a view' "$out" '*its device has no counter left*'
finish
