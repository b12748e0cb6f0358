/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What sysfs says of a link's hardware. */
#ifndef DEVICE_INFO_H
#define DEVICE_INFO_H

#include "kernel/links.h"

/* `device` is from sysfs_open(). Gives a negative errno if the port's folder cannot be read. */
int device_info_read(int device, uint32_t port, struct device_info *info);
/* The speed is 0 if it is unknown, as it is on many links that are down. */
void link_rate_read(int device, uint32_t port, struct link_rate *rate);

#endif
