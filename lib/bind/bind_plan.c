// SPDX-License-Identifier: GPL-2.0-or-later
/* Works out which QPs go on which counters, and refuses what the kernel would refuse halfway. */
#include "bind/bind.h"

#include "bind/binding.h"
#include "bind/errors.h"
#include "kernel/follow_state.h"
#include "kernel/modes.h"
#include "kernel/peers.h"

/* A longer list is first compared with the number of QPs, so that a vast range fails at once. */
#define LIST_UNCHECKED_MAX 4096

struct plan {
	struct host *host;
	struct bind *bind;
	bool named;
	struct stat_error *err;
};

struct candidate {
	struct owner owner;
	uint32_t lqpn;
	bool alone; /* the kernel lets a QP in RESET have a new counter, but not join one */
	bool is_followed;
	struct peer peer;
};

typedef VEC(struct candidate) candidate_list;

/* A QP that is on none of the selected ports is on another, or is in RESET and has none. */
static int place_stray(const struct plan *plan, uint32_t lqpn, qp_list *qps)
{
	const link_list *links = plan->bind->links;
	struct link link = links->at[0];
	struct qp qp;

	for (link.port = 1; link.port <= link.ports; link.port++) {
		if (qp_ask(plan->host, &link, lqpn, &qp))
			continue;
		error_set(plan->err, EINVAL, "QP %u is on " LINK_FMT ", not on port %u", lqpn,
			  LINK_ARG(&link), links->at[0].port);
		return error_hint(plan->err,
				  "use \"link " LINK_FMT "\", or \"dev %s\" for the QP's own port",
				  LINK_ARG(&link), link.name);
	}
	if (links->count > 1) {
		error_set(plan->err, EINVAL, "QP %u is in RESET, so it has no port yet", lqpn);
		return error_hint(plan->err, "name the port that it will use, as in \"link %s/1\"",
				  link.name);
	}
	if (!plan->bind->filter->types.count) {
		vec_push(qps, (struct qp){ .lqpn = lqpn });
		return 0;
	}
	return members_look_up(plan->host, &links->at[0], &(id_list){ &lqpn, 1, 1 }, qps,
			       plan->err);
}

static int check_list_size(const struct plan *plan, const struct link *link)
{
	const uint64_t size = ranges_size(&plan->bind->filter->lqpn);
	uint64_t total = 0;

	if (size <= LIST_UNCHECKED_MAX || (!qps_total(plan->host, link, &total) && size <= total))
		return 0;
	error_set(plan->err, ENOENT, "the list names %llu QPs, but %s has only %llu",
		  (unsigned long long)size, link->name, (unsigned long long)total);
	return error_hint(plan->err,
			  "every QP in an lqpn list must exist; \"all\" takes those that do");
}

static int find_named(const struct plan *plan, qp_list *qps)
{
	const link_list *links = plan->bind->links;
	id_list named = { 0 }, strays = { 0 };
	int ret = check_list_size(plan, &links->at[0]);

	if (!ret) {
		ranges_expand(&plan->bind->filter->lqpn, &named);
		ranges_expand(&plan->bind->filter->lqpn, &strays);
	}
	for (size_t i = 0; !ret && i < links->count; i++) {
		id_list asked = strays;

		strays = (id_list){ 0 };
		ret = qps_read_some(plan->host, &links->at[i], &asked, qps, &strays, plan->err);
		vec_free(&asked);
	}
	for (size_t i = 0; !ret && i < named.count; i++)
		if (!qps_find(qps, named.at[i]) && !id_list_has(&strays, named.at[i]))
			ret = qp_missing_error(&links->at[0], named.at[i], plan->err);
	for (size_t i = 0; !ret && i < strays.count; i++)
		ret = place_stray(plan, strays.at[i], qps);
	vec_free(&named);
	vec_free(&strays);
	return ret;
}

static int check_port(const struct plan *plan, const struct link *link, const struct qp *qp)
{
	if (qp->port || plan->bind->cntn == CNTN_NEW)
		return 0;
	error_set(plan->err, EINVAL, "QP %u of %s is in RESET, where it can only get a new counter",
		  qp->lqpn, link->name);
	return error_hint(plan->err, "leave out \"cntn\", or wait until the QP is in INIT");
}

/*
 * Whether a QP that no readable counter holds is on an oversized one. The kernel tells only by
 * refusing to bind it. Trying a new counter would confuse that with a lack of ids, and on older
 * kernels block auto mode for good, so the QP is put on the oversized counter and taken off again.
 */
static bool is_hidden(const struct plan *plan, const struct link *link, uint32_t oversized,
		      uint32_t lqpn)
{
	const int ret = qp_bind(plan->host, link, lqpn, &oversized);

	if (!ret)
		qp_unbind(plan->host, link, oversized, lqpn, UNBIND_ANY_STATE);
	return ret == -EINVAL;
}

static int group_compare(const struct candidate *left, const struct candidate *right)
{
	const int order = owner_compare(&left->owner, &right->owner);

	return order ? order : peer_compare(&left->peer, &right->peer);
}

static int candidate_compare(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;
	const int order = group_compare(left, right);

	return order ? order : COMPARE(left->lqpn, right->lqpn);
}

static void group_on_new_counters(struct bind *bind, const struct binding *blank,
				  candidate_list *candidates)
{
	vec_sort(candidates, candidate_compare);
	for (size_t i = 0; i < candidates->count; i++) {
		const struct candidate *candidate = &candidates->at[i];

		if (!i || bind->each || candidate->alone || candidate[-1].alone ||
		    group_compare(candidate, &candidate[-1]) != 0 ||
		    vec_last(&bind->bindings)->wanted.count == COUNTER_QPS_SAFE)
			vec_push(&bind->bindings, *blank);
		vec_last(&bind->bindings)->peer = candidate->peer;
		vec_last(&bind->bindings)->is_in_reset = candidate->alone;
		vec_last(&bind->bindings)->takes_followed |= candidate->is_followed;
		vec_push(&vec_last(&bind->bindings)->wanted, candidate->lqpn);
	}
}

static const struct qp_counter *find_counter(const counter_list *counters, uint32_t id)
{
	vec_for_each(counter, counters)
		if (counter->id == id)
			return counter;
	return NULL;
}

static int check_room(const struct plan *plan, const struct link *link,
		      const struct qp_counter *counter, size_t more)
{
	if (counter->is_followed)
		error_set(plan->err, EBUSY,
			  "counter %u of " LINK_FMT
			  " belongs to \"qp follow\", and counts for its owner alone",
			  counter->id, LINK_ARG(link));
	else if (counter->oversized)
		error_set(plan->err, EMSGSIZE,
			  "counter %u of " LINK_FMT
			  " already has more QPs than the kernel can report",
			  counter->id, LINK_ARG(link));
	else if (more && counter->lqpns.count + more > counter_capacity(counter->values.schema))
		error_set(plan->err, EMSGSIZE,
			  "counter %u of " LINK_FMT
			  " would have %zu QPs, and the kernel can report only about %zu",
			  counter->id, LINK_ARG(link), counter->lqpns.count + more,
			  counter_capacity(counter->values.schema));
	else
		return 0;
	return error_hint(plan->err, "leave out \"cntn\" to spread the QPs over new counters");
}

/* What is known of one link while its QPs are sorted out. */
struct port_plan {
	struct binding binding;
	bool automatic;
	counter_list counters;
	holding_list holdings;
	const struct qp_counter *oversized, *target;
	candidate_list candidates;
	qp_list chosen; /* the QP of each candidate */
};

static int consider_qp(const struct plan *plan, struct port_plan *port, const struct qp *qp)
{
	const struct holding *listed = holdings_find(&port->holdings, qp->lqpn);
	const struct qp_counter *holder =
		listed ? find_counter(&port->counters, listed->cntn) : NULL;
	/* A follower gives its QPs up, so they count as free. */
	const bool is_followed = holder && holder->is_followed;
	const struct holding *holding = is_followed ? NULL : listed;
	const struct link *link = &port->binding.link;
	const bool maybe_hidden = !listed && port->oversized && qp->port && !qp->creator.module[0];

	/* On a link that was not asked for, auto mode is in the way only if there is work to do. */
	if (port->automatic && (link->named || (!holding && !maybe_hidden)))
		return mode_auto_bind_error(plan->host, link, plan->err);
	if (holding && plan->named && holding->cntn != plan->bind->cntn)
		return bind_held_error(link, qp->lqpn, holding->cntn, plan->err);
	if (holding && plan->named) {
		vec_push(&port->binding.present, qp->lqpn);
		return 0;
	}
	if (holding || (maybe_hidden && is_hidden(plan, link, port->oversized->id, qp->lqpn))) {
		plan->bind->skipped.bound++;
		if (!plan->named)
			return 0;
		counters_oversized_error(link, &port->counters, plan->err);
		return error_prefix(plan->err, "QP %u is already bound", qp->lqpn);
	}
	plan->bind->waits_for_rts |= qp->state == QP_STATE_INIT || qp->state == QP_STATE_RTR;
	vec_push(&port->candidates,
		 (struct candidate){ .owner = owner_of(&plan->host->procs, &qp->creator),
				     .lqpn = qp->lqpn,
				     .alone = !qp->port,
				     .is_followed = is_followed });
	vec_push(&port->chosen, *qp);
	return check_port(plan, link, qp);
}

static bool has_follower(const struct link *link)
{
	follow_states states = follow_states_read(link->dev, true);
	const bool has_any = states.count;

	follow_states_free(&states);
	return has_any;
}

static int read_port_state(const struct plan *plan, struct port_plan *port, const qp_list *qps)
{
	const struct link *link = &port->binding.link;
	struct range target = { plan->bind->cntn, plan->bind->cntn };
	const bool joins = plan->bind->cntn != CNTN_NEW;
	bool portless = false;
	struct qp_mode mode;
	int ret = mode_read(plan->host, link, &mode, plan->err);

	vec_for_each(qp, qps)
		portless |= !qp->port;
	port->automatic = mode.mode == RDMA_COUNTER_MODE_AUTO;
	if (!ret && port->automatic && link->named)
		return mode_auto_bind_error(plan->host, link, plan->err);
	/* One QP's bind to a counter leaves nothing to undo, so the others need not be read. */
	if (!ret && joins && plan->named && qps->count == 1 && !has_follower(link))
		ret = counters_read_some(plan->host, link, &(range_list){ &target, 1, 1 },
					 &port->counters, plan->err);
	else if (!ret && portless)
		ret = counters_read_device(plan->host, link, &port->counters, plan->err);
	else if (!ret)
		ret = counters_read(plan->host, link, &port->counters, plan->err);
	holdings_index(&port->counters, &port->holdings);
	vec_for_each(counter, &port->counters) {
		port->binding.neighbours += counter->port == link->port;
		if (counter->oversized && counter->port == link->port && !port->oversized)
			port->oversized = counter;
	}
	port->target = joins ? find_counter(&port->counters, plan->bind->cntn) : NULL;
	if (!ret && joins && !port->target)
		return counter_missing_error(plan->host, link, plan->bind->cntn, plan->err);
	return !ret && port->target ? check_room(plan, link, port->target, 0) : ret;
}

/* A process's QPs without a known peer share one counter. */
static void find_peers(const struct plan *plan, struct port_plan *port)
{
	const struct link *link = &port->binding.link;
	int context_error;
	struct peer *peers = peers_read(plan->host, link, &port->chosen, &context_error);
	size_t unknown = 0;

	for (size_t i = 0; i < port->candidates.count; i++) {
		port->candidates.at[i].peer = peers[i];
		unknown += qp_is_connected(&port->chosen.at[i]) && !peers[i].text[0];
	}
	if (unknown)
		peers_unknown_error(link, unknown, context_error, &plan->bind->unknown_peers);
	free(peers);
}

static int plan_link(const struct plan *plan, const struct link *link, const qp_list *qps)
{
	struct port_plan port = { .binding = { .link = *link, .cntn = plan->bind->cntn } };
	int ret = read_port_state(plan, &port, qps);

	for (size_t i = 0; !ret && i < qps->count; i++)
		ret = consider_qp(plan, &port, &qps->at[i]);
	if (!ret && plan->bind->by_peer)
		find_peers(plan, &port);
	if (!ret && port.target)
		ret = check_room(plan, link, port.target, port.candidates.count);
	if (!ret && port.target) {
		vec_for_each(candidate, &port.candidates) {
			vec_push(&port.binding.wanted, candidate->lqpn);
			port.binding.takes_followed |= candidate->is_followed;
		}
		port.binding.qps_before = port.target->lqpns.count;
		vec_push(&plan->bind->bindings, port.binding);
	} else {
		vec_free(&port.binding.present);
		if (!ret)
			group_on_new_counters(plan->bind, &port.binding, &port.candidates);
	}
	counters_free(&port.counters);
	vec_free(&port.holdings);
	vec_free(&port.candidates);
	vec_free(&port.chosen);
	return ret;
}

/* With "dev" and "cntn", a selection means the QPs on that counter's port. */
static bool is_off_target(const struct plan *plan, const struct link *link)
{
	struct qp_counter counter;
	int ret;

	if (plan->named || plan->bind->cntn == CNTN_NEW || plan->bind->links->count == 1)
		return false;
	ret = counter_ask(plan->host, link, plan->bind->cntn, &counter);
	qp_counter_free(&counter);
	return ret == -EAGAIN;
}

static int plan_device(const struct plan *plan, const struct link *links, size_t count,
		       size_t *matched)
{
	qp_list qps = { 0 }, here = { 0 };
	int ret = plan->named ? find_named(plan, &qps)
			      : qps_read_device(plan->host, links, &qps, plan->err);

	for (size_t i = 0; !ret && i < count; i++) {
		here.count = 0;
		vec_for_each(qp, &qps) {
			if (is_management_qp(qp->lqpn) ||
			    (qp->port ? qp->port != links[i].port : i > 0) ||
			    !qp_filter_allows(plan->bind->filter, &plan->host->procs, qp))
				continue;
			++*matched;
			if (qp->port || plan->named)
				vec_push(&here, *qp);
			else
				plan->bind->skipped.portless++;
		}
		if (here.count && is_off_target(plan, &links[i]))
			plan->bind->skipped.other_port += here.count;
		else if (here.count)
			ret = plan_link(plan, &links[i], &here);
	}
	vec_free(&qps);
	vec_free(&here);
	return ret == -ENODEV && !links->named ? 0 : ret;
}

int bind_plan(struct host *host, struct bind *bind, struct stat_error *err)
{
	const struct plan plan = { host, bind, bind->filter->lqpn.count > 0, err };
	size_t matched = 0;

	for (size_t i = 0, count; i < bind->links->count; i += count) {
		count = links_of_device(bind->links, i);
		if (plan_device(&plan, &bind->links->at[i], count, &matched))
			return -err->cause;
	}
	if (matched || bind->filter->user_only)
		return 0;
	error_set(err, ENOENT, "no QP matches \"%s\"", qp_filter_phrase(bind->filter).text);
	return error_hint(err, "\"rdma statistic qp map\" lists the QPs with their processes");
}

void bind_free(struct bind *bind)
{
	vec_for_each(binding, &bind->bindings) {
		vec_free(&binding->wanted);
		vec_free(&binding->bound);
		vec_free(&binding->present);
	}
	vec_free(&bind->bindings);
}
