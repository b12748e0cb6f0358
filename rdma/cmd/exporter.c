// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/exporter.h"

#include "base/stop.h"

#define KEEP_ENDED_NS (300 * NS_PER_S)
/* A slow device is reported again only after it has been on time for this long. */
#define ON_TIME_NS (300 * NS_PER_S)

int exporter_check(const struct cli *cli, struct stat_error *err)
{
	if (!cli_option(cli, OPT_JSON))
		return 0;
	error_set(err, EINVAL, "export prints the Prometheus text format, so -json does not apply");
	return error_hint(err, "\"rdma -j statistic show all\" gives the counters as JSON");
}

void exporter_init(struct exporter *exporter, const struct request *request)
{
	const unsigned int groups = request->parts ? request->parts : METRICS_ALL;

	*exporter = (struct exporter){
		.sample = { .keep_ended_ns = KEEP_ENDED_NS,
			    .skip_processes = !(groups & METRICS_PROCESS) },
		.metrics = { groups, request_has(request, KW_MAX_SERIES) ? request->max_series
									 : METRICS_MAX_SERIES },
	};
}

void exporter_free(struct exporter *exporter)
{
	metrics_free(&exporter->metrics);
	sample_free(&exporter->sample);
}

unsigned int exporter_parts(const struct exporter *exporter, unsigned int groups)
{
	static const unsigned int needs[PART_COUNT] = {
		[PART_STATE] = METRICS_STATE | METRICS_INFO,
		[PART_SPEED] = METRICS_STATE | METRICS_INFO,
		[PART_IDENTITY] = METRICS_INFO,
		[PART_SETTINGS] = METRICS_MODES,
		[PART_PORT] = METRICS_PORT,
		[PART_COUNTERS] = METRICS_QP | METRICS_PROCESS,
		[PART_QPS] = METRICS_PROCESS,
		[PART_DRIVER] = METRICS_DRIVER,
		[PART_NETDEV] = METRICS_NETDEV,
	};
	unsigned int parts = 0;

	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (needs[id] & groups & exporter->metrics.groups)
			parts |= PART_BIT(id);
	return parts;
}

/* Several parts can fail with the same words, which are said once. */
static void report(error_list *problems, const struct stat_error *problem)
{
	if (!problems->count || strcmp(vec_last(problems)->what, problem->what) != 0)
		vec_push(problems, *problem);
}

static void note_failures(struct link_failures *failures, const struct sampled_link *link,
			  const struct sample *sample, error_list *problems)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &link->status[id];
		const bool late = status->state == PART_LATE;
		const bool was_on_time =
			!failures->late_ns || sample->time_ns - failures->late_ns > ON_TIME_NS;

		if (status->error && (late ? was_on_time : status->error_is_new))
			report(problems, status->error);
		if (late)
			failures->late_ns = sample->time_ns;
	}
	failures->samples += !metrics_is_success(sample, link);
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

	sample_apply(sample, tick);
	if (sample->list_error_is_new)
		report(problems, &sample->list_error);
	for (size_t i = 0; sample->ticks == 1 && i < sample->unmatched.count; i++)
		report(problems, &sample->unmatched.at[i]);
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
			note_failures(&failures, *link, sample, problems);
		vec_push(&now, failures);
	}
	vec_free(&before);
	exporter->metrics.failures = now;
}

void exporter_print(struct exporter *exporter, int64_t began_ns, struct out *out)
{
	metrics_print(&exporter->metrics, &exporter->sample, out);
	metrics_print_duration(monotonic_ns() - began_ns, out);
}

bool exporter_scrape(struct exporter *exporter, struct source *source, struct out *out,
		     error_list *problems)
{
	const int64_t began_ns = monotonic_ns();
	struct tick tick = { 0 };
	enum source_event event;

	source->demand.parts = exporter_parts(exporter, METRICS_ALL);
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
