#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# "make demo" and the walk-throughs of rdmastat(8) print what the manual says.
# passes: 6.12
# driver: mlx5
# module: devs=3
. testsuite/tap.sh
. testsuite/walks.sh

# Drops what differs from run to run: times, durations and pids.
steady() {
	sed -E 's/\b[0-9]{2}:[0-9]{2}(:[0-9]{2})?\b/TIME/g; s/\b([0-9]+m)?[0-9]+s\b/SPAN/g
		s/^[0-9]+ train/PID train/; s/^# (rdmastat|ip) /$ \1 /'
}

# shows COMMAND EXCERPT: takes the next command's output from $rest. In the excerpt "..." stands
# for any text, line breaks do not count, and the end may be missing.
shows() {
	local got wanted pattern
	[[ $rest == *"$1"$'\n'* ]] || fail "${1:2} was not run"
	rest=$'\n'${rest#*"$1"$'\n'}
	read -rd '' -a got <<<"${rest%%$'\n'[\$#] *}"
	read -rd '' -a wanted <<<"$2"
	pattern=${wanted[*]} pattern=${pattern// .../*} pattern=${pattern//... /*}
	like "${1:2}" "${got[*]}" "${pattern//\* /*}*"
}

# as_in_manual TITLE: the last run has printed each of that subsection's examples.
as_in_manual() {
	local line command='' excerpt='' commands=0
	rest=$(steady <<<"$out")
	while IFS= read -r line; do
		if [[ $line == '$ '* || $line == .EE ]]; then
			[ -z "$command" ] || shows "$command" "$excerpt"
			command=${line#.EE} excerpt=''
			[ -z "$command" ] || commands=$((commands + 1))
		else
			excerpt+=" $line"
		fi
	done < <(page "$1" | steady)
	holds "$1: it has commands" "$commands >= 2"
}

works 'the demo runs to its end' bash testsuite/demo
like 'jq gets the seven drops' "$out" $'*out_of_buffer\'\n7\n*'
as_in_manual 'A job died with this line'
prints 'no counter stays' '' rdmastat qp show

scene_slower
works 'the second walk-through' walk 'A job is slower than last week'
as_in_manual 'A job is slower than last week'
stop_node

scene_new_node
works 'the third walk-through' walk 'Is this new node fit?'
as_in_manual 'Is this new node fit?'
finish
