#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The recorder's and the exporter's units with the drop-in for "netns", under a real systemd.
# passes: 6.12
# module: devs=3 ports=1
[ -n "${UNDER_SYSTEMD:-}" ] || /usr/bin/rdma system set netns exclusive
. testsuite/kernel/systemd.sh
. testsuite/kernel/netns.sh

must make -s -o all install PREFIX=/usr RDMA_LINK=
must systemd-sysusers rdmastat.conf
echo 'ARGS="interval 0.5 netns all"' >/etc/default/rdmastat-record
echo 'ARGS="listen :9879 netns all"' >/etc/default/rdmastat-export
must systemctl daemon-reload
systemctl start rdmastat-record
logged() { journalctl -o cat -u rdmastat-record | grep -q "$1"; }
await logged 'needs the drop-in' && pass 'without the drop-in, the recorder says what it lacks'
must systemctl stop rdmastat-record

for unit in rdmastat-{record,export}.service; do
	mkdir -p /etc/systemd/system/$unit.d
	ln -s /usr/share/rdmastat/netns.conf /etc/systemd/system/$unit.d/
done
# As on a host, where systemd does this.
must mount --make-rshared /
must systemctl daemon-reload
works 'with it, both start' systemctl start rdmastat-record rdmastat-export
must ip netns add blue
give 1 blue
hold 2
make_pod $holder
chmod 750 /var/log/pods
labctl set mlx5_1/1 pma symbol_error 21
labctl set mlx5_2/1 pma symbol_error 22
has_both() { [[ $(series symbol_error 'mlx5_[12]') == $'blue 21\n'[0-9]*' 22' ]] && grep -q 'pod="trainer"' <<<"$out"; }
scraped() { out=$(curl -s 127.0.0.1:9879/metrics) && has_both; }
recorded() { out=$(rdmastat export read /var/lib/rdmastat netns all) && has_both; }
await scraped && pass 'the exporter reads a named namespace and a pod'
await recorded && pass 'so does the recorder'
kill $holder
must ip netns del blue
await on_host mlx5_1 && await on_host mlx5_2 && pass "neither service's own mounts keep one alive"
must systemctl stop rdmastat-export rdmastat-record
finish
