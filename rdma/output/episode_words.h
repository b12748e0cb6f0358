/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An episode in words, and whom it concerns. The words may hold a recording's text unescaped. */
#ifndef EPISODE_WORDS_H
#define EPISODE_WORDS_H

#include "health/episodes.h"
#include "sample/summary.h"

/* A stable name for scripts, such as "link-down". */
const char *episode_rule(const struct episode *episode);
/* What happened; and the same with what else is known once the episodes are finished. */
struct phrase episode_headline(const struct episode *episode);
struct phrase episode_problem(const struct episode *episode);
/* Whose a growth was: "in pid 7 (train, job 12) +40". Empty where nobody could be named. */
struct phrase episode_owners(const struct episode *episode);
/* Each is NULL where it would be a guess. */
const char *episode_cause(const struct episode *episode);
const char *episode_next(const struct episode *episode);

/*
 * Whether it happened on the account's link or host. For a process: whether it has a share, or was
 * there for something that may have hit it. That does not say that the process caused it.
 */
bool episode_concerns(const struct episode *episode, const struct account *account,
		      enum grouping by);

/* "45s", "3m20s", "2d5h" */
struct phrase duration_phrase(int64_t ns);

/* The pod's name, or the start of its UID. */
struct phrase short_pod_name(const struct workload *workload);

#endif
