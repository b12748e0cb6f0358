#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# module: devs=1 ports=1
# Choosing QPs and MRs by job, pod, user and kernel module, as /proc and the cgroup tree tell them.
. testsuite/tap.sh

UID_A=d0a1b2c3-0000-4000-8000-00000000cafe
UID_B=d0a1b2c3-0000-4000-8000-00000000beef
STEPD=system.slice/slurmstepd.scope

# move PID CGROUP
move() { mkdir -p "/sys/fs/cgroup/$2" && echo "$1" >"/sys/fs/cgroup/$2/cgroup.procs"; }

# chooses NAME LQPNS FILTER...: with $as, as that user.
chooses() {
	run ${as:+"$as"} rdmastat qp map "${@:3}"
	is "$1" "$status:$(grep -Po ' lqpn \K\d+' <<<"$out" | xargs)" "0:$2"
}

must mount -t tmpfs logs /var/log
mkdir -p /var/log/pods/{prod_train-0_$UID_A,test_train-0_$UID_B,no-pod,_,__}
move "$(as_nobody holdqp mlx5_0 1 rc 1)" $STEPD/job_4711/step_0/user/task_0 # 178
move "$(as_nobody holdqp mlx5_0 1 rc 1)" $STEPD/s7ABCDEFGH1200/step_0/user/task_0
move "$(SLURM_JOB_ID=4711 as_nobody holdqp mlx5_0 1 rc 1)" $STEPD/s7ABCDEFGH1300/step_0/user/task_0
move "$(SLURM_JOB_ID=4714 holdqp mlx5_0 1 rc 1)" $STEPD/s7ABCDEFGH1400/step_0/user/task_0
move "$(holdqp mlx5_0 1 rc 1)" kubepods/pod$UID_A/main # 182
move "$(holdqp mlx5_0 1 rc 1)" kubepods/pod$UID_B/main
must setpriv --reuid=54321 holdqp mlx5_0 1 rc 1
must labctl kqp-create mlx5_0/1 # 185
(exec -a 'slurmstepd: [4712.0]' bash -c 'read -r <>/run/never') &
move $! $STEPD/s7ABCDEFGH1200/step_0/slurm
await grep -q ^slurmstepd /proc/$!/cmdline

chooses "a job, and not another user's process that claims its number" 178 job 4711
chooses "the number of a SLUID's job is in slurmstepd's title" 179 job 4712
as=as_nobody chooses 'which needs no privilege' 179 job 4712
chooses 'the SLUID works too' 179 job s7ABCDEFGH1200
chooses "root's environment is believed" 181 job 4714
chooses "a pod's name" '182 183' pod train-0
chooses 'with its namespace' 183 pod test/train-0
chooses "a user's name" '178 179 180' user nobody
chooses 'a number without one' 184 user 54321
refuses 'a user who does not exist' 'no user "nobdy"' rdmastat qp map user nobdy
refuses 'a list of jobs' 'only one job' rdmastat qp map job 4711,4712
chooses 'the kernel' 185 kernel
chooses 'a module' 185 comm labctl

chmod 700 /var/log/pods
refuses 'names of pods that cannot be read' "/var/log/pods*Permission denied*UID" \
	as_nobody rdmastat qp map pod train-0
as=as_nobody chooses 'leave the UID' 182 pod $UID_A

works 'binding a job' rdmastat qp bind job s7ABCDEFGH1300
works 'a pod' rdmastat qp bind pod prod/train-0
works 'and the kernel' rdmastat qp bind kernel
run rdmastat export parts process
like 'a job with no number is labelled by its SLUID' "$out" '*counted_qps{*slurm_job_id="s7ABCDEFGH1300"*'
prints 'qp show chooses by user' '*cntn 4 *LQPN: <180>*' rdmastat qp show user 65534
works 'and so does qp unbind' rdmastat qp unbind user root
run rdmastat -j qp show
json 'which leaves the others' '[.[].lqpn[]]' '[180,185]'

prints 'jobs are completed' $'4711\n4712\n4714' rdmastat --complete qp show job 4
prints 'and pods' $'test/train-0\ntrain-0' rdmastat --complete qp show pod t
prints 'and users' $'54321\nnobody\nroot' rdmastat --complete qp show user ''

# The name service waits for ever to open this.
mkfifo /tmp/nsswitch.conf
must mount --bind /tmp/nsswitch.conf /etc/nsswitch.conf
chooses 'a name service that hangs holds nothing up' '178 179 180' user nobody
refuses 'and is named when it is needed' 'name service does not answer' rdmastat qp map user ldap-user
must umount /etc/nsswitch.conf

# A thread in a cgroup of its own.
threaded=$(holdqp mlx5_0 1 rc 2 --threads 2)
move "$threaded" app
mkdir /sys/fs/cgroup/app/io
echo threaded >/sys/fs/cgroup/app/io/cgroup.type
for task in "/proc/$threaded/task/"*; do :; done
echo "${task##*/}" >/sys/fs/cgroup/app/io/cgroup.threads
works 'binding two threads' rdmastat qp bind pid "$threaded" each
run rdmastat -j qp show by pid pid "$threaded"
json "in two cgroups leaves their process one account" 'map(.cgroup)' '["/app"]'

# MRs 0 to 2, and more than are asked for one by one.
few=$(holdmr mlx5_0 odp 2 pinned 1)
many=$(as_nobody holdmr mlx5_0 odp 100)
move "$many" slurm/job_9
must labctl mr mlx5_0 1 5 0 0
must labctl mr mlx5_0 50 7 0 2
run rdmastat -j mr pid "$few"
json "a process's MRs, with no new keys" '[map(.mrn), any(has("pid"))]' '[[0,1,2],false]'
run rdmastat -j mr job 9
json "a job's" length 100
run rdmastat -j mr cgroup /slurm comm holdmr
json "a cgroup's" length 100
prints 'those that have counted something, with their owners' \
	"dev mlx5_0 mrn 1 pid $few comm holdmr page_faults 5 "$'\n'"dev mlx5_0 mrn 50 pid $many comm holdmr job 9 page_faults 7 page_prefetch 2 " \
	rdmastat mr nonzero owner
run rdmastat -j mr mrn 2,3 user nobody owner
json 'and a few by number' 'map([.mrn, .pid, .user, .job])' "[[3,$many,\"nobody\",\"9\"]]"

must mount -o remount,hidepid=2 /proc
refuses 'hidepid hides jobs' 'cannot see the processes of * QPs' as_nobody rdmastat qp map job 4711
refuses 'and the owners of MRs' 'cannot see the processes of 3 MRs' as_nobody rdmastat mr user root
prints 'but not the kernel' '*lqpn 185 *' as_nobody rdmastat qp map kernel
finish
