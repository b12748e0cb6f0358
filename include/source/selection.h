/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The devices that the live source reads, followed as they come, go and change their names. */
#ifndef SELECTION_H
#define SELECTION_H

#include "source/device_reader.h"

struct selected_device {
	link_list links;
	bool renamed_away;	      /* out of the selection */
	struct device_reader *reader; /* NULL if so */
	bool unread;		      /* the tick under way has yet to start its job */
};

typedef VEC(struct selected_device) selected_devices;

struct selection {
	const struct link_selector *selector;
	struct read_options *options;
	struct workers *workers;
	struct host host; /* for listing, which never waits for a device */

	bool was_listed;
	selected_devices devices; /* sorted by index */
	struct origin origin;
	struct stat_error list_error;
	error_list unmatched;
};

/* Lists the devices, and gives each new one a reader. If that fails, the old ones stay. */
void selection_update(struct selection *selection);
/* Frees what the device holds. The caller takes it out of the list. */
void selection_drop(struct selection *selection, struct selected_device *device);

#endif
