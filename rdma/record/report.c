// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic report */
#include "report.h"

#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "cmd/judging.h"
#include "cmd/replay_range.h"
#include "cmd/view.h"
#include "output/report.h"
#include "recording/job_search.h"
#include "recording/replay.h"

/* A screen's lines, less the shell's prompt: on a small terminal, and where there is none. */
#define LINES_MIN 23
#define LINES_USUAL 49

struct reporter {
	const struct request *request;
	struct sample sample;
	struct totals totals;
	struct engine engine;
	row_list rows;
	struct phrase unlisted; /* why some link's QPs were not all seen */
};

static bool has_filter(const struct request *request)
{
	const struct qp_filter *filter = &request->filter;

	return qp_filter_facts(filter) || filter->lqpn.count || filter->cntn.count;
}

static enum grouping grouping_of(const struct request *request)
{
	return request->by == BY_LINK && has_filter(request) ? BY_PROCESS : request->by;
}

static size_t screen_lines(const struct cli *cli)
{
	struct winsize size;

	if (cli_option(cli, OPT_DETAILS))
		return SIZE_MAX;
	if (ioctl(cli->out.fd, TIOCGWINSZ, &size) || !size.ws_row)
		return LINES_USUAL;
	return MAX(size.ws_row - 1U, LINES_MIN);
}

/* A filter hides the findings of a link where nothing matched, such as that it went unread. */
static void find_unlisted(struct reporter *reporter, bool is_last)
{
	const struct sample *sample = &reporter->sample;

	vec_for_each(link, &sample->links) {
		const struct part_status *qps = &(*link)->status[PART_QPS];
		const struct part_status *status = qps->state == PART_FAILED ? qps
						   : is_last ? rows_unanswered(*link, BY_PROCESS)
							     : NULL;

		if ((*link)->unknown_peers && !reporter->unlisted.text[0])
			phrase_add(&reporter->unlisted, "the peers of some QPs were not recorded");
		if (sample->filter && status && status->error && !reporter->unlisted.text[0])
			phrase_add(&reporter->unlisted, "%s", status->error->what);
	}
}

static void add_tick(struct reporter *reporter)
{
	const struct sample *sample = &reporter->sample;
	const int64_t from_ns = reporter->request->from_ns;

	if (sample->ticks == 1 && from_ns && sample->wall_ns - from_ns > sample_leeway_ns(sample))
		reporter->totals.from_ns = from_ns;
	find_unlisted(reporter, false);
	totals_add(&reporter->totals, sample);
	engine_add_sample(&reporter->engine, sample);
}

static void finish(struct reporter *reporter)
{
	const struct sample *sample = &reporter->sample;
	const int64_t to_ns = reporter->engine.settings.to_ns;

	find_unlisted(reporter, true);
	if (to_ns - sample->wall_ns > sample_leeway_ns(sample))
		totals_finish(&reporter->totals, to_ns);
	if (reporter->request->filter.job)
		totals_trim(&reporter->totals);
	totals_rows(&reporter->totals, sample, &reporter->rows);
	engine_finish(&reporter->engine);
}

static void print(struct cli *cli, const struct reporter *reporter)
{
	const char *job = reporter->request->filter.job;

	/* A job that is not there has no time to put in a heading. */
	if (job && !reporter->rows.count && cli->writer.format == AS_TEXT)
		return;
	setlocale(LC_CTYPE, "");
	write_report(&cli->writer, &cli->counters,
		     &(struct report){ .totals = &reporter->totals,
				       .engine = &reporter->engine,
				       .rows = reporter->rows,
				       .interval_ns = reporter->sample.recorded_interval_ns,
				       .filtered = reporter->sample.filter,
				       .with_facts = cli_option(cli, OPT_DETAILS),
				       .lines = screen_lines(cli),
				       .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
				       .job = job });
}

/* A recording with nothing to show must not pass for one in which nothing went wrong. */
static void fail_if_empty(struct cli *cli, const struct reporter *reporter)
{
	struct stat_error err;

	if (reporter->rows.count ||
	    (cli->failed && !(reporter->sample.ticks && reporter->request->filter.job)))
		return;
	if (!reporter->sample.ticks)
		error_set(&err, ENODATA, "the recording has no samples");
	else if (reporter->sample.filter)
		error_set(&err, ESRCH, "no recorded QP matches %s",
			  qp_filter_phrase(reporter->sample.filter).text);
	else if (reporter->totals.by == BY_LINK)
		error_set(&err, ENODEV, "the recording has no RDMA link to report on");
	else
		return;
	if (err.cause == ESRCH && reporter->request->filter.job)
		error_hint(&err, "the job used no RDMA here while the recorder ran, or it came and "
				 "went between two samples with no \"qp follow\" running");
	cli_fail(cli, &err);
}

static bool wants_whole_job(const struct request *request)
{
	return request->filter.job && !request->from_ns && !request->to_ns;
}

/* Replaying weeks takes many seconds, so a job's time is looked up first. */
static struct source *open_source(const struct request *request, struct request *narrowed)
{
	const enum grouping by = grouping_of(request);

	*narrowed = *request;
	if (wants_whole_job(request))
		job_search(request->read ? request->read : RECORDINGS_FOLDER, request->filter.job,
			   &narrowed->from_ns, &narrowed->to_ns);
	return view_open_recording(
		narrowed, (struct demand){ .parts = PARTS_OF_EVIDENCE |
						    (by == BY_LINK ? 0 : rows_parts(by)) });
}

int report_view(struct cli *cli, const struct request *request, struct source *source)
{
	const enum grouping by = grouping_of(request);
	struct reporter reporter = {
		.request = request,
		.sample = { .filter = has_filter(request) ? &request->filter : NULL,
			    .groupings = GROUPING_BIT(by) },
		.totals = { .by = by, .by_name = true, .whole_lives = wants_whole_job(request) },
		.engine = engine_for(request),
	};

	reporter.engine.settings.to_ns = replay_range_end(request);
	while (next_in_range(source, &reporter.sample, request))
		add_tick(&reporter);
	if (reporter.sample.ticks) {
		error_list errors = unknown_thresholds(&reporter.engine, &reporter.sample);

		finish(&reporter);
		print(cli, &reporter);
		if (reporter.unlisted.text[0])
			cli_note(cli, "note: QPs that match may be missing: %s",
				 reporter.unlisted.text);
		cli_fail_all(cli, &errors);
	}
	cli_fail_all(cli, &source->problems);
	cli_fail_all(cli, &reporter.engine.unmatched);
	fail_if_empty(cli, &reporter);
	vec_free(&reporter.rows);
	engine_free(&reporter.engine);
	totals_free(&reporter.totals);
	sample_free(&reporter.sample);
	return EXIT_SUCCESS;
}

int cmd_report(struct cli *cli, const struct request *request)
{
	struct request narrowed;
	struct source *source = open_source(request, &narrowed);
	const int status = report_view(cli, request, source);

	source->close(source);
	return status;
}
