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

/*
 * Who registered each of the device's `mrs`, in their order; all zeros where the kernel does not
 * say. The caller frees the array, after an error too. It costs the firmware nothing.
 */
int mr_creators_read(struct host *host, const struct link *link, const mr_list *mrs,
		     struct creator **creators, struct stat_error *err);

#endif
