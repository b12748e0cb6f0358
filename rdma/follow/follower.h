/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A follower: a worker for each of the selected devices, as they come and go. */
#ifndef FOLLOWER_H
#define FOLLOWER_H

#include "cli/request.h"
#include "worker.h"

struct follower {
	const struct follow_setup *setup;
	uint64_t id; /* the time of its start */
	struct host host;
	VEC(struct follow_worker *) workers;
	uint64_t core;	    /* the instance of ib_core that numbered their devices */
	bool lacks_threads; /* it has said so */
};

/* All but whose QPs to follow, and how to warn. */
struct follow_setup follow_setup_of(const struct request *request);

/* Returns false, with the reasons in `problems`, if it cannot follow what was asked for. */
bool follower_start(struct follower *follower, const struct follow_setup *setup,
		    error_list *problems);
/*
 * Follows until `stop_fd` is readable or, if that is -1, until a stop has been requested. Then it
 * takes down all that it has set up.
 */
void follower_run(struct follower *follower, int stop_fd, error_list *problems);

#endif
