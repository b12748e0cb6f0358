/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which hosts and links are compared with each other. */
#ifndef FLEET_RAILS_H
#define FLEET_RAILS_H

#include "fleet/correlation.h"

void find_kinds(struct correlation *corr);
/* Whether it is in another network namespace than its host's. */
bool is_in_pod(const struct compared_link *link);
int compare_without_digits(const char *a, const char *b);
/* By name, port and link layer. */
int rail_compare(const struct compared_link *a, const struct compared_link *b);
/* Whether the two have one port and link layer, and names that differ only in numbers. */
bool is_alike(const struct compared_link *a, const struct compared_link *b);

#endif
