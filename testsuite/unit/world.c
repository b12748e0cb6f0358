// SPDX-License-Identifier: GPL-2.0-or-later
#include "world.h"

#include <stdio.h>
#include <sys/param.h>

#define PACKET_BYTES 4096
#define MESH_MAX 24
#define US_PER_TICK (WORLD_TICK_S * 1e6)

const char *const world_fault_names[] = {
	"none",		"link-down",	"flaps",	   "slow-receiver", "hung-nic",
	"dead-host",	"dirty-cable",	"starved-process", "slow-link",	    "dead-switch",
	"lossy-switch", "old-firmware", "dead-rank",	   "rare-crc",	    "outage",
};

const char *const world_counter_names[] = {
	"tx_bytes",
	"rx_bytes",
	"local_ack_timeout_err",
	"out_of_sequence",
	"packet_seq_err",
	"out_of_buffer",
	"rnr_nak_retry_err",
	"np_ecn_marked_roce_packets",
	"rp_cnp_handled",
	"req_transport_retries_exceeded",
	"symbol_error",
	"port_rcv_errors",
	"link_downed",
	"tx_prio3_pause_duration",
	"rx_prio3_pause_duration",
	"tx_prio3_pause",
	"rx_prio3_pause",
};

/* From 0 to 1, by SplitMix64. */
static double chance(struct world *world)
{
	uint64_t mixed = world->seed += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return (double)((mixed ^ mixed >> 31) >> 11) / (double)(UINT64_C(1) << 53);
}

static uint32_t below(struct world *world, uint32_t limit)
{
	return (uint32_t)(chance(world) * limit);
}

/* From `least` to 2^doublings times that, with each doubling as likely as the next. */
static double scale(struct world *world, double least, uint32_t doublings)
{
	const double base = least * (double)(1U << below(world, doublings));

	return base * (1 + chance(world));
}

struct world_text world_address(uint32_t host, uint32_t rail)
{
	struct world_text address;

	snprintf(address.text, sizeof(address.text), "10.%u.%u.%u", rail % 256, host / 250 % 256,
		 host % 250 + 1);
	return address;
}

static void connect_hosts(struct world *world, uint32_t a, uint32_t b)
{
	if (a == b || id_list_has(&world->hosts[a].peers, b))
		return;
	vec_push(&world->hosts[a].peers, b);
	vec_push(&world->hosts[b].peers, a);
	vec_sort(&world->hosts[a].peers, id_compare);
	vec_sort(&world->hosts[b].peers, id_compare);
}

/* A ring; a ring and a tree, as NCCL makes; or all to all. A few jobs congest the fabric badly. */
static void start_job(struct world *world, const id_list *hosts)
{
	const uint32_t shape = below(world, 3), count = (uint32_t)hosts->count;
	const double load = 0.1 + 0.8 * chance(world);
	const double congestion =
		chance(world) < 0.2 ? scale(world, 0.02, 3) : scale(world, 1e-5, 8);

	for (uint32_t i = 0; i < count; i++) {
		struct world_host *host = &world->hosts[hosts->at[i]];

		host->job = 4700 + hosts->at[0];
		host->load = load;
		host->congestion = congestion;
		connect_hosts(world, hosts->at[i], hosts->at[(i + 1) % count]);
		if (shape)
			connect_hosts(world, hosts->at[i], hosts->at[i / 2]);
		for (uint32_t j = 0; shape == 2 && count <= MESH_MAX && j < i; j++)
			connect_hosts(world, hosts->at[i], hosts->at[j]);
	}
}

static void start_jobs(struct world *world, uint32_t first, uint32_t end)
{
	for (uint32_t size; first < end; first += size) {
		id_list hosts = { 0 };

		size = (uint32_t)scale(world, 6, 7);
		size = size + 6 > end - first ? end - first : size;
		for (uint32_t i = first; i < first + size; i++)
			if (world->hosts[i].answers)
				vec_push(&hosts, i);
		if (hosts.count > (end > 2 ? 2 : 1) && (!first || chance(world) < 0.8))
			start_job(world, &hosts);
		vec_free(&hosts);
	}
}

/* Hosts of one make. Some have a spare port, and some are in the middle of an upgrade. */
static void build_hosts(struct world *world, uint32_t first, uint32_t end, const char *board)
{
	static const uint32_t rail_counts[] = { 1, 2, 4, 8, 8 }, speeds[] = { 100, 200, 400 };
	const uint32_t rails =
		world->is_uniform ? 8 : rail_counts[below(world, ARRAY_SIZE(rail_counts))];
	const uint32_t gbits = speeds[below(world, ARRAY_SIZE(speeds))];
	const bool has_spare = !world->is_uniform && chance(world) < 0.3;
	const bool is_upgrading = world->fault != FAULT_OLD_FIRMWARE && chance(world) < 0.3;

	for (uint32_t i = first; i < end; i++) {
		struct world_host *host = &world->hosts[i];

		snprintf(host->name, sizeof(host->name), "node%u", i + 1);
		host->board = board;
		host->firmware = is_upgrading && i - first < (end - first) * 2 / 5 ? "28.41.1000"
										   : "28.39.1002";
		host->rails = rails + has_spare;
		host->skew_s = (int32_t)below(world, 41) - 20;
		host->answers = world->is_uniform || world->host_count < 8 || chance(world) > 0.01;
		for (uint32_t rail = 0; rail < rails; rail++)
			host->links[rail] =
				(struct world_link){ true, true, gbits, scale(world, 0.5, 2) };
	}
	start_jobs(world, first, end);
}

/* What any large fleet has besides, on hosts that nobody uses. */
static void add_distractions(struct world *world)
{
	for (uint32_t i = 0; i < world->host_count; i++) {
		struct world_host *host = &world->hosts[i];

		if (!host->job && chance(world) < 0.03)
			host->firmware = "28.35.2000";
		if (!host->job && chance(world) < 0.03)
			host->links[below(world, host->rails)].is_up = false;
	}
}

static void plant_fault(struct world *world, uint32_t kind_end)
{
	struct world_host *culprit;

	world->leaf_size = 8U << below(world, 3);
	world->leaf_size = MAX(MIN(kind_end / 2, world->leaf_size), 1);
	do
		world->culprit = below(world, kind_end);
	while (!world->hosts[world->culprit].job);
	if (world_blames_switch(world))
		world->culprit -= world->culprit % world->leaf_size;
	if (world_blames_switch(world) && world->culprit + world->leaf_size > kind_end)
		world->culprit = 0;
	culprit = &world->hosts[world->culprit];
	do
		world->rail = below(world, culprit->rails);
	while (!culprit->links[world->rail].is_cabled);
	world->fault_tick = 1 + below(world, world->ticks * 2 / 3);
	world->severity = chance(world);
	/* Nothing that a host counts can name a peer that says nothing. */
	world->tells_peers |= world->fault == FAULT_HUNG_NIC || world->fault == FAULT_DEAD_RANK;
	if (world->fault == FAULT_OLD_FIRMWARE)
		culprit->firmware = "28.36.1010";
	else if (world->fault == FAULT_SLOW_LINK)
		culprit->links[world->rail].gbits /= 2;
	else if (!world->is_uniform)
		add_distractions(world);
}

void world_start(struct world *world)
{
	const uint32_t count = world->host_count;
	const bool is_mixed = !world->is_uniform && count >= 8 && chance(world) < 0.6;
	const uint32_t kind_end = is_mixed ? count - MAX(4, count / 4) : count;

	world->hosts = xcalloc(count, sizeof(*world->hosts));
	world->tells_jobs = world->is_uniform || chance(world) < 0.6;
	world->tells_peers = world->is_uniform || chance(world) < 0.5;
	build_hosts(world, 0, kind_end, "MT_0000000838");
	if (is_mixed)
		build_hosts(world, kind_end, count, "MT_0000000223");
	if (world->fault)
		plant_fault(world, kind_end);
}

static bool is_at_fault(const struct world *world, uint32_t host, uint32_t rail)
{
	const bool is_whole_host =
		world->fault == FAULT_DEAD_HOST || world->fault == FAULT_STARVED_PROCESS;

	if (world->fault == FAULT_OUTAGE)
		return world->tick >= world->fault_tick;
	if (!world->fault || world->tick < world->fault_tick ||
	    (rail != world->rail && !is_whole_host))
		return false;
	return world_blames_switch(world)
		       ? host >= world->culprit && host < world->culprit + world->leaf_size
		       : host == world->culprit;
}

/* Lost packets show as gaps at the receiver, and as NAKs and timeouts at the sender. */
static void lose(struct world_link *from, struct world_link *to, double packets)
{
	to->expected[OUT_OF_SEQUENCE] += 8 * packets;
	from->expected[SEQUENCE_NAKS] += packets;
	from->expected[TIMEOUTS] += packets / 50;
}

/* The sender is stopped for longer than the receiver asked, since the switches' queues back up. */
static void hold_back(struct world_link *from, struct world_link *to, double share)
{
	to->expected[PAUSE_SENT_US] = MAX(to->expected[PAUSE_SENT_US], share * US_PER_TICK);
	from->expected[PAUSE_RECEIVED_US] =
		MAX(from->expected[PAUSE_RECEIVED_US], 1.5 * share * US_PER_TICK);
	to->expected[ECN_MARKS] += share * 1e6;
	from->expected[CNPS_HANDLED] += share * 1e6;
}

/* Returns the part of the flow's bytes that get through. */
static double cross_fault(struct world *world, struct world_link *from, struct world_link *to,
			  bool from_it, bool to_it, double packets)
{
	const double lost = MIN(packets, WORLD_TICK_S * (2 + 200 * world->severity));

	switch (world->fault) {
	case FAULT_LINK_DOWN:
	case FAULT_FLAPS:
	case FAULT_DEAD_SWITCH:
	case FAULT_DEAD_HOST:
	case FAULT_HUNG_NIC:
		/* Each QP retries until it gives up, and the job's watchdog then ends the rest. */
		if ((world->tick < world->fault_tick + 3 || world->fault == FAULT_FLAPS) &&
		    !(from_it && world->fault == FAULT_HUNG_NIC))
			from->expected[TIMEOUTS] +=
				7 * (4 + 124 * world->severity) / (from_it ? 4 : 1);
		return 0;
	case FAULT_DEAD_RANK:
	case FAULT_OUTAGE:
		if (to_it && world->tick - world->fault_tick < 2) {
			from->exact[TIMEOUTS] += world->tick == world->fault_tick ? 5 : 3;
			from->exact[RETRIES_EXCEEDED] += world->tick > world->fault_tick;
		}
		return 0;
	case FAULT_SLOW_RECEIVER:
		if (to_it)
			hold_back(from, to, 0.1 + 0.55 * world->severity);
		return 0.5;
	case FAULT_SLOW_LINK:
		if (to_it)
			from->expected[CNPS_HANDLED] += 3e4;
		return 0.5;
	case FAULT_DIRTY_CABLE:
		if (to_it) {
			to->expected[SYMBOL_ERRORS] += lost;
			lose(from, to, lost);
			/* The sender goes back, and sends a whole window again for each. */
			from->expected[SEQUENCE_NAKS] += 3 * lost;
		}
		return 0.9;
	case FAULT_LOSSY_SWITCH:
		lose(from, to, lost);
		return 0.9;
	case FAULT_STARVED_PROCESS:
		to->expected[OUT_OF_BUFFER] += to_it ? 5 * lost : 0;
		from->expected[RNR_NAKS] += to_it ? 20 * lost : 0;
		return 0.7;
	default:
		return 1;
	}
}

static void flow(struct world *world, uint32_t sender, uint32_t receiver, uint32_t rail)
{
	const struct world_host *host = &world->hosts[sender];
	struct world_link *from = &world->hosts[sender].links[rail],
			  *to = &world->hosts[receiver].links[rail];
	const bool from_it = is_at_fault(world, sender, rail),
		   to_it = is_at_fault(world, receiver, rail);
	double bytes =
		host->load * from->gbits * 1e9 / 8 * WORLD_TICK_S / (double)host->peers.count;

	if (!from->is_cabled)
		return;
	hold_back(from, to, host->congestion * to->temper / 2);
	if (!world->is_uniform)
		lose(from, to, bytes / PACKET_BYTES * host->congestion * 2e-6 * from->temper);
	if (from_it || to_it)
		bytes *= cross_fault(world, from, to, from_it, to_it, bytes / PACKET_BYTES);
	from->expected[TX_BYTES] += bytes;
	to->expected[RX_BYTES] += bytes;
}

/* Pause spreads from the receiver's switch to whoever else sends on that rail. */
static void spread_pause(struct world *world)
{
	for (uint32_t i = 0; i < world->host_count; i++) {
		struct world_link *link = &world->hosts[i].links[world->rail];

		if (link->expected[TX_BYTES] > 0 && i != world->culprit && chance(world) < 0.5)
			link->expected[PAUSE_RECEIVED_US] +=
				(0.1 + 0.8 * world->severity) * US_PER_TICK;
	}
}

static void change_links(struct world *world)
{
	for (uint32_t i = 0; i < world->host_count; i++) {
		struct world_link *link = &world->hosts[i].links[world->rail];

		if (!is_at_fault(world, i, world->rail))
			continue;
		if (world->fault == FAULT_RARE_CRC)
			link->exact[CRC_ERRORS] = (world->tick - world->fault_tick) % 2 == 0;
		for (uint32_t rail = 0; world->fault == FAULT_OUTAGE && rail < WORLD_RAILS_MAX;
		     rail++)
			world->hosts[i].links[rail].is_up = false;
		if (world->fault == FAULT_DEAD_HOST)
			world->hosts[i].answers = false;
		if (world->fault == FAULT_FLAPS)
			link->expected[LINK_DOWNED] =
				world->tick == world->fault_tick || chance(world) < 0.4;
		if (world->fault == FAULT_LINK_DOWN || world->fault == FAULT_DEAD_SWITCH) {
			link->expected[LINK_DOWNED] = link->is_up;
			link->is_up = false;
		}
	}
}

/* What any link has now and then, for no reason that another host could tell. */
static void add_strays(struct world *world, struct world_link *link)
{
	double *expected = link->expected;

	if (link->is_up && chance(world) < 0.01)
		expected[SYMBOL_ERRORS] += scale(world, 1, 3);
	if (expected[TX_BYTES] > 0 && chance(world) < 0.01)
		expected[TIMEOUTS] += scale(world, 1, 3);
	if (expected[RX_BYTES] > 0 && chance(world) < 0.01)
		expected[OUT_OF_BUFFER] += scale(world, 1, 6);
}

static void count(struct world *world, struct world_link *link)
{
	double *expected = link->expected;

	if (!world->is_uniform)
		add_strays(world, link);
	expected[PAUSE_FRAMES_SENT] = expected[PAUSE_SENT_US] / 40;
	expected[PAUSE_FRAMES_RECEIVED] = expected[PAUSE_RECEIVED_US] / 40;
	for (enum world_counter i = 0; i < WORLD_COUNTERS; i++) {
		double value = expected[i];

		if (value > 0 && i != LINK_DOWNED)
			value = value * (0.6 + 0.8 * chance(world)) + chance(world);
		if (i == PAUSE_SENT_US || i == PAUSE_RECEIVED_US)
			value = MIN(value, US_PER_TICK);
		link->delta[i] = (uint64_t)value + link->exact[i];
		link->exact[i] = 0;
		link->total[i] += link->delta[i];
		expected[i] = 0;
	}
}

bool world_step(struct world *world)
{
	if (++world->tick > world->ticks)
		return false;
	change_links(world);
	for (uint32_t i = 0; i < world->host_count; i++)
		vec_for_each(peer, &world->hosts[i].peers)
			for (uint32_t rail = 0; rail < world->hosts[i].rails; rail++)
				flow(world, i, *peer, rail);
	if (world->fault == FAULT_SLOW_RECEIVER && world->tick >= world->fault_tick)
		spread_pause(world);
	for (uint32_t i = 0; i < world->host_count; i++)
		for (uint32_t rail = 0; rail < world->hosts[i].rails; rail++)
			count(world, &world->hosts[i].links[rail]);
	return true;
}

void world_free(struct world *world)
{
	for (uint32_t i = 0; i < world->host_count; i++)
		vec_free(&world->hosts[i].peers);
	free(world->hosts);
}
