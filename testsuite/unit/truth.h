/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What really happened in a generated history, and the audit of reported figures against it. */
#ifndef TRUTH_H
#define TRUTH_H

#include "sample/rows.h"

#define TICKS 40

/* The counters of a generated link: the driver's, the standard ones and the netdev's. */
enum name {
	WRITE_REQUESTS,
	OUT_OF_BUFFER,
	SEQUENCE_ERRORS,
	TIMEOUTS, /* at the pace of a QP that is stuck, and never in bursts */
	CNP_SENT, /* the only one of the driver's that QP counters do not count */
	RECEIVED_DATA,
	SYMBOL_ERRORS,
	DISCARDS,
	PAUSE_3,
	PAUSE_4,
	NAME_COUNT,
};

extern const char *const counter_names[NAME_COUNT];

/*
 * A link, one life of a QP counter, or a process on one link while it is in one job. A process's
 * events are those that happened while a counter was its alone. What is indexed by tick is about
 * the time between that tick and the one before.
 */
struct subject {
	enum grouping by;
	uint32_t dev;
	uint32_t id; /* the counter's, or the pid */
	uint64_t start;
	uint32_t job;

	uint64_t events[TICKS][NAME_COUNT];
	bool present[TICKS];
	/* A history with fewer events gives the very same readings, so that one is reported. */
	bool hidden[TICKS];
	uint32_t name[TICKS];  /* of a link: the number that its name ends in */
	bool restarted[TICKS]; /* of a link: it got a name, a netdev or netdev counter names */

	size_t audited[NAME_COUNT]; /* the tick of the last delta that was reported */
};

struct truth {
	uint64_t seed;
	VEC(struct subject *) subjects;
};

/* How many figures above 0 were due, and how many of them were reported exactly. */
struct score {
	size_t due, exact;
};

/* NAME_COUNT for a name that is none of these. */
enum name name_of(const char *text);

/* These fail the test unless there is such a subject at that tick. */
struct subject *truth_link_named(const struct truth *truth, const char *name, size_t tick);
struct subject *truth_find(const struct truth *truth, enum grouping by, uint32_t dev, uint32_t id,
			   size_t tick);
/* Whose events a row that was read at this tick may hold; NULL for a process that had none. */
struct subject *truth_of_row(const struct truth *truth, const struct row *row, size_t tick);

/* Both are about the time after tick `from`, up to tick `to`. */
uint64_t subject_events(const struct subject *subject, enum name name, size_t from, size_t to);
bool subject_is_hidden(const struct subject *subject, size_t from, size_t to);

/* Fails the test if `reported` exceeds `real`, or claims to be exact and is not. */
void audit(const struct truth *truth, const struct subject *subject, enum name name, size_t tick,
	   uint64_t reported, uint64_t real, bool exact, struct score *score);
/* Audits a delta, which may cover the time since the last one. Call it in the order of time. */
void audit_delta(const struct truth *truth, struct subject *subject, enum name name, size_t tick,
		 uint64_t delta, bool exact, struct score *score);
/* Fails the test unless many figures were due, and this many in a hundred were exact. */
void assert_score(const char *what, const struct score *score, size_t percent);

#endif
