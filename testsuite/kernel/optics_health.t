#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The firmware's health, and optics that cannot be read. The driver polls for seconds.
# when: release
# passes: 6.12 6.1 7.3
# driver: mlx5
# module: devs=3
. testsuite/kernel/optics.sh

must labctl add mlx5_0/1 phy rs_fec_uncorrectable_blocks 900
findings 'at first all is well'

# Linux 7.3 logs a warning of its own if only the histogram's counts fail.
if [ "$LAB_SERIES" != 7.3 ]; then
	must labctl fault mlx5_0 PPCNT all
	look
	json 'counts of FEC that cannot be read are not 0' '.[0].fec_uncorrectable_blocks' null
	must labctl fault mlx5_0 clear
fi
must sysctl kernel.panic_on_warn=1
look
json 'they are not asked for where that warning would stop the host' \
	'.[0] | [.fec_uncorrectable_blocks, .facts.fec]' '[null,"rs"]'
must sysctl kernel.panic_on_warn=0
must labctl fault mlx5_1 MCIA all
must labctl fault mlx5_2 PPLM all
look
facts 'a transceiver or a mode that cannot be read is left out' '[.fec, .module]' '["rs","LAB CABLE"]' '["rs",null]' '[null,null]'
findings 'which is a note' 'mlx5_2 OK not-looked-at'
for card in 1 2; do must labctl fault mlx5_$card clear; done
findings 'and nothing has changed when it is back'

must labctl eeprom mlx5_1/1 0 2 0
must labctl eeprom mlx5_1/1 3 176 30000 500 20000 1000
must labctl eeprom mlx5_1/1 0 34 2239 2239 2239 2239
must rdmastat record interval 0.5 count 3 output /tmp/recording
run rdmastat export read /tmp/recording
has 'a recording keeps the optics and the health' \
	'rdma_module_rx_power_dbm{device="mlx5_1",port="1"} -6.5' \
	'rdma_netdev_fec_uncorrectable_blocks_total{device="mlx5_0",port="1",netdev="eth0"} 900' \
	'rdma_firmware_errors_total{device="mlx5_2"} 0'

must sysctl kernel.dmesg_restrict=1
run as_nobody rdmastat -j -d show all
facts "a user gets the FEC mode, and is told what needs root" \
	'[.fec, .optics_not_looked_at, .health_not_looked_at]' \
	"[\"rs\",[\"transceivers\"],[\"the kernel's log\"]]"{,,}
run as_nobody rdmastat check duration 0.1
like 'which leaves the verdict OK' "$status $out" '0 *not looked at*transceivers*'

must labctl health mlx5_0 error
must labctl health mlx5_1 hot
must labctl health mlx5_2 low-power
has_error() { [[ $(rdmastat -d show all link mlx5_0 counters firmware_errors) == *'firmware_errors 1'* ]]; }
await has_error
look
syndrome=null # older drivers only count it
! has_logged 'Health issue observed' || syndrome='"the firmware reported an error"'
facts 'a syndrome, heat and a weak slot are read from the log' \
	'[.log_fault, .log_warning, .low_slot_power, .firmware_failed]' \
	"[null,$syndrome,null,null]" \
	'[null,"the adapter or its transceiver overheated",null,null]' '[null,null,true,null]'
run rdmastat export
has 'and exported' 'rdma_firmware_errors_total{device="mlx5_0"} 1' \
	'rdma_port_health_info{device="mlx5_2",port="1",low_slot_power="true"} 1'
check
json 'and judged' '[.[] | select(.counter or .rule == "low-slot-power" or .ifname == "mlx5_1")
	| "\(.ifname) \(.status) \(.counter // .rule)"] | sort | join(",")' \
	'mlx5_0 WARNING firmware_errors,mlx5_1 WARNING kernel-log,mlx5_2 OK low-slot-power'

serve rdmastat export listen :0 min-age 0
began=$SECONDS
must labctl down-reason mlx5_2/1 1024
must labctl link mlx5_2/1 down
await shows 'down_reason="no cable"'
must labctl link mlx5_2/1 up
await hides down_reason
holds 'a server asks why a link is down at once, and not after its minute' "$SECONDS - $began < 50"
stops 'the server stops'
check

must labctl health mlx5_1 reset
await has_logged 'recovery succeeded'
await test -e /sys/class/infiniband/mlx5_1
look
json 'a reset from which the driver recovered is counted and logged' \
	'map(select(.ifname == "mlx5_1") | .firmware_resets, .facts.log_fault, .facts.firmware_failed)' \
	'[1,"the adapter had a fatal error",null]'
check
json 'and is critical' 'map(select(.status == "CRITICAL") | [.ifname, .rule])' '[["mlx5_1","kernel-log"]]'

must lab_load mlx5 devs=1 infiniband=1
look
json 'InfiniBand has health and no optics, which is no error' \
	'.[0] | [.firmware_resets, .facts.fec, .facts.module]' '[0,null,null]'
is 'and no note' "$status:$err" 0:
finish
