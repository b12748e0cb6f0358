/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of a finding that "check" and "report" share. */
#ifndef OUTPUT_FINDING_FIELDS_H
#define OUTPUT_FINDING_FIELDS_H

#include "output/field.h"

/* Of a struct share: whose it is. */
extern const struct field share_owner_fields[];
/* Of a struct finding: its "status"; and its "cause", "next" and "setting". */
extern const struct field finding_status_fields[], finding_cause_fields[];
/* Of a failed_qp_list: "failed_qps", if there are any. */
extern const struct field failed_qps_fields[];

#endif
