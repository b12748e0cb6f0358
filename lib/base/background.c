// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/background.h"

#include <signal.h>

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
	return NULL;
}

void background_start(struct background *call)
{
	call->one_has_left = false;
	call->is_pending = thread_start(&call->thread, run_call, call);
	if (!call->is_pending)
		call->run(call);
}

bool background_wait(struct background *call, int64_t ns)
{
	const int64_t deadline_ns = realtime_ns() + ns;
	const struct timespec deadline = { deadline_ns / NS_PER_S, deadline_ns % NS_PER_S };

	if (call->is_pending)
		call->is_pending = pthread_timedjoin_np(call->thread, NULL, &deadline) != 0;
	return !call->is_pending;
}

void background_drop(struct background *call)
{
	if (call->is_pending)
		pthread_detach(call->thread);
	if (!call->is_pending || atomic_exchange(&call->one_has_left, true))
		call->free(call);
}
