#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What only a kernel can show of export, and of the CSV of the commands that read no recording.
# module: devs=2 ports=1
. testsuite/kernel/export.sh

link='device="mlx5_0",port="1"'
job=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_4242/step_0
mkdir -p $job
pid=$(holdqp mlx5_0 1 rc 3 --state rts --name '=1+1')
echo "$pid" >$job/cgroup.procs
owner="pid=\"$pid\",comm=\"=1+1\",job_id=\"4242\",slurm_job_id=\"4242\",cgroup=\"${job#/sys/fs/cgroup}\""
must rdmastat qp bind link mlx5_0/1 lqpn 178-179 each
inject 0 178 out_of_buffer 4294967290
inject 0 179 packet_seq_err 5
for kind in mlx5-nopma efa bnxt_re irdma odd; do must labctl plug $kind; done

printf '%s\n' 'show link odd0' 'show all link mlx5_2' 'qp show nonzero' 'qp map' 'qp show by pid nonzero' |
	sed 's/^/-csv /' >/tmp/tables
works 'CSV' rdmastat -b /tmp/tables
out=${out//$'\r'/}
workload=job,pod,pod_namespace,user,cgroup
has 'of show' ifname,port,counter,value,status 'odd0,1,"say ""hi""",0,ok' mlx5_2,1,port_rcv_data,,unknown
has 'of qp show' ifname,port,cntn,qp-type,pid,comm,lqpn,counter,value,status mlx5_0,1,5,,,,179,packet_seq_err,5,ok
like 'of qp map, where a formula stays text' "$out" \
	"*ifname,port,lqpn,rqpn,type,state,pid,comm,cntn,status,peer,peer_name,$workload
*mlx5_0,1,179,*,RC,*,$pid,'=1+1,5,ok,*,4242,,,root,/*mlx5_0,1,180,*,'=1+1,,ok,*"
has 'of qp show by pid' "ifname,port,owner,pid,comm,pids,cntn,counter,value,status,$workload,uncounted_qps,ended" \
	"mlx5_0,1,process,$pid,'=1+1,,4 5,packet_seq_err,5,ok,4242,,,root,${job#/sys/fs/cgroup},,"

works "every vendor's device, without root" as_nobody rdmastat export
has 'has its series' "rdma_port_state_id{$link} 4" "rdma_host_info{host=\"$HOSTNAME\"} 1" \
	'rdma_device_info{device="odd0",firmware_version="1.0 \"beta\\\"",board_id="odd",hca_type="odd"} 1' \
	"rdma_roce_pfc_pause_frames_total{$link,"'netdev="lab0p1",direction="rx",priority="3"} 0' \
	"rdma_netdev_vport_rdma_bytes_total{$link,"'netdev="lab0p1",direction="tx",traffic="multicast"} 0' \
	'rdma_throughput_rx_bytes_total{device="irdma0",port="1"} 0' 'rdma_active_qps{device="bnxt_re0",port="1"} 0' \
	"rdma_qp_mode{$link,mode=\"manual\"} 1" "rdma_process_uncounted_qps{$link,$owner} 1"
lacks 'what a device lacks is left out, and is no error' \
	'^rdma_((port_rcv|throughput).*"mlx5_2"|scrape_(link_success.* 0|errors_total.* [1-9])$)'
tally fw_queries
tally ethtool_queries
must rdmastat export parts state,info,port,modes
tally fw_queries
queries=$tally
tally ethtool_queries
is 'parts that are not exported are not read' "$queries $tally" '0 0'
refuses 'a missing link' 'no RDMA device is named "nope"' rdmastat export link nope,efa_0
has 'hides no other' 'rdma_rx_bytes_total{device="efa_0",port="1"} 0'
refuses 'an address that the host lacks' 'cannot listen on 192.0.2.1:9879*ip address' \
	rdmastat export listen 192.0.2.1:9879
refuses 'a privileged port' CAP_NET_BIND_SERVICE as_nobody rdmastat export listen :80

serve rdmastat export listen :0 min-age 0 link mlx5_0,mlx5_1,late0
like 'a link that is not there yet is only noted' "$(<"$log")" '*named "late0"*serving*'
await shows "rdma_out_of_buffer_total{$link} 4294967290"
inject 0 178 out_of_buffer 10
await shows "rdma_out_of_buffer_total{$link} 4294967300"
has 'a wrap makes no series fall' "rdma_process_out_of_buffer_total{$link,$owner} 4294967300" \
	"rdma_qp_out_of_buffer_total{$link,cntn=\"4\",$owner} 4294967300"
must rdmastat qp unbind link mlx5_0/1 cntn 5
await hides 'cntn="5"'
has "nor does the end of one of a process's counters" "rdma_process_packet_seq_err_total{$link,$owner} 5"
must rdmastat qp bind link mlx5_0/1 lqpn 179
inject 0 179 packet_seq_err 2
await shows "rdma_qp_packet_seq_err_total{$link,cntn=\"5\",generation=\"1\",$owner} 2"
has 'an id that is used again is another series' "rdma_process_packet_seq_err_total{$link,$owner} 7"

must labctl fault mlx5_1 stats
await shows 'rdma_scrape_link_success{device="mlx5_1",port="1"} 0'
await hides 'rdma_out_of_buffer_total{device="mlx5_1"'
has 'a failing device fails no scrape, and gives no old values' "rdma_out_of_buffer_total{$link} 4294967300"
is 'it is logged once' "$(grep -c 'cannot read' "$log")" 1
refuses 'but fails a single export' 'counters of mlx5_1/1' rdmastat export link mlx5_0,mlx5_1
has 'which prints the rest' "rdma_scrape_link_success{$link} 1" 'rdma_scrape_errors_total{device="mlx5_1",port="1"} 1'
must labctl unplug mlx5_1
must labctl plug efa name=late0
await shows late0
lacks "a device's series come and go with it" mlx5_1
stops 'the server stops'

# Of show: the devices behind one that does not answer are read meanwhile, and printed after it.
replug devs=3 ports=1
tally fw_queries
run rdmastat show
in_order=$out
tally fw_queries
others_were_read() { (($(</sys/module/labhca/parameters/fw_queries) >= tally * 2 / 3)); }
must labctl hold mlx5_0 stats
rdmastat show >/tmp/held &
reader=$!
must labctl held
await others_were_read
must labctl release
wait $reader
is 'show prints the same when the first device answers last' "$(</tmp/held)" "$in_order"

finish
