/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives a fleet's hosts evidence that a test has made up. */
#ifndef FLEET_FEED_H
#define FLEET_FEED_H

#include <stdio.h>

#include "fleet/verdict.h"

#define FEED_START_S INT64_C(1767225600)
#define STATE_DOWN 1
#define STATE_INIT 2

/* A growth of nothing yet. The name must be a constant. */
static inline struct growth growth_named(const char *name)
{
	return (struct growth){ name, schema_info(schema_intern(FAMILY_UNKNOWN, &name, 1))[0],
				PART_DRIVER };
}

static inline struct link link_numbered(unsigned int number)
{
	struct link link = { .port = 1 };

	snprintf(link.name, sizeof(link.name), "mlx5_%u", number);
	return link;
}

/* Frees the window. */
static inline void feed(struct fleet_host *host, struct window *window)
{
	if (window->links.count) {
		engine_add(&host->engine, window);
		fleet_cover(host, window->to_ns, window->length_ns);
	}
	window_free(window);
}

#endif
