#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# report, top and export on what a real recorder wrote.
# module: devs=2 ports=1
. testsuite/kernel/export.sh
. testsuite/kernel/terminal.sh

export LC_ALL=C.UTF-8
link='device="mlx5_0",port="1"'

job=$(holdqp mlx5_0 1 rc 2 --name trainer)
must rdma statistic qp bind link mlx5_0/1 pid "$job"
must labctl set mlx5_0/1 hw out_of_buffer 1000
mkdir /tmp/night
serve rdma statistic export listen :0 read /tmp/night
get
has 'with no sample yet, a scrape is a failure' 'rdma_scrape_success 0'

rdma statistic record interval 0.5 directory /tmp/night &
recorder=$!
await shows "rdma_out_of_buffer_total{$link} 1000"
must inject mlx5_0 178 out_of_buffer 40
await shows "rdma_out_of_buffer_total{$link} 1040"
await shows 'rdma_scrape_success 1'
like 'the server follows the recorder' "$out" "*${N}rdma_recording_age_seconds [0-9]*"
must labctl add mlx5_1/1 pma link_downed 2
await shows 'rdma_link_downed_total{device="mlx5_1",port="1"} 2'
kill $recorder
wait $recorder

for name in {fw,qp,mad,ethtool}_queries; do tally "$name"; done
await shows 'rdma_scrape_success 0'
has 'it goes stale when the recorder stops, and keeps its totals' \
	"rdma_out_of_buffer_total{$link} 1040"
like 'and says so' "$(<"$log")" '*has the recorder stopped?*'
stops 'it stops'
refuses 'it takes no range' 'newest samples' rdma statistic export listen :0 from -1h

works 'export reads a recording' rdma statistic export read /tmp/night
has 'as it stood at the end' "rdma_out_of_buffer_total{$link} 1040" 'rdma_scrape_success 1'
refuses 'an end that is not covered is a failure' 'the last sample before' \
	rdma statistic export read /tmp/night to now
has 'in the metrics too' 'rdma_scrape_success 0'

prints 'the report names the process' "*out_of_buffer +40*pid*$job*(trainer)*+40*" \
	rdma statistic report read /tmp/night
works 'and has JSON' rdma -j statistic report read /tmp/night
# On a busy machine the guest misses samples and answers late, which the report rightly tells.
json 'with sums and events' 'map([.ifname, .delta.out_of_buffer, [.events[] |
	select(.rule != "gap" and (tostring | contains("is too slow to answer") | not)) | .rule]])' \
	'[["mlx5_0",40,["error"]],["mlx5_1",0,["link-flapping"]]]'
works 'it takes a filter' rdma -j statistic report read /tmp/night comm trainer
json 'which gives rows by process' 'map([.pid, .delta.out_of_buffer])' "[[$job,40]]"
refuses 'a filter that matches nothing is no clean bill' 'no recorded QP matches' \
	rdma statistic report read /tmp/night comm nobody
refuses 'nor is a link that was not recorded' mlx5_9 rdma statistic report read /tmp/night link mlx5_9
refuses 'nor a misspelt threshold' 'no group' rdma statistic report read /tmp/night warning eror=1
refuses 'nor an empty range' 'has no samples' rdma statistic report read /tmp/night to -1d
prints 'the part of a range that is not covered is a gap' '*UNKNOWN  nothing was recorded*' \
	rdma statistic report read /tmp/night from -1h
refuses 'top refuses a pipe' 'cannot read a pipe' rdma statistic top read -

term new-session -d -x 100 -y 24 \
	'rdma statistic top read /tmp/night; echo status $?; exec cat' \; set status off
sees 'top starts paused, with the date' "${N}20[0-9-]+ [0-9:.]+ PAUSED recording of.*Enter open$N\$"
first=$out
is_as_at_first() { on_screen . && [ "$out" = "$first" ]; }
has_moved() { ! is_as_at_first; }
term send-keys t
await has_moved
term send-keys T
await is_as_at_first && pass 'a step forward and a step back give the same screen'
term send-keys T
sees 'the start is said' 'nothing earlier'
term send-keys b nonsense Enter
sees 'a bad time is refused' '"nonsense" is not a time'
term send-keys A Space
sees 'it plays to the end' " END recording.*! mlx5_0/1$REST 40 out_of_buffer"
term send-keys 2
sees 'and knows whose errors they were' "! +$job trainer$REST 40 out_of_buffer"
term send-keys q
sees 'it quits' "status 0$N"
term kill-server

queries=0
for name in {fw,qp,mad,ethtool}_queries; do
	tally "$name"
	((queries += tally))
done
is 'none of this asked the NIC anything' $queries 0

# Within one long step, a link drops and returns, and a process comes, has errors and goes.
has_watched() { [[ $(rdma statistic "${@:2}" read /tmp/brief 2>&1) == *"$1"* ]]; }
rdma statistic record interval 0.2 output /tmp/brief &
recorder=$!
await has_watched 'link mlx5_0/1' watch
brief=$(holdqp mlx5_1 1 rc 1 --name brief)
must rdma statistic qp bind link mlx5_1/1 pid "$brief"
must labctl link mlx5_0/1 down
await has_watched DOWN watch
must labctl link mlx5_0/1 up
must inject mlx5_1 178 out_of_buffer 9
await has_watched 'out_of_buffer +9' qp watch by pid
lab_release "$brief"
must labctl add mlx5_1/1 pma symbol_error 3
await has_watched 'symbol_error +3' watch
lab_sleep 0.5
kill $recorder
wait $recorder
term new-session -d -x 100 -y 24 'rdma statistic top read /tmp/brief interval 1h' \; \
	set status off
sees 'a long step shows a drop within it' 'was DOWN'
term send-keys 2
sees 'and a process that came and went' "$brief brief$REST 9\+ ended, out_of_buffer"
term new-window 'rdma statistic top read testsuite/recordings/version1-jobs.rdmastat by job'
await on_screen '\[2 Jobs\].*PAUSED'
term send-keys Z
sees 'jobs in a recording' " END recording.*! 4712 +mlx5_0/1$REST 999 "
term kill-server

finish
