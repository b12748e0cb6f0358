#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# export, printed once and written to a file.
# module: devs=2 ports=2
. testsuite/kernel/export.sh

link='device="mlx5_0",port="1"'

refuses '-j' 'does not apply' rdma -j statistic export
refuses 'output with listen' 'cannot be used together' rdma statistic export output /tmp/x listen :1
refuses 'min-age without listen' 'only with "listen"' rdma statistic export min-age 1
refuses 'an unknown part' '"qps" is no part*state info port' rdma statistic export parts state,qps

for kind in mlx5-ib mlx5-nopma efa bnxt_re both irdma siw odd; do must labctl plug $kind; done
must labctl set mlx5_0/1 pma port_rcv_data 1000 symbol_error 65535
must labctl set mlx5_0/1 hw cc_rx_cnp_pkts 77 np_cnp_sent 18446744073709551615
must labctl set mlx5_0/1 eth rx_prio3_pause 11 tx_prio3_pause_duration 12 rx_err_lane_2_phy 13 \
	tx_pause_storm_error_events 14 rx_discards_phy 15 rx_global_pause 16 rx_bits_phy 17 \
	outbound_pci_stalled_wr 18 tx_vport_rdma_multicast_bytes 19
must labctl set efa_0/1 hw rx_bytes 21
must labctl set irdma0/1 hw ip4InOctets 30 ip6InOctets 1 'RNR sent' 32
must labctl set bnxt_re0/1 hw active_qps 41
must labctl set odd0/1 hw RxFoo 51 rxfoo 52 tx-bar 53 tx.bar 54 tx_bar 55
must labctl link mlx5_0/2 down
must labctl speed mlx5_0/2 0
must rdma statistic set link mlx5_0/1 optional-counters cc_rx_cnp_pkts
must rdma statistic qp set link mlx5_1/1 auto type on

job=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_4242/step_0
printf -v container '%064d' 7
pod=/sys/fs/cgroup/kubepods/burstable/pod0a1b2c3d-0000-4000-8000-00000000cafe/$container
mkdir -p $job "$pod"
trainer=$(holdqp mlx5_0 1 rc 3 --name trainer)
hostile=$(holdqp mlx5_0 1 rc 1 --name $'a"\\\n\xff} 1\xc3\xa9')
must holdqp mlx5_1 1 ud 2
left=$(holdqp mlx5_1 2 rc 1)
must holdqp mlx5_1 2 rc 1
echo "$trainer" >$job/cgroup.procs
echo "$hostile" >"$pod/cgroup.procs"
must rdma statistic qp bind link mlx5_0/1 lqpn 178-179 each
must rdma statistic qp bind pid "$hostile"
must rdma statistic qp bind pid "$left"
must rdma statistic qp bind link mlx5_1/2 lqpn 181 cntn 5
inject 0 178 out_of_buffer 3
inject 0 179 out_of_buffer 4
inject 1 178 packet_seq_err 6

works 'every personality, without root' as_nobody rdma statistic export
all=$out
has 'state, speed and device' "rdma_port_state_id{$link} 4" \
	'rdma_port_state_id{device="mlx5_0",port="2"} 1' "rdma_port_physical_state_id{$link} 5" \
	"rdma_port_rate_bytes_per_second{$link} 12500000000" \
	"rdma_port_info{$link,"'netdev="lab0p1",state="ACTIVE",phys_state="LINK_UP",link_layer="Ethernet",link_width="4X",link_speed="100 Gb/sec",is_vf="false"} 1' \
	'rdma_device_info{device="odd0",board_id="odd",firmware_version="1.0 \"beta\\\"",hca_type="odd"} 1'
has 'throughput has one name' "rdma_throughput_rx_bytes_total{$link} 4000" \
	'rdma_throughput_rx_bytes_total{device="efa_0",port="1"} 21' \
	'rdma_throughput_rx_bytes_total{device="irdma0",port="1"} 31'
has 'standard, driver and optional counters' "rdma_port_rcv_data_total{$link} 1000" \
	"rdma_out_of_buffer_total{$link} 7" "rdma_np_cnp_sent_total{$link} 18446744073709551615" \
	"rdma_cc_rx_cnp_pkts_total{$link} 77" 'rdma_rnr_sent_total{device="irdma0",port="1"} 32' \
	"rdma_port_saturated{$link,counter=\"symbol_error\"} 1"
has 'a gauge has no _total' '# TYPE rdma_active_qps gauge' \
	'rdma_active_qps{device="bnxt_re0",port="1"} 41'
has 'names that clash stay apart' 'rdma_rxfoo_e0944dd1_total{device="odd0",port="1"} 51' \
	'rdma_rxfoo_total{device="odd0",port="1"} 52' 'rdma_tx_bar_total{device="odd0",port="1"} 55'
has 'pause and physical-layer counters' \
	"rdma_roce_pfc_pause_frames_total{$link,"'netdev="lab0p1",direction="rx",priority="3"} 11' \
	"rdma_roce_pfc_pause_duration_total{$link,"'netdev="lab0p1",direction="tx",priority="3"} 12' \
	"rdma_phy_rx_err_lane_total{$link,"'netdev="lab0p1",lane="2"} 13' \
	"rdma_netdev_pause_storm_events_total{$link,"'netdev="lab0p1",severity="error"} 14' \
	"rdma_netdev_rx_discards_phy_total{$link,"'netdev="lab0p1"} 15' \
	"rdma_netdev_global_pause_frames_total{$link,"'netdev="lab0p1",direction="rx"} 16'
has "rdma_exporter's PCIe stall and vport series" \
	"rdma_pcie_outbound_stalled_percent{$link,"'netdev="lab0p1",op="wr"} 18' \
	"rdma_netdev_vport_rdma_bytes_total{$link,"'netdev="lab0p1",direction="tx",traffic="multicast"} 19'
has 'the name of the host' "rdma_host_info{host=\"$HOSTNAME\"} 1"
has 'modes' "rdma_optional_enabled{$link,counter=\"cc_rx_cnp_pkts\"} 1" \
	"rdma_optional_enabled{$link,counter=\"cc_rx_ce_pkts\"} 0" \
	"rdma_qp_mode{$link,mode=\"manual\"} 1" \
	'rdma_qp_auto_mask{device="mlx5_1",port="1",criteria="type"} 1'
owner="pid=\"$trainer\",comm=\"trainer\""',slurm_job_id="4242",job="4242",job_id="4242"'
owner+=$(grep -om1 ",cgroup=\"${job#/sys/fs/cgroup}\"" <<<"$all")
has 'QP counters' "rdma_qp_out_of_buffer_total{$link,cntn=\"4\",$owner} 3" \
	'rdma_qp_packet_seq_err_total{device="mlx5_1",port="1",cntn="4",qp_type="UD"} 6' \
	'rdma_qp_bound_qps{device="mlx5_1",port="2",cntn="5",owner="shared"} 2'
has 'sums by process, with the Slurm job' "rdma_process_out_of_buffer_total{$link,$owner} 7" \
	"rdma_process_counted_qps{$link,$owner} 2" "rdma_process_uncounted_qps{$link,$owner} 1" \
	'rdma_process_packet_seq_err_total{device="mlx5_1",port="1",owner="shared",cntn="4"} 6' \
	'rdma_process_counted_qps{device="mlx5_1",port="2",owner="shared",cntn="5"} 2'
uid=0a1b2c3d-0000-4000-8000-00000000cafe
like 'a hostile name, with its pod and container' "$(grep "^rdma_process_counted.*pid=\"$hostile\"" <<<"$all")" \
	'*comm="a\\"\\\\\\\\x0a\\\\xff} 1é",'"pod_uid=\"$uid\",container_id=\"$container\",pod=\"$uid\"*} 1"
lacks 'what is unknown is left out' \
	'^rdma_(port_rate.*"mlx5_0",port="2"|(port_rcv|throughput).*"(mlx5_3|siw0)"|qp_np_cnp_sent)'
lacks 'and is no error' '^rdma_scrape_(link_success.* 0|errors_total.* [1-9])$'
is 'no series and no help comes twice' \
	"$(sed -E 's/^(# [A-Z]+ [^ ]+) .*/\1/; s/ [0-9.]+$//' <<<"$all" | sort | uniq -d)" ''
works 'promtool finds nothing' promtool check metrics <<<"$all"

must rdma statistic set link mlx5_0/1 optional-counters all
works 'names rdma_exporter' rdma statistic export link mlx5_0/1 names rdma_exporter
has 'adds what promtool refuses' "rdma_phy_rx_bits_total{$link,"'netdev="lab0p1"} 17' \
	"rdma_optional_counter_enabled{$link,counter=\"cc_rx_cnp_pkts\"} 1"
# The four panels of optional traffic need a newer kernel; new_kernel.t has those series.
lacking=''
for name in port_info optional_counter_enabled {link_{downed,error_recovery},symbol_error}_total \
	port_{{rcv,xmit}_{data,packets,constraint_errors},{uni,multi}cast_rcv_packets,xmit_{wait,discards}}_total \
	port_rcv_{,remote_physical_,switch_relay_}errors_total np_{cnp_sent,ecn_marked_roce_packets}_total \
	{rp_cnp_{handled,ignored},roce_adp_retrans{,_to},cc_{rx_ce,rx_cnp,tx_cnp}_pkts}_total \
	{roce_pfc_pause_duration,pcie_outbound_stalled_seconds,phy_rx_{bits,corrected_bits,pcs_symbol_err}}_total \
	netdev_{global_pause_{duration,frames,transitions},pause_storm_events}_total; do
	[[ $out == *$'\n'"rdma_$name{$link"* ]] || lacking+=" $name"
done
is "each metric that its dashboard asks for is there" "$lacking" ''
run rdma -j statistic show all link mlx5_0/1
json "other commands leave a netdev's traffic out" '.[0] | [.rx_global_pause, .rx_bits_phy]' '[16,null]'
prints 'unless it is selected' 'link mlx5_0/1 rx_bits_phy 17 ' rdmastat link mlx5_0/1 counters rx_bits_phy

works 'parts' rdma statistic export parts state,port link mlx5_0 exclude mlx5_0/2
has 'gives those' "rdma_port_rcv_data_total{$link} 1000" "rdma_port_state_id{$link} 4"
lacks 'and no other part or link' '^rdma_(qp|process|out_of|roce|port_info|optional)|port="2"|mlx5_1'
tally fw_queries
tally ethtool_queries
must rdma statistic export parts state,info,port,modes
tally fw_queries
queries=$tally
tally ethtool_queries
is 'other parts are not even read' "$queries $tally" '0 0'

capped() { grep -E '^rdma_(qp|process)_' <<<"$out" | grep -cvE '^rdma_qp_(mode|auto_mask)'; }
out=$all
total=$(capped)
works 'a cap' rdma statistic export max-series 60
has 'counts what it left out' "rdma_scrape_dropped_series $((total - $(capped)))" \
	'rdma_scrape_max_series 60' "rdma_process_out_of_buffer_total{$link,$owner} 7"
is 'keeps whole rows, processes first' "$(capped)" 52
works 'a cap that just fits' rdma statistic export max-series "$total"
has 'drops nothing' 'rdma_scrape_dropped_series 0'

must labctl fault mlx5_1 stats
must labctl fault mlx5_2 mad
refuses 'failing devices are named' 'counters of mlx5_1/1*standard counters of mlx5_2/1' \
	rdma statistic export
has 'and the rest is printed' "rdma_out_of_buffer_total{$link} 7" \
	'rdma_scrape_errors_total{device="mlx5_1",port="1"} 1' \
	'rdma_scrape_link_success{device="mlx5_2",port="1"} 0' "rdma_scrape_link_success{$link} 1"
lacks 'with no zeros for them' '^rdma_(out_of_buffer.*mlx5_1|symbol_error.*mlx5_2)'
must labctl fault mlx5_1 clear
must labctl fault mlx5_2 clear
refuses 'a missing link' 'no RDMA device is named "nope"' rdma statistic export link nope,efa_0
has 'hides no other' 'rdma_rx_bytes_total{device="efa_0",port="1"} 21'

mkdir /tmp/text
mount -t tmpfs -o size=64k tmpfs /tmp/text
file=/tmp/text/rdma.prom
echo old >$file
exec 3<$file
prints 'output' '' rdma statistic export link efa_0 output $file
like 'has the metrics' "$(<$file)" '# HELP*rdma_rx_bytes_total{device="efa_0",port="1"} 21*'
read -r old <&3
is 'a reader of the old file is not disturbed' "$old" old
is 'anyone may read it' "$(stat -c %a $file)" 644
(umask 027 && rdma statistic export link efa_0 output $file)
is 'unless the umask says otherwise' "$(stat -c %a $file)" 640
before=$(<$file)
refuses 'a full disk' "cannot write $file: No space" rdma statistic export output $file
refuses 'a limit on file size' 'File too large' prlimit --fsize=1000 rdma statistic export output $file
is 'both keep the old file and leave no other' "$(<$file) $(ls -A /tmp/text)" "$before rdma.prom"
mknod /tmp/text/null c 1 3
ln -s rdma.prom /tmp/text/link
refuses 'a device node' 'not a regular file' rdma statistic export output /tmp/text/null
refuses 'a symbolic link' 'a symbolic link' rdma statistic export output /tmp/text/link
refuses 'a missing folder' 'No such file' rdma statistic export output /tmp/none/rdma.prom
refuses 'a full stdout' 'cannot write the output' bash -c 'rdma statistic export >/dev/full'

replug devs=0
prints 'a host with no devices' '*rdma_scrape_success 1*netns_hidden 0*' rdma statistic export

finish
