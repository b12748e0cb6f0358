// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes evidence of what Prometheus has summed. Each host's engine gets a window for each time at
 * which something is known to have happened, and a link's counters with the last that has the link.
 */
#include <sys/param.h>

#include "fact_text.h"
#include "prometheus.h"

/* Of those at one time, in the order in which the engine is to see them. */
enum event_kind {
	EVENT_NONE, /* ends a window, so that the next is only one step long */
	EVENT_START,
	EVENT_FALL,
	EVENT_DROP,
	EVENT_END,
	EVENT_GONE,
};

struct event {
	int64_t time_ns;
	enum event_kind kind;
	struct scraped_link *link;
	const struct fall *fall;
};

struct timeline {
	struct fleet_host *host;
	int64_t step_ns;
	bool hides_links;
	bool is_blind; /* the server has no counter that is judged, of any host */
	VEC(struct scraped_link *) links; /* of all of the host's exporters */
	VEC(struct event) events;
};

/* Whether two lists of series are of one port: in two namespaces, or under two names. */
static bool is_same_port(const struct scraped_link *a, const struct scraped_link *b)
{
	const struct value address = a->facts[FACT_PCI_ADDRESS];

	return a->link.port == b->link.port &&
	       (strcmp(a->link.name, b->link.name) == 0 ||
		(value_is_known(address) && !value_compare(address, b->facts[FACT_PCI_ADDRESS]) &&
		 (a->first_ns > b->first_ns ? a->last_ns > b->last_ns : a->last_ns < b->last_ns)));
}

static void add_event(struct timeline *timeline, struct event event)
{
	event.time_ns = MAX(event.time_ns, event.link->first_ns);
	if (event.kind != EVENT_START && event.kind != EVENT_END &&
	    event.time_ns - timeline->step_ns > event.link->first_ns)
		vec_push(&timeline->events, (struct event){ event.time_ns - timeline->step_ns });
	vec_push(&timeline->events, event);
}

static void add_events(struct timeline *timeline, struct scraped_link *link)
{
	const int64_t step_ns = timeline->step_ns;
	bool is_alone = true, is_last = true;

	vec_for_each(each, &timeline->links) {
		const struct scraped_link *other = *each;

		if (other == link || !is_same_port(link, other))
			continue;
		is_alone = false;
		is_last &= other->last_ns <= link->last_ns;
		/* A link goes down when it changes its network namespace. */
		if (llabs(link->drop_ns - other->first_ns) <= 2 * step_ns ||
		    llabs(link->drop_ns - other->last_ns) <= 2 * step_ns)
			link->drops = 0;
	}
	add_event(timeline, (struct event){ link->first_ns, EVENT_START, link });
	vec_for_each(fall, &link->falls)
		add_event(timeline, (struct event){ fall->time_ns, EVENT_FALL, link, fall });
	if (link->drops)
		add_event(timeline,
			  (struct event){ MIN(link->drop_ns, link->last_ns), EVENT_DROP, link });
	add_event(timeline, (struct event){ link->last_ns, EVENT_END, link });
	if (is_alone && link->vanished_ns && link->vanished_ns < link->last_ns)
		add_event(timeline, (struct event){ link->vanished_ns, EVENT_GONE, link });
	if (is_last && (link->vanished_ns > link->last_ns ||
			timeline->host->last_ns - link->last_ns > 2 * step_ns))
		add_event(timeline, (struct event){ link->last_ns + step_ns, EVENT_GONE, link });
}

static int event_order(const void *a, const void *b)
{
	const struct event *left = a, *right = b;

	if (left->time_ns != right->time_ns)
		return COMPARE(left->time_ns, right->time_ns);
	if (left->kind != right->kind)
		return COMPARE(left->kind, right->kind);
	return left->link ? COMPARE(left->link->last_ns, right->link->last_ns) : 0;
}

static void add_counters(struct evidence *evidence, struct scraped_link *link, int64_t length_ns)
{
	static const struct stat_error unread = { EIO, "its exporter could not read all of it" };
	const double packets = MAX(link->traffic[ROLE_RX_PACKETS], link->traffic[ROLE_TX_PACKETS]);

	vec_copy(&evidence->counters, &link->counters);
	vec_for_each(growth, &evidence->counters)
		growth->span_ns = link->last_ns - link->first_ns;
	subtract_flushes(evidence);
	/* The engine divides the bytes by the window's length again. */
	evidence->rx_bytes = (uint64_t)MIN(
		MAX(link->traffic[ROLE_RX_BYTES], 0) * ns_to_seconds(length_ns), 1e18);
	evidence->tx_bytes = (uint64_t)MIN(
		MAX(link->traffic[ROLE_TX_BYTES], 0) * ns_to_seconds(length_ns), 1e18);
	evidence->has_bytes = link->traffic[ROLE_RX_BYTES] >= 0;
	evidence->packet_rate = packets >= 0 ? real_value(packets, 0) : UNKNOWN_VALUE;
	if (link->is_unread)
		evidence->parts[PART_DRIVER] = (struct part_evidence){ PART_FAILED, &unread };
}

static struct evidence evidence_of(const struct event *event, int64_t length_ns)
{
	struct scraped_link *link = event->link;
	struct evidence evidence = { &link->link };

	if (event->kind == EVENT_START || event->kind == EVENT_END)
		memcpy(evidence.facts, link->facts, sizeof(evidence.facts));
	if (event->kind == EVENT_START) {
		if (link->drops || link->falls.count)
			evidence.facts[FACT_STATE] = number_value(PORT_STATE_ACTIVE);
		vec_for_each(fall, &link->falls)
			evidence.facts[fall->fact] = fall->high;
	} else if (event->kind == EVENT_FALL) {
		evidence.facts[event->fall->fact] = event->fall->low;
	} else if (event->kind == EVENT_DROP) {
		evidence.facts[FACT_STATE] = link->facts[FACT_STATE];
		evidence.drops =
			link->drops - (link->facts[FACT_STATE].number != PORT_STATE_ACTIVE);
	} else if (event->kind == EVENT_END) {
		add_counters(&evidence, link, length_ns);
	} else {
		evidence.presence = LINK_REMOVED;
	}
	return evidence;
}

/* The engine knows a link by its name, so a port that was renamed goes by its last throughout. */
static void name_links(struct timeline *timeline)
{
	vec_for_each(link, &timeline->links) {
		(*link)->facts[FACT_ADDRESSES] = fact_from_text(
			FACT_ADDRESSES, (*link)->addresses ? (*link)->addresses : "");
		vec_for_each(other, &timeline->links)
			if ((*other)->last_ns > (*link)->last_ns && is_same_port(*link, *other))
				memcpy((*link)->link.name, (*other)->link.name,
				       sizeof((*link)->link.name));
	}
}

static void play(struct timeline *timeline)
{
	struct engine *engine = &timeline->host->engine;
	struct window window = { 0 };

	name_links(timeline);
	vec_for_each(link, &timeline->links)
		add_events(timeline, *link);
	vec_sort(&timeline->events, event_order);
	vec_for_each(event, &timeline->events) {
		window.to_ns = event->time_ns;
		window.length_ns = engine->links.count ? window.to_ns - engine->to_ns : 0;
		window.hides_links = timeline->hides_links;
		if (event->link) {
			vec_push(&window.links, evidence_of(event, window.length_ns));
			vec_last(&window.links)->is_blind = timeline->is_blind;
		}
		if (event < vec_last(&timeline->events) && event[1].time_ns == event->time_ns)
			continue;
		engine_add(engine, &window);
		window_free(&window);
	}
}

void add_evidence(struct prom_session *session)
{
	struct fleet *fleet = session->fleet;
	struct timeline *timelines = xcalloc(fleet->hosts.count + 1, sizeof(*timelines));

	vec_for_each(instance, &session->instances) {
		struct timeline *timeline;

		if (!instance->host)
			continue;
		timeline = &timelines[name_table_add(&fleet->host_names, instance->host->name)];
		timeline->hides_links |= instance->hides_links;
		vec_for_each(link, &instance->links)
			vec_push(&timeline->links, *link);
	}
	for (size_t i = 0; i < fleet->hosts.count; i++) {
		timelines[i].host = fleet->hosts.at[i];
		timelines[i].step_ns = fleet->step_ns;
		timelines[i].is_blind = !fleet->signals;
		play(&timelines[i]);
		vec_free(&timelines[i].links);
		vec_free(&timelines[i].events);
	}
	free(timelines);
}
