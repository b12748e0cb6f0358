/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The scripted source. A test changes a small model of a host, and takes a tick whenever it likes:
 *
 *	struct script *script = script_new();
 *	struct script_link *link = script_plug(script, "mlx5_0");
 *
 *	script_bind(link, 178, script_spawn(script, 100, "job"), 4, BIND_MANUAL);
 *	script_tick(script);
 *	script_qp_add(link, 178, "out_of_buffer", 7);
 *	link->outcome[PART_NETDEV] = PART_FAILED;
 *	script_tick(script);
 *
 * Then it hands &script->source to a view. script_play() feeds a sample tick by tick instead.
 */
#ifndef SCRIPT_H
#define SCRIPT_H

#include "sample/rows.h"
#include "source/source.h"

/* What the wall clock shows when the monotonic one shows 0. The first tick is a second later. */
#define SCRIPT_EPOCH_S 1700000000
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

enum binding {
	BIND_MANUAL,
	BIND_AUTO_PID,
	BIND_AUTO_TYPE,
};

struct script_qp {
	uint32_t lqpn, cntn;
	const struct thread *thread;
	bool is_pending; /* it is bound, and not yet in RTS */
};

struct script_counter {
	uint32_t id;
	enum binding binding;
	uint32_t tid; /* of the thread that it was made for */
	struct values values;
	/* Its query fails: its port's total lacks it, and its listing shows `last_good`. */
	bool failing;
	bool oversized;
	struct values last_good;
};

/* A test may change any field between two ticks. */
struct script_link {
	struct link link;
	enum presence presence;
	struct port_state state;
	struct value facts[FACT_COUNT]; /* but for those that `state` and `members` give */
	bond_member_list members;
	VEC(struct failed_qp) failed; /* as "qp follow" has found them */
	/* The driver's totals are the default set, the freed counters and the live ones. */
	struct values default_set, freed;
	struct values port, netdev;	     /* with no schema, the part is unsupported */
	VEC(struct script_counter) counters; /* sorted by id */
	VEC(struct script_qp) qps;	     /* sorted by number */

	/* These two hold for the next tick only. */
	enum part_state outcome[PART_COUNT]; /* of each part that is not simply to be read */
	int64_t delay_ns;		     /* how long each read takes */

	struct values last_totals; /* the driver's, as last read */

	/* private */
	bool has_left;
};

struct script {
	/* Gives the ticks taken so far, without the parts that its demand leaves out, then ends. */
	struct source source;
	struct origin origin;
	int64_t time_ns;     /* of the next tick */
	int64_t interval_ns; /* a second, unless the test changes it */

	/* private */
	VEC(struct script_link *) links;
	VEC(struct thread *) threads;
	VEC(struct tick) ticks;
	size_t given;
};

struct script *script_new(void);
/* Frees the links and threads too. Closing the source does the same. */
void script_free(struct script *script);

/* Takes a tick. The test may edit it until it takes the next. */
struct tick *script_tick(struct script *script);
/* Takes a tick, and applies to the sample all that the source has not given yet. */
void script_play(struct script *script, struct sample *sample);

/*
 * Adds a device with the next index and one active link, which has a few of mlx5's counters, of
 * the standard ones and of a netdev's. All are 0.
 */
struct script_link *script_plug(struct script *script, const char *name);
void script_rename(struct script_link *link, const char *name);
/* Gives a set of counters these names. Those that it had keep their values, and new ones are 0. */
void script_names(struct values *values, enum counter_family source, const char *const *names);
/* A counter of the link's default set, standard counters or netdev. It must exist. */
uint64_t *script_value(struct script_link *link, const char *name);
/* Counts events there. The counter wraps or saturates as the catalogue says. */
void script_add(struct script_link *link, const char *name, uint64_t events);

/* Starts a process, and returns its main thread. A pid may be used again. */
struct thread *script_spawn(struct script *script, uint32_t pid, const char *name);
struct thread *script_thread(struct script *script, const struct thread *process, uint32_t tid);
/* Moves all threads of the process to a Slurm job's cgroup. */
void script_move(struct script *script, const struct thread *process, uint32_t job);

/* Makes an RC QP with no counter. */
void script_create_qp(struct script_link *link, uint32_t lqpn, const struct thread *thread);
/* Makes an RC QP on a counter, and the counter too unless it exists. */
void script_bind(struct script_link *link, uint32_t lqpn, const struct thread *thread,
		 uint32_t cntn, enum binding binding);
/* A counter is freed with its last QP. */
void script_destroy_qp(struct script_link *link, uint32_t lqpn);
/* Counts events on the QP's counter, or in the default set if it has none. */
void script_qp_add(struct script_link *link, uint32_t lqpn, const char *name, uint64_t events);
/* NULL if there is none. */
struct script_counter *script_counter(const struct script_link *link, uint32_t cntn);
struct script_qp *script_qp(const struct script_link *link, uint32_t lqpn);

/* The row's counter of that name, in any of its sets; NULL if it has none. */
const struct counter_stats *row_stats(const struct row *row, const char *name);

#endif
