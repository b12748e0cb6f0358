/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The source that reads this kernel. Devices are read by threads, so one that is slow delays no
 * other: a tick waits for it for half the interval, from 0.25 s to LIVE_PATIENCE_NS, and then marks
 * its missing parts as late. Between ticks, no thread or socket is kept.
 */
#ifndef LIVE_H
#define LIVE_H

#include "kernel/links.h"
#include "model/filter.h"
#include "source/source.h"

/* Firmware commands a second: for each link, and for each device's list of QPs. */
#define LIVE_BUDGET 1000
#define LIVE_PATIENCE_NS NS_PER_S

/* The selector must outlive the source. The rest is copied. */
struct live_options {
	const struct link_selector *selector;
	const glob_list *globs;		/* the counters wanted; NULL for all */
	const struct qp_filter *filter; /* saves reading counters that it rules out; may be NULL */
	uint64_t budget;		/* 0 for LIVE_BUDGET */
	int64_t max_age_ns;		/* if set, counters this old are read whatever the budget */
};

/* Reads nothing yet, so it cannot fail. */
struct source *live_open(const struct live_options *options, struct demand demand);

#endif
