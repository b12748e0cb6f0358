#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Changes that fall between two readings, or into the middle of one.
# module: devs=1 ports=1
. testsuite/kernel/watching.sh

is_blocked() { [[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') '[DZ]* ]] 2>/dev/null; }
is_known() { [[ $(tail -n 1 /tmp/watch) == *'"delta":{"resp_rx_outof_buf":0'* ]]; }

# While the watcher sleeps, QP 178 and its counter's id go from $first, which lives on, to $second.
# The arguments are commands to run before and after that process starts.
hand_over() {
	pause $watcher
	holdqp_fewer "$first"
	must labctl next-qpn mlx5_0 178
	must "$1"
	second=$(holdqp mlx5_0 1 rc 1 --state rts --name second)
	must "$2"
	kill -CONT $watcher
	tick
	inject 0 178 out_of_buffer 5
	tick
	inject 0 178 out_of_buffer 70
	stop
	lab_release "$first" "$second"
	must labctl next-qpn mlx5_0 178
}

first=$(holdqp mlx5_0 1 rc 2 --state rts --name first)
bind_it() { rdmastat qp bind link mlx5_0/1 lqpn 178; }
must bind_it
start -j qp watch by pid
hand_over true bind_it
sums 'a reused QP number and counter id are not charged to their last owner' '.comm // .owner' \
	'second out_of_buffer=70, shared out_of_buffer=5'

auto() { rdmastat qp set link mlx5_0/1 auto pid on; }
must auto
first=$(holdqp mlx5_0 1 rc 1 --state rts --name first)
must rdmastat qp set link mlx5_0/1 auto off
holdqp_more "$first"
start -j qp watch by pid
hand_over auto true
sums 'nor in auto mode' '.comm // .owner' 'second out_of_buffer=75'

# Two queries list the counters and one reads the port; then each name takes one for each counter.
# The first counter ends during the fifth query, so the kernel adds it once more, as history.
must labctl plug mlx5 name=ending
job=$(holdqp ending 1 rc 1 --state rts)
must holdqp ending 1 rc 1 --state rts
must rdmastat qp bind link ending/1 all
inject ending 178 rx_write_requests 100000
gate ending stats 4
rdmastat export link ending parts driver >/tmp/metrics &
held
kill -KILL "$job"
await is_blocked "$job"
release
wait $!
run grep '^rdma_rx_write_requests_total' /tmp/metrics
is "a counter that ends during a port's read is in its total once" "${out##* }" 100000

must labctl plug ionic
must holdqp ionic_0 1 rc 1 --state rts
inject ionic_0 178 resp_rx_outof_buf 500
start -j watch link ionic_0 counters resp_rx_outof_buf budget 1000000
gate ionic_0 stats
held
must rdmastat qp bind link ionic_0/1 lqpn 178
release
await is_known
tick
inject ionic_0 178 resp_rx_outof_buf 2
stop
sums "a QP that is bound during a port's read brings no past" "$link" 'ionic_0/1 resp_rx_outof_buf=2'
finish
