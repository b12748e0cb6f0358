// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/objects.h"

#include <strings.h>

#include "model/catalogue.h"

#define QP_TYPE_DRIVER 0xff
#define NAME_OF(names, i) ((i) < ARRAY_SIZE(names) && (names)[i] ? (names)[i] : "UNKNOWN")

static const char *const qp_types[] = {
	"SMI",		 "GSI", "RC",	      "UC",	 "UD",	    "RAW_IPV6",
	"RAW_ETHERTYPE", NULL,	"RAW_PACKET", "XRC_INI", "XRC_TGT",
};

const struct pcie_hop *pcie_slow_hop(const pcie_path *hops)
{
	vec_for_each(hop, hops)
		if (hop->speed && hop->width &&
		    (hop->speed < hop->max_speed || hop->width < hop->max_width))
			return hop;
	return NULL;
}

void qp_counter_free(struct qp_counter *counter)
{
	vec_free(&counter->lqpns);
	values_free(&counter->values);
}

void counters_free(counter_list *counters)
{
	vec_for_each(counter, counters)
		qp_counter_free(counter);
	vec_free(counters);
}

bool counters_any_oversized(const counter_list *counters)
{
	return vec_any(counter, counters, counter->oversized);
}

static int counter_locate(const void *id, const void *counter)
{
	return COMPARE(*(const uint32_t *)id, ((const struct qp_counter *)counter)->id);
}

const struct qp_counter *counters_find(const counter_list *counters, uint32_t id)
{
	return vec_find(counters, &id, counter_locate);
}

static bool any_fell(const struct values *before, const struct values *after)
{
	for (size_t i = 0; before->schema == after->schema && i < values_count(before); i++)
		if (after->value[i] < before->value[i])
			return true;
	return before->schema != after->schema;
}

bool sums_present_qps(const struct qp_counter *counter)
{
	return schema_family(counter->values.schema) != FAMILY_MLX5;
}

bool counter_can_jump(const struct qp_counter *counter)
{
	return counter->values.schema && !counter->automatic && sums_present_qps(counter);
}

static size_t counter_cost(const struct qp_counter *counter)
{
	const struct schema *schema = counter->values.schema;
	size_t commands = 1;

	if (schema && counter->lqpns.count && schema_family(schema) == FAMILY_IONIC)
		return counter->lqpns.count;
	for (size_t i = 0; schema && i < schema->count; i++)
		commands += (schema_info(schema)[i]->flags & COUNTER_OPTIONAL) != 0;
	return commands;
}

size_t counters_cost(const counter_list *counters)
{
	size_t commands = 0;

	vec_for_each(counter, counters)
		commands += counter_cost(counter);
	return commands;
}

/*
 * The kernel queries a counter before it lists its QPs, so `was` can name a QP whose counts it
 * lacks. That matters only where it held 0, which makes a value look untouched by that QP.
 */
static bool may_have_jumped(const struct qp_counter *was, const struct qp_counter *now)
{
	if (!counter_can_jump(now))
		return false;
	if (!was || was->values.schema != now->values.schema ||
	    vec_any(lqpn, &now->lqpns, !id_list_has(&was->lqpns, *lqpn)))
		return true;
	for (size_t i = 0; i < values_count(&now->values); i++)
		if (now->values.value[i] && !was->values.value[i])
			return true;
	return false;
}

bool counters_lasted(const counter_list *before, const counter_list *after, id_list *empty)
{
	id_list was_empty = *empty;
	bool lasted = true;

	*empty = (id_list){ 0 };
	vec_for_each(counter, after) {
		lasted &= !may_have_jumped(counters_find(before, counter->id), counter);
		if (counter->lqpns.count || counter->oversized)
			continue;
		vec_push(empty, counter->id);
		lasted &= id_list_has(&was_empty, counter->id);
	}
	vec_for_each(was, before) {
		const struct qp_counter *now = counters_find(after, was->id);

		lasted &= now && !any_fell(&was->values, &now->values);
	}
	vec_free(&was_empty);
	return lasted;
}

size_t links_of_device(const link_list *links, size_t first)
{
	size_t end = first;

	while (end < links->count && links->at[end].dev == links->at[first].dev)
		end++;
	return end - first;
}

int link_compare(const void *a, const void *b)
{
	const struct link *left = a, *right = b;

	return left->dev != right->dev ? COMPARE(left->dev, right->dev)
				       : COMPARE(left->port, right->port);
}

/* It is a power of two, and the kernel sets 96 bytes aside for the headers. */
uint64_t rdma_mtu_for(uint64_t mtu)
{
	for (uint64_t size = 4096; size >= 256; size /= 2)
		if (size + 96 <= mtu)
			return size;
	return 0;
}

const char *qp_type_name(uint8_t type)
{
	return type == QP_TYPE_DRIVER ? "DRIVER" : NAME_OF(qp_types, type);
}

int qp_type_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(qp_types); i++)
		if (qp_types[i] && strcasecmp(name, qp_types[i]) == 0)
			return (int)i;
	return strcasecmp(name, "DRIVER") == 0 ? QP_TYPE_DRIVER : -1;
}

const char *qp_state_name(uint8_t state)
{
	static const char *const names[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };

	return NAME_OF(names, state);
}

const char *port_state_name(uint8_t state)
{
	static const char *const names[] = { "NOP",   "DOWN",	"INIT",
					     "ARMED", "ACTIVE", "ACTIVE_DEFER" };

	return NAME_OF(names, state);
}

const char *port_physical_state_name(uint8_t state)
{
	static const char *const names[] = {
		"NOP",
		"SLEEP",
		"POLLING",
		"DISABLED",
		"PORT_CONFIGURATION_TRAINING",
		"LINK_UP",
		"LINK_ERROR_RECOVERY",
		"PHY_TEST",
	};

	return NAME_OF(names, state);
}
