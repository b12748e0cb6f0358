/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading each device once, for commands that keep no history. Slow ones are read side by side. */
#ifndef DEVICES_READ_H
#define DEVICES_READ_H

#include "kernel/links.h"

/* Both functions get the links of one device, and a result for each, which starts as zeros. */
struct device_work {
	/* May run on any thread, so it changes nothing but the host and the results. */
	void (*read)(const void *input, struct host *host, const struct link *links, size_t count,
		     void *results);
	/* Runs on the calling thread, in the links' order, and frees what the results hold. */
	void (*use)(const void *input, void *output, const struct link *links, size_t count,
		    void *results);
	const void *input;
	void *output;
	size_t result_size;
};

/* A single device is read through `host`, and several by workers, which have a host each. */
void devices_read(struct host *host, const link_list *links, const struct device_work *work);

#endif
