/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The statuses of work completions (enum ibv_wc_status), which failing applications print. */
#ifndef WC_STATUS_H
#define WC_STATUS_H

#include "base/util.h"

#define WC_STATUS_COUNT 24

struct wc_status {
	const char *name; /* "IBV_WC_RETRY_EXC_ERR" */
	const char *text; /* as ibv_wc_status_str() gives it */
	const char *meaning;
	const char *cause, *next; /* NULL where there is nothing to say */
	/*
	 * The counters that go with it, separated by spaces, or NULL: on the host that got the
	 * completion, and on its peer. They have mlx5's names, or the standard ones.
	 */
	const char *local, *remote;
};

/* A status's number is its place here. */
extern const struct wc_status wc_statuses[WC_STATUS_COUNT];

/* Takes a number, a name or a text as programs print them, in any case. NULL if it is none. */
const struct wc_status *wc_status_find(const char *word);

#endif
