/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What sysfs says of a link's hardware. Each text is empty if it is unknown. */
#ifndef DEVICE_INFO_H
#define DEVICE_INFO_H

#include "kernel/links.h"

void device_info_read(const struct link *link, struct device_info *info);
void link_rate_read(const struct link *link, struct link_rate *rate);

#endif
