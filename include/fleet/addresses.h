/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who owns each address, and whom a link's timeouts may be about. It needs the symptoms. */
#ifndef FLEET_ADDRESSES_H
#define FLEET_ADDRESSES_H

#include "fleet/correlation.h"

void find_addresses(struct correlation *corr);
/* The links that have this address, on any fabric. */
struct phrase owners_phrase(const struct correlation *corr, const char *address);

#endif
