// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/members.h"

#include <bsd/string.h>
#include <stdio.h>

#include "kernel/modes.h"

/* The kernel keeps this much of a process's name. */
#define COMM_LENGTH 15

static bool asks_for_process(const struct qp_filter *filter)
{
	return filter->pid.count || filter->comm || filter->cgroup;
}

unsigned int qp_filter_facts(const struct qp_filter *filter)
{
	return (filter->types.count ? FACT_TYPE : 0U) |
	       (asks_for_process(filter) || filter->user_only ? FACT_CREATOR : 0U);
}

/* A thread's own id and name match too, since they are what plain "qp show" prints. */
static bool allows_thread(const struct qp_filter *filter, struct procs *procs,
			  const struct creator *creator)
{
	const struct owner owner = owner_of(procs, creator);

	if (owner.kind != OWNER_PROCESS)
		return false;
	if (!ranges_allow(&filter->pid, owner.pid) && !ranges_have(&filter->pid, creator->tid))
		return false;
	if (filter->comm && strncmp(filter->comm, owner.name, COMM_LENGTH) != 0 &&
	    strncmp(filter->comm, thread_name(procs, creator->tid), COMM_LENGTH) != 0)
		return false;
	return !filter->cgroup ||
	       cgroups_within(thread_cgroups(procs, creator->tid), filter->cgroup);
}

bool qp_filter_allows(const struct qp_filter *filter, struct procs *procs, const struct qp *qp)
{
	if (!ranges_allow(&filter->lqpn, qp->lqpn) || (filter->user_only && qp->creator.module[0]))
		return false;
	if (filter->types.count && !id_list_has(&filter->types, qp->type))
		return false;
	return !asks_for_process(filter) || allows_thread(filter, procs, &qp->creator);
}

bool qp_filter_allows_counter(const struct qp_filter *filter, struct procs *procs,
			      const struct qp_counter *counter, const qp_list *members)
{
	const bool needs_facts = qp_filter_facts(filter);

	vec_for_each(lqpn, &counter->lqpns) {
		const struct qp *qp = needs_facts ? qps_find(members, *lqpn) : NULL;

		if (needs_facts ? qp && qp_filter_allows(filter, procs, qp)
				: ranges_allow(&filter->lqpn, *lqpn))
			return true;
	}
	return false;
}

static void add_words(struct phrase *phrase, const char *keyword, const char *value)
{
	const size_t used = strlen(phrase->text);

	snprintf(phrase->text + used, sizeof(phrase->text) - used, "%s%s %.120s", used ? " " : "",
		 keyword, value);
}

static void add_ranges(struct phrase *phrase, const char *keyword, const range_list *ranges)
{
	struct phrase list = { "" };

	vec_for_each(range, ranges) {
		if (range->first == range->last)
			phrase_add(&list, "%u", range->first);
		else
			phrase_add(&list, "%u-%u", range->first, range->last);
	}
	if (ranges->count)
		add_words(phrase, keyword, list.text);
}

struct phrase qp_filter_phrase(const struct qp_filter *filter)
{
	struct phrase phrase = { "" }, types = { "" };

	if (filter->user_only)
		strlcpy(phrase.text, "all", sizeof(phrase.text));
	add_ranges(&phrase, "lqpn", &filter->lqpn);
	add_ranges(&phrase, "pid", &filter->pid);
	if (filter->comm)
		add_words(&phrase, "comm", filter->comm);
	if (filter->cgroup)
		add_words(&phrase, "cgroup", filter->cgroup);
	vec_for_each(type, &filter->types)
		phrase_add(&types, "%s", qp_type_name((uint8_t)*type));
	if (filter->types.count)
		add_words(&phrase, "qp-type", types.text);
	return phrase;
}

void qp_filter_free(struct qp_filter *filter)
{
	vec_free(&filter->lqpn);
	vec_free(&filter->pid);
	vec_free(&filter->cntn);
	vec_free(&filter->types);
}

/* Once auto mode is off, any QP can be added to the counters that it made. */
bool mode_tells_facts(const struct qp_mode *mode, unsigned int facts)
{
	return mode->mode == RDMA_COUNTER_MODE_AUTO &&
	       (!(facts & FACT_TYPE) || (mode->mask & AUTO_BY_TYPE)) &&
	       (!(facts & FACT_CREATOR) || (mode->mask & AUTO_BY_PID));
}

int members_look_up(struct host *host, const struct link *link, const id_list *lqpns,
		    qp_list *members, struct stat_error *err)
{
	id_list portless = { 0 };
	qp_list all = { 0 };
	int ret = qps_read_some(host, link, lqpns, members, &portless, err);

	/* Only the whole device's list describes a QP that has no port. */
	if (!ret && portless.count)
		ret = qps_read_device(host, link, &all, err);
	vec_for_each(lqpn, &portless) {
		const struct qp *qp = qps_find(&all, *lqpn);

		if (qp)
			vec_push(members, *qp);
	}
	vec_sort(members, id_compare);
	vec_free(&portless);
	vec_free(&all);
	return ret;
}

int members_read(struct host *host, const struct link *link, const counter_list *counters,
		 unsigned int facts, qp_list *members, struct stat_error *err)
{
	id_list lqpns = { 0 };
	struct qp_mode mode;
	int ret;

	if (!facts || !counters->count)
		return 0;
	ret = mode_read(host, link, &mode, err);
	if (ret)
		return ret;
	vec_for_each(counter, counters) {
		if (counter->port != link->port)
			continue;
		vec_for_each(lqpn, &counter->lqpns) {
			if (mode_tells_facts(&mode, facts))
				vec_push(members, (struct qp){ .lqpn = *lqpn,
							       .port = link->port,
							       .type = counter->type,
							       .creator = counter->creator });
			else
				vec_push(&lqpns, *lqpn);
		}
	}
	vec_sort(&lqpns, id_compare);
	ret = members_look_up(host, link, &lqpns, members, err);
	vec_free(&lqpns);
	return ret;
}

void members_owners(struct procs *procs, const id_list *lqpns, const qp_list *members,
		    owner_list *owners)
{
	owners->count = 0;
	vec_for_each(lqpn, lqpns) {
		const struct qp *qp = qps_find(members, *lqpn);
		struct owner owner;

		if (!qp)
			continue;
		owner = owner_of(procs, &qp->creator);
		if (!owners->count || owner_compare(vec_last(owners), &owner) != 0)
			vec_push(owners, owner);
	}
	vec_unique(owners, owner_compare);
}
