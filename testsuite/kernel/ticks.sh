# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Keeps a test in step with a "-j watch" that runs in the background. Counting its lines is not
# enough: after a read that took long, as on a busy machine, it rests, and its rows show an age.

has_lines() { local lines && mapfile -t lines <"$1" && ((${#lines[@]} >= $2)); }

# more_lines FILE N: waits for that many further ticks, whatever they have read.
more_lines() { local lines && mapfile -t lines <"$1" && await has_lines "$1" $((${#lines[@]} + $2)); }

# is_read_since FILE LINES TIME: it has grown past LINES, and all reads in its last line ended after TIME.
is_read_since() {
	local lines rest time age
	mapfile -t lines <"$1"
	((${#lines[@]} > $2)) || return
	rest=${lines[-1]}
	[ "$rest" != '[]' ] || return 0
	[[ $rest == *'}]' && $rest =~ \"time\":([0-9.]+) ]] || return
	printf -v time %.6f "${BASH_REMATCH[1]}"
	while [[ $rest =~ \"age\":([0-9.]+)(.*) ]]; do
		rest=${BASH_REMATCH[2]}
		printf -v age %.6f "${BASH_REMATCH[1]}"
		((${time/./} - 10#${age/./} > ${3/./})) || return
	done
}

# caught_up FILE: waits until every row is from a read that began after the call. The first read to
# end may have begun before it, so that takes two.
caught_up() {
	local lines
	for _ in 1 2; do
		mapfile -t lines <"$1"
		await is_read_since "$1" ${#lines[@]} "$EPOCHREALTIME" || return
	done
}

# Between ticks, the main thread is in ppoll() and the workers in futex().
is_stopped_between_ticks() {
	local task
	kill -CONT "$1" && lab_sleep 0.03 && kill -STOP "$1" && lab_sleep 0.03
	is_in_call "$1" ppoll || return
	for task in "/proc/$1/task/"*; do
		[ "${task##*/}" = "$1" ] || is_in_call "${task##*/}" futex || return
	done
}

# pause PID: stops it while it reads nothing, until "kill -CONT".
pause() { await is_stopped_between_ticks "$1"; }
