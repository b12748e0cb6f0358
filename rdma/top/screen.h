/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The whole screen: the title, the table, its pane and the keys; or the help. */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "top.h"

void screen_draw(struct top *top);

#endif
