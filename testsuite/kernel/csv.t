#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# -csv in each command that has it, and reading slow devices at the same time.
# module: devs=2 ports=1
. testsuite/tap.sh

# table NAME HEADER PATTERN WORDS...: the command prints that header once, and such a line.
table() {
	run rdmastat -csv "${@:4}"
	local text=$'\n'${out:-$err}$'\n'
	like "$1" "$status:$text" "0:"$'\n'"$2"$'\r'*$'\n'"$3"$'\r\n*'
	[[ $text != *"$2"*"$2"* ]] || fail "$1 repeats its header"
}
figures=counter,delta,rate,percent,value,status
condition=state,speed,state_changes,speed_changes
workload=job,pod,pod_namespace,user,cgroup

prints 'no rows leave the header' $'ifname,port,cntn,qp-type,pid,comm,lqpn,counter,value,status\r' \
	rdmastat -csv qp show

pid=$(holdqp mlx5_0 1 rc 3 --name '=1+1')
must rdmastat qp bind link mlx5_0/1 lqpn 178,179
inject 0 178 out_of_buffer 7
must labctl plug odd ports=1
must labctl plug mlx5-nopma ports=1
must labctl set mlx5_1/1 hw np_cnp_sent 18446744073709551615

table 'show' ifname,port,counter,value,status mlx5_1,1,np_cnp_sent,18446744073709551615,ok show
like 'quotes odd names' "$out" '*odd0,1,"say ""hi""",0,ok*odd0,1,port,0,ok*'
table 'unknown is empty' ifname,port,counter,value,status mlx5_2,1,port_rcv_data,,unknown show all link mlx5_2
table 'qp show' ifname,port,cntn,qp-type,pid,comm,lqpn,counter,value,status \
	'mlx5_0,1,4,,,,178 179,out_of_buffer,7,ok' qp show
table 'by pid, where a formula stays text' \
	ifname,port,owner,pid,comm,pids,cntn,counter,value,status,$workload,uncounted_qps,ended \
	"mlx5_0,1,process,$pid,'=1+1,,4,out_of_buffer,7,ok,,,,root,/,," qp show by pid nonzero
table 'qp map' ifname,port,lqpn,rqpn,type,state,pid,comm,cntn,status,peer,peer_name,$workload \
	"mlx5_0,1,179,*,RC,INIT,$pid,'=1+1,4,ok,,,,,,root,/" qp map
like 'a QP with no counter' "$out" "*mlx5_0,1,180,*,'=1+1,,ok*"
table 'watch' time,interval,ifname,port,netdev,$condition,age,span,$figures \
	'*,mlx5_1,1,lab1p1,ACTIVE,*,out_of_buffer,0,0,,,ok' watch count 2 interval 0.1
is 'has the same columns on every kind of link' "$(awk -F, '{ print NF }' <<<"$out" | sort -u)" 17
table 'qp watch' time,interval,ifname,port,cntn,qp-type,owner,pid,comm,pids,lqpn,age,span,$figures \
	"*,mlx5_0,1,4,,process,$pid,'=1+1,,178 179,*,out_of_buffer,0,0,,,ok" qp watch count 2 interval 0.1
table 'qp watch by pid' \
	time,interval,ifname,port,owner,pid,comm,pids,cntn,uncounted_qps,age,span,$figures,$workload,ended \
	"*,mlx5_0,1,process,$pid,'=1+1,,4,1,*,out_of_buffer,0,0,,,incomplete,,,,root,/," \
	qp watch by pid count 1 interval 0.1
table 'run' time,interval,ifname,port,presence,$condition,span,$figures,own_delta,own_rate,own_status \
	'*,mlx5_0,1,present,*,out_of_buffer,5,*,,,ok,,,' run -- bash -c 'inject 0 179 out_of_buffer 5'
refuses 'a command that changes a device has no CSV' 'cannot print CSV' rdmastat -csv qp unbind all
prints 'and does nothing' '*cntn 4*' rdmastat qp show

replug devs=6 ports=2
for device in {0..5}; do must holdqp "mlx5_$device" 1 rc 2 --also "mlx5_$device/2"; done
must rdmastat qp bind all
must labctl fault mlx5_2 stats
must labctl fault mlx5_4 stats
printf '%s\n' show '-j show all' 'show counters out_of_buffer' '-j qp show' '-csv qp show qp-type RC' \
	'qp map' '-j qp map link mlx5_*/2' >/tmp/reads
run rdmastat -f -b /tmp/reads
fast=$status:$out:$err
like 'failed devices are reported in order' "$err" '*mlx5_2/1*mlx5_2/2*mlx5_4/1*mlx5_4/2*'
for device in {0..5}; do must labctl fault "mlx5_$device" stats-delay $((12 - 2 * device)); done
run rdmastat -f -b /tmp/reads
is 'slow devices give the same bytes, though the last answers first' "$status:$out:$err" "$fast"

for device in {0..5}; do must labctl fault "mlx5_$device" stats-delay 1000; done
rdmastat show link 'mlx5_*/1' >/dev/null 2>&1 &
reader=$!
threads=()
together() {
	threads=("/proc/$reader/task/"*)
	((${#threads[@]} > 5)) || [ ! -e "/proc/$reader/fd/0" ]
}
await together
holds 'after the first, they are read at the same time' "${#threads[@]} > 5"
for device in {0..5}; do must labctl fault "mlx5_$device" clear; done
wait $reader
finish
