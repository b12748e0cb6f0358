// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks Prometheus what changed on each link. Some servers refuse a pattern for a metric's name. */
#include <bsd/string.h>
#include <stdio.h>
#include <sys/param.h>

#include "metrics/names.h"
#include "model/throughput.h"
#include "prometheus.h"

#define DIGITS_MAX 8 /* of priorities or lanes */

static bool is_of_device(const struct link *link, const struct series *series)
{
	return strcmp(link->name, text_of(series->labels, "device")) == 0;
}

static uint32_t number_of(const struct series *series, const char *label)
{
	return (uint32_t)strtoul(text_of(series->labels, label), NULL, 10);
}

/* A series of a whole device is its first link's. NULL if there is no such link. */
static const struct link *link_of(const struct instance *instance, const struct series *series)
{
	const bool has_port = text_of(series->labels, "port")[0];
	const struct link *first = NULL;

	vec_for_each(link, &instance->links)
		if (is_of_device(link, series) &&
		    (has_port ? link->port == number_of(series, "port")
			      : !first || link->port < first->port))
			first = link;
	return first;
}

/* NULL if the question is about none, or the server made it up. */
static struct metric *metric_of(const struct prom_session *session, const struct series *series)
{
	const uint32_t number = number_of(series, "metric");

	return session->metrics && number < session->metrics->count ? &session->metrics->at[number]
								    : NULL;
}

static void add_points(struct prom_session *session, const struct series *series,
		       const struct link *link, uint32_t which, const char *text)
{
	struct instance *instance = session_instance(session, series);

	text = fleet_text(session->fleet, text);
	vec_for_each(point, &series->points) {
		struct step *step = session_step(session, instance, point);

		vec_push(&step->changes,
			 (struct scraped_change){ (uint16_t)session->question->kind,
						  (uint16_t)(link - instance->links.at), which,
						  text, MIN(point->value, COUNT_MAX) });
	}
}

static void add_changes(struct prom_session *session, const struct series *series)
{
	const struct link *link = link_of(session_instance(session, series), series);
	const struct question *question = session->question;
	const struct metric *metric = metric_of(session, series);
	const char *text = question->label ? text_of(series->labels, question->label)
			   : metric	   ? metric->name
					   : "";

	if (link && (metric || !session->metrics))
		add_points(session, series, link,
			   question->kind == SAYS_FAILED_QP ? number_of(series, "lqpn")
			   : metric			    ? metric->fact
							    : question->which,
			   text);
}

static void add_link(struct prom_session *session, const struct series *series)
{
	struct instance *instance = session_instance(session, series);
	struct link link = { .port = number_of(series, "port") };

	strlcpy(link.name, text_of(series->labels, "device"), sizeof(link.name));
	if (!link_of(instance, series) && instance->links.count <= FLEET_LINKS_MAX)
		vec_push(&instance->links, link);
	add_scrapes(session, series);
	add_changes(session, series);
}

/* The question's `which` is the part whose series it is. A gauge of a fact is the better word. */
static void add_labels(struct prom_session *session, const struct series *series)
{
	const struct instance *instance = session_instance(session, series);
	const enum part_id part = session->question->which;
	const struct link *own = link_of(instance, series);

	vec_for_each(link, &instance->links) {
		if (part == PART_DEVICE ? !is_of_device(link, series) : link != own)
			continue;
		for (enum fact_id id = 0; id < FACT_COUNT; id++) {
			const struct fact_info *fact = &fact_table[id];

			if (fact->label && !fact->metric && fact_info_series(fact) == part)
				add_points(session, series, link, id,
					   text_of(series->labels, fact->label));
		}
	}
}

static void mark_changed(struct prom_session *session, const struct series *series)
{
	struct metric *metric = metric_of(session, series);
	const struct counter_info *info =
		metric ? growth_of_name(&session->counters, metric->name).info : NULL;

	if (!info)
		return;
	metric->has_changed = series->points.at[0].value > 0;
	session->fleet->signals |= info->role ? 0 : SIGNAL_MASK(info->signal);
}

static void add_users(struct prom_session *session, const struct series *series)
{
	struct fleet *fleet = session->fleet;

	vec_push(&fleet->peer_users,
		 (struct peer_users){
			 fleet_text(fleet, text_of(series->labels, "peer")),
			 fleet_text(fleet, text_of(series->labels, "device")),
			 (uint32_t)MIN(MAX(series->points.at[0].value, 0), UINT32_MAX) });
}

#define OF(metric) "rdma_" metric "{device!=\"\"$M}"
#define LAST(metric) "last_over_time(" OF(metric) "[$R] $O)"
#define STATE OF("port_state_id")
#define SUCCESS OF("scrape_link_success")
#define LATE "max_over_time(" OF("scrape_link_late") "[$W] $O) == 1"
#define DOWNGRADED(what) "(" LAST("pcie_link_" what) " < bool " LAST("pcie_link_max_" what) ")"
/* A step is compared with the last sample before it, so that a gap in the scrapes hides nothing. */
#define GREW(labels, series)                                                                       \
	"max by(" labels ")(last_over_time(" series "[$W] $O)) - (max by(" labels                  \
	")(last_over_time(" series "[1h] $P)) or min by(" labels ")(min_over_time(" series "[$W] " \
	"$O))) != 0"
/* Of the series that differ only in what their labels say, the one that has become the latest. */
#define RELABELLED(series)                                                                         \
	"topk by($L)(1,timestamp(" series " $O)) unless (topk by($L)(1,timestamp(" series " $P)) " \
	"$A)"

_Static_assert(PORT_STATE_ACTIVE == 4, "a query spells it out");

/* clang-format off */
static const struct question of_links[] = {
	{ "max by($L,netns)(" SCRAPED(STATE) " or " SCRAPED(SUCCESS) ")", EACH_STEP, add_link, SAYS_SCRAPED, "netns" },
	{ RELABELLED(OF("port_info")), EACH_STEP, add_labels, SAYS_LABEL, .which = PART_IDENTITY },
	{ RELABELLED(OF("device_info")), EACH_STEP, add_labels, SAYS_LABEL, .which = PART_DEVICE },
	{ RELABELLED(OF("port_config_info")), EACH_STEP, add_labels, SAYS_LABEL, .which = PART_CONFIG },
	{ RELABELLED(OF("port_optics_info")), EACH_STEP, add_labels, SAYS_LABEL, .which = PART_OPTICS },
	{ RELABELLED(OF("port_health_info")), EACH_STEP, add_labels, SAYS_LABEL, .which = PART_HEALTH },
	{ "max by($L)(" DOWNGRADED("lanes") " + " DOWNGRADED("transfers_per_second") ")",
	  ONCE, add_changes, SAYS_GAUGE, .which = FACT_PCIE_DOWNGRADED },
	{ "count by($L,address)(" LAST("port_address_info") ")", ONCE, add_changes, SAYS_ADDRESS, "address" },
	{ "count by($L,job_id)(" LAST("process_counted_qps") ")", ONCE, add_changes, SAYS_JOB, "job_id" },
	{ "count by($L)(" LAST("throughput_rx_bytes_total") ")", ONCE, add_changes, SAYS_TRAFFIC },
	{ "count by($L)(min_over_time(" STATE "[$W] $O) < 4 and " STATE " $O == 4 and " STATE " $P == 4 $A)",
	  EACH_STEP, add_changes, SAYS_DROP },
	{ "min_over_time(" SUCCESS "[$W] $O) == 0 unless " LATE, EACH_STEP, add_changes, SAYS_PART, .which = PART_FAILED },
	{ "max_over_time(" SUCCESS "[$W] $O) == 0 and " LATE, EACH_STEP, add_changes, SAYS_PART, .which = PART_LATE },
	{ GREW("$L", OF("scrape_resets_total")) " > 0", EACH_STEP, add_changes, SAYS_RESET },
	{ GREW("$L,counter", OF("scrape_unlisted_errors_total")), EACH_STEP, add_changes, SAYS_GROWTH, "counter" },
	{ "count by($L,lqpn,peer)(" OF("qp_failed_info") " $O unless " OF("qp_failed_info") " $P)",
	  EACH_STEP, add_changes, SAYS_FAILED_QP, "peer" },
};

static const struct question of_facts = {
	"min by($L)($C $O) unless (min by($L)($C $O) == min by($L)($C $P) $A)", EACH_STEP, add_changes, SAYS_GAUGE
};
static const struct question which_changed = { "max(changes($C[$Q] $O))", ONCE, mark_changed };
static const struct question of_counter = { GREW("$L", "$C"), EACH_STEP, add_changes, SAYS_GROWTH };
static const struct question of_saturation = {
	"count by($L,counter)(" OF("port_saturated") " $O)", EACH_STEP, add_changes, SAYS_SATURATED, "counter"
};
/* Only the peers of links that time out matter, which keeps the answer small. */
static const struct question of_peers = {
	"0 * count by($L,peer)(" LAST("process_peer_info") ") and on($L) changes($C[$Q] $O) > 0",
	ONCE, add_changes, SAYS_PEER, "peer"
};
/* Such a series may be born with all that it will ever count. */
static const struct question of_peer_timeouts = {
	"max by($L,peer)(max_over_time($C[$R] $O) - (min_over_time($C[$R] $O) and count_over_time($C[$Q] $O) > "
	"count_over_time($C[$R] $O) or 0 * max_over_time($C[$R] $O))) > 0", ONCE, add_changes, SAYS_PEER, "peer"
};
static const struct question of_users = {
	"count by(peer,device)(count by($L,peer)(" LAST("process_peer_info") "))", ONCE, add_users
};
/* clang-format on */

/* Vendors may share a metric, and then the first name stands for it. */
static void add_metric(metric_list *metrics, const char *name, const char *labels,
		       struct metric metric)
{
	snprintf(metric.selector, sizeof(metric.selector), "%s{device!=\"\"%s", name, labels);
	if (!vec_any(known, metrics, strcmp(known->selector, metric.selector) == 0))
		vec_push(metrics, metric);
}

static void add_counter(metric_list *metrics, enum metric_scope scope, enum counter_family family,
			const char *name)
{
	const struct schema *schema = schema_intern(family, &name, 1);
	struct metric_name *exported = metric_names(scope, schema, NULL);

	add_metric(metrics, exported->text, exported->labels,
		   (struct metric){ .name = schema->name[0].text });
	metric_names_free(exported, 1);
}

static metric_list list_counters(void)
{
	metric_list metrics = { 0 };
	char name[64];

	for (const struct counter_info *info = catalogue; info < catalogue + catalogue_size;
	     info++) {
		const enum metric_scope scope = info->family == FAMILY_NETDEV ? METRICS_OF_NETDEV
						: info->family == FAMILY_PCIE ? METRICS_OF_PCIE
									      : METRICS_OF_LINK;
		const char *digit = strchr(info->name, '#');

		/* Bytes by priority tell whether PFC guards the traffic. */
		if (!counter_is_judged(info->name, info) && !(info->flags & COUNTER_FLUSHES) &&
		    !(counts_netdev_bytes(info) && strstr(info->name, "_prio")))
			continue;
		for (int i = 0; i < (digit ? DIGITS_MAX : 1); i++) {
			strlcpy(name, info->name, sizeof(name));
			if (digit)
				name[digit - info->name] = (char)('0' + i);
			add_counter(&metrics, scope,
				    scope == METRICS_OF_LINK ? FAMILY_UNKNOWN : info->family, name);
		}
	}
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++) {
		snprintf(name, sizeof(name), "rdma_throughput_%s_total", counter_role_name(role));
		add_metric(&metrics, name, "", (struct metric){ .name = counter_role_name(role) });
	}
	return metrics;
}

/* It asks about those alone that have changed anywhere, and singly, since each may be busy. */
static void ask_counters(struct prom_session *session)
{
	metric_list all = list_counters(), timeouts = { 0 }, peer_timeouts = { 0 };

	session_ask(session, &which_changed, &all);
	vec_for_each(metric, &all) {
		if (!metric->has_changed)
			continue;
		session_ask(session, &of_counter, &(metric_list){ metric, 1 });
		if (growth_of_name(&session->counters, metric->name).info->signal != MEANS_TIMEOUT)
			continue;
		vec_push(&timeouts, *metric);
		add_counter(&peer_timeouts, METRICS_OF_PEER, FAMILY_UNKNOWN, metric->name);
	}
	session_ask(session, &of_saturation, NULL);
	session_ask(session, &of_peers, &timeouts);
	session_ask(session, &of_peer_timeouts, &peer_timeouts);
	if (timeouts.count)
		session_ask(session, &of_users, NULL);
	vec_free(&all);
	vec_free(&timeouts);
	vec_free(&peer_timeouts);
}

void ask_links(struct prom_session *session)
{
	metric_list facts = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(of_links); i++)
		session_ask(session, &of_links[i], NULL);
	/* Light and temperature change at every step, and the module's own warnings judge them. */
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (fact_table[id].metric && fact_table[id].type != TYPE_REAL)
			add_metric(&facts, fact_table[id].metric, "",
				   (struct metric){ .name = "", .fact = id });
	session_ask(session, &of_facts, &facts);
	vec_free(&facts);
	ask_counters(session);
}
