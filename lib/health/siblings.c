// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/siblings.h"

/* A VF whose physical function is here would only repeat that function's vote. */
static bool is_comparable(const struct sampled_link *link)
{
	return link_is_active(link) && link->identity.board[0] && !is_auxiliary(&link->identity) &&
	       !link->identity.pf_device[0];
}

bool links_are_siblings(const struct sampled_link *a, const struct sampled_link *b)
{
	return is_comparable(a) && is_comparable(b) &&
	       a->rate.member_count == b->rate.member_count &&
	       strcmp(a->identity.board, b->identity.board) == 0 &&
	       strcmp(a->identity.model, b->identity.model) == 0 &&
	       strcmp(a->identity.driver, b->identity.driver) == 0 &&
	       strcmp(a->identity.link_layer, b->identity.link_layer) == 0;
}

uint64_t siblings_faster_speed(const struct sample *sample, const struct sampled_link *link)
{
	const uint64_t own = link->rate.bits_per_second;
	uint64_t least = UINT64_MAX;
	size_t count = 0, faster = 0;

	vec_for_each(other, &sample->links) {
		const uint64_t speed = (*other)->rate.bits_per_second;

		if (!own || !speed || !links_are_siblings(link, *other))
			continue;
		count++;
		faster += speed > own;
		if (speed > own && speed < least)
			least = speed;
	}
	return count >= SIBLINGS_MIN && faster * 2 > count ? least : 0;
}
