/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What mlx5 knows of its firmware's health: devlink's reporters, and the kernel's log. */
#ifndef CAUSES_HEALTH_H
#define CAUSES_HEALTH_H

#include "model/reading.h"

/*
 * Fills in PART_HEALTH. It costs no firmware command, but waits while the device recovers from a
 * reset. Returns 0, or -EOPNOTSUPP for another driver's function.
 */
int health_read(const char *pci_address, struct part *part);

#endif
