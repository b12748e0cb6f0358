// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic watch and qp watch */
#include <inttypes.h>
#include <stdio.h>

#include "base/stop.h"
#include "cmd/commands.h"
#include "output/moves.h"
#include "output/units.h"

#define TIME_DECIMALS 6

struct watch {
	struct cli *cli;
	int64_t interval_ns;
	struct sampler sampler;
	struct key_cache keys;
	struct amount clock; /* this tick's time of day */
	void (*print_link)(struct watch *watch, const struct sampled_link *link);
};

static bool open_row(struct watch *watch, const struct sampled_link *link,
		     const struct moves *moves, bool ifindex)
{
	struct rows *rows = &watch->cli->rows;

	if (rows->nonzero && !moves_any(moves, &watch->keys))
		return false;
	if (!rows->json) {
		out_string(rows->out, watch->clock.text);
		out_char(rows->out, ' ');
	}
	row_open(rows, &link->link, link->link.port, ifindex);
	return true;
}

static void print_seconds(struct rows *rows, const char *key, int64_t ns)
{
	if (rows->json) {
		json_decimal(rows->json, key, ns_to_seconds(ns), TIME_DECIMALS);
		return;
	}
	out_format(rows->out, "%s ", key);
	out_decimal(rows->out, ns_to_seconds(ns), 2);
	out_string(rows->out, "s ");
}

static void print_aligned(struct out *out, const char *text, size_t width, const char *after)
{
	for (size_t length = strlen(text); length < width; length++)
		out_char(out, ' ');
	out_string(out, text);
	out_string(out, after);
}

static void print_direction(struct out *out, const char *name, const struct tally *bytes,
			    const struct tally *packets)
{
	if (bytes->sampled || packets->sampled)
		print_aligned(out, name, 0, " ");
	if (bytes->sampled)
		print_aligned(out, bytes->has_rate ? amount_bit_rate(bytes->rate).text : "? b/s", 9,
			      " ");
	if (packets->sampled)
		print_aligned(out, packets->has_rate ? amount_count(packets->rate).text : "?", 5,
			      " pkt/s ");
}

static void print_moved(struct rows *rows, const char *name, const struct tally *tally)
{
	row_indent(rows);
	out_text(rows->out, name);
	if (tally->delta)
		out_format(rows->out, " +%" PRIu64 " (%s/s)", tally->delta,
			   amount_count(tally->rate).text);
	else if (tally->gauge_moved)
		out_format(rows->out, " now %" PRIu64, tally->value);
	else if (!tally->saturated)
		out_string(rows->out, " reset");
	out_string(rows->out, tally->saturated ? " saturated " : " ");
}

static void print_text(struct watch *watch, const struct moves *moves)
{
	const struct tally *total = moves->throughput;
	struct rows *rows = &watch->cli->rows;

	print_direction(rows->out, "rx", &total[ROLE_RX_BYTES], &total[ROLE_RX_PACKETS]);
	print_direction(rows->out, "tx", &total[ROLE_TX_BYTES], &total[ROLE_TX_PACKETS]);
	for (size_t each = 0; each < moves->count; each++) {
		const struct meter *meter = moves->meters[each];
		const struct key_set *keys = keys_for(&watch->keys, meter->schema);

		vec_for_each(i, &meter->notable) {
			const struct tally *tally = &meter->at[*i];

			if (keys->key[*i].length &&
			    (tally->saturated ||
			     ((tally->delta || tally->was_reset || tally->gauge_moved) &&
			      !moves_hide(moves, meter->info[*i]))))
				print_moved(rows, meter->schema->name[*i].text, tally);
		}
	}
}

static void print_moves(struct watch *watch, const struct moves *moves)
{
	struct rows *rows = &watch->cli->rows;

	if (!rows->json) {
		print_text(watch, moves);
		return;
	}
	print_seconds(rows, "time", watch->sampler.wall_ns);
	print_seconds(rows, "interval", watch->sampler.interval_ns);
	moves_json(rows->json, &watch->keys, moves, rows->nonzero);
}

static void print_totals(struct watch *watch, const struct sampled_link *link)
{
	const struct moves moves = moves_of_link(link, watch->sampler.globs);
	const char *state = link->has_state ? port_state_name(link->state.state) : NULL;
	struct rows *rows = &watch->cli->rows;

	if ((!moves.count && !link->link.named) || !open_row(watch, link, &moves, false))
		return;
	if (rows->json)
		json_string(rows->json, "netdev",
			    link->has_state && link->state.netdev[0] ? link->state.netdev : NULL);
	if (rows->json || (state && link->state.state != PORT_STATE_ACTIVE))
		row_string(rows, "state", state);
	print_moves(watch, &moves);
	if (link->driver_deferred)
		print_seconds(rows, "age", watch->sampler.time_ns - link->driver.read_ns);
	else if (link->driver.interval_ns > watch->sampler.interval_ns * 3 / 2)
		print_seconds(rows, "span", link->driver.interval_ns);
	row_close(rows);
}

static void print_counters(struct watch *watch, const struct sampled_link *link)
{
	struct rows *rows = &watch->cli->rows;

	vec_for_each(counter, &link->counters) {
		const struct moves moves = moves_of_meter(&counter->meter, watch->sampler.globs);

		if (!counter->allowed || !open_row(watch, link, &moves, true))
			continue;
		row_number(rows, "cntn", counter->counter.id);
		if (counter->counter.has_type)
			row_string(rows, "qp-type", qp_type_name(counter->counter.type));
		row_owners(rows, &counter->owner, &counter->owners);
		if (rows->json)
			row_ids(rows, "lqpn", &counter->counter.lqpns);
		else
			row_string(rows, "lqpn", phrase_of_ids(&counter->counter.lqpns).text);
		print_moves(watch, &moves);
		row_close(rows);
	}
}

static void print_uncounted(struct watch *watch, const struct sampled_link *link,
			    const struct sampled_process *process)
{
	struct rows *rows = &watch->cli->rows;

	if (link->qps_deferred)
		print_seconds(rows, "age", watch->sampler.time_ns - link->qps_read_ns);
	if (rows->json) {
		json_bool(rows->json, "counted", process->cntns.count);
		json_u64(rows->json, "uncounted_qps", process->uncounted);
		if (process->uncounted)
			json_string(rows->json, "hint", counting_advice(link, process).text);
	} else if (process->uncounted) {
		row_indent(rows);
		out_format(rows->out, "%zu QP%s not counted: ", process->uncounted,
			   plural(process->uncounted));
		out_text(rows->out, counting_advice(link, process).text);
	}
}

static void print_processes(struct watch *watch, const struct sampled_link *link)
{
	struct rows *rows = &watch->cli->rows;

	vec_for_each(process, &link->processes) {
		const struct moves moves =
			process->cntns.count ? moves_of_meter(&process->meter, watch->sampler.globs)
					     : (struct moves){ 0 };

		if (!open_row(watch, link, &moves, true))
			continue;
		row_owners(rows, &process->owner, &process->sharers);
		if (rows->json || process->cntns.count)
			row_ids(rows, "cntn", &process->cntns);
		print_moves(watch, &moves);
		print_uncounted(watch, link, process);
		row_close(rows);
	}
}

static void report_links(const struct watch *watch)
{
	vec_for_each(each, &watch->sampler.links) {
		const struct sampled_link *link = *each;

		if (link->gone)
			cli_note(watch->cli, "note: " LINK_FMT " was removed",
				 LINK_ARG(&link->link));
		else if (link->problem_is_new)
			cli_fail(watch->cli, &link->problem);
	}
}

static void print_tick(struct watch *watch)
{
	struct json *json = watch->cli->rows.json;

	if (json)
		json_array_open(json, NULL);
	else
		watch->clock = time_of_day(watch->sampler.wall_ns, watch->interval_ns);
	vec_for_each(link, &watch->sampler.links)
		if (!(*link)->gone && !(*link)->is_new)
			watch->print_link(watch, *link);
	if (json)
		json_array_close(json);
}

/* Returns whether "counters" leaves anything to watch. */
static bool check_names(struct watch *watch)
{
	const glob_list *globs = watch->sampler.globs;

	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (globs_allow(globs, counter_role_name(role)))
			return true;
	vec_for_each(link, &watch->sampler.links) {
		const struct moves moves = moves_of_link(*link, globs);

		for (size_t i = 0; i < moves.count; i++)
			keys_for(&watch->keys, moves.meters[i]->schema);
		vec_for_each(counter, &(*link)->counters)
			keys_for(&watch->keys, counter->meter.schema);
	}
	cli_check_counters(watch->cli, &watch->keys);
	return !keys_all_refused(&watch->keys);
}

static void note_if_empty(const struct watch *watch)
{
	size_t counters = 0;

	vec_for_each(link, &watch->sampler.links)
		counters += (*link)->counters.count;
	if (!watch->sampler.links.count)
		cli_note(watch->cli, "note: this host has no RDMA links yet");
	else if (!counters && watch->print_link == print_counters && !watch->cli->rows.json)
		cli_note(watch->cli, "note: there are no QP counters yet; \"rdma statistic qp bind "
				     "all\" makes them");
}

static bool start(struct watch *watch)
{
	error_list problems = { 0 };
	bool hopeless;

	sampler_tick(&watch->sampler, &problems);
	hopeless = problems.count && !watch->sampler.links.count;
	cli_fail_all(watch->cli, &problems);
	if (hopeless || !check_names(watch))
		return false;
	report_links(watch);
	note_if_empty(watch);
	return true;
}

static int watch_run(struct cli *cli, const struct request *request, unsigned int parts,
		     void (*print_link)(struct watch *, const struct sampled_link *))
{
	struct watch watch = {
		.cli = cli,
		.interval_ns = request->interval_ns ? request->interval_ns : NS_PER_S,
		.sampler = sampler_for(cli, request, parts),
		.keys = moves_keys(&request->counters),
		.print_link = print_link,
	};
	bool going;
	int64_t start_ns;

	stop_catch();
	going = start(&watch);
	start_ns = watch.sampler.time_ns;
	while (going && (!request->count || watch.sampler.ticks <= request->count) &&
	       stop_wait_until(tick_next(start_ns, watch.interval_ns, monotonic_ns()))) {
		error_list problems = { 0 };

		going = !sampler_tick(&watch.sampler, &problems);
		print_tick(&watch);
		going &= cli_flush(cli);
		cli_fail_all(cli, &problems);
		report_links(&watch);
	}
	stop_release();
	keys_free(&watch.keys);
	sampler_free(&watch.sampler);
	return EXIT_SUCCESS;
}

int cmd_watch(struct cli *cli, const struct request *request)
{
	return watch_run(cli, request, SAMPLE_TOTALS, print_totals);
}

int cmd_qp_watch(struct cli *cli, const struct request *request)
{
	if (request_has(request, KW_BY))
		return watch_run(cli, request,
				 SAMPLE_COUNTERS | SAMPLE_PROCESSES | SAMPLE_UNCOUNTED,
				 print_processes);
	return watch_run(cli, request, SAMPLE_COUNTERS, print_counters);
}
