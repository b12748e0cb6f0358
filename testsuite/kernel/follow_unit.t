#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The follower's unit under real systemd, and what the recorder's and the exporter's get from it.
# passes: 6.12
# module: devs=0
. testsuite/kernel/systemd.sh
. testsuite/kernel/follow.sh

main_pid() { systemctl show -P MainPID "rdmastat-$1"; }
scraped() { out=$(curl -s 127.0.0.1:9879/metrics) && [[ $out == *$1* ]]; }
is_stopped() { ! grep -q '^State:.[^T]' "/proc/$1/task/"*/status; }
reported() { run rdmastat -j report "$@" && ((!status)) && [[ $out == *mlx5_0* ]]; }

must make -s -o all install PREFIX=/usr RDMA_LINK=
must systemd-sysusers rdmastat.conf
echo 'ARGS="interval 0.5"' >/etc/default/rdmastat-record
echo 'ARGS="all linger 600"' >/etc/default/rdmastat-follow
must systemctl daemon-reload
works 'the units start before there is a device' systemctl start rdmastat-{follow,record,export}
must labctl plug mlx5
must udevadm settle
raw=$(holdqp mlx5_0 1 raw 1 --state rts --name capture)
await kernel_has '[2]' && pass 'it binds a raw packet QP of a device that came later'
works 'it can lock both files that other commands do' nsenter -t "$(main_pid follow)" --mount \
	bash -c 'exec 3>>/run/rdmastat.lock 4>>/sys/module/ib_core/uevent'

# The readers stand still for the job's whole life.
await scraped 'comm="capture"'
await reported link mlx5_0
readers=("$(main_pid record)" "$(main_pid export)")
kill -STOP "${readers[@]}"
for pid in "${readers[@]}"; do await is_stopped "$pid"; done
job=$(in_job 4711 as_nobody holdqp mlx5_0 1 rc 2 --state rts --name train)
await kernel_has '[2,3]'
inject mlx5_0 "$(first_qp "$job")" local_ack_timeout_err 5
inject mlx5_0 "$(first_qp "$raw")" local_ack_timeout_err 999
lab_release "$job"
kill -CONT "${readers[@]}"

await scraped 'comm="train"'
like 'the exporter gets a job that lived between two samples' \
	"$(grep '^rdma_process_local_ack_timeout_err_total.*train' <<<"$out")" \
	"*pid=\"$job\",comm=\"train\"*,job_id=\"4711\"*user=\"nobody\"*} 5"
is 'and no anchor' "$(grep -E 'rdmastat-follow|"shared"' <<<"$out")" ''
is 'not even as a QP without a counter' "$(grep -c '^rdma_process_uncounted_qps.* [^0]' <<<"$out")" 0
await reported job 4711
json 'so does the recorder' 'map([.pid, .comm, .job, .user, .delta.local_ack_timeout_err])' \
	"[[$job,\"train\",\"4711\",\"nobody\",5]]"
reported link mlx5_0
json 'which knows of no other owner' '[.. | .comm? // empty] | unique' '["capture","train"]'

killed=$(main_pid follow)
has_restarted() { [[ $(main_pid follow) != @(0|"$killed") ]]; }
kill -KILL "$killed"
await has_restarted
await kernel_has '[2]'
lab_release "$raw"
run rdmastat -j qp show by pid
json 'after SIGKILL it restarts and takes over' 'map([.comm, .local_ack_timeout_err])' '[["capture",999]]'

must systemctl stop rdmastat-{follow,record,export}
is 'stopping takes everything down' \
	"$(systemctl show -P Result rdmastat-follow) $(kernel_counters) $(ls /run/rdmastat)" 'success [] '

finish
