// SPDX-License-Identifier: GPL-2.0-or-later
/* A PCI domain of its own. Card N is function 0 of bus N + 1, below root port N of bus 0. */
#include <linux/module.h>

#include "labfw.h"

#define EXPRESS 0x60
#define MSIX 0x9c
#define AER 0x100
#define LINK (PCI_EXP_LNKCAP_SLS_32_0GB | 16 << PCI_EXP_LNKSTA_NLW_SHIFT)

struct card *cards[MAX_CARDS];
unsigned int num_cards = 1;
module_param_named(devs, num_cards, uint, 0444);
MODULE_PARM_DESC(devs, "number of cards");

static unsigned int infiniband;
module_param(infiniband, uint, 0444);
MODULE_PARM_DESC(infiniband, "bit N makes the port of card N InfiniBand instead of Ethernet");

static unsigned long base = SZ_1G;
module_param(base, ulong, 0444);
MODULE_PARM_DESC(base, "start of the RAM that memmap= has reserved, 4 MiB for each card");

static struct pci_sysdata sysdata = { .domain = PCI_DOMAIN, .node = NUMA_NO_NODE };
static struct resource window = { .name = "labfw", .flags = IORESOURCE_MEM };
static struct resource bus_numbers = { .end = MAX_CARDS, .flags = IORESOURCE_BUS };
static struct pci_bus *root;

static struct config_space *config_of(struct pci_bus *bus, unsigned int devfn)
{
	if (!bus->number && !PCI_FUNC(devfn) && PCI_SLOT(devfn) < num_cards)
		return &cards[PCI_SLOT(devfn)]->port;
	if (bus->number && bus->number <= num_cards && !devfn)
		return &cards[bus->number - 1]->function;
	return NULL;
}

static int read_config(struct pci_bus *bus, unsigned int devfn, int at, int size, u32 *value)
{
	struct config_space *config = config_of(bus, devfn);

	if (!config)
		return PCIBIOS_DEVICE_NOT_FOUND;
	*value = 0;
	memcpy(value, config->value + at, size);
	return PCIBIOS_SUCCESSFUL;
}

static int write_config(struct pci_bus *bus, unsigned int devfn, int at, int size, u32 value)
{
	struct config_space *config = config_of(bus, devfn);

	if (!config)
		return PCIBIOS_DEVICE_NOT_FOUND;
	for (; size--; at++, value >>= 8)
		config->value[at] ^= (config->value[at] ^ value) & config->writable[at];
	return PCIBIOS_SUCCESSFUL;
}

static struct pci_ops config_ops = { .read = read_config, .write = write_config };

static void define(struct config_space *config, int at, u32 value, u32 writable)
{
	put_unaligned_le32(value, config->value + at);
	put_unaligned_le32(writable, config->writable + at);
}

static void define_common(struct config_space *config, u32 id, u32 class, u8 type, u8 next_cap)
{
	define(config, PCI_VENDOR_ID, id, 0);
	define(config, PCI_COMMAND, PCI_STATUS_CAP_LIST << 16 | PCI_COMMAND_MEMORY, 0x0546);
	define(config, PCI_CLASS_REVISION, class << 16, 0);
	define(config, PCI_CAPABILITY_LIST, EXPRESS, 0);
	define(config, EXPRESS, (type << 4 | 2) << 16 | next_cap << 8 | PCI_CAP_ID_EXP, 0);
	define(config, EXPRESS + PCI_EXP_DEVCAP, PCI_EXP_DEVCAP_RBER | 2, 0);
	define(config, EXPRESS + PCI_EXP_DEVCTL, 0, 0x7fff);
	define(config, EXPRESS + PCI_EXP_LNKCAP, LINK, 0);
	define(config, EXPRESS + PCI_EXP_LNKCTL, LINK << 16, 0);
	define(config, EXPRESS + PCI_EXP_LNKCAP2, 0x3e, 0); /* 2.5 to 32 GT/s */
	define(config, AER, 1 << 16 | PCI_EXT_CAP_ID_ERR, 0);
}

static void define_card(struct card *card)
{
	const u32 start = card->bar_address, end = start + BAR_SIZE - 1, bus = card->number + 1;
	struct config_space *config = &card->port;

	define_common(config, 0x000c << 16 | PCI_VENDOR_ID_REDHAT, PCI_CLASS_BRIDGE_PCI,
		      PCI_EXP_TYPE_ROOT_PORT, 0);
	config->value[PCI_HEADER_TYPE] = PCI_HEADER_TYPE_BRIDGE;
	define(config, PCI_PRIMARY_BUS, bus << 16 | bus << 8, 0);
	define(config, PCI_MEMORY_BASE, (end & 0xfff00000) | start >> 16, 0);
	/* The other windows are closed: their bases are above their limits. */
	define(config, PCI_IO_BASE, 0xf0, 0);
	define(config, PCI_PREF_MEMORY_BASE, 0xfff0, 0);

	config = &card->function;
	define_common(config, 0x1021 << 16 | PCI_VENDOR_ID_MELLANOX,
		      card->infiniband ? 0x0207 : PCI_CLASS_NETWORK_ETHERNET, PCI_EXP_TYPE_ENDPOINT,
		      MSIX);
	define(config, PCI_BASE_ADDRESS_0, start, ~(BAR_SIZE - 1));
	define(config, MSIX, (MSIX_VECTORS - 1) << 16 | PCI_CAP_ID_MSIX,
	       (u32)(PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL) << 16);
	define(config, MSIX + PCI_MSIX_TABLE, MSIX_TABLE, 0);
	define(config, MSIX + PCI_MSIX_PBA, MSIX_PENDING, 0);
}

static int add_card(int number)
{
	struct card *card = cards[number] = vzalloc(sizeof(*card));

	if (!card)
		return -ENOMEM;
	card->number = number;
	card->infiniband = infiniband & BIT(number);
	card->state = IB_PORT_ACTIVE;
	card->mode = find_link_mode(400, 0);
	/* On Ethernet the netdev takes sets 1 and 2. This gives both link layers the same ids. */
	card->next[COUNTER_SET] = card->infiniband ? 3 : 1;
	card->bar_address = base + number * BAR_SIZE;
	mutex_init(&card->lock);
	for (int kind = 0; kind < KINDS; kind++)
		xa_init_flags(&card->objects[kind], XA_FLAGS_ALLOC);
	xa_init(&card->registers);
	xa_init(&card->rules);
	xa_init(&card->tallies);
	/* The UARs stay unmapped, so that the driver may choose how they are cached. */
	card->bar = (__force void *)ioremap(card->bar_address, FIRST_UAR * PAGE_SIZE);
	if (!card->bar)
		return -ENOMEM;
	memset(card->bar, 0, FIRST_UAR * PAGE_SIZE);
	define_card(card);
	set_caps(card);
	return start_firmware(card);
}

static void remove_all(void)
{
	if (root) {
		pci_lock_rescan_remove();
		pci_stop_root_bus(root);
		pci_remove_root_bus(root);
		pci_unlock_rescan_remove();
	}
	stop_files();
	stop_doorbells();
	for (int i = 0; i < num_cards && cards[i]; i++) {
		irq_work_sync(&cards[i]->doorbell);
		if (cards[i]->thread)
			kthread_stop(cards[i]->thread);
		if (cards[i]->bar)
			iounmap((__force void __iomem *)cards[i]->bar);
		free_objects(cards[i]);
		xa_destroy(&cards[i]->tallies);
		vfree(cards[i]);
	}
}

static int add_bus(void)
{
	LIST_HEAD(resources);

	window.start = base;
	window.end = base + num_cards * BAR_SIZE - 1;
	pci_add_resource(&resources, &window);
	pci_add_resource(&resources, &bus_numbers);
	pci_lock_rescan_remove();
	root = pci_scan_root_bus(NULL, 0, &config_ops, &sysdata, &resources);
	if (root) {
		pci_bus_claim_resources(root);
		pci_bus_add_devices(root);
	}
	pci_unlock_rescan_remove();
	return root ? 0 : -ENODEV;
}

static int __init labfw_init(void)
{
	int err = 0;

	if (!num_cards || num_cards > MAX_CARDS)
		return -EINVAL;
	if (region_intersects(base, num_cards * BAR_SIZE, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) !=
	    REGION_DISJOINT) {
		pr_err("labfw: boot with memmap=%uM$%#lx\n", num_cards * BAR_SIZE / SZ_1M, base);
		return -EBUSY;
	}
	for (int i = 0; i < num_cards && !err; i++)
		err = add_card(i);
	err = err ?: start_doorbells() ?: start_files() ?: add_bus() ?: lab_register(&firmware_driver);
	if (err)
		remove_all();
	return err;
}

static void __exit labfw_exit(void)
{
	lab_unregister();
	remove_all();
}

module_init(labfw_init);
module_exit(labfw_exit);
MODULE_DESCRIPTION("Emulated ConnectX firmware for the rdmastat lab");
MODULE_LICENSE("GPL");
