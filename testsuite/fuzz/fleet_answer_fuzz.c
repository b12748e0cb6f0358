// SPDX-License-Identifier: GPL-2.0-or-later
/* An answer of Prometheus reads the same in any pieces, and a "match" gives only matchers. */
#include <math.h>
#include <sys/param.h>

#include "fleet/answer.h"
#include "fleet/promql.h"
#include "fuzz.h"

static void count_series(void *context, const struct series *series)
{
	require(series->labels && series->points.count);
	vec_for_each(point, &series->points)
		require(isfinite(point->time_s) && isfinite(point->value));
	++*(long *)context;
}

/* The number of series, or -1 if the answer is no good. */
static long read_in_pieces(const char *text, size_t size, size_t piece)
{
	struct stat_error warning = { 0 }, err = { 0 };
	long count = 0;
	struct answer answer = { count_series, &count };

	for (size_t at = 0; at < size && answer_feed(&answer, text + at, MIN(piece, size - at));)
		at += piece;
	if (!answer_end(&answer, 200, &warning, &err))
		return count;
	require(err.what[0]);
	return -1;
}

/* ,LABEL="VALUE" any number of times, with any of the four operators */
static void check_matchers(const char *text)
{
	while (*text) {
		require(*text++ == ',');
		text += strcspn(text, "=!\"{}(),");
		text += strspn(text, "=!~");
		require(*text++ == '"');
		for (; *text != '"'; text += *text == '\\' ? 2 : 1)
			require((unsigned char)*text >= ' ');
		text++;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xcalloc(size + 1, 1);
	struct matchers matchers;
	struct stat_error err;
	long count;

	memcpy(text, data, size);
	count = read_in_pieces(text, size, size);
	require(count == read_in_pieces(text, size, 1 + size % 7));
	if (!matchers_parse(text, &matchers, &err)) {
		check_matchers(matchers.all);
		check_matchers(matchers.of_host);
	}
	matchers_free(&matchers);
	free(text);
	return 0;
}
