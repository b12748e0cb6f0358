/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A signal does not say whether it was sent to this process alone or to its whole group. A witness
 * is an idle child in the same group, which gets only the second kind.
 */
#ifndef WITNESS_H
#define WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
	pid_t pid; /* 0 if there is none; it then sees nothing */
	int fd;
};

/* The child ends with witness_stop(), or with this process. */
struct witness witness_start(void);
/* Whether it has had this signal from this sender too. Call it once for each signal received. */
bool witness_saw(struct witness *witness, int number, pid_t sender);
void witness_stop(struct witness *witness);

#endif
