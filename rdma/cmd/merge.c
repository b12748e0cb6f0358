// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/merge.h"

/* A QP counter's row as it last was, with its own copy of all but the link. */
struct merged_counter {
	struct row row;
	struct sampled_counter counter;
};

static int merged_compare(const void *a, const void *b)
{
	const struct merged_counter *left = a, *right = b;
	int order = link_compare(&left->row.link->link, &right->row.link->link);

	if (!order)
		order = COMPARE(left->counter.counter.id, right->counter.counter.id);
	return order ? order : COMPARE(left->row.serial, right->row.serial);
}

static void free_labels(struct sampled_counter *counter)
{
	vec_free(&counter->counter.lqpns);
	vec_free(&counter->owners);
}

static void add_counter(struct merge *merge, size_t known, const struct row *row)
{
	const struct merged_counter key = { *row, { .counter.id = row->counter->id } };
	struct merged_counter *merged =
		array_find(&key, merge->counters.at, known, sizeof(key), merged_compare);
	struct sampled_counter *counter;

	if (!merged) {
		vec_push(&merge->counters, key);
		merged = vec_last(&merge->counters);
	}
	merged->row = *row;
	counter = &merged->counter;
	free_labels(counter);
	counter->counter = *row->counter;
	vec_copy(&counter->counter.lqpns, &row->counter->lqpns);
	vec_copy(&counter->owners, row->sharers);
	counter->owner = *row->owner;
	counter->workload = *row->workload;
	meter_combine(&counter->meter, row->meters, row->meter_count, false);
}

void merge_apply(struct merge *merge, struct sample *sample, struct tick *tick)
{
	const size_t known = merge->counters.count;
	row_list rows = { 0 };

	/* What leaves during an interval stays until the first tick of the next. */
	sample->keep_gone = merge->is_pending;
	sample_apply(sample, tick);
	merge->is_pending = true;
	if (merge->by != BY_COUNTER)
		return;
	rows_group(sample, BY_COUNTER, &rows);
	vec_for_each(row, &rows)
		add_counter(merge, known, row);
	vec_sort(&merge->counters, merged_compare);
	vec_free(&rows);
}

void merge_rows(struct merge *merge, struct sample *sample, row_list *rows)
{
	size_t kept = 0;

	sample_since_start(sample);
	rows_group(sample, merge->by, rows);
	vec_for_each(row, rows)
		if (row->by != BY_COUNTER &&
		    (!row->ended_ns || row->ended_ns > sample->start_ns || row->cntns->count))
			rows->at[kept++] = *row;
	rows->count = kept;
	vec_for_each(merged, &merge->counters) {
		struct sampled_counter *counter = &merged->counter;
		struct row row = merged->row;

		meter_since_start(&counter->meter);
		row.owner = &counter->owner;
		row.sharers = &counter->owners;
		row.workload = &counter->workload;
		row.counter = &counter->counter;
		row.peer = NULL;
		row.meters[0] = &counter->meter;
		row.meter_count = counter->meter.schema ? 1 : 0;
		row.span_ns = 0;
		vec_push(rows, row);
	}
}

void merge_restart(struct merge *merge, struct sample *sample)
{
	merge_free(merge);
	merge->is_pending = sample->keep_gone = false;
	sample_clear_sums(sample);
}

void merge_free(struct merge *merge)
{
	vec_for_each(merged, &merge->counters) {
		free_labels(&merged->counter);
		meter_free(&merged->counter.meter);
	}
	vec_free(&merge->counters);
}
