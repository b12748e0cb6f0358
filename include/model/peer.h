/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The other end of a QP. */
#ifndef PEER_H
#define PEER_H

#include "base/util.h"

#define PEER_LID_PREFIX "lid:"

struct peer {
	/*
	 * Empty if it is unknown. An address has one spelling, so equal texts are equal peers:
	 * "192.0.2.7", also for the GID that holds it; "fe80::2:c903:1:2"; "lid:27".
	 */
	char text[48];
};

typedef VEC(struct peer) peer_list;

static inline int peer_compare(const void *a, const void *b)
{
	return strcmp(((const struct peer *)a)->text, ((const struct peer *)b)->text);
}

#endif
