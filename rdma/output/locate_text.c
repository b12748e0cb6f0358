// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/locate_text.h"

#include "output/advice.h"
#include "output/units.h"

#define LINES_MAX 10
#define INDENT 2
/* Shares that add up to less get a word on the rest. */
#define NEARLY_ALL 0.95
#define ROUNDING 1e-6

/* Only none is 0% and only all is 100%. */
static void out_share(struct out *out, const struct culprit *culprit)
{
	const double percent = 100 * culprit_share(culprit);

	if (culprit->delta && percent < 1)
		out_format(out, "%*s <1%% ", INDENT, "");
	else
		out_format(out, "%*s%3.0f%% ", INDENT, "",
			   culprit->delta < culprit->total && percent > 99 ? 99 : percent);
}

static void print_line(struct writer *writer, const struct culprit *culprit)
{
	struct out *out = writer->out;

	out_share(out, culprit);
	write_fields(writer, culprit_owner_fields, culprit);
	if (culprit->lqpns.count > 1)
		out_string(out, "among ");
	out_format(out, "lqpn %s (%" PRIu64 " of %" PRIu64 ")\n",
		   culprit->lqpns.count ? phrase_of_ids(&culprit->lqpns).text : "unknown",
		   culprit->delta, culprit->total);
}

static double sum_of_shares(const struct locate_result *result)
{
	double sum = culprit_share(&result->rest);

	vec_for_each(culprit, &result->culprits)
		sum += culprit_share(culprit);
	return sum;
}

/* What culprits may share. */
enum trait {
	TRAIT_PEER,
	TRAIT_JOB,
	TRAIT_PROCESS,
	TRAIT_COUNT
};

/* Empty if the culprit has none. */
static struct phrase trait_of(const struct culprit *culprit, enum trait trait)
{
	if (trait == TRAIT_PEER && culprit->peer.text[0])
		return phrase_of("peer %s", culprit->peer.text);
	if (trait == TRAIT_JOB && culprit->workload.job[0])
		return phrase_of("job %s", culprit->workload.job);
	if (trait == TRAIT_PROCESS && culprit->owner.kind == OWNER_PROCESS)
		return phrase_of("pid %u", culprit->owner.pid);
	return (struct phrase){ "" };
}

/* The largest share that culprits with one value of the trait have together, and that value. */
static double largest_sum(const struct locate_result *result, enum trait trait,
			  struct phrase *words)
{
	VEC(struct phrase) values = { 0 };
	double largest = 0;

	vec_for_each(culprit, &result->culprits)
		vec_push(&values, trait_of(culprit, trait));
	vec_for_each(own, &values) {
		double sum = 0;

		for (size_t i = 0; own->text[0] && i < values.count; i++)
			if (strcmp(own->text, values.at[i].text) == 0)
				sum += culprit_share(&result->culprits.at[i]);
		if (sum > largest) {
			largest = sum;
			*words = *own;
		}
	}
	vec_free(&values);
	return largest;
}

/* A bad peer or a slow job shows as many QPs, each with a small share. */
static void print_largest_sums(struct out *out, const struct locate_result *result)
{
	bool has_any = false;

	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		struct phrase words = { "" };
		const int percent = (int)(100 * largest_sum(result, trait, &words) + ROUNDING);

		if (!percent)
			continue;
		out_string(out, has_any ? ", " : "  Most:  ");
		out_text(out, words.text);
		out_format(out, " (%d%%)", percent);
		has_any = true;
	}
	if (has_any)
		out_char(out, '\n');
}

static void print_text(struct writer *writer, const void *subject)
{
	const struct locate_result *result = subject;
	struct out *out = writer->out;

	out_text(out, result->link->name);
	out_format(out, "/%u: ", result->link->port);
	out_text(out, result->counter);
	out_format(out, " (%s)\n", rate_phrase(result->info, result->rate).text);
	for (size_t i = 0; i < result->culprits.count && i < LINES_MAX; i++)
		print_line(writer, &result->culprits.at[i]);
	if (result->culprits.count > LINES_MAX)
		out_format(out, "%*s     and %zu more, which -j lists\n", INDENT, "",
			   result->culprits.count - LINES_MAX);
	if (result->is_balanced)
		out_share(out, &result->rest);
	else
		out_format(out, "%*s  ?%% ", INDENT, "");
	out_string(out, "no visible QP");
	if (result->is_balanced && result->rest.delta)
		out_format(out, " (%" PRIu64 " of %" PRIu64 ")", result->rest.delta,
			   result->rest.total);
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

const struct printout locate_printout = { print_text, write_culprits, culprit_fields };
