#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What Linux 6.15 added: optional counters in QP counters, and with them throughput by process.
# passes: 7.3
# release-passes: asan-7.3 ib-7.3
# driver: mlx5
# module: devs=3
# shellcheck disable=SC2016 # jq has variables too
. testsuite/kernel/export.sh
. testsuite/kernel/terminal.sh
. testsuite/kernel/ticks.sh

must rdmastat -b - <<<'set link mlx5_0/1 optional-counters rdma_tx_bytes,rdma_rx_bytes
set link mlx5_1/1 optional-counters rdma_tx_bytes,rdma_rx_bytes'
works 'optional-counters on' rdmastat qp set link mlx5_0/1 auto pid on optional-counters on
works 'and off' rdmastat qp set link mlx5_1/1 auto pid on optional-counters off
prints 'are read back' $'*0/1 mode qp auto pid on optional-counters on \n*1/1 mode qp auto pid on optional-counters off \n*' \
	rdmastat qp mode
trainer=$(holdqp mlx5_0 1 rc 2 --state rts --name trainer)
plain=$(holdqp mlx5_1 1 rc 1 --state rts --name plain)
inject 0 178 rdma_rx_bytes 900
inject 1 178 rdma_rx_bytes 50
run rdmastat -j qp show
json 'only with "on" does a counter have them' 'map([.comm, .rdma_rx_bytes])' '[["trainer",900],["plain",null]]'
refuses 'the choice cannot change while counters exist' 'while it has 1 counter' \
	rdmastat qp set link mlx5_1/1 auto pid on optional-counters on

loader=$(holdqp mlx5_2 1 rc 3 --state rts --name loader)
must rdmastat -b - <<<'qp bind link mlx5_2/1 lqpn 178
set link mlx5_2/1 optional-counters rdma_tx_bytes
qp bind link mlx5_2/1 lqpn 179,180 each'
run rdmastat -j qp show link mlx5_2
json 'a manual bind gets those that are enabled at the time' 'map(.rdma_tx_bytes)' '[null,0,0]'
must rdmastat qp unbind link mlx5_2/1 lqpn 178

: >/tmp/watch
rdmastat -j qp watch by pid interval 0.1 >/tmp/watch &
caught_up /tmp/watch
inject 0 179 rdma_tx_bytes 5000000000
inject 1 178 rdma_tx_bytes 70
inject 2 179 rdma_tx_bytes 1000
inject 2 180 rdma_tx_bytes 24
caught_up /tmp/watch
kill -INT $!
wait $!
is 'qp watch ends' $? 0
run cat /tmp/watch
json "and has summed each process's throughput, where it is known" \
	'[$all[][]] | group_by(.comm) | map([.[0].comm, (map(.delta.tx_bytes) | add)])' \
	'[["loader",1024],["plain",null],["trainer",5000000000]]'

link='device="mlx5_0",port="1"' owner="pid=\"$trainer\",comm=\"trainer\""
must labctl set mlx5_0/1 hw rdma_rx_bytes 77
works 'export' rdmastat export
has 'has the traffic of the port, the counter and the process' "rdma_optional_rx_bytes_total{$link} 977" \
	"rdma_optional_enabled{$link,counter=\"rdma_rx_bytes\"} 1" \
	"rdma_qp_rx_bytes_total{$link,cntn=\"4\",$owner} 900" "rdma_process_rx_bytes_total{$link,$owner} 900"
lacks 'and none where it is not counted' "_bytes_total.*pid=\"$plain\""

term new-session -d -x 80 -y 24 'rdmastat top interval 0.2; echo status $?; read -r _'
await on_screen 'q quit'
term send-keys 2
sees 'top has no throughput for a counter without it' "$plain plain +mlx5_1/1 +1 +- +- "
sees 'and 0 for an idle one' "$trainer trainer +mlx5_0/1 +2 +0 +0 "
while lab_sleep 0.02; do inject 2 179 rdma_tx_bytes 123456789; done &
await on_screen "$loader loader +mlx5_2/1 +3 +- +[0-9.]+G\+ .* partly counted" &&
	pass 'and for a busy one bits a second, marked where a QP has no counter'
kill $!
term send-keys / trainer Enter Enter
await on_screen "trainer \(pid $trainer\) on mlx5_0/1"
inject 0 178 rdma_rx_bytes 123456789
term send-keys / C-u rx_bytes Enter
sees "a process's bytes are exact" ' rx_bytes[ a-z]+ 123457689 +123456789 '
term send-keys q
sees 'top ends' 'status 0'
term kill-server
finish
