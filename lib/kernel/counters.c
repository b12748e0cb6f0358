// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/counters.h"

#include "base/stop.h"
#include "kernel/kept.h"
#include "kernel/table.h"

/* How far past the last id of a stalled dump the ids are asked for, where they are not 8 bits. */
#define PROBED_BEYOND 1024
/* The pauses between the looks at a counter with no QP double up to this: half a second in all. */
#define LEAK_PAUSE_MAX_NS (256 * NS_PER_MS)

static int counter_compare(const void *a, const void *b)
{
	const struct qp_counter *left = a, *right = b;

	return left->port != right->port ? COMPARE(left->port, right->port)
					 : COMPARE(left->id, right->id);
}

/* A dump repeats an entry when an earlier one is added meanwhile. */
static void counters_sort_unique(counter_list *counters)
{
	size_t kept = 0;

	vec_sort(counters, counter_compare);
	vec_for_each(counter, counters) {
		struct qp_counter *last = kept ? &counters->at[kept - 1] : NULL;

		if (!last || counter_compare(last, counter) != 0)
			counters->at[kept++] = *counter;
		else if (last->oversized)
			*last = *counter;
		else
			qp_counter_free(counter);
	}
	counters->count = kept;
}

static int add_counter(void *counters, struct span entry, uint32_t *id)
{
	struct qp_counter counter;
	const int ret = decode_counter(entry, &counter);

	*id = counter.id;
	if (!ret)
		vec_push((counter_list *)counters, counter);
	return ret;
}

static int add_oversized(void *counters, uint32_t port, uint32_t id, int error)
{
	if (error != -EMSGSIZE)
		return error;
	vec_push((counter_list *)counters,
		 (struct qp_counter){ .port = port, .id = id, .oversized = true });
	return 0;
}

static const struct table table = {
	.command = RDMA_NLDEV_CMD_STAT_GET,
	.resource = RDMA_NLDEV_ATTR_RES_QP,
	.type = RDMA_NLDEV_ATTR_STAT_COUNTER,
	.id_type = RDMA_NLDEV_ATTR_STAT_COUNTER_ID,
	.id_max = CNTN_MAX,
	.by_port = true,
	.add = add_counter,
	.refused = add_oversized,
};

static int probe_the_rest(struct host *host, const struct link *link, uint32_t port,
			  counter_list *counters)
{
	uint32_t highest = 0;
	id_list ids = { 0 };
	int ret;

	counters_sort_unique(counters);
	vec_for_each(counter, counters)
		if (counter->port == port)
			highest = counter->id;
	for (uint32_t id = 0; id <= highest + PROBED_BEYOND; id++) {
		const struct qp_counter key = { .port = port, .id = id };

		if (id > CNTN_8_BITS && id < highest)
			id = highest;
		else if (!vec_find(counters, &key, counter_compare))
			vec_push(&ids, id);
	}
	ret = table_ask(&host->nl, &table, link, port, &ids, counters);
	vec_free(&ids);
	return ret;
}

/* A dump never gets past a counter that fits in no message, so the rest are asked for by id. */
static int read_port(struct host *host, const struct link *link, uint32_t port,
		     counter_list *counters)
{
	int ret = table_dump(&host->nl, &table, link, port, counters);

	if (ret != -EMSGSIZE)
		return ret;
	ret = probe_the_rest(host, link, port, counters);
	if (vec_any(counter, counters, counter->oversized && counter->port == port))
		return ret;
	/* The counter that stalled the dump has gone, or its id is too far off to be found. */
	if (!ret)
		ret = table_dump(&host->nl, &table, link, port, counters);
	return ret == -EMSGSIZE ? -EOVERFLOW : ret;
}

static int explain(struct host *host, const struct link *link, int ret, struct stat_error *err)
{
	if (ret != -EOVERFLOW)
		return ret ? link_error(host, link, ret, "read the QP counters of", err) : 0;
	return error_set(
		err, EOVERFLOW,
		"cannot read all QP counters of " LINK_FMT
		": one has too many QPs for the kernel to report, and hides those after it",
		LINK_ARG(link));
}

static bool has_no_qp(struct host *host, const struct link *link, uint32_t id)
{
	struct qp_counter counter;
	const bool is_empty = !counter_ask(host, link, id, &counter) && !counter.lqpns.count;

	qp_counter_free(&counter);
	return is_empty;
}

/*
 * A counter is listed without QPs while it is freed, which takes a few firmware commands. Each look
 * takes one too, so slow firmware gets more time.
 */
bool counter_has_leaked(struct host *host, const struct link *link, uint32_t id)
{
	for (int64_t pause_ns = NS_PER_MS; has_no_qp(host, link, id); pause_ns *= 2) {
		if (pause_ns > LEAK_PAUSE_MAX_NS)
			return true;
		if (!stop_wait_until(monotonic_ns() + pause_ns))
			break;
	}
	return false;
}

/* The counters of one list were all empty at once, so the first to pass vouches for the wait. */
static bool stays_empty(struct host *host, const struct link *link,
			const struct qp_counter *counter, bool *has_waited)
{
	struct link own = *link;

	own.port = counter->port;
	if (*has_waited)
		return has_no_qp(host, &own, counter->id);
	return *has_waited = counter_has_leaked(host, &own, counter->id);
}

int counters_read_with_empty(struct host *host, const struct link *link, counter_list *counters,
			     struct stat_error *err)
{
	const int ret = read_port(host, link, link->port, counters);

	counters_sort_unique(counters);
	return explain(host, link, ret, err);
}

static int read_device(struct host *host, const struct link *link, counter_list *counters)
{
	int ret = link->ports > 1 ? table_dump(&host->nl, &table, link, 0, counters) : -EMSGSIZE;

	/* Port by port, an oversized counter stalls the dump of its own port only. */
	if (ret == -EMSGSIZE) {
		ret = 0;
		for (uint32_t port = 1; !ret && port <= link->ports; port++)
			ret = read_port(host, link, port, counters);
	}
	return ret;
}

static int read_some(struct host *host, const struct link *link, const range_list *ids,
		     counter_list *counters)
{
	const bool few = ids->count && ranges_size(ids) <= CNTN_8_BITS + 1;
	id_list each = { 0 };
	int ret = 0;

	if (few) {
		ranges_expand(ids, &each);
		ret = table_ask(&host->nl, &table, link, link->port, &each, counters);
		vec_free(&each);
	}
	/* A dump's messages are nine times the size of a single reply. */
	if (!few || (!ret && counters_any_oversized(counters))) {
		counters_free(counters);
		ret = read_port(host, link, link->port, counters);
	}
	return ret;
}

/* Which counters a caller wants. */
struct wish {
	const range_list *ids; /* of the link's; NULL for those of the whole device */
	bool with_leaked;
	struct qp_table *owners; /* gets those of the kept counters; may be NULL */
};

/* Keeps those that have one of the ids, and have a QP or an anchor or, if wished, have leaked. */
static void choose(struct host *host, const struct link *link, struct wish wish,
		   counter_list *counters)
{
	bool has_waited = false;

	vec_drop(counter, counters, wish.ids && !ranges_allow(wish.ids, counter->id),
		 qp_counter_free(counter));
	vec_drop(counter, counters,
		 counter_is_empty(counter) &&
			 !(wish.with_leaked && stays_empty(host, link, counter, &has_waited)),
		 qp_counter_free(counter));
}

static int read_wished(struct host *host, const struct link *link, struct wish wish,
		       counter_list *counters, struct stat_error *err)
{
	static const range_list every_id;
	follow_states before = follow_states_read(link->dev, true), after;
	const int ret =
		wish.ids ? read_some(host, link, kept_any_split(&before) ? &every_id : wish.ids,
				     counters)
			 : read_device(host, link, counters);

	after = follow_states_read(link->dev, true);
	counters_sort_unique(counters);
	if (before.count || after.count)
		kept_mark_counters(&before, &after, counters);
	choose(host, link, wish, counters);
	if (wish.owners && after.count)
		kept_add_owners(&after, pid_namespace(), counters, wish.owners);
	follow_states_free(&before);
	follow_states_free(&after);
	return explain(host, link, ret, err);
}

int counters_read(struct host *host, const struct link *link, counter_list *counters,
		  struct stat_error *err)
{
	return counters_read_some(host, link, &(range_list){ 0 }, counters, err);
}

int counters_read_device(struct host *host, const struct link *link, counter_list *counters,
			 struct stat_error *err)
{
	return read_wished(host, link, (struct wish){ NULL }, counters, err);
}

int counters_read_some(struct host *host, const struct link *link, const range_list *ids,
		       counter_list *counters, struct stat_error *err)
{
	return read_wished(host, link, (struct wish){ ids }, counters, err);
}

int counters_read_with_owners(struct host *host, const struct link *link, const range_list *ids,
			      counter_list *counters, struct qp_table *owners,
			      struct stat_error *err)
{
	return read_wished(host, link, (struct wish){ ids, .owners = owners }, counters, err);
}

int counters_read_with_leaked(struct host *host, const struct link *link, const range_list *ids,
			      counter_list *counters, struct stat_error *err)
{
	return read_wished(host, link, (struct wish){ ids, .with_leaked = true }, counters, err);
}

int counters_leaked_error(const struct link *link, const counter_list *counters,
			  struct stat_error *err)
{
	id_list ids = { 0 };
	int ret = 0;

	vec_for_each(counter, counters)
		if (counter_is_empty(counter) && counter->port == link->port)
			vec_push(&ids, counter->id);
	if (ids.count) {
		error_set(err, EBUSY,
			  "counter%s %s of " LINK_FMT " %s leaked: the kernel keeps %s with no QP, "
			  "as it does when two programs bind one QP at the same time",
			  plural(ids.count), phrase_of_ids(&ids).text, LINK_ARG(link),
			  ids.count == 1 ? "has" : "have", ids.count == 1 ? "it" : "them");
		ret = error_hint(err,
				 "only reloading the driver frees a leaked counter; until then "
				 "auto mode cannot be turned on, but \"qp bind\" works");
	}
	vec_free(&ids);
	return ret;
}

int counter_ask(struct host *host, const struct link *link, uint32_t id, struct qp_counter *counter)
{
	struct span reply;
	const int ret = table_get(&host->nl, &table, link, id, &reply);

	*counter = (struct qp_counter){ 0 };
	return ret ? ret : decode_counter(reply, counter);
}

size_t counter_capacity(const struct schema *schema)
{
	/* 32 KiB, less the kernel's bookkeeping in its largest configuration and the headers. */
	size_t room = 32768 - 768 - 160;
	const size_t qp_bytes = 12, value_bytes = 20;

	for (size_t i = 0; i < schema->count; i++) {
		const size_t bytes = value_bytes + NLMSG_ALIGN(schema->name[i].length + 1);

		room -= bytes < room ? bytes : room;
	}
	return room / qp_bytes;
}

int counters_oversized_error(const struct link *link, const counter_list *counters,
			     struct stat_error *err)
{
	id_list ids = { 0 };
	int ret = 0;

	vec_for_each(counter, counters)
		if (counter->oversized && counter->port == link->port)
			vec_push(&ids, counter->id);
	if (ids.count) {
		const struct phrase list = phrase_of_ids(&ids);

		error_set(err, EMSGSIZE,
			  LINK_FMT ": counter%s %s %s too many QPs for the kernel to report",
			  LINK_ARG(link), plural(ids.count), list.text,
			  ids.count == 1 ? "has" : "have");
		ret = error_hint(err,
				 "to split, turn auto mode off if it is on, run \"rdma statistic "
				 "qp unbind link " LINK_FMT
				 " cntn %s\", then \"rdma statistic qp bind link " LINK_FMT
				 " all\"",
				 LINK_ARG(link), list.text, LINK_ARG(link));
	}
	vec_free(&ids);
	return ret;
}

void holdings_index(const counter_list *counters, holding_list *holdings)
{
	holdings->count = 0;
	vec_for_each(counter, counters)
		vec_for_each(lqpn, &counter->lqpns)
			vec_push(holdings, (struct holding){ *lqpn, counter->id });
	vec_sort(holdings, id_compare); /* the QP's number comes first in a holding */
}

const struct holding *holdings_find(const holding_list *holdings, uint32_t lqpn)
{
	return vec_find(holdings, &lqpn, id_compare);
}
