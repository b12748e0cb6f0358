/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists a fleet's hosts and links, and finds them again. */
#ifndef FLEET_HOSTS_H
#define FLEET_HOSTS_H

#include "fleet/correlation.h"

void list_hosts(struct correlation *corr);
/* After it is known which hosts are stale. */
void list_links(struct correlation *corr);
struct compared_host *compared_host(const struct correlation *corr, const struct fleet_host *host);
/* NULL for an auxiliary link, and for no history. */
struct compared_link *compared_link(const struct compared_host *host,
				    const struct history *history);

#endif
