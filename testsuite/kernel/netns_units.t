#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The recorder's and the exporter's units, their drop-ins and the socket, under a real systemd.
# when: release
# module: devs=3 ports=1
[ -n "${UNDER_SYSTEMD:-}" ] || /usr/bin/rdma system set netns exclusive
. testsuite/kernel/systemd.sh
. testsuite/kernel/netns.sh

must make -s -o all install PREFIX=/usr RDMA_LINK=
must systemd-sysusers rdmastat.conf
mkdir /etc/systemd/system/rdmastat-{record,export}.service.d
ln -s /usr/share/rdmastat/peers.conf /etc/systemd/system/rdmastat-export.service.d/
echo 'ARGS="interval 0.5 netns all"' >/etc/default/rdmastat-record
# As on a host, where systemd does this.
must mount --make-rshared /
must systemctl daemon-reload
pid=$(holdqp mlx5_0 1 rc 1 --name job --peer 192.0.2.7)

systemctl start rdmastat-export.socket rdmastat-record
prints 'the socket starts without its service' $'active\ninactive' \
	systemctl is-active rdmastat-export.{socket,service}
prints 'which a scrape starts' '*rdma_scrape_success 1*' curl -sS --compressed 127.0.0.1:9879/metrics
scrape() { out=$(curl -s 127.0.0.1:9879/metrics); }
has_peer() { scrape && [[ $out == *'rdma_process_peer_info{'*"pid=\"$pid\","*'peer="192.0.2.7"} 1'* ]]; }
await has_peer && pass 'with peers.conf it finds peers'
logged() { journalctl -o cat -u rdmastat-record | grep -q "$1"; }
await logged 'needs the drop-in' && pass 'without netns.conf, the recorder says what it lacks'

ln -s /usr/share/rdmastat/netns.conf /etc/systemd/system/rdmastat-record.service.d/
ln -s /usr/share/rdmastat/netns.conf /etc/systemd/system/rdmastat-export.service.d/
echo 'ARGS="listen :9879 netns all"' >/etc/default/rdmastat-export
must systemctl daemon-reload
works 'with it, both start' systemctl restart rdmastat-record rdmastat-export
must ip netns add blue
give 1 blue
hold 2
make_pod $holder
chmod 750 /var/log/pods
labctl set mlx5_1/1 pma symbol_error 21
labctl set mlx5_2/1 pma symbol_error 22
has_both() { [[ $(series symbol_error 'mlx5_[12]') == $'blue 21\n'[0-9]*' 22' ]] && grep -q 'pod="trainer"' <<<"$out"; }
scraped() { scrape && has_both; }
recorded() { out=$(rdmastat export read /var/lib/rdmastat netns all) && has_both; }
await scraped && pass 'the exporter reads a named namespace and a pod'
await has_peer && pass 'and the two drop-ins add up'
await recorded && pass 'the recorder reads both too'

# As shipped, with no drop-in and no word.
must systemctl stop rdmastat-export.{socket,service} rdmastat-record
rm -r /etc/systemd/system/rdmastat-*.d /etc/default/rdmastat-export /var/lib/rdmastat/*
echo 'ARGS="interval 0.5"' >/etc/default/rdmastat-record
must systemctl daemon-reload
must systemctl start rdmastat-{export.socket,export,record,follow}
await scraped && pass 'beside the follower, the shipped exporter reads both too'
like "and the host's own link keeps its labels" "$(grep '^rdma_symbol_error_total.*mlx5_0' <<<"$out")" '*{device="mlx5_0",port="1"} 0'
await recorded && pass 'and so does the shipped recorder'
capabilities() { grep CapEff "/proc/$(systemctl show -P MainPID "rdmastat-$1")/status"; }
like 'the exporter has no capability' "$(capabilities export)" '*0000000000000000'
like 'and the recorder only CAP_SYSLOG' "$(capabilities record)" '*0000000400000000'
run as_nobody rdmastat record directory /tmp/nobody duration 0.1
like 'other users get nothing from the follower' "$err" '*may not see everything*'
guest=$(nsenter -t $holder -n holdqp mlx5_2 1 rc 1 --state rts --name guest)
make_pod "$guest"
is_followed() { run rdmastat -j qp map netns all pid "$guest" && [[ $out == *'"cntn":'[0-9]* ]]; }
await is_followed && pass "the follower's unit reaches a pod's device"
inject mlx5_2 178 out_of_buffer 23
lab_release "$guest"
has_job() { scrape && grep -q '^rdma_process_out_of_buffer_total{.*comm="guest".*} 23' <<<"$out"; }
await has_job && pass 'and the exporter gets the last values of its job'
must systemctl stop rdmastat-follow
is_partial() { scrape && [[ $out == *$'\nrdma_scrape_netns_hidden 1'* && $out == *mlx5_0* ]]; }
await is_partial && pass 'without the follower it says that devices are hidden'
must systemctl start rdmastat-follow
await scraped && pass 'and finds them again when that is back'
kill $holder
must ip netns del blue
await on_host mlx5_1 && await on_host mlx5_2 && pass "no service keeps one alive"
must systemctl stop rdmastat-export.{socket,service} rdmastat-{record,follow}
prints 'and both end well' $'success\n\nsuccess' systemctl show -P Result rdmastat-export rdmastat-record
finish
