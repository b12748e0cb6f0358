// SPDX-License-Identifier: GPL-2.0-or-later
#include "entry.h"

#include "health/siblings.h"
#include "health/thresholds.h"

#define BITS_PER_BYTE 8

static void figure_add(struct figure *sum, double value, bool known)
{
	sum->value += value;
	if (known && (sum->certainty == FIGURE_ABSENT || sum->certainty == FIGURE_EXACT))
		sum->certainty = FIGURE_EXACT;
	else
		sum->certainty = sum->value > 0 ? FIGURE_AT_LEAST : FIGURE_UNKNOWN;
}

/* Priorities are paused at the same time, so their sum would mean nothing. */
static void figure_raise(struct figure *most, double value, bool known)
{
	figure_add(most, value > most->value ? value - most->value : 0, known);
}

static struct figure rate_of(const struct counter_stats *stats, double scale)
{
	struct figure rate = { 0 };

	if (stats->sampled)
		figure_add(&rate, stats->rate * scale, stats->has_rate);
	return rate;
}

static void add_counter(struct entry *entry, const struct counter_info *info,
			const struct counter_stats *stats)
{
	const bool of_qps = entry->row.by != BY_LINK;
	const bool is_fault = !(info->flags & COUNTER_ROUTINE);
	struct figure *figure = entry->figure;

	if (info->class == CLASS_ERROR && is_fault) {
		/* A link's old errors are no news. A QP counter is no older than its QPs. */
		figure_add(&figure[FIG_ERRORS], (double)(of_qps ? stats->total : stats->sum),
			   stats->has_value && !stats->saturated && !stats->ever_reset);
		figure_add(&figure[FIG_ERROR_RATE], stats->rate, stats->has_rate);
	} else if (info->class == CLASS_RETRY && is_fault) {
		figure_add(&figure[FIG_RETRY_RATE], stats->rate, stats->has_rate);
	} else if (info->class == CLASS_TRAFFIC && info->unit == UNIT_EVENTS) {
		figure_add(&figure[FIG_REQUESTS], stats->rate, stats->has_rate);
	} else if (info->flags & COUNTER_PAUSE_TIME) {
		figure_raise(&figure[info->suspect == SUSPECT_HOST ? FIG_TX_PAUSE : FIG_RX_PAUSE],
			     pause_percent(stats->rate), stats->has_rate);
	}
	/* It may have been so for years, and must not crowd out what is happening now. */
	if (stats->saturated && !entry->trail.troubles.count)
		entry->condition = "saturated";
}

static struct figure throughput_of(const struct row *row, enum counter_role role, double scale)
{
	const struct counter_stats total = row_throughput(row, role);

	return rate_of(&total, scale);
}

static void add_throughput(struct entry *entry)
{
	struct figure *figure = entry->figure;

	figure[FIG_RX_BITS] = throughput_of(&entry->row, ROLE_RX_BYTES, BITS_PER_BYTE);
	figure[FIG_TX_BITS] = throughput_of(&entry->row, ROLE_TX_BYTES, BITS_PER_BYTE);
	figure[FIG_RX_PACKETS] = throughput_of(&entry->row, ROLE_RX_PACKETS, 1);
	figure[FIG_TX_PACKETS] = throughput_of(&entry->row, ROLE_TX_PACKETS, 1);
	for (size_t i = 0; i < entry->trail.history_count; i++)
		if (entry->trail.history[i] >= 0)
			figure_add(&figure[FIG_HISTORY],
				   entry->trail.history[i] / (double)entry->trail.history_count,
				   true);
}

static void mark_incomplete(struct entry *entry)
{
	static const enum figure_id sums[] = { FIG_ERRORS, FIG_ERROR_RATE, FIG_RETRY_RATE };

	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		figure_add(&entry->figure[sums[i]], 0, false);
}

static struct figure load_of(struct figure bits, uint64_t speed)
{
	if (!figure_has_value(&bits))
		return bits;
	return speed ? figure_exact(bits.value / (double)speed) : (struct figure){ FIGURE_UNKNOWN };
}

static void describe_link(struct entry *entry, const struct sample *sample)
{
	const struct sampled_link *link = entry->row.link;
	const uint64_t speed = link->rate.bits_per_second;

	figure_add(&entry->figure[FIG_SPEED], (double)speed, speed);
	entry->figure[FIG_RX_LOAD] = load_of(entry->figure[FIG_RX_BITS], speed);
	entry->figure[FIG_TX_LOAD] = load_of(entry->figure[FIG_TX_BITS], speed);
	if (speed && speed < entry->trail.best_speed && !link_is_down(link)) {
		entry->usual_speed = entry->trail.best_speed;
		entry->condition = "speed fell";
	} else if ((entry->usual_speed = siblings_faster_speed(sample, link))) {
		entry->condition = "slow rail";
	}
	if (entry->usual_speed || entry->trail.former_state)
		entry->concern = CONCERN_WARNING;
	if (entry->row.trouble) {
		entry->condition = entry_is_late(entry) ? "slow" : "read failed";
		entry->concern = CONCERN_WARNING;
		mark_incomplete(entry);
	}
	if (link_is_down(link)) {
		entry->condition = port_state_name(link->state.state);
		entry->concern = CONCERN_WARNING;
	}
}

/* A process or a group. */
static void describe_account(struct entry *entry)
{
	static const enum figure_id measured[] = { FIG_RX_BITS, FIG_TX_BITS, FIG_RX_PACKETS,
						   FIG_TX_PACKETS, FIG_REQUESTS };
	const struct row *account = &entry->row;

	entry->figure[FIG_QPS] = figure_exact((double)(account->qps + account->uncounted));
	if (account->cntns->count)
		entry->figure[FIG_CNTN] = figure_exact(account->cntns->at[0]);
	if (account->ended_ns)
		entry->condition = "ended";
	if (!account->uncounted)
		return;
	entry->condition = account->cntns->count ? "partly counted" : "not counted";
	mark_incomplete(entry);
	for (size_t i = 0; i < ARRAY_SIZE(measured); i++)
		if (entry->figure[measured[i]].certainty)
			figure_add(&entry->figure[measured[i]], 0, false);
}

static void describe_counter(struct entry *entry)
{
	const struct qp_counter *counter = entry->row.counter;

	entry->figure[FIG_CNTN] = figure_exact(counter->id);
	entry->figure[FIG_QPS] = figure_exact((double)counter->lqpns.count);
	if (counter->lqpns.count)
		entry->figure[FIG_LQPN] = figure_exact(counter->lqpns.at[0]);
}

static void describe(struct entry *entry, const struct sample *sample)
{
	const struct row *row = &entry->row;
	bool growing = false;

	add_throughput(entry);
	for (size_t each = 0; each < row->set_count; each++) {
		const struct counter_set *set = row->sets[each];

		for (size_t i = 0; i < set_size(set); i++)
			if (row_has(row, set, i))
				add_counter(entry, set->info[i], &set->at[i]);
	}
	if (row->owner && row->owner->kind == OWNER_PROCESS)
		entry->figure[FIG_PID] = figure_exact(row->owner->pid);
	if (row->by == BY_COUNTER)
		describe_counter(entry);
	else if (row->cntns)
		describe_account(entry);
	else
		describe_link(entry, sample);
	vec_for_each(trouble, &entry->trail.troubles) {
		entry->concern =
			trouble->concern > entry->concern ? trouble->concern : entry->concern;
		growing |= trouble->growing;
	}
	entry->figure[FIG_URGENCY] =
		figure_exact(entry->concern * 4 + growing * 2 + !!entry->condition);
}

static int entry_compare(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	return COMPARE(left->id, right->id);
}

void entries_follow(entry_list *entries, const struct sample *sample, enum grouping by,
		    bool was_read)
{
	entry_list before = *entries;
	row_list rows = { 0 };

	*entries = (entry_list){ 0 };
	vec_sort(&before, entry_compare);
	rows_group(sample, by, &rows);
	vec_for_each(row, &rows) {
		struct entry entry = { .id = row->serial, .row = *row };
		struct entry *old = vec_find(&before, &entry, entry_compare);

		if (row->link->presence != LINK_PRESENT)
			continue;
		if (old) {
			entry.trail = old->trail;
			old->trail = (struct trail){ 0 };
		}
		if (was_read)
			trail_follow(&entry.trail, row, sample->time_ns);
		describe(&entry, sample);
		/* A process that ended with errors stays: it may be the one that is looked for. */
		if (row->ended_ns && !entry.concern)
			trail_free(&entry.trail);
		else
			vec_push(entries, entry);
	}
	vec_free(&rows);
	entries_free(&before);
}

void entries_mark_late(entry_list *entries)
{
	vec_for_each(entry, entries)
		figure_add(&entry->figure[FIG_ERRORS], 0, false);
}

void entries_note_links(entry_list *entries, const struct sample *sample)
{
	vec_for_each(link, &sample->links)
		vec_for_each(entry, entries)
			if (entry->id == (*link)->serial)
				trail_note_link(&entry->trail, *link, sample->time_ns);
}

void entries_free(entry_list *entries)
{
	vec_for_each(entry, entries)
		trail_free(&entry->trail);
	vec_free(entries);
}
