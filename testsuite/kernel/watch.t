#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# watch and qp watch find exactly what is injected, and read no more than they must.
# module: devs=2 ports=2
# shellcheck disable=SC2016 # jq has variables too
. testsuite/kernel/watching.sh

first=$(holdqp mlx5_0 1 rc 2 --name first --state rts)   # 178, 179
second=$(holdqp mlx5_0 1 rc 2 --name second --state rts) # 180, 181
must rdmastat qp bind link mlx5_0/1 lqpn 178,179 each
must labctl plug both ports=1
must labctl plug mlx5-nopma ports=1
inject 0 178 out_of_buffer 4294967290
inject 0 179 out_of_buffer 4000000000
must labctl set mlx5_1/1 hw packet_seq_err 4294967295
must labctl set mlx5_1/2 hw duplicate_request 5000 out_of_sequence 4000000000
must labctl set mlx5_0/2 pma symbol_error 65535

start -j watch budget 100000
inject 0 178 out_of_buffer 10
must labctl add mlx5_1/1 hw packet_seq_err 3
must labctl add mlx5_0/2 pma port_xmit_data 250 port_xmit_packets 2
must labctl add mlx5_0/2 eth rx_prio3_pause 6
must labctl add bnxt_re0/1 hw rx_bytes 400 active_qps 9
must labctl add bnxt_re0/1 pma port_rcv_data 100
must labctl add mlx5_2/1 hw np_cnp_sent 8589934592
stop
sums 'exact deltas, across a wrap and a wrap inside a total' "$link" \
	'bnxt_re0/1 port_rcv_data=100, bnxt_re0/1 rx_bytes=400, mlx5_0/1 out_of_buffer=10, mlx5_0/2 port_xmit_data=250, mlx5_0/2 port_xmit_packets=2, mlx5_0/2 rx_prio3_pause=6, mlx5_0/2 tx_bytes=1000, mlx5_0/2 tx_packets=2, mlx5_1/1 packet_seq_err=3, mlx5_2/1 np_cnp_sent=8589934592'
json 'a gauge has a value and no rate' \
	'$all[-1] | INDEX(.ifname).bnxt_re0 | [.gauge.active_qps, (.rate | has("active_qps"))]' '[9,false]'
json 'a stuck counter is marked' '.[1] | [.saturated, .delta.symbol_error, .netdev, .state]' \
	'[["symbol_error"],null,"lab0p2","ACTIVE"]'
json 'N/A is unknown, and loses nothing else' 'INDEX(.ifname).mlx5_2.delta | [.rx_bytes, .out_of_buffer]' '[null,0]'

start -j watch link 'mlx5_1*'
must labctl reset mlx5_1
tick
must labctl add mlx5_1/2 hw duplicate_request 4
must labctl fault mlx5_1 mad
tick
must labctl add mlx5_1/1 pma port_rcv_packets 5
must labctl fault mlx5_1 clear
await grep -q '"port_rcv_packets":5,' /tmp/watch
must labctl unplug mlx5_1
tick
must labctl plug mlx5 name=mlx5_1
back() { [[ $(tail -n 1 /tmp/watch) == *mlx5_1* ]]; }
await back
must labctl add mlx5_1/1 hw out_of_buffer 2
stop
sums 'a reset, a failed read and a replug give no spike' "$link" \
	'mlx5_1/1 out_of_buffer=2, mlx5_1/1 port_rcv_packets=5, mlx5_1/1 rx_packets=5, mlx5_1/2 duplicate_request=4'
json 'the reset is unknown, not 0' '[$all[][] | select(.delta.duplicate_request == null)] | length > 0' true
like 'the removal is noted' "$err" '*mlx5_1/1 was removed*'

start watch link mlx5_0/2,bnxt_re0
must labctl set bnxt_re0/1 hw active_qps 4
must labctl add mlx5_0/2 hw rnr_nak_retry_err 7
await grep -q active_qps /tmp/watch
await grep -q rnr_nak_retry_err /tmp/watch
interrupt
like 'text shows only what moved' "$out" \
	'??:??:??.??? link mlx5_0/2 rx     0 b/s     0 pkt/s tx     0 b/s     0 pkt/s *rnr_nak_retry_err +7 (*/s) *'
like 'a gauge shows its new value' "$out" '* active_qps now 4 *'
unlike 'and nothing else' "$out" '*out_of_buffer*'

start -j qp watch link mlx5_0/1
inject 0 178 rx_write_requests 9
inject 0 179 out_of_buffer 400000000
tick
must rdmastat -b - <<<$'qp unbind link mlx5_0/1 cntn 4\nqp bind link mlx5_0/1 lqpn 180'
inject 0 180 out_of_buffer 50
stop
sums 'a reused id starts from 0, and has its own process' '"\(.cntn) \(.comm)"' \
	'4 first rx_write_requests=9, 4 second out_of_buffer=50, 5 first out_of_buffer=400000000'
json 'rows leave out what is always 0 there' '.[0] | [.lqpn, (.delta | has("np_cnp_sent"))]' '[[178],false]'

must rdmastat qp unbind all
must rdmastat qp bind pid "$first" each
start -j qp watch by pid
inject 0 178 rx_write_requests 1000
inject 0 179 rx_write_requests 24
inject 0 181 out_of_buffer 1
tick
tally qp_queries
tick
tally qp_queries
is 'owners are cached' "$tally" 0
third=$(holdqp mlx5_0 1 rc 1 --name third --state rts)
must rdmastat qp bind pid "$third"
inject 0 182 packet_seq_err 3
tick
lab_release "$first"
stop
sums "by pid sums a process's counters" .comm \
	'first rx_write_requests=1024, third packet_seq_err=3'
json 'a process with no counter is not counted, and the way to count it is given' \
	'.[1] | [.pid, .counted, .uncounted_qps, .delta, .hint]' \
	"[$second,false,2,{},\"rdma statistic qp bind link mlx5_0/1 pid $second\"]"
json 'one that exits leaves' '$all[-1] | map(.comm)' '["second","third"]'
prints 'filters, as text' "* pid $second comm second 2 QPs not counted: rdma statistic qp bind link mlx5_0/1 pid $second" \
	rdmastat qp watch by pid comm second count 1 interval 0.01

start -j qp watch by pid
pause $watcher
lab_release "$third"
must labctl next-qpn mlx5_0 182
heir=$(holdqp mlx5_0 1 rc 1 --name heir --state rts)
must rdmastat -b - <<<"qp bind pid $second each
qp bind pid $heir"
inject 0 182 packet_seq_err 2
kill -CONT $watcher
stop
json "the next job gets an ended one's QP number and counter id" \
	'[$all[0, -1][] | select(.comm != "second") | [.comm, .cntn]]' '[["third",[6]],["heir",[6]]]'
sums 'and its own counts' .comm 'heir packet_seq_err=2'

start -j watch
replug devs=1 ports=1
one_link() { [[ $(tail -n 1 /tmp/watch) == '[{"ifname":"mlx5_0"'*'}]' ]]; }
tick
await one_link
must labctl add mlx5_0/1 hw out_of_buffer 6
stop
sums 'rmmod and insmod give no spike' "$link" 'mlx5_0/1 out_of_buffer=6'

works 'count' rdmastat -j watch count 20 interval 0.01
json 'prints that many, whose intervals add up to their times' \
	'$all | [length, ((.[-1][0].time - .[0][0].time) - (.[1:] | map(.[0].interval) | add) | fabs < 0.1)]' '[20,true]'
refuses 'a bad link' 'no RDMA device is named' rdmastat -j watch link mlx5_9
is 'leaves valid JSON' "$out" '[]'
refuses 'a bad name' 'no counter*matches' rdmastat watch counters bogus
refuses 'a full disk ends it' 'cannot write' bash -c 'rdmastat watch interval 0.01 >/dev/full'

must holdqp mlx5_0 1 rc 200
run rdmastat qp bind all each
reads() { tally fw_queries && run rdmastat -j "$@" interval 0.01 && tally fw_queries; }
# A tick gives up on its read after half its interval, so these two get long ones.
slow_reads() { tally fw_queries && run rdmastat -j "$@" interval 2 && tally fw_queries; }
slow_reads qp watch count 1 budget 1000000000
once=$tally
tally mad_queries
slow_reads qp watch count 3 budget 1000000000
is 'a tick of qp watch reads each counter once' $((tally - once)) 400
tally mad_queries
is 'and no port' "$tally" 0
reads watch counters out_of_buffer count 5 budget 1000000000
holds "one total is read the cheap way ($tally reads)" "$tally <= 9 * 210"
reads watch count 5 budget 500
holds "all totals keep to the budget ($tally reads)" "$tally <= 33 * 201 + 20"
json 'and show their age' '$all[-1][0] | [.age > 0, .delta.out_of_buffer, .delta.rx_bytes]' '[true,null,0]'
finish
