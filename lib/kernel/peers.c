// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/peers.h"

#include "kernel/qp_context.h"
#include "kernel/table.h"

/* The kernel's enum rdma_cm_state is in no public header. */
#define CM_STATE_CONNECT 5
#define CM_STATE_DISCONNECT 6
/* EINVAL for this many QPs, and no answer for any, means that the device cannot be asked. */
#define REFUSALS_MAX 3

struct asking {
	const struct link *link;
	const qp_list *qps;
	const uint32_t *places; /* in `qps` */
	struct peer *peers;
	struct peer_search *search;
};

bool qp_type_connects(uint8_t type)
{
	return type == QP_TYPE_RC || type == QP_TYPE_UC || type == QP_TYPE_XRC_INI ||
	       type == QP_TYPE_XRC_TGT;
}

bool qp_is_connected(const struct qp *qp)
{
	return qp_type_connects(qp->type) && qp->port && qp->state >= QP_STATE_RTR;
}

static int add_connection(void *context, struct span entry, uint32_t *id)
{
	struct peer_search *search = context;
	struct connection connection;
	const int ret = decode_connection(entry, &connection);

	*id = connection.id;
	if (!ret && connection.lqpn && connection.peer.text[0])
		vec_push(&search->connections, connection);
	return ret;
}

/* A list that fails or misses an entry only leaves a peer unknown. */
void peer_search_begin(struct host *host, const struct link *link, struct peer_search *search)
{
	static const struct table table = { RDMA_NLDEV_CMD_RES_CM_ID_GET, RDMA_NLDEV_ATTR_RES_CM_ID,
					    .add = add_connection };

	search->connections.count = 0;
	table_dump(&host->nl, &table, link, 0, search);
	vec_sort(&search->connections, id_compare); /* the QP's number comes first */
}

bool peer_search_may_find(const struct peer_search *search, uint32_t lqpn)
{
	return !search->context_error || vec_find(&search->connections, &lqpn, id_compare);
}

/* A kernel QP bears the name of rdma_cm itself, and its connection that of the module above. */
static bool have_one_owner(struct procs *procs, const struct creator *a, const struct creator *b)
{
	struct owner left, right;

	if (a->module[0] || b->module[0])
		return a->module[0] && b->module[0];
	if (!a->tid || a->tid == b->tid)
		return a->tid;
	left = owner_of(procs, a);
	right = owner_of(procs, b);
	return left.kind == OWNER_PROCESS && owner_compare(&left, &right) == 0;
}

/* A connection keeps a dead QP's number, and a process may give it any number. */
static bool is_connection_of(struct procs *procs, const struct connection *connection,
			     const struct qp *qp)
{
	return (connection->state == CM_STATE_CONNECT ||
		(connection->state == CM_STATE_DISCONNECT && qp->state == QP_STATE_ERROR)) &&
	       connection->type == qp->type && connection->port == qp->port &&
	       have_one_owner(procs, &connection->creator, &qp->creator);
}

static struct peer connected_peer(struct procs *procs, const struct peer_search *search,
				  const struct qp *qp)
{
	const struct connection *each = vec_find(&search->connections, &qp->lqpn, id_compare);
	struct peer peer = { "" };

	while (each && each > search->connections.at && each[-1].lqpn == qp->lqpn)
		each--;
	for (; each && each <= vec_last(&search->connections) && each->lqpn == qp->lqpn; each++) {
		if (!is_connection_of(procs, each, qp))
			continue;
		if (peer.text[0] && peer_compare(&peer, &each->peer) != 0)
			return (struct peer){ "" };
		peer = each->peer;
	}
	return peer;
}

static void build_question(void *context, size_t i, struct nl_request *request)
{
	const struct asking *asking = context;
	const struct qp *qp = &asking->qps->at[asking->places[i]];

	request_qp_context(request, asking->link->dev, qp->port, qp->lqpn);
}

static void add_answer(void *context, size_t i, int error, const struct nlmsghdr *reply)
{
	const struct asking *asking = context;
	const uint32_t place = asking->places[i];
	struct span raw = { 0 };

	/*
	 * EINVAL: the kernel or the driver has no such request, or the firmware refused this one.
	 * EOPNOTSUPP: the firmware has none.
	 */
	if (!error) {
		asking->search->has_answered = true;
		asking->search->context_error = 0;
	}
	if (error == -EPERM || error == -EOPNOTSUPP ||
	    (error == -EINVAL && !asking->search->has_answered))
		asking->search->context_error = error;
	else
		asking->search->commands++;
	if (!error && !decode_raw(span_of_message(reply), &raw))
		asking->peers[place] = qp_context_settings((const uint8_t *)raw.at, span_size(raw),
							   &asking->qps->at[place])
					       .peer;
}

static bool is_worth_asking(const struct peer_search *search, size_t asked)
{
	return !search->context_error ||
	       (search->context_error == -EINVAL && asked && asked < REFUSALS_MAX);
}

struct peer *peer_search_run(struct host *host, const struct link *link, struct peer_search *search,
			     const qp_list *qps)
{
	struct asking asking = { link, qps, NULL, xcalloc(qps->count, sizeof(struct peer)),
				 search };
	id_list places = { 0 };

	for (size_t i = 0; i < qps->count; i++) {
		if (!qp_is_connected(&qps->at[i]))
			continue;
		asking.peers[i] = connected_peer(&host->procs, search, &qps->at[i]);
		if (!asking.peers[i].text[0] && qps->at[i].has_rqpn && qps->at[i].rqpn)
			vec_push(&places, (uint32_t)i);
	}
	/* They go alone until one is not refused, since a refusal may be everyone's. */
	for (size_t done = 0, count; done < places.count && is_worth_asking(search, done);
	     done += count) {
		count = done && !search->context_error ? places.count - done : 1;
		asking.places = &places.at[done];
		nl_ask_all(&host->nl,
			   &(struct nl_batch){ count, build_question, add_answer, &asking });
	}
	vec_free(&places);
	return asking.peers;
}

void peer_search_free(struct peer_search *search)
{
	vec_free(&search->connections);
}

static void explain_unknown(const struct link *link, size_t count, int context_error,
			    struct stat_error *err)
{
	const char *why = "the NIC's answer could not be confirmed";

	if (context_error == -EPERM)
		why = "asking the NIC needs CAP_NET_ADMIN";
	else if (context_error)
		why = "its driver or firmware cannot be asked";
	error_set(err, ENODATA,
		  "the peer of %zu QP%s of %s is unknown: rdma_cm does not tell it, and %s", count,
		  plural(count), link->name, why);
	if (context_error == -EPERM)
		error_hint(err, "run it as root");
}

struct peer *peers_read(struct host *host, const struct link *link, const qp_list *qps,
			struct stat_error *unknown_peers)
{
	struct peer_search search = { 0 };
	struct peer *peers;
	size_t unknown = 0;

	if (vec_any(qp, qps, qp_is_connected(qp)))
		peer_search_begin(host, link, &search);
	peers = peer_search_run(host, link, &search, qps);
	for (size_t i = 0; i < qps->count; i++)
		unknown += qp_is_connected(&qps->at[i]) && !peers[i].text[0];
	if (unknown)
		explain_unknown(link, unknown, search.context_error, unknown_peers);
	peer_search_free(&search);
	return peers;
}
