/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading many devices in the time of one, without the cost of threads where they answer at once.
 */
#ifndef PARALLEL_H
#define PARALLEL_H

#include "kernel/links.h"

/* Both functions get the links of one device, and a result for each, which starts as zeros. */
struct device_work {
	/* May run on any thread, so it changes nothing but the host and the results. */
	void (*read)(const void *input, struct host *host, const struct link *links, size_t count,
		     void *results);
	/* Runs on the calling thread, in the order of the links, and frees what the results hold.
	 */
	void (*use)(const void *input, void *output, const struct link *links, size_t count,
		    void *results);
	const void *input;
	void *output;
	size_t result_size;
};

/*
 * Reads one device after another through `host`, until the reads have had to wait for firmware.
 * Then it reads all the others at the same time, in threads that have a host each.
 */
void devices_read(struct host *host, const link_list *links, const struct device_work *work);

#endif
