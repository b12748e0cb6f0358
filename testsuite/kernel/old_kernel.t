#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Where Linux 5.10 differs: it cannot list a port's counter names, has no optional counters, answers
# EINVAL for every refusal of auto mode, and takes a QP's owner from its PD.
# when: release
# passes: asan-5.10
# module: devs=2 ports=1
. testsuite/tap.sh
. testsuite/kernel/follow.sh

refuses 'optional counters cannot be listed' 'they need Linux 5.16' rdmastat mode supported link mlx5_0/1
refuses 'or set' 'they need Linux 5.16' rdmastat set link mlx5_0/1 optional-counters cc_rx_ce_pkts

must labctl plug siw
must labctl fault mlx5_1 stats
refuses 'a failing device' 'mlx5_1/1: the device failed the query' rdmastat link mlx5_1
refuses 'is told from one with no statistics' 'its driver keeps no statistics' rdmastat link siw0
must labctl fault mlx5_1 clear
must labctl unplug siw0

auto=(rdmastat qp set link mlx5_0/1 auto)
mode() { prints "$1" "link mlx5_0/1 mode qp auto $2 " rdmastat qp mode link mlx5_0/1; }
works 'auto off, when it is off' "${auto[@]}" off
works 'auto mode' "${auto[@]}" type on
works 'the same mode again' "${auto[@]}" type on
works 'another mask' "${auto[@]}" pid on
mode 'takes effect' 'pid on'
server=$(holdqp mlx5_0 1 rc 2 --threads 2 --name server)
run rdmastat -j qp show
json "the QPs of two threads are their process's" 'map([.pid, .comm, .lqpn])' "[[$server,\"server\",[178,179]]]"
refuses 'another mask while a counter exists' 'while it has 1 counter' "${auto[@]}" type on
mode 'changes nothing' 'pid on'
must "${auto[@]}" off
refuses 'auto mode while a counter exists' 'while it has 1 counter' "${auto[@]}" pid on
must rdmastat qp unbind all unsafe
refuses 'per-QP optional counters' 'needs Linux 6.15' "${auto[@]}" type on optional-counters on
mode 'leave the mode as it was' off

must holdqp mlx5_0 1 rc 1 --state reset # 180
refuses 'a QP in RESET cannot be bound' 'QP 180 *RESET' rdmastat qp bind link mlx5_0/1 lqpn 180

rdmastat qp follow comm late linger 0 &
late=$(holdqp mlx5_0 1 raw 1 --state reset --name late)
marker=$(holdqp mlx5_0 1 rc 1 --state rts --name late)
await kernel_has '[2]'
lab_signal_holder HUP "$late"
await kernel_has '[2,2]' && pass 'the follower binds a raw packet QP once it has left RESET'
kill $!
wait $!
lab_release "$late" "$marker"

must holdqp mlx5_1 1 rc 20
must rdmastat qp bind link mlx5_1/1 all each
tally fw_queries
works "watching one of the port's totals" \
	rdmastat watch link mlx5_1/1 counters out_of_buffer count 5 interval 0.05 budget 1000000000
tally fw_queries
# One full reading, at 29 queries of each counter, may be spent on learning the names.
holds "reads its file ($tally reads)" "$tally > 0 && $tally <= (29 + 7) * 21"

must lab_modprobe rdma_rxe dummy
must ip -batch - <<<$'link add d0 type dummy\nlink set d0 up\naddress add 192.0.2.1/24 dev d0'
must /usr/bin/rdma link add rxe0 type rxe netdev d0
ibv_rc_pingpong -d rxe0 -g 1 >/dev/null &
has_qp() { run rdmastat qp map link rxe0 && [[ $out = *lqpn*RC* ]]; }
await has_qp
prints 'a driver that cannot bind is known by its names' '*1 QP not counted: its driver cannot count QPs' \
	rdmastat qp watch by pid link rxe0 count 1 interval 0.01
kill $!
finish
