// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/stop.h"

#include <signal.h>

static const int stop_signals[] = { SIGINT, SIGTERM, SIGQUIT, SIGHUP };
static struct sigaction earlier[ARRAY_SIZE(stop_signals)];
static volatile sig_atomic_t requested;

static void on_stop(int number)
{
	(void)number;
	requested = 1;
}

void stop_catch(void)
{
	/* No SA_RESTART: a write to a stalled pipe must end as well. */
	const struct sigaction action = { .sa_handler = on_stop };

	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		sigaction(stop_signals[i], &action, &earlier[i]);
		if (stop_signals[i] == SIGHUP && earlier[i].sa_handler == SIG_IGN)
			sigaction(SIGHUP, &earlier[i], NULL); /* nohup */
	}
}

void stop_release(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaction(stop_signals[i], &earlier[i], NULL);
}

void stop_request(void)
{
	requested = 1;
}

bool stop_requested(void)
{
	return requested;
}

bool stop_poll(struct pollfd *fds, size_t count, int64_t deadline_ns, bool heed_stop)
{
	const int64_t now_ns = monotonic_ns();
	const int64_t left = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
	const struct timespec timeout = { left / NS_PER_S, left % NS_PER_S };
	sigset_t stops, usual;
	bool slept;

	/* Blocked outside ppoll(), a signal cannot slip in between the check and the sleep. */
	sigemptyset(&stops);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaddset(&stops, stop_signals[i]);
	pthread_sigmask(SIG_BLOCK, &stops, &usual);
	slept = !(heed_stop && requested) &&
		ppoll(fds, count, deadline_ns == INT64_MAX ? NULL : &timeout, &usual) >= 0;
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return slept;
}

bool stop_wait_until(int64_t deadline_ns)
{
	while (!requested && monotonic_ns() < deadline_ns)
		stop_poll(NULL, 0, deadline_ns, true);
	return !requested;
}

int64_t tick_next(int64_t start_ns, int64_t interval_ns, int64_t now_ns)
{
	return start_ns + ((now_ns - start_ns) / interval_ns + 1) * interval_ns;
}
