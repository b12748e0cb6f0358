// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/totals.h"

#include <sys/param.h>

/* Weeks of pods could leave thousands of links. Beyond this many, they share one namespace. */
#define LINKS_MAX 1024
#define NETNS_OTHERS "(others)"

/* A link as its rows show it, which lasts after the sample has dropped it. */
struct total_link {
	uint64_t id;
	char host[sizeof(((struct origin *)0)->host)];
	struct sampled_link last;	 /* only its name, presence and facts */
	const struct sampled_link *live; /* the sample's, if it was summed in the last tick */
	uint64_t tick;			 /* the last in which it was */
	struct change_counts changes;
	struct congestion_counts congestion; /* in the last tick */
};

/* One row over time. */
struct total {
	struct total_link *link;
	uint64_t serial; /* the row's, where its labels would not tell two rows apart; else 0 */
	uint64_t boot;	 /* of a process: after a reboot, another can have its pid and start time */
	struct row row;	 /* its labels point at the copies below */
	struct owner owner;
	struct workload workload;
	struct group group;
	struct qp_counter counter;
	owner_list members;
	peer_list peers;
	id_list cntns;
	failed_qp_list failed;

	struct counter_set *sets; /* by part for a link; otherwise one */
	struct congestion_counts congestion;
	struct chart *chart;
	uint64_t tick;	   /* the last that had this row */
	bool has_gaps;	   /* the row was missing at some time */
	bool is_uncounted; /* it had QPs without a counter of their own in that last tick */
	bool is_unread;	   /* in that last tick */
	uint64_t faults;   /* while folding */
};

static size_t sets_of(const struct total *total)
{
	return total->row.by == BY_LINK ? PART_COUNT : 1;
}

static void total_free(struct total *total)
{
	for (size_t i = 0; i < sets_of(total); i++)
		set_free(&total->sets[i]);
	free(total->sets);
	free(total->chart);
	vec_free(&total->counter.lqpns);
	vec_free(&total->members);
	vec_free(&total->peers);
	vec_free(&total->cntns);
	vec_free(&total->failed);
	free(total);
}

static void mark_gap(struct total *total)
{
	total->has_gaps = true;
	for (size_t i = 0; i < sets_of(total); i++)
		set_mark_lost(&total->sets[i]);
}

static struct total_link *find_link(const struct totals *totals, const char *host,
				    const struct sampled_link *link,
				    const struct netns_label *netns)
{
	vec_for_each(known, &totals->links) {
		const struct link *name = &(*known)->last.link;

		if (totals->by_name ? link_same_name(name, &link->link) &&
					      strcmp(name->netns.name, netns->name) == 0 &&
					      strcmp((*known)->host, host) == 0
				    : (*known)->last.serial == link->serial)
			return *known;
	}
	return NULL;
}

static void add_changes(struct change_counts *sum, const struct change_counts *now)
{
	if (!sum->states)
		sum->first_state = now->first_state;
	if (!sum->speeds)
		sum->first_speed = now->first_speed;
	if (!sum->logs)
		sum->first_log_us = now->first_log_us;
	if (now->lowest_speed && (!sum->lowest_speed || now->lowest_speed < sum->lowest_speed))
		sum->lowest_speed = now->lowest_speed;
	sum->state = now->state;
	sum->speed = now->speed;
	sum->states += now->states;
	sum->speeds += now->speeds;
	sum->logs += now->logs;
}

/* What grew while a device changed namespace may be either one's, so it is charged to the host. */
static void update_link(struct totals *totals, const char *host, const struct sampled_link *link)
{
	static const struct netns_label of_host = { NETNS_HOST }, of_others = { NETNS_OTHERS };
	const bool is_between = totals->by_name && totals->by == BY_LINK && link->netns_changed;
	const struct netns_label *netns = is_between ? &of_host : &link->link.netns;
	struct total_link *known = find_link(totals, host, link, netns);
	struct sampled_link *last;

	if (!known && totals->by_name && totals->links.count >= LINKS_MAX && netns->name[0])
		known = find_link(totals, host, link, netns = &of_others);
	if (!known) {
		known = xcalloc(1, sizeof(*known));
		known->id = ++totals->link_ids;
		memcpy(known->host, host, sizeof(known->host));
		vec_push(&totals->links, known);
	}
	last = &known->last;
	last->link = link->link;
	last->link.netns = *netns;
	last->serial = link->serial;
	last->presence = link->presence;
	memcpy(last->facts, link->facts, sizeof(last->facts));
	known->live = link;
	known->tick = totals->ticks;
	known->congestion = congestion_of_tick(link);
	add_changes(&known->changes, &link->changes);
}

/* The sample has no word for a name or a namespace that a link has given up. */
static void mark_left(struct total_link *known, const struct sample *sample)
{
	struct sampled_link *last = &known->last;

	known->live = NULL;
	if (strcmp(known->host, sample->origin.host) != 0 && sample->rebooted)
		return;
	last->facts[FACT_STATE] = UNKNOWN_VALUE;
	last->presence = LINK_REMOVED;
	vec_for_each(link, &sample->links) {
		if ((*link)->serial != last->serial)
			continue;
		last->presence = (*link)->presence != LINK_PRESENT ? (*link)->presence
				 : strcmp((*link)->link.name, last->link.name) != 0
					 ? LINK_RENAMED_AWAY
					 : LINK_MOVED_AWAY;
	}
}

static void update_links(struct totals *totals, const struct sample *sample)
{
	/* A link that the sample keeps after it has left may return, with deltas for that time. */
	vec_for_each(link, &sample->links)
		if ((*link)->presence == LINK_PRESENT || !totals->by_name)
			update_link(totals, sample->origin.host, *link);
	vec_for_each(known, &totals->links)
		if ((*known)->live && (*known)->tick != totals->ticks)
			mark_left(*known, sample);
}

static int label_compare(const struct row *a, const struct row *b)
{
	int order = a->counter ? COMPARE(a->counter->id, b->counter->id)
		    : a->group ? group_compare(a->group, b->group)
		    : a->owner ? owner_compare(a->owner, b->owner)
			       : 0;

	order = order ? order : COMPARE(a->shared_cntn, b->shared_cntn);
	if (!order && a->by == BY_PROCESS && a->owner && a->owner->kind != OWNER_SHARED)
		order = memcmp(a->workload, b->workload, sizeof(*a->workload));
	return order;
}

static int total_compare(const void *a, const void *b)
{
	const struct total *left = *(struct total *const *)a, *right = *(struct total *const *)b;
	int order = COMPARE(left->link->id, right->link->id);

	order = order ? order : COMPARE(left->serial, right->serial);
	order = order ? order : COMPARE(left->boot, right->boot);
	return order || left->serial ? order : label_compare(&left->row, &right->row);
}

static struct total *total_new(const struct total *key)
{
	struct total *total = xmemdup(key, sizeof(*key));
	const enum grouping by = key->row.by;
	const bool has_owner = by == BY_COUNTER || by == BY_PROCESS;

	total->row = (struct row){ .by = by,
				   .host = key->link->host,
				   .owner = has_owner ? &total->owner : NULL,
				   .workload = has_owner ? &total->workload : NULL,
				   .group = is_by_group(by) ? &total->group : NULL,
				   .sharers = by != BY_LINK ? &total->members : NULL,
				   .counter = by == BY_COUNTER ? &total->counter : NULL,
				   .peers = by == BY_PROCESS ? &total->peers : NULL,
				   .cntns = by >= BY_PROCESS ? &total->cntns : NULL,
				   .failed = by != BY_LINK ? &total->failed : NULL,
				   .is_total = true };
	total->sets = xcalloc(sets_of(total), sizeof(*total->sets));
	return total;
}

/* Finds the total, or opens it in its place. A new one has no labels yet. */
static struct total *total_for(struct totals *totals, const struct total *key)
{
	struct total **at = vec_find(&totals->all, &key, total_compare);

	if (at)
		return *at;
	vec_push(&totals->all, NULL);
	for (at = vec_last(&totals->all); at > totals->all.at && total_compare(at - 1, &key) > 0;
	     at--)
		*at = at[-1];
	return *at = total_new(key);
}

/* Adds to a sorted list the elements of another that it lacks. */
#define add_missing(list, more, compare)                                                  \
	do {                                                                              \
		const size_t known = (list)->count;                                       \
                                                                                          \
		vec_for_each(item, more)                                                  \
			if ((list)->count < TOTALS_LIST_MAX &&                            \
			    !array_find(item, (list)->at, known, sizeof(*item), compare)) \
				vec_push(list, *item);                                    \
		if ((list)->count > known)                                                \
			vec_sort(list, compare);                                          \
	} while (0)

/* Members and peers are all that the row has had, and by name its counters too. */
static void copy_labels(const struct totals *totals, struct total *total, const struct row *row)
{
	struct row *last = &total->row;

	if (row->owner) {
		total->owner = *row->owner;
		total->workload = *row->workload;
	}
	if (row->group)
		total->group = *row->group;
	if (row->counter) {
		vec_free(&total->counter.lqpns);
		total->counter = *row->counter;
		vec_copy(&total->counter.lqpns, &row->counter->lqpns);
	}
	if (row->sharers)
		add_missing(&total->members, row->sharers, owner_compare);
	if (row->peers)
		add_missing(&total->peers, row->peers, peer_order);
	if (!totals->by_name)
		total->cntns.count = 0;
	if (row->cntns)
		add_missing(&total->cntns, row->cntns, id_compare);
	if (row->failed)
		add_missing(&total->failed, row->failed, failed_qp_compare);
	last->serial = row->serial;
	last->pending = row->pending;
	last->is_recorded = row->is_recorded;
	last->hides_links |= row->hides_links;
	last->generation = row->generation;
	last->shared_cntn = row->shared_cntn;
	last->qps = row->qps;
	last->uncounted = row->uncounted;
	last->shared_qps = row->shared_qps;
	last->ended_ns = row->ended_ns;
	last->is_final = row->is_final;
	last->trouble = totals->by_name ? NULL : row->trouble;
	last->age_ns = totals->by_name ? 0 : row->age_ns;
	total->is_unread = row_is_unread(row);
}

static void update_uncounted(struct total *total, const struct row *row, int64_t step_ns)
{
	const bool was_uncounted = total->is_uncounted;
	struct row *sum = &total->row;

	total->is_uncounted =
		row->uncounted || row->trouble || (row->shared_qps && !row->cntns->count);
	if (!total->is_uncounted && !was_uncounted)
		return;
	if (!sum->uncounted_to_ns)
		sum->uncounted_from_ns = sum->to_ns - step_ns;
	sum->uncounted_to_ns = total->is_uncounted ? INT64_MAX : sum->to_ns;
	sum->partly_counted = true;
}

/* A mean over a gap says nothing of the chart's shape. */
static void update_chart(struct total *total, const struct sample *sample, const struct row *row,
			 int64_t from_ns, int64_t to_ns)
{
	const struct counter_stats rx = row_throughput(row, ROLE_RX_BYTES);
	const struct counter_stats tx = row_throughput(row, ROLE_TX_BYTES);

	if (!total->chart)
		total->chart = chart_new();
	if ((rx.has_rate || tx.has_rate) && rx.has_rate == rx.sampled &&
	    tx.has_rate == tx.sampled && !sample->after_gap)
		chart_add(total->chart, from_ns, to_ns, rx.rate, tx.rate);
}

/* Whether its counters held something when they were first read. */
static bool began_earlier(const struct row *row)
{
	for (size_t i = 0; row->cntns && row->set_count && i < set_size(row->sets[0]); i++)
		if (row->sets[0]->at[i].total > row->sets[0]->at[i].sum)
			return true;
	return false;
}

/* What has ended with its last values needs no more readings, and loses nothing to a gap. */
static bool stays_final(const struct total *total, const struct row *row)
{
	return total->row.is_final && row->is_final && total->row.serial == row->serial &&
	       !(row->set_count && set_may_have_grown(row->sets[0]));
}

/* `step_ns` is how far this tick has moved the charts on. */
static void add_row(const struct totals *totals, struct total *total, const struct sample *sample,
		    const struct row *row, int64_t step_ns)
{
	const bool is_first = !total->tick, was_missing = total->tick + 1 < totals->ticks;
	struct row *sum = &total->row;

	total->tick = totals->ticks;
	if (totals->by_name && !is_first && stays_final(total, row))
		return;
	if (!is_first && (was_missing || sum->serial != row->serial) && !sum->is_final)
		mark_gap(total);
	/* A process that has just come may bring deltas for the interval before. */
	if (is_first) {
		sum->from_ns = sample->wall_ns - (row->link->is_new ? 0 : step_ns);
		sum->partly_counted = totals->whole_lives && began_earlier(row);
	}
	sum->interval_ns += row->link->is_new ? 0 : sample->interval_ns;
	sum->to_ns = sample->wall_ns;
	copy_labels(totals, total, row);
	congestion_add(&total->congestion, &total->link->congestion);
	for (size_t i = 0; i < row->set_count; i++)
		sum_add(&total->sets[row->by == BY_LINK ? row->sets[i]->part : 0], row->sets[i]);
	if (row->cntns && totals->by_name)
		update_uncounted(total, row, step_ns);
	if (row->by == BY_LINK && totals->by_name)
		update_chart(total, sample, row, totals->length_ns - step_ns, totals->length_ns);
	if (is_first && row->by == BY_LINK && totals->by_name && sum->from_ns > totals->from_ns)
		mark_gap(total);
}

static uint64_t faults_of(const struct total *total)
{
	const struct row row = { total->row.by, .sets = { total->sets }, .set_count = 1 };

	return row_faults(&row, CLASS_RETRY).delta + row_faults(&row, CLASS_ERROR).delta;
}

/* The first to be folded come first: those with the fewest faults, and then the shortest. */
static int lesser_compare(const void *a, const void *b)
{
	const struct total *left = *(struct total *const *)a, *right = *(struct total *const *)b;
	const int order = COMPARE(left->faults, right->faults);

	return order ? order : COMPARE(left->row.interval_ns, right->row.interval_ns);
}

static void fold_into(struct total *others, struct total *total)
{
	struct row *sum = &others->row;

	sum->from_ns = sum->folded++ ? MIN(sum->from_ns, total->row.from_ns) : total->row.from_ns;
	sum->to_ns = MAX(sum->to_ns, total->row.to_ns);
	sum->interval_ns = sum->to_ns - sum->from_ns;
	others->tick = MAX(others->tick, total->tick);
	if (total->sets->schema)
		sum_merge(others->sets, total->sets);
	add_missing(&others->cntns, &total->cntns, id_compare);
	mark_gap(others);
	total->tick = 0;
}

/* Folds half of the rows that have ended. */
static void fold(struct totals *totals)
{
	struct total key = { .serial = UINT64_MAX,
			     .row.by = totals->by,
			     .owner.kind = OWNER_UNKNOWN,
			     .group = { totals->by, GROUP_SHARED } };
	VEC(struct total *) ended = { 0 };

	vec_for_each(total, &totals->all) {
		(*total)->faults = faults_of(*total);
		if ((*total)->tick != totals->ticks && !(*total)->row.folded)
			vec_push(&ended, *total);
	}
	vec_sort(&ended, lesser_compare);
	ended.count /= 2;
	vec_for_each(total, &ended) {
		key.link = (*total)->link;
		fold_into(total_for(totals, &key), *total);
	}
	vec_drop(total, &totals->all, !(*total)->tick, total_free(*total));
	vec_free(&ended);
}

/*
 * Moves the charts' end on to this time, and returns by how much. `steady_ns` is that on the
 * monotonic clock, which is not misled when the time of day is set, or -1 if there is no telling.
 */
static int64_t advance(struct totals *totals, int64_t wall_ns, int64_t steady_ns)
{
	const int64_t passed_ns = steady_ns < 0 ? MAX(wall_ns - totals->to_ns, 0) : steady_ns;
	const int64_t step_ns = MIN(passed_ns, INT64_MAX - totals->length_ns);

	totals->length_ns += step_ns;
	totals->to_ns = wall_ns;
	return step_ns;
}

static void add_rows(struct totals *totals, const struct sample *sample, int64_t step_ns)
{
	struct total key = { 0 };

	rows_group(sample, totals->by, &totals->rows);
	vec_for_each(row, &totals->rows) {
		const enum owner_kind kind = row->owner ? row->owner->kind : OWNER_UNKNOWN;

		for (size_t i = 0;
		     !(key.link && key.link->live == row->link) && i < totals->links.count; i++)
			key.link = totals->links.at[i];
		if (!key.link || key.link->live != row->link)
			continue;
		key.serial = !totals->by_name || kind == OWNER_SHARED ? row->serial : 0;
		key.boot = totals->by_name && kind == OWNER_PROCESS ? totals->boots : 0;
		key.row = *row;
		add_row(totals, total_for(totals, &key), sample, row, step_ns);
	}
}

void totals_add(struct totals *totals, const struct sample *sample)
{
	const bool is_steady = totals->ticks && !sample->rebooted;

	if (!totals->ticks++) {
		if (!totals->from_ns || totals->from_ns > sample->wall_ns)
			totals->from_ns = sample->wall_ns;
		totals->to_ns = totals->from_ns;
		memcpy(totals->host, sample->origin.host, sizeof(totals->host));
	} else {
		totals->interval_ns += sample->interval_ns;
	}
	totals->boots += sample->rebooted;
	update_links(totals, sample);
	add_rows(totals, sample,
		 advance(totals, sample->wall_ns, is_steady ? sample->interval_ns : -1));
	/* Rows that are still there cannot be folded, so they do not count against the limit. */
	if (totals->by_name && totals->by != BY_LINK &&
	    totals->all.count > TOTALS_ROWS_MAX + totals->rows.count)
		fold(totals);
}

void totals_finish(struct totals *totals, int64_t to_ns)
{
	if (to_ns > totals->to_ns)
		advance(totals, to_ns, -1);
	vec_for_each(total, &totals->all)
		if (to_ns && !(*total)->row.is_final)
			mark_gap(*total);
}

void totals_trim(struct totals *totals)
{
	vec_for_each(total, &totals->all) {
		const struct row *row = &(*total)->row;
		const bool is_first = total == totals->all.at;

		totals->from_ns = is_first ? row->from_ns : MIN(totals->from_ns, row->from_ns);
		totals->to_ns = is_first ? row->to_ns : MAX(totals->to_ns, row->to_ns);
		totals->length_ns = MAX(totals->to_ns - totals->from_ns, 0);
	}
}

/* Across reboots a counter has no one value, and what is behind at the end stays missing. */
static void drop_values(struct counter_set *set)
{
	for (size_t i = 0; i < set_size(set); i++) {
		struct counter_stats *stats = &set->at[i];

		stats->lost |= stats->behind;
		if (set->info[i]->kind == KIND_COUNTER)
			stats->has_value = stats->has_total = false;
	}
}

static struct row row_of(const struct totals *totals, struct total *total)
{
	const struct total_link *link = total->link;
	const bool is_live = total->tick == totals->ticks,
		   is_open = is_live && !total->row.is_final;
	struct row row = total->row;

	row.link = link->live && netns_same_label(&link->live->link.netns, &link->last.link.netns)
			   ? link->live
			   : &link->last;
	row.changes = link->changes;
	row.chart = total->chart;
	if (!totals->by_name) {
		row.from_ns = totals->from_ns;
		row.to_ns = totals->to_ns;
		row.interval_ns = totals->interval_ns;
	}
	if (!is_live) {
		row.trouble = NULL;
		row.age_ns = 0;
	}
	if (!is_live && !row.is_final)
		mark_gap(total);
	for (size_t i = 0; i < sets_of(total); i++) {
		struct counter_set *set = &total->sets[part_to_print(i)];

		sum_set_rates(set, totals->by_name || row.by == BY_COMMAND ? row.interval_ns : 0);
		row_add_set(&row, set);
	}
	row.congestion = congestion_over(&total->congestion, row.interval_ns);
	row.is_running = is_open && row.by != BY_LINK;
	row.is_incomplete = total->has_gaps || row.partly_counted || !row.interval_ns ||
			    row_lacks_counts(&row) || (is_open && total->is_unread);
	for (size_t i = 0; totals->by_name && i < sets_of(total); i++)
		drop_values(&total->sets[i]);
	return row;
}

static int sample_order(const void *a, const void *b)
{
	const struct row *left = a, *right = b;
	int order = link_compare(&left->link->link, &right->link->link);

	order = order ? order : COMPARE(left->link->serial, right->link->serial);
	order = order ? order : label_compare(left, right);
	return order ? order : COMPARE(left->serial, right->serial);
}

static int name_order(const void *a, const void *b)
{
	const struct row *left = a, *right = b;
	int order = strverscmp(left->host, right->host);

	order = order ? order : strverscmp(left->link->link.name, right->link->link.name);
	order = order ? order : COMPARE(left->link->link.port, right->link->link.port);
	order = order ? order : COMPARE(left->from_ns, right->from_ns);
	order = order ? order : label_compare(left, right);
	return order ? order : COMPARE(left->serial, right->serial);
}

/* Whether it is an account that the sample only remembered for all the time of the sums. */
static bool had_ended(const struct totals *totals, const struct total *total, int64_t now_ns)
{
	return !totals->by_name && total->row.ended_ns && !total->cntns.count &&
	       total->row.ended_ns <= now_ns - totals->interval_ns;
}

void totals_rows(struct totals *totals, const struct sample *sample, row_list *rows)
{
	rows->count = 0;
	vec_for_each(total, &totals->all)
		if (((*total)->tick == totals->ticks || (*total)->tick > totals->restart_tick) &&
		    !had_ended(totals, *total, sample->time_ns))
			vec_push(rows, row_of(totals, *total));
	vec_sort(rows, totals->by_name ? name_order : sample_order);
}

void totals_restart(struct totals *totals)
{
	vec_drop(total, &totals->all, (*total)->tick < totals->ticks, total_free(*total));
	vec_for_each(each, &totals->all) {
		struct total *total = *each;

		for (size_t i = 0; i < sets_of(total); i++)
			sum_restart(&total->sets[i]);
		total->members.count = total->peers.count = total->cntns.count = 0;
		total->failed.count = 0;
		total->congestion = (struct congestion_counts){ 0 };
		total->has_gaps = false;
	}
	vec_drop(link, &totals->links, !(*link)->live, free(*link));
	vec_for_each(link, &totals->links)
		(*link)->changes = (struct change_counts){ 0 };
	totals->restart_tick = totals->ticks;
	totals->from_ns = totals->to_ns;
	totals->interval_ns = totals->length_ns = 0;
}

void totals_free(struct totals *totals)
{
	vec_for_each(total, &totals->all)
		total_free(*total);
	vec_for_each(link, &totals->links)
		free(*link);
	vec_free(&totals->links);
	vec_free(&totals->all);
	vec_free(&totals->rows);
	*totals = (struct totals){ totals->by, totals->by_name, totals->whole_lives };
}
