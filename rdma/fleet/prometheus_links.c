// SPDX-License-Identifier: GPL-2.0-or-later
/* What Prometheus has of each link but its counters: its times, facts, jobs and addresses. */
#include <bsd/string.h>
#include <stdio.h>
#include <sys/param.h>

#include "fact_text.h"
#include "prometheus.h"

#define STATE OF("port_state_id")
#define SUCCESS OF("scrape_link_success")
#define THERE(offset)                                                                        \
	"count by($L)(count_over_time(" STATE "[$W] " offset ") or count_over_time(" SUCCESS \
	"[$W] " offset "))"
#define LISTED "min_over_time(rdma_scrape_success{instance!=\"\"$H}[$W] $O) == 1"
/* A step is compared with the last sample before it, so that a gap in the scrapes hides nothing. */
#define DROPPED "((" STATE " $O != 4) and last_over_time(" STATE "[1h] $P) == 4)"
/* A link that is down reports some speed too. */
#define ACTIVE(offset) " and on($L) " STATE " " offset " == 4"
#define FELL(comparison) "((" comparison ")" ACTIVE("$O") ACTIVE("$P") ")"
#define DOWNGRADED(what) "(" LAST("pcie_link_" what) " < bool " LAST("pcie_link_max_" what) ")"

_Static_assert(PORT_STATE_ACTIVE == 4, "the queries spell it out");

static bool is_of_device(const struct scraped_link *link, const struct link *name)
{
	return strcmp(link->link.name, name->name) == 0 &&
	       strcmp(link->link.netns.name, name->netns.name) == 0;
}

static struct link name_of(const struct series *series)
{
	struct link name = { .port = (uint32_t)strtoul(text_of(series->labels, "port"), NULL, 10) };

	strlcpy(name.name, text_of(series->labels, "device"), sizeof(name.name));
	strlcpy(name.netns.name, text_of(series->labels, "netns"), sizeof(name.netns.name));
	return name;
}

/* A series of a whole device is its first link's. NULL if there is no such link. */
static struct scraped_link *link_of(struct prom_session *session, const struct series *series)
{
	const bool has_port = text_of(series->labels, "port")[0];
	const struct link name = name_of(series);
	struct scraped_link *first = NULL;

	vec_for_each(link, &session_instance(session, series)->links)
		if (is_of_device(*link, &name) &&
		    (has_port ? (*link)->link.port == name.port
			      : !first || (*link)->link.port < first->link.port))
			first = *link;
	return first;
}

static void add_link(struct prom_session *session, const struct series *series)
{
	struct instance *instance = session_instance(session, series);
	const int64_t first_ns =
		session_time(session, series) - session->promql.grid.step_ms * NS_PER_MS;
	const struct scraped_link link = { name_of(series), first_ns, first_ns,
					   .traffic = { -1, -1, -1, -1, -1 } };

	if (instance->host && instance->links.count == FLEET_LINKS_MAX)
		fleet_fail_host(session->fleet, instance->host, "it has too many links");
	else if (instance->host)
		vec_push(&instance->links, xmemdup(&link, sizeof(link)));
}

static void set_last(struct prom_session *session, struct scraped_link *link,
		     const struct series *series)
{
	link->last_ns = MAX(link->first_ns, session_time(session, series));
}

static void set_vanished(struct prom_session *session, struct scraped_link *link,
			 const struct series *series)
{
	link->vanished_ns = session_time(session, series);
}

static void set_drops(struct prom_session *session, struct scraped_link *link,
		      const struct series *series)
{
	(void)session;
	link->drops = (uint64_t)MIN(MAX(series->value, 0), UINT32_MAX);
}

static void set_first_drop(struct prom_session *session, struct scraped_link *link,
			   const struct series *series)
{
	link->drop_ns = session_time(session, series);
}

static void set_unread(struct prom_session *session, struct scraped_link *link,
		       const struct series *series)
{
	(void)session;
	(void)series;
	link->is_unread = true;
}

/* The value is when these labels were last scraped. A gauge of the same fact is the better word. */
static void set_labels(struct scraped_link *link, const struct series *series, bool of_device)
{
	if (series->value < link->labelled_s[of_device])
		return;
	link->labelled_s[of_device] = series->value;
	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const struct fact_info *fact = &fact_table[id];

		if (fact->label && !fact->metric && !(fact->flags & FACT_OF_DEVICE) == !of_device)
			link->facts[id] = fact_from_text(id, text_of(series->labels, fact->label));
	}
}

static void set_port_labels(struct prom_session *session, struct scraped_link *link,
			    const struct series *series)
{
	(void)session;
	set_labels(link, series, false);
}

static void set_device_labels(struct prom_session *session, struct scraped_link *first,
			      const struct series *series)
{
	vec_for_each(link, &session_instance(session, series)->links)
		if (is_of_device(*link, &first->link))
			set_labels(*link, series, true);
}

static void set_pcie(struct prom_session *session, struct scraped_link *link,
		     const struct series *series)
{
	(void)session;
	link->facts[FACT_PCIE_DOWNGRADED] = flag_value(series->value > 0);
}

static void add_address(struct prom_session *session, struct scraped_link *link,
			const struct series *series)
{
	(void)session;
	list_append(&link->addresses, text_of(series->labels, "address"));
}

static void add_job(struct prom_session *session, struct scraped_link *link,
		    const struct series *series)
{
	struct fleet_host *host = session_instance(session, series)->host;

	fleet_add_job(session->fleet,
		      fleet_qps(session->fleet, host, link->link.name, link->link.port),
		      text_of(series->labels, "job_id"));
}

static struct value value_of(const struct metric *metric, const struct series *series)
{
	return fact_from_number(metric->fact,
				series->value * MAX(fact_table[metric->fact].metric_divisor, 1));
}

static void set_gauge(struct prom_session *session, struct scraped_link *link,
		      const struct series *series)
{
	const struct metric *metric = session_metric(session, series);

	if (metric)
		link->facts[metric->fact] = value_of(metric, series);
}

static void add_fall(struct prom_session *session, struct scraped_link *link,
		     const struct series *series)
{
	struct metric *metric = session_metric(session, series);

	if (metric)
		vec_push(&link->falls,
			 (struct fall){ metric->fact, .time_ns = session_time(session, series) });
}

/* Of the two questions on a fall's values, that about the higher comes first. */
static void set_fall(struct prom_session *session, struct scraped_link *link,
		     const struct series *series)
{
	const struct metric *metric = session_metric(session, series);

	vec_for_each(fall, &link->falls)
		if (metric && fall->fact == metric->fact)
			*(value_is_known(fall->high) ? &fall->low : &fall->high) =
				value_of(metric, series);
}

/* clang-format off */
static const struct link_question of_links[] = {
	{ "max_over_time(timestamp(" THERE("$O") ")$S)", STEPS_OF_PRESENCE, set_last },
	{ "min_over_time(timestamp((" THERE("$P") " unless " THERE("$O") ") and on(instance) " LISTED ")$S)",
	  STEPS_OF_PRESENCE, set_vanished },
	{ "max by($L)(count_over_time(" DROPPED "$S))", STEPS_OF_SCRAPES, set_drops },
	{ "min by($L)(min_over_time(timestamp(count by($L)" DROPPED ")$S))", STEPS_OF_SCRAPES, set_first_drop },
	/* A slow reply hides nothing, unless no other follows it or they are many. */
	{ "min by($L)(avg_over_time(" SUCCESS "[$R] $O)) < 0.75 or "
	  "max by($L)(max_over_time(" SUCCESS "[$W] $O)) == 0 or "
	  "min by($L)(min_over_time((min_over_time(" SUCCESS "[$W] $O) == 0 unless "
	  "max_over_time(" OF("scrape_link_late") "[$W] $O) == 1)$S))", STEPS_OF_PRESENCE, set_unread },
	{ "max_over_time(timestamp(" OF("port_info") " $O)$S)", STEPS_OF_PRESENCE, set_port_labels },
	{ "max_over_time(timestamp(" OF("device_info") " $O)$S)", STEPS_OF_PRESENCE, set_device_labels },
	{ "max by($L)(" DOWNGRADED("lanes") " + " DOWNGRADED("transfers_per_second") ")", STEPS_NONE, set_pcie },
	{ "count by($L,address)(" LAST("port_address_info") ")", STEPS_NONE, add_address },
	{ "count by($L,job_id)(" LAST("process_counted_qps") ")", STEPS_NONE, add_job },
};

static const struct link_question of_states = {
	"min by($L,metric)($(label_replace(last_over_time($C[$R]),$N)))", STEPS_NONE, set_gauge
};

static const struct link_question of_other_facts[] = {
	{ "min by($L,metric)($(label_replace(last_over_time(($C $O" ACTIVE("$O") ")$S),$N)))",
	  STEPS_OF_SCRAPES, set_gauge },
	{ "min by($L,metric)($(label_replace(min_over_time(timestamp(count by($L)" FELL("$C $O < $C $P") ")$S),$N)))",
	  STEPS_OF_SCRAPES, add_fall },
};

static const struct link_question of_falls[] = {
	{ "max by($L,metric)($(label_replace(max_over_time(" FELL("$C $P > $C $O") "$S),$N)))",
	  STEPS_OF_SCRAPES, set_fall },
	{ "min by($L,metric)($(label_replace(min_over_time(" FELL("$C $O < $C $P") "$S),$N)))",
	  STEPS_OF_SCRAPES, set_fall },
};
/* clang-format on */

static void add_of_link(struct prom_session *session, const struct series *series)
{
	struct scraped_link *link = link_of(session, series);

	if (link)
		session->add_of_link(session, link, series);
}

void ask_of_links(struct prom_session *session, const struct link_question *questions, size_t count,
		  const metric_list *metrics)
{
	session->promql.metrics = metrics;
	for (size_t i = 0; i < count; i++) {
		session->add_of_link = questions[i].take;
		session_ask(session, &(struct question){ questions[i].pattern, questions[i].steps,
							 add_of_link });
	}
	session->promql.metrics = NULL;
}

static bool has_falls(const struct prom_session *session)
{
	vec_for_each(instance, &session->instances)
		vec_for_each(link, &instance->links)
			if ((*link)->falls.count)
				return true;
	return false;
}

void ask_links(struct prom_session *session)
{
	metric_list states = { 0 }, others = { 0 };

	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		struct metric metric = { .fact = id };

		if (!fact_table[id].metric)
			continue;
		snprintf(metric.selector, sizeof(metric.selector), "%s{device!=\"\"",
			 fact_table[id].metric);
		vec_push(fact_table[id].part == PART_STATE ? &states : &others, metric);
	}
	session_ask(session, &(struct question){ "min_over_time(timestamp(" THERE("$O") ")$S)",
						 STEPS_OF_PRESENCE, add_link });
	ask_of_links(session, of_links, ARRAY_SIZE(of_links), NULL);
	ask_of_links(session, &of_states, 1, &states);
	ask_of_links(session, of_other_facts, ARRAY_SIZE(of_other_facts), &others);
	if (has_falls(session))
		ask_of_links(session, of_falls, ARRAY_SIZE(of_falls), &others);
	vec_free(&states);
	vec_free(&others);
}
