/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The series of links and devices. */
#ifndef METRICS_LINKS_H
#define METRICS_LINKS_H

#include "metrics/page.h"

/* Adds the link to the page, and its counters to the table. */
void metrics_add_link(struct page *page, const struct row *row,
		      const struct link_failures *failures);
/* Prints what the table does not. */
void metrics_print_links(struct page *page);

#endif
