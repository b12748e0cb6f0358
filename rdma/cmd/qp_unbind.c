// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp unbind */
#include "bind/followers.h"
#include "bind/unbind.h"
#include "cmd/commands.h"

int check_qp_unbind(const struct request *request, struct stat_error *err)
{
	const int selections = count_selections(request, err);

	if (selections < 0)
		return selections;
	if (!selections && !request_has(request, KW_CNTN) && !request->filter.peer)
		return error_set(
			err, EINVAL,
			"the QPs to unbind are missing: give cntn, lqpn, pid, comm, cgroup or all");
	if (request_has(request, KW_LQPN) || request_has(request, KW_CNTN))
		return require_link(request, "each device numbers its QPs and counters itself",
				    err);
	return 0;
}

/* A follower would find the QPs by itself, but only when it next lists the counters. */
static void hand_back(struct cli *cli, const link_list *links)
{
	struct stat_error err;

	for (size_t i = 0; i < links->count; i += links_of_device(links, i))
		if (followers_tell(&links->at[i], FOLLOW_CATCH_UP, NULL, &err) &&
		    err.cause != EACCES)
			cli_warn(cli, &err);
}

int cmd_qp_unbind(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);
	struct unbind unbind = { .host = &cli->host,
				 .links = &links,
				 .filter = &request->filter,
				 .keep_values = cli_option(cli, OPT_ECHO),
				 .is_unsafe = request_has(request, KW_UNSAFE) };
	struct change_lock lock;

	if (!cli->failed && cli_lock(cli, &links, &lock)) {
		if (unbind_plan(&unbind))
			unbind_apply(&unbind);
		if (unbind.unbound)
			hand_back(cli, &links);
		change_lock_close(&lock);
	}
	vec_for_each(job, &unbind.jobs) {
		const uint32_t tid = job->counter.creator.tid;

		if (job->has_values)
			write_qp_counter(&cli->writer, &cli->counters, &job->link, &job->counter,
					 tid ? thread_name(&cli->host.procs, tid) : "");
	}
	cli_fail_all(cli, &unbind.problems);
	if (unbind.unknown_peers.cause) {
		error_prefix(&unbind.unknown_peers, "some QPs may stay bound");
		cli_fail(cli, &unbind.unknown_peers);
	}
	/* A job's epilogue may run this whether or not the job still has counters. */
	if (!cli->failed && !unbind.unbound && unbind.followed)
		cli_note(cli, "note: only \"qp follow\" counts these QPs, and it keeps them");
	else if (!cli->failed && !unbind.unbound && !request->filter.user_only)
		cli_note(cli, "no bound QP matches \"%s\"",
			 qp_filter_phrase(&request->filter).text);
	unbind_free(&unbind);
	vec_free(&links);
	return EXIT_SUCCESS;
}
