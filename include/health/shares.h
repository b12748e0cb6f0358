/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whose a counter's growth was. */
#ifndef HEALTH_SHARES_H
#define HEALTH_SHARES_H

#include "sample/group.h"

/* What one owner's QP counters saw of a growth. */
struct share {
	struct owner owner;
	owner_list sharers; /* if the owner is OWNER_SHARED */
	struct workload workload;
	struct group group; /* all zeros unless groups were asked for */
	uint64_t amount;
};

/* Whose a growth was, as far as QP counters tell. They are read apart from their link. */
struct shares {
	VEC(struct share) largest;
	uint64_t owned;	    /* by single owners that the filter lets through, listed or not */
	uint64_t shared;    /* on counters of several or unknown owners; listed or not */
	uint64_t of_others; /* by owners that the filter leaves out; never listed */
};

/* All that the QP counters of the filter's owners saw. */
static inline uint64_t shares_sum(const struct shares *shares)
{
	return shares->owned + shares->shared;
}

/* Adds to the share of the same owner, workload and group, or else copies it into the list. */
void shares_add(struct shares *shares, const struct share *share);
/* Adds all of `from` to `to`. The smallest make room, so a share may be too low, never too high. */
void shares_merge(struct shares *to, const struct shares *from);
/* Sorts the list, the largest first, and keeps at most so many. */
void shares_trim(struct shares *shares, size_t most);
void shares_free(struct shares *shares);

#endif
