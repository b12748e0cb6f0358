/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the stretches of a history in which something was wrong, or nothing can be known. */
#ifndef EPISODES_H
#define EPISODES_H

#include "health/thresholds.h"
#include "sample/rows.h"

/* Episodes of one kind on one link become one if they are this close. */
#define EPISODES_CLOSE_NS (60 * NS_PER_S)
/* When there are more than this many, that distance is doubled. */
#define EPISODES_MAX 2048
#define EPISODE_SHARES_MAX 16
/* What the ticks should have. */
#define EPISODES_PARTS \
	(PARTS_OF_LINK | PART_BIT(PART_SPEED) | PART_BIT(PART_PCIE) | PART_BIT(PART_COUNTERS))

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
	EPISODE_GROWTH, /* of a counter, faster than its threshold */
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
	uint64_t times;	   /* how many separate stretches it stands for */
	int64_t lasted_ns; /* from the first tick that showed a state to the next that did not */

	/* EPISODE_GROWTH and EPISODE_SATURATED. The name is a schema's, so it is never freed. */
	const char *counter;
	const struct counter_info *info;
	uint64_t amount;
	bool at_least;			  /* the counter was reset or saturated meanwhile */
	bool of_qps;			  /* QP counters can tell whose it was */
	double peak_rate;		  /* a second, between two readings */
	VEC(struct episode_share) shares; /* the largest, in falling order */

	uint64_t former_speed, speed; /* EPISODE_SLOWER, with the lowest, and EPISODE_FASTER */
	struct port_state state;      /* EPISODE_DOWN; all zeros if no tick saw it down */
	enum part_id part;	      /* EPISODE_UNREAD */
	char *error;		      /* EPISODE_UNREAD and EPISODE_UNLISTED; may be NULL */

	/* private */
	uint64_t tick;	   /* the last that showed it */
	int64_t seen_ns;   /* that tick's time */
	uint64_t drops[2]; /* as the port's and as the netdev's counter have them */
	bool excused;	   /* so far it is a link's usual start after a reboot */
};

typedef VEC(struct episode) episode_list;

struct episodes {
	/* Set these, and leave the rest 0. */
	const threshold_list *thresholds;
	bool links_named; /* so that one that is never up is a fault */

	episode_list list; /* after episodes_finish(), all of them, sorted by their start */
	int64_t close_ns;  /* how far apart merged episodes may be */

	/* private */
	episode_list recent;
	VEC(struct episode_subject) subjects;
	row_list rows;
	size_t room;
	const struct sample *sample;
	int64_t before_ns, reboot_ns; /* the tick before, and the first after the last reboot */
	bool has_news;
};

/* Call it after each tick. Returns whether an episode began, or began again, in that tick. */
bool episodes_follow(struct episodes *episodes, const struct sample *sample);
/* Says that nothing was recorded of this host between two times before or after the ticks. */
void episodes_add_gap(struct episodes *episodes, const char *host, int64_t from_ns, int64_t to_ns);
void episodes_finish(struct episodes *episodes);
void episodes_free(struct episodes *episodes);

static inline bool episode_is_of_host(const struct episode *episode)
{
	return episode->kind < EPISODE_REMOVED;
}

/* The part of a growth that no single owner is known to have caused. */
uint64_t episode_unowned(const struct episode *episode);

#endif
