// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The follower against a model of one device. A reader takes the model's counters through the
 * published bytes into a sample, whose accounts are then compared with what really happened.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "bind/binding.h"
#include "bind/change_lock.h"
#include "bind/leftovers.h"
#include "follow/follow.h"
#include "follow/owners.h"
#include "follow/requests.h"
#include "kernel/kept.h"
#include "kernel/members.h"
#include "kernel/peers.h"
#include "sample/sample.h"
#include "unit.h"

#define EVENT "out_of_buffer"
#define FOLLOWER_TID 7
#define FIRST_PID 100
#define PIDS_MAX 512
#define JOBS 4
#define FIRST_QPN 178
#define FIRST_CNTN 4
#define CNTN_END 256
#define SEEDS 60
#define LINGER_NS (3 * NS_PER_S)

/* How the firmware numbers its QPs. */
enum numbering {
	COUNTS_UP,
	LOWEST_FREE,
	SCATTERS,
	NUMBERINGS
};

struct model_qp {
	struct qp qp;
	uint32_t cntn; /* 0 for none */
};

struct model_counter {
	size_t qps;
	uint64_t value, deaths, flushes;
	bool is_foreign, is_kernels;
};

struct process {
	bool is_alive;
	uint32_t job;
	uint64_t counted; /* its events while their QP was on a follower's counter */
};

struct world {
	uint64_t seed;
	enum numbering numbering;
	struct follow_setup setup;
	struct link link;
	int64_t now_ns;
	uint32_t last_qpn, pids;
	VEC(struct model_qp) qps; /* sorted */
	struct model_counter counters[CNTN_END];
	struct process processes[PIDS_MAX];
	bool is_auto, is_locked, has_lock, is_killed;
	bool is_unfixed; /* the kernel can crash if another program's QP is unbound */
	uint64_t mrs, commands, lists, warnings;
	uint64_t walked; /* QPs that the kernel has had to pass over */
	struct stat_error warning;

	struct followed *follower;
	follow_states states, orphans;
	struct sample sample;
	/* If set, the reader also looks in between any two of the follower's changes. */
	bool is_nosy;
};

#define check(world, condition)                                                        \
	do {                                                                           \
		if (!(condition))                                                      \
			fail_msg("seed %" PRIu64 " at %" PRId64 " ms: %s", first_seed, \
				 (world)->now_ns / NS_PER_MS, #condition);             \
	} while (0)

static uint64_t first_seed;

static uint64_t below(struct world *world, uint64_t end)
{
	return draw(&world->seed) % end;
}

static struct model_qp *qp_find(const struct world *world, uint32_t lqpn)
{
	return vec_find(&world->qps, &lqpn, id_compare);
}

static struct process *process_of(struct world *world, uint32_t pid)
{
	return &world->processes[pid - FIRST_PID];
}

static uint32_t qp_create(struct world *world, uint32_t tid, uint8_t state)
{
	uint32_t lqpn = world->numbering == COUNTS_UP ? world->last_qpn + 1
			: world->numbering == LOWEST_FREE
				? FIRST_QPN
				: FIRST_QPN + (uint32_t)below(world, 1 << 20);

	while (qp_find(world, lqpn))
		lqpn++;
	world->last_qpn = lqpn;
	vec_push(&world->qps, (struct model_qp){ { .lqpn = lqpn,
						   .port = 1,
						   .pdn = tid,
						   .type = 2,
						   .state = state,
						   .creator.tid = tid } });
	if (world->numbering != COUNTS_UP)
		vec_sort(&world->qps, id_compare);
	return lqpn;
}

static void leave_counter(struct world *world, struct model_qp *qp)
{
	if (qp->cntn && !--world->counters[qp->cntn].qps)
		world->counters[qp->cntn] = (struct model_counter){ 0 };
	qp->cntn = 0;
}

static void qp_destroy(struct world *world, struct model_qp *qp)
{
	leave_counter(world, qp);
	memmove(qp, qp + 1, (size_t)(world->qps.at + --world->qps.count - qp) * sizeof(*qp));
}

static void destroy_qps_of(struct world *world, uint32_t tid)
{
	for (size_t i = world->qps.count; i--;)
		if (world->qps.at[i].qp.creator.tid == tid)
			qp_destroy(world, &world->qps.at[i]);
}

static int join(struct world *world, struct model_qp *qp, uint32_t *cntn)
{
	uint32_t id = *cntn;

	if (!qp || (id != CNTN_NEW && !world->counters[id].qps))
		return -ENOENT;
	if (id != CNTN_NEW && world->counters[id].is_kernels != (qp->qp.creator.module[0] != 0))
		return -EINVAL;
	if (world->is_auto || qp->cntn)
		return -EINVAL;
	if (id == CNTN_NEW)
		for (id = FIRST_CNTN; id < CNTN_END && world->counters[id].qps; id++)
			continue;
	if (id == CNTN_END)
		return -ENOMEM;
	world->counters[id].qps++;
	world->counters[id].is_kernels = qp->qp.creator.module[0];
	qp->cntn = *cntn = id;
	return 0;
}

static struct qp_counter counter_of(const struct world *world, uint32_t id)
{
	static const char *const names[] = { "rx_write_requests", EVENT, "packet_seq_err",
					     "req_cqe_error", "req_cqe_flush_error" };
	struct qp_counter counter = { .port = 1, .id = id };

	values_reset(&counter.values, schema_intern(FAMILY_UNKNOWN, names, ARRAY_SIZE(names)),
		     VALUE_KNOWN);
	counter.values.value[1] = world->counters[id].value;
	counter.values.value[3] = world->counters[id].deaths + world->counters[id].flushes;
	counter.values.value[4] = world->counters[id].flushes;
	vec_for_each(qp, &world->qps)
		if (qp->cntn == id)
			vec_push(&counter.lqpns, qp->qp.lqpn);
	return counter;
}

static counter_list counters_of(const struct world *world)
{
	counter_list counters = { 0 };

	for (uint32_t id = FIRST_CNTN; id < CNTN_END; id++)
		if (world->counters[id].qps)
			vec_push(&counters, counter_of(world, id));
	return counters;
}

/* The caller frees its cgroups. */
static struct thread thread_of_pid(struct world *world, uint32_t pid)
{
	struct thread thread = { { OWNER_PROCESS, pid, pid, "rank" }, pid, "rank" };
	char text[64];

	snprintf(text, sizeof(text), "0::/slurm/job_%u/step_0\n",
		 pid == FOLLOWER_TID ? 999 : process_of(world, pid)->job);
	thread.cgroups = xstrndup(text, sizeof(text));
	return thread;
}

/* What the live source does, on a port that has no errors beyond those of its QP counters. */
static void read_tick(struct world *world)
{
	struct link_reading *link = xcalloc(1, sizeof(*link));
	struct part *part = &link->part[PART_COUNTERS];
	struct tick tick = { .time_ns = ++world->now_ns };

	link->link = world->link;
	*part = (struct part){ PART_READ, .began_ns = tick.time_ns, .ended_ns = tick.time_ns,
			       .counters = counters_of(world) };
	link->part[PART_DRIVER] =
		(struct part){ PART_READ, .began_ns = tick.time_ns, .ended_ns = tick.time_ns };
	values_reset(&link->part[PART_DRIVER].values,
		     schema_intern(FAMILY_UNKNOWN, (const char *[]){ "rx_write_requests" }, 1),
		     VALUE_KNOWN);
	kept_mark_counters(&world->states, &world->states, &part->counters);
	kept_add_owners(&world->states, 0, &part->counters, &part->qps);
	vec_for_each(counter, &part->counters) {
		vec_for_each(lqpn, &counter->lqpns) {
			const uint32_t tid = qp_find(world, *lqpn)->qp.creator.tid;
			const struct thread thread =
				tid ? thread_of_pid(world, tid)
				    : (struct thread){ .owner.kind = OWNER_KERNEL };

			check(world, tid != FOLLOWER_TID);
			qp_table_add(&part->qps, *lqpn, 2, &thread);
			free(thread.cgroups);
		}
	}
	vec_sort(&part->qps.qps, id_compare);
	vec_push(&tick.readings, (struct reading){ { link, 1, 1 } });
	sample_apply(&world->sample, &tick);
}

static void changed(struct world *world)
{
	if (world->is_nosy && !below(world, 8))
		read_tick(world);
}

/* The linker sends the follower's calls of these functions to the model. */
#define FAKE(name) __typeof__(name) fake_##name __asm__("__wrap_" #name)
FAKE(auto_mode_error);
FAKE(change_lock_close);
FAKE(change_lock_take);
FAKE(counter_ask);
FAKE(counters_read_with_empty);
FAKE(follow_state_publish);
FAKE(follow_state_withdraw);
FAKE(follow_states_read);
FAKE(follow_states_strike);
FAKE(leftovers_remove);
FAKE(link_is_gone);
FAKE(monotonic_ns);
FAKE(owner_describe);
FAKE(owner_is_selected);
FAKE(owner_refresh);
FAKE(peers_read);
FAKE(qp_bind);
FAKE(qp_unbind);
FAKE(qps_ask_raw);
FAKE(qps_find_missing);
FAKE(qps_unbind);
FAKE(qps_update);
FAKE(resources_count);
FAKE(unbind_is_safe);

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): they have the parameters of the real ones */

/* The world that they act on. */
static struct world *live;

int64_t fake_monotonic_ns(void)
{
	return live->now_ns;
}

static void keep_warning(void *context, const struct stat_error *err)
{
	live->warnings++;
	live->warning = *err;
}

bool fake_link_is_gone(struct host *host, const struct link *link)
{
	return false;
}

bool fake_change_lock_take(struct change_lock *lock, struct link link, int64_t wait_ns,
			   bool heed_stop)
{
	return live->has_lock = !live->is_locked;
}

void fake_change_lock_close(struct change_lock *lock)
{
	live->has_lock = false;
}

int fake_resources_count(struct host *host, const struct link *link, struct resource_counts *counts)
{
	*counts = (struct resource_counts){ .qps = live->qps.count,
					    .all = live->qps.count + live->mrs };
	live->walked += counts->all;
	return 0;
}

void fake_qps_find_missing(struct host *host, const struct link *link, const id_list *lqpns,
			   id_list *missing)
{
	vec_for_each(lqpn, lqpns)
		if (!qp_find(live, *lqpn))
			vec_push(missing, *lqpn);
}

int fake_auto_mode_error(struct host *host, const struct link *link, struct stat_error *err)
{
	return live->is_auto ? error_set(err, EBUSY, "auto mode") : 0;
}

int fake_qps_update(struct host *host, const struct link *link, qp_list *qps,
		    struct stat_error *err)
{
	qps->count = 0;
	vec_for_each(qp, &live->qps)
		vec_push(qps, qp->qp);
	live->commands += qps->count;
	live->lists++;
	return 0;
}

void fake_qps_ask_raw(struct host *host, const struct link *link, const id_list *lqpns,
		      qp_list *qps, id_list *undescribed)
{
	vec_for_each(lqpn, lqpns) {
		const struct model_qp *qp = qp_find(live, *lqpn);

		if (qp && qp->qp.port)
			vec_push(qps, qp->qp);
		else if (qp)
			vec_push(undescribed, *lqpn);
		live->commands += qp && qp->qp.port;
	}
}

int fake_counters_read_with_empty(struct host *host, const struct link *link,
				  counter_list *counters, struct stat_error *err)
{
	*counters = counters_of(live);
	live->commands += counters->count;
	live->walked += counters->count * live->qps.count;
	return 0;
}

int fake_counter_ask(struct host *host, const struct link *link, uint32_t id,
		     struct qp_counter *counter)
{
	if (!live->counters[id].qps)
		return -ENOENT;
	*counter = counter_of(live, id);
	live->commands++;
	return 0;
}

int fake_qp_bind(struct host *host, const struct link *link, uint32_t lqpn, uint32_t *cntn)
{
	struct model_qp *qp = qp_find(live, lqpn);
	int ret;

	check(live, live->has_lock);
	if (qp && qp->qp.creator.tid != FOLLOWER_TID)
		check(live, qp->qp.state == QP_STATE_RTS ||
				    (qp->qp.type == QP_TYPE_RAW_PACKET && !qp->qp.port));
	check(live, *cntn == CNTN_NEW ? !qp || !qp->cntn : !live->counters[*cntn].is_foreign);
	ret = join(live, qp, cntn);
	live->commands += !ret;
	changed(live);
	return ret;
}

/* Returns whether the QP stays bound. */
static bool refuses_unbind(uint32_t cntn, uint32_t lqpn, enum unbind_scope scope, id_list *unbound)
{
	struct model_qp *qp = qp_find(live, lqpn);

	if (live->is_killed || !qp || qp->cntn != cntn)
		return false;
	if (scope == UNBIND_SPARE_COUNTING &&
	    (qp->qp.state == QP_STATE_INIT || qp->qp.state == QP_STATE_RTR))
		return true;
	check(live, !live->is_unfixed || qp->qp.creator.tid == FOLLOWER_TID);
	check(live, !live->counters[cntn].is_foreign);
	leave_counter(live, qp);
	live->commands++;
	if (unbound)
		vec_push(unbound, lqpn);
	changed(live);
	return false;
}

int fake_qps_unbind(struct host *host, const struct link *link, uint32_t cntn, id_list *lqpns,
		    enum unbind_scope scope, id_list *unbound, struct stat_error *err)
{
	vec_keep(lqpn, lqpns, refuses_unbind(cntn, *lqpn, scope, unbound));
	return lqpns->count ? error_set(err, EBUSY, "outside RTS") : 0;
}

void fake_qp_unbind(struct host *host, const struct link *link, uint32_t cntn, uint32_t lqpn)
{
	refuses_unbind(cntn, lqpn, UNBIND_ANY_STATE, NULL);
}

bool fake_unbind_is_safe(void)
{
	return !live->is_unfixed;
}

struct peer *fake_peers_read(struct host *host, const struct link *link, const qp_list *qps,
			     struct stat_error *unknown_peers)
{
	struct peer *peers = xcalloc(qps->count, sizeof(*peers));

	for (size_t i = 0; i < qps->count; i++)
		snprintf(peers[i].text, sizeof(peers[i].text), "lid:%u", qps->at[i].lqpn);
	return peers;
}

static int create_anchor(struct anchors **anchors, const struct link *link, uint32_t *lqpn,
			 struct stat_error *err)
{
	*lqpn = qp_create(live, FOLLOWER_TID, QP_STATE_INIT);
	return 0;
}

static void destroy_anchor(struct anchors **anchors, uint32_t lqpn)
{
	if (!live->is_killed)
		qp_destroy(live, qp_find(live, lqpn));
}

static struct follow_state through_bytes(const struct follow_state *state)
{
	struct follow_state copy;
	size_t size;
	char *bytes = follow_state_format(state, true, &size);

	assert_true(follow_state_parse(bytes, size, &copy));
	free(bytes);
	return copy;
}

int fake_follow_state_publish(uint32_t dev, const struct follow_state *state,
			      struct state_locks *locks, struct stat_error *err)
{
	if (live->is_killed)
		return 0;
	follow_states_free(&live->states);
	vec_push(&live->states, through_bytes(&(struct follow_state){ .tid = FOLLOWER_TID,
								      .entries = state->entries }));
	changed(live);
	return 0;
}

void fake_follow_state_withdraw(uint32_t dev, uint64_t id, struct state_locks *locks)
{
	if (!live->is_killed)
		follow_states_free(&live->states);
}

follow_states fake_follow_states_read(uint32_t dev, bool is_live)
{
	follow_states copies = { 0 };

	vec_for_each(state, is_live ? &live->states : &live->orphans)
		vec_push(&copies, through_bytes(state));
	return copies;
}

void fake_follow_states_strike(uint32_t dev, uint32_t port, uint32_t cntn)
{
	vec_for_each(state, &live->orphans)
		vec_for_each(entry, &state->entries)
			if (entry->port == port && entry->cntn == cntn)
				entry->port = 0;
}

void fake_leftovers_remove(struct host *host, const struct link *link, unsigned int flags)
{
}

bool fake_owner_describe(const struct followed *device, uint32_t tid, struct kept_thread *owner)
{
	*owner = (struct kept_thread){ thread_of_pid(live, tid) };
	return true;
}

bool fake_owner_refresh(const struct followed *device, struct thread *thread)
{
	const struct process *process = process_of(live, thread->owner.pid);

	if (process->is_alive) {
		free(thread->cgroups);
		thread->cgroups = thread_of_pid(live, thread->owner.pid).cgroups;
	}
	return process->is_alive;
}

bool fake_owner_is_selected(const struct followed *device, const struct kept_thread *owner)
{
	return true;
}
/* NOLINTEND(misc-unused-parameters) */

static void start_follower(struct world *world)
{
	world->follower = follow_open(&world->setup, 1, NULL, &(link_list){ &world->link, 1, 1 });
}

static struct world *world_new(uint64_t seed, enum numbering numbering, size_t max_counters)
{
	struct world *world = xcalloc(1, sizeof(*world));

	first_seed = seed;
	live = world;
	*world = (struct world){ seed,
				 numbering,
				 { .linger_ns = LINGER_NS,
				   .max_counters = max_counters,
				   .budget = 1000,
				   .warn = keep_warning,
				   .create_anchor = create_anchor,
				   .destroy_anchor = destroy_anchor },
				 { .port = 1, .ports = 1, .name = "mlx5_0" },
				 NS_PER_S,
				 FIRST_QPN - 1,
				 .sample = { .keep_ended_ns = INT64_MAX,
					     .groupings = GROUPING_BIT(BY_JOB) |
							  GROUPING_BIT(BY_PROCESS) } };
	start_follower(world);
	read_tick(world);
	return world;
}

static void stop_follower(struct world *world)
{
	struct stat_error err;

	assert_int_equal(follow_close(world->follower, &err), 0);
	world->follower = NULL;
}

static void world_free(struct world *world)
{
	world->is_nosy = false;
	if (world->follower)
		stop_follower(world);
	follow_states_free(&world->states);
	follow_states_free(&world->orphans);
	sample_free(&world->sample);
	vec_free(&world->qps);
	free(world);
}

static void kill_follower(struct world *world)
{
	world->is_killed = true;
	stop_follower(world);
	world->is_killed = false;
	destroy_qps_of(world, FOLLOWER_TID);
	vec_for_each(state, &world->states)
		vec_push(&world->orphans, *state);
	vec_free(&world->states);
}

static void pass_ms(struct world *world, int64_t ms)
{
	for (int64_t left_ns = ms * NS_PER_MS; left_ns > 0; left_ns -= FOLLOW_POLL_NS) {
		world->now_ns += FOLLOW_POLL_NS;
		follow_step(world->follower);
	}
}

static uint32_t spawn(struct world *world, uint32_t job, size_t qps, uint8_t state)
{
	const uint32_t pid = FIRST_PID + world->pids++;

	*process_of(world, pid) = (struct process){ true, job };
	while (qps--)
		qp_create(world, pid, state);
	return pid;
}

static void end_process(struct world *world, uint32_t pid)
{
	destroy_qps_of(world, pid);
	process_of(world, pid)->is_alive = false;
}

static void inject(struct world *world, const struct model_qp *qp, uint64_t events)
{
	if (!qp->cntn || qp->qp.creator.tid == FOLLOWER_TID)
		return;
	world->counters[qp->cntn].value += events;
	process_of(world, qp->qp.creator.tid)->counted += events;
}

static size_t uncounted(const struct world *world)
{
	size_t count = 0;

	vec_for_each(qp, &world->qps)
		count += qp->qp.state == QP_STATE_RTS && !qp->cntn;
	return count;
}

static size_t counters_in_use(const struct world *world)
{
	size_t count = 0;

	for (uint32_t id = FIRST_CNTN; id < CNTN_END; id++)
		count += world->counters[id].qps && !world->counters[id].is_foreign;
	return count;
}

static uint64_t sum_of(const struct counter_set *set)
{
	const struct counter_stats *stats = set_find(set, EVENT);

	return stats ? stats->sum : 0;
}

static uint64_t process_sum(const struct world *world, uint32_t pid)
{
	uint64_t sum = 0;

	vec_for_each(process, &world->sample.links.at[0]->accounts[BY_PROCESS])
		sum += process->owner.pid == pid ? sum_of(&process->set) : 0;
	return sum;
}

static uint64_t job_sum(const struct world *world, uint32_t job)
{
	uint64_t sum = 0;

	vec_for_each(group, &world->sample.links.at[0]->accounts[BY_JOB])
		sum += strtoul(group->group.name, NULL, 10) == job ? sum_of(&group->set) : 0;
	return sum;
}

static uint64_t job_truth(const struct world *world, uint32_t job)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < world->pids; i++)
		sum += world->processes[i].job == job ? world->processes[i].counted : 0;
	return sum;
}

/* Splits off every other QP of a counter, as "locate" does. */
static int split(struct world *world, const struct kept_entry *entry)
{
	id_list lqpns = { 0 };
	struct stat_error err;
	uint32_t cntn;
	size_t seen = 0;
	int ret;

	vec_for_each(qp, &world->qps)
		if (qp->cntn == entry->cntn && qp->qp.creator.tid != FOLLOWER_TID &&
		    seen++ % 2 == 0)
			vec_push(&lqpns, qp->qp.lqpn);
	world->has_lock = true;
	ret = follow_split(world->follower, 1, entry->kept, &lqpns, &cntn, &err);
	world->has_lock = false;
	vec_free(&lqpns);
	return ret;
}

static void split_or_rejoin(struct world *world)
{
	const kept_entries *entries = world->states.count ? &world->states.at->entries : NULL;
	const struct kept_entry *entry =
		entries && entries->count ? &entries->at[below(world, entries->count)] : NULL;

	if (entry && !entry->parent && below(world, 3))
		split(world, entry);
	else
		follow_drop_client(world->follower, 1);
}

static void act_at_random(struct world *world, bool has_kills)
{
	struct model_qp *qp =
		world->qps.count ? &world->qps.at[below(world, world->qps.count)] : NULL;
	const uint32_t tid = qp && qp->qp.creator.tid != FOLLOWER_TID ? qp->qp.creator.tid : 0;
	const uint64_t choice = below(world, 100);

	if (choice < 10) {
		spawn(world, 1 + (uint32_t)below(world, JOBS), 1 + below(world, 12),
		      below(world, 2) ? QP_STATE_RTS : QP_STATE_INIT);
	} else if (choice < 18 && tid) {
		end_process(world, tid);
	} else if (choice < 26 && tid) {
		qp_destroy(world, qp);
		qp_create(world, tid, QP_STATE_RTS);
	} else if (choice < 40 && tid) {
		vec_for_each(each, &world->qps)
			if (each->qp.creator.tid == tid)
				each->qp.state = QP_STATE_RTS;
	} else if (choice < 85 && tid) {
		inject(world, qp, 1 + below(world, 1000));
	} else if (choice < 91) {
		split_or_rejoin(world);
	} else if (choice < 95) {
		world->is_locked = !below(world, 3);
	} else if (choice < 97 && has_kills) {
		kill_follower(world);
		if (below(world, 2))
			read_tick(world);
		start_follower(world);
	}
}

static void check_jobs_share_nothing(struct world *world)
{
	uint32_t jobs[CNTN_END] = { 0 };
	size_t parents = 0;

	vec_for_each(qp, &world->qps) {
		if (!qp->cntn || qp->qp.creator.tid == FOLLOWER_TID)
			continue;
		if (!jobs[qp->cntn])
			jobs[qp->cntn] = process_of(world, qp->qp.creator.tid)->job;
		check(world, jobs[qp->cntn] == process_of(world, qp->qp.creator.tid)->job);
	}
	vec_for_each(state, &world->states)
		vec_for_each(entry, &state->entries)
			parents += !entry->parent;
	check(world, world->orphans.count || parents <= world->setup.max_counters);
}

static void play(uint64_t seed, bool has_kills)
{
	struct world *world =
		world_new(seed, (enum numbering)(seed % NUMBERINGS), seed % 2 ? 64 : 6);
	const uint32_t other = spawn(world, JOBS + 1, 1, QP_STATE_RTS);
	uint32_t cntn = CNTN_NEW;

	join(world, world->qps.at, &cntn);
	world->counters[cntn].is_foreign = true;
	read_tick(world);
	world->is_nosy = seed % 5 == 0;
	for (int step = 0; step < 150; step++) {
		for (uint64_t acts = below(world, 4); acts; acts--)
			act_at_random(world, has_kills);
		pass_ms(world, 50);
		check_jobs_share_nothing(world);
		/* Whole processes come and go between two readings. */
		if (step % 40 == 0)
			read_tick(world);
	}
	world->is_locked = false;
	follow_drop_client(world->follower, 1);
	for (int second = 0; second < 15; second++) {
		read_tick(world);
		pass_ms(world, 1000);
	}
	/* At the small limit a job may find every counter taken. */
	check(world, !uncounted(world) || world->setup.max_counters < 64);
	for (uint32_t job = 1; job <= JOBS; job++)
		check(world, has_kills ? job_sum(world, job) <= job_truth(world, job)
				       : job_sum(world, job) == job_truth(world, job));
	for (uint32_t pid = FIRST_PID; pid < FIRST_PID + world->pids; pid++) {
		const uint64_t truth = process_of(world, pid)->counted;

		/* While no follower runs, nothing tells that a job's counter was shared. */
		check(world, process_sum(world, pid) <= truth ||
				     (has_kills && world->setup.max_counters < 64));
		check(world, process_sum(world, pid) == truth || has_kills || pid == other ||
				     world->setup.max_counters < 64);
	}
	world->is_nosy = false;
	stop_follower(world);
	check(world, !counters_in_use(world));
	vec_for_each(qp, &world->qps)
		check(world, qp->qp.creator.tid != FOLLOWER_TID &&
				     (!qp->cntn || qp->qp.creator.tid == other));
	world_free(world);
}

TEST(every_job_gets_exactly_what_was_counted_for_it)
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++)
		play(seed, false);
}

TEST(nobody_gets_too_much_although_followers_are_killed)
{
	for (uint64_t seed = 1001; seed <= 1000 + SEEDS; seed++)
		play(seed, true);
}

TEST(a_new_qp_is_bound_within_200_ms_however_it_is_numbered)
{
	for (enum numbering numbering = 0; numbering < NUMBERINGS; numbering++) {
		struct world *world = world_new(1, numbering, 32);

		spawn(world, 1, 140, QP_STATE_RTS);
		spawn(world, 1, 140, QP_STATE_RTS);
		pass_ms(world, 2000);
		for (int round = 0; round < 20; round++) {
			const uint32_t pid = spawn(world, 2, 8, QP_STATE_INIT);

			pass_ms(world, 500);
			vec_for_each(qp, &world->qps)
				if (qp->qp.creator.tid == pid)
					qp->qp.state = QP_STATE_RTS;
			qp_create(world, pid, QP_STATE_RTS);
			pass_ms(world, 150);
			check(world, !uncounted(world));
			end_process(world, pid);
			pass_ms(world, 1000);
		}
		world_free(world);
	}
}

TEST(idle_it_costs_a_command_a_second_for_each_counter_even_with_qps_that_never_connect)
{
	struct world *world = world_new(1, COUNTS_UP, 32);

	for (int i = 0; i < 8; i++)
		spawn(world, 1, 50, QP_STATE_RTS);
	spawn(world, 2, 500, QP_STATE_RTR);
	pass_ms(world, 30000);
	world->commands = 0;
	pass_ms(world, 60000);
	assert_in_range(world->commands, 1, (8 + 2) * 60);
	world_free(world);
}

static uint64_t cost_of_opening(size_t qps)
{
	struct world *world = world_new(1, COUNTS_UP, 32);
	const uint32_t pid = spawn(world, 1, 0, QP_STATE_RTS);
	uint64_t commands;

	pass_ms(world, 50);
	for (size_t i = 0; i < qps; i++) {
		qp_create(world, pid, QP_STATE_RTS);
		if (i % 100 == 99)
			pass_ms(world, 50);
	}
	for (int second = 0; second < 100 && uncounted(world); second++) {
		const uint64_t before = world->commands;

		pass_ms(world, 1000);
		assert_in_range(world->commands - before, 1, 2 * world->setup.budget);
	}
	assert_int_equal(uncounted(world), 0);
	assert_int_equal(world->lists, 1);
	assert_in_range(world->walked, qps, 250 * qps);
	for (uint32_t id = FIRST_CNTN; id < CNTN_END; id++)
		assert_in_range(world->counters[id].qps, 0, qps <= 2000 ? 150 : 2001);
	commands = world->commands;
	world_free(world);
	return commands;
}

TEST(a_qp_costs_a_few_commands_however_many_there_are)
{
	assert_in_range(cost_of_opening(2000), 2 * 2000, 7 * 2000 / 2);
	assert_in_range(cost_of_opening(8000), 2 * 8000, 7 * 8000 / 2);
}

TEST(a_counter_lingers_for_as_long_as_was_asked)
{
	struct world *world = world_new(1, COUNTS_UP, 32);
	const uint32_t pid = spawn(world, 1, 200, QP_STATE_RTS);

	pass_ms(world, 500);
	assert_int_equal(counters_in_use(world), 2);
	for (size_t i = world->qps.count; i--;)
		if (world->qps.at[i].qp.creator.tid == pid && world->qps.at[i].cntn == FIRST_CNTN)
			qp_destroy(world, &world->qps.at[i]);
	pass_ms(world, 10000);
	assert_int_equal(counters_in_use(world), 2);
	end_process(world, pid);
	pass_ms(world, 2900);
	assert_int_equal(counters_in_use(world), 2);
	pass_ms(world, 300);
	assert_int_equal(counters_in_use(world), 0);
	assert_int_equal(world->qps.count, 0);
	world_free(world);
}

TEST(a_large_job_leaves_counters_for_the_next)
{
	struct world *world = world_new(1, COUNTS_UP, 8);

	for (int i = 0; i < 20; i++)
		spawn(world, 1, 2, QP_STATE_RTS);
	pass_ms(world, 200);
	assert_int_equal(counters_in_use(world), 6);
	spawn(world, 2, 2, QP_STATE_RTS);
	spawn(world, 3, 2, QP_STATE_RTS);
	pass_ms(world, 200);
	assert_int_equal(uncounted(world) + world->warnings, 0);
	spawn(world, 4, 2, QP_STATE_RTS);
	pass_ms(world, 5000);
	assert_int_equal(uncounted(world), 2);
	assert_int_equal(world->warnings, 1);
	assert_contains(world->warning.what, "limit of 8 counters");
	end_process(world, FIRST_PID + 20);
	pass_ms(world, 3300);
	assert_int_equal(uncounted(world), 0);
	world_free(world);
}

TEST(auto_mode_is_reported_once_and_waited_out)
{
	struct world *world = world_new(1, COUNTS_UP, 8);

	world->is_auto = true;
	spawn(world, 1, 2, QP_STATE_RTS);
	pass_ms(world, 5000);
	assert_int_equal(world->warnings, 1);
	assert_int_equal(world->qps.count, 2);
	world->is_auto = false;
	pass_ms(world, 2100);
	assert_int_equal(uncounted(world), 0);
	world_free(world);
}

TEST(a_raw_packet_qp_is_bound_in_reset_and_no_other_is)
{
	struct world *world = world_new(1, COUNTS_UP, 8);

	pass_ms(world, 100);
	spawn(world, 1, 3, QP_STATE_RESET);
	world->qps.at[0].qp.port = world->qps.at[1].qp.port = 0;
	world->qps.at[1].qp.type = world->qps.at[2].qp.type = QP_TYPE_RAW_PACKET;
	world->qps.at[2].qp.state = QP_STATE_RTR;
	pass_ms(world, 150);
	assert_int_equal(world->qps.at[0].cntn + world->qps.at[2].cntn, 0);
	assert_int_equal(world->counters[world->qps.at[1].cntn].qps, 2);
	world_free(world);
}

TEST(a_successor_loses_nothing_and_a_dead_job_is_exact)
{
	struct world *world = world_new(1, LOWEST_FREE, 8);
	const uint32_t pid = spawn(world, 1, 2, QP_STATE_RTS);
	const struct account *process;

	pass_ms(world, 100);
	inject(world, world->qps.at, 5);
	read_tick(world);
	kill_follower(world);
	inject(world, world->qps.at, 20);
	read_tick(world);
	start_follower(world);
	pass_ms(world, 100);
	read_tick(world);
	assert_int_equal(split(world, world->states.at->entries.at), 0);
	inject(world, world->qps.at, 100);
	end_process(world, pid);
	follow_drop_client(world->follower, 1);
	pass_ms(world, 1000);
	read_tick(world);
	pass_ms(world, 5000);
	read_tick(world);
	process = world->sample.links.at[0]->accounts[BY_PROCESS].at;
	assert_int_equal(world->sample.links.at[0]->accounts[BY_PROCESS].count, 1);
	assert_int_equal(sum_of(&process->set), 125);
	assert_false(stats_are_incomplete(set_find(&process->set, EVENT)));
	assert_int_equal(counters_in_use(world), 0);
	world_free(world);
}

static const struct kept_entry *first_entry(const struct world *world)
{
	return world->states.at->entries.at;
}

TEST(an_ended_job_gives_way_once_its_values_are_safe)
{
	struct world *world = world_new(1, COUNTS_UP, 2);
	uint32_t pids[2];

	stop_follower(world);
	world->setup.linger_ns = 600 * NS_PER_S;
	start_follower(world);
	for (uint32_t i = 0; i < 2; i++)
		pids[i] = spawn(world, i + 1, 1, QP_STATE_RTS);
	pass_ms(world, 200);
	inject(world, world->qps.at, 5);
	end_process(world, pids[0]);
	end_process(world, pids[1]);
	spawn(world, 3, 1, QP_STATE_RTS);
	pass_ms(world, 1200);
	assert_int_equal(uncounted(world), 0);
	spawn(world, 4, 1, QP_STATE_RTS);
	pass_ms(world, 13000);
	assert_int_equal(uncounted(world), 1);
	assert_int_equal(world->counters[FIRST_CNTN].value, 5);
	pass_ms(world, 3000);
	assert_int_equal(uncounted(world), 0);
	assert_int_equal(counters_in_use(world), 2);
	world_free(world);
}

TEST(released_qps_come_back_and_their_counter_waits_for_them)
{
	struct world *world = world_new(1, COUNTS_UP, 8);
	uint32_t lqpn = FIRST_QPN, cntn = CNTN_NEW;
	struct stat_error err;

	pass_ms(world, 100);
	spawn(world, 1, 1, QP_STATE_RTS);
	pass_ms(world, 100);
	inject(world, world->qps.at, 5);
	assert_int_equal(follow_release(world->follower, &(id_list){ &lqpn, 1, 1 }, &err), 0);
	assert_int_equal(join(world, world->qps.at, &cntn), 0);
	world->counters[cntn].is_foreign = true;
	pass_ms(world, 10000);
	assert_int_equal(world->qps.at->cntn, cntn);
	assert_false(first_entry(world)->is_partial);
	leave_counter(world, world->qps.at);
	pass_ms(world, 1100);
	assert_int_equal(world->counters[world->qps.at->cntn].value, 5);
	assert_true(first_entry(world)->is_partial);
	world_free(world);
}

TEST(a_job_that_was_there_before_the_follower_is_partial)
{
	struct world *world = world_new(1, COUNTS_UP, 8);

	spawn(world, 1, 1, QP_STATE_RTS);
	pass_ms(world, 100);
	spawn(world, 2, 1, QP_STATE_RTS);
	pass_ms(world, 100);
	assert_true(first_entry(world)[0].is_partial);
	assert_false(first_entry(world)[1].is_partial);
	world_free(world);
}

TEST(readers_learn_that_an_owner_has_moved_to_another_job)
{
	struct world *world = world_new(1, COUNTS_UP, 8);
	const uint32_t pid = spawn(world, 1, 1, QP_STATE_RTS);

	for (uint32_t job = 1; job <= 2; job++) {
		counter_list counters;

		process_of(world, pid)->job = job;
		pass_ms(world, 1100);
		counters = counters_of(world);
		kept_mark_counters(&world->states, &world->states, &counters);
		assert_int_equal(counters.at->owner_moved, job == 2);
		counters_free(&counters);
	}
	world_free(world);
}

TEST(a_qp_is_named_as_failed_only_if_no_other_can_be_the_one)
{
	static const struct {
		size_t in_error, deaths, named;
	} cases[] = { { 1, 1, 1 }, { 2, 2, 2 }, { 3, 0, 0 }, { 3, 1, 0 }, { 0, 1, 0 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct world *world = world_new(1, COUNTS_UP, 8);

		spawn(world, 1, 4, QP_STATE_RTS);
		pass_ms(world, 2000);
		for (size_t qp = 0; qp < cases[i].in_error; qp++)
			world->qps.at[qp].qp.state = QP_STATE_ERROR;
		world->counters[FIRST_CNTN].deaths = cases[i].deaths;
		world->counters[FIRST_CNTN].flushes = 100;
		pass_ms(world, 1100);
		assert_int_equal(first_entry(world)->failed.count, cases[i].named);
		if (cases[i].named)
			assert_string_equal(first_entry(world)->failed.at->peer.text, "lid:178");
		assert_int_equal(world->counters[FIRST_CNTN].qps, 5);
		world_free(world);
	}
}

static void create_kernel_qp(struct world *world)
{
	strcpy(qp_find(world, qp_create(world, 0, QP_STATE_RTS))->qp.creator.module, "nvme_rdma");
}

TEST(a_modules_qps_share_a_counter_as_they_come_and_go)
{
	struct world *world = world_new(1, LOWEST_FREE, 8);

	for (int round = 0; round < 20; round++) {
		for (uint64_t i = below(world, 4); i && world->qps.count; i--)
			qp_destroy(world, &world->qps.at[below(world, world->qps.count)]);
		for (uint64_t i = below(world, 4); i; i--)
			create_kernel_qp(world);
		if (round % 7 == 6) {
			kill_follower(world);
			start_follower(world);
		}
		pass_ms(world, 2100);
		assert_int_equal(uncounted(world), 0);
		assert_int_equal(counters_in_use(world), world->qps.count > 0);
	}
	stop_follower(world);
	assert_int_equal(counters_in_use(world), 0);
	world_free(world);
}

TEST(where_unbinding_is_a_risk_it_leaves_qps_to_its_successor)
{
	struct world *world = world_new(1, COUNTS_UP, 8);
	struct stat_error err;
	uint32_t pid;

	world->is_unfixed = true;
	pid = spawn(world, 1, 2, QP_STATE_RTS);
	pass_ms(world, 100);
	inject(world, world->qps.at, 5);
	assert_int_equal(follow_close(world->follower, &err), -EBUSY);
	assert_int_equal(world->qps.count, 2);
	vec_push(&world->orphans, world->states.at[--world->states.count]);
	start_follower(world);
	pass_ms(world, 100);
	end_process(world, pid);
	pass_ms(world, 100);
	assert_int_equal(world->counters[FIRST_CNTN].value, 5);
	world_free(world);
}

TEST(beside_100000_mrs_it_walks_as_many_a_second_and_still_finds_qps)
{
	struct world *world = world_new(1, COUNTS_UP, 8);

	world->mrs = 100000;
	spawn(world, 1, 1, QP_STATE_RTS);
	pass_ms(world, 100);
	world->walked = 0;
	for (int second = 0; second < 30; second++) {
		spawn(world, 1, 1, QP_STATE_RTS);
		pass_ms(world, 100);
		assert_int_equal(uncounted(world), 0);
		pass_ms(world, 900);
	}
	assert_in_range(world->walked, world->mrs, 31 * world->mrs);
	world_free(world);
}

/* In the format of version 0.2.0, with a temporary counter and what an earlier one had counted. */
TEST(the_file_of_an_older_follower_is_read)
{
	static const char bytes[] =
		"follower=9\0pid_ns=4\0creator=7\0all=1\0kept=11\0home=0\0port=1\0anchor=180\0"
		"cntn=4\0spent=0\0owner=100\0start=5\0tid=100\0comm=train\0job=12\0ancestor=1\0"
		"carried=" EVENT "\0value=6\0kept=12\0home=11\0port=1\0anchor=181\0cntn=5\0end=";
	struct follow_state old;

	assert_true(follow_state_parse(bytes, sizeof(bytes), &old));
	assert_int_equal(old.protocol, 0);
	assert_string_equal(old.entries.at[0].owners.at->thread.names.job, "12");
	assert_int_equal(old.entries.at[0].carried.at->value, 6);
	assert_int_equal(old.entries.at[1].parent, 11);
	follow_state_free(&old);
}

TEST(a_state_file_is_read_whole_or_not_at_all)
{
	struct kept_thread owner = { { { OWNER_PROCESS, 5, 6, "a=b\n\xff" },
				       7,
				       "t",
				       "0::/x\n",
				       .names = { .job = "12", .pod = "p", .user = "u" } } };
	struct kept_entry entry = { UINT64_MAX, .owners = { &owner, 1, 1 } };
	const struct follow_state written = { 1, .entries = { &entry, 1, 1 } };
	struct follow_state copy = through_bytes(&written);
	const struct thread *thread = &copy.entries.at->owners.at->thread;
	size_t size;
	char *bytes = follow_state_format(&written, true, &size);

	assert_int_equal(copy.entries.at->kept, UINT64_MAX);
	assert_string_equal(thread->owner.name, owner.thread.owner.name);
	assert_string_equal(thread->cgroups, owner.thread.cgroups);
	assert_memory_equal(&thread->names, &owner.thread.names, sizeof(thread->names));
	follow_state_free(&copy);
	for (size_t cut = 0; cut < size; cut++)
		assert_false(follow_state_parse(bytes, cut, &copy));
	free(bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_job_gets_exactly_what_was_counted_for_it),
		cmocka_unit_test(nobody_gets_too_much_although_followers_are_killed),
		cmocka_unit_test(a_new_qp_is_bound_within_200_ms_however_it_is_numbered),
		cmocka_unit_test(
			idle_it_costs_a_command_a_second_for_each_counter_even_with_qps_that_never_connect),
		cmocka_unit_test(a_qp_costs_a_few_commands_however_many_there_are),
		cmocka_unit_test(a_counter_lingers_for_as_long_as_was_asked),
		cmocka_unit_test(a_large_job_leaves_counters_for_the_next),
		cmocka_unit_test(auto_mode_is_reported_once_and_waited_out),
		cmocka_unit_test(a_raw_packet_qp_is_bound_in_reset_and_no_other_is),
		cmocka_unit_test(a_successor_loses_nothing_and_a_dead_job_is_exact),
		cmocka_unit_test(an_ended_job_gives_way_once_its_values_are_safe),
		cmocka_unit_test(released_qps_come_back_and_their_counter_waits_for_them),
		cmocka_unit_test(a_job_that_was_there_before_the_follower_is_partial),
		cmocka_unit_test(readers_learn_that_an_owner_has_moved_to_another_job),
		cmocka_unit_test(a_qp_is_named_as_failed_only_if_no_other_can_be_the_one),
		cmocka_unit_test(a_modules_qps_share_a_counter_as_they_come_and_go),
		cmocka_unit_test(where_unbinding_is_a_risk_it_leaves_qps_to_its_successor),
		cmocka_unit_test(beside_100000_mrs_it_walks_as_many_a_second_and_still_finds_qps),
		cmocka_unit_test(the_file_of_an_older_follower_is_read),
		cmocka_unit_test(a_state_file_is_read_whole_or_not_at_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
