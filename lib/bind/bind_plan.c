// SPDX-License-Identifier: GPL-2.0-or-later
/* Works out which QPs go on which counters, and refuses what the kernel would refuse halfway. */
#include "bind/bind.h"

#include "bind/binding.h"
#include "bind/selection.h"
#include "kernel/follow_state.h"
#include "kernel/modes.h"
#include "kernel/peers.h"

/* A longer list is first compared with the number of QPs, so that a vast range fails at once. */
#define LIST_UNCHECKED_MAX 4096

struct candidate {
	struct owner owner;
	struct peer peer;
	uint32_t lqpn;
	bool alone; /* the kernel lets a QP in RESET have a new counter, but not join one */
	bool is_followed;
};

/* What is known of one link while its QPs are sorted out. */
struct port_plan {
	struct binding binding;
	bool automatic;
	counter_list counters;
	holding_list holdings;
	const struct qp_counter *oversized, *target;
	VEC(struct candidate) candidates;
	qp_list chosen; /* the QP of each candidate */
};

/* A QP that is on none of the selected ports is on another, or is in RESET and has none. */
static int place_stray(struct bind *bind, uint32_t lqpn, qp_list *qps)
{
	const struct link *first = bind->links->at;
	struct stat_error *err = &bind->err;
	struct link link = *first;
	struct qp qp;

	for (link.port = 1; link.port <= link.ports; link.port++) {
		if (qp_ask(bind->host, &link, lqpn, &qp))
			continue;
		error_set(err, EINVAL, "QP %u is on " LINK_FMT ", not on port %u", lqpn,
			  LINK_ARG(&link), first->port);
		return error_hint(err,
				  "use \"link " LINK_FMT "\", or \"dev %s\" for the QP's own port",
				  LINK_ARG(&link), link.name);
	}
	if (bind->links->count > 1) {
		error_set(err, EINVAL, "QP %u is in RESET, so it has no port yet", lqpn);
		return error_hint(err, "name the port that it will use, as in \"link %s/1\"",
				  link.name);
	}
	if (bind->filter->types.count)
		return members_look_up(bind->host, first, &(id_list){ &lqpn, 1, 1 }, qps, err);
	vec_push(qps, (struct qp){ .lqpn = lqpn });
	return 0;
}

static int check_list_size(struct bind *bind, const struct link *link)
{
	const uint64_t size = ranges_size(&bind->filter->lqpn);
	uint64_t total = 0;

	if (size <= LIST_UNCHECKED_MAX || (!qps_total(bind->host, link, &total) && size <= total))
		return 0;
	error_set(&bind->err, ENOENT, "the list names %llu QPs, but %s has only %llu",
		  (unsigned long long)size, link->name, (unsigned long long)total);
	return error_hint(&bind->err,
			  "every QP in an lqpn list must exist; \"all\" takes those that do");
}

/* Asking for a QP on another port than its own costs the firmware nothing. */
static int find_named(struct bind *bind, qp_list *qps)
{
	const link_list *links = bind->links;
	id_list named = { 0 }, elsewhere = { 0 };
	int ret = check_list_size(bind, links->at);

	if (!ret)
		ranges_expand(&bind->filter->lqpn, &named);
	for (size_t i = 0; !ret && i < links->count; i++)
		ret = qps_read_some(bind->host, &links->at[i], &named, qps, &elsewhere, &bind->err);
	vec_sort(&elsewhere, id_compare);
	vec_keep(lqpn, &named, !qps_find(qps, *lqpn));
	for (size_t i = 0; !ret && i < named.count; i++)
		ret = id_list_has(&elsewhere, named.at[i])
			      ? place_stray(bind, named.at[i], qps)
			      : qp_missing_error(links->at, named.at[i], &bind->err);
	vec_free(&named);
	vec_free(&elsewhere);
	return ret;
}

/*
 * Whether a QP that no readable counter holds is on an oversized one. The kernel tells only by
 * refusing to bind it. Trying a new counter would confuse that with a lack of ids, and on older
 * kernels block auto mode for good, so the QP is put on the oversized counter and taken off again.
 */
static bool is_hidden(struct host *host, const struct link *link, uint32_t oversized, uint32_t lqpn)
{
	const int ret = qp_bind(host, link, lqpn, &oversized);

	if (!ret)
		qp_unbind(host, link, oversized, lqpn);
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

/* With "by peer", a process's QPs without a known peer share one counter. */
static void add_bindings(struct bind *bind, struct port_plan *port)
{
	struct peer *peers = bind->by_peer ? peers_read(bind->host, &port->binding.link,
							&port->chosen, &bind->unknown_peers)
					   : NULL;

	for (size_t i = 0; peers && i < port->candidates.count; i++)
		port->candidates.at[i].peer = peers[i];
	free(peers);
	if (port->target)
		vec_push(&bind->bindings, port->binding);
	else
		vec_sort(&port->candidates, candidate_compare);
	vec_for_each(each, &port->candidates) {
		struct binding *binding;

		if (!port->target && (each == port->candidates.at || bind->each || each->alone ||
				      each[-1].alone || group_compare(each, each - 1) != 0 ||
				      vec_last(&bind->bindings)->wanted.count == COUNTER_QPS_SAFE))
			vec_push(&bind->bindings, port->binding);
		binding = vec_last(&bind->bindings);
		binding->peer = each->peer;
		binding->is_in_reset = each->alone;
		binding->takes_followed |= each->is_followed;
		vec_push(&binding->wanted, each->lqpn);
	}
}

static int check_room(const struct port_plan *port, struct stat_error *err)
{
	const struct qp_counter *counter = port->target;
	const struct link *link = &port->binding.link;
	const size_t qps = counter->lqpns.count + port->candidates.count;

	if (counter->is_followed)
		error_set(err, EBUSY,
			  "counter %u of " LINK_FMT
			  " belongs to \"qp follow\", and counts for its owner alone",
			  counter->id, LINK_ARG(link));
	else if (counter->oversized)
		error_set(err, EMSGSIZE,
			  "counter %u of " LINK_FMT
			  " already has more QPs than the kernel can report",
			  counter->id, LINK_ARG(link));
	else if (port->candidates.count && qps > counter_capacity(counter->values.schema))
		error_set(err, EMSGSIZE,
			  "counter %u of " LINK_FMT
			  " would have %zu QPs, and the kernel can report only about %zu",
			  counter->id, LINK_ARG(link), qps,
			  counter_capacity(counter->values.schema));
	else
		return 0;
	return error_hint(err, "leave out \"cntn\" to spread the QPs over new counters");
}

static int consider_qp(struct bind *bind, struct port_plan *port, const struct qp *qp)
{
	const struct holding *listed = holdings_find(&port->holdings, qp->lqpn);
	/* A follower gives its QPs up, so they count as free. */
	const bool is_followed =
		listed && vec_any(counter, &port->counters,
				  counter->id == listed->cntn && counter->is_followed);
	const struct holding *holding = is_followed ? NULL : listed;
	const struct link *link = &port->binding.link;
	const bool maybe_hidden = !listed && port->oversized && qp->port && !qp->creator.module[0];
	struct stat_error *err = &bind->err;

	/* On a link that was not asked for, auto mode is in the way only if there is work to do. */
	if (port->automatic && !holding && !maybe_hidden)
		return mode_auto_bind_error(bind->host, link, err);
	if (holding && bind->is_named && holding->cntn != bind->cntn)
		return bind_held_error(link, qp->lqpn, holding->cntn, err);
	if (holding && bind->is_named) {
		vec_push(&port->binding.present, qp->lqpn);
		return 0;
	}
	if (holding ||
	    (maybe_hidden && is_hidden(bind->host, link, port->oversized->id, qp->lqpn))) {
		bind->skipped.bound++;
		if (!bind->is_named)
			return 0;
		counters_oversized_error(link, &port->counters, err);
		return error_prefix(err, "QP %u is already bound", qp->lqpn);
	}
	if (!qp->port && port->target) {
		error_set(err, EINVAL,
			  "QP %u of %s is in RESET, where it can only get a new counter", qp->lqpn,
			  link->name);
		return error_hint(err, "leave out \"cntn\", or wait until the QP is in INIT");
	}
	bind->waits_for_rts |= qp->state == QP_STATE_INIT || qp->state == QP_STATE_RTR;
	vec_push(&port->candidates,
		 (struct candidate){ .owner = owner_of(&bind->host->procs, &qp->creator),
				     .lqpn = qp->lqpn,
				     .alone = !qp->port,
				     .is_followed = is_followed });
	vec_push(&port->chosen, *qp);
	return 0;
}

static bool has_follower(const struct link *link)
{
	follow_states states = follow_states_read(link->dev, true);
	const bool has_any = states.count;

	follow_states_free(&states);
	return has_any;
}

static int read_port_state(struct bind *bind, struct port_plan *port, const qp_list *qps)
{
	const struct link *link = &port->binding.link;
	struct range target = { bind->cntn, bind->cntn };
	const bool joins = bind->cntn != CNTN_NEW;
	struct stat_error *err = &bind->err;
	struct host *host = bind->host;
	struct qp_mode mode;
	int ret = mode_read(host, link, &mode, err);

	if (ret)
		return ret;
	port->automatic = mode.mode == RDMA_COUNTER_MODE_AUTO;
	if (port->automatic && link->named)
		return mode_auto_bind_error(host, link, err);
	/* One QP's bind to a counter leaves nothing to undo, so the others need not be read. */
	if (joins && bind->is_named && qps->count == 1 && !has_follower(link))
		ret = counters_read_some(host, link, &(range_list){ &target, 1, 1 },
					 &port->counters, err);
	else if (vec_any(qp, qps, !qp->port))
		ret = counters_read_device(host, link, &port->counters, err);
	else
		ret = counters_read(host, link, &port->counters, err);
	holdings_index(&port->counters, &port->holdings);
	vec_for_each(counter, &port->counters) {
		port->binding.neighbours += counter->port == link->port;
		if (counter->oversized && counter->port == link->port && !port->oversized)
			port->oversized = counter;
		if (counter->id == bind->cntn)
			port->target = counter;
	}
	if (ret || !joins)
		return ret;
	if (!port->target)
		return counter_missing_error(host, link, bind->cntn, err);
	port->binding.qps_before = port->target->lqpns.count;
	return check_room(port, err);
}

static int plan_link(struct bind *bind, const struct link *link, const qp_list *qps)
{
	struct port_plan port = { .binding = { .link = *link, .cntn = bind->cntn } };
	int ret = read_port_state(bind, &port, qps);

	for (size_t i = 0; !ret && i < qps->count; i++)
		ret = consider_qp(bind, &port, &qps->at[i]);
	if (!ret && port.target)
		ret = check_room(&port, &bind->err);
	if (ret)
		vec_free(&port.binding.present);
	else
		add_bindings(bind, &port);
	counters_free(&port.counters);
	vec_free(&port.holdings);
	vec_free(&port.candidates);
	vec_free(&port.chosen);
	return ret;
}

/* With "dev" and "cntn", a selection means the QPs on that counter's port. */
static bool is_off_target(const struct bind *bind, const struct link *link)
{
	struct qp_counter counter;
	int ret;

	if (bind->is_named || bind->cntn == CNTN_NEW || bind->links->count == 1)
		return false;
	ret = counter_ask(bind->host, link, bind->cntn, &counter);
	qp_counter_free(&counter);
	return ret == -EAGAIN;
}

static int plan_device(struct bind *bind, const struct link *links, size_t count, size_t *matched)
{
	qp_list qps = { 0 }, here = { 0 };
	int ret = bind->is_named ? find_named(bind, &qps)
				 : qps_read_device(bind->host, links, &qps, &bind->err);

	for (size_t i = 0; !ret && i < count; i++) {
		size_t selected;

		here.count = 0;
		vec_for_each(qp, &qps)
			if (!is_management_qp(qp->lqpn) &&
			    (qp->port ? qp->port == links[i].port : !i))
				vec_push(&here, *qp);
		qps_select(bind->host, &links[i], bind->filter, &here, &bind->unknown_peers);
		selected = here.count;
		vec_keep(qp, &here, qp->port || bind->is_named);
		*matched += selected;
		bind->skipped.portless += selected - here.count;
		if (here.count && is_off_target(bind, &links[i]))
			bind->skipped.other_port += here.count;
		else if (here.count)
			ret = plan_link(bind, &links[i], &here);
	}
	vec_free(&qps);
	vec_free(&here);
	return ret == -ENODEV && !links->named ? 0 : ret;
}

int bind_plan(struct bind *bind)
{
	struct stat_error *err = &bind->err;
	size_t matched = 0;

	for (size_t i = 0, count; i < bind->links->count; i += count) {
		count = links_of_device(bind->links, i);
		if (plan_device(bind, &bind->links->at[i], count, &matched))
			return -err->cause;
	}
	if (!matched && bind->unknown_peers.cause) {
		*err = bind->unknown_peers;
		return error_prefix(err, "nothing was bound");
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
	vec_free(&bind->seen);
}
