// SPDX-License-Identifier: GPL-2.0-or-later
/* Carries out a plan while QPs come and go, and finds the real cause of each refusal. */
#include "bind/bind.h"

#include "base/stop.h"
#include "bind/binding.h"
#include "bind/errors.h"
#include "bind/followers.h"
#include "bind/leftovers.h"
#include "kernel/modes.h"

/* How many QPs are bound between two looks for Ctrl-C. */
#define SLICE 20
/* A QP that another writer held for a moment is refused for no cause that can still be found. */
#define TRIES 3

struct apply {
	struct host *host;
	struct bind *bind;
	bool named;
	struct stat_error *err;
	/* The counters of one device, as last read to explain a refusal. */
	uint32_t seen_dev;
	size_t seen_counters;
	holding_list seen;
};

enum verdict {
	DONE,
	SKIP,
	SKIP_REST,
	RETRY,
	FAIL
};

static const struct holding *find_holder(struct apply *apply, const struct link *link,
					 uint32_t lqpn)
{
	counter_list counters = { 0 };

	if (apply->seen_dev != link->dev || !holdings_find(&apply->seen, lqpn)) {
		counters_read_device(apply->host, link, &counters, apply->err);
		holdings_index(&counters, &apply->seen);
		apply->seen_dev = link->dev;
		apply->seen_counters = counters.count;
		counters_free(&counters);
	}
	return holdings_find(&apply->seen, lqpn);
}

static enum verdict skip_unless_named(const struct apply *apply, size_t *skipped)
{
	++*skipped;
	return apply->named ? FAIL : SKIP;
}

static enum verdict cannot_bind(const struct apply *apply, const struct link *link)
{
	error_set(apply->err, EOPNOTSUPP,
		  "the driver or firmware of %s cannot bind QPs to counters", link->name);
	error_hint(apply->err,
		   "mlx5 and ionic can; \"rdma statistic show link " LINK_FMT
		   "\" has the port's totals",
		   LINK_ARG(link));
	return link->named ? FAIL : SKIP_REST;
}

/* ENOENT, although the QP is there. */
static enum verdict explain_not_found(struct apply *apply, struct binding *binding, uint32_t lqpn)
{
	struct qp_counter counter = { 0 };
	const int ret = binding->cntn == CNTN_NEW
				? 0
				: counter_ask(apply->host, &binding->link, binding->cntn, &counter);

	qp_counter_free(&counter);
	if (ret != -ENOENT) {
		error_set(apply->err, EPERM, "cannot bind QP %u: a raw packet QP needs CAP_NET_RAW",
			  lqpn);
		error_hint(apply->err, "run it as root with that capability");
		return RETRY;
	}
	counter_missing_error(apply->host, &binding->link, binding->cntn, apply->err);
	if (apply->named || apply->bind->cntn != CNTN_NEW)
		return FAIL;
	/* The new counter went with its first QPs, so the others get another. */
	apply->bind->skipped.gone += binding->bound.count;
	binding->bound.count = 0;
	binding->cntn = CNTN_NEW;
	return RETRY;
}

/* The QP is there and on no counter. */
static enum verdict explain_refusal(struct apply *apply, const struct binding *binding,
				    uint32_t lqpn, int error)
{
	const struct link *link = &binding->link;
	const bool joins = binding->cntn != CNTN_NEW;

	if (!joins && error == -ENOMEM && apply->seen_counters) {
		error_set(apply->err, ENOSPC,
			  "cannot bind QP %u: %s gave no new counter, so its counter ids are used "
			  "up (%zu in use)",
			  lqpn, link->name, apply->seen_counters);
		error_hint(apply->err, "free a counter with \"rdma statistic qp unbind\", or share "
				       "one with \"cntn\"");
	} else if (joins && error == -EINVAL) {
		error_set(apply->err, EINVAL,
			  "cannot bind QP %u to counter %u: a counter cannot hold both kernel and "
			  "user QPs",
			  lqpn, binding->cntn);
		error_hint(apply->err, "leave out \"cntn\" to give it a counter of its own");
	} else if (joins && error == -EOPNOTSUPP) {
		error_set(apply->err, EOPNOTSUPP,
			  "cannot bind QP %u: the firmware of %s cannot change the counter of a QP "
			  "that has left RESET",
			  lqpn, link->name);
		error_hint(apply->err,
			   "update the firmware; until then the port's totals include this QP");
	} else if (error == -ENOMEM || error == -EOPNOTSUPP) {
		cannot_bind(apply, link);
	} else {
		error_system(apply->err, -error, "cannot bind QP %u on " LINK_FMT, lqpn,
			     LINK_ARG(link));
	}
	return RETRY;
}

static enum verdict explain(struct apply *apply, struct binding *binding, uint32_t lqpn, int error)
{
	const struct link *link = &binding->link;
	struct bind_skips *skipped = &apply->bind->skipped;
	const struct holding *holder;
	struct qp_mode mode;
	struct qp qp;

	if (link_error(apply->host, link, error, "bind QPs on", apply->err) == -ENODEV) {
		skipped->gone++;
		return link->named ? FAIL : SKIP;
	}
	if (error == -EPERM)
		return FAIL;
	if (qp_ask(apply->host, link, lqpn, &qp) == -ENOENT) {
		qp_missing_error(link, lqpn, apply->err);
		return skip_unless_named(apply, &skipped->gone);
	}
	if (error == -ENOENT)
		return explain_not_found(apply, binding, lqpn);
	if (!mode_read(apply->host, link, &mode, apply->err) &&
	    mode.mode == RDMA_COUNTER_MODE_AUTO) {
		mode_auto_bind_error(apply->host, link, apply->err);
		return FAIL;
	}
	holder = find_holder(apply, link, lqpn);
	if (!holder && error == -EINVAL && binding->cntn == CNTN_NEW &&
	    qp_ask(apply->host, link, lqpn, &qp) == -EAGAIN) {
		error_set(apply->err, EINVAL, "QP %u is in RESET, where this kernel cannot bind it",
			  lqpn);
		error_hint(apply->err, "bind it once it has reached INIT");
		return FAIL;
	}
	if (!holder)
		return explain_refusal(apply, binding, lqpn, error);
	if (holder->cntn == binding->cntn && apply->named) {
		vec_push(&binding->present, lqpn);
		return SKIP;
	}
	bind_held_error(link, lqpn, holder->cntn, apply->err);
	return skip_unless_named(apply, &skipped->bound);
}

static enum verdict bind_one(struct apply *apply, struct binding *binding, uint32_t lqpn)
{
	for (int tries = 0; tries < TRIES; tries++) {
		const int error = qp_bind(apply->host, &binding->link, lqpn, &binding->cntn);
		enum verdict verdict;

		if (!error) {
			vec_push(&binding->bound, lqpn);
			if (binding->is_in_reset)
				reset_bind_note(&binding->link, binding->cntn, lqpn);
			return DONE;
		}
		verdict = explain(apply, binding, lqpn, error);
		if (verdict != RETRY)
			return verdict;
	}
	if (apply->err->cause == EOPNOTSUPP && binding->cntn == CNTN_NEW)
		return cannot_bind(apply, &binding->link);
	return FAIL;
}

/* What a batch refuses is tried again alone, where there is time to ask why. */
static enum verdict bind_slice(struct apply *apply, struct binding *binding, uint32_t *lqpns,
			       size_t count)
{
	int *errors = qps_bind(apply->host, &binding->link, binding->cntn,
			       &(id_list){ lqpns, count, count });
	enum verdict verdict = DONE;

	for (size_t i = 0; i < count; i++)
		if (!errors[i])
			vec_push(&binding->bound, lqpns[i]);
	for (size_t i = 0; i < count && verdict != FAIL; i++)
		if (errors[i])
			verdict = bind_one(apply, binding, lqpns[i]);
	free(errors);
	return verdict;
}

static int stopped(struct stat_error *err)
{
	return stop_requested() ? error_set(err, EINTR, "interrupted") : 0;
}

static int apply_binding(struct apply *apply, struct binding *binding)
{
	if (binding->takes_followed &&
	    (stopped(apply->err) ||
	     followers_tell(&binding->link, FOLLOW_RELEASE, &binding->wanted, apply->err)))
		return -apply->err->cause;
	for (size_t i = 0, count; i < binding->wanted.count; i += count) {
		const size_t left = binding->wanted.count - i;
		enum verdict verdict;

		if (stopped(apply->err))
			return -EINTR;
		count = binding->cntn == CNTN_NEW ? 1 : left < SLICE ? left : SLICE;
		verdict = count == 1 ? bind_one(apply, binding, binding->wanted.at[i])
				     : bind_slice(apply, binding, &binding->wanted.at[i], count);
		if (verdict == FAIL)
			return -apply->err->cause;
		if (verdict == SKIP_REST) {
			apply->bind->skipped.unsupported += left;
			break;
		}
	}
	vec_sort(&binding->bound, id_compare);
	return 0;
}

static void undo(struct host *host, struct bind *bind, struct stat_error *err)
{
	struct phrase stuck = { "" };
	size_t undone = 0;

	vec_for_each(binding, &bind->bindings) {
		int *results = qps_unbind(host, &binding->link, binding->cntn, &binding->bound,
					  UNBIND_ANY_STATE);

		for (size_t i = 0; i < binding->bound.count; i++)
			if (stays_bound(results[i]))
				phrase_add(&stuck, "%u on " LINK_FMT, binding->bound.at[i],
					   LINK_ARG(&binding->link));
		if (binding->is_in_reset && binding->bound.count)
			reset_bind_forget(&binding->link, binding->cntn);
		undone += binding->bound.count;
		binding->bound.count = 0;
		free(results);
	}
	if (stuck.text[0]) {
		error_hint(err, "the bind could not be undone in full; still bound: QP %s",
			   stuck.text);
	} else if (undone) {
		const struct stat_error first = *err;

		error_set(err, first.cause, "%s; the %zu QP%s bound so far %s unbound again",
			  first.what, undone, plural(undone), undone == 1 ? "is" : "are");
		error_hint(err, "%s", first.hint);
	}
}

int bind_apply(struct host *host, struct bind *bind, struct stat_error *err)
{
	struct apply apply = {
		.host = host, .bind = bind, .named = bind->filter->lqpn.count > 0, .err = err
	};
	int ret = 0;

	for (size_t i = 0; !ret && i < bind->bindings.count; i++)
		ret = apply_binding(&apply, &bind->bindings.at[i]);
	if (!ret)
		ret = stopped(err);
	if (ret)
		undo(host, bind, err);
	vec_free(&apply.seen);
	return ret;
}
