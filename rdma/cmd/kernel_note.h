/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef KERNEL_NOTE_H
#define KERNEL_NOTE_H

#include "cli/cli.h"

/* If the request selects QPs of the kernel, says on stderr which have no counter. */
void note_uncounted_kernel_qps(struct cli *cli, const struct request *request);

#endif
