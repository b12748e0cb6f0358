#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What the kernel's races and reused names would turn into errors that never happened.
# module: devs=2 ports=1
# shellcheck disable=SC2016 # jq has variables too
. testsuite/kernel/watching.sh

old=$(holdqp mlx5_0 1 rc 2)
must rdmastat qp bind all
inject 0 178 out_of_buffer 1000000
start -j watch link mlx5_0 budget 1000000
must labctl fault mlx5_0 counter
tick
inject 0 178 out_of_buffer 3
must labctl add mlx5_0/1 hw out_of_buffer 4
tick
must labctl fault mlx5_0 clear
stop
sums 'a total that dips and returns gives only what is new' "$link" 'mlx5_0/1 out_of_buffer=7'
json 'and is unknown meanwhile' '[$all[][].delta.out_of_buffer | nulls] | length > 0' true
must labctl fault mlx5_0 counter
start -j watch link mlx5_0 budget 1000000
must labctl fault mlx5_0 clear
stop
sums 'also if the first reading is in the dip' "$link" ''
lab_release "$old"

# With the delay, most of the jobs end during a reading. unseen.t has one end at the worst moment.
start -j watch link mlx5_0 counters 'out_of_*' budget 1000000
for _ in 1 2 3 4; do
	must labctl next-qpn mlx5_0 178
	job=$(holdqp mlx5_0 1 rc 4)
	must rdmastat qp bind all each
	for lqpn in {178..181}; do inject 0 "$lqpn" out_of_buffer 100000; done
	tick
	must labctl fault mlx5_0 stats-delay 20
	tick
	lab_release "$job"
	must labctl fault mlx5_0 clear
done
tick
stop
sums 'jobs that end during a reading add nothing' "$link" 'mlx5_0/1 out_of_buffer=1600000'

must labctl next-qpn mlx5_0 178
guilty=$(holdqp mlx5_0 1 rc 1 --name guilty)
innocent=$(holdqp mlx5_0 1 rc 1 --name innocent)
must rdmastat qp bind pid "$guilty"
start -j qp watch by pid link mlx5_0
inject 0 178 out_of_buffer 1000
tick
must rdmastat qp bind link mlx5_0/1 lqpn 179 cntn 4
tick
inject 0 178 out_of_buffer 20
tick
lab_release "$guilty"
tick
inject 0 179 out_of_buffer 3
stop
sums 'a process gets only what happened while a counter was its own' '.comm // .owner' \
	'guilty out_of_buffer=1000, innocent out_of_buffer=3, shared out_of_buffer=20'
lab_release "$innocent"

must labctl set mlx5_1/1 pma port_rcv_data 900000000000 symbol_error 5000
follows_the_name() { [[ $(</tmp/watch.err) == *renamed* && $(tail -n 1 /tmp/watch) == *mlx5_0* ]]; }
for files in 1024 200; do
	ulimit -Sn $files
	start -j watch link mlx5_0
	for names in 'mlx5_0 old' 'mlx5_1 mlx5_0' 'old mlx5_1'; do
		must /usr/bin/rdma dev set "${names% *}" name "${names#* }"
	done
	await follows_the_name
	must labctl add mlx5_0/1 pma port_rcv_packets 5
	must labctl add mlx5_1/1 pma port_rcv_packets 70
	stop
	sums "a name means the device that has it now, with $files descriptors" "$link" \
		'mlx5_0/1 port_rcv_packets=5, mlx5_0/1 rx_packets=5'
	json 'and is never in two rows' '$all | map(length) | max' 1
done
ulimit -Sn 1024

must labctl set mlx5_0/1 standby rx_crc_errors_phy 9000
must labctl pfc mlx5_0/1 3
must labctl set mlx5_0/1 eth rx_prio3_pause 10 rx_prio4_pause 8000
start -j watch link mlx5_0
must labctl pfc mlx5_0/1 4
tick
must labctl add mlx5_0/1 eth rx_prio4_pause 2
tick
must labctl failover mlx5_0/1
tick
must labctl add mlx5_0/1 eth rx_crc_errors_phy 1
stop
sums 'other names, and another netdev, start afresh' "$link" \
	'mlx5_0/1 rx_crc_errors_phy=1, mlx5_0/1 rx_prio4_pause=2'

must labctl plug ionic
must labctl next-cntn ionic_0 0
must holdqp ionic_0 1 rc 32
inject ionic_0 208 resp_rx_outof_buf 500
must rdmastat qp bind link ionic_0/1 lqpn 178-207 each
start -j qp watch link ionic_0 budget 1000000
must labctl next-cntn ionic_0 70000
must rdmastat qp bind link ionic_0/1 lqpn 208,209
tick
inject ionic_0 209 resp_rx_outof_buf 6
tick
must labctl fault ionic_0 counter
tick
must labctl fault ionic_0 clear
stop
sums "an id above 255 is found, without its QPs' past" .cntn '70000 resp_rx_outof_buf=6'
start -j watch link ionic_0 counters resp_rx_outof_buf budget 1000000
must labctl fault ionic_0 counter
tick
must labctl fault ionic_0 clear
tick
must rdmastat qp unbind link ionic_0/1 lqpn 208
tick
must rdmastat qp bind link ionic_0/1 lqpn 208
tick
inject ionic_0 208 resp_rx_outof_buf 2
stop
sums 'a total that falls and jumps as QPs come and go' "$link" 'ionic_0/1 resp_rx_outof_buf=2'
finish
