#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# On a kernel that lacks the fix for CVE-2026-92512, nothing unbinds QPs unasked, and nothing that
# lists QPs crashes it.
# passes: 6.1
# driver: mlx5
# module: devs=1
. testsuite/kernel/export.sh
. testsuite/kernel/locate.sh
. testsuite/kernel/ticks.sh
shorten_kallsyms

is 'this kernel lacks the fix' "$(grep -c rdma_restrack_begin_del /proc/kallsyms)" 0

# An unbind in RTS is the firmware's RTS2RTS_QP.
pid=$(holdqp mlx5_0 1 rc 2 --state rts)
follow all
await kernel_has '[3]'
inject 0 178 out_of_buffer 5
fw_tally
run amid '0 178 packet_seq_err' -- rdmastat locate duration 0.1
like 'locate names the followed process, and stops there' "$status:$out:$err" \
	"1:*pid $pid *among lqpn*:*this kernel can crash*\"unsafe\"*"
refuses 'auto mode does not make the follower unbind' 'this kernel can crash' \
	rdmastat qp set link mlx5_0/1 auto pid on
unfollow
like 'a follower that stops says what it leaves' "$status:$err" '0:*QPs of mlx5_0/1 stay bound*'
fw_tally 'mlx5_0 RTS2RTS_QP'
is 'none of them has unbound a QP' "$tally $(kernel_counters)" '0 [2]'
follow all unsafe
await kernel_has '[3]'
run rdmastat -j qp show by pid
json 'the next follower takes the counter over' 'map(.out_of_buffer)' '[5]'
unfollow
is 'and with "unsafe" takes it down' "$status:$err:$(kernel_counters)" '0::[]'
lab_release "$pid"

# shellcheck disable=SC2016
run rdmastat run bind -- bash -c '. testsuite/kernel/follow.sh
	pid=$(holdqp mlx5_0 1 rc 1 --state rts); qp=$(first_qp $pid)
	until is_bound $qp; do lab_sleep 0.05; done; lab_release $pid'
unlike 'run bind has nothing to leave when its QPs have ended' "$err" '*stay bound*'
is 'and its counter is gone' "$status:$(kernel_counters):$(find /run/rdmastat -mindepth 1)" '0:[]:'

job=$(holdqp mlx5_0 1 rc 4 --state rts)
portless=$(holdqp mlx5_0 1 rc 1 --state reset)
rdmastat -j qp watch by pid interval 0.1 >/tmp/watch 2>/tmp/watch.err &
watcher=$!
await file_has /tmp/watch '"uncounted_qps":4'
lab_release "$portless"
more_lines /tmp/watch 3
pause $watcher
holdqp_fewer "$job"
fw_tally
kill -CONT $watcher
await file_has /tmp/watch '"uncounted_qps":2'
fw_tally '* QUERY_QP'
is 'when QPs go, the others are asked for by number, and the management QP is not' "$tally" 2

# This one has no list yet, so only a dump can give it one.
must labctl fault mlx5_0 qp-query all
rdmastat -j qp watch by pid interval 0.1 >/tmp/listless 2>/tmp/listless.err &
listless=$!
await test -s /tmp/listless.err
pause $listless
must labctl fault mlx5_0 clear
serve rdmastat export listen 127.0.0.1:0
get
pause $watcher
lab_release "$job"

# With no job left, the first CQ to go is the management QP's, whose inner QP is gone by then.
gate mlx5_0 DESTROY_CQ
echo mlx5_core.rdma.0 >/sys/bus/auxiliary/drivers/mlx5_ib.rdma/unbind &
remover=$!
held
like 'the removal is held where a dump would oops' "$(</proc/$remover/stack)" '*mlx5_ib_destroy_gsi*'
kill -CONT $watcher $listless
more_lines /tmp/listless 5
more_lines /tmp/watch 5
get
is 'the kernel lives on' "$(dmesg | grep -E 'BUG:|Oops')" ''
release
wait $remover
kill -INT $watcher $listless
wait $watcher $listless
stops 'and so does the exporter'
finish
