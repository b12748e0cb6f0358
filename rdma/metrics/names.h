/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the kernel's counter names to metric names that are valid, distinct and pass promtool. */
#ifndef METRICS_NAMES_H
#define METRICS_NAMES_H

#include "model/schema.h"

enum metric_scope {
	METRICS_OF_LINK,
	METRICS_OF_NETDEV,
	METRICS_OF_PCIE,
	METRICS_OF_QP,
	METRICS_OF_PROCESS,
	METRICS_OF_PEER,
};

struct metric_name {
	char *text;	     /* NULL if the list has this counter twice and this is the second */
	char *alias;	     /* what rdma_exporter or its dashboard uses, if ours had to differ */
	char labels[48];     /* what the kernel's name says and ours does not: ,priority="3" */
	const char *variant; /* the label value that changes its meaning, such as "rx"; or NULL */
};

/*
 * A name for each counter. `beside`, which may be NULL, has names that the same link exports too,
 * and that win a clash. Nothing else has a say, so a device gets the same names on every host.
 */
struct metric_name *metric_names(enum metric_scope scope, const struct schema *schema,
				 const struct schema *beside);
void metric_names_free(struct metric_name *names, size_t count);

#endif
