// SPDX-License-Identifier: GPL-2.0-or-later
#include "anchors.h"

#include <infiniband/verbs.h>

#include "proc/namespaces.h"

/* The device is open only while there are some, as that pins its modules. */
struct anchors {
	uint32_t dev;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	VEC(struct ibv_qp *) qps;
};

/* Some providers fail without setting errno. */
static int last_cause(void)
{
	return errno ? errno : EIO;
}

static void close_if_unused(struct anchors **place)
{
	struct anchors *anchors = *place;

	if (anchors->qps.count)
		return;
	if (anchors->cq)
		ibv_destroy_cq(anchors->cq);
	if (anchors->pd)
		ibv_dealloc_pd(anchors->pd);
	if (anchors->context)
		ibv_close_device(anchors->context);
	vec_free(&anchors->qps);
	free(anchors);
	*place = NULL;
}

/*
 * By its index, since udev renames a device just when it appears. Returns a negative errno. An open
 * device does not keep its network namespace alive.
 */
static int open_here(void *context)
{
	struct anchors *anchors = context;
	struct ibv_device **devices = ibv_get_device_list(NULL), **device = devices;
	int cause = 0;

	while (device && *device && ibv_get_device_index(*device) != (int)anchors->dev)
		device++;
	if (!device || !*device)
		cause = ENXIO;
	else if (!(anchors->context = ibv_open_device(*device)) ||
		 !(anchors->pd = ibv_alloc_pd(anchors->context)) ||
		 !(anchors->cq = ibv_create_cq(anchors->context, 1, NULL, NULL, 0)))
		cause = last_cause();
	if (devices)
		ibv_free_device_list(devices);
	return -cause;
}

/* The kernel lets a QP join a counter once it has a port, which it gets in INIT. */
static int create_qp(struct anchors *anchors, uint32_t port)
{
	struct ibv_qp_init_attr init = {
		.send_cq = anchors->cq,
		.recv_cq = anchors->cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = (uint8_t)port };
	struct ibv_qp *qp = ibv_create_qp(anchors->pd, &init);
	int cause;

	if (!qp)
		return last_cause();
	cause = ibv_modify_qp(qp, &attr,
			      IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
	if (cause)
		ibv_destroy_qp(qp);
	else
		vec_push(&anchors->qps, qp);
	return cause;
}

int anchor_create(struct anchors **anchors, const struct link *link, uint32_t *lqpn,
		  struct stat_error *err)
{
	int cause = 0;

	if (!*anchors) {
		*anchors = xmemdup(&(struct anchors){ link->dev }, sizeof(**anchors));
		cause = -(link->netns.id ? netns_call(&link->netns, open_here, *anchors)
					 : open_here(*anchors));
	}
	if (!cause)
		cause = create_qp(*anchors, link->port);
	if (!cause) {
		*lqpn = (*vec_last(&(*anchors)->qps))->qp_num;
		return 0;
	}
	close_if_unused(anchors);
	if (cause != ENXIO)
		return error_system(err, cause, "cannot create an anchor QP on " LINK_FMT,
				    LINK_ARG(link));
	error_set(err, cause, "cannot create an anchor QP: libibverbs does not find %s",
		  link->name);
	return error_hint(err, "it needs the module ib_uverbs, /dev/infiniband, and the device's "
			       "provider (Debian: ibverbs-providers)");
}

void anchor_destroy(struct anchors **anchors, uint32_t lqpn)
{
	vec_for_each(qp, &(*anchors)->qps) {
		if ((*qp)->qp_num == lqpn) {
			ibv_destroy_qp(*qp);
			*qp = (*anchors)->qps.at[--(*anchors)->qps.count];
			break;
		}
	}
	close_if_unused(anchors);
}
