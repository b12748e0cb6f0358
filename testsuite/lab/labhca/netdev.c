// SPDX-License-Identifier: GPL-2.0-or-later
/* The netdevs of an Ethernet port. They carry ethtool statistics, and no frames. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <net/dcbnl.h>

#include "labhca.h"

#define NUM_PRIORITIES LAB_PAUSE_PRIORITIES
#define NUM_RINGS 2

LAB_TALLY(ethtool_queries);

/* Every ethtool name that a driver can list. */
struct name_table {
	char name[LAB_ETH_STATS][ETH_GSTRING_LEN];
	u8 needs_pause[LAB_ETH_STATS]; /* listed only while these priorities have pause enabled */
	unsigned int count;
};

struct lab_netdev {
	struct lab_port *port;
	const struct name_table *names;
	u64 value[LAB_ETH_STATS];
};

static struct name_table mlx5_names, ionic_names, bnxt_names;

/* Adds each word of a list, with its '#' replaced by the infix. */
static void add_names(struct name_table *table, const char *list, const char *infix, u8 needs_pause)
{
	while (*list && !WARN_ON(table->count == LAB_ETH_STATS)) {
		int length = strcspn(list, " "), head = strcspn(list, "# ");
		int tail = max(length - head - 1, 0);

		table->needs_pause[table->count] = needs_pause;
		snprintf(table->name[table->count++], ETH_GSTRING_LEN, "%.*s%s%.*s", head, list,
			 infix, tail, list + length - tail);
		list = skip_spaces(list + length);
	}
}

static void add_plain(struct name_table *table, const char *list)
{
	add_names(table, list, "", 0);
}

static void add_numbered(struct name_table *table, const char *list, int count)
{
	for (char digit[] = "0"; digit[0] < '0' + count; digit[0]++)
		add_names(table, list, digit, 0);
}

static void add_mlx5_names(struct name_table *table)
{
	add_plain(table,
		  "rx_packets rx_bytes tx_packets tx_bytes rx_csum_none rx_out_of_buffer "
		  "rx_vport_rdma_unicast_packets rx_vport_rdma_unicast_bytes "
		  "tx_vport_rdma_unicast_packets tx_vport_rdma_unicast_bytes "
		  "rx_vport_rdma_multicast_packets rx_vport_rdma_multicast_bytes "
		  "tx_vport_rdma_multicast_packets tx_vport_rdma_multicast_bytes "
		  "tx_packets_phy rx_packets_phy rx_crc_errors_phy tx_bytes_phy rx_bytes_phy "
		  "rx_symbol_err_phy rx_pause_ctrl_phy tx_pause_ctrl_phy rx_discards_phy "
		  "tx_discards_phy tx_errors_phy link_down_events_phy rx_pcs_symbol_err_phy "
		  "rx_corrected_bits_phy");
	add_numbered(table, "rx_err_lane_#_phy", 4);
	add_numbered(table,
		     "rx_prio#_bytes rx_prio#_packets rx_prio#_discards tx_prio#_bytes "
		     "tx_prio#_packets",
		     NUM_PRIORITIES);
	for (char digit[] = "0"; digit[0] < '0' + NUM_PRIORITIES; digit[0]++)
		add_names(table,
			  "rx_prio#_pause rx_prio#_pause_duration tx_prio#_pause "
			  "tx_prio#_pause_duration rx_prio#_pause_transition",
			  digit, BIT(digit[0] - '0'));
	add_plain(table, "rx_global_pause rx_global_pause_duration tx_global_pause "
			 "tx_global_pause_duration rx_global_pause_transition "
			 "tx_pause_storm_warning_events tx_pause_storm_error_events");
	add_numbered(table, "rx#_packets rx#_bytes tx#_packets tx#_bytes", NUM_RINGS);
	add_numbered(table, "rx_prio#_buf_discard rx_prio#_cong_discard rx_prio#_marked",
		     NUM_PRIORITIES);
	add_plain(table,
		  "rx_pci_signal_integrity tx_pci_signal_integrity outbound_pci_buffer_overflow "
		  "outbound_pci_stalled_rd outbound_pci_stalled_wr outbound_pci_stalled_rd_events "
		  "outbound_pci_stalled_wr_events");
}

static void add_ionic_names(struct name_table *table)
{
	add_plain(table,
		  "tx_packets tx_bytes rx_packets rx_bytes hw_rx_dropped frames_rx_pause "
		  "frames_rx_pripause frames_rx_stomped_crc frames_rx_dropped frames_tx_pripause");
	add_numbered(table, "frames_tx_pri_#", NUM_PRIORITIES);
	add_numbered(table, "frames_rx_pri_#", NUM_PRIORITIES);
	add_numbered(table, "tx_pripause_#_1us_count", NUM_PRIORITIES);
	add_numbered(table, "rx_pripause_#_1us_count", NUM_PRIORITIES);
	add_plain(table, "rx_pause_1us_count");
}

static void add_bnxt_names(struct name_table *table)
{
	add_plain(table,
		  "rx_total_frames rx_fcs_err_frames rx_pause_frames rx_pfc_frames tx_pause_frames "
		  "tx_pfc_frames link_down_events rx_pcs_symbol_err rx_corrected_bits");
	add_numbered(table,
		     "rx_pfc_ena_frames_pri# tx_pfc_ena_frames_pri# pfc_pri#_rx_duration_us "
		     "pfc_pri#_rx_transitions pfc_pri#_tx_duration_us pfc_pri#_tx_transitions",
		     NUM_PRIORITIES);
}

void lab_eth_init(void)
{
	add_bnxt_names(&bnxt_names);
	add_mlx5_names(&mlx5_names);
	add_ionic_names(&ionic_names);
}

u64 *lab_eth_value(struct net_device *netdev, const char *name)
{
	struct lab_netdev *lab = netdev_priv(netdev);

	for (int i = 0; i < lab->names->count; i++)
		if (!strcmp(lab->names->name[i], name))
			return &lab->value[i];
	return NULL;
}

void lab_eth_reset(struct net_device *netdev)
{
	struct lab_netdev *lab = netdev ? netdev_priv(netdev) : NULL;

	if (lab)
		memset(lab->value, 0, sizeof(lab->value));
}

static struct lab_port *port_of(struct net_device *netdev)
{
	return ((struct lab_netdev *)netdev_priv(netdev))->port;
}

static bool is_listed(const struct lab_netdev *lab, unsigned int index)
{
	return !(lab->names->needs_pause[index] & ~lab->port->pause_priorities);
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
	struct lab_netdev *lab = netdev_priv(netdev);
	int count = 0;

	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;
	for (int i = 0; i < lab->names->count; i++)
		count += is_listed(lab, i);
	if (READ_ONCE(lab->port->dev->fault[FAULT_ETHTOOL]) == LAB_ALWAYS)
		return -EIO;
	return -(int)READ_ONCE(lab->port->dev->fault[FAULT_ETHTOOL]) ?: count;
}

static void get_strings(struct net_device *netdev, u32 set, u8 *data)
{
	struct lab_netdev *lab = netdev_priv(netdev);

	for (int i = 0; i < lab->names->count; i++) {
		if (!is_listed(lab, i))
			continue;
		memcpy(data, lab->names->name[i], ETH_GSTRING_LEN);
		data += ETH_GSTRING_LEN;
	}
}

static void get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *stats, u64 *data)
{
	struct lab_netdev *lab = netdev_priv(netdev);

	atomic_long_inc(&ethtool_queries);
	for (int i = 0; i < lab->names->count; i++)
		if (is_listed(lab, i))
			*data++ = lab->value[i];
}

static const struct ethtool_ops ethtool_ops = {
	.get_drvinfo = get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = get_link_ksettings,
	.get_sset_count = get_sset_count,
	.get_strings = get_strings,
	.get_ethtool_stats = get_ethtool_stats,
};

static int get_pfc(struct net_device *netdev, struct ieee_pfc *pfc)
{
	pfc->pfc_cap = NUM_PRIORITIES;
	pfc->pfc_en = port_of(netdev)->pause_priorities;
	return 0;
}

static const struct dcbnl_rtnl_ops dcb_ops = { .ieee_getpfc = get_pfc };

static netdev_tx_t discard(struct sk_buff *skb, struct net_device *netdev)
{
	dev_kfree_skb(skb);
	return NETDEV_TX_OK;
}

static int change_carrier(struct net_device *netdev, bool on)
{
	if (on)
		netif_carrier_on(netdev);
	else
		netif_carrier_off(netdev);
	return 0;
}

static int get_phys_port_name(struct net_device *netdev, char *name, size_t size)
{
	struct lab_port *port = port_of(netdev);

	if (!(port->dev->kind->features & LAB_SWITCHDEV))
		return -EOPNOTSUPP;
	if (lab_is_representor(port))
		snprintf(name, size, "pf0vf%u", port->num - 2);
	else
		strscpy(name, "p0", size);
	return 0;
}

static const struct net_device_ops netdev_ops = {
	.ndo_start_xmit = discard,
	.ndo_set_mac_address = eth_mac_addr, /* a bond needs it */
	.ndo_change_carrier = change_carrier,
	.ndo_get_phys_port_name = get_phys_port_name,
};

static int make_netdev(struct lab_port *port, bool second, struct net_device **made)
{
	u32 slot = port->dev->slot;
	u8 mac[ETH_ALEN] = { 2, 0, second, slot >> 8, slot, port->num };
	struct net_device *netdev;
	struct lab_netdev *lab;
	char name[IFNAMSIZ];
	int err;

	snprintf(name, sizeof(name), "lab%hup%hhu%s", (u16)slot, (u8)port->num, second ? "b" : "");
	netdev = alloc_netdev(sizeof(*lab), name, NET_NAME_PREDICTABLE, ether_setup);
	if (!netdev)
		return -ENOMEM;
	lab = netdev_priv(netdev);
	lab->port = port;
	lab->names = port->dev->kind->features & LAB_IONIC ? &ionic_names : &mlx5_names;
	if (port->dev->kind->features & LAB_BNXT)
		lab->names = &bnxt_names;
	SET_NETDEV_DEV(netdev, port->dev->ib.dev.parent);
	netdev->netdev_ops = &netdev_ops;
	netdev->ethtool_ops = &ethtool_ops;
	netdev->dcbnl_ops = &dcb_ops;
	netdev->needs_free_netdev = true;
	netdev->priv_flags |= IFF_NO_QUEUE;
	eth_hw_addr_set(netdev, mac);
	err = register_netdev(netdev);
	if (err)
		free_netdev(netdev);
	else
		*made = netdev;
	return err;
}

int lab_netdev_add(struct lab_port *port)
{
	return make_netdev(port, false, &port->netdev)
		       ?: ib_device_set_netdev(&port->dev->ib, port->netdev, port->num);
}

int lab_standby_add(struct lab_port *port)
{
	if (!port->netdev)
		return -ENODEV;
	return port->standby ? 0 : make_netdev(port, true, &port->standby);
}

/* The port's two netdevs change places. */
int lab_fail_over(struct lab_port *port)
{
	int err = lab_standby_add(port)
			  ?: ib_device_set_netdev(&port->dev->ib, port->standby, port->num);

	if (!err)
		swap(port->netdev, port->standby);
	return err;
}
