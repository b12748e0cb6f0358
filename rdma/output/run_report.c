// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/run_report.h"

#include <inttypes.h>

#include "output/moves.h"
#include "output/units.h"

static void print_direction(struct out *out, const char *name, const struct tally *bytes,
			    const struct tally *packets)
{
	if (!bytes->delta && !packets->delta)
		return;
	out_format(out, "  %-8s", name);
	if (bytes->has_delta)
		out_format(out, " %s (%s)%s", amount_bytes((double)bytes->delta).text,
			   amount_bit_rate(bytes->rate).text, packets->has_delta ? " in" : "");
	if (packets->has_delta)
		out_format(out, " %" PRIu64 " packets (%s/s)", packets->delta,
			   amount_count(packets->rate).text);
	out_char(out, '\n');
}

static void print_counter(struct out *out, const char *name, const struct tally *tally,
			  const struct counter_info *info)
{
	out_string(out, "  ");
	out_text(out, name);
	out_format(out, " +%" PRIu64 " (%s/s)%s%s\n", tally->delta, amount_count(tally->rate).text,
		   tally->saturated ? " or more: saturated" : "",
		   tally->was_reset ? " or more: reset meanwhile" : "");
	if (info->class >= CLASS_RETRY)
		out_explanation(out, 6, info->meaning, info->cause, info->next);
}

static void print_link(struct out *out, const struct sampled_link *link, const struct moves *moves)
{
	const struct tally *total = moves->throughput;

	out_string(out, "\nlink ");
	out_link(out, &link->link);
	out_string(out, link->gone ? " (removed meanwhile)\n" : "\n");
	print_direction(out, "received", &total[ROLE_RX_BYTES], &total[ROLE_RX_PACKETS]);
	print_direction(out, "sent", &total[ROLE_TX_BYTES], &total[ROLE_TX_PACKETS]);
	/* The gravest come last, next to the prompt. */
	for (enum counter_class class = CLASS_RESOURCE; class <= CLASS_ERROR; class ++) {
		for (size_t each = 0; each < moves->count; each++) {
			const struct meter *meter = moves->meters[each];

			for (size_t i = 0; i < meter->schema->count; i++)
				if (meter->at[i].delta && meter->info[i]->class == class &&
				    !moves_hide(moves, meter->info[i]))
					print_counter(out, meter->schema->name[i].text,
						      &meter->at[i], meter->info[i]);
		}
	}
}

static void report_text(struct out *out, struct key_cache *keys, const struct sampler *sampler)
{
	struct phrase quiet = { "" };

	vec_for_each(link, &sampler->links) {
		const struct moves moves = moves_of_link(*link, NULL);

		if (moves_any(&moves, keys) || (*link)->gone)
			print_link(out, *link, &moves);
		else if (moves.count && !(*link)->problem.cause)
			phrase_add(&quiet, LINK_FMT, LINK_ARG(&(*link)->link));
	}
	if (quiet.text[0]) {
		out_string(out, "\nNothing moved on ");
		out_text(out, quiet.text);
		out_char(out, '\n');
	}
}

static void report_json(struct out *out, struct key_cache *keys, const struct sampler *sampler,
			int64_t elapsed_ns)
{
	struct json json = { .out = out };

	json_array_open(&json, NULL);
	vec_for_each(link, &sampler->links) {
		const struct moves moves = moves_of_link(*link, NULL);

		json_object_open(&json, NULL);
		json_string(&json, "ifname", (*link)->link.name);
		json_u64(&json, "port", (*link)->link.port);
		if ((*link)->gone)
			json_bool(&json, "removed", true);
		json_decimal(&json, "time", ns_to_seconds(sampler->wall_ns), 6);
		json_decimal(&json, "interval", ns_to_seconds(elapsed_ns), 6);
		moves_json(&json, keys, &moves, false);
		json_object_close(&json);
	}
	json_array_close(&json);
}

void run_report(struct out *out, bool json, const struct sampler *sampler, char *const *argv,
		int64_t elapsed_ns, int status)
{
	struct key_cache keys = moves_keys(NULL);

	if (json) {
		report_json(out, &keys, sampler, elapsed_ns);
	} else {
		out_string(out, "RDMA counters for '");
		for (char *const *arg = argv; *arg; arg++) {
			out_text(out, *arg);
			out_string(out, arg[1] ? " " : "': ");
		}
		out_decimal(out, ns_to_seconds(elapsed_ns), 2);
		out_format(out, " s, exit status %d\n", status);
		report_text(out, &keys, sampler);
	}
	keys_free(&keys);
}
