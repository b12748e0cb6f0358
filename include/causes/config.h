/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of the network and the host that bear on a link. Reading them changes nothing. */
#ifndef CAUSES_CONFIG_H
#define CAUSES_CONFIG_H

#include "causes/readers.h"

/*
 * Fills in PART_CONFIG, and may wait for the RTNL. What it cannot tell stays unknown, and what it
 * may not look at is named in FACT_CONFIG_UNSEEN. Returns the firmware commands that it spent.
 */
int config_read(const struct cause_source *source, struct part *part);

#endif
