#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Four hosts made of namespaces, each with its exporter and recorder, under the real Prometheus and
# the real clush. All three ways must find the same suspects. A fifth host is off.
# when: release
# passes: 6.12
# module: devs=0 ports=1
. testsuite/tap.sh
. testsuite/kernel/netns.sh

url=http://127.0.0.1:9090
cgroup=/sys/fs/cgroup/slurmstepd.scope/job_4711/step_0
daemons=()

# Device names are unique across namespaces, so host N has mlx5_(2N-2) and mlx5_(2N-1).
must set_mode exclusive
lab_modprobe veth
for n in 1 2 3 4; do
	for rail in 0 1; do
		must labctl plug mlx5-pci
		must labctl address "mlx5_$((2 * n - 2 + rail))/1" "10.$rail.0.$n"
	done
	echo "netns add node$n
		link add to$n up type veth peer name eth0 netns node$n
		address add 192.168.$n.1/24 dev to$n
		link set lab$((2 * n - 2))p1 netns node$n
		link set lab$((2 * n - 1))p1 netns node$n" >>/tmp/wires
	printf 'dev set mlx5_%d netns node%d\n' $((2 * n - 2)) $n $((2 * n - 1)) $n >>/tmp/moves
done
# node4 has a slow link, node1 a badly seated card, and node2 a small MTU on its first rail.
must ip link set lab2p1 mtu 1000
must labctl speed mlx5_7/1 50
must labctl set mlx5_0/1 pci width 8
must ip -batch /tmp/wires
must $iproute2 -b /tmp/moves

cat >/tmp/prometheus.yml <<YAML
global: {scrape_interval: 3s}
scrape_configs:
  - job_name: rdma
    static_configs:
      - targets: [192.168.1.2:9879, 192.168.2.2:9879, 192.168.3.2:9879, 192.168.4.2:9879]
      - {targets: [192.168.4.2:9], labels: {instance: node5}}
YAML
prometheus --config.file=/tmp/prometheus.yml --storage.tsdb.path=/tmp/tsdb \
	--web.listen-address=127.0.0.1:9090 2>/tmp/prometheus.log &
daemons+=($!)

# On the second rail, the job's processes all talk to node2.
mkdir -p $cgroup /tmp/recordings/node5
for n in 1 2 3 4; do
	(echo 0 >$cgroup/cgroup.procs && ip netns exec node$n \
		holdqp mlx5_$((2 * n - 1)) 1 rc 1 --peer 10.1.0.$((n == 2 ? 1 : 2)) >/dev/null)
	# shellcheck disable=SC2016
	ip netns exec node$n unshare -u bash -c '
		echo node$1 >/proc/sys/kernel/hostname
		ip -batch - <<<"address add 192.168.$1.2/24 dev eth0
			link set eth0 up"
		rdmastat record directory /tmp/recordings/$1 interval 2 &
		exec rdmastat export listen 192.168.$1.2:9879' - $n 2>/tmp/node$n.log &
	daemons+=($!)
	echo $! >/tmp/node$n.pid
done

# node3 sends pause on the first rail, and node2 answers nothing on the second. Both are quieter
# than their victims.
last=${EPOCHREALTIME/./}
while lab_sleep 0.5; do
	now=${EPOCHREALTIME/./} && passed=$((now - last)) last=$now
	labctl add mlx5_4/1 eth tx_prio3_pause_duration $((passed * 3 / 10))
	for victim in 0 2 6; do labctl add mlx5_$victim/1 eth rx_prio3_pause_duration $((passed * 7 / 10)); done
	for victim in 1 5 7; do labctl add mlx5_$victim/1 hw local_ack_timeout_err $((passed / 10000)); done
done &
trouble=$!

answers() {
	run curl -s $url/api/v1/query --data-urlencode "query=$1"
	[[ $out == *'"value"'* ]] || { lab_sleep 2 && false; }
}
await answers 'vector(1)'
await answers 'count(rdma_process_peer_info) == 4'

# clush starts this in place of ssh.
cat >/tmp/enter <<'SCRIPT'
#!/bin/bash
[ -e "/tmp/$1.pid" ] || { echo "no route to $1" >&2 && exit 255; }
exec nsenter -t "$(<"/tmp/$1.pid")" -m -u -n bash -c "$2"
SCRIPT
chmod +x /tmp/enter
on_all() { clush -n -R exec -w 'node[1-5]' /tmp/enter %h "'$1'" >/tmp/lines 2>&1; }

# each_way FUNCTION: gives it the JSON of each, for the time since $from.
each_way() {
	local range=(from "@$from" to "@$EPOCHSECONDS")
	run rdmastat -j fleet read - </tmp/lines
	$1 clush
	run rdmastat -j fleet read /tmp/recordings "${range[@]}"
	$1 recordings
	run rdmastat -j fleet prometheus $url "${range[@]}"
	$1 Prometheus
}

# shellcheck disable=SC2317 # each_way calls it
finds_the_quiet_ones() {
	is "$1: the verdict is critical, and every rule was judged" "$status:$err" 2:
	json "$1: the suspects" \
		'map(select(.role == "suspect") | "\(.rule) \(.host) \(.ifname)/\(.port) \(.job)") | join(", ")' \
		'pause-source node3 mlx5_4/1 4711, shared-peer node2 mlx5_3/1 4711, slow-link node1 mlx5_0/1 4711, slow-link node4 mlx5_7/1 4711, smaller-mtu node2 mlx5_2/1 4711'
	json "$1: the others" 'map(select((.role == "victim" or .role == "silent") and .host) | "\(.role) \(.host)") | join(", ")' \
		'victim node1, victim node4, silent node5'
}

# shellcheck disable=SC2317
finds_the_link() {
	json "$1: a link that is down comes first" '.[0] | [.rule, .host, .ifname]' \
		'["hard-fault","node4","mlx5_6"]'
}

from=$EPOCHSECONDS
on_all 'rdmastat -j watch count 1 interval 10 &&
	rdmastat -j qp watch by job count 1 interval 0.1 && rdmastat -j qp watch by peer count 1 interval 0.1'
await answers "vector(time()) > $from + 18"
each_way finds_the_quiet_ones
run rdmastat fleet prometheus $url job 4711
like 'a job, up to now' "$status:$out" \
	'2:RDMA CRITICAL - 5 suspects among 4 hosts with 8 links of job 4711, *; first node3 mlx5_4/1*'

run rdmastat fleet prometheus $url peer ::ffff:10.1.0.2
like 'a peer' "$status:$out" '2:RDMA CRITICAL - 10.1.0.2 is node2 mlx5_3/1; 3 suspects *pause-source*shared-peer*WARNING smaller-mtu*'

kill $trouble
must labctl link mlx5_6/1 down
while lab_sleep 0.5; do
	for victim in 0 2 4; do labctl add mlx5_$victim/1 hw local_ack_timeout_err 100; done
done &
daemons+=($!)
on_all 'rdmastat -j watch count 1 interval 5'
await answers 'count_over_time((rdma_port_state_id != 4)[1m:3s]) > 1'
each_way finds_the_link

disown "${daemons[@]}"
kill -KILL "${daemons[@]}"
finish
