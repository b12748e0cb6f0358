// SPDX-License-Identifier: GPL-2.0-or-later
#include "locate/own_counters.h"

#include "base/clock.h"
#include "bind/binding.h"
#include "bind/followers.h"

/* Finding the cause of a refusal is dear, so a driver that refuses this many QPs is given up. */
#define REFUSALS_MAX 64

/* Whether the error may be about one QP, rather than the device, its mode or the caller. */
static bool is_refusal(int error)
{
	return error == -EOPNOTSUPP || error == -ENOSPC || error == -EINVAL || error == -EIO;
}

/*
 * For a new counter, the kernel reports a QP that the firmware refuses as a lack of ids. For one
 * that exists it tells the truth, but EINVAL may only mean that one is the kernel's and the other
 * not. Until there is one, the next QPs will show which it was.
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
	return ret && ret != -EINVAL;
}

int own_counters_add(struct host *host, const struct link *link, struct own_counters *own,
		     const id_list *lqpns, bool is_followed, struct stat_error *err)
{
	struct binding binding = { .link = *link, .cntn = CNTN_NEW };
	struct bind bind = { host, .cntn = CNTN_NEW };
	int ret = is_followed ? followers_tell(link, FOLLOW_RELEASE, lqpns, &bind.err) : 0;

	binding.link.named = true; /* so that a device which has gone is an error */
	for (size_t i = 0; !ret && i < lqpns->count; i++) {
		ret = bind_one(&bind, &binding, lqpns->at[i]);
		if (!is_refusal(ret) || (ret == -ENOSPC && !is_unbindable(host, own, lqpns->at[i])))
			continue;
		own->refusal = bind.err;
		if (++own->refused < REFUSALS_MAX)
			ret = 0;
	}
	*err = bind.err;
	if (binding.bound.count)
		vec_push(&own->bindings, binding);
	else
		vec_free(&binding.bound);
	bind_free(&bind);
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

/* When a job ends, both its counter's id and its QPs' numbers may go to someone else. */
static bool is_anothers(const struct port_watch *watch, const counter_list *counters, uint32_t cntn)
{
	return vec_any(now, counters, now->id == cntn && now->is_followed) ||
	       vec_any(watched, &watch->counters,
		       watched->is_own && watched->is_freed && watched->last.id == cntn);
}

int own_counters_release(struct host *host, const struct port_watch *watch,
			 struct own_counters *own, struct stat_error *err)
{
	const struct link *link = &watch->link;
	counter_list counters = { 0 };
	struct stat_error ignored;
	int ret = 0;

	if (own->bindings.count)
		counters_read(host, link, &counters, &ignored);
	vec_for_each(binding, &own->bindings) {
		if (!is_anothers(watch, &counters, binding->cntn) &&
		    qps_unbind(host, link, binding->cntn, &binding->bound, UNBIND_SPARE_COUNTING,
			       NULL, err))
			ret = -err->cause;
		vec_free(&binding->bound);
	}
	counters_free(&counters);
	if (ret || !own->state_id)
		follow_state_abandon(&own->state_locks);
	else
		follow_state_withdraw(link->dev, own->state_id, &own->state_locks);
	vec_free(&own->bindings);
	*own = (struct own_counters){ 0 };
	return ret;
}
