/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The other names that people have for links: a netdev's, and a driver's prefix such as "mlx5". */
#ifndef LINK_NAMES_H
#define LINK_NAMES_H

#include "kernel/links.h"

/*
 * Replaces them with the devices and ports that they mean now. A device's own name comes first, and
 * a name that means nothing stays. It reads no counter, but may ask for the state of ports.
 */
void link_names_resolve(struct host *host, struct link_selector *selector);

#endif
