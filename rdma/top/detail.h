/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An opened row: each of its counters as a row of its own. */
#ifndef TOP_DETAIL_H
#define TOP_DETAIL_H

#include "row.h"

/* Replaces the rows. They point into `subject`, which is NULL once it is gone. */
void detail_follow(row_list *rows, const struct row *subject);

#endif
