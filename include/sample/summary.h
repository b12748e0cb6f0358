/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sums over a whole recording. The sample starts a link afresh after a reboot or a driver reload,
 * and forgets what has ended. Here a link is its host and its name, so its sums go on.
 */
#ifndef SUMMARY_H
#define SUMMARY_H

#include "sample/chart.h"
#include "sample/rows.h"

#define account summary_account

/* Beyond this many, the ended processes with the fewest faults share one account on each link. */
#define SUMMARY_PROCESSES_MAX 8192
/* An account lists this many peers, and this many members. */
#define ACCOUNT_LIST_MAX 4096
#define ACCOUNT_SETS 5

/* The sums of one of a row's meters. */
struct sum_set {
	const struct schema *schema; /* all names that the meter has had */
	struct sum *at;
	const struct schema *source; /* the names that it has now, */
	size_t *place;		     /* and where each is in `schema`; NULL if they are the same */
	bool settled;		     /* another quiet tick would change nothing */
};

/* One link, or one process or group on one link. */
struct account {
	char host[sizeof(((struct origin *)0)->host)];
	struct link link;
	enum presence presence; /* of the link, at the end */
	int64_t from_ns, to_ns; /* its first and its last tick, since 1970 */
	int64_t followed_ns;	/* the time in between that the sums cover */
	bool incomplete;	/* the sums may lack something */

	/* Of a link. */
	bool has_state;
	struct port_state state; /* at the end */
	uint64_t speed;		 /* likewise; 0 unless it is active */
	struct chart *chart;

	/* Of a process or a group. */
	struct group group; /* all zeros for a process */
	struct owner owner;
	struct workload workload;
	owner_list sharers;  /* or the first members of a group */
	peer_list peers;     /* of a process: the first that its QPs have had, sorted */
	bool is_final;	     /* it has ended, and its counters were read after that */
	bool is_running;     /* it still had QPs at the last tick */
	bool partly_counted; /* some of its QPs had no counter of its own at some time */
	/* From the tick before the first that showed this, to the one after the last. */
	int64_t uncounted_from_ns, uncounted_to_ns;
	size_t folded; /* if it stands for several processes, how many */

	/* private */
	uint64_t life;	 /* tells equal pids of two boots apart, and shared accounts */
	uint64_t serial; /* of the row that it follows */
	uint64_t tick;	 /* the last that had this row */
	bool in_trouble, is_uncounted; /* in that tick */
	double faults;
	struct sum_set sets[ACCOUNT_SETS];
};

struct summary {
	/* Set these, and leave the rest 0. */
	enum grouping by; /* any but BY_COUNTER */
	bool whole_lives; /* what a counter held at the first tick is missing from its account */
	int64_t from_ns;  /* 0, or the start of a range that the ticks fall short of */

	VEC(struct account *) accounts;
	char host[sizeof(((struct origin *)0)->host)]; /* of the first tick */
	int64_t to_ns;				       /* the last tick */
	int64_t length_ns; /* of the charts. A clock that is set back does not shorten them */

	/* private */
	uint64_t boots;
	row_list rows;
};

/* Call it after each tick. */
void summary_follow(struct summary *summary, const struct sample *sample);
/* After the last tick. `to_ns` is 0, or the end of a range that the ticks fall short of. */
void summary_finish(struct summary *summary, const struct sample *sample, int64_t to_ns);
/* After summary_finish(): makes the summary span just the time of its accounts, if it has any. */
void summary_trim(struct summary *summary);
void summary_free(struct summary *summary);

/* An account as a row whose deltas and rates cover the whole time. It must not be copied. */
struct account_row {
	struct row row;
	struct sampled_link link;
};

void account_row_open(struct account_row *view, const struct account *account, enum grouping by);
void account_row_close(struct account_row *view);

#endif
