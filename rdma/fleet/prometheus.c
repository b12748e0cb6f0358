// SPDX-License-Identifier: GPL-2.0-or-later
#include "prometheus.h"

#include <sys/param.h>

#include "base/clock.h"
#include "inputs.h"

#define USUAL_RANGE_MS (15 * 60000)
#define STEP_MIN_MS 1000
#define LONG_STEP_MINUTES 5
/* VictoriaMetrics gives no true points for a time near the present, give or take the clocks. */
#define PRESENT_MS (5 * 60000)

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

static void cut_range(struct prom_session *session)
{
	struct fleet *fleet = session->fleet;
	struct promql *promql = &session->promql;
	const int64_t now_ms = realtime_ns() / NS_PER_MS;
	const int64_t to_ms = fleet->to_ns ? MIN(fleet->to_ns / NS_PER_MS, now_ms) : now_ms;
	const int64_t range_ms =
		fleet->from_ns ? MAX(to_ms - fleet->from_ns / NS_PER_MS, 1) : USUAL_RANGE_MS;

	promql->steps = MIN(MAX(range_ms / STEP_MIN_MS, 1), STEPS_MAX);
	promql->step_ms = range_ms / promql->steps;
	promql->start_ms = to_ms - promql->steps * promql->step_ms;
	promql->offset_ms = now_ms - to_ms < PRESENT_MS ? now_ms + PRESENT_MS - to_ms : STEP_MIN_MS;
	/* A server that has stopped scraping knows nothing of the present. */
	fleet->to_ns = to_ms * NS_PER_MS;
	fleet->step_ns = promql->step_ms * NS_PER_MS;
}

static void note_long_steps(struct prom_session *session)
{
	const int minutes = (int)(session->promql.step_ms / 60000);
	struct stat_error note;

	if (minutes < LONG_STEP_MINUTES)
		return;
	error_set(&note, ERANGE, "rates are averages over %d minutes, which hide short bursts",
		  minutes);
	error_hint(&note, "ask for a shorter range");
	vec_push(&session->fleet->notes, note);
}

static int start_order(const void *a, const void *b)
{
	return COMPARE((*(struct instance *const *)a)->first_ns,
		       (*(struct instance *const *)b)->first_ns);
}

static void ask_and_play(struct prom_session *session)
{
	cut_range(session);
	ask_hosts(session);
	ask_links(session);
	/* The rules would take what was never asked for to be absent or quiet. */
	if (session->has_failed)
		return;
	name_hosts(session);
	note_long_steps(session);
	vec_sort(&session->instances, start_order);
	vec_for_each(instance, &session->instances)
		if ((*instance)->host)
			play_instance(session, *instance);
}

void read_prometheus(struct fleet *fleet, const char *url, const char *match)
{
	struct prom_session session = { fleet, url };
	struct stat_error err;

	if (matchers_parse(match, &session.promql.matchers, &err) ||
	    !(session.http = http_open(url, &err))) {
		fleet_add_problem(fleet, &err);
	} else {
		ask_and_play(&session);
		http_close(session.http);
	}
	vec_for_each(instance, &session.instances) {
		for (size_t i = 0; i <= STEPS_MAX; i++)
			vec_free(&(*instance)->steps[i].changes);
		vec_free(&(*instance)->links);
		free(*instance);
	}
	vec_free(&session.instances);
	name_table_free(&session.instance_names);
	counter_names_free(&session.counters);
	matchers_free(&session.promql.matchers);
}
