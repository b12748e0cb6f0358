// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/exporter.h"

#include <sys/param.h>

#include "base/stop.h"
#include "base/times.h"
#include "kernel/netns_map.h"
#include "proc/hidepid.h"

#define KEEP_ENDED_NS (300 * NS_PER_S)
#define KEEP_FAILED_QP_NS (600 * NS_PER_S)
/* A slow device is reported again only after it has been on time for this long. */
#define ON_TIME_NS (300 * NS_PER_S)
/* A recorder has stopped when it has missed this many samples. A slow device can hold one up. */
#define STALE_INTERVALS 3
#define STALE_SLACK_NS (2 * NS_PER_S)

bool exporter_serves(const struct request *request)
{
	return request->listen || (!request->output && passed_socket_count());
}

int exporter_check(const struct cli *cli, struct stat_error *err)
{
	if (!cli_option(cli, OPT_JSON))
		return 0;
	error_set(err, EINVAL, "export prints the Prometheus text format, so -json does not apply");
	return error_hint(err, "\"rdma -j statistic show all\" gives the counters as JSON");
}

/* Every user of the host can scrape the server, and read the file of "output". */
static bool must_hide_users(const struct request *request)
{
	gid_t group;

	return (exporter_serves(request) || request->output) && !request->parts &&
	       proc_hides_pids(&group);
}

void exporter_init(struct exporter *exporter, const struct request *request)
{
	const bool hides_users = must_hide_users(request);
	const unsigned int groups = request->parts
					    ? request->parts
					    : METRICS_ALL & ~(hides_users ? METRICS_OF_USERS : 0);

	*exporter = (struct exporter){
		.sample = { .keep_ended_ns = KEEP_ENDED_NS,
			    .groupings = (groups & (METRICS_PROCESS | METRICS_PEER)
						  ? GROUPING_BIT(BY_PROCESS)
						  : 0) |
					 (groups & METRICS_PEER ? GROUPING_BIT(BY_PEER) : 0) },
		.hides_users = hides_users,
		.metrics = { groups,
			     request_has(request, KW_MAX_SERIES) ? request->max_series
								 : METRICS_MAX_SERIES,
			     .table.with_aliases = request_has(request, KW_NAMES) },
	};
}

void exporter_free(struct exporter *exporter)
{
	metrics_free(&exporter->metrics);
	sample_free(&exporter->sample);
}

void exporter_demand(const struct exporter *exporter, unsigned int groups, struct demand *demand)
{
	groups &= exporter->metrics.groups;
	demand->parts = metrics_parts(groups);
	demand->with_netdev_traffic = groups & METRICS_NETDEV;
	demand->with_peers = groups & METRICS_PEER;
}

/* Several parts can fail with the same words, which are said once. */
static void report(error_list *problems, const struct stat_error *problem)
{
	if (!problems->count || strcmp(vec_last(problems)->what, problem->what) != 0)
		vec_push(problems, *problem);
}

/* It takes the place of the same QP, or else of the oldest. */
static void keep_failed_qp(struct link_failures *failures, const struct failed_qp *qp,
			   int64_t now_ns)
{
	struct recent_failure *place = failures->qps;

	for (size_t i = 1; i < FAILED_QPS_KEPT && place->qp.lqpn != qp->lqpn; i++)
		if (failures->qps[i].qp.lqpn == qp->lqpn ||
		    failures->qps[i].until_ns < place->until_ns)
			place = &failures->qps[i];
	*place = (struct recent_failure){ *qp, now_ns + KEEP_FAILED_QP_NS };
}

static void update_failures(struct link_failures *failures, const struct sampled_link *link,
			    const struct sample *sample, error_list *problems)
{
	bool was_reset = false;

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];
		const bool late = status->state == PART_LATE;
		const bool was_on_time =
			!failures->late_ns || sample->time_ns - failures->late_ns > ON_TIME_NS;

		if (!metrics_needs(id))
			continue;
		for (size_t i = 0; i < set_size(&link->sets[id]); i++)
			was_reset |= link->sets[id].at[i].was_reset;
		if (status->error && (late ? was_on_time : status->error_is_new))
			report(problems, status->error);
		if (late)
			failures->late_ns = sample->time_ns;
	}
	failures->samples += !metrics_is_success(sample, link);
	failures->resets += was_reset;
	vec_for_each(failure, &link->failures)
		keep_failed_qp(failures, &failure->qp, sample->time_ns);
}

static int serial_compare(const void *a, const void *b)
{
	const struct link_failures *left = a, *right = b;

	return COMPARE(left->serial, right->serial);
}

void exporter_apply(struct exporter *exporter, struct tick *tick, error_list *problems)
{
	struct sample *sample = &exporter->sample;
	failure_list before = exporter->metrics.failures, now = { 0 };
	const bool lacked_namespaces = metrics_lack_namespaces(sample);

	sample_apply(sample, tick);
	if (sample->list_error_is_new)
		report(problems, &sample->list_error);
	vec_for_each(error, &sample->unmatched)
		if (sample->ticks == 1 || (error->cause == EXDEV && !lacked_namespaces))
			report(problems, error);
	vec_sort(&before, serial_compare);
	vec_for_each(link, &sample->links) {
		struct link_failures failures = { .serial = (*link)->serial };
		const struct link_failures *known = vec_find(&before, &failures, serial_compare);

		if (known)
			failures = *known;
		/* It is the device that is slow, so its other links do not report that again. */
		if (now.count && link[-1]->link.dev == (*link)->link.dev &&
		    vec_last(&now)->late_ns > failures.late_ns)
			failures.late_ns = vec_last(&now)->late_ns;
		if ((*link)->presence == LINK_PRESENT)
			update_failures(&failures, *link, sample, problems);
		vec_push(&now, failures);
	}
	vec_free(&before);
	exporter->metrics.failures = now;
}

void exporter_warn_if_partial(struct exporter *exporter, struct cli *cli)
{
	const struct sample *sample = &exporter->sample;
	struct stat_error note;

	/* Opening the source has said how things stood at first. */
	if (sample->origin.is_partial && !exporter->was_partial && sample->ticks > 1 &&
	    !sample->is_recorded) {
		netns_partial_note(&note);
		cli_warn(cli, &note);
	}
	exporter->was_partial = sample->origin.is_partial;
}

static void print_sample(struct exporter *exporter, const struct sample *sample, struct out *out)
{
	if (exporter->hides_users)
		out_string(out, "# " HIDDEN_USERS_NOTE "\n");
	metrics_print(&exporter->metrics, sample, out);
}

/* The last series, which covers the time that printing the others took. */
static void print_duration(int64_t began_ns, struct out *out)
{
	metrics_print_gauge(out, "rdma_scrape_duration_seconds",
			    "The time that reading and printing this sample took.",
			    ns_to_seconds(monotonic_ns() - began_ns));
}

void exporter_print(struct exporter *exporter, int64_t began_ns, struct out *out)
{
	print_sample(exporter, &exporter->sample, out);
	print_duration(began_ns, out);
}

bool exporter_scrape(struct exporter *exporter, struct source *source, struct out *out,
		     error_list *problems)
{
	const int64_t began_ns = monotonic_ns();
	struct tick tick = { 0 };
	enum source_event event;

	exporter_demand(exporter, METRICS_ALL, &source->demand);
	source->demand.now = true;
	do
		event = source_next(source, -1, &tick);
	while (event == SOURCE_WAITING && !stop_requested());
	if (event != SOURCE_TICK)
		return false;
	exporter_apply(exporter, &tick, problems);
	exporter_print(exporter, began_ns, out);
	return true;
}

bool exporter_is_stale(const struct exporter *exporter, int64_t age_ns)
{
	return !exporter->sample.ticks ||
	       (age_ns - STALE_SLACK_NS) / STALE_INTERVALS > exporter->sample.recorded_interval_ns;
}

void exporter_print_recorded(struct exporter *exporter, int64_t age_ns, struct out *out)
{
	const int64_t began_ns = monotonic_ns();
	struct sample sample = exporter->sample;

	if (exporter_is_stale(exporter, age_ns))
		error_set(&sample.list_error, ENODATA, "the recording has no recent sample");
	print_sample(exporter, &sample, out);
	if (sample.ticks)
		metrics_print_gauge(out, "rdma_recording_timestamp_seconds",
				    "When the recording's newest sample was taken.",
				    ns_to_seconds(sample.wall_ns));
	if (sample.ticks && age_ns >= 0)
		metrics_print_gauge(out, "rdma_recording_age_seconds",
				    "How old the recording's newest sample is.",
				    ns_to_seconds(age_ns));
	print_duration(began_ns, out);
}

static void report_present_failures(const struct sample *sample, error_list *problems)
{
	if (sample->list_error.cause)
		report(problems, &sample->list_error);
	vec_for_each(error, &sample->unmatched)
		report(problems, error);
	vec_for_each(link, &sample->links)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if (metrics_needs(id) && (*link)->status[id].error)
				report(problems, (*link)->status[id].error);
}

bool exporter_replay(struct exporter *exporter, struct source *source, int64_t end_ns,
		     struct out *out, error_list *problems)
{
	const struct sample *sample = &exporter->sample;
	error_list past = { 0 };
	struct tick tick = { 0 };
	enum source_event event;
	struct stat_error err;
	int64_t age_ns;

	exporter_demand(exporter, METRICS_ALL, &source->demand);
	while ((event = source_next(source, -1, &tick)) != SOURCE_END && !stop_requested()) {
		if (event == SOURCE_TICK)
			exporter_apply(exporter, &tick, &past);
		past.count = 0;
	}
	tick_free(&tick);
	vec_free(&past);
	if (!sample->ticks)
		return false;
	age_ns = end_ns ? MAX(end_ns - sample->wall_ns, 0) : -1;
	report_present_failures(sample, problems);
	if (exporter_is_stale(exporter, age_ns)) {
		error_set(&err, ENODATA, "the last sample before %s is from %s",
			  time_phrase(end_ns).text, time_phrase(sample->wall_ns).text);
		report(problems, &err);
	}
	exporter_print_recorded(exporter, age_ns, out);
	return true;
}
