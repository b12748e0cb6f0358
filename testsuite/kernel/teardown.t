#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Nothing that lists QPs crashes a kernel that lacks the fix for CVE-2026-92512.
# passes: 6.1
# driver: mlx5
# module: devs=1
. testsuite/kernel/export.sh
. testsuite/kernel/ticks.sh

is 'this kernel lacks the fix' "$(grep -c rdma_restrack_begin_del /proc/kallsyms)" 0
job=$(holdqp mlx5_0 1 rc 4 --state rts)
portless=$(holdqp mlx5_0 1 rc 1 --state reset)
rdmastat -j qp watch by pid interval 0.1 >/tmp/watch 2>/tmp/watch.err &
watcher=$!
await grep -q '"uncounted_qps":4' /tmp/watch
lab_release "$portless"
more_lines /tmp/watch 3
pause $watcher
holdqp_fewer "$job"
fw_tally
kill -CONT $watcher
await grep -q '"uncounted_qps":2' /tmp/watch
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
