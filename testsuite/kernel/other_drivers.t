#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Binding, following and locating where the emulated mlx5 card has nothing to show: a device with
# two ports, ionic's counters, and drivers that cannot bind.
# module: devs=1 ports=2
. testsuite/tap.sh
. testsuite/kernel/follow.sh

bind=(rdmastat qp bind link mlx5_0/1)
must holdqp mlx5_0 1 rc 1 --state rts   # 178
must holdqp mlx5_0 2 ud 1 --state rts   # 179
must holdqp mlx5_0 1 rc 1 --state reset # 180
refuses 'a QP on another port' 'QP 179 is on mlx5_0/2, not on port 1*link mlx5_0/2' "${bind[@]}" lqpn 179
prints '"dev" finds the port' 'link mlx5_0/2 cntn 4 lqpn 179' rdmastat -e qp bind dev mlx5_0 lqpn 179
refuses 'a counter of another port' 'counter 4 is on another port' "${bind[@]}" lqpn 178 cntn 4
refuses 'unbind on the wrong port' 'QP 179 is bound to counter 4 of mlx5_0/2' rdmastat qp unbind link mlx5_0/1 lqpn 179
refuses 'qp set dev fails on one port' 'mlx5_0/2 while it has 1 counter' rdmastat qp set dev mlx5_0 auto type on
prints 'and changes neither' $'link mlx5_0/1 mode qp auto off \nlink mlx5_0/2 mode qp auto off ' rdmastat qp mode dev mlx5_0
refuses 'RESET, with no port named' 'QP 180 is in RESET*link mlx5_0/1' rdmastat qp bind dev mlx5_0 lqpn 180
must "${bind[@]}" lqpn 180
refuses 'once bound, not again on the other port' 'already bound to counter 5' rdmastat qp bind link mlx5_0/2 lqpn 180
must rdmastat qp unbind all
works 'qp set dev' rdmastat qp set dev mlx5_0 auto pid,type on
prints 'sets every port' $'*/1 mode qp auto type,pid on \n*/2 mode qp auto type,pid on ' rdmastat qp mode dev mlx5_0
must rdmastat qp set dev mlx5_0 auto off

rdmastat qp follow comm train linger 600 2>/tmp/follow.err &
follower=$!
must holdqp mlx5_0 1 rc 2 --state rts --name train --also mlx5_0/2
await kernel_has '[3,3]' && pass 'a process is followed on a counter for each port'
must labctl unplug mlx5_0
must labctl plug ionic ports=1
job=$(holdqp ionic_0 1 rc 2 --state rts --name train)
await kernel_has '[3]' && pass 'a device that appears is followed'
lab_release "$job"
await kernel_has '[]' && pass "ionic's counters hold nothing after their QPs, so they do not linger"
kill $follower
wait $follower
is 'the follower outlives a device' $? 0

must labctl unplug ionic_0
must labctl plug ionic ports=1
must holdqp ionic_0 1 rc 12 --state rts
inject ionic_0 179 resp_rx_outof_buf 1000000
while inject ionic_0 185 resp_rx_outof_buf 1; do lab_sleep 0.05; done &
run rdmastat -j locate link ionic_0 duration 0.3 max-counters 4
json "on ionic, a QP's past is not growth, and the rest is unknown" 'map([.lqpn, .share])' '[[[185],1],[[],null]]'
kill $!

must labctl plug siw ports=1
must holdqp siw0 1 rc 1
refuses 'a driver with no statistics' 'driver or firmware of siw0 cannot bind' rdmastat qp bind link siw0/1 lqpn 178
refuses 'has no auto mode either' 'its driver has no statistics' rdmastat qp set link siw0/1 auto pid on
finish
