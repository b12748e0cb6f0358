// SPDX-License-Identifier: GPL-2.0-or-later
/* The report as CSV: for each account, a line for each counter and a line for each episode. */
#include "output/csv.h"
#include "output/episode_words.h"
#include "output/moves.h"
#include "output/report.h"

#define LINK_COLUMNS "host,from,to,ifname,port,presence,"
#define OWNER_COLUMNS "owner,pid,comm,pids,slurm_job,pod,container,"
#define OTHER_COLUMNS "counter,delta,rate,value,status,time,end,rule,times,amount,problem,processes"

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

static void put_labels(struct out *out, const struct account *account, enum grouping by)
{
	id_list pids = { 0 };

	put_text(out, account->host);
	put_seconds(out, account->from_ns);
	put_seconds(out, account->to_ns);
	put_text(out, account->link.name);
	csv_count(out, true, account->link.port);
	put_text(out, presence_name(account->presence));
	if (by == BY_LINK)
		return;
	put_text(out, owner_kind_name(account->owner.kind));
	csv_count(out, account->owner.kind == OWNER_PROCESS, account->owner.pid);
	put_text(out, account->owner.name);
	vec_for_each(sharer, &account->sharers)
		if (sharer->kind == OWNER_PROCESS)
			vec_push(&pids, sharer->pid);
	out_ids(out, &pids, ' ');
	out_char(out, ',');
	put_text(out, account->workload.slurm_job);
	put_text(out, account->workload.pod);
	put_text(out, account->workload.container);
	vec_free(&pids);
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
	out_format(out, "%s,,,,,,,\r\n",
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
	out_string(out, "\r\n");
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
	}
	if (!moves.figures.count) {
		put_labels(out, account, by);
		out_format(out, ",,,,%s,,,,,,,\r\n", by == BY_LINK ? "unknown" : "not-counted");
	}
	vec_for_each(episode, &report->episodes->list) {
		if (!episode_concerns(episode, account, by))
			continue;
		put_labels(out, account, by);
		put_event(out, episode);
	}
	moves_free(&moves);
	account_row_close(&view);
}

void report_csv(struct printer *printer, const struct report *report, const account_list *accounts)
{
	out_format(printer->out, LINK_COLUMNS "%s" OTHER_COLUMNS "\r\n",
		   report->summary->by == BY_LINK ? "" : OWNER_COLUMNS);
	vec_for_each(account, accounts)
		put_account(printer, report, *account);
}
