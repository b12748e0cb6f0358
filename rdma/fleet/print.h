/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A fleet's verdict, for people and for programs. */
#ifndef FLEET_PRINT_H
#define FLEET_PRINT_H

#include "fleet/verdict.h"
#include "output/writer.h"

enum extent {
	EXTENT_LINE, /* the first line alone */
	EXTENT_FEW,  /* the first few suspects and findings in full */
	EXTENT_ALL,
};

/* Programs get a row for each suspect, victim, finding and silent host, and no notes. */
void print_verdict(struct writer *writer, const struct fleet_verdict *verdict, enum extent extent);
void print_verdict_text(struct out *out, const struct fleet_verdict *verdict, enum extent extent);

#endif
