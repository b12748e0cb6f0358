// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic set, unset and qp set: giving one setting to many links */
#include <unistd.h>

#include "bind/followers.h"
#include "cmd/commands.h"
#include "kernel/counters.h"
#include "kernel/modes.h"

static int check_links(const struct request *request, struct stat_error *err)
{
	if (request_has(request, KW_LINK) || request_has(request, KW_DEV))
		return 0;
	return require_link(request, "it says which ports to change, and may be \"link all\"", err);
}

int check_set(const struct request *request, struct stat_error *err)
{
	if (check_links(request, err))
		return -err->cause;
	if (!request_has(request, KW_OPTIONAL_NAMES) && !request_has(request, KW_OPTIONAL_ALL))
		return error_set(err, EINVAL, "\"optional-counters\" is missing");
	return 0;
}

int check_qp_set(const struct request *request, struct stat_error *err)
{
	const bool has_more =
		request_has(request, KW_ON) || request_has(request, KW_OPTIONAL_SWITCH);

	if (check_links(request, err))
		return -err->cause;
	if (!request_has(request, KW_AUTO) && has_more)
		return error_set(err, EINVAL, "\"auto\" is missing");
	if (request->mode.mask && !request_has(request, KW_ON))
		return error_set(err, EINVAL, "\"on\" is missing after the grouping");
	if (!request->mode.mask && has_more)
		return error_set(err, EINVAL, "\"auto off\" takes nothing more");
	return 0;
}

static bool has_only_followed_counters(struct host *host, const link_list *links)
{
	size_t followed = 0, others = 0;
	struct stat_error ignored;

	vec_for_each(link, links) {
		counter_list counters = { 0 };

		others += counters_read(host, link, &counters, &ignored) != 0;
		vec_for_each(counter, &counters) {
			followed += counter->is_followed;
			others += !counter->is_followed;
		}
		counters_free(&counters);
	}
	return followed && !others;
}

/*
 * The kernel refuses auto mode while a port has counters. A follower's give way, but only if
 * nothing else is wrong, since their jobs lose their totals.
 */
static int apply_mode(struct host *host, const link_list *links, const struct request *request,
		      struct stat_error *err)
{
	const int ret = modes_set(host, links, &request->mode, err);

	if (ret != -EBUSY || !has_only_followed_counters(host, links))
		return ret;
	vec_for_each(link, links)
		if (followers_tell(link, FOLLOW_VACATE, NULL, err))
			return -err->cause;
	return modes_set(host, links, &request->mode, err);
}

/* Changes all of the links or none. "unset" is "set" with no names. */
static int apply(struct host *host, const link_list *links, const struct request *request,
		 struct stat_error *err)
{
	return request_has(request, KW_AUTO)
		       ? apply_mode(host, links, request, err)
		       : optional_counters_set(host, links, &request->optional_counters, err);
}

/* Turning something off, or enabling whatever there is, succeeds if every link is skipped. */
static bool may_skip_all(const struct request *request)
{
	const glob_list *names = &request->optional_counters;

	return !request->mode.mask && (!names->count || optional_means_all(names));
}

/* The link lacks the counter or the feature, has been removed, or has counters in the way. */
static bool link_cannot(int cause)
{
	return cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV || cause == EBUSY;
}

/* The caller or the kernel is at fault, so the next link would fail in the same way. */
static bool host_cannot(int cause)
{
	return cause == EPERM || cause == ENOSYS;
}

/* Each changes by itself, and is skipped with a note if it cannot. Returns how many changed. */
static size_t apply_unnamed(struct cli *cli, const struct request *request, const link_list *links)
{
	size_t count = 0;

	vec_for_each(link, links) {
		const link_list one = { .at = link, .count = 1 };
		struct stat_error err;

		if (link->named)
			continue;
		if (!apply(&cli->host, &one, request, &err)) {
			count++;
		} else if (link_cannot(err.cause)) {
			error_prefix(&err, "skipped");
			cli_warn(cli, &err);
		} else {
			cli_fail(cli, &err);
			if (host_cannot(err.cause))
				break;
		}
	}
	return count;
}

/* The links that are named outright change together or not at all, and before any other. */
static void apply_all(struct cli *cli, const struct request *request, const link_list *links)
{
	link_list named = { 0 };
	struct stat_error err;

	vec_copy(&named, links);
	vec_keep(link, &named, link->named);
	if (named.count && apply(&cli->host, &named, request, &err)) {
		cli_fail(cli, &err);
	} else if (!apply_unnamed(cli, request, links) && !named.count && !cli->failed &&
		   !may_skip_all(request)) {
		error_set(&err, EOPNOTSUPP,
			  "no selected link can take this setting; nothing was changed");
		cli_fail(cli, &err);
	}
	vec_free(&named);
}

int cmd_set(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);
	struct change_lock lock;

	if (!cli->failed && !links.count) {
		cli_note(cli, "note: there are no links to change");
	} else if (!cli->failed && cli_lock(cli, &links, &lock)) {
		apply_all(cli, request, &links);
		change_lock_close(&lock);
	}
	vec_free(&links);
	return EXIT_SUCCESS;
}

int cmd_qp_set(struct cli *cli, const struct request *request)
{
	/* With nothing to set, iproute2 prints the mode. */
	if (!request_has(request, KW_AUTO))
		return cmd_qp_mode(cli, request);
	cmd_set(cli, request);
	if (!cli->failed && request->mode.mask && isatty(STDERR_FILENO))
		cli_note(cli,
			 "warning: in auto mode the errors of UCX and MPI jobs can be missing from "
			 "every total, or be charged to another process; \"qp bind\" on a "
			 "running job avoids that");
	return EXIT_SUCCESS;
}
