/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The exit statuses of "run" itself, as env(1) has them. */
#ifndef CMD_RUN_H
#define CMD_RUN_H

enum {
	RUN_FAILED = 125,
	RUN_CANNOT_EXECUTE = 126,
	RUN_NOT_FOUND = 127
};

#endif
