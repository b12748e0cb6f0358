/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which links suffer, as measured against their rail and their siblings. */
#ifndef FLEET_SYMPTOMS_H
#define FLEET_SYMPTOMS_H

#include "fleet/correlation.h"

void find_symptoms(struct correlation *corr);
/* Whether a rate is at least `least`, and made of enough events to tell. */
bool level_reaches(const struct compared_link *link, enum counter_signal signal, double least);
bool has_lost_a_connection(const struct compared_link *link);
/* Whether the link's timeouts are more than the stray ones that any large fleet has. */
bool times_out_beyond_doubt(const struct compared_link *link);
/* Whether most of the host's other busy links like it have far less. */
bool is_above_siblings(const struct compared_link *link, enum counter_signal signal);
/* Of these symptoms, the one that says most; NULL if the link has none of them unexplained. */
const struct counter_history *worst_symptom(const struct compared_link *link, uint64_t among);

#endif
