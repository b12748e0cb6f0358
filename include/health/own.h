/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For a check with a filter: how well the selected QPs of one link were counted. */
#ifndef HEALTH_OWN_H
#define HEALTH_OWN_H

#include "health/changes.h"

/* All zeros is a link that has not been seen. */
struct own_coverage {
	bool was_listed; /* some tick told which of the link's QPs have no counter */
	bool had_qps;	 /* that the filter selects */
	bool lost;	 /* their counters missed something, as one does that ends with its QPs */
	struct occurrence uncounted; /* the ticks in which some had no counter */
	size_t most_uncounted;
};

void own_coverage_take(struct own_coverage *own, const struct sample *sample,
		       const struct sampled_link *link);
/* Whether all that is in an account which the filter let through is the selected QPs' doing. */
bool is_wholly_selected(const struct qp_filter *filter, const struct sampled_process *process);

#endif
