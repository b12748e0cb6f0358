// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The parts whose requests hold the RTNL for dozens of firmware commands: the netdev's counters and
 * PARTS_OF_CAUSES. A slow card that is asked stalls every other card's, and all network
 * configuration, so it is left alone. A thread of its own asks, which the job need not wait for.
 */
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/background.h"
#include "base/clock.h"
#include "causes/health.h"
#include "causes/kernel_log.h"
#include "causes/optics.h"
#include "causes/readers.h"
#include "kernel/pcie.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"
#include "source/link_reader.h"

/* What mlx5 spends on a netdev's values and their names. */
#define NETDEV_COMMANDS 44
/* The RTNL is never knowingly held for longer than this, or a third of the tick's patience. */
#define HOLD_MAX_NS NS_PER_S
/* After two calls in a row that took this long, a part rests for REST_FACTOR times as long. */
#define SLOW_CALL_NS (250 * NS_PER_MS)
#define REST_FACTOR 10
#define REST_MAX_NS (60 * NS_PER_S)
/* With hundreds of links, more calls for causes at once would use up the descriptors. */
#define CAUSE_CALLS_MAX 24
/* While QPs retry, settings are read this often, to see a failing job before it ends. */
#define RESAMPLE_NS (10 * NS_PER_S)

static atomic_int cause_calls;

struct slow_call {
	struct background background;
	enum part_id id;
	struct cause_source source; /* a running call owns its `device` */
	struct netdev_cache cache;  /* of PART_NETDEV */

	/* Of the last call: */
	int result;	  /* the commands that it spent, or a negative errno */
	struct part part; /* until it is taken */
	int64_t began_ns, took_ns, rest_until_ns;
	uint64_t retries;   /* the link's, when it began */
	uint64_t log_lines; /* of PART_HEALTH: kernel_log_count() when it began */
};

static int read_counters_of_netdevs(struct slow_call *call)
{
	struct nl nl = { .netns = call->source.link.netns };
	int ret;

	call->part.port_state = call->source.state;
	ret = netdevs_read(&nl, &call->source.netdevs, &call->cache, &call->part.values,
			   &call->part.port_state);
	nl_close(&nl);
	return ret;
}

static int read_cause(struct slow_call *call)
{
	const struct cause_source *source = &call->source;
	char pci_address[32];
	int ret;

	if (source->device < 0)
		return -EMFILE;
	sysfs_enter(&source->link, source->device);
	if (call->id == PART_CONFIG) {
		ret = config_read(source, &call->part);
	} else if (call->id == PART_OPTICS) {
		ret = optics_read(&source->link.netns, &source->netdevs, &call->part);
	} else {
		pci_address_read(source->device, pci_address, sizeof(pci_address));
		ret = health_read(pci_address, &call->part);
	}
	close(source->device);
	return ret;
}

static void run_call(struct background *background)
{
	struct slow_call *call = (struct slow_call *)background;
	struct part *part = &call->part;
	int64_t shorter_ns;

	part->began_ns = monotonic_ns();
	call->result = call->id == PART_NETDEV ? read_counters_of_netdevs(call) : read_cause(call);
	cause_calls -= call->id != PART_NETDEV;
	part->ended_ns = monotonic_ns();
	shorter_ns = MIN(call->took_ns, part->ended_ns - part->began_ns);
	call->took_ns = part->ended_ns - part->began_ns;
	if (shorter_ns > SLOW_CALL_NS)
		call->rest_until_ns = part->ended_ns + MIN(shorter_ns * REST_FACTOR, REST_MAX_NS);
}

static void free_call(struct background *background)
{
	struct slow_call *call = (struct slow_call *)background;

	netdev_cache_free(&call->cache);
	part_free(&call->part);
	free(call);
}

void slow_call_drop(struct slow_call *call)
{
	if (call)
		background_drop(&call->background);
}

static enum netdev_traffic traffic_of(const struct demand *demand)
{
	if (demand->with_netdev_traffic)
		return TRAFFIC_ALL;
	return demand->parts & PART_BIT(PART_CONFIG) ? TRAFFIC_BYTES : TRAFFIC_NONE;
}

static struct slow_call *call_of(const struct read_context *context, struct link_reader *reader,
				 enum part_id id)
{
	if (!reader->calls[id]) {
		reader->calls[id] = xmemdup(&(struct slow_call){ { run_call, free_call }, id },
					    sizeof(struct slow_call));
		if (id == PART_NETDEV)
			netdev_cache_init(&reader->calls[id]->cache, &context->options->globs,
					  reader->driver.schema,
					  traffic_of(&context->plan->demand));
	}
	return reader->calls[id];
}

/*
 * The quickest of three small queries tells how long the RTNL would be held. Any one of them can be
 * the scheduler's doing, and the driver's is slow with many QP counters.
 */
static bool card_is_slow(const struct read_context *context, const struct link_reader *reader)
{
	const int64_t limit_ns = MAX(HOLD_MAX_NS, context->plan->patience_ns / 3) *
				 PORT_QUERY_COMMANDS / NETDEV_COMMANDS;
	const int64_t began_ns = monotonic_ns();
	struct port_state state;

	return reader->history[PART_STATE].took_ns > limit_ns &&
	       reader->history[PART_DRIVER].took_ns > limit_ns &&
	       !port_state_ask(context->host, &reader->link, &state) &&
	       monotonic_ns() - began_ns > limit_ns;
}

static bool is_resting(const struct read_context *context, const struct slow_call *call)
{
	return !context->forced && monotonic_ns() < call->rest_until_ns;
}

/* Returns whether the call has ended by then. A fifth of the patience is left for other parts. */
static bool make_call(const struct link_reader *reader, struct slow_call *call, int64_t patience_ns)
{
	part_free(&call->part);
	call->source.link = reader->link;
	call->source.state = reader->state;
	call->source.netdevs = reader->netdevs;
	call->began_ns = monotonic_ns();
	background_start(&call->background);
	return background_wait(&call->background, patience_ns / 5 * 4);
}

/* Moves what the last call gave into the part, in place of what that held. */
static enum part_state take_result(const struct read_context *context, struct link_reader *reader,
				   struct slow_call *call, struct part *part,
				   struct stat_error *err)
{
	part_free(part);
	*part = call->part;
	call->part = (struct part){ 0 };
	if (call->result >= 0 && (call->id != PART_NETDEV || part->values.schema)) {
		budget_spend(&reader->budget, call->id, (uint64_t)call->result);
		return PART_READ;
	}
	part_free(part);
	if (call->id == PART_NETDEV)
		return port_netdev_error(context->host, &reader->link, call->result, err)
			       ? PART_FAILED
			       : PART_UNSUPPORTED;
	if (call->result == -EOPNOTSUPP)
		return PART_UNSUPPORTED;
	error_system(err, -call->result, "cannot read %s of " LINK_FMT, part_table[call->id].words,
		     LINK_ARG(&reader->link));
	return PART_FAILED;
}

enum part_state read_netdev(const struct read_context *context, struct link_reader *reader,
			    struct part *part, struct stat_error *err)
{
	struct slow_call *call = call_of(context, reader, PART_NETDEV);
	enum part_state state = PART_LATE;

	if (!background_wait(&call->background, context->forced ? context->plan->patience_ns : 0))
		return PART_LATE;
	if (!netdev_cache_wants_any(&call->cache))
		return PART_UNSUPPORTED;
	if (!find_netdevs(context, reader, err))
		return PART_FAILED;
	if (!reader->netdevs.count)
		return PART_UNSUPPORTED;
	/* What came too late for its own tick stands in, unless the next call is quicker. */
	if (call->part.ended_ns && !context->forced)
		state = take_result(context, reader, call, part, err);
	/* It may only have waited for the RTNL, or for a CPU, so it is not called late. */
	if (is_resting(context, call))
		return state == PART_LATE ? PART_DEFERRED : state;
	if (card_is_slow(context, reader))
		return state;
	budget_spend(&reader->budget, PART_NETDEV, NETDEV_COMMANDS * reader->netdevs.count);
	return make_call(reader, call, context->plan->patience_ns)
		       ? take_result(context, reader, call, part, err)
		       : state;
}

/* Only mlx5 tells a QP's settings, so only its counters' names matter. */
static uint64_t retries_of(const struct values *driver)
{
	static const char *const names[] = { "local_ack_timeout_err", "out_of_buffer",
					     "rnr_nak_retry_err" };
	uint64_t sum = 0;

	for (size_t i = 0; driver->schema && i < ARRAY_SIZE(names); i++) {
		const size_t place = schema_find(driver->schema, names[i]);

		sum += place < values_count(driver) ? driver->value[place] : 0;
	}
	return sum;
}

/* Among the QPs that are known anyway: those whose counters have errors, or else all. */
static void choose_qps(const struct link_reader *reader, uint32_t lqpns[SAMPLED_QPS])
{
	id_list all = { 0 };

	vec_for_each(holding, &reader->holdings) {
		const struct counter_sum *sum = vec_find(&reader->sums, &holding->cntn, id_compare);

		if (sum && sum->errors)
			vec_push(&all, holding->lqpn);
	}
	if (!all.count)
		vec_for_each(qp, &reader->qps.qps)
			if (qp->type == QP_TYPE_RC)
				vec_push(&all, qp->lqpn);
	for (size_t i = 0; i < SAMPLED_QPS; i++)
		lqpns[i] = i < all.count ? all.at[sample_place(i, all.count)] : 0;
	vec_free(&all);
}

static bool cause_is_due(const struct read_context *context, const struct link_reader *reader,
			 const struct slow_call *call)
{
	const int64_t age_ns = monotonic_ns() - call->began_ns;
	const bool has_retried = retries_of(&reader->driver) > call->retries;

	/* Counts need a last reading. Settings do not, unless there is new trouble to explain. */
	if (call->id == PART_CONFIG ? has_retried && (!call->retries || age_ns >= RESAMPLE_NS)
				    : context->plan->effort == EFFORT_ALL)
		return true;
	return !call->began_ns || call->began_ns < reader->changed_ns ||
	       age_ns >= part_table[call->id].period_ns;
}

enum part_state read_causes(const struct read_context *context, struct link_reader *reader,
			    enum part_id id, struct part *part, struct stat_error *err)
{
	struct slow_call *call = call_of(context, reader, id);
	const uint64_t log_lines = id == PART_HEALTH ? kernel_log_count() : 0;
	/* A new line belongs to this tick, which may be the last of a range that is judged. */
	const bool has_logged = log_lines != call->log_lines;
	/* Only a tick that no other makes up for waits. Otherwise the next one takes the result. */
	const int64_t patience_ns =
		plan_is_thorough(context->plan) ? context->plan->patience_ns : 0;
	enum part_state state;

	if (!background_wait(&call->background, patience_ns))
		return PART_DEFERRED;
	state = reader->history[id].state == PART_UNSUPPORTED ? PART_UNSUPPORTED : PART_DEFERRED;
	if (call->part.ended_ns)
		state = take_result(context, reader, call, part, err);
	if (context->sysfs < 0 || !(has_logged || cause_is_due(context, reader, call)) ||
	    is_resting(context, call) || !part_is_due(context, reader, id) ||
	    (!patience_ns && cause_calls >= CAUSE_CALLS_MAX))
		return state;
	/* Health needs no answer from the firmware, and matters most when there is none. */
	if (id != PART_HEALTH && (!find_netdevs(context, reader, &(struct stat_error){ 0 }) ||
				  card_is_slow(context, reader)))
		return state;
	cause_calls++;
	call->source.device = fcntl(context->sysfs, F_DUPFD_CLOEXEC, 0);
	call->source.with_own_memlock = context->plan->demand.with_own_memlock;
	call->retries = retries_of(&reader->driver);
	call->log_lines = log_lines;
	call->source.with_qps =
		call->retries || !(context->plan->demand.parts & PART_BIT(PART_DRIVER));
	choose_qps(reader, call->source.lqpns);
	return make_call(reader, call, has_logged ? context->plan->patience_ns : patience_ns)
		       ? take_result(context, reader, call, part, err)
		       : state;
}
