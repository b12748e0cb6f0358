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
gate mlx5_0 MPCNT
ethtool -S eth0 >/dev/null &
other=$!
held
kill -CONT $watcher
for bytes in 4000 8000; do
	more_lines /tmp/watch 3
	must labctl add mlx5_1/1 pma port_rcv_data $((bytes / 4))
	await grep -q "\"rx_bytes\":$bytes," /tmp/watch
done
works 'throughput goes on while the RTNL is held' kill -0 $other
must labctl add mlx5_1/1 2863 if_in_discards 5
release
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
	'mlx5_0/1 rx_discards_phy=7' 'mlx5_1/1 port_rcv_data=3000' 'mlx5_1/1 rx_bytes=12000' \
	'mlx5_1/1 rx_discards_phy=5')mlx5_1/1 rx_vport_rdma_unicast_bytes=12000"

replug devs=1 infiniband=1
must lab_modprobe ib_ipoib
must labctl add mlx5_0/1 phy-stat phy_corrected_bits 11
must labctl add mlx5_0/1 pcie rx_errors 12
must labctl module mlx5_0/1 high-temp
works 'on InfiniBand, show all' rdmastat -j show all
json "has the IPoIB netdev's PHY, PCIe and module counters, and none of Ethernet's" \
	'.[0] | [.rx_corrected_bits_phy, .rx_pci_signal_integrity, .module_high_temp, .rx_crc_errors_phy]' \
	'[11,12,1,null]'
start -j watch
must labctl add mlx5_0/1 phy-stat phy_corrected_bits 13
stop
sums 'and so has watch' "$link" 'mlx5_0/1 rx_corrected_bits_phy=13'

# The rest needs what the emulated firmware lacks.
must lab_load labhca devs=1 ports=2
must holdqp mlx5_0 2 rc 1
must holdqp mlx5_0 1 rc 1 --state reset
must labctl fault mlx5_0 rss
works "a QP whose query fails as an RSS QP's does" rdmastat -j qp map
json 'hides no other' 'map([.port, .lqpn] | select(.[1] > 1))' '[[2,178]]'

must labctl plug mlx5-ib name=ib ports=1
must labctl address ib/1 lid:8 lmc:2
works 'a port with an LMC of 2' rdmastat -j watch link ib count 1 interval 0.1
json 'has four LIDs' '.[0].addresses | map(select(startswith("lid")) | .[4:] | tonumber) | sort' \
	'[8,9,10,11]'

must labctl plug mlx5-pci name=pci ports=1
start -j watch link pci
pause $watcher
must labctl add pci/1 pci aer_fatal 1
must labctl unbind pci
kill -CONT $watcher
more_lines /tmp/watch 3
interrupt
sums 'a fatal PCIe error is read after the device has gone' "$link" 'pci/1 aer_fatal=1'

must labctl plug bnxt_re name=bnxt ports=1
must labctl set bnxt/1 hw rx_pkts 5000 rx_roce_good_pkts 5000
start -j watch link bnxt
misses_packets() { labctl add bnxt/1 hw rx_pkts 5000 && grep -q 'are stale' /tmp/watch.err; }
await misses_packets
more_lines /tmp/watch 2
kill -INT $watcher
wait $watcher
is 'stale counters make watch fail' $? 1
run cat /tmp/watch
json "bnxt_re's errors are unknown once the firmware's count stands still" \
	'$all[-1][0] | [.delta.to_retransmits, .incomplete // (.error != null)]' '[null,true]'
finish
