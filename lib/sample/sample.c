// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/sample.h"

#include <sys/param.h>

#include "sample/accounts.h"
#include "sample/counters.h"

static void each_qp_set(struct sampled_link *link, void (*apply)(struct counter_set *))
{
	vec_for_each(counter, &link->counters)
		apply(&counter->set);
	for (enum grouping by = BY_PROCESS; by < GROUPING_COUNT; by++)
		vec_for_each(account, &link->accounts[by])
			apply(&account->set);
}

static void each_set(struct sampled_link *link, void (*apply)(struct counter_set *))
{
	for (enum part_id id = 0; id < PART_COUNT; id++)
		apply(&link->sets[id]);
	each_qp_set(link, apply);
}

static void link_free(struct sampled_link *link)
{
	each_set(link, set_free);
	vec_for_each(counter, &link->counters)
		sampled_counter_free(counter);
	for (enum grouping by = BY_PROCESS; by < GROUPING_COUNT; by++) {
		vec_for_each(account, &link->accounts[by])
			account_free(account);
		vec_free(&link->accounts[by]);
	}
	for (enum part_id id = 0; id < PART_COUNT; id++)
		free(link->status[id].error);
	vec_free(&link->counters);
	vec_free(&link->id_uses);
	vec_free(&link->followed_qps);
	vec_free(&link->cut_off);
	vec_free(&link->failures);
	vec_free(&link->members);
	vec_free(&link->hops);
	vec_free(&link->settings.statistics);
	counters_free(&link->included);
	qp_table_free(&link->qps);
	qp_table_free(&link->last_members);
	free(link->workloads);
	free(link);
}

static void update_status(struct part_status *status, struct part *part, int64_t now_ns)
{
	const int cause = part->state == PART_FAILED && part->error ? part->error->cause : 0;

	free(status->error);
	status->state = part->state;
	status->error = part->error;
	part->error = NULL;
	status->error_is_new = cause && cause != status->last_cause;
	if (part->state == PART_FAILED || part->state == PART_READ)
		status->last_cause = cause;
	if (part->state != PART_SKIPPED && !status->asked_ns)
		status->asked_ns = now_ns;
	if (part->ended_ns && part->state != PART_DEFERRED)
		status->read_ns = part->ended_ns;
}

/* Whether the part gives no values now, and those from before no longer hold either. */
static bool is_void(const struct part *part)
{
	return !part->ended_ns && (part->state == PART_FAILED || part->state == PART_UNSUPPORTED);
}

static void update_descriptions(const struct sample *sample, struct sampled_link *link,
				struct part *parts)
{
	struct part *part = &parts[PART_SPEED];

	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (sample->parts_with_facts & PART_BIT(id))
			facts_update(link->facts, id, &parts[id]);
	if (part->ended_ns || is_void(part)) {
		vec_free(&link->members);
		vec_copy(&link->members, &part->members);
	}
	part = &parts[PART_SETTINGS];
	if (part->ended_ns || is_void(part)) {
		vec_free(&link->settings.statistics);
		link->settings = part->settings;
		part->settings = (struct settings){ 0 };
	}
	part = &parts[PART_PCIE];
	if (part->hops.count || is_void(part)) {
		vec_free(&link->hops);
		link->hops = part->hops;
		part->hops = (pcie_path){ 0 };
	}
}

static void update_log(struct change_counts *now, const struct change_counts *was,
		       const struct value *facts)
{
	now->first_log_us = now->log_us = was->log_us;
	now->knows_log = was->knows_log || value_is_known(facts[FACT_LOG_FAULT_AT]);
	for (size_t i = 0; i < ARRAY_SIZE(log_time_facts); i++)
		now->log_us = MAX(now->log_us, facts[log_time_facts[i]].number);
	now->logs = was->knows_log && now->log_us > was->log_us;
}

static void update_changes(struct sampled_link *link, bool speed_is_fresh)
{
	const uint8_t state = (uint8_t)link->facts[FACT_STATE].number;
	const uint64_t speed = link->facts[FACT_SPEED].number;
	const bool has_netdev = value_text(link->facts[FACT_NETDEV])[0];
	const struct change_counts was = link->changes;
	struct change_counts *now = &link->changes;

	*now = (struct change_counts){ .first_state = was.state,
				       .state = was.state,
				       .first_speed = was.speed,
				       .speed = was.speed };
	update_log(now, &was, link->facts);
	if (!value_is_known(link->facts[FACT_STATE]))
		return;
	/* A port reports its netdev only while the two are in one namespace. */
	link->just_moved |= was.state && has_netdev != link->had_netdev;
	link->had_netdev = has_netdev;
	now->state = state;
	now->states = was.state && state != was.state;
	/* A link that is down may report any speed, and an earlier reading may be from then. */
	if (speed && speed_is_fresh && state == PORT_STATE_ACTIVE)
		now->speed = speed;
	now->speeds = was.speed && now->speed != was.speed;
	now->lowest_speed = now->speed < was.speed ? now->speed : 0;
}

static void update_set(const struct sample *sample, struct sampled_link *link, enum part_id id,
		       struct part *part)
{
	struct counter_set *set = &link->sets[id];
	const bool begins_late = !set->schema && sample->ticks;
	struct inclusion *included;

	if (!part->values.schema) {
		(is_void(part) ? set_fail : set_idle)(set);
		return;
	}
	/* A bond that fails over gives the link another netdev, with a past of its own. */
	if (id == PART_NETDEV) {
		if (part->port_state.netdev_index != link->netdev_index)
			set_rebase(set, false);
		link->netdev_index = part->port_state.netdev_index;
		memcpy(link->netdev_name, part->port_state.netdev, sizeof(link->netdev_name));
	}
	included = id == PART_DRIVER ? counters_included(link, part) : NULL;
	set->part = id;
	set_update(set, &part->values, moment_of(part), included);
	if (begins_late)
		set_mark_lost(set);
	free(included);
}

static void update_has_carried(struct sampled_link *link)
{
	static const enum counter_role roles[] = { ROLE_RX_BYTES, ROLE_TX_BYTES };
	struct value *fact = &link->facts[FACT_HAS_CARRIED];

	for (size_t i = 0; i < ARRAY_SIZE(roles) && !value_is_set(*fact); i++)
		if (set_throughput(&link->sets[PART_DRIVER], &link->sets[PART_PORT], roles[i])
			    .value)
			*fact = flag_value(true);
}

/*
 * A kept counter outlives its QPs, and the list of all QPs may be older than their end. They must
 * not pass for uncounted then.
 */
static void update_followed_qps(struct sampled_link *link, bool list_is_new)
{
	if (list_is_new || !link->has_qps)
		link->followed_qps.count = 0;
	vec_for_each(counter, &link->counters)
		for (size_t i = 0;
		     counter->counter.kept && link->has_qps && i < counter->counter.lqpns.count;
		     i++)
			vec_push(&link->followed_qps, counter->counter.lqpns.at[i]);
	vec_unique(&link->followed_qps, id_compare);
}

static void update_qps(struct sample *sample, struct sampled_link *link, struct part *parts)
{
	struct part *counters = &parts[PART_COUNTERS], *qps = &parts[PART_QPS];
	const bool is_first = !link->counters_read.ns, inherit = is_first && !link->name_is_reused;

	if (qps->ended_ns || is_void(qps) || qps->state == PART_SKIPPED) {
		qp_table_free(&link->qps);
		link->qps = qps->qps;
		link->has_qps = qps->ended_ns;
		qps->qps = (struct qp_table){ 0 };
	}
	update_followed_qps(link, qps->ended_ns);
	if (counters->ended_ns)
		counters_update(sample, link, counters);
	else
		each_qp_set(link, is_void(counters) ? set_fail : set_idle);
	if (sample->groupings >= GROUPING_BIT(BY_PROCESS))
		find_unowned_faults(sample, link, parts[PART_DRIVER].state);
	if (!counters->ended_ns)
		return;
	link->knows_uncounted = link->has_qps && !link->had_oversized &&
				!(sample->filter && sample->filter->cntn.count);
	if (sample->filter && sample->filter->peer)
		link->unknown_peers = count_unknown_peers(
			sample->filter, link->has_qps ? &link->qps : &counters->qps);
	accounts_update(sample, link, &counters->qps, inherit);
	qp_table_free(&link->last_members);
	link->last_members = counters->qps;
	counters->qps = (struct qp_table){ 0 };
	link->counters_tick_ns = sample->time_ns;
	if (is_first && sample->ticks)
		each_qp_set(link, set_mark_lost);
}

static struct former_name *former_name(const struct sample *sample, const struct link *link)
{
	vec_for_each(former, &sample->former_names)
		if (link_same_name(&former->link, link))
			return former;
	return NULL;
}

static void give_up_name(struct sample *sample, const struct link *link, bool renamed)
{
	struct former_name *former = former_name(sample, link);

	if (former)
		*former = (struct former_name){ *link, renamed };
	else
		vec_push(&sample->former_names, (struct former_name){ *link, renamed });
}

/*
 * Whoever tracks totals by name must not take one device's past for another's growth. A device
 * that comes after the last holder of its name was removed has no past to speak of.
 */
static void claim_name(const struct sample *sample, struct sampled_link *link, bool renamed)
{
	const struct former_name *former =
		renamed || link->is_new ? former_name(sample, &link->link) : NULL;

	link->name_is_reused |= former != NULL;
	if (!former || !(renamed || former->renamed || link->link.dev < former->link.dev))
		return;
	each_set(link, set_zero_totals);
}

static void leave(struct sample *sample, struct sampled_link *link, enum presence how)
{
	struct part nothing = { 0 };

	if (link->presence == LINK_PRESENT && how != LINK_MOVED_AWAY)
		give_up_name(sample, &link->link, how == LINK_RENAMED_AWAY);
	link->just_moved = how == LINK_MOVED_AWAY && link->presence == LINK_PRESENT;
	link->just_left = link->presence != how;
	link->presence = how;
	link->has_moved |= how == LINK_MOVED_AWAY;
	link->changes.states = link->changes.speeds = link->changes.lowest_speed = 0;
	link->facts[FACT_STATE] = UNKNOWN_VALUE;
	each_set(link, set_fail);
	for (enum part_id id = 0; id < PART_COUNT; id++)
		update_status(&link->status[id], &nothing, sample->time_ns);
}

/* A link of the sample, and its reading in this tick. */
struct match {
	struct sampled_link *link;
	struct link_reading *reading;
	enum presence presence; /* as that reading says */
};

typedef VEC(struct match) match_list;

static int match_compare(const void *a, const void *b)
{
	const struct sampled_link *left = ((const struct match *)a)->link;
	const struct sampled_link *right = ((const struct match *)b)->link;
	const int order = link_compare(&left->link, &right->link);

	return order ? order : COMPARE(left->serial, right->serial);
}

static enum presence presence_in(const struct reading *device)
{
	if (!device->renamed_away)
		return LINK_PRESENT;
	return device->moved_away ? LINK_MOVED_AWAY : LINK_RENAMED_AWAY;
}

/* A device that returns has a new index, so it is a new link and starts with no deltas. */
static match_list match_links(struct sample *sample, struct tick *tick, bool same_origin)
{
	match_list matches = { 0 };
	size_t known, next = 0;

	vec_for_each(link, &sample->links) {
		(*link)->is_new = (*link)->just_left = false;
		(*link)->failures.count = 0;
		if ((*link)->presence == LINK_PRESENT || sample->keep_gone)
			vec_push(&matches, (struct match){ *link });
		else
			link_free(*link);
	}
	known = same_origin ? matches.count : 0;
	vec_for_each(device, &tick->readings) {
		vec_for_each(reading, &device->links) {
			struct sampled_link *link;

			while (next < known &&
			       (link_compare(&matches.at[next].link->link, &reading->link) < 0 ||
				matches.at[next].link->presence == LINK_REMOVED))
				next++;
			if (next < known &&
			    link_compare(&matches.at[next].link->link, &reading->link) == 0) {
				matches.at[next].reading = reading;
				matches.at[next].presence = presence_in(device);
			} else if (!device->renamed_away) {
				link = xcalloc(1, sizeof(*link));
				*link = (struct sampled_link){ .serial = ++sample->serials,
							       .link = reading->link,
							       .is_new = true };
				vec_push(&matches, (struct match){ link, reading });
			}
		}
	}
	vec_sort(&matches, match_compare);
	return matches;
}

static bool was_renamed(const struct match *match)
{
	return match->link->presence == LINK_RENAMED_AWAY ||
	       strcmp(match->link->link.name, match->reading->link.name) != 0;
}

static void update_link(struct sample *sample, const struct match *match)
{
	struct part *parts = match->reading->part;
	struct sampled_link *link = match->link;
	const bool renamed = was_renamed(match);

	link->just_moved = link->netns_changed =
		strcmp(link->link.netns.name, match->reading->link.netns.name) != 0;
	link->has_moved |= link->just_moved;
	link->link = match->reading->link;
	link->presence = LINK_PRESENT;
	claim_name(sample, link, renamed);
	update_descriptions(sample, link, parts);
	update_changes(link, parts[PART_SPEED].state == PART_READ);
	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (part_table[id].has_values)
			update_set(sample, link, id, &parts[id]);
	update_has_carried(link);
	update_qps(sample, link, parts);
	for (enum part_id id = 0; id < PART_COUNT; id++)
		update_status(&link->status[id], &parts[id], sample->time_ns);
}

/* A counter may have wrapped any number of times while nobody looked, unless it had ended. */
static void mark_gap(struct sampled_link *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++)
		set_mark_lost(&link->sets[id]);
	vec_for_each(counter, &link->counters)
		set_mark_lost(&counter->set);
	for (enum grouping by = BY_PROCESS; by < GROUPING_COUNT; by++)
		vec_for_each(account, &link->accounts[by])
			if (!account->is_final || set_has_grown(&account->set))
				set_mark_lost(&account->set);
}

static bool same_origin(const struct origin *a, const struct origin *b)
{
	return strcmp(a->boot, b->boot) == 0 && a->netns == b->netns && a->core == b->core;
}

void sample_apply(struct sample *sample, struct tick *tick)
{
	const bool continues = sample->ticks && same_origin(&sample->origin, &tick->origin);
	match_list matches = match_links(sample, tick, continues);

	for (enum fact_id id = 0; !sample->ticks && id < FACT_COUNT; id++)
		sample->parts_with_facts |= PART_BIT(fact_table[id].part);
	sample->interval_ns = sample->ticks ? tick->time_ns - sample->time_ns : 0;
	sample->time_ns = tick->time_ns;
	sample->wall_ns = tick->wall_ns;
	sample->start_wall_ns = sample->ticks ? sample->start_wall_ns : tick->wall_ns;
	sample->is_recorded = tick->is_recorded;
	sample->after_gap = tick->after_gap && sample->ticks;
	sample->recorded_interval_ns = tick->recorded_interval_ns;
	sample->rebooted = sample->ticks && strcmp(sample->origin.boot, tick->origin.boot) != 0;
	sample->origin = tick->origin;
	sample->list_error_is_new = tick->list_error.cause && !sample->list_error.cause;
	sample->list_error = tick->list_error;
	vec_free(&sample->unmatched);
	vec_copy(&sample->unmatched, &tick->unmatched);
	/* Names are given up before any is taken, since two devices can swap theirs. */
	vec_for_each(match, &matches) {
		if (match->presence != LINK_PRESENT)
			leave(sample, match->link, match->presence);
		else if (!match->reading && (match->link->presence == LINK_PRESENT || !continues))
			leave(sample, match->link, LINK_REMOVED);
		else if (match->reading && match->link->presence == LINK_PRESENT &&
			 was_renamed(match))
			give_up_name(sample, &match->link->link, true);
	}
	sample->links.count = 0;
	vec_for_each(match, &matches) {
		if (match->reading && match->presence == LINK_PRESENT)
			update_link(sample, match);
		if (sample->after_gap)
			mark_gap(match->link);
		vec_push(&sample->links, match->link);
	}
	sample->ticks++;
	vec_free(&matches);
	tick_free(tick);
}

void sample_free(struct sample *sample)
{
	vec_for_each(link, &sample->links)
		link_free(*link);
	vec_free(&sample->links);
	vec_free(&sample->unmatched);
	vec_free(&sample->former_names);
	vec_free(&sample->descendants);
	vec_free(&sample->unrelated);
}
