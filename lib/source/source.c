// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/source.h"

#include "base/stop.h"

enum source_event source_next(struct source *source, int wake_fd, struct tick *tick)
{
	struct source_wait wait;
	enum source_event event = SOURCE_WAITING;

	while (!stop_requested() && (event = source->step(source, tick, &wait)) == SOURCE_WAITING) {
		struct pollfd fds[] = { { wait.fd, POLLIN }, { wake_fd, POLLIN } };

		if (!stop_poll(fds, ARRAY_SIZE(fds), wait.deadline_ns, true) || fds[1].revents)
			break;
	}
	return event;
}

bool source_last(struct source *source, struct tick *tick)
{
	struct source_wait wait;
	enum source_event event;

	source->demand.last = true;
	for (;;) {
		if (stop_requested())
			source->demand.patience_ns = 0;
		event = source->step(source, tick, &wait);
		if (event != SOURCE_WAITING)
			return event == SOURCE_TICK;
		stop_poll(&(struct pollfd){ wait.fd, POLLIN }, 1, wait.deadline_ns,
			  source->demand.patience_ns);
	}
}
