#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The exporter's socket unit and its drop-in for peers, under real systemd.
# passes: 6.12
# module: devs=1 ports=1
. testsuite/kernel/systemd.sh

must make -s -o all install PREFIX=/usr RDMA_LINK=
must mkdir /etc/systemd/system/rdmastat-export.service.d
must ln -s /usr/share/rdmastat/peers.conf /etc/systemd/system/rdmastat-export.service.d/
must systemctl daemon-reload
pid=$(holdqp mlx5_0 1 rc 1 --name job --peer 192.0.2.7)

works 'the socket starts' systemctl start rdmastat-export.socket
prints 'without the service' inactive systemctl show -P ActiveState rdmastat-export
prints 'which a scrape starts' '*rdma_scrape_success 1*' curl -sS --compressed 127.0.0.1:9879/metrics
scraped() { out=$(curl -s 127.0.0.1:9879/metrics) && [[ $out == *$1* ]]; }
await scraped "rdma_process_peer_info{*pid=\"$pid\",*peer=\"192.0.2.7\"} 1" && pass 'it finds peers'
must systemctl stop rdmastat-export.socket rdmastat-export.service
prints 'and ends well' success systemctl show -P Result rdmastat-export

finish
