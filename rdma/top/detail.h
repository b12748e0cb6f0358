/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An opened row: each of its counters as a row of its own. */
#ifndef TOP_DETAIL_H
#define TOP_DETAIL_H

#include "entry.h"

/* Replaces the rows. They point into `subject`, which is NULL once it is gone. */
void detail_update(entry_list *entries, const struct entry *subject);

#endif
