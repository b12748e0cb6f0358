// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/own.h"

#include <inttypes.h>

const struct own_share *own_share_find(const struct own_shares *shares,
				       const struct sampled_link *link)
{
	for (size_t i = 0; shares && i < shares->links.count; i++)
		if (shares->links.at[i].link == link->serial && shares->links.at[i].meter.schema)
			return &shares->links.at[i];
	return NULL;
}

struct row own_share_row(const struct own_share *share, const struct sampled_link *link)
{
	return (struct row){
		.by = BY_PROCESS, .link = link, .meters = { &share->meter }, .meter_count = 1
	};
}

const struct tally *own_share_tally(const struct own_share *share, const char *name)
{
	const struct tally *tally = share && name ? meter_find(&share->meter, name) : NULL;

	return tally && !(share->meter.info[tally - share->meter.at]->flags & COUNTER_PORT_ONLY)
		       ? tally
		       : NULL;
}

/* Only what a QP counter can count is split. The link's own figure includes the command's. */
static void put_side(struct out *out, struct key_cache *keys, const struct own_share *share,
		     const struct sampled_link *link, bool is_own)
{
	const struct key_set *names = keys_for(keys, share->meter.schema);
	size_t count = 0;
	bool is_whole = true;

	for (size_t i = 0; i < meter_count(&share->meter); i++) {
		const char *name = names->key[i].name;
		const struct tally *own = own_share_tally(share, name);
		const struct tally *whole = meter_find(&link->driver, name);
		const bool has_rest =
			own && whole && whole->has_delta && whole->delta >= own->delta;
		const uint64_t delta = !own	  ? 0
				       : is_own	  ? own->delta
				       : has_rest ? whole->delta - own->delta
						  : 0;

		is_whole &= is_own || !own || !whole || (has_rest && !tally_is_incomplete(whole));
		if (!delta)
			continue;
		out_string(out, count++ ? ", " : "");
		out_text(out, name);
		out_format(out, " +%" PRIu64, delta);
	}
	if (!count)
		out_string(out, is_whole ? "nothing" : "unknown");
	out_char(out, '\n');
}

void own_share_print(struct out *out, struct key_cache *keys, const struct own_shares *shares,
		     const struct sampled_link *link)
{
	const struct own_share *share = own_share_find(shares, link);

	if (!share) {
		if (shares && shares->is_bound)
			out_string(out, "  this command:    no QP of it was counted here\n");
		return;
	}
	out_string(out, "  this command:    ");
	put_side(out, keys, share, link, true);
	if (meter_count(&link->driver)) {
		out_string(out, "  everything else: ");
		put_side(out, keys, share, link, false);
	}
	if (share->is_incomplete)
		out_string(out,
			   "  some of the command's QPs were not counted to their end, so more "
			   "may be its own\n");
}
