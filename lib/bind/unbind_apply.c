// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes QPs off their counters, also off those too large to read, and reports what remains. */
#include "bind/bind.h"
#include "bind/unbind.h"
#include "kernel/follow_state.h"

/*
 * An oversized counter is read after each slice of this many. It becomes readable at about 200
 * QPs, so it cannot be freed unseen.
 */
#define BLIND_SLICE 100

struct refusal {
	uint32_t lqpn;
	int error;
};

/* One job while it runs. */
struct work {
	struct host *host;
	const struct unbind *unbind;
	struct unbind_job *job;
	id_list unbound;
	VEC(struct refusal) refusals;
	bool freed_anchor;
	bool forbidden; /* no other unbind can work either */
};

static void send_unbinds(struct work *work, const uint32_t *lqpns, size_t count)
{
	const struct unbind_job *job = work->job;
	int *errors = bindings_send(work->host, &job->link, job->counter.id, lqpns, count,
				    request_unbind);

	for (size_t i = 0; i < count; i++) {
		/* EINVAL is how the kernel says that a suspect is not on this counter. */
		if (!errors[i])
			vec_push(&work->unbound, lqpns[i]);
		else if (errors[i] != -EINVAL || !job->counter.oversized)
			vec_push(&work->refusals, (struct refusal){ lqpns[i], errors[i] });
		work->forbidden |= errors[i] == -EPERM;
	}
	free(errors);
}

/* With the counter's QPs known at last, those of them that were selected are left to do. */
static void make_ordinary(struct work *work, const struct qp_counter *counter)
{
	const struct qp_filter *filter = work->unbind->filter;
	const bool takes_all = !filter->lqpn.count && !qp_filter_facts(filter);
	id_list suspects = work->job->lqpns;

	work->job->counter = *counter;
	work->job->lqpns = (id_list){ 0 };
	work->refusals.count = 0;
	vec_for_each(lqpn, &counter->lqpns)
		if (takes_all || id_list_has(&suspects, *lqpn))
			vec_push(&work->job->lqpns, *lqpn);
	vec_free(&suspects);
}

static void shrink(struct work *work)
{
	const struct unbind_job *job = work->job;

	for (size_t i = 0; job->counter.oversized && i < job->lqpns.count && !work->forbidden;
	     i += BLIND_SLICE) {
		const size_t left = job->lqpns.count - i, before = work->unbound.count;
		struct qp_counter counter;

		send_unbinds(work, &job->lqpns.at[i], left < BLIND_SLICE ? left : BLIND_SLICE);
		if (work->unbound.count > before &&
		    !counter_ask(work->host, &job->link, job->counter.id, &counter))
			make_ordinary(work, &counter);
	}
}

/* The last values are read with one QP left, so that as little as possible is missed. */
static void unbind_members(struct work *work)
{
	struct unbind_job *job = work->job;
	const bool frees =
		work->unbind->keep_values && job->lqpns.count == job->counter.lqpns.count;
	const size_t first = job->lqpns.count - (frees ? 1 : 0);
	struct qp_counter last;

	send_unbinds(work, job->lqpns.at, first);
	if (!frees)
		return;
	if (!counter_ask(work->host, &job->link, job->counter.id, &last)) {
		qp_counter_free(&job->counter);
		job->counter = last;
	}
	send_unbinds(work, &job->lqpns.at[first], 1);
	job->freed = work->unbound.count &&
		     counter_ask(work->host, &job->link, job->counter.id, &last) == -ENOENT;
	if (!job->freed && work->unbound.count)
		qp_counter_free(&last);
}

/* With only its anchor left, a kept counter has its last values. */
static void unbind_kept(struct work *work)
{
	struct unbind_job *job = work->job;
	struct range id = { job->counter.id, job->counter.id };
	const struct link *link = &job->link;
	counter_list last = { 0 };
	struct nl_request request;
	struct stat_error err;
	int ret;

	send_unbinds(work, job->lqpns.at, job->lqpns.count);
	if (work->unbind->keep_values)
		counters_read_some(work->host, link, &(range_list){ &id, 1, 1 }, &last, &err);
	vec_for_each(counter, &last) {
		values_free(&job->counter.values);
		job->counter.values = counter->values;
		counter->values = (struct values){ 0 };
	}
	counters_free(&last);
	ret = nl_ask(&work->host->nl,
		     request_unbind(&request, link->dev, link->port, job->anchor, id.first), NULL);
	if (ret)
		vec_push(&work->refusals, (struct refusal){ job->anchor, ret });
	work->forbidden |= ret == -EPERM;
	work->freed_anchor = !ret;
	job->freed = work->unbind->keep_values && !ret && work->unbound.count == job->lqpns.count;
}

/* A QP that went meanwhile, or that another writer took off first, is no failure. */
static bool remains(const struct work *work, const struct refusal *refusal)
{
	struct link link = work->job->link;
	struct qp qp;
	const int ret = qp_ask(work->host, &link, refusal->lqpn, &qp);

	if (refusal->error != -EINVAL)
		return ret != -ENOENT && !link_is_gone(work->host, &link);
	/* Bound in RESET to one port, a QP that then moved to another is stuck on its counter. */
	for (link.port = 1; ret == -EAGAIN && link.port <= link.ports; link.port++)
		if (!qp_ask(work->host, &link, refusal->lqpn, &qp))
			return true;
	return false;
}

static void explain(int error, struct stat_error *err)
{
	if (error == -ENOENT)
		error_set(err, EPERM, "a raw packet QP needs CAP_NET_RAW");
	else if (error == -EOPNOTSUPP)
		error_set(err, EOPNOTSUPP,
			  "the firmware cannot change the counter of a QP that has left RESET");
	else if (error == -EINVAL)
		error_set(err, EINVAL,
			  "a QP that moved to another port stays bound until it is destroyed");
	else
		error_system(err, -error, "the kernel refused");
}

static void report_remaining(const struct work *work, error_list *problems)
{
	id_list remaining = { 0 };
	struct stat_error err;

	vec_for_each(refusal, &work->refusals) {
		if (!remains(work, refusal))
			continue;
		if (!remaining.count)
			explain(refusal->error, &err);
		vec_push(&remaining, refusal->lqpn);
	}
	if (remaining.count) {
		error_prefix(&err, "QP%s %s remain%s on counter %u of " LINK_FMT,
			     plural(remaining.count), phrase_of_ids(&remaining).text,
			     remaining.count == 1 ? "s" : "", work->job->counter.id,
			     LINK_ARG(&work->job->link));
		vec_push(problems, err);
	}
	vec_free(&remaining);
}

/* Adds the QPs that turned out to be on the counter to `found`. Returns whether to go on. */
static bool run_job(struct host *host, struct unbind *unbind, struct unbind_job *job,
		    id_list *found)
{
	struct work work = { .host = host, .unbind = unbind, .job = job };
	struct stat_error err;

	shrink(&work);
	if (job->anchor)
		unbind_kept(&work);
	else if (!job->counter.oversized && job->lqpns.count)
		unbind_members(&work);
	/* The next counter with its id must not pass for what a killed follower has left. */
	if (work.unbound.count && job->lqpns.count == job->counter.lqpns.count)
		follow_states_strike(job->link.dev, job->link.port, job->counter.id);
	if (work.forbidden && link_error(host, &job->link, -EPERM, "unbind QPs on", &err))
		vec_push(&unbind->problems, err);
	else
		report_remaining(&work, &unbind->problems);
	unbind->unbound += work.unbound.count + work.freed_anchor;
	vec_for_each(lqpn, &work.unbound)
		vec_push(found, *lqpn);
	vec_for_each(refusal, &work.refusals)
		vec_push(found, refusal->lqpn);
	vec_sort(&work.unbound, id_compare);
	vec_free(&job->counter.lqpns);
	job->counter.lqpns = work.unbound;
	vec_free(&work.refusals);
	return !work.forbidden;
}

void unbind_apply(struct host *host, struct unbind *unbind)
{
	bool was_blind = false, allowed = true;
	struct stat_error err;
	id_list found = { 0 };

	for (size_t i = 0; allowed && i < unbind->jobs.count; i++) {
		was_blind |= unbind->jobs.at[i].counter.oversized;
		allowed = run_job(host, unbind, &unbind->jobs.at[i], &found);
	}
	/* Beside an oversized counter, only trying shows that a named QP was not bound. */
	if (allowed && was_blind && !unbind->filter->types.count &&
	    unbind_check_qps(host, unbind, &found, &err))
		vec_push(&unbind->problems, err);
	vec_free(&found);
}
