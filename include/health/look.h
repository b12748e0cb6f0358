/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What happened during a look, as far as the rules need it. It is fed every tick, and outlasts the
 * sample's links: a link that returns after a reboot or a driver's reload continues its history.
 */
#ifndef LOOK_H
#define LOOK_H

#include "health/growth.h"
#include "health/own.h"

/* For how much of the look one part of a link was read. */
struct coverage {
	uint64_t readings;
	struct stat_error *error; /* the first failure, or the first long silence of the state */
	struct occurrence errors;
	struct occurrence silences;   /* of another part */
	struct stat_error *oversized; /* a QP counter was too large to be listed */
	bool starts_late;	      /* it was put off at first */
	int64_t unread_ns; /* the first of the latest ticks that did not read it; else 0 */

	/* private */
	int64_t late_ns; /* the first of the latest ticks for which it was late */
	bool was_absent; /* the link had no such part at some time, as while a pod has its netdev */
};

struct link_history {
	struct link link;		/* under its latest name */
	const struct sampled_link *now; /* NULL once it has left */
	struct device_info identity;
	struct link_changes changes;
	bool port_is_named; /* the user gave its port's number; the look's caller sets this */
	bool was_active;
	int64_t came_up_ns;	   /* if it was down when the look began, and then active; else 0 */
	int64_t appeared_ns;	   /* if the look began without it; else 0 */
	bool has_no_baseline;	   /* the earlier check that this one resumes did not have it */
	bool has_successor;	   /* a link that may be other hardware has its name now */
	struct occurrence outages; /* it went down, and stayed so until a reboot */
	struct occurrence removals, renames; /* the latter to a name that is not selected */
	struct occurrence moves;	     /* to a network namespace that is not read */
	bool has_moved;			     /* to any other network namespace */

	struct pcie_hop slow_hop; /* the first that was below its best; else zeros */
	struct link_rate rate;	  /* the latest */
	struct bond_member lost_member;
	struct occurrence member_losses; /* the ticks in which the bond lacked one */

	struct coverage coverage[PART_COUNT];
	struct growth_set growth[PART_COUNT]; /* of the parts that have counters */
	struct own_coverage own;	      /* if the sample has a filter */

	/* private */
	uint64_t serial;
	bool began_down;
};

struct look {
	/* Set these, and leave the rest 0. */
	const threshold_list *thresholds;
	/* A recorded first tick is an earlier check's last, so only what changed since counts. */
	bool resumes;
	bool picks_namespaces; /* so a link that appears may have come from another */

	VEC(struct link_history *) links;
	uint64_t ticks;
	int64_t from_ns, to_ns; /* the first tick and the last, since 1970 */
	int64_t watched_ns;	/* the time between ticks, without gaps */
	/* How far from an end of a recorded range the nearest reading may be; 0 if it is live. */
	int64_t leeway_ns;
	bool has_past; /* some tick was recorded, so that findings need their times */
	struct occurrence gaps, reboots;
	error_list unmatched; /* the patterns that selected no link at the start, and unread
				 namespaces */
	bool is_partial;      /* other network namespaces may have devices that it cannot see */
	struct stat_error list_error;

	/* private */
	bool was_recorded;
};

void look_take(struct look *look, const struct sample *sample);
/* Call it after the last tick. */
void look_end(struct look *look);
void look_free(struct look *look);

/* With a filter, only the links are judged that were named or may have had a selected QP. */
static inline bool look_concerns(const struct sample *sample, const struct link_history *link)
{
	return !sample->filter || link->link.named || link->own.had_qps || !link->own.was_listed;
}

/* NULL if the link's bond has no such member. */
const struct bond_member *bond_member_named(const struct link_rate *rate, const char *name);

#endif
