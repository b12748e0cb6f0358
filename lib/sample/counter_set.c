// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/counter_set.h"

#include <sys/param.h>

#include "model/throughput.h"

/* A rate is given when its time is known to within one part in this many. */
#define RATE_PRECISION 10

static uint64_t mask_of(unsigned int bits)
{
	return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

enum change counter_delta(uint64_t before, uint64_t now, unsigned int bits, uint64_t *delta)
{
	*delta = now - before;
	if (now >= before)
		return CHANGE_GREW;
	*delta &= mask_of(bits);
	if (*delta <= mask_of(bits) / 2)
		return CHANGE_WRAPPED;
	*delta = 0;
	return CHANGE_RESET;
}

/* Without extended port counters, the traffic totals have the same names but 32 bits. */
static bool is_saturated(const struct counter_info *info, uint64_t value)
{
	return (info->flags & COUNTER_SATURATES) &&
	       (value == mask_of(info->bits) || value == UINT32_MAX);
}

const struct counter_stats *set_find(const struct counter_set *set, const char *name)
{
	const size_t i = set->schema ? schema_find(set->schema, name) : 0;

	return i < set_size(set) ? &set->at[i] : NULL;
}

size_t set_next_moved(const struct counter_set *set, size_t i)
{
	for (; !set->quiet && i < set_size(set); i++) {
		const struct counter_stats *stats = &set->at[i];

		if (stats->delta || stats->gauge_moved || stats->was_reset || stats->saturated)
			return i;
	}
	return set_size(set);
}

struct counter_stats set_fault_stats(const struct counter_set *set, size_t i)
{
	const size_t place = set->info[i]->flushes ? schema_find_flushes(set->schema, i) : SIZE_MAX;
	struct counter_stats stats = set->at[i];

	if (place < set_size(set)) {
		const struct counter_stats *flushes = &set->at[place];

		stats.delta -= MIN(stats.delta, flushes->delta);
		stats.sum -= MIN(stats.sum, flushes->sum);
		stats.total -= MIN(stats.total, flushes->total);
		stats.rate -= MIN(stats.rate, flushes->rate);
	}
	return stats;
}

/* Enabling an optional counter changes the names; the others carry on. */
static void adopt_schema(struct counter_set *set, const struct schema *schema)
{
	struct counter_stats *all;

	if (set->schema == schema)
		return;
	all = xcalloc(schema->count, sizeof(*all));
	for (size_t i = 0; set->schema && i < schema->count; i++) {
		const struct counter_stats *old = set_find(set, schema->name[i].text);

		all[i] = old ? *old : (struct counter_stats){ .lost = true };
	}
	free(set->at);
	set->at = all;
	set->schema = schema;
	set->info = schema_info(schema);
	set->quiet = false;
	set->of_flow.count = 0;
	for (uint32_t i = 0; i < schema->count; i++) {
		const enum counter_signal signal = set->info[i]->signal;

		if (set->info[i]->role || signal == MEANS_PAUSE_RECEIVED ||
		    signal == MEANS_PAUSE_SENT || signal == MEANS_CONGESTED ||
		    signal == MEANS_PCIE_STALL)
			vec_push(&set->of_flow, i);
	}
}

/* What a counter's new value means. */
enum step {
	STEP_GREW, /* or stayed */
	STEP_WRAPPED,
	STEP_RESET,
	STEP_DIPPED,  /* it lacks a QP counter, and will come back */
	STEP_REBASED, /* it is the first, or cannot be compared with the last */
};

static enum step step_of(const struct counter_stats *stats, const struct counter_info *info,
			 uint64_t value, const struct inclusion *included, uint64_t *delta)
{
	const enum change change = counter_delta(stats->value, value, info->bits, delta);
	const bool wrapped = change == CHANGE_WRAPPED && !(info->flags & COUNTER_SATURATES);

	if (included && value < included->held)
		return STEP_DIPPED;
	if (!stats->has_total || stats->rebasing || (included && included->regrouped))
		return STEP_REBASED;
	if (change == CHANGE_GREW)
		return STEP_GREW;
	if (included) {
		const uint64_t fall = stats->value - value;
		const uint64_t by_wraps = (uint64_t)(stats->wraps + included->wraps) << 32;

		if (wrapped && (fall <= by_wraps || included->has_more))
			return STEP_WRAPPED;
		if ((fall & mask_of(info->bits)) <= included->held || included->has_more)
			return STEP_DIPPED;
	}
	return wrapped ? STEP_WRAPPED : STEP_RESET;
}

/* A reset clears a whole set, and a dip takes a whole QP counter. The later of these wins. */
enum verdict {
	SET_GREW,
	SET_DIPPED_OR_RESET,
	SET_RESET,
	SET_DIPPED,
};

static enum verdict judge_set(const struct counter_set *set, const struct values *values,
			      const struct inclusion *included)
{
	enum verdict worst = SET_GREW;

	for (size_t i = 0, count = set->schema->count; i < count; i++) {
		const bool lacks_held = included && values->value[i] < included[i].held;
		uint64_t delta;
		enum step step;

		if ((values->value[i] >= set->at[i].value && !lacks_held) ||
		    values_state(values, i) != VALUE_KNOWN || set->info[i]->kind != KIND_COUNTER)
			continue;
		if (lacks_held)
			return SET_DIPPED;
		step = step_of(&set->at[i], set->info[i], values->value[i],
			       included ? &included[i] : NULL, &delta);
		if (step == STEP_RESET)
			worst = SET_RESET;
		/* A fall that may be a wrap says nothing of the other values. */
		else if (step == STEP_DIPPED && !delta && worst == SET_GREW)
			worst = SET_DIPPED_OR_RESET;
	}
	return worst;
}

static void stats_mark_lost(struct counter_stats *stats)
{
	stats->lost = stats->partial = true;
}

static void stats_idle(struct counter_stats *stats)
{
	stats->has_delta = stats->was_reset = stats->gauge_moved = stats->still = false;
	stats->partial &= stats->behind;
	stats->behind = true;
	stats->lost |= !stats->has_total;
	stats->delta = 0;
}

static void stats_fail(struct counter_stats *stats)
{
	stats_idle(stats);
	stats->has_value = stats->has_rate = stats->saturated = false;
	stats->rate = 0;
}

/*
 * A value comes from somewhere within its read. Two reads that take equally long are off alike, so
 * it is their difference that makes the time between them uncertain. A rate whose time is too
 * uncertain is unknown, and the next one covers both.
 */
static void update_rate(struct counter_stats *stats, struct moment when)
{
	const int64_t span_ns = when.ns - stats->rate_from.ns;
	const int64_t doubt_ns = llabs(when.slack_ns - stats->rate_from.slack_ns);

	stats->rate = 0;
	stats->has_rate =
		stats->has_delta && (!stats->delta || doubt_ns * RATE_PRECISION < span_ns);
	if (stats->has_rate && stats->delta)
		stats->rate = (double)(stats->sum - stats->rate_sum) / ns_to_seconds(span_ns);
	if (stats->has_rate || !stats->has_delta || when.slack_ns < stats->rate_from.slack_ns) {
		stats->rate_from = when;
		stats->rate_sum = stats->sum;
	}
}

static void store_value(struct counter_stats *stats, uint64_t value, struct moment when)
{
	if (!stats->first_ns)
		stats->first_ns = when.ns;
	stats->value = value;
	stats->read_ns = when.ns;
	stats->has_value = stats->has_total = true;
	stats->behind = stats->rebasing = false;
	stats->wraps = 0;
}

static void update_gauge(struct counter_stats *stats, uint64_t value, struct moment when)
{
	stats->gauge_moved = stats->has_total && value != stats->value;
	stats->total = value;
	store_value(stats, value, when);
}

static void update_counter(struct counter_set *set, size_t i, uint64_t value, struct moment when,
			   const struct inclusion *included, enum verdict verdict)
{
	struct counter_stats *stats = &set->at[i];
	const bool saturated = is_saturated(set->info[i], value);
	uint64_t delta;
	enum step step = step_of(stats, set->info[i], value, included, &delta);

	if (verdict == SET_RESET && (step == STEP_WRAPPED || step == STEP_DIPPED))
		step = STEP_RESET;
	/* Growth can hide a dip in one value that another shows. */
	if (included && included->held && (verdict == SET_DIPPED || verdict == SET_DIPPED_OR_RESET))
		step = STEP_DIPPED;
	if (step == STEP_DIPPED) {
		stats->wraps += included ? included->wraps : 0;
		stats_fail(stats);
		if (verdict != SET_DIPPED)
			stats_mark_lost(stats);
		return;
	}
	stats->was_reset = step == STEP_RESET;
	stats->has_delta = step <= STEP_WRAPPED && !(saturated && !delta);
	/*
	 * What stands after a reset is new, unless it may be what freed QP counters held, or the
	 * fall is too small to have come from a reset.
	 */
	if (stats->was_reset && !set->has_included && value <= stats->value / 2)
		stats->delta = value;
	else
		stats->delta = stats->has_delta ? delta : 0;
	if (saturated || stats->was_reset || (step == STEP_REBASED && stats->first_ns))
		stats_mark_lost(stats);
	if (!stats->has_total)
		stats->total = set->totals_from_zero ? 0 : value;
	stats->sum += stats->delta;
	stats->total += stats->delta;
	stats->has_sum |= stats->has_delta || stats->delta;
	stats->ever_reset |= stats->was_reset;
	stats->saturated = saturated;
	stats->still = stats->has_delta && !stats->delta;
	update_rate(stats, when);
	store_value(stats, value, when);
}

void set_update(struct counter_set *set, const struct values *values, struct moment when,
		const struct inclusion *included)
{
	/* A copy, which the compiler need not load again for each counter. */
	const struct values now = *values;
	int64_t oldest_ns = when.ns;
	struct counter_stats *stats;
	enum verdict verdict;

	adopt_schema(set, now.schema);
	verdict = judge_set(set, values, included);
	set->has_included |= included != NULL;
	set->quiet = true;
	stats = set->at;
	for (size_t i = 0, count = now.schema->count; i < count; i++, stats++) {
		const enum value_state state = values_state(&now, i);

		if (stats->still && now.value[i] == stats->value && state == VALUE_KNOWN &&
		    verdict == SET_GREW && !(included && included[i].regrouped)) {
			oldest_ns = MIN(oldest_ns, stats->read_ns);
			stats->partial = false;
			stats->read_ns = when.ns;
			stats->rate_from = when;
			continue;
		}
		if (state == VALUE_SKIPPED && !stats->sampled)
			continue;
		stats->partial &= stats->behind;
		if (state == VALUE_KNOWN && stats->read_ns)
			oldest_ns = MIN(oldest_ns, stats->read_ns);
		stats->sampled = state != VALUE_SKIPPED;
		if (state == VALUE_DEFERRED)
			stats_idle(stats);
		else if (state != VALUE_KNOWN)
			stats_fail(stats);
		else if (set->info[i]->kind == KIND_GAUGE)
			update_gauge(stats, now.value[i], when);
		else
			update_counter(set, i, now.value[i], when, included ? &included[i] : NULL,
				       verdict);
		set->quiet &= stats->still && !stats->partial;
	}
	if (verdict == SET_RESET || verdict == SET_DIPPED_OR_RESET)
		set_mark_lost(set);
	set->interval_ns = when.ns - oldest_ns;
	set->read_ns = when.ns;
}

void set_start(struct counter_set *set, const struct schema *schema, const uint64_t *values,
	       struct moment when)
{
	set_free(set);
	adopt_schema(set, schema);
	for (size_t i = 0; i < set_size(set); i++) {
		store_value(&set->at[i], values ? values[i] : 0, when);
		set->at[i].rate_from = when;
	}
}

void set_rebase(struct counter_set *set, bool keep_totals)
{
	for (size_t i = 0; i < set_size(set); i++) {
		set->at[i].rebasing = true;
		set->at[i].still = false;
		set->at[i].has_total &= keep_totals;
		/* Should these counters come back, their values would be below their totals. */
		set->totals_from_zero |= !keep_totals && set->at[i].total > set->at[i].value;
	}
}

void set_zero_totals(struct counter_set *set)
{
	set->totals_from_zero = true;
	for (size_t i = 0; i < set_size(set); i++)
		if (set->info[i]->kind == KIND_COUNTER)
			set->at[i].total = 0;
}

void set_idle(struct counter_set *set)
{
	for (size_t i = 0; i < set_size(set); i++)
		stats_idle(&set->at[i]);
	set->quiet = false;
	set->interval_ns = 0;
}

void set_fail(struct counter_set *set)
{
	set_idle(set);
	for (size_t i = 0; i < set_size(set); i++)
		stats_fail(&set->at[i]);
}

void set_stand_still(struct counter_set *set)
{
	set->quiet = true;
	for (size_t i = 0; i < set_size(set); i++) {
		struct counter_stats *stats = &set->at[i];

		stats_idle(stats);
		stats->rate = 0;
		stats->behind = stats->partial = false;
		stats->still = stats->has_delta = stats->has_rate = stats->has_value =
			stats->has_total;
		set->quiet &= stats->still;
	}
}

bool set_has_grown(const struct counter_set *set)
{
	for (size_t i = 0; !set->quiet && i < set_size(set); i++)
		if (set->at[i].delta)
			return true;
	return false;
}

bool set_may_have_grown(const struct counter_set *set)
{
	for (size_t i = 0; !set->quiet && i < set_size(set); i++)
		if (set->at[i].delta || set->at[i].partial)
			return true;
	return false;
}

bool set_is_lost(const struct counter_set *set)
{
	for (size_t i = 0; i < set_size(set); i++)
		if (set->at[i].lost)
			return true;
	return false;
}

void set_mark_lost(struct counter_set *set)
{
	for (size_t i = 0; i < set_size(set); i++)
		stats_mark_lost(&set->at[i]);
	set->quiet = false;
}

void set_mark_faults_lost(struct counter_set *set)
{
	for (size_t i = 0; i < set_size(set); i++)
		if (set->info[i]->class >= CLASS_RETRY)
			stats_mark_lost(&set->at[i]);
	set->quiet = false;
}

void stats_add(struct counter_stats *sum, const struct counter_stats *part, unsigned int scale)
{
	const bool first = !sum->sampled;

	sum->value += part->value * scale;
	sum->delta += part->delta * scale;
	sum->sum += part->sum * scale;
	sum->total += part->total * scale;
	sum->rate += part->rate * scale;
	sum->read_ns = part->read_ns;
	sum->has_value = part->has_value && (first || sum->has_value);
	sum->has_total = part->has_total && (first || sum->has_total);
	sum->has_delta = part->has_delta && (first || sum->has_delta);
	sum->has_rate = part->has_rate && (first || sum->has_rate);
	sum->has_sum = part->has_sum && (first || sum->has_sum);
	sum->was_reset |= part->was_reset;
	sum->ever_reset |= part->ever_reset;
	sum->saturated |= part->saturated;
	sum->behind |= part->behind;
	sum->lost |= part->lost;
	sum->partial |= part->partial;
	sum->sampled = true;
}

/* The usual case: a sum stood still, and its parts still do. */
static bool stays_still(const struct counter_set *set, size_t i,
			const struct counter_set *const *parts, size_t count)
{
	for (size_t each = 0; each < count; each++)
		if (parts[each]->schema != set->schema || !parts[each]->at[i].still ||
		    parts[each]->at[i].partial || parts[each]->at[i].lost > set->at[i].lost)
			return false;
	return count && set->at[i].still && !set->at[i].partial;
}

static void combine_one(struct counter_set *set, size_t i, const struct counter_set *const *parts,
			size_t count, bool inherit)
{
	struct counter_stats *stats = &set->at[i], now = { 0 };

	for (size_t each = 0; each < count; each++) {
		const struct counter_stats *part =
			parts[each]->schema == set->schema
				? &parts[each]->at[i]
				: set_find(parts[each], set->schema->name[i].text);

		/* One that stands still adds nothing to the others. */
		if (part && part->sampled && !(part->still && now.sampled && !part->lost))
			stats_add(&now, part, 1);
	}
	if (!now.sampled) {
		stats_fail(stats);
		return;
	}
	/* Parts come and go, so the running figures grow by deltas alone. */
	now.sum = stats->sum + now.delta;
	now.has_sum = stats->has_sum || now.has_delta || now.delta;
	now.total = inherit ? now.total : stats->total + now.delta;
	now.has_total = true;
	now.ever_reset |= stats->ever_reset;
	now.lost |= stats->lost;
	now.still = now.has_delta && !now.delta;
	*stats = now;
}

void set_combine(struct counter_set *set, const struct counter_set *const *parts, size_t count,
		 bool inherit)
{
	set->part = PART_COUNTERS;
	set->interval_ns = 0;
	for (size_t each = 0; each < count; each++) {
		adopt_schema(set, schema_union(set->schema, parts[each]->schema));
		set->read_ns = parts[each]->read_ns;
		set->interval_ns = parts[each]->interval_ns;
	}
	set->quiet = true;
	for (size_t i = 0; i < set_size(set); i++) {
		if (stays_still(set, i, parts, count))
			set->at[i].read_ns = set->read_ns;
		else
			combine_one(set, i, parts, count, inherit);
		set->quiet &= set->at[i].still && !set->at[i].partial;
	}
}

static void stats_add_tick(struct counter_stats *sum, const struct counter_stats *now,
			   const struct counter_set *set)
{
	if (!sum->first_ns && now->has_total)
		sum->first_ns = now->has_delta ? set->read_ns - set->interval_ns : now->read_ns;
	sum->value = now->value;
	sum->delta += now->delta;
	sum->sum = now->sum;
	sum->total = now->total;
	sum->has_sum = now->has_sum;
	sum->ever_reset = now->ever_reset;
	sum->sampled |= now->sampled;
	sum->has_value = now->has_value;
	sum->has_total = now->has_total;
	sum->has_delta |= now->has_delta || now->delta;
	sum->was_reset |= now->was_reset;
	sum->gauge_moved |= now->gauge_moved;
	sum->saturated |= now->saturated;
	sum->behind = now->behind;
	sum->lost |= now->partial || (now->lost && !now->has_total);
	sum->still = now->still && !now->partial;
}

/* The names of `set` come first in the sum, so that the two have the same indexes. */
void sum_add(struct counter_set *sum, const struct counter_set *set)
{
	const bool is_settled = sum->source == set->schema && sum->settled && set->quiet;

	if (sum->source != set->schema) {
		sum->source = set->schema;
		adopt_schema(sum,
			     sum->schema ? schema_union(set->schema, sum->schema) : set->schema);
		for (size_t i = set_size(set); i < set_size(sum); i++)
			sum->at[i].lost = true;
	}
	for (size_t i = 0, count = is_settled ? 0 : set_size(set); i < count; i++) {
		sum->at[i].read_ns = set->at[i].read_ns;
		if (!sum->at[i].still || !set->at[i].still || set->at[i].partial)
			stats_add_tick(&sum->at[i], &set->at[i], set);
	}
	sum->part = set->part;
	sum->read_ns = set->read_ns;
	sum->settled = set->quiet;
}

void sum_merge(struct counter_set *sum, const struct counter_set *other)
{
	adopt_schema(sum, sum->schema ? schema_union(other->schema, sum->schema) : other->schema);
	sum->part = other->part;
	for (size_t i = 0; i < set_size(other); i++)
		stats_add_tick(&sum->at[i], &other->at[i], other);
}

/* When a sum's counter was last read, which sum_add() leaves out while nothing moves. */
static int64_t last_read_ns(const struct counter_set *sum, size_t i)
{
	return sum->settled && i < sum->source->count ? sum->read_ns : sum->at[i].read_ns;
}

void sum_set_rates(struct counter_set *sum, int64_t span_ns)
{
	sum->interval_ns = 0;
	for (size_t i = 0; i < set_size(sum); i++) {
		struct counter_stats *stats = &sum->at[i];
		const int64_t ns = span_ns ? span_ns : last_read_ns(sum, i) - stats->first_ns;

		stats->partial = stats_are_incomplete(stats);
		stats->has_rate = stats->has_delta && (ns > 0 || !stats->delta);
		stats->rate = ns > 0 ? (double)stats->delta / ns_to_seconds(ns) : 0;
		if (stats->has_delta)
			sum->interval_ns = MAX(sum->interval_ns, ns);
	}
}

void sum_restart(struct counter_set *sum)
{
	for (size_t i = 0; i < set_size(sum); i++)
		sum->at[i] = (struct counter_stats){ .first_ns = sum->at[i].has_total
									 ? last_read_ns(sum, i)
									 : 0 };
	sum->settled = false;
}

void set_free(struct counter_set *set)
{
	free(set->at);
	vec_free(&set->of_flow);
	*set = (struct counter_set){ 0 };
}

struct counter_stats set_throughput(const struct counter_set *driver,
				    const struct counter_set *port, enum counter_role role)
{
	const struct schema *source =
		throughput_source(driver->schema, port ? port->schema : NULL, role);
	const struct counter_set *set = port && source != driver->schema ? port : driver;
	struct counter_stats total = { 0 };

	vec_for_each(i, &set->of_flow) {
		if (!source || set->info[*i]->role != role)
			continue;
		if (!set->at[*i].sampled)
			return (struct counter_stats){ 0 };
		stats_add(&total, &set->at[*i], throughput_scale(set->info[*i]));
	}
	return total;
}
