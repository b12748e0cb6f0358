#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# "fleet" against the real Prometheus on loopback, backfilled with imagined clusters.
# when: release
# shellcheck disable=SC1003 # a label ends in a backslash
. testsuite/host/fleet.sh

export HOME=$tap_scratch no_proxy=127.0.0.1
unset NETRC RDMASTAT_TOKEN RDMASTAT_HEADERS
servers=()
trap 'kill "${servers[@]}" 2>/dev/null' EXIT
faults=(none link-down flaps slow-receiver hung-nic dead-host dirty-cable starved-process slow-link
	dead-switch lossy-switch old-firmware)
declare -A culprits

for fault in "${faults[@]}"; do
	mkdir "$fault"
	imagine recordings 16 "$fault" "$fault"
	imagine lines 16 "$fault" - >"$fault.lines"
	imagine metrics 16 "$fault" "$fault"
	culprits[$fault]=$(<culprit)
done >series
{
	imagine metrics 64 none large
	imagine metrics 8 none bare | grep -E '^rdma_(scrape_|host_info|port_state_id)'
	imagine metrics 8 slow-link 'a\"} or {b=\\'
	echo '# EOF'
} >>series
must promtool tsdb create-blocks-from openmetrics series open
cp -r open guarded

is_ready() { grep -q 'ready to receive' "$1.log" && grep -q '"Listening on"' "$1.log"; }

# serve FOLDER FLAG...: sets $address.
serve() {
	prometheus --config.file="$1.yml" --storage.tsdb.path="$1" --storage.tsdb.retention.time=100y \
		--web.listen-address=127.0.0.1:0 "${@:2}" 2>"$1.log" &
	servers+=($!)
	await is_ready "$1"
	address=$(sed -n 's/.*"Listening on" address=//p' "$1.log")
}

echo "global: {query_log_file: $PWD/queries}" >open.yml
serve open
url=http://$address
ask() { rdmastat fleet prometheus "$1" match "cluster=\"${2:-none}\"" "${range[@]}" "${@:3}"; }
unknown 'a server that has dropped all counters' 'there is nothing to judge' ask "$url" bare

suspects='map(select(.role != "victim") | [.role, .status, .rule, .host, .more_links // (if .rank then .ifname else .counter end), .job, .hosts])'
for fault in "${faults[@]}"; do
	run rdmastat -j fleet prometheus "$url" match "cluster=\"$fault\"" "${range[@]}"
	case $fault in
	none) is 'a healthy fleet has no suspect' "$status:$out" '0:[]' ;;
	dead-host | starved-process | old-firmware)
		json "$fault: the culprit is first" '.[0].host' "${culprits[$fault]% *}"
		;;
	*) json "$fault: the culprit is first" '.[0] | "\(.host) \(.ifname)"' "${culprits[$fault]}" ;;
	esac
	answer=$status$(jq -c "$suspects" <<<"$out")
	for input in "$fault" "$fault.lines"; do
		run rdmastat -j fleet read "$input" "${range[@]}"
		json "$input: the same answer" "\"$status\" + ($suspects | tojson)" "$answer"
	done
done

: >queries
prints '16 hosts' 'RDMA OK - no suspect among 16 hosts with 128 links, from 2025-12-31 23:59:55 to 2026-01-01 00:05:59' ask "$url"
count=$(wc -l <queries)
: >queries
prints '64 hosts' 'RDMA OK - no suspect among 64 hosts with 512 links, *' ask "$url/" large
holds "take the same $count queries" "count > 0 && $(wc -l <queries) == count"

# What users type stays a value.
run ask "$url" 'a\"} or {b=\\'
like 'a value may hold quotes and braces' "$out" 'RDMA * - 1 suspect among 8 hosts*slow-link*'
unknown 'and never ends the selector' 'no series*that match' ask "$url" 'x\"} or {cluster=\"none'
# shellcheck disable=SC2016
unknown 'nor is it a pattern' 'no series*that match' ask "$url" '$M$(x)%s'
for match in 'cluster="none"} or up{a="b"' 'cluster' '__name__="up"' 'cluster="none' 'a="b",' 'a="b" c="d"'; do
	unknown "match $match" 'is not LABEL="VALUE"' rdmastat fleet prometheus "$url" match "$match"
done
for match in 'cluster=none' "{ cluster = 'none' }" 'cluster=~"no.e",instance!=""'; do
	prints "match $match" 'RDMA OK*16 hosts*' rdmastat fleet prometheus "$url" match "$match" "${range[@]}"
done
run rdmastat fleet prometheus "$url" match 'cluster="flaps",device="mlx5_3",port="1"' "${range[@]}"
like 'match can choose links, and hosts keep their names' "$out" '*16 hosts with 16 links*: node10 mlx5_3/1*'
unknown "a bad expression gets the server's words" 'regexp' rdmastat fleet prometheus "$url" match 'a=~"("'
: >queries
unknown 'a job that no host has' 'no host has QPs of job 47"} or x' ask "$url" none job '47"} or x'
is 'is in no query' "$(grep -c ' or x' queries)" 0
run ask "$url" hung-nic job 4700
like 'a job' "$status:$out" '2:RDMA CRITICAL - 1 suspect among 16 hosts with 128 links of job 4700*: node10 *'

# Ranges
unknown 'the last minutes, which have no samples' 'no series' rdmastat fleet prometheus "$url"
unknown 'a range that the samples do not fill' 'cover only 3?? s of the range' \
	rdmastat fleet prometheus "$url" match cluster=none from "@$start" to "@$((start + 1200))"
unknown 'a server that has stopped scraping' 'cover only' \
	rdmastat fleet prometheus "$url" match cluster=none from "@$start"
unknown 'a range with one scrape' 'fewer than two scrapes' \
	rdmastat fleet prometheus "$url" match cluster=none from "@$((start + 50))" to "@$((start + 70))"
prints 'a fault after the range is not in it' 'RDMA OK*' \
	rdmastat fleet prometheus "$url" match cluster=flaps from "@$start" to "@$((start + 180))"
run rdmastat fleet prometheus "$url" match cluster=flaps from "@$((start - 20000))" to "@$((start + 360))"
like 'a long range says what it blurs' "$out" '*node10 mlx5_3/1*NOTE rates are averages over 5 minutes*'

# Answers that are no good, about a healthy fleet.
/usr/bin/python3 "$top/testsuite/tools/fleet_spoiler.py" "$url" >port &
servers+=($!)
await test -s port
spoiler=http://127.0.0.1:$(<port)
prints 'nothing spoilt' 'RDMA OK*' ask "$spoiler/cut/0"
for case in 'dropped:bytes' 'cut:cut short' 'empty:not JSON' 'html:not JSON' 'other:not one of' \
	'nan:malformed' 'gateway:HTTP status 502'; do
	for nth in 1 "$count"; do
		unknown "answer $nth: ${case%:*}" "Prometheus at *${case#*:}" ask "$spoiler/${case%:*}/$nth"
	done
done
RDMASTAT_TIMEOUT=1 unknown 'a slow answer' 'timed out*RDMASTAT_TIMEOUT' ask "$spoiler/slow/1"
RDMASTAT_TIMEOUT=soon unknown 'a bad time limit' RDMASTAT_TIMEOUT ask "$url"
unknown 'a wrong path' 'status 404*below which' ask "$url/graph"
run rdmastat -j fleet prometheus "$spoiler/cut/1"
json 'in JSON too' 'map([.role, .status, .host, .rule])' '[["silent","UNKNOWN",null,"input"]]'
no_proxy='' NO_PROXY='' http_proxy=$spoiler prints 'through a proxy' 'RDMA OK*' ask "$url/cut/0"
unknown 'with no token' 'status 401*RDMASTAT_TOKEN' ask "$spoiler/token/0"
RDMASTAT_TOKEN=opensesame prints 'with one' 'RDMA OK*' ask "$spoiler/token/0"
unknown 'with no tenant' 'status 401*RDMASTAT_HEADERS' ask "$spoiler/tenant/0"
RDMASTAT_HEADERS=$'X-Scope-OrgID: a|b\r\n X-Other: c\n' prints 'with one' 'RDMA OK*' ask "$spoiler/tenant/0"
for header in opensesame 'X-Scope-OrgID:' 'Bearer opensesame: x'; do
	RDMASTAT_HEADERS=$header unknown "the header $header" 'not "NAME: VALUE"' ask "$url"
	unlike 'is not repeated' "$out$err" '*opensesame*'
done

# The server warns when a remote store of its own does not answer.
kill "${servers[-1]}"
wait "${servers[-1]}"
unknown 'a server that is down' 'Prometheus at *onnect' ask "$spoiler"
echo "remote_read: [{url: '$spoiler', read_recent: true}]" >open.yml
kill -HUP "${servers[0]}"
has_reloaded() { (($(grep -c 'Completed loading of configuration' open.log) == 2)); }
await has_reloaded
unknown 'a partial answer' 'its answer is partial: *remote_read' ask "$url"

# A server with TLS, the password "opensesame", and a low limit.
must openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert \
	-subj /CN=test -addext subjectAltName=IP:127.0.0.1
cat >web.yml <<'YAML'
tls_server_config: {cert_file: cert, key_file: key}
basic_auth_users: {admin: '$2b$04$abcdefghijklmnopqrstuuFuhxWRTXIsURoluSTZ1N4tYaWGn9oOi'}
YAML
echo '{}' >guarded.yml
serve guarded --web.config.file=web.yml --query.max-samples=60000
unknown 'an unknown authority' 'certificate*CURL_CA_BUNDLE' ask "https://$address"
export CURL_CA_BUNDLE=$PWD/cert
unknown 'no password' 'status 401*.netrc' ask "https://$address"
unknown 'a password in the URL is refused' 'no user, password' ask "https://admin:opensesame@$address"
unlike 'and not repeated' "$out$err" '*opensesame*'
echo 'machine 127.0.0.1 login admin password opensesame' >.netrc
prints 'one in .netrc' 'RDMA OK*16 hosts*' ask "https://$address"
unknown "a query over the server's limit" 'too many samples*narrow the range' ask "https://$address" large
unknown 'another scheme' 'http:// or https://' ask "file://$PWD/cert"

kill "${servers[0]}" "${servers[-1]}"
wait
finish
