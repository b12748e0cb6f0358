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

/* A screen's lines, less the shell's prompt: on a small terminal, and where there is none. */
#define LINES_MIN 23
#define LINES_USUAL 49

struct reporter {
	const struct request *request;
	struct sample sample;
	struct summary summary;
	struct episodes episodes;
	error_list unmatched; /* the patterns that have selected no link in any tick */
};

static bool has_filter(const struct request *request)
{
	static const enum keyword_id filters[] = { KW_CNTN,    KW_LQPN, KW_PID,
						   KW_QP_TYPE, KW_COMM, KW_CGROUP };

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		if (request_has(request, filters[i]))
			return true;
	return false;
}

static bool is_by_pid(const struct request *request)
{
	return has_filter(request) || request_has(request, KW_BY);
}

static struct sample sample_for(const struct request *request)
{
	return (struct sample){ .filter = has_filter(request) ? &request->filter : NULL,
				.skip_processes = !is_by_pid(request) };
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
		bool again = false;

		vec_for_each(now, &reporter->sample.unmatched)
			again |= strcmp(now->what, error->what) == 0;
		if (again)
			reporter->unmatched.at[kept++] = *error;
	}
	reporter->unmatched.count = kept;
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
	summary_finish(&reporter->summary, sample, to_ns);
	episodes_finish(&reporter->episodes);
}

static void print(struct cli *cli, const struct reporter *reporter)
{
	setlocale(LC_CTYPE, "");
	report_print(&cli->printer,
		     &(struct report){ .summary = &reporter->summary,
				       .episodes = &reporter->episodes,
				       .interval_ns = reporter->sample.recorded_interval_ns,
				       .filtered = reporter->sample.filter,
				       .lines = screen_lines(cli),
				       .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0 });
}

/* A recording with nothing to show must not pass for one in which nothing went wrong. */
static void fail_if_empty(struct cli *cli, const struct reporter *reporter)
{
	struct stat_error err;

	if (cli->failed || reporter->summary.accounts.count)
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

int cmd_report(struct cli *cli, const struct request *request)
{
	const bool by_pid = is_by_pid(request);
	const int64_t to_ns = replay_range_end(request);
	struct reporter reporter = {
		.request = request,
		.sample = sample_for(request),
		.summary.by = by_pid ? BY_PROCESS : BY_LINK,
		.episodes = { &request->thresholds, request->links.include.count },
	};
	struct source *source = view_open_recording(
		request,
		(struct demand){ .parts = EPISODES_PARTS | (by_pid ? PART_BIT(PART_QPS) : 0) });

	while (view_next(source, &reporter.sample))
		follow(&reporter);
	if (reporter.sample.ticks) {
		finish(&reporter, to_ns);
		print(cli, &reporter);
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
