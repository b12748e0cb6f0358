#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# module: devs=2 ports=1
# The recorder on a real kernel.
. testsuite/tap.sh

cd "$tap_scratch" || exit
chmod 777 .
# rows PATH: how many rows of links a replay prints, which leaves out those about gaps.
rows() { rdma -j statistic watch read "$1" 2>/dev/null | grep -c ifname; }
has() { (($(rows "$1") >= $2)); }

holder=$(holdqp mlx5_0 1 rc 2)
must rdma statistic qp bind all
setpriv --reuid=65534 --regid=65534 --clear-groups rdmastat-record record interval 0.1 directory kept &
recorder=$!
await has kept 2
refuses 'a second recorder is refused' 'another recorder' rdma statistic record directory kept
kill -9 $recorder
wait $recorder 2>/dev/null
works 'what a killed recorder left is no error' rdma -j statistic qp watch by pid read kept
# shellcheck disable=SC2016
json 'and has the process' '$all[-1][0].pid' "$holder"
works 'a restart' rdma statistic record interval 0.1 count 2 directory kept
works 'a piece for a vendor' rdma statistic record read kept link mlx5_0 output piece
# shellcheck disable=SC2016
run bash -c 'for path in piece kept; do rdma -j statistic watch read $path link mlx5_0 | jq -s add; done'
# shellcheck disable=SC2016
json 'replays as the whole does' '$all | map(map(del(.time))) | [.[0] == .[1], (.[0] | length > 2)]' '[true,true]'
# A block stores the time of day in steps of 0.1 ms from its start, and the piece has other blocks.
# shellcheck disable=SC2016
json 'at the same times' '$all | transpose | all(.[0].time - .[1].time | fabs < 0.0002)' true
prints 'with the firmware in it' "*$(</sys/class/infiniband/mlx5_0/fw_ver)*" rdma statistic export read piece
is 'through a pipe' "$(rdma statistic record interval 0.1 count 3 output - | rows -)" 3
refuses 'a link that is not there' 'mlx5_9' rdma statistic record link mlx5_9 output none
works 'leaves no file' test ! -e none

mkdir small
must mount -t tmpfs -o size=64k none small
rdma statistic record interval 0.05 directory small 2>said &
recorder=$!
await has small 2
head -c 64k /dev/zero >small/filler 2>/dev/null
holdqp mlx5_1 1 rc 4 --churn=200 >/dev/null
await grep -q 'No space' said
rm small/filler
await grep -q 'recording again' said
kill $recorder
wait $recorder
is 'a full disk is said once, and fails the command' "$?:$(grep -c 'No space' said)" 1:1
works 'and damages nothing' rdma -j statistic watch read small
cd / && umount -l "$tap_scratch/small"
finish
