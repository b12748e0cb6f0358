#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Recordings, with no RDMA: the released format, pieces, damage and refusals.
# shellcheck disable=SC2016
. testsuite/tap.sh

export TZ=UTC
# Made in the lab by the first release of the format. They are never made again.
old=$PWD/testsuite/recordings/version1.rdmastat
jobs=$PWD/testsuite/recordings/version1-jobs.rdmastat
handwritten=(/usr/bin/python3 "$PWD/testsuite/tools/handwritten.py")
cd "$tap_scratch" || exit

run rdma -j statistic report read "$jobs" by job
json "version 1 keeps a dead job's last errors" \
	'map([.job, .ended, .delta.local_ack_timeout_err, .delta.out_of_buffer])' \
	'[["4711",true,5,0],["4712",null,0,999]]'
run rdma -j statistic report read "$jobs" job 4711
json 'and its user and peers' 'map([.comm, .user, .peers])' '[["train","root",["192.0.2.7","192.0.2.8"]]]'
run rdma -j statistic report read "$jobs" netns ml/trainer
json "and a pod's device" 'map([.ifname, .pod, .delta.out_of_sequence])' '[["mlx5_1","trainer",900]]'

works 'version 1 replays' rdma -j statistic watch read "$old"
json 'with its ten intervals' '$all | length' 10
json 'and its numbers' '[$all[][] | select(.delta.out_of_buffer > 0) |
	[.time, .delta.out_of_buffer, .rate.out_of_buffer, .delta.rx_bytes]]' \
	'[[1798228621.094809,700,707.485,1000000000],[1798228622.094809,50,50,1000000000]]'
json 'and states' '[$all[][1].state] | unique' '["ACTIVE","DOWN"]'
whole=$out
run rdma -j statistic qp watch by pid read "$old"
json 'and processes' '[$all[][] | select(.comm == "train").delta.out_of_buffer] | add' 750
run rdma -j statistic report read "$old"
json 'a report counts changes of state as run does' 'map([.state_changes, .former_state])' \
	'[[null,null],[1,"ACTIVE"]]'
is 'from a pipe too' "$(rdma -j statistic watch read - < <(cat "$old"))" "$whole"
is 'and it opens without rdmastat' "$(zstd -dc "$old" | /usr/bin/python3 -m cbor2.tool --sequence |
	jq -r 'arrays | first | objects | .host')" node17

range=(from @1798228621 to @1798228623)
works 'a piece' rdma statistic record read "$old" "${range[@]}" output piece
is 'has the numbers of that range' "$(rdma -j statistic watch read piece)" \
	"$(rdma -j statistic watch read "$old" "${range[@]}")"
like 'and the versions' "$(zstd -dc piece | tr -d '\0')" '*kernel*6.12*firmware*22.39.1002*'
head -c -60 piece >short
refuses 'a piece that is cut says so' 'short is cut short; any samples after 2026-12-25 19:57:0? are lost' \
	rdma statistic watch read short
refuses 'it never overwrites' 'piece exists' rdma statistic record read "$old" output piece
refuses 'an empty range' 'no samples from 2027-01-01*runs from 2026-12-25 19:56:58 to 2026-12-25 19:57:08' \
	rdma statistic record read "$old" from @1798761600 output empty
works 'leaves no file' test ! -e empty

cp "$old" damaged
printf 'X' | dd of=damaged bs=1 seek=$(($(stat -c %s damaged) - 120)) conv=notrunc status=none
refuses 'damage is said' 'damaged is damaged*samples after 2026-12-25 19:57:0? are lost' \
	rdma -j statistic watch read damaged
is 'after all that is sound' "$(head -n 4 <<<"$out")" "$(head -n 4 <<<"$whole")"
refuses 'what is no recording' 'is not a recording' rdma statistic watch read - <<<text
refuses 'or has no end' 'is not a recording' rdma statistic watch read /dev/zero
refuses 'a missing one' 'cannot read gone: No such' rdma statistic watch read gone

"${handwritten[@]}" >later
works "a later release's additions are skipped" rdma -j statistic watch read later
json 'and change no number' '[$all[][].delta.out_of_buffer]' '[7,0]'
for view in watch 'qp watch by pid' check report export; do
	read -ra words <<<"$view"
	run rdma statistic "${words[@]}" read later
	like "$view shows a stranger's names as text" "$out" '*a*x1b?1m*'
	unlike 'with no control character' "$out$err" $'*\e*'
done
"${handwritten[@]}" 2 >version2
refuses 'a later version' 'later version of the format' rdma statistic watch read version2
mkdir hosts && cp later "$old" hosts
refuses 'two hosts in a folder' 'as well as of node17' rdma statistic watch read hosts

while IFS='|' read -r line why; do
	read -ra words <<<"$line"
	refuses "record $line" "$why" rdma statistic record "${words[@]}"
done <<'CASES'
interval 1|needs a place
output new directory new|cannot be used together
output new keep 1d|cannot be used together
output new count 2 duration 2|cannot be used together
read piece directory new|cannot be used together
from -1h interval 2 output new|keeps all of its samples
directory new max-size 1K|at least 64K
directory piece|Not a directory
CASES
works 'and none of them made anything' test ! -e new
finish
