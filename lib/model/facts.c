// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/facts.h"

#include <pthread.h>

#include "base/name_table.h"
#include "model/objects.h"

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
	[FACT_MTU] = { "mtu", "the MTU", TYPE_NUMBER, PART_SPEED, .metric = "rdma_port_mtu_bytes",
		.help = "The MTU of the link's Ethernet netdev." },
	[FACT_FIRMWARE] = { "firmware", "the firmware", TYPE_TEXT, PART_IDENTITY, FACT_OF_DEVICE,
		.label = "firmware_version" },
	[FACT_BOARD] = { "board", "the board", TYPE_TEXT, PART_IDENTITY, FACT_OF_DEVICE,
		.label = "board_id" },
	[FACT_MODEL] = { "model", "the model", TYPE_TEXT, PART_IDENTITY,
		FACT_OF_DEVICE | FACT_NOT_IN_JSON, .label = "hca_type" },
	[FACT_DRIVER] = { "driver", "the driver", TYPE_TEXT, PART_IDENTITY, FACT_NOT_IN_JSON },
	[FACT_DRIVER_VERSION] = { "driver_version", "the driver's version", TYPE_TEXT,
		PART_IDENTITY, FACT_NOT_IN_JSON },
	[FACT_LINK_LAYER] = { "link_layer", "the link layer", TYPE_TEXT, PART_IDENTITY,
		.label = "link_layer" },
	[FACT_PCI_ADDRESS] = { "pci_address", "the PCI address", TYPE_TEXT, PART_IDENTITY,
		FACT_NOT_IN_JSON, .label = "pci_addr" },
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
