// SPDX-License-Identifier: GPL-2.0-or-later
/* Flows and their counters objects, with mlx5's checks in mlx5's order. */
#include <rdma/mlx5-abi.h>
#include <rdma/uverbs_ioctl.h>

#include "flow.h"

#define MAX_POINTS 16

LAB_TALLY(live_flows);
LAB_TALLY(live_counters);
LAB_TALLY(trapping_flows);
LAB_TALLY(flow_queries);

struct lab_counters {
	struct ib_counters ib;
	struct flow_counts counts;
	struct mlx5_ib_flow_counters_desc point[MAX_POINTS];
	u32 num_points;
};

struct lab_flow {
	struct ib_flow ib;
	struct lab_rule rule;
	struct lab_counters *counters;
};

static struct lab_counters *to_lab_counters(struct ib_counters *ib)
{
	return ib ? container_of(ib, struct lab_counters, ib) : NULL;
}

static int create_counters(struct ib_counters *ib, struct uverbs_attr_bundle *bundle)
{
	atomic_long_inc(&live_counters);
	return 0;
}

static int destroy_counters(struct ib_counters *ib)
{
	atomic_long_dec(&live_counters);
	return 0;
}

/* ib_uverbs has refused already if no flow uses the object. */
static int read_counters(struct ib_counters *ib, struct ib_counters_read_attr *attr,
			 struct uverbs_attr_bundle *bundle)
{
	struct lab_counters *counters = to_lab_counters(ib);

	atomic_long_inc(&flow_queries);
	for (int i = 0; i < counters->num_points; i++) {
		struct mlx5_ib_flow_counters_desc point = counters->point[i];

		if (point.index >= attr->ncounters)
			return -EINVAL;
		attr->counters_buff[point.index] += atomic64_read(
			point.description == IB_COUNTER_BYTES ? &counters->counts.bytes
							      : &counters->counts.packets);
	}
	return 0;
}

/* libmlx5 sends an object's attach points only with the first flow that uses it. */
static int load_points(struct lab_counters *counters, struct ib_udata *udata)
{
	struct {
		u32 num_data, reserved;
		struct mlx5_ib_flow_counters_data data;
	} cmd = {};

	if (ib_copy_from_udata(&cmd, udata, min(sizeof(cmd), udata->inlen)))
		return -EFAULT;
	if (!cmd.num_data)
		return counters->num_points ? 0 : -EINVAL;
	if (counters->num_points || !cmd.data.ncounters || cmd.data.ncounters > MAX_POINTS)
		return -EINVAL;
	if (copy_from_user(counters->point, u64_to_user_ptr(cmd.data.counters_data),
			   cmd.data.ncounters * sizeof(*counters->point)))
		return -EFAULT;
	counters->num_points = cmd.data.ncounters;
	return 0;
}

/* The last flow takes the attach points with it. The counts stay. */
static void free_flow(struct lab_flow *flow)
{
	if (flow->counters && atomic_read(&flow->counters->ib.usecnt) == 1)
		flow->counters->num_points = 0;
	kfree(flow);
}

static bool countdown_ends(u32 *countdown)
{
	return *countdown == LAB_ALWAYS || (*countdown && !--*countdown);
}

static int install(struct lab_dev *dev, struct lab_flow *flow, struct ib_flow_attr *attr,
		   struct ib_udata *udata)
{
	bool dont_trap = attr->flags & IB_FLOW_ATTR_FLAGS_DONT_TRAP;
	struct lab_match match = {};
	int err;

	if (!dont_trap)
		atomic_long_inc(&trapping_flows);
	if (countdown_ends(&dev->fault[FAULT_CREATE_FLOW]))
		return -ENOSPC;
	if (attr->priority >= LAB_FLOW_PRIORITIES)
		return -ENOMEM;
	if (attr->type != IB_FLOW_ATTR_NORMAL || attr->flags & IB_FLOW_ATTR_FLAGS_EGRESS)
		return -EOPNOTSUPP;
	err = lab_parse_specs(attr, &match);
	if (err)
		return err;
	flow->counters = to_lab_counters(match.counters);
	if (flow->counters) {
		/* This is what mlx5 makes of a command that its firmware does not know. */
		err = dev->fault[FAULT_FLOW_COUNTERS] ? -EINVAL
						      : load_points(flow->counters, udata);
		if (err)
			return err;
		flow->rule.counts = &flow->counters->counts;
	}
	if (dont_trap && dev->fault[FAULT_DONT_TRAP])
		return -EOPNOTSUPP;
	if (!lab_match_is_masked(&match))
		return -EINVAL;
	flow->rule.value = match.value;
	flow->rule.swallows = match.drop || !dont_trap;
	return lab_add_rule(to_lab_port(&dev->ib, attr->port), lab_flow_table(attr), &match.mask,
			    &flow->rule);
}

static struct ib_flow *create_flow(struct ib_qp *qp, struct ib_flow_attr *attr,
				   struct ib_udata *udata)
{
	struct lab_flow *flow = kzalloc(sizeof(*flow), GFP_KERNEL);
	struct lab_dev *dev = to_lab(qp->device);
	int err;

	if (!flow)
		return ERR_PTR(-ENOMEM);
	mutex_lock(&dev->lock);
	err = install(dev, flow, attr, udata);
	mutex_unlock(&dev->lock);
	if (err) {
		free_flow(flow);
		return ERR_PTR(err);
	}
	atomic_long_inc(&live_flows);
	return &flow->ib;
}

static int destroy_flow(struct ib_flow *ib)
{
	struct lab_flow *flow = container_of(ib, struct lab_flow, ib);

	lab_remove_rule(&flow->rule);
	free_flow(flow);
	atomic_long_dec(&live_flows);
	return 0;
}

const struct ib_device_ops lab_flow_ops = {
	.create_counters = create_counters,
	.read_counters = read_counters,
	.destroy_counters = destroy_counters,
	.create_flow = create_flow,
	.destroy_flow = destroy_flow,
	INIT_RDMA_OBJ_SIZE(ib_counters, lab_counters, ib),
};
