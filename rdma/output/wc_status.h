/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record of "explain" for a completion's status. */
#ifndef OUTPUT_WC_STATUS_H
#define OUTPUT_WC_STATUS_H

#include "model/wc_status.h"
#include "output/printer.h"

void print_wc_status(struct printer *printer, const struct wc_status *status);

#endif
