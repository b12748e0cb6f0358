// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/decode.h"

#include <bsd/string.h>
#include <libmnl/libmnl.h>
#include <netinet/in.h>

#include "kernel/addresses.h"

#define ATTR(name) RDMA_NLDEV_ATTR_##name

/* Reads one run of attributes and remembers a fault, so that a decoder checks once at its end. */
struct reader {
	struct span rest;
	uint16_t type;	     /* of the current attribute */
	struct span payload; /* of the current attribute */
	bool bad;
};

/* Where the payload of one type of attribute goes. */
struct slot {
	uint16_t type;
	bool is_required;
	enum {
		SLOT_BYTES,  /* of exactly that size */
		SLOT_NAME,   /* a copy of a string, which must fit */
		SLOT_STRING, /* a pointer to a string in the reply */
		SLOT_NEST,   /* a span */
	} kind;
	void *to;
	size_t size;
	bool *is_present; /* may be NULL */
};

#define REQUIRED true
#define OPTIONAL false
#define BYTES(field) SLOT_BYTES, &(field), sizeof(field)
#define NAME(field) SLOT_NAME, (field), sizeof(field)

/* Unlike libmnl's iterators, this tells a cut attribute from the end, and costs no call. */
static inline bool attr_next(struct reader *reader)
{
	const size_t left = span_size(reader->rest);
	struct nlattr attr = { 0 };

	if (!left || reader->bad)
		return false;
	if (left >= sizeof(attr))
		memcpy(&attr, reader->rest.at, sizeof(attr));
	if (attr.nla_len < sizeof(attr) || attr.nla_len > left) {
		reader->bad = true;
		return false;
	}
	reader->type = attr.nla_type & NLA_TYPE_MASK;
	reader->payload =
		(struct span){ reader->rest.at + sizeof(attr), reader->rest.at + attr.nla_len };
	reader->rest.at +=
		(size_t)MNL_ALIGN(attr.nla_len) < left ? (size_t)MNL_ALIGN(attr.nla_len) : left;
	return true;
}

struct span span_next(struct span *rest, uint16_t type)
{
	struct reader reader = { .rest = *rest };

	while (attr_next(&reader)) {
		*rest = reader.rest;
		if (reader.type == type)
			return reader.payload;
	}
	return (struct span){ 0 };
}

struct span span_find(struct span all, uint16_t type)
{
	return span_next(&all, type);
}

bool span_number(struct span all, uint16_t type, uint64_t *number)
{
	const struct span payload = span_find(all, type);

	if (!payload.at)
		return false;
	if (span_size(payload) >= sizeof(uint64_t))
		memcpy(number, payload.at, sizeof(*number));
	else if (span_size(payload) == sizeof(uint32_t))
		*number = *(const uint32_t *)payload.at;
	else if (span_size(payload) == sizeof(uint16_t))
		*number = *(const uint16_t *)payload.at;
	else if (span_size(payload) == sizeof(uint8_t))
		*number = (uint8_t)*payload.at;
	else
		return false;
	return true;
}

static inline bool fill(const struct slot *slot, struct span payload)
{
	const size_t size = span_size(payload);

	if (slot->is_present)
		*slot->is_present = true;
	if (slot->kind == SLOT_NEST)
		*(struct span *)slot->to = payload;
	else if (slot->kind == SLOT_BYTES ? size != slot->size : !size || payload.end[-1] != '\0')
		return false;
	else if (slot->kind == SLOT_BYTES)
		memcpy(slot->to, payload.at, size);
	else if (slot->kind == SLOT_STRING)
		*(const char **)slot->to = payload.at;
	else
		return strlcpy(slot->to, payload.at, slot->size) < slot->size;
	return true;
}

static inline int fill_slots(struct span span, const struct slot *slots, size_t count)
{
	struct reader reader = { .rest = span };
	unsigned int missing = 0;

	for (size_t i = 0; i < count; i++)
		missing |= (unsigned int)slots[i].is_required << i;
	while (attr_next(&reader))
		for (size_t i = 0; i < count; i++)
			if (slots[i].type == reader.type) {
				reader.bad = !fill(&slots[i], reader.payload);
				missing &= ~(1U << i);
			}
	return reader.bad || missing ? -EBADMSG : 0;
}

#define decode(span, slots) fill_slots(span, slots, ARRAY_SIZE(slots))

static int find_nest(struct span span, uint16_t type, struct span *nest)
{
	return fill_slots(span, &(struct slot){ type, REQUIRED, SLOT_NEST, nest }, 1);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through its slot */
static int decode_u32(struct span span, uint16_t type, uint32_t *value)
{
	return fill_slots(span, &(struct slot){ type, REQUIRED, BYTES(*value) }, 1);
}

/* In the kernel's header, each table's entry type directly follows the table's own. */
int decode_table(struct span span, uint16_t table, int (*take)(void *context, struct span entry),
		 void *context)
{
	struct reader reader = { 0 };
	int ret = find_nest(span, table, &reader.rest);

	while (!ret && attr_next(&reader))
		if (reader.type == table + 1)
			ret = take(context, reader.payload);
	return reader.bad ? -EBADMSG : ret;
}

int decode_device(struct span span, struct device *device)
{
	const struct slot slots[] = {
		{ ATTR(DEV_INDEX), REQUIRED, BYTES(device->index) },
		{ ATTR(DEV_NAME), REQUIRED, NAME(device->name) },
		{ ATTR(PORT_INDEX), OPTIONAL, BYTES(device->ports) },
	};

	*device = (struct device){ 0 };
	return decode(span, slots) || !device->name[0] || device->ports > UINT16_MAX ? -EBADMSG : 0;
}

int decode_port_state(struct span span, struct port_state *state)
{
	const struct slot slots[] = {
		{ ATTR(PORT_STATE), REQUIRED, BYTES(state->state) },
		{ ATTR(PORT_PHYS_STATE), OPTIONAL, BYTES(state->physical_state) },
		{ ATTR(NDEV_NAME), OPTIONAL, NAME(state->netdev) },
		{ ATTR(NDEV_INDEX), OPTIONAL, BYTES(state->netdev_index) },
	};

	*state = (struct port_state){ 0 };
	return decode(span, slots);
}

int decode_qp_mode(struct span span, struct qp_mode *mode)
{
	uint8_t optional = 0;
	const struct slot slots[] = {
		{ ATTR(STAT_MODE), REQUIRED, BYTES(mode->mode) },
		{ ATTR(STAT_AUTO_MODE_MASK), OPTIONAL, BYTES(mode->mask) },
		{ NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, OPTIONAL, BYTES(optional),
		  &mode->has_optional },
	};
	int ret;

	*mode = (struct qp_mode){ 0 };
	ret = decode(span, slots);
	mode->optional = optional;
	return ret;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through its slot */
int decode_creator(struct span span, uint16_t id_type, uint32_t *id, struct creator *creator)
{
	const char *module = "";
	const struct slot slots[] = {
		{ id_type, REQUIRED, BYTES(*id) },
		{ ATTR(RES_PID), OPTIONAL, BYTES(creator->tid) },
		{ ATTR(RES_KERN_NAME), OPTIONAL, SLOT_STRING, &module },
	};
	int ret;

	*creator = (struct creator){ 0 };
	ret = decode(span, slots);
	strlcpy(creator->module, module, sizeof(creator->module));
	return ret;
}

int decode_qp(struct span span, struct qp *qp)
{
	const struct slot slots[] = {
		{ ATTR(RES_TYPE), REQUIRED, BYTES(qp->type) },
		{ ATTR(RES_STATE), REQUIRED, BYTES(qp->state) },
		{ ATTR(RES_PDN), OPTIONAL, BYTES(qp->pdn) },
		{ ATTR(RES_RQPN), OPTIONAL, BYTES(qp->rqpn), &qp->has_rqpn },
		{ ATTR(PORT_INDEX), OPTIONAL, BYTES(qp->port) },
	};

	*qp = (struct qp){ 0 };
	return decode(span, slots) ? -EBADMSG
				   : decode_creator(span, ATTR(RES_LQPN), &qp->lqpn, &qp->creator);
}

/* An address of AF_IB has its GID where one of AF_INET6 has its IP address. */
int decode_connection(struct span span, struct connection *connection)
{
	union {
		struct sockaddr_storage any;
		struct sockaddr_in four;
		struct sockaddr_in6 six;
	} address = { 0 };
	const struct slot slots[] = {
		{ ATTR(RES_STATE), REQUIRED, BYTES(connection->state) },
		{ ATTR(RES_LQPN), OPTIONAL, BYTES(connection->lqpn) },
		{ ATTR(PORT_INDEX), OPTIONAL, BYTES(connection->port) },
		{ ATTR(RES_TYPE), OPTIONAL, BYTES(connection->type) },
		{ ATTR(RES_DST_ADDR), OPTIONAL, BYTES(address.any) },
	};

	*connection = (struct connection){ 0 };
	if (decode(span, slots))
		return -EBADMSG;
	if (address.any.ss_family == AF_INET)
		connection->peer = peer_of_ipv4((const uint8_t *)&address.four.sin_addr);
	else if (address.any.ss_family == AF_INET6 || address.any.ss_family == AF_IB)
		connection->peer = peer_of_gid(address.six.sin6_addr.s6_addr);
	return decode_creator(span, ATTR(RES_CM_IDN), &connection->id, &connection->creator);
}

int decode_raw(struct span span, struct span *raw)
{
	return find_nest(span, NLDEV_ATTR_RES_RAW, raw);
}

int decode_cntn(struct span span, uint32_t *cntn)
{
	return decode_u32(span, ATTR(STAT_COUNTER_ID), cntn);
}

static int add_summary(void *context, struct span entry)
{
	struct resource_counts *counts = context;
	const char *name = "";
	uint64_t count = 0;
	const struct slot slots[] = {
		{ ATTR(RES_SUMMARY_ENTRY_NAME), REQUIRED, SLOT_STRING, &name },
		{ ATTR(RES_SUMMARY_ENTRY_CURR), REQUIRED, BYTES(count) },
	};
	const int ret = decode(entry, slots);

	if (strcmp(name, "qp") == 0)
		counts->qps = count;
	counts->all += count;
	return ret;
}

int decode_resource_counts(struct span span, struct resource_counts *counts)
{
	*counts = (struct resource_counts){ 0 };
	return decode_table(span, ATTR(RES_SUMMARY), add_summary, counts);
}

struct named_values {
	VEC(const char *) names;
	VEC(uint64_t) numbers;
};

static int add_value(void *context, struct span entry)
{
	struct named_values *found = context;
	const char *name = "";
	uint64_t number = 0;
	const struct slot slots[] = {
		{ ATTR(STAT_HWCOUNTER_ENTRY_NAME), REQUIRED, SLOT_STRING, &name },
		{ ATTR(STAT_HWCOUNTER_ENTRY_VALUE), REQUIRED, BYTES(number) },
	};
	const int ret = decode(entry, slots);

	vec_push(&found->names, name);
	vec_push(&found->numbers, number);
	return ret;
}

int decode_port_values(struct span span, struct values *values)
{
	struct named_values found = { 0 };
	const int ret = decode_table(span, ATTR(STAT_HWCOUNTERS), add_value, &found);

	if (ret)
		vec_free(&found.numbers);
	*values = (struct values){
		ret ? NULL : schema_intern(FAMILY_UNKNOWN, found.names.at, found.names.count),
		found.numbers.at
	};
	vec_free(&found.names);
	return ret;
}

static int add_statistic(void *context, struct span entry)
{
	struct statistic statistic = { 0 };
	uint8_t enabled = 1;
	const struct slot slots[] = {
		{ ATTR(STAT_HWCOUNTER_ENTRY_NAME), REQUIRED, SLOT_STRING, &statistic.name },
		{ NLDEV_ATTR_STAT_HWCOUNTER_INDEX, REQUIRED, BYTES(statistic.index) },
		{ NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC, OPTIONAL, BYTES(enabled),
		  &statistic.optional },
	};
	const int ret = decode(entry, slots);

	statistic.enabled = enabled;
	vec_push((statistic_list *)context, statistic);
	return ret;
}

const struct schema *statistics_schema(const statistic_list *statistics)
{
	const char **names = xcalloc(statistics->count, sizeof(*names));
	const struct schema *schema;

	for (size_t i = 0; i < statistics->count; i++)
		names[i] = statistics->at[i].name;
	schema = schema_intern(FAMILY_UNKNOWN, names, statistics->count);
	free(names);
	return schema;
}

void statistics_keep_names(statistic_list *statistics)
{
	const struct schema *schema = statistics_schema(statistics);

	for (size_t i = 0; i < statistics->count; i++)
		statistics->at[i].name = schema->name[i].text;
}

int decode_statistics(struct span span, statistic_list *statistics)
{
	*statistics = (statistic_list){ 0 };
	if (decode_table(span, ATTR(STAT_HWCOUNTERS), add_statistic, statistics)) {
		vec_free(statistics);
		return -EBADMSG;
	}
	statistics_keep_names(statistics);
	return 0;
}

static int add_member(void *context, struct span entry)
{
	uint32_t lqpn = 0;
	const int ret = decode_u32(entry, ATTR(RES_LQPN), &lqpn);

	vec_push((id_list *)context, lqpn);
	return ret;
}

int decode_counter(struct span span, struct qp_counter *counter)
{
	uint32_t mode = 0;
	const struct slot slots[] = {
		{ ATTR(PORT_INDEX), REQUIRED, BYTES(counter->port) },
		{ ATTR(STAT_MODE), OPTIONAL, BYTES(mode) },
		{ ATTR(RES_TYPE), OPTIONAL, BYTES(counter->type), &counter->has_type },
	};

	*counter = (struct qp_counter){ 0 };
	if (decode(span, slots) || !counter->port ||
	    decode_creator(span, ATTR(STAT_COUNTER_ID), &counter->id, &counter->creator) ||
	    decode_table(span, ATTR(RES_QP), add_member, &counter->lqpns) ||
	    decode_port_values(span, &counter->values)) {
		vec_free(&counter->lqpns);
		return -EBADMSG;
	}
	counter->automatic = mode == RDMA_COUNTER_MODE_AUTO;
	vec_sort(&counter->lqpns, id_compare);
	return 0;
}

/* Only on-demand-paging MRs have values. */
int decode_mr(struct span span, struct mr *mr)
{
	struct span nest;

	*mr = (struct mr){ 0 };
	if (decode_u32(span, ATTR(RES_MRN), &mr->mrn))
		return -EBADMSG;
	return find_nest(span, ATTR(STAT_HWCOUNTERS), &nest)
		       ? 0
		       : decode_port_values(span, &mr->values);
}
