// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/background.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"

#define STACK_BYTES (512U << 10)

bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
	pthread_attr_t attributes;
	sigset_t all, usual;
	bool started;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	started = !pthread_create(thread, &attributes, run, context);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	pthread_attr_destroy(&attributes);
	return started;
}

static void *run_call(void *context)
{
	struct background *call = context;

	call->run(call);
	if (atomic_exchange(&call->one_has_left, true))
		call->free(call);
	else
		sem_post(&call->ended);
	return NULL;
}

void background_start(struct background *call)
{
	pthread_t thread;

	call->one_has_left = false;
	sem_init(&call->ended, 0, 0);
	call->is_pending = thread_start(&thread, run_call, call);
	if (call->is_pending)
		pthread_detach(thread);
	else
		call->run(call);
}

bool background_wait(struct background *call, int64_t ns)
{
	const int64_t deadline_ns = realtime_ns() + ns;
	const struct timespec deadline = { deadline_ns / NS_PER_S, deadline_ns % NS_PER_S };

	if (call->is_pending)
		call->is_pending = TEMP_FAILURE_RETRY(sem_timedwait(&call->ended, &deadline)) != 0;
	return !call->is_pending;
}

void background_drop(struct background *call)
{
	if (call->is_pending && !atomic_exchange(&call->one_has_left, true))
		return;
	/* A thread that has left first may not have said so yet. */
	if (call->is_pending)
		TEMP_FAILURE_RETRY(sem_wait(&call->ended));
	call->free(call);
}
