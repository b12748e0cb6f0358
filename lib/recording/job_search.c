// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each block describes its threads anew, and a thread's job follows from one of two texts. So it is
 * enough to unpack the records and to look at what follows those two keys.
 */
#include "recording/job_search.h"

#include <sys/param.h>
#include <sys/stat.h>

#include "recording/cursor.h"

/* As CBOR has them: 0x60 plus the length, and the text. */
#define CGROUPS_KEY "\147cgroups"
#define JOB_KEY "\143job"

static bool names_job(struct items record, bool in_cgroups, const char *job)
{
	const char *key = in_cgroups ? CGROUPS_KEY : JOB_KEY;
	const uint8_t *at = record.at;
	bool found = false;

	while (!found && (at = memmem(at, (size_t)(record.end - at), key, strlen(key)))) {
		struct items in = { at += strlen(key), record.end };
		const struct item item = get_kind(&in, ITEM_TEXT);
		char *text = xstrndup(item.number ? item.text : "", item.number);
		struct workload_names names = { "" };
		struct workload workload;

		if (!in_cgroups)
			memcpy(names.job, text, strnlen(text, sizeof(names.job) - 1));
		workload = workload_of(in_cgroups ? text : NULL, &names);
		found = workload_is_job(&workload, job);
		free(text);
	}
	return found;
}

void job_search(const char *path, const char *job, int64_t *from_ns, int64_t *to_ns)
{
	error_list problems = { 0 };
	struct cursor cursor = { path, &problems, .to_ns = TIME_MAX_NS, .decoder.skims = true };
	/* When the first and the last of the wanted blocks begin, and the one last read. */
	int64_t first_ns = INT64_MAX, last_ns = 0, block_ns = 0, wall_ns;
	struct stat status;

	*from_ns = *to_ns = 0;
	/* Even opening a named pipe would disturb its writer. */
	if (strcmp(path, "-") == 0 || stat(path, &status) ||
	    !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
		return;
	cursor_open(&cursor);
	while (cursor_peek(&cursor, &wall_ns) == AHEAD_SAMPLE) {
		const struct items record = cursor.decoder.in;

		if (!cursor_advance(&cursor))
			continue;
		if (problems.count)
			first_ns = MIN(first_ns, block_ns);
		block_ns = cursor.decoder.head.wall_ns;
		if (problems.count || (block_ns != last_ns && (names_job(record, true, job) ||
							       names_job(record, false, job)))) {
			first_ns = MIN(first_ns, block_ns);
			last_ns = MAX(last_ns, block_ns);
		}
		problems.count = 0;
	}
	if (problems.count || !last_ns)
		first_ns = MIN(first_ns, last_ns = block_ns);
	/* The samples on either side tell that the job's counters began and ended in between. */
	*from_ns = MAX(first_ns - 1, 0);
	*to_ns = problems.count || !last_ns ? 0 : last_ns + 2 * BLOCK_SPAN_NS;
	cursor_close(&cursor);
	vec_free(&problems);
}
