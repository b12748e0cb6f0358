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
finish
