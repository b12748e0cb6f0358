/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a masked flow is told to libibverbs. Installing and "dry-run" read the same tables. */
#ifndef SPECS_H
#define SPECS_H

#include <infiniband/verbs.h>

#include "flow/flow_match.h"

/* Ethernet, IP, TCP or UDP, and VXLAN. */
#define SPECS_MAX 4
#define SPEC_FIELDS_MAX 4

enum notation {
	NOTATION_MAC,
	NOTATION_IP,
	NOTATION_HEX,
	NOTATION_DECIMAL,
};

struct spec_field {
	const char *name; /* libibverbs' own */
	enum notation notation;
	size_t size;
	size_t in_key, in_value, in_mask; /* offsets in union flow_key, and in the spec */
};

struct spec {
	const char *name;
	enum ibv_flow_spec_type type;
	uint16_t size;
	struct spec_field fields[SPEC_FIELDS_MAX + 1]; /* up to one with no name */
};

struct spec_list {
	const struct spec *at[SPECS_MAX];
	size_t count;
};

/* What ibv_create_flow() takes: the specs follow the header without padding. */
struct flow_request {
	struct ibv_flow_attr attr;
	uint8_t specs[(SPECS_MAX + 1) * sizeof(struct ibv_flow_spec)];
};

/* The specs that a flow needs, without its count action. */
struct spec_list specs_of(const struct flow_masked *flow);

static inline const uint8_t *spec_field_in(const struct spec_field *field,
					   const union flow_key *key)
{
	return (const uint8_t *)key + field->in_key;
}

bool spec_field_is_used(const struct spec_field *field, const struct flow_masked *flow);

/* Always a normal ingress flow with the don't-trap flag and one count action. */
void flow_request_build(struct flow_request *request, const struct flow_masked *flow, uint32_t port,
			unsigned int priority, struct ibv_counters *counters);

#endif
