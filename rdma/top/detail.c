// SPDX-License-Identifier: GPL-2.0-or-later
#include "detail.h"

enum urgency {
	URGENCY_ZERO,
	URGENCY_NONZERO,
	URGENCY_MOVED,
	URGENCY_MOVING,
	URGENCY_SATURATED,
	URGENCY_TROUBLE,
};

#define TOTAL(unit_, text)                                                 \
	{                                                                  \
		.unit = (unit_), .class = CLASS_TRAFFIC, .meaning = (text) \
	}

static const struct counter_info totals[ROLE_END] = {
	[ROLE_RX_BYTES] = TOTAL(UNIT_BYTES, "Bytes received, under one name for every vendor."),
	[ROLE_TX_BYTES] = TOTAL(UNIT_BYTES, "Bytes sent, under one name for every vendor."),
	[ROLE_RX_PACKETS] =
		TOTAL(UNIT_PACKETS, "Packets received, under one name for every vendor."),
	[ROLE_TX_PACKETS] = TOTAL(UNIT_PACKETS, "Packets sent, under one name for every vendor."),
};

static unsigned int urgency_of(const struct row *row)
{
	if (row->trouble)
		return URGENCY_TROUBLE + row->concern * 2 + row->trouble->growing;
	if (row->tally.saturated)
		return URGENCY_SATURATED;
	if (row->tally.rate > 0)
		return URGENCY_MOVING;
	if (row->tally.sum)
		return URGENCY_MOVED;
	return row->tally.total ? URGENCY_NONZERO : URGENCY_ZERO;
}

static const char *condition_of(const struct tally *tally)
{
	if (!tally->has_value)
		return "unknown";
	if (tally->saturated)
		return "saturated";
	return tally->ever_reset ? "was reset" : NULL;
}

static struct figure figure_if(bool known, double value)
{
	return known ? figure_exact(value) : (struct figure){ FIGURE_UNKNOWN };
}

static void add_row(row_list *rows, const struct row *subject, struct row row)
{
	const struct tally *tally = &row.tally;

	if (!tally->sampled)
		return;
	row.link = subject->link;
	row.trouble = trail_trouble(&subject->trail, row.name);
	row.concern = row.trouble ? row.trouble->concern : CONCERN_NONE;
	row.condition = condition_of(tally);
	row.figure[FIG_TOTAL] = figure_if(tally->has_total, (double)tally->total);
	if (row.info->kind == KIND_COUNTER) {
		row.figure[FIG_GROWTH] = figure_if(tally->has_sum, (double)tally->sum);
		row.figure[FIG_RATE] = figure_if(tally->has_rate, tally->rate);
	}
	row.figure[FIG_URGENCY] = figure_exact(urgency_of(&row));
	vec_push(rows, row);
}

/* Each set of counters has its own range of keys, so one that grows moves no other's. */
static void add_meter(row_list *rows, const struct row *subject, const struct moves *moves,
		      const struct meter *meter)
{
	static const char *const sources[] = { "driver", "port", "netdev" };
	const struct sampled_link *link = subject->link;
	const uint32_t source = meter == &link->netdev ? 2 : meter == &link->port;

	for (size_t i = 0; i < meter_count(meter); i++) {
		const struct counter_info *info = meter->info[i];
		const char *name = meter->schema->name[i].text;

		/* A driver's own "rx_bytes" is the total of that name. */
		if (moves_hide(moves, info) && strcmp(name, counter_role_name(info->role)) == 0)
			continue;
		add_row(rows, subject,
			(struct row){ .key.number = (source + 1) << 16 | (uint32_t)i,
				      .name = name,
				      .source = sources[source],
				      .info = info,
				      .tally = meter->at[i] });
	}
}

void detail_follow(row_list *rows, const struct row *subject)
{
	struct moves moves;

	row_list_free(rows);
	if (!subject)
		return;
	moves = row_moves(subject);
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		add_row(rows, subject,
			(struct row){ .key.number = role,
				      .name = counter_role_name(role),
				      .source = "total",
				      .info = &totals[role],
				      .tally = moves.throughput[role] });
	for (size_t each = 0; each < moves.count; each++)
		add_meter(rows, subject, &moves, moves.meters[each]);
}
