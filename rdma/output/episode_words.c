// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/episode_words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "output/units.h"

#define OWNERS_NAMED 3

/* clang-format off */
static const struct {
	const char *rule, *cause, *next;
} kinds[EPISODE_KINDS] = {
	[EPISODE_REBOOT] = { "reboot", NULL, "Read the end of that boot's log: journalctl --list-boots." },
	[EPISODE_GAP] = { "gap", "The recorder was stopped or held up, or its disk was full.",
			  "Read the recorder's log: journalctl -u rdmastat-record." },
	[EPISODE_CLOCK_STEP] = { "clock-step" },
	[EPISODE_UNLISTED] = { "unread" },
	[EPISODE_REMOVED] = { "device-removed",
			      "Its driver was unloaded, or the device was reset or has failed.",
			      "Read the kernel log." },
	[EPISODE_DOWN] = { "link-down", "The cable is out or faulty, or the port was shut at one end.",
			   "Check the cable, its transceivers and the switch port." },
	[EPISODE_SLOWER] = { "link-slowed",
			     "The link trained again with fewer or slower lanes, or a bond lost a member.",
			     "Check the cable, its transceivers and the switch port." },
	[EPISODE_FASTER] = { "link-sped-up" },
	[EPISODE_SLOW_RAIL] = { "slower-than-siblings", "The link trained with fewer or slower lanes.",
				"Check the cable, and compare the settings of both ports." },
	[EPISODE_BOND] = { "bond-member-lost", NULL, "Check that member's cable and switch port." },
	[EPISODE_PCIE] = { "pcie-downgraded",
			   "The card or a riser is badly seated, or the slot is wired or set for less.",
			   "Compare LnkSta with LnkCap in lspci -vv." },
	[EPISODE_RESET] = { "counters-reset", "Someone cleared them, or the adapter was reset." },
	[EPISODE_SATURATED] = { "saturated", NULL, "Clear the port's counters, as with perfquery -R." },
	[EPISODE_UNREAD] = { "unread" },
};
/* clang-format on */

static const char *const part_names[PART_COUNT] = {
	[PART_STATE] = "the state",
	[PART_SPEED] = "the speed",
	[PART_IDENTITY] = "the identity",
	[PART_SETTINGS] = "the settings",
	[PART_PORT] = "the standard counters",
	[PART_QPS] = "the QPs",
	[PART_COUNTERS] = "the QP counters",
	[PART_DRIVER] = "the driver's counters",
	[PART_NETDEV] = "the netdev's counters",
	[PART_DEVICE] = "the device's counters",
	[PART_PCIE] = "the PCIe counters",
};

PRINTF_LIKE(2, 3) static void append(struct phrase *phrase, const char *format, ...)
{
	const size_t used = strlen(phrase->text);
	va_list args;

	va_start(args, format);
	vsnprintf(phrase->text + used, sizeof(phrase->text) - used, format, args);
	va_end(args);
}

struct phrase duration_phrase(int64_t ns)
{
	static const struct {
		int64_t seconds;
		char letter;
	} units[] = { { 86400, 'd' }, { 3600, 'h' }, { 60, 'm' }, { 1, 's' } };
	const int64_t seconds = ns / NS_PER_S + (ns % NS_PER_S >= NS_PER_S / 2);
	struct phrase phrase = { "" };
	size_t i = 0;

	if (ns < NS_PER_S - NS_PER_MS) {
		append(&phrase, "%" PRId64 "ms", (ns + NS_PER_MS / 2) / NS_PER_MS);
		return phrase;
	}
	while (i + 1 < ARRAY_SIZE(units) && seconds < units[i].seconds)
		i++;
	append(&phrase, "%" PRId64 "%c", seconds / units[i].seconds, units[i].letter);
	if (i + 1 < ARRAY_SIZE(units) && seconds % units[i].seconds >= units[i + 1].seconds)
		append(&phrase, "%" PRId64 "%c", seconds % units[i].seconds / units[i + 1].seconds,
		       units[i + 1].letter);
	return phrase;
}

static bool lacks_subnet_manager(const struct episode *episode)
{
	return episode->kind == EPISODE_DOWN && !episode->was_up &&
	       episode->state.state > EPISODE_STATE_DOWN;
}

const char *episode_rule(const struct episode *episode)
{
	if (episode->kind == EPISODE_GROWTH)
		return counter_rule(episode->counter, episode->info);
	if (episode_is_flap(episode))
		return episode->times > 1 ? "link-flapping" : "link-flap";
	return lacks_subnet_manager(episode) ? "no-subnet-manager" : kinds[episode->kind].rule;
}

const char *episode_cause(const struct episode *episode)
{
	if (lacks_subnet_manager(episode))
		return "No subnet manager had set the port up.";
	return episode->kind == EPISODE_GROWTH ? episode->info->cause : kinds[episode->kind].cause;
}

const char *episode_next(const struct episode *episode)
{
	if (lacks_subnet_manager(episode))
		return "Check the subnet manager.";
	return episode->kind == EPISODE_GROWTH ? episode->info->next : kinds[episode->kind].next;
}

static void say_growth(struct phrase *phrase, const struct episode *episode)
{
	const struct counter_info *info = episode->info;

	if (info->flags & COUNTER_PAUSE_TIME)
		append(phrase, "pause %s up to %s%% of the time, ",
		       info->suspect == SUSPECT_HOST ? "sent" : "received",
		       amount_count(pause_percent(episode->peak_rate)).text);
	append(phrase, "%.80s +%" PRIu64 "%s", episode->counter, episode->amount,
	       episode->at_least ? " or more" : "");
	if (!(info->flags & COUNTER_PAUSE_TIME) && !episode->in_gap)
		append(phrase, " (peak %s/s)", amount_count(episode->peak_rate).text);
	if (episode->times > 1)
		append(phrase, " in %" PRIu64 " bursts", episode->times);
	if (!info->name && counter_is_judged(episode->counter, info))
		append(phrase, "; its meaning is a guess");
}

/* For a state: " 3 times, for about 20s in all". */
static void say_length(struct phrase *phrase, const struct episode *episode)
{
	if (episode->times > 1)
		append(phrase, " %" PRIu64 " times%s", episode->times,
		       episode->at_least ? " or more" : "");
	if (episode->lasted_ns)
		append(phrase, " for %s%s", duration_phrase(episode->lasted_ns).text,
		       episode->times > 1 ? " in all" : "");
}

static void say_down(struct phrase *phrase, const struct episode *episode)
{
	if (!episode->state.state)
		append(phrase, "the link went down and came back");
	else
		append(phrase, "the link was %s", port_state_name(episode->state.state));
}

struct phrase episode_headline(const struct episode *episode)
{
	struct phrase phrase = { "" };

	switch (episode->kind) {
	case EPISODE_REBOOT:
		append(&phrase, "the host rebooted");
		if (episode->times > 1)
			append(&phrase, " %" PRIu64 " times", episode->times);
		append(&phrase, "; nothing was recorded for %s",
		       duration_phrase(episode->lasted_ns).text);
		return phrase;
	case EPISODE_CLOCK_STEP:
		append(&phrase, "the clock was set %s by %s",
		       episode->lasted_ns < 0 ? "back" : "forward",
		       duration_phrase(llabs(episode->lasted_ns)).text);
		return phrase;
	case EPISODE_GAP:
		append(&phrase, "nothing was recorded");
		break;
	case EPISODE_UNLISTED:
		append(&phrase, "the devices could not be listed");
		break;
	case EPISODE_REMOVED:
		append(&phrase, "the device was %s",
		       episode->lasted_ns || episode->ongoing ? "gone" : "removed and came back");
		break;
	case EPISODE_DOWN:
		say_down(&phrase, episode);
		break;
	case EPISODE_SLOWER:
	case EPISODE_FASTER:
		append(&phrase, "the speed %s from %s to %s",
		       episode->kind == EPISODE_SLOWER ? "fell" : "rose",
		       amount_bit_rate((double)episode->former_speed / 8).text,
		       amount_bit_rate((double)episode->speed / 8).text);
		break;
	case EPISODE_SLOW_RAIL:
		append(&phrase, "the link ran at %s beside siblings at %s",
		       amount_bit_rate((double)episode->speed / 8).text,
		       amount_bit_rate((double)episode->former_speed / 8).text);
		break;
	case EPISODE_BOND:
		append(&phrase, "the bond lacked its member %s", episode->detail);
		break;
	case EPISODE_PCIE:
		append(&phrase, "the PCIe link of %s", episode->detail);
		break;
	case EPISODE_RESET:
		append(&phrase, "counters were reset");
		break;
	case EPISODE_SATURATED:
		append(&phrase, "%.80s was saturated, which hid its growth", episode->counter);
		break;
	case EPISODE_UNREAD:
		append(&phrase, "%s could not be read", part_names[episode->part]);
		break;
	default:
		say_growth(&phrase, episode);
	}
	if (episode->kind != EPISODE_GROWTH)
		say_length(&phrase, episode);
	return phrase;
}

struct phrase episode_problem(const struct episode *episode)
{
	struct phrase phrase = episode_headline(episode);

	if (episode->ongoing)
		append(&phrase, ", to the end");
	if (episode->in_gap)
		append(&phrase, ", perhaps while nothing was recorded");
	if (episode->kind == EPISODE_UNREAD || episode->kind == EPISODE_UNLISTED)
		append(&phrase, ": %s", episode->detail ? episode->detail : "no answer");
	return phrase;
}

struct phrase short_pod_name(const struct workload *workload)
{
	struct phrase name = { "" };

	append(&name, strcmp(workload->pod, workload->pod_uid) == 0 ? "%.8s" : "%.63s",
	       workload->pod);
	return name;
}

static void say_owner(struct phrase *phrase, const struct episode_share *share)
{
	const struct workload *workload = &share->workload;

	if (share->owner.kind == OWNER_KERNEL) {
		append(phrase, "[%s]", share->owner.name);
		return;
	}
	if (share->owner.kind == OWNER_SHARED) {
		append(phrase, "job %s", workload->job);
		return;
	}
	append(phrase, "pid %u (%s", share->owner.pid,
	       share->owner.name[0] ? share->owner.name : "?");
	if (workload->job[0])
		append(phrase, ", job %s", workload->job);
	else if (workload->pod[0])
		append(phrase, ", pod %s", short_pod_name(workload).text);
	else if (workload->container[0])
		append(phrase, ", container %.12s", workload->container);
	if (share->group.kind == GROUP_NAMED && share->group.by > BY_POD)
		append(phrase, ", %.60s", group_phrase(&share->group).text);
	append(phrase, ")");
}

struct phrase episode_owners(const struct episode *episode)
{
	struct phrase phrase = { "" };
	uint64_t rest = episode->amount, unnamed = episode->selected;
	size_t named = 0;

	vec_for_each(share, &episode->shares) {
		if ((share->owner.kind >= OWNER_SHARED && !share->workload.job[0]) ||
		    named == OWNERS_NAMED || strlen(phrase.text) > sizeof(phrase.text) / 3)
			continue;
		append(&phrase, named++ ? ", " : "in ");
		say_owner(&phrase, share);
		append(&phrase, " +%" PRIu64, share->amount);
		rest -= share->amount;
		unnamed -= share->owner.kind < OWNER_SHARED ? MIN(unnamed, share->amount) : 0;
	}
	if (unnamed)
		append(&phrase, ", more of the selected processes +%" PRIu64, unnamed);
	rest -= unnamed;
	if (named && rest)
		append(&phrase, "; +%" PRIu64 " more on the link", rest);
	return phrase;
}

static bool has_share(const struct episode *episode, const struct account *account)
{
	vec_for_each(share, &episode->shares)
		if (is_by_group(account->group.by)
			    ? group_compare(&share->group, &account->group) == 0
			    : owner_compare(&share->owner, &account->owner) == 0 &&
				      memcmp(&share->workload, &account->workload,
					     sizeof(share->workload)) == 0)
			return true;
	return false;
}

static bool is_of_another_job(const struct episode_share *share, const struct account *account)
{
	const char *job = account->group.by == BY_JOB ? account->group.name : account->workload.job;

	return job[0] && share->workload.job[0] && strcmp(job, share->workload.job) != 0;
}

/* A counter ends with its QPs, so what it saw after its last reading is in no share. */
static bool may_have_caused(const struct episode *episode, const struct account *account)
{
	if (!episode_unowned(episode))
		return false;
	vec_for_each(share, &episode->shares)
		if (share->owner.kind == OWNER_SHARED && !is_of_another_job(share, account))
			return true;
	return (episode->start_ns < account->uncounted_to_ns &&
		episode->end_ns > account->uncounted_from_ns) ||
	       account->folded || (episode->end_ns > account->to_ns && !account->is_final);
}

bool episode_concerns(const struct episode *episode, const struct account *account,
		      enum grouping by)
{
	if (strcmp(episode->host, account->host) != 0 ||
	    (!episode_is_of_host(episode) && (episode->link.port != account->link.port ||
					      strcmp(episode->link.name, account->link.name) != 0)))
		return false;
	if (by == BY_LINK)
		return true;
	if (episode->start_ns > account->to_ns || episode->end_ns < account->from_ns)
		return false;
	return !episode->of_qps || has_share(episode, account) || may_have_caused(episode, account);
}
