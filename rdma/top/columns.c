// SPDX-License-Identifier: GPL-2.0-or-later
#include "columns.h"

#include "paint.h"
#include "wording.h"

#define FIGURE(id) MEMBER(struct entry, figure[FIG_##id])
#define TEXT(member) MEMBER(struct entry, member)
#define STATUS (COLUMN_STATUS | COLUMN_ALARM | COLUMN_LEFT)
#define LABEL (COLUMN_LEFT | COLUMN_FITS)
#define IF_ANY (LABEL | COLUMN_SPARSE | COLUMN_TAIL)
#define BAR (COLUMN_BAR | COLUMN_LEFT | COLUMN_TWIN)

/* clang-format off */
#define LINK \
	{ { "LINK" },                            RANK_ALWAYS,   say_link, LABEL | COLUMN_NAME, 8, 0, 24 }, \
	{ { "NETNS", TEXT(netns) },              RANK_NARROW,   NULL, IF_ANY, 5, 0, 14 }
#define POD(rank) \
	{ { "POD" },                             rank,          say_pod, IF_ANY, 3, 0, 20 }
#define WORKLOAD \
	{ { "JOB", TEXT(job) },                  RANK_STANDARD, NULL, LABEL | COLUMN_SPARSE, 3, 0, 14 }, \
	POD(RANK_STANDARD)
#define OWNER \
	{ { "PID", FIGURE(PID) },                RANK_NARROW,   NULL, COLUMN_EXACT | COLUMN_FITS | COLUMN_NAME, 5, 0, 7 }, \
	{ { "COMMAND" },                         RANK_ALWAYS,   say_command, LABEL | COLUMN_NAME, 8, 0, 15 }
#define PACKETS \
	{ { "RX p/s", FIGURE(RX_PACKETS) },      RANK_WIDER,    NULL, COLUMN_SPARSE | COLUMN_TWIN, 6 }, \
	{ { "TX p/s", FIGURE(TX_PACKETS) },      RANK_WIDER,    NULL, COLUMN_SPARSE | COLUMN_TWIN, 6 }
#define QP_TRAFFIC \
	{ { "RX b/s", FIGURE(RX_BITS) },         RANK_STANDARD, NULL, COLUMN_SPARSE | COLUMN_TWIN, 6 }, \
	{ { "TX b/s", FIGURE(TX_BITS) },         RANK_STANDARD, NULL, COLUMN_SPARSE | COLUMN_TWIN, 6 }, \
	PACKETS, \
	{ { "HISTORY", FIGURE(HISTORY) },        RANK_WIDER,    NULL, COLUMN_SPARSE | COLUMN_HISTORY, 10, 0, 20 }, \
	{ { "REQ/s", FIGURE(REQUESTS) },         RANK_WIDE,     NULL, COLUMN_SPARSE, 6 }
#define FAULTS(flags) \
	{ { "RETRY/s", FIGURE(RETRY_RATE) },     RANK_WIDE,     NULL, 0, 7 }, \
	{ { "ERR/s", FIGURE(ERROR_RATE) },       RANK_WIDE,     NULL, COLUMN_ALARM, 6 }, \
	{ { "ERRORS", FIGURE(ERRORS) },          RANK_ALWAYS,   NULL, COLUMN_ALARM | COLUMN_FITS | (flags), 6, 0, 7 }, \
	{ { "STATUS", FIGURE(URGENCY) },         RANK_NARROW,   say_status, STATUS, 11, 21, 40 }
#define ACCOUNT \
	LINK, \
	{ { "QPS", FIGURE(QPS) },                RANK_STANDARD, NULL, COLUMN_FITS, 3, 0, 6 }, \
	{ { "CNTN", FIGURE(CNTN) },              RANK_WIDER,    say_cntn, LABEL, 4, 0, 12 }, \
	QP_TRAFFIC, \
	FAULTS(COLUMN_FIRST_SORT)
#define GROUP(title) \
	{ { title },                             RANK_ALWAYS,   say_group, LABEL | COLUMN_NAME | COLUMN_TAIL, 8, 0, 39 }

static const struct column tables[VIEW_COUNT][COLUMNS_MAX] = {
	[VIEW_LINKS] = {
		LINK,
		POD(RANK_WIDE),
		{ { "NETDEV", TEXT(netdev) },            RANK_WIDER,    NULL, LABEL, 6, 0, 15 },
		{ { "SPEED", FIGURE(SPEED) },            RANK_STANDARD, NULL, 0, 5 },
		{ { "RX b/s", FIGURE(RX_BITS) },         RANK_ALWAYS,   NULL, 0, 6 },
		{ { "RX LOAD", FIGURE(RX_LOAD) },        RANK_STANDARD, NULL, BAR, 7, 10, 25 },
		{ { "TX b/s", FIGURE(TX_BITS) },         RANK_ALWAYS,   NULL, 0, 6 },
		{ { "TX LOAD", FIGURE(TX_LOAD) },        RANK_STANDARD, NULL, BAR, 7, 10, 25 },
		PACKETS,
		{ { "HISTORY", FIGURE(HISTORY) },        RANK_STANDARD, NULL, COLUMN_HISTORY, 7, 10, HISTORY_LENGTH },
		{ { "RX PAUSE%", FIGURE(RX_PAUSE) },     RANK_WIDE,     NULL, COLUMN_SPARSE | COLUMN_TWIN, 9 },
		{ { "TX PAUSE%", FIGURE(TX_PAUSE) },     RANK_WIDE,     NULL, COLUMN_SPARSE | COLUMN_TWIN, 9 },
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
		{ { "CNTN", FIGURE(CNTN) },              RANK_ALWAYS,   say_cntn, COLUMN_FITS | COLUMN_NAME, 4, 0, 10 },
		OWNER,
		WORKLOAD,
		{ { "LQPN", FIGURE(LQPN) },              RANK_STANDARD, say_lqpn, LABEL, 7, 0, 11 },
		{ { "QPS", FIGURE(QPS) },                RANK_WIDER,    NULL, 0, 3 },
		{ { "TYPE", TEXT(qp_type) },             RANK_WIDER,    NULL, LABEL, 4, 0, 10 },
		QP_TRAFFIC,
		FAULTS(COLUMN_FIRST_SORT),
	},
	[VIEW_DETAIL] = {
		{ { "NAME", TEXT(name) },                RANK_ALWAYS,   NULL, COLUMN_LEFT | COLUMN_NAME, 16, 31, 40 },
		{ { "SOURCE", TEXT(source) },            RANK_WIDER,    NULL, COLUMN_LEFT, 6 },
		{ { "CLASS", TEXT(class) },              RANK_WIDE,     NULL, COLUMN_LEFT, 10 },
		{ { "TOTAL", FIGURE(TOTAL) },            RANK_ALWAYS,   NULL, COLUMN_EXACT | COLUMN_FITS, 7, 0, 20 },
		{ { "GROWTH", FIGURE(GROWTH) },          RANK_STANDARD, NULL, COLUMN_EXACT | COLUMN_FITS | COLUMN_ALARM, 8, 0, 20 },
		{ { "RATE/s", FIGURE(RATE) },            RANK_NARROW,   NULL, COLUMN_ALARM, 6 },
		{ { "STATUS", FIGURE(URGENCY) },         RANK_NARROW,   say_status, STATUS | COLUMN_FIRST_SORT, 10, 0, 20 },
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
	return say_value(field_value(&column->field, entry), column->flags & COLUMN_EXACT);
}

int column_compare(const struct column *column, bool descending, const struct entry *a,
		   const struct entry *b)
{
	int order;

	if (column_has_figure(column)) {
		const struct value left = field_value(&column->field, a);
		const struct value right = field_value(&column->field, b);

		if (value_is_known(left) != value_is_known(right))
			return value_is_known(left) ? -1 : 1;
		order = value_compare(left, right);
	} else {
		order = strverscmp(column_text(column, a).text, column_text(column, b).text);
	}
	return descending ? -order : order;
}

/* 0 for a column with nothing to show. */
static int width_needed(const struct column *column, const entry_list *entries)
{
	bool wanted = !(column->flags & COLUMN_SPARSE);
	int width = column->least;

	vec_for_each(entry, entries) {
		wanted = wanted || strcmp(column_text(column, entry).text, "-") != 0;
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

	for (size_t i = 0; columns[i].field.key; i++) {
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
		for (size_t i = 0; columns[i].field.key; i++)
			bars += widths[i] && (columns[i].flags & COLUMN_BAR);
		for (size_t i = 0; columns[i].field.key; i++) {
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
	while (columns[last + 1].field.key)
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
