#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The other names of links, and the completion of live values.
. testsuite/tap.sh

selects() { run rdmastat -j qp mode "${@:3}" && json "$1" 'map("\(.ifname[5:])/\(.port)") | join(" ")' "$2"; }
selects 'a colon' '0/2' link mlx5_0:2
selects "NCCL's list" '0/1 1/1 1/2' link =mlx5_0:1,mlx5_1
selects 'its exclusion' '0/2 2/1 2/2' link '^=mlx5_0:1,mlx5_1'
selects 'its prefix' '0/1 1/1 2/1' link mlx5:1
selects 'a class in a glob is no port' '0/1 1/1 2/1' link 'mlx5_[[:digit:]]:1'
selects 'netdevs' '0/2 2/1' link lab2p1,lab0p2
selects 'an excluded netdev' '1/2' link mlx5_1 exclude lab1p1
refuses 'a netdev with no link' 'the netdev "lo" has no RDMA link' rdmastat link lo
refuses 'a change to all but one' 'not a list or a glob' rdmastat qp bind link ^mlx5_0 all
refuses 'or to a prefix' 'takes one, but that name means mlx5_\*' rdmastat qp bind link mlx5 all
must labctl plug mlx5 name=mlx5_30
refuses 'a missing device is no prefix' 'no RDMA device is named "mlx5_3"' rdmastat link mlx5_3
must labctl unplug mlx5_30

tally fw_queries
run rdmastat -j show link lab1p2
tally fw_queries
is 'only that link is read' "$tally" 1
run rdmastat -j watch link lab1p2 interval 10ms count 1
json 'a view takes a netdev' 'map([.ifname, .port])' '[["mlx5_1",2]]'
prints 'and so does a companion' 'link mlx5_1/2 *' rdmastat flow supported link lab1p2

must lab_modprobe bonding 8021q
must ip link add bond7 type bond mode active-backup
must labctl failover mlx5_2/1
must ip -batch - <<'LINES'
link set lab0p1 down master bond7
link set lab1p1 down master bond7
link add link bond7 name vlan7 type vlan id 7
link add bond8 type bond mode active-backup
link set lab2p1 down master bond8
link set lab2p1b down master bond8
LINES
selects 'a bond of two links, under a VLAN' '0/1 1/1' link vlan7
selects 'one of its members' '1/1' link lab1p1
refuses 'it is too many to change' 'means mlx5_0, mlx5_1' rdmastat qp bind link bond7 all
selects 'a bond that is one link' '2/1' link bond8
selects 'the member that the link does not report' '2/1' link lab2p1

pid=$(holdqp mlx5_0 1 rc 2 --threads 2 --name trainer)
other=$(holdqp mlx5_1 1 rc 3 --name loader)
mkdir -p /sys/fs/cgroup/slurm/job_1
echo "$pid" >/sys/fs/cgroup/slurm/job_1/cgroup.procs
works 'a change by netdev' rdmastat qp bind link lab0p1 all each
offers() { prints "completion of $1" "${2// /$'\n'}" rdmastat --complete qp "${@:3}"; }
offers pid "$pid $other" bind pid ''
offers comm 'loader trainer' show comm ''
offers cgroup '/slurm /slurm/job_1' bind cgroup ''
offers "lqpn, on the line's link" '178,178 178,179' bind link mlx5_0:1 lqpn 178,
offers cntn '4 5' unbind link lab0p1 cntn ''
# shellcheck disable=SC2016
prints 'bash splits words at colons' '178 179' bash -c '. packaging/completion.bash
	COMP_WORDS=(rdmastat qp bind link mlx5_0 : 1 lqpn "") COMP_CWORD=8; _rdmastat; echo "${COMPREPLY[*]}"'
must lab_load mlx5 devs=2 infiniband=2
must lab_modprobe ib_ipoib
selects 'IPoIB' '1/1' link ib0
finish
