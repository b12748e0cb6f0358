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

# What "-j fleet" must find in the imagined fault "settings" on 8 hosts, from any input.
settings_found() {
	json "$1" 'map("\(.rule) \(.host) \(.ifname) \(.more_links // 0)") | sort | join(", ")' \
		'acs-redirect node4 mlx5_0 7, fec-differs node5 mlx5_2 0, gid-index-differs node3 mlx5_0 7, iommu-differs node6 mlx5_0 7, pfc-differs node1 mlx5_0 7, quiet-rail node7 mlx5_4 0, smaller-mtu node2 mlx5_0 7'
}

# unknown NAME PATTERN COMMAND...: it gives no verdict, and the pattern is somewhere in its output.
unknown() {
	run "${@:3}"
	like "$1" "$status:$out" "3:RDMA UNKNOWN - *$2*"
}
