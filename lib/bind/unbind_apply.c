// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes QPs off their counters, also off those too large to read, and reports what remains. */
#include "bind/binding.h"
#include "bind/leftovers.h"
#include "bind/unbind.h"
#include "kernel/follow_state.h"

/*
 * An oversized counter is read after each slice of this many. It becomes readable at about 200
 * QPs, so it cannot be freed unseen.
 */
#define BLIND_SLICE 100

/* One job while it runs. */
struct work {
	struct host *host;
	const struct unbind *unbind;
	struct unbind_job *job;
	enum unbind_scope scope;
	id_list unbound, stuck;
	VEC(int) causes; /* of each that is stuck */
	bool forbidden;	 /* no other unbind can work either */
};

/* The NIC counts a QP before RTS only if it was bound in RESET, as auto mode does with all. */
static enum unbind_scope scope_for(const struct unbind *unbind, const struct unbind_job *job)
{
	const struct qp_counter *counter = &job->counter;

	if (unbind->is_unsafe || (!counter->oversized && sums_present_qps(counter)))
		return UNBIND_ANY_STATE;
	return counter->automatic || counter->oversized ||
			       id_list_has(&job->lqpns, reset_bind_find(&job->link, counter->id))
		       ? UNBIND_SPARE_COUNTING
		       : UNBIND_ANY_STATE;
}

static void unbind_slice(struct work *work, size_t first, size_t count)
{
	const struct unbind_job *job = work->job;
	const id_list slice = { &job->lqpns.at[first], count, count };
	int *results = qps_unbind(work->host, &job->link, job->counter.id, &slice, work->scope);

	for (size_t i = 0; i < count; i++) {
		if (!results[i])
			vec_push(&work->unbound, slice.at[i]);
		if (stays_bound(results[i])) {
			vec_push(&work->stuck, slice.at[i]);
			vec_push(&work->causes, results[i]);
		}
		work->forbidden |= results[i] == -EPERM;
	}
	free(results);
}

/* With the counter's QPs known at last, those of them that were selected are left to do. */
static void make_ordinary(struct work *work, const struct qp_counter *counter)
{
	const struct qp_filter *filter = work->unbind->filter;
	const bool takes_all = !filter->lqpn.count && !qp_filter_facts(filter);
	id_list suspects = work->job->lqpns;

	work->job->counter = *counter;
	work->job->lqpns = (id_list){ 0 };
	work->stuck.count = work->causes.count = 0;
	vec_for_each(lqpn, &counter->lqpns)
		if (takes_all || id_list_has(&suspects, *lqpn))
			vec_push(&work->job->lqpns, *lqpn);
	work->scope = scope_for(work->unbind, work->job);
	vec_free(&suspects);
}

static void shrink(struct work *work)
{
	const struct unbind_job *job = work->job;

	for (size_t i = 0; job->counter.oversized && i < job->lqpns.count && !work->forbidden;
	     i += BLIND_SLICE) {
		const size_t left = job->lqpns.count - i, before = work->unbound.count;
		struct qp_counter counter;

		unbind_slice(work, i, left < BLIND_SLICE ? left : BLIND_SLICE);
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

	unbind_slice(work, 0, first);
	if (!frees)
		return;
	if (!counter_ask(work->host, &job->link, job->counter.id, &last)) {
		qp_counter_free(&job->counter);
		job->counter = last;
	}
	unbind_slice(work, first, 1);
	job->has_values = work->unbound.count &&
			  counter_ask(work->host, &job->link, job->counter.id, &last) == -ENOENT;
	if (!job->has_values && work->unbound.count)
		qp_counter_free(&last);
}

/* Adds the QPs that turned out to be on the counter to `found`. Returns whether to go on. */
static bool run_job(struct host *host, struct unbind *unbind, struct unbind_job *job,
		    id_list *found)
{
	struct work work = { host, unbind, job, scope_for(unbind, job) };
	struct stat_error err;

	shrink(&work);
	if (!job->counter.oversized && job->lqpns.count)
		unbind_members(&work);
	/* The next counter with its id must not pass for this one. */
	if (work.unbound.count && !work.stuck.count &&
	    job->lqpns.count == job->counter.lqpns.count) {
		follow_states_strike(job->link.dev, job->link.port, job->counter.id);
		reset_bind_forget(&job->link, job->counter.id);
	}
	if (work.forbidden
		    ? link_error(host, &job->link, -EPERM, "unbind QPs on", &err)
		    : unbind_error(&job->link, job->counter.id, &work.stuck, work.causes.at, &err))
		vec_push(&unbind->problems, err);
	unbind->unbound += work.unbound.count;
	vec_for_each(lqpn, &work.unbound)
		vec_push(found, *lqpn);
	vec_for_each(lqpn, &work.stuck)
		vec_push(found, *lqpn);
	vec_sort(&work.unbound, id_compare);
	vec_free(&job->counter.lqpns);
	job->counter.lqpns = work.unbound;
	vec_free(&work.stuck);
	vec_free(&work.causes);
	return !work.forbidden;
}

void unbind_apply(struct host *host, struct unbind *unbind)
{
	bool was_blind = false, allowed = true;
	struct stat_error err;
	id_list found = { 0 };

	for (size_t i = 0; allowed && i < unbind->jobs.count; i++) {
		struct unbind_job *job = &unbind->jobs.at[i];

		was_blind |= job->counter.oversized;
		vec_for_each(lqpn, &job->counter.lqpns)
			vec_push(&found, *lqpn);
		if (job->lqpns.count)
			allowed = run_job(host, unbind, job, &found);
	}
	/* Beside an oversized counter, only trying shows that a named QP was not bound. */
	if (allowed && was_blind && !unbind->filter->types.count &&
	    unbind_check_qps(host, unbind, &found, &err))
		vec_push(&unbind->problems, err);
	vec_free(&found);
}
