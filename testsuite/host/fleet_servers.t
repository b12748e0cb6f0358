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

# scrapes CLUSTER FILE INSTANCE: each sample's metrics, with the target's labels and the time in seconds.
scrapes() {
	local time
	for time in $(rdmastat -j watch read "$2" 2>/dev/null |
		jq -s '(.[0][0] | .time - .interval | round), .[][0].time'); do
		rdmastat export read "$2" to "@$time" | sed -E "/^#/d; s/^([a-z0-9_]+) /\1{} /
			s/\{/{cluster=\"$1\",instance=\"$3:9879\",/; s/,\}/}/; s/$/ $time/"
		ends[$1]=$time
	done
}

for name in "${recordings[@]}"; do
	scrapes "$name" "$top/testsuite/pinned/recordings/$name.rdmastat" node17
done >recorded
mkdir settings
imagine recordings 8 settings settings
for i in {1..8}; do scrapes settings "settings/node$i.rdmastat" "192.0.2.$i"; done >>recorded
# From the second minute on: a reset, an error that the catalogue lacks, and a QP that failed.
for ((time = 0; time <= 360; time += 30)); do
	for series in 'port_state_id{} 4' 'local_ack_timeout_err_total{} 0' "scrape_resets_total{} $((time > 60))" \
		"scrape_unlisted_errors_total{,counter=\"new_err\"} $((time > 60 ? 50 : 0))" \
		"req_cqe_error_total{} $((time > 60))" 'qp_failed_info{,lqpn="178",peer="10.0.0.2"} 1'; do
		[[ $series == qp_* ]] && ((time <= 60)) && continue
		echo "rdma_${series/\{/\{cluster=\"events\",instance=\"node1\",device=\"mlx5_0\",port=\"1\"} $((start + time))"
	done
done >>recorded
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

for server in "$prometheus" "$victoria"; do
	run rdmastat -j fleet prometheus "$server" match cluster=settings "${range[@]}"
	settings_found 'hosts that are set up unlike the others'
	run rdmastat fleet prometheus "$server" match cluster=events "${range[@]}"
	like 'a QP that failed' "$status:$out" '1:*(QP 178 to peer 10.0.0.2)*'
	like 'an error that the catalogue lacks' "$out" '*new_err +50*'
	like 'a reset' "$out" '*reset*'
done
run rdmastat fleet prometheus "$prometheus" match cluster=settings "${range[@]}" peer 192.0.2.2
like "a peer's management address" "$status:$out" '1:RDMA WARNING - 192.0.2.2 is node2; 1 suspect *smaller-mtu*'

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
