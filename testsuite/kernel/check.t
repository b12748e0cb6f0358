#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What only a kernel can show of check, report and run. The rules have unit tests.
# module: devs=3 ports=2
. testsuite/kernel/export.sh

# On a busy machine the guest misses samples and answers late, which a verdict rightly tells.
not_late='select(.rule != "slow-device" and .rule != "gap" and (.problem | contains("too slow to answer") | not))'
# finds NAME 'STATUS:RULE ...' WORDS...
finds() {
	run rdmastat -j check duration 0.1 "${@:3}"
	json "$1" "map($not_late | .status + \":\" + .rule) | join(\" \")" "$2"
}
# A sample is complete by the time that the next one asks the netdev.
has_sampled() { (($(</sys/module/labhca/parameters/ethtool_queries) > 1)); }

pid=$(holdqp mlx5_0 1 rc 2 --name 'slow|job')
must rdmastat qp bind all
inject 0 178 local_ack_timeout_err 1000000
must labctl link mlx5_1/2 down

run as_nobody rdmastat -j check duration 0.1
json 'old errors and an uncabled port are no faults' "map($not_late | select(.rule != \"memlock\"))" '[]'
run rdmastat check link mlx5_1 duration 0.1
like 'a named link that is down' "$status:$out" '2:RDMA CRITICAL - mlx5_1/2: the link is down*Cause:*Next:*'
finds 'or never was there' CRITICAL:no-such-device link mlx5_9,mlx5_0
finds 'everything excluded' UNKNOWN:no-links exclude '*'

# An interrupted check takes one more sample.
tally ethtool_queries
rdmastat check link mlx5_0/1 duration 600 >/tmp/check.out &
await has_sampled
inject 0 178 local_ack_timeout_err 7
kill $!
wait $!
like 'a timeout names its link and process, and what to do' "$?:$(</tmp/check.out)" \
	"1:RDMA WARNING - mlx5_0/1: *local_ack_timeout_err +7 (*/s) in pid $pid comm slow/job (+7)*Cause:*interrupted*"

run rdmastat run -- bash -c 'echo mine; inject 0 178 rnr_nak_retry_err 4; labctl add mlx5_1/1 pma port_rcv_data 500000; exit 7'
is "run keeps the command's stdout and status" "$status:$out" 7:mine
like 'and reports on stderr, with explanations' "$err" \
	'*exit status 7*link mlx5_0/1*rnr_nak_retry_err +4 *Cause:*link mlx5_1/1*received 2.00 MB*Nothing moved on mlx5_0/2, mlx5_1/2*'

# Two more of the netdev's readings enclose one of the driver's.
cat >/tmp/wraps <<'SCRIPT'
for _ in 1 2 3 4 5; do
	labctl add mlx5_1/1 hw packet_seq_err 2000000000
	echo 0 >/sys/module/labhca/parameters/ethtool_queries
	until (($(</sys/module/labhca/parameters/ethtool_queries) > 1)); do lab_sleep 0.05; done
done
SCRIPT
prints 'output FILE' '' rdmastat -j run link mlx5_1/1 output /tmp/report -- bash /tmp/wraps
run cat /tmp/report
json 'catches every wrap' 'map([.ifname, .delta.packet_seq_err])' '[["mlx5_1",10000000000]]'
prints "options after -- are the command's" '-j --' rdmastat run output /dev/null -- echo -j --
prints 'the command inherits no descriptor' '0 1 2 3' \
	rdmastat run output /dev/null -- bash -c 'cd /proc/self/fd && echo *'

rdmastat run output /tmp/report -- bash -c 'trap "exit 9" TERM; touch /tmp/ready; while :; do lab_sleep 0.1; done' &
await test -e /tmp/ready
kill -TERM $!
wait $!
like 'a signal is passed on, and the report still comes' "$?:$(</tmp/report)" '9:*exit status 9*'
exits() { run rdmastat run "${@:3}" && is "$1" "$status" "$2"; }
exits 'a command that is killed' 137 -- bash -c 'kill -KILL $$'
exits 'one that is not found' 127 -- no-such-command
exits 'one that cannot be run' 126 -- /tmp/wraps
exits 'a bad link' 125 link mlx5_9 -- touch /tmp/ran
exits 'a bad file' 125 output /no/such/folder -- touch /tmp/ran
is 'keep the command from running' "$(echo /tmp/ran*)" '/tmp/ran*'
exits 'a report that cannot be written' 125 output /dev/full -- true

replug devs=3 ports=1
must labctl speed mlx5_1/1 25
finds 'a slow rail' WARNING:slower-than-siblings
run rdmastat run link mlx5_1 -- bash -c 'labctl speed mlx5_1/1 100'
like 'run reports a change of speed' "$err" '*speed *25 Gb/s at first, 100 Gb/s at the end*'
must labctl link mlx5_1/1 init
finds 'a port in INIT' WARNING:no-subnet-manager
must labctl link mlx5_1/1 up
run unshare -nm sh -c 'mount -t sysfs none /sys && rdmastat check link mlx5_1 duration 0.1'
like "another namespace's sysfs" "$status:$out" '3:RDMA UNKNOWN - mlx5_1/1: *the standard counters*'

mkdir /tmp/check
state=/tmp/check/state
cp testsuite/pinned/recordings/check.state $state
pid=$(holdqp mlx5_0 1 rc 1 --name trainer)
must rdmastat qp bind all
run rdmastat -j check duration 0.1 state $state
# The lab's kernel may be a later one than wrote the file.
json 'a state file of 0.2.0 opens' \
	"map($not_late | select(.problem | startswith(\"the kernel went\") | not) | [.status, .rule])" \
	'[["OK","reboot"]]'
inject 0 178 rx_write_requests 3000000000
finds 'traffic is no fault' '' state $state
inject 0 178 rx_write_requests 3000000000
inject 0 178 resp_local_length_error 2
must labctl add mlx5_1/1 pma link_downed 1
must labctl fault mlx5_1 mad
rdmastat check duration 0.1 state $state >/dev/full 2>&1
finds 'a count of it that comes round hides no error, nor does a failed write' \
	'WARNING:error UNKNOWN:unread' state $state
json 'which has its process' '.[0] | [.delta, .processes[0].pid, .processes[0].delta]' "[2,$pid,2]"
must labctl fault mlx5_1 clear
finds 'a failed read loses no drop' WARNING:link-downed state $state
must labctl unplug mlx5_2
finds 'a device that goes' CRITICAL:device-removed state $state
finds 'stays gone' CRITICAL:device-removed state $state
must labctl plug mlx5 name=mlx5_2 ports=1
rdmastat check duration 0.1 state $state >/dev/null &
finds 'until it is back' '' state $state
wait $!
is 'two runs at once leave one file' "$(echo /tmp/check/*)" $state

mkdir /tmp/night
serve rdmastat export listen :0 read /tmp/night
get
has 'with no sample yet, a scrape of a recording is a failure' 'rdma_scrape_success 0'
rdmastat record interval 0.5 directory /tmp/night &
recorder=$!
await shows 'rdma_scrape_success 1'
inject 0 178 local_ack_timeout_err 40
await shows 'rdma_local_ack_timeout_err_total{device="mlx5_0",port="1"} 40'
like 'the server follows the recorder' "$out" '*rdma_recording_age_seconds [0-9]*'
kill $recorder
wait $recorder
tally fw_queries
await shows 'rdma_scrape_success 0'
has 'it goes stale when the recorder stops, and keeps its totals' \
	'rdma_local_ack_timeout_err_total{device="mlx5_0",port="1"} 40'
like 'and says so' "$(<"$log")" '*has the recorder stopped?*'
stops 'it stops'
prints 'the report names the process' "*local_ack_timeout_err*+40*pid*$pid*(trainer)*+40*" \
	rdmastat report read /tmp/night
tally fw_queries
is 'none of this asked the NIC anything' "$tally" 0

replug devs=0 ports=1
finds 'no devices' UNKNOWN:no-links
must labctl plug switchdev name=switch ports=3
finds 'an unused switchdev port' OK:state-file link switch state /tmp/switch
finds 'unless it is named' CRITICAL:link-down link switch/1
must labctl add switch/3 device resp_local_length_error 1
must labctl add switch/3 pma port_rcv_errors 1
finds "the PF's errors count once each" 'WARNING:error WARNING:error' state /tmp/switch

replug devs=0 ports=1
must labctl plug mlx5-pci name=card
must labctl set card/1 standby rx_crc_errors_phy 9
must lab_modprobe bonding
must ip -batch - <<-COMMANDS
	link add both up type bond mode balance-xor miimon 10
	link set lab0p1 master both
	link set lab0p1b master both
COMMANDS
finds 'a whole bond, on PCIe at its best' OK:state-file state /tmp/card
must labctl add card/1 standby rx_crc_errors_phy 1
must labctl add card/1 pci aer_fatal 1
must labctl set card/1 pci width 8
finds "AER, a narrow slot, and either member's errors" \
	'CRITICAL:pcie-error WARNING:pcie-downgraded WARNING:error' state /tmp/card
must labctl set card/1 pci width 16
echo 0 >/sys/class/net/lab0p1b/carrier
finds 'a member that is down' 'WARNING:bond-member-lost OK:old-errors'
echo 1 >/sys/class/net/lab0p1b/carrier
must ip link set lab0p1b nomaster
run rdmastat -o check duration 0.1 state /tmp/card
like 'or has left' "$status:$out" '1:*the bond lost its member lab0p1b [af]*'

holdqp card 1 rc 1 >/dev/null
must rdmastat qp bind all
inject card 178 out_of_buffer 5
serve rdmastat export listen :0 min-age 0
succeeds() { get && grep -qx "rdma_scrape_link_success{.*} $1" <<<"$out"; }
await succeeds 1
must labctl fault card counter
await succeeds 0 && pass 'a scrape fails while the totals lack a QP counter'
must labctl fault card clear
await succeeds 1 && pass 'and succeeds when they are back'
stops 'the server stops'
finish
