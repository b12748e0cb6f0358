# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the tests of optics and of the firmware's health share.
. testsuite/kernel/export.sh

look() { run rdmastat -j -d show all; }
check() { run rdmastat -j check state /tmp/state duration 0.1; }

# facts NAME FILTER WANTED...: one for each link, in the last look.
facts() {
	local IFS=,
	json "$1" "map(.facts | $2)" "[${*:3}]"
}

# findings NAME 'DEV STATUS RULE [COUNTER]'...: all that "check" finds on links since its last run, sorted.
findings() {
	local IFS=,
	check
	json "$1" 'map(select(.rule and .ifname) | [.ifname, .status, .rule, .counter // empty] | join(" "))
		| sort | join(",")' "${*:2}"
}

address_of() { (cd -P "/sys/class/infiniband/$1/device" && echo "${PWD##*/}"); }
has_logged() { [[ $(dmesg) == *"$1"* ]]; }
