// SPDX-License-Identifier: GPL-2.0-or-later
/* QPs that a kernel module owns, as NVMe-oF's are. They go when their device does. */
#include <rdma/ib_verbs.h>

#include "labctl.h"

struct kernel_qp {
	struct list_head node;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
};

static DEFINE_MUTEX(qps_lock);
static LIST_HEAD(qps);

static void destroy(struct kernel_qp *held)
{
	if (!IS_ERR_OR_NULL(held->qp))
		ib_destroy_qp(held->qp);
	if (!IS_ERR_OR_NULL(held->cq))
		ib_destroy_cq(held->cq);
	if (!IS_ERR_OR_NULL(held->pd))
		ib_dealloc_pd(held->pd);
	kfree(held);
}

static int advance(struct ib_qp *qp, u32 port, enum ib_qp_state state, int mask)
{
	struct ib_qp_attr attr = { .qp_state = state, .port_num = port };

	return ib_modify_qp(qp, &attr, IB_QP_STATE | mask);
}

/* A UD QP in RTS, with a PD and a CQ of its own. */
static int create(struct kernel_qp *held, struct ib_device *dev, u32 port)
{
	struct ib_qp_init_attr init = { .qp_type = IB_QPT_UD, .cap = { 1, 1, 1, 1 } };
	struct ib_cq_init_attr cq_attr = { .cqe = 1 };

	held->pd = ib_alloc_pd(dev, 0);
	if (IS_ERR(held->pd))
		return PTR_ERR(held->pd);
	init.send_cq = init.recv_cq = held->cq = ib_create_cq(dev, NULL, NULL, NULL, &cq_attr);
	if (IS_ERR(held->cq))
		return PTR_ERR(held->cq);
	held->qp = ib_create_qp(held->pd, &init);
	if (IS_ERR(held->qp))
		return PTR_ERR(held->qp);
	return advance(held->qp, port, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY)
		       ?: advance(held->qp, port, IB_QPS_RTR, 0)
		       ?: advance(held->qp, port, IB_QPS_RTS, IB_QP_SQ_PSN);
}

/* ib_core has no lookup by name for modules, so the client below keeps its own list. */
static DEFINE_XARRAY(devices);

static struct ib_device *find_device(const char *name)
{
	struct ib_device *dev;
	unsigned long index;

	xa_for_each(&devices, index, dev)
		if (!strcmp(dev_name(&dev->dev), name))
			return dev;
	return NULL;
}

int lab_cmd_kqp_create(struct lab_request *req)
{
	struct kernel_qp *held = kzalloc(sizeof(*held), GFP_KERNEL | __GFP_NOFAIL);
	struct ib_device *dev;
	int err;

	mutex_lock(&qps_lock);
	dev = find_device(req->dev_name);
	err = dev ? create(held, dev, req->port) : -ENODEV;
	if (err) {
		destroy(held);
	} else {
		list_add_tail(&held->node, &qps);
		lab_answer(req, 0, "%u", held->qp->qp_num);
	}
	mutex_unlock(&qps_lock);
	return err;
}

/* Destroys one QP of a device, or all of them if "qpn" is NULL. Needs the lock. */
static bool destroy_matching(const struct ib_device *dev, const u64 *qpn)
{
	struct kernel_qp *held, *next;
	bool found = false;

	list_for_each_entry_safe(held, next, &qps, node) {
		if (held->qp->device != dev || (qpn && *qpn != held->qp->qp_num))
			continue;
		list_del(&held->node);
		destroy(held);
		found = true;
	}
	return found;
}

int lab_cmd_kqp_destroy(struct lab_request *req)
{
	bool found;
	u64 qpn;

	if (lab_parse_number(req, req->word[0], U32_MAX, &qpn))
		return -EINVAL;
	mutex_lock(&qps_lock);
	found = destroy_matching(find_device(req->dev_name), &qpn);
	mutex_unlock(&qps_lock);
	return found ? 0 : lab_answer(req, -ENOENT, "no kernel QP %llu", qpn);
}

static int add_device(struct ib_device *dev)
{
	return xa_err(xa_store(&devices, dev->index, dev, GFP_KERNEL));
}

static void remove_device(struct ib_device *dev, void *data)
{
	mutex_lock(&qps_lock);
	destroy_matching(dev, NULL);
	xa_erase(&devices, dev->index);
	mutex_unlock(&qps_lock);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
	.no_kverbs_req = true,
};

int lab_kernel_qps_init(void)
{
	return ib_register_client(&client);
}

void lab_kernel_qps_exit(void)
{
	ib_unregister_client(&client);
}
