#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Where labhca imitates mlx5, its counters have the names that Linux's own driver gives them.
# passes: 6.12
# release-passes: 7.3
# driver: mlx5
# module: devs=1
. testsuite/tap.sh

port=/sys/class/infiniband/mlx5_0/ports/1
driver_names() {
	/usr/bin/rdma -j -b - <<<$'statistic show\nstatistic mode supported' |
		jq -c '.[0] | del(.ifindex) | map_values(arrays // 0)'
	echo "$port"/counters/*
}
netdev_names() { ethtool -S "$1" | sed -n 's/^ \+\(.*\):.*/\1/p'; }

real=$(driver_names)
like "the real driver's names were read" "$real" '*"out_of_buffer"*cc_rx_ce_pkts*symbol_error*'
# mlx5 lists the names for global pause or those for PFC, whichever is on.
netdev_names eth0 >/tmp/real
must dcb pfc set dev eth0 prio-pfc all:on
netdev_names eth0 >>/tmp/real

must lab_load labhca devs=1
is 'driver, optional and standard counters are the same, in the same order' "$(driver_names)" "$real"
netdev_names lab0p1 >/tmp/imitated
like "the stand-in's ethtool names were read" "$(</tmp/imitated)" '*rx_crc_errors_phy*'
# The guest has one CPU, so the real netdev has one ring.
is 'each of them is real' "$(sed 's/^\([rt]x\)1_/\10_/' /tmp/imitated | grep -vxFf /tmp/real)" ''
finish
