/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One link's search for the QPs whose errors grow. In each round it gives groups of QPs counters,
 * watches those, and takes them down again. The caller does the waiting.
 */
#ifndef SEARCH_H
#define SEARCH_H

#include "bind/followers.h"
#include "locate/candidates.h"
#include "locate/own_counters.h"

/* What one of the watched names did on the whole link. */
struct name_growth {
	uint64_t grown;
	int64_t watched_ns;   /* the time in which it grew by `grown` */
	uint64_t first_total; /* in the first round, when every visible QP had a counter */
	uint64_t unexplained; /* the part of `first_total` that no QP counter had */
	bool is_balanced;     /* `first_total` and `unexplained` are known */
};

/* Why no QP was bound. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_AUTO_MODE,
	OBSTACLE_KERNEL, /* unbinding them again would be a risk */
};

struct search {
	/* in, with the watch's own */
	struct port_watch watch;
	size_t max_counters; /* or 0 for the usual number */
	bool is_unsafe;	     /* it binds QPs on any kernel */
	size_t sharers;	     /* the searches on this device that have yet to take counter ids */
	/* out */
	struct candidates candidates;
	struct name_growth *growths; /* for each name */
	size_t not_ready; /* QPs that had no counter in the first round, for not being in RTS */
	size_t refused;	  /* QPs that the driver would not bind in the first round */
	enum obstacle obstacle;
	id_list foreign;    /* other people's counters that grew, and have several QPs */
	size_t qps, groups; /* of this round */
	/* private */
	bool is_read_only;
	int64_t began_ns, measured_ns;
	struct own_counters own;
	struct followers followers;
	bool is_set_up;
};

/* Gives -EOPNOTSUPP if the driver has no statistics. */
int search_open(struct host *host, struct search *search, struct stat_error *err);
/* A read-only pass changes nothing, and is no round. */
int search_begin(struct host *host, struct search *search, bool is_read_only,
		 struct stat_error *err);
int search_measure(struct host *host, struct search *search, struct stat_error *err);
/* Whether the errors that are being followed have shown since search_begin(). */
bool search_has_news(const struct search *search);
/* Draws the conclusions from the last search_measure(). */
int search_conclude(struct host *host, struct search *search, struct stat_error *err);
/* Must follow every search_begin(), whatever has failed. No signal stops it. */
int search_release(struct host *host, struct search *search, struct stat_error *err);
/* After the last round: makes the shares of all rounds agree, and sorts the suspects by them. */
void search_finish(struct search *search);
void search_free(struct search *search);

#endif
