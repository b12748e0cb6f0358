#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The three services as they are shipped, under real systemd and on Linux's own mlx5 driver.
# when: release
# driver: mlx5
# module: devs=1
. testsuite/kernel/systemd.sh
. testsuite/kernel/follow.sh

main_pid() { systemctl show -P MainPID "rdmastat-$1"; }
scraped() { out=$(curl -s 127.0.0.1:9879/metrics) && [[ $out == *$1* ]]; }
reported() { run rdmastat "${@:2}" && [[ $out == *$1* ]]; }

# session RDMA: iproute2's commands on QPs 178 and 179, without the counters' ids.
session() {
	local link=(link mlx5_0/1) cntn
	"$1" statistic qp bind "${link[@]}" lqpn 178
	cntn=$("$1" -j statistic qp show "${link[@]}" lqpn 178 | jq '.[0].cntn')
	inject 0 178 out_of_buffer 7
	inject 0 179 out_of_buffer 100
	"$1" statistic qp show "${link[@]}" lqpn 178
	"$1" statistic qp bind "${link[@]}" lqpn 179 cntn "$cntn"
	"$1" -j statistic qp show "${link[@]}" cntn "$cntn"
	"$1" statistic qp unbind "${link[@]}" cntn "$cntn" lqpn 178
	"$1" statistic qp unbind "${link[@]}" cntn "$cntn"
	"$1" -j statistic qp show "${link[@]}" cntn "$cntn"
	"$1" statistic qp set "${link[@]}" auto type on
	"$1" statistic qp mode "${link[@]}"
	"$1" statistic qp set "${link[@]}" auto off
} > >(sed -E 's/(cntn"?:? ?)[0-9]+/\1N/; s/ optional-counters off//') 2>&1

must make -s -o all install PREFIX=/usr RDMA_LINK=
must systemd-sysusers rdmastat.conf
echo 'ARGS="interval 1"' >/etc/default/rdmastat-record
echo 'ARGS="all linger 600"' >/etc/default/rdmastat-follow
must systemctl daemon-reload
first=$(holdqp mlx5_0 1 rc 2 --state rts)
theirs=$(session /usr/bin/rdma)
works 'the units start' systemctl start rdmastat-{follow,record,export}
await kernel_has '[3]'
like "iproute2's session has something to compare" "$theirs" '*out_of_buffer 7 *"lqpn":\[178,179\]*auto type on*'
is 'and ours is the same beside the services' "$(session rdma)" "$theirs"
await kernel_has '[3]'
lab_release "$first"

lab_card_remove 0
lab_card_add 0
raw=$(holdqp mlx5_0 1 raw 1 --state rts --name capture)
await kernel_has '[2]' && pass 'it binds a raw packet QP of a device that came later'
works 'it can lock both files that other commands do' nsenter -t "$(main_pid follow)" --mount \
	bash -c 'exec 3>>/run/rdmastat.lock 4>>/sys/module/ib_core/uevent'

# The readers stand still for the job's whole life.
await scraped 'comm="capture"'
await reported capture -j report comm capture
began=$EPOCHSECONDS
readers=("$(main_pid record)" "$(main_pid export)")
kill -STOP "${readers[@]}"
for pid in "${readers[@]}"; do await is_stopped "$pid"; done
job=$(in_job 4711 as_nobody holdqp mlx5_0 1 rc 2 --peer 192.0.2.7,192.0.2.8 --name train)
qp=$(first_qp "$job")
await kernel_has '[2,3]'
inject mlx5_0 "$qp" local_ack_timeout_err 5
labctl error mlx5_0 "$qp"
inject mlx5_0 "$qp" req_transport_retries_exceeded 1
await grep -rqaz '^failed=' /run/rdmastat
lab_release "$job"
kill -CONT "${readers[@]}"

await scraped 'comm="train"'
like 'the exporter gets a job that lived between two samples' \
	"$(grep '^rdma_process_local_ack_timeout_err_total.*train' <<<"$out")" \
	"*pid=\"$job\",comm=\"train\"*,job_id=\"4711\"*user=\"nobody\"*} 5"
is 'and no anchor' "$(grep -E 'rdmastat-follow|"shared"' <<<"$out")" ''
is 'not even as a QP without a counter' "$(grep -c '^rdma_process_uncounted_qps.* [^0]' <<<"$out")" 0
await reported train -j report job 4711
json 'so does the recorder' 'map(select(.pid) | [.pid, .comm, .job, .user, .delta.local_ack_timeout_err])' \
	"[[$job,\"train\",\"4711\",\"nobody\",5]]"
run_prose rdmastat report job 4711
like 'report names the QP that failed, and its peer' "$out" "*QP $qp to peer 192.0.2.7*"
run_prose rdmastat fleet read /var/lib/rdmastat from "@$began"
like 'and so does fleet' "$out" "*QP $qp*"
like 'with its peer' "$out" '*192.0.2.7*'

killed=$(main_pid follow)
has_restarted() { [[ $(main_pid follow) != @(0|"$killed") ]]; }
must mount -o remount,hidepid=2,gid=4242 /proc
kill -KILL "$killed"
await has_restarted
await kernel_has '[2]' && pass 'after SIGKILL it restarts and takes over'
run stat -c '%a %g' /run/rdmastat/*/.*.owners
is "under hidepid it shares the owners with that option's group alone" "$out" '640 4242'
must mount -o remount,hidepid=0,gid=0 /proc

rm -r /var/lib/rdmastat
has_file() { compgen -G '/var/lib/rdmastat/*' >/dev/null; }
await has_file && pass 'the recorder starts a new file when its folder is deleted'

must systemctl stop rdmastat-{follow,record,export}
is 'stopping takes everything down' \
	"$(systemctl show -P Result rdmastat-follow) $(kernel_counters) $(ls /run/rdmastat)" 'success [] '
lab_release "$raw"

finish
