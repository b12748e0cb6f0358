// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic report */
#include "report.h"

#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <sys/param.h>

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
	struct summary summary;
	struct episodes episodes;
	error_list unmatched;	/* the patterns that have selected no link in any tick */
	struct phrase unlisted; /* why some link's QPs were not all seen */
	bool is_partial; /* some tick was of one network namespace, and others had their own devices
			  */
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

static struct sample sample_for(const struct request *request)
{
	const enum grouping by = grouping_of(request);

	return (struct sample){ .filter = has_filter(request) ? &request->filter : NULL,
				.skip_processes = by != BY_PROCESS,
				.groupings = GROUPING_BIT(by) };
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

/* Whether a tick is missing between two times. */
static bool falls_short(const struct sample *sample, int64_t from_ns, int64_t to_ns)
{
	return from_ns && to_ns && to_ns - from_ns > 2 * sample->recorded_interval_ns + NS_PER_S;
}

static void keep_unmatched(struct reporter *reporter)
{
	size_t kept = 0;

	vec_for_each(error, &reporter->unmatched) {
		bool again = error->cause == EXDEV;

		vec_for_each(now, &reporter->sample.unmatched)
			again |= strcmp(now->what, error->what) == 0;
		if (again)
			reporter->unmatched.at[kept++] = *error;
	}
	reporter->unmatched.count = kept;
	add_unread_namespaces(&reporter->unmatched, &reporter->sample);
}

/* A filter hides the episodes of a link where nothing matched, such as that it went unread. */
static void find_unlisted(struct reporter *reporter, bool is_last)
{
	const struct sample *sample = &reporter->sample;

	vec_for_each(link, &sample->links) {
		const struct part_status *qps = &(*link)->status[PART_QPS];
		const struct part_status *status = qps->state == PART_FAILED ? qps
						   : is_last ? rows_unanswered(*link, BY_PROCESS)
							     : NULL;

		if (sample->filter && status && status->error && !reporter->unlisted.text[0])
			phrase_add(&reporter->unlisted, "%s", status->error->what);
	}
}

static void follow(struct reporter *reporter)
{
	const struct sample *sample = &reporter->sample;
	const int64_t from_ns = reporter->request->from_ns;

	/* Deltas from a tick long before the range would bring in what happened outside of it. */
	if (sample->ticks == 1 && falls_short(sample, sample->wall_ns, from_ns)) {
		sample_free(&reporter->sample);
		reporter->sample = sample_for(reporter->request);
		return;
	}
	if (sample->ticks == 1) {
		vec_copy(&reporter->unmatched, &sample->unmatched);
		if (falls_short(sample, from_ns, sample->wall_ns)) {
			reporter->summary.from_ns = from_ns;
			episodes_add_gap(&reporter->episodes, sample->origin.host, from_ns,
					 sample->wall_ns);
		}
	}
	keep_unmatched(reporter);
	find_unlisted(reporter, false);
	reporter->is_partial |= sample->origin.is_partial;
	summary_follow(&reporter->summary, sample);
	episodes_follow(&reporter->episodes, sample);
}

static void finish(struct reporter *reporter, int64_t to_ns)
{
	const struct sample *sample = &reporter->sample;

	if (falls_short(sample, sample->wall_ns, to_ns))
		episodes_add_gap(&reporter->episodes, sample->origin.host, sample->wall_ns, to_ns);
	else
		to_ns = 0;
	find_unlisted(reporter, true);
	summary_finish(&reporter->summary, sample, to_ns);
	if (reporter->request->filter.job)
		summary_trim(&reporter->summary);
	episodes_finish(&reporter->episodes);
}

static void print(struct cli *cli, const struct reporter *reporter)
{
	const char *job = reporter->request->filter.job;

	/* A job that is not there has no time to put in a heading. */
	if (job && !reporter->summary.accounts.count && cli->printer.format->is_for_people)
		return;
	setlocale(LC_CTYPE, "");
	report_print(&cli->printer,
		     &(struct report){ .summary = &reporter->summary,
				       .episodes = &reporter->episodes,
				       .interval_ns = reporter->sample.recorded_interval_ns,
				       .filtered = reporter->sample.filter,
				       .lines = screen_lines(cli),
				       .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
				       .job = job });
	if (reporter->is_partial)
		cli_note(cli, "note: devices in other network namespaces were not recorded; "
			      "\"record netns all\" covers them");
}

/* A recording with nothing to show must not pass for one in which nothing went wrong. */
static void fail_if_empty(struct cli *cli, const struct reporter *reporter)
{
	struct stat_error err;

	if (reporter->summary.accounts.count ||
	    (cli->failed && !(reporter->sample.ticks && reporter->request->filter.job)))
		return;
	if (!reporter->sample.ticks)
		error_set(&err, ENODATA, "the recording has no samples");
	else if (reporter->sample.filter)
		error_set(&err, ESRCH, "no recorded QP matches %s",
			  qp_filter_phrase(reporter->sample.filter).text);
	else if (reporter->summary.by == BY_LINK)
		error_set(&err, ENODEV, "the recording has no RDMA link to report on");
	else
		return;
	if (err.cause == ESRCH && reporter->request->filter.job)
		error_hint(&err, "the job used no RDMA here while the recorder ran, or it came and "
				 "went between two samples with no \"qp follow\" running");
	cli_fail(cli, &err);
}

static bool is_known_name(const struct summary *summary, const char *glob)
{
	struct counter_info borrowed;

	for (size_t i = 0; i < catalogue_size; i++)
		if (glob_match(glob, catalogue[i].name))
			return true;
	vec_for_each(account, &summary->accounts)
		for (const struct sum_set *set = (*account)->sets;
		     set < (*account)->sets + ACCOUNT_SETS; set++)
			for (size_t i = 0; set->schema && i < set->schema->count; i++)
				if (glob_match(glob, set->schema->name[i].text))
					return true;
	return catalogue_borrow(glob, &borrowed);
}

static void fail_misspelt_thresholds(struct cli *cli, const struct reporter *reporter)
{
	struct stat_error err;

	vec_for_each(threshold, &reporter->request->thresholds) {
		if (threshold_is_group(threshold) ||
		    is_known_name(&reporter->summary, threshold->what))
			continue;
		error_set(&err, EINVAL, "the threshold \"%.80s\" names no group and no counter",
			  threshold->what);
		cli_fail(cli, &err);
	}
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
		narrowed,
		(struct demand){ .parts = EPISODES_PARTS |
					  (by == BY_LINK ? 0 : rows_parts(by) | WITH_PEERS) });
}

int cmd_report(struct cli *cli, const struct request *request)
{
	const int64_t to_ns = replay_range_end(request);
	struct reporter reporter = {
		.request = request,
		.sample = sample_for(request),
		.summary = { grouping_of(request), wants_whole_job(request) },
		.episodes = { &request->thresholds, request->links.include.count,
			      grouping_of(request) },
	};
	struct request narrowed;
	struct source *source = open_source(request, &narrowed);

	while (view_next(source, &reporter.sample))
		follow(&reporter);
	if (reporter.sample.ticks) {
		finish(&reporter, to_ns);
		print(cli, &reporter);
		if (reporter.unlisted.text[0])
			cli_note(cli, "note: QPs that match may be missing: %s",
				 reporter.unlisted.text);
		fail_misspelt_thresholds(cli, &reporter);
	}
	cli_fail_all(cli, &source->problems);
	cli_fail_all(cli, &reporter.unmatched);
	fail_if_empty(cli, &reporter);
	source->close(source);
	episodes_free(&reporter.episodes);
	summary_free(&reporter.summary);
	sample_free(&reporter.sample);
	return EXIT_SUCCESS;
}
