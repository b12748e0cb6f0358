/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The other end of a QP. */
#ifndef PEER_H
#define PEER_H

#include "base/util.h"

struct peer {
	/* An IP address, a GID or a LID, always spelt in one way; empty if it is unknown. */
	char text[48];
};

typedef VEC(struct peer) peer_list;

#endif
