// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the input as a job's log. What it recommends gets pasted into root's shell. */
#include "fuzz.h"
#include "joblog/steps.h"

#define HARMLESS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _.:/+-"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct joblog *log = xcalloc(1, sizeof(*log));
	step_list steps = { 0 };

	joblog_add(log, (const char *)data, size);
	joblog_add(log, "\n", 1);
	require(log->first.what || (!log->failures && !log->flushes));
	if (log->first.what)
		steps = joblog_steps(log);
	vec_for_each(step, &steps) {
		const char *rest = strrchr(step->command, '"');

		rest = rest && starts_with(step->command, "rdmastat fleet") ? rest + 1
									    : step->command;
		require(!rest[strspn(rest, HARMLESS)]);
		require(!step->host || !step->host[strspn(step->host, HARMLESS)]);
	}
	vec_free(&steps);
	joblog_free(log);
	free(log);
	return 0;
}
