// SPDX-License-Identifier: GPL-2.0-or-later
/* Whose each QP is. Asking costs a firmware command, so each is asked about once. */
#include "kernel/modes.h"
#include "sampler_parts.h"

/* The list is made again when the number of QPs changes. These catch what that misses. */
#define LIST_MAX_AGE_NS (60 * NS_PER_S)	   /* a process replaced as many QPs as it destroyed */
#define PORTLESS_MAX_AGE_NS (2 * NS_PER_S) /* a QP in RESET got its port */

static struct sampled_qp describe(struct sampler *sampler, const struct qp *qp)
{
	struct procs *procs = &sampler->host->procs;

	return (struct sampled_qp){ qp->lqpn,
				    !sampler->filter ||
					    qp_filter_allows(sampler->filter, procs, qp),
				    owner_of(procs, &qp->creator) };
}

bool forget_the_dead(sampled_qp_list *qps)
{
	const size_t before = qps->count;
	uint32_t last_pid = 0;
	bool dead = false;
	size_t kept = 0;

	vec_for_each(qp, qps) {
		if (qp->owner.pid != last_pid)
			dead = owner_is_dead(&qp->owner);
		last_pid = qp->owner.pid;
		if (!dead)
			qps->at[kept++] = *qp;
	}
	qps->count = kept;
	return kept < before;
}

static void keep_list(struct sampler *sampler, struct sampled_link *link, const qp_list *qps)
{
	link->qps.count = 0;
	link->has_portless = false;
	vec_for_each(qp, qps) {
		link->has_portless |= !qp->port;
		if (qp->port == link->link.port)
			vec_push(&link->qps, describe(sampler, qp));
	}
	link->qps_read_ns = sampler->time_ns;
	link->qps_stale = false;
}

static void list_qps(struct sampler *sampler, struct sampled_link *const *links, size_t count,
		     uint64_t total)
{
	const bool whole_device = count == links[0]->link.ports;
	struct stat_error err;
	qp_list qps = { 0 };
	int ret = 0;

	for (size_t i = 0; !ret && i < (whole_device ? 1 : count); i++)
		ret = (whole_device ? qps_read_device : qps_read)(sampler->host, &links[i]->link,
								  &qps, &err);
	for (size_t i = 0; i < count; i++) {
		if (ret)
			sampled_link_fail(links[i], &err);
		else
			keep_list(sampler, links[i], &qps);
		links[i]->qps_total = total;
		links[i]->qps_due_ns = sampler->time_ns + sampler_cost_ns(sampler, qps.count + 1);
	}
	vec_free(&qps);
}

void sample_qps(struct sampler *sampler, struct sampled_link *const *links, size_t count)
{
	bool stale = false, due = true;
	uint64_t total = 0;

	qps_total(sampler->host, &links[0]->link, &total);
	for (size_t i = 0; i < count; i++) {
		struct sampled_link *link = links[i];
		const int64_t age_ns = sampler->time_ns - link->qps_read_ns;

		link->qps_stale |= forget_the_dead(&link->qps);
		link->qps_stale |=
			!link->qps_read_ns || total != link->qps_total ||
			age_ns >= (link->has_portless ? PORTLESS_MAX_AGE_NS : LIST_MAX_AGE_NS);
		stale |= link->qps_stale;
		due &= sampler->time_ns >= link->qps_due_ns;
	}
	if (stale && due)
		list_qps(sampler, links, count, total);
	for (size_t i = 0; i < count; i++)
		links[i]->qps_deferred = stale && !due;
}

/* An older list will not do: the kernel soon gives a QP's number to another process. */
static const struct sampled_qp *known_member(const struct sampler *sampler,
					     const struct sampled_link *link,
					     const struct sampled_counter *counter, uint32_t lqpn)
{
	const struct sampled_qp *qp = vec_find(&counter->members, &lqpn, id_compare);

	return qp || link->qps_read_ns != sampler->time_ns
		       ? qp
		       : vec_find(&link->qps, &lqpn, id_compare);
}

static void settle_members(struct sampler *sampler, struct sampled_link *link,
			   struct sampled_counter *counter, const qp_list *found)
{
	sampled_qp_list members = { 0 };

	vec_for_each(lqpn, &counter->counter.lqpns) {
		const struct sampled_qp *known = known_member(sampler, link, counter, *lqpn);
		const struct qp *qp = known ? NULL : qps_find(found, *lqpn);

		if (known || qp)
			vec_push(&members, known ? *known : describe(sampler, qp));
		if (qp && !vec_find(&link->qps, lqpn, id_compare))
			link->qps_stale = true;
	}
	vec_free(&counter->members);
	counter->members = members;
	/* If all of them have just gone, the last delta is still their owner's. */
	if (!members.count && counter->owners.count)
		return;
	counter->owners.count = 0;
	counter->allowed = false;
	vec_for_each(member, &members) {
		counter->allowed |= member->allowed;
		if (!counter->owners.count ||
		    owner_compare(vec_last(&counter->owners), &member->owner) != 0)
			vec_push(&counter->owners, member->owner);
	}
	vec_unique(&counter->owners, owner_compare);
	counter->owner = owner_of_all(&counter->owners);
}

/* The counters that have gained QPs, with only those QPs. Their values are not there. */
static counter_list newcomers_of(const struct sampler *sampler, const struct sampled_link *link)
{
	counter_list newcomers = { 0 };

	vec_for_each(counter, &link->counters) {
		struct qp_counter part = counter->counter;

		if (!counter->members_changed)
			continue;
		part.lqpns = (id_list){ 0 };
		vec_for_each(lqpn, &counter->counter.lqpns)
			if (!known_member(sampler, link, counter, *lqpn))
				vec_push(&part.lqpns, *lqpn);
		if (part.lqpns.count)
			vec_push(&newcomers, part);
	}
	return newcomers;
}

void sample_owners(struct sampler *sampler, struct sampled_link *link)
{
	const unsigned int facts =
		FACT_CREATOR | (sampler->filter ? qp_filter_facts(sampler->filter) : 0);
	counter_list newcomers = newcomers_of(sampler, link);
	struct stat_error err;
	qp_list found = { 0 };
	const int ret = members_read(sampler->host, &link->link, &newcomers, facts, &found, &err);

	if (ret)
		sampled_link_fail(link, &err);
	vec_for_each(counter, &link->counters) {
		if (!counter->members_changed)
			continue;
		settle_members(sampler, link, counter, &found);
		/* A QP that could not be asked about might be another process's. */
		counter->members_changed =
			ret && counter->members.count < counter->counter.lqpns.count;
		if (counter->members_changed) {
			counter->owners.count = 0;
			counter->owner = owner_of_all(&counter->owners);
			counter->allowed |=
				!sampler->filter ||
				!(qp_filter_facts(sampler->filter) || sampler->filter->lqpn.count);
		}
	}
	counters_free(&newcomers);
	vec_free(&found);
}
