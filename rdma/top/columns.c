// SPDX-License-Identifier: GPL-2.0-or-later
#include "columns.h"

#include "paint.h"
#include "wording.h"

#define LABEL (COLUMN_LEFT | COLUMN_FITS)
#define IF_ANY (LABEL | COLUMN_SPARSE | COLUMN_TAIL)
#define BAR (COLUMN_BAR | COLUMN_LEFT | COLUMN_TWIN)

/* clang-format off */
#define LINK \
	{ "LINK",    RANK_ALWAYS,   FIG_NONE,       say_link,    LABEL | COLUMN_NAME, 8, 0, 24 }, \
	{ "NETNS",   RANK_NARROW,   FIG_NONE,       say_netns,   IF_ANY, 5, 0, 14 }
#define POD(rank) \
	{ "POD",     rank,          FIG_NONE,       say_pod,     IF_ANY, 3, 0, 20 }
#define WORKLOAD \
	{ "JOB",     RANK_STANDARD, FIG_NONE,       say_job,     LABEL | COLUMN_SPARSE, 3, 0, 14 }, \
	POD(RANK_STANDARD)
#define OWNER \
	{ "PID",     RANK_NARROW,   FIG_PID,        say_pid,     COLUMN_FITS | COLUMN_NAME, 5, 0, 7 }, \
	{ "COMMAND", RANK_ALWAYS,   FIG_NONE,       say_command, LABEL | COLUMN_NAME, 8, 0, 15 }
#define PACKETS \
	{ "RX p/s",  RANK_WIDER,    FIG_RX_PACKETS, NULL, COLUMN_SPARSE | COLUMN_TWIN, 6 }, \
	{ "TX p/s",  RANK_WIDER,    FIG_TX_PACKETS, NULL, COLUMN_SPARSE | COLUMN_TWIN, 6 }
#define QP_TRAFFIC \
	{ "RX b/s",  RANK_STANDARD, FIG_RX_BITS,    NULL, COLUMN_SPARSE | COLUMN_TWIN, 6 }, \
	{ "TX b/s",  RANK_STANDARD, FIG_TX_BITS,    NULL, COLUMN_SPARSE | COLUMN_TWIN, 6 }, \
	PACKETS, \
	{ "HISTORY", RANK_WIDER,    FIG_HISTORY,    NULL, COLUMN_SPARSE | COLUMN_HISTORY, 10, 0, 20 }, \
	{ "REQ/s",   RANK_WIDE,     FIG_REQUESTS,   NULL, COLUMN_SPARSE, 6 }
#define FAULTS(flags) \
	{ "RETRY/s", RANK_WIDE,     FIG_RETRY_RATE, NULL, 0, 7 }, \
	{ "ERR/s",   RANK_WIDE,     FIG_ERROR_RATE, NULL, COLUMN_ALARM, 6 }, \
	{ "ERRORS",  RANK_ALWAYS,   FIG_ERRORS,     NULL, COLUMN_ALARM | COLUMN_WHOLE | COLUMN_FITS | (flags), 6, 0, 7 }, \
	{ "STATUS",  RANK_NARROW,   FIG_URGENCY,    say_status, COLUMN_ALARM | COLUMN_LEFT, 11, 21, 40 }
#define ACCOUNT \
	LINK, \
	{ "QPS",     RANK_STANDARD, FIG_QPS,        NULL, COLUMN_WHOLE | COLUMN_FITS, 3, 0, 6 }, \
	{ "CNTN",    RANK_WIDER,    FIG_CNTN,       say_cntn, LABEL, 4, 0, 12 }, \
	QP_TRAFFIC, \
	FAULTS(COLUMN_FIRST_SORT)
#define GROUP(title) \
	{ title,     RANK_ALWAYS,   FIG_NONE,       say_group, LABEL | COLUMN_NAME | COLUMN_TAIL, 8, 0, 39 }

static const struct column tables[VIEW_COUNT][COLUMNS_MAX] = {
	[VIEW_LINKS] = {
		LINK,
		POD(RANK_WIDE),
		{ "NETDEV",  RANK_WIDER,    FIG_NONE,    say_netdev, LABEL, 6, 0, 15 },
		{ "SPEED",   RANK_STANDARD, FIG_SPEED,   NULL, 0, 5 },
		{ "RX b/s",  RANK_ALWAYS,   FIG_RX_BITS, NULL, 0, 6 },
		{ "RX LOAD", RANK_STANDARD, FIG_RX_LOAD, NULL, BAR, 7, 10, 25 },
		{ "TX b/s",  RANK_ALWAYS,   FIG_TX_BITS, NULL, 0, 6 },
		{ "TX LOAD", RANK_STANDARD, FIG_TX_LOAD, NULL, BAR, 7, 10, 25 },
		PACKETS,
		{ "HISTORY", RANK_STANDARD, FIG_HISTORY, NULL, COLUMN_HISTORY, 7, 10, HISTORY_LENGTH },
		{ "RX PAUSE%", RANK_WIDE,   FIG_RX_PAUSE, NULL, COLUMN_SPARSE | COLUMN_TWIN, 9 },
		{ "TX PAUSE%", RANK_WIDE,   FIG_TX_PAUSE, NULL, COLUMN_SPARSE | COLUMN_TWIN, 9 },
		FAULTS(0),
	},
	[VIEW_PROCESSES] = { OWNER, WORKLOAD, ACCOUNT },
	[VIEW_JOBS] = { GROUP("JOB"), ACCOUNT },
	[VIEW_PODS] = { GROUP("POD"), ACCOUNT },
	[VIEW_USERS] = { GROUP("USER"), ACCOUNT },
	[VIEW_CGROUPS] = { GROUP("CGROUP"), ACCOUNT },
	[VIEW_PEERS] = { GROUP("PEER"), ACCOUNT },
	[VIEW_COUNTERS] = {
		LINK,
		{ "CNTN",    RANK_ALWAYS,   FIG_CNTN, say_cntn, COLUMN_FITS | COLUMN_NAME, 4, 0, 10 },
		OWNER,
		WORKLOAD,
		{ "LQPN",    RANK_STANDARD, FIG_LQPN, say_lqpn, LABEL, 7, 0, 11 },
		{ "QPS",     RANK_WIDER,    FIG_QPS,  NULL, COLUMN_WHOLE, 3 },
		{ "TYPE",    RANK_WIDER,    FIG_NONE, say_qp_type, LABEL, 4, 0, 10 },
		QP_TRAFFIC,
		FAULTS(COLUMN_FIRST_SORT),
	},
	[VIEW_DETAIL] = {
		{ "COUNTER", RANK_ALWAYS,   FIG_NONE,    say_name, COLUMN_LEFT | COLUMN_NAME, 16, 31, 40 },
		{ "SOURCE",  RANK_WIDER,    FIG_NONE,    say_source, COLUMN_LEFT, 6 },
		{ "CLASS",   RANK_WIDE,     FIG_NONE,    say_class, COLUMN_LEFT, 10 },
		{ "TOTAL",   RANK_ALWAYS,   FIG_TOTAL,   say_total, COLUMN_FITS, 7, 0, 20 },
		{ "GROWTH",  RANK_STANDARD, FIG_GROWTH,  say_growth, COLUMN_FITS | COLUMN_ALARM, 8, 0, 20 },
		{ "RATE/s",  RANK_NARROW,   FIG_RATE,    NULL, COLUMN_ALARM, 6 },
		{ "STATUS",  RANK_NARROW,   FIG_URGENCY, say_status,
		  COLUMN_ALARM | COLUMN_LEFT | COLUMN_FIRST_SORT, 10, 0, 20 },
	},
};
/* clang-format on */

const struct column *columns_of(enum view_id view)
{
	return tables[view];
}

struct phrase column_text(const struct column *column, const struct entry *entry)
{
	if (column->text)
		return column->text(entry);
	return say_figure(&entry->figure[column->figure], column->flags & COLUMN_WHOLE);
}

int column_compare(const struct column *column, bool descending, const struct entry *a,
		   const struct entry *b)
{
	const struct figure *left = &a->figure[column->figure], *right = &b->figure[column->figure];
	int order;

	if (figure_has_value(left) != figure_has_value(right))
		return figure_has_value(left) ? -1 : 1;
	if (column->figure)
		order = COMPARE(left->value, right->value);
	else
		order = strverscmp(column_text(column, a).text, column_text(column, b).text);
	return descending ? -order : order;
}

/* 0 for a column with nothing to show. */
static int width_needed(const struct column *column, const entry_list *entries)
{
	bool wanted = !(column->flags & COLUMN_SPARSE);
	int width = column->least;

	vec_for_each(entry, entries) {
		wanted = wanted ||
			 (column->figure ? entry->figure[column->figure].certainty != FIGURE_ABSENT
					 : strcmp(column_text(column, entry).text, "-") != 0);
		if (column->flags & COLUMN_FITS) {
			const int cell = paint_width(column_text(column, entry).text);

			if (cell > width)
				width = cell < column->most ? cell : column->most;
		}
	}
	return wanted ? width : 0;
}

static int admit(const struct column *columns, const entry_list *entries, enum column_rank rank,
		 int room, int *widths)
{
	bool has_twin = false;

	for (size_t i = 0; columns[i].title; i++) {
		const int width = columns[i].rank == rank ? width_needed(&columns[i], entries) : 0;
		const bool is_twin = columns[i].flags & COLUMN_TWIN;
		const int needed = (width + 1) * (is_twin && !has_twin ? 2 : 1);

		if (width && (needed <= room || rank == RANK_ALWAYS)) {
			has_twin |= is_twin;
			widths[i] = width;
			room -= width + 1;
		}
	}
	return room;
}

/* Bars grow together, so that they stay comparable. */
static int widen(const struct column *columns, bool to_most, int room, int *widths)
{
	for (int before = room + 1; room < before;) {
		int bars = 0;

		before = room;
		for (size_t i = 0; columns[i].title; i++)
			bars += widths[i] && (columns[i].flags & COLUMN_BAR);
		for (size_t i = 0; columns[i].title; i++) {
			const struct column *column = &columns[i];
			const bool is_bar = column->flags & COLUMN_BAR;

			if (widths[i] && !(column->flags & COLUMN_FITS) && room > 0 &&
			    (!is_bar || before >= bars) &&
			    widths[i] < (to_most ? column->most : column->good)) {
				widths[i]++;
				room--;
			}
		}
	}
	return room;
}

void columns_lay_out(const struct column *columns, const entry_list *entries, int room,
		     int widths[COLUMNS_MAX])
{
	size_t last = 0;
	int spare;

	memset(widths, 0, COLUMNS_MAX * sizeof(*widths));
	while (columns[last + 1].title)
		last++;
	room++; /* the last column needs no gap */
	for (enum column_rank rank = 0; rank <= RANK_STANDARD; rank++)
		room = admit(columns, entries, rank, room, widths);
	/* A readable status is worth more than longer bars. */
	spare = widths[last] ? columns[last].good - widths[last] : 0;
	if (spare > 0 && room > 0) {
		spare = spare < room ? spare : room;
		widths[last] += spare;
		room -= spare;
	}
	room = widen(columns, false, room, widths);
	for (enum column_rank rank = RANK_WIDE; rank < RANK_COUNT; rank++)
		room = admit(columns, entries, rank, room, widths);
	room = widen(columns, true, room, widths);
	if (widths[last] && room > 0)
		widths[last] += room;
}
