/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads facts and counters back from how JSON and metrics print them. */
#ifndef FLEET_PRINTED_H
#define FLEET_PRINTED_H

#include "health/engine.h"

/* Past these a number is no time or count, and sums of them could overflow. */
#define SECONDS_MAX 4e9
#define COUNT_MAX 1e18

/* Unknown if the text is empty, or no value of the fact. */
struct value fact_from_text(enum fact_id id, const char *text);
/* Unknown unless the fact is no text, and can have this value. */
struct value fact_from_number(enum fact_id id, double number);
/* What it means that a fact is not printed, although its part was read: 0, absent or unknown. */
struct value fact_unprinted(enum fact_id id);
/* Adds an item to a list with commas, which is NULL at first. The caller frees it. */
void list_append(char **list, const char *item);

/* What the counters' names mean. All zeros is the empty one. */
struct counter_names {
	struct name_table names;
	VEC(const struct schema *) schemas; /* numbered as the names are; each holds its name */
};

/* A growth of nothing yet. Its name is NULL if there are too many names. */
struct growth growth_of_name(struct counter_names *known, const char *name);
void counter_names_free(struct counter_names *known);
/* Adds it to the counters, or to the traffic if it is one of those totals. */
void evidence_add_growth(struct evidence *evidence, const struct growth *growth, int64_t length_ns);
/* After the last growth. */
void subtract_flushes(struct evidence *evidence);

#endif
