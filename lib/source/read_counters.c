// SPDX-License-Identifier: GPL-2.0-or-later
/* A link's QP counters, and whose their QPs are. Asking costs a command, so each is asked once. */
#include "base/clock.h"
#include "kernel/members.h"
#include "source/link_reader.h"

/* About as many as fit in one message of a dump. */
#define ONE_MESSAGE_COUNTERS 20
#define LIST_TRIES 3

bool drop_exited_owners(struct procs *procs, struct qp_table *table)
{
	bool *exited = xcalloc(table->threads.count, sizeof(*exited)), any = false;
	struct qp_table rest = { 0 };

	for (size_t i = 0; i < table->threads.count; i++) {
		exited[i] = !thread_refresh(procs, &table->threads.at[i]);
		any |= exited[i];
	}
	if (any) {
		vec_for_each(qp, &table->qps)
			if (!exited[qp->thread])
				qp_table_add(&rest, qp->lqpn, qp->type,
					     &table->threads.at[qp->thread]);
		qp_table_free(table);
		*table = rest;
	}
	free(exited);
	return any;
}

/*
 * A dump reads the counter that overflows each message twice, and asking by id reads each once.
 * That finds them all only on mlx5, whose ids have 8 bits.
 */
static bool is_cheaper_by_id(const counter_list *counters)
{
	return counters->count > ONE_MESSAGE_COUNTERS &&
	       !vec_any(counter, counters,
			counter->oversized || counter->lqpns.count > COUNTER_QPS_SAFE ||
				counter->id > CNTN_8_BITS) &&
	       schema_family(counters->at[0].values.schema) == FAMILY_MLX5;
}

/* Asks the kernel whether a QP still has the thread that is remembered. One that has gone does. */
static bool keeps_its_thread(const struct read_context *context, struct link_reader *reader,
			     uint32_t lqpn)
{
	const struct owned_qp *known = qp_table_find(&reader->members, lqpn);
	struct host *host = context->host;
	struct stat_error err;
	qp_list found = { 0 };
	bool keeps;

	if (!known)
		return true;
	budget_spend(&reader->budget, PART_COUNTERS, 1);
	keeps = !members_look_up(host, &reader->link, &(id_list){ &lqpn, 1, 1 }, &found, &err);
	vec_for_each(qp, &found)
		keeps &= thread_of(&host->procs, &qp->creator).tid ==
			 reader->members.threads.at[known->thread].tid;
	vec_free(&found);
	return keeps;
}

/*
 * Between two readings, another process can get a counter's id and its QPs' numbers while the last
 * owner lives on. So before growth is charged to a remembered owner, one QP is asked about.
 */
static bool may_be_another(const struct read_context *context, struct link_reader *reader,
			   const struct qp_counter *counter, const struct counter_sum *now)
{
	const struct counter_sum *was = vec_find(&reader->sums, &counter->id, id_compare);

	if (!was || now->sum < was->sum || now->tid != was->tid || now->kept != was->kept)
		return true;
	return now->sum > was->sum && !now->tid && !now->kept && counter->lqpns.count &&
	       !keeps_its_thread(context, reader, counter->lqpns.at[0]);
}

/* mlx5 notes a manual bind of a QP in INIT or RTR, but tells the NIC only when that reaches RTS. */
static bool binds_at_rts(const struct qp_counter *counter)
{
	return !counter->automatic && !counter->kept && counter->values.schema &&
	       schema_family(counter->values.schema) == FAMILY_MLX5;
}

/* The kernel soon gives a QP's number to another process, so only what is still current will do. */
static bool recall(const struct link_reader *reader, const struct qp_counter *counter,
		   bool in_doubt, uint32_t lqpn, struct qp_table *members)
{
	const struct holding *holding = in_doubt ? NULL : holdings_find(&reader->holdings, lqpn);
	const struct qp_table *table = &reader->members;
	const struct owned_qp *qp =
		holding && holding->cntn == counter->id ? qp_table_find(table, lqpn) : NULL;

	if (qp ? qp->is_pending : binds_at_rts(counter) && id_list_has(&reader->before_rts, lqpn))
		return false;
	if (!qp && reader->qps_are_fresh) {
		table = &reader->qps;
		qp = qp_table_find(table, lqpn);
	}
	if (qp)
		qp_table_add(members, lqpn, qp->type, &table->threads.at[qp->thread]);
	return qp;
}

/*
 * The one process that "qp follow" keeps the counter for, if its word will do for now; else NULL.
 * Somebody may have bound another's QP to the counter, so that is asked once its errors grow.
 */
static const struct thread *presumed_owner(const struct read_context *context,
					   const struct link_reader *reader,
					   const struct counter_sum *now,
					   const struct qp_table *members)
{
	const struct counter_sum *was = vec_find(&reader->sums, &now->id, id_compare);
	const struct demand *demand = &context->plan->demand;
	const struct thread *owner = NULL;

	if ((!demand->interval_ns && !demand->duration_ns) || demand->with_peers ||
	    (demand->parts & PART_BIT(PART_QPS)) || context->options->facts ||
	    (was && was->errors != now->errors))
		return NULL;
	vec_for_each(kept, &members->kept) {
		const struct thread *thread = &members->threads.at[kept->thread];

		if (kept->cntn != now->id)
			continue;
		if (owner && owner_compare(&owner->owner, &thread->owner) != 0)
			return NULL;
		owner = thread;
	}
	return owner;
}

/*
 * Adds the QPs that are known to `members`, and those whose owner is presumed to `presumed`. Gives
 * the counters with only their other QPs.
 */
static counter_list sort_out_known(const struct read_context *context, struct link_reader *reader,
				   const counter_list *counters, struct qp_table *members,
				   struct qp_table *presumed)
{
	const struct qp_filter by_number = { .lqpn = context->options->lqpns };
	__typeof__(reader->sums) sums = { 0 };
	counter_list unknown = { 0 };

	vec_for_each(counter, counters) {
		const struct counter_sum now = { counter->id, counter->creator.tid,
						 values_sum(&counter->values, CLASS_RESOURCE),
						 values_sum(&counter->values, CLASS_CONGESTION),
						 counter->kept };
		const struct thread *owner;
		struct qp_counter rest = *counter;
		bool in_doubt;

		vec_push(&sums, now);
		if (!qp_filter_allows_counter(&by_number, NULL, counter, NULL))
			continue;
		in_doubt = may_be_another(context, reader, counter, &now);
		rest.values = (struct values){ 0 };
		rest.lqpns = (id_list){ 0 };
		vec_for_each(lqpn, &counter->lqpns)
			if (!recall(reader, counter, in_doubt, *lqpn, members))
				vec_push(&rest.lqpns, *lqpn);
		owner = presumed_owner(context, reader, &now, members);
		for (size_t i = 0; owner && i < rest.lqpns.count; i++)
			qp_table_add(presumed, rest.lqpns.at[i], 0, owner);
		if (rest.lqpns.count && !owner)
			vec_push(&unknown, rest);
		else
			vec_free(&rest.lqpns);
	}
	vec_free(&reader->sums);
	reader->sums = sums;
	return unknown;
}

static int find_members(const struct read_context *context, struct link_reader *reader,
			const counter_list *counters, struct qp_table *members,
			struct stat_error *err)
{
	struct host *host = context->host;
	struct qp_table presumed = { 0 };
	counter_list unknown;
	qp_list found = { 0 };
	int ret;

	drop_exited_owners(&host->procs, &reader->members);
	unknown = sort_out_known(context, reader, counters, members, &presumed);
	ret = members_read(host, &reader->link, &unknown, FACT_CREATOR | context->options->facts,
			   &found, err);
	holdings_index(counters, &reader->holdings);
	vec_for_each(qp, &found) {
		const struct thread thread = thread_of(&host->procs, &qp->creator);
		const struct holding *holding = holdings_find(&reader->holdings, qp->lqpn);
		const struct owned_qp *listed = qp_table_find(&reader->qps, qp->lqpn);

		qp_table_add(members, qp->lqpn, qp->type, &thread);
		vec_last(&members->qps)->is_pending =
			is_before_rts(qp) && holding &&
			binds_at_rts(counters_find(counters, holding->cntn));
		reader->qps_stale |=
			!listed || reader->qps.threads.at[listed->thread].tid != thread.tid;
	}
	vec_sort(&members->qps, id_compare);
	/* A counter that auto mode groups by pid names its thread itself. */
	vec_for_each(counter, &unknown)
		budget_spend(&reader->budget, PART_COUNTERS,
			     counter->creator.tid ? 0 : counter->lqpns.count);
	qp_table_free(&reader->members);
	reader->members = qp_table_copy(members);
	vec_for_each(qp, &presumed.qps)
		qp_table_add(members, qp->lqpn, qp->type, &presumed.threads.at[qp->thread]);
	vec_sort(&members->qps, id_compare);
	qp_table_free(&presumed);
	counters_free(&unknown);
	vec_free(&found);
	return ret;
}

static bool any_may_jump(const counter_list *counters, const holding_list *known)
{
	vec_for_each(counter, counters) {
		if (!counter_can_jump(counter))
			continue;
		vec_for_each(lqpn, &counter->lqpns) {
			const struct holding *holding = holdings_find(known, *lqpn);

			if (!holding || holding->cntn != counter->id)
				return true;
		}
	}
	return false;
}

/*
 * The kernel queries a counter before it lists its QPs, so the values can lack the past of a QP
 * that has just joined, which would then pass for growth. A list with such a QP is therefore read
 * again.
 */
static enum part_state list_counters(const struct read_context *context, struct link_reader *reader,
				     struct part *part, struct stat_error *err)
{
	counter_list *counters = &part->counters;
	struct range every_id = { 0, CNTN_8_BITS };
	const range_list by_id = { &every_id, reader->ask_by_id, 1 };
	const range_list *ids = context->options->cntns.count ? &context->options->cntns : &by_id;
	enum part_state state = PART_DEFERRED;
	holding_list last = { 0 };

	for (int tries = 0; state == PART_DEFERRED && tries < LIST_TRIES; tries++) {
		holdings_index(counters, &last);
		counters_free(counters);
		qp_table_free(&part->qps);
		/* A partial list fails: the missing counters would return as new, with a spike. */
		if (counters_read_with_owners(context->host, &reader->link, ids, counters,
					      &part->qps, err))
			state = PART_FAILED;
		else if (!any_may_jump(counters, tries ? &last : &reader->holdings))
			state = PART_READ;
		budget_spend(&reader->budget, PART_COUNTERS, counters_cost(counters));
	}
	vec_free(&last);
	if (state != PART_DEFERRED || !context->forced)
		return state;
	error_set(err, EAGAIN, "cannot read the QP counters of " LINK_FMT ": QPs keep joining them",
		  LINK_ARG(&reader->link));
	error_hint(err, "try again when they have been bound");
	return PART_FAILED;
}

enum part_state read_counters(const struct read_context *context, struct link_reader *reader,
			      struct part *part, struct stat_error *err)
{
	const enum part_state state = list_counters(context, reader, part, err);

	if (state != PART_READ)
		return state;
	part->ended_ns = monotonic_ns();
	reader->ask_by_id = is_cheaper_by_id(&part->counters);
	if (find_members(context, reader, &part->counters, &part->qps, err) ||
	    counters_oversized_error(&reader->link, &part->counters, err))
		return PART_FAILED;
	return PART_READ;
}
