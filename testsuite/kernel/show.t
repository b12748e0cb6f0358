#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A link's counters, MRs, optional counters, choosing links, and devices that fail.
. testsuite/tap.sh

links() { json "$1" 'map("\(.ifname)/\(.port)") | join(" ")' "$2"; }

must labctl set mlx5_1/2 hw np_cnp_sent 18446744073709551615 out_of_buffer 4294967295 \
	rp_cnp_handled 4294967296
prints '64-bit values are exact in JSON' \
	'*"out_of_buffer":4294967295,*"rp_cnp_handled":4294967296,*"np_cnp_sent":18446744073709551615,*' \
	rdma -j statistic show link mlx5_1/2
prints 'nonzero leaves out zeros, and links with nothing else' \
	'link mlx5_1/2 out_of_buffer 4294967295 rp_cnp_handled 4294967296 np_cnp_sent 18446744073709551615 ' \
	rdmastat nonzero
prints 'counters takes globs, and options go anywhere' \
	'\[{"ifname":"mlx5_1","port":2,"out_of_buffer":4294967295,"out_of_sequence":0,"rp_cnp_ignored":0}\]' \
	rdma statistic counters 'out_of_*,rp_cnp_ignored' link mlx5_1/2 --json
refuses 'a mistyped command in a batch' ':1: unknown command "sett"*did you mean "set"' \
	rdmastat -b - <<<'sett link all optional-counters all'
refuses 'a counter that no link has' 'no counter*matches "out_of_bufer"' rdmastat counters out_of_bufer

run rdmastat -j link 'mlx5_[0,2]/2,mlx5_1' exclude mlx5_1/1
links 'lists, globs and exclude' 'mlx5_0/2 mlx5_1/2 mlx5_2/2'
run rdmastat -j link mlx5_0,mlx5_0/1
links 'a link named twice is shown once' 'mlx5_0/1 mlx5_0/2'
refuses 'no such device' 'no RDMA device is named "mlx5_9"*mlx5_0, mlx5_1, mlx5_2' \
	rdmastat -j link mlx5_9/1,mlx5_0/1
links 'does not hide the others' mlx5_0/1
refuses 'no such port' 'mlx5_0 has no port 3*1 to 2' rdmastat -j link mlx5_0/3
is 'JSON is valid on failure too' "$out" '[]'
refuses 'a glob that matches nothing' 'no RDMA device matches "efa' rdmastat link 'efa*'
tally fw_queries
works 'one link' rdmastat link mlx5_2/1
tally fw_queries
is 'costs one read' "$tally" 1
works 'reads need no root' as_nobody rdmastat show all
refuses 'a full disk' 'cannot write the output: No space' bash -c 'rdmastat >/dev/full'
refuses 'a closed stdout' 'cannot write the output: Bad file' bash -c 'rdmastat >&-'

must labctl set mlx5_0/1 pma port_rcv_data 1000 port_xmit_packets 9 symbol_error 3
run rdmastat -j link mlx5_0/1 all
json '"all" adds the port counters, and throughput in bytes' \
	'.[0] | [.port_rcv_data, .rx_bytes, .tx_packets, .symbol_error, .out_of_buffer]' '[1000,4000,9,3,0]'

for kind in siw odd efa both irdma mlx5-nopma; do must labctl plug $kind ports=1; done
must labctl set bnxt_re0/1 hw rx_bytes 500
must labctl set bnxt_re0/1 pma port_rcv_data 125
must labctl set irdma0/1 hw ip4InOctets 30 ip6InOctets 12 'RNR sent' 2
must labctl set efa_0/1 hw tx_pkts 8
must labctl set odd0/1 hw port 77
works 'a device with no statistics is no failure' rdmastat -j all
json 'throughput has the same names on every vendor, and is counted once' \
	'INDEX(.ifname) | [.bnxt_re0.rx_bytes, .irdma0.rx_bytes, .efa_0.tx_packets, .siw0.rx_bytes]' '[500,42,8,null]'
json 'odd names stay text, and cannot replace the identity' \
	'INDEX(.ifname) | [.odd0.port, .odd0.counter_port, .odd0["say \"hi\""], .irdma0["RNR sent"]]' '[1,77,0,2]'
json 'N/A is unknown, not 0' 'INDEX(.ifname).mlx5_3 | [has("rx_bytes"), .rx_bytes, .symbol_error, .out_of_buffer]' \
	'[true,null,null,0]'
refuses 'unless it is named' 'siw0/1 has no counters: its driver keeps no statistics' rdmastat link siw0

must labctl fault mlx5_1 stats
refuses 'a failing device is named' 'mlx5_1/1: the device failed the query' rdmastat -j link 'mlx5_[012]/1'
links 'and hides no other' 'mlx5_0/1 mlx5_2/1'
must labctl fault mlx5_1 clear

# The device goes between two of its reads.
is_stopped() { [[ $(<"/proc/$1/stat") == *') T '* ]]; }
gate odd0 stats
rdmastat -j show all link 'mlx5_0/1,odd*' >/tmp/out 2>/tmp/err &
reader=$!
held
kill -STOP $reader
await is_stopped $reader
release
must labctl unplug odd0
kill -CONT $reader
wait $reader
like 'a device that goes meanwhile is noted, and is no error' "$?:$(</tmp/err)" \
	'0:*odd0/1 was removed meanwhile'
run cat /tmp/out
links 'and what was read is printed' 'mlx5_0/1 odd0/1'

must holdmr mlx5_0 odp 1 pinned 1
must holdmr mlx5_2 odp 700
must labctl mr mlx5_0 0 5 6 4294967296
prints 'MR statistics' \
	$'dev mlx5_0 mrn 0 page_faults 5 page_invalidations 6 page_prefetch 4294967296 \ndev mlx5_0 mrn 1 ' \
	rdmastat mr link mlx5_0/1
run rdmastat -j show mr mrn 1,698-900
json 'a list of MRs' 'map("\(.ifname):\(.mrn)") | join(" ")' 'mlx5_0:1 mlx5_2:1 mlx5_2:698 mlx5_2:699'
run rdmastat -j mr dev mlx5_2
json 'more MRs than one message holds' 'map(.mrn) == [range(700)]' true

enabled() { run rdmastat mode dev mlx5_0 && is "$1" "${out//$'\n'/; }" "$2"; }
both='link mlx5_0/1 optional-counters cc_rx_ce_pkts; link mlx5_0/2 optional-counters cc_rx_ce_pkts'
works 'set dev' rdmastat set dev mlx5_0 optional-counters cc_rx_ce_pkts
enabled 'sets every port' "$both"
refuses 'an unknown optional counter' 'no optional counter "cc_bogus"*cc_rx_ce_pkts, cc_rx_cnp_pkts, cc_tx_cnp_pkts' \
	rdmastat set link mlx5_0/1 optional-counters cc_tx_cnp_pkts,cc_bogus
refuses 'a counter that is not optional' 'no optional counter "out_of_buffer"' \
	rdmastat set link mlx5_0/1 optional-counters out_of_buffer
refuses 'set needs root' CAP_NET_ADMIN as_nobody rdmastat set link mlx5_0/1 optional-counters cc_tx_cnp_pkts
must labctl fault mlx5_0 optional cc_tx_cnp_pkts
refuses 'the driver fails halfway' 'cannot switch the optional counters of mlx5_0/1' \
	rdmastat set dev mlx5_0 optional-counters cc_rx_cnp_pkts,cc_tx_cnp_pkts
enabled 'none of those changed anything' "$both"
works 'unset dev' rdmastat unset dev mlx5_0 optional-counters
enabled 'unsets every port' ''
refuses 'a driver with no optional counters' 'supports none' rdmastat set dev efa_0 optional-counters x

# These links have mlx5's optional counters; efa_0 has none, and siw0 no statistics at all.
everywhere() { run rdmastat -j mode && json "$1" 'map("\(.ifname)/\(.port)=\(.["optional-counters"] | length)") | join(" ")' "$2"; }
modes() { run rdmastat -j qp mode link 'mlx5_*' && json "$1" 'map(select(.mode != "qp auto off") | "\(.ifname)/\(.port)") | join(" ")' "$2"; }
replug devs=2 ports=2
for kind in efa siw; do must labctl plug $kind ports=1; done
must labctl fault mlx5_1 optional cc_tx_cnp_pkts
run rdmastat set link all optional-counters all
like 'link all notes each link that it skips' "$status:$err" \
	'0:*skipped: cannot switch*mlx5_1/1*skipped: efa_0/1 has no optional counters*skipped: siw0/1 has no counters*'
everywhere 'and leaves those as they were' 'mlx5_0/1=3 mlx5_0/2=3'
must labctl fault mlx5_1 clear
works 'globs, a list and exclude' rdmastat set link 'mlx5_*/2,mlx5_1/1' exclude mlx5_0 optional-counters 'cc_rx_*'
before='mlx5_0/1=3 mlx5_0/2=3 mlx5_1/1=2 mlx5_1/2=2'
refuses 'a named link that cannot' 'efa_0/1 has no optional counters' rdmastat set link 'mlx5_*,mlx5_1,efa_0' optional-counters all
refuses 'a missing device in a list' 'no RDMA device is named "nope"' rdmastat unset link mlx5_0,nope optional-counters
refuses 'a counter that no link has' 'no selected link can' rdmastat set link all optional-counters cc_rx_ce_pkts,typo
run as_nobody rdmastat unset link all optional-counters
like 'a missing privilege is said once' "$status:$err" $'1:+([!\n])CAP_NET_ADMIN\nhint: +([!\n])'
everywhere 'none of these changed anything' "$before"
run rdmastat set link 'efa*' optional-counters all
is '"all" is met where there are none' "$status" 0
run rdmastat unset link ^mlx5_1/2 optional-counters
everywhere 'unset on all but one' 'mlx5_1/2=2'
must holdqp mlx5_0 2 rc 1
must rdmastat qp bind link mlx5_0/2 all
run rdmastat qp set link all auto type on
like 'qp set skips a link with counters' "$status:$err" '0:*skipped: cannot set auto mode on mlx5_0/2 while*skipped: *siw0/1*'
modes 'and sets the others' 'mlx5_0/1 mlx5_1/1 mlx5_1/2'
run rdmastat qp set link 'mlx5_1*' auto pid on optional-counters on
like 'what the kernel lacks is said once' "$status:$err" $'1:+([!\n])needs Linux 6.15\nhint: +([!\n])'
refuses 'no link can' 'no selected link can' rdmastat qp set link 'siw*' auto type on
run rdmastat qp set link all auto off
modes 'auto off everywhere' ''
run rdmastat -j show link all
json 'a read takes link all too' length 5
replug devs=3 ports=2

run rdma --complete statistic qp bind link mlx5_1
is 'completion offers live links' "$out" $'mlx5_1/1\nmlx5_1/2'
run rdmastat --complete set link mlx5_0/1 optional-counters cc_rx_ce_pkts,cc_tx
like 'and optional counters, within a list' "$out" 'cc_rx_ce_pkts,cc_tx_cnp_pkts*'

printf 'statistic link mlx5_0/1\nstatistic qp show\nstatistic mr\n' >/tmp/batch
run env ASAN_OPTIONS=detect_leaks=0 strace -e trace=socket -o /tmp/trace rdma -b /tmp/batch
is 'a batch uses one socket' "$status:$(grep -c NETLINK_RDMA /tmp/trace)" 0:1

replug devs=0
prints 'a host with no devices' '\[\]' rdmastat -j
finish
