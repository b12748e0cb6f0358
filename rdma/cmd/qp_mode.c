// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp mode and qp set: auto mode */
#include <unistd.h>

#include "bind/followers.h"
#include "cmd/commands.h"
#include "cmd/settings.h"
#include "kernel/counters.h"
#include "kernel/modes.h"
#include "output/label_fields.h"

int cmd_qp_mode(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);

	vec_for_each(link, &links) {
		struct stat_error err;
		struct qp_mode mode;

		if (mode_read(&cli->host, link, &mode, &err)) {
			cli_fail_link(cli, link, &err);
			continue;
		}
		write_begin(&cli->writer, NULL, SHAPE_RECORD);
		write_fields(&cli->writer, indexed_link_fields, link);
		write_text(&cli->writer, "mode", mode_phrase(&mode).text);
		write_end(&cli->writer);
	}
	vec_free(&links);
	return EXIT_SUCCESS;
}

int check_qp_set(const struct request *request, struct stat_error *err)
{
	const bool has_more =
		request_has(request, KW_ON) || request_has(request, KW_OPTIONAL_SWITCH);

	if (setting_check_links(request, err))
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

int cmd_qp_set(struct cli *cli, const struct request *request)
{
	/* With nothing to set, iproute2 prints the mode. */
	if (!request_has(request, KW_AUTO))
		return cmd_qp_mode(cli, request);
	setting_apply(cli, request,
		      (struct setting){ apply_mode, .may_skip_all = !request->mode.mask });
	if (!cli->failed && request->mode.mask && isatty(STDERR_FILENO))
		cli_note(cli,
			 "warning: in auto mode the errors of UCX and MPI jobs can be missing from "
			 "every total, or be charged to another process; \"qp bind\" on a "
			 "running job avoids that");
	return EXIT_SUCCESS;
}
