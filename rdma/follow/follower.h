/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A follower: the selected devices as they come and go, polled by one thread. */
#ifndef FOLLOWER_H
#define FOLLOWER_H

#include "cli/request.h"
#include "clients.h"

struct follower {
	const struct follow_setup *setup;
	uint64_t id; /* the time of its start */
	struct host host;
	struct lending lending;
	live_devices devices;
	uint64_t core;	 /* the instance of ib_core that numbered them */
	int64_t list_ns; /* when the devices are next listed */
};

/* The request's limits, or the usual ones. */
struct follow_limits follow_limits_of(const struct request *request);

/*
 * Returns false, with the reasons in `problems`, if it cannot follow what was asked for. It stops
 * once `stop_fd` is readable or, if that is -1, once a stop has been requested.
 */
bool follower_start(struct follower *follower, const struct follow_setup *setup, int stop_fd,
		    error_list *problems);
/* Follows until it is stopped, and then takes down all that it has set up. */
void follower_run(struct follower *follower, error_list *problems);

#endif
