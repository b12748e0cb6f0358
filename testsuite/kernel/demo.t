#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The tour of "make demo" shows what it says, and leaves nothing behind.
# passes: 6.12
# driver: mlx5
# module: devs=3
. testsuite/tap.sh

works 'it runs to its end' bash testsuite/demo
like 'jq gets the seven drops' "$out" $'*out_of_buffer\'\n7\n*'
like 'check names the link' "$out" '*RDMA * - mlx5_1/1: *out_of_buffer +*'
like 'locate names jobs, peers and QPs' "$out" \
	'*loader job 4712 peer 192.0.2.7 lqpn 700 *trainer job 4711 peer 192.0.2.8 lqpn 200 *peer 192.0.2.8 lqpn 503 *'
like 'watch names the peer' "$out" '* peer 192.0.2.8 pids * cntn * packet_seq_err +*'
like 'the metrics name the process' "$out" $'*\nrdma_process_packet_seq_err*trainer*'
like 'the report finds the flap' "$out" '*report read*WARNING*mlx5_0/1: the link went down*'
like 'with its timeouts' "$out" '*report read*local_ack_timeout_err +7*(nightly)*'
like 'and so does check' "$out" $'*from -1h\nRDMA WARNING - *mlx5_0/1: *'
prints 'no counter stays' '' rdmastat qp show
finish
