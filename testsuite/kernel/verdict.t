#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What only a kernel can show of check's verdict, and its state file. The rules have unit tests.
# module: devs=3 ports=1
. testsuite/tap.sh

# finds NAME 'STATUS:RULE ...' WORDS...
finds() {
	run rdmastat -j check duration 0.1 "${@:3}"
	is "$1" "$status:$(jq -r 'map(.rule) | join(" ")' <<<"$out")" "$2"
}

must labctl speed mlx5_1/1 25
finds 'a slow rail' 1:slower-than-siblings
finds 'a shortfall' '2:expected-links expected-speed slower-than-siblings' expect links=3,speed=100
must labctl speed mlx5_1/1 100
must labctl link mlx5_1/1 init
finds 'a port in INIT' 1:no-subnet-manager
finds 'and no other' '2:no-usable-link no-subnet-manager' exclude 'mlx5_[02]'
must labctl link mlx5_1/1 up
must labctl fault mlx5_0 mad
finds 'unreadable standard counters' 3:unread
must labctl fault mlx5_0 clear
run unshare -nm sh -c 'mount -t sysfs none /sys && rdmastat check link mlx5_1 duration 0.1'
like "another namespace's sysfs" "$status:$out" '3:RDMA UNKNOWN - mlx5_1/1: *the standard counters*'
run rdmastat run link mlx5_0 -- bash -c 'labctl speed mlx5_0/1 50'
like 'run reports a change of speed' "$err" '*speed *100 Gb/s at first, 50 Gb/s at the end*'
must labctl speed mlx5_0/1 100

mkdir /tmp/check
state=/tmp/check/state
pid=$(holdqp mlx5_0 1 rc 1)
must rdmastat qp bind all
inject 0 178 out_of_buffer 1000
finds 'the first run says so' 0:state-file state $state
finds 'the second has nothing to say' 0: state $state
inject 0 178 out_of_buffer 1
must labctl add mlx5_1/1 pma link_downed 1
finds 'what happened between two runs' '2:link-downed error' state $state
json 'has its process' '.[1] | [.delta, .processes[0].pid]' "[1,$pid]"
finds 'and is reported once' 0: state $state
inject 0 178 rx_write_requests 3000000000
finds 'traffic is no fault' 0: state $state
inject 0 178 rx_write_requests 3000000000
finds 'nor is a count of it that comes round' 0: state $state
inject 0 178 rx_write_requests 3000000000
inject 0 178 out_of_buffer 2
finds 'which hides no error' 1:error state $state
json 'and charges no old one' '.[0] | [.delta, .processes[0].delta]' '[2,2]'
must labctl unplug mlx5_2
must labctl plug mlx5 name=mlx5_2 ports=1
finds 'a reload' 1:device-removed state $state
truncate -s 100 $state
finds 'a damaged file' 3:state-file state $state
rdmastat check duration 0.1 state $state >/tmp/other &
finds 'is replaced, and two runs can share it' 0: state $state
wait $!
is 'both pass, and leave one file' "$?:$(echo /tmp/check/*)" 0:$state
must rdmastat record count 1 interval 0.1 output /tmp/check/recording
cp /tmp/check/recording /tmp/copy
finds 'a recording is no state file' 3:state-file state /tmp/check/recording
works 'and is left alone' cmp /tmp/check/recording /tmp/copy
finds 'nor is a device' 3:state-file state /dev/null
finds 'a file that cannot be written' '3:state-file state-file' state /tmp/no/such

replug devs=0 ports=1
must labctl plug switchdev name=switch ports=3
finds 'an unused switchdev port' 0: link switch
finds 'unless it is named' 2:link-down link switch/1
finds 'the first run' 0:state-file state /tmp/switch
must labctl add switch/3 device out_of_buffer 1
must labctl add switch/3 pma port_rcv_errors 1
finds "the PF's errors count once each" '1:error error' state /tmp/switch
must labctl link switch/3 down
finds 'representors stand for no uplink' 2:no-usable-link

replug devs=0 ports=1
must labctl plug mlx5-pci name=card
must labctl set card/1 standby rx_crc_errors_phy 9
must lab_modprobe bonding
must ip -batch - <<-COMMANDS
	link add both up type bond mode balance-xor miimon 10
	link set lab0p1 master both
	link set lab0p1b master both
COMMANDS
finds 'a whole bond, on PCIe at its best' 0:state-file state /tmp/card
must labctl add card/1 standby rx_crc_errors_phy 1
must labctl add card/1 pci aer_correctable 1
must labctl set card/1 pci width 8
finds "a narrow slot, either member's errors, and AER" '1:pcie-downgraded error pcie-error' state /tmp/card
must labctl set card/1 pci width 16
echo 0 >/sys/class/net/lab0p1b/carrier
finds 'a member that is down' 1:bond-member-lost
echo 1 >/sys/class/net/lab0p1b/carrier
must ip link set lab0p1b nomaster
run rdmastat -o check duration 0.1 state /tmp/card
like 'or has left' "$status:$out" '1:*the bond lost its member lab0p1b [af]*'

holdqp card 1 rc 1 >/dev/null
must rdmastat qp bind all
inject card 178 out_of_buffer 5
must ip link set lo up
rdmastat export listen 127.0.0.1:9879 min-age 0 2>/dev/null &
succeeds() { scrape get 9879 2>/dev/null | grep -qx "rdma_scrape_link_success{.*} $1"; }
works 'a scrape succeeds' await succeeds 1
must labctl fault card counter
works 'but not while the totals lack a QP counter' await succeeds 0
must labctl fault card clear
works 'and again when they are back' await succeeds 1
kill $!
finish
