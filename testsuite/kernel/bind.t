#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Binding and unbinding QPs by number, auto mode, and every way that the kernel refuses.
# passes: asan
# release-passes: ib 6.1 7.3
# driver: mlx5
# module: devs=1
. testsuite/tap.sh

on_terminal() { script -qec "$*" /dev/null </dev/null | tr -d '\r'; }
bind=(rdma statistic qp bind link mlx5_0/1)
unbind=(rdma statistic qp unbind link mlx5_0/1)

pid=$(holdqp mlx5_0 1 rc 4 --state rts) # 178 to 181
must holdqp mlx5_0 1 ud 1 --state rts   # 182
must holdqp mlx5_0 1 uc 1 --state rts   # 183
must holdqp mlx5_0 1 rc 1 --state reset # 184
early=$(holdqp mlx5_0 1 rc 1)           # 185
must labctl kqp-create mlx5_0/1         # 186

refuses 'a number past 32 bits' 'lqpn: 4294967476 is out of range' "${bind[@]}" lqpn 4294967476
refuses 'no such QP' 'mlx5_0 has no QP 999*qp map' "${bind[@]}" lqpn 178,999
refuses 'a vast range' 'names 16777214 QPs, but mlx5_0 has only 1[01]' "${bind[@]}" lqpn 2-0xffffff
refuses 'no such counter' 'mlx5_0 has no counter 9*qp show' "${bind[@]}" lqpn 178 cntn 9
refuses 'no such device' 'no RDMA device is named "mlx5_7"' rdmastat qp bind link mlx5_7/1 lqpn 178
refuses 'no such port' 'mlx5_0 has no port 3' rdmastat qp bind link mlx5_0/3 lqpn 178
refuses 'not root' 'needs CAP_NET_ADMIN*as root' as_nobody "${bind[@]}" lqpn 178
bound 'none of those bound anything' ''

prints 'hex, and silence in a script' '' "${bind[@]}" lqpn 0xb2
prints 'cntn before lqpn, with -echo' 'link mlx5_0/1 cntn 4 lqpn 181' "${bind[@]}" cntn 4 lqpn 0181 -echo
prints '"dev" finds the port' '\[{"ifname":"mlx5_0","port":1,"cntn":5,"lqpn":\[182\]}\]' \
	rdma -je statistic qp bind dev mlx5_0 lqpn 182
refuses 'a bound QP' 'QP 178 of mlx5_0 is already bound to counter 4' "${bind[@]}" lqpn 178,179
prints 'to its own counter is no error' 'link mlx5_0/1 cntn 4 lqpn 178' "${bind[@]}" lqpn 178 cntn 4 -e
refuses 'kernel and user QPs do not mix' 'both kernel and user' "${bind[@]}" lqpn 186 cntn 4
works 'a UC QP' "${bind[@]}" lqpn 183
refuses 'a bound QP, to another counter' 'already bound to counter 4' "${bind[@]}" lqpn 178 cntn 6
bound 'so far' '4=178,181 5=182 6=183'

inject 0 183 out_of_buffer 5
inject 0 178 out_of_buffer 7
run rdma -j statistic qp show link mlx5_0/1
json 'events go to their counters' 'map(.out_of_buffer)' '[7,0,5]'
run rdma -j statistic show link mlx5_0/1
json 'and all count towards the port' '.[0].out_of_buffer' 12

shown() { run rdmastat -j qp show "${@:3}" && json "$1" 'map(.cntn)' "$2"; }
shown 'lqpn finds a counter that has other QPs too' '[4]' link mlx5_0/1 lqpn 178
shown 'pid finds a manual counter' '[4]' pid "$pid"
shown 'so does qp-type' '[5,6]' qp-type ud,UC
shown 'one QP must pass all filters' '[]' pid "$pid" qp-type UD
shown 'cntn takes lists and ranges' '[5,6]' cntn 1,5-100000
shown 'nonzero' '[4,6]' nonzero

refuses 'RESET, to an existing counter' 'RESET, where it can only get a new counter' "${bind[@]}" lqpn 184 cntn 4
works 'RESET, to a new counter' "${bind[@]}" lqpn 184
prints 'a terminal gets the counter, and the note on RTS' \
	$'link mlx5_0/1 cntn 8 lqpn 185\nrdma: note:*starts when it reaches RTS' on_terminal "${bind[@]}" lqpn 185
prints 'but no note in RTS' 'link mlx5_0/1 cntn 9 lqpn 179' on_terminal "${bind[@]}" lqpn 179
inject 0 185 out_of_buffer 100
lab_signal_holder HUP "$early"
inject 0 185 out_of_buffer 1
prints 'the driver does as that note says' '* cntn 8 out_of_buffer 1 *' rdmastat qp show cntn 8 nonzero
all='4=178,181 5=182 6=183 7=184 8=185 9=179'
bound 'all of them' "$all"

refuses 'unbind: a QP with no counter' 'nothing was unbound: QP 180 of mlx5_0 is not bound' "${unbind[@]}" lqpn 178,180
refuses 'unbind: no such QP' 'has no QP 999' "${unbind[@]}" lqpn 999
refuses 'unbind: no such counter' 'has no counter 99' "${unbind[@]}" cntn 4,99
refuses 'unbind: the wrong counter' 'QP 178 is bound to counter 4' "${unbind[@]}" cntn 6 lqpn 178
refuses 'unbind: not root' CAP_NET_ADMIN as_nobody "${unbind[@]}" all
refuses 'auto mode while counters exist' 'while it has 6 counters*unbind link mlx5_0/1 all' \
	rdmastat qp set link mlx5_0/1 auto pid on
bound 'none of those unbound anything' "$all"

prints 'unbind finds the counter; -echo is silent while it lives' '' "${unbind[@]}" lqpn 181 -e
prints '-echo gives the last values' $'link mlx5_0/1 cntn 4 *out_of_buffer 7 *\n    LQPN: <178>' "${unbind[@]}" lqpn 178 -e
works 'unbind dev' rdmastat qp unbind dev mlx5_0 cntn 5
works 'unbind a QP in RESET' "${unbind[@]}" lqpn 183,184
bound 'two are left' '8=185 9=179'
must "${unbind[@]}" all
like 'the firmware has no set left but those of the drivers' "$(</proc/labfw/state)" '!(*set [4-9]*)'

if ! is_infiniband; then
	raw=$(holdqp mlx5_0 1 raw 1 --state rts)
	[[ $(rdmastat qp map pid "$raw") =~ lqpn\ ([0-9]+) ]] && lqpn=${BASH_REMATCH[1]}
	refuses 'a raw packet QP without the capability' 'needs CAP_NET_RAW' \
		without_cap net_raw "${bind[@]}" lqpn "178,$lqpn"
	works 'a raw packet QP' "${bind[@]}" lqpn "$lqpn"
	inject 0 "$lqpn" out_of_buffer 5
	must labctl add mlx5_0/1 hw np_cnp_sent 3
	run rdmastat -j qp show qp-type RAW_PACKET
	json 'is counted; congestion reads 0 in a QP counter' 'map([.out_of_buffer, .np_cnp_sent])' '[[5,0]]'
	refuses 'unbinding it needs the capability too' "QP $lqpn remains on counter 4*CAP_NET_RAW" \
		without_cap net_raw "${unbind[@]}" cntn 4
	works 'and with that it works' "${unbind[@]}" lqpn "$lqpn"
	lab_release "$raw"
fi

optional=(rdmastat set link mlx5_0/1 optional-counters)
works 'an optional counter' "${optional[@]}" cc_rx_ce_pkts,cc_tx_cnp_pkts
must labctl add mlx5_0/1 hw cc_rx_ce_pkts 3 cc_tx_cnp_pkts 4 cc_rx_cnp_pkts 5
prints 'counts, and one that is off is not listed' 'link mlx5_0/1 cc_rx_ce_pkts 3 cc_tx_cnp_pkts 4 ' rdmastat counters 'cc_*'
must labctl fault mlx5_0 SET_FLOW_TABLE_ENTRY
refuses 'the firmware refuses another' 'cannot switch the optional counters of mlx5_0/1' "${optional[@]}" 'cc_*'
must labctl fault mlx5_0 clear
prints 'which changes nothing' 'link mlx5_0/1 optional-counters cc_rx_ce_pkts,cc_tx_cnp_pkts' rdmastat mode
works 'unset' rdmastat unset link mlx5_0/1 optional-counters
unlike 'leaves no rule in the firmware' "$(</proc/labfw/state)" '*rule*'

[ "$LAB_SERIES" = 7.3 ] || refuses 'per-QP optional counters' 'needs Linux 6.15' \
	rdmastat qp set link mlx5_0/1 auto type on optional-counters on
refuses 'qp set needs root' CAP_NET_ADMIN as_nobody rdmastat qp set link mlx5_0/1 auto type on
works 'qp set' rdmastat qp set dev mlx5_0 auto pid,type on optional-counters off
prints 'is read back' '*/1 mode qp auto type,pid on *' rdmastat qp mode dev mlx5_0
must holdqp mlx5_0 1 rc 1 --state rts --name $'a"\e[2J\xff\n\\' # 187
inject 0 187 out_of_buffer 2
refuses 'bind in auto mode' 'is in auto mode*auto off*cannot be turned on again' "${bind[@]}" lqpn 178
refuses 'unbind in auto mode' 'is in auto mode' "${unbind[@]}" cntn 4
prints 'a hostile name is harmless text' '* comm a"\\x1b\[2J\\xff\\x0a\\ rx_write*' rdmastat qp show
run rdmastat -j qp show
json 'and valid JSON' '.[0].comm | explode' '[97,34,27,91,50,74,65533,10,92]'
json 'auto mode counts from INIT' '.[0].out_of_buffer' 2
must rdmastat qp set dev mlx5_0 auto off
bound 'auto off keeps the counter' '4=187'

must labctl fault mlx5_0 bind 181
refuses 'a failure halfway' 'cannot bind QP 181*the 3 QPs bound so far are unbound again' "${bind[@]}" lqpn 178-181
bound 'is undone' '4=187'
must labctl fault mlx5_0 clear

must holdqp mlx5_0 1 rc 260 --state rts # 188 to 447
refuses 'counter ids run out' 'counter ids are used up (252 in use)*251 QPs*unbound again*cntn' "${bind[@]}" lqpn 188-447 each
bound 'that is undone too' '4=187'

gate mlx5_0 bind 5
"${bind[@]}" lqpn 188-447 2>/tmp/interrupted &
held
kill -INT $!
release
wait $!
like 'Ctrl-C' "$?:$(</tmp/interrupted)" '1:*interrupted; the * QPs bound so far are unbound again'
bound 'and so is that' '4=187'

must "${bind[@]}" lqpn 178-181
must labctl fault mlx5_0 unbind 179
refuses 'unbind goes on past a failure' 'QP 179 remains on counter 5 of mlx5_0/1' rdmastat -je qp unbind all
json 'echoes only what it freed' 'map(.cntn)' '[4]'
bound 'and leaves only that QP' '5=179'

replug devs=1
must holdqp mlx5_0 1 rc 4 --peer 192.0.2.7,192.0.2.8 # 178 to 181
refuses 'a peer that no QP has' 'no QP matches*192.0.2.9' "${bind[@]}" peer 192.0.2.9
prints 'a peer selects its QPs' 'link mlx5_0/1 cntn 4 lqpn 178,180' "${bind[@]}" peer 192.0.2.7 -e
must labctl fault mlx5_0 qp-context all
refuses 'none, if peers are unknown' 'nothing was bound: the peer of 4 QPs*unknown' "${bind[@]}" peer 192.0.2.8
refuses 'and unbind says that it may have missed some' 'some QPs may stay bound' "${unbind[@]}" peer 192.0.2.7
must labctl fault mlx5_0 clear
must "${bind[@]}" lqpn 179,181 cntn 4
works 'unbind takes a peer too' "${unbind[@]}" peer 192.0.2.7
bound "and leaves the other's QPs" '4=179,181'
finish
