#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The Slurm health check keeps the state of no look whose findings it has not logged.
# kernel/health_check.t has the real verdicts.
. testsuite/tap.sh

sed "s|^settings=.*|settings=$tap_scratch/settings|; s|^state=.*|state=$tap_scratch/state|" \
	packaging/slurm/health-check >"$tap_scratch/health-check"
cat >"$tap_scratch/settings" <<'END'
LINK_GRACE=999999999
RDMASTAT=look
look() {
	echo "$1" >>"$4"
	case $1 in
	-j) echo '[{"status":"CRITICAL","rule":"no-usable-link"},{"status":"WARNING","rule":"error"}]' ;;
	*) echo 'RDMA CRITICAL - no link is active' ;;
	esac
	return 2
}
logger() { echo "$4"; }
scontrol() { echo "scontrol $*"; }
END

run sh "$tap_scratch/health-check"
like 'a node that boots is not drained' "$status:$err:$out" '0::not draining until*no link is active'
is 'and only the look that was logged is kept' "$(cat "$tap_scratch"/state{,.[ns]*} 2>/dev/null)" -o

sed -i 's/^LINK_GRACE=.*/LINK_GRACE=300/' "$tap_scratch/settings"
IFS=. read -r uptime _ </proc/uptime
echo $((uptime - 300)) >"$tap_scratch/state.outage"
run sh "$tap_scratch/health-check"
like 'links that stay down for the whole grace drain it' "$status:$err:$out" '0::drained *no link is active'
finish
