/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Moves top through a recording: a step at a time, to a time, or to the next episode. */
#ifndef TOP_PLAYER_H
#define TOP_PLAYER_H

#include "top.h"

/* Shows the first step. Returns false if the recording has no tick. */
bool player_start(struct top *top);
void player_forward(struct top *top);
void player_back(struct top *top);
/* To the last tick at or before this time, or else to the first step. */
void player_go_to(struct top *top, int64_t wall_ns);
/* The same for a time as people type it. "+10m" and "-10m" count from the time that is shown. */
void player_go_to_typed(struct top *top, const char *text);
/* It gives up once `wake_fd` is readable. */
void player_find_episode(struct top *top, int wake_fd);

#endif
