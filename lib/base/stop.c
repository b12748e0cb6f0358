// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/stop.h"

static sigset_t caught;
static struct sigaction earlier[NSIG];
static volatile sig_atomic_t requested;

static sigset_t set_of(const int *numbers, size_t count)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < count; i++)
		sigaddset(&set, numbers[i]);
	return set;
}

sigset_t deadly_signals(void)
{
	static const int others[] = { SIGKILL, SIGSTOP, SIGTSTP,  SIGTTIN, SIGTTOU,
				      SIGCONT, SIGCHLD, SIGWINCH, SIGURG };
	sigset_t set;

	sigfillset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		sigdelset(&set, others[i]);
	return set;
}

/* After a real fault the program cannot go on, so the signal comes again, and ends it. */
static void on_stop(int number, siginfo_t *info, void *unused)
{
	(void)unused;
	requested = 1;
	if (info->si_code > 0 &&
	    (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE))
		sigaction(number, &earlier[number], NULL);
}

static void catch_signals(sigset_t set)
{
	/* No SA_RESTART: a write to a stalled pipe must end as well. */
	const struct sigaction action = { .sa_sigaction = on_stop, .sa_flags = SA_SIGINFO };

	caught = set;
	for (int number = 1; number < NSIG; number++) {
		if (sigismember(&caught, number) != 1)
			continue;
		sigaction(number, &action, &earlier[number]);
		/*
		 * A signal that was ignored, as by nohup, stays so. These three are caught anyway:
		 * a shell's "&" ignores SIGINT and SIGQUIT without being asked to.
		 */
		if (earlier[number].sa_handler == SIG_IGN && number != SIGINT &&
		    number != SIGQUIT && number != SIGTERM)
			sigaction(number, &earlier[number], NULL);
	}
}

void stop_catch(void)
{
	static const int usual[] = { SIGINT, SIGTERM, SIGQUIT, SIGHUP };

	catch_signals(set_of(usual, ARRAY_SIZE(usual)));
}

void stop_catch_every(void)
{
	catch_signals(deadly_signals());
}

void stop_release(void)
{
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&caught, number) == 1)
			sigaction(number, &earlier[number], NULL);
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
	const sigset_t stops = deadly_signals();
	sigset_t usual;
	bool slept;

	/* Blocked outside ppoll(), a signal cannot slip in between the check and the sleep. */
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
