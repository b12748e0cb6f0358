/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading QPs. Each QP that is read costs a firmware command. Lists come back sorted by number,
 * with each QP once. After an error the list holds what was read. The anchors of "qp follow" are
 * left out, except where it says "raw".
 */
#ifndef QPS_H
#define QPS_H

#include "kernel/links.h"

int qps_read(struct host *host, const struct link *link, qp_list *qps, struct stat_error *err);
/* Those of every port of the link's device, and those that are on no port yet. */
int qps_read_device(struct host *host, const struct link *link, qp_list *qps,
		    struct stat_error *err);
/*
 * Adds the given QPs. One that exists but is on another port, or on none, goes to `elsewhere`
 * instead, which may be NULL.
 */
int qps_read_some(struct host *host, const struct link *link, const id_list *lqpns, qp_list *qps,
		  id_list *elsewhere, struct stat_error *err);
/*
 * For whoever lists again and again: brings a raw list of the device's QPs, which starts empty, up
 * to date. It asks by number, which is safe on every kernel, unless there are new QPs.
 */
int qps_update(struct host *host, const struct link *link, qp_list *qps, struct stat_error *err);
void qps_hide_anchors(const struct link *link, qp_list *qps);
/* Appends the given QPs. One that is not on this port, or whose query fails, is `undescribed`. */
void qps_ask_raw(struct host *host, const struct link *link, const id_list *lqpns, qp_list *qps,
		 id_list *undescribed);
/* One raw request, and its errno: -ENOENT, or -EAGAIN if it is not on this port. */
int qp_ask(struct host *host, const struct link *link, uint32_t lqpn, struct qp *qp);
/* Costs the firmware nothing, but the kernel walks every object, holding its lock. */
int resources_count(struct host *host, const struct link *link, struct resource_counts *counts);
/* The number of QPs that resources_count() gives. */
int qps_total(struct host *host, const struct link *link, uint64_t *total);

const struct qp *qps_find(const qp_list *qps, uint32_t lqpn);
int qp_missing_error(const struct link *link, uint32_t lqpn, struct stat_error *err);

#endif
