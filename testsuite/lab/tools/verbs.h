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

#endif
