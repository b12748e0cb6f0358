// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds new QPs without listing all of them, which costs a firmware command for each. The number of
 * a device's QPs is free, and so is asking for a QP that does not exist. New QPs mostly get the
 * numbers after the newest, so those are asked for, and the total tells whether that found all.
 */
#include "follow/discover.h"

#include <sys/param.h>

#include "bind/binding.h"
#include "follow/counters.h"
#include "follow/table.h"
#include "kernel/qps.h"

/* How many numbers are tried: at every step, after a hit, and when the total has more QPs. */
#define WIDTH_IDLE 4
#define WIDTH_BUSY 64
#define WIDTH_FAR 1024
#define SEARCH_TRIES 3

/* The kernel walks all QPs to count them, so that is repeated after this long for each. */
#define COUNT_NS (NS_PER_MS / 20)
/* It walks every MR and other object too, under the lock that registering one needs. */
#define COUNT_OTHER_NS (NS_PER_MS / 100)
/* A sweep is a request for each known QP, so it is repeated after this long for each. */
#define SWEEP_UNSETTLED_NS (NS_PER_MS / 20)
#define SWEEP_IDLE_NS NS_PER_MS
/* A list catches what all else misses, and then may cost a command a second. */
#define LIST_IDLE_MIN 60
/* Only a list shows the type of a QP in RESET. It may take this part of the budget for that. */
#define RESET_LIST_SHARE 8

/*
 * When one of a creator's QPs has changed, this many others are asked about in vain at each step.
 * The number halves again and again, and then the pauses grow to a part of the time since the
 * change.
 */
#define EAGER_MISSES 32U
#define EAGER_HALF_LIFE_NS (100 * NS_PER_MS)
#define EAGER_HALVINGS 5
#define ASK_PAUSE_SHARE 20
#define ASK_PAUSE_MAX_NS NS_PER_S

/* Costs the firmware nothing, but the kernel walks the QPs and all other objects. */
static int count_qps(struct followed *device, uint64_t *total)
{
	struct resource_counts counts;
	const int ret = resources_count(device->host, device_link(device), &counts);

	*total = counts.qps;
	device->others = counts.all - counts.qps;
	return ret;
}

static int64_t list_cost_ns(const struct followed *device)
{
	return (int64_t)((device->qps.count + 1) * NS_PER_S / device->setup->budget);
}

/* Asks for those of the numbers that are unknown. Returns whether any exists. */
static bool try_numbers(struct followed *device, id_list *lqpns)
{
	bool has_found;

	vec_keep(lqpn, lqpns, !seen_find(device, *lqpn));
	has_found = seen_ask(device, lqpns);
	for (size_t i = 0; has_found && i < lqpns->count; i++)
		if (seen_find(device, lqpns->at[i]))
			device->newest = lqpns->at[i];
	device->is_unsettled |= has_found;
	return has_found;
}

/* Up to `width` unknown numbers from `first` on, passing over as many that are known. */
static bool try_range(struct followed *device, uint32_t first, uint32_t width)
{
	id_list lqpns = { 0 };
	bool has_found;

	for (uint32_t lqpn = first > 1 ? first : 2;
	     lqpn <= LQPN_MAX && lqpns.count < width && lqpn < first + width + WIDTH_BUSY; lqpn++)
		if (!seen_find(device, lqpn))
			vec_push(&lqpns, lqpn);
	has_found = try_numbers(device, &lqpns);
	vec_free(&lqpns);
	return has_found;
}

/* Returns false if the credit ran out first. */
static bool walk(struct followed *device, double reserve)
{
	for (uint32_t width = WIDTH_IDLE; device->credit > reserve; width = WIDTH_BUSY)
		if (!try_range(device, device->newest + 1, width))
			return true;
	return false;
}

/* Numbers that were freed, that were given out just before the newest, or that lie past a gap. */
static void search_far(struct followed *device)
{
	const uint32_t newest = device->newest;
	id_list freed;
	bool has_found;

	vec_copy(&freed, &device->freed);
	vec_unique(&freed, id_compare);
	has_found = try_numbers(device, &freed);
	vec_free(&freed);
	has_found |= try_range(device, newest > WIDTH_BUSY ? newest - WIDTH_BUSY : 0, WIDTH_BUSY);
	for (uint32_t past = 1; !has_found && past < WIDTH_FAR; past += WIDTH_BUSY)
		has_found = try_range(device, newest + past, WIDTH_BUSY);
}

void discover_gone(struct followed *device)
{
	id_list lqpns = { 0 }, missing = { 0 };

	vec_for_each(seen, &device->qps)
		if (seen->bind_state != QP_GONE)
			vec_push(&lqpns, seen->qp.lqpn);
	qps_find_missing(device->host, device_link(device), &lqpns, &missing);
	seen_ask(device, &missing);
	vec_keep(seen, &device->qps, seen->bind_state != QP_GONE);
	device->swept_ns = device->now_ns;
	device->is_unsettled = false;
	vec_free(&lqpns);
	vec_free(&missing);
}

static bool sweep_is_due(const struct followed *device)
{
	const int64_t rested_ns = device->now_ns - device->swept_ns;
	const int64_t count = (int64_t)device->qps.count;

	return device->is_unsettled ? rested_ns >= count * SWEEP_UNSETTLED_NS
				    : rested_ns >= count * SWEEP_IDLE_NS && rested_ns >= NS_PER_S;
}

/* The total counts what no list shows on some kernels. Two lists that lack as many prove it. */
static void list(struct followed *device)
{
	uint64_t before = 0, after = 0, deficit = 0, managing = 0;
	struct stat_error err;
	const qp_list *qps = &device->listed;
	int ret;

	count_qps(device, &before);
	ret = qps_update(device->host, device_link(device), &device->listed, &err);
	count_qps(device, &after);
	vec_for_each(qp, qps) {
		if (is_management_qp(qp->lqpn)) {
			managing++;
			continue;
		}
		if (!seen_find(device, qp->lqpn))
			device->newest = qp->lqpn;
		seen_update(device, qp);
	}
	if (!ret && before == after && after > qps->count)
		deficit = after - qps->count;
	if (!ret)
		device->unlisted = managing + (deficit == device->last_deficit ? deficit : 0);
	if (ret && ret != -ENODEV && !device->list_failed)
		device_warn(device, &err);
	device->list_failed = ret;
	device->last_deficit = deficit;
	device->listed_ns = device->now_ns;
}

static bool has_stayed_in_reset(const struct followed *device)
{
	return device_link(device)->ports == 1 && device->unknown.has_waiting &&
	       vec_any(seen, &device->qps,
		       seen->creator == &device->unknown && !qp_is_described(&seen->qp) &&
			       seen->asked_ns < device->now_ns &&
			       seen->asked_ns > device->listed_ns);
}

static bool list_is_due(const struct followed *device, bool lacks_some)
{
	const int64_t rested_ns = device->now_ns - device->listed_ns;
	const int64_t count = (int64_t)device->qps.count;

	if (lacks_some)
		return rested_ns >= list_cost_ns(device) &&
		       (!device->list_failed || rested_ns >= NS_PER_S);
	return rested_ns >= MAX(count, LIST_IDLE_MIN) * NS_PER_S ||
	       (rested_ns >= RESET_LIST_SHARE * list_cost_ns(device) &&
		has_stayed_in_reset(device));
}

/*
 * Asks about the waiting QPs from a number on, until more have stayed as they were than have
 * changed. Returns the number at which to go on.
 */
static uint32_t ask_from(struct followed *device, struct qp_creator *creator,
			 const id_list *waiting, uint32_t first, size_t misses, double reserve)
{
	size_t place = 0;

	while (place < waiting->count && waiting->at[place] < first)
		place++;
	for (size_t left = waiting->count; left && misses && device->credit > reserve; left--) {
		uint32_t lqpn = waiting->at[place++ % waiting->count];
		const struct seen_qp *seen = seen_find(device, lqpn);

		first = lqpn + 1;
		if (!seen || seen->bind_state != QP_WAITING || seen->asked_ns == device->now_ns)
			continue;
		if (seen_ask(device, &(id_list){ &lqpn, 1, 1 })) {
			creator->moved_ns = device->now_ns;
			misses += misses < EAGER_MISSES;
		} else {
			misses--;
		}
	}
	return first;
}

/*
 * Nothing tells of a change of state, and a QP can stay short of RTS for good. But a program
 * connects its QPs together, and mostly in order. So the first and a few others stand for all.
 */
static void ask_waiting(struct followed *device, struct qp_creator *creator, double reserve)
{
	const int64_t still_ns = device->now_ns - creator->moved_ns;
	const int64_t halvings = still_ns / EAGER_HALF_LIFE_NS;
	const int64_t pause_ns = still_ns / ASK_PAUSE_SHARE;
	id_list waiting;

	if (!creator->has_waiting || device->now_ns < creator->ask_due_ns)
		return;
	waiting = creator_qps(device, creator, QP_WAITING);
	creator->has_waiting = waiting.count;
	ask_from(device, creator, &waiting, 0, 1, reserve);
	creator->turn = ask_from(device, creator, &waiting, creator->turn,
				 halvings < EAGER_HALVINGS ? EAGER_MISSES >> halvings : 1, reserve);
	if (creator->moved_ns != device->now_ns && pause_ns > FOLLOW_POLL_NS)
		creator->ask_due_ns = device->now_ns + MIN(pause_ns, ASK_PAUSE_MAX_NS);
	vec_free(&waiting);
}

/* Returns whether the total has more QPs than could be found. */
static bool search_numbers(struct followed *device, double reserve)
{
	uint64_t total = device->total;

	for (int tries = 0; tries < SEARCH_TRIES; tries++) {
		if (tries)
			search_far(device);
		if (!walk(device, reserve))
			return false;
		if (!tries && sweep_is_due(device))
			discover_gone(device);
		else if (device->swept_ns == device->now_ns)
			vec_keep(seen, &device->qps, seen->bind_state != QP_GONE);
		/* It is the total from before the search that must be explained. */
		if (total <= device->qps.count + device->unlisted || count_qps(device, &total) ||
		    total <= device->qps.count + device->unlisted)
			return false;
	}
	return true;
}

bool discover_qps(struct followed *device)
{
	/* The other half of a step's credit is for binding. */
	const double reserve = device->credit > 0 ? device->credit / 2 : 0;
	bool lacks_some = false;
	uint64_t total;

	if (device->now_ns - device->counted_ns <
	    (int64_t)device->qps.count * COUNT_NS + (int64_t)device->others * COUNT_OTHER_NS) {
		walk(device, reserve);
		if (sweep_is_due(device))
			discover_gone(device);
	} else {
		if (count_qps(device, &total))
			return false;
		device->is_unsettled |= total != device->total;
		device->total = total;
		device->counted_ns = device->now_ns;
		lacks_some = device->listed_ns && search_numbers(device, reserve);
	}
	ask_waiting(device, &device->unknown, reserve / 2);
	if (!device->listed_ns || list_is_due(device, lacks_some))
		list(device);
	for (size_t i = 0; i < device->creators.count; i++)
		if (device->creators.at[i]->is_selected)
			ask_waiting(device, device->creators.at[i], reserve / 2);
	return true;
}
