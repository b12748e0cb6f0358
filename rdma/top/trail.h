/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a row remembers from tick to tick: its recent throughput, and its recent troubles. */
#ifndef TOP_TRAIL_H
#define TOP_TRAIL_H

#include "sample/rows.h"

#define HISTORY_LENGTH 40
#define HISTORY_UNKNOWN (-1.0)
/* How long a trouble stays in sight after its counter last grew. */
#define TROUBLE_NS (60 * NS_PER_S)

enum concern {
	CONCERN_NONE,
	CONCERN_WARNING,
	CONCERN_ERROR,
};

/* A counter that grew faster than "check" allows by default. */
struct trouble {
	const char *name; /* of a schema, so it is never freed */
	const struct counter_info *info;
	enum concern concern;
	uint64_t growth; /* while it has been a trouble */
	int64_t age_ns;
	bool growing; /* at its last reading */
	/* private */
	int64_t seen_ns;
};

/* All zeros is that of a new row. */
struct trail {
	double history[HISTORY_LENGTH]; /* bytes a second in the busier direction, newest first */
	size_t history_count;
	VEC(struct trouble) troubles; /* worst first */

	/* Of a link. */
	uint64_t best_speed;  /* while it was up */
	uint8_t former_state; /* if it has come up within the last minute; else 0 */
	int64_t up_age_ns;    /* how long ago that was */
	/* private */
	int64_t up_ns;
	bool up_is_news; /* it has not been shown yet, so it stays however old it is */
};

/* Call it for a tick that is not shown. */
void trail_note_link(struct trail *trail, const struct sampled_link *link, int64_t now_ns);
/* Call it once for each tick that is. */
void trail_follow(struct trail *trail, const struct row *row, int64_t now_ns);
const struct trouble *trail_trouble(const struct trail *trail, const char *name);
void trail_free(struct trail *trail);

#endif
