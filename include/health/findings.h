/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How the rules' code opens, extends and closes the engine's findings. `link` is NULL for the host.
 * A result is good until the next finding is opened or removed.
 */
#ifndef HEALTH_FINDINGS_H
#define HEALTH_FINDINGS_H

#include "health/engine.h"

/* What tells findings apart. */
struct finding_kind {
	const struct rule *rule;
	const struct history *link;
	const char *counter; /* or NULL */
	unsigned int key;
};

#define KIND(id, ...) (&(struct finding_kind){ rule_by_id(id), __VA_ARGS__ })

/* The latest recent finding of this kind, or NULL. */
struct finding *findings_find(const struct engine *engine, const struct finding_kind *kind);
/* Opens one for the latest window, with the rule's level. */
struct finding *findings_open(struct engine *engine, const struct finding_kind *kind);
/* Says that something happened once in the latest window. */
struct finding *findings_event(struct engine *engine, const struct finding_kind *kind);
/* Says that a condition holds in the latest window. It lasts until a window does not show it. */
struct finding *findings_show(struct engine *engine, const struct finding_kind *kind);
/* Says that of a condition that is ongoing, and leaves its level as it is. */
void findings_prolong(const struct engine *engine, struct finding *finding);
/* Opens one that holds for all of the time that was judged. */
struct finding *findings_conclude(struct engine *engine, enum rule_id id,
				  const struct history *link);
/* Takes back a recent finding. */
void findings_remove(struct engine *engine, struct finding *finding);

/* The rule's level for this link, as `level_if_needed` describes it. */
enum health findings_level(const struct engine *engine, const struct rule *rule,
			   const struct history *link, bool ongoing);
/* Each keeps the first that a finding gets. */
void finding_set_detail(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
void finding_set_error(struct finding *finding, const struct stat_error *err);
/* Replaces one of a finding's texts with a copy. */
void finding_replace_text(char **text, const char *with);
/* Adds to a counter's finding. */
void finding_add_growth(struct finding *finding, uint64_t link_amount, const struct shares *shares);
void finding_add_failed(struct finding *finding, const failed_qp_list *failed);

/* Ends the conditions that the latest window did not show, and puts old findings away. */
void findings_end_window(struct engine *engine);
/* Puts all away, in the order of time. */
void findings_finish(struct engine *engine);
void findings_free(struct engine *engine);

#endif
