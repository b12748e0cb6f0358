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

struct batch {
	const struct link *link;
	uint32_t cntn;
	const uint32_t *lqpns;
	struct nlmsghdr *(*build)(struct nl_request *, uint32_t, uint32_t, uint32_t, uint32_t);
	int *errors;
};

static void build_request(void *context, size_t i, struct nl_request *request)
{
	const struct batch *batch = context;

	batch->build(request, batch->link->dev, batch->link->port, batch->lqpns[i], batch->cntn);
}

static void keep_error(void *context, size_t i, int error, const struct nlmsghdr *reply)
{
	(void)reply;
	((struct batch *)context)->errors[i] = error;
}

static int *send_all(struct host *host, struct batch batch, size_t count)
{
	batch.errors = xcalloc(count, sizeof(*batch.errors));
	nl_ask_all(&host->nl, &(struct nl_batch){ count, build_request, keep_error, &batch });
	return batch.errors;
}

static int *send_unbinds(struct host *host, const struct link *link, uint32_t cntn,
			 const id_list *lqpns)
{
	return send_all(host, (struct batch){ link, cntn, lqpns->at, request_unbind },
			lqpns->count);
}

static int send_unbind(struct host *host, const struct link *link, uint32_t cntn, uint32_t lqpn)
{
	struct nl_request request;

	return nl_ask(&host->nl, request_unbind(&request, link->dev, link->port, lqpn, cntn), NULL);
}

int qp_bind(struct host *host, const struct link *link, uint32_t lqpn, uint32_t *cntn)
{
	const struct nlmsghdr *reply;
	struct nl_request request;
	const int ret = nl_ask(&host->nl,
			       request_bind(&request, link->dev, link->port, lqpn, *cntn), &reply);

	return ret ? ret : decode_cntn(span_of_message(reply), cntn);
}

int *qps_bind(struct host *host, const struct link *link, uint32_t cntn, const id_list *lqpns)
{
	return send_all(host, (struct batch){ link, cntn, lqpns->at, request_bind }, lqpns->count);
}

/* A QP in the error state counts only the flushes of its own work, which are nobody's fault. */
static int *unbind_unless_counting(struct host *host, const struct link *link, uint32_t cntn,
				   const id_list *lqpns)
{
	int *results = xcalloc(lqpns->count, sizeof(*results));

	for (size_t i = 0; i < lqpns->count; i++) {
		struct qp qp;

		if (!qp_ask(host, link, lqpns->at[i], &qp) && qp.state != QP_STATE_RESET &&
		    qp.state != QP_STATE_RTS && qp.state != QP_STATE_ERROR)
			results[i] = -EBUSY;
		else
			results[i] = send_unbind(host, link, cntn, lqpns->at[i]);
	}
	return results;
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
			     const id_list *lqpns, int *results)
{
	struct qp_counter asked;
	const struct qp_counter *counter = &asked;
	int ret = counter_ask(host, link, cntn, &asked);
	counter_list counters = { 0 };
	struct stat_error ignored;
	struct qp_mode mode;
	bool is_gone, is_blind;

	if (ret == -EMSGSIZE && !counters_read_with_empty(host, link, &counters, &ignored)) {
		counter = counters_find(&counters, cntn);
		ret = counter ? 0 : -ENOENT;
	}
	is_gone = ret == -ENOENT || ret == -EAGAIN || (ret && link_is_gone(host, link));
	/* An oversized counter has no list. Outside auto mode, no other cause of EINVAL is left. */
	is_blind = !ret && counter->oversized && !mode_read(host, link, &mode, &ignored) &&
		   mode.mode != RDMA_COUNTER_MODE_AUTO;
	for (size_t i = 0; i < lqpns->count; i++)
		if (results[i] &&
		    (is_gone || (is_blind && (results[i] == -EINVAL || results[i] == -EXDEV)) ||
		     (!ret && !counter->oversized && !id_list_has(&counter->lqpns, lqpns->at[i]))))
			results[i] = -ENOENT;
	qp_counter_free(&asked);
	counters_free(&counters);
}

int *qps_unbind(struct host *host, const struct link *link, uint32_t cntn, const id_list *lqpns,
		enum unbind_scope scope)
{
	int *results = scope == UNBIND_ANY_STATE ? send_unbinds(host, link, cntn, lqpns)
						 : unbind_unless_counting(host, link, cntn, lqpns);
	bool has_refusals = false;

	for (size_t i = 0; i < lqpns->count; i++) {
		if (results[i] && results[i] != -EBUSY && results[i] != -EPERM)
			results[i] = query_and_retry(host, link, cntn, lqpns->at[i]);
		has_refusals |= stays_bound(results[i]) && results[i] != -EPERM;
	}
	if (has_refusals)
		confirm_refusals(host, link, cntn, lqpns, results);
	return results;
}

int qp_unbind(struct host *host, const struct link *link, uint32_t cntn, uint32_t lqpn,
	      enum unbind_scope scope)
{
	int *results = qps_unbind(host, link, cntn, &(id_list){ &lqpn, 1, 1 }, scope);
	const int result = results[0];

	free(results);
	return result;
}

static void explain(int result, struct stat_error *err)
{
	if (result == -EACCES) {
		error_set(err, EPERM, "a raw packet QP needs CAP_NET_RAW");
	} else if (result == -EOPNOTSUPP) {
		error_set(err, EOPNOTSUPP,
			  "the firmware cannot change the counter of a QP that has left RESET");
	} else if (result == -EXDEV) {
		error_set(err, EINVAL,
			  "a QP that moved to another port stays bound until it is destroyed");
	} else if (result == -EBUSY) {
		error_set(err, EBUSY,
			  "outside RTS the NIC would go on counting on that id, and charge whoever "
			  "gets it next");
		error_hint(err, "\"qp unbind\" works once the QP is in RTS, or with \"unsafe\"");
	} else {
		error_system(err, -result, "the kernel refused");
	}
}

int unbind_error(const struct link *link, uint32_t cntn, const id_list *lqpns, const int *results,
		 struct stat_error *err)
{
	id_list stuck = { 0 };
	int ret = 0;

	for (size_t i = 0; i < lqpns->count; i++) {
		if (!stays_bound(results[i]))
			continue;
		if (!stuck.count)
			explain(results[i], err);
		vec_push(&stuck, lqpns->at[i]);
	}
	vec_sort(&stuck, id_compare);
	if (stuck.count)
		ret = error_prefix(err, "QP%s %s remain%s on counter %u of " LINK_FMT,
				   plural(stuck.count), phrase_of_ids(&stuck).text,
				   stuck.count == 1 ? "s" : "", cntn, LINK_ARG(link));
	vec_free(&stuck);
	return ret;
}

/* An unbind from a counter that cannot exist never reaches the driver. */
void qps_find_missing(struct host *host, const struct link *link, const id_list *lqpns,
		      id_list *missing)
{
	int *errors = send_unbinds(host, link, NO_SUCH_CNTN, lqpns);

	for (size_t i = 0; i < lqpns->count; i++)
		if (errors[i] == -ENOENT)
			vec_push(missing, lqpns->at[i]);
	free(errors);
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
