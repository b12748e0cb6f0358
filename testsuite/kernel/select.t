#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Choosing QPs by process, name and cgroup, and the views by process.
. testsuite/tap.sh

# groups NAME WANTED: each counter as DEV/PORT=NUMBER_OF_QPS.
groups() {
	run rdmastat -j qp show
	json "$1" 'map("\(.ifname[5:])/\(.port)=\(.lqpn | length)") | join(" ")' "$2"
}
notes() { run "${@:3}" && like "$1" "$status:$err" "0:*$2*"; }

job=$(holdqp mlx5_0 1 rc 4 --threads 2 --name trainer --also mlx5_0/2 --also mlx5_1/1)
peer=$(holdqp mlx5_0 1 ud 2 --name a-very-long-nam)
orphans=$(holdqp mlx5_0 1 rc 1 --orphan)
must holdqp mlx5_0 1 rc 1 --state reset
must labctl kqp-create mlx5_0/1

run rdmastat -j qp map link mlx5_0
json 'map gives the process, not the thread' \
	'map("\(.port) \(.type) \(.state) \(.pid) \(.comm) \(.cntn)") | unique | length' 6
json 'with its name' "map(select(.pid == $job) | .comm) | [length, unique]" '[8,["trainer"]]'
json 'a QP with no owner, one with no port, and one of the kernel' \
	'.[-3:] | map([.port, .state, (.pid | type), .comm])' \
	'[[1,"INIT","null",null],[null,"RESET","number","holdqp"],[1,"RTS","null","labctl"]]'

works 'pid covers all threads, on every link' rdmastat qp bind pid "$job"
groups 'with one counter for each port' '0/1=4 0/2=4 1/1=4'
holdqp_more "$job"
notes 'again, it takes only the new QPs' 'bound 12 QPs; skipped 12 already bound' rdmastat qp bind pid "$job"
notes 'all' 'bound 3 QPs; skipped 24 already bound, 1 not on a port yet' rdmastat qp bind all
groups 'groups by process, and leaves out the kernel' '0/1=4 0/1=4 0/1=2 0/1=1 0/2=4 0/2=4 1/1=4 1/1=4'

run rdmastat -j qp map link mlx5_0/1 pid "$job"
read -r first last < <(jq -r '"\(.[0].lqpn) \(.[-1].lqpn)"' <<<"$out")
inject 0 "$first" out_of_buffer 4000000000
inject 0 "$last" out_of_buffer 4000000001
run rdmastat -j qp show link mlx5_0/1 by pid
json 'by pid sums past 32 bits, and unknown owners have a row' \
	'map([.owner, .pid, .comm, .cntn, .out_of_buffer])' \
	"[[\"process\",$job,\"trainer\",[4,6],8000000001],[\"process\",$peer,\"a-very-long-nam\",[8],0],[\"unknown\",null,null,[9],0]]"
prints 'as text' "link mlx5_0/1 pid $job comm trainer cntn 4,6 out_of_buffer 8000000001 " \
	rdmastat qp show by pid nonzero
prints 'map as text' "link mlx5_0/1 lqpn $first rqpn 0 type RC state INIT pid $job comm trainer cntn 4 " \
	rdmastat qp map link mlx5_0/1 lqpn "$first"
run rdmastat -j qp map dev mlx5_0 cntn 8-9
json 'map by counter' 'map(.cntn)' '[8,8,9]'

works 'unbind by a name longer than the kernel keeps' rdmastat qp unbind comm a-very-long-name-indeed
works 'bind to an existing counter' rdmastat qp bind link mlx5_0/1 pid "$peer" cntn 6
run rdmastat -j qp show link mlx5_0/1 by pid pid "$job"
json 'a shared counter is credited to neither process' 'map([.owner, .pid, .pids, .cntn, .out_of_buffer])' \
	"[[\"process\",$job,null,[4],4000000000],[\"shared\",null,[$job,$peer],[6],4000000001]]"
works "unbind takes only the process's own QPs" rdmastat qp unbind pid "$job"
groups 'off a shared counter' '0/1=2 0/1=1'
notes 'nothing to unbind is no failure' "no bound QP matches \"pid $job\"" rdmastat qp unbind pid "$job"
must rdmastat qp bind link mlx5_0/1 lqpn 190
works 'unbind all' rdmastat qp unbind all
groups "leaves the kernel's counter" '0/1=1'
prints 'which has a row of its own' 'link mlx5_0/1 comm \[labctl\] cntn *' rdmastat qp show by pid
must rdmastat qp unbind link mlx5_0/1 lqpn 190

refuses 'a process with no QPs' 'no QP matches "pid 1"' rdmastat qp bind pid 1
refuses 'a name with none' 'no QP matches "comm train"' rdmastat qp bind comm train
works 'qp-type and each' rdmastat qp bind link mlx5_0/1 all qp-type UD each
groups 'give each UD QP a counter' '0/1=1 0/1=1'
must rdmastat qp unbind all

mkdir -p /sys/fs/cgroup/slurm/{job_1/step_0,job_12}
echo "$job" >/sys/fs/cgroup/slurm/job_1/step_0/cgroup.procs
echo "$peer" >/sys/fs/cgroup/slurm/job_12/cgroup.procs
works 'cgroup' rdmastat qp bind link mlx5_0/1 cgroup /slurm/job_1
groups 'takes what is below it, and not job_12' '0/1=8'
works 'by its folder too' rdmastat qp unbind cgroup /sys/fs/cgroup/slurm/job_1/
groups 'for unbind as well' ''

must rdmastat qp set link mlx5_1/1 auto pid on
refuses 'auto mode on one of the links' 'mlx5_1/1 is in auto mode' rdmastat qp bind pid "$job"
groups 'changes nothing on the others' ''
lab_release "$job" "$peer" "$orphans"
auto=$(holdqp mlx5_1 1 rc 4 --threads 2 --name server)
run rdmastat -j qp show pid "$auto"
json 'plain show keeps the threads that auto mode groups by' "map([.comm, .pid == $auto])" \
	'[["worker-0",false],["worker-1",false]]'
tally qp_queries
run rdmastat -j qp show by pid
json 'by pid joins them' 'map([.pid, .comm, .cntn])' "[[$auto,\"server\",[4,5]]]"
tally qp_queries
is 'without querying a QP' "$tally" 0

must labctl plug efa ports=1
both=$(holdqp mlx5_2 1 rc 2 --also efa_0/1)
notes 'a device that cannot bind is skipped' 'bound 2 QPs; skipped 2 on a device that cannot bind' \
	rdmastat qp bind pid "$both"
must labctl fault mlx5_2 qp-query all
refuses 'a failed QP query is named' 'cannot query the QPs of mlx5_2/1' rdmastat -j qp map
json 'and hides no other device' 'map(.ifname) | unique' '["efa_0","mlx5_0","mlx5_1"]'
finish
