// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/finding.h"

#include <stdarg.h>
#include <stdio.h>

struct finding *finding_add_error(struct health_check *check, const struct link_history *link,
				  enum health health, const struct stat_error *err)
{
	vec_push(&check->findings, (struct finding){ health, check->rule, link, .problem = *err });
	return vec_last(&check->findings);
}

struct finding *finding_add(struct health_check *check, const struct link_history *link,
			    enum health health, const char *format, ...)
{
	struct stat_error err = { 0 };
	va_list args;

	va_start(args, format);
	vsnprintf(err.what, sizeof(err.what), format, args);
	va_end(args);
	return finding_add_error(check, link, health, &err);
}

struct phrase speed_phrase(uint64_t bits_per_second)
{
	const unsigned long long tenths = bits_per_second / 100000000;
	struct phrase phrase = { "" };

	if (tenths % 10)
		phrase_add(&phrase, "%llu.%llu Gb/s", tenths / 10, tenths % 10);
	else
		phrase_add(&phrase, "%llu Gb/s", tenths / 10);
	return phrase;
}
