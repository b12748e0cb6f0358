#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# locate: from growing errors to their QPs, leaving the device as it was.
# passes: 6.12
# release-passes: asan ib 7.3
# driver: mlx5
# module: devs=3
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/locate.sh

in_job 4711 holdqp mlx5_0 1 rc 300 --name trainer --peer 192.0.2.7,192.0.2.8,192.0.2.9 # 178 to 477
trainer=$out
loader=$(holdqp mlx5_0 1 rc 20 --name loader --peer 2001:db8::8) # 478 to 497
must holdqp mlx5_0 1 rc 1 --state init                            # 498
must labctl kqp-create mlx5_0/1                                   # 499
must holdqp mlx5_1 1 rc 2 --state rts
# One QP is refused. On the quiet link, a bind would be an error.
must labctl fault mlx5_0 bind 179
must labctl fault mlx5_1 bind all

inject 0 200 out_of_buffer 1000000
prints 'old errors are no finding' 'No QP*s error counter grew in 0.1 s.*' rdmastat locate duration 0.1
refuses 'a name that no counter has' "no driver counter's name matches \"nope\"" rdmastat locate counters nope
run rdmastat locate counters out_of_buffer,nope duration 0.1
like 'is noted among others' "$status:$err" '0:*note: *matches "nope"*'

locate_amid '200 packet_seq_err' '200 packet_seq_err' '300 packet_seq_err' '498 packet_seq_err' \
	'179 packet_seq_err' '490 out_of_buffer' '499 local_ack_timeout_err' -- duration 1 counters 'packet_seq_err,out_of_*,local_*'
json 'several culprits at once, each with its process, job, peer and QP' \
	'map([.ifname, .port, .counter, .lqpn, .owner, .pid, .job, .peer] | tojson) | join("\n")' \
	"[\"mlx5_0\",1,\"out_of_buffer\",[490],\"process\",$loader,null,\"2001:db8::8\"]
[\"mlx5_0\",1,\"packet_seq_err\",[200],\"process\",$trainer,\"4711\",\"192.0.2.8\"]
[\"mlx5_0\",1,\"packet_seq_err\",[300],\"process\",$trainer,\"4711\",\"192.0.2.9\"]
[\"mlx5_0\",1,\"packet_seq_err\",[],\"unknown\",null,null,null]
[\"mlx5_0\",1,\"local_ack_timeout_err\",[499],\"kernel\",null,null,null]"
json 'and share' 'map(.share)' '[1,0.4,0.2,0.4,1]'
json 'and why the rest has no QP' 'map(select(.unexplained).note | test("1 that is not in RTS, 1 that the driver would not bind"))' '[true]'
bound 'it leaves nothing behind' ''
refuses 'a link that binds no QP' 'mlx5_1 cannot bind QPs' rdmastat locate link mlx5_1
must labctl fault mlx5_0 clear
mapfile -t many < <(printf '%d packet_seq_err\n' {179..221..3} 180 181 183 184 478)
format='' locate_amid "${many[@]}" -- duration 1 max-counters 250
like 'many culprits are summed' "$out" "*  5% pid $trainer *and 10 more, which -j lists
    0% no visible QP
  Most:  peer 192.0.2.8 (75%), job 4711 (95%), pid $trainer (95%)
  Means: *"
refuses 'not root' CAP_NET_ADMIN as_nobody rdmastat locate link mlx5_0 duration 0.1
refuses 'too few counters' '1 counter cannot hold*raise "max-counters"' rdmastat locate link mlx5_0 max-counters 1

trouble 0 '333 out_of_buffer 1' '250 rx_write_requests 9'
must labctl next-cntn mlx5_0 249
prints 'fewer ids than expected, as text' \
	"mlx5_0/1: out_of_buffer (*/s)
 *% pid $trainer comm trainer job 4711 peer 192.0.2.9 lqpn 333 (* of *)
    0% no visible QP
*  Means: *Cause: *Next: *" rdmastat locate link mlx5_0 duration 0.3
must labctl next-cntn mlx5_0 4

prints 'as CSV' 'ifname,port,lqpn,owner,pid,comm,*,counter,delta,total,share,unexplained,*
mlx5_0,1,333,process,'"$trainer"',trainer,*,out_of_buffer,*' rdmastat -csv locate link mlx5_0 duration 0.3

prints 'a closed pipe' 141 bash -c 'rdmastat locate link mlx5_0 duration 0.3 > >(:); echo $?'
bound 'leaves nothing behind' ''

must rdmastat qp bind link mlx5_0/1 lqpn 478-480
works "a stranger's quiet counter is not in the way" rdmastat -j locate link mlx5_0 duration 0.3
json 'of the search' 'map(.lqpn)' '[[333]]'
trouble 0 '479 out_of_buffer 1'
refuses 'at one that grows it stops' 'stopped at counter 4 of mlx5_0/1*someone else*unbind link mlx5_0/1 cntn 4' \
	rdmastat -j locate link mlx5_0 duration 0.3
json 'with what it knows' 'map([.pid, .lqpn])' "[[$loader,[478,479,480]]]"
bound 'and leaves that counter alone' '4=478,479,480'
must rdmastat qp unbind all

# Half of the errors are those of a QP in INIT, and a reading takes longer than a round.
must holdqp mlx5_2 1 rc 2 --state rts  # 178 and 179
must holdqp mlx5_2 1 rc 1 --state init # 180
must labctl fault mlx5_2 stats-delay 2
trouble 2 '180 out_of_buffer 1' '178 out_of_buffer 1'
works 'slow firmware' rdmastat -j locate link mlx5_2 duration 1
json 'raises no share' '[.[0].lqpn, all(.delta * 2 <= .total + 1)]' '[[178],true]'
must labctl fault mlx5_2 clear
calm

# Errors that stop, and a job that dies of them.
rdmastat -j locate link mlx5_0 duration 1 max-counters 40 >/tmp/found &
locate=$!
await is_watching 499
inject 0 485 out_of_buffer 7
wait $locate
run cat /tmp/found
json 'one burst leaves a group' 'map([.pid, .delta, .share, .peer, (.lqpn | length > 1 and index(485) != null)])' \
	"[[$loader,7,1,\"2001:db8::8\",true]]"

short=$(holdqp mlx5_1 1 rc 2 --name short --peer 192.0.2.5) # 180 and 181
must labctl fault mlx5_1 clear
rdmastat -j locate link mlx5_1 duration 600 >/tmp/found 2>/tmp/said &
locate=$!
await is_watching 181 mlx5_1
inject 1 181 local_ack_timeout_err 12
await_polls mlx5_1
kill -STOP $locate
lab_release "$short"
must labctl next-qpn mlx5_1 180
must holdqp mlx5_1 1 rc 2 --name heir --peer 192.0.2.6
inject 1 181 local_ack_timeout_err 4
kill -CONT $locate
await_polls mlx5_1
must rdmastat qp bind link mlx5_1/1 lqpn 180-181 each
kill -INT $locate
wait $locate
like 'Ctrl-C' "$?:$(</tmp/said)" '1:*interrupted'
run cat /tmp/found
json 'a dead job keeps its errors, and the heir to its QP number gets none' \
	'map([.comm, .lqpn, .peer, .delta])' '[["short",[181],"192.0.2.5",12],[null,[],null,4]]'
bound "the heir keeps its counters, though they have the ids of locate's" '6=180 7=181'
must rdmastat qp unbind all

# One thread's QP, with the number and remote number of its last one, but another peer.
swapper=$(holdqp mlx5_2 1 rc 2 --peer 192.0.2.21,192.0.2.21,192.0.2.22,192.0.2.22) # 181 and 182
must rdmastat qp bind link mlx5_2/1 lqpn 181
# For a QP of its own, the kernel reports a refusal as a lack of ids.
must labctl fault mlx5_2 bind 179
rdmastat -j locate link mlx5_2 duration 600 >/tmp/found 2>/tmp/said &
locate=$!
await is_watching 182 mlx5_2
kill -STOP $locate
holdqp_fewer "$swapper"
must labctl next-qpn mlx5_2 181
holdqp_more "$swapper"
must rdmastat qp bind link mlx5_2/1 lqpn 181
inject 2 181 out_of_buffer 9
kill -CONT $locate
kill -INT $locate
wait $locate
run cat /tmp/found
json "a QP is never given its forerunner's peer" 'map([.lqpn, .peer, .delta])' '[[[181],"unknown",9]]'

rdmastat locate link mlx5_2 duration 600 >/tmp/found 2>/tmp/said &
locate=$!
await is_watching 182 mlx5_2
must lab_card_remove 2
wait $locate
like 'a device that goes ends the search' "$?:$(</tmp/found):$(</tmp/said)" '1::*mlx5_2*removed*'

gate mlx5_0 bind 20
rdmastat locate link mlx5_0 >/dev/null 2>&1 &
locate=$!
held
kill -TERM $locate
release
wait $locate
bound 'nor after a signal while it binds' ''

must rdmastat qp set link mlx5_1/1 auto pid on
auto=$(holdqp mlx5_1 1 rc 2 --state rts) # 182 and 183
trouble 1 '183 out_of_buffer 1'
refuses 'auto mode stops it' 'mlx5_1/1 is in auto mode*auto off' rdmastat -j locate link mlx5_1 duration 0.3
json 'at the process' 'map([.pid, .lqpn])' "[[$auto,[182,183]]]"
prints 'and stays on' '*auto pid on*' rdmastat qp mode link mlx5_1

calm
finish
