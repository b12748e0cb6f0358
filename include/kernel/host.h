/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every read of this machine shares. All zeros is a host that has not been asked yet. */
#ifndef HOST_H
#define HOST_H

#include "kernel/procs.h"

struct host {
	struct nl nl;
	struct schema_pool schemas;
	struct procs procs;
};

static inline void host_close(struct host *host)
{
	nl_close(&host->nl);
	schema_pool_free(&host->schemas);
	procs_forget(&host->procs);
}

#endif
