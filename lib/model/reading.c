// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/reading.h"

void part_set(struct part *part, enum part_state state, const struct stat_error *err)
{
	free(part->error);
	part->state = state;
	part->error = err ? xmemdup(err, sizeof(*err)) : NULL;
}

void part_free(struct part *part)
{
	free(part->error);
	free(part->identity);
	vec_free(&part->settings.statistics);
	vec_free(&part->hops);
	values_free(&part->values);
	counters_free(&part->counters);
	qp_table_free(&part->qps);
	*part = (struct part){ 0 };
}

void reading_free(struct reading *reading)
{
	vec_for_each(link, &reading->links)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if (link->part[id].state != PART_SKIPPED)
				part_free(&link->part[id]);
	vec_free(&reading->links);
}

void tick_free(struct tick *tick)
{
	vec_for_each(reading, &tick->readings)
		reading_free(reading);
	vec_free(&tick->readings);
	vec_free(&tick->unmatched);
	*tick = (struct tick){ 0 };
}
