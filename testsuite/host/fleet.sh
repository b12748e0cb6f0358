# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the tests of "fleet" on imagined clusters share. They run in a scratch folder.
. testsuite/tap.sh

export TZ=UTC
top=$PWD start=1767225600
# shellcheck disable=SC2034
range=(from "@$start" to "@$((start + 360))")
cd "$tap_scratch" || exit

# imagine FORM HOSTS FAULT PLACE: six minutes. The culprit's host and link go to the file "culprit".
imagine() { "$top/build/tools/imagine" "$1" 5 "$2" 12 $start "$3" "$4" 2>culprit; }

# unknown NAME PATTERN COMMAND...: it gives no verdict, and the pattern is somewhere in its output.
unknown() {
	run "${@:3}"
	like "$1" "$status:$out" "3:RDMA UNKNOWN - *$2*"
}
