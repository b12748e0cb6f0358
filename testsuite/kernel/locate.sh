# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034,SC2154 # the variables of tap.sh
# What the tests of locate share.

# in_job ID COMMAND...: runs it in the cgroup of that Slurm job, and leaves its output in $out.
in_job() {
	local cgroup=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_$1
	mkdir -p "$cgroup"
	out=$(echo $BASHPID >"$cgroup/cgroup.procs" && "${@:2}")
}

# trouble DEV 'QPN NAME AMOUNT'...: those events, again and again until "calm" or the next trouble.
trouble() {
	calm
	(
		times=0
		while [ -s /tmp/go ] || ((!times)); do
			for event in "${@:2}"; do
				# shellcheck disable=SC2086
				inject "$1" $event
			done
			((times++)) || echo on >/tmp/go
			lab_sleep 0.05
		done
	) &
	troublemaker=$!
	await test -s /tmp/go
}

calm() {
	: >/tmp/go
	[ -z "${troublemaker:-}" ] || wait "$troublemaker"
	troublemaker=''
}

# locate_amid 'QPN NAME'... -- WORDS...: those events on mlx5_0, again and again, but only while
# locate waits, so that its figures are exact. $beats grows by the number of times.
# With format set to nothing, it prints text.
locate_amid() {
	local events=() event
	while [ "$1" != -- ]; do events+=("$1") && shift; done
	# shellcheck disable=SC2086
	rdmastat ${format--j} locate "${@:2}" >/tmp/found 2>/tmp/said &
	locate=$!
	while kill -STOP $locate 2>/dev/null; do
		until [[ ! -e /proc/$locate || $(<"/proc/$locate/stat") == *') '[TZ]* ]]; do :; done 2>/dev/null
		if is_in_call $locate ppoll; then
			# shellcheck disable=SC2086
			for event in "${events[@]}"; do inject 0 $event 1; done
			((beats++))
		fi
		kill -CONT $locate 2>/dev/null
		lab_sleep 0.03
	done
	wait $locate
	is 'it works' "$?:$(</tmp/said)" 0:
	run cat /tmp/found
}
beats=0

# The process in $locate sleeps, which it does only between its readings.
is_asleep() { [[ $(<"/proc/$locate/wchan") == *poll* ]]; }

# is_watching QPN [DEV]: the QP is bound, and the round has begun.
is_watching() {
	[[ $(/usr/bin/rdma statistic qp show link "${2:-mlx5_0}") == *[\<,]$1[,\>]* ]] && is_asleep
}

# Returns when locate has read its counters afresh: a reading has begun, and has ended.
await_polls() {
	gate "${1:-mlx5_0}" counter
	held
	release
	await is_asleep
}
