/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The exporter's view of the host: the sample, and what it reads and remembers beside it. */
#ifndef METRICS_H
#define METRICS_H

#include "cli/cli.h"
#include "kernel/device_info.h"
#include "output/metrics_table.h"
#include "sample/sampler.h"

/* A row of mlx5 has up to 33 series, so 1,000 counters of 1,000 processes fit. */
#define METRICS_MAX_SERIES 100000

/* In the order of the "parts" keyword's choices. */
enum metrics_part {
	PART_STATE = 1 << 0,
	PART_INFO = 1 << 1,
	PART_PORT = 1 << 2,
	PART_DRIVER = 1 << 3,
	PART_NETDEV = 1 << 4,
	PART_MODES = 1 << 5,
	PART_QP = 1 << 6,
	PART_PROCESS = 1 << 7,
	PARTS_ALL = (1 << 8) - 1,
	/* Those whose counters can wrap or vanish between two scrapes. */
	PARTS_FLEETING = PART_DRIVER | PART_QP | PART_PROCESS,
};

/* Which of the counters that have had an id has it now. */
struct counter_generation {
	uint32_t id, number; /* from 0 */
	/* private */
	int64_t first_ns, seen_ns;
	uint64_t first_reading;
};

struct exported_link {
	const struct sampled_link *sample;
	struct stat_error *problem; /* in the last sample, or NULL */
	uint64_t errors;	    /* samples that had one */

	struct device_info device;
	struct link_rate rate;
	statistic_list statistics;
	struct qp_mode mode;
	uint64_t lifespan_ms;
	bool has_mode, has_lifespan;
	VEC(struct counter_generation) generations; /* sorted by id */

	/* private */
	struct link link;
	int64_t describe_ns; /* when `device` is to be read again */
};

struct metrics {
	unsigned int parts; /* enum metrics_part */
	uint64_t max_series;
	struct sampler sampler;
	VEC(struct exported_link) links; /* those that exist, each name once */
	bool listed;			 /* the devices could be */
	struct metrics_table table;
};

/* Fails for options that an export cannot honour. */
int metrics_init(struct metrics *metrics, struct cli *cli, const struct request *request,
		 struct stat_error *err);
/* Reads those of `parts` that were asked for. Adds the failures that have just begun. */
void metrics_sample(struct metrics *metrics, unsigned int parts, error_list *problems);
/* Prints the last sample, which must be one of PARTS_ALL. */
void metrics_print(struct metrics *metrics, struct out *out);
void metrics_free(struct metrics *metrics);

#endif
