// SPDX-License-Identifier: GPL-2.0-or-later
#include "locate/own_counters.h"

#include "base/clock.h"
#include "bind/binding.h"
#include "bind/followers.h"

/* Finding the cause of a refusal is dear, so a driver that refuses this many QPs is given up. */
#define REFUSALS_MAX 64

/* Binds all of the QPs or none, to the binding's counter or, if it has none, to a new one. */
static int extend(struct host *host, struct binding *binding, const id_list *lqpns,
		  struct stat_error *err)
{
	static const struct qp_filter any_qp;
	struct binding step = { .link = binding->link,
				.cntn = binding->cntn,
				.takes_followed = binding->takes_followed,
				.wanted = *lqpns };
	struct bind bind = { .filter = &any_qp, .cntn = CNTN_NEW, .bindings = { &step, 1, 1 } };
	const int ret = bind_apply(host, &bind, err);

	if (step.bound.count)
		binding->cntn = step.cntn;
	vec_for_each(lqpn, &step.bound)
		vec_push(&binding->bound, *lqpn);
	vec_free(&step.bound);
	vec_free(&step.present);
	return ret;
}

/* Whether the error may be about one QP, rather than the device, its mode or the caller. */
static bool is_refusal(int error)
{
	return error == -EOPNOTSUPP || error == -ENOSPC || error == -EINVAL || error == -EIO;
}

/*
 * For a new counter, the kernel reports a QP that the firmware refuses as a lack of ids. For one
 * that exists, it tells the truth. Until there is one, the next QPs will show which it was.
 */
static bool is_unbindable(struct host *host, const struct own_counters *own, uint32_t lqpn)
{
	struct binding *last = own->bindings.count ? vec_last(&own->bindings) : NULL;
	int ret;

	if (!last)
		return true;
	ret = qp_bind(host, &last->link, lqpn, &last->cntn);
	if (!ret)
		vec_push(&last->bound, lqpn);
	return ret == -EOPNOTSUPP;
}

static int extend_one_by_one(struct host *host, struct own_counters *own, struct binding *binding,
			     const id_list *lqpns, struct stat_error *err)
{
	vec_for_each(lqpn, lqpns) {
		const int ret = extend(host, binding, &(id_list){ lqpn, 1, 1 }, err);

		if (!ret)
			continue;
		if (!is_refusal(ret) || (ret == -ENOSPC && !is_unbindable(host, own, *lqpn)))
			return ret;
		own->refusal = *err;
		if (++own->refused >= REFUSALS_MAX)
			return ret;
	}
	return 0;
}

int own_counters_add(struct host *host, const struct link *link, struct own_counters *own,
		     const id_list *lqpns, bool is_followed, struct stat_error *err)
{
	struct binding binding = { .link = *link, .cntn = CNTN_NEW, .takes_followed = is_followed };
	int ret;

	binding.link.named = true; /* so that a driver which cannot bind is an error */
	ret = extend(host, &binding, lqpns, err);
	if (is_refusal(ret))
		ret = extend_one_by_one(host, own, &binding, lqpns, err);
	if (binding.bound.count)
		vec_push(&own->bindings, binding);
	return ret;
}

/* If the file cannot be written, the search goes on, and only SIGKILL would leave something. */
void own_counters_publish(const struct link *link, struct own_counters *own, const id_list *planned)
{
	struct follow_state state = { .protocol = FOLLOW_PROTOCOL,
				      .is_temporary = true,
				      .is_live = true };
	struct stat_error ignored;

	vec_for_each(binding, &own->bindings) {
		vec_sort(&binding->bound, id_compare);
		if (binding->bound.count)
			vec_push(&state.entries, (struct kept_entry){ .port = link->port,
								      .cntn = binding->cntn,
								      .lqpns = binding->bound });
	}
	if (planned && planned->count)
		vec_push(&state.entries, (struct kept_entry){ .port = link->port,
							      .cntn = CNTN_NEW,
							      .lqpns = *planned });
	if (state.entries.count && !own->state_id)
		own->state_id = (uint64_t)monotonic_ns();
	state.id = own->state_id;
	if (state.id)
		follow_state_publish(link->dev, &state, &own->state_locks, &ignored);
	vec_free(&state.entries);
}

void own_counters_disown_reused(struct host *host, const struct port_watch *watch,
				struct own_counters *own)
{
	counter_list counters = { 0 };
	struct stat_error ignored;

	if (own->bindings.count)
		counters_read(host, &watch->link, &counters, &ignored);
	vec_for_each(binding, &own->bindings) {
		const struct qp_counter *now = counters_find(&counters, binding->cntn);

		if (now && now->is_followed)
			binding->bound.count = 0;
		vec_for_each(watched, &watch->counters)
			if (watched->is_own && watched->is_freed &&
			    watched->last.id == binding->cntn)
				binding->bound.count = 0;
	}
	counters_free(&counters);
}

int own_counters_release(struct host *host, const struct link *link, struct own_counters *own,
			 struct stat_error *err)
{
	int ret = 0;

	vec_for_each(binding, &own->bindings) {
		int *results = qps_unbind(host, link, binding->cntn, &binding->bound,
					  UNBIND_SPARE_COUNTING);

		if (unbind_error(link, binding->cntn, &binding->bound, results, err))
			ret = -err->cause;
		free(results);
		vec_free(&binding->bound);
	}
	if (ret || !own->state_id)
		follow_state_abandon(&own->state_locks);
	else
		follow_state_withdraw(link->dev, own->state_id, &own->state_locks);
	vec_free(&own->bindings);
	*own = (struct own_counters){ 0 };
	return ret;
}
