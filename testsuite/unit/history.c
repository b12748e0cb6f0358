// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Some histories give the very same readings as another with more events, or with another culprit,
 * so that no program could keep below the truth in both. Comments that begin "Left out" say which.
 */
#include "history.h"

#include <stdio.h>

#include "unit.h"

/* Few of each, so that numbers are often used again. */
#define DEVICES 2
#define DEVICE_NAMES 4
#define CNTNS 4
#define LQPNS 8
#define PIDS 4
#define FIRST_PID 100
#define HALF_RANGE (UINT64_C(1) << 31)

struct process {
	const struct thread *threads[2]; /* NULL while the pid is free */
	uint32_t job;
	bool pid_was_used;
};

/* A QP counter id. */
struct slot {
	struct subject *counter; /* that has it now, or NULL */
	bool wrapped;
	bool mixed; /* it has had several owners since it was last listed */

	/* As the counters were last listed. */
	struct listing {
		const struct subject *counter;
		unsigned int lqpns, pids; /* a bit for each; a pid's is cleared as it exits */
		bool in_top_half;
	} listed;
};

struct card {
	struct script_link *link;
	struct subject *subject;
	uint32_t name;
	enum binding binding;
	/*
	 * Left out: a dip on a link whose default set is also reset. The two falls pass for one
	 * reset, and the return for new events.
	 */
	bool dips;
	bool has_base;	  /* the driver's totals have been read whole */
	bool has_counted; /* the driver, since its totals were last read at all */
	bool is_doubtful; /* one of them has fallen in a way that may have passed for a dip */
	bool burst_unread, burst_unlisted, netdev_change_unread;
	uint64_t unread[NAME_COUNT]; /* events since the value was last read whole */
	uint64_t wiped[NAME_COUNT];  /* what a reset has just taken from it */
	struct values standby;	     /* the counters of the bond's other netdev */
	int64_t steady_ns;
	int64_t timeout_ns; /* when the next ACK timeout is due */
	struct slot slots[CNTNS];
	bool qp_listed[LQPNS];
};

struct world {
	struct history history;
	uint64_t seed;
	bool is_calm;
	size_t tick;
	uint32_t jobs;
	struct card cards[DEVICES];
	struct process processes[PIDS];
};

static uint32_t below(struct world *world, uint64_t limit)
{
	return (uint32_t)(draw(&world->seed) % limit);
}

static bool one_in(struct world *world, uint64_t odds)
{
	return below(world, odds) == 0;
}

static void count_incident(struct world *world, enum incident incident, bool occurred)
{
	world->history.incidents[incident] += occurred;
}

static struct subject *add_subject(struct world *world, enum grouping by, uint32_t dev, uint32_t id)
{
	struct subject *subject = xcalloc(1, sizeof(*subject));

	subject->by = by;
	subject->dev = dev;
	subject->id = id;
	vec_push(&world->history.truth.subjects, subject);
	return subject;
}

static unsigned int pid_bit(const struct thread *thread)
{
	return 1U << (thread->owner.pid - FIRST_PID);
}

static struct subject *owner_of(struct world *world, const struct card *card,
				const struct script_qp *qp)
{
	const struct owner *owner = &qp->thread->owner;
	const uint32_t job = world->processes[owner->pid - FIRST_PID].job;
	struct subject *subject;

	vec_for_each(each, &world->history.truth.subjects)
		if ((*each)->start == owner->start && (*each)->job == job &&
		    (*each)->dev == card->subject->dev)
			return *each;
	subject = add_subject(world, BY_PROCESS, card->subject->dev, owner->pid);
	subject->start = owner->start;
	subject->job = job;
	return subject;
}

static struct listing listing_of(const struct card *card, uint32_t cntn)
{
	const struct script_counter *counter = script_counter(card->link, cntn);
	struct listing listing = { card->slots[cntn].counter };

	vec_for_each(qp, &card->link->qps) {
		listing.lqpns |= qp->cntn == cntn ? 1U << qp->lqpn : 0;
		listing.pids |= qp->cntn == cntn ? pid_bit(qp->thread) : 0;
	}
	for (enum name name = 0; counter && name < CNP_SENT; name++)
		listing.in_top_half |= counter->values.value[name] >= HALF_RANGE;
	return listing;
}

static bool is_shared(const struct card *card, uint32_t cntn)
{
	return __builtin_popcount(listing_of(card, cntn).pids) > 1;
}

static enum part_id part_of(enum name name)
{
	return name <= CNP_SENT ? PART_DRIVER : name <= SYMBOL_ERRORS ? PART_PORT : PART_NETDEV;
}

static bool has_name(const struct card *card, enum name name)
{
	const struct schema *netdev = card->link->netdev.schema;

	return name < DISCARDS || schema_find(netdev, counter_names[name]) < netdev->count;
}

static void record(const struct world *world, struct card *card, enum name name, uint64_t events)
{
	card->subject->events[world->tick][name] += events;
	card->unread[name] += events;
	card->has_counted |= name <= CNP_SENT;
}

/*
 * Bursts make 32-bit parts wrap. Left out: growth by half of the range or more between two
 * readings, which a wrap turns into a fall or hides.
 */
static uint64_t some_events(struct world *world, struct card *card, bool may_burst)
{
	if (!may_burst || card->burst_unread || card->burst_unlisted || !one_in(world, 4))
		return 1 + below(world, one_in(world, 4) ? 10000 : 10);
	card->burst_unread = card->burst_unlisted = world->tick > 0;
	return HALF_RANGE / 2 + below(world, HALF_RANGE / 2 - (1 << 24));
}

/* Any name below `end`, but for the timeouts, which keep their own pace. */
static enum name some_name(struct world *world, enum name end)
{
	const enum name name = below(world, end - 1);

	return name < TIMEOUTS ? name : name + 1;
}

/* Left out: a reset from the top half of the range, which passes for a wrap. */
static void count_on_link(struct world *world, struct card *card)
{
	const enum name name = some_name(world, NAME_COUNT);
	uint64_t events, before, after;

	if (name == RECEIVED_DATA || !has_name(card, name) ||
	    (world->is_calm && name != WRITE_REQUESTS))
		return;
	events = some_events(world, card, name == WRITE_REQUESTS && card->dips);
	before = *script_value(card->link, counter_names[name]);
	script_add(card->link, counter_names[name], events);
	after = *script_value(card->link, counter_names[name]);
	record(world, card, name, events);
	card->is_doubtful |= after < before;
	count_incident(world, SET_WRAPPED, after < before);
	count_incident(world, VALUE_SATURATED, name == SYMBOL_ERRORS && after < before + events);
}

static void add_to_qp(struct world *world, struct card *card, const struct script_qp *qp,
		      enum name name, uint64_t events)
{
	const struct script_counter *counter = script_counter(card->link, qp->cntn);

	if (counter) {
		const bool wraps = counter->values.value[name] + events > UINT32_MAX;

		card->slots[qp->cntn].counter->events[world->tick][name] += events;
		card->slots[qp->cntn].wrapped |= wraps;
		count_incident(world, COUNTER_WRAPPED, wraps);
		if (counter->binding != BIND_AUTO_TYPE && !is_shared(card, qp->cntn))
			owner_of(world, card, qp)->events[world->tick][name] += events;
	} else {
		card->is_doubtful |= card->link->default_set.value[name] + events > UINT32_MAX;
	}
	script_qp_add(card->link, qp->lqpn, counter_names[name], events);
	record(world, card, name, events);
}

static void count_on_qp(struct world *world, struct card *card)
{
	const struct script_qp *qp = script_qp(card->link, below(world, LQPNS));
	const enum name name = some_name(world, CNP_SENT);

	if (qp && (!world->is_calm || name == WRITE_REQUESTS))
		add_to_qp(world, card, qp, name,
			  some_events(world, card,
				      script_counter(card->link, qp->cntn) &&
					      name == WRITE_REQUESTS));
}

static void time_out(struct world *world, struct card *card)
{
	for (; card->timeout_ns <= world->history.script->time_ns; card->timeout_ns += TIMEOUT_NS)
		if (card->link->qps.count)
			add_to_qp(world, card, card->link->qps.at, TIMEOUTS, 1);
}

/* The counter that a new QP of the thread gets: one that exists, or else the first free id. */
static uint32_t choose_cntn(struct world *world, const struct card *card,
			    const struct thread *thread)
{
	uint32_t cntn = 0;

	vec_for_each(counter, &card->link->counters)
		if (card->binding == BIND_AUTO_TYPE ||
		    (card->binding == BIND_AUTO_PID ? counter->tid == thread->tid
						    : one_in(world, 4)))
			return counter->id;
	/*
	 * Left out: a process gets the id of its own counter again before the next reading, when
	 * that stood in the top half of the range. The fresh start passes for a wrap.
	 */
	while (cntn < CNTNS &&
	       (card->slots[cntn].counter ||
		(card->slots[cntn].listed.in_top_half && card->slots[cntn].listed.pids)))
		cntn++;
	return cntn;
}

static void create_qp(struct world *world, struct card *card)
{
	const struct thread *thread = world->processes[below(world, PIDS)].threads[below(world, 2)];
	uint32_t lqpn = 0, cntn;
	struct slot *slot;

	while (script_qp(card->link, lqpn))
		lqpn++;
	if (!thread || lqpn == LQPNS)
		return;
	count_incident(world, LQPN_REUSED, card->qp_listed[lqpn]);
	card->qp_listed[lqpn] = false;
	cntn = choose_cntn(world, card, thread);
	if (cntn == CNTNS || one_in(world, 12)) {
		script_create_qp(card->link, lqpn, thread);
		return;
	}
	slot = &card->slots[cntn];
	if (!slot->counter) {
		*slot = (struct slot){ add_subject(world, BY_COUNTER, card->subject->dev, cntn),
				       .listed = slot->listed };
		count_incident(world, CNTN_REUSED, slot->listed.counter);
	}
	script_bind(card->link, lqpn, thread, cntn, card->binding);
	slot->mixed |= is_shared(card, cntn);
	count_incident(world, PROCESS_JOINED, is_shared(card, cntn));
}

/*
 * Left out: a QP that shares a counter with another process's, and has come and gone between two
 * readings. Its events pass for the other's.
 */
static bool may_destroy(const struct card *card, const struct script_qp *qp)
{
	return qp->cntn >= CNTNS || card->qp_listed[qp->lqpn] || !card->slots[qp->cntn].mixed;
}

static void destroy_qp(struct world *world, struct card *card, struct script_qp qp)
{
	if (qp.cntn < CNTNS) {
		count_incident(world, PROCESS_LEFT, is_shared(card, qp.cntn));
		card->is_doubtful |= card->slots[qp.cntn].wrapped;
		/* No reading shows that the QP, or perhaps its counter, ever was. */
		owner_of(world, card, &qp)->hidden[world->tick] |= !card->qp_listed[qp.lqpn];
	}
	script_destroy_qp(card->link, qp.lqpn);
	if (qp.cntn < CNTNS && !script_counter(card->link, qp.cntn))
		card->slots[qp.cntn].counter = NULL;
}

static void destroy_some_qp(struct world *world, struct card *card)
{
	const struct script_qp *qp = script_qp(card->link, below(world, LQPNS));

	if (qp && may_destroy(card, qp))
		destroy_qp(world, card, *qp);
}

static bool all_qps_listed(const struct world *world, uint32_t pid)
{
	for (const struct card *card = world->cards; card < world->cards + DEVICES; card++)
		vec_for_each(qp, &card->link->qps)
			if (qp->thread->owner.pid == pid && qp->cntn < CNTNS &&
			    !card->qp_listed[qp->lqpn])
				return false;
	return true;
}

static void end_process(struct world *world, struct process *process)
{
	const struct thread *main_thread = process->threads[0];

	for (struct card *card = world->cards; card < world->cards + DEVICES; card++) {
		for (uint32_t lqpn = 0; lqpn < LQPNS; lqpn++) {
			const struct script_qp *qp = script_qp(card->link, lqpn);

			if (qp && qp->thread->owner.pid == main_thread->owner.pid)
				destroy_qp(world, card, *qp);
		}
		for (uint32_t cntn = 0; cntn < CNTNS; cntn++)
			card->slots[cntn].listed.pids &= ~pid_bit(main_thread);
	}
	*process = (struct process){ .pid_was_used = true };
}

/* Left out: a move before a QP's first listing, whose earlier events pass for the new job's. */
static void change_process(struct world *world)
{
	const uint32_t pid = FIRST_PID + below(world, PIDS);
	struct process *process = &world->processes[pid - FIRST_PID];
	struct script *script = world->history.script;

	if (!process->threads[0]) {
		process->threads[0] = script_spawn(script, pid, "python");
		process->threads[1] = script_thread(script, process->threads[0], pid + PIDS);
		process->job = one_in(world, 2) ? ++world->jobs : 0;
		count_incident(world, PID_REUSED, process->pid_was_used);
	} else if (!all_qps_listed(world, pid) || !one_in(world, 3)) {
		return;
	} else if (one_in(world, 4)) {
		process->job = ++world->jobs;
		count_incident(world, PROCESS_MOVED, true);
	} else {
		end_process(world, process);
	}
	if (process->job)
		script_move(script, process->threads[0], process->job);
}

static void give_name(const struct world *world, struct card *card, uint32_t name)
{
	char text[DEVICE_NAME_SIZE];

	snprintf(text, sizeof(text), "mlx5_%u", name);
	script_rename(card->link, text);
	card->name = name;
	card->subject->restarted[world->tick] = true;
}

/* Devices that are there from the start have a past, which no view may report as growth. */
static void plug(struct world *world, struct card *card, uint32_t name)
{
	struct script_link *link = script_plug(world->history.script, "");

	values_free(&card->standby);
	*card = (struct card){ link,
			       add_subject(world, BY_LINK, link->link.dev, 0),
			       .binding = below(world, 3),
			       .dips = !one_in(world, 3),
			       .steady_ns = world->history.script->time_ns,
			       .timeout_ns = world->history.script->time_ns + TIMEOUT_NS };
	script_names(&link->default_set, FAMILY_UNKNOWN,
		     NAMES(counter_names[WRITE_REQUESTS], counter_names[OUT_OF_BUFFER],
			   counter_names[SEQUENCE_ERRORS], counter_names[TIMEOUTS],
			   counter_names[CNP_SENT]));
	give_name(world, card, name);
	values_reset(&card->standby, link->netdev.schema, VALUE_KNOWN);
	card->standby.value[0] = below(world, 1000000000);
	if (world->tick)
		return;
	link->default_set.value[WRITE_REQUESTS] = below(world, card->dips ? UINT32_MAX : 1000000);
	link->default_set.value[OUT_OF_BUFFER] = one_in(world, 2) ? below(world, 1000000) : 0;
	*script_value(link, "port_rcv_data") = below(world, 1000000000);
	*script_value(link, "symbol_error") = below(world, UINT16_MAX);
	*script_value(link, "rx_discards_phy") = below(world, 1000000000);
}

static void rename_device(struct world *world, struct card *card)
{
	const uint32_t name = below(world, DEVICE_NAMES), old = card->name;

	for (struct card *other = world->cards; other < world->cards + DEVICES; other++) {
		if (other != card && other->name == name) {
			give_name(world, other, old);
			count_incident(world, NAMES_SWAPPED, true);
		}
	}
	give_name(world, card, name);
	count_incident(world, DEVICE_RENAMED, name != old);
}

/* Left out: a change that is undone before the next reading, which hides what was between. */
static void change_netdev(struct world *world, struct card *card)
{
	struct script_link *link = card->link;
	const struct values active = link->netdev;

	if (card->netdev_change_unread)
		return;
	card->netdev_change_unread = card->subject->restarted[world->tick] = true;
	if (one_in(world, 2)) {
		script_names(&link->netdev, FAMILY_NETDEV,
			     NAMES(counter_names[DISCARDS],
				   counter_names[has_name(card, PAUSE_3) ? PAUSE_4 : PAUSE_3]));
		count_incident(world, NETDEV_NAMES_CHANGED, true);
		return;
	}
	link->netdev = card->standby;
	card->standby = active;
	link->state.netdev_index ^= 1U << 16;
	link->state.netdev[0] = link->state.netdev[0] == 'e' ? 'f' : 'e';
	count_incident(world, NETDEV_CHANGED, true);
}

static void change_device(struct world *world, struct card *card)
{
	struct script_link *link = card->link;

	if (link->presence == LINK_RENAMED_AWAY && one_in(world, 2)) {
		link->presence = LINK_PRESENT;
		give_name(world, card, card->name);
	} else if (one_in(world, 100)) {
		link->presence = LINK_RENAMED_AWAY;
		card->has_base = false;
		count_incident(world, DEVICE_RENAMED_AWAY, true);
	} else if (one_in(world, 80)) {
		link->presence = LINK_REMOVED;
		plug(world, card, card->name);
		count_incident(world, DEVICE_REPLUGGED, true);
	} else if (one_in(world, 30)) {
		rename_device(world, card);
	} else if (one_in(world, 30)) {
		change_netdev(world, card);
	}
}

static void toggle_oversized(struct world *world, struct card *card)
{
	vec_for_each(counter, &card->link->counters) {
		counter->oversized = counter->oversized ? one_in(world, 2) : one_in(world, 200);
		card->is_doubtful |= counter->oversized;
		count_incident(world, COUNTER_OVERSIZED, counter->oversized);
	}
}

/* Returns the set that was reset, which the next tick reads whole; PART_COUNT if none was. */
static enum part_id reset_a_set(struct world *world, struct card *card)
{
	const enum part_id id = part_of(some_name(world, NAME_COUNT));

	if (!one_in(world, 20) || card->link->presence != LINK_PRESENT ||
	    (id == PART_DRIVER && card->dips) || (id == PART_NETDEV && card->netdev_change_unread))
		return PART_COUNT;
	/*
	 * Left out: a reset that spares what freed counters held, if no reading ever listed one. A
	 * driver's counters are reset by registering the device again, which forgets those too.
	 */
	if (id == PART_DRIVER && card->link->freed.schema)
		return PART_COUNT;
	for (enum name name = 0; name < NAME_COUNT; name++) {
		if (part_of(name) != id || !has_name(card, name))
			continue;
		card->wiped[name] = *script_value(card->link, counter_names[name]);
		*script_value(card->link, counter_names[name]) = 0;
	}
	count_incident(world, SET_RESET, true);
	return id;
}

/*
 * Left out: a dip that other growth, or in a first reading the default set, makes up for in every
 * value. Its return passes for new events. So do events on a counter whose listing is stale, which
 * show late: here the query fails only after the listing.
 */
static bool dip_would_show(const struct card *card)
{
	const struct script_link *link = card->link;
	bool falls = false, below_listed = false, moves = !link->last_totals.schema;

	for (enum name name = 0; name <= CNP_SENT; name++) {
		uint64_t missing = 0, listed = 0, rest = link->default_set.value[name];

		vec_for_each(counter, &link->counters) {
			missing += counter->failing ? counter->values.value[name] : 0;
			*(counter->oversized ? &rest : &listed) += counter->values.value[name];
		}
		rest += link->freed.schema ? link->freed.value[name] : 0;
		falls |= missing > card->unread[name] && missing - card->unread[name] < HALF_RANGE;
		below_listed |= missing > rest;
		moves = moves || link->last_totals.value[name] != rest + listed - missing;
	}
	/* Totals that stand still come without a new listing. */
	return (moves || !card->has_counted) &&
	       (below_listed || (falls && card->has_base && !card->is_doubtful));
}

static void end_dip(struct card *card)
{
	vec_for_each(counter, &card->link->counters)
		counter->failing = false;
}

static bool start_dip(struct world *world, struct card *card)
{
	vec_for_each(counter, &card->link->counters) {
		counter->failing = !counter->oversized && one_in(world, 2);
		memcpy(counter->last_good.value, counter->values.value,
		       values_count(&counter->values) * sizeof(uint64_t));
	}
	if (dip_would_show(card))
		return true;
	end_dip(card);
	return false;
}

static void choose_outcomes(struct world *world, struct card *card, enum part_id spared)
{
	const enum part_id first_late = one_in(world, 30) ? below(world, PART_COUNT) : PART_COUNT;
	struct script_link *link = card->link;

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		link->outcome[id] = id == spared	? PART_READ
				    : id >= first_late	? PART_LATE
				    : one_in(world, 30) ? PART_FAILED
				    : one_in(world, 15) ? PART_DEFERRED
							: PART_READ;
		count_incident(world, READ_FAILED, link->outcome[id] == PART_FAILED);
		count_incident(world, READ_LATE, link->outcome[id] == PART_LATE);
		count_incident(world, READ_DEFERRED, link->outcome[id] == PART_DEFERRED);
	}
	link->delay_ns = one_in(world, 10) ? below(world, 900) * NS_PER_MS : 0;
	count_incident(world, READ_SLOW, link->delay_ns);
}

/* A slow device takes its values just before it answers. */
static void count_steadily(const struct world *world, struct card *card)
{
	const int64_t read_ns = world->history.script->time_ns + card->link->delay_ns;
	const uint64_t events = (uint64_t)((read_ns - card->steady_ns) * STEADY_RATE / NS_PER_S);

	script_add(card->link, counter_names[RECEIVED_DATA], events);
	record(world, card, RECEIVED_DATA, events);
	card->steady_ns = read_ns;
}

/* A reset shows only if some value ends up below its last reading. */
static void judge_reset(const struct world *world, struct card *card)
{
	bool shows = false;

	for (enum name name = 0; name < NAME_COUNT; name++)
		shows |= card->wiped[name] > card->unread[name];
	card->subject->hidden[world->tick] |= !shows;
	memset(card->wiped, 0, sizeof(card->wiped));
}

static void remember_listing(struct world *world, struct card *card)
{
	for (uint32_t cntn = 0; cntn < CNTNS; cntn++) {
		const struct script_counter *counter = script_counter(card->link, cntn);
		const struct listing now = listing_of(card, cntn);
		struct slot *slot = &card->slots[cntn];
		/* With an old QP number and an old owner, a new counter passes for the old one. */
		const bool mistaken = now.counter != slot->listed.counter &&
				      (now.lqpns & slot->listed.lqpns) &&
				      (now.pids & slot->listed.pids);

		if (counter && counter->oversized) {
			slot->listed = (struct listing){ 0 };
			continue;
		}
		vec_for_each(qp, &card->link->qps) {
			if (qp->cntn != cntn)
				continue;
			card->qp_listed[qp->lqpn] = true;
			slot->counter->hidden[world->tick] |= mistaken;
			owner_of(world, card, qp)->hidden[world->tick] |= mistaken;
		}
		slot->listed = now;
		slot->mixed = is_shared(card, cntn);
	}
	card->burst_unlisted = false;
}

static void miss_a_value(struct world *world, struct values *values)
{
	values->state = xcalloc(values->schema->count, sizeof(*values->state));
	values->state[below(world, values->schema->count)] =
		one_in(world, 2) ? VALUE_DEFERRED : VALUE_UNKNOWN;
	count_incident(world, VALUE_MISSED, true);
}

/* Keeps track of what the reading has shown. */
static void remember_reading(struct world *world, struct card *card, const struct part *parts,
			     bool dipped)
{
	const bool has_totals = parts[PART_DRIVER].state == PART_READ && !dipped;

	card->subject->present[world->tick] = true;
	card->subject->name[world->tick] = card->name;
	vec_for_each(qp, &card->link->qps) {
		owner_of(world, card, qp)->present[world->tick] = true;
		if (qp->cntn < CNTNS)
			card->slots[qp->cntn].counter->present[world->tick] = true;
	}
	if (parts[PART_COUNTERS].state == PART_READ)
		remember_listing(world, card);
	for (enum name name = 0; name < NAME_COUNT; name++) {
		const struct values *values = &parts[part_of(name)].values;

		if (name <= CNP_SENT ? has_totals : values->schema && !values->state)
			card->unread[name] = 0;
	}
	card->has_base |= has_totals;
	card->has_counted &= parts[PART_DRIVER].state != PART_READ;
	card->burst_unread &= !has_totals;
	card->netdev_change_unread &= parts[PART_NETDEV].state != PART_READ;
	count_incident(world, TOTAL_DIPPED, dipped && parts[PART_DRIVER].state == PART_READ);
}

static void work(struct world *world, struct card *card, size_t steps)
{
	while (steps--) {
		const uint32_t choice = below(world, 20);

		if (choice < 10)
			count_on_qp(world, card);
		else if (choice < 15)
			count_on_link(world, card);
		else if (choice < 17)
			create_qp(world, card);
		else if (choice < 19)
			destroy_some_qp(world, card);
		else
			change_process(world);
	}
}

static void make_tick(struct world *world)
{
	enum part_id reset[DEVICES];
	bool dipped[DEVICES];
	struct tick *tick;

	for (struct card *card = world->cards; card < world->cards + DEVICES; card++) {
		change_device(world, card);
		work(world, card, !world->tick ? 60 : one_in(world, 8) ? 0 : below(world, 20));
		time_out(world, card);
	}
	for (size_t i = 0; i < DEVICES; i++) {
		struct card *card = &world->cards[i];

		toggle_oversized(world, card);
		reset[i] = reset_a_set(world, card);
		if (reset[i] != PART_COUNT)
			count_on_link(world, card);
		choose_outcomes(world, card, reset[i]);
		count_steadily(world, card);
		if (reset[i] != PART_COUNT)
			judge_reset(world, card);
		dipped[i] = card->dips && one_in(world, 4) && start_dip(world, card);
	}
	tick = script_tick(world->history.script);
	for (size_t i = 0; i < DEVICES; i++) {
		end_dip(&world->cards[i]);
		vec_for_each(reading, &tick->readings) {
			struct part *parts = reading->links.at->part;

			if (reading->links.at->link.dev != world->cards[i].subject->dev ||
			    reading->renamed_away)
				continue;
			if (parts[PART_PORT].ended_ns && reset[i] != PART_PORT && one_in(world, 10))
				miss_a_value(world, &parts[PART_PORT].values);
			remember_reading(world, &world->cards[i], parts, dipped[i]);
		}
	}
}

static struct history make(uint64_t seed, bool is_calm)
{
	struct world world = { { script_new(), { seed } }, seed << 32, is_calm };

	for (uint32_t i = 0; i < DEVICES; i++)
		plug(&world, &world.cards[i], i);
	for (size_t i = 0; i < PIDS; i++)
		change_process(&world);
	for (; world.tick < TICKS; world.tick++)
		make_tick(&world);
	for (size_t i = 0; i < DEVICES; i++)
		values_free(&world.cards[i].standby);
	return world.history;
}

struct history history_make(uint64_t seed)
{
	return make(seed, false);
}

struct history history_make_calm(uint64_t seed)
{
	return make(seed, true);
}

void history_free(struct history *history)
{
	script_free(history->script);
	vec_for_each(subject, &history->truth.subjects)
		free(*subject);
	vec_free(&history->truth.subjects);
}
