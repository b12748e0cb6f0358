// SPDX-License-Identifier: GPL-2.0-or-later
/* A link's QP counters, and whose their QPs are. Asking costs a command, so each is asked once. */
#include "base/clock.h"
#include "kernel/members.h"
#include "source/link_reader.h"

/* About as many as fit in one message of a dump. */
#define ONE_MESSAGE_COUNTERS 20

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
	vec_for_each(counter, counters)
		if (counter->oversized || counter->lqpns.count > COUNTER_QPS_SAFE ||
		    counter->id > CNTN_8_BITS)
			return false;
	return counters->count > ONE_MESSAGE_COUNTERS &&
	       schema_family(counters->at[0].values.schema) == FAMILY_MLX5;
}

static uint64_t sum_of(const struct values *values)
{
	uint64_t sum = 0;

	for (size_t i = 0, count = values_count(values); i < count; i++)
		sum += values->value[i];
	return sum;
}

/* The kernel soon gives a QP's number to another process, so only what is still current will do. */
static bool recall(const struct link_reader *reader, const struct qp_counter *counter, bool fell,
		   uint32_t lqpn, struct qp_table *members)
{
	const struct holding *holding = fell ? NULL : holdings_find(&reader->holdings, lqpn);
	const struct qp_table *table = &reader->members;
	const struct owned_qp *qp =
		holding && holding->cntn == counter->id ? qp_table_find(table, lqpn) : NULL;

	if (!qp && reader->qps_are_fresh) {
		table = &reader->qps;
		qp = qp_table_find(table, lqpn);
	}
	if (qp)
		qp_table_add(members, lqpn, qp->type, &table->threads.at[qp->thread]);
	return qp;
}

/* Adds the QPs that are known to `members`, and gives the counters with only their other QPs. */
static counter_list sort_out_known(const struct visit *visit, struct link_reader *reader,
				   const counter_list *counters, struct qp_table *members)
{
	const struct qp_filter by_number = { .lqpn = visit->options->lqpns };
	__typeof__(reader->sums) sums = { 0 };
	counter_list unknown = { 0 };

	vec_for_each(counter, counters) {
		const struct counter_sum now = { counter->id, sum_of(&counter->values) };
		const struct counter_sum *was = vec_find(&reader->sums, &counter->id, id_compare);
		struct qp_counter rest = *counter;

		vec_push(&sums, now);
		if (!qp_filter_allows_counter(&by_number, NULL, counter, NULL))
			continue;
		rest.values = (struct values){ 0 };
		rest.lqpns = (id_list){ 0 };
		vec_for_each(lqpn, &counter->lqpns)
			if (!recall(reader, counter, was && now.sum < was->sum, *lqpn, members))
				vec_push(&rest.lqpns, *lqpn);
		if (rest.lqpns.count)
			vec_push(&unknown, rest);
	}
	vec_free(&reader->sums);
	reader->sums = sums;
	return unknown;
}

static int find_members(const struct visit *visit, struct link_reader *reader,
			const counter_list *counters, struct qp_table *members,
			struct stat_error *err)
{
	struct host *host = &visit->worker->host;
	counter_list unknown;
	qp_list found = { 0 };
	int ret;

	drop_exited_owners(&host->procs, &reader->members);
	unknown = sort_out_known(visit, reader, counters, members);
	ret = members_read(host, &reader->link, &unknown, FACT_CREATOR | visit->options->facts,
			   &found, err);
	vec_for_each(qp, &found) {
		const struct thread thread = thread_of(&host->procs, &qp->creator);

		qp_table_add(members, qp->lqpn, qp->type, &thread);
		reader->qps_stale |= !qp_table_find(&reader->qps, qp->lqpn);
	}
	vec_sort(&members->qps, id_compare);
	/* A counter that auto mode groups by pid names its thread itself. */
	vec_for_each(counter, &unknown)
		budget_spend(&reader->budget, PART_COUNTERS,
			     counter->creator.tid ? 0 : counter->lqpns.count);
	qp_table_free(&reader->members);
	reader->members = qp_table_copy(members);
	holdings_index(counters, &reader->holdings);
	counters_free(&unknown);
	vec_free(&found);
	return ret;
}

enum part_state read_counters(const struct visit *visit, struct link_reader *reader,
			      struct part *part, struct stat_error *err)
{
	struct range every_id = { 0, CNTN_8_BITS };
	const range_list by_id = { &every_id, reader->ask_by_id, 1 };
	const range_list *ids = visit->options->cntns.count ? &visit->options->cntns : &by_id;
	const int ret =
		counters_read_some(&visit->worker->host, &reader->link, ids, &part->counters, err);

	budget_spend(&reader->budget, PART_COUNTERS, part->counters.count);
	/* After a part of the list, the missing counters would return as new, with a spike. */
	if (ret)
		return PART_FAILED;
	part->ended_ns = monotonic_ns();
	reader->ask_by_id = is_cheaper_by_id(&part->counters);
	if (find_members(visit, reader, &part->counters, &part->qps, err) ||
	    counters_oversized_error(&reader->link, &part->counters, err))
		return PART_FAILED;
	return PART_READ;
}
