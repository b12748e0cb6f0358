// SPDX-License-Identifier: GPL-2.0-or-later
/* The module's life, and devices: plugging, unplugging, identity and link state. */
#include <linux/rtnetlink.h>
#include <rdma/ib_cache.h>
#include <rdma/mlx5-abi.h>

#include "labhca.h"

#define MAX_DEVS 512

static unsigned int devs = 3, ports = 1;
module_param(devs, uint, 0444);
module_param(ports, uint, 0444);

static DEFINE_XARRAY_ALLOC(devices);

static int tally_set(const char *text, const struct kernel_param *kp)
{
	long value;
	int err = kstrtol(text, 0, &value);

	if (!err)
		atomic_long_set(kp->arg, value);
	return err;
}

static int tally_get(char *buf, const struct kernel_param *kp)
{
	return sprintf(buf, "%ld\n", atomic_long_read(kp->arg));
}

const struct kernel_param_ops lab_tally_ops = { .set = tally_set, .get = tally_get };

static int query_device(struct ib_device *ib, struct ib_device_attr *attr, struct ib_udata *udata)
{
	attr->vendor_id = 0x2c9;
	attr->sys_image_guid = ib->node_guid;
	attr->max_qp = attr->max_cq = attr->max_pd = attr->max_mr = 1 << 18;
	attr->max_qp_wr = attr->max_cqe = 1 << 15;
	attr->max_send_sge = attr->max_recv_sge = 30;
#if LAB_OLD_VERBS
	attr->device_cap_flags = IB_DEVICE_LOCAL_DMA_LKEY | IB_DEVICE_ON_DEMAND_PAGING;
#else
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY | IBK_ON_DEMAND_PAGING;
#endif
	return 0;
}

static int query_port(struct ib_device *ib, lab_port_num num, struct ib_port_attr *attr)
{
	struct lab_port *port = to_lab_port(ib, num);

	attr->state = port->state;
	attr->phys_state = attr->state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_DISABLED
						       : IB_PORT_PHYS_STATE_LINK_UP;
	attr->max_mtu = attr->active_mtu = IB_MTU_4096;
	attr->active_width = port->width;
	attr->active_speed = port->speed;
	attr->lid = port->lid;
	attr->lmc = port->lmc;
	attr->gid_tbl_len = LAB_GIDS;
	attr->pkey_tbl_len = 1;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *ib, lab_port_num port)
{
	return to_lab(ib)->kind->link_layer;
}

/* Claims neither RoCE nor a MAD interface, which would bring in netdevs' GIDs and QPs 0 and 1. */
static int get_port_immutable(struct ib_device *ib, lab_port_num port,
			      struct ib_port_immutable *imm)
{
	if (get_link_layer(ib, port) == IB_LINK_LAYER_INFINIBAND)
		imm->core_cap_flags = RDMA_CORE_CAP_PROT_IB;
	else if (get_link_layer(ib, port) == IB_LINK_LAYER_ETHERNET)
		imm->core_cap_flags = RDMA_CORE_PORT_RAW_PACKET;
	imm->gid_tbl_len = LAB_GIDS;
	imm->pkey_tbl_len = 1;
	return 0;
}

static int query_gid(struct ib_device *ib, lab_port_num port, int index, union ib_gid *gid)
{
	*gid = to_lab_port(ib, port)->gid[index];
	return 0;
}

static int query_pkey(struct ib_device *ib, lab_port_num port, u16 index, u16 *pkey)
{
	*pkey = 0xffff;
	return 0;
}

static void get_dev_fw_str(struct ib_device *ib, char *text)
{
	strscpy(text, to_lab(ib)->kind->fw_ver, IB_FW_VERSION_NAME_MAX);
}

/* node_exporter drops a device that lacks these files. */
static ssize_t identity_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct lab_kind *kind = to_lab(rdma_device_to_ibdev(dev))->kind;

	/* Devices of one board are compared with each other, so other vendors get their own. */
	return sysfs_emit(buf, "%s\n", strstarts(kind->dev_name, "mlx5") ? "labhca" : kind->name);
}

static DEVICE_ATTR(board_id, 0444, identity_show, NULL);
static DEVICE_ATTR(hca_type, 0444, identity_show, NULL);
static struct attribute *identity_attrs[] = { &dev_attr_board_id.attr, &dev_attr_hca_type.attr,
					      NULL };
static const struct attribute_group identity_group = { .attrs = identity_attrs };

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_MLX5, /* so that libmlx5 serves every personality */
	.uverbs_abi_ver = MLX5_IB_UVERBS_ABI_VERSION,
#if !LAB_OLD_VERBS
	.device_group = &identity_group,
#endif
	.query_device = query_device,
	.query_port = query_port,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.get_port_immutable = get_port_immutable,
	.get_link_layer = get_link_layer,
	.get_dev_fw_str = get_dev_fw_str,
};

void lab_set_state(struct lab_port *port, enum ib_port_state state)
{
	struct ib_event event = {
		.device = &port->dev->ib,
		.element.port_num = port->num,
		.event = state == IB_PORT_ACTIVE ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR,
	};

	port->state = state;
	if (port->netdev && state == IB_PORT_DOWN)
		netif_carrier_off(port->netdev);
	else if (port->netdev)
		netif_carrier_on(port->netdev);
	ib_dispatch_event(&event);
}

/* ib_core gives the type of RoCE v2 only to the GIDs that it makes of a netdev's addresses. */
static void mark_as_roce_v2(struct lab_port *port, int index)
{
	const struct ib_gid_attr *attr = rdma_get_gid_attr(&port->dev->ib, port->num, index);

	if (IS_ERR(attr))
		return;
	((struct ib_gid_attr *)attr)->gid_type = IB_GID_TYPE_ROCE_UDP_ENCAP;
	rdma_put_gid_attr(attr);
}

/* Returns when ib_core, which does that in the background, has read the table again. */
void lab_announce_gids(struct lab_port *port)
{
	struct ib_event event = {
		.device = &port->dev->ib,
		.element.port_num = port->num,
		.event = IB_EVENT_GID_CHANGE,
	};

	ib_dispatch_event(&event);
	for (int i = 0, tries = 0; i < LAB_GIDS && tries < 1000; tries++) {
		union ib_gid cached = {};

		rdma_query_gid(&port->dev->ib, port->num, i, &cached);
		if (memcmp(&cached, &port->gid[i], sizeof(cached)))
			msleep(1);
		else
			i++;
	}
	for (int i = 0; port->netdev && i < LAB_GIDS; i++)
		mark_as_roce_v2(port, i);
}

int lab_set_speed(struct lab_port *port, u32 gbps)
{
	static const struct {
		u16 gbps, width, speed;
	} rates[] = {
		{ 0, 0, 0 }, /* no valid width, so that the rate file fails to read */
		{ 10, IB_WIDTH_1X, IB_SPEED_QDR },
		{ 25, IB_WIDTH_1X, IB_SPEED_EDR },
		{ 40, IB_WIDTH_4X, IB_SPEED_QDR },
		{ 50, IB_WIDTH_2X, IB_SPEED_EDR },
		{ 56, IB_WIDTH_4X, IB_SPEED_FDR },
		{ 100, IB_WIDTH_4X, IB_SPEED_EDR },
		{ 200, IB_WIDTH_4X, IB_SPEED_HDR },
		{ 400, IB_WIDTH_4X, IB_SPEED_NDR },
		{ 800, IB_WIDTH_8X, IB_SPEED_NDR },
	};

	for (int i = 0; i < ARRAY_SIZE(rates); i++) {
		if (rates[i].gbps != gbps)
			continue;
		port->gbps = gbps;
		port->width = rates[i].width;
		port->speed = rates[i].speed;
		return 0;
	}
	return -EINVAL;
}

/* ib_core decides what a device offers from the operations that it has. */
static void set_ops(struct lab_dev *dev)
{
	unsigned int features = dev->kind->features;

#if LAB_OLD_VERBS
	/* Every command is allowed for which the device has an operation. */
	dev->ib.uverbs_cmd_mask = dev->ib.uverbs_ex_cmd_mask = U64_MAX;
	rdma_set_device_sysfs_group(&dev->ib, &identity_group);
	for (int i = 0; i < dev->num_stats; i++)
		dev->stat_names[i] = dev->kind->stats[i].name;
	for (int i = 0; i < dev->kind->num_device_stats; i++)
		dev->device_stat_names[i] = dev->kind->device_stats[i].name;
#endif
	ib_set_device_ops(&dev->ib, &device_ops);
	ib_set_device_ops(&dev->ib, &lab_verbs_ops);
	if (dev->num_stats)
		ib_set_device_ops(&dev->ib, &lab_port_stats_ops);
	if (dev->kind->num_device_stats)
		ib_set_device_ops(&dev->ib, &lab_device_stats_ops);
	if (features & (LAB_MLX5 | LAB_IONIC))
		ib_set_device_ops(&dev->ib, &lab_qp_stats_ops);
	if (features & LAB_MLX5) {
		ib_set_device_ops(&dev->ib, &lab_optional_stats_ops);
		ib_set_device_ops(&dev->ib, &lab_mr_stats_ops);
		ib_set_device_ops(&dev->ib, &lab_flow_ops);
		ib_set_device_ops(&dev->ib, &lab_context_ops);
	}
	if (features & LAB_PMA)
		ib_set_device_ops(&dev->ib, &lab_pma_ops);
	if (features & LAB_PMA_MISSING)
		ib_set_device_ops(&dev->ib, &lab_pma_missing_ops);
}

static void free_dev(struct lab_dev *dev)
{
	struct lab_port *port;
	LIST_HEAD(netdevs);

	rtnl_lock();
	for (port = dev->port; port < dev->port + dev->ib.phys_port_cnt; port++) {
		lab_detach(port);
		if (!port->netdev)
			continue;
		ib_device_set_netdev(&dev->ib, NULL, port->num);
		unregister_netdevice_queue(port->netdev, &netdevs);
		if (port->standby)
			unregister_netdevice_queue(port->standby, &netdevs);
	}
	unregister_netdevice_many(&netdevs);
	rtnl_unlock();
	lab_pci_remove(dev);
	xa_erase(&devices, dev->slot);
	ib_dealloc_device(&dev->ib);
}

struct lab_dev *lab_plug(const struct lab_kind *kind, const char *name, unsigned int num_ports)
{
	struct lab_port *port;
	struct lab_dev *dev;
	int err;

	num_ports = num_ports ?: ports;
	if (num_ports > LAB_MAX_PORTS)
		return ERR_PTR(-EINVAL);
	dev = ib_alloc_device(lab_dev, ib);
	if (!dev)
		return ERR_PTR(-ENOMEM);
	err = xa_alloc(&devices, &dev->slot, dev, XA_LIMIT(0, MAX_DEVS - 1), GFP_KERNEL);
	if (err) {
		ib_dealloc_device(&dev->ib);
		return ERR_PTR(err);
	}
	dev->kind = kind;
	dev->first_set_id = kind->first_set_id;
	dev->num_stats = kind->num_stats;
	mutex_init(&dev->lock);
	xa_init_flags(&dev->qps, XA_FLAGS_ALLOC);
	xa_init_flags(&dev->sets, XA_FLAGS_ALLOC);
	INIT_LIST_HEAD(&dev->mrs);
	dev->ib.node_type = RDMA_NODE_IB_CA;
	dev->ib.node_guid = cpu_to_be64(0x0200000000000001ULL + dev->slot);
	dev->ib.phys_port_cnt = num_ports;
	dev->ib.num_comp_vectors = 1;
	set_ops(dev);
	if (kind->driver)
		err = lab_pci_add(dev);
	for (port = dev->port; port < dev->port + dev->ib.phys_port_cnt; port++) {
		port->dev = dev;
		port->num = port - dev->port + 1;
		port->state = IB_PORT_ACTIVE;
		port->gid[0].global.subnet_prefix = cpu_to_be64(0xfe80ULL << 48);
		port->gid[0].global.interface_id =
			cpu_to_be64(0x0200000000000000ULL | dev->slot << 16 | port->num);
		port->pause_priorities = U8_MAX;
		lab_set_speed(port, 100);
		for (int i = 0; i < LAB_FLOW_TABLES; i++)
			INIT_LIST_HEAD(&port->flow_tables[i]);
		if (lab_is_representor(port) && port->num == 1)
			port->state = IB_PORT_DOWN;
		else if (!err && kind->link_layer == IB_LINK_LAYER_ETHERNET)
			err = lab_netdev_add(port);
	}
	err = err ?: ib_register_device(&dev->ib, name ?: kind->dev_name, NULL);
	if (err) {
		free_dev(dev);
		return ERR_PTR(err);
	}
	return dev;
}

void lab_unbind(struct lab_dev *dev)
{
	if (!dev->is_unbound)
		ib_unregister_device(&dev->ib);
	dev->is_unbound = true;
}

void lab_unplug(struct lab_dev *dev)
{
	lab_unbind(dev);
	free_dev(dev);
}

struct lab_dev *lab_find_dev(const char *name)
{
	struct lab_dev *dev;
	unsigned long slot;

	xa_for_each(&devices, slot, dev)
		if (!strcmp(dev_name(&dev->ib.dev), name))
			return dev;
	return NULL;
}

static void remove_all(void)
{
	struct lab_dev *dev;
	unsigned long slot;

	xa_for_each(&devices, slot, dev)
		lab_unplug(dev);
	unregister_netdevice_notifier(&lab_netdev_notifier);
	lab_verbs_exit();
}

/* Commands are taken last and stopped first, so that these two need no lock. */
static int __init lab_init(void)
{
	int err;

	if (devs > MAX_DEVS || ports < 1 || ports > LAB_MAX_PORTS)
		return -EINVAL;
	lab_kinds_init();
	lab_eth_init();
	lab_pma_init();
	err = lab_verbs_init();
	if (err)
		return err;
	err = register_netdevice_notifier(&lab_netdev_notifier);
	for (int i = 0; i < devs && !err; i++)
		err = PTR_ERR_OR_ZERO(lab_plug(lab_find_kind("mlx5"), NULL, 0));
	err = err ?: lab_register(&lab_hca_driver);
	if (err)
		remove_all();
	return err;
}

static void __exit lab_exit(void)
{
	lab_unregister();
	remove_all();
}

module_init(lab_init);
module_exit(lab_exit);
MODULE_DESCRIPTION("RDMA devices for testing statistics");
MODULE_LICENSE("GPL");
