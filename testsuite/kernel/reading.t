#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What is read through Linux's own driver, and what is not asked of a card that is slow.
# driver: mlx5
# module: devs=2
# shellcheck disable=SC2016 # jq has variables too
. testsuite/kernel/watching.sh

prints "counters finds a name of ethtool's that the catalogue lacks" 'link mlx5_0/1 rx0_packets 0*' \
	rdmastat show link mlx5_0 counters rx0_packets
works 'in watch too' rdmastat -j watch link mlx5_0 counters 'rx_buff_alloc*' count 1 interval 0.1
json 'and by a pattern' '.[0].delta | keys' '["rx_buff_alloc_err"]'
works 'a pattern that matches RDMA counters' rdmastat -j show all link mlx5_0 counters 'rx*'
json "leaves out the netdev's channels" '.[0] | [has("rx0_packets"), has("rx_discards_phy")]' \
	'[false,true]'

start -j watch
echo renamed >/proc/sys/kernel/hostname
await grep -q '"host":"renamed"' /tmp/watch

# Another program's ethtool is stuck on card 0, and holds the RTNL.
pause $watcher
must labctl hold mlx5_0 MPCNT
ethtool -S eth0 >/dev/null &
other=$!
must labctl held
kill -CONT $watcher
for bytes in 4000 8000; do
	more_lines /tmp/watch 3
	must labctl add mlx5_1/1 pma port_rcv_data $((bytes / 4))
	await grep -q "\"rx_bytes\":$bytes," /tmp/watch
done
works 'throughput goes on while the RTNL is held' kill -0 $other
must labctl add mlx5_1/1 2863 if_in_discards 5
must labctl release
wait $other
await grep -q '"rx_discards_phy":5,' /tmp/watch

pause $watcher
must labctl fault mlx5_0 delay 40
fw_tally
kill -CONT $watcher
for timeouts in 1 2 3; do
	must labctl add mlx5_0/1 hw local_ack_timeout_err $timeouts
	await grep -q "\"local_ack_timeout_err\":$timeouts," /tmp/watch
done
fw_tally 'mlx5_0 MPCNT'
is 'a slow card is read, but gets no ethtool request' "$tally" 0
must labctl add mlx5_0/1 2863 if_in_discards 7
must labctl fault mlx5_0 clear
await grep -q '"rx_discards_phy":7,' /tmp/watch
interrupt
sums 'and nothing is lost by that' "$link" "$(printf '%s, ' 'mlx5_0/1 local_ack_timeout_err=6' \
	'mlx5_0/1 rx_discards_phy=7' 'mlx5_1/1 port_rcv_data=3000' 'mlx5_1/1 rx_bytes=12000')mlx5_1/1 rx_discards_phy=5"
finish
