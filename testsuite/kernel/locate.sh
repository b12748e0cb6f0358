# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the tests of locate share. They act while it is stopped in the wait of a round, so its figures
# are exact.
. testsuite/kernel/follow.sh

# This shell, but none of its children, runs before all else on the guest's one CPU. So it wakes in
# each wait of locate's that is longer than its own, however long the machine stalls.
must chrt --reset-on-fork --fifo --pid 1 $$

# pause_when COMMAND...: leaves $locate stopped in its first wait in which the command succeeds.
# Fails if it ends first.
pause_when() {
	while lab_sleep 0.03 && kill -STOP "$locate" 2>/dev/null; do
		until is_stopped "$locate"; do lab_sleep 0.01; done
		is_in_call "$locate" ppoll && "$@" && return
		kill -CONT "$locate" 2>/dev/null
	done
	return 1
}
resume() { kill -CONT "$locate"; }

# amid 'DEV QPN NAME'... -- COMMAND...: runs a locate, with those events at least once in each round.
# $beats grows by the number of times.
amid() {
	local events=() event
	while [ "$1" != -- ]; do events+=("$1") && shift; done
	"${@:2}" &
	locate=$!
	while pause_when true; do
		# shellcheck disable=SC2086
		for event in "${events[@]}"; do inject $event 1; done
		((++beats))
		resume
	done
	wait "$locate"
}
beats=0

# start_locate QPN DEV WORDS...: leaves it stopped in the round in which that QP is bound.
start_locate() {
	rdmastat -j locate link "${@:2}" >/tmp/found 2>/tmp/said &
	locate=$!
	must pause_when is_bound "$1" "$2"
}

# end_locate [SIGNAL]: lets the stopped one go on to its end, for "run".
end_locate() {
	local status
	[ -z "${1:-}" ] || kill "-$1" "$locate"
	resume
	wait "$locate"
	status=$?
	echo "$(</tmp/found)"
	[ ! -s /tmp/said ] || echo "$(</tmp/said)" >&2
	return $status
}

# let_poll DEV: the stopped one reads its counters afresh, and is stopped again.
let_poll() {
	gate "$1" counter
	resume
	held
	release
	must pause_when true
}
