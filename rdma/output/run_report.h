/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What moved on each link while a command ran. */
#ifndef RUN_REPORT_H
#define RUN_REPORT_H

#include "output/out.h"
#include "sample/sampler.h"

/* The sampler has been finished. */
void run_report(struct out *out, bool json, const struct sampler *sampler, char *const *argv,
		int64_t elapsed_ns, int status);

#endif
