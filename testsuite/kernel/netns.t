#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Every reading command on devices in other network namespaces.
# module: devs=3 ports=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/tap.sh
. testsuite/kernel/netns.sh

places='map("\(.ifname) \(.netns)") | unique | join(", ")'
must set_mode exclusive
must mount -t tmpfs none /var/log
must labctl plug mlx5-pci
run rdmastat export link mlx5_3
pcie=$(grep -c '^rdma_.*pcie.*mlx5_3' <<<"$out")
must ip netns add blue
must ip netns add empty
give 1 blue
give 3 blue
hold 2
make_pod $holder
number=$(stat -Lc %i /proc/$holder/ns/net)
everywhere="mlx5_0 host, mlx5_1 blue, mlx5_2 $number, mlx5_3 blue"
for i in 0 1 2; do
	labctl set mlx5_$i/1 hw out_of_buffer 1$i
	labctl set mlx5_$i/1 pma symbol_error 2$i
	labctl set mlx5_$i/1 eth rx_crc_errors_phy 3$i
done
# A netdev of the host that has the name of the pod's.
must ip link set lab0p1 name net1
mounts=$(</proc/self/mountinfo)

run rdmastat -j show
like 'without netns the host says that it may not see everything' "$status:$err" '0:*note: *may not see everything*netns all*'
is "and prints iproute2's output" "$out" "$($iproute2 -j statistic show | jq -c .)"
works 'a device that is named hides nothing' rdmastat show link mlx5_0
works 'nor does a pod hear of it' ip netns exec blue rdmastat show
run rdmastat watch count 1 interval 0.01
like 'a view says so too' "$status:$err" '0:*may not see everything*'
run rdmastat check duration 0.1
like 'check does not say a plain OK' "$status:${out%%$'\n'*}" '0:RDMA OK*namespace*'
run rdmastat export parts state
like 'export has a metric for it' "$status:$out" '0:*rdma_scrape_netns_hidden 1*'
is 'and says it once' "$(grep -c 'may not see' <<<"$err")" 1
run rdmastat check link mlx5_1 expect links=1 duration 0.1
like 'a device that a pod may have is unknown, not missing' "$status:$out" '3:*"mlx5_1"*netns all*'
refuses 'a change says where to look' 'may not see everything*ip netns exec' rdmastat qp bind link mlx5_1 all

works 'show netns all' rdmastat -j show all netns all
json 'covers named namespaces and those of a process' "$places" "$everywhere"
json "with each one's netlink, sysfs and netdev" \
	'.[:3] | map([.out_of_buffer, .symbol_error, .rx_crc_errors_phy])' '[[10,20,30],[11,21,31],[12,22,32]]'
json 'and the pod' 'map(select(.pod) | "\(.ifname) \(.pod_namespace)/\(.pod)")' '["mlx5_2 ml/trainer"]'
for words in "blue,host:mlx5_0 mlx5_1 mlx5_3" "$number:mlx5_2" 'ml/train*:mlx5_2' empty:; do
	run rdmastat -j qp mode netns "${words%:*}"
	json "netns ${words%:*} selects" "\"$status\" + (map(.ifname) | join(\" \"))" "0${words#*:}"
done
prints "link takes a pod's netdev" 'link mlx5_2/1 *auto off*' rdmastat qp mode netns all link net2
prints 'and a prefix' '*mlx5_1*mlx5_3*' rdmastat qp mode netns blue link mlx5
prints 'CSV has the column' '*,netns,*,blue,*' rdmastat -csv show netns blue
prints 'completion offers the names' $'all\nhost\n'"@(blue?empty|empty?blue)" rdmastat --complete show netns ''
refuses 'an unknown name' 'no network namespace is named "red"*blue' rdmastat -j show netns red,blue
json 'hides no other' length 2

job=$(ip netns exec blue holdqp mlx5_1 1 rc 2)
regions=$(ip netns exec blue holdmr mlx5_1 odp 1)
must ip netns exec blue rdmastat qp bind all
for command in 'qp show' 'qp show by pid' 'qp map' 'qp watch count 1 interval 0.01' mr; do
	read -ra words <<<"$command"
	run rdmastat -j "${words[@]}" netns all
	json "$command" "\"$status$err \" + ($places)" '0 mlx5_1 blue'
done
for command in 'mode supported' 'watch count 1 interval 0.01'; do
	read -ra words <<<"$command"
	run rdmastat -j "${words[@]}" netns all
	json "$command" "\"$status$err \" + ($places)" "0 $everywhere"
done
for i in 0 1 2 3; do labctl fault mlx5_$i stats-delay 100; done
run rdmastat -j show netns all
json 'threads find the namespaces too' "\"$status$err \" + ($places)" "0 $everywhere"
for i in 0 1 2 3; do labctl fault mlx5_$i clear; done
run rdmastat -j run netns all output /tmp/ran -- bash -c \
	'inject 1 178 out_of_buffer 5; [ /proc/self/ns/net -ef /proc/1/ns/net ]'
is "run counts there, and its command stays here" \
	"$status $(jq -c '[.. | objects | select(.netns == "blue") | .delta.out_of_buffer // 0] | max' /tmp/ran)" '0 5'
works export rdmastat export netns all
like 'hides nothing' "$out" '*rdma_scrape_netns_hidden 0*'
is 'labels the link' "$(series out_of_buffer mlx5_1)" 'blue 16'
holds "and finds a pod's PCIe links" "$pcie > 0 && $pcie == $(grep -c '^rdma_.*pcie.*mlx5_3' <<<"$out")"
(while :; do inject 1 178 local_ack_timeout_err 90 && lab_sleep 0.1; done) &
run rdmastat check netns all duration 0.5
kill $!
like "check sees a pod's errors" "$status:$out" '[12]:*mlx5_1*local_ack_timeout_err*'
lab_release "$job" "$regions"
is 'the mount table is as it was' "$(</proc/self/mountinfo)" "$mounts"

refuses 'without root' '"netns" needs root' as_nobody rdmastat show netns all
refuses 'a recorder does not start' '"netns" needs root' as_nobody rdmastat record netns all directory /tmp/none
refuses 'processes that cannot be seen' 'cannot see the network namespace of*CAP_SYS_PTRACE' \
	without_cap sys_ptrace rdmastat show netns all
works 'do not matter to a name' without_cap sys_ptrace rdmastat show netns blue
run strace -f -o /dev/null -e trace=setns -e inject=setns:error=EPERM:when=2+ \
	env ASAN_OPTIONS=detect_leaks=0 rdmastat check netns blue duration 0.1
like 'a namespace that cannot be entered is unknown' "$status:$out" '3:*cannot list the RDMA devices of network namespace blue*'
refuses 'an old kernel' 'needs Linux 5.2' strace -o /dev/null -e trace=fsopen -e inject=fsopen:error=ENOSYS \
	env ASAN_OPTIONS=detect_leaks=0 rdmastat show netns all
exec {hidden}</run/netns/blue
must ip netns del blue
refuses 'as is one that only a descriptor holds' 'cannot read ? RDMA device*: no network namespace' rdmastat -j show netns all
json 'which hides no other' length 2
exec {hidden}<&-

kill $holder
must ip netns del empty
await set_mode shared
must ip netns add blue
works 'in shared mode' rdmastat -j show all netns all
json 'each device appears once' 'map("\(.ifname) \(.netns)") | join(", ")' \
	'mlx5_0 host, mlx5_1 host, mlx5_2 host, mlx5_3 host'
works 'from a namespace whose sysfs has no counters' ip netns exec blue rdmastat -j show all netns all
json "they come from the device's own" '.[:3] | map(.symbol_error)' '[20,21,22]'
run rdmastat -j qp mode netns blue
like 'a name selects nothing there, which is said' "$status:$err" '0:*note: *shared between network namespaces*'
works 'and without netns nothing is hidden' rdmastat show
finish
