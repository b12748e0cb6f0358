# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016 # jq has variables too
# What the tests that watch in the background share.
. testsuite/tap.sh
. testsuite/kernel/ticks.sh

tick() { caught_up /tmp/watch; }
start() {
	: >/tmp/watch
	rdmastat "$@" interval 0.1 >/tmp/watch 2>/tmp/watch.err &
	watcher=$!
	await has_lines /tmp/watch 1
}
stop() {
	tick
	interrupt
}
interrupt() {
	kill -INT "$watcher"
	wait "$watcher"
	local ended=$?
	run cat /tmp/watch
	err=$(</tmp/watch.err)
	is 'Ctrl-C ends it' $ended 0
}
# sums NAME KEY WANTED: what moved in all ticks together, for each value of the jq expression KEY.
sums() {
	json "$1" "[\$all[][] | \"\\($2)\" as \$row | .delta | to_entries[] | select(.value > 0) |
		.key = \"\\(\$row) \\(.key)\"] | group_by(.key) |
		map(\"\\(.[0].key)=\\(map(.value) | add)\") | join(\", \")" "$3"
}
# shellcheck disable=SC2034
link='"\(.ifname)/\(.port)"'
