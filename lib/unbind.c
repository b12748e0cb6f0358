// SPDX-License-Identifier: GPL-2.0-or-later
#include "unbind.h"

#include "bind.h"
#include "decode.h"
#include "modes.h"

/*
 * An oversized counter is read after each slice of this many. It becomes readable at about 200
 * QPs, so it cannot be freed unseen.
 */
#define BLIND_SLICE 100

struct job {
	struct link link;
	struct qp_counter counter;
	id_list lqpns; /* sorted; for an oversized counter, those that it might hold */
};

struct run {
	struct host *host;
	struct unbind *unbind;
	VEC(struct job) jobs;
	id_list done;
	bool refused; /* no later unbind can work either */
};

static void report(const struct run *run, const struct stat_error *err)
{
	vec_push(&run->unbind->problems, *err);
}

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

static void choose_members(const struct run *run, struct job *job, unsigned int facts,
			   const qp_list *members)
{
	const struct qp_filter *filter = run->unbind->filter;

	if (!facts && filter->user_only && is_the_kernels(run->host, &job->link, &job->counter))
		return;
	vec_for_each(lqpn, &job->counter.lqpns) {
		const struct qp bare = { .lqpn = *lqpn };
		const struct qp *qp = facts ? qps_find(members, *lqpn) : &bare;

		if (qp && qp_filter_allows(filter, &run->host->procs, qp))
			vec_push(&job->lqpns, *lqpn);
	}
}

static int choose_suspects(const struct run *run, struct job *job, const holding_list *holdings,
			   struct stat_error *err)
{
	qp_list qps = { 0 };
	const int ret = qps_read(run->host, &job->link, &qps, err);

	vec_for_each(qp, &qps)
		if (!holdings_find(holdings, qp->lqpn) &&
		    qp_filter_allows(run->unbind->filter, &run->host->procs, qp))
			vec_push(&job->lqpns, qp->lqpn);
	vec_free(&qps);
	return ret;
}

static int plan_link(struct run *run, const struct link *link, struct stat_error *err)
{
	struct qp_filter narrow = *run->unbind->filter;
	const size_t first = run->jobs.count;
	holding_list holdings = { 0 };
	counter_list counters = { 0 };
	qp_list members = { 0 };
	bool has_work = false;
	unsigned int facts;
	struct qp_mode mode;
	int ret = counters_read_some(run->host, link, &narrow.cntn, &counters, err);

	narrow.user_only = false;
	facts = qp_filter_facts(&narrow) ? qp_filter_facts(run->unbind->filter) : 0;
	if (!ret)
		ret = members_read(run->host, link, &counters, facts, &members, err);
	holdings_index(&counters, &holdings);
	vec_for_each(counter, &counters) {
		struct job job = { .link = *link, .counter = *counter };

		if (!ret && counter->oversized)
			ret = choose_suspects(run, &job, &holdings, err);
		else if (!ret)
			choose_members(run, &job, facts, &members);
		has_work |= job.lqpns.count > 0;
		vec_push(&run->jobs, job);
	}
	if (!ret && (has_work || link->named))
		ret = mode_read(run->host, link, &mode, err);
	if (!ret && (has_work || (link->named && run->unbind->links->count == 1)) &&
	    mode.mode == RDMA_COUNTER_MODE_AUTO)
		ret = mode_auto_error(link, "unbind", err);
	for (size_t i = first; ret && i < run->jobs.count; i++)
		vec_free(&run->jobs.at[i].lqpns);
	vec_free(&counters);
	vec_free(&holdings);
	vec_free(&members);
	return ret;
}

static int check_counters(const struct run *run, struct stat_error *err)
{
	vec_for_each(range, &run->unbind->filter->cntn) {
		for (uint64_t id = range->first; id <= range->last; id++) {
			bool found = false;

			vec_for_each(job, &run->jobs)
				found |= job->counter.id == id;
			if (!found)
				return counter_missing_error(run->host, &run->unbind->links->at[0],
							     (uint32_t)id, err);
		}
	}
	return 0;
}

static int not_bound_error(const struct run *run, uint32_t lqpn, struct stat_error *err)
{
	const struct link *link = &run->unbind->links->at[0];
	const struct qp_counter *holder = NULL;
	counter_list counters = { 0 };
	struct qp qp;

	if (qp_ask(run->host, link, lqpn, &qp) == -ENOENT)
		return qp_missing_error(link, lqpn, err);
	counters_read_device(run->host, link, &counters, err);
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

/* Each named QP must be in `known`, which this sorts. */
static int check_qps(const struct run *run, id_list *known, struct stat_error *err)
{
	vec_sort(known, id_compare);
	vec_for_each(range, &run->unbind->filter->lqpn)
		for (uint32_t lqpn = range->first; lqpn <= range->last; lqpn++)
			if (!id_list_has(known, lqpn))
				return not_bound_error(run, lqpn, err);
	return 0;
}

static int check_named(const struct run *run, struct stat_error *err)
{
	id_list known = { 0 };
	int ret = check_counters(run, err);

	vec_for_each(job, &run->jobs)
		vec_for_each(lqpn, job->counter.oversized ? &job->lqpns : &job->counter.lqpns)
			vec_push(&known, *lqpn);
	if (!ret)
		ret = check_qps(run, &known, err);
	vec_free(&known);
	return ret;
}

/* What became of one job's QPs. */
struct outcome {
	id_list unbound, failed;
	int error;
};

static void send_unbinds(struct run *run, const struct job *job, const uint32_t *lqpns,
			 size_t count, struct outcome *outcome)
{
	int *errors =
		bindings_send(run->host, &job->link, job->counter.id, lqpns, count, request_unbind);

	for (size_t i = 0; i < count; i++) {
		/* EINVAL is how the kernel says that a suspect is not on this counter. */
		if (errors[i] == -EINVAL && job->counter.oversized)
			continue;
		vec_push(errors[i] ? &outcome->failed : &outcome->unbound, lqpns[i]);
		if (errors[i])
			outcome->error = errors[i];
		run->refused |= errors[i] == -EPERM;
	}
	free(errors);
}

static void keep_only(id_list *ids, const id_list *allowed)
{
	size_t kept = 0;

	vec_for_each(id, ids)
		if (id_list_has(allowed, *id))
			ids->at[kept++] = *id;
	ids->count = kept;
}

/* Tries suspects until the counter can be read, and then makes the job an ordinary one. */
static void shrink(struct run *run, struct job *job, struct outcome *outcome)
{
	const struct qp_filter *filter = run->unbind->filter;

	for (size_t i = 0; i < job->lqpns.count && !run->refused; i += BLIND_SLICE) {
		const size_t left = job->lqpns.count - i, before = outcome->unbound.count;
		struct qp_counter counter;

		send_unbinds(run, job, &job->lqpns.at[i], left < BLIND_SLICE ? left : BLIND_SLICE,
			     outcome);
		if (outcome->unbound.count == before ||
		    counter_ask(run->host, &job->link, job->counter.id, &counter))
			continue;
		job->counter = counter;
		outcome->failed.count = 0;
		if (filter->lqpn.count || qp_filter_facts(filter)) {
			keep_only(&job->lqpns, &counter.lqpns);
		} else {
			job->lqpns.count = 0;
			choose_members(run, job, 0, NULL);
		}
		return;
	}
}

/* The values are read with one QP left, so that as little as possible is missed. */
static void unbind_members(struct run *run, struct job *job, struct outcome *outcome)
{
	const bool frees = run->unbind->keep_values && job->lqpns.count == job->counter.lqpns.count;
	const size_t first = job->lqpns.count - (frees ? 1 : 0);
	struct qp_counter last;

	send_unbinds(run, job, job->lqpns.at, first, outcome);
	if (!frees)
		return;
	if (!counter_ask(run->host, &job->link, job->counter.id, &last)) {
		qp_counter_free(&job->counter);
		job->counter = last;
	}
	send_unbinds(run, job, &job->lqpns.at[first], 1, outcome);
}

/* A QP that went meanwhile, or that another writer unbound, is no failure. */
static void drop_false_failures(struct run *run, const struct job *job, struct outcome *outcome)
{
	struct range id = { job->counter.id, job->counter.id };
	counter_list counters = { 0 };
	struct stat_error err;
	size_t kept = 0;
	struct qp qp;
	const int ret = counters_read_some(run->host, &job->link, &(range_list){ &id, 1, 1 },
					   &counters, &err);
	const struct qp_counter *counter = counters.count ? counters.at : NULL;

	vec_for_each(lqpn, &outcome->failed) {
		const bool blind = ret ? ret != -ENODEV : counter && counter->oversized;

		if (blind ? qp_ask(run->host, &job->link, *lqpn, &qp) != -ENOENT
			  : counter && id_list_has(&counter->lqpns, *lqpn))
			outcome->failed.at[kept++] = *lqpn;
	}
	outcome->failed.count = kept;
	counters_free(&counters);
}

static void report_remaining(const struct run *run, const struct job *job,
			     const struct outcome *outcome)
{
	const size_t count = outcome->failed.count;
	struct stat_error err;

	if (outcome->error == -ENOENT)
		error_set(&err, EPERM, "a raw packet QP needs CAP_NET_RAW");
	else if (outcome->error == -EOPNOTSUPP)
		error_set(&err, EOPNOTSUPP,
			  "the firmware cannot change the counter of a QP that has left RESET");
	else
		error_system(&err, -outcome->error, "the kernel refused");
	error_prefix(&err, "QP%s %s remain%s on counter %u of " LINK_FMT, plural(count),
		     phrase_of_ids(&outcome->failed).text, count == 1 ? "s" : "", job->counter.id,
		     LINK_ARG(&job->link));
	report(run, &err);
}

static void run_job(struct run *run, struct job *job)
{
	struct outcome outcome = { 0 };
	struct qp_counter after;

	if (job->counter.oversized)
		shrink(run, job, &outcome);
	if (!job->counter.oversized && job->lqpns.count)
		unbind_members(run, job, &outcome);
	if (outcome.failed.count && !run->refused) {
		id_list again = outcome.failed;

		/* Another writer may have taken a QP off and put it back, so try once more. */
		outcome.failed = (id_list){ 0 };
		send_unbinds(run, job, again.at, again.count, &outcome);
		vec_free(&again);
		drop_false_failures(run, job, &outcome);
		if (outcome.failed.count)
			report_remaining(run, job, &outcome);
	}
	run->unbind->unbound += outcome.unbound.count;
	vec_for_each(lqpn, &outcome.unbound)
		vec_push(&run->done, *lqpn);
	vec_for_each(lqpn, &outcome.failed)
		vec_push(&run->done, *lqpn);
	if (run->unbind->keep_values && outcome.unbound.count && !job->counter.oversized) {
		if (counter_ask(run->host, &job->link, job->counter.id, &after) == -ENOENT) {
			vec_free(&job->counter.lqpns);
			vec_sort(&outcome.unbound, id_compare);
			job->counter.lqpns = outcome.unbound;
			vec_push(&run->unbind->freed,
				 (struct freed_counter){ job->link, job->counter });
			job->counter = (struct qp_counter){ 0 };
			outcome.unbound = (id_list){ 0 };
		}
		qp_counter_free(&after);
	}
	vec_free(&outcome.unbound);
	vec_free(&outcome.failed);
}

static void run_jobs(struct run *run)
{
	const struct qp_filter *filter = run->unbind->filter;
	struct stat_error err;
	bool was_blind = false;

	vec_for_each(job, &run->jobs) {
		was_blind |= job->counter.oversized;
		run_job(run, job);
		if (run->refused) {
			link_error(run->host, &job->link, -EPERM, "unbind QPs on", &err);
			report(run, &err);
			return;
		}
	}
	/* Beside an oversized counter, only trying shows that a named QP was not bound. */
	if (was_blind && !filter->types.count && check_qps(run, &run->done, &err))
		report(run, &err);
}

void unbind_run(struct host *host, struct unbind *unbind)
{
	const bool named = unbind->filter->lqpn.count || unbind->filter->cntn.count;
	struct run run = { .host = host, .unbind = unbind };
	struct stat_error err;

	vec_for_each(link, unbind->links)
		if (plan_link(&run, link, &err) && (err.cause != ENODEV || link->named))
			report(&run, &err);
	if (named && !unbind->problems.count && check_named(&run, &err)) {
		error_prefix(&err, "nothing was unbound");
		report(&run, &err);
	}
	if (!named || !unbind->problems.count)
		run_jobs(&run);
	vec_for_each(job, &run.jobs) {
		qp_counter_free(&job->counter);
		vec_free(&job->lqpns);
	}
	vec_free(&run.jobs);
	vec_free(&run.done);
}

void unbind_free(struct unbind *unbind)
{
	vec_for_each(freed, &unbind->freed)
		qp_counter_free(&freed->counter);
	vec_free(&unbind->freed);
	vec_free(&unbind->problems);
}
