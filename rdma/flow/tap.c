// SPDX-License-Identifier: GPL-2.0-or-later
#include "tap.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/stop.h"
#include "output/writer.h"
#include "specs.h"

enum slot {
	SLOT_PACKETS,
	SLOT_BYTES,
	SLOT_COUNT,
};

/* Some providers fail without setting errno. */
static int last_cause(void)
{
	return errno ? errno : EIO;
}

static int open_device(struct tap *tap, struct obstacle *obstacle)
{
	struct ibv_device **devices, **device;
	int ret = 0;

	/* Otherwise libibverbs frees nothing that belonged to a removed device. */
	setenv("RDMAV_ALLOW_DISASSOC_DESTROY", "1", 0);
	device = devices = ibv_get_device_list(NULL);
	while (device && *device && strcmp(ibv_get_device_name(*device), tap->link->name) != 0)
		device++;
	if (!device || !*device)
		ret = obstacle_of_absence(tap->link, obstacle);
	else if (!(tap->context = ibv_open_device(*device)))
		ret = obstacle_of_verb(tap->link, VERB_OPEN, last_cause(), obstacle);
	if (devices)
		ibv_free_device_list(devices);
	return ret;
}

/*
 * Points can be attached only before the first flow, and libmlx5 never unlocks an object that a
 * flow was given without any. So an object leaves here with both points or not at all.
 */
static int create_counters(const struct tap *tap, struct ibv_counters **object,
			   struct obstacle *obstacle)
{
	struct ibv_counter_attach_attr packets = { IBV_COUNTER_PACKETS, SLOT_PACKETS };
	struct ibv_counter_attach_attr bytes = { IBV_COUNTER_BYTES, SLOT_BYTES };
	int cause;

	*object = ibv_create_counters(tap->context, &(struct ibv_counters_init_attr){ 0 });
	if (!*object)
		return obstacle_of_verb(tap->link, VERB_COUNTERS, last_cause(), obstacle);
	cause = ibv_attach_counters_point_flow(*object, &packets, NULL);
	if (!cause)
		cause = ibv_attach_counters_point_flow(*object, &bytes, NULL);
	if (!cause)
		return 0;
	ibv_destroy_counters(*object);
	return obstacle_of_verb(tap->link, VERB_COUNTERS, cause, obstacle);
}

/* A flow copies frames to its QP, so that needs a receive queue. With no buffers it drops them. */
static int create_queue(struct tap *tap)
{
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.cap = { .max_recv_wr = 1, .max_recv_sge = 1 },
	};
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT,
				    .port_num = (uint8_t)tap->link->port };

	if (!(tap->pd = ibv_alloc_pd(tap->context)) ||
	    !(tap->cq = ibv_create_cq(tap->context, 1, NULL, NULL, 0)))
		return last_cause();
	init.send_cq = init.recv_cq = tap->cq;
	tap->qp = ibv_create_qp(tap->pd, &init);
	return tap->qp ? ibv_modify_qp(tap->qp, &attr, IBV_QP_STATE | IBV_QP_PORT) : last_cause();
}

int tap_open(struct tap *tap, const struct link *link, struct obstacle *obstacle)
{
	struct ibv_counters *probe;
	int cause;

	*tap = (struct tap){ .link = link };
	/* Counters come before the QP, so that nobody is sent to get a privilege in vain. */
	if (obstacle_check_link_layer(link, obstacle) || open_device(tap, obstacle) ||
	    create_counters(tap, &probe, obstacle))
		return -obstacle->err.cause;
	ibv_destroy_counters(probe);
	cause = create_queue(tap);
	return cause ? obstacle_of_verb(link, VERB_QUEUE, cause, obstacle) : 0;
}

void tap_close(struct tap *tap)
{
	vec_for_each(flow, &tap->flows)
		ibv_destroy_flow(*flow);
	vec_for_each(counter, &tap->counters)
		ibv_destroy_counters(counter->object);
	if (tap->qp)
		ibv_destroy_qp(tap->qp);
	if (tap->cq)
		ibv_destroy_cq(tap->cq);
	if (tap->pd)
		ibv_dealloc_pd(tap->pd);
	if (tap->context)
		ibv_close_device(tap->context);
	flow_claim_release(&tap->claim);
	vec_free(&tap->flows);
	vec_free(&tap->counters);
	*tap = (struct tap){ .link = tap->link };
}

static struct ibv_flow *create_flow(const struct tap *tap, const struct flow_masked *fields,
				    unsigned int priority, struct ibv_counters *object)
{
	struct flow_request request;

	flow_request_build(&request, fields, tap->link->port, priority, object);
	return ibv_create_flow(tap->qp, &request.attr);
}

/*
 * No frame comes from the broadcast address, so this hides nothing from a run that holds the
 * priority. The pid keeps two probes apart, which mlx5 would merge into one table entry.
 */
static struct flow_masked impossible_flow(void)
{
	struct flow_masked flow = { 0 };

	memset(flow.value.src_mac, 0xff, sizeof(flow.value.src_mac));
	memset(flow.mask.src_mac, 0xff, sizeof(flow.mask.src_mac));
	flow_number_put(flow.value.dst_mac + 2, 4, (uint32_t)getpid());
	memset(flow.mask.dst_mac, 0xff, sizeof(flow.mask.dst_mac));
	return flow;
}

int tap_probe(struct tap *tap, struct obstacle *obstacle)
{
	const struct flow_masked fields = impossible_flow();
	struct ibv_counters *object;
	struct ibv_flow *flow;
	int ret = create_counters(tap, &object, obstacle);

	if (ret)
		return ret;
	flow = create_flow(tap, &fields, FLOW_PRIORITIES - 1, object);
	if (flow)
		ibv_destroy_flow(flow);
	else
		ret = obstacle_of_verb(tap->link, VERB_PROBE, last_cause(), obstacle);
	ibv_destroy_counters(object);
	return ret;
}

/* Two errnos can mean either this flow or every flow, which the probe tells apart. */
static int explain_refusal(struct tap *tap, int cause, struct obstacle *obstacle)
{
	if ((cause == EINVAL || cause == EOPNOTSUPP) && tap_probe(tap, obstacle))
		return -obstacle->err.cause;
	error_system(&obstacle->err, cause, "the device refuses the rule");
	if (cause == ENOSPC || cause == ENOMEM)
		error_hint(&obstacle->err,
			   "its steering table may be full; \"dry-run\" shows the flows");
	return -cause;
}

static int install_flow(struct tap *tap, const struct planned_flow *planned,
			struct obstacle *obstacle)
{
	struct ibv_flow *flow;

	/* The plan numbers its counters in the order of their first flows. */
	if (planned->counter >= tap->counters.count) {
		struct tap_counter counter = { tap->link, planned->rule->name,
					       .read_ns = monotonic_ns() };

		if (create_counters(tap, &counter.object, obstacle))
			return -obstacle->err.cause;
		vec_push(&tap->counters, counter);
	}
	tap->counters.at[planned->counter].is_for_roce |= flow_match_is_roce(&planned->rule->match);
	flow = create_flow(tap, &planned->fields, tap->claim.priority[planned->level],
			   tap->counters.at[planned->counter].object);
	if (!flow)
		return explain_refusal(tap, last_cause(), obstacle);
	vec_push(&tap->flows, flow);
	return 0;
}

int tap_install(struct tap *tap, const struct flow_plan *plan, int first_priority,
		const struct flow_rule **culprit, struct obstacle *obstacle)
{
	*culprit = NULL;
	if (flow_claim_take(&tap->claim, tap->link, first_priority, plan->levels, &obstacle->err))
		return -obstacle->err.cause;
	vec_for_each(planned, &plan->flows) {
		if (stop_requested())
			return error_set(&obstacle->err, EINTR,
					 "interrupted before every rule was installed");
		if (install_flow(tap, planned, obstacle)) {
			*culprit = planned->rule;
			return -obstacle->err.cause;
		}
	}
	return 0;
}

static struct value rate_of(uint64_t now, struct value before, int64_t span_ns)
{
	return real_value((double)(now - before.number) / ns_to_seconds(MAX(span_ns, 1)),
			  RATE_DECIMALS);
}

int tap_read(struct tap *tap, int64_t wall_ns)
{
	vec_for_each(counter, &tap->counters) {
		uint64_t slots[SLOT_COUNT] = { 0 };
		const int cause = ibv_read_counters(counter->object, slots, SLOT_COUNT, 0);
		const int64_t span_ns = monotonic_ns() - counter->read_ns;

		if (cause)
			return -cause;
		counter->read_ns += span_ns;
		counter->wall_ns = wall_ns;
		/* RoCE probably bypasses the steering tables, so a count of 0 stays unknown. */
		if (counter->is_for_roce && !slots[SLOT_PACKETS])
			continue;
		counter->packet_rate = rate_of(slots[SLOT_PACKETS], counter->packets, span_ns);
		counter->byte_rate = rate_of(slots[SLOT_BYTES], counter->bytes, span_ns);
		counter->packets = number_value(slots[SLOT_PACKETS]);
		counter->bytes = number_value(slots[SLOT_BYTES]);
	}
	return 0;
}
