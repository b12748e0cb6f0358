#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A link's facts and settings, as Linux's own driver gives them.
# passes: 6.12
# release-passes: asan 7.3
# driver: mlx5
# module: devs=3
. testsuite/tap.sh

look() { run "$@" rdmastat -j -d show all; }
# facts NAME FILTER WANTED: of each link, in the last look.
facts() { json "$1" "map(.facts | $2)" "$3"; }

look
facts 'at first, the MTU gives 1024 and global pause is on' \
	'[.mtu, .rdma_mtu, .pfc, .trust, .dscp_map, .global_pause] | join(" ")' \
	"$(printf '%s' '["1500 1024 none pcp  rx,tx"' ',"1500 1024 none pcp  rx,tx"'{,} ']')"
facts 'the IPv4 GID of RoCE v2 is the one that counts' '.gid_index' '[3,3,3]'
facts 'rails in one subnet that use no ARP do not answer for each other' \
	'[.shared_subnet, .arp_flux]' \
	'[[["eth1","eth2"],null],[["eth0","eth2"],null],[["eth0","eth1"],null]]'
json 'PCIe is read, and nothing is left out for root' \
	'.[0].facts | [.iommu, .relaxed_ordering, .max_read_request, .is_virtual, .config_not_looked_at]' \
	'["off",false,128,true,null]'

must lab_modprobe 8021q
must labctl speed mlx5_0/1 400 2
must labctl speed mlx5_1/1 200
must ip -batch - <<'LINES'
link set eth0 mtu 4192
link set eth1 mtu 4191
address flush dev eth2 scope global
LINES
must dcb pfc set dev eth0 prio-pfc 3:on 4:on
must dcb app add dev eth0 dscp-prio 26:3 40:4
must dcb app add dev eth1 dscp-prio 26:3
must ethtool -A eth2 rx on tx off
must labctl add mlx5_0/1 hw local_ack_timeout_err 1
must labctl add mlx5_1/1 hw out_of_buffer 1
limited=$(ulimit -l 4096 && without_cap ipc_lock holdqp mlx5_0 1 rc 2 --state rts --peer fe80::1:2 --name limited)
exempt=$(ulimit -l 64 && holdqp mlx5_1 1 rc 6 --state rts --peer fe80::9,fe80::9,fe80::9,fe80::9,fe80::9,192.0.2.9)
lacks_gid() { [ "$(cat /sys/class/infiniband/mlx5_2/ports/1/gids/{3,5} | tr -d '0:\n')" = '' ]; }
await lacks_gid
look
[ "$LAB_SERIES" = 7.3 ] || like 'the driver says 40 Gb/s of a mode that it does not know' \
	"$(</sys/class/infiniband/mlx5_0/ports/1/rate)" '40 Gb/sec*'
json 'but the speed is the true one' '.[:2] | map(.facts.speed)' '[400000000000,200000000000]'
facts 'an RDMA MTU of 4096 needs 4192' .rdma_mtu '[4096,2048,1024]'
facts 'PFC and pause' '[.pfc, .global_pause]' '[["3,4","none"],["none","rx,tx"],["none","rx"]]'
facts 'trust and the DSCP map' '[.trust, .dscp_map]' '[["dscp","40:4"],["dscp","default"],["pcp",null]]'
facts 'a link without an address has no routable GID' '[.no_routable_gid, .gid_index]' \
	'[[null,3],[null,3],[true,null]]'
facts 'a limit of locked memory counts unless the process is exempt' \
	'[.memlock, .memlock_process, .memlock_pid]' \
	"[[4194304,\"limited\",$limited],[null,null,null],[null,null,null]]"
facts 'QPs tell their RNR timer, and whether all have link-local GIDs' '[.link_local_qps, .rnr_timer_us]' \
	'[[true,655360],[false,655360],[null,null]]'

must labctl add mlx5_0/1 prio3 tx_octets 3000
must labctl add mlx5_0/1 802.3 a_octets_transmitted_ok 5000
must labctl add mlx5_0/1 vport transmitted_ib_unicast.octets 2000
run rdmastat -j show all link mlx5_0 counters 'tx_*bytes*'
json "bytes are known by priority, and RDMA's from the port's" \
	'.[0] | [.tx_prio0_bytes, .tx_prio3_bytes, .tx_bytes_phy, .tx_vport_rdma_unicast_bytes]' \
	'[0,3000,5000,2000]'

must rdmastat qp bind link mlx5_1/1 all each
judge() { run rdmastat -j check link mlx5_1 state /tmp/state duration 0.1; }
judge
inject 1 178 local_ack_timeout_err 9
judge
like 'the QP that times out is the one that is asked' "$out" '*link-local-gid*'
inject 1 183 local_ack_timeout_err 9
judge
unlike 'and its GID does not explain the timeouts of a routable one' "$out" '*link-local-gid*'

look as_nobody
json 'without a privilege, the rest is read and that is named' \
	'.[0].facts | [.pfc, .memlock, .relaxed_ordering, .link_local_qps, .config_not_looked_at]' \
	'["3,4",4194304,null,null,["the settings of QPs","relaxed ordering"]]'
must mount -o remount,hidepid=2 /proc
look as_nobody
json "under hidepid, another user's process is not named" \
	'.[0].facts | [.memlock, .memlock_process, .memlock_pid, .config_not_looked_at[0]]' \
	'[null,null,null,"locked memory"]'
must mount -o remount,hidepid=0 /proc
run as_nobody prlimit --memlock=65536 rdmastat -j check link mlx5_2 duration 0.1
like "an unprivileged caller's own limit is told" "$out" '*from this shell may have only 64 KiB*'
lab_release "$limited" "$exempt"

must ip -batch - <<'LINES'
link set eth0 arp on
link set eth1 arp on
link add link eth2 name vlan7 up mtu 1400 type vlan id 7
address add 198.51.100.3/24 dev vlan7
LINES
has_vlan_gid() { grep -qs ffff:c633:6403 /sys/class/infiniband/mlx5_2/ports/1/gids/?; }
await has_vlan_gid
look
facts "a VLAN's GID has the VLAN's MTU" '[.gid_netdev, .vlan_mtu]' \
	'[["eth0",null],["eth1",null],["vlan7",1400]]'
facts 'rails in one subnet answer for each other' .arp_flux '[true,true,null]'
must sysctl net.ipv4.conf.all.arp_filter=1
look
facts 'with arp_filter, the one that has the route still does' .arp_flux '[null,true,null]'
must ip -batch - <<'LINES'
route add 192.0.2.0/24 dev eth1 table 7
rule add from 192.0.2.2 table 7
LINES
look
facts 'until each has a route of its own' .arp_flux '[null,null,null]'
must sysctl net.ipv4.conf.all.arp_filter=0 net.ipv4.conf.eth0.arp_ignore=1
look
facts 'a netdev with arp_ignore answers for no other' '[.arp_ignore, .arp_flux]' \
	'[[1,true],[0,null],[0,null]]'

must ip link set eth0 down
must labctl link mlx5_1/1 down
look
facts 'a port that an admin shut is told from one that lost its cable' .is_shut '[true,null,null]'
facts 'and is not said to lack a GID' .no_routable_gid '[null,null,null]'
finish
