#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What the real Prometheus stores of the exporter's series, and every query of the dashboard on it.
# when: release
# module: devs=0 ports=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/kernel/export.sh

api=http://127.0.0.1:9090/api/v1

must labctl plug mlx5-pci
must labctl address mlx5_0/1 10.0.0.1

# start_job ID: a Slurm job with two connected QPs. Sets $pid.
start_job() {
	local cgroup=/sys/fs/cgroup/slurmstepd.scope/job_$1/step_0
	mkdir -p "$cgroup"
	pid=$(echo 0 >"$cgroup/cgroup.procs" && holdqp mlx5_0 1 rc 2 --name "job$1" --peer 10.0.0.2)
}

is_counted() { rdmastat -j qp map pid "$1" | jq -e 'length == 2 and all(.cntn)' >/dev/null; }
first_qp() { rdmastat -j qp map pid "$1" | jq '.[0].lqpn'; }

rdmastat qp follow all 2>/tmp/follow.log &
follower=$!
start_job 4711
long=$pid
await is_counted "$long"
uid=0a1b2c3d-0000-4000-8000-00000000cafe
mkdir -p /sys/fs/cgroup/kubepods/pod$uid
(echo 0 >/sys/fs/cgroup/kubepods/pod$uid/cgroup.procs && holdqp mlx5_0 1 rc 1 --name web >/dev/null)
serve rdmastat export listen :9879 min-age 0

# This job's whole life falls between two samples.
kill -STOP "$server"
start_job 4712
await is_counted "$pid"
inject 0 "$(first_qp "$pid")" local_ack_timeout_err 900
lab_release "$pid"
kill -CONT "$server"
inject 0 "$(first_qp "$long")" local_ack_timeout_err 5
await shows 'job_id="4712"'

# One exporter stands for three hosts: scraped as by default, as in Kubernetes, and with honor_labels.
cat >/tmp/prometheus.yml <<YAML
global: {scrape_interval: 3s, evaluation_interval: 4s}
rule_files: [$PWD/packaging/alerts.yml]
scrape_configs:
  - job_name: rdma
    static_configs:
      - {targets: ['127.0.0.1:9879'], labels: {instance: default}}
      - {targets: ['127.0.0.1:9879'], labels: {instance: kubernetes, pod: exporter-x}}
  - job_name: honoured
    honor_labels: true
    static_configs: [{targets: ['127.0.0.1:9879'], labels: {instance: honoured}}]
YAML
prometheus --config.file=/tmp/prometheus.yml --storage.tsdb.path=/tmp/tsdb \
	--web.listen-address=127.0.0.1:9090 2>/tmp/prometheus.log &
prometheus=$!

while labctl add mlx5_0/1 eth tx_prio3_pause_duration 1000 rx_crc_errors_phy 1 \
	rx_corrected_bits_phy 1 tx_pause_storm_error_events 1; do
	labctl add mlx5_0/1 hw local_ack_timeout_err 1
	lab_sleep 0.5
done &
trouble=$!

answers() {
	run curl -s $api/query --data-urlencode "query=$1"
	[[ $out == *'"value"'* ]] || { lab_sleep 1 && false; }
}
await answers 'vector(1)'
await answers 'count(count_over_time(rdma_process_counted_qps{job_id="4712"}[1m]) > 2) == 3'
await answers 'ALERTS{alertstate="firing"}'
await answers 'count(process:rdma_trouble:total{job_id="4712"}) == 3'
await answers 'count(link:rdma_trouble:rate5m{signal="timeout"}) == 3'

answers 'rdma_process_counted_qps{comm="job4711"}'
json 'job_id is the job however it is scraped, and job stays the scraper' \
	'.data.result | map(.metric | [.instance, .job, .job_id] | join(" ")) | sort | join(", ")' \
	'default rdma 4711, honoured honoured 4711, kubernetes rdma 4711'

# panel TITLE HOST: runs that panel's query.
panel() {
	local query
	query=$(jq -r --arg title "$1" '.panels[] | select(.title == $title).targets[0].expr' packaging/dashboard.json)
	query=${query//\$host/$2}
	answers "${query//\$__range/1h}"
}
panel Processes kubernetes
json "a process has its own pod, never the exporter's" \
	'.data.result | map([.metric.comm, .metric.pod]) | sort' \
	"[[\"job4711\",null],[\"job4712\",null],[\"web\",\"$uid\"]]"
panel 'Jobs in trouble'
json 'each job has exactly its own errors, also one that no sample saw alive' \
	'.data.result | map([.metric.job_id, .value[1]]) | sort' \
	"[[\"4711\",\"$((3 * 5))\"],[\"4712\",\"$((3 * 900))\"]]"
answers 'rdma_port_address_info{instance="default", address="10.0.0.1"}'
json "the link's own address is there" '.data.result[0].metric.device' mlx5_0

# A request for each variable and each query, with the values that a user would choose.
requests() {
	jq -r --arg api $api --arg host "$1" '
		{host: $host, device: "mlx5_0", port: "1", job_id: "4711", __range: "1h",
			__rate_interval: "1m", __interval: "3s"} as $values
		| def fill: gsub("\\$(?<name>[a-z_]+)"; $values[.name] // error("no variable \(.name)"));
		(.templating.list[] | select(.type == "query") | .query | fill
			| capture("^label_values\\((?<series>.+), (?<name>\\w+)\\)$") // error("no label_values")
			| "\($api)/label/\(.name)/values?match%5B%5D=\(.series | @uri)"),
		(.panels[].targets[]? | select($host == "default" or (.expr | contains("$host")))
			| "\($api)/query?query=\(.expr | fill | @uri)")
		| "url = \(.)"' packaging/dashboard.json
}

for host in default honoured; do
	requests $host >/tmp/requests || fail "the queries for $host"
	run curl -s -K /tmp/requests -w '{"url": "%{url}"}'
	json "each query of the dashboard gets data: $host" \
		'[range(0; $all | length; 2) | select($all[.].data | (.result? // .) | length == 0) | $all[.:. + 2]]' '[]'
	[ $host != default ] || json 'and those are all of them' '$all | length / 2' \
		"$(grep -cE '"(expr|query)": "[^p]' packaging/dashboard.json)"
done
json 'the variables offer the hosts, devices, ports and jobs' '[$all[0, 2, 4, 6].data]' \
	'[["default","honoured","kubernetes"],["mlx5_0"],["1"],["4711","4712"]]'

run curl -s $api/rules
json 'every alert rule can be evaluated' '[.data.groups[].rules[].health] | unique' '["ok"]'

disown $prometheus $trouble
kill -KILL $prometheus $trouble
stops 'the server stops'
stops 'and so does qp follow' $follower /tmp/follow.log

finish
