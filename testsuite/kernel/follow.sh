# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the tests of "qp follow" share.

# The kernel's own word, from iproute2: the QPs of each counter, anchors included.
kernel_counters() { /usr/bin/rdma -j statistic qp show | jq -c '[.[].lqpn | length] | sort'; }
kernel_has() { [ "$(kernel_counters)" = "$1" ]; }

# has_state PID: that follower has published its file for some device.
has_state() {
	local thread
	for thread in "/proc/$1/task/"*; do
		! grep -qsaz "^creator=${thread##*/}\$" /run/rdmastat/*/* || return 0
	done
	return 1
}

# first_qp PID
first_qp() { rdmastat -j qp map pid "$1" | jq '.[0].lqpn'; }

# in_job ID COMMAND...
in_job() {
	local cgroup=/sys/fs/cgroup/slurm/job_$1
	mkdir -p "$cgroup" && (echo "$BASHPID" >"$cgroup/cgroup.procs" && "${@:2}")
}
