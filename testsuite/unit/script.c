// SPDX-License-Identifier: GPL-2.0-or-later
#include "script.h"

#include <bsd/string.h>
#include <stdio.h>

#include "unit.h"

#define NO_COUNTER UINT32_MAX
#define QP_TYPE_RC 2
#define PHYSICAL_STATE_LINK_UP 5

static void values_assign(struct values *to, const struct values *from)
{
	values_reset(to, from->schema, VALUE_KNOWN);
	memcpy(to->value, from->value, from->schema->count * sizeof(*to->value));
}

/* NULL if the set has no such name. */
static uint64_t *value_named(const struct values *values, const char *name)
{
	const size_t i = values->schema ? schema_find(values->schema, name) : 0;

	return i < values_count(values) ? &values->value[i] : NULL;
}

/* Adds the values whose names the sum has. */
static void values_add(struct values *sum, const struct values *part)
{
	for (size_t i = 0; i < values_count(part); i++) {
		uint64_t *value = value_named(sum, part->schema->name[i].text);

		if (value)
			*value += part->value[i];
	}
}

static void change_schema(struct values *values, const struct schema *schema)
{
	struct values old = *values;

	*values = (struct values){ 0 };
	values_reset(values, schema, VALUE_KNOWN);
	values_add(values, &old);
	values_free(&old);
}

void script_names(struct values *values, enum counter_family source, const char *const *names)
{
	size_t count = 0;

	while (names[count])
		count++;
	change_schema(values, schema_intern(source, names, count));
}

static void count_in(struct values *values, const char *name, uint64_t events)
{
	const size_t i = schema_find(values->schema, name);
	const struct counter_info *info;
	uint64_t top;

	assert_true(i < values->schema->count);
	info = schema_info(values->schema)[i];
	top = UINT64_MAX >> (64 - info->bits);
	if ((info->flags & COUNTER_SATURATES) && events > top - values->value[i])
		values->value[i] = top;
	else
		values->value[i] = (values->value[i] + events) & top;
}

static struct values *set_with(struct script_link *link, const char *name)
{
	if (value_named(&link->port, name))
		return &link->port;
	return value_named(&link->netdev, name) ? &link->netdev : &link->default_set;
}

uint64_t *script_value(struct script_link *link, const char *name)
{
	uint64_t *value = value_named(set_with(link, name), name);

	assert_non_null(value);
	return value;
}

void script_add(struct script_link *link, const char *name, uint64_t events)
{
	count_in(set_with(link, name), name, events);
}

void script_rename(struct script_link *link, const char *name)
{
	strlcpy(link->link.name, name, sizeof(link->link.name));
}

struct script_link *script_plug(struct script *script, const char *name)
{
	const uint32_t index = (uint32_t)script->links.count;
	struct script_link *link = xcalloc(1, sizeof(*link));

	link->link = (struct link){ .dev = index, .port = 1, .ports = 1 };
	link->state = (struct port_state){ PORT_STATE_ACTIVE, PHYSICAL_STATE_LINK_UP,
					   .netdev_index = index + 1 };
	snprintf(link->state.netdev, sizeof(link->state.netdev), "eth%u", index);
	link->facts[FACT_SPEED] = number_value(UINT64_C(100000000000));
	link->facts[FACT_SPEED_TEXT] = fact_text(FACT_SPEED_TEXT, "100 Gb/sec");
	link->facts[FACT_WIDTH] = fact_text(FACT_WIDTH, "4X");
	link->facts[FACT_LINK_LAYER] = fact_text(FACT_LINK_LAYER, "Ethernet");
	link->facts[FACT_IS_VF] = link->facts[FACT_IS_REPRESENTOR] =
		link->facts[FACT_IS_MANAGEMENT] = flag_value(false);
	script_rename(link, name);
	script_names(&link->default_set, FAMILY_UNKNOWN,
		     NAMES("rx_write_requests", "out_of_buffer", "packet_seq_err", "np_cnp_sent"));
	script_names(&link->port, FAMILY_PORT, NAMES("port_rcv_data", "symbol_error"));
	script_names(&link->netdev, FAMILY_NETDEV, NAMES("rx_discards_phy", "rx_prio3_pause"));
	vec_push(&script->links, link);
	return link;
}

struct thread *script_thread(struct script *script, const struct thread *process, uint32_t tid)
{
	struct thread *thread = xmemdup(process, sizeof(*process));

	thread->tid = tid;
	if (process->cgroups)
		thread->cgroups = xstrdup(process->cgroups);
	vec_push(&script->threads, thread);
	return thread;
}

struct thread *script_spawn(struct script *script, uint32_t pid, const char *name)
{
	struct thread process = { .owner = { OWNER_PROCESS, pid, script->threads.count + 1 } };

	strlcpy(process.owner.name, name, sizeof(process.owner.name));
	strlcpy(process.name, name, sizeof(process.name));
	return script_thread(script, &process, pid);
}

void script_move(struct script *script, const struct thread *process, uint32_t job)
{
	char cgroups[64];

	snprintf(cgroups, sizeof(cgroups), "0::/slurm/job_%u\n", job);
	vec_for_each(thread, &script->threads) {
		if (owner_compare(&(*thread)->owner, &process->owner) != 0)
			continue;
		free((*thread)->cgroups);
		(*thread)->cgroups = xstrdup(cgroups);
	}
}

/* The number comes first in a QP and in a counter, so id_compare() orders both. */
struct script_counter *script_counter(const struct script_link *link, uint32_t cntn)
{
	return vec_find(&link->counters, &cntn, id_compare);
}

struct script_qp *script_qp(const struct script_link *link, uint32_t lqpn)
{
	return vec_find(&link->qps, &lqpn, id_compare);
}

static void add_qp(struct script_link *link, struct script_qp qp)
{
	assert_null(script_qp(link, qp.lqpn));
	vec_push(&link->qps, qp);
	vec_sort(&link->qps, id_compare);
}

void script_create_qp(struct script_link *link, uint32_t lqpn, const struct thread *thread)
{
	add_qp(link, (struct script_qp){ lqpn, NO_COUNTER, thread });
}

void script_bind(struct script_link *link, uint32_t lqpn, const struct thread *thread,
		 uint32_t cntn, enum binding binding)
{
	struct script_counter counter = { cntn, binding, thread->tid };

	add_qp(link, (struct script_qp){ lqpn, cntn, thread });
	if (script_counter(link, cntn))
		return;
	values_reset(&counter.values, link->default_set.schema, VALUE_KNOWN);
	values_assign(&counter.last_good, &counter.values);
	vec_push(&link->counters, counter);
	vec_sort(&link->counters, id_compare);
}

static void counter_free(struct script_counter *counter)
{
	values_free(&counter->values);
	values_free(&counter->last_good);
}

void script_destroy_qp(struct script_link *link, uint32_t lqpn)
{
	struct script_qp *qp = script_qp(link, lqpn);
	struct script_counter *counter;

	assert_non_null(qp);
	counter = script_counter(link, qp->cntn);
	*qp = link->qps.at[--link->qps.count];
	vec_sort(&link->qps, id_compare);
	if (!counter)
		return;
	vec_for_each(other, &link->qps)
		if (other->cntn == counter->id)
			return;
	change_schema(&link->freed, link->default_set.schema);
	values_add(&link->freed, counter->failing ? &counter->last_good : &counter->values);
	counter_free(counter);
	*counter = link->counters.at[--link->counters.count];
	vec_sort(&link->counters, id_compare);
}

void script_qp_add(struct script_link *link, uint32_t lqpn, const char *name, uint64_t events)
{
	const struct script_qp *qp = script_qp(link, lqpn);
	struct script_counter *counter;

	assert_non_null(qp);
	counter = script_counter(link, qp->cntn);
	count_in(counter ? &counter->values : &link->default_set, name, events);
}

static void list_counters(const struct script_link *link, counter_list *list)
{
	vec_for_each(counter, &link->counters) {
		struct qp_counter listed = { link->link.port, counter->id, counter->oversized };

		if (!counter->oversized) {
			listed.automatic = counter->binding != BIND_MANUAL;
			listed.has_type = counter->binding == BIND_AUTO_TYPE;
			listed.type = listed.has_type ? QP_TYPE_RC : 0;
			listed.creator.tid = counter->binding == BIND_AUTO_PID ? counter->tid : 0;
			values_assign(&listed.values, &counter->last_good);
			vec_for_each(qp, &link->qps)
				if (qp->cntn == counter->id)
					vec_push(&listed.lqpns, qp->lqpn);
		}
		vec_push(list, listed);
	}
}

static void list_qps(const struct script_link *link, bool only_bound, struct qp_table *table)
{
	vec_for_each(qp, &link->qps)
		if (!only_bound || qp->cntn != NO_COUNTER) {
			qp_table_add(table, qp->lqpn, QP_TYPE_RC, qp->thread);
			vec_last(&table->qps)->is_pending = qp->is_pending;
		}
}

static void read_totals(struct script_link *link, struct part *part)
{
	struct values *totals = &part->values;

	values_assign(totals, &link->default_set);
	values_add(totals, &link->freed);
	vec_for_each(counter, &link->counters)
		if (!counter->failing)
			values_add(totals, &counter->values);
	part->counters_unchanged = link->last_totals.schema == totals->schema &&
				   memcmp(link->last_totals.value, totals->value,
					  totals->schema->count * sizeof(*totals->value)) == 0;
	if (!part->counters_unchanged)
		list_counters(link, &part->counters);
	values_assign(&link->last_totals, totals);
}

static void read_part(struct script_link *link, enum part_id id, struct part *part)
{
	switch (id) {
	case PART_STATE:
		part->port_state = link->state;
		break;
	case PART_SPEED:
		vec_copy(&part->members, &link->members);
		break;
	case PART_PORT:
		values_assign(&part->values, &link->port);
		break;
	case PART_QPS:
		list_qps(link, false, &part->qps);
		break;
	case PART_COUNTERS:
		list_counters(link, &part->counters);
		list_qps(link, true, &part->qps);
		vec_copy(&part->qps.failed, &link->failed);
		break;
	case PART_DRIVER:
		read_totals(link, part);
		break;
	case PART_NETDEV:
		values_assign(&part->values, &link->netdev);
		part->port_state = link->state;
		break;
	default:
		break;
	}
	for (enum fact_id fact = 0; fact < FACT_COUNT; fact++)
		if (fact_table[fact].part == id && link->facts[fact].state != IS_UNKNOWN)
			part_set_fact(part, fact, link->facts[fact]);
}

static enum part_state outcome_of(const struct script_link *link, enum part_id id)
{
	if ((id == PART_DRIVER && !link->default_set.schema) ||
	    (id == PART_PORT && !link->port.schema) || (id == PART_NETDEV && !link->netdev.schema))
		return PART_UNSUPPORTED;
	return link->outcome[id] == PART_SKIPPED ? PART_READ : link->outcome[id];
}

static void read_link(struct script_link *link, int64_t now_ns, struct link_reading *reading)
{
	vec_for_each(counter, &link->counters)
		if (!counter->failing)
			values_assign(&counter->last_good, &counter->values);
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		struct part *part = &reading->part[id];
		struct stat_error err;

		part->state = outcome_of(link, id);
		if (part->state == PART_READ) {
			part->began_ns = now_ns;
			part->ended_ns = now_ns + link->delay_ns;
			read_part(link, id, part);
		} else if (part->state == PART_FAILED || part->state == PART_LATE) {
			error_system(&err, part->state == PART_LATE ? ETIMEDOUT : EIO,
				     "cannot read " LINK_FMT, LINK_ARG(&link->link));
			part_set(part, part->state, &err);
		}
	}
	memset(link->outcome, 0, sizeof(link->outcome));
	link->delay_ns = 0;
}

struct tick *script_tick(struct script *script)
{
	struct tick tick = { script->origin, script->time_ns,
			     script->time_ns + SCRIPT_EPOCH_S * NS_PER_S };

	vec_for_each(each, &script->links) {
		struct script_link *link = *each;
		struct reading reading = { .renamed_away = link->presence == LINK_RENAMED_AWAY };
		const bool is_listed =
			link->presence == LINK_PRESENT || (reading.renamed_away && !link->has_left);

		link->has_left = link->presence != LINK_PRESENT;
		if (!is_listed)
			continue;
		reading.links.at = xcalloc(1, sizeof(*reading.links.at));
		reading.links.count = reading.links.room = 1;
		reading.links.at->link = link->link;
		if (reading.renamed_away)
			values_free(&link->last_totals);
		else
			read_link(link, script->time_ns, reading.links.at);
		vec_push(&tick.readings, reading);
	}
	script->time_ns += script->interval_ns;
	vec_push(&script->ticks, tick);
	return vec_last(&script->ticks);
}

void script_play(struct script *script, struct sample *sample)
{
	script_tick(script);
	while (script->given < script->ticks.count)
		sample_apply(sample, &script->ticks.at[script->given++]);
}

static enum source_event step(struct source *source, struct tick *tick, struct source_wait *wait)
{
	struct script *script = (struct script *)source;

	(void)wait;
	if (script->given == script->ticks.count)
		return SOURCE_END;
	*tick = script->ticks.at[script->given];
	script->ticks.at[script->given++] = (struct tick){ 0 };
	vec_for_each(reading, &tick->readings)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if (!(source->demand.parts & PART_BIT(id)))
				part_free(&reading->links.at->part[id]);
	source->demand.now = source->demand.last = false;
	return SOURCE_TICK;
}

static void close_source(struct source *source)
{
	script_free((struct script *)source);
}

struct script *script_new(void)
{
	const struct script script = { .source = { step, close_source },
				       .origin = { "host", "boot" },
				       .time_ns = NS_PER_S,
				       .interval_ns = NS_PER_S };

	return xmemdup(&script, sizeof(script));
}

static void link_free(struct script_link *link)
{
	values_free(&link->default_set);
	values_free(&link->freed);
	values_free(&link->port);
	values_free(&link->netdev);
	values_free(&link->last_totals);
	vec_for_each(counter, &link->counters)
		counter_free(counter);
	vec_free(&link->counters);
	vec_free(&link->qps);
	vec_free(&link->failed);
	vec_free(&link->members);
	free(link);
}

void script_free(struct script *script)
{
	vec_for_each(link, &script->links)
		link_free(*link);
	vec_for_each(thread, &script->threads) {
		free((*thread)->cgroups);
		free(*thread);
	}
	vec_for_each(tick, &script->ticks)
		tick_free(tick);
	vec_free(&script->links);
	vec_free(&script->threads);
	vec_free(&script->ticks);
	free(script);
}

const struct counter_stats *row_stats(const struct row *row, const char *name)
{
	const struct counter_stats *stats = NULL;

	for (size_t i = 0; !stats && i < row->set_count; i++)
		stats = set_find(row->sets[i], name);
	return stats;
}
