/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of living followers make of the kernel's lists. Nothing here does I/O. */
#ifndef KEPT_H
#define KEPT_H

#include "kernel/follow_state.h"
#include "model/filter.h"

/*
 * Takes the anchors out of the counters, marks those that are kept, and adds each temporary counter
 * to its parent. The files were read before and after the counters, which must be sorted.
 */
void kept_mark_counters(const follow_states *before, const follow_states *after,
			counter_list *counters);
/* `pid_ns` is the caller's pid namespace. */
void kept_hide_anchors(const follow_states *states, uint64_t pid_ns, qp_list *qps);
/* Adds the owners and the failed QPs of the kept counters to an empty table. */
void kept_add_owners(const follow_states *states, uint64_t pid_ns, const counter_list *counters,
		     struct qp_table *table);
/* Whether the filter selects a process that has had QPs on a kept counter, which may be gone. */
bool kept_is_selected(const follow_states *states, uint64_t pid_ns, uint64_t kept,
		      const struct qp_filter *filter);

/* Whether the counter has the entry's id, if that is known, and one of the QPs that it lists. */
bool entry_lists_qps_of(const struct kept_entry *entry, const struct qp_counter *counter);
/* Whether some counter is a temporary one, without which its parent cannot be read. */
bool kept_any_split(const follow_states *states);

#endif
