/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What sysfs says of the PCI function behind an RDMA device, and of its way to the root. */
#ifndef PCIE_H
#define PCIE_H

#include "model/objects.h"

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
