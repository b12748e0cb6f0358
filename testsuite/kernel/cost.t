#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What reading costs the firmware of one RoCE link, under Linux's own driver.
# passes: 6.12 7.3
# driver: mlx5
# module: devs=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/kernel/export.sh
. testsuite/kernel/ticks.sh

# costs NAME MOST COMMAND...
costs() {
	fw_tally
	run "${@:3}"
	fw_tally
	holds "$1 costs at most $2 commands ($tally:${tally_list-})" \
		"status == 0 && tally > 0 && tally <= $2"
}

# bind_each COUNT: that many more counters, with a QP each.
bind_each() {
	local pid
	pid=$(holdqp mlx5_0 1 rc "$1" --state rts)
	holders+=("$pid")
	rdmastat qp map pid "$pid" | while read -r _ link _ lqpn _; do
		echo "qp bind link $link lqpn $lqpn"
	done >/tmp/binds
	must rdmastat -batch /tmp/binds
}

if [ "$LAB_SERIES" = 7.3 ]; then
	must rdmastat set link mlx5_0/1 optional-counters 'rdma_*'
	bind_each 24
	fw_tally
	works 'watch, with optional counters on 24 QP counters' \
		rdmastat -j watch interval 0.25 count 40 budget 500
	fw_tally
	# A reading of the port, at 4,500 commands, is paid for afterwards.
	json "keeps to the budget ($tally commands)" \
		"$tally < 500 * (\$all[-1][0].time - .[0].time + 1) + 4500" true
	finish
	exit
fi

costs 'the first tick of watch and ten more' $((11 * 71 + 10)) rdmastat watch interval 0.2 count 10
serve rdmastat export listen 127.0.0.1:0 min-age 0
get
costs 'a scrape' 76 scrape get "$port"
stops 'the exporter ends'
costs check 250 rdmastat check
costs 'the recorder, which reads the settings and the optics once in eleven ticks,' \
	$((11 * 71 + 50)) rdmastat record interval 0.2 count 10 output /tmp/recording

# The netdev's counters are the last to be read, and hold the link's drops.
gate mlx5_0 MPCNT
rdmastat -j check >/tmp/check &
checker=$!
held
release
must labctl link mlx5_0/1 down
must labctl link mlx5_0/1 up
wait $checker
like 'it still sees a flap between two ticks' "$(</tmp/check)" '*"rule":"link-downed"*'

# With timeouts to explain, a few QPs are asked for their settings.
must labctl add mlx5_0/1 hw local_ack_timeout_err 1
holders=("$(holdqp mlx5_0 1 rc 15 --state rts)")
costs 'check, with timeouts on as many QPs as it will list,' 250 rdmastat check
lab_release "${holders[@]}"
holders=()
bind_each 8
costs 'check, with 8 QP counters,' 860 rdmastat check
lab_release "${holders[@]}"
for _ in {1..8}; do must holdqp mlx5_0 1 rc 40 --state rts; done
rdmastat qp follow all 2>/dev/null &
follower=$!
is_counted() { [ "$(rdmastat -j qp show | jq '[.[].lqpn[]] | length')" = 320 ]; }
await is_counted
kill -STOP $follower
inject mlx5_0 "$(rdmastat -j qp show | jq '.[0].lqpn[0]')" local_ack_timeout_err 1
costs 'check, beside 8 followed jobs of 40 QPs,' 860 rdmastat check
like 'and asks a few QPs of the job that timed out for their settings' "${tally_list-}" '*RESOURCE_DUMP=4*'


# The follower has yet to learn of this QP, so only asking can tell that the counter is shared.
stranger=$(holdqp mlx5_0 1 rc 1 --state rts)
lqpn=$(rdmastat -j qp map pid "$stranger" | jq '.[0].lqpn')
must /usr/bin/rdma statistic qp bind link mlx5_0/1 lqpn "$lqpn" \
	cntn "$(rdmastat -j qp show | jq '.[0].cntn')"
rdmastat -j qp watch interval 0.1 >/tmp/watch &
watcher=$!
await has_lines /tmp/watch 1
inject mlx5_0 "$lqpn" packet_seq_err 9
await grep -q '"packet_seq_err":9,' /tmp/watch
kill $watcher
run grep '"packet_seq_err":9,' /tmp/watch
json "errors are not charged on the follower's word alone" \
	'map(select(.delta.packet_seq_err == 9).owner)' '["shared"]'
kill -CONT $follower
kill $follower
wait $follower
finish
