#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The other end of QPs: from mlx5's QP context, and from rdma_cm on Soft-RoCE.
# module: devs=1 ports=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/ticks.sh

# Names come from this file alone.
printf '192.0.2.7 node7\n2001:db8::8 node8\n' >/tmp/hosts
echo 'hosts: files' >/tmp/nsswitch.conf
must mount --bind /tmp/hosts /etc/hosts
must mount --bind /tmp/nsswitch.conf /etc/nsswitch.conf

must labctl plug mlx5-ib
job=$(holdqp mlx5_0 1 rc 4 --peer 192.0.2.7,2001:db8::8) # 178 to 181
must holdqp mlx5_0 1 uc 1 --peer 192.0.2.7               # 182
must holdqp mlx5_0 1 ud 1 --state rts                    # 183
late=$(holdqp mlx5_0 1 rc 1 --state init --peer 192.0.2.9) # 184
must holdqp mlx5_1 1 rc 2 --peer lid:27,fe80::2:c903:1:2

peers() { run rdmastat -j qp map "${@:3}" && json "$1" 'map(.peer // "-") | join(" ")' "$2"; }
all='192.0.2.7 2001:db8::8 192.0.2.7 2001:db8::8 192.0.2.7 - - lid:27 fe80::2:c903:1:2'
peers 'IPv4, IPv6, LID and GID; none for UD and INIT' "$all"
tally context_queries
is 'at one command for each connected QP' "$tally" 7
must labctl context mlx5_0 bare
must labctl context mlx5_1 bare
peers 'the other framing' "$all"
must labctl context mlx5_1 garbage
peers 'garbage is unknown' 'unknown unknown' link mlx5_1
must labctl context mlx5_1 off
run rdmastat qp map link mlx5_1 peer 27
like 'the filter says what it cannot know' "$status:$out:$err" '0::*may lack some*2 QPs of mlx5_1 is unknown*firmware cannot be asked*'
must labctl context mlx5_1 wrapped
must labctl fault mlx5_0 qp-context 179
peers 'a refusal for one QP costs no other its peer' '192.0.2.7 unknown 192.0.2.7 2001:db8::8' link mlx5_0 lqpn 178-181
run rdmastat qp map link mlx5_0 peer 192.0.2.7
like 'and is not held against the device' "$err" '*1 QP of mlx5_0 is unknown*could not be confirmed*'
must labctl fault mlx5_0 qp-context 178
peers 'also if it is the first' 'unknown 2001:db8::8 192.0.2.7 2001:db8::8' link mlx5_0 lqpn 178-181
must labctl fault mlx5_0 qp-context all
tally context_queries
run rdmastat qp map link mlx5_0 peer 192.0.2.7
tally context_queries
like 'a device that refuses three is asked no more' "$tally:$err" '3:*5 QPs of mlx5_0 is unknown*cannot be asked*'
must labctl fault mlx5_0 clear
run as_nobody rdmastat qp map link mlx5_0 lqpn 178
like 'unknown without privilege, quietly' "$status:$err:$out" '0::*cntn none peer unknown *'

lqpns() { run rdmastat -j qp map "${@:3}" && json "$1" 'map(.lqpn)' "$2"; }
lqpns 'peer, spelt as in sysfs' '[178,180,182]' peer 0000:0000:0000:0000:0000:ffff:c000:0207
lqpns 'peer, a LID' '[178]' peer 0x1b
tally context_queries
lqpns 'rqpn' '[179,180]' link mlx5_0 rqpn 1179-1180,0
tally context_queries
is 'asks only for those peers' "$tally" 2
refuses 'a name needs -resolve' '"node7" is not*only with -resolve' rdmastat qp map peer node7
refuses 'half an address is no name' '"10.1" is not*192.0.2.7' rdmastat -resolve qp map peer 10.1
refuses 'an unknown name' 'cannot look up "node9"' rdmastat -resolve qp map peer node9
prints '-resolve, both ways' '*lqpn 179 *peer 2001:db8::8 peer_name node8 *lqpn 181 *' rdmastat -resolve qp map peer node8

refuses 'bind by job' 'by pid or by peer, not by job' rdmastat qp bind all by job
refuses 'bind by peer, each' 'each*by' rdmastat qp bind all by peer each
run rdmastat -je qp bind link mlx5_0 all by peer
json 'bind by peer: a counter for each process and peer' 'map([.peer, .lqpn])' \
	'[["192.0.2.7",[178,180]],["2001:db8::8",[179,181]],["192.0.2.7",[182]],[null,[183]],[null,[184]]]'

must labctl kqp-create mlx5_1/1 # 180
prints 'bind kernel' 'link mlx5_1/1 cntn 4 lqpn 180' rdmastat -e qp bind kernel
refuses 'bind a job that has no QP' 'no QP matches "job 1"' rdmastat qp bind job 1
prints 'bind user' 'link mlx5_1/1 cntn 5 lqpn 178,179' rdmastat -e qp bind link mlx5_1 user root qp-type rc

must labctl address mlx5_1/1 192.0.2.30 lid:27
prints "a link's own addresses are spelt as peers are" '*"192.0.2.30"*"fe80::200:0:1:1"*"lid:27"*' rdmastat export link mlx5_1

# The live source, which remembers peers.
rdmastat -j qp watch link mlx5_0 by peer interval 0.2 >/tmp/watch &
watcher=$!
await grep -q 2001:db8::8 /tmp/watch
inject 0 179 packet_seq_err 5
await grep -q '"packet_seq_err":5,' /tmp/watch
lab_signal_holder HUP "$late"
await grep -q 192.0.2.9 /tmp/watch
pass 'a QP that connects later gets its peer'
# One thread's QP, with the number, remote number and counter of its last one, but another peer.
swapper=$(holdqp mlx5_0 1 rc 1 --peer 192.0.2.21,192.0.2.22,192.0.2.22,192.0.2.22) # 185
must rdmastat qp bind link mlx5_0/1 lqpn 185
await grep -q 192.0.2.21 /tmp/watch
pause $watcher
holdqp_more "$swapper"
holdqp_fewer "$swapper"
must labctl next-qpn mlx5_0 185
holdqp_more "$swapper"
holdqp_fewer "$swapper"
must rdmastat qp bind link mlx5_0/1 lqpn 185
inject 0 185 packet_seq_err 100
kill -CONT $watcher
await grep -q 192.0.2.22 /tmp/watch
inject 0 185 packet_seq_err 3
await grep -q '"packet_seq_err":3,' /tmp/watch
kill -INT $watcher
wait $watcher
run cat /tmp/watch
json 'errors go to their peer, and never to the last one that a QP number had' \
	'[$all[][] | select(.delta.packet_seq_err > 0 and .peer != null) | [.peer, .delta.packet_seq_err]] | map(select(.[1] < 100 or .[0] == "192.0.2.21"))' \
	'[["2001:db8::8",5],["192.0.2.22",3]]'
tally context_queries
must rdmastat qp watch link mlx5_0 by peer interval 0.05 count 5
tally context_queries
is 'a quiet QP is asked about once' "$tally" 7

must rdmastat record link mlx5_0 interval 0.1 count 2 output /tmp/peers.rec
run rdmastat -j report read /tmp/peers.rec pid "$job"
json "a recording holds a process's peers" 'map(.peers)' '[["192.0.2.7","2001:db8::8"]]'
prints 'and so do the metrics' \
	"*rdma_process_peer_info{*pid=\"$job\",*peer=\"2001:db8::8\"} 1*" rdmastat export link mlx5_0
like 'with the errors of each peer' "$out" $'*\nrdma_peer_packet_seq_err_total{*peer="2001:db8::8"} 5\n*'
works 'a view without privilege' as_nobody rdmastat qp watch by peer interval 0.01 count 1
lab_release "$job"

must lab_modprobe rdma_rxe dummy rdma_ucm
must ip -batch - <<<$'link add d0 type dummy\nlink set d0 up\naddress add 192.0.2.1/24 dev d0\naddress add 192.0.2.7/24 dev d0'
must /usr/bin/rdma link add rxe0 type rxe netdev d0
rping -s -a 192.0.2.7 >/dev/null 2>&1 &
server=$!
listens() { [[ $(/usr/bin/rdma resource show cm_id) == *LISTEN* ]]; }
await listens
rping -c -a 192.0.2.7 -I 192.0.2.1 >/dev/null 2>&1 &
client=$!
connected() { [[ $(/usr/bin/rdma resource show qp link rxe0/1) == *'RC state RTS'*'RC state RTS'* ]]; }
await connected
kill -STOP $client
run as_nobody rdmastat -j -resolve qp map link rxe0 qp-type rc
json 'rdma_cm tells both ends, to anyone' 'sort_by(.pid) | map([.pid, .peer, .peer_name])' \
	"[[$server,\"192.0.2.1\",null],[$client,\"192.0.2.7\",\"node7\"]]"
prints "RoCE's GID table" '*"192.0.2.1"*"192.0.2.7"*' rdmastat export link rxe0
refuses 'the management QP is never bound' 'no QP matches "kernel"' rdmastat qp bind link rxe0 kernel
disown $client $server
lab_release $client $server
finish
