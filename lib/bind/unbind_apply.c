// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes QPs off their counters, also off those too large to read, and reports what remains. */
#include <sys/param.h>

#include "bind/binding.h"
#include "bind/leftovers.h"
#include "bind/unbind.h"
#include "kernel/follow_state.h"

/*
 * An oversized counter is read after each slice of this many. It becomes readable at about 200
 * QPs, so it cannot be freed unseen.
 */
#define BLIND_SLICE 100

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

/* Without the privilege for one unbind, no other is tried. */
static bool is_forbidden(const struct unbind *unbind)
{
	return unbind->problems.count && vec_last(&unbind->problems)->cause == EPERM;
}

/* Takes some of the job's QPs off. Those that stay bound are left in the slice, and reported. */
static void unbind_slice(struct unbind *unbind, const struct unbind_job *job, id_list *slice,
			 id_list *unbound)
{
	struct stat_error err;

	if (!is_forbidden(unbind) && qps_unbind(unbind->host, &job->link, job->counter.id, slice,
						scope_for(unbind, job), unbound, &err))
		vec_push(&unbind->problems, err);
}

/* Once the counter's QPs are known, those of them that were selected are left to do. */
static void shrink(struct unbind *unbind, struct unbind_job *job, id_list *unbound, id_list *found)
{
	const bool takes_all = !unbind->filter->lqpn.count && !qp_filter_facts(unbind->filter);
	const size_t problems = unbind->problems.count;
	id_list suspects = job->lqpns;

	job->lqpns = (id_list){ 0 };
	for (size_t i = 0; job->counter.oversized && i < suspects.count; i += BLIND_SLICE) {
		const size_t count = MIN(suspects.count - i, BLIND_SLICE), before = unbound->count;
		struct qp_counter counter;
		id_list slice;

		vec_copy(&slice, &((id_list){ &suspects.at[i], count }));
		unbind_slice(unbind, job, &slice, unbound);
		vec_for_each(lqpn, &slice)
			vec_push(found, *lqpn);
		vec_free(&slice);
		if (unbound->count > before &&
		    !counter_ask(unbind->host, &job->link, job->counter.id, &counter)) {
			job->counter = counter;
			unbind->problems.count = problems;
		}
	}
	vec_for_each(lqpn, &job->counter.lqpns)
		if (takes_all || id_list_has(&suspects, *lqpn))
			vec_push(&job->lqpns, *lqpn);
	vec_free(&suspects);
}

/* The last values are read with one QP left, so that as little as possible is missed. */
static void unbind_members(struct unbind *unbind, struct unbind_job *job, id_list *unbound)
{
	const bool frees = job->lqpns.count == job->counter.lqpns.count;
	const size_t problems = unbind->problems.count, held_back = frees && unbind->keep_values;
	uint32_t last_qp = *vec_last(&job->lqpns);
	struct qp_counter last;
	id_list slice;

	vec_copy(&slice, &job->lqpns);
	slice.count -= held_back;
	unbind_slice(unbind, job, &slice, unbound);
	vec_free(&slice);
	if (held_back) {
		if (!counter_ask(unbind->host, &job->link, job->counter.id, &last)) {
			qp_counter_free(&job->counter);
			job->counter = last;
		}
		unbind_slice(unbind, job, &(id_list){ &last_qp, 1, 1 }, unbound);
		job->has_values =
			counter_ask(unbind->host, &job->link, job->counter.id, &last) == -ENOENT &&
			unbound->count;
		qp_counter_free(&last);
	}
	/* The next counter with its id must not pass for this one. */
	if (frees && unbound->count && unbind->problems.count == problems) {
		follow_states_strike(job->link.dev, job->link.port, job->counter.id);
		reset_bind_forget(&job->link, job->counter.id);
	}
}

/* Adds the QPs that turn out to be on the counter to `found`. */
static void run_job(struct unbind *unbind, struct unbind_job *job, id_list *found)
{
	id_list unbound = { 0 };

	if (job->counter.oversized)
		shrink(unbind, job, &unbound, found);
	vec_for_each(lqpn, &job->counter.lqpns)
		vec_push(found, *lqpn);
	if (job->lqpns.count)
		unbind_members(unbind, job, &unbound);
	if (!unbound.count)
		return;
	unbind->unbound += unbound.count;
	vec_for_each(lqpn, &unbound)
		vec_push(found, *lqpn);
	vec_sort(&unbound, id_compare);
	vec_free(&job->counter.lqpns);
	job->counter.lqpns = unbound;
}

void unbind_apply(struct unbind *unbind)
{
	const bool is_blind = vec_any(job, &unbind->jobs, job->counter.oversized);
	struct stat_error err;
	id_list found = { 0 };

	vec_for_each(job, &unbind->jobs)
		run_job(unbind, job, &found);
	/* Beside an oversized counter, only trying shows that a named QP was not bound. */
	if (is_blind && !is_forbidden(unbind) && !unbind->filter->types.count &&
	    !unbind->filter->peer && unbind_check_qps(unbind, &found, &err))
		vec_push(&unbind->problems, err);
	vec_free(&found);
}
