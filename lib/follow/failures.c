// SPDX-License-Identifier: GPL-2.0-or-later
#include "follow/failures.h"

#include "follow/table.h"
#include "kernel/peers.h"

/* A QP times out several times before it gives up, by NCCL's default once in 4.3 s. */
#define ALERT_NS (10 * NS_PER_S)
/* A QP's state can lag behind its counter, so one that is not found is looked for once more. */
#define SCANS 2
/* Asking about all QPs of a counter may take one part in this many of the budget. */
#define SCAN_SHARE 4
#define FAILED_MAX 64

static uint64_t growth_of(const struct counter_set *set, enum counter_signal signal)
{
	uint64_t sum = 0;

	set_for_each_moved(i, set)
		if (set->info[i]->signal == signal)
			sum += set_faults(set, i);
	return sum;
}

/* Returns how many connections have died since the last reading. */
static uint64_t read_deaths(const struct followed *device, struct kept_counter *counter,
			    const struct values *now)
{
	struct counter_set *set = &counter->failures.values;
	uint64_t died, failed;

	if (!set->schema)
		set_start(set, now->schema, NULL, (struct moment){ device->now_ns });
	set_update(set, now, (struct moment){ device->now_ns }, NULL);
	died = growth_of(set, MEANS_CONNECTION_DIED);
	failed = growth_of(set, MEANS_FAILED_REQUEST);
	if (died || failed || growth_of(set, MEANS_TIMEOUT))
		counter->port->alert_ns = device->now_ns + ALERT_NS;
	return died > failed ? died : failed;
}

static bool is_suspect(const struct kept_counter *counter, const struct seen_qp *seen)
{
	return seen && seen->counter == counter && seen->error_ns > counter->failures.quiet_ns;
}

static void publish(struct followed *device, struct kept_counter *counter, struct qp *qp)
{
	struct kept_entry *entry = counter->parent ? &counter->parent->entry : &counter->entry;
	struct peer *peer;
	struct stat_error ignored;

	if (entry->failed.count == FAILED_MAX ||
	    vec_any(old, &entry->failed, old->lqpn == qp->lqpn))
		return;
	peer = peers_read(device->host, &counter->port->link, &(qp_list){ qp, 1, 1 }, &ignored);
	vec_push(&entry->failed, (struct failed_qp){ .lqpn = qp->lqpn, .peer = *peer });
	free(peer);
	device->credit--;
	device->is_dirty = true;
}

/*
 * A program that closes a QP may put it in the error state too. So if more QPs are there than
 * connections have died, nothing tells which are which, and none is named.
 */
static void scan(struct followed *device, struct kept_counter *counter, const id_list *lqpns)
{
	struct failure_search *search = &counter->failures;
	uint64_t suspects = 0;

	seen_ask(device, lqpns);
	vec_for_each(lqpn, lqpns)
		suspects += is_suspect(counter, seen_find(device, *lqpn));
	vec_for_each(lqpn, lqpns) {
		struct seen_qp *seen = seen_find(device, *lqpn);

		if (!is_suspect(counter, seen))
			continue;
		if (suspects <= search->deaths)
			publish(device, counter, &seen->qp);
		seen->error_ns = 0;
	}
	search->deaths -= suspects < search->deaths ? suspects : search->deaths;
	search->scans = search->deaths ? search->scans - 1 : 0;
	search->scan_due_ns = device->now_ns + (int64_t)(lqpns->count * SCAN_SHARE * NS_PER_S /
							 device->setup->budget);
}

void failures_update(struct followed *device, struct kept_counter *counter,
		     const struct qp_counter *listed)
{
	struct failure_search *search = &counter->failures;
	const uint64_t deaths = read_deaths(device, counter, &listed->values);

	search->deaths += deaths;
	if (deaths)
		search->scans = SCANS;
	if (search->scans && device->now_ns >= search->scan_due_ns)
		scan(device, counter, &listed->lqpns);
	if (!search->scans) {
		search->deaths = 0;
		search->quiet_ns = device->now_ns;
	}
}
