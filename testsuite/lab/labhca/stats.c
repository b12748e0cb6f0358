// SPDX-License-Identifier: GPL-2.0-or-later
/* Driver counters: those of a port, and the counter sets that QPs are bound to. */
#include "labhca.h"

LAB_TALLY(fw_queries);

struct counter_set {
	struct rdma_counter *counter;
	DECLARE_BITMAP(kept, LAB_MAX_STATS); /* events of other kinds go to the port */
	u64 value[];
};

static int query_firmware(struct lab_dev *dev, enum lab_fault fault)
{
	atomic_long_inc(&fw_queries);
	lab_delay(dev, "stats", FAULT_STATS_DELAY);
	return READ_ONCE(dev->fault[fault]) ? -EIO : 0;
}

static void report(struct lab_dev *dev, struct rdma_hw_stats *stats, const u64 *value)
{
	for (int i = 0; i < dev->num_stats; i++)
		stats->value[i] = i < dev->kind->num_queue_stats ? (u32)value[i] : value[i];
}

#if !LAB_HAS_OPTIONAL_STATS
static struct rdma_hw_stats *alloc_port_stats(struct ib_device *ib, lab_port_num port)
{
	struct lab_dev *dev = to_lab(ib);

	/* Port 0 asks for the device's own counters. */
	if (!port && !dev->kind->num_device_stats)
		return NULL;
	if (!port)
		return rdma_alloc_hw_stats_struct(dev->device_stat_names,
						  dev->kind->num_device_stats,
						  RDMA_HW_STATS_DEFAULT_LIFESPAN);
	return rdma_alloc_hw_stats_struct(dev->stat_names, dev->num_stats,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}
#else
static struct rdma_hw_stats *alloc_port_stats(struct ib_device *ib, lab_port_num port)
{
	struct lab_dev *dev = to_lab(ib);
	struct rdma_hw_stats *stats = rdma_alloc_hw_stats_struct(dev->kind->stats, dev->num_stats,
								 RDMA_HW_STATS_DEFAULT_LIFESPAN);

	for (int i = 0; stats && i < dev->num_stats; i++)
		if (dev->kind->stats[i].flags & IB_STAT_FLAG_OPTIONAL)
			set_bit(i, stats->is_disabled);
	return stats;
}

static struct rdma_hw_stats *alloc_device_stats(struct ib_device *ib)
{
	const struct lab_kind *kind = to_lab(ib)->kind;

	return rdma_alloc_hw_stats_struct(kind->device_stats, kind->num_device_stats,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}
#endif

static int get_hw_stats(struct ib_device *ib, struct rdma_hw_stats *stats, lab_port_num port,
			int index)
{
	struct lab_dev *dev = to_lab(ib);
	int err = query_firmware(dev, FAULT_STATS);

	if (err)
		return err;
	if (!port) {
		memcpy(stats->value, dev->hw, stats->num_counters * sizeof(u64));
		return stats->num_counters;
	}
	report(dev, stats, to_lab_port(ib, port)->hw);
	return dev->num_stats;
}

#if LAB_HAS_OPTIONAL_STATS
static int modify_hw_stat(struct ib_device *ib, u32 port, unsigned int index, bool enable)
{
	if (lab_fault_hits(to_lab(ib), FAULT_OPTIONAL, index + 1))
		return -EOPNOTSUPP;
	assign_bit(index, to_lab_port(ib, port)->enabled, enable);
	return 0;
}
#endif

static struct rdma_hw_stats *counter_alloc_stats(struct rdma_counter *counter)
{
	return alloc_port_stats(counter->device, counter->port);
}

/* ionic keeps nothing for a counter: it asks each present QP, with a command for each. */
static int sum_qps(struct lab_dev *dev, struct counter_set *set, struct rdma_hw_stats *stats)
{
	unsigned int num_qps = 0;
	unsigned long qpn;
	struct lab_qp *qp;
	int err = 0;

	mutex_lock(&dev->lock);
	memset64(stats->value, 0, dev->num_stats);
	xa_for_each(&dev->qps, qpn, qp) {
		if (qp->set != set)
			continue;
		num_qps++;
		for (int i = 0; i < dev->num_stats; i++)
			stats->value[i] += qp->value[i];
	}
	mutex_unlock(&dev->lock);
	while (num_qps-- && !err)
		err = query_firmware(dev, FAULT_COUNTER);
	/* The driver clears the values first, so a failed query leaves zeros. */
	if (err)
		memset64(stats->value, 0, dev->num_stats);
	return err;
}

static int counter_update_stats(struct rdma_counter *counter)
{
	struct lab_dev *dev = to_lab(counter->device);
	struct counter_set *set = xa_load(&dev->sets, counter->id);
	int err;

	if (set && dev->kind->features & LAB_IONIC)
		return sum_qps(dev, set, counter->stats);
	err = query_firmware(dev, FAULT_COUNTER);
	if (!err && set)
		report(dev, counter->stats, set->value);
	return err;
}

/* The id is 8 bits wide in mlx5's firmware, and 24 bits in ionic's driver. */
struct xa_limit lab_set_ids(struct lab_dev *dev)
{
	return XA_LIMIT(READ_ONCE(dev->first_set_id),
			dev->kind->features & LAB_IONIC ? 0xffffff : 255);
}

static int alloc_set(struct lab_dev *dev, struct rdma_counter *counter)
{
	struct counter_set *set = kzalloc(struct_size(set, value, dev->num_stats), GFP_KERNEL);

	if (!set)
		return -ENOMEM;
	set->counter = counter;
	bitmap_set(set->kept, 0, dev->kind->num_queue_stats);
	if (xa_alloc(&dev->sets, &counter->id, set, lab_set_ids(dev), GFP_KERNEL)) {
		kfree(set);
		return -ENOMEM;
	}
	return 0;
}

/* A counter has id 0 until its first bind, and 0 is also a valid id. Needs the device's lock. */
static struct counter_set *find_set(struct lab_dev *dev, struct rdma_counter *counter)
{
	struct counter_set *set = xa_load(&dev->sets, counter->id);

	return set && set->counter == counter ? set : NULL;
}

/* As mlx5 does at each bind, if ib_core says so: adds the port's enabled optional counters. */
static void keep_optional_stats(struct lab_dev *dev, struct counter_set *set)
{
#if LAB_HAS_QP_OPTIONAL_STATS
	struct rdma_counter *counter = set->counter;
	unsigned int i;

	if (!counter->mode.bind_opcnt)
		return;
	for_each_set_bit(i, to_lab_port(&dev->ib, counter->port)->enabled, dev->num_stats)
	{
		set_bit(i, set->kept);
		clear_bit(i, counter->stats->is_disabled);
	}
#endif
}

#if LAB_HAS_QP_OPTIONAL_STATS
static int counter_bind_qp(struct rdma_counter *counter, struct ib_qp *qp, u32 port)
#else
static int counter_bind_qp(struct rdma_counter *counter, struct ib_qp *qp)
#endif
{
	struct lab_dev *dev = to_lab(qp->device);
	int err;

	lab_delay(dev, "bind", FAULT_BIND_DELAY);
	if (lab_fault_hits(dev, FAULT_BIND, qp->qp_num))
		return -EOPNOTSUPP;
	mutex_lock(&dev->lock);
	err = find_set(dev, counter) ? 0 : alloc_set(dev, counter);
	if (!err) {
		to_lab_qp(qp)->set = find_set(dev, counter);
		keep_optional_stats(dev, to_lab_qp(qp)->set);
		qp->counter = counter;
	}
	mutex_unlock(&dev->lock);
	return err;
}

#if LAB_HAS_QP_OPTIONAL_STATS
static int counter_unbind_qp(struct ib_qp *qp, u32 port)
#else
static int counter_unbind_qp(struct ib_qp *qp)
#endif
{
	struct lab_dev *dev = to_lab(qp->device);

	if (lab_fault_hits(dev, FAULT_UNBIND, qp->qp_num))
		return -EOPNOTSUPP;
	mutex_lock(&dev->lock);
	to_lab_qp(qp)->set = NULL;
	mutex_unlock(&dev->lock);
	qp->counter = NULL;
	return 0;
}

static int counter_dealloc(struct rdma_counter *counter)
{
	struct lab_dev *dev = to_lab(counter->device);

	mutex_lock(&dev->lock);
	if (find_set(dev, counter))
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

static void charge(struct lab_dev *dev, struct lab_qp *qp, unsigned int index, u64 amount)
{
	if (qp->value)
		qp->value[index] += amount;
	if (qp->set && test_bit(index, qp->set->kept))
		qp->set->value[index] += amount;
	else if (!qp->set || !qp->value)
		to_lab_port(&dev->ib, qp->ib.port)->hw[index] += amount;
}

int lab_inject(struct lab_dev *dev, u32 qpn, unsigned int index, u64 amount)
{
	struct lab_qp *qp;
	int err = 0;

	mutex_lock(&dev->lock);
	qp = xa_load(&dev->qps, qpn);
	if (qp && qp->ib.port)
		charge(dev, qp, index, amount);
	else
		err = -ENOENT;
	mutex_unlock(&dev->lock);
	return err;
}

void lab_reset_stats(struct lab_dev *dev)
{
	struct counter_set *set;
	struct lab_port *port;
	struct lab_qp *qp;
	unsigned long id;

	mutex_lock(&dev->lock);
	xa_for_each(&dev->sets, id, set)
		memset64(set->value, 0, dev->num_stats);
	xa_for_each(&dev->qps, id, qp)
		if (qp->value)
			memset64(qp->value, 0, dev->num_stats);
	mutex_unlock(&dev->lock);
	memset(dev->hw, 0, sizeof(dev->hw));
	for (port = dev->port; port < dev->port + dev->ib.phys_port_cnt; port++) {
		/* ib_core adds what freed QP counters had counted to every reading of the port. */
		struct rdma_hw_stats *freed = dev->ib.port_data[port->num].port_counter.hstats;

		if (freed)
			memset64(freed->value, 0, freed->num_counters);
		memset(port->hw, 0, sizeof(port->hw));
		memset(port->pma, 0, sizeof(port->pma));
		lab_eth_reset(port->netdev);
		lab_eth_reset(port->standby);
	}
}

const struct ib_device_ops lab_port_stats_ops = {
#if LAB_OLD_VERBS
	.alloc_hw_stats = alloc_port_stats,
#else
	.alloc_hw_port_stats = alloc_port_stats,
#endif
	.get_hw_stats = get_hw_stats,
};

const struct ib_device_ops lab_device_stats_ops = {
#if !LAB_OLD_VERBS
	.alloc_hw_device_stats = alloc_device_stats,
#endif
};

const struct ib_device_ops lab_optional_stats_ops = {
#if LAB_HAS_OPTIONAL_STATS
	.modify_hw_stat = modify_hw_stat,
#endif
};

#if LAB_HAS_QP_OPTIONAL_STATS
struct lab_counter {
	struct rdma_counter ib;
};

static void counter_init(struct rdma_counter *counter)
{
}
#endif

const struct ib_device_ops lab_qp_stats_ops = {
	.counter_alloc_stats = counter_alloc_stats,
	.counter_update_stats = counter_update_stats,
	.counter_bind_qp = counter_bind_qp,
	.counter_unbind_qp = counter_unbind_qp,
	.counter_dealloc = counter_dealloc,
#if LAB_HAS_QP_OPTIONAL_STATS
	.counter_init = counter_init,
	INIT_RDMA_OBJ_SIZE(rdma_counter, lab_counter, ib),
#endif
};
