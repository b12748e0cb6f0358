/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source behind "check state FILE". It writes recordings, so only rdmastat-record links it. */
#ifndef CMD_STATE_H
#define CMD_STATE_H

#include "kernel/links.h"
#include "source/source.h"

/* The cause of a problem which only says that there is no earlier run to compare with. */
#define STATE_STARTS_AFRESH ENODATA

/*
 * Gives the ticks that the file holds, and then those of `live`, which it takes over. When they
 * end, it drafts the file's next contents. The path and the selector must outlive the source.
 */
struct source *state_open(const char *path, const struct link_selector *selector,
			  struct source *live);
/* Puts the draft, if there is one, in the file's place. Closing without this discards it. */
int state_commit(struct source *source, struct stat_error *err);

#endif
