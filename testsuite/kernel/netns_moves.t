#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Devices that move between network namespaces while the views look on.
# when: release
# passes: 6.12
# module: devs=3 ports=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/netns.sh
. testsuite/kernel/terminal.sh
. testsuite/kernel/ticks.sh

cd "$tap_scratch" || exit
must set_mode exclusive
last_is() { [[ $(tail -n 2 "$1") == *"$2"* ]]; }
# seen DEVICE NETNS: waits until a whole tick has read the device there.
seen() {
	await last_is all.json "\"ifname\":\"$1\",\"port\":1,\"netns\":\"$2\""
	caught_up all.json
}
scrape() {
	exec {client}<>/dev/tcp/127.0.0.1/9879
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&$client
	run cat <&$client
	exec {client}<&-
}
scraped() { scrape && [ "$(series rx_write_requests "$1")" = "$2" ]; }
traffic() { labctl add mlx5_1/1 pma port_xmit_packets 1000 && labctl add mlx5_1/1 hw rx_write_requests 7; }
recorded() { rdmastat report read recording netns "$1" &>/dev/null; }
# ended PID: asks it to stop, and leaves its exit status in $status.
ended() { kill -INT "$1" && wait "$1"; status=$?; }

# Ticks this close share a listing, so the moves fall between a listing and a read.
set -m
rdmastat -j watch netns all interval 0.1 >all.json 2>all.err &
watcher=$!
rdmastat record netns all interval 0.3 output recording 2>record.err &
recorder=$!
rdmastat export netns all listen :9879 min-age 0 2>export.err &
exporter=$!
set +m
await grep -q serving export.err
await test -s recording
seen mlx5_1 host

must ip netns add blue
traffic
# On a NIC the link is down from when its netdev moves until the pod sets that up.
must ip link set lab1p1 netns blue name net1
labctl link mlx5_1/1 down
seen mlx5_1 host
must $iproute2 dev set mlx5_1 netns blue
seen mlx5_1 blue
await recorded blue
labctl link mlx5_1/1 up
traffic
await scraped mlx5_1 'blue 14' && pass 'a scrape follows the device'
must ip netns add green
must ip netns exec blue $iproute2 dev set mlx5_1 netns green
must ip -n blue link set net1 netns green
seen mlx5_1 green
await recorded green
traffic

# A descriptor keeps the dying namespace, and so the device, in flight.
exec {dying}</run/netns/green
must ip netns del green
traffic
scrape
like 'and has it while it is in flight' "$(series rx_write_requests mlx5_1)" '* [12]?'
exec {dying}<&-
seen mlx5_1 host
traffic
await scraped mlx5_1 'host 35' && pass 'and back on the host, with all its counts'
seen mlx5_1 host
replayed() { rdmastat export read recording netns all >metrics && out=$(<metrics) && [ "$(series rx_write_requests mlx5_1)" = 'host 35' ]; }
await replayed

ended $watcher
is 'watch has nothing to complain of' "$status:$(<all.err)" 0:
totals='[$all[] | arrays[] | select(.ifname == "mlx5_1").delta] |
	[(map(.rx_write_requests) | add), (map(.port_xmit_packets) | add)]'
run cat all.json
json 'and every count' "$totals" '[35,5000]'
json 'and every device in every tick' '$all | map(length) | unique' '[3]'
ended $recorder
is 'nor has the recorder' "$status:$(<record.err)" 0:
ended $exporter
is 'nor the exporter' "$status:$(grep -v 'serving\|too slow\|^hint: its firmware' export.err)" 0:

works 'a replay' rdmastat -j watch read recording netns all
json 'has every count' "$totals" '[35,5000]'
json 'and the moves' '[$all[] | arrays[] | select(.ifname == "mlx5_1").netns] |
	. as $at | [range(length) | select(. == 0 or $at[.] != $at[. - 1]) | $at[.]] | join(" ")' 'host blue green host'
run rdmastat -j watch read recording netns host
json 'netns selects in it' '[$all[] | arrays[].netns // empty] | unique' '["host"]'
like 'and says where the device went' "$status:$err" '0:*mlx5_1/1*moved to another*'
# A busy machine leaves gaps, which are no link's fault.
for words in all host; do
	run rdmastat -j check read recording netns $words
	json "check netns $words finds no fault in it" 'map(select(.ifname and .status != "OK").problem)' '[]'
done
works 'report' rdmastat report read recording netns all
is 'tells of no removal or outage' "$(grep -i 'down\|removed\|renamed\|appeared\|unread' <<<"$out")" ''
works 'report on one namespace' rdmastat report read recording netns blue
refuses 'and on one that it never had' 'no link in network namespace "red"' rdmastat report read recording netns red

must rdmastat check netns all duration 0.1 state state
rdmastat check netns all duration 3 state state >check.out &
checker=$!
while kill -0 $checker 2>/dev/null; do
	traffic
	must ip link set net1 netns blue
	must $iproute2 dev set mlx5_1 netns blue
	must ip netns del blue
	await on_host mlx5_1
	must ip netns add blue
done
wait $checker
like 'check raises no alert while pods come and go' "$?:$(<check.out)" '0:RDMA OK - no fault on 3 links*'

# The netdev leaves in the last tick, after the link has reported it.
labctl fault mlx5_0 stats-delay 500
tally fw_queries
rdmastat check netns all link mlx5_0 duration 0.1 >check.out &
in_last_tick() { (($(</sys/module/labhca/parameters/fw_queries) >= 2)); }
await in_last_tick
must ip link set lab0p1 netns blue
wait $!
like 'nor when only a netdev has gone' "$?:$(<check.out)" '0:RDMA OK*'
labctl fault mlx5_0 clear
must ip -n blue link set lab0p1 netns 1

# No tick follows the first, and none would let go of what that held.
must mount -t tmpfs none /var/log
hold 2
make_pod $holder
rm export.err all.json
rdmastat record netns all interval 3600 output sleepy &
recorder=$!
rdmastat export netns all listen :9879 2>export.err &
exporter=$!
rdmastat -j watch netns all interval 0.05 >all.json 2>all.err &
watcher=$!
term new-session -d -x 150 'rdmastat top netns all interval 0.2'
sees "top shows a pod's device" "mlx5_2/1${REST}ml/trainer"
await test -s sleepy
await grep -qs serving export.err
await scraped mlx5_2 "$(stat -Lc %i /proc/$holder/ns/net) 0"
await has_lines all.json 1
kill $holder
await on_host mlx5_2 && pass "a dead pod's device returns to the host, however often it is read"
seen mlx5_2 host
sees 'where top finds it' 'mlx5_2/1 +host'
term kill-server
kill $recorder $exporter $watcher
wait

# Its pipe fills up, as under a pager.
must ip netns add green
must $iproute2 dev set mlx5_2 netns green
regions=$(ip netns exec green holdmr mlx5_2 odp 1500)
exec {paged}< <(rdmastat mr netns green)
read -r <&$paged
lab_release "$regions"
must ip netns del green
await on_host mlx5_2 && pass 'nor does a command that waits for its reader keep a namespace'
exec {paged}<&-

run rdmastat run link 'mlx5_*' -- $iproute2 dev set mlx5_0 netns blue
like 'without netns, a device that a pod takes has moved' "$status:$out$err" '0:*mlx5_0/1*moved to another*'
run rdmastat run netns blue -- ip netns del blue
like 'as has one that leaves the selection' "$status:$out$err" '0:*mlx5_0/1*moved to another*'
must ip netns add blue
give 0 blue
run rdmastat run netns all -- bash -c 'labctl unplug mlx5_0'
like 'but a device that is removed in a pod is removed' "$out$err" '*mlx5_0/1*removed meanwhile*'
finish
