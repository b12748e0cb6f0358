// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/finding.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

int finding_kind_compare(const struct finding *a, const struct finding *b)
{
	int order = COMPARE(a->rule, b->rule);

	order = order ? order
		      : COMPARE(a->history ? a->history->number : 0,
				b->history ? b->history->number : 0);
	order = order ? order : COMPARE(a->key, b->key);
	if (!order && a->counter && b->counter)
		order = strcmp(a->counter, b->counter);
	return order ? order : strcmp(a->host, b->host);
}

uint64_t finding_unowned(const struct finding *finding)
{
	return finding->amount -
	       MIN(finding->amount, finding->shares.owned + finding->shares.of_others);
}

void sentence_add(struct sentence *sentence, const char *format, ...)
{
	const size_t used = strlen(sentence->text);
	va_list args;

	va_start(args, format);
	vsnprintf(sentence->text + used, sizeof(sentence->text) - used, format, args);
	va_end(args);
}

struct phrase speed_phrase(uint64_t bits_per_second)
{
	const uint64_t tenths = bits_per_second / 100000000;

	if (tenths % 10)
		return phrase_of("%" PRIu64 ".%" PRIu64 " Gb/s", tenths / 10, tenths % 10);
	return phrase_of("%" PRIu64 " Gb/s", tenths / 10);
}

struct phrase duration_phrase(int64_t ns)
{
	static const struct {
		int64_t seconds;
		char letter;
	} units[] = { { 86400, 'd' }, { 3600, 'h' }, { 60, 'm' }, { 1, 's' } };
	const int64_t seconds = ns / NS_PER_S + (ns % NS_PER_S >= NS_PER_S / 2);
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(units) && seconds < units[i].seconds)
		i++;
	if (ns < NS_PER_S - NS_PER_MS)
		return phrase_of("%" PRId64 "ms", (ns + NS_PER_MS / 2) / NS_PER_MS);
	if (i + 1 < ARRAY_SIZE(units) && seconds % units[i].seconds >= units[i + 1].seconds)
		return phrase_of("%" PRId64 "%c%" PRId64 "%c", seconds / units[i].seconds,
				 units[i].letter, seconds % units[i].seconds / units[i + 1].seconds,
				 units[i + 1].letter);
	return phrase_of("%" PRId64 "%c", seconds / units[i].seconds, units[i].letter);
}

struct phrase fact_phrase(enum fact_id fact, struct value value)
{
	if (value.type == TYPE_TEXT || value.type == TYPE_LIST)
		return phrase_of("%s", value_text(value));
	if (value.type == TYPE_TIME)
		return duration_phrase(value.ns);
	if (value.type == TYPE_FLAG)
		return phrase_of("%s", value.number ? "on" : "off");
	if (value.type == TYPE_REAL)
		return phrase_of("%.1f", value.real);
	if (fact == FACT_RNR_TIMER)
		return phrase_of("%.3gms", (double)value.number / 1000);
	if (fact == FACT_MEMLOCK || fact == FACT_OWN_MEMLOCK)
		return phrase_of("%" PRIu64 " %ciB", value.number >> (value.number >> 20 ? 20 : 10),
				 value.number >> 20 ? 'M' : 'K');
	if (fact == FACT_SPEED)
		return speed_phrase(value.number);
	if (fact < FACT_COUNT && fact_table[fact].name_of)
		return phrase_of("%s", fact_table[fact].name_of((uint8_t)value.number));
	return phrase_of("%s%" PRIu64, value.state == IS_AT_LEAST ? "at least " : "", value.number);
}

static struct phrase parts_phrase(unsigned int parts)
{
	struct phrase phrase = { "" };

	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (parts & PART_BIT(id))
			phrase_add(&phrase, "%s", part_table[id].words);
	return phrase;
}

/* " after 8 timeouts on the link (QP 178 to peer 192.0.2.7)" */
static void add_death(struct sentence *sentence, const struct finding *finding)
{
	struct phrase qps = { "" };

	if (finding->found.number)
		sentence_add(sentence, " after %" PRIu64 " timeout%s on the link",
			     finding->found.number, plural(finding->found.number));
	vec_for_each(qp, &finding->failed)
		phrase_add(&qps, "QP %u%s%s", qp->lqpn, qp->peer.text[0] ? " to peer " : "",
			   qp->peer.text);
	if (qps.text[0])
		sentence_add(sentence, " (%s)", qps.text);
}

static void add_ratio(struct sentence *sentence, const struct finding *finding)
{
	const struct value speed = finding->history->facts[FACT_SPEED];

	if (value_is_set(speed))
		sentence_add(sentence, ", at a bit error ratio of %.2g",
			     finding->rate / (double)speed.number);
}

/* Each item of a list with commas, with a space before it and `suffix` after it. */
static void add_items(struct sentence *sentence, const char *list, const char *suffix)
{
	for (char item[FACT_TEXT_SIZE]; list_next(&list, item, sizeof(item));)
		sentence_add(sentence, " %s%s", item, suffix);
}

/* A pod may name a netdev as it likes, and an admin pastes the command that holds the name. */
static bool is_safe_in_shell(const char *name)
{
	const char *c = name;

	while (isalnum((unsigned char)*c) || (*c && strchr("-_.", *c)))
		c++;
	return c > name && !*c;
}

static void add_fact(struct sentence *sentence, const struct value *facts, const char *key)
{
	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		if (!starts_with(key, fact_table[id].key) || key[strlen(fact_table[id].key)] != '}')
			continue;
		if ((id == FACT_NETDEV || id == FACT_GID_NETDEV) &&
		    !is_safe_in_shell(value_text(facts[id])))
			sentence_add(sentence, "NETDEV");
		else
			sentence_add(sentence, "%s",
				     value_is_known(facts[id]) ? fact_phrase(id, facts[id]).text
							       : "unknown");
	}
}

/* The blanks that spell a setting as the command that mends it wants it. */
static void add_setting(struct sentence *sentence, const struct finding *finding, const char *blank)
{
	const struct value usual = finding->expected;

	if (starts_with(blank, "{as dcb}")) {
		sentence_add(sentence, "all:off");
		add_items(sentence, strcmp(value_text(usual), "none") ? value_text(usual) : "",
			  ":on");
	} else if (starts_with(blank, "{as ethtool}")) {
		sentence_add(sentence, "rx %s tx %s",
			     strstr(value_text(usual), "rx") ? "on" : "off",
			     strstr(value_text(usual), "tx") ? "on" : "off");
	} else if (starts_with(blank, "{ each found}")) {
		add_items(sentence, value_text(finding->found), "");
	} else if (finding->history) {
		add_fact(sentence, finding->history->facts, blank + 1);
	}
}

static void fill_in(struct sentence *sentence, const struct finding *finding, const char *blank)
{
	/* No rule tests the state, whose id is 0, so that stands for no fact. */
	const enum fact_id own = finding->fact ? finding->fact : finding->rule->fact;
	const enum fact_id fact = own ? own : FACT_COUNT;
	const int first = (int)strcspn(blank, "|}"), whole = (int)strcspn(blank, "}");

	if (first < whole && finding->ongoing)
		sentence_add(sentence, "%.*s", first - 1, blank + 1);
	else if (first < whole)
		sentence_add(sentence, "%.*s", whole - first - 1, blank + first + 1);
	else if (starts_with(blank, "{death}"))
		add_death(sentence, finding);
	else if (starts_with(blank, "{found}"))
		sentence_add(sentence, "%s", fact_phrase(fact, finding->found).text);
	else if (starts_with(blank, "{expected}"))
		sentence_add(sentence, "%s", fact_phrase(fact, finding->expected).text);
	else if (starts_with(blank, "{amount}"))
		sentence_add(sentence, "%" PRIu64, finding->amount);
	else if (starts_with(blank, "{counter}"))
		sentence_add(sentence, "%.80s", finding->counter);
	else if (starts_with(blank, "{parts}"))
		sentence_add(sentence, "%s", parts_phrase(finding->parts).text);
	else if (starts_with(blank, "{ratio}"))
		add_ratio(sentence, finding);
	else if (starts_with(blank, "{fact}"))
		sentence_add(sentence, "%s", fact_table[own].words);
	else if (starts_with(blank, "{detail}"))
		sentence_add(sentence, "%s", finding->detail ? finding->detail : "");
	else
		add_setting(sentence, finding, blank);
}

struct sentence finding_fill(const struct finding *finding, const char *text)
{
	struct sentence sentence = { "" };

	while (text && *text) {
		const size_t length = strcspn(text, "{");

		sentence_add(&sentence, "%.*s", (int)length, text);
		text += length;
		if (*text) {
			fill_in(&sentence, finding, text);
			text += strcspn(text, "}") + 1;
		}
	}
	return sentence;
}

struct sentence finding_problem(const struct finding *finding)
{
	const struct rule *rule = finding->rule;
	struct sentence sentence = { "" };

	if (finding->setting)
		sentence_add(&sentence, "%s%s", finding->setting_problem,
			     rule->problem ? ", and " : "");
	sentence_add(&sentence, "%s%s", finding_fill(finding, rule->problem).text,
		     finding->has_recovered && rule->recovery ? rule->recovery : "");
	return sentence;
}

struct sentence finding_advice(const struct finding *finding)
{
	return finding_fill(finding, finding->rule->next);
}

const char *finding_cause(const struct finding *finding)
{
	const struct rule *rule = finding->setting ? finding->setting : finding->rule;

	/* The adapter's own reason leaves nothing to guess. */
	if (rule->id == RULE_DOWN && value_is_known(finding->found))
		return NULL;
	return rule->cause || !finding->info ? rule->cause : finding->info->cause;
}

const char *finding_next(const struct finding *finding)
{
	if (finding->hint)
		return finding->hint;
	return finding->rule->next || !finding->info ? finding->rule->next : finding->info->next;
}

enum counter_suspect finding_suspect(const struct finding *finding)
{
	const struct rule *rule = finding->setting ? finding->setting : finding->rule;

	return rule->suspect || !finding->info ? rule->suspect : finding->info->suspect;
}
