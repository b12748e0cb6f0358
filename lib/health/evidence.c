// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes evidence of a sample's latest tick. */
#include "health/evidence.h"

#include <sys/param.h>

#include "health/history.h"

struct builder {
	const struct sample *sample;
	const struct evidence_options *options;
	const struct sampled_link *link;
	struct evidence *evidence;
};

static bool is_wanted(const struct builder *builder, const struct counter_info *info)
{
	return info->kind == KIND_COUNTER &&
	       (info->class != CLASS_TRAFFIC || !info->name || counts_netdev_bytes(info) ||
		builder->options->with_traffic);
}

/* Over a long time, a busy 32-bit counter can come round so far that it seems to be reset. */
static bool was_surely_reset(const struct counter_set *set, size_t i)
{
	const struct counter_info *info = set->info[i];

	return set->at[i].was_reset &&
	       (info->bits == 64 || (info->flags & COUNTER_SATURATES) ||
		info->class >= CLASS_RETRY || set->interval_ns < LIMIT_WINDOW_NS / 2);
}

static enum doubt doubt_of(const struct sampled_link *link, enum part_id part, size_t i)
{
	const struct counter_set *set = &link->sets[part];
	const struct counter_stats *stats = &set->at[i];

	/* A netdev that moves is another one, with a past of its own. */
	if (!stats->sampled || (part == PART_NETDEV && link->has_moved) ||
	    (PART_BIT(part) & PARTS_OF_CAUSES))
		return DOUBT_NONE;
	/* Outside the driver's set, a counter that never has a value is not implemented. */
	if (!stats->has_value && part != PART_DRIVER && !stats->has_total)
		return DOUBT_NONE;
	if (!stats->has_value)
		return stats->partial && stats->has_total ? DOUBT_FOR_GOOD : DOUBT_UNTIL_READ;
	return stats->partial && !stats->has_delta && !stats->was_reset && !stats->saturated &&
			       set->interval_ns
		       ? DOUBT_FOR_GOOD
		       : DOUBT_NONE;
}

static void add_set(const struct builder *builder, enum part_id part)
{
	const struct sampled_link *link = builder->link;
	const struct counter_set *set = &link->sets[part];
	/* A slow reply's value may be from the end of its read, so the longest time counts. */
	const int64_t span_ns =
		set->interval_ns + MAX(link->status[part].read_ns - set->read_ns, 0);

	for (size_t i = 0; i < set_size(set); i++) {
		const struct counter_stats *stats = &set->at[i];
		struct growth growth;

		if (stats->has_delta && !stats->delta)
			continue;
		growth = (struct growth){
			.name = set->schema->name[i].text,
			.info = set->info[i],
			.part = part,
			.delta = is_wanted(builder, set->info[i]) ? set_faults(set, i) : 0,
			.old_total =
				stats->first_ns == stats->read_ns && rule_of_total(set->info[i])
					? stats->value
					: 0,
			.span_ns = span_ns,
			.was_reset =
				was_surely_reset(set, i) && !(PART_BIT(part) & PARTS_OF_CAUSES),
			.is_saturated = stats->saturated,
			.doubt = link->status[part].state == PART_READ &&
						 is_wanted(builder, set->info[i])
					 ? doubt_of(link, part, i)
					 : DOUBT_NONE,
			.of_qps = part == PART_DRIVER && !(set->info[i]->flags & COUNTER_PORT_ONLY),
		};
		growth.flushes = growth.delta ? stats->delta - growth.delta : 0;
		if (growth.of_qps && builder->options->of_selection) {
			growth.link_delta = growth.delta;
			growth.delta = growth.flushes = 0;
		}
		if (growth.delta || growth.link_delta || growth.was_reset || growth.is_saturated ||
		    growth.doubt || growth.old_total)
			vec_push(&builder->evidence->counters, growth);
	}
}

/* One sharer has passed the filter, so all have if they agree in everything that it asks about. */
static bool is_wholly_selected(const struct qp_filter *filter,
			       const struct sampled_counter *counter)
{
	const struct workload *common = &counter->workload;

	if (!qp_filter_allows_peer(filter, &counter->peer))
		return false;
	return counter->owner.kind != OWNER_SHARED ||
	       (!filter->pid.count && !filter->comm && !filter->kernel_only &&
		(!filter->job || common->job[0]) && (!filter->pod || common->pod[0]) &&
		(!filter->user || common->user[0]) && (!filter->cgroup || common->cgroup[0]));
}

/* The link's entry for a QP counter's counter, which is added if the link's own has not grown. */
static struct growth *growth_for(struct evidence *evidence, const struct counter_set *set, size_t i)
{
	vec_for_each(growth, &evidence->counters)
		if (growth->of_qps && strcmp(growth->name, set->schema->name[i].text) == 0)
			return growth;
	vec_push(&evidence->counters,
		 (struct growth){ set->schema->name[i].text, set->info[i], PART_DRIVER,
				  .span_ns = set->interval_ns, .of_qps = true });
	return vec_last(&evidence->counters);
}

static void add_share(const struct builder *builder, const struct sampled_counter *counter,
		      struct growth *growth, uint64_t amount)
{
	const enum grouping by = builder->options->by;
	struct share share = { counter->owner, .workload = counter->workload, .amount = amount };

	if (counter->owner.kind == OWNER_SHARED)
		share.sharers = counter->owners;
	if (is_by_group(by))
		share.group = group_of_counter(by, counter);
	shares_add(&growth->shares, &share);
	*(counter->owner.kind < OWNER_SHARED ? &growth->shares.owned : &growth->shares.shared) +=
		amount;
}

/* An owner is charged with what its own counters saw, and never with the link's growth. */
static void add_qp_counter(const struct builder *builder, const struct sampled_counter *counter)
{
	const bool of_selection = builder->options->of_selection;
	const struct counter_set *set = &counter->set;

	set_for_each_moved(i, set) {
		const uint64_t amount = set_faults(set, i);
		struct growth *growth;

		if (!amount || !is_wanted(builder, set->info[i]))
			continue;
		growth = growth_for(builder->evidence, set, i);
		if (!counter->allowed) {
			if (counter->owner.kind < OWNER_SHARED || of_selection ||
			    (counter->workload.job[0] && !counter->former_owners.count))
				growth->shares.of_others += amount;
		} else if (!of_selection) {
			/* What it gathered while it alone was unread is no part of a burst now. */
			if (set->interval_ns <= growth->span_ns + LIMIT_WINDOW_NS)
				add_share(builder, counter, growth, amount);
		} else if (is_wholly_selected(builder->sample->filter, counter)) {
			growth->span_ns = growth->delta ? MAX(growth->span_ns, set->interval_ns)
							: set->interval_ns;
			growth->delta += amount;
			growth->flushes += set->at[i].delta - amount;
			add_share(builder, counter, growth, amount);
		} else {
			growth->shared_delta += amount;
		}
	}
}

/* A state file leaves out traffic that can wrap, which hides no fault. */
static bool may_lack_a_fault(const struct counter_set *set)
{
	for (size_t i = 0; i < set_size(set); i++)
		if (set->at[i].lost && set->info[i]->class != CLASS_TRAFFIC)
			return true;
	return false;
}

static struct selection_evidence selection_of(const struct sampled_link *link)
{
	struct selection_evidence selection = { .is_listed = link->knows_uncounted,
						.unknown_peers = link->unknown_peers };

	selection.remedy = link->settings.is_followed ? REMEDY_ASK_FOLLOWER : REMEDY_FOLLOW;
	vec_for_each(account, &link->accounts[BY_PROCESS]) {
		selection.has_qps = true;
		selection.is_lost |= may_lack_a_fault(&account->set);
		selection.uncounted += account->uncounted;
		if (account->pending && account->pending == account->uncounted)
			selection.remedy = REMEDY_WAIT;
		else if (account->uncounted && account->owner.kind == OWNER_KERNEL)
			selection.remedy = REMEDY_FOLLOW_KERNEL;
	}
	if (link->status[PART_SETTINGS].read_ns && !link->settings.can_bind)
		selection.remedy = REMEDY_NONE;
	return selection;
}

/* Whether all of its counters could be read, and none of them can show a fault. */
static bool is_blind(const struct sampled_link *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct counter_set *set = &link->sets[id];
		const struct part_status *status = &link->status[id];

		if (!part_table[id].needed_throughout)
			continue;
		if (status->error || status->state == PART_DEFERRED)
			return false;
		for (size_t i = 0; i < set_size(set); i++)
			if (set->at[i].has_total &&
			    counter_is_judged(set->schema->name[i].text, set->info[i]))
				return false;
	}
	return true;
}

static struct counter_stats throughput(const struct sampled_link *link, enum counter_role role)
{
	return set_throughput(&link->sets[PART_DRIVER], &link->sets[PART_PORT], role);
}

static void add_bytes(struct evidence *evidence, const struct sampled_link *link)
{
	const struct counter_stats rx = throughput(link, ROLE_RX_BYTES);
	const struct counter_stats tx = throughput(link, ROLE_TX_BYTES);

	evidence->has_bytes = rx.has_value && tx.has_value && (rx.has_delta || rx.behind);
	evidence->rx_bytes = rx.delta;
	evidence->tx_bytes = tx.delta;
}

static void add_packets(struct evidence *evidence, const struct sampled_link *link)
{
	const struct counter_stats rx = throughput(link, ROLE_RX_PACKETS);
	const struct counter_stats tx = throughput(link, ROLE_TX_PACKETS);
	const int64_t span_ns =
		MAX(link->sets[PART_DRIVER].interval_ns, link->sets[PART_PORT].interval_ns);
	double rate = MAX(rx.rate, tx.rate);

	/* The rates are unknown while reads are slow, but the deltas still give their order. */
	if (span_ns > 0)
		rate = MAX(rate, (double)MAX(rx.delta, tx.delta) / ns_to_seconds(span_ns));
	if (rx.has_value && tx.has_value)
		evidence->packet_rate = real_value(rate, 0);
}

static void add_link(const struct builder *builder)
{
	const struct sampled_link *link = builder->link;
	struct evidence *evidence = builder->evidence;

	memcpy(evidence->facts, link->facts, sizeof(evidence->facts));
	/* Older recordings have the kernel only in their origin. */
	if (link->is_new && !value_is_known(link->facts[FACT_KERNEL]))
		evidence->facts[FACT_KERNEL] =
			fact_text(FACT_KERNEL, builder->sample->origin.kernel);
	evidence->hops = &link->hops;
	evidence->members = &link->members;
	/* A speed that was not read in this tick may be from when the link was down. */
	for (enum fact_id id = 0; link->status[PART_SPEED].state != PART_READ && id < FACT_COUNT;
	     id++)
		if (fact_table[id].part == PART_SPEED)
			evidence->facts[id] = UNKNOWN_VALUE;
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];

		evidence->parts[id] =
			(struct part_evidence){ status->state, status->error,
						status->error && status->error->cause == EMSGSIZE &&
							status->read_ns };
		if (part_table[id].has_values && !set_is_zero(&link->sets[id]) &&
		    (status->state == PART_READ || status->state == PART_FAILED))
			add_set(builder, id);
	}
	vec_for_each(counter, &link->counters)
		add_qp_counter(builder, counter);
	vec_for_each(failure, &link->failures)
		vec_push(&evidence->failed, failure->qp);
	add_bytes(evidence, link);
	if (evidence->counters.count)
		add_packets(evidence, link);
	evidence->is_blind = !link->is_new || is_blind(link);
	if (builder->options->of_selection)
		evidence->selection = selection_of(link);
}

static void empty_links(struct window *window)
{
	vec_for_each(evidence, &window->links) {
		vec_for_each(growth, &evidence->counters)
			shares_free(&growth->shares);
		vec_free(&evidence->counters);
		vec_free(&evidence->failed);
	}
	window->links.count = 0;
}

void window_of_sample(struct window *window, const struct sample *sample,
		      const struct evidence_options *options)
{
	empty_links(window);
	*window = (struct window){
		.host = sample->origin.host,
		.to_ns = sample->wall_ns,
		.length_ns = sample->interval_ns,
		.uptime_ns = sample->time_ns,
		.leeway_ns = sample_leeway_ns(sample),
		.is_recorded = sample->is_recorded,
		.after_gap = sample->after_gap,
		.rebooted = sample->rebooted,
		.hides_links = sample->origin.is_partial,
		.list_error = sample->list_error.cause ? &sample->list_error : NULL,
		.unmatched = &sample->unmatched,
		.links = window->links,
	};
	vec_for_each(link, &sample->links) {
		vec_push(&window->links,
			 (struct evidence){ &(*link)->link, (*link)->serial, (*link)->presence,
					    (*link)->just_moved });
		if ((*link)->presence == LINK_PRESENT)
			add_link(&(struct builder){ sample, options, *link,
						    vec_last(&window->links) });
	}
}

int64_t sample_leeway_ns(const struct sample *sample)
{
	return sample->is_recorded ? 2 * sample->recorded_interval_ns + LIMIT_WINDOW_NS : 0;
}

void window_free(struct window *window)
{
	empty_links(window);
	vec_free(&window->links);
	*window = (struct window){ 0 };
}
