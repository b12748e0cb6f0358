// SPDX-License-Identifier: GPL-2.0-or-later
/* Carries out a plan while QPs come and go, and finds the real cause of each refusal. */
#include "bind/bind.h"

#include "base/stop.h"
#include "bind/binding.h"
#include "bind/followers.h"
#include "bind/leftovers.h"
#include "bind/selection.h"
#include "kernel/modes.h"

/* A QP that another writer held for a moment is refused for no cause that can still be found. */
#define TRIES 3

enum verdict {
	SKIP,
	RETRY,
	FAIL
};

static const struct holding *find_holder(struct bind *bind, const struct link *link, uint32_t lqpn)
{
	counter_list counters = { 0 };

	if (bind->seen_dev != link->dev || !holdings_find(&bind->seen, lqpn)) {
		counters_read_device(bind->host, link, &counters, &bind->err);
		holdings_index(&counters, &bind->seen);
		bind->seen_dev = link->dev;
		bind->seen_counters = counters.count;
		counters_free(&counters);
	}
	return holdings_find(&bind->seen, lqpn);
}

static enum verdict skip_unless_named(const struct bind *bind, size_t *skipped)
{
	++*skipped;
	return bind->is_named ? FAIL : SKIP;
}

/* ENOENT, although the QP is there. */
static enum verdict explain_not_found(struct bind *bind, struct binding *binding, uint32_t lqpn)
{
	struct qp_counter counter = { 0 };
	const int ret = binding->cntn == CNTN_NEW
				? 0
				: counter_ask(bind->host, &binding->link, binding->cntn, &counter);

	qp_counter_free(&counter);
	if (ret != -ENOENT) {
		error_set(&bind->err, EPERM, "cannot bind QP %u: a raw packet QP needs CAP_NET_RAW",
			  lqpn);
		error_hint(&bind->err, "run it as root with that capability");
		return RETRY;
	}
	counter_missing_error(bind->host, &binding->link, binding->cntn, &bind->err);
	if (bind->is_named || bind->cntn != CNTN_NEW)
		return FAIL;
	/* The new counter went with its first QPs, so the others get another. */
	bind->skipped.gone += binding->bound.count;
	binding->bound.count = 0;
	binding->cntn = CNTN_NEW;
	return RETRY;
}

/* The QP is there and on no counter. */
static void explain_refusal(struct bind *bind, const struct binding *binding, uint32_t lqpn,
			    int error)
{
	const struct link *link = &binding->link;
	const bool joins = binding->cntn != CNTN_NEW;
	struct stat_error *err = &bind->err;
	struct qp qp;

	if (!joins && error == -EINVAL && qp_ask(bind->host, link, lqpn, &qp) == -EAGAIN) {
		error_set(err, EINVAL, "QP %u is in RESET, where this kernel cannot bind it", lqpn);
		error_hint(err, "bind it once it has reached INIT");
	} else if (!joins && error == -ENOMEM && bind->seen_counters) {
		error_set(err, ENOSPC,
			  "cannot bind QP %u: %s gave no new counter, so its counter ids are used "
			  "up (%zu in use)",
			  lqpn, link->name, bind->seen_counters);
		error_hint(err, "free a counter with \"rdma statistic qp unbind\", or share one "
				"with \"cntn\"");
	} else if (joins && error == -EINVAL) {
		error_set(err, EINVAL,
			  "cannot bind QP %u to counter %u: a counter cannot hold both kernel and "
			  "user QPs",
			  lqpn, binding->cntn);
		error_hint(err, "leave out \"cntn\" to give it a counter of its own");
	} else if (joins && error == -EOPNOTSUPP) {
		error_set(err, EOPNOTSUPP,
			  "cannot bind QP %u: the firmware of %s cannot change the counter of a QP "
			  "that has left RESET",
			  lqpn, link->name);
		error_hint(err,
			   "update the firmware; until then the port's totals include this QP");
	} else if (error == -ENOMEM || error == -EOPNOTSUPP) {
		error_set(err, EOPNOTSUPP,
			  "the driver or firmware of %s cannot bind QPs to counters", link->name);
		error_hint(err,
			   "mlx5 and ionic can; \"rdma statistic show link " LINK_FMT
			   "\" has the port's totals",
			   LINK_ARG(link));
	} else {
		error_system(err, -error, "cannot bind QP %u on " LINK_FMT, lqpn, LINK_ARG(link));
	}
}

static enum verdict explain(struct bind *bind, struct binding *binding, uint32_t lqpn, int error)
{
	const struct link *link = &binding->link;
	struct stat_error *err = &bind->err;
	const struct holding *holder;
	struct qp_mode mode;
	struct qp qp;

	if (link_error(bind->host, link, error, "bind QPs on", err) == -ENODEV) {
		bind->skipped.gone++;
		return link->named ? FAIL : SKIP;
	}
	if (error == -EPERM)
		return FAIL;
	if (qp_ask(bind->host, link, lqpn, &qp) == -ENOENT) {
		qp_missing_error(link, lqpn, err);
		return skip_unless_named(bind, &bind->skipped.gone);
	}
	if (error == -ENOENT)
		return explain_not_found(bind, binding, lqpn);
	if (!mode_read(bind->host, link, &mode, err) && mode.mode == RDMA_COUNTER_MODE_AUTO) {
		mode_auto_bind_error(bind->host, link, err);
		return FAIL;
	}
	holder = find_holder(bind, link, lqpn);
	if (!holder) {
		explain_refusal(bind, binding, lqpn, error);
		return RETRY;
	}
	if (holder->cntn == binding->cntn && bind->is_named) {
		vec_push(&binding->present, lqpn);
		return SKIP;
	}
	bind_held_error(link, lqpn, holder->cntn, err);
	return skip_unless_named(bind, &bind->skipped.bound);
}

static int stopped(struct bind *bind)
{
	return stop_requested() ? error_set(&bind->err, EINTR, "interrupted") : 0;
}

int bind_one(struct bind *bind, struct binding *binding, uint32_t lqpn)
{
	enum verdict verdict = stopped(bind) ? FAIL : RETRY;

	for (int tries = 0; verdict == RETRY && tries < TRIES; tries++) {
		const int error = qp_bind(bind->host, &binding->link, lqpn, &binding->cntn);

		if (!error) {
			vec_push(&binding->bound, lqpn);
			if (binding->is_in_reset)
				reset_bind_note(&binding->link, binding->cntn, lqpn);
			return 0;
		}
		verdict = explain(bind, binding, lqpn, error);
	}
	return verdict == SKIP ? 0 : -bind->err.cause;
}

static int apply_binding(struct bind *bind, struct binding *binding)
{
	int ret = stopped(bind);

	if (!ret && binding->takes_followed)
		ret = followers_tell(&binding->link, FOLLOW_RELEASE, &binding->wanted, &bind->err);
	for (size_t i = 0; !ret && i < binding->wanted.count; i++) {
		ret = bind_one(bind, binding, binding->wanted.at[i]);
		if (ret == -EOPNOTSUPP && binding->cntn == CNTN_NEW && !binding->link.named) {
			bind->skipped.unsupported += binding->wanted.count - i;
			return 0;
		}
	}
	return ret;
}

static void undo(struct bind *bind)
{
	const struct stat_error first = bind->err;
	struct phrase stuck = { "" };
	struct stat_error ignored;
	size_t undone = 0;

	vec_for_each(binding, &bind->bindings) {
		if (binding->is_in_reset && binding->bound.count)
			reset_bind_forget(&binding->link, binding->cntn);
		undone += binding->bound.count;
		qps_unbind(bind->host, &binding->link, binding->cntn, &binding->bound,
			   UNBIND_ANY_STATE, NULL, &ignored);
		vec_for_each(lqpn, &binding->bound)
			phrase_add(&stuck, "%u on " LINK_FMT, *lqpn, LINK_ARG(&binding->link));
	}
	if (stuck.text[0]) {
		error_hint(&bind->err, "the bind could not be undone in full; still bound: QP %s",
			   stuck.text);
	} else if (undone) {
		error_set(&bind->err, first.cause, "%s; the %zu QP%s bound so far %s unbound again",
			  first.what, undone, plural(undone), undone == 1 ? "is" : "are");
		error_hint(&bind->err, "%s", first.hint);
	}
}

int bind_apply(struct bind *bind)
{
	if (!vec_any(binding, &bind->bindings, apply_binding(bind, binding)) && !stopped(bind))
		return 0;
	undo(bind);
	return -bind->err.cause;
}
