/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the parts of one link, and keeps what makes the next reading cheaper. */
#ifndef LINK_READER_H
#define LINK_READER_H

#include "kernel/counters.h"
#include "kernel/device_info.h"
#include "kernel/netdevs.h"
#include "model/filter.h"
#include "source/bnxt.h"
#include "source/budget.h"
#include "source/peer_cache.h"
#include "source/workers.h"

/* What mlx5 spends on a RoCE port's state, and again on its speed. */
#define PORT_QUERY_COMMANDS 2

/* What all readers of a source share. Only `spare_fds` changes. */
struct read_options {
	glob_list globs;
	range_list cntns, lqpns; /* of the filter */
	unsigned int facts;	 /* that it needs */
	uint64_t budget;
	int64_t max_age_ns;
	/* For keeping devices' folders open. */
	_Atomic int64_t spare_fds;
};

enum effort {
	EFFORT_DUE,   /* the parts that the budget allows */
	EFFORT_FIRST, /* the same, and all that later ticks would add: peers and causes */
	EFFORT_ALL,   /* every part */
	EFFORT_QUICK, /* those that took at most `quick_ns` the last time */
};

/* What one job is to read. */
struct read_plan {
	struct demand demand;
	enum effort effort;
	int64_t quick_ns;
	int64_t patience_ns;   /* for how long the tick waits for a device */
	int64_t totals_due_ns; /* a link's totals that were read after this time are deferred */
	bool may_move;	       /* the device may move to another network namespace */
};

static inline bool plan_is_thorough(const struct read_plan *plan)
{
	return plan->effort == EFFORT_FIRST || plan->effort == EFFORT_ALL;
}

struct port_file {
	int error; /* of the last try */
	struct retry retry;
};

struct part_history {
	int64_t read_ns, took_ns; /* when the last try ended, and how long it took */
	/* While it fails or is unsupported: */
	struct retry retry;
	enum part_state state;
	struct stat_error *error;
};

struct counter_sum {
	uint32_t id;
	uint32_t tid;	 /* by which auto mode groups it, or 0 */
	uint64_t sum;	 /* of its values */
	uint64_t errors; /* the sum of those that are no traffic */
	uint64_t kept;
};

struct link_reader {
	struct link link;
	struct budget budget;
	struct part_history history[PART_COUNT];
	struct port_state state;
	uint64_t mtu;
	int64_t changed_ns;  /* when one of those two last did */
	bool state_is_fresh; /* it was read in this job */

	const struct schema *file_names; /* of the standard counters */
	struct port_file *files;

	struct values driver; /* the last that could be trusted */
	bool driver_moved;    /* at that reading */
	size_t bound;	      /* what a list of its QP counters cost, the last time */
	uint64_t spent;	      /* firmware commands on it since then */
	id_list empty;	      /* those of them that had no QP */
	struct bnxt_history bnxt;

	struct netdev_set netdevs;
	bool netdevs_are_fresh;		     /* they were looked up in this job */
	struct slow_call *calls[PART_COUNT]; /* or NULL */

	const struct schema *device_names; /* of the whole device's counters */
	bool device_is_listed;

	struct qp_table members; /* of the QP counters, as last read */
	holding_list holdings;
	VEC(struct counter_sum) sums;
	bool ask_by_id;

	struct qp_table qps; /* every QP of the link */
	id_list before_rts;  /* those of them that were in INIT or RTR */
	bool qps_stale;
	bool qps_are_fresh; /* they were listed in this job */

	struct peer_cache peers;
};

/* One job's turn at a device. */
struct read_context {
	struct host *host;
	const struct read_plan *plan;
	struct read_options *options;
	int sysfs;   /* the device's folder, or a negative errno */
	bool forced; /* whatever the budget, and however often a read has failed */
	struct device_traits traits;
};

static inline bool is_before_rts(const struct qp *qp)
{
	return qp->state == QP_STATE_INIT || qp->state == QP_STATE_RTR;
}

/*
 * Each fills in its part, but not the times, and spends what it cost. It returns the part's state,
 * and fills in `err` if that is PART_FAILED. One that leaves values in a part that is not PART_READ
 * sets ended_ns to say so.
 */
typedef enum part_state read_function(const struct read_context *context,
				      struct link_reader *reader, struct part *part,
				      struct stat_error *err);
read_function read_state, read_speed, read_identity, read_settings;
read_function read_port, read_driver, read_netdev, read_counters, read_device, read_pcie;

/* One of PARTS_OF_CAUSES. It decides for itself when that is due. */
enum part_state read_causes(const struct read_context *context, struct link_reader *reader,
			    enum part_id id, struct part *part, struct stat_error *err);

/* Frees a call without waiting for it. It may be NULL. */
void slow_call_drop(struct slow_call *call);
/* Makes the reader's state and netdevs those of this job. Returns false if that fails. */
bool find_netdevs(const struct read_context *context, struct link_reader *reader,
		  struct stat_error *err);
/* Whether the budget allows a read of a part, or of BUCKET_THROUGHPUT, now. */
bool part_is_due(const struct read_context *context, const struct link_reader *reader,
		 size_t bucket);
/* Explains a failed request, as link_error() does. */
enum part_state read_failed(const struct read_context *context, const struct link_reader *reader,
			    int ret, const char *action, struct stat_error *err);
/* Drops the QPs of processes that have ended, at no cost to the firmware. Says if any were. */
bool drop_exited_owners(struct procs *procs, struct qp_table *table);

#endif
