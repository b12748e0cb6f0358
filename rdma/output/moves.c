// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/moves.h"

static bool has_changed(const struct tally *tally)
{
	return tally->delta || tally->gauge_moved || tally->was_reset || tally->saturated;
}

static void add_totals(struct moves *moves, struct key_cache *keys, const struct row *row,
		       bool only_changes)
{
	const struct key_set *names = keys_of_totals(keys);
	/* A driver's own "rx_bytes" is the total of that name, and must not be there twice. */
	const unsigned int named = schema_roles(row->meters[0]->schema, ROLES_NAMED);

	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++) {
		const struct key *key = &names->key[role - ROLE_FIRST];
		struct tally *total = &moves->throughput[role];

		if (key->wanted)
			*total = row_throughput(row, role);
		if (total->sampled && !(named >> role & 1) && (!only_changes || total->delta))
			vec_push(&moves->figures, (struct figure){ key, total, NULL });
	}
}

/* A process or group with no counter of its own has no figures, unless it had one until this tick.
 */
static bool is_counted(const struct row *row)
{
	if (!row->cntns || row->cntns->count)
		return true;
	for (size_t i = 0; i < meter_count(row->meters[0]); i++)
		if (row->meters[0]->at[i].delta || row->meters[0]->at[i].has_delta)
			return true;
	return false;
}

void moves_collect(struct moves *moves, struct key_cache *keys, const struct row *row,
		   bool only_changes)
{
	*moves = (struct moves){ 0 };
	if (!row->meter_count || !is_counted(row))
		return;
	add_totals(moves, keys, row, only_changes);
	for (size_t each = 0; each < row->meter_count; each++) {
		const struct meter *meter = row->meters[each];
		const struct key_set *names;

		if (!meter->schema || (only_changes && meter->quiet))
			continue;
		names = keys_for(keys, meter->schema);
		for (size_t i = 0; i < meter->schema->count; i++)
			if (names->key[i].wanted && row_has(row, meter, i) &&
			    (!only_changes || has_changed(&meter->at[i])))
				vec_push(&moves->figures,
					 (struct figure){ &names->key[i], &meter->at[i],
							  meter->info[i] });
	}
}

void moves_free(struct moves *moves)
{
	vec_free(&moves->figures);
}

bool moves_is_throughput(const struct moves *moves, const struct figure *figure)
{
	return !figure->info ||
	       (figure->info->role && moves->throughput[figure->info->role].sampled);
}

bool row_is_quiet(const struct row *row)
{
	for (size_t i = 0; i < row->meter_count; i++)
		if (!row->meters[i]->quiet)
			return false;
	return row->meter_count && is_counted(row);
}

bool row_has_moved(struct key_cache *keys, const struct row *row)
{
	struct moves moves;
	bool moved = false;

	moves_collect(&moves, keys, row, true);
	vec_for_each(figure, &moves.figures)
		moved |= figure->tally->delta || figure->tally->gauge_moved;
	moves_free(&moves);
	return moved;
}

bool row_is_in_doubt(struct key_cache *keys, const struct row *row)
{
	/* A process's last figures are always partial, and that alone is no news. */
	bool doubt = row->trouble || (row->by == BY_LINK && row_lacks_growth(row));
	struct moves moves;

	if (doubt || row_is_quiet(row))
		return doubt;
	moves_collect(&moves, keys, row, false);
	vec_for_each(figure, &moves.figures)
		doubt |= figure_is_in_doubt(figure);
	moves_free(&moves);
	return doubt;
}

bool row_lacks_growth(const struct row *row)
{
	for (size_t each = 0; each < row->meter_count; each++) {
		const struct meter *meter = row->meters[each];

		/* A device may leave its netdev behind in another network namespace. */
		if (meter == &row->link->netdev && row->link->has_moved &&
		    row->link->status[PART_NETDEV].state == PART_UNSUPPORTED)
			continue;
		for (size_t i = 0; i < meter_count(meter); i++) {
			const struct tally *tally = &meter->at[i];

			if (row_has(row, meter, i) && tally->has_total &&
			    (!tally->has_value || (tally->partial && !tally->saturated)))
				return is_counted(row);
		}
	}
	return false;
}
