// SPDX-License-Identifier: GPL-2.0-or-later
/* rdmastat-follow: "qp follow" and "run bind", which need libibverbs for their anchors. */
#include <signal.h>

#include "base/stop.h"
#include "broker.h"
#include "cli/grammar.h"
#include "cmd/companion.h"
#include "follower.h"
#include "kernel/sysfs.h"
#include "proc/broker.h"
#include "proc/namespaces.h"
#include "run_bind.h"

/* Linux gives out no pid from this one on. */
#define PID_LIMIT (1U << 22)

static void warn(void *cli, const struct stat_error *err)
{
	cli_warn(cli, err);
}

/* Waiting for a process that does not exist could only find another that gets its number. */
static int check_pids(const range_list *pids, struct stat_error *err)
{
	vec_for_each(range, pids)
		for (uint32_t pid = range->first; pid <= range->last && pid < PID_LIMIT; pid++)
			if (pid && (!kill((pid_t)pid, 0) || errno != ESRCH))
				return 0;
	if (ranges_size(pids) > 1)
		return error_set(err, ESRCH, "pid: none of these processes exists");
	return pids->count ? error_set(err, ESRCH, "there is no process %u", pids->at->first) : 0;
}

/* "all kernel" is the one pair of selections, and together they leave nothing out. */
static bool selects_everything(const struct qp_filter *filter)
{
	return filter->user_only && filter->kernel_only && !qp_filter_asks_for_process(filter);
}

static int check_selection(const struct request *request, struct stat_error *err)
{
	const int selections =
		selects_everything(&request->filter) ? 1 : count_selections(request, err);

	if (selections)
		return selections < 0 ? selections : check_pids(&request->filter.pid, err);
	return error_set(err, EINVAL,
			 "the QPs to follow are missing: give all, pid, comm, cgroup, job, pod, "
			 "user or kernel");
}

/* The first that counts every process is also the broker. */
static void run_follower(struct follower *follower, const struct request *request,
			 error_list *problems)
{
	const struct link_selector *links = follower->setup->links;
	bool is_broker =
		request->filter.user_only && links->pods == PODS_ALWAYS && !broker_answers();
	struct broker broker;
	struct stat_error err;

	if (is_broker && broker_start(&broker, &err)) {
		follow_warn(follower->setup, &err);
		is_broker = false;
	}
	follower_run(follower, -1, problems);
	if (is_broker)
		broker_stop(&broker);
}

static int cmd_qp_follow(struct cli *cli, const struct request *request)
{
	static const struct qp_filter any_qp;
	struct link_selector links = request->links;
	struct follow_setup setup = follow_setup_of(request);
	error_list problems = { 0 };
	struct follower follower;
	struct stat_error err;

	if (check_selection(request, &err))
		return cli_fail(cli, &err);
	setup.links = &links;
	setup.filter = selects_everything(&request->filter) ? &any_qp : &request->filter;
	setup.warn = warn;
	setup.context = cli;
	if (!links.netns.count && caller_is_host() && !netns_check_privilege(&err))
		links.pods = PODS_ALWAYS;
	/* Otherwise libibverbs frees nothing that belonged to a removed device. */
	setenv("RDMAV_ALLOW_DISASSOC_DESTROY", "1", 0);
	/* A log that has gone must not end it before it has taken down its counters. */
	signal(SIGPIPE, SIG_IGN);
	if (sysfs_core_instance() && links.pods != PODS_ALWAYS)
		cli_note_partial(cli, request);
	host_close(&cli->host);
	stop_catch_every();
	if (follower_start(&follower, &setup, &problems))
		run_follower(&follower, request, &problems);
	stop_release();
	cli_fail_all(cli, &problems);
	write_begin(&cli->writer, NULL, SHAPE_LIST);
	write_end(&cli->writer);
	return EXIT_SUCCESS;
}

static int run(struct cli *cli, const struct request *request)
{
	return request_has(request, KW_BIND) ? cmd_run_bind(cli, request)
					     : cmd_qp_follow(cli, request);
}

int main(int argc, char **argv)
{
	return companion_main("rdmastat-follow", argc, argv, run);
}
