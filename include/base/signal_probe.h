/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A signal does not say whether it was sent to this process alone or to its whole group. A probe
 * is an idle child in the same group, which gets only the second kind.
 */
#ifndef SIGNAL_PROBE_H
#define SIGNAL_PROBE_H

#include <stdbool.h>
#include <sys/types.h>

struct signal_probe {
	pid_t pid; /* 0 if there is none; it then sees nothing */
	int fd;
};

/* The child ends with signal_probe_stop(), or with this process. */
struct signal_probe signal_probe_start(void);
/* Whether it has had this signal from this sender too. Call it once for each signal received. */
bool signal_probe_saw(struct signal_probe *probe, int number, pid_t sender);
void signal_probe_stop(struct signal_probe *probe);

#endif
