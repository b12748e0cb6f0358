// SPDX-License-Identifier: GPL-2.0-or-later
/* A fleet from Prometheus, in a fixed number of queries that each give one value for a link. */
#include "prometheus.h"

#include <sys/param.h>

#include "base/clock.h"
#include "inputs.h"

#define USUAL_RANGE_NS (NS_PER_S * 15 * 60)

void read_prometheus(struct fleet *fleet, const char *url, const char *match)
{
	const int64_t to_ns = fleet->to_ns ? MIN(fleet->to_ns, realtime_ns()) : realtime_ns();
	const int64_t range_ns = fleet->from_ns ? to_ns - fleet->from_ns : USUAL_RANGE_NS;
	struct survey survey = { fleet, url, .promql.range_ms = MAX(range_ns / NS_PER_MS, 1),
				 .to_ms = to_ns / NS_PER_MS };
	struct stat_error err;

	/* A server that has stopped scraping knows nothing of the present. */
	fleet->to_ns = to_ns;
	if (matchers_parse(match, &survey.promql.matchers, &err) ||
	    !(survey.http = http_open(url, &err))) {
		fleet_add_problem(fleet, &err);
	} else {
		if (survey_hosts(&survey))
			survey_links(&survey);
		http_close(survey.http);
	}
	/* The rules would take what was never asked for to be absent or quiet. */
	if (survey.has_failed)
		fleet_forget_hosts(fleet);
	matchers_free(&survey.promql.matchers);
	name_table_free(&survey.instance_names);
	vec_free(&survey.instances);
}
