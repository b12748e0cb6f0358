/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Up to when a replay should have samples. */
#ifndef CMD_REPLAY_RANGE_H
#define CMD_REPLAY_RANGE_H

#include "base/clock.h"
#include "cli/request.h"

/* This host's recorder should be running now. 0 for a recording that may end whenever it does. */
static inline int64_t replay_range_end(const struct request *request)
{
	const int64_t now_ns = realtime_ns();

	if (request->to_ns)
		return request->to_ns < now_ns ? request->to_ns : now_ns;
	return request->read ? 0 : now_ns;
}

#endif
