/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tracks a link's QP counters, although the kernel reuses their ids. Private to the sample. */
#ifndef SAMPLE_COUNTERS_H
#define SAMPLE_COUNTERS_H

#include "sample/sample.h"

/* Takes over the counters of a PART_COUNTERS. */
void counters_update(struct sample *sample, struct sampled_link *link, struct part *part);
/*
 * What the QP counters of a PART_DRIVER mean for each of its values, to be freed; NULL if the link
 * has none and had none, or nothing has moved. Takes them over.
 */
struct inclusion *counters_included(struct sampled_link *link, struct part *part);
/* Whether the counter that had this id at the last reading is gone. Another may have it now. */
bool counter_has_ended(const struct sample *sample, const struct sampled_link *link, uint32_t id);
/* The filter may be NULL. */
bool qp_is_selected(const struct qp_filter *filter, const struct qp_table *table,
		    const struct owned_qp *qp);
void sampled_counter_free(struct sampled_counter *counter);

static inline struct moment moment_of(const struct part *part)
{
	const int64_t slack_ns = (part->ended_ns - part->began_ns) / 2;

	return (struct moment){ part->began_ns + slack_ns, slack_ns };
}

#endif
