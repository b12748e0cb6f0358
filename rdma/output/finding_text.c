// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/finding_text.h"

#include <inttypes.h>
#include <sys/param.h>

#include "health/thresholds.h"
#include "output/units.h"

#define OWNERS_NAMED 3

static bool is_guess(const struct finding *finding)
{
	return finding->rule->id == RULE_GUESSED_ERROR;
}

static void add_amount(struct sentence *sentence, const struct finding *finding)
{
	sentence_add(sentence, "%s%.80s +%" PRIu64 "%s", sentence->text[0] ? ": " : "",
		     finding->counter, finding->amount, finding->at_least ? " or more" : "");
}

struct sentence finding_headline(const struct finding *finding)
{
	struct sentence sentence = finding_problem(finding);

	if (!finding_is_growth(finding))
		return sentence;
	add_amount(&sentence, finding);
	sentence_add(&sentence, " (%s)", rate_phrase(finding->info, finding->rate).text);
	if (finding->flushes)
		sentence_add(&sentence, " beside %" PRIu64 " harmless flushes", finding->flushes);
	if (is_guess(finding))
		sentence_add(&sentence, " (a guess from its name)");
	return sentence;
}

static void add_growth(struct sentence *sentence, const struct finding *finding)
{
	const struct counter_info *info = finding->info;

	if (counts_pause_time(info))
		sentence_add(sentence, "pause %s up to %s%% of the time",
			     info->signal == MEANS_PAUSE_SENT ? "sent" : "received",
			     amount_count(pause_percent(finding->peak_rate)).text);
	add_amount(sentence, finding);
	if (!counts_pause_time(info) && !finding->in_gap)
		sentence_add(sentence, " (peak %s/s)", amount_count(finding->peak_rate).text);
	if (finding->times > 1)
		sentence_add(sentence, " in %" PRIu64 " bursts", finding->times);
	if (is_guess(finding))
		sentence_add(sentence, "; its meaning is a guess");
}

/* " (3 times, 20s in all, to the end)" */
static void add_length(struct sentence *sentence, const struct finding *finding)
{
	struct phrase length = { "" };

	if (finding->times > 1 && finding->rule->id != RULE_FLAPPING)
		phrase_add(&length, "%" PRIu64 " times%s", finding->times,
			   finding->rule->id == RULE_CLOCK_STEP ? ", at most by that" : "");
	if (finding->lasted_ns > 0)
		phrase_add(&length, "%sfor %s%s", finding_is_flap(finding) ? "down " : "",
			   duration_phrase(finding->lasted_ns).text,
			   finding->times > 1 ? " in all" : "");
	if (finding->ongoing)
		phrase_add(&length, "to the end");
	if (length.text[0])
		sentence_add(sentence, " (%s)", length.text);
}

struct sentence finding_story(const struct finding *finding)
{
	struct sentence sentence = finding_problem(finding);

	(finding_is_growth(finding) ? add_growth : add_length)(&sentence, finding);
	if (finding->in_gap && !finding->ongoing && finding->rule->id != RULE_POSSIBLE_BURST)
		sentence_add(&sentence, " (perhaps while nothing was recorded)");
	return sentence;
}

struct phrase short_pod_name(const struct workload *workload)
{
	return phrase_of(strcmp(workload->pod, workload->pod_uid) == 0 ? "%.8s" : "%.63s",
			 workload->pod);
}

static void add_owner(struct sentence *sentence, const struct share *share)
{
	const struct workload *workload = &share->workload;

	if (share->owner.kind == OWNER_KERNEL) {
		sentence_add(sentence, "[%s]", share->owner.name);
		return;
	}
	if (share->owner.kind == OWNER_SHARED) {
		sentence_add(sentence, "job %s", workload->job);
		return;
	}
	sentence_add(sentence, "pid %u (%s", share->owner.pid,
		     share->owner.name[0] ? share->owner.name : "?");
	if (workload->job[0])
		sentence_add(sentence, ", job %s", workload->job);
	else if (workload->pod[0])
		sentence_add(sentence, ", pod %s", short_pod_name(workload).text);
	else if (workload->container[0])
		sentence_add(sentence, ", container %.12s", workload->container);
	if (share->group.kind == GROUP_NAMED && share->group.by > BY_POD)
		sentence_add(sentence, ", %.60s", group_phrase(&share->group).text);
	sentence_add(sentence, ")");
}

struct sentence finding_owners(const struct finding *finding)
{
	struct sentence sentence = { "" };
	uint64_t rest = finding->amount, unnamed = finding->shares.owned;
	size_t named = 0;

	vec_for_each(share, &finding->shares.largest) {
		if ((share->owner.kind >= OWNER_SHARED && !share->workload.job[0]) ||
		    named == OWNERS_NAMED)
			continue;
		sentence_add(&sentence, named++ ? ", " : "in ");
		add_owner(&sentence, share);
		sentence_add(&sentence, " +%" PRIu64, share->amount);
		rest -= share->amount;
		unnamed -= share->owner.kind < OWNER_SHARED ? share->amount : 0;
	}
	if (unnamed)
		sentence_add(&sentence, ", more processes +%" PRIu64, unnamed);
	if (named && rest > unnamed)
		sentence_add(&sentence, "; +%" PRIu64 " more on the link", rest - unnamed);
	return sentence;
}

const char *finding_meaning(const struct finding *finding)
{
	if (is_guess(finding))
		return "This is a guess: the counter is unknown to this program, and only its name "
		       "suggests a fault.";
	return finding_is_growth(finding) ? finding->info->meaning : NULL;
}

const char *level_word(enum health level)
{
	return level ? health_name(level) : "NOTE";
}
