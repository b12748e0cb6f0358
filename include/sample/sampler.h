/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sample that watch, top, run, check and export read: links, QP counters and processes, each
 * followed from tick to tick. It only reads, and only the parts that the view asks for.
 *
 * Pointers into a sample are good until the next tick.
 */
#ifndef SAMPLER_H
#define SAMPLER_H

#include "kernel/ethtool.h"
#include "kernel/members.h"
#include "kernel/sysfs.h"
#include "sample/meter.h"

/* Firmware commands a second: for each link's driver counters, and for each device's QP list. */
#define SAMPLE_BUDGET 1000

enum sample_part {
	SAMPLE_DRIVER = 1 << 0,	   /* a link's driver counters */
	SAMPLE_PORT = 1 << 1,	   /* its standard counters */
	SAMPLE_NETDEV = 1 << 2,	   /* its netdev's counters; brings SAMPLE_STATE */
	SAMPLE_STATE = 1 << 3,	   /* its state and netdev */
	SAMPLE_SPEED = 1 << 4,	   /* its speed */
	SAMPLE_COUNTERS = 1 << 5,  /* QP counters and their owners */
	SAMPLE_PROCESSES = 1 << 6, /* with those: their sums by owner */
	SAMPLE_UNCOUNTED = 1 << 7, /* with both: the QPs that no counter holds */
	SAMPLE_TOTALS = SAMPLE_DRIVER | SAMPLE_PORT | SAMPLE_NETDEV | SAMPLE_STATE,
};

/* A QP, as it was when first seen. */
struct sampled_qp {
	uint32_t lqpn;
	bool allowed; /* by the filter */
	struct owner owner;
};

typedef VEC(struct sampled_qp) sampled_qp_list;

struct sampled_counter {
	struct qp_counter counter; /* without its values, which are in `meter` */
	struct meter meter;
	struct owner owner;
	owner_list owners; /* several, if it is shared */
	bool allowed;	   /* by the filter; if not, it is in no process's sum either */
	/* private */
	sampled_qp_list members;
	bool members_changed;
};

/* One owner's part of one link. Each shared counter has an entry of its own. */
struct sampled_process {
	struct owner owner;
	owner_list sharers;   /* if it is shared */
	char *cgroups;	      /* the text of /proc/PID/cgroup; NULL for other owners */
	id_list cntns;	      /* empty if none of its QPs has a counter of its own */
	size_t qps;	      /* on those counters */
	size_t uncounted;     /* its QPs with no counter */
	struct meter meter;   /* its counters' sums, which do not fall when one of them goes */
	int64_t ended_ns;     /* when it was found with no QP left; else 0 */
	uint32_t shared_cntn; /* the counter that it stands for, if it is shared */
};

struct sampled_link {
	struct link link;
	bool is_new; /* this tick is its first, so it has no deltas yet */
	bool gone;   /* its device was removed; dropped at the next tick unless they are kept */

	bool has_state;
	struct port_state state;
	uint64_t speed; /* bits a second; 0 if unknown */

	/* Each is empty if the link has no such counters. They include its QP counters. */
	struct meter driver, port, netdev;
	bool driver_deferred; /* to keep the budget; driver.read_ns tells the age */

	VEC(struct sampled_counter) counters;  /* sorted by id */
	VEC(struct sampled_process) processes; /* sorted by owner */
	bool qps_deferred; /* `uncounted` may be out of date, to keep the budget */
	int64_t qps_read_ns;
	/* Both are known if a process has uncounted QPs. */
	bool automatic, can_bind;

	/* What failed in this tick, if its cause is not 0. EMSGSIZE is an oversized counter. */
	struct stat_error problem;
	bool problem_is_new; /* the tick before did not have it */

	/* private */
	struct port_files files;
	struct netdev_counters netdev_counters;
	bool no_statistics, knows_can_bind;
	int64_t driver_due_ns, counters_read_ns, qps_due_ns;
	size_t bound_counters;	    /* which the cost of reading `driver` depends on */
	uint64_t spent_since_count; /* firmware commands since those were counted */
	id_list oversized;	    /* at the last reading */
	sampled_qp_list qps;	    /* every QP of the link */
	uint64_t qps_total;	    /* of the device, when that list was made */
	bool qps_stale, has_portless;
};

struct sampler {
	/* Set these, leave the rest 0, and call sampler_tick(). The pointers must stay valid. */
	struct host *host;
	const struct link_selector *selector;
	unsigned int parts;		/* enum sample_part */
	const glob_list *globs;		/* the counters wanted; NULL for all */
	const struct qp_filter *filter; /* NULL for all QPs */
	uint64_t budget;		/* 0 for SAMPLE_BUDGET */
	int64_t max_age_ns;		/* if set, driver counters this old are read in any case */
	int64_t keep_ended_ns;		/* how long a process stays after its last QP */
	bool keep_gone;			/* removed links stay */

	VEC(struct sampled_link *) links; /* sorted by device index and port */
	int64_t time_ns, wall_ns;	  /* when this tick began: monotonic, and since 1970 */
	int64_t interval_ns;		  /* since the tick before; 0 in the first */
	uint64_t ticks;

	/* private */
	struct ethtool ethtool;
	size_t spare_fds;
	int64_t listed_ns;
	bool forced;
};

/*
 * Takes a sample. In the first tick, patterns that select no link add to `problems`. Returns a
 * negative errno, also added there, if the devices cannot be listed. `problems` may be NULL.
 */
int sampler_tick(struct sampler *sampler, error_list *problems);
/* Takes a last sample, whatever it costs, and makes each delta and rate cover the whole time. */
void sampler_finish(struct sampler *sampler);
void sampler_free(struct sampler *sampler);

#endif
