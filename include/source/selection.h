/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The devices that the live source reads, as they come, go, and change name or namespace. */
#ifndef SELECTION_H
#define SELECTION_H

#include "source/device_reader.h"

struct selected_device {
	link_list links;
	bool renamed_away; /* its new name is not selected */
	bool moved_away;   /* to a namespace that is not read; `renamed_away` is set too */
	int64_t lost_ns;   /* since when it has been in no namespace; or 0 */
	struct device_reader *reader; /* NULL once it is renamed away */
	bool unread;		      /* the tick under way has yet to start its job */
};

typedef VEC(struct selected_device) selected_devices;

struct selection {
	const struct link_selector *selector;
	struct read_options *options;
	struct workers *workers;
	struct host host; /* for listing, which never waits for a device */

	bool was_listed;
	bool may_move;	    /* devices are exclusive to their network namespaces */
	int64_t unfound_ns; /* since when devices that were never seen have been in none; or 0 */
	selected_devices devices;	   /* sorted by index */
	VEC(struct reading) last_readings; /* of removed devices, for the next tick to take */
	struct origin origin;
	struct stat_error list_error;
	error_list unmatched;
};

/* Lists the devices, and gives each new one a reader. If that fails, the old ones stay. */
void selection_update(struct selection *selection);
/* Whether a device is between two namespaces, so that another update may soon find it. */
bool selection_seeks(struct selection *selection);
enum netns_state selection_netns_state(const struct selected_device *device);
/* Appends what selects nothing or cannot be read. Without `insist`, it waits for a move to end. */
void selection_problems(const struct selection *selection, bool insist, error_list *problems);
/* Frees what the device holds. The caller takes it out of the list. */
void selection_drop(struct selection *selection, struct selected_device *device);
/* Call it before a device that was removed is dropped. It may add to `last_readings`. */
void selection_add_last_reading(struct selection *selection, const struct selected_device *device);

#endif
