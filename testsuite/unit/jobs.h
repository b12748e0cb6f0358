/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds jobs, pods, peers and kept counters to a scripted host. QP numbers give the last two. */
#ifndef JOBS_H
#define JOBS_H

#include <stdio.h>

#include "script.h"

/* QP N is connected to 10.0.0.(N / QPS_PER_PEER). The peer of those below that is unknown. */
#define QPS_PER_PEER 1000
/* A QP from here on is an anchor: it keeps its counter for its thread, and is never listed. */
#define FIRST_ANCHOR 900000

/* The process is in job `job`, pod "pod-JOB" and user "user-(JOB % 2)"; 0 is no job or pod. */
static inline struct thread *spawn_in_job(struct script *script, uint32_t pid, uint32_t job)
{
	struct thread *thread = script_spawn(script, pid, "rank");

	snprintf(thread->names.user, sizeof(thread->names.user), "user-%u", job % 2);
	if (!job) {
		thread->cgroups = xstrndup("0::/\n", 5);
		return thread;
	}
	script_move(script, thread, job);
	snprintf(thread->names.pod, sizeof(thread->names.pod), "pod-%u", job);
	strcpy(thread->names.pod_namespace, "prod");
	return thread;
}

static inline struct peer peer_of_lqpn(uint32_t lqpn)
{
	struct peer peer = { "" };

	if (lqpn >= QPS_PER_PEER)
		snprintf(peer.text, sizeof(peer.text), "10.0.0.%u", lqpn / QPS_PER_PEER);
	return peer;
}

static inline void hide_anchors(struct part *part)
{
	struct qp_table *table = &part->qps;

	vec_for_each(counter, &part->counters) {
		while (counter->lqpns.count && *vec_last(&counter->lqpns) >= FIRST_ANCHOR) {
			const struct owned_qp *anchor =
				qp_table_find(table, *vec_last(&counter->lqpns));

			counter->kept = counter->lqpns.at[--counter->lqpns.count];
			if (anchor)
				vec_push(&table->kept,
					 (struct kept_owner){ counter->id, anchor->thread });
		}
	}
	while (table->qps.count && vec_last(&table->qps)->lqpn >= FIRST_ANCHOR)
		table->qps.count--;
}

static inline void add_peers(struct qp_table *table)
{
	vec_for_each(qp, &table->qps) {
		const struct peer peer = peer_of_lqpn(qp->lqpn);

		if (peer.text[0] &&
		    (!table->peers.count || peer_compare(vec_last(&table->peers), &peer)))
			vec_push(&table->peers, peer);
		qp->peer = peer.text[0] ? (uint32_t)table->peers.count : 0;
	}
}

/* As script_tick(). */
static inline struct tick *jobs_tick(struct script *script)
{
	struct tick *tick = script_tick(script);

	vec_for_each(reading, &tick->readings) {
		struct part *parts = reading->links.at->part;

		parts[PART_SETTINGS].settings.can_bind = true;
		for (enum part_id id = PART_QPS; id <= PART_DRIVER; id++) {
			hide_anchors(&parts[id]);
			add_peers(&parts[id].qps);
		}
	}
	return tick;
}

#endif
