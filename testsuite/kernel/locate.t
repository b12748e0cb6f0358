#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# locate: from growing errors to their QPs, leaving the device, and a follower's counts, as they were.
# passes: 6.12
# release-passes: asan ib 7.3
# driver: mlx5
# module: devs=3
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/locate.sh
shorten_kallsyms

trainer=$(in_job 4711 holdqp mlx5_0 1 rc 24 --name trainer --peer 192.0.2.7,192.0.2.8,192.0.2.9) # 178 to 201
loader=$(holdqp mlx5_0 1 rc 12 --name loader --peer 2001:db8::8) # 202 to 213
must holdqp mlx5_0 1 rc 1 --state init                           # 214
must labctl kqp-create mlx5_0/1                                  # 215
must holdqp mlx5_1 1 rc 2 --state rts
# One QP is refused. On the quiet link, a bind would be an error.
must labctl fault mlx5_0 bind 179
must labctl fault mlx5_1 bind all
search=(locate link mlx5_0 duration 0.1)

inject 0 200 out_of_buffer 1000000
prints 'old errors are no finding' 'No QP*s error counter grew in 0.1 s.*' rdmastat locate duration 0.1
refuses 'a name that no counter has' "no driver counter's name matches \"nope\"" rdmastat locate counters nope
run rdmastat locate counters out_of_buffer,nope duration 0.1
like 'is noted among others' "$status:$err" '0:*note: *matches "nope"*'

works 'it works' amid '0 200 packet_seq_err' '0 200 packet_seq_err' '0 189 packet_seq_err' \
	'0 214 packet_seq_err' '0 179 packet_seq_err' '0 210 out_of_buffer' '0 215 local_ack_timeout_err' \
	-- rdmastat -j locate duration 0.1 counters 'packet_seq_err,out_of_*,local_*'
json 'several culprits at once, each with its process, job, peer, QP and share' \
	'map([.ifname, .port, .counter, .lqpn, .owner, .pid, .job, .peer, .share] | tojson) | join("\n")' \
	"[\"mlx5_0\",1,\"out_of_buffer\",[210],\"process\",$loader,null,\"2001:db8::8\",1]
[\"mlx5_0\",1,\"packet_seq_err\",[200],\"process\",$trainer,\"4711\",\"192.0.2.8\",0.4]
[\"mlx5_0\",1,\"packet_seq_err\",[189],\"process\",$trainer,\"4711\",\"192.0.2.9\",0.2]
[\"mlx5_0\",1,\"packet_seq_err\",[],\"unknown\",null,null,null,0.4]
[\"mlx5_0\",1,\"local_ack_timeout_err\",[215],\"kernel\",null,null,null,1]"
like 'and why the rest has no QP' "$out" '*"unexplained":true,"note":"*1 that is not in RTS, 1 that the driver would not bind*'
bound 'it leaves nothing behind' ''
refuses 'a link that binds no QP' 'mlx5_1 cannot bind QPs' rdmastat locate link mlx5_1
must labctl fault mlx5_0 clear
must labctl fault mlx5_1 clear
refuses 'not root' CAP_NET_ADMIN as_nobody rdmastat "${search[@]}"
refuses 'too few counters' '1 counter cannot hold*raise "max-counters"' rdmastat "${search[@]}" max-counters 1

trouble=(amid '0 189 out_of_buffer' '0 190 rx_write_requests' --)
must labctl next-cntn mlx5_0 249
prints 'fewer ids than expected, as text' \
	"mlx5_0/1: out_of_buffer (*/s)
  100% pid $trainer comm trainer job 4711 peer 192.0.2.9 lqpn 189 (* of *)
    0% no visible QP
  Means: *Cause: *Next: *" "${trouble[@]}" rdmastat "${search[@]}"
must labctl next-cntn mlx5_0 4

run "${trouble[@]}" bash -c 'exec "$@" > >(:)' - rdmastat "${search[@]}"
is 'a closed pipe' "$status:$err" 141:
bound 'leaves nothing behind' ''

must rdmastat qp bind link mlx5_0/1 lqpn 202-204
prints "a stranger's quiet counter is not in the way; as CSV" \
	'ifname,port,lqpn,owner,pid,comm,*,counter,delta,total,share,unexplained,*
mlx5_0,1,189,process,'"$trainer"',trainer,*,out_of_buffer,*' "${trouble[@]}" rdmastat -csv "${search[@]}"
unlike 'and is no culprit' "$out" $'*\n*\n*'
refuses 'at one that grows it stops' 'stopped at counter 4 of mlx5_0/1*someone else*unbind link mlx5_0/1 cntn 4' \
	amid '0 203 out_of_buffer' -- rdmastat -j "${search[@]}"
json 'with what it knows' 'map([.pid, .lqpn])' "[[$loader,[202,203,204]]]"
bound 'and leaves that counter alone' '4=202,203,204'
must rdmastat qp unbind all

# Errors that stop, and a job that dies of them.
start_locate 215 mlx5_0 duration 0.1
inject 0 205 out_of_buffer 7
run end_locate
json 'one burst leaves a group' 'map([.pid, .delta, .share, .peer, (.lqpn | length > 1 and index(205) != null)])' \
	"[[$loader,7,1,\"2001:db8::8\",true]]"

short=$(holdqp mlx5_1 1 rc 2 --name short --peer 192.0.2.5) # 180 and 181
start_locate 181 mlx5_1 duration 600
inject 1 181 local_ack_timeout_err 12
let_poll mlx5_1
lab_release "$short"
must labctl next-qpn mlx5_1 180
must holdqp mlx5_1 1 rc 2 --name heir --peer 192.0.2.6
inject 1 181 local_ack_timeout_err 4
let_poll mlx5_1
must rdmastat qp bind link mlx5_1/1 lqpn 180-181 each
refuses 'Ctrl-C' interrupted end_locate INT
json 'a dead job keeps its errors, and the heir to its QP number gets none' \
	'map([.comm, .lqpn, .peer, .delta])' '[["short",[181],"192.0.2.5",12],[null,[],null,4]]'
bound "the heir keeps its counters, though they have the ids of locate's" '6=180 7=181'
must rdmastat qp unbind all

# One thread's QP, with the number and remote number of its last one, but another peer.
must holdqp mlx5_2 1 rc 2 --state rts                                              # 178 and 179
swapper=$(holdqp mlx5_2 1 rc 2 --peer 192.0.2.21,192.0.2.21,192.0.2.22,192.0.2.22) # 180 and 181
must rdmastat qp bind link mlx5_2/1 lqpn 180
# For a QP of its own, the kernel reports a refusal as a lack of ids.
must labctl fault mlx5_2 bind 179
start_locate 181 mlx5_2 duration 600
holdqp_fewer "$swapper"
must labctl next-qpn mlx5_2 180
holdqp_more "$swapper"
must rdmastat qp bind link mlx5_2/1 lqpn 180
inject 2 180 out_of_buffer 9
run end_locate INT
json "a QP is never given its forerunner's peer" 'map([.lqpn, .peer, .delta])' '[[[180],"unknown",9]]'

start_locate 181 mlx5_2 duration 600
must lab_card_remove 2
run end_locate
like 'a device that goes ends the search' "$status:$out:$err" '1:\[\]:*mlx5_2*removed*'

gate mlx5_0 bind 20
rdmastat locate link mlx5_0 >/dev/null 2>&1 &
held
kill -TERM $!
release
wait $!
bound 'nor after a signal while it binds' ''

must rdmastat qp set link mlx5_1/1 auto pid on
auto=$(holdqp mlx5_1 1 rc 2 --state rts) # 182 and 183
refuses 'auto mode stops it' 'mlx5_1/1 is in auto mode*auto off' \
	amid '1 183 out_of_buffer' -- rdmastat -j locate link mlx5_1 duration 0.1
json 'at the process' 'map([.pid, .lqpn])' "[[$auto,[182,183]]]"
prints 'and stays on' '*auto pid on*' rdmastat qp mode link mlx5_1
lab_release "$auto" "$loader"

# Beside "qp follow", which keeps every count.
loader=$(in_job 4712 holdqp mlx5_0 1 rc 3 --name loader --peer 192.0.2.9) # 216 to 218
free=$(holdqp mlx5_0 1 rc 3 --state rts)                                  # 219 to 221
follow link mlx5_0 pid "$trainer,$loader" linger 600
await kernel_has '[4,25]'
list_members() { /usr/bin/rdma statistic qp show | grep -oE 'cntn [0-9]+|<.*>'; }
before=$(list_members)
as_before() { [ "$(list_members)" = "$before" ]; }
counts() { run rdmastat -j qp show by job && json "$1" 'map(select(.job) | [.job, .out_of_buffer])' "$2"; }

inject 0 190 out_of_buffer 1000
beats=0
works 'it works beside a follower' amid '0 190 out_of_buffer' '0 217 out_of_buffer' '0 220 packet_seq_err' \
	-- rdmastat -j "${search[@]}" max-counters 12
json 'it finds followed QPs and free ones, with their shares' 'map([.lqpn, .pid, .job, .share]) | sort' \
	"[[[190],$trainer,\"4711\",0.5],[[217],$loader,\"4712\",0.5],[[220],$free,null,1]]"
is 'every QP is back on its counter' "$(list_members)" "$before"
counts 'and each job has all its errors' "[[\"4711\",$((1000 + beats))],[\"4712\",$beats]]"

# borrow QPN: leaves locate stopped in its second round, in which it has borrowed the QP.
borrow() {
	start_locate 220 mlx5_0 duration 0.1 max-counters 6
	is_bound "$1"
	local own=$set
	inject 0 "$1" out_of_buffer 5
	resume
	must pause_when has_left "$1" "$own"
}
has_left() { is_bound "$1" && ((set != $2)); }

borrow 190
inject 0 190 out_of_buffer 20
disown $locate
lab_release $locate
await as_before
counts 'after kill -9 too' "[[\"4711\",$((1025 + beats))],[\"4712\",$beats]]"

borrow 217
inject 0 217 out_of_buffer 70
lab_release "$loader"
run end_locate
json 'a job that dies in a round is named' 'map([.lqpn, .comm, .job, .peer, .delta])' '[[[217],"loader","4712","192.0.2.9",70]]'
counts 'and keeps its last errors' "[[\"4711\",$((1025 + beats))],[\"4712\",$((75 + beats))]]"
refuses 'a followed counter takes no other QP' 'belongs to "qp follow"' rdmastat qp bind link mlx5_0/1 lqpn 219 cntn 4
lab_release "$trainer"
unfollow

start_locate 220 mlx5_0 duration 600
follow link mlx5_0 pid "$free"
run end_locate TERM
run rdmastat -j qp show
json 'a follower that starts meanwhile gets its QPs as soon as they are free' 'map(.lqpn)' '[[219,220,221]]'
unfollow
finish
