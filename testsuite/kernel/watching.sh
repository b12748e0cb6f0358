# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016 # jq has variables too
# What the tests that watch in the background share.
. testsuite/tap.sh

printed() { local lines && mapfile -t lines </tmp/watch && ((${#lines[@]} >= $1)); }
# Returns when a whole tick has begun and ended since the call.
tick() { local lines && mapfile -t lines </tmp/watch && await printed $((${#lines[@]} + 2)); }
start() {
	: >/tmp/watch
	rdmastat "$@" interval 0.1 >/tmp/watch 2>/tmp/watch.err &
	watcher=$!
	await printed 1
}
stop() {
	tick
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
