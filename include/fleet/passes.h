/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of a comparison, which correlate.c takes in turn. */
#ifndef FLEET_PASSES_H
#define FLEET_PASSES_H

#include "fleet/suspects.h"

/* Sets the verdict's range, and marks the hosts that are stale. */
void find_range(struct correlation *corr);
void judge_coverage(struct correlation *corr);
/* Who owns each address, and whom a link's timeouts may be about. It needs the symptoms. */
void find_addresses(struct correlation *corr);
/* Adds the hosts and links that have this address, on any fabric. */
void find_owners(const struct correlation *corr, const char *address, owner_places *owners);

/* The passes that find suspects, in correlate_*.c. */
void judge_hard_faults(struct correlation *corr);
void judge_idle_faults(struct correlation *corr);
void judge_slow_links(struct correlation *corr);
void judge_missing_links(struct correlation *corr);
void judge_settings(struct correlation *corr);
void judge_idle_rails(struct correlation *corr);
void judge_pause_sources(struct correlation *corr);
void judge_local_noise(struct correlation *corr);
void judge_lossy_rails(struct correlation *corr);
void judge_hidden_pause_source(struct correlation *corr);
void judge_stalled_rails(struct correlation *corr);
void judge_lone_symptoms(struct correlation *corr);
void judge_silent_hosts(struct correlation *corr);
void judge_absent_hosts(struct correlation *corr);
void judge_shared_peers(struct correlation *corr);
void judge_quiet_hosts(struct correlation *corr);
/* Whether one of them makes a suspect of the finding itself. */
bool makes_suspect(const struct compared_host *host, const struct finding *finding);

/* After all of them: which rules had nothing to go by. */
void note_unjudged(struct correlation *corr);
/* Lists the victims, and then every finding that nothing accounts for. */
void list_victims_and_findings(struct correlation *corr);

#endif
