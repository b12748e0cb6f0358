// SPDX-License-Identifier: GPL-2.0-or-later
/* Any lines give a verdict with no control characters, and OK only if nothing was amiss. */
#include "fleet/inputs.h"
#include "fleet/print.h"
#include "fuzz.h"

/* A range of many hosts is no harder than one of a few, only slower. */
static bool has_large_range(const uint8_t *data, size_t size)
{
	size_t digits = 0, ranges = 0;

	for (size_t i = 0; i < size; i++) {
		if (data[i] == '-')
			digits = 1;
		else
			digits = digits && data[i] >= '0' && data[i] <= '9' ? digits + 1 : 0;
		ranges = data[i] == '\n' ? 0 : ranges + (digits == 2);
		if (digits > 3 || ranges > 1)
			return true;
	}
	return false;
}

static void print_as(enum writer_format format, const struct fleet_verdict *verdict,
		     struct out *out)
{
	struct writer writer = writer_open(format, out);

	print_verdict(&writer, verdict, EXTENT_FEW);
	writer_close(&writer);
}

static void check_printing(const struct fleet_verdict *verdict)
{
	struct out out = { .fd = OUT_MEMORY };

	print_as(AS_JSON, verdict, &out);
	require((verdict->level == HEALTH_OK) == (out.at[1] == ']'));
	print_as(AS_TEXT, verdict, &out);
	for (size_t i = 0; i < out.used; i++)
		require((unsigned char)out.at[i] >= ' ' || out.at[i] == '\n');
	out_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = has_large_range(data, size) ? NULL : fmemopen((void *)data, size, "r");
	const char *job = size % 8 ? NULL : "7";
	struct fleet_verdict verdict;
	struct fleet fleet = { 0 };

	if (!file)
		return -1;
	read_lines(&fleet, file, "lines");
	verdict = fleet_correlate(&fleet, &(struct qp_filter){ .job = job });
	check_printing(&verdict);
	if (verdict.level == HEALTH_OK && !job) {
		require(fleet.hosts.count && !fleet.problems.count);
		vec_for_each(host, &fleet.hosts)
			require((*host)->covered_ns && !(*host)->failure &&
				engine_verdict(&(*host)->engine) == HEALTH_OK);
	}
	fleet_verdict_free(&verdict);
	fleet_free(&fleet);
	fact_texts_free();
	schemas_free();
	fclose(file);
	return 0;
}
