#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# locate beside "qp follow", which keeps every count; and on a link with thousands of QPs.
# driver: mlx5
# module: devs=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/locate.sh

in_job 4711 holdqp mlx5_0 1 rc 40 --name trainer --peer 192.0.2.7,192.0.2.8 # 178 to 217
trainer=$out
in_job 4712 holdqp mlx5_0 1 rc 3 --name loader --peer 192.0.2.9 # 218 to 220
loader=$out
free=$(holdqp mlx5_0 1 rc 3 --state rts) # 221 to 223
rdmastat qp follow link mlx5_0 pid "$trainer,$loader" linger 600 &
follower=$!
followed() { run rdmastat -j qp show && [[ $out == *217\]* && $out == *220\]* ]]; }
await followed
before=$(jq -c 'map([.cntn, .lqpn])' <<<"$out")
as_before() { run rdmastat -j qp show && [ "$(jq -c 'map([.cntn, .lqpn])' <<<"$out")" = "$before" ]; }
counts() { run rdmastat -j qp show by job && json "$1" 'map(select(.job) | [.job, .out_of_buffer])' "$2"; }

inject 0 190 out_of_buffer 1000
locate_amid '190 out_of_buffer' '219 out_of_buffer' '222 packet_seq_err' -- duration 0.5 max-counters 12
json 'it finds followed QPs and free ones' 'map([.lqpn, .pid, .job]) | sort' \
	"[[[190],$trainer,\"4711\"],[[219],$loader,\"4712\"],[[222],$free,null]]"
json 'with their shares' 'map(.share)' '[0.5,0.5,1]'
works 'every QP is back on its counter' as_before
counts 'and each job has all its errors' "[[\"4711\",$((1000 + beats))],[\"4712\",$beats]]"

# Takes locate to its second round, in which it has borrowed the QPs.
borrow() {
	rdmastat -j locate link mlx5_0 duration 3 max-counters 64 >/tmp/found 2>/tmp/said &
	locate=$!
	await is_watching 222
	inject 0 "$1" out_of_buffer 5
	await is_alone "$1"
}
is_alone() { [[ $(/usr/bin/rdma statistic qp show) =~ \<($1,[0-9]+|[0-9]+,$1)\> ]] && is_asleep; }

borrow 190
inject 0 190 out_of_buffer 20
disown $locate
lab_release $locate
await as_before
counts 'after kill -9 too' "[[\"4711\",$((1025 + beats))],[\"4712\",$beats]]"

borrow 219
inject 0 219 out_of_buffer 70
lab_release "$loader"
wait $locate
run cat /tmp/found
json 'a job that dies in a round is named' 'map([.lqpn, .comm, .job, .peer, .delta])' '[[[219],"loader","4712","192.0.2.9",70]]'
counts 'and keeps its last errors' "[[\"4711\",$((1025 + beats))],[\"4712\",$((75 + beats))]]"
refuses 'a followed counter takes no other QP' 'belongs to "qp follow"' \
	rdmastat qp bind link mlx5_0/1 lqpn 221 cntn "$(jq '.[0][0]' <<<"$before")"
kill $follower
wait $follower

rdmastat locate link mlx5_0 duration 600 >/dev/null 2>&1 &
locate=$!
await is_watching 222
rdmastat qp follow link mlx5_0 pid "$free" &
follower=$!
is_idle() { compgen -G '/run/rdmastat/*/.*.socket' >/dev/null && locate=$follower is_asleep; }
await is_idle
kill $locate
wait $locate
run rdmastat -j qp show
json 'a follower that starts meanwhile gets its QPs as soon as they are free' 'map(.lqpn)' '[[221,222,223]]'
kill $follower
wait $follower

replug devs=1
big=$(holdqp mlx5_0 1 rc 3000 --peer 192.0.2.7,192.0.2.8,192.0.2.9)
churner=$(holdqp mlx5_0 1 rc 3 --state rts --churn=300)
locate_amid '178 out_of_buffer' '1500 out_of_buffer' '3177 out_of_buffer' '3177 out_of_buffer' \
	'2000 req_cqe_error' '2000 req_cqe_flush_error' '2001 rx_write_requests' -- duration 1
json 'among 3,000 QPs, while others come and go; traffic and flushes are no errors' 'map([.lqpn, .pid, .share])' \
	"[[[3177],$big,0.5],[[178],$big,0.25],[[1500],$big,0.25]]"
lab_release "$churner"
bound 'and leaves nothing' ''
finish
