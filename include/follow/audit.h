/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Comparing a port's counters with what the follower believes of them. */
#ifndef FOLLOW_AUDIT_H
#define FOLLOW_AUDIT_H

#include "follow/followed.h"

bool audit_is_due(const struct followed *device, const struct followed_port *port);
/* Needs the change lock. Returns false if the counters cannot be read. */
bool audit_port(struct followed *device, struct followed_port *port);

#endif
