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
