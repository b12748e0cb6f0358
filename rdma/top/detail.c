// SPDX-License-Identifier: GPL-2.0-or-later
#include "detail.h"

#include "model/throughput.h"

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

static unsigned int urgency_of(const struct entry *entry)
{
	if (entry->trouble)
		return URGENCY_TROUBLE + entry->concern * 2 + entry->trouble->growing;
	if (entry->tally.saturated)
		return URGENCY_SATURATED;
	if (entry->tally.rate > 0)
		return URGENCY_MOVING;
	if (entry->tally.sum)
		return URGENCY_MOVED;
	return entry->tally.total ? URGENCY_NONZERO : URGENCY_ZERO;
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

static void add_entry(entry_list *entries, const struct entry *subject, struct entry entry)
{
	const struct tally *tally = &entry.tally;

	if (!tally->sampled)
		return;
	entry.row = subject->row;
	entry.trouble = trail_trouble(&subject->trail, entry.name);
	entry.concern = entry.trouble ? entry.trouble->concern : CONCERN_NONE;
	entry.condition = condition_of(tally);
	entry.figure[FIG_TOTAL] = figure_if(tally->has_total, (double)tally->total);
	if (entry.info->kind == KIND_COUNTER) {
		entry.figure[FIG_GROWTH] = figure_if(tally->has_sum, (double)tally->sum);
		entry.figure[FIG_RATE] = figure_if(tally->has_rate, tally->rate);
	}
	entry.figure[FIG_URGENCY] = figure_exact(urgency_of(&entry));
	vec_push(entries, entry);
}

/* Each set of counters has its own range of ids, so one that grows moves no other's. */
static void add_meter(entry_list *entries, const struct entry *subject, const struct meter *meter)
{
	static const char *const sources[] = { "driver", "port", "netdev", "device", "pcie" };
	const struct row *row = &subject->row;
	const struct sampled_link *link = row->link;
	const struct meter *const meters[ARRAY_SIZE(sources)] = { &link->driver, &link->port,
								  &link->netdev, &link->device,
								  &link->pcie };
	uint64_t source = ARRAY_SIZE(sources) - 1;

	/* The counters of QPs are the driver's. */
	while (source && meters[source] != meter)
		source--;
	for (size_t i = 0; i < meter_count(meter); i++) {
		const struct counter_info *info = meter->info[i];
		const char *name = meter->schema->name[i].text;

		if (!row_has(row, meter, i))
			continue;
		/* A driver's own "rx_bytes" is the total of that name. */
		if (info->role && strcmp(name, counter_role_name(info->role)) == 0 &&
		    row_throughput(row, info->role).sampled)
			continue;
		add_entry(entries, subject,
			  (struct entry){ .id = (source + 1) << 32 | i,
					  .name = name,
					  .source = sources[source],
					  .info = info,
					  .tally = meter->at[i] });
	}
}

void detail_follow(entry_list *entries, const struct entry *subject)
{
	entries_free(entries);
	if (!subject)
		return;
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		add_entry(entries, subject,
			  (struct entry){ .id = role,
					  .name = counter_role_name(role),
					  .source = "total",
					  .info = &totals[role],
					  .tally = row_throughput(&subject->row, role) });
	for (size_t each = 0; each < subject->row.meter_count; each++)
		add_meter(entries, subject, subject->row.meters[each]);
}
