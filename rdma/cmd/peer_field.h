/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A peer as a field of a record. */
#ifndef PEER_FIELD_H
#define PEER_FIELD_H

#include "cli/cli.h"
#include "kernel/addresses.h"

/* "peer", and with -resolve "peer_name". `peer` is NULL for a QP that has none. */
void print_peer(const struct cli *cli, struct printer *printer, peer_names *names,
		const struct peer *peer);

#endif
