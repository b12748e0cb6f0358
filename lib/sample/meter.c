// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/meter.h"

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

const struct tally *meter_find(const struct meter *meter, const char *name)
{
	const size_t i = meter->schema ? schema_find(meter->schema, name) : 0;

	return i < meter_count(meter) ? &meter->at[i] : NULL;
}

/* Enabling an optional counter changes the names; the others carry on. */
static void adopt_schema(struct meter *meter, const struct schema *schema)
{
	struct tally *tallies;

	if (meter->schema == schema)
		return;
	tallies = xcalloc(schema->count, sizeof(*tallies));
	for (size_t i = 0; meter->schema && i < schema->count; i++) {
		const struct tally *old = meter_find(meter, schema->name[i].text);

		tallies[i] = old ? *old : (struct tally){ .lost = true };
	}
	free(meter->at);
	meter->at = tallies;
	meter->schema = schema;
	meter->info = schema_info(schema);
	meter->quiet = false;
}

/* What a counter's new value means. */
enum step {
	STEP_GREW, /* or stayed */
	STEP_WRAPPED,
	STEP_RESET,
	STEP_DIPPED,  /* it lacks a QP counter, and will come back */
	STEP_REBASED, /* it is the first, or cannot be compared with the last */
};

static enum step step_of(const struct tally *tally, const struct counter_info *info, uint64_t value,
			 const struct inclusion *included, uint64_t *delta)
{
	const enum change change = counter_delta(tally->value, value, info->bits, delta);
	const bool wrapped = change == CHANGE_WRAPPED && !(info->flags & COUNTER_SATURATES);

	if (included && value < included->held)
		return STEP_DIPPED;
	if (!tally->has_total || tally->rebasing || (included && included->regrouped))
		return STEP_REBASED;
	if (change == CHANGE_GREW)
		return STEP_GREW;
	if (included) {
		const uint64_t fall = tally->value - value;
		const uint64_t by_wraps = (uint64_t)(tally->wraps + included->wraps) << 32;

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

static enum verdict verdict_on(const struct tally *tally, const struct counter_info *info,
			       uint64_t value, const struct inclusion *included)
{
	uint64_t delta;
	const enum step step = step_of(tally, info, value, included, &delta);

	if (included && value < included->held)
		return SET_DIPPED;
	/* A fall that may be a wrap says nothing of the other values. */
	if (step == STEP_DIPPED && !delta)
		return SET_DIPPED_OR_RESET;
	return step == STEP_RESET ? SET_RESET : SET_GREW;
}

static enum verdict judge_set(const struct meter *meter, const struct values *values,
			      const struct inclusion *included)
{
	enum verdict gravest = SET_GREW;

	for (size_t i = 0; i < meter->schema->count; i++) {
		enum verdict verdict;

		if ((values->value[i] >= meter->at[i].value &&
		     !(included && values->value[i] < included[i].held)) ||
		    values_state(values, i) != VALUE_KNOWN || meter->info[i]->kind != KIND_COUNTER)
			continue;
		verdict = verdict_on(&meter->at[i], meter->info[i], values->value[i],
				     included ? &included[i] : NULL);
		gravest = verdict > gravest ? verdict : gravest;
	}
	return gravest;
}

static void tally_mark_lost(struct tally *tally)
{
	tally->lost = tally->partial = true;
}

static void tally_idle(struct tally *tally)
{
	tally->has_delta = tally->was_reset = tally->gauge_moved = tally->still = false;
	tally->partial &= tally->behind;
	tally->behind = true;
	tally->lost |= !tally->has_total;
	tally->delta = 0;
}

static void tally_fail(struct tally *tally)
{
	tally_idle(tally);
	tally->has_value = tally->has_rate = tally->saturated = false;
	tally->rate = 0;
}

/*
 * A value comes from somewhere within its read. Two reads that take equally long are off alike, so
 * it is their difference that makes the time between them uncertain. A rate whose time is too
 * uncertain is unknown, and the next one covers both.
 */
static void update_rate(struct tally *tally, struct moment when)
{
	const int64_t span_ns = when.ns - tally->rate_from.ns;
	const int64_t doubt_ns = llabs(when.slack_ns - tally->rate_from.slack_ns);

	tally->rate = 0;
	tally->has_rate =
		tally->has_delta && (!tally->delta || doubt_ns * RATE_PRECISION < span_ns);
	if (tally->has_rate && tally->delta)
		tally->rate = (double)(tally->sum - tally->rate_sum) / ns_to_seconds(span_ns);
	if (tally->has_rate || !tally->has_delta || when.slack_ns < tally->rate_from.slack_ns) {
		tally->rate_from = when;
		tally->rate_sum = tally->sum;
	}
}

static void tally_take(struct tally *tally, uint64_t value, struct moment when)
{
	if (!tally->first_ns)
		tally->first_ns = when.ns;
	tally->value = value;
	tally->read_ns = when.ns;
	tally->has_value = tally->has_total = true;
	tally->behind = tally->rebasing = false;
	tally->wraps = 0;
}

static void update_gauge(struct tally *tally, uint64_t value, struct moment when)
{
	tally->gauge_moved = tally->has_total && value != tally->value;
	tally->total = value;
	tally_take(tally, value, when);
}

static void update_counter(struct meter *meter, size_t i, uint64_t value, struct moment when,
			   const struct inclusion *included, enum verdict verdict)
{
	struct tally *tally = &meter->at[i];
	const bool saturated = is_saturated(meter->info[i], value);
	uint64_t delta;
	enum step step = step_of(tally, meter->info[i], value, included, &delta);

	if (verdict == SET_RESET && (step == STEP_WRAPPED || step == STEP_DIPPED))
		step = STEP_RESET;
	/* Growth can hide a dip in one value that another shows. */
	if (included && included->held && (verdict == SET_DIPPED || verdict == SET_DIPPED_OR_RESET))
		step = STEP_DIPPED;
	if (step == STEP_DIPPED) {
		tally->wraps += included ? included->wraps : 0;
		tally_fail(tally);
		if (verdict != SET_DIPPED)
			tally_mark_lost(tally);
		return;
	}
	tally->was_reset = step == STEP_RESET;
	tally->has_delta = step <= STEP_WRAPPED && !(saturated && !delta);
	/*
	 * What stands after a reset is new, unless it may be what freed QP counters held, or the
	 * fall is too small to have come from a reset.
	 */
	if (tally->was_reset && !meter->has_included && value <= tally->value / 2)
		tally->delta = value;
	else
		tally->delta = tally->has_delta ? delta : 0;
	if (saturated || tally->was_reset || (step == STEP_REBASED && tally->first_ns))
		tally_mark_lost(tally);
	if (!tally->has_total)
		tally->total = meter->totals_from_zero ? 0 : value;
	tally->sum += tally->delta;
	tally->total += tally->delta;
	tally->has_sum |= tally->has_delta || tally->delta;
	tally->ever_reset |= tally->was_reset;
	tally->saturated = saturated;
	tally->still = tally->has_delta && !tally->delta;
	update_rate(tally, when);
	tally_take(tally, value, when);
}

void meter_update(struct meter *meter, const struct values *values, struct moment when,
		  const struct inclusion *included)
{
	enum verdict verdict;
	int64_t oldest_ns = when.ns;

	adopt_schema(meter, values->schema);
	verdict = judge_set(meter, values, included);
	meter->has_included |= included != NULL;
	meter->quiet = true;
	for (size_t i = 0, count = meter->schema->count; i < count; i++) {
		const enum value_state state = values_state(values, i);
		struct tally *tally = &meter->at[i];

		if (state == VALUE_SKIPPED && !tally->sampled)
			continue;
		tally->partial &= tally->behind;
		if (state == VALUE_KNOWN && tally->read_ns && tally->read_ns < oldest_ns)
			oldest_ns = tally->read_ns;
		if (tally->still && values->value[i] == tally->value && state == VALUE_KNOWN &&
		    verdict == SET_GREW && !(included && included[i].regrouped)) {
			tally->read_ns = when.ns;
			tally->rate_from = when;
			continue;
		}
		tally->sampled = state != VALUE_SKIPPED;
		if (state == VALUE_DEFERRED)
			tally_idle(tally);
		else if (state != VALUE_KNOWN)
			tally_fail(tally);
		else if (meter->info[i]->kind == KIND_GAUGE)
			update_gauge(tally, values->value[i], when);
		else
			update_counter(meter, i, values->value[i], when,
				       included ? &included[i] : NULL, verdict);
		meter->quiet &= tally->still;
	}
	if (verdict == SET_RESET || verdict == SET_DIPPED_OR_RESET)
		meter_mark_lost(meter);
	meter->interval_ns = when.ns - oldest_ns;
	meter->read_ns = when.ns;
}

void meter_start(struct meter *meter, const struct schema *schema, const uint64_t *values,
		 struct moment when)
{
	meter_free(meter);
	adopt_schema(meter, schema);
	for (size_t i = 0; i < meter_count(meter); i++) {
		tally_take(&meter->at[i], values ? values[i] : 0, when);
		meter->at[i].rate_from = when;
	}
}

void meter_rebase(struct meter *meter, bool keep_totals)
{
	for (size_t i = 0; i < meter_count(meter); i++) {
		meter->at[i].rebasing = true;
		meter->at[i].still = false;
		meter->at[i].has_total &= keep_totals;
		/* Should these counters come back, their values would be below their totals. */
		meter->totals_from_zero |= !keep_totals && meter->at[i].total > meter->at[i].value;
	}
}

void meter_zero_totals(struct meter *meter)
{
	meter->totals_from_zero = true;
	for (size_t i = 0; i < meter_count(meter); i++)
		if (meter->info[i]->kind == KIND_COUNTER)
			meter->at[i].total = 0;
}

void meter_idle(struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++)
		tally_idle(&meter->at[i]);
	meter->quiet = false;
	meter->interval_ns = 0;
}

void meter_fail(struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++)
		tally_fail(&meter->at[i]);
	meter->quiet = false;
	meter->interval_ns = 0;
}

void meter_stand_still(struct meter *meter)
{
	meter->quiet = true;
	for (size_t i = 0; i < meter_count(meter); i++) {
		struct tally *tally = &meter->at[i];

		tally_idle(tally);
		tally->rate = 0;
		tally->behind = tally->partial = false;
		tally->still = tally->has_delta = tally->has_rate = tally->has_value =
			tally->has_total;
		meter->quiet &= tally->still;
	}
}

bool meter_has_grown(const struct meter *meter)
{
	for (size_t i = 0; !meter->quiet && i < meter_count(meter); i++)
		if (meter->at[i].delta)
			return true;
	return false;
}

bool meter_is_lost(const struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++)
		if (meter->at[i].lost)
			return true;
	return false;
}

void meter_mark_lost(struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++)
		tally_mark_lost(&meter->at[i]);
}

/* Adds a part to a sum that began as all zeros. What is unknown of one part is so of the sum. */
static void tally_add(struct tally *sum, const struct tally *part, unsigned int scale)
{
	const bool first = !sum->sampled;

	sum->value += part->value * scale;
	sum->delta += part->delta * scale;
	sum->sum += part->sum * scale;
	sum->total += part->total * scale;
	sum->rate += part->rate * scale;
	sum->first_ns = first || part->first_ns < sum->first_ns ? part->first_ns : sum->first_ns;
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
static bool stays_still(const struct meter *meter, size_t i, const struct meter *const *parts,
			size_t count)
{
	for (size_t each = 0; each < count; each++)
		if (parts[each]->schema != meter->schema || !parts[each]->at[i].still ||
		    parts[each]->at[i].partial || parts[each]->at[i].lost > meter->at[i].lost)
			return false;
	return count && meter->at[i].still && !meter->at[i].partial;
}

static void combine_one(struct meter *meter, size_t i, const struct meter *const *parts,
			size_t count, bool inherit)
{
	struct tally *tally = &meter->at[i], now = { 0 };

	for (size_t each = 0; each < count; each++) {
		const struct tally *part =
			parts[each]->schema == meter->schema
				? &parts[each]->at[i]
				: meter_find(parts[each], meter->schema->name[i].text);

		/* One that stands still adds nothing to the others. */
		if (part && part->sampled && !(part->still && now.sampled && !part->lost))
			tally_add(&now, part, 1);
	}
	if (!now.sampled) {
		tally_fail(tally);
		return;
	}
	/* Parts come and go, so the running figures grow by deltas alone. */
	now.sum = tally->sum + now.delta;
	now.has_sum = tally->has_sum || now.has_delta || now.delta;
	now.total = inherit ? now.total : tally->total + now.delta;
	now.has_total = true;
	now.first_ns = tally->first_ns ? tally->first_ns : now.first_ns;
	now.ever_reset |= tally->ever_reset;
	now.lost |= tally->lost;
	now.still = now.has_delta && !now.delta;
	*tally = now;
}

void meter_combine(struct meter *meter, const struct meter *const *parts, size_t count,
		   bool inherit)
{
	meter->interval_ns = 0;
	for (size_t each = 0; each < count; each++) {
		adopt_schema(meter, schema_union(meter->schema, parts[each]->schema));
		meter->read_ns = parts[each]->read_ns;
		meter->interval_ns = parts[each]->interval_ns;
	}
	meter->quiet = true;
	for (size_t i = 0; i < meter_count(meter); i++) {
		if (stays_still(meter, i, parts, count))
			meter->at[i].read_ns = meter->read_ns;
		else
			combine_one(meter, i, parts, count, inherit);
		meter->quiet &= meter->at[i].still;
	}
}

void meter_clear_sums(struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++) {
		struct tally *tally = &meter->at[i];

		tally->rate_sum -= tally->sum;
		tally->sum = 0;
		tally->first_ns = tally->read_ns;
		tally->has_sum = tally->ever_reset = tally->still = false;
		tally->lost = !tally->has_total;
	}
}

void meter_since_start(struct meter *meter)
{
	meter->interval_ns = 0;
	meter->quiet = false;
	for (size_t i = 0; i < meter_count(meter); i++) {
		struct tally *tally = &meter->at[i];
		const int64_t span_ns = tally->read_ns - tally->first_ns;

		tally->has_delta = tally->has_rate = tally->has_sum;
		tally->was_reset = tally->ever_reset;
		tally->partial = tally_is_incomplete(tally);
		tally->delta = tally->sum;
		tally->rate = span_ns > 0 ? (double)tally->sum / ns_to_seconds(span_ns) : 0;
		if (span_ns > meter->interval_ns)
			meter->interval_ns = span_ns;
	}
}

void meter_free(struct meter *meter)
{
	free(meter->at);
	*meter = (struct meter){ 0 };
}

struct tally meter_throughput(const struct meter *driver, const struct meter *port,
			      enum counter_role role)
{
	const struct schema *source =
		throughput_source(driver->schema, port ? port->schema : NULL, role);
	const struct meter *meter = port && source != driver->schema ? port : driver;
	struct tally total = { 0 };

	for (size_t i = 0; source && i < source->count; i++) {
		if (meter->info[i]->role != role)
			continue;
		if (!meter->at[i].sampled)
			return (struct tally){ 0 };
		tally_add(&total, &meter->at[i], throughput_scale(meter->info[i]));
	}
	return total;
}
