#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The setup file and the other units, as "make install" leaves them, under real udev and systemd.
# shellcheck disable=SC2016 # udev has variables too
# when: release
# passes: 6.12
# module: devs=1 ports=1
. testsuite/kernel/systemd.sh

setup=/etc/rdmastat/setup
must make -s -o all install PREFIX=/usr RDMA_LINK=
must systemctl daemon-reload
must udevadm control --reload

state() { systemctl show -P ActiveState rdmastat-setup; }
is_idle() { [[ $(systemctl show -P Job rdmastat-setup) == '' && $(state) == @(inactive|failed) ]]; }
settle() { udevadm settle && await is_idle; }
enabled() { run rdmastat -j mode && json "$1" 'map(.ifname) | sort | join(" ")' "$2"; }
journal() { journalctl --sync && run journalctl -o cat -u "$1"; }

must labctl plug mlx5
settle
journal rdmastat-setup
like 'a new device runs the unit' "$out" '*Finished rdmastat-setup*'
enabled 'which changes nothing as shipped' ''

# rdma-core renames a device from such a rule, so the next one gets the same first name.
echo 'ACTION=="add", SUBSYSTEM=="infiniband", PROGRAM="/usr/bin/rdma dev set %k name roce$env{SEQNUM}"' \
	>/etc/udev/rules.d/60-rename.rules
must udevadm control --reload
all_enabled() {
	settle
	local devices=(/sys/class/infiniband/*)
	enabled "$1" "${devices[*]##*/}"
}
must sed -i 's/^#set link all/set link all/' $setup
must labctl plug mlx5
all_enabled 'a device that is renamed during its event is set up'
like 'and it was renamed' "$out" '*"roce*'

replug devs=8
all_enabled 'so are eight at once, after a driver reload'
is 'and the unit has not failed' "$(state)" inactive

# The first run stays in its last line, which is after it has listed the devices.
echo 'run link all output /dev/null -- /run/hold' >>$setup
printf '#!/bin/sh\nmkdir /run/held && exec sleep 600\nexit 0\n' >/run/hold
chmod +x /run/hold
must labctl plug mlx5
await test -d /run/held
must labctl plug mlx5
all_enabled 'and so is one that appears while the unit runs'

rm /etc/udev/rules.d/60-rename.rules
must udevadm control --reload
cat >$setup <<'LINES'
set link later optional-counters cc_rx_ce_pkts
qp set link lab0p1 auto type on
LINES
replug devs=1
settle
prints 'a line that fails does not stop the next, which names a netdev' '*auto type on*' rdmastat qp mode
journal rdmastat-setup
like 'but fails the unit, with its place and cause' "$(state) $out" \
	"failed *$setup:1: no RDMA device is named \"later\"*"
must /usr/bin/rdma dev set mlx5_0 name later
settle
enabled 'a later rename applies the file again' later
is 'and clears the failure' "$(state)" inactive
must rdmastat qp set link all auto off
rm $setup

must systemd-sysusers rdmastat.conf
echo 'ARGS="link lab0p1 interval 0.2"' >/etc/default/rdmastat-record
pid=$(holdqp later 1 rc 1 --state rts --name job)
must rdmastat qp bind pid "$pid"
works "the exporter's socket and the recorder start" systemctl start rdmastat-export.socket rdmastat-record
scraped() { out=$(curl -s 127.0.0.1:9879/metrics) && [[ $out == *$1* ]]; }
reported() { inject later 178 out_of_buffer 1 && run_prose rdmastat report && [[ $out == *$1* ]]; }
await reported "out_of_buffer*pid $pid*job" && pass "the recorder names another user's process"
await scraped "rdma_process_out_of_buffer_total{*pid=\"$pid\",comm=\"job\"" && pass 'so does the exporter'
must systemctl stop rdmastat-export.{socket,service} rdmastat-record
prints 'and both end well' $'success\n\nsuccess' systemctl show -P Result rdmastat-export rdmastat-record
finish
