#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# locate: from growing errors to their QPs, leaving the device as it was.
# module: devs=2 ports=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/locate.sh

in_job 4711 holdqp mlx5_0 1 rc 300 --name trainer --peer 192.0.2.7,192.0.2.8,192.0.2.9 # 178 to 477
trainer=$out
loader=$(holdqp mlx5_0 1 rc 20 --name loader --peer 2001:db8::8) # 478 to 497
must holdqp mlx5_0 1 rc 1 --state init                            # 498
must labctl kqp-create mlx5_0/1                                   # 499
must holdqp mlx5_1 1 rc 2 --state rts
# A bind of the QP in INIT, or on the quiet link, would fail.
must labctl fault mlx5_0 bind 498
must labctl fault mlx5_1 bind all

inject 0 200 out_of_buffer 1000000
prints 'old errors are no finding' 'No QP*s error counter grew in 0.1 s.*' rdmastat locate duration 0.1
refuses 'a name that no counter has' "no driver counter's name matches \"nope\"" rdmastat locate counters nope

trouble 0 '200 packet_seq_err 6' '300 packet_seq_err 2' '498 packet_seq_err 2' '490 out_of_buffer 1' \
	'499 local_ack_timeout_err 1'
works 'several culprits at once' rdmastat -j locate duration 1 counters 'packet_seq_err,out_of_*,local_*'
json 'each with its process, job, peer and QP' \
	'map([.ifname, .port, .counter, .lqpn, .owner, .pid, .job, .peer] | tojson) | join("\n")' \
	"[\"mlx5_0\",1,\"out_of_buffer\",[490],\"process\",$loader,null,\"2001:db8::8\"]
[\"mlx5_0\",1,\"packet_seq_err\",[200],\"process\",$trainer,\"4711\",\"192.0.2.8\"]
[\"mlx5_0\",1,\"packet_seq_err\",[300],\"process\",$trainer,\"4711\",\"192.0.2.9\"]
[\"mlx5_0\",1,\"packet_seq_err\",[],\"unknown\",null,null,null]
[\"mlx5_0\",1,\"local_ack_timeout_err\",[499],\"kernel\",null,null,null]"
json 'and share' '[.[1].share > .[2].share, .[1].share < 0.9, .[1].delta % 6, .[3].unexplained, (.[3].note | test("1 that is not in RTS"))]' \
	'[true,true,0,true,true]'
as_found 'it leaves nothing behind' ''
refuses 'not root' CAP_NET_ADMIN as_nobody rdmastat locate link mlx5_0 duration 0.1
refuses 'too few counters' '1 counter cannot hold*raise "max-counters"' rdmastat locate link mlx5_0 max-counters 1

trouble 0 '333 out_of_buffer 1' '250 rx_write_requests 9'
must labctl next-cntn mlx5_0 249
prints 'fewer ids than expected, as text' \
	"mlx5_0/1: out_of_buffer (*/s)
  100% pid $trainer comm trainer job 4711 peer 192.0.2.9 lqpn 333 (* of *)
    0% no visible QP
  Means: *Cause: *Next: *" rdmastat locate link mlx5_0 duration 0.3
must labctl next-cntn mlx5_0 4

must rdmastat qp bind link mlx5_0/1 lqpn 478-480
works "a stranger's quiet counter is not in the way" rdmastat -j locate link mlx5_0 duration 0.3
json 'of the search' 'map(.lqpn)' '[[333]]'
trouble 0 '479 out_of_buffer 1'
refuses 'at one that grows it stops' 'stopped at counter 4 of mlx5_0/1*someone else*unbind link mlx5_0/1 cntn 4' \
	rdmastat -j locate link mlx5_0 duration 0.3
json 'with what it knows' 'map([.pid, .lqpn])' "[[$loader,[478,479,480]]]"
as_found 'and leaves that counter alone' '4=478,479,480'
must rdmastat qp unbind all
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
await_polls
lab_release "$short"
must labctl next-qpn mlx5_1 180
must holdqp mlx5_1 1 rc 2 --name heir --peer 192.0.2.6
inject 1 181 local_ack_timeout_err 4
kill -INT $locate
wait $locate
like 'Ctrl-C' "$?:$(</tmp/said)" '1:*interrupted'
run cat /tmp/found
json 'a dead job keeps its errors, and the heir to its QP number gets none' \
	'map([.comm, .lqpn, .peer, .delta])' '[["short",[181],"192.0.2.5",12],[null,[],null,4]]'
as_found 'and nothing stays bound' ''

must labctl fault mlx5_0 bind-delay 20
rdmastat locate link mlx5_0 >/dev/null 2>&1 &
locate=$!
await has_counters
kill -TERM $locate
wait $locate
as_found 'nor after a signal while it binds' ''
must labctl fault mlx5_0 clear

must rdmastat qp set link mlx5_1/1 auto pid on
auto=$(holdqp mlx5_1 1 rc 2 --state rts) # 182 and 183
trouble 1 '183 out_of_buffer 1'
refuses 'auto mode stops it' 'mlx5_1/1 is in auto mode*auto off' rdmastat -j locate link mlx5_1 duration 0.3
json 'at the process' 'map([.pid, .lqpn])' "[[$auto,[182,183]]]"
prints 'and stays on' '*auto pid on*' rdmastat qp mode link mlx5_1

calm
must labctl plug ionic
must holdqp ionic_0 1 rc 12 --state rts
inject ionic_0 179 resp_rx_outof_buf 1000000
trouble ionic_0 '185 resp_rx_outof_buf 1'
run rdmastat -j locate link ionic_0 duration 0.3 max-counters 4
json "on ionic, a QP's past is not growth, and the rest is unknown" 'map([.lqpn, .share])' '[[[185],1],[[],null]]'
calm
finish
