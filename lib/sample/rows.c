// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/rows.h"

#include "model/throughput.h"

unsigned int rows_parts(enum grouping by)
{
	if (by == BY_LINK)
		return PARTS_OF_LINK | PART_BIT(PART_PCIE);
	return PART_BIT(PART_COUNTERS) | (by >= BY_PROCESS ? PART_BIT(PART_QPS) : 0);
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
	struct row row = { .by = by,
			   .serial = link->serial,
			   .host = sample->origin.host,
			   .link = link,
			   .changes = link->changes,
			   .is_recorded = sample->is_recorded,
			   .hides_links = sample->origin.is_partial,
			   .from_ns = sample->wall_ns - sample->interval_ns,
			   .to_ns = sample->wall_ns,
			   .interval_ns = sample->interval_ns };

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];
		const int64_t age_ns =
			sample->time_ns - (status->read_ns ? status->read_ns : status->asked_ns);

		if (!(rows_parts(by) & PART_BIT(id)))
			continue;
		/* A part that is meant to be read rarely does not make a row old. */
		if (!part_table[id].period_ns && status->state >= PART_READ &&
		    status->state <= PART_LATE && age_ns > row.age_ns)
			row.age_ns = age_ns;
		if ((status->state == PART_LATE && !row.trouble) ||
		    (status->state == PART_FAILED &&
		     !(row.trouble && row.trouble->state == PART_FAILED)))
			row.trouble = status;
	}
	return row;
}

void row_add_set(struct row *row, const struct counter_set *set)
{
	if (!set->schema)
		return;
	row->sets[row->set_count++] = set;
	if (!part_table[set->part].period_ns && set->interval_ns > row->interval_ns * 3 / 2 &&
	    set->interval_ns > row->span_ns)
		row->span_ns = set->interval_ns;
}

static struct row row_of_counter(struct row row, const struct sampled_counter *counter)
{
	row.serial = counter->serial;
	row.generation = counter->generation;
	row.owner = &counter->owner;
	row.sharers = &counter->owners;
	row.workload = &counter->workload;
	row.counter = &counter->counter;
	row.peer = counter->peer.text[0] ? &counter->peer : NULL;
	row.is_final = counter_is_final(counter);
	row.failed = &counter->failed;
	row.lacks_past = counter->counter.is_partial;
	row.qps = counter->counter.lqpns.count;
	row_add_set(&row, &counter->set);
	return row;
}

static struct row row_of_account(struct row row, const struct account *account)
{
	row.serial = account->serial;
	row.generation = account->generation;
	if (is_by_group(row.by)) {
		row.group = &account->group;
		row.shared_qps = account->shared;
	} else {
		row.owner = &account->owner;
		row.workload = &account->workload;
		row.peers = &account->peers;
		row.shared_cntn = account->shared_cntn;
	}
	row.sharers = &account->members;
	row.cntns = &account->cntns;
	row.qps = account->qps;
	row.uncounted = account->uncounted;
	row.pending = account->pending;
	row.failed = &account->failed;
	row.lacks_past = account->lacks_past;
	row.ended_ns = account->ended_ns;
	row.is_final = account->is_final;
	row_add_set(&row, &account->set);
	return row;
}

void rows_group(const struct sample *sample, enum grouping by, row_list *rows)
{
	rows->count = 0;
	vec_for_each(each, &sample->links) {
		const struct sampled_link *link = *each;
		struct row row = row_of_link(sample, link, by);

		for (size_t i = 0; by == BY_LINK && i < PART_COUNT; i++)
			row_add_set(&row, &link->sets[part_to_print(i)]);
		if (by == BY_LINK)
			vec_push(rows, row);
		for (size_t i = 0; by == BY_COUNTER && i < link->counters.count; i++)
			if (link->counters.at[i].allowed)
				vec_push(rows, row_of_counter(row, &link->counters.at[i]));
		vec_for_each(account, &link->accounts[by])
			if (account->has_row)
				vec_push(rows, row_of_account(row, account));
	}
}

const struct counter_set *row_set(const struct row *row, enum part_id part)
{
	for (size_t i = 0; i < row->set_count; i++)
		if (row->sets[i]->part == part)
			return row->sets[i];
	return NULL;
}

struct counter_stats row_throughput(const struct row *row, enum counter_role role)
{
	static const struct counter_set none;
	const struct counter_set *driver = row_set(row, PART_DRIVER);

	if (row->by == BY_LINK)
		return set_throughput(driver ? driver : &none, row_set(row, PART_PORT), role);
	return set_throughput(row->set_count ? row->sets[0] : &none, NULL, role);
}

struct counter_stats row_faults(const struct row *row, enum counter_class class)
{
	struct counter_stats faults = { 0 };
	bool has_delta = false, has_total = false;

	for (size_t each = 0; each < row->set_count; each++) {
		const struct counter_set *set = row->sets[each];

		for (size_t i = 0; i < set_size(set); i++) {
			const struct counter_info *info = set->info[i];
			struct counter_stats stats;

			if (info->class != class || info->kind == KIND_GAUGE ||
			    (info->flags & COUNTER_ROUTINE) || !row_has(row, set, i))
				continue;
			stats = set_fault_stats(set, i);
			if (set_is_of_causes(set) && !stats.sum)
				continue;
			stats_add(&faults, &stats, 1);
			has_delta |= stats.has_delta;
			has_total |= stats.has_total;
		}
	}
	faults.has_delta = has_delta;
	faults.has_total = has_total;
	/* Counters that were never read are in no set, but may have seen faults. */
	if (row->is_total && row->is_incomplete)
		faults.sampled = faults.lost = true;
	return faults;
}

bool row_is_counted(const struct row *row)
{
	if (!row->set_count || !row->cntns || row->cntns->count)
		return row->set_count;
	for (size_t i = 0; i < set_size(row->sets[0]); i++)
		if (row->sets[0]->at[i].delta || row->sets[0]->at[i].has_delta)
			return true;
	return false;
}

bool row_is_partial(const struct row *row)
{
	for (size_t each = 0; each < row->set_count; each++)
		for (size_t i = 0; i < set_size(row->sets[each]); i++)
			if (row->sets[each]->at[i].partial && row->sets[each]->at[i].has_delta &&
			    !set_is_of_causes(row->sets[each]))
				return true;
	return false;
}

bool row_is_unread(const struct row *row)
{
	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (row->link->status[id].state == PART_DEFERRED &&
		    (rows_parts(row->by) & PART_BIT(id)))
			return true;
	return row->trouble || row->link->presence != LINK_PRESENT;
}

bool row_lacks_counts(const struct row *row)
{
	for (size_t each = 0; each < row->set_count; each++) {
		const struct counter_set *set = row->sets[each];
		/* A port with no performance agent lists counters that never have a value. */
		const bool may_be_empty =
			set->part == PART_PORT &&
			(row->is_total || row->link->status[PART_PORT].state == PART_UNSUPPORTED);

		for (size_t i = 0; !set_is_of_causes(set) && i < set_size(set); i++)
			if (row_has(row, set, i) && stats_are_incomplete(&set->at[i]) &&
			    (set->at[i].has_total || !may_be_empty))
				return true;
	}
	return row->cntns && !row->set_count;
}

bool row_is_incomplete(const struct row *row)
{
	return row->is_total ? row->is_incomplete
			     : row_is_unread(row) || row_lacks_counts(row) || row->uncounted;
}
