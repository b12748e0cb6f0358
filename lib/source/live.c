// SPDX-License-Identifier: GPL-2.0-or-later
/* The live source's clock: when a tick begins, and for how long it waits. */
#include "source/live.h"

#include <bsd/string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/stop.h"
#include "source/selection.h"

/* Listing takes a system call for each device, so fast ticks share one list. */
#define LISTING_NS (200 * NS_PER_MS)
#define PATIENCE_MIN_NS (250 * NS_PER_MS)
/* A first tick that took longer has readings that are too old for a fresh start. */
#define FRESH_NS (50 * NS_PER_MS)
#define BUSY_POLL_NS (10 * NS_PER_MS)
/* Descriptors left for everything but the devices' folders. */
#define RESERVED_FDS 256

struct live {
	struct source source;
	struct selection selection;
	int64_t listed_ns;

	uint64_t ticks;
	int64_t start_ns;  /* when the first tick was over */
	int64_t grid_ns;   /* when the last one was due */
	int64_t totals_ns; /* when the last one that reads the totals was due */

	/* The tick under way. */
	bool under_way, is_last, ended;
	int64_t time_ns, wall_ns;
	struct read_plan plan;
};

static bool is_patient(const struct live *live)
{
	return live->source.demand.patience_ns && (!live->ticks || live->is_last);
}

/* For how long a tick waits for a device while others have answered. */
static int64_t patience_of(const struct live *live)
{
	const struct demand *demand = &live->source.demand;

	if (is_patient(live) || (demand->patience_ns && !demand->interval_ns))
		return demand->patience_ns;
	if (!demand->interval_ns)
		return LIVE_PATIENCE_NS;
	return MIN(MAX(demand->interval_ns / 2, PATIENCE_MIN_NS), LIVE_PATIENCE_NS);
}

/*
 * Starts the jobs that this tick still needs. It does not wait for a device that was too slow the
 * last time, or is still busy, unless it is a patient tick or there is no other.
 */
static void start_jobs(struct live *live)
{
	const bool patient = is_patient(live);
	bool any_quick = false;

	vec_for_each(device, &live->selection.devices) {
		if (device->unread && workers_have(live->selection.workers, &device->reader->job)) {
			device->unread = patient;
			workers_await(live->selection.workers, &device->reader->job, patient);
		} else if (device->unread) {
			any_quick |= device->reader->took_ns <= patience_of(live);
		}
	}
	vec_for_each(device, &live->selection.devices) {
		struct device_reader *reader = device->reader;
		bool awaited;

		if (!device->unread || workers_have(live->selection.workers, &reader->job))
			continue;
		awaited = patient || !any_quick || reader->took_ns <= patience_of(live);
		live->plan.may_move = live->selection.may_move;
		device_reader_prepare(reader, device->links.at, &live->plan);
		workers_add(live->selection.workers, &reader->job, awaited);
		device->unread = false;
	}
}

static int64_t next_due_ns(const struct live *live, bool *is_last)
{
	const struct demand *demand = &live->source.demand;
	const int64_t due_ns =
		demand->interval_ns ? live->grid_ns + demand->interval_ns : INT64_MAX;
	const int64_t end_ns =
		demand->duration_ns ? live->start_ns + demand->duration_ns : INT64_MAX;

	*is_last = demand->last ||
		   (live->ticks && demand->duration_ns && end_ns <= due_ns && !demand->now);
	if (!live->ticks || demand->now || demand->last)
		return 0;
	return end_ns < due_ns ? end_ns : due_ns;
}

static void list_devices(struct live *live)
{
	selection_update(&live->selection);
	live->listed_ns = monotonic_ns();
}

/* A tick shortly before the last one leaves the totals to that. */
static bool totals_are_due(const struct live *live)
{
	const struct demand *demand = &live->source.demand;

	if (!demand->totals_interval_ns || !live->ticks || live->is_last)
		return true;
	return live->grid_ns - live->totals_ns >= demand->totals_interval_ns &&
	       (!demand->duration_ns || live->start_ns + demand->duration_ns - live->grid_ns >
						demand->totals_interval_ns / 5);
}

static void begin_tick(struct live *live, int64_t due_ns, int64_t now_ns)
{
	struct demand *demand = &live->source.demand;

	live->under_way = true;
	live->time_ns = now_ns;
	live->wall_ns = realtime_ns();
	live->plan.demand = *demand;
	live->plan.demand.parts &= PART_BIT(PART_COUNT) - 1;
	live->plan.patience_ns = patience_of(live);
	live->plan.effort = live->is_last      ? EFFORT_ALL
			    : is_patient(live) ? EFFORT_FIRST
					       : EFFORT_DUE;
	/* Ticks keep to a grid. One that is far behind, as after a pause, starts a new grid. */
	live->grid_ns = now_ns - due_ns < demand->interval_ns / 2 ? due_ns : now_ns;
	if (totals_are_due(live)) {
		live->totals_ns = live->grid_ns;
		live->plan.totals_due_ns = now_ns;
	}
	if (!live->ticks || demand->now || live->is_last || now_ns - live->listed_ns >= LISTING_NS)
		list_devices(live);
	demand->now = demand->last = false;
	vec_for_each(device, &live->selection.devices)
		device->unread = device->reader && !device->lost_ns;
}

static int reading_compare(const void *a, const void *b)
{
	return COMPARE(((const struct reading *)a)->links.at[0].link.dev,
		       ((const struct reading *)b)->links.at[0].link.dev);
}

/* A device that has come back under its old name, as after a reset, waits for the next tick. */
static void add_last_readings(struct selection *selection, struct tick *tick)
{
	vec_for_each(last, &selection->last_readings) {
		vec_drop(reading, &tick->readings,
			 strcmp(reading->links.at[0].link.name, last->links.at[0].link.name) == 0,
			 reading_free(reading));
		vec_insert(&tick->readings, reading_compare, *last);
	}
	vec_free(&selection->last_readings);
}

static void end_tick(struct live *live, struct tick *tick)
{
	const int64_t interval_ns = live->source.demand.interval_ns;
	size_t kept = 0;

	*tick = (struct tick){ .origin = live->selection.origin,
			       .time_ns = live->time_ns,
			       .wall_ns = live->wall_ns,
			       .list_error = live->selection.list_error };
	selection_problems(&live->selection, !live->ticks || live->is_last, &tick->unmatched);
	vec_for_each(device, &live->selection.devices) {
		struct reading reading = { .renamed_away = !device->reader,
					   .moved_away = device->moved_away };

		if (device->reader)
			workers_await(live->selection.workers, &device->reader->job, false);
		for (size_t i = 0; !device->reader && i < device->links.count; i++)
			vec_push(&reading.links,
				 (struct link_reading){ .link = device->links.at[i] });
		if (device->reader &&
		    device_reader_collect(device->reader, device->links.at, live->plan.demand.parts,
					  selection_netns_state(device), &reading)) {
			live->selection.devices.at[kept++] = *device;
		} else {
			selection_add_last_reading(&live->selection, device);
			selection_drop(&live->selection, device);
		}
		if (reading.links.count)
			vec_push(&tick->readings, reading);
	}
	live->selection.devices.count = kept;
	add_last_readings(&live->selection, tick);
	live->under_way = false;
	live->ended = live->is_last;
	/* The ticks that fell due meanwhile are dropped, not caught up. */
	if (interval_ns)
		live->grid_ns = tick_next(live->grid_ns, interval_ns, monotonic_ns()) - interval_ns;
	if (!live->ticks++)
		live->start_ns = live->totals_ns = monotonic_ns();
}

static bool any_answered(const struct live *live)
{
	return vec_any(device, &live->selection.devices,
		       device->reader &&
			       !workers_have(live->selection.workers, &device->reader->job));
}

/* Only a tick that no other soon makes up for waits for a device to arrive in its namespace. */
static bool seeks(struct live *live)
{
	return (!live->ticks || live->is_last || !live->source.demand.interval_ns) &&
	       selection_seeks(&live->selection);
}

/* Starts what the tick still needs. Returns whether it must wait, and fills in for what. */
static bool must_wait(struct live *live, struct source_wait *wait)
{
	int64_t deadline_ns = live->time_ns + patience_of(live);
	bool awaited, unread;

	if (monotonic_ns() - live->listed_ns >= SEARCH_NS && seeks(live))
		list_devices(live);
	/* An open socket keeps ib_core from being unloaded. */
	nl_close(&live->selection.host.nl);
	start_jobs(live);
	awaited = workers_tend(live->selection.workers, wait);
	unread = vec_any(device, &live->selection.devices, device->unread);
	/* The workers signal only when all are done, and a busy device may be free sooner. */
	if (unread)
		wait->deadline_ns = MIN(wait->deadline_ns, monotonic_ns() + BUSY_POLL_NS);
	if (seeks(live))
		wait->deadline_ns = MIN(wait->deadline_ns, live->listed_ns + SEARCH_NS);
	else if (!awaited && !unread)
		return false;
	/* A tick that has nothing to tell may as well wait longer. */
	if (monotonic_ns() >= deadline_ns && !live->source.demand.patience_ns &&
	    !any_answered(live))
		deadline_ns = live->time_ns + LIVE_PATIENCE_NS;
	wait->deadline_ns = MIN(wait->deadline_ns, deadline_ns);
	return monotonic_ns() < deadline_ns;
}

static bool begin_refresh(struct live *live)
{
	const int64_t now_ns = monotonic_ns();

	if (live->ticks || !live->source.demand.fresh_start || live->plan.effort == EFFORT_QUICK ||
	    now_ns - live->time_ns < FRESH_NS)
		return false;
	live->plan.effort = EFFORT_QUICK;
	live->plan.totals_due_ns = now_ns;
	live->plan.quick_ns = (now_ns - live->time_ns) / 4;
	live->time_ns = live->grid_ns = now_ns;
	live->wall_ns = realtime_ns();
	vec_for_each(device, &live->selection.devices) {
		if (!device->reader || device->lost_ns)
			continue;
		device->unread = !workers_have(live->selection.workers, &device->reader->job);
		workers_await(live->selection.workers, &device->reader->job, false);
	}
	return true;
}

static enum source_event live_step(struct source *source, struct tick *tick,
				   struct source_wait *wait)
{
	struct live *live = (struct live *)source;

	if (live->ended)
		return SOURCE_END;
	/* The last tick takes the place of one under way, and gets whatever that has read. */
	if (!live->under_way || (source->demand.last && !live->is_last)) {
		const int64_t due_ns = next_due_ns(live, &live->is_last), now_ns = monotonic_ns();

		if (now_ns < due_ns) {
			/* Jobs that no tick waits for may still be in the queue. */
			workers_tend(live->selection.workers, wait);
			wait->deadline_ns = due_ns < wait->deadline_ns ? due_ns : wait->deadline_ns;
			return SOURCE_WAITING;
		}
		begin_tick(live, due_ns, now_ns);
	}
	do {
		if (must_wait(live, wait))
			return SOURCE_WAITING;
	} while (begin_refresh(live));
	end_tick(live, tick);
	return SOURCE_TICK;
}

static void live_close(struct source *source)
{
	struct live *live = (struct live *)source;

	vec_for_each(device, &live->selection.devices)
		selection_drop(&live->selection, device);
	workers_close(live->selection.workers);
	vec_for_each(reading, &live->selection.last_readings)
		reading_free(reading);
	vec_free(&live->selection.last_readings);
	vec_free(&live->selection.devices);
	vec_free(&live->selection.unmatched);
	host_close(&live->selection.host);
	free(live);
}

/* A worker that waits for a device can outlive the source, and so whatever the caller lent it. */
static struct read_options *options_copy(const struct live_options *from)
{
	struct read_options *options = xcalloc(1, sizeof(*options));
	struct rlimit limit;

	for (size_t i = 0; from->globs && i < from->globs->count; i++)
		vec_push(&options->globs, xstrdup(from->globs->at[i]));
	if (from->filter) {
		vec_copy(&options->cntns, &from->filter->cntn);
		vec_copy(&options->lqpns, &from->filter->lqpn);
		options->facts = qp_filter_facts(from->filter);
	}
	options->budget = from->budget ? from->budget : LIVE_BUDGET;
	options->max_age_ns = from->max_age_ns;
	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur > RESERVED_FDS)
		options->spare_fds = (int64_t)MIN(limit.rlim_cur, INT32_MAX) - RESERVED_FDS;
	return options;
}

static void options_free(void *context)
{
	struct read_options *options = context;

	words_free(&options->globs);
	vec_free(&options->cntns);
	vec_free(&options->lqpns);
	free(options);
}

struct source *live_open(const struct live_options *options, struct demand demand)
{
	struct live *live = xcalloc(1, sizeof(*live));
	struct origin *origin = &live->selection.origin;
	struct utsname system;

	live->source = (struct source){ live_step, live_close, demand };
	live->selection.selector = options->selector;
	live->selection.options = options_copy(options);
	live->selection.workers = workers_open(options_free, live->selection.options);
	origin_read(origin);
	if (!uname(&system))
		strlcpy(origin->kernel, system.release, sizeof(origin->kernel));
	return &live->source;
}
