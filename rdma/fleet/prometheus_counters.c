// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What Prometheus has of each link's counters. It is first asked which of those that the rules
 * judge have grown anywhere, and then about those alone.
 */
#include <stdio.h>
#include <sys/param.h>

#include "metrics/names.h"
#include "prometheus.h"

/* A step is compared with the last sample before it, so that a gap in the scrapes hides nothing. */
#define GREW "($C $O - last_over_time($C[1h] $P) > 0)"
/*
 * rate() would take the fall at an exporter's restart for a reset to 0, and all that is left for
 * growth. With delta() that window counts for too little, and those beside it are right.
 */
#define WORST "label_replace(max_over_time(delta($C[$W] $O)$S),$N)"
#define EACH(outer, pattern) outer " by($L,metric)($(label_replace(" pattern ",$N)))"

#define COUNT_MAX 1e18
#define LONG_WINDOW_MINUTES 5
#define DIGITS_MAX 8 /* of priorities or lanes */

static double count_of(const struct series *series)
{
	return MIN(MAX(series->value, 0), COUNT_MAX);
}

static double rate_of_window(const struct prom_session *session, const struct series *series)
{
	return count_of(series) * 1000 / (double)session->promql.grid.window_ms;
}

static void mark_grown(struct prom_session *session, const struct series *series)
{
	struct metric *metric = session_metric(session, series);

	if (!metric)
		return;
	metric->has_grown = series->value > 0;
	session->fleet->signals |= SIGNAL_MASK(metric->info->signal);
}

/* NULL if the link's counter of that name has not grown. */
static struct growth *growth_named(const struct scraped_link *link, const char *name)
{
	vec_for_each(growth, &link->counters)
		if (strcmp(growth->name, name) == 0)
			return growth;
	return NULL;
}

static struct growth *growth_of(const struct prom_session *session, const struct scraped_link *link,
				const struct series *series)
{
	const struct metric *metric = session_metric(session, series);

	return metric ? growth_named(link, metric->name) : NULL;
}

static void add_growth(struct prom_session *session, struct scraped_link *link,
		       const struct series *series)
{
	const struct metric *metric = session_metric(session, series);

	if (metric && !growth_named(link, metric->name))
		vec_push(&link->counters,
			 (struct growth){ metric->name, metric->info, PART_DRIVER,
					  .delta = (uint64_t)(count_of(series) + 0.5) });
}

static void set_first(struct prom_session *session, struct scraped_link *link,
		      const struct series *series)
{
	struct growth *growth = growth_of(session, link, series);

	if (growth)
		growth->from_ns =
			MAX(growth->from_ns, session_time(session, series) -
						     session->promql.grid.window_ms * NS_PER_MS);
}

static void set_level(struct prom_session *session, struct scraped_link *link,
		      const struct series *series)
{
	struct growth *growth = growth_of(session, link, series);
	const double seconds = (double)session->promql.grid.window_ms / 1000;

	/* delta() scales what it sees up to the window, which must not invent events. */
	if (growth)
		growth->level = growth->rate =
			MIN(rate_of_window(session, series), (double)growth->delta / seconds);
}

static void set_peak(struct prom_session *session, struct scraped_link *link,
		     const struct series *series)
{
	struct growth *growth = growth_of(session, link, series);
	const double scrape_ns = (double)(session->promql.scrape_ms * NS_PER_MS);

	/* Limits hold for a mean over LIMIT_WINDOW_NS, which may be longer than a scrape. */
	if (growth)
		growth->rate = MAX(growth->rate,
				   count_of(series) * MIN(scrape_ns / (double)LIMIT_WINDOW_NS, 1));
}

static void set_traffic(struct prom_session *session, struct scraped_link *link,
			const struct series *series)
{
	const struct metric *metric = session_metric(session, series);

	if (metric)
		link->traffic[metric->info->role] = rate_of_window(session, series);
}

static void set_saturated(struct prom_session *session, struct scraped_link *link,
			  const struct series *series)
{
	const char *name = text_of(series->labels, "counter");
	const struct counter_info *info = catalogue_find(FAMILY_PORT, name);
	struct growth *growth = growth_named(link, name);

	if (growth)
		growth->is_saturated = true;
	else if (info)
		vec_push(&link->counters, (struct growth){ fleet_text(session->fleet, name), info,
							   PART_DRIVER, .is_saturated = true });
}

/* Only a question about peers' own counters gives a number of timeouts. */
static void add_peer(struct prom_session *session, struct scraped_link *link,
		     const struct series *series)
{
	struct fleet_host *host = session_instance(session, series)->host;

	fleet_add_peer(session->fleet,
		       fleet_qps(session->fleet, host, link->link.name, link->link.port),
		       text_of(series->labels, "peer"),
		       session->promql.grid.step_ms ? 0 : MIN(count_of(series), UINT32_MAX));
}

static void add_users(struct prom_session *session, const struct series *series)
{
	struct fleet *fleet = session->fleet;

	vec_push(&fleet->peer_users,
		 (struct peer_users){ fleet_text(fleet, text_of(series->labels, "peer")),
				      fleet_text(fleet, text_of(series->labels, "device")),
				      (uint32_t)MIN(count_of(series), UINT32_MAX) });
}

/* clang-format off */
static const struct question which_grew = {
	"$(label_replace(max(changes($C[$Q])),$N))", STEPS_NONE, mark_grown
};

static const struct link_question of_grown[] = {
	{ EACH("max", "sum_over_time(" GREW "$S)"), STEPS_OF_SCRAPES, add_growth },
	{ EACH("min", "min_over_time(timestamp(count by($L)" GREW ")$S)"), STEPS_OF_SCRAPES, set_first },
	{ "max by($L,metric)($(" WORST ")) > 0", STEPS_OF_RATES, set_level },
	/* Between two scrapes. irate() too would take a fall for a reset. */
	{ EACH("max", "max_over_time((irate($C[1h] $O) and idelta($C[1h] $O) > 0 and " GREW ")$S)"),
	  STEPS_OF_SCRAPES, set_peak },
};

static const struct link_question of_traffic = {
	"max by($L,metric)($(" WORST "))", STEPS_OF_RATES, set_traffic
};

static const struct link_question of_saturation = {
	"count by($L,counter)(last_over_time(" OF("port_saturated") "[$W] $O))", STEPS_OF_PRESENCE, set_saturated
};

static const struct link_question of_timeouts[] = {
	/* As many as one QP has before it gives up date them better than a stray one does. */
	{ EACH("min", "min_over_time(timestamp(delta($C[$W] $O) >= 7)$S)"), STEPS_OF_RATES, set_first },
	/* Only the peers of links that time out matter, which keeps the answer small. */
	{ "count by($L,peer)(last_over_time(" OF("process_peer_info") "[$R] $O)) and on($L) "
	  "$(label_replace(changes($C[$Q] $O) > 0,$N))", STEPS_OF_PRESENCE, add_peer },
};

/* Such a series may be born with all that it will ever count. */
static const struct link_question of_peer_timeouts = {
	"max by($L,peer)($(label_replace(max_over_time($C[$R]) - ($C offset $R or 0 * max_over_time($C[$R])),$N))) > 0",
	STEPS_NONE, add_peer
};

static const struct question of_users = {
	"count by(peer,device)(count by($L,peer)(" LAST("process_peer_info") "))", STEPS_NONE, add_users
};
/* clang-format on */

/* Vendors may share a metric, and then the first name stands for it. */
static void add_metric(metric_list *metrics, enum metric_scope scope, const char *name,
		       const struct counter_info *info)
{
	const bool is_drivers = scope != METRICS_OF_NETDEV && scope != METRICS_OF_PCIE;
	const struct schema *schema =
		schema_intern(is_drivers ? FAMILY_UNKNOWN : info->family, &name, 1);
	struct metric_name *exported = metric_names(scope, schema, NULL);
	struct metric metric = { .name = schema->name[0].text, .info = info };

	snprintf(metric.selector, sizeof(metric.selector), "%s{device!=\"\"%s", exported->text,
		 exported->labels);
	metric_names_free(exported, 1);
	vec_for_each(known, metrics)
		if (strcmp(known->selector, metric.selector) == 0)
			return;
	vec_push(metrics, metric);
}

static bool is_wanted(const struct counter_info *info)
{
	return counter_is_judged(info->name, info) || (info->flags & COUNTER_FLUSHES);
}

static metric_list list_counters(void)
{
	metric_list metrics = { 0 };

	for (const struct counter_info *info = catalogue; info < catalogue + catalogue_size;
	     info++) {
		const char *digit = strchr(info->name, '#');
		char name[64];

		for (int i = 0; is_wanted(info) && i < (digit ? DIGITS_MAX : 1); i++) {
			snprintf(name, sizeof(name), "%s", info->name);
			if (digit)
				name[digit - info->name] = (char)('0' + i);
			add_metric(&metrics,
				   info->family == FAMILY_NETDEV ? METRICS_OF_NETDEV
				   : info->family == FAMILY_PCIE ? METRICS_OF_PCIE
								 : METRICS_OF_LINK,
				   name, info);
		}
	}
	return metrics;
}

static void ask_traffic(struct prom_session *session)
{
	struct counter_info totals[ROLE_END] = { 0 };
	metric_list metrics = { 0 };

	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++) {
		struct metric metric = { .info = &totals[role] };

		totals[role].role = role;
		snprintf(metric.selector, sizeof(metric.selector),
			 "rdma_throughput_%s_total{device!=\"\"", counter_role_name(role));
		vec_push(&metrics, metric);
	}
	ask_of_links(session, &of_traffic, 1, &metrics);
	vec_free(&metrics);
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

static void ask_peers(struct prom_session *session, const metric_list *grown)
{
	metric_list of_link = { 0 }, of_peer = { 0 };

	vec_for_each(metric, grown) {
		if (metric->info->signal != MEANS_TIMEOUT)
			continue;
		vec_push(&of_link, *metric);
		add_metric(&of_peer, METRICS_OF_PEER, metric->name, metric->info);
	}
	ask_of_links(session, of_timeouts, ARRAY_SIZE(of_timeouts), &of_link);
	ask_of_links(session, &of_peer_timeouts, 1, &of_peer);
	if (of_link.count)
		session_ask(session, &of_users);
	vec_free(&of_link);
	vec_free(&of_peer);
}

void ask_counters(struct prom_session *session)
{
	metric_list all = list_counters(), grown = { 0 };

	session->promql.metrics = &all;
	session_ask(session, &which_grew);
	vec_for_each(metric, &all)
		if (metric->has_grown)
			vec_push(&grown, *metric);
	ask_of_links(session, of_grown, ARRAY_SIZE(of_grown), &grown);
	ask_traffic(session);
	note_long_windows(session);
	ask_of_links(session, &of_saturation, 1, NULL);
	ask_peers(session, &grown);
	vec_free(&all);
	vec_free(&grown);
}
