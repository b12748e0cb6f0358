/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the driver interface differs between the lab's kernels. Only those four are tried. */
#ifndef COMPAT_H
#define COMPAT_H

#include <linux/version.h>
#include <rdma/ib_verbs.h>

#define LINUX_SINCE(major, minor) (LINUX_VERSION_CODE >= KERNEL_VERSION(major, minor, 0))

/* Linux 5.10 has narrower port numbers, and leaves more of sysfs and of a QP to the driver. */
#define LAB_OLD_VERBS (!LINUX_SINCE(5, 16))
#define LAB_HAS_OPTIONAL_STATS LINUX_SINCE(5, 16)
/* QP counters can have optional counters too, and mlx5 has four more of them for traffic. */
#define LAB_HAS_QP_OPTIONAL_STATS LINUX_SINCE(6, 15)

#if LAB_OLD_VERBS
typedef u8 lab_port_num;

struct rdma_stat_desc {
	const char *name;
	unsigned int flags;
};
#define IB_STAT_FLAG_OPTIONAL 1
#else
typedef u32 lab_port_num;
#endif

#endif
