#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# locate with many culprits, thousands of QPs and slow firmware.
# when: release
# driver: mlx5
# module: devs=1
. testsuite/tap.sh
. testsuite/kernel/locate.sh

trainer=$(in_job 4711 holdqp mlx5_0 1 rc 60 --peer 192.0.2.7,192.0.2.8,192.0.2.9) # 178 to 237
must holdqp mlx5_0 1 rc 2 --peer 2001:db8::8                                      # 238 and 239
mapfile -t many < <(printf '0 %d packet_seq_err\n' {179..221..3} 180 181 183 184 238)
prints 'many culprits are summed' "*  5% pid $trainer *and 10 more, which -j lists
    0% no visible QP
  Most:  peer 192.0.2.8 (75%), job 4711 (95%), pid $trainer (95%)
  Means: *" amid "${many[@]}" -- rdmastat locate duration 0.1 max-counters 250

# Half of the errors are those of a QP in INIT, and a reading takes longer than a round.
replug devs=1
must holdqp mlx5_0 1 rc 2 --state rts  # 178 and 179
must holdqp mlx5_0 1 rc 1 --state init # 180
must labctl fault mlx5_0 stats-delay 2
while inject 0 180 out_of_buffer 1 && inject 0 178 out_of_buffer 1; do lab_sleep 0.05; done &
works 'slow firmware' rdmastat -j locate duration 1
kill $! && wait $!
json 'raises no share' '[.[0].lqpn, all(.delta * 2 <= .total + 1)]' '[[178],true]'

replug devs=1
big=$(holdqp mlx5_0 1 rc 3000 --peer 192.0.2.7,192.0.2.8,192.0.2.9)
churner=$(holdqp mlx5_0 1 rc 3 --state rts --churn=300)
works 'thousands of QPs' amid '0 178 out_of_buffer' '0 1500 out_of_buffer' '0 3177 out_of_buffer' \
	'0 3177 out_of_buffer' '0 2000 req_cqe_error' '0 2000 req_cqe_flush_error' '0 2001 rx_write_requests' \
	-- rdmastat -j locate duration 0.1
json 'while others come and go; traffic and flushes are no errors' 'map([.lqpn, .pid, .share])' \
	"[[[3177],$big,0.5],[[178],$big,0.25],[[1500],$big,0.25]]"
lab_release "$churner"
bound 'and leaves nothing' ''
finish
