/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the sampler's files call each other. */
#ifndef SAMPLER_PARTS_H
#define SAMPLER_PARTS_H

#include "sample/sampler.h"

/* Keeps the tick's first problem, and notices a removed device. */
void sampled_link_fail(struct sampled_link *link, const struct stat_error *err);
/* How long `commands` firmware commands last, at the budget. */
int64_t sampler_cost_ns(const struct sampler *sampler, uint64_t commands);

void sample_totals(struct sampler *sampler, struct sampled_link *link);
void sample_counters(struct sampler *sampler, struct sampled_link *link);
/* `links` are all the sampled links of one device. */
void sample_qps(struct sampler *sampler, struct sampled_link *const *links, size_t count);
void sample_owners(struct sampler *sampler, struct sampled_link *link);
void sample_processes(struct sampler *sampler, struct sampled_link *link);

/* Drops the QPs of processes that have ended, at no cost to the firmware. Says if any were. */
bool forget_the_dead(sampled_qp_list *qps);

void sampled_counter_free(struct sampled_counter *counter);
void sampled_process_free(struct sampled_process *process);

#endif
