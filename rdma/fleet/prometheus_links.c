// SPDX-License-Identifier: GPL-2.0-or-later
/* What Prometheus has of each link. */
#include <sys/param.h>

#include "model/objects.h"
#include "prometheus.h"

#define OF(metric) "rdma_" metric "{device!=\"\"$M}"
#define LAST(metric) "last_over_time(" OF(metric) "[$R])"
#define STATE OF("port_state_id")
#define SEEN "timestamp(count by($L)(count_over_time(" STATE "[$W] $O)))$S"
/* A step is compared with the last sample before it, so that a gap in the scrapes hides nothing. */
#define DROPPED "((" STATE " $O != 4) and last_over_time(" STATE "[1h] $P) == 4)"
#define GREW "($C $O - last_over_time($C[1h] $P) > 0)"
/*
 * rate() would take the fall at an exporter's restart for a reset to 0, and all that is left for
 * growth. With delta() that window counts for too little, and those beside it are right.
 */
#define WORST "label_replace(max_over_time(delta($C[$W] $O)$S),$N)"
#define PEERS "count by($L,peer)(" LAST("process_peer_info") ")"
#define DOWNGRADED(what) "(" LAST("pcie_link_" what) " < bool " LAST("pcie_link_max_" what) ")"

#define SPEED_MAX 1e17
#define LONG_WINDOW_MINUTES 5

static struct fleet_host *host_of(struct prom_session *session, const struct series *series)
{
	return session_instance(session, series)->host;
}

static bool is_of_device(const struct fleet_link *link, const struct series *series)
{
	return strcmp(link->ifname, text_of(series->labels, "device")) == 0 &&
	       strcmp(link->netns, text_of(series->labels, "netns")) == 0;
}

/* A series of a whole device is its first link's. NULL if there is no such link. */
static struct fleet_link *link_of(struct prom_session *session, const struct series *series)
{
	struct fleet_host *host = host_of(session, series);
	const char *port = text_of(series->labels, "port");
	struct fleet_link *first = NULL;

	if (host && port[0])
		return fleet_link(session->fleet, host, text_of(series->labels, "netns"),
				  text_of(series->labels, "device"),
				  (uint32_t)strtoul(port, NULL, 10));
	if (host)
		vec_for_each(link, &host->links)
			if (is_of_device(*link, series) && (!first || (*link)->port < first->port))
				first = *link;
	return first;
}

static void add_first(struct prom_session *session, struct fleet_link *link,
		      const struct series *series)
{
	const int64_t first_ns =
		session_time(session, series) - session->promql.grid.step_ms * NS_PER_MS;

	link->first_ns = link->first_ns ? MIN(link->first_ns, first_ns) : first_ns;
}

static void add_last(struct prom_session *session, struct fleet_link *link,
		     const struct series *series)
{
	link->last_ns = MAX(link->last_ns, session_time(session, series));
}

static void add_state(struct prom_session *session, struct fleet_link *link,
		      const struct series *series)
{
	/* Of the exporters that a host has had, the last one knows. */
	if (session_instance(session, series)->seen.last_ns < link->last_ns)
		return;
	link->has_state = true;
	link->is_active = series->value == PORT_STATE_ACTIVE;
}

static void add_speed(struct prom_session *session, struct fleet_link *link,
		      const struct series *series)
{
	const uint64_t speed = (uint64_t)MIN(MAX(series->value, 0), SPEED_MAX) * 8;

	(void)session;
	link->speed = link->speed ? MIN(link->speed, speed) : speed;
}

static void add_unread(struct prom_session *session, struct fleet_link *link,
		       const struct series *series)
{
	(void)session;
	(void)series;
	link->is_unread = true;
}

static void add_port(struct prom_session *session, struct fleet_link *link,
		     const struct series *series)
{
	link->link_layer = fleet_text(session->fleet, text_of(series->labels, "link_layer"));
	link->is_vf = strcmp(text_of(series->labels, "is_vf"), "true") == 0;
	link->is_auxiliary = text_of(series->labels, "is_representor")[0] ||
			     text_of(series->labels, "is_management")[0];
}

static void add_device(struct prom_session *session, struct fleet_link *first,
		       const struct series *series)
{
	const struct fleet_host *host = host_of(session, series);

	(void)first;
	vec_for_each(link, &host->links) {
		if (!is_of_device(*link, series))
			continue;
		(*link)->board = fleet_text(session->fleet, text_of(series->labels, "board_id"));
		(*link)->firmware =
			fleet_text(session->fleet, text_of(series->labels, "firmware_version"));
	}
}

static void add_pcie(struct prom_session *session, struct fleet_link *link,
		     const struct series *series)
{
	(void)session;
	link->has_pcie = true;
	link->pcie_is_downgraded = series->value > 0;
}

static void add_address(struct prom_session *session, struct fleet_link *link,
			const struct series *series)
{
	fleet_add_own_address(session->fleet, host_of(session, series), link,
			      text_of(series->labels, "address"));
}

/* Releases before 0.2.0 know only Slurm's. */
static void add_job(struct prom_session *session, struct fleet_link *link,
		    const struct series *series)
{
	const char *job = text_of(series->labels, "job_id");

	fleet_add_job(session->fleet, link, job[0] ? job : text_of(series->labels, "slurm_job_id"));
}

static void keep_first_time(struct fleet_level *level, int64_t first_ns)
{
	level->first_ns = level->first_ns ? MIN(level->first_ns, first_ns) : first_ns;
}

static void add_drops(struct prom_session *session, struct fleet_link *link,
		      const struct series *series)
{
	(void)session;
	link->drops.value += series->value;
}

static void add_first_drop(struct prom_session *session, struct fleet_link *link,
			   const struct series *series)
{
	keep_first_time(&link->drops, session_time(session, series));
}

static void add_level(struct prom_session *session, struct fleet_link *link,
		      const struct series *series)
{
	const enum fleet_signal signal = session->promql.signal;
	struct fleet_level *level = &link->level[signal];
	double value = series->value;

	if (signal >= SIGNAL_FIRST_RATE) {
		link->stretch_ns = session->promql.grid.window_ms * NS_PER_MS;
		value /= ns_to_seconds(link->stretch_ns);
	}
	link->known |= SIGNAL_BIT(signal);
	if (value > level->value) {
		level->value = value;
		level->counter = fleet_text(session->fleet, text_of(series->labels, "counter"));
	}
}

static void add_onset(struct prom_session *session, struct fleet_link *link,
		      const struct series *series)
{
	keep_first_time(&link->level[session->promql.signal], session_time(session, series));
}

static void add_peer(struct prom_session *session, struct fleet_link *link,
		     const struct series *series)
{
	fleet_add_peer(session->fleet, link, text_of(series->labels, "peer"),
		       session->promql.of_peers ? MIN(series->value, UINT32_MAX) : 0);
}

static void add_users(struct prom_session *session, const struct series *series)
{
	fleet_address(session->fleet, text_of(series->labels, "peer"))->users =
		(uint32_t)MIN(MAX(series->value, 0), UINT32_MAX);
}

struct link_question {
	const char *pattern;
	enum steps steps;
	void (*take)(struct prom_session *session, struct fleet_link *link,
		     const struct series *series);
};

/* clang-format off */
static const struct link_question of_links[] = {
	{ "min_over_time(" SEEN ")", STEPS_OF_PRESENCE, add_first },
	{ "max_over_time(" SEEN ")", STEPS_OF_PRESENCE, add_last },
	{ "min by($L)(" LAST("port_state_id") ")", STEPS_NONE, add_state },
	/* A link that is down reports some speed too. */
	{ "min by($L)(min_over_time((" OF("port_rate_bytes_per_second") " $O and " STATE " $O == 4)$S))",
	  STEPS_OF_PRESENCE, add_speed },
	{ "max by($L)(count_over_time(" DROPPED "$S))", STEPS_OF_SCRAPES, add_drops },
	{ "min by($L)(min_over_time(timestamp" DROPPED "$S))", STEPS_OF_SCRAPES, add_first_drop },
	{ "min by($L)(avg_over_time(" OF("scrape_link_success") "[$R] $O)) < 0.75 or "
	  "max by($L)(max_over_time(" OF("scrape_link_success") "[$W] $O)) == 0", STEPS_OF_PRESENCE, add_unread },
	{ "count by($L,link_layer,is_vf,is_representor,is_management)(" LAST("port_info") ")",
	  STEPS_NONE, add_port },
	{ "topk by($L)(1, max by($L,board_id,firmware_version)(count_over_time(" OF("device_info") "[$R])))",
	  STEPS_NONE, add_device },
	{ "max by($L)(" DOWNGRADED("lanes") " + " DOWNGRADED("transfers_per_second") ")", STEPS_NONE, add_pcie },
	{ "count by($L,address)(" LAST("port_address_info") ")", STEPS_NONE, add_address },
	{ "count by($L,job_id,slurm_job_id)(" LAST("process_counted_qps") ")", STEPS_NONE, add_job },
};

static const struct link_question of_events[] = {
	{ "max by($L,counter)($(label_replace(sum_over_time(" GREW "$S),$N)))", STEPS_OF_SCRAPES, add_level },
	{ "min by($L)($(label_replace(min_over_time(timestamp" GREW "$S),$N)))", STEPS_OF_SCRAPES, add_onset },
};

static const struct link_question of_rate = {
	"topk by($L)(1, max by($L,counter)($(" WORST ")))", STEPS_OF_RATES, add_level
};

static const struct link_question of_timeouts[] = {
	{ "min by($L)($(label_replace(min_over_time(timestamp(delta($C[$W] $O) >= 10)$S),$N)))",
	  STEPS_OF_RATES, add_onset },
	/* Only the peers of links that time out matter, which keeps the answer small. */
	{ "count by($L,peer)(last_over_time(" OF("process_peer_info") "[$R] $O)) and on($L) ($(" WORST ") >= 10)",
	  STEPS_OF_RATES, add_peer },
};

/* Such a series may be born with all that it will ever count. */
static const struct link_question of_peer_timeouts = {
	"max by($L,peer)($(label_replace(max_over_time($C[$R]) - ($C offset $R or 0 * max_over_time($C[$R])),$N))) > 0",
	STEPS_NONE, add_peer
};
/* clang-format on */

_Static_assert(SIGNAL_EVENTS_MIN == 10 && PORT_STATE_ACTIVE == 4, "the queries spell these out");

static void add_of_link(struct prom_session *session, const struct series *series)
{
	struct fleet_link *link = link_of(session, series);

	if (link)
		session->add_of_link(session, link, series);
}

static void ask(struct prom_session *session, const struct link_question *questions, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		session->add_of_link = questions[i].take;
		session_ask(session, &(struct question){ questions[i].pattern, questions[i].steps,
							 add_of_link });
	}
}

/* After a question about rates. */
static void note_long_windows(struct prom_session *session)
{
	const int64_t minutes = session->promql.grid.window_ms / 60000;
	struct stat_error note;

	if (minutes < LONG_WINDOW_MINUTES)
		return;
	error_set(&note, ERANGE, "rates are averages over %d minutes, which hide short bursts",
		  (int)minutes);
	error_hint(&note, "ask for a shorter range");
	vec_push(&session->fleet->notes, note);
}

void session_links(struct prom_session *session)
{
	struct promql *promql = &session->promql;

	ask(session, of_links, ARRAY_SIZE(of_links));
	for (promql->signal = 0; promql->signal < SIGNAL_FIRST_RATE; promql->signal++)
		ask(session, of_events, ARRAY_SIZE(of_events));
	for (; promql->signal < SIGNAL_COUNT; promql->signal++)
		ask(session, &of_rate, 1);
	note_long_windows(session);
	promql->signal = SIGNAL_TIMEOUTS;
	ask(session, of_timeouts, ARRAY_SIZE(of_timeouts));
	promql->of_peers = true;
	ask(session, &of_peer_timeouts, 1);
	session_ask(session,
		    &(struct question){ "count by(peer)(" PEERS ")", STEPS_NONE, add_users });
}
