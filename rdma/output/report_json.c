// SPDX-License-Identifier: GPL-2.0-or-later
/* The report as JSON: an object for each account, with the keys of "run" and its episodes. */
#include "output/episode_words.h"
#include "output/moves.h"
#include "output/report.h"

static void put_seconds(struct json *json, const char *key, int64_t ns)
{
	json_decimal(json, key, ns_to_seconds(ns), TIME_DECIMALS);
}

static void put_count(struct json *json, const char *key, bool known, uint64_t count)
{
	if (known)
		json_u64(json, key, count);
	else
		json_null(json, key);
}

static void put_percents(struct json *json, const struct moves *moves)
{
	json_object_open(json, "percent");
	vec_for_each(figure, &moves->figures)
		if (figure_is_pause_time(figure) && figure->tally->has_rate)
			json_decimal(json, figure->key->name, pause_percent(figure->tally->rate),
				     RATE_DECIMALS);
		else if (figure_is_pause_time(figure))
			json_null(json, figure->key->name);
	json_object_close(json);
}

static void put_figures(struct printer *printer, const struct row *row)
{
	struct json *json = &printer->json;
	bool has_gauges = false, has_saturated = false, has_pause_time = false;
	struct moves moves;

	moves_collect(&moves, &printer->keys, row, false);
	json_object_open(json, "delta");
	vec_for_each(figure, &moves.figures) {
		has_gauges |= figure_is_gauge(figure);
		has_pause_time |= figure_is_pause_time(figure);
		has_saturated |= figure->info && figure->tally->saturated;
		if (!figure_is_gauge(figure))
			put_count(json, figure->key->name, figure->tally->has_delta,
				  figure->tally->delta);
	}
	json_object_close(json);
	json_object_open(json, "rate");
	vec_for_each(figure, &moves.figures)
		if (figure->tally->has_rate)
			json_decimal(json, figure->key->name, figure->tally->rate, RATE_DECIMALS);
		else if (!figure_is_gauge(figure))
			json_null(json, figure->key->name);
	json_object_close(json);
	if (has_saturated) {
		json_array_open(json, "saturated");
		vec_for_each(figure, &moves.figures)
			if (figure->info && figure->tally->saturated)
				json_string(json, NULL, figure->key->name);
		json_array_close(json);
	}
	if (has_gauges) {
		json_object_open(json, "gauge");
		vec_for_each(figure, &moves.figures)
			if (figure_is_gauge(figure))
				put_count(json, figure->key->name, figure->tally->has_value,
					  figure->tally->value);
		json_object_close(json);
	}
	if (has_pause_time)
		put_percents(json, &moves);
	moves_free(&moves);
}

static void put_known(struct json *json, const char *key, const char *text)
{
	if (text[0])
		json_string(json, key, text);
}

static void put_workload(struct json *json, const struct workload *workload)
{
	put_known(json, "job", workload->job);
	put_known(json, "slurm_job", workload->slurm_job);
	put_known(json, "pod", workload->pod);
	put_known(json, "pod_namespace", workload->pod_namespace);
	put_known(json, "pod_uid", workload->pod_uid);
	put_known(json, "container", workload->container);
	put_known(json, "user", workload->user);
	put_known(json, "cgroup", workload->cgroup);
}

static void put_labels(struct printer *printer, const struct account *account,
		       const struct row *row)
{
	struct json *json = &printer->json;

	print_open_row(printer, row, false);
	json_string(json, "host", account->host);
	if (row->group) {
		print_group_name(printer, row->group);
		print_members(printer, row->sharers);
	} else if (row->owner) {
		print_owners(printer, row);
		put_workload(json, &account->workload);
		json_array_open(json, "peers");
		vec_for_each(peer, &account->peers)
			json_string(json, NULL, peer->text);
		json_array_close(json);
	}
	if (account->is_final)
		json_bool(json, "ended", true);
	else if (account->is_running)
		json_bool(json, "running", true);
}

static void put_growth(struct printer *printer, const struct episode *episode)
{
	struct json *json = &printer->json;

	json_u64(json, "delta", episode->amount);
	json_decimal(json, "peak_rate", episode->peak_rate, RATE_DECIMALS);
	json_array_open(json, "processes");
	vec_for_each(share, &episode->shares) {
		json_object_open(json, NULL);
		json_string(json, "owner", owner_kind_name(share->owner.kind));
		print_owner(printer, &share->owner);
		put_workload(json, &share->workload);
		if (share->group.by == BY_PEER)
			put_known(json, "peer", share->group.name);
		json_u64(json, "delta", share->amount);
		json_object_close(json);
	}
	json_array_close(json);
}

static void put_event(struct printer *printer, const struct episode *episode)
{
	struct json *json = &printer->json;

	json_object_open(json, NULL);
	put_seconds(json, "time", episode->start_ns);
	put_seconds(json, "end", episode->end_ns);
	json_string(json, "rule", episode_rule(episode));
	json_string(json, "status", health_name(episode->health));
	json_string(json, "problem", episode_problem(episode).text);
	json_u64(json, "times", episode->times);
	if (episode->ongoing)
		json_bool(json, "ongoing", true);
	if (episode->counter)
		json_string(json, "counter", episode->counter);
	if (episode->kind == EPISODE_GROWTH)
		put_growth(printer, episode);
	if (episode->speed) {
		json_u64(json, "former_speed", episode->former_speed);
		json_u64(json, "speed", episode->speed);
	}
	json_string(json, "cause", episode_cause(episode));
	json_string(json, "next", episode_next(episode));
	json_object_close(json);
}

static void put_changes(struct json *json, const struct link_changes *changes)
{
	if (changes && changes->state_changes) {
		json_u64(json, "state_changes", changes->state_changes);
		json_string(json, "former_state", port_state_name(changes->first_state));
	}
	if (changes && changes->speed_changes) {
		json_u64(json, "speed_changes", changes->speed_changes);
		json_u64(json, "former_speed", changes->first_speed);
	}
}

static void put_account(struct printer *printer, const struct report *report,
			const struct account *account)
{
	const struct summary *summary = report->summary;
	const bool of_link = summary->by == BY_LINK;
	struct json *json = &printer->json;
	struct account_row view;

	account_row_open(&view, account, summary->by);
	put_labels(printer, account, &view.row);
	if (account->folded)
		json_u64(json, "folded", account->folded);
	if (of_link && account->presence != LINK_PRESENT)
		json_bool(json, presence_name(account->presence), true);
	if (account->incomplete)
		json_bool(json, "incomplete", true);
	if (of_link) {
		json_string(json, "state",
			    account->has_state ? port_state_name(account->state.state) : NULL);
		put_count(json, "speed", account->speed, account->speed);
		put_changes(json,
			    episodes_changes(report->episodes, account->host, &account->link));
	}
	put_seconds(json, "from", account->from_ns);
	put_seconds(json, "to", account->to_ns);
	put_seconds(json, "time", account->to_ns);
	put_seconds(json, "interval", account->followed_ns);
	put_figures(printer, &view.row);
	json_array_open(json, "events");
	vec_for_each(episode, &report->episodes->list)
		if (episode_concerns(episode, account, summary->by))
			put_event(printer, episode);
	json_array_close(json);
	json_object_close(json);
	account_row_close(&view);
}

void report_json(struct printer *printer, const struct report *report, const account_list *accounts)
{
	print_begin_list(printer);
	vec_for_each(account, accounts)
		put_account(printer, report, *account);
	print_end_list(printer);
}
