/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Quantities for people: three significant digits and a decimal prefix. */
#ifndef UNITS_H
#define UNITS_H

#include "util.h"

struct amount {
	char text[24];
};

/* "12.3 Gb/s", from bytes a second. */
struct amount amount_bit_rate(double bytes_per_second);
/* "1.23 GB" */
struct amount amount_bytes(double bytes);
/* "7", "0.25", "1.50M" */
struct amount amount_count(double count);

#endif
