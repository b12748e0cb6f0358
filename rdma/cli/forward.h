/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands iproute2's other objects to the next rdma on PATH, and never to ourselves. */
#ifndef FORWARD_H
#define FORWARD_H

#include "cli/cli.h"

#define NOT_FORWARDED (-1)

/* Returns the exit status, or NOT_FORWARDED if there is no other rdma. */
int forward_run(struct cli *cli, char *const *args, size_t count);

#endif
