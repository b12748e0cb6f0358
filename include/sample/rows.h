/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rows: what a view shows of a sample. They are good until the next tick is applied. */
#ifndef ROWS_H
#define ROWS_H

#include "sample/chart.h"
#include "sample/congestion.h"

/* One link, QP counter, process or group. A link's values include the others'. */
struct row {
	/* key */
	enum grouping by;
	uint64_t serial; /* the same in every tick, and no other row's */
	uint32_t generation;
	const char *host;
	const struct sampled_link *link; /* for its name, state and facts, but not its counters */

	/* labels; the pointers are NULL where they do not apply */
	const struct owner *owner;	 /* BY_COUNTER and BY_PROCESS */
	const struct workload *workload; /* BY_COUNTER and BY_PROCESS */
	const struct group *group;
	const owner_list *sharers;	  /* of a shared counter; or a group's members */
	const struct qp_counter *counter; /* BY_COUNTER; without its values */
	const struct peer *peer;	  /* BY_COUNTER, if all its QPs have this one */
	const peer_list *peers;		  /* BY_PROCESS: those that are known, sorted */
	const id_list *cntns;		  /* of a process or group: its counters now */
	uint32_t shared_cntn;		  /* BY_PROCESS, if it is shared */
	size_t qps, uncounted;		  /* on its counters, and with no counter */
	size_t pending; /* of the uncounted QPs: those that are bound, and count from RTS on */
	const failed_qp_list *failed; /* of a counter, process or group; sorted */
	size_t shared_qps;	      /* a group's QPs on counters that are not its alone */

	/* values, in the order of printing: a link has a set for each part, and the others one */
	const struct counter_set *sets[PART_COUNT];
	size_t set_count;
	struct change_counts changes; /* of its link */
	int64_t from_ns, to_ns;	      /* what the values are about, since 1970 */
	int64_t interval_ns;	      /* the part of that time that they cover */

	/* status */
	int64_t ended_ns; /* when a process or group was found with no QP left; else 0 */
	bool is_final;	  /* it has ended, and its counters were read after that */
	bool lacks_past;  /* its QPs may have seen more than its totals, before the first tick */
	bool is_recorded; /* it is of the past, so no command can change it */
	bool hides_links; /* other network namespaces may have devices that were not read */
	int64_t age_ns;	  /* of its oldest part, if one was not read in this tick; else 0 */
	int64_t span_ns;  /* the longest that a delta covers, if well over the interval; else 0 */
	/* The first of its parts that failed, or else the first that is late; or NULL. */
	const struct part_status *trouble;

	/* Only in rows of totals. */
	bool is_total;
	bool is_incomplete;  /* private: ask row_is_incomplete() */
	bool is_running;     /* a process or group that still had QPs at the last tick */
	bool partly_counted; /* some of its QPs had no counter of its own at some time */
	/* From the tick before the first that showed such QPs, to the one after the last. */
	int64_t uncounted_from_ns, uncounted_to_ns;
	size_t folded;		      /* if it stands for several processes or groups, how many */
	struct congestion congestion; /* of its whole link, for as long as the row was there */
	const struct chart *chart;    /* of a link, in totals by name */
};

typedef VEC(struct row) row_list;

/* The parts that a view must demand for whole rows. BY_PEER also needs `with_peers`. */
unsigned int rows_parts(enum grouping by);
/* The status of such a part that is late and has never been read, so that rows may be missing. */
const struct part_status *rows_unanswered(const struct sampled_link *link, enum grouping by);
/*
 * Replaces the list's contents, in the order of the links. Those that have left are included. There
 * are groups only of the sample's `groupings`.
 */
void rows_group(const struct sample *sample, enum grouping by, row_list *rows);

/* The parts in the order that their counters are printed: the driver's come first. */
static inline enum part_id part_to_print(size_t place)
{
	return place == PART_PORT ? PART_DRIVER : place == PART_DRIVER ? PART_PORT : place;
}

/* Does nothing for a set that was never read. */
void row_add_set(struct row *row, const struct counter_set *set);
/* NULL if the row has no counters of that part. A QP counter's or an account's is PART_COUNTERS. */
const struct counter_set *row_set(const struct row *row, enum part_id part);

/* Whether the row has this counter of one of its sets: a QP counter lists some that stay 0. */
static inline bool row_has(const struct row *row, const struct counter_set *set, size_t i)
{
	return set->at[i].sampled &&
	       (row->by == BY_LINK || !(set->info[i]->flags & COUNTER_PORT_ONLY));
}

/* Bytes or packets under the same name on every vendor. Not `sampled` if the row has none. */
struct counter_stats row_throughput(const struct row *row, enum counter_role role);
/*
 * All its faults of CLASS_RETRY or CLASS_ERROR as one counter, without flushes and routine events.
 * It has a delta and a total if any of them has, and is `lost` if there may be more.
 */
struct counter_stats row_faults(const struct row *row, enum counter_class class);
/* Whether it has figures. An account with no counter has none, unless it had one until now. */
bool row_is_counted(const struct row *row);
/* Whether a delta of this tick that is known may still lack something. */
bool row_is_partial(const struct row *row);
/* Whether its link has left, or a part of it failed, was late or was put off in this tick. */
bool row_is_unread(const struct row *row);
/* Whether one of its counters lacks something, or it is an account that never had any. */
bool row_lacks_counts(const struct row *row);
/* Whether a sum may lack something: a part was unread, a counter reset, or a QP not counted. */
bool row_is_incomplete(const struct row *row);

#endif
