/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading the statistics of memory regions. */
#ifndef MRS_H
#define MRS_H

#include "base/numbers.h"
#include "kernel/links.h"

/* Those of the link's device that `mrns` allows, sorted, each once. */
int mrs_read(struct host *host, const struct link *link, const range_list *mrns, mr_list *mrs,
	     struct stat_error *err);
void mrs_free(mr_list *mrs);

#endif
