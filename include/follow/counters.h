/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The life of a kept counter, in the order that kernel/follow_state.h promises its readers. */
#ifndef FOLLOW_COUNTERS_H
#define FOLLOW_COUNTERS_H

#include "follow/followed.h"

/* Publishes the counters, if they have changed. Returns false on failure. */
bool state_flush(struct followed *device, struct stat_error *err);
/* Says nothing of a device that has gone. */
void device_warn(const struct followed *device, const struct stat_error *err);
/* Each kind of warning is given once, until its bit is cleared. */
void port_warn(struct followed *device, struct followed_port *port, enum warning warning,
	       const struct stat_error *err);

/*
 * Publishes `blank`, whose entry it takes over, and anchors the counter that it names, or a new
 * one. A module's counter gets no anchor, and must exist. NULL on failure.
 */
struct kept_counter *counter_open(struct followed *device, struct kept_counter blank,
				  struct stat_error *err);
/* Explains the errno of a bind to a new counter. */
int new_counter_error(const struct link *link, int ret, struct stat_error *err);
/* Whether its entry lists its QPs, since no anchor will tell which counter it is. */
bool counter_lists_qps(const struct followed *device, const struct kept_counter *counter);
/*
 * Takes the QP off its counter, and leaves its bind_state to the caller. Gives -ENOENT, with no
 * message, if it was not there. After any other failure it still is.
 */
int counter_unbind(struct followed *device, const struct seen_qp *seen, struct stat_error *err);
/* Lets go of its anchor. QPs that are still on it stay there. */
void counter_close(struct followed *device, struct kept_counter *counter);
/* Destroys its anchor and frees it, but leaves it in the port's list and in the published state. */
void counter_abandon(struct followed *device, struct kept_counter *counter);
bool counter_has_expired(const struct followed *device, struct kept_counter *counter);

bool port_counts_qps(const struct followed_port *port);
/* Closes one lingering counter whose values are safe. Returns false if there is none. */
bool port_make_room(struct followed *device, struct followed_port *port, bool is_urgent);
/* Unbinds the port's QPs and closes its counters. Those that stay bound give the error. */
int port_clear(struct followed *device, struct followed_port *port, struct stat_error *err);

#endif
