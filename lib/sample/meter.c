// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/meter.h"

#include "model/throughput.h"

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

static enum change change_of(const struct tally *tally, const struct counter_info *info,
			     uint64_t now, uint64_t *delta)
{
	const enum change change = counter_delta(tally->value, now, info->bits, delta);

	return change == CHANGE_WRAPPED && (info->flags & COUNTER_SATURATES) ? CHANGE_RESET
									     : change;
}

/* Without extended port counters, the traffic totals have the same names but 32 bits. */
static bool is_saturated(const struct counter_info *info, uint64_t value)
{
	return (info->flags & COUNTER_SATURATES) &&
	       (value == mask_of(info->bits) || value == UINT32_MAX);
}

/* Enabling an optional counter changes the names; the others carry on. */
static void adopt_schema(struct meter *meter, const struct schema *schema)
{
	struct tally *tallies;

	if (meter->schema == schema)
		return;
	tallies = xcalloc(schema->count, sizeof(*tallies));
	for (size_t i = 0; meter->schema && i < schema->count; i++) {
		const size_t old = schema_find(meter->schema, schema->name[i].text);

		if (old < meter->schema->count)
			tallies[i] = meter->at[old];
	}
	free(meter->at);
	meter->at = tallies;
	meter->schema = schema;
	meter->info = schema_info(schema);
}

/* A reset clears a whole set, so beside a counter that was surely reset, no fall is a wrap. */
static bool was_reset(const struct meter *meter, const struct values *values, size_t first)
{
	uint64_t delta;

	for (size_t i = first; i < meter->schema->count; i++)
		if (values->value[i] < meter->at[i].value &&
		    values_state(values, i) == VALUE_KNOWN &&
		    meter->info[i]->kind == KIND_COUNTER &&
		    change_of(&meter->at[i], meter->info[i], values->value[i], &delta) ==
			    CHANGE_RESET)
			return true;
	return false;
}

static void tally_update(struct tally *tally, const struct counter_info *info, uint64_t value,
			 bool reset, int64_t now_ns)
{
	const bool saturated = is_saturated(info, value);
	enum change change = CHANGE_RESET;

	tally->gauge_moved = info->kind == KIND_GAUGE && tally->has_total && value != tally->value;
	if (!tally->has_total || info->kind == KIND_GAUGE) {
		tally->total = value;
		tally->first_ns = now_ns;
	} else if (!saturated || value != tally->value) {
		change = change_of(tally, info, value, &tally->delta);
	}
	tally->has_delta = change == CHANGE_GREW || (change == CHANGE_WRAPPED && !reset);
	if (!tally->has_delta)
		tally->delta = 0;
	tally->was_reset = !tally->has_delta && value < tally->value && info->kind == KIND_COUNTER;
	tally->ever_reset |= tally->was_reset;
	tally->rate = 0;
	if (tally->delta && now_ns > tally->read_ns)
		tally->rate = (double)tally->delta / ns_to_seconds(now_ns - tally->read_ns);
	tally->sum += tally->delta;
	tally->total += tally->delta;
	tally->value = value;
	tally->read_ns = now_ns;
	tally->has_rate = tally->has_delta;
	tally->has_sum |= tally->has_delta;
	tally->has_value = tally->has_total = true;
	tally->saturated = saturated;
}

static void tally_fail(struct tally *tally)
{
	tally->has_value = tally->has_delta = tally->has_rate = tally->saturated = false;
	tally->was_reset = tally->gauge_moved = false;
	tally->delta = 0;
	tally->rate = 0;
}

static void classify(struct meter *meter, size_t i)
{
	struct tally *tally = &meter->at[i];

	tally->still = tally->has_delta && tally->has_value && !tally->delta && !tally->saturated &&
		       !tally->was_reset;
	if (!tally->still)
		vec_push(&meter->notable, (uint32_t)i);
}

static void classify_all(struct meter *meter)
{
	meter->notable.count = 0;
	for (size_t i = 0; i < meter_count(meter); i++)
		classify(meter, i);
}

void meter_update(struct meter *meter, const struct values *values, unsigned int skip_flags,
		  int64_t now_ns)
{
	bool reset = false;

	adopt_schema(meter, values->schema);
	meter->notable.count = 0;
	for (size_t i = 0, count = meter->schema->count; i < count; i++) {
		const enum value_state state = values_state(values, i);
		struct tally *tally = &meter->at[i];

		if (tally->still && values->value[i] == tally->value && state == VALUE_KNOWN) {
			tally->read_ns = now_ns;
			continue;
		}
		if (values->value[i] < tally->value && !reset)
			reset = was_reset(meter, values, i);
		tally->sampled = state != VALUE_SKIPPED && !(meter->info[i]->flags & skip_flags);
		if (tally->sampled && state == VALUE_KNOWN)
			tally_update(tally, meter->info[i], values->value[i], reset, now_ns);
		else
			tally_fail(tally);
		classify(meter, i);
	}
	meter->interval_ns = meter->read_ns ? now_ns - meter->read_ns : 0;
	meter->read_ns = now_ns;
}

void meter_start_at_zero(struct meter *meter, const struct schema *schema, int64_t since_ns)
{
	struct tally *tallies = xcalloc(schema->count, sizeof(*tallies));

	for (size_t i = 0; i < schema->count; i++)
		tallies[i] = (struct tally){ .first_ns = since_ns,
					     .read_ns = since_ns,
					     .has_total = true };
	meter_free(meter);
	*meter = (struct meter){ schema, schema_info(schema), tallies, since_ns };
}

void meter_idle(struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++) {
		struct tally *tally = &meter->at[i];

		tally->has_delta = tally->was_reset = tally->gauge_moved = false;
		tally->delta = 0;
	}
	classify_all(meter);
}

void meter_fail(struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++)
		tally_fail(&meter->at[i]);
	classify_all(meter);
}

/* Adds a part to a sum that began as all zeros. What is unknown of one part is so of the sum. */
static inline void tally_add(struct tally *sum, const struct tally *part, unsigned int scale)
{
	const bool first = !sum->sampled;

	sum->value += part->value * scale;
	sum->sum += part->sum * scale;
	sum->total += part->total * scale;
	sum->ever_reset |= part->ever_reset;
	if (part->still && !first)
		return;
	sum->delta += part->delta * scale;
	sum->rate += part->rate * scale;
	sum->first_ns = first || part->first_ns < sum->first_ns ? part->first_ns : sum->first_ns;
	sum->read_ns = part->read_ns;
	sum->has_value = part->has_value && (first || sum->has_value);
	sum->has_total = part->has_total && (first || sum->has_total);
	sum->has_delta = part->has_delta && (first || sum->has_delta);
	sum->has_rate = part->has_rate && (first || sum->has_rate);
	sum->has_sum = part->has_sum && (first || sum->has_sum);
	sum->was_reset |= part->was_reset;
	sum->saturated |= part->saturated;
	sum->sampled = true;
}

static struct tally sum_of_parts(const struct meter *meter, size_t i,
				 const struct meter *const *parts, size_t count)
{
	struct tally sum = { 0 };

	for (size_t each = 0; each < count; each++) {
		const struct meter *part = parts[each];
		const size_t at = part->schema == meter->schema
					  ? i
					  : schema_find(part->schema, meter->schema->name[i].text);

		if (at < part->schema->count && part->at[at].sampled)
			tally_add(&sum, &part->at[at], 1);
	}
	return sum;
}

void meter_combine(struct schema_pool *pool, struct meter *meter, const struct meter *const *parts,
		   size_t count)
{
	for (size_t each = 0; each < count; each++) {
		adopt_schema(meter, schema_union(pool, meter->schema, parts[each]->schema));
		meter->read_ns = parts[each]->read_ns;
		meter->interval_ns = parts[each]->interval_ns;
	}
	for (size_t i = 0; i < meter_count(meter); i++) {
		struct tally now = sum_of_parts(meter, i, parts, count);
		struct tally *tally = &meter->at[i];

		if (!now.sampled) {
			tally_fail(tally);
			continue;
		}
		/* Parts come and go, so the running figures grow by deltas alone. */
		now.sum = tally->sum + now.delta;
		now.has_sum = tally->has_sum || now.has_delta || now.delta;
		if (tally->has_total) {
			now.total = tally->total + now.delta;
			now.first_ns = tally->first_ns;
			now.has_total = true;
		}
		*tally = now;
	}
	classify_all(meter);
}

void meter_since_start(struct meter *meter)
{
	for (size_t i = 0; i < meter_count(meter); i++) {
		struct tally *tally = &meter->at[i];
		const int64_t span_ns = tally->read_ns - tally->first_ns;

		tally->has_delta = tally->has_rate = tally->has_sum;
		tally->was_reset = tally->ever_reset;
		tally->delta = tally->sum;
		tally->rate = span_ns > 0 ? (double)tally->sum / ns_to_seconds(span_ns) : 0;
	}
	classify_all(meter);
}

void meter_free(struct meter *meter)
{
	free(meter->at);
	vec_free(&meter->notable);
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
