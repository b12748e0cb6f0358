/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Following one device: binding its QPs as they appear, and keeping each counter alive with an
 * anchor, a QP of the follower's own.
 */
#ifndef FOLLOW_FOLLOW_H
#define FOLLOW_FOLLOW_H

#include "follow/setup.h"

struct followed;

/*
 * Publishes the file of the follower with this id. The links are those of one device. Only this
 * thread may use the result, and the host, which must reach that device.
 */
struct followed *follow_open(const struct follow_setup *setup, uint64_t id, struct host *host,
			     const link_list *links);
/* Call it every FOLLOW_POLL_NS. */
void follow_step(struct followed *device);
/* FOLLOW_CATCH_UP of bind/followers.h. The client holds the change lock. */
void follow_catch_up(struct followed *device);
/* Takes the device's name and its namespace's label from one of its links. */
void follow_rename(struct followed *device, const struct link *latest);
/*
 * Unbinds what it bound, destroys its anchors and frees it. If it fails, the counters that still
 * have QPs stay published, for a successor. -EBUSY means that unbinding them would be a risk.
 */
int follow_close(struct followed *device, struct stat_error *err);

#endif
