// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/device_reader.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "kernel/pcie.h"
#include "kernel/ports.h"
#include "kernel/qps.h"
#include "model/throughput.h"

/* The QPs are listed again when their number changes. These catch what that misses. */
#define LIST_MAX_AGE_NS (60 * NS_PER_S)	   /* a process replaced as many QPs as it destroyed */
#define PORTLESS_MAX_AGE_NS (2 * NS_PER_S) /* a QP in RESET got its port */

/* A part that takes this long then rests as long again, so that the device's others get a turn. */
#define SLOW_PART_NS (250 * NS_PER_MS)
#define LATE_PART_NS NS_PER_S

#define NETLINK_PARTS (PART_BIT(PART_STATE) | PART_BIT(PART_QPS) | PART_BIT(PART_COUNTERS))
#define TOTAL_PARTS ((PARTS_OF_LINK & ~PART_BIT(PART_STATE)) | PART_BIT(PART_SPEED))

static void mark_late(struct part *part, const struct link *link)
{
	struct stat_error err;

	error_set(&err, ETIMEDOUT, LINK_FMT " is too slow to answer", LINK_ARG(link));
	error_hint(&err, "its firmware may be stuck; the kernel log (dmesg) may say why");
	part_set(part, PART_LATE, &err);
}

static void mark_unread(struct part *part, const struct link *link, enum netns_state netns)
{
	struct stat_error err;

	if (netns == NETNS_KNOWN) {
		mark_late(part, link);
	} else if (netns == NETNS_SOUGHT) {
		part->state = PART_DEFERRED;
	} else {
		error_set(&err, EXDEV,
			  LINK_FMT " exists, but no network namespace that can be entered has it",
			  LINK_ARG(link));
		error_hint(&err,
			   "an open socket or a mount may be keeping a dead pod's namespace alive");
		part_set(part, PART_FAILED, &err);
	}
}

static void make_room(struct reading *reading, size_t links)
{
	if (!reading->links.at)
		reading->links.at = xcalloc(links, sizeof(*reading->links.at));
	reading->links.count = reading->links.room = links;
}

/* Takes over the part. It replaces one that was never collected, unless it has less to tell. */
static void hand_over(struct device_reader *device, size_t link, enum part_id id, struct part *part)
{
	const bool is_missing = part->error && part->error->cause == ENODEV;
	struct part *ready;

	device->was_cut_short |= is_missing && device->plan.may_move;
	pthread_mutex_lock(&device->lock);
	if (device->was_cut_short) {
		device->is_lost = true;
		pthread_mutex_unlock(&device->lock);
		part_free(part);
		return;
	}
	make_room(&device->ready, device->links.count);
	device->removed |= is_missing;
	if (id == PART_PCIE && part->values.schema && !device->removed) {
		values_reset(&device->pcie_errors, part->values.schema, VALUE_KNOWN);
		memcpy(device->pcie_errors.value, part->values.value,
		       values_count(&part->values) * sizeof(*part->values.value));
		device->pcie_link = link;
	}
	ready = &device->ready.links.at[link].part[id];
	if (part->counters_unchanged && ready->ended_ns) {
		part->counters_unchanged = ready->counters_unchanged;
		part->counters = ready->counters;
		ready->counters = (counter_list){ 0 };
	}
	if (ready->state && !part->ended_ns &&
	    (part->state == PART_DEFERRED || part->state == PART_LATE)) {
		part_free(part);
	} else {
		if (ready->state)
			part_free(ready);
		*ready = *part;
	}
	pthread_mutex_unlock(&device->lock);
}

/* If the part is not to be read now, says why in it. */
static bool is_put_off(const struct read_context *context, const struct link_reader *reader,
		       enum part_id id, struct part *part)
{
	const struct part_history *history = &reader->history[id];
	const int64_t rested_ns = part->began_ns - history->read_ns;
	const bool is_recent = rested_ns < part_table[id].period_ns;

	if (context->forced || (PARTS_OF_CAUSES & PART_BIT(id)))
		return false;
	if (history->retry.due_ns > part->began_ns ||
	    (is_recent && history->state == PART_UNSUPPORTED))
		part_set(part, history->state, history->error);
	else if (history->took_ns > LATE_PART_NS && rested_ns < history->took_ns &&
		 part_is_due(context, reader, id))
		mark_late(part, &reader->link);
	else if ((history->took_ns > SLOW_PART_NS && rested_ns < history->took_ns) ||
		 (id != PART_PORT && !part_is_due(context, reader, id)) ||
		 (is_recent && history->state == PART_READ))
		part->state = PART_DEFERRED;
	return part->state != PART_SKIPPED;
}

static void read_part(const struct read_context *context, struct link_reader *reader,
		      enum part_id id, struct part *part)
{
	static read_function *const functions[PART_COUNT] = {
		[PART_STATE] = read_state,	 [PART_SPEED] = read_speed,
		[PART_IDENTITY] = read_identity, [PART_SETTINGS] = read_settings,
		[PART_PORT] = read_port,	 [PART_COUNTERS] = read_counters,
		[PART_DRIVER] = read_driver,	 [PART_NETDEV] = read_netdev,
		[PART_DEVICE] = read_device,	 [PART_PCIE] = read_pcie,
	};
	struct part_history *history = &reader->history[id];
	const int64_t began_ns = part->began_ns;
	struct stat_error err;
	const enum part_state state = functions[id] ? functions[id](context, reader, part, &err)
						    : read_causes(context, reader, id, part, &err);
	const int64_t ended_ns = monotonic_ns();

	if (state == PART_READ && !part->ended_ns)
		part->ended_ns = ended_ns;
	if (!part->ended_ns)
		part_free(part);
	part_set(part, state, state == PART_FAILED ? &err : NULL);
	if (state == PART_LATE)
		mark_late(part, &reader->link);
	history->took_ns = ended_ns - began_ns;
	if (state != PART_DEFERRED || id != PART_PORT)
		history->read_ns = ended_ns;
	history->state = state;
	free(history->error);
	history->error = part->error ? xmemdup(part->error, sizeof(err)) : NULL;
	if (part->ended_ns || state == PART_DEFERRED || state == PART_LATE)
		history->retry = (struct retry){ 0 };
	else
		retry_later(&history->retry, ended_ns);
}

static void add_peers(const struct read_context *context, struct device_reader *device, size_t link,
		      enum part_id id, struct part *part)
{
	struct link_reader *reader = &device->links.at[link];
	const struct peer_turn turn = { context->host, &reader->link, &reader->budget,
					device->plan.effort != EFFORT_DUE };

	if (device->plan.demand.with_peers && (id == PART_QPS || id == PART_COUNTERS) &&
	    part->ended_ns)
		peer_cache_fill(&reader->peers, &turn, id, part);
}

static int list_qps(const struct read_context *context, struct device_reader *device,
		    struct stat_error *err)
{
	const struct link *link = &device->links.at[0].link;
	struct host *host = context->host;
	const int ret = qps_update(host, link, &device->qps, err);
	qp_list qps = { 0 };

	vec_copy(&qps, &device->qps);
	qps_hide_anchors(link, &qps);
	device->has_portless = false;
	vec_for_each(reader, &device->links) {
		qp_table_free(&reader->qps);
		reader->before_rts.count = 0;
		reader->qps_stale = ret;
		reader->qps_are_fresh = !ret;
		if (!ret && device->plan.demand.with_peers)
			peer_cache_set_list(&reader->peers, &reader->link, &qps);
		for (size_t i = 0; !ret && i < qps.count; i++) {
			device->has_portless |= !qps.at[i].port;
			if (qps.at[i].port == reader->link.port) {
				const struct thread thread =
					thread_of(&host->procs, &qps.at[i].creator);

				qp_table_add(&reader->qps, qps.at[i].lqpn, qps.at[i].type, &thread);
				if (is_before_rts(&qps.at[i]))
					vec_push(&reader->before_rts, qps.at[i].lqpn);
			}
		}
	}
	device->qps_due_ns = device->qps_listed_ns +
			     (int64_t)((qps.count + 1) * NS_PER_S / context->options->budget);
	vec_free(&qps);
	return ret;
}

/* The kernel lists a device's QPs at a command each, so that has a budget of its own. */
static void read_qps(const struct read_context *context, struct device_reader *device)
{
	struct part_history *history = &device->links.at[0].history[PART_QPS];
	const int64_t now_ns = monotonic_ns();
	struct host *host = context->host;
	struct stat_error err;
	uint64_t total = 0;
	bool stale;

	qps_total(host, &device->links.at[0].link, &total);
	stale = !device->qps_listed_ns || total != device->qps_total ||
		now_ns - device->qps_listed_ns >=
			(device->has_portless ? PORTLESS_MAX_AGE_NS : LIST_MAX_AGE_NS);
	vec_for_each(reader, &device->links) {
		reader->qps_stale |= drop_exited_owners(&host->procs, &reader->qps);
		stale |= reader->qps_stale;
	}
	if (stale && (context->forced ||
		      (now_ns >= device->qps_due_ns && now_ns >= history->retry.due_ns))) {
		device->qps_listed_ns = now_ns;
		device->qps_total = total;
		free(history->error);
		history->error =
			list_qps(context, device, &err) ? xmemdup(&err, sizeof(err)) : NULL;
		if (history->error)
			retry_later(&history->retry, now_ns);
		else
			history->retry = (struct retry){ 0 };
		stale = false;
	}
	for (size_t i = 0; i < device->links.count; i++) {
		struct part part = { 0 };

		if (history->error)
			part_set(&part, PART_FAILED, history->error);
		else
			part = (struct part){ .state = stale ? PART_DEFERRED : PART_READ,
					      .began_ns = now_ns,
					      .ended_ns = monotonic_ns(),
					      .qps = qp_table_copy(&device->links.at[i].qps) };
		add_peers(context, device, i, PART_QPS, &part);
		hand_over(device, i, PART_QPS, &part);
	}
}

/* The link that carries what belongs to the whole device. */
static size_t main_link(const struct device_reader *device)
{
	for (size_t i = 0; i < device->links.count; i++)
		if (!link_is_representor(&device->traits, &device->links.at[i].link))
			return i;
	return 0;
}

/* A pod gets or gives back a netdev apart from its RDMA device, and renames it. */
static bool netdev_has_moved(const struct read_context *context, const struct link_reader *reader)
{
	struct port_state now;

	return reader->state_is_fresh && (port_state_ask(context->host, &reader->link, &now) ||
					  strcmp(now.netdev, reader->state.netdev) != 0);
}

/* Whether the demand's interval between totals lets this part wait. */
static bool is_between_totals(const struct read_plan *plan, const struct link_reader *reader,
			      enum part_id id)
{
	const struct part_history *history = &reader->history[id];

	/* Two readings cannot tell whether bnxt_re's values are stale, and more cost it little. */
	return (TOTAL_PARTS & PART_BIT(id)) && history->state == PART_READ &&
	       !(id == PART_DRIVER && reader->bnxt.traffic_ns) &&
	       history->read_ns > plan->totals_due_ns && history->read_ns > reader->changed_ns;
}

static void read_links(const struct read_context *context, struct device_reader *device,
		       enum part_id id)
{
	const size_t owner = main_link(device);

	for (size_t i = 0; i < device->links.count && !device->was_cut_short; i++) {
		struct link_reader *reader = &device->links.at[i];
		const int64_t began_ns = monotonic_ns();
		struct part part = { .began_ns = began_ns };

		if (device->plan.effort == EFFORT_QUICK &&
		    reader->history[id].took_ns > device->plan.quick_ns)
			continue;
		if ((i != owner && part_table[id].of_device) ||
		    !link_has_part(&context->traits, &reader->link, id))
			part = (struct part){ .state = PART_UNSUPPORTED };
		else if (is_between_totals(&device->plan, reader, id))
			part = (struct part){ .state = PART_DEFERRED };
		else if (!is_put_off(context, reader, id, &part))
			read_part(context, reader, id, &part);
		if (device->plan.may_move && id == PART_NETDEV && part.state == PART_FAILED &&
		    reader->history[id].read_ns >= began_ns && netdev_has_moved(context, reader)) {
			/* As a moment later, the link has no such netdev. */
			reader->history[id].retry = (struct retry){ 0 };
			part_set(&part, PART_UNSUPPORTED, NULL);
		}
		add_peers(context, device, i, id, &part);
		hand_over(device, i, id, &part);
	}
}

static void close_kept(struct read_options *options, int fd)
{
	if (fd >= 0) {
		close(fd);
		options->spare_fds++;
	}
}

/* After a move, nothing that failed or was looked up in the old namespace holds any longer. */
static void start_afresh(struct device_reader *device)
{
	vec_for_each(reader, &device->links) {
		for (size_t i = 0; reader->files && i < reader->file_names->count; i++)
			reader->files[i] = (struct port_file){ 0 };
		for (enum part_id id = 0; id < PART_COUNT; id++) {
			free(reader->history[id].error);
			reader->history[id] =
				(struct part_history){ .read_ns = reader->history[id].read_ns };
		}
		reader->qps_stale = true;
	}
	device->qps_due_ns = 0;
	device->was_cut_short = false;
}

/* Only its open folder tells a device that moved from one that was removed, so that is kept. */
static int open_folder(struct device_reader *device, struct host *host)
{
	const struct link *link = &device->links.at[0].link;
	const bool has_moved = link->netns.id && device->sysfs >= 0 &&
			       sysfs_device_place(device->sysfs, link->name) != DEVICE_HERE;
	int folder;

	if (has_moved || device->was_cut_short)
		start_afresh(device);
	if (!has_moved && (device->sysfs >= 0 || !(device->plan.may_move ||
						   (device->plan.demand.parts & ~NETLINK_PARTS) ||
						   device->options->globs.count)))
		return device->sysfs;
	folder = sysfs_open(host, link);
	if (folder < 0)
		return folder;
	if (--device->options->spare_fds < 0 && !device->plan.may_move && !has_moved) {
		device->options->spare_fds++;
		return folder;
	}
	pthread_mutex_lock(&device->lock);
	close_kept(device->options, device->sysfs);
	device->sysfs = folder;
	pthread_mutex_unlock(&device->lock);
	return folder;
}

static void run(struct job *job, struct host *host)
{
	struct device_reader *device = (struct device_reader *)job;
	struct read_context context = { host, &device->plan, device->options,
					.forced = device->plan.effort >= EFFORT_ALL };
	const int64_t began_ns = monotonic_ns();

	link_route(host, &device->links.at[0].link);
	context.sysfs = open_folder(device, host);
	sysfs_enter(&device->links.at[0].link, context.sysfs);
	if (context.sysfs >= 0 && !device->has_traits) {
		device->traits = device_traits_read(host, context.sysfs, &device->links.at[0].link);
		device->has_traits = true;
	}
	context.traits = device->traits;
	vec_for_each(reader, &device->links) {
		const bool driver_has_throughput =
			schema_roles(reader->driver.schema, ROLES_STANDING);

		budget_earn(&reader->budget,
			    driver_has_throughput ? PART_DRIVER : BUCKET_THROUGHPUT, began_ns);
		reader->state_is_fresh = reader->netdevs_are_fresh = reader->qps_are_fresh = false;
		peer_cache_set_list(&reader->peers, &reader->link, &(qp_list){ 0 });
	}
	/* Firmware that hangs stops the job, and then its health and the kernel's log say why. */
	if (device->plan.demand.parts & PART_BIT(PART_HEALTH))
		read_links(&context, device, PART_HEALTH);
	for (enum part_id id = 0; id < PART_COUNT && !device->was_cut_short; id++) {
		if (device->plan.demand.parts & PART_BIT(id) & PART_BIT(PART_QPS))
			read_qps(&context, device);
		else if (device->plan.demand.parts & PART_BIT(id) & ~PART_BIT(PART_HEALTH))
			read_links(&context, device, id);
	}
	sysfs_leave();
	if (context.sysfs >= 0 && context.sysfs != device->sysfs)
		close(context.sysfs);
	nl_leave(&host->nl);
	procs_forget(&host->procs);
	device->took_ns = monotonic_ns() - began_ns;
}

static void device_reader_free(struct job *job)
{
	struct device_reader *device = (struct device_reader *)job;

	vec_for_each(reader, &device->links) {
		for (enum part_id id = 0; id < PART_COUNT; id++) {
			free(reader->history[id].error);
			slow_call_drop(reader->calls[id]);
		}
		free(reader->files);
		values_free(&reader->driver);
		vec_free(&reader->empty);
		qp_table_free(&reader->members);
		vec_free(&reader->holdings);
		vec_free(&reader->sums);
		vec_free(&reader->before_rts);
		peer_cache_free(&reader->peers);
		qp_table_free(&reader->qps);
	}
	close_kept(device->options, device->sysfs);
	vec_free(&device->links);
	vec_free(&device->qps);
	values_free(&device->pcie_errors);
	reading_free(&device->ready);
	free(device);
}

struct device_reader *device_reader_new(struct read_options *options, const struct link *links,
					size_t count)
{
	struct device_reader *device = xcalloc(1, sizeof(*device));

	*device = (struct device_reader){ .job = { run, device_reader_free },
					  .options = options,
					  .links = { xcalloc(count, sizeof(struct link_reader)),
						     count, count },
					  .sysfs = -1,
					  .lock = PTHREAD_MUTEX_INITIALIZER };
	for (size_t i = 0; i < count; i++) {
		device->links.at[i].link = links[i];
		device->links.at[i].budget.rate = options->budget;
	}
	return device;
}

void device_reader_prepare(struct device_reader *reader, const struct link *links,
			   const struct read_plan *plan)
{
	for (size_t i = 0; i < reader->links.count; i++)
		reader->links.at[i].link = links[i];
	reader->plan = *plan;
}

bool device_reader_take_loss(struct device_reader *reader)
{
	const bool is_lost = reader->is_lost;

	reader->is_lost = false;
	return is_lost;
}

enum device_place device_reader_place(struct device_reader *reader, const struct link *link)
{
	enum device_place place;

	pthread_mutex_lock(&reader->lock);
	place = sysfs_device_place(reader->sysfs, link->name);
	pthread_mutex_unlock(&reader->lock);
	return place;
}

bool device_reader_collect(struct device_reader *reader, const struct link *links,
			   unsigned int parts, enum netns_state netns, struct reading *reading)
{
	const size_t count = reader->links.count;
	bool removed;

	pthread_mutex_lock(&reader->lock);
	*reading = reader->ready;
	reader->ready = (struct reading){ 0 };
	removed = reader->removed;
	if (reader->is_lost && netns == NETNS_KNOWN)
		netns = NETNS_SOUGHT;
	pthread_mutex_unlock(&reader->lock);
	if (removed) {
		reading_free(reading);
		return false;
	}
	make_room(reading, count);
	for (size_t i = 0; i < count; i++) {
		reading->links.at[i].link = links[i];
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if ((parts & PART_BIT(id)) && !reading->links.at[i].part[id].state)
				mark_unread(&reading->links.at[i].part[id], &links[i], netns);
	}
	return true;
}

bool device_reader_last_errors(struct device_reader *reader, const struct link *links,
			       struct reading *reading)
{
	const struct values *last = &reader->pcie_errors;
	struct part part = { .state = PART_READ, .began_ns = monotonic_ns() };
	bool grew = false;
	size_t link;

	pthread_mutex_lock(&reader->lock);
	link = reader->pcie_link;
	if (last->schema)
		pcie_read(reader->sysfs, &part.hops, &part.values);
	/* A function that has left the bus takes its counts along, which is no reset. */
	for (size_t i = 0; i < values_count(&part.values); i++) {
		grew |= part.values.value[i] > last->value[i];
		part.values.value[i] = MAX(part.values.value[i], last->value[i]);
	}
	pthread_mutex_unlock(&reader->lock);
	if (!grew) {
		part_free(&part);
		return false;
	}
	part.ended_ns = monotonic_ns();
	*reading = (struct reading){ 0 };
	for (size_t i = 0; i < reader->links.count; i++) {
		vec_push(&reading->links, (struct link_reading){ .link = links[i] });
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if (reader->plan.demand.parts & PART_BIT(id))
				reading->links.at[i].part[id].state = PART_DEFERRED;
	}
	reading->links.at[link].part[PART_PCIE] = part;
	return true;
}
