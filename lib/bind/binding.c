// SPDX-License-Identifier: GPL-2.0-or-later
#include "bind/binding.h"

#include <stdatomic.h>
#include <stdio.h>

#include "kernel/counters.h"
#include "kernel/modes.h"
#include "kernel/qps.h"
#include "kernel/sysfs.h"

/* The function that the fix added to ib_core. */
#define FIX_SYMBOL "rdma_restrack_begin_del"

/* CNTN_NEW would not do: a request leaves that out, and the kernel refuses an unbind without. */
#define NO_SUCH_CNTN (CNTN_MAX + 1)

struct refusal {
	uint32_t lqpn;
	int error;
};

typedef VEC(struct refusal) refusal_list;

struct probe {
	const struct link *link;
	const id_list *lqpns;
	id_list *missing;
};

static int send_unbind(struct host *host, const struct link *link, uint32_t cntn, uint32_t lqpn)
{
	struct nl_request request;

	return nl_ask(&host->nl, request_unbind(&request, link->dev, link->port, lqpn, cntn), NULL);
}

int qp_bind(struct host *host, const struct link *link, uint32_t lqpn, uint32_t *cntn)
{
	struct nl_request request;
	struct span reply;
	const int ret = span_ask(
		&host->nl, request_bind(&request, link->dev, link->port, lqpn, *cntn), &reply);

	return ret ? ret : decode_cntn(reply, cntn);
}

/* A QP in the error state counts only the flushes of its own work, which are nobody's fault. */
static bool counts_outside_rts(struct host *host, const struct link *link, uint32_t lqpn)
{
	struct qp qp;

	return !qp_ask(host, link, lqpn, &qp) && qp.state != QP_STATE_RESET &&
	       qp.state != QP_STATE_RTS && qp.state != QP_STATE_ERROR;
}

/*
 * A QP that has run out of retries is in RTS to the driver until something queries it, and the
 * firmware's refusal of the unbind comes back as EINVAL.
 */
static int query_and_retry(struct host *host, const struct link *link, uint32_t cntn, uint32_t lqpn)
{
	struct qp qp;
	const int found = qp_ask(host, link, lqpn, &qp);
	const int ret = found == -ENOENT ? found : send_unbind(host, link, cntn, lqpn);

	if (ret == -ENOENT)
		return qp_ask(host, link, lqpn, &qp) == -ENOENT ? -ENOENT : -EACCES;
	return ret == -EINVAL && found == -EAGAIN ? -EXDEV : ret;
}

/* Only the counter's own list tells a QP that was refused from one that is not on it. */
static void confirm_refusals(struct host *host, const struct link *link, uint32_t cntn,
			     refusal_list *refusals)
{
	struct qp_counter asked;
	const struct qp_counter *counter = &asked;
	int ret = counter_ask(host, link, cntn, &asked);
	counter_list counters = { 0 };
	struct stat_error ignored;
	struct qp_mode mode;

	if (ret == -EMSGSIZE && !counters_read_with_empty(host, link, &counters, &ignored)) {
		counter = counters_find(&counters, cntn);
		ret = counter ? 0 : -ENOENT;
	}
	if (ret == -ENOENT || ret == -EAGAIN || (ret && link_is_gone(host, link)))
		refusals->count = 0;
	else if (!ret && !counter->oversized)
		vec_keep(each, refusals, id_list_has(&counter->lqpns, each->lqpn));
	/* An oversized counter has no list. Outside auto mode, no other cause of EINVAL is left. */
	else if (!ret && !mode_read(host, link, &mode, &ignored) &&
		 mode.mode != RDMA_COUNTER_MODE_AUTO)
		vec_keep(each, refusals, each->error != -EINVAL && each->error != -EXDEV);
	qp_counter_free(&asked);
	counters_free(&counters);
}

static void explain(int error, struct stat_error *err)
{
	if (error == -EACCES) {
		error_set(err, EACCES, "a raw packet QP needs CAP_NET_RAW");
	} else if (error == -EOPNOTSUPP) {
		error_set(err, EOPNOTSUPP,
			  "the firmware cannot change the counter of a QP that has left RESET");
	} else if (error == -EXDEV) {
		error_set(err, EINVAL,
			  "a QP that moved to another port stays bound until it is destroyed");
	} else if (error == -EBUSY) {
		error_set(err, EBUSY,
			  "outside RTS the NIC would go on counting on that id, and charge whoever "
			  "gets it next");
		error_hint(err, "\"qp unbind\" works once the QP is in RTS, or with \"unsafe\"");
	} else {
		error_system(err, -error, "the kernel refused");
	}
}

int qps_unbind(struct host *host, const struct link *link, uint32_t cntn, id_list *lqpns,
	       enum unbind_scope scope, id_list *unbound, struct stat_error *err)
{
	refusal_list refusals = { 0 };
	int ret;

	vec_for_each(lqpn, lqpns) {
		ret = scope == UNBIND_SPARE_COUNTING && counts_outside_rts(host, link, *lqpn)
			      ? -EBUSY
			      : send_unbind(host, link, cntn, *lqpn);
		if (ret == -EPERM && !refusals.count)
			return link_error(host, link, ret, "unbind QPs on", err);
		if (ret && ret != -EBUSY)
			ret = query_and_retry(host, link, cntn, *lqpn);
		if (!ret && unbound)
			vec_push(unbound, *lqpn);
		if (ret && ret != -ENOENT)
			vec_push(&refusals, (struct refusal){ *lqpn, ret });
	}
	if (refusals.count)
		confirm_refusals(host, link, cntn, &refusals);
	lqpns->count = 0;
	vec_for_each(each, &refusals)
		lqpns->at[lqpns->count++] = each->lqpn;
	vec_sort(lqpns, id_compare);
	ret = 0;
	if (refusals.count) {
		explain(refusals.at->error, err);
		ret = error_prefix(err, "QP%s %s remain%s on counter %u of " LINK_FMT,
				   plural(lqpns->count), phrase_of_ids(lqpns).text,
				   lqpns->count == 1 ? "s" : "", cntn, LINK_ARG(link));
	}
	vec_free(&refusals);
	return ret;
}

void qp_unbind(struct host *host, const struct link *link, uint32_t cntn, uint32_t lqpn)
{
	struct stat_error ignored;

	qps_unbind(host, link, cntn, &(id_list){ &lqpn, 1, 1 }, UNBIND_ANY_STATE, NULL, &ignored);
}

/* An unbind from a counter that cannot exist never reaches the driver. */
static void build_probe(void *context, size_t i, struct nl_request *request)
{
	const struct probe *probe = context;

	request_unbind(request, probe->link->dev, probe->link->port, probe->lqpns->at[i],
		       NO_SUCH_CNTN);
}

static void note_missing(void *context, size_t i, int error, const struct nlmsghdr *reply)
{
	const struct probe *probe = context;

	(void)reply;
	if (error == -ENOENT)
		vec_push(probe->missing, probe->lqpns->at[i]);
}

void qps_find_missing(struct host *host, const struct link *link, const id_list *lqpns,
		      id_list *missing)
{
	nl_ask_all(&host->nl, &(struct nl_batch){ lqpns->count, build_probe, note_missing,
						  &(struct probe){ link, lqpns, missing } });
}

bool binding_is_permitted(struct host *host, const struct link *link)
{
	return send_unbind(host, link, NO_SUCH_CNTN, 0) != -EPERM;
}

/* Vendors backport fixes, so the kernel's version says nothing. */
static bool kernel_has_fix(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	bool has_fix = false;
	char line[256];

	while (symbols && !has_fix && fgets(line, sizeof(line), symbols))
		has_fix = strstr(line, FIX_SYMBOL);
	if (symbols)
		fclose(symbols);
	return has_fix;
}

bool unbind_is_safe(void)
{
	static _Atomic uint64_t probed_core;
	static atomic_bool is_safe;
	const uint64_t core = sysfs_core_instance();

	if (core != probed_core) {
		is_safe = kernel_has_fix();
		probed_core = core;
	}
	return is_safe;
}
