/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report of "check". */
#ifndef CHECK_REPORT_H
#define CHECK_REPORT_H

#include "output/printer.h"

void text_check_report(struct printer *printer, const struct check_result *result);
void json_check_report(struct printer *printer, const struct check_result *result);
/* A monitoring plugin's performance data, with the bar that starts it. */
void out_perfdata(struct out *out, const struct health_check *check);

/* Prints whose a share is, as the printer's format does. */
static inline void print_share_owners(struct printer *printer, const struct share *share)
{
	if (share_is_of_group(share)) {
		print_group_name(printer, &share->group);
		return;
	}
	print_owners(printer, &(struct row){ .owner = &share->owner, .sharers = &share->sharers });
	print_workload(printer, &share->workload);
}

static inline bool has_group_shares(const struct surge *surge)
{
	vec_for_each(share, &surge->shares)
		if (share_is_of_group(share))
			return true;
	return false;
}

/* QP counters are read apart from their port, so they can be ahead of it. */
static inline uint64_t share_of(const struct share *share, const struct surge *surge)
{
	return share->delta < surge->delta ? share->delta : surge->delta;
}

#endif
