// SPDX-License-Identifier: GPL-2.0-or-later
#include "locate/port_watch.h"

#include <unistd.h>

#include "kernel/ports.h"
#include "kernel/sysfs.h"
#include "sample/counter_set.h"

#define PORT_TRIES 3

static bool has_globs(const struct port_watch *watch)
{
	return watch->globs && watch->globs->count;
}

static int read_port(struct host *host, const struct port_watch *watch, struct values *values,
		     struct stat_error *err)
{
	const glob_list *globs = watch->needed.count ? &watch->needed : watch->globs;
	const int device = globs && globs->count ? sysfs_open(host, &watch->link) : -1;
	const int ret = port_read(host, &watch->link, device, globs, values);

	if (device >= 0)
		close(device);
	return ret ? port_error(host, &watch->link, ret, err) : 0;
}

static bool is_wanted(const struct port_watch *watch, const char *name,
		      const struct counter_info *info)
{
	if (info->kind != KIND_COUNTER)
		return false;
	if (has_globs(watch))
		return globs_allow(watch->globs, name);
	if (!info->name)
		return counter_is_named_like_error(name);
	return info->class >= CLASS_RETRY && !(info->flags & COUNTER_ROUTINE);
}

int port_watch_open(struct host *host, struct port_watch *watch, struct stat_error *err)
{
	struct values values = { 0 };
	const int ret = read_port(host, watch, &values, err);

	for (size_t i = 0; !ret && i < values_count(&values); i++) {
		const size_t flushes = schema_find_flushes(values.schema, i);
		struct watched_name name = { values.schema->name[i].text,
					     schema_info(values.schema)[i] };

		/* The work that a closing QP cancels is no error, unless it is asked for. */
		if (!has_globs(watch) && flushes < values.schema->count)
			name.flushes = values.schema->name[flushes].text;
		if (is_wanted(watch, name.name, name.info))
			vec_push(&watch->names, name);
	}
	values_free(&values);
	return ret;
}

void port_watch_drop(struct port_watch *watch, size_t name)
{
	watch->names.at[name].is_dropped = true;
	words_free(&watch->needed);
	vec_for_each(each, &watch->names) {
		if (each->is_dropped)
			continue;
		vec_push(&watch->needed, xstrdup(each->name));
		if (each->flushes)
			vec_push(&watch->needed, xstrdup(each->flushes));
	}
}

/* The caller frees the set, whose deltas are those from one reading to the other. */
static struct counter_set change_between(const struct values *was, const struct values *now)
{
	struct counter_set change = { 0 };

	if (was->schema && now->schema) {
		set_update(&change, was, (struct moment){ 1 }, NULL);
		set_update(&change, now, (struct moment){ 2 }, NULL);
	}
	return change;
}

/* Returns false, and gives 0, if a value is missing or has fallen. */
static bool growth(const struct counter_set *change, const struct watched_name *name,
		   uint64_t *delta)
{
	const struct counter_stats *stats = name->is_dropped ? NULL : set_find(change, name->name);

	*delta = 0;
	if (!stats || !stats->has_delta)
		return false;
	*delta = name->flushes ? set_faults(change, (size_t)(stats - change->at)) : stats->delta;
	return true;
}

static bool has_fallen(const struct counter_set *change)
{
	set_for_each_moved(i, change)
		if (change->at[i].was_reset)
			return true;
	return false;
}

static size_t count_common(const id_list *a, const id_list *b)
{
	size_t common = 0;

	vec_for_each(id, a)
		common += id_list_has(b, *id);
	return common;
}

static void remember(struct watched_counter *watched, const struct qp_counter *now)
{
	qp_counter_free(&watched->last);
	watched->last = *now;
	watched->last.values.value =
		xmemdup(now->values.value, values_count(&now->values) * sizeof(uint64_t));
	vec_copy(&watched->last.lqpns, &now->lqpns);
	vec_for_each(lqpn, &now->lqpns)
		vec_push(&watched->lqpns, *lqpn);
	vec_unique(&watched->lqpns, id_compare);
}

/* Ids are reused, so a counter is the same only while it keeps a QP. */
static void update_counter(const struct port_watch *watch, struct watched_counter *watched,
			   const struct qp_counter *now, const struct counter_set *change)
{
	const size_t common = now ? count_common(&now->lqpns, &watched->last.lqpns) : 0;
	const bool is_sum = common && sums_present_qps(now);
	const bool fell = common && has_fallen(change);
	bool has_same_qps;

	watched->is_freed = !now || (!common && !now->oversized);
	watched->has_ended = !common || (fell && !is_sum);
	if (watched->has_ended)
		return;
	has_same_qps = common == now->lqpns.count && common == watched->last.lqpns.count;
	/* A sum whose query fails reads 0, and then returns to where it was. */
	if (fell && has_same_qps)
		return;
	/* A sum gains a QP's whole past when it joins, and may show that only a reading later. */
	for (size_t i = 0;
	     (!is_sum || (has_same_qps && watched->is_steady)) && i < watch->names.count; i++) {
		uint64_t delta;

		growth(change, &watch->names.at[i], &delta);
		watched->growth[i].outer += delta;
	}
	watched->is_steady = common == now->lqpns.count;
	remember(watched, now);
}

static void update_counters(struct port_watch *watch, const counter_list *counters)
{
	id_list known = { 0 };

	vec_for_each(watched, &watch->counters) {
		const struct qp_counter *now = counters_find(counters, watched->last.id);
		struct counter_set change = { 0 };

		if (watched->has_ended)
			continue;
		if (now)
			change = change_between(&watched->last.values, &now->values);
		update_counter(watch, watched, now, &change);
		set_free(&change);
		if (!watched->has_ended)
			vec_push(&known, watched->last.id);
	}
	vec_sort(&known, id_compare);
	vec_for_each(counter, counters) {
		struct watched_counter fresh = { .is_own = id_list_has(&watch->own, counter->id) };

		if (!counter->lqpns.count || id_list_has(&known, counter->id))
			continue;
		fresh.is_steady = fresh.is_own;
		fresh.growth = xcalloc(watch->names.count, sizeof(*fresh.growth));
		remember(&fresh, counter);
		vec_push(&watch->counters, fresh);
	}
	/* From now on, one of those ids on a new counter is somebody else's. */
	watch->own.count = 0;
	watch->cost = counters_cost(counters);
	vec_free(&known);
}

static int poll_counters(struct host *host, struct port_watch *watch, counter_list *counters,
			 struct stat_error *err)
{
	const int ret = counters_read_with_empty(host, &watch->link, counters, err);

	if (!ret)
		update_counters(watch, counters);
	return ret;
}

int port_watch_poll(struct host *host, struct port_watch *watch, struct stat_error *err)
{
	counter_list counters = { 0 };
	const int ret = poll_counters(host, watch, &counters, err);

	counters_free(&counters);
	return ret;
}

static void set_inner(struct port_watch *watch)
{
	vec_for_each(watched, &watch->counters)
		for (size_t i = 0; i < watch->names.count; i++)
			watched->growth[i].inner =
				watched->growth[i].outer - watched->growth[i].early;
}

/*
 * A total that is read while a QP counter ends can be wrong by that whole counter, and one that
 * includes sums of QPs is no count of events. Either way it gives no values.
 */
static int read_between_polls(struct host *host, struct port_watch *watch, struct values *values,
			      struct stat_error *err)
{
	bool lasted = false, has_sums = false;
	int ret = 0;

	for (int tries = 0; !ret && !lasted && !has_sums && tries < PORT_TRIES; tries++) {
		counter_list before = { 0 }, after = { 0 };

		ret = poll_counters(host, watch, &before, err);
		set_inner(watch);
		has_sums = vec_any(counter, &before,
				   counter->values.schema && sums_present_qps(counter));
		if (!ret && !has_sums)
			ret = read_port(host, watch, values, err);
		if (!ret && !has_sums)
			ret = poll_counters(host, watch, &after, err);
		lasted = !ret && !has_sums && counters_lasted(&before, &after, &watch->empty);
		if (!lasted)
			values_free(values);
		counters_free(&before);
		counters_free(&after);
	}
	return ret;
}

void port_watch_end(struct port_watch *watch)
{
	vec_for_each(watched, &watch->counters) {
		qp_counter_free(&watched->last);
		vec_free(&watched->lqpns);
		free(watched->growth);
	}
	vec_for_each(name, &watch->names)
		name->is_known = false;
	vec_free(&watch->counters);
	vec_free(&watch->own);
	values_free(&watch->first);
}

int port_watch_begin(struct host *host, struct port_watch *watch, const id_list *own,
		     struct stat_error *err)
{
	int ret;

	port_watch_end(watch);
	vec_for_each(id, own)
		vec_push(&watch->own, *id);
	ret = read_between_polls(host, watch, &watch->first, err);
	vec_for_each(watched, &watch->counters)
		for (size_t i = 0; i < watch->names.count; i++)
			watched->growth[i].early = watched->growth[i].outer;
	return ret;
}

int port_watch_measure(struct host *host, struct port_watch *watch, struct stat_error *err)
{
	struct values now = { 0 };
	const int ret = read_between_polls(host, watch, &now, err);
	struct counter_set change = change_between(&watch->first, &now);

	vec_for_each(name, &watch->names)
		name->is_known = growth(&change, name, &name->delta);
	set_free(&change);
	values_free(&now);
	return ret;
}

/* A burst that came only while the port was being read must not be lost, for it may be the last. */
uint64_t port_watch_charged(const struct port_watch *watch, const struct watched_counter *watched,
			    size_t name)
{
	return watch->names.at[name].is_known && watched->growth[name].inner
		       ? watched->growth[name].inner
		       : watched->growth[name].outer;
}

uint64_t port_watch_total(const struct port_watch *watch, size_t name)
{
	const uint64_t port = watch->names.at[name].delta;
	uint64_t sum = port_watch_unexplained(watch, name);

	vec_for_each(watched, &watch->counters)
		sum += port_watch_charged(watch, watched, name);
	return port > sum ? port : sum;
}

uint64_t port_watch_unexplained(const struct port_watch *watch, size_t name)
{
	const uint64_t port = watch->names.at[name].delta;
	uint64_t explained = 0;

	vec_for_each(watched, &watch->counters)
		explained += watched->growth[name].outer;
	return port > explained ? port - explained : 0;
}

void port_watch_free(struct port_watch *watch)
{
	port_watch_end(watch);
	vec_free(&watch->names);
	vec_free(&watch->empty);
	words_free(&watch->needed);
}
