/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines below the table, which say in full what the selected row has no room for. */
#ifndef TOP_PANE_H
#define TOP_PANE_H

#include "entry.h"
#include "paint.h"

enum style style_of_level(enum health level);
void pane_draw(struct area area, const struct entry *entry, bool is_live);

#endif
