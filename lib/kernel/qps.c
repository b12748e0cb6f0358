// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/qps.h"

#include "kernel/kept.h"
#include "kernel/table.h"

#define LIST_TRIES 3

struct lookup {
	qp_list *qps;
	id_list *elsewhere; /* gets those that are not on the port; may be NULL */
	bool is_lenient;    /* a QP whose query fails goes there too */
};

static int qp_compare(const void *a, const void *b)
{
	const struct qp *left = a, *right = b;

	if (left->lqpn != right->lqpn)
		return COMPARE(left->lqpn, right->lqpn);
	return is_management_qp(left->lqpn) ? COMPARE(left->port, right->port) : 0;
}

static int add_qp(void *context, struct span entry, uint32_t *id)
{
	struct qp qp;
	const int ret = decode_qp(entry, &qp);

	if (ret)
		return ret;
	vec_push(((struct lookup *)context)->qps, qp);
	/* The kernel files the management QPs behind all others. */
	*id = is_management_qp(qp.lqpn) ? LQPN_MAX + 1 : qp.lqpn;
	return 0;
}

static int add_elsewhere(void *context, uint32_t port, uint32_t lqpn, int error)
{
	const struct lookup *lookup = context;

	(void)port;
	if (!lookup->elsewhere || (error != -EAGAIN && !lookup->is_lenient))
		return error;
	vec_push(lookup->elsewhere, lqpn);
	return 0;
}

static const struct table table = {
	.command = RDMA_NLDEV_CMD_RES_QP_GET,
	.type = RDMA_NLDEV_ATTR_RES_QP,
	.id_type = RDMA_NLDEV_ATTR_RES_LQPN,
	.id_max = LQPN_MAX,
	.by_port = true,
	.add = add_qp,
	.refused = add_elsewhere,
};

static int finish_raw(struct host *host, const struct link *link, int ret, qp_list *qps,
		      struct stat_error *err)
{
	vec_unique(qps, qp_compare);
	if (ret == -ESHUTDOWN)
		return error_set(err, ENODEV,
				 "cannot list the QPs of " LINK_FMT ": the device was removed",
				 LINK_ARG(link));
	return ret ? link_error(host, link, ret, "query the QPs of", err) : 0;
}

void qps_hide_anchors(const struct link *link, qp_list *qps)
{
	follow_states states =
		qps->count ? follow_states_read(link->dev, true) : (follow_states){ 0 };

	if (states.count)
		kept_hide_anchors(&states, pid_namespace(), qps);
	follow_states_free(&states);
}

static int finish(struct host *host, const struct link *link, int ret, qp_list *qps,
		  struct stat_error *err)
{
	qps_hide_anchors(link, qps);
	return finish_raw(host, link, ret, qps, err);
}

/*
 * Gives -ESHUTDOWN once the device's removal has begun. Its first step takes the device out of the
 * list of devices, but requests that name it are served until the last.
 */
static int confirm_registered(struct host *host, const struct link *link)
{
	device_list devices = { 0 };
	int ret = -ESHUTDOWN;

	nl_enter(&host->nl, nl_route(&host->nl, link->dev));
	/* The list skips a device when an earlier one goes meanwhile. */
	for (int tries = 0; ret == -ESHUTDOWN && tries < LIST_TRIES; tries++) {
		const int error = devices_dump(&host->nl, &devices);

		ret = vec_any(device, &devices, device->index == link->dev) ? 0
		      : error						    ? error
									    : ret;
	}
	vec_free(&devices);
	return ret;
}

/*
 * Without the fix for CVE-2026-92512, the kernel oopses if a dump meets mlx5's management QP while
 * that is destroyed, near the end of the device's removal. So no dump starts during a removal.
 */
static int dump_table(struct host *host, const struct link *link, uint32_t port, qp_list *qps)
{
	const int ret = confirm_registered(host, link);

	return ret ? ret : table_dump(&host->nl, &table, link, port, &(struct lookup){ qps });
}

static int dump(struct host *host, const struct link *link, uint32_t port, qp_list *qps)
{
	int ret = dump_table(host, link, port, qps);

	if (ret != -ENOSYS || port)
		return ret;
	/* Older kernels list an RSS QP, whose query fails. It has no port, so these skip it. */
	for (ret = 0, port = 1; !ret && port <= link->ports; port++)
		ret = dump_table(host, link, port, qps);
	return ret;
}

/* Asks by number for those of `old` that were on the port, or on none. */
static int look_up_again(struct host *host, const struct link *link, uint32_t port,
			 const qp_list *old, qp_list *qps)
{
	id_list lqpns = { 0 }, elsewhere = { 0 };
	int ret;

	vec_for_each(qp, old)
		if (!is_management_qp(qp->lqpn) && (qp->port == port || !qp->port))
			vec_push(&lqpns, qp->lqpn);
	ret = table_ask(&host->nl, &table, link, port, &lqpns, &(struct lookup){ qps, &elsewhere });
	/* Only a dump describes a QP that has no port, so such a QP stays as it was. */
	vec_for_each(lqpn, &elsewhere) {
		const struct qp *was = qps_find(old, *lqpn);

		if (link->ports == 1 && was && !was->port)
			vec_push(qps, *was);
	}
	vec_free(&lqpns);
	vec_free(&elsewhere);
	return ret;
}

/* Whether asking by number has found every QP of the device. Management QPs stay as they were. */
static bool update_by_number(struct host *host, const struct link *link, const qp_list *old,
			     qp_list *qps)
{
	uint64_t total;

	if (qps_total(host, link, &total) || total > old->count)
		return false;
	for (uint32_t port = 1; port <= link->ports; port++)
		if (look_up_again(host, link, port, old, qps))
			return false;
	vec_for_each(qp, old)
		if (is_management_qp(qp->lqpn))
			vec_push(qps, *qp);
	return !qps_total(host, link, &total) && total == qps->count;
}

int qps_update(struct host *host, const struct link *link, qp_list *qps, struct stat_error *err)
{
	qp_list old = *qps;
	int ret = 0;

	*qps = (qp_list){ 0 };
	if (!update_by_number(host, link, &old, qps)) {
		qps->count = 0;
		ret = dump(host, link, 0, qps);
	}
	vec_free(&old);
	return finish_raw(host, link, ret, qps, err);
}

int qps_read(struct host *host, const struct link *link, qp_list *qps, struct stat_error *err)
{
	return finish(host, link, dump(host, link, link->port, qps), qps, err);
}

int qps_read_device(struct host *host, const struct link *link, qp_list *qps,
		    struct stat_error *err)
{
	return finish(host, link, dump(host, link, 0, qps), qps, err);
}

int qps_read_some(struct host *host, const struct link *link, const id_list *lqpns, qp_list *qps,
		  id_list *elsewhere, struct stat_error *err)
{
	const int ret = table_ask(&host->nl, &table, link, link->port, lqpns,
				  &(struct lookup){ qps, elsewhere });

	return finish(host, link, ret, qps, err);
}

void qps_ask_raw(struct host *host, const struct link *link, const id_list *lqpns, qp_list *qps,
		 id_list *undescribed)
{
	table_ask(&host->nl, &table, link, link->port, lqpns,
		  &(struct lookup){ qps, undescribed, .is_lenient = true });
}

int qp_ask(struct host *host, const struct link *link, uint32_t lqpn, struct qp *qp)
{
	struct span reply;
	const int ret = table_get(&host->nl, &table, link, lqpn, &reply);

	*qp = (struct qp){ 0 };
	return ret ? ret : decode_qp(reply, qp);
}

int resources_count(struct host *host, const struct link *link, struct resource_counts *counts)
{
	struct span reply;
	const int ret = link_ask(host, RDMA_NLDEV_CMD_RES_GET, link->dev, 0, &reply);

	*counts = (struct resource_counts){ 0 };
	return ret ? ret : decode_resource_counts(reply, counts);
}

int qps_total(struct host *host, const struct link *link, uint64_t *total)
{
	struct resource_counts counts;
	const int ret = resources_count(host, link, &counts);

	*total = counts.qps;
	return ret;
}

const struct qp *qps_find(const qp_list *qps, uint32_t lqpn)
{
	return vec_find(qps, &lqpn, id_compare); /* the number comes first in a QP */
}

int qp_missing_error(const struct link *link, uint32_t lqpn, struct stat_error *err)
{
	if (is_management_qp(lqpn))
		return error_set(err, ENOENT, "QP %u is for management, and cannot have a counter",
				 lqpn);
	error_set(err, ENOENT, "%s has no QP %u", link->name, lqpn);
	return error_hint(err,
			  "\"rdma statistic qp map link %s\" lists its QPs; the kernel does not "
			  "track RSS, DCT and DEVX QPs",
			  link->name);
}
