#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Settings in a recording, on InfiniBand, in a pod, of a bond and beside firmware that hangs.
# when: release
# driver: mlx5
# module: devs=3 infiniband=2
. testsuite/tap.sh

some='[.rdma_mtu, .pfc, .gid_netdev, .arp_ignore, .iommu]'
must dcb pfc set dev eth0 prio-pfc 3:on
run rdmastat -j -d show all
live='[[1024,"3","eth0",0,"off"],[null,null,null,null,"off"],[1024,"none","eth1",0,"off"]]'
json "InfiniBand has none of RoCE's settings" "map(.facts | $some)" "$live"
rdmastat record interval 0.5 output /tmp/facts &
is_recorded() { run rdmastat -j -d report read /tmp/facts && [[ $out == *iommu*iommu*iommu* ]]; }
await is_recorded
kill $! && wait $!
json 'a recording keeps them' "[.[].facts // empty | $some]" "$live"

must rdmastat check state /tmp/state duration 0.1 link mlx5_2
must labctl add mlx5_2/1 802.3 a_frame_too_long_errors 1 a_in_range_length_errors 1
must labctl add mlx5_2/1 2863 if_out_errors 1
must labctl add mlx5_2/1 2819 ether_stats_undersize_pkts 1 ether_stats_fragments 1 ether_stats_jabbers 1
run rdmastat -j check state /tmp/state duration 0.1 link mlx5_2
json 'frames of a bad length are faults' \
	'map(select(.status == "WARNING").counter // empty) | sort | join(" ")' \
	"rx_fragments_phy rx_in_range_len_errors_phy rx_jabbers_phy $(
	)rx_oversize_pkts_phy rx_undersize_pkts_phy tx_errors_phy"

must labctl module mlx5_2/1 bad-cable
is_logged() { [[ $(dmesg) == *'Cable error'* ]]; }
await is_logged
gate mlx5_2 QUERY_NIC_VPORT_CONTEXT
rdmastat -j check link mlx5_2 duration 0.1 >/tmp/check &
held
await test -s /tmp/check
release
wait $!
like "the kernel's log is read though the firmware hangs" "$(</tmp/check)" '*bad or shorted*'

must /usr/bin/rdma system set netns exclusive
must ip netns add pod
must ip link set eth0 netns pod name eth1
must /usr/bin/rdma dev set mlx5_0 netns pod
must ip -n pod -batch - <<'LINES'
link set eth1 up mtu 9000
address add 198.51.100.1/24 dev eth1
LINES
must ip netns exec pod sysctl net.ipv4.conf.eth1.arp_ignore=2
has_gid() { run rdmastat -j -d show all netns pod && [[ $out == *gid_netdev* ]]; }
await has_gid
json "a pod's are those of its own netdev, though one of the host's has that name" \
	"map(.facts | $some)" '[[4096,"3","eth1",2,"off"]]'
must ip netns del pod
await test -e /sys/class/infiniband/mlx5_0

must lab_load labhca devs=1 ports=1
must lab_modprobe bonding
must labctl set mlx5_0/1 eth tx_bytes_phy 900
must labctl failover mlx5_0/1
must labctl set mlx5_0/1 eth tx_bytes_phy 100
must ip -batch - <<'LINES'
link add both up type bond mode balance-xor miimon 10
link set lab0p1 down master both
link set lab0p1b down master both
LINES
run rdmastat -j show all counters 'tx_*bytes*'
json "a bond tells each member's bytes" '.[0] | [.tx_bytes_phy, .tx_member0_bytes, .tx_member1_bytes]' \
	'[1000,900,100]'
finish
