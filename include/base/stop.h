/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ctrl-C and its kin as a request to stop, and waiting that such a request ends. */
#ifndef STOP_H
#define STOP_H

#include <poll.h>
#include <signal.h>

#include "base/clock.h"

/* Until stop_release(), SIGINT, SIGTERM, SIGQUIT and SIGHUP only make stop_requested() true. */
void stop_catch(void);
/* As stop_catch(), with all of deadly_signals(): for a command that has something to take down. */
void stop_catch_every(void);
void stop_release(void);
/* Every signal that can be caught, and that by default ends the program. */
sigset_t deadly_signals(void);
/* For a caller that takes the signals itself. */
void stop_request(void);
/* Stays true after stop_release(), so that a batch ends too. */
bool stop_requested(void);

/*
 * Sleeps until a descriptor is ready, a signal comes, or monotonic_ns() reaches the deadline, which
 * may be INT64_MAX. With `heed_stop` it does not sleep once a stop has been requested.
 * Returns false if a signal or a stop ended it.
 */
bool stop_poll(struct pollfd *fds, size_t count, int64_t deadline_ns, bool heed_stop);
/* Sleeps until a time on monotonic_ns()'s clock. Returns false if a stop came first. */
bool stop_wait_until(int64_t deadline_ns);

/* The first tick after now. Ticks keep to their grid, so late ones are dropped, not caught up. */
int64_t tick_next(int64_t start_ns, int64_t interval_ns, int64_t now_ns);

#endif
