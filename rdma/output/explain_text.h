/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "explain" prints of a counter, and of a completion's status. */
#ifndef OUTPUT_EXPLAIN_TEXT_H
#define OUTPUT_EXPLAIN_TEXT_H

#include "model/catalogue.h"
#include "model/wc_status.h"
#include "output/field.h"

void write_catalogue_entry(struct writer *writer, const struct counter_info *info);
void write_wc_status(struct writer *writer, const struct wc_status *status);

#endif
