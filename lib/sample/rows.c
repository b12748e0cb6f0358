// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/rows.h"

#include "model/throughput.h"

unsigned int rows_parts(enum grouping by)
{
	if (by == BY_LINK)
		return PARTS_OF_LINK | PART_BIT(PART_PCIE);
	return PART_BIT(PART_COUNTERS) | (by >= BY_PROCESS ? PART_BIT(PART_QPS) : 0) |
	       (by == BY_PEER ? WITH_PEERS : 0);
}

const struct part_status *rows_unanswered(const struct sampled_link *link, enum grouping by)
{
	/* A link itself has a row whatever was read. */
	for (enum part_id id = 0; by != BY_LINK && id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];

		if ((rows_parts(by) & PART_BIT(id)) && status->state == PART_LATE &&
		    !status->read_ns)
			return status;
	}
	return NULL;
}

/* What all of a link's rows of one grouping have in common. */
static struct row row_of_link(const struct sample *sample, const struct sampled_link *link,
			      enum grouping by)
{
	struct row row = { .by = by, .serial = link->serial, .link = link };

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];
		const int64_t age_ns =
			sample->time_ns - (status->read_ns ? status->read_ns : status->asked_ns);

		if (!(rows_parts(by) & PART_BIT(id)))
			continue;
		/* PCIe is meant to be read only once a minute. */
		if (id != PART_PCIE && status->state >= PART_READ && status->state <= PART_LATE &&
		    age_ns > row.age_ns)
			row.age_ns = age_ns;
		if ((status->state == PART_LATE && !row.trouble) ||
		    (status->state == PART_FAILED &&
		     !(row.trouble && row.trouble->state == PART_FAILED)))
			row.trouble = status;
	}
	return row;
}

static void add_set(const struct sample *sample, struct row *row, const struct counter_set *set)
{
	if (!set->schema)
		return;
	row->sets[row->set_count++] = set;
	if (set->interval_ns > sample->interval_ns * 3 / 2 && set->interval_ns > row->span_ns)
		row->span_ns = set->interval_ns;
}

static struct row row_of_counter(const struct sample *sample, struct row row,
				 const struct sampled_counter *counter)
{
	row.serial = counter->serial;
	row.generation = counter->generation;
	row.owner = &counter->owner;
	row.sharers = &counter->owners;
	row.workload = &counter->workload;
	row.counter = &counter->counter;
	row.peer = counter->peer.text[0] ? &counter->peer : NULL;
	row.is_final = counter_is_final(counter);
	row.qps = counter->counter.lqpns.count;
	add_set(sample, &row, &counter->set);
	return row;
}

static struct row row_of_process(const struct sample *sample, struct row row,
				 const struct sampled_process *process)
{
	row.serial = process->serial;
	row.generation = process->generation;
	row.owner = &process->owner;
	row.sharers = &process->sharers;
	row.workload = &process->workload;
	row.cntns = &process->cntns;
	row.shared_cntn = process->shared_cntn;
	row.qps = process->qps;
	row.uncounted = process->uncounted;
	row.ended_ns = process->ended_ns;
	row.is_final = process->is_final;
	row.peers = &process->peers;
	add_set(sample, &row, &process->set);
	return row;
}

static struct row row_of_group(const struct sample *sample, struct row row,
			       const struct sampled_group *group)
{
	row.serial = group->serial;
	row.group = &group->group;
	row.sharers = &group->members;
	row.cntns = &group->cntns;
	row.qps = group->qps;
	row.uncounted = group->uncounted;
	row.shared_qps = group->shared;
	row.ended_ns = group->ended_ns;
	row.is_final = group->is_final;
	add_set(sample, &row, &group->set);
	return row;
}

void rows_group(const struct sample *sample, enum grouping by, row_list *rows)
{
	rows->count = 0;
	vec_for_each(each, &sample->links) {
		const struct sampled_link *link = *each;
		struct row row = row_of_link(sample, link, by);

		if (by == BY_LINK) {
			add_set(sample, &row, &link->sets[PART_DRIVER]);
			add_set(sample, &row, &link->sets[PART_PORT]);
			add_set(sample, &row, &link->sets[PART_NETDEV]);
			add_set(sample, &row, &link->sets[PART_DEVICE]);
			add_set(sample, &row, &link->sets[PART_PCIE]);
			vec_push(rows, row);
		}
		for (size_t i = 0; by == BY_COUNTER && i < link->counters.count; i++)
			if (link->counters.at[i].allowed)
				vec_push(rows, row_of_counter(sample, row, &link->counters.at[i]));
		for (size_t i = 0; by == BY_PROCESS && i < link->processes.count; i++)
			vec_push(rows, row_of_process(sample, row, &link->processes.at[i]));
		vec_for_each(group, &link->groups)
			if (group->group.by == by)
				vec_push(rows, row_of_group(sample, row, group));
	}
}

struct counter_stats row_throughput(const struct row *row, enum counter_role role)
{
	if (row->by == BY_LINK)
		return set_throughput(&row->link->sets[PART_DRIVER], &row->link->sets[PART_PORT],
				      role);
	return row->set_count ? set_throughput(row->sets[0], NULL, role)
			      : (struct counter_stats){ 0 };
}

bool row_is_partial(const struct row *row)
{
	for (size_t each = 0; each < row->set_count; each++)
		for (size_t i = 0; i < set_size(row->sets[each]); i++)
			if (row->sets[each]->at[i].partial && row->sets[each]->at[i].has_delta)
				return true;
	return false;
}

bool row_is_incomplete(const struct row *row)
{
	if (row->trouble || row->link->presence != LINK_PRESENT)
		return true;
	for (enum part_id id = 0; id < PART_COUNT; id++)
		if ((rows_parts(row->by) & PART_BIT(id)) &&
		    row->link->status[id].state == PART_DEFERRED)
			return true;
	for (size_t each = 0; each < row->set_count; each++) {
		const struct counter_set *set = row->sets[each];

		/* A port with no performance agent lists counters that never have a value. */
		if (set == &row->link->sets[PART_PORT] &&
		    row->link->status[PART_PORT].state == PART_UNSUPPORTED)
			continue;
		for (size_t i = 0; i < set_size(set); i++)
			if (row_has(row, set, i) && stats_are_incomplete(&set->at[i]))
				return true;
	}
	return row->cntns && (row->uncounted || !row->set_count);
}
