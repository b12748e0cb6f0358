// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample/summary.h"

#include <sys/param.h>

/* A tally is seven times as large, and there may be thousands of accounts. */
struct sum {
	uint64_t amount; /* all growth so far, or a gauge's last value */
	bool sampled, known, behind, lost, was_reset, saturated;
};

/* A process's sums are in the first set. */
static const size_t meter_offsets[ACCOUNT_SETS] = {
	offsetof(struct sampled_link, driver), offsetof(struct sampled_link, port),
	offsetof(struct sampled_link, netdev), offsetof(struct sampled_link, device),
	offsetof(struct sampled_link, pcie),
};

static size_t sum_count(const struct sum_set *set)
{
	return set->schema ? set->schema->count : 0;
}

/* Makes `source` the set's present names. One that comes or goes was not counted all the time. */
static void set_adopt(struct sum_set *set, const struct schema *source)
{
	const size_t before = sum_count(set);

	set->schema = schema_union(set->schema, source);
	set->source = source;
	set->at = xreallocarray(set->at, set->schema->count, sizeof(*set->at));
	for (size_t i = before; i < set->schema->count; i++)
		set->at[i] = (struct sum){ .lost = before };
	for (size_t i = 0; i < before; i++)
		set->at[i].lost |= schema_find(source, set->schema->name[i].text) == source->count;
	free(set->place);
	set->place = source == set->schema ? NULL : xcalloc(source->count, sizeof(*set->place));
	for (size_t i = 0; set->place && i < source->count; i++)
		set->place[i] = schema_find(set->schema, source->name[i].text);
}

static void sums_add(struct sum_set *set, const struct meter *meter)
{
	bool is_still = true;

	for (size_t i = 0; !meter->quiet && i < meter->schema->count; i++)
		is_still &= meter->at[i].still || !meter->at[i].sampled;
	if (set->source != meter->schema)
		set_adopt(set, meter->schema);
	else if (is_still && set->settled)
		return;
	set->settled = is_still;
	for (size_t i = 0; i < meter->schema->count; i++) {
		struct sum *sum = &set->at[set->place ? set->place[i] : i];
		const struct tally *tally = &meter->at[i];

		if (tally->still && sum->known && !sum->behind && sum->lost >= tally->lost)
			continue;
		if (meter->info[i]->kind == KIND_GAUGE) {
			sum->amount = tally->value;
			sum->known = tally->has_value;
		} else {
			sum->amount += tally->delta;
			sum->known |= tally->has_delta || tally->delta;
		}
		sum->sampled |= tally->sampled;
		sum->behind = tally->behind;
		sum->lost |= tally->lost;
		sum->was_reset |= tally->was_reset;
		sum->saturated |= tally->saturated;
	}
}

static void mark_lost(struct account *account)
{
	account->incomplete = true;
	for (size_t each = 0; each < ACCOUNT_SETS; each++)
		for (size_t i = 0; i < sum_count(&account->sets[each]); i++)
			account->sets[each].at[i].lost = true;
}

static void mark_left(struct account *account, enum presence how)
{
	account->presence = how;
	account->has_state = false;
	account->speed = 0;
}

static void entry_free(struct account *account)
{
	for (size_t each = 0; each < ACCOUNT_SETS; each++) {
		free(account->sets[each].at);
		free(account->sets[each].place);
	}
	vec_free(&account->sharers);
	vec_free(&account->peers);
	free(account->chart);
	free(account);
}

/* What identifies an account. It points into a row or another account. */
struct account_key {
	const char *host;
	const struct link *link;
	const struct owner *owner;
	const struct workload *workload;
	const struct group *group;
	uint64_t life;
};

static const struct owner nobody = { OWNER_UNKNOWN };
static const struct workload no_workload;
static const struct group no_group;

static int key_compare(const struct account_key *key, const struct account *account)
{
	int order = owner_compare(key->owner, &account->owner);

	order = order ? order : COMPARE(key->life, account->life);
	order = order ? order : strcmp(key->link->name, account->link.name);
	order = order ? order : COMPARE(key->link->port, account->link.port);
	order = order ? order : strcmp(key->host, account->host);
	order = order ? order : group_compare(key->group, &account->group);
	return order ? order : memcmp(key->workload, &account->workload, sizeof(*key->workload));
}

/* Finds the account, or opens it in its place. */
static struct account *account_for(struct summary *summary, const struct account_key *key)
{
	size_t low = 0, high = summary->accounts.count;
	struct account *account;

	while (low < high) {
		const size_t middle = (low + high) / 2;
		const int order = key_compare(key, summary->accounts.at[middle]);

		if (!order)
			return summary->accounts.at[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	account = xcalloc(1, sizeof(*account));
	memcpy(account->host, key->host, sizeof(account->host));
	account->link = *key->link;
	account->owner = *key->owner;
	account->workload = *key->workload;
	account->group = *key->group;
	account->life = key->life;
	vec_push(&summary->accounts, account);
	memmove(&summary->accounts.at[low + 1], &summary->accounts.at[low],
		(summary->accounts.count - 1 - low) * sizeof(struct account *));
	summary->accounts.at[low] = account;
	return account;
}

static struct account_key key_of(const struct summary *summary, const struct sample *sample,
				 const struct row *row)
{
	struct account_key key = { sample->origin.host, &row->link->link, &nobody, &no_workload,
				   row->group ? row->group : &no_group };

	if (row->by != BY_PROCESS)
		return key;
	key.owner = row->owner;
	key.workload = row->workload;
	if (row->owner->kind == OWNER_PROCESS)
		key.life = summary->boots;
	else if (row->owner->kind == OWNER_SHARED)
		key.life = row->serial;
	return key;
}

/* `step_ns` is this tick's part of the chart. A mean over a gap says nothing of its shape. */
static void follow_link(struct account *account, const struct summary *summary,
			const struct sample *sample, const struct row *row, int64_t step_ns)
{
	const struct tally rx = row_throughput(row, ROLE_RX_BYTES);
	const struct tally tx = row_throughput(row, ROLE_TX_BYTES);

	for (size_t each = 0; each < ACCOUNT_SETS; each++) {
		const struct meter *meter =
			(const void *)((const char *)row->link + meter_offsets[each]);

		if (meter->schema)
			sums_add(&account->sets[each], meter);
	}
	account->has_state = row->link->has_state;
	account->state = row->link->state;
	account->speed = account->has_state && account->state.state == PORT_STATE_ACTIVE
				 ? row->link->rate.bits_per_second
				 : 0;
	if (!account->chart)
		account->chart = chart_new();
	if ((rx.has_rate || tx.has_rate) && rx.has_rate == rx.sampled &&
	    tx.has_rate == tx.sampled && !sample->after_gap)
		chart_add(account->chart, summary->length_ns - step_ns, summary->length_ns, rx.rate,
			  tx.rate);
}

static void add_peers(struct account *account, const peer_list *peers)
{
	const size_t known = account->peers.count;

	vec_for_each(peer, peers)
		if (account->peers.count < ACCOUNT_LIST_MAX &&
		    !array_find(peer, account->peers.at, known, sizeof(*peer), peer_order))
			vec_push(&account->peers, *peer);
	if (account->peers.count > known)
		vec_sort(&account->peers, peer_order);
}

static void follow_uncounted(struct account *account, const struct row *row, int64_t step_ns)
{
	const bool was_uncounted = account->is_uncounted;

	account->is_uncounted =
		row->uncounted || row->trouble || (row->shared_qps && !row->cntns->count);
	if (!account->is_uncounted && !was_uncounted)
		return;
	if (!account->uncounted_to_ns)
		account->uncounted_from_ns = account->to_ns - step_ns;
	account->uncounted_to_ns = account->is_uncounted ? INT64_MAX : account->to_ns;
	account->partly_counted = true;
}

static void follow_process(struct account *account, const struct row *row, int64_t step_ns)
{
	if (row->meter_count)
		sums_add(&account->sets[0], row->meters[0]);
	follow_uncounted(account, row, step_ns);
	account->is_final = row->is_final;
	vec_for_each(sharer, row->sharers) {
		if (account->sharers.count >= ACCOUNT_LIST_MAX ||
		    vec_find(&account->sharers, sharer, owner_compare))
			continue;
		vec_push(&account->sharers, *sharer);
		vec_sort(&account->sharers, owner_compare);
	}
	if (row->peers)
		add_peers(account, row->peers);
}

/* Whether its counters held something when they were first read. */
static bool began_earlier(const struct row *row)
{
	for (size_t i = 0; row->meter_count && i < meter_count(row->meters[0]); i++)
		if (row->meters[0]->at[i].total > row->meters[0]->at[i].sum)
			return true;
	return false;
}

/* What has ended with its last values needs no more readings, and loses nothing to a gap. */
static bool stays_final(const struct account *account, const struct row *row)
{
	return account->is_final && row->is_final && account->serial == row->serial &&
	       !(row->meter_count && meter_has_grown(row->meters[0]));
}

static void follow_row(struct summary *summary, const struct sample *sample, const struct row *row,
		       int64_t step_ns)
{
	const struct account_key key = key_of(summary, sample, row);
	struct account *account;

	/* What has left adds nothing, and after a reboot its key would be another's. */
	if (row->link->presence != LINK_PRESENT && (row->by != BY_LINK || sample->rebooted))
		return;
	account = account_for(summary, &key);
	if (row->link->presence != LINK_PRESENT) {
		if (account->serial == row->serial)
			mark_left(account, row->link->presence);
		return;
	}
	account->link.netns = row->link->link.netns;
	if (stays_final(account, row)) {
		account->tick = sample->ticks;
		return;
	}
	if (!account->tick) {
		account->from_ns = sample->wall_ns;
		account->partly_counted = summary->whole_lives && began_earlier(row);
	} else if ((account->serial != row->serial || account->tick != sample->ticks - 1) &&
		   !account->is_final) {
		mark_lost(account);
	}
	/* A process that has just come may bring deltas for the interval before. */
	if (!row->link->is_new)
		account->followed_ns += sample->interval_ns;
	if (!account->tick && !row->link->is_new)
		account->from_ns -= step_ns;
	account->to_ns = sample->wall_ns;
	account->presence = LINK_PRESENT;
	account->serial = row->serial;
	account->tick = sample->ticks;
	account->in_trouble = row->trouble;
	if (row->by == BY_LINK)
		follow_link(account, summary, sample, row, step_ns);
	else
		follow_process(account, row, step_ns);
}

static double count_faults(const struct sum_set *set)
{
	double faults = 0;

	for (size_t i = 0; i < sum_count(set); i++) {
		const struct counter_info *info = schema_info(set->schema)[i];

		if (info->class >= CLASS_RETRY && !(info->flags & COUNTER_ROUTINE))
			faults += (double)set->at[i].amount;
	}
	return faults;
}

/* The first to be folded come first: those with the fewest faults, and then the shortest. */
static int lesser_compare(const void *a, const void *b)
{
	const struct account *left = *(struct account *const *)a;
	const struct account *right = *(struct account *const *)b;
	const int order = COMPARE(left->faults, right->faults);

	return order ? order : COMPARE(left->followed_ns, right->followed_ns);
}

static void fold_into(struct account *others, const struct account *account)
{
	const struct sum_set *from = &account->sets[0];
	struct sum_set *set = &others->sets[0];

	others->from_ns =
		others->folded ? MIN(others->from_ns, account->from_ns) : account->from_ns;
	others->to_ns = MAX(others->to_ns, account->to_ns);
	others->followed_ns = others->to_ns - others->from_ns;
	others->folded++;
	if (from->schema && set->source != from->schema)
		set_adopt(set, from->schema);
	for (size_t i = 0; i < sum_count(from); i++) {
		struct sum *sum = &set->at[set->place ? set->place[i] : i];

		if (schema_info(from->schema)[i]->kind == KIND_GAUGE)
			continue;
		sum->amount += from->at[i].amount;
		sum->sampled |= from->at[i].sampled;
		sum->known |= from->at[i].known;
	}
}

/* Folds half of the processes that have ended. */
static void fold_processes(struct summary *summary, const struct sample *sample)
{
	const struct group rest = { is_by_group(summary->by) ? summary->by : BY_LINK,
				    GROUP_SHARED };
	VEC(struct account *) ended = { 0 };
	size_t kept = 0;

	vec_for_each(each, &summary->accounts) {
		(*each)->faults = count_faults(&(*each)->sets[0]);
		if ((*each)->tick != sample->ticks && !(*each)->folded)
			vec_push(&ended, *each);
	}
	vec_sort(&ended, lesser_compare);
	ended.count /= 2;
	vec_for_each(each, &ended) {
		const struct account_key key = { (*each)->host, &(*each)->link, &nobody,
						 &no_workload,	&rest,		UINT64_MAX };

		fold_into(account_for(summary, &key), *each);
		(*each)->faults = -1;
	}
	vec_for_each(each, &summary->accounts)
		if ((*each)->faults < 0)
			entry_free(*each);
		else
			summary->accounts.at[kept++] = *each;
	summary->accounts.count = kept;
	vec_free(&ended);
}

/* Moves the charts' end on to this time. Returns by how much. */
static int64_t advance(struct summary *summary, int64_t wall_ns)
{
	const int64_t step_ns =
		MIN(MAX(wall_ns - summary->to_ns, 0), INT64_MAX - summary->length_ns);

	summary->length_ns += step_ns;
	summary->to_ns = wall_ns;
	return step_ns;
}

void summary_follow(struct summary *summary, const struct sample *sample)
{
	int64_t step_ns;

	if (sample->ticks == 1) {
		if (!summary->from_ns || summary->from_ns > sample->wall_ns)
			summary->from_ns = sample->wall_ns;
		summary->to_ns = summary->from_ns;
		memcpy(summary->host, sample->origin.host, sizeof(summary->host));
	}
	step_ns = advance(summary, sample->wall_ns);
	summary->boots += sample->rebooted;
	if (sample->rebooted && summary->by == BY_LINK)
		vec_for_each(account, &summary->accounts)
			if ((*account)->tick + 1 == sample->ticks &&
			    strcmp((*account)->host, sample->origin.host) == 0)
				mark_left(*account, LINK_REMOVED);
	rows_group(sample, summary->by, &summary->rows);
	vec_for_each(row, &summary->rows)
		follow_row(summary, sample, row, step_ns);
	/* Living processes cannot be folded, so they do not count against the limit. */
	if (summary->by != BY_LINK &&
	    summary->accounts.count > SUMMARY_PROCESSES_MAX + summary->rows.count)
		fold_processes(summary, sample);
}

static bool lacks_something(const struct account *account, enum grouping by)
{
	for (size_t each = 0; each < ACCOUNT_SETS; each++) {
		const struct sum_set *set = &account->sets[each];

		for (size_t i = 0; i < sum_count(set); i++) {
			const struct sum *sum = &set->at[i];

			/* A port with no performance agent lists counters that never have a value.
			 */
			if (by == BY_LINK && !sum->known && !sum->saturated &&
			    schema_family(set->schema) == FAMILY_PORT)
				continue;
			if (sum->sampled && (sum->behind || sum->lost))
				return true;
		}
	}
	return account->in_trouble || account->partly_counted || !account->followed_ns;
}

void summary_finish(struct summary *summary, const struct sample *sample, int64_t to_ns)
{
	if (to_ns > summary->to_ns)
		advance(summary, to_ns);
	vec_for_each(row, &summary->rows) {
		const struct account_key key = key_of(summary, sample, row);

		if (row->link->presence == LINK_PRESENT && !row->is_final && row_is_incomplete(row))
			account_for(summary, &key)->incomplete = true;
	}
	vec_for_each(each, &summary->accounts) {
		struct account *account = *each;

		if (account->is_final) {
			account->incomplete |= lacks_something(account, summary->by);
			continue;
		}
		account->is_running = summary->by != BY_LINK && account->tick == sample->ticks;
		if (account->tick != sample->ticks) {
			mark_lost(account);
			/* The sample has no word for a name that went out of use. */
			if (summary->by == BY_LINK && account->presence == LINK_PRESENT &&
			    strcmp(account->host, sample->origin.host) == 0)
				mark_left(account, LINK_RENAMED_AWAY);
		} else if (to_ns ||
			   (summary->by == BY_LINK && account->from_ns > summary->from_ns)) {
			mark_lost(account);
		}
		account->incomplete |= lacks_something(account, summary->by);
	}
}

void summary_trim(struct summary *summary)
{
	vec_for_each(each, &summary->accounts) {
		const bool is_first = each == summary->accounts.at;

		summary->from_ns =
			is_first ? (*each)->from_ns : MIN(summary->from_ns, (*each)->from_ns);
		summary->to_ns = is_first ? (*each)->to_ns : MAX(summary->to_ns, (*each)->to_ns);
		summary->length_ns = MAX(summary->to_ns - summary->from_ns, 0);
	}
}

void summary_free(struct summary *summary)
{
	vec_for_each(account, &summary->accounts)
		entry_free(*account);
	vec_free(&summary->accounts);
	vec_free(&summary->rows);
}

static struct tally tally_of(const struct sum *sum, bool is_gauge, int64_t followed_ns)
{
	struct tally tally = { .sampled = sum->sampled };

	if (is_gauge) {
		tally.value = sum->amount;
		tally.has_value = sum->known;
		return tally;
	}
	tally.delta = tally.sum = sum->amount;
	tally.has_delta = tally.has_sum = sum->known;
	tally.has_rate = sum->known && followed_ns > 0;
	tally.rate = tally.has_rate ? (double)sum->amount / ns_to_seconds(followed_ns) : 0;
	tally.was_reset = sum->was_reset;
	tally.saturated = sum->saturated;
	tally.lost = sum->lost || sum->behind;
	return tally;
}

void account_row_open(struct account_row *view, const struct account *account, enum grouping by)
{
	/* Figures are shown only for a process that has a counter. Which one is of no account. */
	static uint32_t any_id;
	static const id_list a_counter = { &any_id, 1 };

	view->link = (struct sampled_link){ .link = account->link, .presence = account->presence };
	view->row = (struct row){ .by = by, .link = &view->link };
	if (by == BY_PROCESS) {
		view->row.owner = &account->owner;
		view->row.workload = &account->workload;
	} else if (by != BY_LINK) {
		view->row.group = &account->group;
	}
	if (by != BY_LINK) {
		view->row.sharers = &account->sharers;
		view->row.cntns = &a_counter;
	}
	for (size_t each = 0; each < ACCOUNT_SETS; each++) {
		struct meter *meter = (void *)((char *)&view->link + meter_offsets[each]);
		const struct sum_set *set = &account->sets[each];

		if (!set->schema)
			continue;
		meter->part =
			by != BY_LINK ? PART_COUNTERS : (enum part_id)(meter - view->link.sets);
		meter->schema = set->schema;
		meter->info = schema_info(set->schema);
		meter->at = xcalloc(set->schema->count, sizeof(*meter->at));
		for (size_t i = 0; i < set->schema->count; i++)
			meter->at[i] = tally_of(&set->at[i], meter->info[i]->kind == KIND_GAUGE,
						account->followed_ns);
		view->row.meters[view->row.meter_count++] = meter;
	}
}

void account_row_close(struct account_row *view)
{
	for (size_t each = 0; each < ACCOUNT_SETS; each++)
		meter_free((void *)((char *)&view->link + meter_offsets[each]));
}
