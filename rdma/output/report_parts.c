// SPDX-License-Identifier: GPL-2.0-or-later
/* What both halves of the report's text use. */
#include "output/report_parts.h"

#include <time.h>

static struct tm local_time(int64_t wall_ns)
{
	const time_t seconds = wall_ns / NS_PER_S;
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	return local;
}

struct amount report_time(const struct report *report, int64_t wall_ns, bool with_seconds)
{
	static const char *const layouts[2][2] = { { "%H:%M", "%H:%M:%S" },
						   { "%m-%d %H:%M", "%m-%d %H:%M:%S" } };
	const struct tm from = local_time(report->summary->from_ns);
	const struct tm to = local_time(report->summary->to_ns), local = local_time(wall_ns);
	const bool with_date = from.tm_yday != to.tm_yday || from.tm_year != to.tm_year ||
			       from.tm_yday != local.tm_yday;
	struct amount clock = { "" };

	strftime(clock.text, sizeof(clock.text), layouts[with_date][with_seconds], &local);
	return clock;
}

size_t count_lines(const struct out *text)
{
	size_t lines = 0;

	for (size_t i = 0; i < text->used; i++)
		lines += text->at[i] == '\n';
	return lines;
}

bool report_has_many_hosts(const account_list *accounts)
{
	return accounts->count && strcmp(accounts->at[0]->host, (*vec_last(accounts))->host) != 0;
}
