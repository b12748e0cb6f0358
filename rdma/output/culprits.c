// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/culprits.h"

#include <inttypes.h>

#include "output/advice.h"

#define LINES_MAX 10
#define INDENT 2
/* Shares that add up to less get a word on the rest. */
#define NEARLY_ALL 0.95
#define ROUNDING 1e-6

static double share_of(uint64_t delta, uint64_t total)
{
	return total ? (double)delta / (double)total : 0;
}

/* Only none is 0% and only all is 100%. */
static void out_share(struct out *out, uint64_t delta, uint64_t total)
{
	const double percent = 100 * share_of(delta, total);

	if (delta && percent < 1)
		out_format(out, "%*s <1%% ", INDENT, "");
	else
		out_format(out, "%*s%3.0f%% ", INDENT, "",
			   delta < total && percent > 99 ? 99 : percent);
}

static void print_identity(struct printer *printer, const struct locate_result *result,
			   const struct culprit *culprit)
{
	const struct format *format = printer->format;
	const char *peer = culprit->peer.text[0] ? culprit->peer.text : "unknown";

	format->owners(printer, &culprit->owner, &culprit->pids);
	print_workload(printer, &culprit->workload);
	format->string(printer, "peer", culprit->has_peer ? peer : NULL);
	if (result->with_names)
		format->string(printer, "peer_name",
			       culprit->peer_name[0] ? culprit->peer_name : NULL);
}

static void print_line(struct printer *printer, const struct locate_result *result,
		       const struct culprit *culprit)
{
	struct out *out = printer->out;

	out_share(out, culprit->delta, culprit->total);
	print_identity(printer, result, culprit);
	if (culprit->lqpns.count > 1)
		out_string(out, "among ");
	out_format(out, "lqpn %s (%" PRIu64 " of %" PRIu64 ")\n",
		   culprit->lqpns.count ? phrase_of_ids(&culprit->lqpns).text : "unknown",
		   culprit->delta, culprit->total);
}

static double sum_of_shares(const struct locate_result *result)
{
	double sum = share_of(result->unexplained, result->total);

	vec_for_each(culprit, &result->culprits)
		sum += share_of(culprit->delta, culprit->total);
	return sum;
}

/* Each gives a culprit's name for one thing that culprits may share, or an empty one. */
typedef struct phrase (*culprit_key)(const struct culprit *culprit);

static struct phrase peer_key(const struct culprit *culprit)
{
	struct phrase key = { "" };

	if (culprit->peer.text[0])
		phrase_add(&key, "peer %s", culprit->peer.text);
	return key;
}

static struct phrase job_key(const struct culprit *culprit)
{
	struct phrase key = { "" };

	if (culprit->workload.job[0])
		phrase_add(&key, "job %s", culprit->workload.job);
	return key;
}

static struct phrase process_key(const struct culprit *culprit)
{
	struct phrase key = { "" };

	if (culprit->owner.kind == OWNER_PROCESS)
		phrase_add(&key, "pid %u", culprit->owner.pid);
	return key;
}

struct keyed_share {
	struct phrase key;
	double share;
};

static int key_compare(const void *a, const void *b)
{
	const struct keyed_share *left = a, *right = b;

	return strcmp(left->key.text, right->key.text);
}

/* The key whose culprits have the largest share together. */
static struct keyed_share largest_sum(const struct locate_result *result, culprit_key key_of)
{
	VEC(struct keyed_share) shares = { 0 };
	struct keyed_share largest = { 0 }, sum = { 0 };

	vec_for_each(culprit, &result->culprits)
		vec_push(&shares, (struct keyed_share){ key_of(culprit),
							share_of(culprit->delta, culprit->total) });
	vec_sort(&shares, key_compare);
	vec_for_each(each, &shares) {
		if (key_compare(each, &sum) != 0)
			sum = (struct keyed_share){ each->key };
		sum.share += each->share;
		if (sum.key.text[0] && sum.share > largest.share)
			largest = sum;
	}
	vec_free(&shares);
	return largest;
}

/* A bad peer or a slow job shows as many QPs, each with a small share. */
static void print_largest_sums(struct out *out, const struct locate_result *result)
{
	static const culprit_key keys[] = { peer_key, job_key, process_key };
	bool has_any = false;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const struct keyed_share largest = largest_sum(result, keys[i]);
		const int percent = (int)(100 * largest.share + ROUNDING);

		if (!percent)
			continue;
		out_string(out, has_any ? ", " : "  Most:  ");
		out_text(out, largest.key.text);
		out_format(out, " (%d%%)", percent);
		has_any = true;
	}
	if (has_any)
		out_char(out, '\n');
}

static void print_text(struct printer *printer, const struct locate_result *result)
{
	struct out *out = printer->out;

	out_link(out, result->link);
	out_string(out, ": ");
	out_text(out, result->counter);
	out_format(out, " (%s)\n", rate_phrase(result->info, result->rate).text);
	for (size_t i = 0; i < result->culprits.count && i < LINES_MAX; i++)
		print_line(printer, result, &result->culprits.at[i]);
	if (result->culprits.count > LINES_MAX)
		out_format(out, "%*s     and %zu more, which -j lists\n", INDENT, "",
			   result->culprits.count - LINES_MAX);
	if (result->is_balanced)
		out_share(out, result->unexplained, result->total);
	else
		out_format(out, "%*s  ?%% ", INDENT, "");
	out_string(out, "no visible QP");
	if (result->is_balanced && result->unexplained)
		out_format(out, " (%" PRIu64 " of %" PRIu64 ")", result->unexplained,
			   result->total);
	out_char(out, '\n');
	if (result->culprits.count > LINES_MAX)
		print_largest_sums(out, result);
	out_paragraph(out, INDENT, "Note:", result->why[0] ? result->why : NULL);
	if (result->is_balanced && sum_of_shares(result) < NEARLY_ALL)
		out_paragraph(
			out, INDENT, "Note:",
			"These shares are minimums. The rest came while the counters were being "
			"read, or in another round. A longer duration places more of it.");
	out_explanation(out, INDENT, result->info->meaning, result->info->cause,
			result->info->next);
}

static void print_object(struct printer *printer, const struct locate_result *result,
			 const struct culprit *culprit, bool is_rest)
{
	struct json *json = &printer->json;

	printer->format->open(printer, result->link, result->link->port, true);
	json_ids(json, "lqpn", &culprit->lqpns);
	print_identity(printer, result, culprit);
	json_string(json, "counter", result->counter);
	if (is_rest && !result->is_balanced) {
		json_null(json, "delta");
		json_null(json, "total");
		json_null(json, "share");
	} else {
		json_u64(json, "delta", culprit->delta);
		json_u64(json, "total", culprit->total);
		json_decimal(json, "share", share_of(culprit->delta, culprit->total), 4);
	}
	json_bool(json, "unexplained", is_rest);
	json_string(json, "note", is_rest ? result->why : NULL);
	json_string(json, "cause", result->info->cause);
	json_string(json, "next", result->info->next);
	printer->format->close(printer);
}

void print_locate_result(struct printer *printer, const struct locate_result *result)
{
	const struct culprit rest = { .owner.kind = OWNER_UNKNOWN,
				      .delta = result->unexplained,
				      .total = result->total };

	if (printer->format->is_for_people) {
		print_text(printer, result);
		return;
	}
	vec_for_each(culprit, &result->culprits)
		print_object(printer, result, culprit, false);
	if (result->unexplained || !result->is_balanced)
		print_object(printer, result, &rest, true);
}

void locate_result_free(struct locate_result *result)
{
	vec_for_each(culprit, &result->culprits) {
		vec_free(&culprit->lqpns);
		vec_free(&culprit->pids);
	}
	vec_free(&result->culprits);
}
