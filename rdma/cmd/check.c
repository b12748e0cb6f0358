// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic check */
#include <inttypes.h>

#include "base/stop.h"
#include "cmd/commands.h"
#include "health/health.h"
#include "output/moves.h"
#include "output/units.h"

#define DURATION_NS (5 * NS_PER_S)
/* Often enough for wraps, and for processes that end before the check does. */
#define INTERVAL_NS (500 * NS_PER_MS)
#define MAX_AGE_NS (4 * NS_PER_S)

static const char *next_step(const struct finding *finding)
{
	return finding->problem.hint[0] ? finding->problem.hint : finding->next;
}

static void print_json(struct rows *rows, const struct finding *finding)
{
	struct json *json = rows->json;

	json_object_open(json, NULL);
	json_string(json, "status", health_name(finding->health));
	if (finding->link) {
		json_string(json, "ifname", finding->link->link.name);
		json_u64(json, "port", finding->link->link.port);
	}
	if (finding->link && finding->counter) {
		json_string(json, "counter", finding->counter);
		json_u64(json, "delta", finding->tally->delta);
		json_decimal(json, "rate", finding->tally->rate, 3);
		json_array_open(json, "processes");
		vec_for_each(process, &finding->link->processes) {
			const struct tally *share = finding_share(finding, process);

			if (!share)
				continue;
			json_object_open(json, NULL);
			row_owners(rows, &process->owner, &process->sharers);
			json_u64(json, "delta", share->delta);
			json_object_close(json);
		}
		json_array_close(json);
	}
	json_string(json, "problem", finding->counter ? finding->meaning : finding->problem.what);
	json_string(json, "cause", finding->cause);
	json_string(json, "next", next_step(finding));
	json_object_close(json);
}

/* In a plugin's output, a bar starts the performance data. */
static void defuse_bars(struct out *out)
{
	for (size_t i = 0; i < out->used; i++)
		if (out->at[i] == '|')
			out->at[i] = '/';
}

static void print_headline(struct rows *rows, const struct finding *finding)
{
	const char *joint = " in ";

	if (finding->link) {
		out_link(rows->out, &finding->link->link);
		out_string(rows->out, ": ");
	}
	if (!finding->link || !finding->counter) {
		out_text(rows->out, finding->problem.what);
		return;
	}
	out_text(rows->out, finding->counter);
	out_format(rows->out, " +%" PRIu64 " (%s/s)", finding->tally->delta,
		   amount_count(finding->tally->rate).text);
	vec_for_each(process, &finding->link->processes) {
		const struct tally *share = finding_share(finding, process);

		if (!share)
			continue;
		out_string(rows->out, joint);
		row_owners(rows, &process->owner, &process->sharers);
		out_format(rows->out, "(+%" PRIu64 ")", share->delta);
		joint = ", ";
	}
}

/* Monitoring systems show the first line alone, so the gravest finding is on it. */
static void print_text(struct rows *rows, const struct health_check *check, enum health verdict,
		       size_t links, int64_t elapsed_ns)
{
	size_t faults = 0;

	vec_for_each(finding, &check->findings)
		faults += finding->health != HEALTH_OK;
	out_format(rows->out, "RDMA %s - ", health_name(verdict));
	if (faults) {
		print_headline(rows, &check->findings.at[0]);
	} else {
		out_format(rows->out, "no fault on %zu link%s in ", links, plural(links));
		out_decimal(rows->out, ns_to_seconds(elapsed_ns), 1);
		out_string(rows->out, " s");
	}
	if (faults > 1)
		out_format(rows->out, "; and %zu more", faults - 1);
	if (!faults && check->links_down)
		out_format(rows->out, " (%zu down)", check->links_down);
	out_char(rows->out, '\n');
	vec_for_each(finding, &check->findings) {
		if (faults > 1 || !finding->health) {
			out_format(rows->out, "%s ",
				   finding->health ? health_name(finding->health) : "NOTE");
			print_headline(rows, finding);
			out_char(rows->out, '\n');
		}
		out_explanation(rows->out, 4, finding->meaning, finding->cause, next_step(finding));
	}
}

static int report(struct cli *cli, struct health_check *check, size_t links, int64_t elapsed_ns)
{
	const enum health verdict = health_verdict(check);
	struct out text = { .fd = OUT_MEMORY };
	struct json json = { .out = &text, .pretty = cli_option(cli, OPT_PRETTY) };
	struct rows rows;

	rows_init(&rows, &text, cli_option(cli, OPT_JSON) ? &json : NULL, LAYOUT_LINE, NULL);
	if (rows.json) {
		json_array_open(&json, NULL);
		vec_for_each(finding, &check->findings)
			print_json(&rows, finding);
		json_array_close(&json);
	} else {
		print_text(&rows, check, verdict, links, elapsed_ns);
		defuse_bars(&text);
	}
	out_bytes(&cli->out, text.at, text.used);
	out_free(&text);
	health_free(check);
	return (int)(cli_flush(cli) ? verdict : HEALTH_UNKNOWN);
}

/* A plugin's caller reads stdout only; a person expects errors on stderr. */
int refuse_check(struct cli *cli, const struct stat_error *err)
{
	struct health_check check = { 0 };

	cli_fail(cli, err);
	health_add_unknown(&check, err);
	return report(cli, &check, 0, 0);
}

static void observe(struct sampler *sampler, struct health_check *check, int64_t duration_ns)
{
	const int64_t start_ns = sampler->time_ns, end_ns = start_ns + duration_ns;
	struct stat_error err;
	int64_t due_ns;

	stop_catch();
	while ((due_ns = tick_next(start_ns, INTERVAL_NS, monotonic_ns())) < end_ns &&
	       stop_wait_until(due_ns))
		sampler_tick(sampler, NULL);
	if (!stop_wait_until(end_ns)) {
		error_set(&err, EINTR, "interrupted before the check was over");
		health_add_unknown(check, &err);
	}
	stop_release();
	sampler_finish(sampler);
	health_judge(check, sampler);
}

int cmd_check(struct cli *cli, const struct request *request)
{
	struct sampler sampler =
		sampler_for(cli, request, SAMPLE_TOTALS | SAMPLE_COUNTERS | SAMPLE_PROCESSES);
	struct health_check check = { .thresholds = &request->thresholds,
				      .links_named = request->links.include.count };
	error_list problems = { 0 };
	struct stat_error err;
	int64_t start_ns;
	int status;

	sampler.max_age_ns = MAX_AGE_NS;
	sampler.keep_gone = true;
	sampler.keep_ended_ns = INT64_MAX;
	sampler_tick(&sampler, &problems);
	start_ns = sampler.time_ns;
	health_begin(&check, &sampler);
	if (!problems.count && !sampler.links.count) {
		error_set(&err, ENODEV, "there is no RDMA link to check");
		error_hint(&err, "Check that the NIC's driver is loaded.");
		vec_push(&problems, err);
	}
	if (sampler.links.count && !check.findings.count)
		observe(&sampler, &check,
			request->duration_ns ? request->duration_ns : DURATION_NS);
	vec_for_each(problem, &problems)
		health_add_unknown(&check, problem);
	status = report(cli, &check, sampler.links.count, sampler.time_ns - start_ns);
	vec_free(&problems);
	sampler_free(&sampler);
	return status;
}
