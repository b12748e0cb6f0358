// SPDX-License-Identifier: GPL-2.0-or-later
/* The netdev of an Ethernet port. It carries mlx5's ethtool statistics, and no frames. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>

#include "labhca.h"

#define NUM_PRIORITIES 8
#define NUM_RINGS 2

LAB_TALLY(ethtool_queries);

static char names[LAB_ETH_STATS][ETH_GSTRING_LEN];
static unsigned int num_names;

/* Adds each word of a list, with its '#' replaced by the infix. */
static void add_names(const char *list, const char *infix)
{
	while (*list && !WARN_ON(num_names == LAB_ETH_STATS)) {
		int length = strcspn(list, " "), head = strcspn(list, "# ");
		int tail = max(length - head - 1, 0);

		snprintf(names[num_names++], ETH_GSTRING_LEN, "%.*s%s%.*s", head, list, infix, tail,
			 list + length - tail);
		list = skip_spaces(list + length);
	}
}

static void add_numbered(const char *list, int count)
{
	for (char digit[] = "0"; digit[0] < '0' + count; digit[0]++)
		add_names(list, digit);
}

void lab_eth_init(void)
{
	add_names("rx_packets rx_bytes tx_packets tx_bytes rx_csum_none rx_out_of_buffer "
		  "rx_vport_rdma_unicast_packets rx_vport_rdma_unicast_bytes "
		  "tx_vport_rdma_unicast_packets tx_vport_rdma_unicast_bytes "
		  "tx_packets_phy rx_packets_phy rx_crc_errors_phy tx_bytes_phy rx_bytes_phy "
		  "rx_symbol_err_phy rx_pause_ctrl_phy tx_pause_ctrl_phy rx_discards_phy "
		  "tx_discards_phy tx_errors_phy link_down_events_phy rx_pcs_symbol_err_phy "
		  "rx_corrected_bits_phy",
		  "");
	add_numbered("rx_err_lane_#_phy", 4);
	add_numbered("rx_prio#_bytes rx_prio#_packets rx_prio#_discards tx_prio#_bytes "
		     "tx_prio#_packets",
		     NUM_PRIORITIES);
	add_numbered("rx_prio#_pause rx_prio#_pause_duration tx_prio#_pause "
		     "tx_prio#_pause_duration rx_prio#_pause_transition",
		     NUM_PRIORITIES);
	add_names("rx_global_pause rx_global_pause_duration tx_global_pause "
		  "tx_global_pause_duration rx_global_pause_transition "
		  "tx_pause_storm_warning_events tx_pause_storm_error_events",
		  "");
	add_numbered("rx#_packets rx#_bytes tx#_packets tx#_bytes", NUM_RINGS);
	add_numbered("rx_prio#_buf_discard rx_prio#_cong_discard rx_prio#_marked", NUM_PRIORITIES);
}

int lab_eth_index(const char *name)
{
	for (int i = 0; i < num_names; i++)
		if (!strcmp(names[i], name))
			return i;
	return -ENOENT;
}

static struct lab_port *port_of(struct net_device *netdev)
{
	return *(struct lab_port **)netdev_priv(netdev);
}

static void get_drvinfo(struct net_device *netdev, struct ethtool_drvinfo *info)
{
	strscpy(info->driver, KBUILD_MODNAME, sizeof(info->driver));
	strscpy(info->fw_version, port_of(netdev)->dev->kind->fw_ver, sizeof(info->fw_version));
}

static int get_link_ksettings(struct net_device *netdev, struct ethtool_link_ksettings *link)
{
	link->base.speed = port_of(netdev)->gbps * 1000 ?: SPEED_UNKNOWN;
	link->base.duplex = DUPLEX_FULL;
	return 0;
}

static int get_sset_count(struct net_device *netdev, int set)
{
	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;
	return READ_ONCE(port_of(netdev)->dev->fault[FAULT_ETHTOOL]) ? -EIO : num_names;
}

static void get_strings(struct net_device *netdev, u32 set, u8 *data)
{
	memcpy(data, names, num_names * ETH_GSTRING_LEN);
}

static void get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats, u64 *data)
{
	atomic_long_inc(&ethtool_queries);
	memcpy(data, port_of(netdev)->eth, num_names * sizeof(*data));
}

static const struct ethtool_ops ethtool_ops = {
	.get_drvinfo = get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = get_link_ksettings,
	.get_sset_count = get_sset_count,
	.get_strings = get_strings,
	.get_ethtool_stats = get_ethtool_stats,
};

static netdev_tx_t discard(struct sk_buff *skb, struct net_device *netdev)
{
	dev_kfree_skb(skb);
	return NETDEV_TX_OK;
}

static const struct net_device_ops netdev_ops = { .ndo_start_xmit = discard };

int lab_netdev_add(struct lab_port *port)
{
	u32 slot = port->dev->slot;
	u8 mac[ETH_ALEN] = { 2, 0, 0, slot >> 8, slot, port->num };
	struct net_device *netdev;
	char name[IFNAMSIZ];
	int err;

	snprintf(name, sizeof(name), "lab%hup%hhu", (u16)slot, (u8)port->num);
	netdev = alloc_netdev(sizeof(port), name, NET_NAME_PREDICTABLE, ether_setup);
	if (!netdev)
		return -ENOMEM;
	*(struct lab_port **)netdev_priv(netdev) = port;
	netdev->netdev_ops = &netdev_ops;
	netdev->ethtool_ops = &ethtool_ops;
	netdev->needs_free_netdev = true;
	netdev->priv_flags |= IFF_NO_QUEUE;
	eth_hw_addr_set(netdev, mac);
	err = register_netdev(netdev);
	if (err) {
		free_netdev(netdev);
		return err;
	}
	port->netdev = netdev;
	return ib_device_set_netdev(&port->dev->ib, netdev, port->num);
}
