// SPDX-License-Identifier: GPL-2.0-or-later
/* A link's QP counters, followed although the kernel reuses their ids. */
#include "sampler_parts.h"

/* About as many as fit in one message of a dump. */
#define ONE_MESSAGE_COUNTERS 20

void sampled_counter_free(struct sampled_counter *counter)
{
	qp_counter_free(&counter->counter);
	meter_free(&counter->meter);
	vec_free(&counter->owners);
	vec_free(&counter->members);
}

/* A dump reads the counter that overflows each message twice. Asking by id reads each once. */
static bool is_cheaper_by_id(const struct sampled_link *link)
{
	vec_for_each(counter, &link->counters)
		if (counter->counter.lqpns.count > COUNTER_QPS_SAFE ||
		    counter->counter.id > CNTN_PROBE_MAX)
			return false;
	return link->counters.count > ONE_MESSAGE_COUNTERS && !link->oversized.count;
}

static int read_counters(struct sampler *sampler, const struct sampled_link *link,
			 counter_list *counters, struct stat_error *err)
{
	struct range every_id = { 0, CNTN_PROBE_MAX };
	range_list ids = { &every_id, is_cheaper_by_id(link), 1 };

	if (sampler->filter && sampler->filter->cntn.count)
		ids = sampler->filter->cntn;
	return counters_read_some(sampler->host, &link->link, &ids, counters, err);
}

static bool share_a_qp(const id_list *a, const id_list *b)
{
	vec_for_each(lqpn, a)
		if (id_list_has(b, *lqpn))
			return true;
	return false;
}

static bool any_fell(const struct meter *meter, const struct values *values)
{
	for (size_t i = 0; meter->schema == values->schema && i < values->schema->count; i++)
		if (values->value[i] < meter->at[i].value)
			return true;
	return meter->schema != values->schema;
}

/* One tick's pass over a link's counters. */
struct pass {
	const struct sampled_link *link;
	int64_t now_ns;
	uint32_t alive; /* the last pid that was found so: most counters have their neighbour's */
};

/* The next job can get the QP numbers of one that has just ended, and its counter's id too. */
static bool lost_an_owner(struct pass *pass, const struct sampled_counter *old)
{
	vec_for_each(owner, &old->owners) {
		if (owner->pid != pass->alive && owner_is_dead(owner))
			return true;
		pass->alive = owner->pid;
	}
	return false;
}

/* Auto mode keeps a counter alive while all of its QPs are replaced. */
static bool is_same_counter(const struct sampled_counter *old, const struct qp_counter *now,
			    bool orphaned)
{
	const struct qp_counter *was = &old->counter;

	if (was->automatic != now->automatic || was->has_type != now->has_type ||
	    was->type != now->type || (now->creator.tid && was->creator.tid != now->creator.tid))
		return false;
	if (share_a_qp(&was->lqpns, &now->lqpns))
		return !orphaned || old->owners.count > 1 || !any_fell(&old->meter, &now->values);
	return now->automatic && !any_fell(&old->meter, &now->values);
}

static bool same_ids(const id_list *a, const id_list *b)
{
	size_t i = 0;

	while (i < a->count && i < b->count && a->at[i] == b->at[i])
		i++;
	return i == a->count && i == b->count;
}

/* Takes over `now`, and what `old` knew if they are one counter. `old` may be NULL. */
static struct sampled_counter follow(struct pass *pass, struct sampled_counter *old,
				     struct qp_counter *now)
{
	const bool orphaned = old && lost_an_owner(pass, old);
	struct sampled_counter counter = { .members_changed = true };
	const struct sampled_link *link = pass->link;

	if (old && is_same_counter(old, now, orphaned)) {
		counter = *old;
		*old = (struct sampled_counter){ .counter.id = now->id };
		counter.members_changed |=
			orphaned || !same_ids(&counter.counter.lqpns, &now->lqpns);
		if (orphaned)
			forget_the_dead(&counter.members);
		qp_counter_free(&counter.counter);
	} else if (link->counters_read_ns && !id_list_has(&link->oversized, now->id)) {
		meter_start_at_zero(&counter.meter, now->values.schema, link->counters_read_ns);
	}
	meter_update(&counter.meter, &now->values, COUNTER_PORT_ONLY, pass->now_ns);
	values_free(&now->values);
	counter.counter = *now;
	return counter;
}

static void follow_all(struct sampled_link *link, counter_list *counters, int64_t now_ns)
{
	__typeof__(link->counters) before = link->counters;
	struct pass pass = { link, now_ns, 0 };
	id_list oversized = { 0 };
	size_t old = 0;

	link->counters.at = xreallocarray(NULL, counters->count, sizeof(*link->counters.at));
	link->counters.count = 0;
	link->counters.room = counters->count;
	vec_for_each(now, counters) {
		bool known;

		while (old < before.count && before.at[old].counter.id < now->id)
			old++;
		known = old < before.count && before.at[old].counter.id == now->id;
		if (now->oversized)
			vec_push(&oversized, now->id);
		else
			vec_push(&link->counters,
				 follow(&pass, known ? &before.at[old] : NULL, now));
	}
	vec_for_each(counter, &before)
		sampled_counter_free(counter);
	vec_free(&before);
	vec_free(&link->oversized);
	link->oversized = oversized;
	link->counters_read_ns = now_ns;
}

void sample_counters(struct sampler *sampler, struct sampled_link *link)
{
	const int64_t now_ns = monotonic_ns();
	counter_list counters = { 0 };
	struct stat_error err;

	/* After a partial reading, the missing counters would return as new, with a spike. */
	if (read_counters(sampler, link, &counters, &err)) {
		sampled_link_fail(link, &err);
		vec_for_each(counter, &link->counters)
			meter_fail(&counter->meter);
		counters_free(&counters);
		return;
	}
	if (counters_oversized_error(&link->link, &counters, &err))
		sampled_link_fail(link, &err);
	follow_all(link, &counters, now_ns);
	vec_free(&counters);
}
