// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/facts.h"

#include <pthread.h>

#include "base/name_table.h"
#include "model/objects.h"

#define DETAIL (FACT_DETAIL | FACT_NOT_IN_JSON)

/* clang-format off */
const struct fact_info fact_table[FACT_COUNT] = {
	[FACT_STATE] = { "state", "the state", TYPE_NUMBER, PART_STATE, FACT_NOT_IN_JSON,
		.label = "state", .name_of = port_state_name, .metric = "rdma_port_state_id",
		.help = "The link's state: 1 down, 2 init, 3 armed, 4 active, 5 active defer." },
	[FACT_PHYSICAL_STATE] = { "physical_state", "the physical state", TYPE_NUMBER, PART_STATE,
		FACT_NOT_IN_JSON, .label = "phys_state", .name_of = port_physical_state_name,
		.metric = "rdma_port_physical_state_id",
		.help = "The link's physical state: 1 sleep, 2 polling, 3 disabled, 4 training, "
			"5 link up, 6 error recovery, 7 test." },
	[FACT_NETDEV] = { "netdev", "the netdev", TYPE_TEXT, PART_STATE, FACT_NOT_IN_JSON,
		.label = "netdev" },
	[FACT_IS_SHUT] = { "is_shut", "whether it is shut", TYPE_FLAG, PART_STATE, FACT_ONLY_IF_SET,
		.label = "is_shut" },
	[FACT_HAS_CARRIED] = { "has_carried", "whether it has carried traffic", TYPE_FLAG, PART_PORT,
		FACT_ONLY_IF_SET | FACT_FROM_SAMPLE, .label = "has_carried" },
	[FACT_SPEED] = { "speed", "the speed", TYPE_NUMBER, PART_SPEED, FACT_NOT_IN_JSON,
		.metric = "rdma_port_rate_bytes_per_second", .help = "The link's speed.",
		.metric_divisor = 8 },
	[FACT_SPEED_TEXT] = { "link_speed", "the speed", TYPE_TEXT, PART_SPEED, FACT_NOT_IN_JSON,
		.label = "link_speed" },
	[FACT_WIDTH] = { "link_width", "the width", TYPE_TEXT, PART_SPEED, FACT_NOT_IN_JSON,
		.label = "link_width" },
	[FACT_BOND_SIZE] = { "bond_size", "the size of the bond", TYPE_NUMBER, PART_SPEED,
		FACT_ONLY_IF_SET, .metric = "rdma_bond_members",
		.help = "How many members the link's bond has." },
	[FACT_BOND_UP] = { "bond_up", "the number of members that are up", TYPE_NUMBER, PART_SPEED,
		FACT_ONLY_IF_SET, .metric = "rdma_bond_members_up",
		.help = "How many members of the link's bond are up, unless none is." },
	[FACT_MTU] = { "mtu", "the MTU", TYPE_NUMBER, PART_SPEED, FACT_DETAIL,
		.metric = "rdma_port_mtu_bytes", .help = "The MTU of the link's Ethernet netdev." },
	[FACT_FIRMWARE] = { "firmware", "the firmware", TYPE_TEXT, PART_IDENTITY,
		FACT_OF_DEVICE | FACT_DETAIL, .label = "firmware_version" },
	[FACT_BOARD] = { "board", "the board", TYPE_TEXT, PART_IDENTITY,
		FACT_OF_DEVICE | FACT_DETAIL, .label = "board_id" },
	[FACT_MODEL] = { "model", "the model", TYPE_TEXT, PART_IDENTITY,
		FACT_OF_DEVICE | DETAIL, .label = "hca_type" },
	[FACT_DRIVER] = { "driver", "the driver", TYPE_TEXT, PART_IDENTITY, DETAIL },
	[FACT_DRIVER_VERSION] = { "driver_version", "the driver's version", TYPE_TEXT,
		PART_IDENTITY, DETAIL },
	[FACT_LINK_LAYER] = { "link_layer", "the link layer", TYPE_TEXT, PART_IDENTITY,
		.label = "link_layer" },
	[FACT_PCI_ADDRESS] = { "pci_address", "the PCI address", TYPE_TEXT, PART_IDENTITY,
		DETAIL, .label = "pci_addr" },
	[FACT_ADDRESSES] = { "addresses", "the addresses", TYPE_LIST, PART_IDENTITY },
	[FACT_IS_REPRESENTOR] = { "is_representor", "whether it is a representor", TYPE_FLAG,
		PART_IDENTITY, FACT_ONLY_IF_SET, .label = "is_representor" },
	[FACT_IS_MANAGEMENT] = { "is_management", "whether it manages NVSwitches", TYPE_FLAG,
		PART_IDENTITY, FACT_ONLY_IF_SET, .label = "is_management" },
	[FACT_IS_VF] = { "is_vf", "whether it is a VF", TYPE_FLAG, PART_IDENTITY, .label = "is_vf" },
	[FACT_PF_DEVICE] = { "pf_device", "the physical function", TYPE_TEXT, PART_IDENTITY,
		FACT_NOT_IN_JSON, .label = "pf_device" },
	[FACT_PCIE_DOWNGRADED] = { "pcie_downgraded", "whether PCIe is downgraded", TYPE_FLAG,
		PART_PCIE },
	[FACT_KERNEL] = { "kernel", "the kernel", TYPE_TEXT, PART_IDENTITY, DETAIL },

	[FACT_RDMA_MTU] = { "rdma_mtu", "the RDMA MTU", TYPE_NUMBER, PART_CONFIG, DETAIL,
		.metric = "rdma_port_active_mtu_bytes",
		.help = "The largest RDMA packet that the MTU of a RoCE link's netdev allows." },
	[FACT_NO_ROUTABLE_GID] = { "no_routable_gid", "whether it lacks a routable GID", TYPE_FLAG,
		PART_CONFIG, DETAIL | FACT_ONLY_IF_SET, .label = "no_routable_gid" },
	[FACT_GID_INDEX] = { "gid_index", "the GID index", TYPE_NUMBER, PART_CONFIG, DETAIL,
		.metric = "rdma_port_gid_index",
		.help = "The index of the link's first routable RoCE v2 GID, IPv4 before IPv6." },
	[FACT_GID_NETDEV] = { "gid_netdev", "the GID's netdev", TYPE_TEXT, PART_CONFIG, DETAIL,
		.label = "gid_netdev" },
	[FACT_VLAN_MTU] = { "vlan_mtu", "the VLAN's MTU", TYPE_NUMBER, PART_CONFIG, DETAIL,
		.metric = "rdma_port_vlan_mtu_bytes",
		.help = "The MTU of the VLAN that has the link's routable GID." },
	[FACT_SHARED_SUBNET] = { "shared_subnet", "the rails in its subnet", TYPE_LIST, PART_CONFIG,
		DETAIL, .label = "shared_subnet" },
	[FACT_ARP_FLUX] = { "arp_flux", "whether other rails answer ARP for it", TYPE_FLAG,
		PART_CONFIG, DETAIL | FACT_ONLY_IF_SET, .label = "arp_flux" },
	[FACT_ARP_IGNORE] = { "arp_ignore", "arp_ignore", TYPE_NUMBER, PART_CONFIG, DETAIL,
		.label = "arp_ignore" },
	[FACT_ARP_ANNOUNCE] = { "arp_announce", "arp_announce", TYPE_NUMBER, PART_CONFIG, DETAIL,
		.label = "arp_announce" },
	[FACT_ARP_FILTER] = { "arp_filter", "arp_filter", TYPE_NUMBER, PART_CONFIG, DETAIL,
		.label = "arp_filter" },
	[FACT_RP_FILTER] = { "rp_filter", "rp_filter", TYPE_NUMBER, PART_CONFIG, DETAIL,
		.label = "rp_filter" },
	[FACT_PFC] = { "pfc", "PFC", TYPE_TEXT, PART_CONFIG, DETAIL, .label = "pfc" },
	[FACT_TRUST] = { "trust", "the trust mode", TYPE_TEXT, PART_CONFIG, DETAIL,
		.label = "trust" },
	[FACT_DSCP_MAP] = { "dscp_map", "the DSCP map", TYPE_TEXT, PART_CONFIG, DETAIL,
		.label = "dscp_map" },
	[FACT_GLOBAL_PAUSE] = { "global_pause", "global pause", TYPE_TEXT, PART_CONFIG, DETAIL,
		.label = "global_pause" },

	[FACT_LINK_LOCAL_QPS] = { "link_local_qps", "whether QPs use link-local GIDs", TYPE_FLAG,
		PART_CONFIG, DETAIL | FACT_VARIES },
	[FACT_RNR_TIMER] = { "rnr_timer_us", "the RNR timer", TYPE_NUMBER, PART_CONFIG,
		DETAIL | FACT_VARIES },

	[FACT_IS_VIRTUAL] = { "is_virtual", "whether the host is virtual", TYPE_FLAG, PART_CONFIG,
		DETAIL | FACT_ONLY_IF_SET, .label = "is_virtual" },
	[FACT_GPU] = { "gpu", "the nearest GPU", TYPE_TEXT, PART_CONFIG, DETAIL,
		.label = "gpu" },
	[FACT_ACS_REDIRECT] = { "acs_redirect", "the bridges with ACS", TYPE_LIST, PART_CONFIG,
		DETAIL, .label = "acs_redirect" },
	[FACT_IOMMU] = { "iommu", "the IOMMU mode", TYPE_TEXT, PART_CONFIG, DETAIL,
		.label = "iommu" },
	[FACT_RELAXED_ORDERING] = { "relaxed_ordering", "relaxed ordering", TYPE_FLAG, PART_CONFIG,
		DETAIL, .label = "relaxed_ordering" },
	[FACT_MAX_READ_REQUEST] = { "max_read_request", "the largest PCIe read request",
		TYPE_NUMBER, PART_CONFIG, DETAIL, .label = "max_read_request" },
	[FACT_GPUDIRECT] = { "gpudirect", "GPUDirect", TYPE_TEXT, PART_CONFIG, DETAIL,
		.label = "gpudirect" },
	[FACT_MEMLOCK] = { "memlock", "the limit of locked memory", TYPE_NUMBER, PART_CONFIG,
		DETAIL | FACT_VARIES, .metric = "rdma_memlock_limit_bytes",
		.help = "The lowest limit of locked memory that binds a process on the device." },
	[FACT_MEMLOCK_PROCESS] = { "memlock_process", "the process with that limit", TYPE_TEXT,
		PART_CONFIG, DETAIL | FACT_VARIES },
	[FACT_MEMLOCK_PID] = { "memlock_pid", "its pid", TYPE_NUMBER, PART_CONFIG,
		DETAIL | FACT_VARIES },
	[FACT_MEMLOCK_PINNED] = { "memlock_pinned", "the memory that it has pinned", TYPE_NUMBER,
		PART_CONFIG, DETAIL | FACT_VARIES },
	[FACT_OWN_MEMLOCK] = { "own_memlock", "the caller's limit of locked memory", TYPE_NUMBER,
		PART_CONFIG, DETAIL | FACT_VARIES },
	[FACT_CONFIG_UNSEEN] = { "config_not_looked_at", "the settings not looked at", TYPE_LIST,
		PART_CONFIG, DETAIL | FACT_VARIES | FACT_UNSEEN, .label = "not_looked_at" },

	[FACT_FEC] = { "fec", "the FEC mode", TYPE_TEXT, PART_OPTICS, DETAIL, .label = "fec" },
	[FACT_DOWN_REASON] = { "down_reason", "why it is down", TYPE_TEXT, PART_OPTICS,
		DETAIL | FACT_VARIES, .label = "down_reason" },
	[FACT_CAGE_EMPTY] = { "cage_empty", "whether its cage is empty", TYPE_FLAG, PART_OPTICS,
		DETAIL | FACT_VARIES | FACT_ONLY_IF_SET, .label = "cage_empty" },
	[FACT_CABLE_FAULT] = { "cable_fault", "whether its cable is at fault", TYPE_FLAG,
		PART_OPTICS, DETAIL | FACT_VARIES | FACT_ONLY_IF_SET, .label = "cable_fault" },
	[FACT_MODULE] = { "module", "the transceiver", TYPE_TEXT, PART_OPTICS, DETAIL,
		.label = "module" },
	[FACT_MODULE_TEMPERATURE] = { "module_temperature", "the transceiver's temperature",
		TYPE_REAL, PART_OPTICS, DETAIL | FACT_VARIES,
		.metric = "rdma_module_temperature_celsius",
		.help = "The transceiver's temperature." },
	[FACT_RX_POWER] = { "rx_power", "the received power", TYPE_REAL, PART_OPTICS,
		DETAIL | FACT_VARIES, .metric = "rdma_module_rx_power_dbm",
		.help = "The light that the weakest lane in use receives." },
	[FACT_TX_POWER] = { "tx_power", "the sent power", TYPE_REAL, PART_OPTICS,
		DETAIL | FACT_VARIES, .metric = "rdma_module_tx_power_dbm",
		.help = "The light that the weakest lane in use sends." },
	[FACT_RX_SPREAD] = { "rx_power_spread", "the spread of received power", TYPE_REAL,
		PART_OPTICS, DETAIL | FACT_VARIES, .metric = "rdma_module_rx_power_spread_db",
		.help = "How much more light the strongest lane receives than the weakest." },
	[FACT_MODULE_WARNING] = { "module_warning", "the transceiver's warnings", TYPE_LIST,
		PART_OPTICS, DETAIL | FACT_VARIES, .label = "module_warning" },
	[FACT_OPTICS_UNSEEN] = { "optics_not_looked_at", "the optics not looked at", TYPE_LIST,
		PART_OPTICS, DETAIL | FACT_VARIES | FACT_UNSEEN, .label = "not_looked_at" },

	[FACT_LOG_FAULT] = { "log_fault", "the last fault in the log", TYPE_TEXT, PART_HEALTH,
		DETAIL | FACT_VARIES },
	[FACT_LOG_FAULT_AT] = { "log_fault_at", "the time of that fault", TYPE_NUMBER, PART_HEALTH,
		DETAIL | FACT_VARIES, .metric = "rdma_log_fault_uptime_seconds",
		.help = "When the driver last logged a fault of the adapter, in seconds since "
			"boot; 0 if never.", .metric_divisor = 1000000 },
	[FACT_LOG_CABLE] = { "log_cable", "the last cable error in the log", TYPE_TEXT, PART_HEALTH,
		DETAIL | FACT_VARIES },
	[FACT_LOG_CABLE_AT] = { "log_cable_at", "the time of that error", TYPE_NUMBER, PART_HEALTH,
		DETAIL | FACT_VARIES, .metric = "rdma_log_cable_uptime_seconds",
		.help = "When the driver last logged an error of the cable, in seconds since boot; "
			"0 if never.", .metric_divisor = 1000000 },
	[FACT_LOG_WARNING] = { "log_warning", "the last warning in the log", TYPE_TEXT, PART_HEALTH,
		DETAIL | FACT_VARIES },
	[FACT_LOG_WARNING_AT] = { "log_warning_at", "the time of that warning", TYPE_NUMBER,
		PART_HEALTH, DETAIL | FACT_VARIES, .metric = "rdma_log_warning_uptime_seconds",
		.help = "When the driver last logged a warning, in seconds since boot; 0 if never.",
		.metric_divisor = 1000000 },
	[FACT_LOW_POWER] = { "low_slot_power", "whether its slot lacks power", TYPE_FLAG,
		PART_HEALTH, DETAIL | FACT_ONLY_IF_SET, .label = "low_slot_power" },
	[FACT_FIRMWARE_FAILED] = { "firmware_failed", "whether its firmware has failed", TYPE_FLAG,
		PART_HEALTH, DETAIL | FACT_VARIES | FACT_ONLY_IF_SET, .label = "firmware_failed" },
	[FACT_HEALTH_UNSEEN] = { "health_not_looked_at", "the health not looked at", TYPE_LIST,
		PART_HEALTH, DETAIL | FACT_VARIES | FACT_UNSEEN, .label = "not_looked_at" },
};
/* clang-format on */

static struct name_table texts;
static pthread_mutex_t texts_lock = PTHREAD_MUTEX_INITIALIZER;

struct value fact_text(enum fact_id id, const char *text)
{
	struct value value = { .state = IS_KNOWN, .type = fact_table[id].type };
	uint32_t number;

	if (!text[0])
		return UNKNOWN_VALUE;
	pthread_mutex_lock(&texts_lock);
	number = name_table_add(&texts, text);
	value.text = texts.names.at[number];
	pthread_mutex_unlock(&texts_lock);
	return value;
}

void fact_texts_free(void)
{
	name_table_free(&texts);
}
