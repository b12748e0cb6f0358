/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread that follows one device. Waiting for firmware cannot be interrupted, so each has one. */
#ifndef FOLLOW_WORKER_H
#define FOLLOW_WORKER_H

#include <pthread.h>
#include <stdatomic.h>

#include "follow/setup.h"

struct follow_worker {
	link_list links;    /* as they were selected at its start; they never change */
	struct link latest; /* only the thread that started it writes this */
	bool is_stopping, is_slow;
	_Atomic int64_t busy_ns; /* since when it has been in one step or request; else 0 */
	atomic_bool has_begun;	 /* it has looked at the device once */
	atomic_bool is_following, has_ended;

	/* private */
	const struct follow_setup *setup;
	uint64_t follower, core;
	pthread_t thread;
	int stop_fd;
	pthread_mutex_t mutex; /* of `latest` */
	struct stat_error result;
};

/* `core` is the instance of ib_core that numbered the links. NULL on failure. */
struct follow_worker *worker_start(const struct follow_setup *setup, uint64_t follower,
				   uint64_t core, const link_list *links, struct stat_error *err);
/* Tells it one of the device's links, as it has just been listed. */
void worker_rename(struct follow_worker *worker, const struct link *latest);
/* Makes it take down what it has set up, and does not wait for that. */
void worker_stop(struct follow_worker *worker);
/* Waits for its end, and frees it. Fails as follow_close() does. */
int worker_join(struct follow_worker *worker, struct stat_error *err);

#endif
