// SPDX-License-Identifier: GPL-2.0-or-later
#include "entry.h"

#include <sys/param.h>

#define BITS_PER_BYTE 8
#define URGENCY_STEPS 8

typedef VEC(const struct finding *) finding_refs;

/* Adds to a sum that began as absent. With an unknown part, it is unknown while it is 0. */
static void add_rate(struct value *sum, double rate, bool is_whole)
{
	is_whole &= sum->state == IS_ABSENT || sum->state == IS_KNOWN;
	*sum = real_value(sum->real + rate, 0);
	if (!is_whole)
		sum->state = sum->real > 0 ? IS_AT_LEAST : IS_UNKNOWN;
}

/* QPs without a counter, and parts that could not be read, may add to any of the row's rates. */
static struct value rate_of(const struct row *row, struct counter_stats stats, double scale)
{
	struct value rate = ABSENT_VALUE;

	if (stats.sampled)
		add_rate(&rate, stats.rate * scale, stats.has_rate && !row->uncounted);
	return rate;
}

static struct value fault_rate(const struct row *row, enum counter_class class)
{
	struct value rate = rate_of(row, row_faults(row, class), 1);

	if (row->trouble || row->uncounted)
		add_rate(&rate, 0, false);
	return rate;
}

/* A link's old errors are no news. A QP counter is no older than its QPs. */
static struct value error_count(const struct row *row, bool began_late)
{
	const struct counter_stats errors = row_faults(row, CLASS_ERROR);
	struct value count = number_value(row->by == BY_LINK ? errors.sum : errors.total);

	if (!errors.has_total)
		return errors.sampled || row->trouble || row->uncounted ? UNKNOWN_VALUE
									: ABSENT_VALUE;
	if (errors.lost || !errors.has_value || row->trouble || row->uncounted || row->lacks_past ||
	    began_late)
		count.state = IS_AT_LEAST;
	return count;
}

static void add_counter(struct entry *entry, const struct counter_info *info,
			const struct counter_stats *stats)
{
	struct value *pause =
		&entry->figure[info->signal == MEANS_PAUSE_SENT ? FIG_TX_PAUSE : FIG_RX_PAUSE];

	if (info->class == CLASS_TRAFFIC && info->unit == UNIT_EVENTS)
		add_rate(&entry->figure[FIG_REQUESTS], stats->rate,
			 stats->has_rate && !entry->row.uncounted);
	/* Priorities are paused at the same time, so the worst one stands for all. */
	else if (counts_pause_time(info))
		add_rate(pause, MAX(pause_percent(stats->rate) - pause->real, 0), stats->has_rate);
}

static void add_figures(struct entry *entry, bool began_late)
{
	const struct row *step = &entry->step;
	struct value *figure = entry->figure;

	figure[FIG_RX_BITS] = rate_of(step, row_throughput(step, ROLE_RX_BYTES), BITS_PER_BYTE);
	figure[FIG_TX_BITS] = rate_of(step, row_throughput(step, ROLE_TX_BYTES), BITS_PER_BYTE);
	figure[FIG_RX_PACKETS] = rate_of(step, row_throughput(step, ROLE_RX_PACKETS), 1);
	figure[FIG_TX_PACKETS] = rate_of(step, row_throughput(step, ROLE_TX_PACKETS), 1);
	figure[FIG_RETRY_RATE] = fault_rate(step, CLASS_RETRY);
	figure[FIG_ERROR_RATE] = fault_rate(step, CLASS_ERROR);
	figure[FIG_ERRORS] = error_count(&entry->row, began_late);
	for (size_t each = 0; each < step->set_count; each++)
		for (size_t i = 0; i < set_size(step->sets[each]); i++)
			if (row_has(step, step->sets[each], i))
				add_counter(entry, step->sets[each]->info[i],
					    &step->sets[each]->at[i]);
}

static void update_history(struct entry *entry, bool was_read)
{
	const struct value rx = entry->figure[FIG_RX_BITS], tx = entry->figure[FIG_TX_BITS];
	const bool is_known = rx.state == IS_KNOWN && tx.state == IS_KNOWN;
	struct trail *trail = &entry->trail;

	if (was_read && (is_known || trail->history_count)) {
		memmove(trail->history + 1, trail->history,
			sizeof(trail->history) - sizeof(double));
		trail->history[0] =
			is_known ? MAX(rx.real, tx.real) / BITS_PER_BYTE : HISTORY_UNKNOWN;
		trail->history_count += trail->history_count < HISTORY_LENGTH;
	}
	for (size_t i = 0; i < trail->history_count; i++)
		if (trail->history[i] >= 0)
			add_rate(&entry->figure[FIG_HISTORY],
				 trail->history[i] / (double)trail->history_count, true);
}

/* NULL if the counter has not grown of late, or `name` is NULL. */
static struct recent_growth *recent_growth(const struct trail *trail, const char *name)
{
	vec_for_each(growth, &trail->grown)
		if (name && strcmp(growth->name, name) == 0)
			return growth;
	return NULL;
}

static void add_growth(struct trail *trail, const struct counter_set *set, int64_t now_ns)
{
	for (size_t i = 0; i < set_size(set); i++) {
		const char *name = set->schema->name[i].text;
		const uint64_t faults = set->at[i].delta ? set_faults(set, i) : 0;
		struct recent_growth *growth = faults ? recent_growth(trail, name) : NULL;

		if (growth)
			*growth = (struct recent_growth){ name, growth->amount + faults, now_ns };
		else if (faults)
			vec_push(&trail->grown, (struct recent_growth){ name, faults, now_ns });
	}
}

static struct value load_of(struct value bits, uint64_t speed)
{
	if (!value_is_known(bits))
		return bits;
	return speed ? real_value(bits.real / (double)speed, 0) : UNKNOWN_VALUE;
}

static void describe_link(struct entry *entry)
{
	const struct value *facts = entry->row.link->facts;
	const struct part_status *unread = entry->row.trouble;
	/* A link that is down may report any speed, so it is shown with its last. */
	const uint64_t speed =
		link_is_down(entry->row.link) ? entry->row.changes.speed : facts[FACT_SPEED].number;

	entry->netdev = value_text(facts[FACT_NETDEV]);
	entry->figure[FIG_SPEED] = speed ? real_value((double)speed, 0) : UNKNOWN_VALUE;
	entry->figure[FIG_RX_LOAD] = load_of(entry->figure[FIG_RX_BITS], speed);
	entry->figure[FIG_TX_LOAD] = load_of(entry->figure[FIG_TX_BITS], speed);
	if (link_is_down(entry->row.link))
		entry->condition = port_state_name((uint8_t)facts[FACT_STATE].number);
	else if (unread)
		entry->condition = unread->state == PART_LATE ? "slow" : "read failed";
	if (unread)
		entry->level = HEALTH_WARNING;
}

/* A QP counter, a process or a group. */
static void describe_qps(struct entry *entry)
{
	const struct row *row = &entry->row;
	const struct qp_counter *counter = row->counter;

	entry->job = row->workload ? row->workload->job : NULL;
	entry->qp_type = counter && counter->has_type ? qp_type_name(counter->type) : NULL;
	entry->figure[FIG_QPS] = number_value(row->qps + row->uncounted);
	if (row->owner && row->owner->kind == OWNER_PROCESS)
		entry->figure[FIG_PID] = number_value(row->owner->pid);
	if (counter || row->cntns->count)
		entry->figure[FIG_CNTN] = number_value(counter ? counter->id : row->cntns->at[0]);
	if (counter && counter->lqpns.count)
		entry->figure[FIG_LQPN] = number_value(counter->lqpns.at[0]);
	if (row->uncounted)
		entry->condition = row->qps ? "partly counted" : "not counted";
	else if (row->ended_ns)
		entry->condition = "ended";
}

static int trouble_compare(const void *a, const void *b)
{
	const struct trouble *left = a, *right = b;
	int order = COMPARE(right->finding->level, left->finding->level);

	order = order ? order : COMPARE(left->age_ns, right->age_ns);
	return order ? order : finding_kind_compare(left->finding, right->finding);
}

/* A finding is of a link. Other rows have a part in it if their own counter of that name grew. */
static void find_troubles(struct entry *entry, const struct step *step,
			  const finding_refs *findings)
{
	const struct history *link = engine_link(step->engine, &entry->row.link->link);
	const int64_t now_ns = step->sample->wall_ns;

	vec_for_each(each, findings) {
		const struct finding *finding = *each;
		const struct recent_growth *own = recent_growth(&entry->trail, finding->counter);
		const int64_t last_ns = own		   ? own->last_ns
					: finding->ongoing ? now_ns
							   : finding->to_ns;
		const struct trouble trouble = { finding, own ? own->amount : finding->amount,
						 MAX(now_ns - last_ns, 0) };
		trouble_list *list = finding->level ? &entry->troubles : &entry->notes;
		bool is_known = false;

		if (finding->history != link || (step->by != BY_LINK && !(own && finding->level)))
			continue;
		/* A long step can hold several findings of one kind. */
		vec_for_each(known, list) {
			if (finding_kind_compare(known->finding, finding) != 0)
				continue;
			is_known = true;
			known->amount += own ? 0 : trouble.amount;
			known->age_ns = MIN(known->age_ns, trouble.age_ns);
			known->finding =
				finding->level >= known->finding->level ? finding : known->finding;
		}
		if (!is_known)
			vec_push(list, trouble);
	}
	vec_sort(&entry->troubles, trouble_compare);
}

/* The findings that are ongoing, under a minute old, or from this step. */
static finding_refs findings_to_show(const struct step *step)
{
	const finding_list *lists[] = { &step->engine->findings, &step->engine->recent };
	const int64_t from_ns = MIN(step->sample->wall_ns - TROUBLE_NS, step->from_ns);
	finding_refs findings = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		vec_for_each(finding, lists[i])
			if (finding->level != HEALTH_UNKNOWN && !finding->is_hidden &&
			    (finding->ongoing ||
			     (finding->to_ns > from_ns && finding->to_ns <= step->sample->wall_ns)))
				vec_push(&findings, finding);
	return findings;
}

struct entry entry_new(uint64_t id, const struct row *row)
{
	struct entry entry = { id, *row, *row, .netns = row->link->link.netns.name };

	for (enum figure_id figure = 0; figure < FIG_COUNT; figure++)
		entry.figure[figure] = ABSENT_VALUE;
	return entry;
}

void entry_rank(struct entry *entry, unsigned int least)
{
	const struct trouble *worst = entry->troubles.count ? entry->troubles.at : NULL;

	if (worst)
		entry->level = MAX(entry->level, worst->finding->level);
	entry->figure[FIG_URGENCY] = number_value(
		(entry->level * 2 + (worst && !worst->age_ns)) * URGENCY_STEPS + least);
}

static void entry_free(struct entry *entry)
{
	vec_free(&entry->trail.grown);
	vec_free(&entry->troubles);
	vec_free(&entry->notes);
}

static int entry_compare(const void *a, const void *b)
{
	return COMPARE(((const struct entry *)a)->id, ((const struct entry *)b)->id);
}

/* Copies what goes on from `old`, which may be NULL. */
static void describe(struct entry *entry, const struct entry *old, const struct step *step)
{
	const int64_t now_ns = step->sample->wall_ns;

	if (old) {
		memcpy(entry->trail.history, old->trail.history, sizeof(old->trail.history));
		entry->trail.history_count = old->trail.history_count;
		vec_for_each(growth, &old->trail.grown)
			if (llabs(now_ns - growth->last_ns) < TROUBLE_NS)
				vec_push(&entry->trail.grown, *growth);
	}
	vec_for_each(mean, step->means)
		if (mean->serial == entry->id)
			entry->step = *mean;
	add_figures(entry, step->began_late);
	update_history(entry, step->was_read);
	if (step->by != BY_LINK && entry->step.set_count)
		add_growth(&entry->trail, entry->step.sets[0], now_ns);
	(step->by == BY_LINK ? describe_link : describe_qps)(entry);
}

void entries_update(entry_list *entries, const struct step *step)
{
	finding_refs findings = findings_to_show(step);
	entry_list before = *entries;
	row_list rows = { 0 };

	*entries = (entry_list){ 0 };
	vec_sort(&before, entry_compare);
	rows_group(step->sample, step->by, &rows);
	vec_for_each(row, &rows) {
		struct entry entry = entry_new(row->serial, row);

		if (row->link->presence != LINK_PRESENT)
			continue;
		describe(&entry, vec_find(&before, &entry, entry_compare), step);
		find_troubles(&entry, step, &findings);
		entry_rank(&entry, entry.condition != NULL);
		/* A process that ended with errors stays: it may be the one that is looked for. */
		if (row->ended_ns && !entry.level)
			entry_free(&entry);
		else
			vec_push(entries, entry);
	}
	vec_free(&rows);
	vec_free(&findings);
	entries_free(&before);
}

void entries_free(entry_list *entries)
{
	vec_for_each(entry, entries)
		entry_free(entry);
	vec_free(entries);
}
