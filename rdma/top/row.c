// SPDX-License-Identifier: GPL-2.0-or-later
#include "row.h"

#define BITS_PER_BYTE 8
#define MICROSECONDS_PER_PERCENT 1e4

int row_key_compare(const void *a, const void *b)
{
	const struct row_key *left = a, *right = b;
	int order = link_compare(&left->link, &right->link);

	if (!order)
		order = owner_compare(&left->owner, &right->owner);
	if (!order)
		order = COMPARE(left->number, right->number);
	return order ? order : COMPARE(left->born_ns, right->born_ns);
}

/* A port's totals include its QP counters, so a row has one or the other. */
struct moves row_moves(const struct row *row)
{
	if (row->counter)
		return moves_of_meter(&row->counter->meter, NULL);
	if (row->process)
		return moves_of_meter(&row->process->meter, NULL);
	return moves_of_link(row->link, NULL);
}

const struct owner *row_whose(const struct row *row, const owner_list **sharers)
{
	if (row->counter) {
		*sharers = &row->counter->owners;
		return &row->counter->owner;
	}
	*sharers = row->process ? &row->process->sharers : NULL;
	return row->process ? &row->process->owner : NULL;
}

static void figure_add(struct figure *sum, double value, bool known)
{
	sum->value += value;
	if (known && (sum->certainty == FIGURE_ABSENT || sum->certainty == FIGURE_EXACT))
		sum->certainty = FIGURE_EXACT;
	else
		sum->certainty = sum->value > 0 ? FIGURE_AT_LEAST : FIGURE_UNKNOWN;
}

static struct figure rate_of(const struct tally *tally, double scale)
{
	struct figure rate = { 0 };

	if (tally->sampled)
		figure_add(&rate, tally->rate * scale, tally->has_rate);
	return rate;
}

static void add_counter(struct row *row, const char *name, const struct counter_info *info,
			const struct tally *tally)
{
	const bool of_qps = row->process || row->counter;
	const bool is_fault = !(info->flags & COUNTER_ROUTINE);
	struct figure *figure = row->figure;

	if (info->class == CLASS_ERROR && is_fault) {
		/* A link's old errors are no news. A QP counter is no older than its QPs. */
		figure_add(&figure[FIG_ERRORS], (double)(of_qps ? tally->total : tally->sum),
			   tally->has_value && !tally->saturated);
		figure_add(&figure[FIG_ERROR_RATE], tally->rate, tally->has_rate);
	} else if (info->class == CLASS_RETRY && is_fault) {
		figure_add(&figure[FIG_RETRY_RATE], tally->rate, tally->has_rate);
	} else if (info->class == CLASS_TRAFFIC && info->unit == UNIT_EVENTS) {
		figure_add(&figure[FIG_REQUESTS], tally->rate, tally->has_rate);
	} else if (info->unit == UNIT_MICROSECONDS && strstr(name, "pause")) {
		/* Priorities are paused at the same time, so their sum would mean nothing. */
		const struct figure paused = rate_of(tally, 1 / MICROSECONDS_PER_PERCENT);

		if (!figure[FIG_PAUSED].certainty || paused.value > figure[FIG_PAUSED].value)
			figure[FIG_PAUSED] = paused;
	}
	/* It may have been so for years, and must not crowd out what is happening now. */
	if (tally->saturated && !row->trail.troubles.count)
		row->condition = "saturated";
}

static void add_throughput(struct row *row, const struct moves *moves)
{
	struct figure *figure = row->figure;

	figure[FIG_RX_BITS] = rate_of(&moves->throughput[ROLE_RX_BYTES], BITS_PER_BYTE);
	figure[FIG_TX_BITS] = rate_of(&moves->throughput[ROLE_TX_BYTES], BITS_PER_BYTE);
	figure[FIG_RX_PACKETS] = rate_of(&moves->throughput[ROLE_RX_PACKETS], 1);
	figure[FIG_TX_PACKETS] = rate_of(&moves->throughput[ROLE_TX_PACKETS], 1);
	for (size_t i = 0; i < row->trail.history_count; i++)
		if (row->trail.history[i] >= 0)
			figure_add(&figure[FIG_HISTORY],
				   row->trail.history[i] / (double)row->trail.history_count, true);
}

static void mark_incomplete(struct row *row)
{
	static const enum figure_id sums[] = { FIG_ERRORS, FIG_ERROR_RATE, FIG_RETRY_RATE };

	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		figure_add(&row->figure[sums[i]], 0, false);
}

static struct figure load_of(struct figure bits, uint64_t speed)
{
	if (!figure_has_value(&bits))
		return bits;
	return speed ? figure_exact(bits.value / (double)speed) : (struct figure){ FIGURE_UNKNOWN };
}

static void describe_link(struct row *row, int64_t now_ns)
{
	const struct sampled_link *link = row->link;

	figure_add(&row->figure[FIG_SPEED], (double)link->speed, link->speed);
	row->figure[FIG_RX_LOAD] = load_of(row->figure[FIG_RX_BITS], link->speed);
	row->figure[FIG_TX_LOAD] = load_of(row->figure[FIG_TX_BITS], link->speed);
	if (link->driver_deferred)
		row->stale_ns = now_ns - link->driver.read_ns;
	if (link_is_down(link)) {
		row->condition = port_state_name(link->state.state);
		row->concern = CONCERN_WARNING;
	} else if (link->problem.cause) {
		row->condition = "read failed";
		row->concern = CONCERN_WARNING;
	}
	if (link->problem.cause)
		mark_incomplete(row);
}

static void describe_process(struct row *row, int64_t now_ns)
{
	static const enum figure_id measured[] = { FIG_RX_BITS, FIG_TX_BITS, FIG_RX_PACKETS,
						   FIG_TX_PACKETS, FIG_REQUESTS };
	const struct sampled_process *process = row->process;

	row->figure[FIG_QPS] = figure_exact((double)(process->qps + process->uncounted));
	if (process->cntns.count)
		row->figure[FIG_CNTN] = figure_exact(process->cntns.at[0]);
	if (row->link->qps_deferred)
		row->stale_ns = now_ns - row->link->qps_read_ns;
	if (process->ended_ns)
		row->condition = "ended";
	if (!process->uncounted)
		return;
	row->condition = process->cntns.count ? "partly counted" : "not counted";
	mark_incomplete(row);
	for (size_t i = 0; i < ARRAY_SIZE(measured); i++)
		if (row->figure[measured[i]].certainty)
			figure_add(&row->figure[measured[i]], 0, false);
}

static void describe_counter(struct row *row)
{
	const struct qp_counter *counter = &row->counter->counter;

	row->figure[FIG_CNTN] = figure_exact(counter->id);
	row->figure[FIG_QPS] = figure_exact((double)counter->lqpns.count);
	if (counter->lqpns.count)
		row->figure[FIG_LQPN] = figure_exact(counter->lqpns.at[0]);
}

static void describe(struct row *row, int64_t now_ns)
{
	const struct moves moves = row_moves(row);
	const owner_list *sharers;
	const struct owner *owner = row_whose(row, &sharers);
	bool growing = false;

	trail_follow(&row->trail, &moves, now_ns);
	add_throughput(row, &moves);
	for (size_t each = 0; each < moves.count; each++) {
		const struct meter *meter = moves.meters[each];

		for (size_t i = 0; i < meter_count(meter); i++)
			if (meter->at[i].sampled)
				add_counter(row, meter->schema->name[i].text, meter->info[i],
					    &meter->at[i]);
	}
	if (owner && owner->kind == OWNER_PROCESS)
		row->figure[FIG_PID] = figure_exact(owner->pid);
	if (row->counter)
		describe_counter(row);
	else if (row->process)
		describe_process(row, now_ns);
	else
		describe_link(row, now_ns);
	vec_for_each(trouble, &row->trail.troubles) {
		row->concern = trouble->concern > row->concern ? trouble->concern : row->concern;
		growing |= trouble->growing;
	}
	row->figure[FIG_URGENCY] = figure_exact(row->concern * 4 + growing * 2 + !!row->condition);
}

static struct row_key key_of(const struct row *row)
{
	struct row_key key = { .link = row->link->link };

	if (row->counter) {
		key.number = row->counter->counter.id;
		if (meter_count(&row->counter->meter))
			key.born_ns = row->counter->meter.at[0].first_ns;
	} else if (row->process) {
		key.owner = row->process->owner;
		if (key.owner.kind == OWNER_SHARED && row->process->cntns.count)
			key.number = row->process->cntns.at[0];
	}
	return key;
}

static void add_row(row_list *rows, row_list *before, struct row row, int64_t now_ns)
{
	struct row *old;

	row.key = key_of(&row);
	old = vec_find(before, &row.key, row_key_compare);
	if (old) {
		row.trail = old->trail;
		old->trail = (struct trail){ 0 };
	}
	describe(&row, now_ns);
	/* A process that died of its errors is the one that the user is looking for. */
	if (row.process && row.process->ended_ns && !row.concern)
		trail_free(&row.trail);
	else
		vec_push(rows, row);
}

void row_list_follow(row_list *rows, enum view_id view, const struct sampler *sampler)
{
	const int64_t now_ns = sampler->time_ns;
	row_list before = *rows;

	*rows = (row_list){ 0 };
	vec_for_each(each, &sampler->links) {
		const struct sampled_link *link = *each;

		if (link->gone)
			continue;
		if (view == VIEW_LINKS)
			add_row(rows, &before, (struct row){ .link = link }, now_ns);
		for (size_t i = 0; view == VIEW_PROCESSES && i < link->processes.count; i++)
			add_row(rows, &before,
				(struct row){ .link = link, .process = &link->processes.at[i] },
				now_ns);
		for (size_t i = 0; view == VIEW_COUNTERS && i < link->counters.count; i++)
			add_row(rows, &before,
				(struct row){ .link = link, .counter = &link->counters.at[i] },
				now_ns);
	}
	vec_sort(rows, row_key_compare);
	row_list_free(&before);
}

void row_list_free(row_list *rows)
{
	vec_for_each(row, rows)
		trail_free(&row->trail);
	vec_free(rows);
}
