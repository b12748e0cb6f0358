// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks the server a question, and finds the instance and the step that a point belongs to. */
#include <sys/param.h>

#include "prometheus.h"

static void add_series(void *context, const struct series *series)
{
	struct prom_session *session = context;

	session->question->take(session, series);
}

static void add_problem(struct prom_session *session, struct stat_error *err)
{
	error_prefix(err, "Prometheus at %.100s", session->url);
	fleet_add_problem(session->fleet, err);
	session->fleet->is_partial = true;
}

static void ask_once(struct prom_session *session, const char *text, enum asked asked)
{
	const struct promql *promql = &session->promql;
	const int64_t start_ms = promql->start_ms + promql->offset_ms;
	const int64_t end_ms = start_ms + promql->steps * promql->step_ms;
	struct answer answer = { add_series, session };
	const struct http_query query = { text,	       asked == ONCE ? end_ms : start_ms,
					  end_ms,      promql->step_ms,
					  answer_feed, &answer };
	struct stat_error warning = { 0 }, err;

	session->has_failed =
		answer_end(&answer, http_post(session->http, &query, &err), &warning, &err);
	if (session->has_failed)
		add_problem(session, &err);
	else if (warning.cause && !session->fleet->is_partial)
		add_problem(session, &warning);
}

void session_ask(struct prom_session *session, const struct question *question,
		 const metric_list *metrics)
{
	session->question = question;
	session->metrics = metrics;
	for (size_t next = 0; !session->has_failed && (!metrics || next < metrics->count);) {
		char *text = promql_make(&session->promql, question->pattern, metrics, &next);

		ask_once(session, text, question->asked);
		free(text);
		if (!metrics)
			break;
	}
}

struct instance *session_instance(struct prom_session *session, const struct series *series)
{
	const uint32_t number =
		name_table_add(&session->instance_names, text_of(series->labels, "instance"));

	if (number == session->instances.count)
		vec_push(&session->instances,
			 xmemdup(&(struct instance){ "" }, sizeof(struct instance)));
	return session->instances.at[number];
}

struct step *session_step(const struct prom_session *session, struct instance *instance,
			  const struct point *point)
{
	const struct promql *promql = &session->promql;
	const double since_ms =
		point->time_s * 1000 - (double)(promql->start_ms + promql->offset_ms);
	/* A server that moves the steps to multiples of their length moves them back. */
	const double step = since_ms / (double)promql->step_ms + 0.99;

	if (session->question->asked == ONCE)
		return instance->steps;
	return &instance->steps[(size_t)MIN(MAX(step, 0), (double)promql->steps)];
}
