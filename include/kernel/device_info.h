/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What sysfs says of a link's hardware. Each text is empty if it is unknown. */
#ifndef DEVICE_INFO_H
#define DEVICE_INFO_H

#include "kernel/links.h"

struct device_info {
	char firmware[64], board[64], model[32];
	char link_layer[16];
	char pci_address[32];
	bool is_vf;
	char pf_device[DEVICE_NAME_SIZE]; /* the RDMA device of a VF's physical function */
};

struct link_rate {
	uint64_t bits_per_second; /* 0 if unknown */
	char speed[24];		  /* "100 Gb/sec" */
	char width[8];		  /* "4X" */
};

void device_info_read(const struct link *link, struct device_info *info);
void link_rate_read(const struct link *link, struct link_rate *rate);

#endif
