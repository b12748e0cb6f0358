/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A reading: one device at one moment, as plain data. Sources make readings and the sample follows
 * them. Each part carries its status, which is the only way that a failure reaches a view.
 */
#ifndef READING_H
#define READING_H

#include "base/stat_error.h"
#include "model/facts.h"
#include "model/owner.h"

/* A link's own counters, and its state. */
#define PARTS_OF_LINK                                                         \
	(PART_BIT(PART_STATE) | PART_BIT(PART_PORT) | PART_BIT(PART_DRIVER) | \
	 PART_BIT(PART_NETDEV) | PART_BIT(PART_DEVICE))

enum part_state {
	PART_SKIPPED, /* nobody asked for it */
	PART_READ,
	PART_DEFERRED,	  /* put off, to keep the budget or because a QP counter ended meanwhile */
	PART_LATE,	  /* the device is too slow to have answered by now */
	PART_UNSUPPORTED, /* the link has no such thing */
	PART_FAILED,
};

/* How a link's QPs get counters, and which optional counters are on. */
struct settings {
	struct qp_mode mode;
	statistic_list statistics;
	uint64_t lifespan_ms; /* for how long the kernel caches the hw_counters files */
	bool has_mode, has_lifespan;
	bool can_bind;	  /* as far as is known without trying */
	bool is_followed; /* "qp follow" counts every process on the link */
};

/*
 * It owns what it points to, and all zeros is a skipped part. One that failed or was deferred may
 * still hold what could be read.
 */
struct part {
	enum part_state state;
	/* If it failed or is late. With EMSGSIZE, only the oversized counters are missing. */
	struct stat_error *error;
	int64_t began_ns, ended_ns; /* the values are from between these; 0 if it holds none */

	struct port_state port_state;
	struct value *facts; /* FACT_COUNT of them, of which it may have its own; or NULL */
	bond_member_list members;
	struct settings settings;
	pcie_path hops;
	struct values values;
	counter_list counters;	 /* sorted by id */
	bool counters_unchanged; /* of the driver's: not listed again, since no value has moved */
	struct qp_table qps;
};

struct link_reading {
	struct link link;
	struct part part[PART_COUNT];
};

struct reading {
	VEC(struct link_reading) links; /* the device's selected ones, sorted by port */
	bool renamed_away; /* its new name is not selected, so this is its last; it has no parts */
	bool moved_away;   /* with the above: not renamed, but in a namespace that is not read */
};

/* Where readings come from. Device indexes, pids and times mean something only within one. */
struct origin {
	char host[65];
	char boot[37];
	char kernel[65]; /* its release */
	uint64_t netns;
	uint64_t core; /* changes when ib_core is loaded again, which numbers the devices afresh */
	/* Devices are exclusive to their network namespaces, and only the host's was read. */
	bool is_partial;
};

/* The readings of all selected devices at one moment. A device that is missing was removed. */
struct tick {
	struct origin origin;
	int64_t time_ns, wall_ns; /* when it began: monotonic, and since 1970 */
	bool is_recorded;
	/* Of a recording: its interval then, and whether ticks are missing before this one. */
	int64_t recorded_interval_ns;
	bool after_gap;
	VEC(struct reading) readings; /* sorted by device index */
	struct stat_error list_error; /* why the devices cannot be listed, if its cause is not 0 */
	error_list unmatched;	      /* the patterns that select no link */
};

/* Sets the state, and replaces the error with a copy of `err`, which may be NULL. */
void part_set(struct part *part, enum part_state state, const struct stat_error *err);
/* A text must come from fact_text(). */
void part_set_fact(struct part *part, enum fact_id id, struct value value);
/* An empty text makes it unknown. */
void part_set_text(struct part *part, enum fact_id id, const char *text);
struct value part_fact(const struct part *part, enum fact_id id);
/* Appends an item to a fact that is a list, unless it has it or is full. */
void part_list_fact(struct part *part, enum fact_id id, const char *item);
/*
 * Brings a link's facts up to date with one part of its reading. A part that was put off changes
 * none, and one that failed makes its own unknown. Call it before taking anything out of the part.
 */
void facts_update(struct value facts[FACT_COUNT], enum part_id id, const struct part *part);
/* These leave all zeros. */
void part_free(struct part *part);
void reading_free(struct reading *reading);
void tick_free(struct tick *tick);

#endif
