# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the tests of "qp follow" share.

# Sets $sizes to the kernel's own word, from iproute2: how many QPs each counter has, anchors
# included, as a sorted JSON array.
read_sizes() {
	local line lqpns by_size=() IFS=,
	/usr/bin/rdma statistic qp show >/tmp/sizes || by_size=(failed)
	while read -r line; do
		[[ $line =~ LQPN:\ \<(.*)\> ]] || continue
		# shellcheck disable=SC2206
		lqpns=(${BASH_REMATCH[1]})
		by_size[${#lqpns[@]}]+=${by_size[${#lqpns[@]}]:+,}${#lqpns[@]}
	done </tmp/sizes
	sizes="[${by_size[*]}]"
}
kernel_counters() { read_sizes && echo "$sizes"; }
kernel_has() { read_sizes && [ "$sizes" = "$1" ]; }

# is_bound QPN [DEV]: sets $set to its counter set in the firmware, and fails if that is the driver's.
is_bound() {
	[[ $(</proc/labfw/state) =~ ${2:-mlx5_0}\ qp\ $1\ state\ [0-9]+\ set\ ([0-9]+) ]] &&
		set=${BASH_REMATCH[1]} && ((set >= 4))
}

# The emulated kernel takes a second to list its symbols, in which each command that may unbind looks
# for a fix of ib_core's. From here on the list has only that module's.
shorten_kallsyms() {
	grep -F '[ib_core]' /proc/kallsyms >/tmp/kallsyms || fail 'ib_core has no symbols'
	must mount --bind /tmp/kallsyms /proc/kallsyms
}

# file_has FILE TEXT
file_has() { [[ -e $1 && $(<"$1") == *"$2"* ]]; }

# published KEY: sets $values to those of that key in the followers' files, and fails without any.
published() {
	local file field
	values=()
	for file in /run/rdmastat/*/*; do
		while IFS= read -rd '' field; do
			[[ $field != "$1"=* ]] || values+=("${field#*=}")
		done <"$file"
	done 2>/dev/null
	((${#values[@]}))
}

# A device's thread publishes its file, and sleeps only after its first look at the QPs.
has_looked_at() {
	local thread values looked=0
	published creator
	for thread in "${values[@]}"; do
		[ -e "/proc/$follower/task/$thread" ] && is_in_call "$thread" ppoll && ((++looked))
	done
	((looked == $1))
}

# follow WORDS...: starts $follower, and returns when it has looked at the link, or at all devices.
follow() {
	local devices=(/sys/class/infiniband/*)
	rdmastat qp follow "$@" 2>/tmp/follow.err &
	follower=$!
	[ "$1" != link ] || devices=("$2")
	await has_looked_at ${#devices[@]}
}

# Sets $status and $err.
unfollow() {
	kill "$follower"
	wait "$follower"
	# shellcheck disable=SC2034
	status=$? err=$(</tmp/follow.err)
}

# is_stopped PID: all of its threads are, or it has ended.
is_stopped() {
	local file line
	for file in "/proc/$1/task/"*/stat; do
		! read -r line 2>/dev/null <"$file" || [[ $line == *') '[TZ]* ]] || return
	done
}

# For await: stops the follower, unless it holds the change lock, for which others would wait.
is_frozen() {
	local fd
	kill -STOP "$follower"
	await is_stopped "$follower"
	for fd in "/proc/$follower/fd/"*; do
		[ ! "$fd" -ef /run/rdmastat.lock ] || { kill -CONT "$follower" && return 1; }
	done
}

# first_qp PID
first_qp() { [[ $(rdmastat qp map pid "$1") =~ lqpn\ ([0-9]+) ]] && echo "${BASH_REMATCH[1]}"; }

# in_job ID COMMAND...
in_job() {
	local cgroup=/sys/fs/cgroup/slurm/job_$1
	mkdir -p "$cgroup" && (echo "$BASHPID" >"$cgroup/cgroup.procs" && "${@:2}")
}

# await_recorded FOLDER COMMAND...: as await, but it tries again only when a recording has grown.
await_recorded() {
	touch -d @0 /tmp/tried
	await is_recorded "$@"
}
is_recorded() {
	local file
	for file in "$1"/*; do
		[ ! "$file" -nt /tmp/tried ] || { : >/tmp/tried && "${@:2}" && return; }
	done
	return 1
}

# checks STATUS WORDS...: for await. On a busy machine the guest answers late, which "check" rightly
# tells, so it may take several.
checks() { run rdmastat check "${@:2}" && [ "$status" = "$1" ]; }
