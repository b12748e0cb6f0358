/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a transceiver's memory says, in the layouts of SFF-8636 (QSFP) and CMIS (QSFP-DD, OSFP). */
#ifndef CAUSES_MODULE_H
#define CAUSES_MODULE_H

#include "model/reading.h"

/* Bytes 128 to 255 are paged, and those below count as page 0. */
struct module_span {
	uint8_t page, offset, length;
};

/* Reads all of a span, or gives a negative errno. */
typedef int module_fetch(void *context, struct module_span span, uint8_t *bytes);

/*
 * Adds the module of a port that is up to the facts from FACT_MODULE to FACT_MODULE_WARNING, which
 * keep the worst of several. Warnings name `member` unless it is NULL. A module of another layout
 * adds nothing. Returns the errno of a fetch that failed.
 */
int module_read(module_fetch *fetch, void *context, const char *member, struct part *part);

#endif
