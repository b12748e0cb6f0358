#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What report and export refuse of a recording, and how top moves through one.
. testsuite/tap.sh
. testsuite/kernel/terminal.sh

export LC_ALL=C.UTF-8 TZ=UTC
saved=$PWD/testsuite/pinned/recordings
jobs=$PWD/testsuite/recordings/version1-jobs.rdmastat
term() { tmux -u -S "$tap_scratch/tmux" -f /dev/null "$@"; }

refuses 'a filter that matches nothing is no clean bill' 'no recorded QP matches' \
	rdmastat report read "$saved/jobs.rdmastat" comm nobody
refuses 'nor is a link that was not recorded' mlx5_9 rdmastat report read "$saved/jobs.rdmastat" link mlx5_9
refuses 'nor a misspelt threshold' 'no group' rdmastat report read "$saved/jobs.rdmastat" warning eror=1
refuses 'nor an empty range' 'has no samples' rdmastat report read "$saved/jobs.rdmastat" to @1600000000
prints 'the part of a range that is not covered is a gap' '*UNKNOWN  the recording starts late*' \
	rdmastat report read "$saved/jobs.rdmastat" from @1699990000
refuses 'an export whose end is not covered is a failure' 'the last sample before' \
	rdmastat export read "$saved/jobs.rdmastat" to now
like 'in the metrics too' "$out" '*rdma_scrape_success 0*'
refuses 'a server takes no range' 'newest samples' rdmastat export listen :0 from -1h
refuses 'top refuses a pipe' 'cannot read a pipe' rdmastat top read -

term new-session -d -x 100 -y 24 "rdmastat top read '$saved/jobs.rdmastat'; echo status \$?; exec cat" \; \
	set status off
sees 'top starts paused, with the date' "${N}20[0-9-]+ [0-9:.]+ PAUSED recording of.*Enter open$N\$"
first=$out
is_as_at_first() { on_screen . && [ "$out" = "$first" ]; }
has_moved() { ! is_as_at_first; }
term send-keys t
await has_moved
term send-keys T
await is_as_at_first && pass 'a step forward and a step back give the same screen'
term send-keys T
sees 'the start is said' 'nothing earlier'
term send-keys b nonsense Enter
sees 'a bad time is refused' '"nonsense" is not a time'
term send-keys A Space
sees 'it plays to the end' " END recording.*! mlx5_0/1"
term send-keys 2
sees 'and knows whose faults they were' "! +200 rank${REST}out_of_buffer"
term send-keys q
sees 'it quits' "status 0$N"

term new-window "rdmastat top read '$saved/errors.rdmastat'"
await on_screen PAUSED
term send-keys n
sees 'it finds the next episode' 'mlx5_0/1: symbol_error \+9'
term new-window "rdmastat top read '$saved/flaps.rdmastat' interval 1h"
sees 'a long step shows the drops within it' "mlx5_0/1$REST(was DOWN|flapping)"
term new-window "rdmastat top read '$jobs' interval 1h"
await on_screen 'recording of'
term send-keys 2
sees 'and a process that came and went' "train${REST}ended"
term new-window "rdmastat top read '$jobs' by job"
await on_screen '\[2 Jobs\].*PAUSED'
term send-keys Z
sees 'jobs in a recording' " END recording.*! 4712 +mlx5_0/1"
term kill-server
finish
