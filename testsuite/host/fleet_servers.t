#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What the exporter gives for each sample of a recording, put into the real Prometheus and the real
# VictoriaMetrics on loopback, must bring the engine to the findings that the recording does.
# when: release
. testsuite/host/fleet.sh

export HOME=$tap_scratch no_proxy=127.0.0.1
unset NETRC RDMASTAT_TOKEN RDMASTAT_HEADERS
servers=()
trap 'kill "${servers[@]}" 2>/dev/null' EXIT
recordings=(healthy errors burst slow-timeouts pause flaps no-manager siblings pcie bond saturated jobs)
faults=(none link-down slow-receiver dead-rank dead-host rare-crc slow-link outage)
declare -A ends culprits

# scrapes NAME: each sample's metrics, with the target's labels and the time in seconds.
scrapes() {
	local file=$top/testsuite/pinned/recordings/$1.rdmastat time
	for time in 1700000001 $(rdmastat -j watch read "$file" 2>/dev/null | jq '.[0].time'); do
		rdmastat export read "$file" to "@$time" | sed -E "/^#/d; s/^([a-z0-9_]+) /\1{} /
			s/\{/{cluster=\"$1\",instance=\"node17:9879\",/; s/,\}/}/; s/$/ $time/"
		ends[$1]=$time
	done
}

for name in "${recordings[@]}"; do scrapes "$name"; done >recorded
for fault in "${faults[@]}"; do
	imagine metrics 8 "$fault" "$fault"
	culprits[$fault]=$(<culprit)
done >imagined

echo '# EOF' | cat recorded - >series
must promtool tsdb create-blocks-from openmetrics series prometheus
echo '{}' >prometheus.yml
prometheus --storage.tsdb.path=prometheus --storage.tsdb.retention.time=100y \
	--web.listen-address=127.0.0.1:0 2>prometheus.log &
servers+=($!)
# VictoriaMetrics does not say which port it got.
port=$(/usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
victoria=http://127.0.0.1:$port
victoria-metrics -storageDataPath victoria -retentionPeriod 100y -httpListenAddr "127.0.0.1:$port" \
	-memory.allowedBytes 200MB 2>victoria.log &
servers+=($!)
await grep -q 'started VictoriaMetrics' victoria.log
await grep -q 'ready to receive' prometheus.log
prometheus=http://$(sed -n 's/.*"Listening on" address=//p' prometheus.log)

has_series() {
	curl -sf "$victoria/internal/force_flush" &&
		[[ $(curl -sf "$victoria/api/v1/export" -d "match[]={cluster=\"$1\"}") ]]
}

# import CLUSTER: takes series with times in seconds, and waits for those of the last cluster.
import() {
	sed 's/$/000/' >to_import
	must curl -sf --retry 5 --retry-connrefused --data-binary @to_import "$victoria/api/v1/import/prometheus"
	await has_series "$1"
}
import "${faults[-1]}" < <(cat recorded imagined)

# A server sums all that a counter did, where the engine keeps each spell apart.
findings() {
	"$top/build/tools/fleet_findings" "$@" 2>&1 |
		awk '{ amount[$1 " " $2 " " $3 " " $4] += $5 } END { for (key in amount) print key, amount[key] }' | sort
}

for name in "${recordings[@]}"; do
	wanted=$(findings "$top/testsuite/pinned/recordings/$name.rdmastat")
	[ "$name" = healthy ] || like "$name has findings" "$wanted" '[WC]*'
	for server in "prometheus $prometheus" "victoria $victoria"; do
		is "$name: the same from ${server% *}" \
			"$(findings "${server#* }" "cluster=$name" 1700000001 "${ends[$name]}")" "$wanted"
	done
done

for fault in "${faults[@]}"; do
	run rdmastat -j fleet prometheus "$victoria" match "cluster=$fault" "${range[@]}"
	case $fault in
	none) is 'VictoriaMetrics: a healthy fleet is OK' "$status:$out" '0:[]' ;;
	outage) json 'an outage is fleet-wide' '.[0].rule' fleet-wide ;;
	dead-host) json "$fault: the culprit is first" '.[0].host' "${culprits[$fault]% *}" ;;
	*) json "$fault: the culprit is first" '.[0] | "\(.host) \(.ifname)"' "${culprits[$fault]}" ;;
	esac
done

# VictoriaMetrics would hide the last 30 s from a query about the present.
now=$EPOCHSECONDS
for ((ago = 300; ago >= 0; ago -= 5)); do
	labels="cluster=\"fresh\",instance=\"node1\",device=\"mlx5_0\",port=\"1\""
	echo "rdma_port_state_id{$labels} $((ago ? 4 : 1)) $((now - ago))"
done >latest
import fresh <latest
run rdmastat fleet prometheus "$victoria" match cluster=fresh
like 'a link that went down with the latest scrape' "$status:$out" '2:*hard-fault, suspect node1 mlx5_0/1*'

kill "${servers[@]}"
wait
finish
