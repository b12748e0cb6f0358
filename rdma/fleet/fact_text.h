/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a fact back from how JSON and the labels of metrics spell it. */
#ifndef FLEET_FACT_TEXT_H
#define FLEET_FACT_TEXT_H

#include "model/facts.h"

/* Unknown if the text is empty, or no value of the fact. */
struct value fact_from_text(enum fact_id id, const char *text);
/* Unknown unless the fact is a number or a flag, and can have this value. */
struct value fact_from_number(enum fact_id id, double number);
/* Adds an item to a list with commas, which is NULL at first. The caller frees it. */
void list_append(char **list, const char *item);

#endif
