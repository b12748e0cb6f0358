/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A port's settings: how QPs get their counters, and which optional counters are on. */
#ifndef MODES_H
#define MODES_H

#include "kernel/ports.h"

/* An answer that is safe to act on. */
int mode_read(struct host *host, const struct link *link, struct qp_mode *mode,
	      struct stat_error *err);
/* Changes all of the links or none. A mask of 0 turns auto mode off. */
int modes_set(struct host *host, const link_list *links, const struct qp_mode *mode,
	      struct stat_error *err);
/* "qp auto type,pid on" */
struct phrase mode_phrase(const struct qp_mode *mode);
/* Why `verb`, "bind" or "unbind", cannot be done in auto mode. */
int mode_auto_error(const struct link *link, const char *verb, struct stat_error *err);
/* The same for "bind", but it advises leaving auto mode only if there are counter ids left. */
int mode_auto_bind_error(struct host *host, const struct link *link, struct stat_error *err);

/* Returns -EOPNOTSUPP if the port has no statistics, and -ENOSYS if the kernel cannot list them. */
int statistics_read(struct host *host, const struct link *link, statistic_list *statistics,
		    struct stat_error *err);
/* Whether the names are the one word "all". */
bool optional_means_all(const word_list *names);
/*
 * Enables the optional counters that the names or globs match and disables the others, on all of
 * the links or none. Returns -ENOENT if one of them matches nothing on a link.
 */
int optional_counters_set(struct host *host, const link_list *links, const word_list *names,
			  struct stat_error *err);

#endif
