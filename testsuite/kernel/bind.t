#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Binding and unbinding QPs by number, auto mode, and every way that the kernel refuses.
. testsuite/tap.sh

# state NAME WANTED: the counters of mlx5_2, read back through iproute2, as PORT:CNTN=LQPN,...
state() {
	local line found=''
	while read -r line; do
		[[ $line =~ ^link\ mlx5_2/([0-9])\ cntn\ ([0-9]+) ]] && found+=" ${BASH_REMATCH[1]}:${BASH_REMATCH[2]}"
		[[ $line =~ LQPN:\ \<(.*)\> ]] && found+="=${BASH_REMATCH[1]}"
	done < <(/usr/bin/rdma statistic qp show link mlx5_2)
	is "$1" "${found# }" "$2"
}
on_terminal() { script -qec "$*" /dev/null </dev/null | tr -d '\r'; }
bind=(rdma statistic qp bind link mlx5_2/1)
unbind=(rdma statistic qp unbind link mlx5_2/1)

pid=$(holdqp mlx5_2 1 rc 4)            # 178 to 181
must holdqp mlx5_2 2 ud 1              # 182
must holdqp mlx5_2 1 raw 1             # 183
must holdqp mlx5_2 1 rc 1 --state reset # 184
must holdqp mlx5_2 1 rc 1 --state rts  # 185
must labctl kqp-create mlx5_2/1        # 186

refuses 'a number past 32 bits' 'lqpn: 4294967476 is out of range' "${bind[@]}" lqpn 4294967476
refuses 'no such QP' 'mlx5_2 has no QP 999*qp map' "${bind[@]}" lqpn 178,999
refuses 'a vast range' 'names 16777214 QPs, but mlx5_2 has only 9' "${bind[@]}" lqpn 2-0xffffff
refuses 'no such counter' 'mlx5_2 has no counter 9*qp show' "${bind[@]}" lqpn 178 cntn 9
refuses 'no such device' 'no RDMA device is named "mlx5_7"' rdmastat qp bind link mlx5_7/1 lqpn 178
refuses 'no such port' 'mlx5_2 has no port 3' rdmastat qp bind link mlx5_2/3 lqpn 178
refuses 'a QP on another port' 'QP 182 is on mlx5_2/2, not on port 1*link mlx5_2/2' "${bind[@]}" lqpn 182
refuses 'not root' 'needs CAP_NET_ADMIN*as root' as_nobody "${bind[@]}" lqpn 178
refuses 'a raw packet QP without the capability' 'needs CAP_NET_RAW' without_cap net_raw "${bind[@]}" lqpn 178,183
state 'none of those bound anything' ''

prints 'hex, and silence in a script' '' "${bind[@]}" lqpn 0xb2
prints 'cntn before lqpn, with -echo' 'link mlx5_2/1 cntn 4 lqpn 181' "${bind[@]}" cntn 4 lqpn 0181 -echo
prints '"dev" finds the port' '\[{"ifname":"mlx5_2","port":2,"cntn":5,"lqpn":\[182\]}\]' \
	rdma -je statistic qp bind dev mlx5_2 lqpn 182
refuses 'a bound QP' 'QP 178 of mlx5_2 is already bound to counter 4' "${bind[@]}" lqpn 178,179
prints 'to its own counter is no error' 'link mlx5_2/1 cntn 4 lqpn 178' "${bind[@]}" lqpn 178 cntn 4 -e
refuses 'a counter of another port' 'counter 5 is on another port' "${bind[@]}" lqpn 179 cntn 5
refuses 'kernel and user QPs do not mix' 'both kernel and user' "${bind[@]}" lqpn 186 cntn 4
works 'a raw packet QP' "${bind[@]}" lqpn 183
refuses 'a bound QP, to another counter' 'already bound to counter 4' "${bind[@]}" lqpn 178 cntn 6
state 'so far' '1:4=178,181 1:6=183 2:5=182'

inject 2 183 out_of_buffer 5
inject 2 178 out_of_buffer 7
inject 2 178 np_cnp_sent 3
run rdma -j statistic qp show link mlx5_2/1
json 'events go to their counters; congestion reads 0 there' 'map([.out_of_buffer, .np_cnp_sent])' '[[7,0],[5,0]]'
run rdma -j statistic show link mlx5_2/1
json 'and all count towards the port' '.[0] | [.out_of_buffer, .np_cnp_sent]' '[12,3]'

shown() { run rdmastat -j qp show "${@:3}" && json "$1" 'map(.cntn)' "$2"; }
shown 'lqpn finds a counter that has other QPs too' '[4]' link mlx5_2/1 lqpn 178
shown 'pid finds a manual counter' '[4]' pid "$pid"
shown 'so does qp-type' '[6,5]' qp-type ud,RAW_PACKET
shown 'one QP must pass all filters' '[]' pid "$pid" qp-type UD
shown 'cntn takes lists and ranges' '[6,5]' cntn 1,5-100000
shown 'nonzero' '[4,6]' nonzero

refuses 'RESET, with no port named' 'QP 184 is in RESET*link mlx5_2/1' rdmastat qp bind dev mlx5_2 lqpn 184
refuses 'RESET, to an existing counter' 'RESET, where it can only get a new counter' "${bind[@]}" lqpn 184 cntn 4
works 'RESET, to a new counter' "${bind[@]}" lqpn 184
refuses 'and not again on the other port' 'already bound to counter 7' rdmastat qp bind link mlx5_2/2 lqpn 184
prints 'a terminal gets the counter, and the note on RTS' \
	$'link mlx5_2/1 cntn 8 lqpn 179\nrdma: note:*starts when it reaches RTS' on_terminal "${bind[@]}" lqpn 179
prints 'but no note in RTS' 'link mlx5_2/1 cntn 9 lqpn 185' on_terminal "${bind[@]}" lqpn 185
all='1:4=178,181 1:6=183 1:7=184 1:8=179 1:9=185 2:5=182'
state 'all of them' "$all"

refuses 'unbind: a QP with no counter' 'nothing was unbound: QP 180 of mlx5_2 is not bound' "${unbind[@]}" lqpn 178,180
refuses 'unbind: no such QP' 'has no QP 999' "${unbind[@]}" lqpn 999
refuses 'unbind: no such counter' 'has no counter 99' "${unbind[@]}" cntn 4,99
refuses 'unbind: the wrong counter' 'QP 178 is bound to counter 4' "${unbind[@]}" cntn 6 lqpn 178
refuses 'unbind: the wrong port' 'QP 182 is bound to counter 5 of mlx5_2/2' "${unbind[@]}" lqpn 182
refuses 'unbind: not root' CAP_NET_ADMIN as_nobody "${unbind[@]}" all
refuses 'unbind: raw, without the capability' 'QP 183 remains on counter 6*CAP_NET_RAW' \
	without_cap net_raw "${unbind[@]}" cntn 6
refuses 'auto mode while counters exist' 'while it has 5 counters*unbind link mlx5_2/1 all' \
	rdmastat qp set link mlx5_2/1 auto pid on
state 'none of those unbound anything' "$all"

prints 'unbind finds the counter; -echo is silent while it lives' '' "${unbind[@]}" lqpn 181 -e
prints '-echo gives the last values' $'link mlx5_2/1 cntn 4 *out_of_buffer 7 *\n    LQPN: <178>' "${unbind[@]}" lqpn 178 -e
works 'unbind dev' rdmastat qp unbind dev mlx5_2 cntn 5
works 'unbind a raw packet QP and one in RESET' "${unbind[@]}" lqpn 183,184
state 'two are left' '1:8=179 1:9=185'

refuses 'qp set dev fails on one port' 'mlx5_2/1 while it has 2 counters' rdmastat qp set dev mlx5_2 auto type on
must "${unbind[@]}" all
must rdmastat qp bind dev mlx5_2 lqpn 182
refuses 'or on the other' 'mlx5_2/2 while it has 1 counter' rdmastat qp set dev mlx5_2 auto type on
prints 'and changes neither' $'link mlx5_2/1 mode qp auto off \nlink mlx5_2/2 mode qp auto off ' rdmastat qp mode dev mlx5_2
must rdmastat qp unbind all

refuses 'per-QP optional counters' 'needs Linux 6.15' rdmastat qp set link mlx5_2/1 auto type on optional-counters on
refuses 'qp set needs root' CAP_NET_ADMIN as_nobody rdmastat qp set link mlx5_2/1 auto type on
works 'qp set dev' rdmastat qp set dev mlx5_2 auto pid,type on optional-counters off
prints 'sets every port' $'*/1 mode qp auto type,pid on \n*/2 mode qp auto type,pid on ' rdmastat qp mode dev mlx5_2
must holdqp mlx5_2 1 rc 1 --name $'a"\e[2J\xff\n\\' # 187
refuses 'bind in auto mode' 'is in auto mode*auto off*cannot be turned on again' "${bind[@]}" lqpn 178
refuses 'unbind in auto mode' 'is in auto mode' "${unbind[@]}" cntn 4
prints 'a hostile name is harmless text' '* comm a"\\x1b\[2J\\xff\\x0a\\ rx_write*' rdmastat qp show
run rdmastat -j qp show
json 'and valid JSON' '.[0].comm | explode' '[97,34,27,91,50,74,65533,10,92]'
must rdmastat qp set dev mlx5_2 auto off
state 'auto off keeps the counter' '1:4=187'

must labctl fault mlx5_2 bind 180
refuses 'a failure halfway' 'cannot bind QP 180*the 3 QPs bound so far are unbound again' "${bind[@]}" lqpn 178-181
state 'is undone' '1:4=187'
must labctl fault mlx5_2 clear

must holdqp mlx5_2 1 rc 260 # 188 to 447
refuses 'counter ids run out' 'counter ids are used up (252 in use)*251 QPs*unbound again*cntn' "${bind[@]}" lqpn 188-447 each
state 'that is undone too' '1:4=187'

must labctl fault mlx5_2 bind-delay 40
"${bind[@]}" lqpn 188-447 2>/tmp/interrupted &
binding() { [[ $(/usr/bin/rdma statistic qp show link mlx5_2/1) == *'<188'* ]]; }
await binding
kill -INT $!
wait $!
like 'Ctrl-C' "$?:$(</tmp/interrupted)" '1:*interrupted; the * QPs bound so far are unbound again'
state 'and so is that' '1:4=187'
must labctl fault mlx5_2 clear

must "${bind[@]}" lqpn 178-181
must labctl fault mlx5_2 unbind 179
refuses 'unbind goes on past a failure' 'QP 179 remains on counter 5 of mlx5_2/1' rdmastat -je qp unbind all
json 'echoes only what it freed' 'map(.cntn)' '[4]'
state 'and leaves only that QP' '1:5=179'

must labctl plug siw ports=1
must holdqp siw0 1 rc 1
refuses 'a driver with no statistics' 'driver or firmware of siw0 cannot bind' rdmastat qp bind link siw0/1 lqpn 178
refuses 'has no auto mode either' 'its driver has no statistics' rdmastat qp set link siw0/1 auto pid on
finish
