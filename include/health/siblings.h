/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Siblings: active links of one kind, which can be expected to behave alike. */
#ifndef SIBLINGS_H
#define SIBLINGS_H

#include "sample/sample.h"

/* With fewer, the link itself included, there is no majority to compare it with. */
#define SIBLINGS_MIN 3

static inline bool link_is_active(const struct sampled_link *link)
{
	return link->has_state && link->state.state == PORT_STATE_ACTIVE;
}

/* Whether it only stands for a VF or manages a switch, so that no job depends on its state. */
static inline bool is_auxiliary(const struct device_info *identity)
{
	return identity->is_representor || identity->is_management;
}

/* Both are active, and have the same board and link layer. A link may be its own sibling. */
bool links_are_siblings(const struct sampled_link *a, const struct sampled_link *b);

/*
 * If most of the link's siblings are faster than it, the speed that they reach, in bits a second;
 * otherwise 0. The sample needs PART_STATE, PART_SPEED and PART_IDENTITY.
 */
uint64_t siblings_faster_speed(const struct sample *sample, const struct sampled_link *link);

/* Whether it is known to have trained below what both of its ends can do. */
static inline bool hop_is_downgraded(const struct pcie_hop *hop)
{
	return hop->speed && hop->width &&
	       (hop->speed < hop->max_speed || hop->width < hop->max_width);
}

static inline bool link_pcie_is_downgraded(const struct sampled_link *link)
{
	vec_for_each(hop, &link->hops)
		if (hop_is_downgraded(hop))
			return true;
	return false;
}

#endif
