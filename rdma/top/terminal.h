/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Taking the terminal, reading its keys, and giving it back however the program ends. */
#ifndef TOP_TERMINAL_H
#define TOP_TERMINAL_H

#include "base/stat_error.h"

enum {
	TERMINAL_NO_KEY = -1,
	TERMINAL_LOST = -2,
};

/* Whether there is a terminal that can show a full screen. Leaves it untouched. */
int terminal_check(struct stat_error *err);
/* Until terminal_close(), Ctrl-C and its kin only make stop_requested() true. */
int terminal_open(struct stat_error *err);
void terminal_close(void);

/* Becomes readable when terminal_key() has work: a key, a resize, Ctrl-Z or a hang-up. */
int terminal_fd(void);
/* The next curses key. It does not wait for one. */
int terminal_key(void);

#endif
