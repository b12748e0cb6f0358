// SPDX-License-Identifier: GPL-2.0-or-later
#include "means.h"

#include <stddef.h>

struct meter_copy {
	uint64_t serial;  /* of its row */
	ptrdiff_t offset; /* within its link, which has several; otherwise 0 */
	struct meter *original;
	struct meter meter;
};

static int copy_compare(const void *a, const void *b)
{
	const struct meter_copy *left = a, *right = b;

	return left->serial != right->serial ? COMPARE(left->serial, right->serial)
					     : COMPARE(left->offset, right->offset);
}

static copy_list copy_meters(const struct sample *sample)
{
	copy_list copies = { 0 };
	row_list rows = { 0 };

	for (enum grouping by = 0; by < GROUPING_END; by++) {
		rows_group(sample, by, &rows);
		vec_for_each(row, &rows) {
			for (size_t place = 0; place < row->meter_count; place++) {
				struct meter *original = (struct meter *)row->meters[place];
				const ptrdiff_t offset =
					row->by == BY_LINK
						? (const char *)original - (const char *)row->link
						: 0;
				struct meter meter = *original;

				meter.at =
					xmemdup(meter.at, meter_count(&meter) * sizeof(*meter.at));
				vec_push(&copies, (struct meter_copy){ row->serial, offset,
								       original, meter });
			}
		}
	}
	vec_free(&rows);
	vec_sort(&copies, copy_compare);
	return copies;
}

void means_begin(struct means *means, const struct sample *sample)
{
	means->bases = copy_meters(sample);
}

/* `base` is NULL for a counter that appeared during the step. */
static void cover(struct tally *tally, const struct tally *base)
{
	const int64_t span_ns =
		tally->read_ns - (base && base->read_ns ? base->read_ns : tally->first_ns);
	const bool was_reset = tally->ever_reset && !(base && base->ever_reset);

	if (!tally->has_sum || span_ns <= 0)
		return;
	tally->delta = tally->sum - (base ? base->sum : 0);
	tally->has_delta = tally->has_rate = tally->has_value && !was_reset && !tally->was_reset &&
					     (tally->delta || !tally->saturated);
	tally->rate = tally->has_rate ? (double)tally->delta / ns_to_seconds(span_ns) : 0;
}

void means_show(struct means *means, const struct sample *sample)
{
	means->covered = copy_meters(sample);
	vec_for_each(copy, &means->covered) {
		const struct meter_copy *found = vec_find(&means->bases, copy, copy_compare);
		const struct meter *base = found ? &found->meter : NULL;
		struct meter *meter = copy->original;

		meter->quiet = false;
		for (size_t i = 0; i < meter_count(meter); i++)
			cover(&meter->at[i],
			      !base ? NULL
			      : base->schema == meter->schema
				      ? &base->at[i]
				      : meter_find(base, meter->schema->name[i].text));
	}
	vec_for_each(base, &means->bases)
		meter_free(&base->meter);
	vec_free(&means->bases);
}

void means_withdraw(struct means *means)
{
	vec_for_each(copy, &means->covered) {
		meter_free(copy->original);
		*copy->original = copy->meter;
	}
	vec_free(&means->covered);
}
