#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# when: release
# Release 0.2.0, built from the history, reads what this one records and skips what it does not know.
. testsuite/tap.sh

release=c2ce104
if ! git cat-file -e "$release" 2>/dev/null; then
	skip '0.2.0 reads a new recording' 'this is no git checkout'
	finish
fi
old=$tap_scratch/old new=$tap_scratch/new.rdmastat
unset MAKEFLAGS MAKELEVEL MFLAGS
mkdir "$old"
git archive "$release" | tar -x -C "$old"
must make -s -C "$old" CFLAGS=-O0 rdma/rdma rdma/rdmastat-record
must build/tools/generate output "$new" 1767225600 1500 5 2 2 6

is 'the recording has parts and facts that 0.2.0 lacks' \
	"$(zstd -dc "$new" | /usr/bin/python3 -m cbor2.tool --sequence |
		jq -sc '[.. | .facts? | objects] | add | [.pfc, .rx_power[0], has("gpu")]')" '["3",2,true]'
for view in watch 'qp watch by job' report; do
	read -ra words <<<"$view"
	run rdma -j statistic "${words[@]}" read "$new"
	ours=$(jq -c '.[].delta | [.port_rcv_data, .rx_bytes, .rx_write_requests]' <<<"$out")
	works "0.2.0 runs $view on it" "$old/rdma/rdma" -j statistic "${words[@]}" read "$new"
	like 'whose counters move' "$ours" '*[1-9]*'
	is 'and gets the same numbers' \
		"$(jq -c '.[].delta | [.port_rcv_data, .rx_bytes, .rx_write_requests]' <<<"$out")" "$ours"
done
finish
