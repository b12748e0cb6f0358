// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp mode and qp set: auto mode */
#include <unistd.h>

#include "bind/followers.h"
#include "cmd/commands.h"
#include "cmd/settings.h"
#include "kernel/counters.h"
#include "kernel/follow_state.h"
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

/* The kernel refuses auto mode while a port has counters. Those of a follower give way. */
static int make_room(struct host *host, const struct link *link, struct stat_error *err)
{
	follow_states states = follow_states_read(link->dev, true);
	counter_list counters = { 0 };
	size_t followed = 0;
	int ret = states.count ? counters_read(host, link, &counters, err) : 0;

	vec_for_each(counter, &counters)
		followed += counter->is_followed;
	if (!ret && followed && followed == counters.count)
		ret = followers_tell(link, FOLLOW_VACATE, NULL, err);
	counters_free(&counters);
	follow_states_free(&states);
	return ret;
}

static int apply_mode(struct host *host, const link_list *links, const struct request *request,
		      struct stat_error *err)
{
	for (size_t i = 0; request->mode.mask && i < links->count; i++)
		if (make_room(host, &links->at[i], err))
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
