/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A call that may block for long and cannot be interrupted, made by a thread of its own. */
#ifndef BACKGROUND_H
#define BACKGROUND_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "base/util.h"

/* The first member of a structure that holds the call's input and output. */
struct background {
	void (*run)(struct background *call);
	void (*free)(struct background *call);
	/* Started, and not yet seen to end. Until then only its thread may touch the rest. */
	bool is_pending;

	/* private */
	sem_t ended;
	atomic_bool one_has_left; /* the thread or the caller, so the other may free it */
};

/* Starts a call that is not pending. At the limit on threads it is made at once instead. */
void background_start(struct background *call);
/* Waits at most this long. Returns whether the call is over. */
bool background_wait(struct background *call, int64_t ns);
/* Frees the call, now or when it ends. */
void background_drop(struct background *call);

/* pthread_create(), with every signal blocked in the new thread. Returns whether that worked. */
bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context);

#endif
