// SPDX-License-Identifier: GPL-2.0-or-later
/* Asks Prometheus one question. */
#include <sys/param.h>

#include "prometheus.h"

/* A longer range gets longer steps, so that the server's work on it stays bounded. */
#define FINE_STEPS_MAX 120
#define RATE_STEPS_MAX 60
#define SECONDS_MAX 4e9

static struct grid grid_for(const struct survey *survey, enum steps steps)
{
	const int64_t range_ms = survey->promql.range_ms;
	const int64_t scrapes_ms = survey->scrape_ms * (steps == STEPS_OF_SCRAPES ? 1 : 2);

	if (steps == STEPS_NONE)
		return (struct grid){ 0 };
	if (steps != STEPS_OF_RATES)
		return grid_make(range_ms, survey->to_ms,
				 MAX(scrapes_ms, range_ms / FINE_STEPS_MAX), 1);
	return grid_make(
		range_ms, survey->to_ms,
		MAX(MAX(scrapes_ms, FLEET_STRETCH_NS / NS_PER_MS / 2), range_ms / RATE_STEPS_MAX),
		2);
}

struct asking {
	struct survey *survey;
	const struct question *question;
};

static void take_series(void *context, const struct series *series)
{
	const struct asking *asking = context;

	asking->question->take(asking->survey, series);
}

static void add_problem(struct survey *survey, struct stat_error *err)
{
	error_prefix(err, "Prometheus at %.100s", survey->url);
	fleet_add_problem(survey->fleet, err);
	survey->fleet->is_partial = true;
}

void survey_ask(struct survey *survey, const struct question *question)
{
	struct answer answer = { take_series, &(struct asking){ survey, question } };
	struct stat_error warning = { 0 }, err;
	struct http_query query = { .take = answer_feed, .context = &answer };
	char *text;

	if (survey->has_failed)
		return;
	survey->promql.grid = grid_for(survey, question->steps);
	query.query = text = promql_make(&survey->promql, question->pattern);
	query.time_ms = survey->to_ms + survey->promql.grid.offset_ms;
	survey->has_failed =
		answer_end(&answer, http_post(survey->http, &query, &err), &warning, &err);
	free(text);
	if (survey->has_failed)
		add_problem(survey, &err);
	else if (warning.cause && !survey->fleet->is_partial)
		add_problem(survey, &warning);
}

int64_t survey_time(const struct survey *survey, const struct series *series)
{
	const double seconds = MIN(MAX(series->value, 0), SECONDS_MAX);

	return ((int64_t)(seconds * 1000 + 0.5) - survey->promql.grid.offset_ms) * NS_PER_MS;
}

struct instance *survey_instance(struct survey *survey, const struct series *series)
{
	const uint32_t number =
		name_table_add(&survey->instance_names, text_of(series->labels, "instance"));

	if (number == survey->instances.count)
		vec_push(&survey->instances, (struct instance){ fleet_text(survey->fleet, "") });
	return &survey->instances.at[number];
}
