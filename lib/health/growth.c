// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The rules on what a link's counters did. Any growth begins a burst, so that a short one is never
 * cut in two. A burst whose mean over LIMIT_WINDOW_NS is over a limit is part of a finding.
 */
#include <sys/param.h>

#include "health/judges.h"

/* Between readings this far apart, a burst over the limit may hide in a mean that is under it. */
#define AVERAGED_NS (60 * NS_PER_S)
#define SURGE_FACTOR 4

static struct limits limits_for(const struct engine *engine, const struct history *link,
				const struct counter_history *counter)
{
	const struct link_load load = { link->facts[FACT_SPEED].number, counter->burst.packet_rate,
					link->has_pause_time };

	return limits_of(engine->settings.thresholds, counter->rule, counter->name, counter->info,
			 &load);
}

static uint64_t amount_of(const struct burst *burst)
{
	return MAX(burst->link_amount, burst->shares_amount);
}

static enum health level_of(const struct counter_history *counter, const struct limits *limits,
			    double seconds)
{
	const double amount = (double)amount_of(&counter->burst);

	if (amount / seconds > limits->critical)
		return HEALTH_CRITICAL;
	if (amount / seconds <= limits->warning)
		return HEALTH_OK;
	return counter->excess + amount - limits->warning * seconds > (double)limits->slack
		       ? HEALTH_WARNING
		       : HEALTH_OK;
}

/* Growth is charged to the network namespace that had the device, if one had it all the time. */
static struct finding_kind kind_of(const struct history *link,
				   const struct counter_history *counter)
{
	const char *netns = counter->burst.is_unplaced ? "" : link->link.netns.name;

	return (struct finding_kind){ counter->rule, link, counter->name,
				      hash_bytes(HASH_START, netns, strlen(netns)) };
}

static void report_burst(struct engine *engine, const struct history *link,
			 struct counter_history *counter, enum health level, double rate)
{
	const struct finding_kind kind = kind_of(link, counter);
	struct finding *finding = findings_find(engine, &kind);
	struct burst *burst = &counter->burst;

	if (!finding || burst->from_ns - finding->to_ns > FINDINGS_CLOSE_NS) {
		finding = findings_open(engine, &kind);
		finding->from_ns = burst->from_ns;
		finding->to_ns = burst->to_ns;
		finding->info = counter->info;
		if (burst->is_unplaced)
			finding->link.netns = (struct netns_label){ 0 };
	} else if (!burst->is_reported) {
		finding->is_news = burst->from_ns - finding->to_ns >= LIMIT_WINDOW_NS * 9 / 10;
		finding->times += finding->is_news;
	}
	finding->level = MAX(finding->level, level);
	finding->from_ns = MIN(finding->from_ns, burst->from_ns);
	finding->to_ns = MAX(finding->to_ns, burst->to_ns);
	finding->window = engine->windows;
	finding->in_gap |= burst->in_gap;
	finding->at_least |= burst->at_least;
	finding->of_qps = counter->of_qps;
	finding->rate = MAX(finding->rate, rate);
	finding->peak_rate = MAX(finding->peak_rate, MAX(finding->rate, burst->peak_rate));
	finding->flushes += burst->new_flushes;
	finding_add_growth(finding, burst->new_amount, &burst->new_shares);
	shares_free(&burst->new_shares);
	burst->new_amount = burst->new_flushes = 0;
	burst->is_reported = true;
}

/* Judges the burst so far, as if it had taken at least `least_ns`. */
static void judge_burst(struct engine *engine, const struct history *link,
			struct counter_history *counter, int64_t least_ns)
{
	const struct burst *burst = &counter->burst;
	const double seconds = ns_to_seconds(MAX(burst->span_ns, MAX(least_ns, 1)));
	const struct limits limits = limits_for(engine, link, counter);
	const enum health level = level_of(counter, &limits, seconds);
	const struct limit *limit = &counter->rule->limit;
	const double rate = (double)amount_of(burst) / seconds;

	if (amount_of(burst) && (level || burst->is_reported || limit->is_noted ||
				 (limit->note > 0 && rate > limit->note * limits.warning)))
		report_burst(engine, link, counter, level, rate);
}

/* QP counters are read more often than the link's packets, of which their growth is a share. */
static bool is_judged_whole(const struct counter_history *counter)
{
	return counter->rule->limit.unit == PERCENT_OF_PACKETS;
}

static void end_burst(struct engine *engine, const struct history *link,
		      struct counter_history *counter)
{
	const struct limits limits = limits_for(engine, link, counter);
	const struct finding_kind kind = kind_of(link, counter);
	struct burst *burst = &counter->burst;
	const double amount = (double)amount_of(burst);
	const int64_t span_ns = MAX(burst->span_ns, LIMIT_WINDOW_NS);
	struct finding *finding;

	if (is_judged_whole(counter))
		judge_burst(engine, link, counter, LIMIT_WINDOW_NS);
	finding = burst->is_reported ? NULL : findings_find(engine, &kind);
	if (finding && !burst->link_amount && burst->from_ns <= finding->to_ns) {
		/* QP counters are read apart from their link, so a share can come a tick late. */
		finding_add_growth(finding, 0, &burst->new_shares);
	} else if (!burst->is_reported && span_ns >= AVERAGED_NS &&
		   counter->info->class >= CLASS_RETRY &&
		   level_of(counter, &limits, ns_to_seconds(LIMIT_WINDOW_NS))) {
		finding = findings_event(engine, KIND(RULE_POSSIBLE_BURST, link, counter->name));
		finding->from_ns = MIN(finding->from_ns, burst->from_ns);
		finding_add_growth(finding, amount_of(burst), &(struct shares){ 0 });
	}
	if (limits.slack) {
		counter->excess =
			MIN(counter->excess + amount - limits.warning * ns_to_seconds(span_ns),
			    (double)limits.slack);
		counter->excess_ns = burst->start_ns + span_ns;
	}
	shares_free(&burst->new_shares);
	*burst = (struct burst){ 0 };
}

static void begin_burst(const struct engine *engine, const struct history *link,
			struct counter_history *counter, int64_t start_ns)
{
	counter->burst =
		(struct burst){ .is_open = true, .start_ns = start_ns, .from_ns = INT64_MAX };
	if (counter->excess > 0)
		counter->excess -= limits_for(engine, link, counter).warning *
				   ns_to_seconds(MAX(start_ns - counter->excess_ns, 0));
	counter->excess = counter->excess > 0 ? counter->excess : 0;
}

static void add_to_burst(struct engine *engine, const struct history *link,
			 struct counter_history *counter, const struct growth *growth)
{
	const int64_t span_ns = growth->span_ns ? growth->span_ns : engine->length_ns;
	const uint64_t amount = MAX(growth->delta, shares_sum(&growth->shares));
	struct burst *burst = &counter->burst;

	if (!burst->is_open)
		begin_burst(engine, link, counter, engine->clock_ns - span_ns);
	burst->start_ns = MIN(burst->start_ns, engine->clock_ns - span_ns);
	burst->span_ns = engine->clock_ns - burst->start_ns;
	burst->from_ns = MIN(burst->from_ns, growth_start(engine, growth));
	burst->to_ns = MAX(burst->to_ns, engine->to_ns);
	burst->link_amount += growth->delta;
	burst->shares_amount += shares_sum(&growth->shares);
	burst->new_amount += growth->delta;
	burst->new_flushes += growth->flushes;
	shares_merge(&burst->new_shares, &growth->shares);
	if (span_ns > 0)
		burst->peak_rate = MAX(burst->peak_rate, (double)amount / ns_to_seconds(span_ns));
	burst->at_least |= growth->was_reset || growth->is_saturated;
	burst->in_gap |= engine->after_gap;
	burst->is_unplaced |=
		link->netns_ns && engine->to_ns - span_ns + engine->length_ns / 2 < link->netns_ns;
	if (!is_judged_whole(counter))
		judge_burst(engine, link, counter, LIMIT_WINDOW_NS);
}

/* A last, partial stretch is divided by the full length, so that it cannot inflate the level. */
static void add_to_level(const struct engine *engine, struct counter_history *counter,
			 const struct growth *growth)
{
	const int64_t span_ns = growth->span_ns ? growth->span_ns : engine->length_ns;
	double rate;

	if (!counter->level_amount ||
	    engine->clock_ns - span_ns / 2 - counter->level_start_ns >= LEVEL_WINDOW_NS) {
		counter->level_start_ns = engine->clock_ns - span_ns;
		counter->level_amount = 0;
	}
	counter->level_amount += growth->delta;
	rate = (double)counter->level_amount /
	       ns_to_seconds(MAX(engine->clock_ns - counter->level_start_ns, LEVEL_WINDOW_NS));
	counter->level = MAX(counter->level, rate);
	if (growth->delta / SURGE_FACTOR >= counter->total)
		counter->surge_ns = growth_start(engine, growth);
	counter->total += growth->delta;
}

static void add_counter(struct engine *engine, struct history *link, const struct growth *growth)
{
	struct counter_history *counter = history_counter(link, growth);
	const bool is_of_drops = counter->rule->id == RULE_COUNTED_FLAP;

	if (is_of_drops && growth->delta &&
	    thresholds_judge(engine->settings.thresholds, growth->name, growth->info, 1))
		link_state_count_drops(engine, link, growth);
	counter->is_saturated = growth->is_saturated;
	counter->old_total = MAX(counter->old_total, growth->old_total);
	if (engine->is_baseline)
		return;
	counter->of_qps |= growth->of_qps;
	counter->link_total += growth->link_delta;
	counter->shared_total += growth->shared_delta;
	counter->counted_total +=
		shares_sum(&growth->shares) + growth->shares.of_others + growth->shared_delta;
	if (growth->was_reset) {
		struct finding *finding = findings_event(engine, KIND(RULE_RESET, link));

		finding->from_ns = MIN(finding->from_ns, growth_start(engine, growth));
	}
	if (growth->delta)
		add_to_level(engine, counter, growth);
	if (!is_of_drops && (counter->rule->id != RULE_THRESHOLD || engine->settings.thresholds) &&
	    !history_is_excused(link, counter->rule->excuses) &&
	    (growth->delta || shares_sum(&growth->shares) || growth->shares.of_others))
		add_to_burst(engine, link, counter, growth);
}

/* Says what led up to a connection's death, and which QPs it hit. Those may come a tick late. */
static void explain_deaths(struct engine *engine, const struct history *link,
			   const failed_qp_list *failed)
{
	uint64_t timeouts = 0;

	vec_for_each(finding, &engine->recent)
		if (finding->history == link && finding->rule->id == RULE_TIMEOUTS)
			timeouts = MAX(timeouts, finding->amount);
	vec_for_each(finding, &engine->recent) {
		if (finding->history != link || !finding_is_death(finding))
			continue;
		if (finding->window == engine->windows)
			finding->found = number_value(MAX(timeouts, finding->found.number));
		finding_add_failed(finding, failed);
	}
}

void growth_add(struct engine *engine, struct history *link, const struct evidence *evidence)
{
	vec_for_each(growth, &evidence->counters)
		link->has_pause_time |= counts_pause_time(growth->info);
	/* A counter stays saturated until its part is read and it is not listed as such. */
	vec_for_each(counter, &link->counters)
		if (evidence->parts[counter->part].state <= PART_READ)
			counter->is_saturated = false;
	vec_for_each(growth, &evidence->counters)
		add_counter(engine, link, growth);
	if (evidence->counters.count || evidence->failed.count)
		explain_deaths(engine, link, &evidence->failed);
}

/* Stuck at its maximum, a counter of errors says that there have been very many. */
static enum rule_id rule_of_saturation(const struct engine *engine,
				       const struct counter_history *counter)
{
	return counter->info->class == CLASS_ERROR &&
			       thresholds_judge(engine->settings.thresholds, counter->name,
						counter->info, 1e18)
		       ? RULE_SATURATED_ERRORS
		       : RULE_SATURATED;
}

void growth_end_bursts(struct engine *engine, struct history *link)
{
	vec_for_each(counter, &link->counters)
		if (counter->burst.is_open)
			end_burst(engine, link, counter);
}

void growth_judge(struct engine *engine, struct history *link)
{
	/* Ticks jitter, so a burst that is this nearly whole does not wait for one more. */
	const int64_t enough_ns = LIMIT_WINDOW_NS - MIN(engine->length_ns, LIMIT_WINDOW_NS) / 10;

	vec_for_each(counter, &link->counters) {
		counter->burst.packet_rate = MAX(counter->burst.packet_rate, link->packet_rate);
		if (counter->burst.is_open &&
		    engine->clock_ns - counter->burst.start_ns >= enough_ns)
			end_burst(engine, link, counter);
		if (counter->is_saturated && link->presence == LINK_PRESENT)
			findings_show(engine, KIND(rule_of_saturation(engine, counter), link,
						   counter->name));
	}
}

static void judge_old_total(struct engine *engine, const struct history *link,
			    const struct counter_history *counter)
{
	const struct rule *rule = rule_of_total(counter->info);
	struct finding *finding;

	/* One that is saturated has a finding of its own. */
	if (!rule || (double)counter->old_total <= rule->bound || counter->is_saturated ||
	    !history_is_for_jobs(link))
		return;
	finding = findings_open(engine, &(struct finding_kind){ rule, link, counter->name });
	finding->from_ns = finding->to_ns = MIN(engine->from_ns, engine->to_ns);
	finding->in_gap = false;
	finding->info = counter->info;
	finding->amount = counter->old_total;
}

/* Where less was watched than a window takes, that is the window. */
void growth_finish(struct engine *engine, struct history *link)
{
	vec_for_each(counter, &link->counters) {
		if (counter->burst.is_open)
			judge_burst(engine, link, counter,
				    MIN(engine->watched_ns, LIMIT_WINDOW_NS));
		judge_old_total(engine, link, counter);
		if (engine->clock_ns > 0 && engine->clock_ns < LEVEL_WINDOW_NS)
			counter->level =
				MAX(counter->level,
				    (double)counter->total / ns_to_seconds(engine->clock_ns));
	}
	growth_end_bursts(engine, link);
}
