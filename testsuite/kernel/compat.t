#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The command lines that scripts rely on give iproute2's output: the recorded one, that of the
# installed iproute2, and that of a current one.
# passes: 6.12 ib
# release-passes: asan 7.3 ib-7.3
# driver: mlx5
# module: devs=3
. testsuite/tap.sh

# Linux 7.3 has more to report than the transcript holds, and than older releases of iproute2 print.
peers=("$LAB_NEW_RDMA")
[ "$LAB_SERIES" = 7.3 ] || peers+=(/usr/bin/rdma)
if [ "$LAB_SERIES" != 7.3 ] && ! is_infiniband; then
	bash testsuite/compat/commands >/tmp/transcript 2>&1
	run diff /tmp/transcript testsuite/compat/iproute2-6.1.txt
	is 'every recorded command' "$status" 0
	replug devs=2
fi

# iproute2 keeps a line's filters for the rest of a batch, so later lines must pass them too.
cat >/tmp/reads <<'LINES'
statistic
st l
stat s l mlx5_0
statistic show link
statistic m
statistic mo
statistic mode show
statistic mode su l mlx5_1/1
statistic q
statistic qp l
statistic qp s l mlx5_0/1 c 4-5
statistic qp show link mlx5_0/1 l 178-180
statistic qp show link mlx5_1 q UD
statistic qp m
statistic qp set link mlx5_1/1
LINES

# same_output NAME PATTERN PEER OPTION [FILTER...]: ours is the peer's, after both have passed the filter.
same_output() {
	local filter=("${@:5}") theirs
	run "$3" ${4:+"$4"} -b /tmp/reads
	theirs=$status:$("${filter[@]:-cat}" <<<"$out")
	# shellcheck disable=SC2053
	[[ $theirs = 0:$2 ]] || { fail "$1" 'the peer gave nothing to compare' && return; }
	# Later releases print this even if the kernel has no such choice. There we print as 6.1 does.
	[ "$LAB_SERIES" = 7.3 ] || theirs=${theirs// optional-counters off/}
	run rdma ${4:+"$4"} -b /tmp/reads
	run diff <(echo "$theirs") <(echo "$status:$("${filter[@]:-cat}" <<<"$out")")
	is "$1" "$status" 0
}

# compare WHAT PATTERN: with each peer, whose output must match the pattern.
compare() {
	local peer name option
	for peer in "${peers[@]}"; do
		if [ -z "$peer" ]; then
			skip 'a current iproute2' 'the archive no longer has it'
			continue
		fi
		run "$peer" -V
		name="$1 match ${out#*, }"
		same_output "$name: -p" "$2" "$peer" -p
		if [[ $name = *iproute2-6.1.* ]]; then
			for option in '' -j -jp; do same_output "$name: ${option:-text}" "$2" "$peer" "$option"; done
		else
			# Later releases indent their text by default, and break the lines of JSON elsewhere.
			same_output "$name: -j" "$2" "$peer" -j jq -c .
			# With -o they join an MR to the record that follows it, where we start a new line.
			same_output "$name: -o" "$2" "$peer" -o sed -E 's/\\(dev|link) /\n\1 /g'
		fi
	done
}

must holdqp mlx5_0 1 rc 3 --state rts
must holdmr mlx5_0 pinned 1
must rdma statistic set link mlx5_1/1 optional-counters cc_rx_cnp_pkts
must rdma statistic qp set link mlx5_1/1 auto type,pid on
if [ "$LAB_SERIES" = 7.3 ]; then
	must rdma statistic set link mlx5_1/1 optional-counters rdma_rx_bytes
	must rdma statistic qp set link mlx5_1/1 auto type,pid on optional-counters on
fi
must holdqp mlx5_1 1 ud 2 --threads 2
must rdma statistic qp bind link mlx5_0/1 lqpn 178,180
inject 0 178 out_of_buffer 123456
compare abbreviations '*123456*worker-1*'

run /usr/bin/rdma -j resource show qp
theirs=$(jq -c 'map({ifindex, ifname, port, lqpn, type, state}) | sort' <<<"$out")
run rdma -j statistic qp map
json 'qp map has the keys of resource show qp' 'map({ifindex, ifname, port, lqpn, type, state}) | sort' "$theirs"

run /usr/bin/rdma -d link show mlx5_0/1
theirs=$out
run rdma -d link show mlx5_0/1
is "another object is iproute2's" "$status:$out" "0:$theirs"

if ! is_infiniband; then
	must lab_load labhca devs=2 ports=2
	for kind in efa bnxt_re irdma; do must labctl plug $kind; done
	must holdmr mlx5_0 odp 2 pinned 1
	must labctl mr mlx5_0 1 5 6 7
	printf 'statistic %s\n' 'show link' 'show mr mrn 1' 'qp mode link mlx5_1' >/tmp/reads
	compare 'two ports, other vendors and MRs' '*irdma0*page_faults*'
fi
finish
