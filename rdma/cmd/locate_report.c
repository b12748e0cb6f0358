// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/locate_report.h"

#include <bsd/string.h>
#include <stdio.h>

#include "bind/binding.h"
#include "kernel/peers.h"
#include "output/locate_text.h"

/* A group has the owner, the job and the peer that all its QPs have. */
static struct culprit culprit_of(const struct candidates *candidates,
				 const struct suspect_qps *suspects)
{
	const struct candidate *first = &candidates->bisection.qps.at[suspects->qps.at[0]];
	struct culprit culprit = { .owner = first->owner,
				   .workload = candidates->workloads.at[first->workload],
				   .peer = first->peer,
				   .delta = suspects->delta,
				   .total = suspects->total };

	vec_for_each(place, &suspects->qps) {
		const struct candidate *each = &candidates->bisection.qps.at[*place];

		if (each->qp.lqpn)
			vec_push(&culprit.lqpns, each->qp.lqpn);
		if (each->owner.kind == OWNER_PROCESS)
			vec_push(&culprit.pids, each->owner.pid);
		if (owner_compare(&each->owner, &first->owner) != 0) {
			culprit.owner = (struct owner){ .kind = OWNER_SHARED };
			culprit.workload = workload_common(
				&culprit.workload, &candidates->workloads.at[each->workload]);
		}
		if (peer_compare(&each->peer, &first->peer) != 0)
			culprit.peer = (struct peer){ "" };
		culprit.has_peer |= !each->qp.lqpn || qp_is_connected(&each->qp);
	}
	vec_unique(&culprit.lqpns, id_compare);
	vec_unique(&culprit.pids, id_compare);
	if (culprit.owner.kind != OWNER_SHARED)
		culprit.pids.count = 0;
	return culprit;
}

static void say_who_was_left_out(const struct search *search, char *text, size_t size)
{
	struct phrase kinds = { "" };

	if (search->obstacle == OBSTACLE_KERNEL)
		phrase_add(&kinds, "those that nothing else has bound");
	else if (search->obstacle == OBSTACLE_AUTO_MODE)
		phrase_add(&kinds, "those that auto mode has not bound");
	else if (search->not_ready)
		phrase_add(&kinds, "%zu that %s not in RTS", search->not_ready,
			   search->not_ready == 1 ? "is" : "are");
	if (search->refused)
		phrase_add(&kinds, "%zu that the driver would not bind", search->refused);
	phrase_add(&kinds, "any that came or went meanwhile");
	snprintf(text, size,
		 "These QPs had no counter: %s, and any that the kernel does not track (DEVX, as "
		 "UCX makes them, DCT and RSS).",
		 kinds.text);
}

static void say_why_unexplained(const struct search *search, size_t name, char *text, size_t size)
{
	const struct name_growth *growth = &search->growths[name];
	const char *why = "";

	if (search->watch.names.at[name].info->flags & COUNTER_PORT_ONLY)
		why = "The NIC counts this only for the whole port.";
	else if (!search->candidates.bisection.rounds)
		why = "The search ended before every QP had a counter.";
	else if (!growth->is_balanced)
		why = "The port's total was unknown while every QP had a counter. Without one, a "
		      "share is of what the visible QPs counted.";
	else if (!growth->first_total)
		why = "It did not grow while every QP had a counter. A longer duration catches "
		      "rarer errors.";
	strlcpy(text, why, size);
	if (!why[0] && growth->unexplained)
		say_who_was_left_out(search, text, size);
}

static void report_name(struct cli *cli, const struct search *search, size_t name,
			peer_names *names)
{
	const struct name_growth *growth = &search->growths[name];
	const bool with_names = cli_option(cli, OPT_RESOLVE);
	struct locate_result result = {
		.link = &search->watch.link,
		.counter = search->watch.names.at[name].name,
		.info = search->watch.names.at[name].info,
		.rate = (double)growth->grown / ns_to_seconds(growth->watched_ns),
		.is_balanced = growth->is_balanced && growth->first_total,
		.rest = { .owner.kind = OWNER_UNKNOWN,
			  .with_peer_name = with_names,
			  .delta = growth->unexplained,
			  .total = growth->first_total },
	};

	say_why_unexplained(search, name, result.why, sizeof(result.why));
	vec_for_each(suspects, &search->candidates.bisection.suspects)
		if (suspects->name == name)
			vec_push(&result.culprits, culprit_of(&search->candidates, suspects));
	vec_for_each(culprit, &result.culprits) {
		const char *host = with_names ? peer_name(names, &culprit->peer) : NULL;

		culprit->with_peer_name = with_names;
		strlcpy(culprit->peer_name, host ? host : "", sizeof(culprit->peer_name));
	}
	write_result(&cli->writer, &locate_printout, &result);
	locate_result_free(&result);
}

static void report_obstacle(struct cli *cli, const struct search *search, bool has_unexplained)
{
	const struct link *link = &search->watch.link;
	struct phrase ids = phrase_of_ids(&search->foreign);
	const bool has_groups =
		vec_any(suspects, &search->candidates.bisection.suspects, suspects->qps.count > 1);
	struct stat_error err;

	if (search->obstacle == OBSTACLE_KERNEL && (has_unexplained || has_groups)) {
		error_set(&err, EBUSY, "stopped before binding QPs of " LINK_FMT ": " UNBIND_RISK,
			  LINK_ARG(link));
		error_hint(&err, "add \"unsafe\" while no job is ending, or update to a kernel "
				 "with the fix for CVE-2026-92512");
	} else if (search->obstacle == OBSTACLE_AUTO_MODE &&
		   (search->foreign.count || has_unexplained)) {
		error_set(&err, EBUSY,
			  "stopped: " LINK_FMT " is in auto mode, where no QP can be bound",
			  LINK_ARG(link));
		error_hint(&err,
			   "to go on, run \"rdma statistic qp set link " LINK_FMT
			   " auto off\" and \"rdma statistic qp unbind link " LINK_FMT
			   " all\"; \"qp follow\" counts every job and lets locate work",
			   LINK_ARG(link), LINK_ARG(link));
	} else if (search->foreign.count) {
		error_set(&err, EBUSY,
			  "stopped at counter%s %s of " LINK_FMT
			  ", which someone else has bound: splitting would take from their counts",
			  plural(search->foreign.count), ids.text, LINK_ARG(link));
		error_hint(&err,
			   "if nobody needs those, run \"rdma statistic qp unbind link " LINK_FMT
			   " cntn %s\", and locate again",
			   LINK_ARG(link), ids.text);
	} else {
		return;
	}
	cli_fail(cli, &err);
}

bool report_search(struct cli *cli, struct search *search, peer_names *names)
{
	bool has_grown = false, has_unexplained = false, has_unknown = false;

	search_finish(search);
	for (size_t i = 0; i < search->watch.names.count; i++) {
		has_unknown |= !search->growths[i].is_balanced;
		if (!search->growths[i].grown)
			continue;
		report_name(cli, search, i, names);
		has_grown = true;
		has_unexplained |= search->growths[i].unexplained &&
				   !(search->watch.names.at[i].info->flags & COUNTER_PORT_ONLY);
	}
	/* A name that grew unseen would otherwise pass for quiet. */
	if (!has_grown && has_unknown && search->candidates.bisection.rounds)
		cli_note(cli,
			 "note: the totals of " LINK_FMT
			 " are unknown, so only its visible QPs were watched",
			 LINK_ARG(&search->watch.link));
	report_obstacle(cli, search, has_unexplained);
	return has_grown;
}
