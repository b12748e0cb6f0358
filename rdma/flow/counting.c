// SPDX-License-Identifier: GPL-2.0-or-later
/* The life of a run: install, sample, and take down. */
#include <unistd.h>

#include "base/stop.h"
#include "flow.h"

/* How often a run that prints only at its end looks whether its device is still there. */
#define PRESENCE_CHECK_NS NS_PER_S

static bool install(struct counting *counting, const struct link *link)
{
	const struct request *request = counting->request;
	const struct flow_plan *plan = counting->plan;
	const int first =
		request_has(request, KW_PRIORITY) ? (int)request->priority : FLOW_ANY_PRIORITY;
	const struct flow_rule *culprit = NULL;
	struct obstacle obstacle;
	struct tap tap;

	if (!tap_open(&tap, link, &obstacle) &&
	    !tap_install(&tap, plan, first, &culprit, &obstacle)) {
		vec_push(&counting->taps, tap);
		return true;
	}
	tap_close(&tap);
	obstacle_check_removal(&counting->cli->host, link, &obstacle);
	error_prefix(&obstacle.err, "cannot count on " LINK_FMT, LINK_ARG(link));
	if (culprit)
		flow_rules_blame(plan->rules, culprit->line, &obstacle.err);
	cli_fail(counting->cli, &obstacle.err);
	return false;
}

/* Closes the taps that fail. Returns whether any is left, and the output has been written. */
static bool sample(struct counting *counting)
{
	const int64_t wall_ns = counting->interval_ns ? realtime_ns() : 0;
	struct cli *cli = counting->cli;
	struct stat_error err;
	bool any = false;

	vec_for_each(tap, &counting->taps) {
		const int ret = tap_read(tap, wall_ns);

		if (ret) {
			link_error(&cli->host, tap->link, ret, "read the flow counters of", &err);
			cli_fail(cli, &err);
			tap_close(tap);
		}
		any |= tap->context != NULL;
	}
	if (any)
		report_print(counting);
	return cli_flush(cli) && any;
}

/* The last sample holds the totals, whatever ends the run. */
static void sample_until_end(struct counting *counting)
{
	const struct request *request = counting->request;
	const int64_t interval_ns = counting->interval_ns, start_ns = monotonic_ns();
	const int64_t end_ns = request->duration_ns ? start_ns + request->duration_ns : INT64_MAX;
	uint64_t samples = 0;
	bool last = false;

	while (!last) {
		const int64_t tick_ns = tick_next(
			start_ns, interval_ns ? interval_ns : PRESENCE_CHECK_NS, monotonic_ns());

		last = !stop_wait_until(tick_ns < end_ns ? tick_ns : end_ns) ||
		       monotonic_ns() >= end_ns || ++samples == request->count;
		/* Every link of a run is a port of one device. */
		if (last || interval_ns ||
		    link_is_gone(&counting->cli->host, counting->taps.at->link))
			last |= !sample(counting);
	}
}

void counting_run(struct cli *cli, const struct request *request, const struct flow_plan *plan)
{
	struct counting counting = { cli, request, plan, request->interval_ns };
	link_list links = cli_links(cli, request);
	bool ready = links.count && !cli->failed;

	if (request->count && !request->interval_ns)
		counting.interval_ns = NS_PER_S;
	stop_catch();
	for (size_t i = 0; ready && i < links.count; i++)
		ready = install(&counting, &links.at[i]);
	if (ready && !counting.interval_ns && !request->duration_ns && isatty(STDERR_FILENO))
		cli_note(cli, "counting; press Ctrl-C for the totals");
	if (ready)
		sample_until_end(&counting);
	vec_for_each(tap, &counting.taps)
		tap_close(tap);
	stop_release();
	vec_free(&counting.taps);
	vec_free(&links);
}
