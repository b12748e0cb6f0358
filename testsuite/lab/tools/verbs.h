/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef VERBS_H
#define VERBS_H

#include <infiniband/verbs.h>

#include "tool.h"

/* Opens a device and returns a PD on it. */
static inline struct ibv_pd *open_pd(const char *name)
{
	struct ibv_device **dev = ibv_get_device_list(NULL);
	struct ibv_context *context;
	struct ibv_pd *pd;

	while (dev && *dev && strcmp(ibv_get_device_name(*dev), name))
		dev++;
	if (!dev || !*dev)
		errx(1, "no device %s", name);
	MUST(context = ibv_open_device(*dev));
	MUST(pd = ibv_alloc_pd(context));
	return pd;
}

static inline struct ibv_qp *create_raw_qp(struct ibv_pd *pd, int port)
{
	struct ibv_qp_init_attr init = { .cap = { 1, 1, 1, 1, 0 }, .qp_type = IBV_QPT_RAW_PACKET };
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = port };
	struct ibv_qp *qp;

	MUST(init.send_cq = init.recv_cq = ibv_create_cq(pd->context, 1, NULL, NULL, 0));
	MUST(qp = ibv_create_qp(pd, &init));
	MUST(!(errno = ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT)));
	return qp;
}

#endif
