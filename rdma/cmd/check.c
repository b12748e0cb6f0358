// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic check */
#include <unistd.h>

#include "base/stop.h"
#include "cmd/commands.h"
#include "cmd/state.h"

/* Often enough for wraps, and for processes that end before the check does. */
#define INTERVAL_NS (500 * NS_PER_MS)

/* Any other way to fail would read as a warning, whose status is 1. */
static const struct last_words *words_for_no_memory(const struct cli *cli)
{
	static const struct last_words text = { "RDMA UNKNOWN - out of memory\n", HEALTH_UNKNOWN };
	static const struct last_words json = {
		"[{\"status\":\"UNKNOWN\",\"rule\":\"out-of-memory\",\"host\":null,\"problem\":"
		"\"out of memory\",\"cause\":null,\"next\":null,\"suspect\":null}]\n",
		HEALTH_UNKNOWN
	};

	return cli_option(cli, OPT_JSON) ? &json : &text;
}

static int report(struct cli *cli, struct health_check *check, const char *host, bool with_perfdata)
{
	struct printer printer = cli_printer(cli, &cli->out, NULL);
	const enum health verdict = health_verdict(check);
	struct origin here = { 0 };

	/* A line that is refused for its format still needs an answer on stdout. */
	if (!printer.format->check)
		printer.format = &format_text;
	if (!host)
		gethostname(here.host, sizeof(here.host) - 1);
	printer.format->check(
		&printer,
		&(struct check_result){ verdict, check, host ? host : here.host, with_perfdata });
	printer_free(&printer);
	health_free(check);
	return (int)(cli_flush(cli) ? verdict : HEALTH_UNKNOWN);
}

/* A plugin's caller reads stdout only; a person expects errors on stderr. */
int refuse_check(struct cli *cli, const struct stat_error *err)
{
	struct health_check check = { 0 };

	cli_fail(cli, err);
	health_add(&check, "usage", HEALTH_UNKNOWN, err);
	return report(cli, &check, NULL, false);
}

/* Whether a live look would only wait for nothing. */
static bool is_futile(const struct sample *sample)
{
	return !sample->is_recorded && !sample->links.count;
}

static void mark_named_ports(struct look *look, const link_patterns *patterns)
{
	vec_for_each(past, &look->links)
		vec_for_each(pattern, patterns)
			(*past)->port_is_named |= pattern->port == (*past)->link.port &&
						  glob_match(pattern->device, (*past)->link.name);
}

static void observe(struct source *source, const link_patterns *named, struct sample *sample,
		    struct health_check *check)
{
	struct stat_error err;
	struct tick tick = { 0 };
	bool has_checked_names = false;

	while (view_next(source, sample)) {
		look_take(&check->look, sample);
		if (!has_checked_names && !(check->look.resumes && sample->is_recorded)) {
			has_checked_names = true;
			/* In a recording, the device that has a name may come later. */
			if (!sample->is_recorded && !health_accepts_thresholds(check))
				return;
			if (is_futile(sample))
				break;
		}
	}
	if (stop_requested() || (!sample->ticks && !source->problems.count)) {
		error_set(&err, EINTR,
			  stop_requested() ? "interrupted before the check was over"
					   : "there is no sample to judge");
		health_add(check, stop_requested() ? "interrupted" : "not-covered", HEALTH_UNKNOWN,
			   &err);
	}
	if (!sample->ticks)
		return;
	if (stop_requested() && !sample->is_recorded && source_last(source, &tick)) {
		sample_apply(sample, &tick);
		look_take(&check->look, sample);
	}
	if (sample->is_recorded)
		health_accepts_thresholds(check);
	mark_named_ports(&check->look, named);
	health_judge(check, sample);
}

static void take_problems(struct health_check *check, struct source *source)
{
	const bool resumes = check->look.resumes;

	vec_for_each(problem, &source->problems)
		health_add(check, resumes ? "state-file" : "recording",
			   resumes && problem->cause == STATE_STARTS_AFRESH ? HEALTH_OK
									    : HEALTH_UNKNOWN,
			   problem);
	vec_free(&source->problems);
}

/* Where the range ends that a recording must cover; 0 if it may end anywhere. */
static int64_t end_of_range(const struct request *request)
{
	const int64_t now_ns = realtime_ns();

	if (!request->from_ns && !request->to_ns)
		return 0;
	return request->to_ns && request->to_ns < now_ns ? request->to_ns : now_ns;
}

static bool picks_namespaces(const struct request *request)
{
	vec_for_each(name, &request->links.netns)
		if (strcmp(*name, "all") == 0)
			return false;
	return request->links.netns.count;
}

int check_check(const struct request *request, struct stat_error *err)
{
	if (request_replays(request) && (request->state || request->duration_ns))
		return error_set(err, EINVAL, "\"%s\" does not apply to a recording",
				 request->state ? "state" : "duration");
	return 0;
}

int check_view(struct cli *cli, const struct request *request, struct source *source)
{
	const struct last_words *former = on_out_of_memory(words_for_no_memory(cli));
	const struct qp_filter *filter =
		qp_filter_facts(&request->filter) ? &request->filter : NULL;
	/* A link that is renamed back is followed across its absence, unless that may be weeks. */
	struct sample sample = { .filter = filter,
				 .keep_gone = !request_replays(request),
				 .groupings = GROUPING_BIT(request->by),
				 /* An account is seen once more after its end, to tell whether it
				    lacks something. */
				 .keep_ended_ns = 1 };
	struct health_check check = {
		.links_named = request->links.include.count,
		.expected_links = request->expected_links,
		.expected_speed = request->expected_speed,
		.from_ns = request->from_ns,
		.to_ns = end_of_range(request),
		.look = { .thresholds = &request->thresholds,
			  .resumes = request->state,
			  .picks_namespaces = picks_namespaces(request) },
	};
	int status;

	source->demand = (struct demand){ .parts = PARTS_OF_HEALTH,
					  .interval_ns = INTERVAL_NS,
					  .patience_ns = SUMMING_PATIENCE_NS };
	if (filter)
		source->demand.parts |= PART_BIT(PART_QPS);
	if (request->by == BY_PEER)
		source->demand.parts |= WITH_PEERS;
	if (!request_replays(request))
		source->demand.duration_ns =
			request->duration_ns ? request->duration_ns : STRETCH_NS;
	stop_catch();
	observe(source, &request->links.include, &sample, &check);
	stop_release();
	take_problems(&check, source);
	status = report(cli, &check,
			sample.ticks || request_replays(request) ? sample.origin.host : NULL,
			request_has(request, KW_PERFDATA));
	sample_free(&sample);
	on_out_of_memory(former);
	return status;
}

int cmd_check(struct cli *cli, const struct request *request)
{
	const struct last_words *former = on_out_of_memory(words_for_no_memory(cli));
	const int status = view_run(cli, request, SUMMING_MAX_AGE_NS, check_view);

	on_out_of_memory(former);
	return status;
}
