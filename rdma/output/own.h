/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a link's counts that belongs to the command of "run" and its descendants. */
#ifndef OWN_H
#define OWN_H

#include "output/keys.h"
#include "sample/rows.h"

struct own_share {
	uint64_t link;	    /* its serial */
	struct meter meter; /* of the counters that were the command's alone; empty if none was */
	bool is_incomplete; /* more than that may be the command's */
};

struct own_shares {
	VEC(struct own_share) links;
	bool is_bound; /* by "run bind", so a link without a share is worth a word */
};

/* NULL if no counter of the link was the command's. `shares` may be NULL. */
const struct own_share *own_share_find(const struct own_shares *shares,
				       const struct sampled_link *link);
struct row own_share_row(const struct own_share *share, const struct sampled_link *link);
/* NULL if the share has no such figure. Either argument may be NULL. */
const struct tally *own_share_tally(const struct own_share *share, const char *name);
/* Two lines of text: this command, and everything else. */
void own_share_print(struct out *out, struct key_cache *keys, const struct own_shares *shares,
		     const struct sampled_link *link);

#endif
