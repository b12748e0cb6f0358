/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "check" prints: the worst finding of each rule, link and counter, the gravest first. */
#ifndef OUTPUT_CHECK_RESULT_H
#define OUTPUT_CHECK_RESULT_H

#include "health/engine.h"
#include "output/finding_fields.h"

struct check_line {
	const struct finding *finding;
	const char *host;
	struct link link; /* under its latest name, since another may have the old one now */
	/* Of all findings of its kind. */
	size_t count;
	uint64_t times, total;
	struct shares processes, groups;
	struct phrase whose; /* the command that would tell whose the growth is, or empty */
	const struct check_line *joined_to; /* an earlier fault that the same setting explains */
	bool is_unowned;		    /* mostly no QP counter saw the growth */
};

struct check_result {
	/* Set these, and leave the rest 0. */
	const struct engine *engine; /* finished */
	const struct sample *sample; /* after its last tick */
	const char *host;
	bool with_perfdata;

	VEC(struct check_line) lines;
	size_t faults; /* the lines that are neither notes nor joined to another */
};

void write_check(struct writer *writer, struct check_result *result);

/* The prose, with a monitoring plugin's performance data if that is wanted. */
void check_text(struct writer *writer, const void *subject);

/* The sample's link that has this history; NULL if it has left. */
static inline const struct sampled_link *sampled_link_of(const struct sample *sample,
							 const struct history *history)
{
	vec_for_each(link, &sample->links)
		if (history && (*link)->serial == history->serial &&
		    (*link)->presence == LINK_PRESENT)
			return *link;
	return NULL;
}

#endif
