#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The main job and every view, once each, with the release build on every kernel.
# passes: 6.12
# release-passes: 5.10 6.1 7.3 asan
# driver: mlx5
# module: devs=3
# shellcheck disable=SC2016 # jq has variables too
. testsuite/kernel/export.sh
. testsuite/kernel/terminal.sh
. testsuite/kernel/ticks.sh

like 'the kernel is the one asked for' "$(</proc/sys/kernel/osrelease)" "$LAB_SERIES.*"

pid=$(holdqp mlx5_2 1 rc 2 --state rts --name job)
works 'qp bind' rdma statistic qp bind link mlx5_2/1 lqpn 178
inject 2 178 out_of_buffer 7
prints '-j qp show | jq' '\[4,\[178\],7\]' \
	bash -c 'rdma -j statistic qp show | jq -c ".[] | [.cntn, .lqpn, .out_of_buffer]"'
prints 'one counter' 'link mlx5_2/1 cntn 4 out_of_buffer 7 *<178>' rdmastat qp show link mlx5_2/1 cntn 4 nonzero
prints 'qp map' "*lqpn 178 *pid $pid comm job*lqpn 179 *" rdmastat qp map
must labctl set mlx5_2/1 pma port_rcv_data 250
prints 'show' 'link mlx5_2/1 out_of_buffer 7 *rx_bytes 1000 *' rdmastat show all nonzero

# Both watchers see the same events, which come after their first tick and before their last.
: >/tmp/links
: >/tmp/processes
rdmastat -j watch interval 0.2 >/tmp/links &
watchers=($!)
rdmastat -j qp watch by pid interval 0.2 >/tmp/processes &
watchers+=($!)
caught_up /tmp/links && caught_up /tmp/processes
inject 2 178 packet_seq_err 3
must labctl add mlx5_0/1 pma port_xmit_data 25
must labctl add mlx5_0/1 eth rx_crc_errors_phy 6
caught_up /tmp/links && caught_up /tmp/processes
kill -INT "${watchers[@]}"
wait "${watchers[@]}"
run cat /tmp/links
json 'watch' '[$all[][]] | group_by(.ifname) | map(map(.delta) as $ticks |
	[$ticks | (map(.tx_bytes), map(.rx_crc_errors_phy), map(.packet_seq_err)) | add])' '[[100,6,0],[0,0,0],[0,0,3]]'
run cat /tmp/processes
json 'qp watch' '[$all[][]] | [(map(.pid) | unique), (map(.delta.packet_seq_err) | add)]' "[[$pid],3]"

must rdmastat -j run link mlx5_2 output /tmp/report -- bash -c 'inject 2 178 rnr_nak_retry_err 4'
run cat /tmp/report
json 'run' '.[0] | [.ifname, .delta.rnr_nak_retry_err, .delta.out_of_buffer]' '["mlx5_2",4,0]'

prints 'check, with only old errors' 'RDMA OK - no fault on 3 links *' rdmastat check duration 0.1
while lab_sleep 0.1; do inject 2 178 resp_local_length_error 1; done &
trouble=$!
run rdmastat check duration 1
like 'check, with new ones' "$status:$out" "[12]:RDMA * - mlx5_2/1: *resp_local_length_error +* in pid $pid comm job*"

term new-session -d -x 80 -y 24 'rdmastat top interval 0.2; echo status $?; read -r _'
sees 'top, by link' "[*!] mlx5_2/1$REST resp_local"
term send-keys 2
sees 'top, by process' "[*!] +$pid job +mlx5_2/1"
term send-keys q
sees 'top ends' 'status 0'
term new-window 'rdmastat top link mlx5_9; rdmastat top exclude "*"; echo status $?; read -r _'
sees 'top says on the ordinary screen that a link is missing, or all are' 'mlx5_9.*no RDMA links.*status 1'
term kill-server
kill $trouble
wait $trouble

link='device="mlx5_2",port="1"'
series=("rdma_packet_seq_err_total{$link} 3" "rdma_throughput_rx_bytes_total{$link} 1000"
	"rdma_process_packet_seq_err_total{$link,pid=\"$pid\",comm=\"job\"} 3"
	"rdma_qp_mode{$link,mode=\"manual\"} 1" "rdma_scrape_link_success{$link} 1")
works 'export' rdmastat export
has 'has the link and the process' "${series[@]}"
serve rdmastat export listen 127.0.0.1:0
get
has 'export listen' "${series[@]}"
stops 'and it ends'

[ "$LAB_DRIVER" = mlx5 ] || lab_wire mlx5_0/1
rdmastat -j flow count link mlx5_0/1 udp dport 5001 interval 0.1 >/tmp/flow &
await test -s /tmp/flow
if [ "$LAB_DRIVER" = labhca ]; then
	must sendframes wire 10 size=100
elif [[ $(</proc/labfw/state) =~ flow-counter\ ([0-9]+)\ table-type\ 0\ [^$N]*1389 ]]; then
	must labctl flow mlx5_0 "${BASH_REMATCH[1]}" 10 1000 # on the rule for port 0x1389
fi
kill -INT $!
wait $!
run tail -n 1 /tmp/flow
like 'flow count' "$out" '*"packets":10,"bytes":1000*'
[ "$LAB_DRIVER" = labhca ] || unlike 'leaves no rule in the firmware' "$(</proc/labfw/state)" '*rule*'

works 'qp unbind' rdma statistic qp unbind link mlx5_2/1 lqpn 178
prints 'leaves no counter' '' /usr/bin/rdma statistic qp show
finish
