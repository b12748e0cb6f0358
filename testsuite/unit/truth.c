// SPDX-License-Identifier: GPL-2.0-or-later
#include "truth.h"

#include <inttypes.h>

#include "unit.h"

#define DUE_AT_LEAST 100

const char *const counter_names[NAME_COUNT] = {
	"rx_write_requests", "out_of_buffer",  "packet_seq_err", "local_ack_timeout_err",
	"np_cnp_sent",	     "port_rcv_data",  "symbol_error",	 "rx_discards_phy",
	"rx_prio3_pause",    "rx_prio4_pause",
};

enum name name_of(const char *text)
{
	enum name name = 0;

	while (name < NAME_COUNT && strcmp(text, counter_names[name]) != 0)
		name++;
	return name;
}

static _Noreturn void fail_unknown(const struct truth *truth, size_t tick)
{
	fail_msg("seed %" PRIu64 ", tick %zu: a row stands for nothing real", truth->seed, tick);
	abort();
}

struct subject *truth_link_named(const struct truth *truth, const char *name, size_t tick)
{
	const unsigned long number = strtoul(name + strlen("mlx5_"), NULL, 10);

	vec_for_each(each, &truth->subjects)
		if ((*each)->by == BY_LINK && (*each)->present[tick] &&
		    (*each)->name[tick] == number)
			return *each;
	fail_unknown(truth, tick);
}

struct subject *truth_find(const struct truth *truth, enum grouping by, uint32_t dev, uint32_t id,
			   size_t tick)
{
	vec_for_each(each, &truth->subjects)
		if ((*each)->by == by && (*each)->dev == dev && (*each)->id == id &&
		    (*each)->present[tick])
			return *each;
	fail_unknown(truth, tick);
}

struct subject *truth_of_row(const struct truth *truth, const struct row *row, size_t tick)
{
	const uint32_t dev = row->link->link.dev;

	if (row->by == BY_LINK)
		return truth_find(truth, BY_LINK, dev, 0, tick);
	if (row->by == BY_COUNTER)
		return truth_find(truth, BY_COUNTER, dev, row->counter->id, tick);
	if (row->owner->kind == OWNER_SHARED)
		return row->cntns->count
			       ? truth_find(truth, BY_COUNTER, dev, row->shared_cntn, tick)
			       : NULL;
	vec_for_each(each, &truth->subjects)
		if ((*each)->by == BY_PROCESS && (*each)->dev == dev &&
		    (*each)->start == row->owner->start &&
		    (*each)->job == strtoul(row->workload->slurm_job, NULL, 10))
			return *each;
	return NULL;
}

uint64_t subject_events(const struct subject *subject, enum name name, size_t from, size_t to)
{
	uint64_t events = 0;

	while (subject && from < to)
		events += subject->events[++from][name];
	return events;
}

bool subject_is_hidden(const struct subject *subject, size_t from, size_t to)
{
	while (subject && from < to)
		if (subject->hidden[++from])
			return true;
	return false;
}

void audit(const struct truth *truth, const struct subject *subject, enum name name, size_t tick,
	   uint64_t reported, uint64_t real, bool exact, struct score *score)
{
	static const char *const kinds[] = { "link", "counter", "process" };

	if (reported > real || (exact && reported != real))
		fail_msg("seed %" PRIu64 ", tick %zu, device %u, %s %u, %s: reported %" PRIu64
			 " of %" PRIu64,
			 truth->seed, tick, subject ? subject->dev : 0,
			 subject ? kinds[subject->by] : "nobody", subject ? subject->id : 0,
			 counter_names[name], reported, real);
	score->due += real > 0;
	score->exact += real > 0 && exact;
}

void audit_delta(const struct truth *truth, struct subject *subject, enum name name, size_t tick,
		 uint64_t delta, bool exact, struct score *score)
{
	const size_t from = subject ? subject->audited[name] : 0;
	const uint64_t real = subject_events(subject, name, from, tick);

	/* After a gap, the output does not tell at which of the missed ticks the delta begins. */
	exact &= !subject_events(subject, name, from, tick - 1) &&
		 !subject_is_hidden(subject, from, tick);
	audit(truth, subject, name, tick, delta, real, exact, score);
	if (subject)
		subject->audited[name] = tick;
}

void assert_score(const char *what, const struct score *score, size_t percent)
{
	print_message("# %s: %zu of %zu exact\n", what, score->exact, score->due);
	assert_true(score->due >= DUE_AT_LEAST);
	assert_true(score->exact * 100 >= score->due * percent);
}
