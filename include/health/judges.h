/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The code behind the rules, which only the engine calls. The *_add() functions take one link's
 * evidence, *_judge() runs once all of a window's has been added, and *_finish() after the last.
 */
#ifndef HEALTH_JUDGES_H
#define HEALTH_JUDGES_H

#include "health/findings.h"

/* After a reboot or a driver's reload, a link has this long to come up. */
#define BOOT_NS (300 * NS_PER_S)

static inline bool is_booting(const struct engine *engine)
{
	return engine->boot_ns && engine->to_ns - engine->boot_ns < BOOT_NS;
}

/* The earliest time since 1970 at which a growth of the latest window may have happened. */
static inline int64_t growth_start(const struct engine *engine, const struct growth *growth)
{
	return growth->span_ns > engine->length_ns + engine->length_ns / 2
		       ? engine->to_ns - growth->span_ns
		       : engine->before_ns;
}

/* link_state.c: whether a link is there and up. */
void link_state_leave(struct engine *engine, struct history *link, const struct evidence *evidence);
void link_state_add(struct engine *engine, struct history *link, const struct evidence *evidence);
void link_state_count_drops(struct engine *engine, struct history *link,
			    const struct growth *growth);
void link_state_excuse_drop(const struct engine *engine, struct history *link);
/* Makes the drops so far an earlier run's, which are not reported again. */
void link_state_end_baseline(struct history *link);
void link_state_judge(struct engine *engine, struct history *link);

/* growth.c: what its counters did. */
void growth_add(struct engine *engine, struct history *link, const struct evidence *evidence);
void growth_judge(struct engine *engine, struct history *link);
/* Keeps what grows next apart from what has grown so far. */
void growth_end_bursts(struct engine *engine, struct history *link);
void growth_finish(struct engine *engine, struct history *link);

/* link_facts.c: whether links are as good as they were, as their siblings, and as expected. */
void link_facts_judge(struct engine *engine);
void link_facts_finish(struct engine *engine);

/* traffic.c: whether links carry RDMA, evenly, and on a priority that PFC guards. */
void traffic_add(struct engine *engine, struct history *link, const struct evidence *evidence);
void traffic_finish(struct engine *engine);

/* causes.c: gives findings their advice, and joins each fault with the setting that explains it. */
void causes_judge(struct engine *engine);

/* coverage.c: whether everything was seen, the whole time. */
void coverage_add_window(struct engine *engine, const struct window *window, int64_t step_ns);
void coverage_add(struct engine *engine, struct history *link, const struct evidence *evidence);
void coverage_forget(struct history *link);
void coverage_finish(struct engine *engine);

/* selection.c: whether the QPs that a filter selects were counted. */
void selection_finish(struct engine *engine);

#endif
