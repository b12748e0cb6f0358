/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What sysfs says of the PCI function behind an RDMA device, and of its way to the root. */
#ifndef PCIE_H
#define PCIE_H

#include "model/objects.h"

#define PCI_FUNCTIONS_MAX 32
/* The first byte of a function's "class". */
#define PCI_CLASS_NETWORK 0x02
#define PCI_CLASS_DISPLAY 0x03
#define PCI_CLASS_BRIDGE 0x06
#define PCI_CLASS_ACCELERATOR 0x12

/* The functions from the top of a PCI hierarchy down to a device's, each inside the one before. */
struct pci_chain {
	size_t count;
	struct {
		char address[32];
		int folder;
	} at[PCI_FUNCTIONS_MAX];
};

/*
 * A VF has no link of its own, so with `physical` its PF stands in where it is visible. Returns a
 * negative errno. Either way, the chain is to be closed.
 */
int pci_chain_open(int device, bool physical, struct pci_chain *chain);
void pci_chain_close(const struct pci_chain *chain);
bool pci_is_address(const char *name);
/* Opens the configuration space of a bridge or a NIC, to be read. -EPERM for any other name. */
int pci_config_open(const char *address);

/* `device` is an RDMA device's folder. The text is empty if it is on no PCI function. */
void pci_address_read(int device, char *address, size_t size);

/*
 * Appends the physical links, from the device's own to the root's. One whose two ends do not give a
 * credible account is left out. `errors` gets the AER totals of every function on the way, or stays
 * empty if none keeps any. The device may have been removed. Returns a negative errno.
 */
int pcie_read(int device, pcie_path *hops, struct values *errors);

/* `path`, from `folder`, is an RDMA device's folder. Only root can tell; others get false. */
bool pci_manages_nvswitches(int folder, const char *path);

#endif
