// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/decode.h"

#include <bsd/string.h>
#include <libmnl/libmnl.h>
#include <netinet/in.h>

#include "kernel/addresses.h"

/* Reads one run of attributes and remembers a fault, so that a decoder checks once at its end. */
struct reader {
	struct span rest;
	uint16_t type;	     /* of the current attribute */
	struct span payload; /* of the current attribute */
	bool bad;
};

#define attr_for_each(reader) while (attr_next(reader))

/* Unlike libmnl's iterators, this tells a cut attribute from the end, and costs no call. */
static inline bool attr_next(struct reader *reader)
{
	const size_t left = (size_t)(reader->rest.end - reader->rest.at);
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

static inline size_t payload_length(const struct reader *reader)
{
	return (size_t)(reader->payload.end - reader->payload.at);
}

/* Returns true, so that a caller can note the attribute's presence in the same breath. */
static inline bool get_bytes(struct reader *reader, void *to, size_t size)
{
	if (payload_length(reader) == size)
		memcpy(to, reader->payload.at, size);
	else
		reader->bad = true;
	return true;
}

#define get(reader, to) get_bytes(reader, to, sizeof(*(to)))

static inline const char *get_string(struct reader *reader)
{
	if (payload_length(reader) && reader->payload.end[-1] == '\0')
		return reader->payload.at;
	reader->bad = true;
	return "";
}

static void get_name(struct reader *reader, char *to, size_t size)
{
	reader->bad |= strlcpy(to, get_string(reader), size) >= size;
}

static int verdict(const struct reader *reader, bool complete)
{
	return reader->bad || !complete ? -EBADMSG : 0;
}

struct span span_of_message(const struct nlmsghdr *message)
{
	const char *bytes = (const char *)message;

	return (struct span){ bytes + NLMSG_HDRLEN, bytes + message->nlmsg_len };
}

static int find_nest(struct span span, uint16_t type, struct span *nest)
{
	struct reader reader = { .rest = span };
	bool found = false;

	attr_for_each(&reader) {
		if (reader.type == type) {
			*nest = reader.payload;
			found = true;
		}
	}
	return verdict(&reader, found);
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
	return ret ? ret : verdict(&reader, true);
}

int decode_device(struct span span, struct device *device)
{
	struct reader reader = { .rest = span };
	bool has_index = false;

	*device = (struct device){ 0 };
	attr_for_each(&reader) {
		if (reader.type == RDMA_NLDEV_ATTR_DEV_INDEX)
			has_index = get(&reader, &device->index);
		else if (reader.type == RDMA_NLDEV_ATTR_DEV_NAME)
			get_name(&reader, device->name, sizeof(device->name));
		else if (reader.type == RDMA_NLDEV_ATTR_PORT_INDEX)
			get(&reader, &device->ports);
	}
	return verdict(&reader, has_index && device->name[0] && device->ports <= UINT16_MAX);
}

int decode_port_state(struct span span, struct port_state *state)
{
	struct reader reader = { .rest = span };
	bool has_state = false;

	*state = (struct port_state){ 0 };
	attr_for_each(&reader) {
		if (reader.type == RDMA_NLDEV_ATTR_PORT_STATE)
			has_state = get(&reader, &state->state);
		else if (reader.type == RDMA_NLDEV_ATTR_PORT_PHYS_STATE)
			get(&reader, &state->physical_state);
		else if (reader.type == RDMA_NLDEV_ATTR_NDEV_NAME)
			get_name(&reader, state->netdev, sizeof(state->netdev));
		else if (reader.type == RDMA_NLDEV_ATTR_NDEV_INDEX)
			get(&reader, &state->netdev_index);
	}
	return verdict(&reader, has_state);
}

int decode_qp_mode(struct span span, struct qp_mode *mode)
{
	struct reader reader = { .rest = span };
	bool has_mode = false;
	uint8_t optional = 0;

	*mode = (struct qp_mode){ 0 };
	attr_for_each(&reader) {
		if (reader.type == RDMA_NLDEV_ATTR_STAT_MODE)
			has_mode = get(&reader, &mode->mode);
		else if (reader.type == RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK)
			get(&reader, &mode->mask);
		else if (reader.type == NLDEV_ATTR_STAT_OPCOUNTER_ENABLED)
			mode->has_optional = get(&reader, &optional);
	}
	mode->optional = optional;
	return verdict(&reader, has_mode);
}

static void get_creator(struct reader *reader, struct creator *creator)
{
	if (reader->type == RDMA_NLDEV_ATTR_RES_PID)
		get(reader, &creator->tid);
	else if (reader->type == RDMA_NLDEV_ATTR_RES_KERN_NAME)
		strlcpy(creator->module, get_string(reader), sizeof(creator->module));
}

int decode_qp(struct span span, struct qp *qp)
{
	struct reader reader = { .rest = span };
	bool has_lqpn = false, has_type = false, has_state = false;

	*qp = (struct qp){ 0 };
	attr_for_each(&reader) {
		if (reader.type == RDMA_NLDEV_ATTR_RES_LQPN)
			has_lqpn = get(&reader, &qp->lqpn);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_PDN)
			get(&reader, &qp->pdn);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_RQPN)
			qp->has_rqpn = get(&reader, &qp->rqpn);
		else if (reader.type == RDMA_NLDEV_ATTR_PORT_INDEX)
			get(&reader, &qp->port);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_TYPE)
			has_type = get(&reader, &qp->type);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_STATE)
			has_state = get(&reader, &qp->state);
		else
			get_creator(&reader, &qp->creator);
	}
	return verdict(&reader, has_lqpn && has_type && has_state);
}

/* An address of AF_IB has its GID where one of AF_INET6 has its IP address. */
static struct peer get_peer(struct reader *reader)
{
	union {
		struct sockaddr_storage any;
		struct sockaddr_in four;
		struct sockaddr_in6 six;
	} address = { 0 };

	get(reader, &address.any);
	if (address.any.ss_family == AF_INET)
		return peer_of_ipv4((const uint8_t *)&address.four.sin_addr);
	if (address.any.ss_family == AF_INET6 || address.any.ss_family == AF_IB)
		return peer_of_gid(address.six.sin6_addr.s6_addr);
	return (struct peer){ "" };
}

int decode_connection(struct span span, struct connection *connection)
{
	struct reader reader = { .rest = span };
	bool has_state = false;

	*connection = (struct connection){ 0 };
	attr_for_each(&reader) {
		if (reader.type == RDMA_NLDEV_ATTR_RES_LQPN)
			get(&reader, &connection->lqpn);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_CM_IDN)
			get(&reader, &connection->id);
		else if (reader.type == RDMA_NLDEV_ATTR_PORT_INDEX)
			get(&reader, &connection->port);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_TYPE)
			get(&reader, &connection->type);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_STATE)
			has_state = get(&reader, &connection->state);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_DST_ADDR)
			connection->peer = get_peer(&reader);
		else
			get_creator(&reader, &connection->creator);
	}
	return verdict(&reader, has_state);
}

int decode_raw(struct span span, struct span *raw)
{
	return find_nest(span, NLDEV_ATTR_RES_RAW, raw);
}

static int decode_u32(struct span span, uint16_t type, uint32_t *value)
{
	struct reader reader = { .rest = span };
	bool found = false;

	attr_for_each(&reader)
		if (reader.type == type)
			found = get(&reader, value);
	return verdict(&reader, found);
}

int decode_cntn(struct span span, uint32_t *cntn)
{
	return decode_u32(span, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, cntn);
}

struct named_value {
	const char *name;
	uint64_t value;
};

static int decode_named_value(struct span span, uint16_t name_type, uint16_t value_type,
			      struct named_value *pair)
{
	struct reader reader = { .rest = span };
	bool has_name = false, has_value = false;

	*pair = (struct named_value){ .name = "" };
	attr_for_each(&reader) {
		if (reader.type == name_type) {
			pair->name = get_string(&reader);
			has_name = true;
		} else if (reader.type == value_type) {
			has_value = get(&reader, &pair->value);
		}
	}
	return verdict(&reader, has_name && has_value);
}

static int add_summary(void *context, struct span entry)
{
	struct resource_counts *counts = context;
	struct named_value pair;
	const int ret = decode_named_value(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME,
					   RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR, &pair);

	if (ret)
		return ret;
	if (strcmp(pair.name, "qp") == 0)
		counts->qps = pair.value;
	counts->all += pair.value;
	return 0;
}

int decode_resource_counts(struct span span, struct resource_counts *counts)
{
	*counts = (struct resource_counts){ 0 };
	return decode_table(span, RDMA_NLDEV_ATTR_RES_SUMMARY, add_summary, counts);
}

static int decode_values(struct span nest, struct values *values)
{
	struct reader reader = { .rest = nest };
	VEC(const char *) names = { 0 };
	VEC(uint64_t) numbers = { 0 };
	struct named_value pair;

	attr_for_each(&reader) {
		if (reader.type != RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY)
			continue;
		reader.bad = decode_named_value(reader.payload,
						RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME,
						RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, &pair);
		if (reader.bad)
			break;
		vec_push(&names, pair.name);
		vec_push(&numbers, pair.value);
	}
	if (reader.bad)
		vec_free(&numbers);
	else
		*values = (struct values){ schema_intern(FAMILY_UNKNOWN, names.at, names.count),
					   numbers.at };
	vec_free(&names);
	return verdict(&reader, true);
}

int decode_port_values(struct span span, struct values *values)
{
	struct span nest = { 0 };
	const int ret = find_nest(span, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, &nest);

	*values = (struct values){ 0 };
	return ret ? ret : decode_values(nest, values);
}

static int add_statistic(void *context, struct span entry)
{
	struct reader reader = { .rest = entry };
	struct statistic statistic = { 0 };
	bool has_index = false;
	uint8_t enabled = 1;

	attr_for_each(&reader) {
		if (reader.type == RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME)
			statistic.name = get_string(&reader);
		else if (reader.type == NLDEV_ATTR_STAT_HWCOUNTER_INDEX)
			has_index = get(&reader, &statistic.index);
		else if (reader.type == NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC)
			statistic.optional = get(&reader, &enabled);
	}
	statistic.enabled = enabled;
	vec_push((statistic_list *)context, statistic);
	return verdict(&reader, statistic.name && has_index);
}

int decode_statistics(struct span span, statistic_list *statistics)
{
	const struct schema *schema;
	const char **names;

	*statistics = (statistic_list){ 0 };
	if (decode_table(span, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, add_statistic, statistics)) {
		vec_free(statistics);
		return -EBADMSG;
	}
	/* The next reply overwrites these names, so a schema keeps them. */
	names = xcalloc(statistics->count, sizeof(*names));
	for (size_t i = 0; i < statistics->count; i++)
		names[i] = statistics->at[i].name;
	schema = schema_intern(FAMILY_UNKNOWN, names, statistics->count);
	for (size_t i = 0; i < statistics->count; i++)
		statistics->at[i].name = schema->name[i].text;
	free(names);
	return 0;
}

static int add_member(void *context, struct span entry)
{
	uint32_t lqpn = 0;
	const int ret = decode_u32(entry, RDMA_NLDEV_ATTR_RES_LQPN, &lqpn);

	vec_push((id_list *)context, lqpn);
	return ret;
}

int decode_counter(struct span span, struct qp_counter *counter)
{
	struct reader reader = { .rest = span };
	struct span values = { 0 };
	bool has_id = false;
	uint32_t mode = 0;

	*counter = (struct qp_counter){ 0 };
	attr_for_each(&reader) {
		if (reader.type == RDMA_NLDEV_ATTR_PORT_INDEX)
			get(&reader, &counter->port);
		else if (reader.type == RDMA_NLDEV_ATTR_STAT_COUNTER_ID)
			has_id = get(&reader, &counter->id);
		else if (reader.type == RDMA_NLDEV_ATTR_STAT_MODE)
			get(&reader, &mode);
		else if (reader.type == RDMA_NLDEV_ATTR_RES_TYPE)
			counter->has_type = get(&reader, &counter->type);
		else if (reader.type == RDMA_NLDEV_ATTR_STAT_HWCOUNTERS)
			values = reader.payload;
		else
			get_creator(&reader, &counter->creator);
	}
	counter->automatic = mode == RDMA_COUNTER_MODE_AUTO;
	if (verdict(&reader, has_id && counter->port && values.at) ||
	    decode_table(span, RDMA_NLDEV_ATTR_RES_QP, add_member, &counter->lqpns) ||
	    decode_values(values, &counter->values)) {
		vec_free(&counter->lqpns);
		return -EBADMSG;
	}
	vec_sort(&counter->lqpns, id_compare);
	return 0;
}

int decode_mr(struct span span, struct mr *mr)
{
	struct span nest = { 0 };

	*mr = (struct mr){ 0 };
	if (decode_u32(span, RDMA_NLDEV_ATTR_RES_MRN, &mr->mrn))
		return -EBADMSG;
	/* Only on-demand-paging MRs have values. */
	if (find_nest(span, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, &nest))
		return 0;
	return decode_values(nest, &mr->values);
}

int decode_creator(struct span span, uint16_t id_type, uint32_t *id, struct creator *creator)
{
	struct reader reader = { .rest = span };

	*creator = (struct creator){ 0 };
	attr_for_each(&reader)
		get_creator(&reader, creator);
	return decode_u32(span, id_type, id) || reader.bad ? -EBADMSG : 0;
}
