// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks Prometheus one question. */
#include <sys/param.h>

#include "prometheus.h"

/* A longer range gets longer steps, so that the server's work on it stays bounded. */
#define FINE_STEPS_MAX 120
#define RATE_STEPS_MAX 60
#define SECONDS_MAX 4e9

static struct grid grid_for(const struct prom_session *session, enum steps steps)
{
	const int64_t range_ms = session->promql.range_ms;
	const int64_t scrapes_ms = session->promql.scrape_ms * (steps == STEPS_OF_SCRAPES ? 1 : 2);

	if (steps == STEPS_NONE)
		return (struct grid){ 0 };
	if (steps != STEPS_OF_RATES)
		return grid_make(range_ms, session->to_ms,
				 MAX(scrapes_ms, range_ms / FINE_STEPS_MAX), 1);
	return grid_make(
		range_ms, session->to_ms,
		MAX(MAX(scrapes_ms, LEVEL_WINDOW_NS / NS_PER_MS / 2), range_ms / RATE_STEPS_MAX),
		2);
}

struct asking {
	struct prom_session *session;
	const struct question *question;
};

static void add_series(void *context, const struct series *series)
{
	const struct asking *asking = context;

	asking->question->take(asking->session, series);
}

static void add_problem(struct prom_session *session, struct stat_error *err)
{
	error_prefix(err, "Prometheus at %.100s", session->url);
	fleet_add_problem(session->fleet, err);
	session->fleet->is_partial = true;
}

static void ask_once(struct prom_session *session, const struct question *question)
{
	struct answer answer = { add_series, &(struct asking){ session, question } };
	struct stat_error warning = { 0 }, err;
	struct http_query query = { .take = answer_feed, .context = &answer };
	char *text;

	session->promql.grid = grid_for(session, question->steps);
	query.query = text = promql_make(&session->promql, question->pattern);
	query.time_ms = session->to_ms + session->promql.grid.offset_ms;
	session->has_failed =
		answer_end(&answer, http_post(session->http, &query, &err), &warning, &err);
	free(text);
	if (session->has_failed)
		add_problem(session, &err);
	else if (warning.cause && !session->fleet->is_partial)
		add_problem(session, &warning);
}

void session_ask(struct prom_session *session, const struct question *question)
{
	struct promql *promql = &session->promql;

	promql->next_metric = 0;
	if (!promql->metrics && !session->has_failed)
		ask_once(session, question);
	while (promql->metrics && promql->next_metric < promql->metrics->count &&
	       !session->has_failed)
		ask_once(session, question);
}

struct metric *session_metric(const struct prom_session *session, const struct series *series)
{
	const metric_list *metrics = session->promql.metrics;
	const unsigned long number = strtoul(text_of(series->labels, "metric"), NULL, 10);

	return number < metrics->count ? &metrics->at[number] : NULL;
}

int64_t session_time(const struct prom_session *session, const struct series *series)
{
	const double seconds = MIN(MAX(series->value, 0), SECONDS_MAX);

	return ((int64_t)(seconds * 1000 + 0.5) - session->promql.grid.offset_ms) * NS_PER_MS;
}

struct instance *session_instance(struct prom_session *session, const struct series *series)
{
	const uint32_t number =
		name_table_add(&session->instance_names, text_of(series->labels, "instance"));

	if (number == session->instances.count)
		vec_push(&session->instances, (struct instance){ fleet_text(session->fleet, "") });
	return &session->instances.at[number];
}
