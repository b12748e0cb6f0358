#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A port's FEC, its transceiver, why it is down and the driver's log, through Linux's own driver.
# passes: 6.12
# release-passes: asan 6.1 7.3
# driver: mlx5
# module: devs=3
. testsuite/kernel/optics.sh
. testsuite/kernel/ticks.sh

# QSFP28, and QSFP-DD with four of its eight lanes in use. Both warn above 70 degrees, and outside
# -10 to 3 dBm of received power.
must labctl eeprom mlx5_1/1 0 2 0
must labctl eeprom mlx5_1/1 3 128 $((75 * 256)) 0 $((70 * 256)) 0
must labctl eeprom mlx5_1/1 3 176 30000 500 20000 1000
must labctl eeprom mlx5_1/1 3 192 35000 2000 25000 3000
must labctl eeprom mlx5_1/1 0 22 $((45 * 256 + 128))
must labctl eeprom mlx5_1/1 0 34 10000 10000 7943 10000
must labctl eeprom mlx5_1/1 0 50 12589 12589 12589 12589
must labctl eeprom mlx5_2/1 0 0 0x1800 0
must labctl eeprom mlx5_2/1 0 129 0x4444
must labctl eeprom mlx5_2/1 2 128 $((75 * 256)) 0 $((70 * 256)) 0
must labctl eeprom mlx5_2/1 2 192 30000 500 20000 1000
must labctl eeprom mlx5_2/1 0 14 $((70 * 256))
must labctl eeprom mlx5_2/1 0x11 186 1000 1000 1000 1000
for text in 'Fatal error 3 detected' 'Port module event[error]: module 0, Cable error, Bus stuck'; do
	echo "<0>mlx5_core $(address_of mlx5_0): $text" >/dev/kmsg
done

look
facts 'copper has a name, and optics have measurements too' \
	'[.fec, .module, .module_temperature, .rx_power, .rx_power_spread, .tx_power, .module_warning]' \
	'["rs","LAB CABLE",null,null,null,null,null]' '["rs","LAB CABLE",45.5,-1,1,1,null]' \
	'["rs","DD LAB",70,-10,0,null,null]'
facts "what a process writes to the kernel's log does not count, even if it is root's" \
	'[.log_fault, .log_cable, .log_fault_at]' '[null,null,0]'{,,}
findings 'optics within their thresholds are healthy'

must labctl fec mlx5_2/1 baser
must labctl add mlx5_0/1 phy rs_fec_corrected_blocks 5000 rs_fec_uncorrectable_blocks 3
must labctl add mlx5_0/1 eth rx_corrected_bits_phy $((10 ** 12))
must labctl fec-bin mlx5_0/1 6 100
must labctl fec-bin mlx5_0/1 7 2000
must labctl eeprom mlx5_1/1 0 38 794
must labctl eeprom mlx5_2/1 0 14 $((71 * 256))
must labctl module mlx5_2/1 high-temp
await has_logged 'Cable error, High'

look
facts 'a dim lane and a hot module are past their thresholds' \
	'[.fec, .rx_power, .module_warning, .log_cable]' '["rs",null,null,null]' \
	'["rs",-11,["low received power"],null]' \
	'["baser",-10,["high temperature"],"the transceiver overheated"]'
json 'the counts of FEC and of the firmware stand beside the other counters' \
	'.[0] | [.fec_corrected_blocks, .fec_uncorrectable_blocks, .firmware_errors]' '[5000,3,0]'
run rdmastat export
has 'and all of it is exported' \
	'rdma_netdev_fec_corrected_blocks_total{device="mlx5_0",port="1",netdev="eth0"} 5000' \
	'rdma_netdev_fec_uncorrectable_blocks_total{device="mlx5_0",port="1",netdev="eth0"} 3' \
	'rdma_module_rx_power_dbm{device="mlx5_1",port="1"} -11' \
	'rdma_module_temperature_celsius{device="mlx5_2",port="1"} 71' \
	'rdma_port_optics_info{device="mlx5_2",port="1",fec="baser",module="DD LAB",module_warning="high temperature"} 1' \
	'rdma_log_cable_uptime_seconds{device="mlx5_0",port="1"} 0' \
	'rdma_firmware_resets_total{device="mlx5_0"} 0'
wanted=('mlx5_0 WARNING bit-errors rx_corrected_bits_phy')
if [ "$LAB_SERIES" = 7.3 ]; then
	has 'a newer kernel gives the histogram, whose tail begins at 7 symbols' \
		'rdma_netdev_fec_bin_blocks_total{device="mlx5_0",port="1",netdev="eth0",symbols="6"} 100' \
		'rdma_netdev_fec_marginal_blocks_total{device="mlx5_0",port="1",netdev="eth0"} 2000'
	wanted=('mlx5_0 WARNING bit-errors fec_marginal_blocks' "${wanted[@]}")
else
	lacks 'an older kernel gives no histogram' 'fec_bin|fec_marginal'
fi
findings 'check names each' "${wanted[@]}" 'mlx5_0 WARNING error fec_uncorrectable_blocks' \
	'mlx5_1 OK uneven-lanes' 'mlx5_1 WARNING module-warning' \
	'mlx5_2 OK fec-differs' 'mlx5_2 OK setting-changed' 'mlx5_2 WARNING error module_high_temp' \
	'mlx5_2 WARNING kernel-log'

rdmastat -j watch link mlx5_0 count 1 interval 2 >/tmp/line &
watcher=$!
pause $watcher
must labctl module mlx5_0/1 bad-cable
await has_logged 'Bad or shorted'
kill -CONT $watcher
wait $watcher
# The driver counts the event too, which alone would make the link a suspect.
run rdmastat -j fleet read - < <(jq -c 'del(.[].delta.module_bad_shorted)' /tmp/line)
json "fleet sees a line that was logged within watch's only interval" \
	'map(select(.problem | contains("bad or shorted")).rule)' '["hard-fault"]'

rdmastat -j watch link mlx5_1 interval 0.5 >/tmp/lines &
watcher=$!
await grep -q log_cable_at /tmp/lines
pause $watcher
before=$(wc -l </tmp/lines)
must labctl module mlx5_1/1 bad-cable
has_logged_twice() { [[ $(dmesg) == *'Bad or shorted'*'Bad or shorted'* ]]; }
await has_logged_twice
kill -CONT $watcher
await grep -q 'bad or shorted' /tmp/lines
kill $watcher
wait $watcher
holds "a line is read in the next ticks, and not in a minute's 120" \
	"$(grep -vc 'bad or shorted' /tmp/lines) - $before < 10"

must labctl down-reason mlx5_0/1 1024
must labctl down-reason mlx5_1/1 15
must labctl down-reason mlx5_2/1 2
for card in 0 1 2; do must labctl link mlx5_$card/1 down; done
await has_logged 'eth2: Link down'
look
facts 'an empty cage is told from a dead cable, and both from a silent switch' \
	'[.down_reason, .cage_empty, .cable_fault, .rx_power]' '["no cable",true,null,null]' \
	'["bad signal",null,true,null]' '["no partner",null,null,null]'
run rdmastat export parts info
has 'which is exported' \
	'rdma_port_optics_info{device="mlx5_0",port="1",down_reason="no cable",cage_empty="true"} 1'
check
json 'and which check gives as the reason' \
	'map(select(.rule == "link-down").problem | sub(".*: "; ""))' '["no cable","bad signal","no partner"]'
is "no reading has left a complaint in the kernel's log" "$(dmesg | grep -e mcia -e eeprom)" ''
finish
