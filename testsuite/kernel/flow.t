#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Flow counters on real frames, through the real libibverbs and libmlx5.
# module: devs=3 ports=2
. testsuite/tap.sh

tallies=/sys/module/labhca/parameters
count=(statistic flow count link mlx5_2/1)
declare -A pids

live() { echo "$(<$tallies/live_flows) flows, $(<$tallies/live_counters) counters"; }
has_flows() {
	local flows
	read -r flows <$tallies/live_flows && ((flows == $1))
}
has_ended() { [ ! -e "/proc/${pids[$1]}" ]; }
has_printed() { [[ $(<"/tmp/$1.out") == *$2* ]]; }

# start RUN FLOWS ARGS...: rdma in the background, until the lab holds that many flows in all.
start() {
	rdma "${@:3}" >"/tmp/$1.out" 2>"/tmp/$1.err" &
	pids[$1]=$!
	await has_flows "$2"
}

# ended RUN [SIGNAL]: gives the output and the status of that run, for "run".
ended() {
	local code=0
	[ -z "$2" ] || kill "-$2" "${pids[$1]}"
	wait "${pids[$1]}" || code=$?
	printf '%s\n' "$(<"/tmp/$1.out")"
	printf '%s' "$(<"/tmp/$1.err")" >&2
	return $code
}

# totals NAME RUN WANTED: stops a -j run, and compares "NAME PACKETS BYTES, ...".
totals() {
	run ended "$2" INT
	json "$1" "\"$status: \" + (map(\"\(.name) \(.packets) \(.bytes)\") | join(\", \"))" "0: $3"
}

send() { must sendframes wire "$@"; }

must lab_wire mlx5_2/1

# Each row: a match | frames that it counts | near misses. A source address of its own keeps a
# row's frames from the others.
kinds=(
	'src_mac 02:00:00:00:aa:01|src_mac=02:00:00:00:aa:01|src_mac=02:00:00:00:aa:03'
	'dst_mac 02:00:00:00:bb:01|dst_mac=02:00:00:00:bb:01|dst_mac=02:00:00:00:bb:00'
	'dst_mac 01:00:00:00:00:00/01:00:00:00:00:00|dst_mac=33:33:00:00:00:01|dst_mac=32:33:00:00:00:01'
	'vlan_id 100|vlan=100 vlan=0xa064|vlan=101 ip=4'
	'vlan_id 0|vlan=0x6000|ip=4'
	'ethertype 0x88b5|ethertype=0x88b5 ethertype=0x88b5,vlan=7|ethertype=0x88b6'
	'ethertype ipv6 tcp|ip=6,proto=tcp|ip=4,proto=tcp'
	'src_ip 10.1.2.3|src_ip=10.1.2.3|src_ip=10.1.2.2 dst_ip=10.1.2.3'
	'dst_ip 10.1.16.9/20|dst_ip=10.1.16.0 dst_ip=10.1.31.255|dst_ip=10.1.32.0'
	'src_ip 2001:db8:8000::/33|src_ip=2001:db8:ffff::1|src_ip=2001:db8:7fff::1'
	'dst_ip 2001:db8::7|dst_ip=2001:db8::7|dst_ip=2001:db8::6'
	'dst_ip 0.0.0.0/0|ip=4|ip=6'
	'tos 0x6a|tos=0x6a tos=0x6a,ip=6|tos=0x6b'
	'dscp AF31|tos=0x68 tos=0x6b,ip=6|tos=0x6c tos=0,ethertype=0x88b5'
	'tcp|proto=tcp proto=tcp,ip=6|proto=udp'
	'udp sport 53|sport=53|dport=53 sport=53,proto=tcp'
	'tcp dport 5000-5010|proto=tcp,dport=5000 proto=tcp,dport=5009 proto=tcp,dport=5010|proto=tcp,dport=4999 proto=tcp,dport=5011'
	'udp sport 7-8 dport 15-16|sport=7,dport=16 sport=8,dport=15|sport=9,dport=16'
	'vni 70000|vni=70000|vni=70001'
	'vni 0|vni=0|dport=4788'
)

source_of() { printf -v source '02:00:00:00:01:%02x' "$1"; }

# send_column N: that column's frames, 3 of each, with a size that tells the row.
send_column() {
	local row frames frame fields
	for row in "${!kinds[@]}"; do
		IFS='|' read -ra frames <<<"${kinds[row]}"
		source_of "$row"
		for frame in ${frames[$1]}; do
			IFS=, read -ra fields <<<"$frame"
			[[ $frame == src_mac=* ]] || fields+=("src_mac=$source")
			send 3 size=$((200 + row)) "${fields[@]}"
		done
	done
}

for row in "${!kinds[@]}"; do
	match=${kinds[row]%%|*}
	source_of "$row"
	[[ $match == src_mac* ]] || match+=" src_mac $source"
	echo "name row$row $match"
done >/tmp/kinds.rules
run rdma "${count[@]}" rules /tmp/kinds.rules dry-run
mapfile -t planned <<<"$out"

start kinds ${#planned[@]} -j "${count[@]}" rules /tmp/kinds.rules
is 'it installs the flows of dry-run, and an object for each name' "$(live)" \
	"${#planned[@]} flows, ${#kinds[@]} counters"
send_column 2
run ended kinds TERM
is 'SIGTERM ends it well' "$status:$err" 0:
json 'every near miss reads zero' '[length, map(select(.packets + .bytes > 0).name)]' "[${#kinds[@]},[]]"

start kinds ${#planned[@]} -j "${count[@]}" rules /tmp/kinds.rules
send_column 1
run ended kinds INT
for row in "${!kinds[@]}"; do
	IFS='|' read -r match hits _ <<<"${kinds[row]}"
	read -ra hits <<<"$hits"
	packets=$((3 * ${#hits[@]}))
	like "$match" "$out" "*{\"ifname\":\"mlx5_2\",\"port\":1,\"name\":\"row$row\",\"packets\":$packets,\"bytes\":$((packets * (200 + row)))}*"
done
is 'nothing is left after Ctrl-C' "$(live)" '0 flows, 0 counters'

cat >/tmp/shared.rules <<'RULES'
name all
name both  udp dport 5001
name both  tcp dport 80
name twice udp
name twice dst_ip 192.0.2.2
name twice udp
name port  udp dport 5001
RULES
start shared 7 -j "${count[@]}" rules /tmp/shared.rules
run udpsink 5001 -- sendframes wire 200 size=100
is 'a socket still gets every datagram' "$out" 200
send 5 size=1000 proto=tcp dport=80
send 1 size=60 ethertype=0x88b5
totals 'a name sums its flows and counts a packet once; each name counts it' shared \
	'all 206 25060, both 205 25000, twice 205 25000, port 200 20000'

start first 1 -j "${count[@]}" name first udp
start second 2 -j "${count[@]}" udp dport 5001
refuses 'a priority that is held' 'another run holds priority 1' rdma "${count[@]}" priority 1
for name in {1..15}; do echo "name n$name udp"; done >/tmp/deep.rules
refuses 'too few free priorities' 'leave 14 of the 16 priorities free, and this one needs 15' \
	rdma "${count[@]}" rules /tmp/deep.rules
works 'another port has its own priorities' rdma statistic flow count link mlx5_2/2 priority 0 duration 0.01
prints 'asking for support meanwhile' 'link mlx5_2/1 supported yes' rdma statistic flow supported link mlx5_2/1
send 4 size=100
totals 'of two runs, the second sees the packets' second 'udp,dport=5001 4 400'
send 1 size=100
totals 'and so does the first' first 'first 5 500'

echo 'name n16' >>/tmp/deep.rules
start deep 16 "${count[@]}" rules /tmp/deep.rules
run ended deep KILL
is 'nothing outlives kill -9' "$(live)" '0 flows, 0 counters'
start deep 16 -j "${count[@]}" rules /tmp/deep.rules
send 2
run ended deep INT
json 'not even its priorities: 16 names count one packet' 'map(.packets) | [length, unique]' '[16,[2]]'

start chosen 1 -j "${count[@]}" name chosen priority 7
run countflow mlx5_2 1 priority=8 trap=1 -- sendframes wire 1 size=100
run countflow mlx5_2 1 priority=6 trap=1 -- sendframes wire 10 size=100
totals 'priority 7 lies between traps at 6 and 8' chosen 'chosen 1 100'
tally trapping_flows

for port in {10001..11000}; do echo "name p$port udp dport $port"; done >/tmp/many.rules
start many 1000 -j "${count[@]}" rules /tmp/many.rules priority 15
send 2 dport=10001
send 3 dport=11000
run ended many INT
json '1,000 disjoint rules in one priority' '[length, (.[] | select(.packets > 0) | .name, .packets)]' \
	'[1000,"p10001",2,"p11000",3]'

printf 'name "a\033[2J\\ b" udp\nname 東京 tcp\n' >/tmp/names.rules
start table 4 statistic flow count link mlx5_2 rules /tmp/names.rules
send 1000 size=9000
run ended table INT
is 'the table has every port, is aligned, and escapes names' "$out" 'LINK      NAME         PACKETS    BYTES
mlx5_2/1  a\x1b[2J\ b     1000  9000000
mlx5_2/1  東京               0        0
mlx5_2/2  a\x1b[2J\ b        0        0
mlx5_2/2  東京               0        0'

start rates 1 -j "${count[@]}" interval 0.1
await has_printed rates '"packets":0,'
send 50 size=100
await has_printed rates '"packets":50,*"packets":50,'
run ended rates INT
json 'with an interval, the keys' '.[0] | keys_unsorted | join(" ")' \
	'ifname port name packets bytes time packets_per_second bytes_per_second'
# shellcheck disable=SC2016 # jq's variables
json 'rates are those of the last interval, and the last line has the totals' '$all | map(.[0]) |
	[(.[-1] | .packets, .packets_per_second), (map(select(.packets_per_second > 0) |
	.bytes_per_second / .packets_per_second | round) | unique)]' '[50,0,[100]]'
start rates 1 -j "${count[@]}" interval 3600
send 50 size=100
run ended rates INT
json 'Ctrl-C within an interval gives a last sample' '.[0] | [.packets, .packets_per_second > 0]' '[50,true]'

row='[0-9][0-9]:[0-9][0-9]:[0-9][0-9].[0-9][0-9][0-9]  mlx5_2/1  all             0               0      0      0 b/s'
prints 'count ends it, and the titles come once' \
	"TIME          LINK      NAME      PACKETS           BYTES  PKT/S       RATE"$'\n'"$row"$'\n'"$row" \
	rdma "${count[@]}" interval 0.01 count 2
before=${EPOCHREALTIME/./}
prints 'count alone samples' '\[{*"packets_per_second":0,*}\]' rdma -j "${count[@]}" count 1
holds 'each second' "${EPOCHREALTIME/./} - $before >= 1000000"
tally flow_queries
prints 'duration ends it' '\[{"ifname":"mlx5_2","port":1,"name":"all","packets":0,"bytes":0}\]' \
	rdma -j "${count[@]}" duration 0.05
tally flow_queries
is 'with one read' "$tally" 1
to_full_disk() { "$@" >/dev/full; }
refuses 'a failed write ends it' 'cannot write the output' to_full_disk rdma "${count[@]}" interval 0.01

must labctl fault mlx5_2 create-flow 3
refuses 'a rule that fails is named' \
	'/tmp/shared.rules:3: cannot count on mlx5_2/1: the device refuses the rule: No space left' \
	rdma -j "${count[@]}" rules /tmp/shared.rules
is 'and none stays' "$out $(live)" '[] 0 flows, 0 counters'

must labctl fault mlx5_0 dont-trap
must labctl fault mlx5_1 flow-counters
refuses "no don't-trap" "cannot count on mlx5_0/1: the device refuses the don't-trap flag" \
	rdma statistic flow count link mlx5_0/1
refuses 'old firmware' 'mlx5_1/1: the firmware refuses' rdma statistic flow count link mlx5_1/1
refuses 'no privilege' 'mlx5_2/1: this needs CAP_NET_RAW' without_cap net_raw rdma "${count[@]}"
refuses 'no such link' 'mlx5_2 has no port 3' rdma statistic flow count link mlx5_2/3

must labctl plug mlx5-ib ports=1
must lab_modprobe rdma_rxe
must /usr/bin/rdma link add rxe0 type rxe netdev wire-rx
run rdma -j statistic flow supported exclude '*/2'
json 'supported gives each cause' 'map("\(.ifname) \(.supported) \(.cause)") | join(", ")' \
	'mlx5_0 false dont-trap, mlx5_1 false firmware, mlx5_2 true null, mlx5_3 false link-layer, rxe0 false provider'
is 'exits 0, and leaves nothing' "$status $(live)" '0 0 flows, 0 counters'
supported=(rdma statistic flow supported link mlx5_2/1)
prints 'supported without CAP_NET_RAW' 'link mlx5_2/1 supported no: this needs CAP_NET_RAW (*)' \
	without_cap net_raw "${supported[@]}"
must chmod 600 /dev/infiniband/uverbs2
prints 'without access' '* no: no access to the uverbs device /dev/infiniband/uverbs2: Permission denied *' \
	as_nobody "${supported[@]}"
must mv /dev/infiniband/uverbs2 /dev/infiniband/aside
prints 'without the file' '* no: no access to the uverbs device *: No such file *' "${supported[@]}"
must mv /dev/infiniband/aside /dev/infiniband/uverbs2
tally trapping_flows
is "no flow was ever tried without don't-trap" "$tally" 0

must labctl fault mlx5_0 clear
run counterrules mlx5_0
for rule in 'one count action: ok' 'two count actions: EINVAL' \
	'a flow with no attached points: EINVAL' 'attach after that refusal: ETIMEDOUT' \
	'a fresh object instead: ok' 'attach before any flow: ok' 'attach while in use: EBUSY' \
	'attach to a flow: EOPNOTSUPP' 'destroy with two flows: EBUSY' 'destroy with one flow: EBUSY' \
	'read while in use: ok' 'read after the last flow: EINVAL' 'destroy after the last flow: ok'; do
	like "libmlx5, $rule" $'\n'"$out"$'\n' $'*\n'"$rule"$'\n*'
done

run rdma -j "${count[@]}" udp dport 4791 duration 0.01
json 'a RoCE rule that has counted nothing is unknown' '.[0] | [.packets, .bytes]' '[null,null]'

start gone 1 -j "${count[@]}"
must labctl unplug mlx5_2
await has_ended gone
run ended gone
is 'a removed device ends the run, with no made-up zero' "$status:$out:$err" \
	'1:[]:rdma: cannot read the flow counters of mlx5_2/1: the device was removed'
finish
