#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Counters near and past what the kernel can report, long batches, and what reads cost.
# when: release
. testsuite/tap.sh

sizes() { json "$1" 'map("\(.port):\(.cntn)=\(.lqpn | length)") | join(" ")' "$2"; }
# costs NAME MOST COMMAND...: in firmware reads.
costs() {
	tally fw_queries
	run "${@:3}"
	tally fw_queries
	holds "$1 ($tally reads)" "$status == 0 && $tally > 0 && $tally <= $2"
}

must rdmastat qp set link mlx5_0/1 auto pid on
must holdqp mlx5_0 1 rc 250 --state rts
edge=$(holdqp mlx5_0 1 rc 2580)
works 'counters that hang iproute2' rdmastat -j qp show
sizes 'are whole, up to the limit' '1:4=250 1:5=2580'
run rdmastat -j qp show link mlx5_0/1 cntn 4
sizes 'one that is too large for a single reply' '1:4=250'
lab_release "$edge"

huge=$(holdqp mlx5_0 1 rc 3000 --state rts)
must holdqp mlx5_0 1 rc 3 --state rts
must holdqp mlx5_0 1 rc 300 --state rts
must holdqp mlx5_0 2 rc 300 --state rts
must rdmastat qp bind link mlx5_0/2 all
must rdmastat qp set link mlx5_0/1 auto off
loose=$(holdqp mlx5_0 1 ud 2)
refuses 'a counter past the limit' 'mlx5_0/1: counters 5,7 have too many QPs*to split*unbind link mlx5_0/1 cntn 5,7' \
	rdmastat -j qp show
sizes 'hides only what the kernel cannot reach' '1:4=250 1:6=3 2:8=150 2:9=150'
works 'and nothing of the other port' rdmastat qp show link mlx5_0/2
refuses 'map says so too' 'too many QPs' rdmastat -j qp map link mlx5_0/1
json 'and does not guess' 'group_by(.cntn) | map([.[0].cntn, length])' '[[4,250],[6,3],["unknown",3302]]'
refuses 'nothing more goes on it' 'already has more QPs than the kernel can report' \
	rdmastat qp bind link mlx5_0/1 pid "$loose" cntn 5
run rdmastat qp bind link mlx5_0/1 all
like 'bind tells hidden QPs from free ones' "$status:$err" '0:*bound 2 QPs; skipped 3553 already bound'
first=$((178 + 250 + 2580))
refuses 'also by number' "QP $first is already bound" rdmastat qp bind link mlx5_0/1 lqpn $first
works 'one QP comes off a hidden counter' rdmastat qp unbind link mlx5_0/1 lqpn $first
refuses 'but not twice' "QP $first of mlx5_0 is not bound" rdmastat qp unbind link mlx5_0/1 lqpn $first
inject 0 $((first + 1)) out_of_buffer 9
works 'unbind works past the limit' rdmastat -je qp unbind link mlx5_0/1 cntn 4,5
json 'and still gives the last values' 'map([.cntn, .out_of_buffer, (.lqpn | length)])' '[[4,0,250],[5,9,2999]]'
works 'a new bind' rdmastat qp bind pid "$huge"
works 'spills, so that iproute2 can read it' /usr/bin/rdma -j statistic qp show link mlx5_0/2
run rdmastat -j qp show pid "$huge"
json 'at 150 QPs' 'map(.lqpn | length) | [length, unique]' '[20,[150]]'

must rdmastat qp unbind all
must rdmastat qp bind link mlx5_0/1 lqpn $first
refuses 'cntn never goes past the limit' 'would have 3000 QPs, and the kernel can report only about 25' \
	rdmastat qp bind link mlx5_0/1 pid "$huge" cntn 4
run rdmastat qp bind link mlx5_0/1 lqpn $first-$((first + 2539)) cntn 4
like 'but past 150, with a warning' "$status:$err" '0:*warning: counter 4 of mlx5_0/1 now has 2540 QPs*'
run rdmastat -j qp show
sizes 'and is readable then' '1:4=2540'

replug devs=2 ports=2
must holdqp mlx5_0 1 rc 200 --state rts
run rdmastat qp bind all each
like 'very many counters get a warning' "$status:$err" '0:*mlx5_0/1 now has 200 counters*about 6200 firmware commands'
inject 0 300 out_of_buffer 11
costs 'qp show of 200 counters' 210 rdmastat -j qp show link mlx5_0/1
json 'gives each once' 'map(.cntn) == [range(4; 204)]' true
costs 'one counter among 200' 1 rdmastat qp show link mlx5_0/1 cntn 100
costs "one of the port's totals" 210 rdmastat show link mlx5_0/1 counters out_of_buffer
is 'is right' "$out" 'link mlx5_0/1 out_of_buffer 11 '
echo 10000 >/sys/class/infiniband/mlx5_0/ports/1/hw_counters/lifespan
must labctl add mlx5_0/1 hw out_of_buffer 1
prints 'and never comes from a long-lived cache' '* 12 ' rdmastat show link mlx5_0/1 counters out_of_buffer

# peak_kib LINES: the batch's peak memory, taken while it waits for more lines.
peak_kib() {
	local batch
	mkfifo /tmp/lines
	rdma -b - </tmp/lines >/tmp/answers &
	batch=$!
	exec 3>/tmp/lines
	yes 'statistic qp mode link mlx5_1/1' | head -n "$1" >&3
	await answered "$1"
	peak=$(awk '/^VmHWM/ { print $2 }' "/proc/$batch/status")
	exec 3>&-
	wait "$batch"
	is "a batch of $1 lines" $? 0
	rm /tmp/lines
}
answered() { [ "$(wc -l </tmp/answers)" = "$1" ]; }
if [[ $(command -v rdma) == */asan/* ]]; then
	peak_kib 2000 # the sanitizer keeps freed memory, and finds leaks by itself
else
	peak_kib 1000
	short=$peak
	peak_kib 20000
	holds "runs in constant memory ($short KiB, then $peak KiB)" "$peak <= $short + 256"
fi
finish
