// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The counters of a link's netdev. ethtool holds the RTNL for some 40 firmware commands, so a slow
 * card that is asked stalls every other card's ethtool, and all network configuration. Such a card
 * is therefore left alone, and a thread of its own asks, which the device's job need not wait for.
 */
#include <sys/param.h>

#include "base/background.h"
#include "base/clock.h"
#include "kernel/ports.h"
#include "source/link_reader.h"

/* What mlx5 spends on the values and their names. */
#define NETDEV_COMMANDS 44
/* A card that takes this long over a query of two or three commands would hold the RTNL for 1 s. */
#define SLOW_QUERY_NS (50 * NS_PER_MS)
/* A command that reads only once or twice has no later tick to wait for, so it accepts more. */
#define SLOW_FORCED_QUERY_NS (150 * NS_PER_MS)
/* After two reads in a row that took this long, the netdev rests for REST_FACTOR times as long. */
#define SLOW_READ_NS (250 * NS_PER_MS)
#define REST_FACTOR 10
#define REST_MAX_NS (60 * NS_PER_S)

struct netdev_call {
	struct background background;
	struct netns_label netns;
	struct netdev_set set;
	struct netdev_cache cache;

	/* Of the last call: */
	int error;
	struct part part; /* its times and values, until they are taken */
	int64_t took_ns, rest_until_ns;
};

static void run_call(struct background *background)
{
	struct netdev_call *call = (struct netdev_call *)background;
	struct part *part = &call->part;
	struct nl nl = { .netns = call->netns };
	int64_t shorter_ns;

	part->began_ns = monotonic_ns();
	call->error = netdevs_read(&nl, &call->set, &call->cache, &part->values, &part->port_state);
	nl_close(&nl);
	part->ended_ns = monotonic_ns();
	shorter_ns = MIN(call->took_ns, part->ended_ns - part->began_ns);
	call->took_ns = part->ended_ns - part->began_ns;
	if (shorter_ns > SLOW_READ_NS)
		call->rest_until_ns = part->ended_ns + MIN(shorter_ns * REST_FACTOR, REST_MAX_NS);
}

static void free_call(struct background *background)
{
	struct netdev_call *call = (struct netdev_call *)background;

	netdev_cache_free(&call->cache);
	part_free(&call->part);
	free(call);
}

void netdev_call_drop(struct netdev_call *call)
{
	if (call)
		background_drop(&call->background);
}

/* One slow query can be the scheduler's doing, and the driver's is slow with many QP counters. */
static bool card_is_slow(const struct link_reader *reader, bool forced)
{
	const int64_t limit_ns = forced ? SLOW_FORCED_QUERY_NS : SLOW_QUERY_NS;

	return reader->history[PART_STATE].took_ns > limit_ns &&
	       reader->history[PART_DRIVER].took_ns > limit_ns;
}

/* Moves what the last call gave into the part, in place of what that held. */
static enum part_state take_result(const struct read_context *context,
				   const struct link_reader *reader, struct part *part,
				   struct stat_error *err)
{
	struct netdev_call *call = reader->netdev_call;

	part_free(part);
	*part = call->part;
	call->part = (struct part){ 0 };
	if (!call->error && part->values.schema)
		return PART_READ;
	part_free(part);
	return port_netdev_error(context->host, &reader->link, call->error, err) ? PART_FAILED
										 : PART_UNSUPPORTED;
}

enum part_state read_netdev(const struct read_context *context, struct link_reader *reader,
			    struct part *part, struct stat_error *err)
{
	struct netdev_call *call = reader->netdev_call;
	enum part_state state = PART_LATE;

	if (!call) {
		call = reader->netdev_call = xcalloc(1, sizeof(*call));
		call->background = (struct background){ run_call, free_call };
		netdev_cache_init(&call->cache, &context->options->globs, reader->driver.schema,
				  context->plan->demand.with_netdev_traffic);
	}
	if (!background_wait(&call->background, context->forced ? context->plan->patience_ns : 0))
		return PART_LATE;
	if (!netdev_cache_wants_any(&call->cache))
		return PART_UNSUPPORTED;
	if (!find_netdevs(context, reader, part, err))
		return PART_FAILED;
	if (!reader->netdevs.count)
		return PART_UNSUPPORTED;
	/* What came too late for its own tick stands in, unless the next call is quicker. */
	if (call->part.ended_ns && !context->forced)
		state = take_result(context, reader, part, err);
	if (card_is_slow(reader, context->forced) ||
	    (!context->forced && monotonic_ns() < call->rest_until_ns))
		return state;
	part_free(&call->part);
	call->part.port_state = reader->state;
	call->netns = reader->link.netns;
	call->set = reader->netdevs;
	budget_spend(&reader->budget, PART_NETDEV, NETDEV_COMMANDS * reader->netdevs.count);
	background_start(&call->background);
	/* A fifth of the tick's patience is left for the other parts. */
	return background_wait(&call->background, context->plan->patience_ns / 5 * 4)
		       ? take_result(context, reader, part, err)
		       : state;
}
