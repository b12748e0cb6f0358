// SPDX-License-Identifier: GPL-2.0-or-later
#include "flow/flow_match.h"

#include <netinet/in.h>

#define ROCE_PORT 4791

_Static_assert(sizeof(union flow_key) == FLOW_KEY_WORDS * sizeof(uint64_t),
	       "the words must cover every field");

void flow_number_put(uint8_t *bytes, size_t size, uint32_t number)
{
	for (; size--; number >>= 8)
		bytes[size] = (uint8_t)number;
}

uint32_t flow_number_get(const uint8_t *bytes, size_t size)
{
	uint32_t number = 0;

	for (size_t i = 0; i < size; i++)
		number = number << 8 | bytes[i];
	return number;
}

static bool ranges_meet(struct range a, struct range b)
{
	return a.first <= b.last && b.first <= a.last;
}

bool flow_matches_overlap(const struct flow_match *a, const struct flow_match *b)
{
	if (!ranges_meet(a->dport, b->dport) || !ranges_meet(a->sport, b->sport))
		return false;
	for (size_t i = 0; i < FLOW_KEY_WORDS; i++)
		if ((a->fields.value.word[i] ^ b->fields.value.word[i]) & a->fields.mask.word[i] &
		    b->fields.mask.word[i])
			return false;
	return true;
}

/* Sets a port field to the largest block that one mask can match, and returns the port after it. */
static uint32_t set_block(uint8_t value[2], uint8_t mask[2], uint32_t first, uint32_t last)
{
	uint32_t size = FLOW_PORT_MAX + 1;

	while ((first & (size - 1)) || size - 1 > last - first)
		size /= 2;
	flow_number_put(value, 2, first);
	flow_number_put(mask, 2, ~(size - 1));
	return first + size;
}

static void expand_ports(const struct flow_match *match, struct flow_masked flow,
			 flow_masked_list *flows)
{
	for (uint32_t sport = match->sport.first; sport <= match->sport.last;) {
		sport = set_block(flow.value.sport, flow.mask.sport, sport, match->sport.last);
		for (uint32_t dport = match->dport.first; dport <= match->dport.last;) {
			dport = set_block(flow.value.dport, flow.mask.dport, dport,
					  match->dport.last);
			vec_push(flows, flow);
		}
	}
}

void flow_match_expand(const struct flow_match *match, flow_masked_list *flows)
{
	struct flow_masked flow = match->fields;

	/* Only an IPv4 or IPv6 spec holds a type of service. TCP and UDP specs need neither. */
	if (flow.mask.tos && !(flow.mask.network & FLOW_IS_IPV6)) {
		flow.mask.network |= FLOW_IS_IPV6;
		expand_ports(match, flow, flows);
		flow.value.network |= FLOW_IS_IPV6;
	}
	expand_ports(match, flow, flows);
}

bool flow_match_is_roce(const struct flow_match *match)
{
	return match->fields.value.protocol == IPPROTO_UDP && match->dport.first == ROCE_PORT &&
	       match->dport.last == ROCE_PORT;
}
