/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The passes that find suspects, in correlate_*.c. */
#ifndef FLEET_PASSES_H
#define FLEET_PASSES_H

#include "fleet/correlation.h"

/* Whether a pass makes a suspect of the finding itself. */
bool makes_suspect(const struct compared_host *host, const struct finding *finding);
void judge_hard_faults(struct correlation *corr);
void judge_idle_faults(struct correlation *corr);
void judge_slow_links(struct correlation *corr);
void judge_missing_links(struct correlation *corr);
void judge_odd_links(struct correlation *corr);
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

/* After all of them: lists the victims, and then every finding that nothing accounts for. */
void list_victims_and_findings(struct correlation *corr);

#endif
