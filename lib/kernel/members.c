// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/members.h"

#include "kernel/modes.h"

bool qp_filter_allows(const struct qp_filter *filter, struct procs *procs, const struct qp *qp)
{
	struct thread thread = { 0 };

	if (qp_filter_facts(filter) & FACT_CREATOR)
		thread = thread_of(procs, &qp->creator);
	return qp_filter_passes(filter, qp->lqpn, qp->type, &thread);
}

bool qp_filter_allows_counter(const struct qp_filter *filter, struct procs *procs,
			      const struct qp_counter *counter, const qp_list *members)
{
	const bool needs_facts = qp_filter_facts(filter);

	vec_for_each(lqpn, &counter->lqpns) {
		const struct qp *qp = needs_facts ? qps_find(members, *lqpn) : NULL;

		if (needs_facts ? qp && qp_filter_allows(filter, procs, qp)
				: ranges_allow(&filter->lqpn, *lqpn))
			return true;
	}
	return false;
}

/* Once auto mode is off, any QP can be added to the counters that it made. */
static bool mode_tells_facts(const struct qp_mode *mode, unsigned int facts)
{
	return mode->mode == RDMA_COUNTER_MODE_AUTO &&
	       (!(facts & FACT_TYPE) || (mode->mask & AUTO_BY_TYPE)) &&
	       (!(facts & FACT_CREATOR) || (mode->mask & AUTO_BY_PID));
}

int members_look_up(struct host *host, const struct link *link, const id_list *lqpns,
		    qp_list *members, struct stat_error *err)
{
	id_list portless = { 0 };
	qp_list all = { 0 };
	int ret = qps_read_some(host, link, lqpns, members, &portless, err);

	/* Only the whole device's list describes a QP that has no port. */
	if (!ret && portless.count)
		ret = qps_read_device(host, link, &all, err);
	vec_for_each(lqpn, &portless) {
		const struct qp *qp = qps_find(&all, *lqpn);

		if (qp)
			vec_push(members, *qp);
	}
	vec_sort(members, id_compare);
	vec_free(&portless);
	vec_free(&all);
	return ret;
}

int members_read(struct host *host, const struct link *link, const counter_list *counters,
		 unsigned int facts, qp_list *members, struct stat_error *err)
{
	id_list lqpns = { 0 };
	struct qp_mode mode;
	int ret;

	if (!facts || !counters->count)
		return 0;
	ret = mode_read(host, link, &mode, err);
	if (ret)
		return ret;
	vec_for_each(counter, counters) {
		if (counter->port != link->port)
			continue;
		vec_for_each(lqpn, &counter->lqpns) {
			if (mode_tells_facts(&mode, facts))
				vec_push(members, (struct qp){ .lqpn = *lqpn,
							       .port = link->port,
							       .type = counter->type,
							       .creator = counter->creator });
			else
				vec_push(&lqpns, *lqpn);
		}
	}
	vec_sort(&lqpns, id_compare);
	ret = members_look_up(host, link, &lqpns, members, err);
	vec_free(&lqpns);
	return ret;
}
