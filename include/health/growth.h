/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The growth of a set of counters over a look, in memory that does not depend on its length. A live
 * look is judged as one stretch. A recording is cut into stretches of a few seconds; those that are
 * over a limit and follow each other make a surge, and each counter keeps its worst.
 */
#ifndef GROWTH_H
#define GROWTH_H

#include "health/changes.h"
#include "health/thresholds.h"

/* The usual live look, for which the default thresholds are made. */
#define STRETCH_NS (5 * NS_PER_S)

/* A process's or a group's part of a counter's growth. */
struct share {
	uint64_t serial, delta;
	struct owner owner;
	owner_list sharers;
	struct workload workload;
	struct group group; /* all zeros for a process; a group has none of the three above */
};

static inline bool share_is_of_group(const struct share *share)
{
	return is_by_group(share->group.by);
}

struct surge {
	enum health health;
	uint64_t delta;
	uint64_t flushes;	/* the part of `delta` that is cancelled work, and so no fault */
	double rate;		/* of its worst stretch, a second */
	int64_t from_ns, to_ns; /* since 1970 */
	VEC(struct share) shares;
};

struct growth {
	const char *name;
	const struct counter_info *info;
	uint64_t total;	    /* without flushes */
	struct surge worst; /* all zeros if it never passed a limit */
	uint64_t surges;
	/* Growth between two readings so far apart that a burst over the limit may hide in it. */
	struct surge blurred;
	struct occurrence moves; /* the ticks in which it grew */
	bool has_readings, saturated;
	bool missed; /* two of its readings could not be compared */
	bool dipped; /* its last reading could not be trusted */
	/*
	 * With a filter, a counter that QPs have is judged by the selected ones' own growth. These
	 * are the sums of that, of the growth on counters that they share with others, of that
	 * on all QP counters, and of the link's.
	 */
	uint64_t own_total, shared_total, counted_total, link_total;

	/* private */
	struct surge stretch, surge; /* those under way */
	struct moment from, last;    /* the stretch's first reading, and the latest */
	int64_t last_wall_ns;
	uint64_t own_delta; /* since the latest reading */
};

/* All zeros is a set that has not been read. */
struct growth_set {
	VEC(struct growth) counters; /* every name that the set has had */
	struct occurrence resets;

	/* private */
	const struct schema *schema;
	size_t *place; /* in `counters`, of each of the schema's names */
};

/* One tick of one meter. */
struct growth_tick {
	const threshold_list *thresholds;
	const struct sample *sample;
	const struct sampled_link *link;
	const struct meter *meter;
	const struct part_status *status;
	bool in_stretches; /* the time since the tick before was not watched live */
};

void growth_take(struct growth_set *set, const struct growth_tick *tick);
/*
 * Judges what is under way, as if it had taken at least `least_ns`. Whatever is read afterwards is
 * not compared with what came before.
 */
void growth_settle(struct growth_set *set, const threshold_list *thresholds, int64_t least_ns);
void growth_free(struct growth_set *set);

#endif
