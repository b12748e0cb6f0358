// SPDX-License-Identifier: GPL-2.0-or-later
/* The report of "check", for programs. */
#include "output/advice.h"
#include "output/check_report.h"
#include "output/moves.h"

static void put_shares(struct printer *printer, const struct surge *surge, bool of_groups)
{
	struct json *json = &printer->json;

	json_array_open(json, of_groups ? "groups" : "processes");
	vec_for_each(share, &surge->shares) {
		if (share_is_of_group(share) != of_groups)
			continue;
		json_object_open(json, NULL);
		print_share_owners(printer, share);
		json_u64(json, "delta", share_of(share, surge));
		json_object_close(json);
	}
	json_array_close(json);
}

static void put_growth(struct printer *printer, const struct look *look,
		       const struct finding *finding)
{
	const struct growth *growth = finding->growth;
	const struct surge *worst = &growth->worst;
	const struct phrase whose = attribution_advice(look, finding);
	struct json *json = &printer->json;

	json_string(json, "counter", growth->name);
	json_u64(json, "delta", worst->delta);
	json_decimal(json, "rate", worst->rate, worst->rate < 0.01 ? TIME_DECIMALS : RATE_DECIMALS);
	if (growth->info->flags & COUNTER_PAUSE_TIME)
		json_decimal(json, "percent", pause_percent(worst->rate), RATE_DECIMALS);
	if (worst->flushes)
		json_u64(json, "flushes", worst->flushes);
	if (growth->surges > 1) {
		json_u64(json, "bursts", growth->surges);
		json_u64(json, "total", growth->total);
	}
	put_shares(printer, worst, false);
	if (has_group_shares(worst))
		put_shares(printer, worst, true);
	if (whose.text[0])
		json_string(json, "hint", whose.text);
}

void json_check_report(struct printer *printer, const struct check_result *result)
{
	struct json *json = &printer->json;

	print_begin_list(printer);
	vec_for_each(finding, &result->check->findings) {
		json_object_open(json, NULL);
		json_string(json, "status", health_name(finding->health));
		json_string(json, "rule", finding->rule);
		json_string(json, "host", result->host[0] ? result->host : NULL);
		if (finding->link) {
			json_string(json, "ifname", finding->link->link.name);
			json_u64(json, "port", finding->link->link.port);
			json_netns(json, &finding->link->link, true);
		}
		if (finding->from_ns > 0) {
			json_decimal(json, "time", ns_to_seconds(finding->from_ns), TIME_DECIMALS);
			json_decimal(json, "end", ns_to_seconds(finding->to_ns), TIME_DECIMALS);
		}
		if (finding->growth)
			put_growth(printer, &result->check->look, finding);
		json_string(json, "problem",
			    finding->growth ? finding->meaning : finding->problem.what);
		json_string(json, "cause", finding->cause);
		json_string(json, "next", finding_advice(finding));
		json_string(json, "suspect",
			    finding->suspect ? counter_suspect_name(finding->suspect) : NULL);
		json_object_close(json);
	}
	print_end_list(printer);
}
