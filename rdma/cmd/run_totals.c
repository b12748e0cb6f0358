// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/run_totals.h"

#include "cmd/run.h"
#include "kernel/follow_state.h"

#define INTERVAL_NS (250 * NS_PER_MS)

void run_totals_init(struct run_totals *run, struct source *source)
{
	*run = (struct run_totals){ source,
				    process_tree_from_now(),
				    { .keep_ended_ns = INT64_MAX,
				      .keep_gone = true,
				      .groupings = GROUPING_BIT(BY_COMMAND) },
				    { BY_LINK },
				    { BY_COMMAND } };
	source->demand = (struct demand){ .parts = PARTS_OF_LINK | PART_BIT(PART_SPEED) |
						   PART_BIT(PART_COUNTERS),
					  .interval_ns = INTERVAL_NS,
					  .patience_ns = SUMMING_PATIENCE_NS,
					  .fresh_start = true };
}

/* A follower has noted the ancestors of a process that is gone by now. */
static bool lineage_recall(uint32_t dev, const struct owner *process, id_list *ancestors)
{
	follow_states states = follow_states_read(dev, true);

	vec_for_each(state, &states)
		vec_for_each(entry, &state->entries)
			vec_for_each(owner, &entry->owners)
				if (!ancestors->count && owner->ancestors.count &&
				    owner_compare(&owner->thread.owner, process) == 0) {
					vec_free(ancestors);
					vec_copy(ancestors, &owner->ancestors);
				}
	follow_states_free(&states);
	return ancestors->count;
}

/* Tells the sample whether the owner descends from the command, unless that cannot be found out. */
static void look_up(struct run_totals *run, uint32_t dev, const struct owner *owner)
{
	owner_list *descendants = &run->sample.descendants, *unrelated = &run->sample.unrelated;
	owner_list *list = NULL;
	id_list ancestors = { 0 };

	if (vec_find(descendants, owner, owner_compare) ||
	    vec_find(unrelated, owner, owner_compare))
		return;
	if (owner->kind == OWNER_KERNEL || (owner->start && owner->start < run->tree.since))
		list = unrelated;
	else if (owner->kind == OWNER_PROCESS &&
		 (lineage_read(owner, &ancestors) || lineage_recall(dev, owner, &ancestors)))
		list = process_tree_has(&run->tree, owner, &ancestors) ? descendants : unrelated;
	if (list)
		vec_insert(list, owner_compare, *owner);
	vec_free(&ancestors);
}

void run_totals_add(struct run_totals *run, struct tick *tick)
{
	vec_for_each(device, &tick->readings) {
		vec_for_each(link, &device->links) {
			vec_for_each(thread, &link->part[PART_COUNTERS].qps.threads)
				look_up(run, link->link.dev, &thread->owner);
			vec_for_each(thread, &link->part[PART_QPS].qps.threads)
				look_up(run, link->link.dev, &thread->owner);
		}
	}
	sample_apply(&run->sample, tick);
	totals_add(&run->links, &run->sample);
	totals_add(&run->own, &run->sample);
	/* Listing the QPs costs a firmware command for each, so it waits until it matters. */
	if (run->sample.descendants.count)
		run->source->demand.parts |= PART_BIT(PART_QPS);
}

/* The command's rows. What grew on a counter of unknown descent may be the command's too. */
static row_list own_rows(struct run_totals *run)
{
	row_list all = { 0 }, own = { 0 };

	totals_rows(&run->own, &run->sample, &all);
	vec_for_each(row, &all) {
		if (!row->set_count)
			continue;
		if (row->group->kind == GROUP_NAMED)
			vec_push(&own, *row);
		else if (row->group->kind == GROUP_UNKNOWN && own.count &&
			 vec_last(&own)->link == row->link && set_has_grown(row->sets[0]))
			vec_last(&own)->is_incomplete = true;
	}
	vec_free(&all);
	return own;
}

int run_totals_report(struct run_totals *run, struct cli *cli, struct run_report report,
		      struct out *out)
{
	struct writer writer = cli_writer(cli, out);
	row_list links = { 0 }, own;
	struct tick tick = { 0 };
	struct stat_error err;
	bool is_lost;

	if (source_last(run->source, &tick))
		run_totals_add(run, &tick);
	totals_rows(&run->links, &run->sample, &links);
	own = own_rows(run);
	report.links = &links;
	report.own = &own;
	write_run(&writer, &report);
	writer_close(&writer);
	vec_free(&links);
	vec_free(&own);
	/* A reader that has left, as "head" does, wants no more of the report. */
	is_lost = out_flush(out) && out->error != EPIPE;
	if (is_lost) {
		error_system(&err, out->error, "cannot write the report");
		cli_fail(cli, &err);
	}
	vec_for_each(link, &run->sample.links) {
		const struct part_status *driver = &(*link)->status[PART_DRIVER];

		if ((*link)->presence == LINK_PRESENT && driver->state == PART_FAILED)
			cli_fail(cli, driver->error);
	}
	return is_lost && !report.status ? RUN_FAILED : report.status;
}

void run_totals_free(struct run_totals *run)
{
	totals_free(&run->links);
	totals_free(&run->own);
	sample_free(&run->sample);
}
