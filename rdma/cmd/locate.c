// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic locate: runs the searches of all links side by side, so that they share each wait. */
#include <unistd.h>

#include "base/stop.h"
#include "cmd/commands.h"
#include "cmd/locate_report.h"
#include "kernel/device_info.h"
#include "output/culprits.h"

#define DEFAULT_DURATION_NS (3 * NS_PER_S)
/* A round lasts up to this many durations while errors that have been seen do not return. */
#define LOOKS_MAX 3
/* A counter's values end with its last QP, so it is read this often, as far as the rate allows. */
#define POLL_NS (200 * NS_PER_MS)
#define POLL_COMMANDS_PER_S 500

struct link_search {
	struct search search;
	bool is_on;	  /* it has a further round to go */
	bool is_waiting;  /* for its errors, in this round */
	bool is_expected; /* errors have been seen */
	error_list failures;
};

struct locate {
	struct cli *cli;
	int64_t duration_ns;
	VEC(struct link_search) searches;
};

/* Failures are kept for later, since a write to a closed pipe must not come while QPs are bound. */
static bool went_well(struct link_search *each, int ret, const struct stat_error *err)
{
	if (ret && ret != -EINTR)
		vec_push(&each->failures, *err);
	if (ret)
		each->is_on = each->is_waiting = false;
	return !ret;
}

/* One list of names may serve hosts of several vendors, so it is enough that some match. */
static void check_names(struct locate *locate, const glob_list *globs)
{
	struct phrase unmatched = { "" };
	struct stat_error err;

	vec_for_each(glob, globs)
		if (!vec_any(each, &locate->searches,
			     vec_any(name, &each->search.watch.names,
				     glob_match(*glob, name->name))))
			phrase_add(&unmatched, "\"%s\"", *glob);
	if (unmatched.text[0])
		error_set(&err, ENOENT, "no driver counter's name matches %s", unmatched.text);
	else if (!locate->searches.count)
		error_set(&err, ENOENT, "there is no link whose driver counts errors");
	else
		return;
	error_hint(&err, "\"rdma statistic show\" lists the links and their driver counters");
	if (locate->searches.count)
		cli_warn(locate->cli, &err);
	else
		cli_fail(locate->cli, &err);
}

static void open_searches(struct locate *locate, const struct request *request)
{
	link_list links = cli_links(locate->cli, request);
	struct stat_error err;

	vec_for_each(link, &links) {
		struct search search = { .watch = { *link, &request->counters },
					 .max_counters = request->max_counters,
					 .is_unsafe = request_has(request, KW_UNSAFE) };

		if (link_is_management(link))
			continue;
		if (search_open(&locate->cli->host, &search, &err))
			cli_fail_link(locate->cli, link, &err);
		if (search.watch.names.count)
			vec_push(&locate->searches, (struct link_search){ search, .is_on = true });
		else
			search_free(&search);
	}
	vec_free(&links);
	if (!locate->cli->failed)
		check_names(locate, &request->counters);
}

static void begin(struct locate *locate, struct link_search *each, bool is_read_only)
{
	struct search *search = &each->search;
	struct stat_error err;

	search->sharers = 0;
	vec_for_each(other, &locate->searches)
		search->sharers += other >= each && other->is_on &&
				   other->search.watch.link.dev == search->watch.link.dev;
	each->is_waiting =
		went_well(each, search_begin(&locate->cli->host, search, is_read_only, &err), &err);
	if (each->is_waiting && !is_read_only && search->groups && isatty(STDERR_FILENO))
		cli_note(locate->cli, LINK_FMT ": round %u, %zu QP%s on %zu counter%s",
			 LINK_ARG(&search->watch.link), search->candidates.bisection.rounds + 1,
			 search->qps, plural(search->qps), search->groups, plural(search->groups));
}

static bool any_waiting(const struct locate *locate)
{
	return vec_any(each, &locate->searches, each->is_waiting);
}

static void watch(struct locate *locate)
{
	const int64_t end_ns = monotonic_ns() + locate->duration_ns;
	struct stat_error err;

	while (any_waiting(locate)) {
		int64_t pause_ns = POLL_NS;

		vec_for_each(each, &locate->searches) {
			const int64_t needed_ns =
				(int64_t)each->search.watch.cost * NS_PER_S / POLL_COMMANDS_PER_S;

			if (each->is_waiting && needed_ns > pause_ns)
				pause_ns = needed_ns;
		}
		if (monotonic_ns() + pause_ns >= end_ns ||
		    !stop_wait_until(monotonic_ns() + pause_ns)) {
			stop_wait_until(end_ns);
			return;
		}
		vec_for_each(each, &locate->searches)
			if (each->is_waiting && each->search.watch.cost)
				went_well(each,
					  port_watch_poll(&locate->cli->host, &each->search.watch,
							  &err),
					  &err);
	}
}

/* Ends the link's round, unless it is worth waiting longer. */
static void conclude(struct locate *locate, struct link_search *each, bool is_last_look)
{
	struct host *host = &locate->cli->host;
	struct search *search = &each->search;
	struct stat_error err;
	bool has_news;

	if (!went_well(each, search_measure(host, search, &err), &err))
		return;
	has_news = search_has_news(search);
	if (!has_news && each->is_expected && !is_last_look)
		return;
	each->is_waiting = false;
	each->is_expected = has_news;
	if (went_well(each, search_conclude(host, search, &err), &err))
		each->is_on = has_news && bisection_is_open(&search->candidates.bisection);
}

/* Returns false if no link was left to look at. */
static bool run_round(struct locate *locate, bool is_read_only)
{
	struct stat_error err;
	bool has_begun;

	vec_for_each(each, &locate->searches)
		if (each->is_on && !stop_requested())
			begin(locate, each, is_read_only);
	has_begun = any_waiting(locate);
	for (int looks = 1; any_waiting(locate); looks++) {
		watch(locate);
		vec_for_each(each, &locate->searches)
			if (each->is_waiting)
				conclude(locate, each, looks == LOOKS_MAX || stop_requested());
	}
	vec_for_each(each, &locate->searches)
		went_well(each, search_release(&locate->cli->host, &each->search, &err), &err);
	return has_begun;
}

static void report(struct locate *locate, const struct request *request)
{
	struct cli *cli = locate->cli;
	peer_names names = { 0 };
	struct stat_error err;
	bool has_grown = false;

	write_header(&cli->writer, culprit_fields, NULL);
	vec_for_each(each, &locate->searches) {
		has_grown |= report_search(cli, &each->search, &names);
		cli_fail_all(cli, &each->failures);
		search_free(&each->search);
	}
	if (stop_requested()) {
		error_set(&err, EINTR, "interrupted");
		cli_fail(cli, &err);
	}
	if (!has_grown && !cli->failed && cli->writer.format == AS_TEXT)
		out_format(&cli->out,
			   "%s grew in %g s. \"rdma statistic check\" also judges links, PCIe and "
			   "pause.\n",
			   request->counters.count ? "None of those counters"
						   : "No QP's error counter",
			   ns_to_seconds(locate->duration_ns));
	vec_free(&names);
}

int cmd_locate(struct cli *cli, const struct request *request)
{
	struct locate locate = { cli, request->duration_ns ? request->duration_ns
							   : DEFAULT_DURATION_NS };

	open_searches(&locate, request);
	if (locate.searches.count) {
		stop_catch_every();
		/* Of several links, only those on which something grows get counters. */
		for (bool is_read_only = locate.searches.count > 1;
		     run_round(&locate, is_read_only);)
			is_read_only = false;
		stop_release();
		report(&locate, request);
	}
	vec_free(&locate.searches);
	return EXIT_SUCCESS;
}
