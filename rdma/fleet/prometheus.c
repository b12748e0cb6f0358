// SPDX-License-Identifier: GPL-2.0-or-later
/* A fleet from Prometheus, in queries that each give one value for a link or a counter. */
#include "prometheus.h"

#include <sys/param.h>

#include "base/clock.h"
#include "inputs.h"

#define USUAL_RANGE_NS (NS_PER_S * 15 * 60)

static void free_links(struct instance *instance)
{
	vec_for_each(link, &instance->links) {
		free((*link)->addresses);
		vec_free(&(*link)->falls);
		vec_free(&(*link)->counters);
		free(*link);
	}
	vec_free(&instance->links);
}

void read_prometheus(struct fleet *fleet, const char *url, const char *match)
{
	const int64_t to_ns = fleet->to_ns ? MIN(fleet->to_ns, realtime_ns()) : realtime_ns();
	const int64_t range_ns = fleet->from_ns ? to_ns - fleet->from_ns : USUAL_RANGE_NS;
	struct prom_session session = { fleet, url, .promql.range_ms = MAX(range_ns / NS_PER_MS, 1),
					.to_ms = to_ns / NS_PER_MS };
	struct stat_error err;

	/* A server that has stopped scraping knows nothing of the present. */
	fleet->to_ns = to_ns;
	if (matchers_parse(match, &session.promql.matchers, &err) ||
	    !(session.http = http_open(url, &err))) {
		fleet_add_problem(fleet, &err);
	} else {
		if (ask_hosts(&session)) {
			ask_links(&session);
			ask_counters(&session);
		}
		http_close(session.http);
	}
	/* The rules would take what was never asked for to be absent or quiet. */
	if (session.has_failed)
		fleet_forget_hosts(fleet);
	else
		add_evidence(&session);
	vec_for_each(instance, &session.instances)
		free_links(instance);
	matchers_free(&session.promql.matchers);
	name_table_free(&session.instance_names);
	vec_free(&session.instances);
}
