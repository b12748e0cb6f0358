/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What clients ask of a follower, as bind/followers.h describes it. A client is a number other than
 * 0, and holds the change lock.
 */
#ifndef FOLLOW_REQUESTS_H
#define FOLLOW_REQUESTS_H

#include "follow/followed.h"

int follow_split(struct followed *device, uint64_t client, uint64_t kept, const id_list *lqpns,
		 uint32_t *cntn, struct stat_error *err);
int follow_release(struct followed *device, const id_list *lqpns, struct stat_error *err);
int follow_vacate(struct followed *device, uint32_t port, struct stat_error *err);
/* Needs no lock: the client has gone, and a later step moves back what it had split off. */
void follow_drop_client(struct followed *device, uint64_t client);

/* Whether temporary counters are left whose clients have gone, and moving their QPs back. */
bool splits_are_due(const struct followed *device);
void splits_rejoin(struct followed *device);

#endif
