/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The series of QP counters, processes and peers, which the cap applies to. */
#ifndef METRICS_OWNERS_H
#define METRICS_OWNERS_H

#include "metrics/page.h"

/* Each adds the row to the page and its values to the table, if all of its series fit. */
void metrics_add_counter(struct page *page, const struct row *row);
void metrics_add_process(struct page *page, const struct row *row);
void metrics_add_peer(struct page *page, const struct row *row);
/* Adds the list of a process's peers, if all of it fits. */
void metrics_add_peer_list(struct page *page, const struct row *row);
/* Prints what the table does not. */
void metrics_print_owners(struct page *page);

#endif
