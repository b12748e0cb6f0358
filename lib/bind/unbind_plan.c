// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the counters that hold the selected QPs, and checks that what is named is there. */
#include "bind/selection.h"
#include "bind/unbind.h"
#include "kernel/kept.h"
#include "kernel/modes.h"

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

/* An oversized counter may hold any QP that no other has. */
static int choose_qps(struct unbind *unbind, struct unbind_job *job, const holding_list *holdings,
		      struct stat_error *err)
{
	const struct qp_filter *filter = unbind->filter;
	struct qp_counter *counter = &job->counter;
	struct qp_filter narrow = *filter;
	struct host *host = unbind->host;
	qp_list qps = { 0 };
	int ret = 0;

	narrow.user_only = false;
	if (counter->oversized) {
		ret = qps_read(host, &job->link, &qps, err);
		vec_keep(qp, &qps, !holdings_find(holdings, qp->lqpn));
	} else if (filter->peer) {
		ret = members_look_up(host, &job->link, &counter->lqpns, &qps, err);
	} else if (qp_filter_facts(&narrow)) {
		ret = members_read(host, &job->link, &(counter_list){ counter, 1, 1 },
				   qp_filter_facts(filter), &qps, err);
	} else if (!filter->user_only || !is_the_kernels(host, &job->link, counter)) {
		vec_for_each(lqpn, &counter->lqpns)
			vec_push(&qps, (struct qp){ .lqpn = *lqpn });
	}
	qps_select(host, &job->link, filter, &qps, &unbind->unknown_peers);
	vec_for_each(qp, &qps)
		vec_push(&job->lqpns, qp->lqpn);
	vec_free(&qps);
	return ret;
}

/* Unbinding a follower's QPs would only cost their job its counts, since it binds them again. */
static void leave_to_follower(struct unbind *unbind, struct unbind_job *job,
			      const follow_states *states)
{
	const struct qp_counter *counter = &job->counter;
	const bool is_selected =
		job->lqpns.count ||
		(!counter->lqpns.count &&
		 kept_is_selected(states, pid_namespace(), counter->kept, unbind->filter));

	unbind->followed += is_selected;
	job->has_values =
		unbind->keep_values && is_selected && job->lqpns.count == counter->lqpns.count;
	job->lqpns.count = 0;
}

static int plan_link(struct unbind *unbind, const struct link *link, struct stat_error *err)
{
	const size_t first = unbind->jobs.count;
	follow_states states = follow_states_read(link->dev, true);
	holding_list holdings = { 0 };
	counter_list counters = { 0 };
	bool has_work = false;
	struct qp_mode mode;
	int ret = counters_read_some(unbind->host, link, &unbind->filter->cntn, &counters, err);

	holdings_index(&counters, &holdings);
	vec_for_each(counter, &counters) {
		struct unbind_job job = { .link = *link, .counter = *counter };

		if (!ret)
			ret = choose_qps(unbind, &job, &holdings, err);
		if (!ret && counter->is_followed)
			leave_to_follower(unbind, &job, &states);
		has_work |= job.lqpns.count;
		vec_push(&unbind->jobs, job);
	}
	if (!ret && (has_work || (link->named && unbind->links->count == 1))) {
		ret = mode_read(unbind->host, link, &mode, err);
		if (!ret && mode.mode == RDMA_COUNTER_MODE_AUTO)
			ret = mode_auto_error(link, "unbind", err);
	}
	for (size_t i = first; ret && i < unbind->jobs.count; i++)
		vec_free(&unbind->jobs.at[i].lqpns);
	follow_states_free(&states);
	vec_free(&counters);
	vec_free(&holdings);
	return ret;
}

static int check_counters(const struct unbind *unbind, struct stat_error *err)
{
	vec_for_each(range, &unbind->filter->cntn)
		for (uint64_t id = range->first; id <= range->last; id++)
			if (!vec_any(job, &unbind->jobs, job->counter.id == id))
				return counter_missing_error(unbind->host, unbind->links->at,
							     (uint32_t)id, err);
	return 0;
}

static int not_bound_error(const struct unbind *unbind, uint32_t lqpn, struct stat_error *err)
{
	const struct link *link = unbind->links->at;
	const struct qp_counter *holder = NULL;
	counter_list counters = { 0 };
	struct qp qp;

	if (qp_ask(unbind->host, link, lqpn, &qp) == -ENOENT)
		return qp_missing_error(link, lqpn, err);
	counters_read_device(unbind->host, link, &counters, err);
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

int unbind_check_qps(const struct unbind *unbind, id_list *known, struct stat_error *err)
{
	vec_sort(known, id_compare);
	vec_for_each(range, &unbind->filter->lqpn)
		for (uint32_t lqpn = range->first; lqpn <= range->last; lqpn++)
			if (!id_list_has(known, lqpn))
				return not_bound_error(unbind, lqpn, err);
	return 0;
}

static int check_named(const struct unbind *unbind, struct stat_error *err)
{
	id_list known = { 0 };
	int ret = check_counters(unbind, err);

	vec_for_each(job, &unbind->jobs)
		vec_for_each(lqpn, job->counter.oversized ? &job->lqpns : &job->counter.lqpns)
			vec_push(&known, *lqpn);
	if (!ret)
		ret = unbind_check_qps(unbind, &known, err);
	vec_free(&known);
	return ret;
}

bool unbind_plan(struct unbind *unbind)
{
	const bool named = unbind->filter->lqpn.count || unbind->filter->cntn.count;
	struct stat_error err;

	vec_for_each(link, unbind->links)
		if (plan_link(unbind, link, &err) && (err.cause != ENODEV || link->named))
			vec_push(&unbind->problems, err);
	if (named && !unbind->problems.count && check_named(unbind, &err)) {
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
