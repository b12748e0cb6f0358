// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic check */
#include "base/stop.h"
#include "cmd/commands.h"

#define DURATION_NS (5 * NS_PER_S)
/* Often enough for wraps, and for processes that end before the check does. */
#define INTERVAL_NS (500 * NS_PER_MS)

static int report(struct cli *cli, struct health_check *check, const struct sample *sample)
{
	struct printer printer = cli_printer(cli, &cli->out, NULL);
	const enum health verdict = health_verdict(check);
	row_list processes = { 0 };

	/* A line that is refused for its format still needs an answer on stdout. */
	if (!printer.format->check)
		printer.format = &format_text;
	rows_group(sample, BY_PROCESS, &processes);
	printer.format->check(
		&printer, &(struct check_result){ verdict, check, &processes, sample->links.count,
						  sample->time_ns - sample->start_ns });
	vec_free(&processes);
	printer_free(&printer);
	health_free(check);
	return (int)(cli_flush(cli) ? verdict : HEALTH_UNKNOWN);
}

/* A plugin's caller reads stdout only; a person expects errors on stderr. */
int refuse_check(struct cli *cli, const struct stat_error *err)
{
	struct health_check check = { 0 };

	cli_fail(cli, err);
	health_add_unknown(&check, err);
	return report(cli, &check, &(struct sample){ 0 });
}

static void add_interruption(struct health_check *check)
{
	struct stat_error err;

	error_set(&err, EINTR, "interrupted before the check was over");
	health_add_unknown(check, &err);
}

/* The sample has its first tick. */
static void observe(struct source *source, struct sample *sample, struct health_check *check)
{
	error_list errors = view_selection_errors(sample);
	struct stat_error err;

	health_begin(check, sample);
	if (!errors.count && !sample->links.count) {
		error_set(&err, ENODEV, "there is no RDMA link to check");
		error_hint(&err, "Check that the NIC's driver is loaded.");
		vec_push(&errors, err);
	}
	if (sample->links.count && !check->findings.count) {
		while (view_next(source, sample))
			continue;
		if (stop_requested())
			add_interruption(check);
		view_finish(source, sample);
		health_judge(check, sample);
	}
	vec_for_each(error, &errors)
		health_add_unknown(check, error);
	vec_free(&errors);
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
	struct sample sample = { .keep_gone = true, .keep_ended_ns = INT64_MAX };
	struct health_check check = { .thresholds = &request->thresholds,
				      .links_named = request->links.include.count };
	int status;

	source->demand = (struct demand){
		.parts = PARTS_OF_LINK | PART_BIT(PART_COUNTERS),
		.interval_ns = INTERVAL_NS,
		.duration_ns = request->duration_ns ? request->duration_ns : DURATION_NS,
		.patience_ns = SUMMING_PATIENCE_NS,
	};
	stop_catch();
	if (view_next(source, &sample))
		observe(source, &sample, &check);
	else
		add_interruption(&check);
	stop_release();
	status = report(cli, &check, &sample);
	sample_free(&sample);
	return status;
}

int cmd_check(struct cli *cli, const struct request *request)
{
	return view_run(cli, request, SUMMING_MAX_AGE_NS, check_view);
}
