// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the counters that hold the selected QPs, and checks that what is named is there. */
#include "bind/errors.h"
#include "bind/unbind.h"
#include "kernel/kept.h"
#include "kernel/modes.h"

struct planning {
	struct host *host;
	struct unbind *unbind;
};

/* A counter never mixes kernel and user QPs, so for "all" one QP speaks for the rest. */
static bool is_the_kernels(struct host *host, const struct link *link,
			   const struct qp_counter *counter)
{
	struct qp qp;

	vec_for_each(lqpn, &counter->lqpns)
		if (!qp_ask(host, link, *lqpn, &qp))
			return qp.creator.module[0];
	return false;
}

static void choose_members(const struct planning *plan, struct unbind_job *job, unsigned int facts,
			   const qp_list *members)
{
	const struct qp_filter *filter = plan->unbind->filter;

	if (!facts && filter->user_only && is_the_kernels(plan->host, &job->link, &job->counter))
		return;
	vec_for_each(lqpn, &job->counter.lqpns) {
		const struct qp bare = { .lqpn = *lqpn };
		const struct qp *qp = facts ? qps_find(members, *lqpn) : &bare;

		if (qp && qp_filter_allows(filter, &plan->host->procs, qp))
			vec_push(&job->lqpns, *lqpn);
	}
}

/* Unbinding a follower's QPs would only cost their job its counts, since it binds them again. */
static void leave_to_follower(const struct planning *plan, struct unbind_job *job,
			      const follow_states *states)
{
	const struct qp_counter *counter = &job->counter;
	const bool is_selected =
		job->lqpns.count ||
		(!counter->lqpns.count &&
		 kept_is_selected(states, pid_namespace(), counter->kept, plan->unbind->filter));

	plan->unbind->followed += is_selected;
	job->has_values = plan->unbind->keep_values && is_selected &&
			  job->lqpns.count == counter->lqpns.count;
	job->lqpns.count = 0;
}

static int choose_suspects(const struct planning *plan, struct unbind_job *job,
			   const holding_list *holdings, struct stat_error *err)
{
	qp_list qps = { 0 };
	const int ret = qps_read(plan->host, &job->link, &qps, err);

	vec_for_each(qp, &qps)
		if (!holdings_find(holdings, qp->lqpn) &&
		    qp_filter_allows(plan->unbind->filter, &plan->host->procs, qp))
			vec_push(&job->lqpns, qp->lqpn);
	vec_free(&qps);
	return ret;
}

static int plan_link(const struct planning *plan, const struct link *link, struct stat_error *err)
{
	struct qp_filter narrow = *plan->unbind->filter;
	const size_t first = plan->unbind->jobs.count;
	follow_states states = follow_states_read(link->dev, true);
	holding_list holdings = { 0 };
	counter_list counters = { 0 };
	qp_list members = { 0 };
	bool has_work = false;
	unsigned int facts;
	struct qp_mode mode;
	int ret = counters_read_some(plan->host, link, &narrow.cntn, &counters, err);

	narrow.user_only = false;
	facts = qp_filter_facts(&narrow) ? qp_filter_facts(plan->unbind->filter) : 0;
	if (!ret)
		ret = members_read(plan->host, link, &counters, facts, &members, err);
	holdings_index(&counters, &holdings);
	vec_for_each(counter, &counters) {
		struct unbind_job job = { .link = *link, .counter = *counter };

		if (!ret && counter->oversized)
			ret = choose_suspects(plan, &job, &holdings, err);
		else if (!ret)
			choose_members(plan, &job, facts, &members);
		if (!ret && counter->is_followed)
			leave_to_follower(plan, &job, &states);
		has_work |= job.lqpns.count;
		vec_push(&plan->unbind->jobs, job);
	}
	if (!ret && (has_work || link->named))
		ret = mode_read(plan->host, link, &mode, err);
	if (!ret && (has_work || (link->named && plan->unbind->links->count == 1)) &&
	    mode.mode == RDMA_COUNTER_MODE_AUTO)
		ret = mode_auto_error(link, "unbind", err);
	for (size_t i = first; ret && i < plan->unbind->jobs.count; i++)
		vec_free(&plan->unbind->jobs.at[i].lqpns);
	follow_states_free(&states);
	vec_free(&counters);
	vec_free(&holdings);
	vec_free(&members);
	return ret;
}

static int check_counters(const struct planning *plan, struct stat_error *err)
{
	vec_for_each(range, &plan->unbind->filter->cntn) {
		for (uint64_t id = range->first; id <= range->last; id++) {
			bool found = false;

			vec_for_each(job, &plan->unbind->jobs)
				found |= job->counter.id == id;
			if (!found)
				return counter_missing_error(
					plan->host, &plan->unbind->links->at[0], (uint32_t)id, err);
		}
	}
	return 0;
}

static int not_bound_error(const struct planning *plan, uint32_t lqpn, struct stat_error *err)
{
	const struct link *link = &plan->unbind->links->at[0];
	const struct qp_counter *holder = NULL;
	counter_list counters = { 0 };
	struct qp qp;

	if (qp_ask(plan->host, link, lqpn, &qp) == -ENOENT)
		return qp_missing_error(link, lqpn, err);
	counters_read_device(plan->host, link, &counters, err);
	vec_for_each(counter, &counters)
		if (id_list_has(&counter->lqpns, lqpn))
			holder = counter;
	if (holder) {
		error_set(err, EINVAL,
			  "QP %u is bound to counter %u of %s/%u, not to the one named", lqpn,
			  holder->id, link->name, holder->port);
		error_hint(err,
			   "\"rdma statistic qp unbind dev %s lqpn %u\" finds its port and counter",
			   link->name, lqpn);
	} else {
		error_set(err, EINVAL, "QP %u of %s is not bound to a counter", lqpn, link->name);
		error_hint(err, "\"rdma statistic qp map link %s\" shows each QP's counter",
			   link->name);
	}
	counters_free(&counters);
	return -err->cause;
}

int unbind_check_qps(struct host *host, struct unbind *unbind, id_list *known,
		     struct stat_error *err)
{
	const struct planning plan = { host, unbind };

	vec_sort(known, id_compare);
	vec_for_each(range, &unbind->filter->lqpn)
		for (uint32_t lqpn = range->first; lqpn <= range->last; lqpn++)
			if (!id_list_has(known, lqpn))
				return not_bound_error(&plan, lqpn, err);
	return 0;
}

static int check_named(const struct planning *plan, struct stat_error *err)
{
	id_list known = { 0 };
	int ret = check_counters(plan, err);

	vec_for_each(job, &plan->unbind->jobs)
		vec_for_each(lqpn, job->counter.oversized ? &job->lqpns : &job->counter.lqpns)
			vec_push(&known, *lqpn);
	if (!ret)
		ret = unbind_check_qps(plan->host, plan->unbind, &known, err);
	vec_free(&known);
	return ret;
}

bool unbind_plan(struct host *host, struct unbind *unbind)
{
	const bool named = unbind->filter->lqpn.count || unbind->filter->cntn.count;
	const struct planning plan = { host, unbind };
	struct stat_error err;

	vec_for_each(link, unbind->links)
		if (plan_link(&plan, link, &err) && (err.cause != ENODEV || link->named))
			vec_push(&unbind->problems, err);
	if (named && !unbind->problems.count && check_named(&plan, &err)) {
		error_prefix(&err, "nothing was unbound");
		vec_push(&unbind->problems, err);
	}
	return !named || !unbind->problems.count;
}

void unbind_free(struct unbind *unbind)
{
	vec_for_each(job, &unbind->jobs) {
		qp_counter_free(&job->counter);
		vec_free(&job->lqpns);
	}
	vec_free(&unbind->jobs);
	vec_free(&unbind->problems);
}
