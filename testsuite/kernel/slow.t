#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A device that is slow or failing delays no other, and every read keeps to the budget.
# passes: 6.12
# release-passes: tsan
# module: devs=8 ports=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/kernel/watching.sh

threads() { local tasks=("/proc/$1/task/"*) && echo ${#tasks[@]}; }
is_stuck() { [[ $(cat "/proc/$watcher/task/"*/stat 2>/dev/null) == *') D '* ]]; }

start -j watch
before=$(threads $watcher)
must labctl fault mlx5_3 stats-delay 15000
await is_stuck
must labctl fault mlx5_3 clear
more_lines /tmp/watch 8
must labctl add mlx5_7/1 hw out_of_buffer 7
await grep -q '"out_of_buffer":7,' /tmp/watch
holds "a device that does not answer costs a thread, not one for each tick" \
	"$(threads $watcher) <= $before + 8"
works 'it is still stuck' is_stuck
interrupt
sums 'and the others went on meanwhile' "$link" 'mlx5_7/1 out_of_buffer=7'
json 'it shows its age, and no value' \
	'$all[-1] | [length, (.[3] | .age > 0.5, .delta.out_of_buffer)]' '[8,true,null]'

mkfifo /tmp/pipe
must labctl fault mlx5_3 stats-delay 10000
rdmastat watch interval 0.1 >/tmp/pipe &
watcher=$!
{ read -r && await is_stuck && kill -INT $watcher && cat >/dev/null; } </tmp/pipe
works 'Ctrl-C ends the output while the device is still stuck' is_stuck
must labctl fault mlx5_3 clear
wait $watcher

must labctl fault mlx5_1 stats-delay 3000
works 'run, beside a slow device' rdmastat -j run output /tmp/report -- bash -c \
	'labctl add mlx5_0/1 pma port_rcv_data 250; labctl add mlx5_1/1 hw out_of_buffer 5; lab_sleep 0.4'
must labctl fault mlx5_1 clear
run cat /tmp/report
json "counts on both, and a fast link's rate leaves out the wait" \
	'[.[0].delta.rx_bytes, .[1].delta.out_of_buffer, 1000 / .[0].rate.rx_bytes < .[0].interval + 2]' \
	'[1000,5,true]'

trainer=$(holdqp mlx5_2 1 rc 1)
must rdmastat qp bind link mlx5_2 all
must labctl fault mlx5_2 stats-delay 1500
prints "one interval of qp watch waits for a slow link's QPs" "* link mlx5_2/1 pid $trainer *" \
	rdmastat qp watch by pid count 1 interval 0.1
must labctl fault mlx5_2 stats-delay 6000
refuses 'more do not wait, and say what they lack' 'the QPs of mlx5_2/1 are missing' \
	rdmastat qp watch by pid count 2 interval 0.1
must labctl fault mlx5_2 clear
lab_release "$trainer"

# The lab counts one for each file and each set of counters, which mlx5 spends 1, 3 and 38 on.
for name in mad_queries fw_queries ethtool_queries; do tally $name; done
works 'a budget of 600' rdmastat -j watch link mlx5_0 interval 0.01 count 300 budget 600
tally mad_queries && spent=$tally
tally fw_queries && spent=$((spent + 3 * tally))
tally ethtool_queries && spent=$((spent + 38 * tally))
json "covers every read ($spent commands)" "$spent < 600 * (\$all[-1][0].time - .[0].time) + 400" true
json 'slows the rest, and not throughput' \
	'[$all[][].delta] | [(map(.rx_bytes) | unique), (map(.rx_discards_phy) | unique)]' '[[0],[null,0]]'

must labctl fault mlx5_0 mad
tally mad_queries
run rdmastat -j watch link mlx5_0 counters symbol_error interval 0.01 count 300 budget 1000000
tally mad_queries
holds "a file that always fails is tried ever less often ($tally times)" "tally > 3 && tally < 40"
like 'and reported once' "$status:$err" '0:rdmastat: note: cannot read the standard counters of mlx5_0/1: Invalid argument'
json 'and unknown all along' '[$all[][].delta.symbol_error] | unique' '[null]'
finish
