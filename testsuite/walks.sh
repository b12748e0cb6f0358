# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The walk-throughs of rdmastat(8). Each has a scene, in which the lab's three cards play the jobs
# and the network. The commands come from the manual itself.

say() { printf '\n# %s\n' "$*"; }
try() { printf '$ %s\n' "$1" && eval "$1"; }

# page TITLE: that subsection of the manual, without its fonts and escapes.
page() {
	sed -E "/^\.SS ${1%\?}/,/^\.S[SH] /!d; /^\.(S[SH]|R[SE]|PP)/d"'
		s/\\f[BIR]|\\&//g; s/\\-/-/g; s/\\\(aq/'\''/g' man/rdmastat.8
}

# walk TITLE: prints the subsection's text, and runs its commands.
walk() {
	local line in_example=''
	say "$1"
	while IFS= read -r line <&3; do
		case $in_example:$line in
		:.EX) in_example=1 ;;
		1:.EE) in_example='' && echo ;;
		1:[\$#]\ *) (cd /tmp && try "${line:2}") || echo "(exit status $?)" ;;
		:*) echo "# $line" ;;
		esac
	done 3< <(page "$1")
}

# eventually COMMAND...
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && return 1; }
		lab_sleep 0.2
	done
}

# says TEXT WORDS...: rdmastat's answer to the words has that text. It is left in $answer.
says() { answer=$(rdmastat "${@:2}" 2>&1) && [[ $answer == *"$1"* ]]; }
set_clock() { date -s "$1" >/dev/null; }

# start_job ID DEV PEER: a Slurm job, counted by the follower. It sets $job to its pid, and $qp.
start_job() {
	local cgroup=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_$1
	mkdir -p "$cgroup"
	job=$(echo $BASHPID >"$cgroup/cgroup.procs" && holdqp "$2" 1 rc 1 --name train --peer "$3")
	eventually says LQPN qp show job "$1"
	qp=${answer#*<} qp=${qp%>*}
}

# Node1's recorder writes to the default folder. /mnt stands for a file system that hosts share.
start_node() {
	echo node1 >/proc/sys/kernel/hostname
	mount -t tmpfs tmpfs /var/lib
	mount -t tmpfs tmpfs /mnt
	mkdir -p /mnt/recordings/node1
	ln -s /mnt/recordings/node1 /var/lib/rdmastat
	rdmastat qp follow all linger 600 &
	follower=$!
}

stop_node() {
	kill "$follower"
	wait "$follower"
	umount /mnt /var/lib
}

recorders=()
# start_recorder HOST LINKS
start_recorder() {
	# shellcheck disable=SC2016
	unshare --uts bash -c 'echo "$1" >/proc/sys/kernel/hostname &&
		exec rdmastat record link "$2" interval 0.5 directory "/mnt/recordings/$1"' - "$@" &
	recorders+=($!)
	await_sample "$1"
}

stop_recorders() {
	kill "${recorders[@]}"
	wait "${recorders[@]}"
	recorders=()
}

has_written() {
	local files=("/mnt/recordings/$1"/*.rdmastat)
	[ "${files[-1]}" -nt /tmp/mark ]
}

# await_sample HOST: the next sample to be written may have begun already, so it waits for two.
await_sample() {
	for _ in 1 2; do : >/tmp/mark && eventually has_written "$1"; done
}

# end_job ID
end_job() {
	await_sample node1
	lab_release "$job"
	eventually says ended qp show job "$1" by job
	await_sample node1
}

# The third card is node2's, and its cable drops while a job on node1 sends to it.
scene_died() {
	local said='[2026-12-24 03:02:11] node1:4170:4290 [0] transport/net_ib.cc:2453 NCCL WARN NET/IB:'
	local peer='Got completion from peer 10.1.0.2<51234> with'
	local ends='(Send) localGid ::ffff:192.0.2.1 remoteGids::ffff:192.0.2.3 hca mlx5_0'

	set_clock '2026-12-24 03:02:00'
	start_node
	start_job 4711 mlx5_0 192.0.2.3
	start_recorder node2 mlx5_2
	start_recorder node1 mlx5_0
	labctl link mlx5_2/1 down
	labctl error mlx5_0 "$qp"
	inject mlx5_0 "$qp" local_ack_timeout_err 7
	inject mlx5_0 "$qp" req_cqe_error 1
	eventually says failed_qps -j qp show by pid
	end_job 4711
	stop_recorders
	labctl link mlx5_2/1 up
	cat >/tmp/slurm-4711.out <<-LOG
		epoch 12, loss 0.731
		$said $peer status=5 opcode=0 len=0 vendor err 249 $ends
		$said $peer status=12 opcode=0 len=0 vendor err 129 $ends
		$said $peer status=5 opcode=0 len=0 vendor err 249 $ends
		srun: error: node1: task 0: Aborted
	LOG
}

# run_job ID LOSSES: a short job on mlx5_1, from start to end.
run_job() {
	start_job "$1" mlx5_1 192.0.2.7
	start_recorder node1 all
	labctl add mlx5_1/1 pma port_xmit_data 5000000000 port_xmit_packets 5000000
	inject mlx5_1 "$qp" packet_seq_err "$2"
	end_job "$1"
	stop_recorders
}

# Between two runs of a job, one link loses its PFC.
scene_slower() {
	local netdev

	for netdev in eth0 eth1 eth2; do dcb pfc set dev $netdev prio-pfc 3:on; done
	set_clock '2026-12-17 14:00:00'
	start_node
	run_job 4650 0
	dcb pfc set dev eth1 prio-pfc 3:off
	set_clock '2026-12-24 14:00:00'
	run_job 4712 900000
}

# One link has been left at the default MTU, and another has had many errors since the boot.
scene_new_node() {
	dcb pfc set dev eth1 prio-pfc 3:on
	ip link set dev eth0 mtu 9000
	ip link set dev eth1 mtu 9000
	labctl add mlx5_0/1 eth rx_crc_errors_phy 5000000
}
