#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# From a setting in Linux's own driver to the finding, and from its command back to health.
# The rules have unit tests.
# passes: 6.12
# driver: mlx5
# module: devs=3
. testsuite/tap.sh

# finds NAME 'STATUS:RULE:DEVICE ...' WORDS...: a busy machine's slow answers are left out.
finds() {
	run rdmastat -j check duration 0.1 "${@:3}"
	json "$1" 'map(select(.rule != "slow-device") | [.status, .setting // .rule, .ifname] | join(":")) | join(" ")' "$2"
}
# Runs the commands that the last check gave between backticks.
mend() { must bash -ec "$(jq -r '.[].next // "" | split("`")[1] // empty' <<<"$out")"; }

finds 'rails without PFC that are alike are healthy' ''

must ip -batch - <<'LINES'
link set eth0 mtu 9000
link set eth2 mtu 9000
LINES
must dcb pfc set dev eth0 prio-pfc 3:on
must dcb pfc set dev eth1 prio-pfc 3:on
must ethtool -A eth2 rx off tx off
finds 'each rail that differs is named' 'WARNING:smaller-mtu:mlx5_1 WARNING:pfc-differs:mlx5_2'
mend
finds 'and the commands that it gives mend them' 'OK:state-file:' state /tmp/state

must ip link set eth1 mtu 1500
must labctl add mlx5_1/1 802.3 a_frame_too_long_errors 5
finds 'a setting and its symptom are one finding' \
	'WARNING:smaller-mtu:mlx5_1 OK:setting-changed:mlx5_1' state /tmp/state
json 'which blames this host' '.[0] | [.counter, .suspect]' '["rx_oversize_pkts_phy","host"]'
json 'and the change is told' '.[1].problem' 'the MTU went from 9000 to 1500'

must labctl speed mlx5_0/1 25
must rdmastat check state /tmp/lossy duration 0.1 link mlx5_0
must labctl add mlx5_0/1 pma port_xmit_data 2500000000
must labctl add mlx5_0/1 prio0 tx_octets 10000000000
must labctl add mlx5_0/1 hw packet_seq_err 60
finds 'loss on a priority without PFC' 'WARNING:lossy-priority:mlx5_0' state /tmp/lossy link mlx5_0
finish
