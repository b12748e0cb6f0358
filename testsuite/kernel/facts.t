#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# when: release
# passes: 6.12
# driver: mlx5
# module: devs=3
# A link's facts and its port's faults, as Linux's own driver gives them.
. testsuite/tap.sh

# fact NAME KEY WANTED: of each link, live and from a recording.
fact() {
	rm -f /tmp/facts
	must rdmastat record interval 2 count 1 output /tmp/facts
	run rdmastat -j watch interval 2 count 1
	json "$1" "map(.$2)" "$3"
	run rdmastat -j watch read /tmp/facts
	json 'and so it is recorded' "[\$all[][] | select(.ifname).$2]" "$3"
}

must labctl speed mlx5_0/1 400 2
must labctl speed mlx5_1/1 200
must labctl speed mlx5_2/1 400
like 'the driver says 40 Gb/s of a mode that it does not know' \
	"$(</sys/class/infiniband/mlx5_0/ports/1/rate)" '40 Gb/sec*'
fact 'but the speed is the true one' speed '[400000000000,200000000000,400000000000]'
must labctl speed mlx5_1/1 400
works 'so a healthy node is not drained' rdmastat check expect speed=400 duration 0.1

must ip link set eth0 mtu 9000
must ip link set eth2 mtu 9000
fact "the MTU is the netdev's" mtu '[9000,1500,9000]'
prints 'and is exported' '*rdma_port_mtu_bytes{device="mlx5_1",port="1"} 1500*' rdmastat export
run rdmastat -j check duration 0.1
json 'a link with a smaller one than its siblings is named' 'map(select(.rule) | [.status, .rule, .ifname])' \
	'[["WARNING","smaller-mtu","mlx5_1"]]'
must ip link set eth1 mtu 9000

must rdmastat check state /tmp/state duration 0.1
must labctl add mlx5_0/1 802.3 a_frame_too_long_errors 1 a_in_range_length_errors 1
must labctl add mlx5_0/1 2863 if_out_errors 1
must labctl add mlx5_0/1 2819 ether_stats_undersize_pkts 1 ether_stats_fragments 1 ether_stats_jabbers 1
must labctl module mlx5_1/1 high-temp
is_hot() { [[ $(rdmastat show all link mlx5_1 counters module_high_temp) == *'module_high_temp 1'* ]]; }
await is_hot
run rdmastat -j check state /tmp/state duration 0.1
json 'frames of a bad length and a hot module are faults' \
	'map(select(.status == "WARNING").counter) | sort | join(" ")' \
	"module_high_temp rx_fragments_phy rx_in_range_len_errors_phy rx_jabbers_phy $(
	)rx_oversize_pkts_phy rx_undersize_pkts_phy tx_errors_phy"

must ip link set eth0 down
must labctl link mlx5_1/1 down
fact 'a port that an admin shut is told from one that lost its cable' is_shut '[true,null,null]'
finish
