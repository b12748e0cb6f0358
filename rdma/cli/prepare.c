// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/prepare.h"

#include <unistd.h>

#include "cli/grammar.h"
#include "kernel/addresses.h"
#include "kernel/link_names.h"
#include "kernel/mrs.h"
#include "kernel/qps.h"
#include "proc/namespaces.h"
#include "proc/users.h"
#include "proc/workloads.h"

/* A longer list of pids is assumed to hold a hidden one. */
#define PIDS_CHECKED_MAX 4096
#define HIDEPID_HINT "run it as root, or in the group that the gid= option of /proc names"

static int check_one_device(const link_patterns *include, struct stat_error *err)
{
	struct phrase devices = { "" };
	bool is_one = true;

	vec_for_each(pattern, include) {
		is_one &= glob_is_literal(pattern->device) &&
			  strcmp(pattern->device, include->at[0].device) == 0;
		phrase_add(&devices, "%s", pattern->device);
	}
	if (is_one)
		return 0;
	return error_set(err, EINVAL,
			 "a command that changes a device takes one, but that name means %s",
			 devices.text);
}

static bool names_only_visible(struct procs *procs, const range_list *pids)
{
	if (!pids->count || ranges_size(pids) > PIDS_CHECKED_MAX)
		return false;
	vec_for_each(range, pids)
		for (uint32_t pid = range->first; pid <= range->last; pid++)
			if (thread_is_hidden(procs, pid))
				return false;
	return true;
}

static size_t count_hidden_qps(struct host *host, const struct request *request,
			       const struct link *link)
{
	const struct qp_filter others = { .lqpn = request->filter.lqpn,
					  .types = request->filter.types };
	struct stat_error err;
	qp_list qps = { 0 };
	size_t hidden = 0;

	qps_read(host, link, &qps, &err);
	vec_for_each(qp, &qps)
		hidden += qp_filter_passes(&others, qp->lqpn, qp->type, NULL) &&
			  thread_is_hidden(&host->procs, qp->creator.tid);
	vec_free(&qps);
	return hidden;
}

static size_t count_hidden_mrs(struct host *host, const struct request *request,
			       const struct link *link)
{
	struct creator *creators;
	struct stat_error err;
	mr_list mrs = { 0 };
	size_t hidden = 0;

	mrs_read(host, link, &request->mrn, &mrs, &err);
	mr_creators_read(host, link, &mrs, &creators, &err);
	for (size_t i = 0; i < mrs.count; i++)
		hidden += thread_is_hidden(&host->procs, creators[i].tid);
	free(creators);
	mrs_free(&mrs);
	return hidden;
}

static bool is_about_mrs(const struct request *request)
{
	return strchr((const char *)request->command->keywords, KW_MRN);
}

/* The command itself reports links, QPs and MRs that cannot be listed. */
static size_t count_hidden(struct host *host, const struct request *request)
{
	const bool of_mrs = is_about_mrs(request);
	error_list problems = { 0 };
	link_list links = { 0 };
	size_t hidden = 0;

	links_select(host, &request->links, &links, &problems);
	for (size_t i = 0; i < links.count; i += of_mrs ? links_of_device(&links, i) : 1)
		hidden +=
			(of_mrs ? count_hidden_mrs : count_hidden_qps)(host, request, &links.at[i]);
	vec_free(&links);
	vec_free(&problems);
	return hidden;
}

/* Of a hidden thread only the id is known: not its process, its name or its cgroup. */
static int check_processes(struct cli *cli, const struct request *request, struct stat_error *err)
{
	const struct qp_filter *filter = &request->filter;
	const bool names_owners =
		(request->command->flags & COMMAND_OWNERS) || request_has(request, KW_OWNER);
	const bool depends = qp_filter_asks_for_process(filter) || request_has(request, KW_BY);
	size_t hidden;

	if (filter->kernel_only || (!depends && !names_owners) || !procs_are_hidden() ||
	    names_only_visible(&cli->host.procs, &filter->pid))
		return 0;
	hidden = depends ? count_hidden(&cli->host, request) : 0;
	if (hidden) {
		error_set(err, EACCES,
			  "cannot see the processes of %zu %s%s: /proc hides those of other users "
			  "(hidepid)",
			  hidden, is_about_mrs(request) ? "MR" : "QP", plural(hidden));
		return error_hint(err, HIDEPID_HINT "; \"pid\" works for your own");
	}
	if (names_owners) {
		error_set(err, EACCES,
			  "cannot see other users' processes: /proc hides them (hidepid), so they "
			  "have no name, job or user here, and each thread passes for a process");
		error_hint(err, HIDEPID_HINT);
		cli_warn(cli, err);
	}
	return 0;
}

/* A pod whose name cannot be read would match nothing, and pass for one without QPs. */
static int check_pod(const char *pod, struct stat_error *err)
{
	const size_t length = strlen(pod);
	const bool is_uid =
		(length == 32 || length == 36) && !pod[strspn(pod, "0123456789abcdef-")];

	if (is_uid || !access(POD_LOGS, R_OK) || errno == ENOENT)
		return 0;
	error_system(err, errno, "cannot read the names of pods from " POD_LOGS);
	return error_hint(err, "run it as root, or give the pod's UID");
}

static int prepare(struct cli *cli, struct request *request, struct stat_error *err)
{
	struct qp_filter *filter = &request->filter;
	int ret;

	if (filter->peer && !filter->peers.count &&
	    peers_parse(filter->peer, true, &filter->peers, err))
		return -err->cause;
	if (request_replays(request) || (request->command->flags & COMMAND_RECORDED))
		return 0;
	if (request->links.netns.count && netns_check_privilege(err))
		return -err->cause;
	/* The recorder and the exporter, as their units run them. */
	if (request_has(request, KW_DIRECTORY) || request_has(request, KW_LISTEN))
		request->links.pods = PODS_WITH_BROKER;
	link_names_resolve(&cli->host, &request->links);
	if ((request->command->flags & COMMAND_CHANGES) &&
	    check_one_device(&request->links.include, err))
		return -err->cause;
	if ((filter->user && user_look_up(filter->user, filter->uid, err)) ||
	    (filter->pod && check_pod(filter->pod, err)))
		return -err->cause;
	ret = check_processes(cli, request, err);
	procs_forget(&cli->host.procs);
	return ret;
}

int request_run(struct cli *cli, struct request *request,
		int (*run)(struct cli *cli, const struct request *request))
{
	struct stat_error err;

	if (prepare(cli, request, &err))
		return cli_refuse(cli, request->command, &err);
	cli_begin(cli, request);
	return cli_end(cli, request, run(cli, request));
}
