/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sample: readings over time. It alone decides which link, QP counter and process is
 * the same as before, and gives each a serial number that no other gets. It does no I/O and reads
 * no clock. Pointers into a sample are good until the next tick is applied.
 */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "model/filter.h"
#include "model/workload.h"
#include "sample/counter_set.h"
#include "sample/group.h"

typedef VEC(struct failed_qp) failed_qp_list;

/* What the QPs of a counter were connected to at one reading. */
struct counter_peer {
	struct peer peer; /* one of those that are known */
	bool has_several, has_unknown;
};

struct sampled_counter {
	uint64_t serial;
	uint32_t generation; /* rises when its id, within an hour, gets another counter or owner */
	struct qp_counter counter; /* without its values, which are in `set` */
	struct counter_set set;
	struct owner owner;	  /* OWNER_SHARED if auto mode groups it by type alone */
	owner_list owners;	  /* of its QPs */
	struct workload workload; /* of its owner, or what its sharers have in common */
	bool allowed;		  /* by the filter; if not, it is in no process's sum either */
	struct peer peer; /* empty unless all its QPs had this one, at both ends of the delta */
	bool has_several_peers;
	failed_qp_list failed; /* all that "qp follow" has found on it; sorted */

	/* private */
	bool has_new_qps;	  /* bound since the last reading, and so uncounted for a time */
	owner_list former_owners; /* if this tick's delta may be theirs too */
	struct counter_peer last_peer;
	struct workload last_workload; /* of its one owner, even while the delta is shared */
};

/* Whether it has its last values: "qp follow" keeps it, and its QPs are gone. */
static inline bool counter_is_final(const struct sampled_counter *counter)
{
	return counter && counter->counter.kept && !counter->counter.lqpns.count;
}

/* From one tick to a later one, on the monotonic clock. */
struct time_span {
	int64_t from_ns, to_ns;
};

/*
 * What happened on one link while counters were one process's or one group's alone. What a counter
 * saw at other times is in an account whose owner is OWNER_SHARED, or whose group is GROUP_SHARED.
 * A process that moves to another job, pod or container gets a new account.
 */
struct account {
	/* Whose it is: a process has no group, and a group has none of the rest. */
	struct group group;
	struct owner owner;
	struct workload workload;
	uint32_t shared_cntn; /* if the owner is OWNER_SHARED: the id of its one counter */

	uint64_t serial;
	uint32_t generation; /* rises while an older account with the same labels is still kept */
	/* The next two are of its QPs, or of its last ones, and sorted. */
	owner_list members;	/* of a group or a shared counter */
	peer_list peers;	/* of a process */
	id_list cntns;		/* the counters that are its alone */
	size_t qps;		/* on those counters */
	size_t shared;		/* its QPs on counters that are not its alone */
	size_t pending;		/* of `uncounted`: those that are bound, and count from RTS on */
	size_t uncounted;	/* its QPs with no counter */
	struct counter_set set; /* does not fall when a counter goes */
	failed_qp_list failed;	/* those of its counters; sorted */
	bool lacks_past;  /* its QPs may have seen more than its totals, before the first tick */
	int64_t ended_ns; /* when it was found with no QP left; else 0 */
	bool is_final;	  /* it has ended, and its counters were read after that */
	bool has_row;	  /* not a process that only has QPs on shared counters */

	/* private */
	uint64_t shared_serial;
	id_list shared_cntns;
	id_list open_cntns;	  /* its own and its shared counters that could still grow */
	int64_t uncounted_ns;	  /* of a command: since when it has had uncounted QPs; else 0 */
	struct time_span joining; /* in which QPs were last bound for it */
	bool has_new_members, has_new_peers;
	bool lost; /* counts were missed before the first reading, which will be marked for it */
};

typedef VEC(struct account) account_vec;

/*
 * How often a link's state and speed have changed, and its driver has logged trouble. A speed
 * counts only while the link is active.
 */
struct change_counts {
	uint64_t states, speeds, logs;
	uint8_t first_state, state; /* before the first change, and the last that is known */
	uint64_t first_speed, speed;
	uint64_t lowest_speed;	       /* that it fell to; 0 if it never fell */
	uint64_t first_log_us, log_us; /* the time of the newest line; 0 for none */
	bool knows_log;
};

/* A QP that has just been found in the error state. */
struct qp_failure {
	struct failed_qp qp;
	const struct sampled_counter *counter; /* tells whose it is */
};

/* The last counter that had an id. */
struct id_use {
	uint32_t id, generation;
	int64_t ended_ns;
};

struct part_status {
	enum part_state state;	  /* in this tick */
	struct stat_error *error; /* if it failed or is late */
	bool error_is_new;	  /* it failed, and did not fail like this at the last try */
	int64_t read_ns;	  /* when it was last read; 0 if never */
	int64_t asked_ns;	  /* when it was first wanted */
	/* private */
	int last_cause;
};

enum presence {
	LINK_PRESENT,
	LINK_REMOVED,
	LINK_RENAMED_AWAY, /* it still exists, under a name that is not selected */
	LINK_MOVED_AWAY,   /* it still exists, in a network namespace that is not read */
};

struct sampled_link {
	uint64_t serial;
	struct link link;
	enum presence presence;
	bool is_new;	/* this tick is its first, so it has no deltas yet */
	bool just_left; /* in this tick; it is dropped at the next, unless such links are kept */
	bool netns_changed; /* in this tick */
	bool just_moved;    /* it or its netdev changed network namespace in this tick */
	bool has_moved;	    /* to another network namespace, at any time */
	struct part_status status[PART_COUNT];

	/* As last read. What the last try failed to read is unknown, or zeros. */
	struct value facts[FACT_COUNT];
	bond_member_list members;
	struct settings settings;
	pcie_path hops;
	struct change_counts changes; /* in this tick */

	/*
	 * The link's own counters, which include those of its QP counters. A set is empty if the
	 * link has none in that part. Those of the whole device are on one of its links only.
	 */
	struct counter_set sets[PART_COUNT];
	char netdev_name[16]; /* whose counters those of PART_NETDEV are */

	VEC(struct sampled_counter) counters; /* sorted by id */
	account_vec accounts[GROUPING_COUNT]; /* of the sample's groupings; sorted */
	VEC(struct qp_failure) failures; /* new in this tick, on counters that the filter allows */
	bool knows_uncounted; /* not while a counter is unread, or the QPs were never listed */
	size_t unknown_peers; /* QPs that the filter's peer may hide, since their own is unknown */

	/* private */
	bool had_netdev; /* when its state was last known */
	uint32_t netdev_index;
	counter_list included; /* the QP counters that the driver's last values included */
	struct moment counters_read;
	int64_t counters_tick_ns, driver_tick_ns; /* the ticks that last read each */
	uint64_t owned_faults;	  /* what the QP counters have had since the driver was read */
	struct time_span unowned; /* in which the port last had faults that no QP counter had */
	bool had_oversized, has_qps;
	bool missed_a_counter; /* one was oversized at either end of this tick's deltas */
	bool name_is_reused;   /* another device has had it */
	struct qp_table qps;
	struct qp_table last_members; /* of the QP counters, at their last reading */
	struct workload *workloads;   /* of its threads */
	id_list followed_qps; /* on kept counters since just before `qps` were listed; sorted */
	owner_list cut_off;   /* the owners of counters that ended unread in this tick; sorted */
	VEC(struct id_use) id_uses; /* sorted by id */
};

/* A name that a device has given up. */
struct former_name {
	struct link link;
	bool renamed;
};

struct sample {
	/* Set these, and leave the rest 0. */
	const struct qp_filter *filter; /* NULL for all QPs */
	int64_t keep_ended_ns;		/* how long a process or group stays after its last QP */
	bool keep_gone;			/* links that have left stay */
	unsigned int groupings;		/* a GROUPING_BIT for each kind of account to keep */
	/* For BY_COMMAND: the owners that are known to descend from it, and known not to. */
	owner_list descendants, unrelated;

	VEC(struct sampled_link *) links; /* sorted by device index and port */
	struct origin origin;
	int64_t time_ns, wall_ns; /* when this tick began: monotonic, and since 1970 */
	int64_t interval_ns;	  /* since the tick before; 0 in the first */
	int64_t start_wall_ns;	  /* when the first began */
	uint64_t ticks;
	/* As the tick has them. */
	bool is_recorded, after_gap;
	int64_t recorded_interval_ns;
	bool rebooted;		      /* before this tick, so every link was removed and is new */
	struct stat_error list_error; /* why the devices cannot be listed, if its cause is not 0 */
	bool list_error_is_new;
	error_list unmatched; /* the patterns that select no link */

	/* private */
	uint64_t serials;
	unsigned int parts_with_facts; /* PART_BIT()s */
	VEC(struct former_name) former_names;
};

/* Orders by QP number, and then by peer. */
int failed_qp_compare(const void *a, const void *b);
/* NULL if the link has no counter with this id. */
const struct sampled_counter *link_counter(const struct sampled_link *link, uint32_t id);
/* The group that gets the counter's delta of this tick, for BY_JOB to BY_PEER. */
struct group group_of_counter(enum grouping by, const struct sampled_counter *counter);
/* Uncounted QPs of the kernel are left out, unless the filter asks for them. It may be NULL. */
bool filter_names_kernel_qps(const struct qp_filter *filter);

/* Takes over what the tick holds, and leaves it empty. */
void sample_apply(struct sample *sample, struct tick *tick);
void sample_free(struct sample *sample);

#endif
