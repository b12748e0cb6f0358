/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What top draws, and what it makes of keys. */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "paint.h"
#include "top.h"

void screen_draw(struct top *top);
/* The table of a view. It also settles the view's widths and its scrolling. */
void grid_draw(struct area area, struct view *view);
/* What there is to say about the selected entry. Commands are advised only if it `is_live`. */
void pane_draw(struct area area, const struct entry *entry, bool is_live);
enum style style_of_level(enum health level);

void input_key(struct top *top, int key);

#endif
