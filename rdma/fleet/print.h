/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A fleet's verdict, for people and for programs. */
#ifndef FLEET_PRINT_H
#define FLEET_PRINT_H

#include "fleet/verdict.h"
#include "output/json.h"

enum extent {
	EXTENT_LINE, /* the first line alone */
	EXTENT_FEW,  /* the first few suspects in full */
	EXTENT_ALL,
};

/* `job` may be NULL. */
void print_verdict_text(struct out *out, const struct fleet_verdict *verdict, const char *job,
			enum extent extent);
/* A list with a row for each suspect, victim and silent host. It leaves out the notes. */
void print_verdict_json(struct json *json, const struct fleet_verdict *verdict);

/* The hosts whose rail accuses a switch, as a range. The caller frees the text. */
char *fold_members(const struct fleet_suspect *suspect);

#endif
