// SPDX-License-Identifier: GPL-2.0-or-later
/* The report's timeline: the gravest episodes that fit, in the order of time. */
#include <inttypes.h>

#include "output/episode_words.h"
#include "output/report_parts.h"

#define INDENT 4
#define CAUSE "Cause: "
/* That say what is left out. */
#define FOLD_LINES 2

struct item {
	const struct episode *episode;
	size_t rank; /* how many graver ones of its link and kind there are */
	bool is_shown, explains;
};

struct timeline {
	const struct report *report;
	bool many_hosts;
	VEC(struct item) items;
};

static int kind_compare(const struct episode *a, const struct episode *b)
{
	int order = COMPARE(a->kind, b->kind);

	order = order ? order : COMPARE(a->subject, b->subject);
	return order || !a->counter ? order : strcmp(a->counter, b->counter);
}

static int size_compare(const struct episode *a, const struct episode *b)
{
	int order = COMPARE(episode_gravity(b), episode_gravity(a));

	order = order ? order : COMPARE(a->kind, b->kind);
	order = order ? order : COMPARE(b->amount, a->amount);
	order = order ? order : COMPARE(b->lasted_ns, a->lasted_ns);
	return order ? order : COMPARE(a, b);
}

static int kind_and_size_compare(const void *a, const void *b)
{
	const struct episode *left = ((const struct item *)a)->episode;
	const struct episode *right = ((const struct item *)b)->episode;
	const int order = kind_compare(left, right);

	return order ? order : size_compare(left, right);
}

/* The worst of each kind goes before the second of any, so one noisy counter hides nothing. */
static int importance_compare(const void *a, const void *b)
{
	const struct item *left = a, *right = b;
	int order = COMPARE(!left->episode->health, !right->episode->health);

	order = order ? order : COMPARE(left->rank, right->rank);
	return order ? order : size_compare(left->episode, right->episode);
}

/* The episodes' list is in the order of time. */
static int time_compare(const void *a, const void *b)
{
	return COMPARE(((const struct item *)a)->episode, ((const struct item *)b)->episode);
}

/* Wraps at spaces. The text is escaped first, so a line never has more columns than bytes. */
static void put_wrapped(struct out *out, const char *text, size_t column)
{
	struct out escaped = { .fd = OUT_MEMORY };

	out_text(&escaped, text);
	out_char(&escaped, '\0');
	for (const char *word = escaped.at; *word; word += strspn(word, " ")) {
		const size_t length = strcspn(word, " ");

		if (column + 1 + length > REPORT_COLUMNS) {
			out_format(out, "\n%*s", INDENT - 1, "");
			column = INDENT - 1;
		}
		out_char(out, ' ');
		out_bytes(out, word, length);
		column += 1 + length;
		word += length;
	}
	out_char(out, '\n');
	out_free(&escaped);
}

static void put_item(struct out *out, const struct timeline *timeline, const struct item *item)
{
	const struct episode *episode = item->episode;
	const struct amount start = report_time(timeline->report, episode->start_ns, true);
	const struct amount end = report_time(timeline->report, episode->end_ns, true);
	const char *date_end = strchr(end.text, ' ');
	const size_t date_length = date_end ? (size_t)(date_end + 1 - end.text) : 0;
	const struct phrase owners = episode_owners(episode);
	const size_t before = out_total(out);
	struct out text = { .fd = OUT_MEMORY };

	out_format(out, "%s to %s %-8s", start.text,
		   end.text + (strncmp(start.text, end.text, date_length) == 0 ? date_length : 0),
		   episode->health ? health_name(episode->health) : "NOTE");
	if (timeline->many_hosts)
		out_format(&text, "%s: ", episode->host);
	if (!episode_is_of_host(episode))
		out_format(&text, "%s: ", link_phrase(&episode->link).text);
	out_format(&text, "%s", episode_problem(episode).text);
	if (owners.text[0])
		out_format(&text, " %s", owners.text);
	else if (episode->of_qps && episode->filtered_out)
		out_format(&text,
			   ", of which +%" PRIu64 " is others' and +%" PRIu64 " of unknown owner",
			   episode->amount - episode_unowned(episode), episode_unowned(episode));
	else if (episode->of_qps)
		out_format(&text, ", owner unknown");
	put_wrapped(out, text.at, out_total(out) - before);
	if (item->explains) {
		out_format(out, "%*s" CAUSE, INDENT, "");
		out_wrapped(out, episode_cause(episode), INDENT + strlen(CAUSE));
	}
	out_free(&text);
}

static size_t lines_of(const struct timeline *timeline, const struct item *item)
{
	struct out text = { .fd = OUT_MEMORY };
	size_t lines;

	put_item(&text, timeline, item);
	lines = count_lines(&text);
	out_free(&text);
	return lines;
}

/* Shows the most important items that are not shown yet. Returns the lines that are left. */
static size_t show_items(struct timeline *timeline, size_t lines)
{
	vec_for_each(item, &timeline->items) {
		const size_t needed = item->is_shown ? 0 : lines_of(timeline, item);

		if (needed > lines)
			break;
		item->is_shown = true;
		lines -= needed;
	}
	return lines;
}

/* Gives each cause once. Returns the lines that are left. */
static size_t explain_items(struct timeline *timeline, size_t lines)
{
	VEC(const char *) given = { 0 };

	vec_for_each(item, &timeline->items) {
		const char *cause = item->is_shown ? episode_cause(item->episode) : NULL;
		size_t needed;

		vec_for_each(known, &given)
			if (cause && strcmp(*known, cause) == 0)
				cause = NULL;
		if (!cause)
			continue;
		needed = lines_of(timeline, &(struct item){ item->episode, .explains = true }) -
			 lines_of(timeline, item);
		if (needed > lines)
			break;
		item->explains = true;
		lines -= needed;
		vec_push(&given, cause);
	}
	vec_free(&given);
	return lines;
}

static void choose_items(struct timeline *timeline, size_t lines)
{
	size_t left, for_causes;

	vec_sort(&timeline->items, kind_and_size_compare);
	for (size_t i = 1; i < timeline->items.count; i++) {
		struct item *item = &timeline->items.at[i];

		if (kind_compare(item[-1].episode, item->episode) == 0)
			item->rank = item[-1].rank + 1;
	}
	vec_sort(&timeline->items, importance_compare);
	left = show_items(timeline, lines);
	if (!timeline->items.count || vec_last(&timeline->items)->is_shown) {
		explain_items(timeline, left);
		return;
	}
	vec_for_each(item, &timeline->items)
		item->is_shown = false;
	for_causes = lines / 5;
	left = show_items(timeline, lines - FOLD_LINES - for_causes);
	show_items(timeline, explain_items(timeline, left + for_causes));
}

static void put_folded(struct out *out, const struct timeline *timeline)
{
	static const enum health levels[] = { HEALTH_CRITICAL, HEALTH_WARNING, HEALTH_UNKNOWN,
					      HEALTH_OK };
	struct phrase counts = { "" };

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		size_t count = 0;

		vec_for_each(item, &timeline->items)
			count += !item->is_shown && item->episode->health == levels[i];
		if (count)
			phrase_add(&counts, "%zu %s", count,
				   levels[i] ? health_name(levels[i]) : "NOTE");
	}
	if (counts.text[0])
		out_format(out, "Lesser or repeated episodes are folded; -d shows all:\n%*s%s\n",
			   INDENT, "", counts.text);
}

static bool is_wanted(const struct report *report, const account_list *accounts,
		      const struct episode *episode)
{
	if (!report->filtered || (episode_is_of_host(episode) && !report->job))
		return true;
	vec_for_each(account, accounts)
		if (episode_concerns(episode, *account, report->summary->by))
			return true;
	return false;
}

/* The kernel does not list every QP, so growth that no counter saw may be anyone's. */
static bool met_unowned_growth(const struct report *report, const struct account *account)
{
	vec_for_each(episode, &report->episodes->list)
		if (episode->of_qps && episode_unowned(episode) > episode->amount / 2 &&
		    episode_concerns(episode, account, BY_LINK) &&
		    episode->start_ns < account->to_ns && episode->end_ns > account->from_ns)
			return true;
	return false;
}

static const char *all_quiet(const struct report *report, const account_list *accounts)
{
	if (!accounts->count && (report->filtered || report->summary->by == BY_LINK))
		return "So there is nothing to judge.";
	vec_for_each(account, accounts)
		if ((*account)->incomplete)
			return "No episode was seen, but not everything was counted all the time.";
	vec_for_each(account, accounts)
		if (met_unowned_growth(report, *account))
			return "No episode in these QPs, but their link had faults of unknown "
			       "owner.";
	return "No episode: nothing that was recorded shows a fault.";
}

void report_timeline(struct out *out, const struct report *report, const account_list *accounts,
		     size_t lines)
{
	struct timeline timeline = { report, report_has_many_hosts(accounts) };

	vec_for_each(episode, &report->episodes->list)
		if (is_wanted(report, accounts, episode))
			vec_push(&timeline.items, (struct item){ episode });
	if (!timeline.items.count)
		out_format(out, "%s\n", all_quiet(report, accounts));
	choose_items(&timeline, lines);
	vec_sort(&timeline.items, time_compare);
	vec_for_each(item, &timeline.items)
		if (item->is_shown)
			put_item(out, &timeline, item);
	put_folded(out, &timeline);
	vec_free(&timeline.items);
}
