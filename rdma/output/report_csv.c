// SPDX-License-Identifier: GPL-2.0-or-later
/* The report as CSV: for each account, a line for each counter and a line for each episode. */
#include "output/csv.h"
#include "output/episode_words.h"
#include "output/moves.h"
#include "output/report.h"

#define LINK_COLUMNS "host,from,to,ifname,port,presence,"
#define OWNER_COLUMNS "owner,pid,comm,pids,slurm_job,pod,container,"
#define OTHER_COLUMNS "counter,delta,rate,value,status,time,end,rule,times,amount,problem,processes"
#define LATER_OWNER_COLUMNS ",job,pod_namespace,pod_uid,user,cgroup,peers"

/* Each of these prints a field and its comma. */
static void put_text(struct out *out, const char *text)
{
	if (text)
		csv_field(out, text);
	out_char(out, ',');
}

static void put_seconds(struct out *out, int64_t ns)
{
	out_decimal(out, ns_to_seconds(ns), TIME_DECIMALS);
	out_char(out, ',');
}

static void put_pids(struct out *out, const owner_list *owners)
{
	id_list pids = { 0 };

	vec_for_each(owner, owners)
		if (owner->kind == OWNER_PROCESS)
			vec_push(&pids, owner->pid);
	out_ids(out, &pids, ' ');
	out_char(out, ',');
	vec_free(&pids);
}

static void put_labels(struct out *out, const struct account *account, enum grouping by)
{
	put_text(out, account->host);
	put_seconds(out, account->from_ns);
	put_seconds(out, account->to_ns);
	put_text(out, account->link.name);
	csv_count(out, true, account->link.port);
	put_text(out, presence_name(account->presence));
	if (by == BY_LINK)
		return;
	if (is_by_group(by)) {
		put_text(out, account->group.name);
		if (by == BY_POD)
			put_text(out, account->group.pod_namespace);
		put_text(out, group_kind_name(account->group.kind));
		put_pids(out, &account->sharers);
		return;
	}
	put_text(out, owner_kind_name(account->owner.kind));
	csv_count(out, account->owner.kind == OWNER_PROCESS, account->owner.pid);
	put_text(out, account->owner.name);
	put_pids(out, &account->sharers);
	put_text(out, account->workload.slurm_job);
	put_text(out, account->workload.pod);
	put_text(out, account->workload.container);
}

static void put_later(struct out *out, const char *text)
{
	out_char(out, ',');
	csv_field(out, text);
}

/* Whether the columns of a row's own labels leave room for the pod of its namespace. */
static bool has_pod_of_netns(const struct printer *printer, enum grouping by)
{
	return printer->with_netns && by != BY_PROCESS && by != BY_POD;
}

/* The labels that came after the first release go last. */
static void end_line(const struct printer *printer, const struct account *account, enum grouping by)
{
	const struct workload *workload = &account->workload;
	struct out *out = printer->out;

	if (by == BY_PROCESS) {
		struct out peers = { .fd = OUT_MEMORY };

		put_later(out, workload->job);
		put_later(out, workload->pod_namespace);
		put_later(out, workload->pod_uid);
		put_later(out, workload->user);
		put_later(out, workload->cgroup);
		vec_for_each(peer, &account->peers)
			out_format(&peers, "%s%s", peers.used ? " " : "", peer->text);
		out_char(&peers, '\0');
		put_later(out, peers.at);
		out_free(&peers);
	}
	if (printer->with_netns)
		put_later(out, account->link.netns.name);
	if (has_pod_of_netns(printer, by)) {
		put_later(out, account->link.netns.pod);
		put_later(out, account->link.netns.pod_namespace);
	}
	out_string(out, "\r\n");
}

static void put_figure(struct out *out, const struct figure *figure)
{
	const struct tally *tally = figure->tally;

	put_text(out, figure->key->name);
	csv_count(out, tally->has_delta, tally->delta);
	if (tally->has_rate)
		out_decimal(out, tally->rate, RATE_DECIMALS);
	out_char(out, ',');
	csv_count(out, tally->has_value, tally->value);
	out_format(out, "%s,,,,,,,",
		   csv_status(figure, tally_is_incomplete(tally) ? "incomplete" : "ok"));
}

static void put_event(struct out *out, const struct episode *episode)
{
	put_text(out, episode->counter);
	out_format(out, ",,,%s,", health_name(episode->health));
	put_seconds(out, episode->start_ns);
	put_seconds(out, episode->end_ns);
	put_text(out, episode_rule(episode));
	csv_count(out, true, episode->times);
	csv_count(out, episode->kind == EPISODE_GROWTH, episode->amount);
	put_text(out, episode_problem(episode).text);
	csv_field(out, episode_owners(episode).text);
}

static void put_account(struct printer *printer, const struct report *report,
			const struct account *account)
{
	const enum grouping by = report->summary->by;
	struct out *out = printer->out;
	struct account_row view;
	struct moves moves;

	account_row_open(&view, account, by);
	moves_collect(&moves, &printer->keys, &view.row, false);
	vec_for_each(figure, &moves.figures) {
		put_labels(out, account, by);
		put_figure(out, figure);
		end_line(printer, account, by);
	}
	if (!moves.figures.count) {
		put_labels(out, account, by);
		out_format(out, ",,,,%s,,,,,,,", by == BY_LINK ? "unknown" : "not-counted");
		end_line(printer, account, by);
	}
	vec_for_each(episode, &report->episodes->list) {
		if (!episode_concerns(episode, account, by))
			continue;
		put_labels(out, account, by);
		put_event(out, episode);
		end_line(printer, account, by);
	}
	moves_free(&moves);
	account_row_close(&view);
}

void report_csv(struct printer *printer, const struct report *report, const account_list *accounts)
{
	const enum grouping by = report->summary->by;
	struct out *out = printer->out;

	out_string(out, LINK_COLUMNS);
	if (is_by_group(by))
		out_format(out, "%s,%sgroup,pids,", grouping_name(by),
			   by == BY_POD ? "pod_namespace," : "");
	out_string(out, by == BY_PROCESS ? OWNER_COLUMNS OTHER_COLUMNS LATER_OWNER_COLUMNS
					 : OTHER_COLUMNS);
	out_format(out, "%s%s\r\n", printer->with_netns ? ",netns" : "",
		   has_pod_of_netns(printer, by) ? ",pod,pod_namespace" : "");
	vec_for_each(account, accounts)
		put_account(printer, report, *account);
}
