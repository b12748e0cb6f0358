/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rules that compare a link with its peers: its siblings on a host, or its rail in a fleet. */
#ifndef HEALTH_COMPARE_H
#define HEALTH_COMPARE_H

#include "health/history.h"

static inline bool rule_compares(const struct rule *rule)
{
	return rule->test == TEST_BELOW_MOST || rule->test == TEST_ODD_ONE_OUT ||
	       rule->test == TEST_MINORITY;
}

/*
 * What is usual for the rule's fact among peers, which include the link to be judged; unknown if
 * they are too few to say. `votes` gets how many have that value or, for TEST_BELOW_MOST, more.
 */
struct value usual_value(const struct rule *rule, const history_list *peers, size_t *votes);
/* Whether the rule holds for the link, given what is usual among its peers. */
bool differs_from_usual(const struct rule *rule, const struct history *link, struct value usual);

#endif
