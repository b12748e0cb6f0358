/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files that find episodes share among themselves. */
#ifndef EPISODES_PRIVATE_H
#define EPISODES_PRIVATE_H

#include "health/episodes.h"
#include "health/growth.h"

/* Ticks jitter, so a stretch that is this nearly whole does not wait for one more. */
#define STRETCH_ENOUGH_NS (STRETCH_NS * 9 / 10)

/* A link by its host and name, so that it stays the same through reboots. Port 0 is a host. */
struct episode_subject {
	char host[sizeof(((struct origin *)0)->host)];
	struct link link;
	uint64_t tick;		 /* the last in which it was there */
	int64_t first_ns;	 /* the first */
	struct port_state state; /* as last known; all zeros before that */
	bool was_up, is_starting, is_renamed, is_vf;
	uint64_t speed, best_speed; /* while it was up */
	uint64_t siblings_speed;    /* if most are faster */
	struct link_rate bond;	    /* as it last was with the most members */
	struct link_changes changes;
};

void episode_free(struct episode *episode);
/* Episodes that compare equal may be merged. */
int episode_kind_compare(const struct episode *a, const struct episode *b);
struct episode *episode_open(struct episodes *episodes, struct episode episode);
/* The episode that this tick belongs to. `key` has its kind, subject, and counter or part. */
struct episode *episode_now(struct episodes *episodes, const struct episode *key);
/* Notes that this tick shows it, which begins a stretch unless the tick before did too. */
struct episode *episode_note(struct episodes *episodes, const struct episode *key,
			     enum health health);
/* The same for a state, which lasts until a tick no longer shows it. */
struct episode *episode_note_state(struct episodes *episodes, const struct episode *key,
				   enum health health);
/* The smallest share makes room for a larger one, so a share may be too low but never too high. */
void episode_add_share(struct episode *episode, const struct episode_share *share);
/* Takes over what `later` holds. */
void episode_merge(struct episode *episode, struct episode *later);
uint64_t episode_sum_of_shares(const struct episode *episode);
/* Ends the states that this tick did not show, and puts away the episodes that are long over. */
void episodes_settle(struct episodes *episodes);
/* Puts all into the list, with their final amounts and in the order of time. */
void episodes_settle_all(struct episodes *episodes);

void episodes_follow_counter(struct episodes *episodes, size_t place,
			     const struct sampled_link *link, const struct meter *meter, size_t i);
/*
 * A link and its QP counters are read at different moments, so either may show a growth first. An
 * owner is charged with what its own counters saw, and never with the link's growth.
 */
void episodes_follow_qp_counter(struct episodes *episodes, size_t place,
				const struct sampled_counter *counter);
/* As "check" does, growth is judged in stretches of a few seconds. `time_ns` is where they end. */
void episodes_judge_stretches(struct episodes *episodes, int64_t time_ns, int64_t least_ns);

static inline enum health episodes_gravity_of_loss(const struct episodes *episodes)
{
	return episodes->links_named ? HEALTH_CRITICAL : HEALTH_WARNING;
}

#endif
