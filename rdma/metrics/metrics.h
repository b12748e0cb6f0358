/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The metrics format: a sample's rows as Prometheus series. */
#ifndef METRICS_H
#define METRICS_H

#include "metrics/table.h"
#include "sample/rows.h"

/* A row of mlx5 has up to 33 series, so 1,000 counters of 1,000 processes fit. */
#define METRICS_MAX_SERIES 100000

/* Groups of series, in the order of the "parts" keyword's choices. */
enum metrics_group {
	METRICS_STATE = 1 << 0,
	METRICS_INFO = 1 << 1,
	METRICS_PORT = 1 << 2,
	METRICS_DRIVER = 1 << 3,
	METRICS_NETDEV = 1 << 4,
	METRICS_MODES = 1 << 5,
	METRICS_QP = 1 << 6,
	METRICS_PROCESS = 1 << 7,
	METRICS_PEER = 1 << 8,
	METRICS_ALL = (1 << 9) - 1,
	/* Those that name users' commands, jobs and peers. */
	METRICS_OF_USERS = METRICS_QP | METRICS_PROCESS | METRICS_PEER,
	/* Those whose counters can wrap or vanish between two scrapes. */
	METRICS_BACKGROUND = METRICS_DRIVER | METRICS_QP | METRICS_PROCESS | METRICS_PEER,
};

#define FAILED_QPS_KEPT 8

struct recent_failure {
	struct failed_qp qp;
	int64_t until_ns; /* when its series ends */
};

/* What has gone wrong with a link so far. */
struct link_failures {
	uint64_t serial;  /* the link's */
	uint64_t samples; /* those in which a part failed or was late */
	uint64_t resets;  /* those in which a counter was found reset */
	struct recent_failure qps[FAILED_QPS_KEPT];
	int64_t late_ns; /* when a part was last late; 0 if never */
};

typedef VEC(struct link_failures) failure_list;

/* Set the first two and the table's `with_aliases`, and leave the rest 0. */
struct metrics {
	unsigned int groups; /* enum metrics_group */
	uint64_t max_series;
	failure_list failures; /* one for each of the sample's links, in their order */
	struct metrics_table table;
};

/* A PART_BIT for each part that these groups need. */
unsigned int metrics_parts(unsigned int groups);
/* Whether a scrape is unsuccessful without the part. */
static inline bool metrics_needs(enum part_id part)
{
	return !(PARTS_OF_CAUSES & PART_BIT(part));
}

/* Whether devices may be in network namespaces that were not read. */
bool metrics_lack_namespaces(const struct sample *sample);
/* Whether no such part of the link has failed or is late. */
bool metrics_is_success(const struct sample *sample, const struct sampled_link *link);

/* The last tick must have asked for every part that the groups need. */
void metrics_print(struct metrics *metrics, const struct sample *sample, struct out *out);
/* A series with no labels. */
void metrics_print_gauge(struct out *out, const char *name, const char *help, double value);
void metrics_free(struct metrics *metrics);

#endif
