/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sentences that tell people what a count means, and what to do next. */
#ifndef ADVICE_H
#define ADVICE_H

#include "output/out.h"
#include "sample/rows.h"

/* "(3 QPs on shared counters)" */
struct phrase shared_phrase(const struct row *row);
/* "3 QPs not counted:", which counting_advice() goes after. */
struct phrase uncounted_phrase(const struct row *row);
/* The command that would count the uncounted QPs of a process or group, or why none would. */
struct phrase counting_advice(const struct row *row);
/*
 * The command that would tell more of whose a growth on the link is, now or next time; empty if
 * none is needed or would. `is_unowned` says that mostly no QP counter saw it.
 */
struct phrase attribution_advice(const struct sampled_link *link, bool is_unowned, bool is_past);
/* An indented paragraph after a label of up to six characters; nothing if `text` is NULL. */
void out_paragraph(struct out *out, size_t indent, const char *label, const char *text);
/* The catalogue's meaning, cause and next step, as indented paragraphs. Each may be NULL. */
void out_explanation(struct out *out, size_t indent, const char *meaning, const char *cause,
		     const char *next);

#endif
