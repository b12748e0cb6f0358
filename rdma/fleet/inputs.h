/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The three ways to fill in a fleet, whose range must be set. None of them fails: what goes wrong
 * is among the fleet's problems, or is a host's failure.
 */
#ifndef FLEET_INPUTS_H
#define FLEET_INPUTS_H

#include <stdio.h>

#include "fleet/fleet.h"

/* "HOST: JSON" lines as clush and pdsh print them. `name` is the file's, for messages. */
void read_lines(struct fleet *fleet, FILE *file, const char *name);
/* A folder of many hosts' recordings, at any depth; or one recording. */
void read_recordings(struct fleet *fleet, const char *path);
/* Whether it is a folder, or a regular file that starts as a recording does. */
bool holds_recordings(const char *path);
/* `match` may be NULL. */
void read_prometheus(struct fleet *fleet, const char *url, const char *match);

#endif
