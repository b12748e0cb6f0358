// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic check */
#include <signal.h>
#include <unistd.h>

#include "base/stop.h"
#include "cmd/commands.h"
#include "cmd/judging.h"
#include "cmd/replay_range.h"
#include "cmd/state.h"
#include "output/check_result.h"

/* Only the companion links it. */
#pragma weak state_commit

/* Often enough for flaps, and for processes that end before the check does. */
#define INTERVAL_NS (500 * NS_PER_MS)

/* Any other way to fail would read as a warning, whose status is 1. */
static const struct oom_message *oom_message_for(const struct cli *cli)
{
	static const struct oom_message text = { "RDMA UNKNOWN - out of memory\n", HEALTH_UNKNOWN };
	static const struct oom_message json = {
		"[{\"status\":\"UNKNOWN\",\"rule\":\"out-of-memory\",\"host\":null,\"problem\":"
		"\"out of memory\",\"cause\":null,\"next\":null,\"suspect\":null}]\n",
		HEALTH_UNKNOWN
	};

	return cli_option(cli, OPT_JSON) ? &json : &text;
}

/* Finishes the engine, prints its findings and frees it. Returns the exit status. */
static int conclude(struct cli *cli, struct engine *engine, const struct sample *sample,
		    const struct request *request)
{
	struct check_result result = { engine, sample, sample->origin.host,
				       request && request_has(request, KW_PERFDATA) };
	struct writer writer = cli_writer(cli, &cli->out);
	struct origin here = { 0 };
	enum health verdict;

	if (!sample->ticks && !(request && request_replays(request))) {
		gethostname(here.host, sizeof(here.host) - 1);
		result.host = here.host;
	}
	writer.with_netns = request && request->links.netns.count;
	engine_finish(engine);
	verdict = engine_verdict(engine);
	write_check(&writer, &result);
	writer_close(&writer);
	engine_free(engine);
	return (int)(cli_flush(cli) ? verdict : HEALTH_UNKNOWN);
}

/* A plugin's caller reads stdout only; a person expects errors on stderr. */
int refuse_check(struct cli *cli, const struct stat_error *err)
{
	struct engine engine = { 0 };

	cli_fail(cli, err);
	engine_add_error(&engine, RULE_USAGE, HEALTH_UNKNOWN, err);
	return conclude(cli, &engine, &(struct sample){ 0 }, NULL);
}

/* Returns whether every threshold names something. */
static bool accept_thresholds(struct engine *engine, const struct sample *sample)
{
	error_list errors = unknown_thresholds(engine, sample);
	const bool are_known = !errors.count;

	vec_for_each(err, &errors)
		engine_add_error(engine, RULE_USAGE, HEALTH_UNKNOWN, err);
	vec_free(&errors);
	return are_known;
}

static void observe(struct source *source, const struct request *request, struct sample *sample,
		    struct engine *engine)
{
	struct tick tick = { 0 };
	bool is_first = true;

	while (next_in_range(source, sample, request)) {
		if (is_first && !sample->is_recorded && !accept_thresholds(engine, sample))
			return;
		engine_add_sample(engine, sample);
		/* With no link, a live look would only wait for nothing. */
		if (is_first && !sample->is_recorded && !sample->links.count)
			return;
		is_first &= sample->is_recorded;
	}
	if (stop_requested()) {
		struct stat_error err;

		error_set(&err, EINTR, "interrupted before the check was over");
		engine_add_error(engine, RULE_INTERRUPTED, HEALTH_UNKNOWN, &err);
		if (sample->ticks && !sample->is_recorded && source_last(source, &tick)) {
			sample_apply(sample, &tick);
			engine_add_sample(engine, sample);
		}
	} else if (!sample->ticks && !source->problems.count) {
		engine_add_error(engine, RULE_TOO_SHORT, HEALTH_UNKNOWN, &(struct stat_error){ 0 });
	}
	/* In a recording, the device that has a name may come late. */
	if (sample->is_recorded)
		accept_thresholds(engine, sample);
}

static void add_problems(struct engine *engine, struct source *source)
{
	const bool resumes = engine->settings.resumes;

	vec_for_each(problem, &source->problems)
		engine_add_error(engine, resumes ? RULE_STATE_FILE : RULE_RECORDING,
				 resumes && problem->cause == STATE_STARTS_AFRESH ? HEALTH_OK
										  : HEALTH_UNKNOWN,
				 problem);
	vec_free(&source->problems);
}

int check_check(const struct request *request, struct stat_error *err)
{
	if (request_replays(request) && (request->state || request->duration_ns))
		return error_set(err, EINVAL, "\"%s\" does not apply to a recording",
				 request->state ? "state" : "duration");
	return 0;
}

static struct demand demand_for(const struct request *request, bool has_filter)
{
	struct demand demand = { .parts = PARTS_OF_EVIDENCE | PART_BIT(PART_SETTINGS) |
					  (has_filter ? PART_BIT(PART_QPS) : 0),
				 .with_peers = request_needs_peers(request),
				 .with_own_memlock = true,
				 .with_netdev_traffic = true,
				 .interval_ns = INTERVAL_NS,
				 .patience_ns = SUMMING_PATIENCE_NS };

	if (!request_replays(request)) {
		demand.totals_interval_ns = LIMIT_WINDOW_NS;
		demand.duration_ns = request->duration_ns ? request->duration_ns : LIMIT_WINDOW_NS;
	}
	return demand;
}

int check_view(struct cli *cli, const struct request *request, struct source *source)
{
	const struct qp_filter *filter =
		qp_filter_facts(&request->filter) ? &request->filter : NULL;
	struct sample sample = {
		.filter = filter,
		/* An account is seen once more after its end, to tell if it is incomplete. */
		.keep_ended_ns = 1,
		/* A link that is renamed back is followed across its absence, unless for weeks. */
		.keep_gone = !request_replays(request),
		.groupings = filter ? GROUPING_BIT(BY_PROCESS) : 0,
	};
	struct engine engine = engine_for(request);
	int status;

	engine.settings.selection = filter;
	if (request->from_ns || request->to_ns)
		engine.settings.to_ns = request->to_ns ? replay_range_end(request) : realtime_ns();
	source->demand = demand_for(request, filter);
	stop_catch();
	observe(source, request, &sample, &engine);
	stop_release();
	add_problems(&engine, source);
	status = conclude(cli, &engine, &sample, request);
	sample_free(&sample);
	return status;
}

int cmd_check(struct cli *cli, const struct request *request)
{
	const struct oom_message *former = on_out_of_memory(oom_message_for(cli));
	struct source *source = view_open(cli, request, (struct demand){ 0 }, SUMMING_MAX_AGE_NS);
	struct stat_error err;
	int status;

	/* Dying of a closed pipe would leave the draft of the state file behind. */
	if (request->state)
		signal(SIGPIPE, SIG_IGN);
	status = check_view(cli, request, source);
	/* Until the findings have been written, the next run has to find them again. */
	if (request->state && state_commit && !cli->out.error && state_commit(source, &err)) {
		cli_fail(cli, &err);
		status = status ? status : HEALTH_UNKNOWN;
	}
	source->close(source);
	on_out_of_memory(former);
	return status;
}
