/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source that replays recordings. It needs libraries, so only companions link it. */
#ifndef REPLAY_H
#define REPLAY_H

#include "kernel/links.h"
#include "source/source.h"

#define RECORDINGS_FOLDER "/var/lib/rdmastat"

/* What it points to must outlive the source. */
struct replay_options {
	const char *path;	/* a file, a folder, or "-" for standard input */
	int64_t from_ns, to_ns; /* since 1970; 0 for no limit */
	const struct link_selector *selector;
	const glob_list *globs; /* the counters wanted; NULL for all */
	bool follow; /* start at the newest tick, and wait for those that a recorder adds */
};

/*
 * Gives every recorded tick of the range, whatever the demand's interval, with the demanded parts.
 * The first is the last one at or before `from_ns`, so that the deltas cover the whole range. It
 * does not fail: what goes wrong is in the source's `problems`.
 */
struct source *replay_open(const struct replay_options *options, struct demand demand);

#endif
