/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one thread's reads of this machine share. All zeros at first. */
#ifndef HOST_H
#define HOST_H

#include "kernel/decode.h"
#include "kernel/netns_map.h"
#include "proc/procs.h"

struct host {
	struct nl nl;
	struct procs procs;
	struct netns_map netns_map;
};

static inline void host_close(struct host *host)
{
	nl_close(&host->nl);
	procs_forget(&host->procs);
	netns_map_free(&host->netns_map);
}

#endif
