// SPDX-License-Identifier: GPL-2.0-or-later
/* The sysfs folders of a PCI function and its root port. The kernel's PCI core knows nothing of
 * them. */
#include "labhca.h"

enum {
	ROOT_PORT,
	FUNCTION,
	SIBLING,
	NUM_NODES
};

struct lab_pci {
	struct device *node[NUM_NODES];
	struct kobject *driver;
	u64 speed, width; /* as trained: GT/s and lanes */
	u64 aer_correctable, aer_nonfatal, aer_fatal;
};

static struct lab_pci *pci_of(struct device *node)
{
	return dev_get_drvdata(node);
}

/* The root port reports no errors of its own. */
#define ERRORS(kind) (node == pci_of(node)->node[FUNCTION] ? pci_of(node)->aer_##kind : 0)

#define FILE(name, mode, ...)                                                                     \
	static ssize_t name##_show(struct device *node, struct device_attribute *attr, char *buf) \
	{                                                                                         \
		return sysfs_emit(buf, __VA_ARGS__);                                              \
	}                                                                                         \
	static DEVICE_ATTR(name, mode, name##_show, NULL)

FILE(current_link_speed, 0444, "%llu.0 GT/s PCIe\n", pci_of(node)->speed);
FILE(current_link_width, 0444, "%llu\n", pci_of(node)->width);
FILE(max_link_speed, 0444, "32.0 GT/s PCIe\n");
FILE(max_link_width, 0444, "16\n");
FILE(aer_dev_correctable, 0444, "RxErr 0\nTOTAL_ERR_COR %llu\n", ERRORS(correctable));
FILE(aer_dev_nonfatal, 0444, "Undefined 0\nTOTAL_ERR_NONFATAL %llu\n", ERRORS(nonfatal));
FILE(aer_dev_fatal, 0444, "Undefined 0\nTOTAL_ERR_FATAL %llu\n", ERRORS(fatal));
FILE(class, 0444, "0x020700\n");
FILE(vpd, 0400, "MLX:MN=MLNX:SMDL=SW_MNG");

static struct attribute *link_attrs[] = { &dev_attr_current_link_speed.attr,
					  &dev_attr_current_link_width.attr,
					  &dev_attr_max_link_speed.attr,
					  &dev_attr_max_link_width.attr,
					  &dev_attr_aer_dev_correctable.attr,
					  &dev_attr_aer_dev_nonfatal.attr,
					  &dev_attr_aer_dev_fatal.attr,
					  &dev_attr_class.attr,
					  NULL };
ATTRIBUTE_GROUPS(link);

static struct attribute *marked_attrs[] = { &dev_attr_vpd.attr, NULL };
ATTRIBUTE_GROUPS(marked);

static void node_release(struct device *node)
{
	kfree(node);
}

static int add_node(struct lab_dev *dev, int which)
{
	static const char *const places[] = { "00:01.0", "01:00.0", "01:00.2" };
	struct device *node = kzalloc(sizeof(*node), GFP_KERNEL);
	int err;

	if (!node)
		return -ENOMEM;
	device_initialize(node);
	node->release = node_release;
	node->parent = dev->pci->node[ROOT_PORT];
	node->groups = which == SIBLING ? marked_groups : link_groups;
	dev_set_drvdata(node, dev->pci);
	err = dev_set_name(node, "%04x:%s", dev->slot + 1, places[which]) ?: device_add(node);
	if (err)
		put_device(node);
	else
		dev->pci->node[which] = node;
	return err;
}

int lab_pci_add(struct lab_dev *dev)
{
	struct lab_pci *pci = dev->pci = kzalloc(sizeof(*pci), GFP_KERNEL);
	int err;

	if (!pci)
		return -ENOMEM;
	pci->speed = 32;
	pci->width = 16;
	err = add_node(dev, ROOT_PORT) ?: add_node(dev, FUNCTION);
	if (!err && dev->kind->features & LAB_NVSWITCH)
		err = add_node(dev, SIBLING);
	if (err)
		return err;
	dev->ib.dev.parent = pci->node[FUNCTION];
	pci->driver = kobject_create_and_add(dev->kind->driver, &pci->node[ROOT_PORT]->kobj);
	return pci->driver ? sysfs_create_link(&pci->node[FUNCTION]->kobj, pci->driver, "driver")
			   : -ENOMEM;
}

void lab_pci_remove(struct lab_dev *dev)
{
	if (!dev->pci)
		return;
	kobject_put(dev->pci->driver);
	for (int i = NUM_NODES - 1; i >= 0; i--)
		if (dev->pci->node[i])
			device_unregister(dev->pci->node[i]);
	kfree(dev->pci);
}

u64 *lab_pci_value(struct lab_dev *dev, const char *name)
{
	static const char *const names[] = { "speed", "width", "aer_correctable", "aer_nonfatal",
					     "aer_fatal" };
	struct lab_pci *pci = dev->pci;
	u64 *const values[] = { &pci->speed, &pci->width, &pci->aer_correctable, &pci->aer_nonfatal,
				&pci->aer_fatal };
	int i = match_string(names, ARRAY_SIZE(names), name);

	return i < 0 ? NULL : values[i];
}
