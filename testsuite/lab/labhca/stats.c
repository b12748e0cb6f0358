// SPDX-License-Identifier: GPL-2.0-or-later
/* Driver counters: those of a port, and the counter sets that QPs are bound to. */
#include <linux/delay.h>

#include "labhca.h"

/* The id is 8 bits wide in mlx5's firmware, which uses the first few itself. */
#define SET_IDS XA_LIMIT(4, 255)

LAB_TALLY(fw_queries);

struct counter_set {
	DECLARE_BITMAP(kept, LAB_MAX_STATS); /* events of other kinds go to the port */
	u64 value[];
};

static bool is_optional(struct lab_dev *dev, unsigned int index)
{
	return dev->kind->stats[index].flags & IB_STAT_FLAG_OPTIONAL;
}

static void delay(struct lab_dev *dev, enum lab_fault fault)
{
	u32 ms = READ_ONCE(dev->fault[fault]);

	if (ms)
		msleep(ms);
}

static int query_firmware(struct lab_dev *dev, enum lab_fault fault)
{
	atomic_long_inc(&fw_queries);
	delay(dev, FAULT_STATS_DELAY);
	return READ_ONCE(dev->fault[fault]) ? -EIO : 0;
}

static void report(struct lab_dev *dev, struct rdma_hw_stats *stats, const u64 *value)
{
	for (int i = 0; i < dev->num_stats; i++)
		stats->value[i] = i < dev->kind->num_queue_stats ? (u32)value[i] : value[i];
}

static struct rdma_hw_stats *alloc_port_stats(struct ib_device *ib, u32 port)
{
	struct lab_dev *dev = to_lab(ib);
	struct rdma_hw_stats *stats = rdma_alloc_hw_stats_struct(dev->kind->stats, dev->num_stats,
								 RDMA_HW_STATS_DEFAULT_LIFESPAN);

	for (int i = 0; stats && i < dev->num_stats; i++)
		if (is_optional(dev, i))
			set_bit(i, stats->is_disabled);
	return stats;
}

static int get_hw_stats(struct ib_device *ib, struct rdma_hw_stats *stats, u32 port, int index)
{
	struct lab_dev *dev = to_lab(ib);
	int err = query_firmware(dev, FAULT_STATS);

	if (err)
		return err;
	report(dev, stats, to_lab_port(ib, port)->hw);
	return dev->num_stats;
}

static int modify_hw_stat(struct ib_device *ib, u32 port, unsigned int index, bool enable)
{
	if (lab_fault_hits(to_lab(ib), FAULT_OPTIONAL, index + 1))
		return -EOPNOTSUPP;
	assign_bit(index, to_lab_port(ib, port)->enabled, enable);
	return 0;
}

static struct rdma_hw_stats *counter_alloc_stats(struct rdma_counter *counter)
{
	struct rdma_hw_stats *stats = alloc_port_stats(counter->device, counter->port);

	if (stats && lab_traffic)
		bitmap_andnot(stats->is_disabled, stats->is_disabled,
			      to_lab_port(counter->device, counter->port)->enabled,
			      stats->num_counters);
	return stats;
}

static int counter_update_stats(struct rdma_counter *counter)
{
	struct lab_dev *dev = to_lab(counter->device);
	struct counter_set *set = xa_load(&dev->sets, counter->id);
	int err = query_firmware(dev, FAULT_COUNTER);

	if (!err && set)
		report(dev, counter->stats, set->value);
	return err;
}

static int alloc_set(struct lab_dev *dev, struct rdma_counter *counter)
{
	struct counter_set *set = kzalloc(struct_size(set, value, dev->num_stats), GFP_KERNEL);

	if (!set)
		return -ENOMEM;
	bitmap_set(set->kept, 0, dev->kind->num_queue_stats);
	for (int i = 0; i < dev->num_stats; i++)
		if (is_optional(dev, i) && !test_bit(i, counter->stats->is_disabled))
			set_bit(i, set->kept);
	if (xa_alloc(&dev->sets, &counter->id, set, SET_IDS, GFP_KERNEL)) {
		kfree(set);
		return -ENOMEM;
	}
	return 0;
}

static int counter_bind_qp(struct rdma_counter *counter, struct ib_qp *qp)
{
	struct lab_dev *dev = to_lab(qp->device);

	delay(dev, FAULT_BIND_DELAY);
	if (lab_fault_hits(dev, FAULT_BIND, qp->qp_num))
		return -EOPNOTSUPP;
	if (!counter->id && alloc_set(dev, counter))
		return -ENOMEM;
	to_lab_qp(qp)->set_id = counter->id;
	qp->counter = counter;
	return 0;
}

static int counter_unbind_qp(struct ib_qp *qp)
{
	if (lab_fault_hits(to_lab(qp->device), FAULT_UNBIND, qp->qp_num))
		return -EOPNOTSUPP;
	to_lab_qp(qp)->set_id = 0;
	qp->counter = NULL;
	return 0;
}

static int counter_dealloc(struct rdma_counter *counter)
{
	struct lab_dev *dev = to_lab(counter->device);

	mutex_lock(&dev->lock);
	kfree(xa_erase(&dev->sets, counter->id));
	mutex_unlock(&dev->lock);
	return 0;
}

int lab_stat_index(struct lab_dev *dev, const char *name)
{
	for (int i = 0; i < dev->num_stats; i++)
		if (!strcmp(dev->kind->stats[i].name, name))
			return i;
	return -ENOENT;
}

int lab_inject(struct lab_dev *dev, u32 qpn, unsigned int index, u64 amount)
{
	struct counter_set *set;
	struct lab_qp *qp;
	int err = 0;

	mutex_lock(&dev->lock);
	qp = xa_load(&dev->qps, qpn);
	set = qp ? xa_load(&dev->sets, qp->set_id) : NULL;
	if (!qp || !qp->ib.port)
		err = -ENOENT;
	else if (set && test_bit(index, set->kept))
		set->value[index] += amount;
	else
		to_lab_port(&dev->ib, qp->ib.port)->hw[index] += amount;
	mutex_unlock(&dev->lock);
	return err;
}

void lab_reset_stats(struct lab_dev *dev)
{
	struct counter_set *set;
	struct lab_port *port;
	unsigned long id;

	mutex_lock(&dev->lock);
	xa_for_each(&dev->sets, id, set)
		memset64(set->value, 0, dev->num_stats);
	mutex_unlock(&dev->lock);
	for (port = dev->port; port < dev->port + dev->ib.phys_port_cnt; port++) {
		/* ib_core adds what freed QP counters had counted to every reading of the port. */
		struct rdma_hw_stats *freed = dev->ib.port_data[port->num].port_counter.hstats;

		if (freed)
			memset64(freed->value, 0, freed->num_counters);
		memset(port->hw, 0, sizeof(port->hw));
		memset(port->pma, 0, sizeof(port->pma));
		memset(port->eth, 0, sizeof(port->eth));
	}
}

const struct ib_device_ops lab_port_stats_ops = {
	.alloc_hw_port_stats = alloc_port_stats,
	.get_hw_stats = get_hw_stats,
};

const struct ib_device_ops lab_qp_stats_ops = {
	.modify_hw_stat = modify_hw_stat,
	.counter_alloc_stats = counter_alloc_stats,
	.counter_update_stats = counter_update_stats,
	.counter_bind_qp = counter_bind_qp,
	.counter_unbind_qp = counter_unbind_qp,
	.counter_dealloc = counter_dealloc,
};
