#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Which settings the recorder and the exporter can read in their sandboxes, under a real systemd.
# when: release
# driver: mlx5
# module: devs=1
. testsuite/kernel/systemd.sh

must make -s -o all install PREFIX=/usr RDMA_LINK=
must systemd-sysusers rdmastat.conf
echo 'ARGS="interval 0.5"' >/etc/default/rdmastat-record
must sysctl kernel.dmesg_restrict=1 net.ipv4.conf.eth0.arp_ignore=2
must dcb pfc set dev eth0 prio-pfc 3:on
must labctl module mlx5_0/1 bad-cable
# As on a host, where systemd does this.
must mount --make-rshared /
must systemctl daemon-reload
pid=$(ulimit -l 4096 && without_cap ipc_lock holdqp mlx5_0 1 rc 1 --state rts --name secret)

has_all_parts() {
	run rdmastat -j -d report read /var/lib/rdmastat
	[[ $out == *'"pfc"'* && $out == *'"fec"'* && $out == *@(log_fault_at|health_not_looked_at)* ]]
}
record() {
	rm -rf /var/lib/rdmastat/*
	must systemctl start rdmastat-record
	await has_all_parts
	must systemctl stop rdmastat-record
}
exports() { out=$(curl -s 127.0.0.1:9879/metrics) && [[ $out == *"$1"* ]]; }

record
json "the recorder reads the settings and the kernel's log" \
	'.[0].facts | [.pfc, .arp_ignore, .memlock_process, .log_cable]' \
	'["3",2,"secret","the cable is bad or shorted"]'
json 'and names what it may not read' \
	'.[0].facts | [.config_not_looked_at, .optics_not_looked_at, .health_not_looked_at]' \
	'[["relaxed ordering"],["transceivers"],null]'

mkdir /etc/systemd/system/rdmastat-record.service.d
ln -s /usr/share/rdmastat/peers.conf /etc/systemd/system/rdmastat-record.service.d/
must mount -o remount,hidepid=2 /proc
must systemctl daemon-reload
must systemctl start rdmastat-follow
await test -S /run/rdmastat/netns.socket
record
json 'beside the follower and with peers.conf, it reads everything' \
	'.[0].facts | [.max_read_request, .module, (keys | map(select(endswith("not_looked_at"))))]' \
	'[128,"LAB CABLE",[]]'
run as_nobody rdmastat -j -d report read /var/lib/rdmastat
unlike "under hidepid, other users cannot read a process's name there" "$out" '*secret*'

must systemctl start rdmastat-export
await exports 'pfc="3"'
like 'the exporter reads the settings, and PCIe through the follower' "$out" \
	'*arp_ignore="2"*max_read_request="128"*'
unlike 'and names no process' "$out" '*secret*'
like 'it has no capability' \
	"$(grep CapEff "/proc/$(systemctl show -P MainPID rdmastat-export)/status")" '*0000000000000000'
must systemctl stop rdmastat-{export,follow}
kill "$pid"
finish
