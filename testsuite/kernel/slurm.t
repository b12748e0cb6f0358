#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# when: release
# module: devs=2 ports=1
# The epilog and the health check, under a real Slurm.
. testsuite/tap.sh

scripts=$PWD/packaging/slurm
mkdir -p /tmp/slurm/{state,spool} /tmp/default /run/munge /sys/fs/cgroup/system.slice
must mount --bind /tmp/default /etc/default
must mount --bind /tmp/slurm /etc/slurm
must hostname node1
must lab_modprobe dummy
must ip -batch - <<'END'
link add d0 type dummy
address add 192.0.2.1/24 dev d0
link set d0 up
END
printf '127.0.0.1 localhost\n192.0.2.1 node1\n' >/tmp/hosts
must mount --bind /tmp/hosts /etc/hosts

# settings LINE...: as an editor on Windows would save them.
settings() {
	printf '\xef\xbb\xbf' >/etc/default/rdmastat-slurm
	printf '%s\r\n' "RDMASTAT=$(command -v rdmastat)" RECORDINGS=/tmp/recordings REPORTS=/tmp/reports \
		"$@" >>/etc/default/rdmastat-slurm
}
settings

cat >/etc/slurm/slurm.conf <<END
ClusterName=lab
SlurmctldHost=node1
StateSaveLocation=/tmp/slurm/state
SlurmdSpoolDir=/tmp/slurm/spool
SlurmctldLogFile=/tmp/slurm/slurmctld.log
SlurmdLogFile=/tmp/slurm/slurmd.log
ProctrackType=proctrack/cgroup
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MessageTimeout=60
MailProg=/bin/true
Epilog=$scripts/epilog
HealthCheckProgram=$scripts/health-check
HealthCheckInterval=3600
NodeName=node1 CPUs=2
PartitionName=all Nodes=node1 Default=YES
END
printf 'CgroupPlugin=cgroup/v2\nIgnoreSystemd=yes\n' >/tmp/slurm/cgroup.conf
(umask 077 && head -c 128 /dev/urandom >/tmp/slurm/key)
must munged --force --key-file=/tmp/slurm/key --log-file=/tmp/slurm/munged.log \
	--seed-file=/tmp/slurm/seed

rdmastat qp follow all 2>/tmp/follow.log &
follower=$!
rdmastat record directory /tmp/recordings interval 2 &
recorder=$!
slurmctld -D >/dev/null 2>&1 &
slurmd -D >/dev/null 2>&1 &

node() { sinfo -h -o '%T %E' 2>&1; }
is_idle() { [[ $(node) == 'idle none' ]]; }
is_drained() { [[ $(node) == drain* ]]; }
counts() { [[ $(rdmastat qp map job "$1") == *' cntn '[0-9]* ]]; }

# submit USER QP: a job with one QP, that ends when a line is written to /tmp/end.QP.
submit() {
	mkfifo -m 666 "/tmp/end.$2"
	must labctl next-qpn mlx5_0 "$2"
	job=$(sbatch --parsable --uid="$1" -D /tmp -o "/tmp/out.$2" \
		--wrap "$(command -v holdqp) mlx5_0 1 rc 1 --state rts; read line </tmp/end.$2")
	await counts "$job"
}

# account JOB: its errors, as the epilog saved them.
account() {
	await test -e "/tmp/reports/$1.node1.json"
	jq -c 'map([.ifname, .job, .ended, (.delta | with_entries(select(.value != 0)))])' \
		"/tmp/reports/$1.node1.json"
}

await is_idle
submit nobody 200
victim=$job
submit daemon 300
neighbour=$job
run rdmastat -j qp map
json 'two jobs share a link' '[.[] | select(.job) | [.lqpn, .job, .user]]' \
	"[[200,\"$victim\",\"nobody\"],[300,\"$neighbour\",\"daemon\"]]"

# The victim's errors go on until its QP is gone. The recorder sees neither the last nor the end.
inject 0 300 out_of_buffer 900
(
	sent=0
	while inject 0 200 local_ack_timeout_err 1 2>/dev/null; do
		((++sent))
		lab_sleep 0.02
	done
	echo $sent >/tmp/sent
) &
errors=$!
has_recorded() { [[ $(rdmastat report read /tmp/recordings job "$victim" 2>&1) == *local_ack* ]]; }
await has_recorded
kill -STOP $recorder
must scancel --signal=KILL --full "$victim"
wait $errors
await pgrep -f 'epilog save' >/dev/null
kill -CONT $recorder
is 'a job that is killed among its errors gets every one' "$(account "$victim")" \
	"[[\"mlx5_0\",\"$victim\",true,{\"local_ack_timeout_err\":$(</tmp/sent)}]]"
like 'in words too' "$(<"/tmp/reports/$victim.node1.txt")" "*local_ack_timeout_err*"
inject 0 300 out_of_buffer 99
echo >/tmp/end.300
is 'and its neighbour only its own' "$(account "$neighbour")" \
	"[[\"mlx5_0\",\"$neighbour\",true,{\"out_of_buffer\":999}]]"
await is_idle && pass 'the node is idle again'

# What can go wrong with the epilog. Its messages go to /tmp/said.
mkdir -p /tmp/tree/{bin,share/rdmastat/slurm} /tmp/full
cp "$scripts"/* /tmp/tree/share/rdmastat/slurm
# shellcheck disable=SC2016
printf '#!/bin/sh\necho "$4" >>/tmp/said\n' >/tmp/tree/bin/logger
chmod +x /tmp/tree/bin/logger

# epilog NAME PATTERN [SECONDS]: it exits 0 in silence, and has logged this.
epilog() {
	: >/tmp/said
	run env -i SLURM_JOB_ID="${id-$victim}" SLURMD_NODENAME=node1 ${start:+SLURM_JOB_START_TIME=$start} \
		/tmp/tree/share/rdmastat/slurm/epilog "${3:-60}"
	like "$1" "$status:$out$err:$(</tmp/said)" "0::$2"
}

rm /tmp/reports/*
id=999 epilog 'a job without QPs' ''
id='1;x' epilog 'a job id that is none' '*not a number'
settings RDMASTAT=/no/such
epilog 'a missing program' '*cannot find /no/such'
settings 'if then ('
epilog 'settings that are no shell' '*has an error: *'
settings 'REPORTS = /tmp/spaces' RECORDER_WAIT=60
epilog 'a bad line among good ones' '*has an error: *REPORTS*'
# shellcheck disable=SC1112
settings 'REPORTS=“/tmp/quotes”'
epilog "a word processor's quotes" '*must begin with a slash*'
settings RECORDINGS=/no/such
epilog 'no recordings' '*is rdmastat-record running?'
hidden=$(holdqp mlx5_1 1 rc 1)
must labctl fault mlx5_1 qp-query all
must rdmastat record link mlx5_1 directory /tmp/blind interval 0.1 count 3
must labctl fault mlx5_1 clear
lab_release "$hidden"
settings RECORDINGS=/tmp/blind RECORDER_WAIT=0
id=999 epilog 'a link whose QPs went unread' '*no account was saved: *may be missing*mlx5_1/1*'
must mount -t tmpfs -o size=4k full /tmp/full
head -c 4096 /dev/zero >/tmp/full/filler
settings REPORTS=/tmp/full
epilog 'a full disk' "*cannot write /tmp/full/$victim.node1.txt"
is 'none of them leaves a file' "$(find /tmp/reports /tmp/full -type f)" /tmp/full/filler

# Opening a FIFO waits for its other end, as a file on a server that is down would.
settings
mkfifo "/tmp/reports/.$victim.node1.txt"
epilog 'a folder that hangs is not waited for' '' 0
like 'while the work goes on' "$(cat "/tmp/reports/.$victim.node1.txt")" '*local_ack_timeout_err*'
await test -e "/tmp/reports/$victim.node1.json"

kill $recorder
wait $recorder
settings RECORDER_WAIT=0
start=$((EPOCHSECONDS - SECONDS + 60)) epilog 'a recorder that has stopped' '*has taken no sample*'
works 'gives an account that is named so' grep -q local_ack "/tmp/reports/$victim.node1.partial.json"
kill $follower
wait $follower

works 'Slurm has run the health check' test -s /run/rdmastat-slurm.state
quick=$'CHECK="$CHECK\xc2\xa0duration 0.1"'
settings "$quick"
must labctl add mlx5_0/1 hw out_of_buffer 100000000
SLURMD_NODENAME=node1 must "$scripts/health-check"
is "which leaves a node alone for what a job can cause" "$(node)" 'idle none'
settings "$quick" EXPECT=links=2 LINK_GRACE=0
must labctl link mlx5_1/1 down
sed -i 's/^HealthCheckInterval=.*/HealthCheckInterval=1/' /etc/slurm/slurm.conf
must scontrol reconfigure
await is_drained
like 'and drains one that lacks a link' "$(node)" 'drained RDMA CRITICAL*'
finish
