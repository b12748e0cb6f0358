/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The job that reads one device's selected links, and hands over each part as soon as it has it. */
#ifndef DEVICE_READER_H
#define DEVICE_READER_H

#include <pthread.h>

#include "kernel/sysfs.h"
#include "source/link_reader.h"

struct device_reader {
	struct job job;
	int64_t took_ns; /* the last time; to be read only while the job is not busy */

	/* private */
	struct read_options *options;
	struct read_plan plan;
	VEC(struct link_reader) links;
	/* The device's loss ended the last job, so the errors that are remembered mean nothing. */
	bool was_cut_short;
	struct device_traits traits;
	bool has_traits;

	qp_list qps;	    /* as qps_update() keeps them */
	uint64_t qps_total; /* when the QPs were last listed */
	int64_t qps_listed_ns, qps_due_ns;
	bool has_portless;

	pthread_mutex_t lock; /* over the rest */
	struct reading ready; /* the parts that have not been collected */
	/* The device's folder while it is kept open, or -1. Only the job changes it. */
	int sysfs;
	struct values pcie_errors; /* the last that were read, of the link at `pcie_link` */
	size_t pcie_link;
	bool removed;
	/* A read gave ENODEV, but the device may only have changed network namespace. */
	bool is_lost;
};

/* workers_drop() frees it. */
struct device_reader *device_reader_new(struct read_options *options, const struct link *links,
					size_t count);
/* Before its job is queued. `links` are the same as at first, under their present name. */
void device_reader_prepare(struct device_reader *reader, const struct link *links,
			   const struct read_plan *plan);
/* While its job is not busy: whether that has found the device missing since the last call. */
bool device_reader_take_loss(struct device_reader *reader);
/* At any time. DEVICE_GONE also if it has never been read. */
enum device_place device_reader_place(struct device_reader *reader, const struct link *link);

/* What is known of a device's network namespace. */
enum netns_state {
	NETNS_KNOWN,
	NETNS_SOUGHT,  /* its parts are deferred */
	NETNS_UNKNOWN, /* they fail */
};

/*
 * At any time: takes what has been read, and marks the rest of `parts` as late, or as `netns`
 * says. Returns false, and no reading, if the device was found to be removed.
 */
bool device_reader_collect(struct device_reader *reader, const struct link *links,
			   unsigned int parts, enum netns_state netns, struct reading *reading);
/*
 * If a removed device has had PCIe errors since they were last read, as when a fatal one was the
 * cause, gives a last reading with those alone. Returns whether it did.
 */
bool device_reader_last_errors(struct device_reader *reader, const struct link *links,
			       struct reading *reading);

#endif
