#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What report and export refuse of a recording.
. testsuite/tap.sh

export LC_ALL=C.UTF-8 TZ=UTC
saved=$PWD/testsuite/pinned/recordings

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
finish
