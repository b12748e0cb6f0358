/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A finding in words, for every command. The words may hold users' text unescaped. */
#ifndef OUTPUT_FINDING_TEXT_H
#define OUTPUT_FINDING_TEXT_H

#include "health/finding.h"

/* What is wrong. Of a growth: "symbol_error +9 (1.80/s)", with the rate of its worst window. */
struct sentence finding_headline(const struct finding *finding);
/* The same for a timeline: with a growth's peak, and how often and how long it happened. */
struct sentence finding_story(const struct finding *finding);
/* Whose a growth was: "in pid 7 (train, job 12) +40". Empty where nobody could be named. */
struct sentence finding_owners(const struct finding *finding);
/* What a growth's counter counts; NULL if that is unknown, and for any other finding. */
const char *finding_meaning(const struct finding *finding);

/* "NOTE" for HEALTH_OK, and else as health_name(). */
const char *level_word(enum health level);
/* The pod's name, or the start of its UID. */
struct phrase short_pod_name(const struct workload *workload);

#endif
