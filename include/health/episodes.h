/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the stretches of a history in which something was wrong, or nothing can be known. */
#ifndef EPISODES_H
#define EPISODES_H

#include "health/changes.h"
#include "health/thresholds.h"
#include "sample/rows.h"

/* Episodes of one kind on one link become one if they are this close. */
#define EPISODES_CLOSE_NS (60 * NS_PER_S)
/* When there are more than this many, that distance is doubled. */
#define EPISODES_MAX 2048
#define EPISODE_SHARES_MAX 16
/* The states above it are those of a cabled port. */
#define EPISODE_STATE_DOWN 1
/* What the ticks should have. */
#define EPISODES_PARTS                                                                          \
	(PARTS_OF_LINK | PART_BIT(PART_SPEED) | PART_BIT(PART_IDENTITY) | PART_BIT(PART_PCIE) | \
	 PART_BIT(PART_COUNTERS))

enum episode_kind {
	/* Of the host. */
	EPISODE_REBOOT,
	EPISODE_GAP,
	EPISODE_CLOCK_STEP,
	EPISODE_UNLISTED, /* the devices could not be listed */
	/* Of a link. */
	EPISODE_REMOVED,
	EPISODE_DOWN,
	EPISODE_SLOWER,
	EPISODE_FASTER,
	EPISODE_SLOW_RAIL, /* slower than most of its siblings */
	EPISODE_BOND,	   /* a member is down or has left */
	EPISODE_PCIE,	   /* a hop trained below its best */
	EPISODE_GROWTH,	   /* of a counter, faster than its threshold */
	EPISODE_RESET,
	EPISODE_SATURATED,
	EPISODE_UNREAD,
	EPISODE_KINDS,
};

/* What one owner's QP counters saw of a growth. */
struct episode_share {
	struct owner owner;
	struct workload workload;
	uint64_t amount;
	struct group group; /* of the episodes' grouping, if that has groups */
};

struct episode {
	enum episode_kind kind;
	enum health health;
	char host[sizeof(((struct origin *)0)->host)];
	struct link link; /* all zeros if it concerns the host */
	size_t subject;	  /* a number for that link or host */
	/* Since 1970: the last tick before it, and the first after it. It lies between them. */
	int64_t start_ns, end_ns;
	bool ongoing;	   /* it was not over at the last tick */
	bool in_gap;	   /* it may have happened while nothing was recorded */
	uint64_t times;	   /* how many separate occurrences it stands for */
	int64_t lasted_ns; /* from the first tick that showed a state to the next that did not */

	/* EPISODE_GROWTH and EPISODE_SATURATED. The name is a schema's, so it is never freed. */
	const char *counter;
	const struct counter_info *info;
	uint64_t amount;
	uint64_t filtered_out;		  /* of that, what owners saw whom the filter leaves out */
	uint64_t selected;		  /* and what single owners saw whom it lets through */
	bool at_least;			  /* the counter was reset or saturated meanwhile */
	bool of_qps;			  /* QP counters can tell whose it was */
	double peak_rate;		  /* a second, in its worst stretch */
	VEC(struct episode_share) shares; /* the largest, in falling order */

	uint64_t former_speed,
		speed;		 /* of the three kinds of speed; the former may be the siblings' */
	struct port_state state; /* EPISODE_DOWN; all zeros if no tick saw it down */
	bool was_up;		 /* EPISODE_DOWN: before it */
	enum part_id part;	 /* EPISODE_UNREAD */
	char *detail;		 /* an error, a bond's member or a PCIe hop; may be NULL */

	/* private */
	uint64_t tick;	   /* the last that showed it */
	int64_t seen_ns;   /* that tick's time; of a stretch, its start on the monotonic clock */
	uint64_t drops[2]; /* as the port's and as the netdev's counter have them */
	bool is_news;	   /* it began in this tick */
	bool excused;	   /* so far it is a link's usual start after a reboot, or was a move */
};

typedef VEC(struct episode) episode_list;

struct episodes {
	/* Set these, and leave the rest 0. */
	const threshold_list *thresholds;
	bool links_named; /* so that one that is never up is a fault */
	enum grouping by;

	episode_list list; /* after episodes_finish(), all of them, sorted by their start */
	int64_t close_ns;  /* how far apart merged episodes may be */

	/* private */
	episode_list recent;
	episode_list stretches; /* growth that is not judged yet */
	VEC(struct episode_subject) subjects;
	row_list rows;
	size_t room;
	bool ranks_changed; /* in this tick, which links are siblings or how fast one is */
	const struct sample *sample;
	int64_t before_time_ns;	      /* the tick before, on the monotonic clock */
	int64_t before_ns, reboot_ns; /* the tick before, and the first after the last reboot */
};

/*
 * Call it after each tick. Returns the gravest episode that began, or began again, in that tick, or
 * NULL. It is good until the next call.
 */
const struct episode *episodes_follow(struct episodes *episodes, const struct sample *sample);
/* Says that nothing was recorded of this host between two times before or after the ticks. */
void episodes_add_gap(struct episodes *episodes, const char *host, int64_t from_ns, int64_t to_ns);
void episodes_finish(struct episodes *episodes);
/* What became of a link's state and speed over all ticks. NULL if it was never seen. */
const struct link_changes *episodes_changes(const struct episodes *episodes, const char *host,
					    const struct link *link);
void episodes_free(struct episodes *episodes);

static inline bool episode_is_of_host(const struct episode *episode)
{
	return episode->kind < EPISODE_REMOVED;
}

/* Whether a link went down and came back. */
static inline bool episode_is_flap(const struct episode *episode)
{
	return episode->kind == EPISODE_DOWN && episode->was_up &&
	       (!episode->ongoing || episode->times > 1);
}

/* Higher is graver. What cannot be known ranks with a warning. */
static inline int episode_gravity(const struct episode *episode)
{
	return episode->health == HEALTH_UNKNOWN ? HEALTH_WARNING : (int)episode->health;
}

/* The part of a growth that no single owner is known to have caused. */
uint64_t episode_unowned(const struct episode *episode);

#endif
