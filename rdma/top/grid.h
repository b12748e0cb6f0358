/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Draws a view as a table. */
#ifndef TOP_GRID_H
#define TOP_GRID_H

#include "paint.h"
#include "view.h"

/* The headings, and as many rows as fit. Leaves the layout and the scrolling in the view. */
void grid_draw(struct area area, struct view *view);

#endif
