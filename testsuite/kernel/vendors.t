#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# module: devs=1 ports=1
# Other vendors' devices, switchdev, bonds and PCIe, and what cannot be read of them.
. testsuite/kernel/export.sh

plug() { must labctl plug "$1" name="$2" ports="${3:-1}"; }

# during SCRIPT: leaves in $out what moved while the script ran.
during() {
	works "run: $1" rdmastat -j run output /tmp/report -- bash -c "$1"
	run cat /tmp/report
}

plug ionic ionic
plug broadcom broadcom
plug erdma erdma
plug hfi1 hfi1
plug mlx4 mlx4 2
plug qedr qedr
must labctl set ionic/1 hw rx_rdma_ucast_bytes 40 rx_rdma_mcast_bytes 2
must labctl set ionic/1 eth tx_pripause_3_1us_count 7
must labctl set broadcom/1 hw tx_bytes 11 roce_adp_retrans_to $((1 << 40))
must labctl set broadcom/1 eth pfc_pri3_rx_duration_us 9
must labctl set erdma/1 hw hw_tx_bytes_cnt 13
must labctl set hfi1/1 hw RcvHdrOvr159 5 SwLinkDown,32 1
must labctl set mlx4/1 hw sq_num_tree 3
must labctl set mlx4/1 device sq_num_tree 4 num_cqovf 6
must labctl set mlx5_0/1 eth rx_crc_errors_phy 8 outbound_pci_stalled_wr_events 2

works 'show all' rdmastat -j all
json 'has the throughput and pauses of each vendor' \
	'INDEX(.ifname) | [.ionic.rx_bytes, .ionic.tx_pripause_3_1us_count, .broadcom.tx_bytes,
		.broadcom.pfc_pri3_rx_duration_us, .erdma.tx_bytes, .mlx5_0.rx_crc_errors_phy]' '[42,7,11,9,13,8]'
json "a device's counters once, under names of their own" \
	'map(select(.ifname == "mlx4") | [.sq_num_tree, .device_sq_num_tree, .num_cqovf])' '[[3,4,6],[0,null,null]]'
json "and nothing of qedr's files that never work" 'any(.ifname == "qedr")' false
must labctl pfc mlx5_0/1 3
run rdmastat -j -d show all link mlx5_0
json 'PFC is read on Ethernet without RoCE v2 too' '.[0].facts | [.pfc, .gid_index]' '["3",null]'
prints 'more counters than a reply holds come from sysfs' 'link hfi1/1 *RcvHdrOvr159 5 *SwLinkDown,32 1 *' \
	rdmastat link hfi1
prints 'counters finds a netdev counter' 'link mlx5_0/1 rx_crc_errors_phy 8 ' rdmastat counters rx_crc_errors_phy
tally ethtool_queries
tally mad_queries
works 'and for a driver counter' rdmastat counters out_of_buffer
run rdmastat -j link mlx5_0 counters 'rx_*'
json "a pattern that matches a driver's counters means only those" \
	'.[0] | [.rx_write_requests, .rx_bytes, .rx_crc_errors_phy]' '[0,null,null]'
works 'or plain show' rdmastat link mlx5_0
tally ethtool_queries
is 'no netdev is asked' "$tally" 0
tally mad_queries
is 'and no standard counter' "$tally" 0
run rdmastat -j link mlx5_0 counters 'rx_*,tx_bytes,outbound_pci_stalled_wr_events'
json 'also beside patterns that match others' \
	'.[0] | [.rx_write_requests, .rx_bytes, .rx_crc_errors_phy, .tx_bytes, .outbound_pci_stalled_wr_events]' \
	'[0,null,null,0,2]'
run rdmastat -j link mlx5_0 all counters 'rx_*'
json 'but not with "all"' '.[0] | [.rx_write_requests, .rx_bytes, .rx_crc_errors_phy]' '[0,0,8]'
run rdmastat mode supported link hfi1
is 'hfi1 has no optional counters' "$status:$out$err" 0:

plug mlx5-pci pci
must labctl set pci/1 pci width 8 aer_correctable 3
works 'export' rdmastat export
hop='{device="pci",pci_addr="0008:01:00.0",upstream="0008:00:01.0"}'
has 'has PCIe' "rdma_pcie_link_lanes$hop 8" "rdma_pcie_link_max_lanes$hop 16" \
	"rdma_pcie_link_transfers_per_second$hop 32000000000" 'rdma_pcie_aer_correctable_total{device="pci"} 3' \
	'rdma_pcie_outbound_stalled_seconds_total{device="mlx5_0",port="1",netdev="lab0p1",op="wr"} 2'
has "other vendors' pauses under the common name" \
	'rdma_roce_pfc_pause_duration_total{device="ionic",port="1",netdev="lab1p1",direction="tx",priority="3"} 7' \
	'rdma_roce_pfc_pause_duration_total{device="broadcom",port="1",netdev="lab2p1",direction="rx",priority="3"} 9'
has 'device counters, a borrowed name at its full width, and hfi1' 'rdma_num_cqovf_total{device="mlx4"} 6' \
	'rdma_device_sq_num_tree_total{device="mlx4"} 4' 'rdma_rcvhdrovr159_total{device="hfi1",port="1"} 5' \
	"rdma_roce_adp_retrans_to_total{device=\"broadcom\",port=\"1\"} $((1 << 40))"
echo "$out" >/tmp/metrics
works 'and promtool accepts it' bash -c 'promtool check metrics </tmp/metrics'

run unshare -nm sh -c 'mount -t sysfs none /sys && rdmastat -j all'
is "another namespace's /sys hides the counters of those that have some" \
	"$status:$(sed -n 's/.*cannot read the \(.*\): \/sys is not that of.*/\1/p' <<<"$err" | xargs)" \
	'1:standard counters of mlx5_0/1 counters of hfi1/1 standard counters of hfi1/1 standard counters of mlx4/1 standard counters of mlx4/2 standard counters of pci/1'
run unshare -nm sh -c 'mount -t sysfs none /sys && rdmastat export link mlx5_0,ionic'
has 'and the exporter says so' 'rdma_scrape_link_success{device="mlx5_0",port="1"} 0' \
	'rdma_scrape_link_success{device="ionic",port="1"} 1'

must labctl set mlx5_0/1 pma port_rcv_data 100
for fault in 'stats:the counters' 'mad:the standard counters' "ethtool:the netdev's counters" \
	"ethtool 95:the netdev's counters"; do
	# shellcheck disable=SC2086 # a fault and its value
	must labctl fault mlx5_0 ${fault%:*}
	refuses "show all with the fault ${fault%:*}" "cannot read ${fault#*:} of mlx5_0/1" rdmastat all link mlx5_0
	[[ $fault = mad* ]] || like 'keeps the throughput' "$out" '* rx_bytes 400 *'
	run rdmastat export link mlx5_0
	has 'export says that it failed' 'rdma_scrape_link_success{device="mlx5_0",port="1"} 0'
	[[ $fault = mad* ]] || has 'and keeps it too' 'rdma_throughput_rx_bytes_total{device="mlx5_0",port="1"} 400'
	must labctl fault mlx5_0 clear
done
must labctl fault mlx4 stats
refuses "a device's counters that fail" "cannot read the device's counters of mlx4/1" rdmastat all link mlx4

replug devs=0 ports=1
plug nvswitch nvswitch
plug switchdev switchdev 3
must labctl set switchdev/3 pma port_rcv_data 25
must labctl set switchdev/3 device out_of_buffer 4
must labctl set switchdev/2 hw vport_out_of_buffer 1
run rdmastat -j all
json "in switchdev mode the PF's counters are the uplink's alone" \
	'map([.port, .rx_bytes, .out_of_buffer, .vport_out_of_buffer])' '[[1,null,null,0],[2,null,null,1],[3,100,4,0]]'
run rdmastat export link switchdev
is 'in the exporter too' "$(grep -E '^rdma_(throughput_rx_bytes|out_of_buffer)' <<<"$out" | xargs)" \
	'rdma_throughput_rx_bytes_total{device=switchdev,port=3} 100 rdma_out_of_buffer_total{device=switchdev} 4'
is 'which marks the representors' "$(sed -n 's/^rdma_port_info.*,port="\(.\)".*is_representor.*/\1/p' <<<"$out" | xargs)" '1 2'
must labctl unplug switchdev

tally fw_queries
tally mad_queries
prints 'show skips a function that manages NVSwitches' '' rdmastat
prints 'and so does show all' '' rdmastat all
prints 'export marks it' '*is_management="true"*' rdmastat export
tally fw_queries
is 'none of them read its driver counters' "$tally" 0
tally mad_queries
is 'or its standard ones' "$tally" 0
prints 'naming it reads it' 'link nvswitch/1 rx_write_requests 0 *' rdmastat link nvswitch

replug devs=0 ports=1
must lab_modprobe bonding
plug mlx5-pci bonded
must labctl set bonded/1 eth rx_crc_errors_phy 1 rx_prio3_pause_duration 100 outbound_pci_stalled_rd_events 5
must labctl set bonded/1 standby rx_crc_errors_phy 1000 rx_prio3_pause_duration 300 outbound_pci_stalled_rd_events 5
enslave() {
	must ip -batch - <<-COMMANDS
		link add $1 up type bond mode $2 miimon 10
		link set $3 master $1
		link set $4 master $1
	COMMANDS
}
enslave both balance-xor lab0p1 lab0p1b
run rdmastat -j all
json "a bond sums its members, but not their pause time or their adapter's counters" \
	'.[0] | [.rx_crc_errors_phy, .rx_prio3_pause_duration, .outbound_pci_stalled_rd_events]' '[1001,200,5]'
rate='rdma_port_rate_bytes_per_second{device="bonded",port="1"}'
member='rdma_bond_member_up{device="bonded",port="1",member='
run rdmastat export parts state
has 'and their speed' "$rate 25000000000" "$member\"lab0p1\"} 1" "$member\"lab0p1b\"} 1"
during 'labctl failover bonded/1 >/dev/null; labctl add bonded/1 standby rx_crc_errors_phy 2'
json 'a failover loses nothing' '.[0].delta.rx_crc_errors_phy' 2
echo 0 >/sys/class/net/lab0p1/carrier
run rdmastat export parts state
has 'a member that is down' "$rate 12500000000" "$member\"lab0p1\"} 0"
echo 1 >/sys/class/net/lab0p1/carrier
must labctl failover bonded/1
must ip link set lab0p1b nomaster
during 'ip link set lab0p1b master both'
json 'a member that joins brings no growth' '[length, .[0].delta.rx_crc_errors_phy // 0]' '[1,0]'
must ip link delete both
enslave one active-backup lab0p1 lab0p1b
run rdmastat export parts state
has 'a standby member adds no speed' "$rate 12500000000" "$member\"lab0p1b\"} 1"
must ip link delete one
plug mlx5-pci other
enslave apart balance-xor lab0p1 lab1p1
run rdmastat export parts state
lacks 'two adapters under one bond stay two links' 'rdma_bond| 25000000000'
finish
