// SPDX-License-Identifier: GPL-2.0-or-later
/* Contexts, PDs, CQs, QPs and MRs: enough for libmlx5 to create them. No data moves. */
#include <rdma/mlx5-abi.h>
#include <rdma/uverbs_ioctl.h>

#include "labhca.h"

#define FIRST_QPN 178

LAB_TALLY(qp_queries);

struct lab_ucontext {
	struct ib_ucontext ib;
};

struct lab_pd {
	struct ib_pd ib;
};

struct lab_cq {
	struct ib_cq ib;
};

static const char *const mr_stat_names[] = { "page_faults", "page_invalidations", "page_prefetch" };

struct lab_mr {
	struct ib_mr ib;
	struct list_head node;
	bool on_demand;
	u64 value[ARRAY_SIZE(mr_stat_names)];
};

/* Nobody listens to doorbells, so one blank page serves them all. */
static struct page *doorbell;

static int alloc_ucontext(struct ib_ucontext *ctx, struct ib_udata *udata)
{
	struct mlx5_ib_alloc_ucontext_resp resp = {
		.qp_tab_size = 1 << 18,
		.bf_reg_size = 512,
		.tot_bfregs = 16,
		.cache_line_size = 64,
		.max_sq_desc_sz = 1024,
		.max_rq_desc_sz = 512,
		.max_send_wqebb = 1 << 15,
		.max_recv_wr = 1 << 15,
		.max_srq_recv_wr = 1 << 15,
		.num_ports = ctx->device->phys_port_cnt,
		.cqe_version = 1,
		.response_length = sizeof(resp),
	};

	return ib_copy_to_udata(udata, &resp, min(sizeof(resp), udata->outlen));
}

static int map_doorbell(struct ib_ucontext *ctx, struct vm_area_struct *vma)
{
	return vm_insert_page(vma, vma->vm_start, doorbell);
}

static void ucontext_noop(struct ib_ucontext *ctx)
{
}

static int pd_noop(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

#if LINUX_SINCE(6, 11)
static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *bundle)
#else
static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr, struct ib_udata *udata)
#endif
{
	cq->cqe = attr->cqe;
	return 0;
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	return 0;
}

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct lab_dev *dev = to_lab(qp->device);
	int err;

	if (attr->qp_type == IB_QPT_RAW_PACKET && dev->kind->link_layer != IB_LINK_LAYER_ETHERNET)
		return -EOPNOTSUPP;
	if (dev->kind->features & LAB_IONIC) {
		to_lab_qp(qp)->value = kcalloc(dev->num_stats, sizeof(u64), GFP_KERNEL);
		if (!to_lab_qp(qp)->value)
			return -ENOMEM;
	}
	err = xa_alloc_cyclic(&dev->qps, &qp->qp_num, to_lab_qp(qp), XA_LIMIT(FIRST_QPN, 0xffffff),
			      &dev->next_qpn, GFP_KERNEL);
	if (err < 0)
		kfree(to_lab_qp(qp)->value);
	return min(err, 0);
}

#if LAB_OLD_VERBS
static struct ib_qp *alloc_and_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr,
					 struct ib_udata *udata)
{
	struct lab_qp *qp = kzalloc(sizeof(*qp), GFP_KERNEL);
	int err;

	if (!qp)
		return ERR_PTR(-ENOMEM);
	qp->ib.device = pd->device;
	err = create_qp(&qp->ib, attr, udata);
	if (!err)
		return &qp->ib;
	kfree(qp);
	return ERR_PTR(err);
}
#endif

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	if (mask & IB_QP_STATE)
		to_lab_qp(qp)->state = attr->qp_state;
	if (mask & IB_QP_DEST_QPN)
		to_lab_qp(qp)->dest_qpn = attr->dest_qp_num;
	if (mask & IB_QP_AV) {
		to_lab_qp(qp)->dest_lid = rdma_ah_get_dlid(&attr->ah_attr);
		to_lab_qp(qp)->has_grh = rdma_ah_get_ah_flags(&attr->ah_attr) & IB_AH_GRH;
		to_lab_qp(qp)->dest_gid = rdma_ah_read_grh(&attr->ah_attr)->dgid;
	}
	return 0;
}

static int query_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	atomic_long_inc(&qp_queries);
	if (lab_fault_hits(to_lab(qp->device), FAULT_QP_QUERY, qp->qp_num))
		return -EIO;
	if (!qp->port && lab_fault_hits(to_lab(qp->device), FAULT_RSS, qp->qp_num))
		return -ENOSYS;
	memset(attr, 0, sizeof(*attr));
	memset(init, 0, sizeof(*init));
	attr->qp_state = attr->cur_qp_state = to_lab_qp(qp)->state;
	attr->dest_qp_num = to_lab_qp(qp)->dest_qpn;
	attr->port_num = qp->port;
	init->qp_type = qp->qp_type;
	return 0;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	struct lab_dev *dev = to_lab(qp->device);

	mutex_lock(&dev->lock);
	xa_erase(&dev->qps, qp->qp_num);
	mutex_unlock(&dev->lock);
	kfree(to_lab_qp(qp)->value);
	if (LAB_OLD_VERBS)
		kfree(to_lab_qp(qp));
	return 0;
}

#if LINUX_SINCE(6, 17)
static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_dmah *dmah, struct ib_udata *udata)
#else
static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_udata *udata)
#endif
{
	struct lab_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	struct lab_dev *dev = to_lab(pd->device);

	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->ib.length = length;
	mr->on_demand = access & IB_ACCESS_ON_DEMAND;
	mutex_lock(&dev->lock);
	list_add_tail(&mr->node, &dev->mrs);
	mutex_unlock(&dev->lock);
	return &mr->ib;
}

static int dereg_mr(struct ib_mr *ib, struct ib_udata *udata)
{
	struct lab_mr *mr = container_of(ib, struct lab_mr, ib);
	struct lab_dev *dev = to_lab(ib->device);

	mutex_lock(&dev->lock);
	list_del(&mr->node);
	mutex_unlock(&dev->lock);
	kfree(mr);
	return 0;
}

static int fill_stat_mr_entry(struct sk_buff *msg, struct ib_mr *ib)
{
	struct lab_mr *mr = container_of(ib, struct lab_mr, ib);
	struct nlattr *nest;

	if (!mr->on_demand)
		return 0;
	nest = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!nest)
		return -EMSGSIZE;
	for (int i = 0; i < ARRAY_SIZE(mr_stat_names); i++) {
		if (rdma_nl_stat_hwcounter_entry(msg, mr_stat_names[i], mr->value[i])) {
			nla_nest_cancel(msg, nest);
			return -EMSGSIZE;
		}
	}
	nla_nest_end(msg, nest);
	return 0;
}

int lab_set_mr_stats(struct lab_dev *dev, u32 mrn, const u64 value[3])
{
	struct lab_mr *mr;
	int err = -ENOENT;

	mutex_lock(&dev->lock);
	list_for_each_entry(mr, &dev->mrs, node) {
		if (mr->ib.res.valid && mr->ib.res.id == mrn && mr->on_demand) {
			memcpy(mr->value, value, sizeof(mr->value));
			err = 0;
		}
	}
	mutex_unlock(&dev->lock);
	return err;
}

const struct ib_device_ops lab_verbs_ops = {
	.alloc_ucontext = alloc_ucontext,
	.dealloc_ucontext = ucontext_noop,
	.disassociate_ucontext = ucontext_noop, /* lets a device go while it is open */
	.mmap = map_doorbell,
	.alloc_pd = pd_noop,
	.dealloc_pd = pd_noop,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.modify_qp = modify_qp,
	.query_qp = query_qp,
	.destroy_qp = destroy_qp,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	INIT_RDMA_OBJ_SIZE(ib_ucontext, lab_ucontext, ib),
	INIT_RDMA_OBJ_SIZE(ib_pd, lab_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_cq, lab_cq, ib),
#if LAB_OLD_VERBS
	.create_qp = alloc_and_create_qp,
#else
	.create_qp = create_qp,
	INIT_RDMA_OBJ_SIZE(ib_qp, lab_qp, ib),
#endif
};

const struct ib_device_ops lab_mr_stats_ops = { .fill_stat_mr_entry = fill_stat_mr_entry };

int lab_verbs_init(void)
{
	doorbell = alloc_page(GFP_KERNEL | __GFP_ZERO);
	return doorbell ? 0 : -ENOMEM;
}

void lab_verbs_exit(void)
{
	__free_page(doorbell);
}
