/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What mlx5 has said in the kernel's log. Each kind of line gives the time of the last one, and not
 * a count: lines are rate-limited, and a count would fall when the log wraps between two runs.
 */
#ifndef CAUSES_KERNEL_LOG_H
#define CAUSES_KERNEL_LOG_H

#include "model/reading.h"

enum log_kind {
	LOG_FAULT,
	LOG_CABLE,
	LOG_CAUTION,
	LOG_LOW_POWER,
};

struct log_line {
	char address[16]; /* of the PCI function */
	enum log_kind kind;
	const char *words; /* ours, never the log's */
	uint64_t us;	   /* since boot */
};

/* Whether a record of /dev/kmsg is the kernel's own, and one that matters. */
bool log_line_parse(const char *record, struct log_line *line);

/*
 * Sets the facts from FACT_LOG_FAULT to FACT_LOW_POWER, or gives a negative errno. The log stays
 * open, so that a program reads each line once for all devices. Any thread may call it.
 */
int kernel_log_read(const char *pci_address, struct part *part);
/* How many lines that matter the log has had by now; 0 until kernel_log_read() has opened it. */
uint64_t kernel_log_count(void);

#endif
