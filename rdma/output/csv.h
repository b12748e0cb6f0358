/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of CSV, as in RFC 4180. */
#ifndef CSV_H
#define CSV_H

#include "output/moves.h"
#include "output/out.h"

/* Text that a spreadsheet keeps as text. No comma follows. */
void csv_field(struct out *out, const char *text);
/* A count and its comma. The field is empty if the count is not known. */
void csv_count(struct out *out, bool known, uint64_t count);
/* The word for the "status" column. A counter that simply has a delta gets `of_delta`. */
const char *csv_status(const struct figure *figure, const char *of_delta);

#endif
