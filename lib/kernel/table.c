// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/table.h"

/* One empty table is harmless: a filter rejected everything, or memory was short for a moment. */
#define EMPTY_TABLES_MAX 4

/* Asking for an absent id costs the firmware nothing, but sparse ids must not cost much time. */
#define GAP_IDS_MAX 1024
#define TAIL_IDS_MAX 256

/* A little less than any kernel's largest message. */
#define MESSAGE_BYTES 31000

struct walk {
	const struct table *table;
	void *context;
	/*
	 * Ids to ask for one by one. A dump resumes by position, so when an earlier entry goes
	 * between two messages, those that come next are skipped.
	 */
	id_list doubtful;
	unsigned int empty_in_a_row;
	size_t entries, entries_before; /* so far, and before this message */
	size_t largest_entry;
	bool was_full; /* the last message with entries */
	uint32_t last_id;
};

static struct nlmsghdr *request_of(struct nl_request *request, const struct table *table,
				   uint32_t dev, uint32_t port)
{
	struct nlmsghdr *header = request_for(request, table->command, dev, port);

	return table->resource ? request_with(header, RDMA_NLDEV_ATTR_STAT_RES, table->resource)
			       : header;
}

static void doubt(struct walk *walk, uint64_t end, uint64_t most)
{
	const uint64_t first = (uint64_t)walk->last_id + 1;

	for (uint64_t id = first; id < end && id < first + most && id <= walk->table->id_max; id++)
		vec_push(&walk->doubtful, (uint32_t)id);
}

static int add_entry(void *context, struct span entry)
{
	const size_t size = span_size(entry);
	struct walk *walk = context;
	uint32_t id = 0;
	const int ret = walk->table->add(walk->context, entry, &id);

	if (ret)
		return ret;
	if (walk->entries && walk->entries == walk->entries_before)
		doubt(walk, id, GAP_IDS_MAX);
	if (size > walk->largest_entry)
		walk->largest_entry = size;
	walk->last_id = id;
	walk->entries++;
	return 0;
}

static int add_message(void *context, const struct nlmsghdr *message)
{
	struct walk *walk = context;
	int ret;

	walk->entries_before = walk->entries;
	ret = decode_table(span_of_message(message), walk->table->type, add_entry, walk);
	if (ret)
		return ret;
	if (walk->entries == walk->entries_before)
		return ++walk->empty_in_a_row < EMPTY_TABLES_MAX ? 0 : -EMSGSIZE;
	walk->empty_in_a_row = 0;
	walk->was_full = message->nlmsg_len + walk->largest_entry > MESSAGE_BYTES;
	return 0;
}

int table_dump(struct nl *nl, const struct table *table, const struct link *link, uint32_t port,
	       void *context)
{
	struct walk walk = { table, context };
	struct nl_request request;
	int ret = nl_dump(nl, request_of(&request, table, link->dev, port), add_message, &walk);

	if (!ret && walk.was_full)
		doubt(&walk, UINT64_MAX, TAIL_IDS_MAX);
	if (!ret && (port || !table->by_port))
		ret = table_ask(nl, table, link, port, &walk.doubtful, context);
	for (uint32_t each = 1; !ret && !port && table->by_port && each <= link->ports; each++)
		ret = table_ask(nl, table, link, each, &walk.doubtful, context);
	vec_free(&walk.doubtful);
	return ret;
}

struct lookup {
	const struct table *table;
	uint32_t dev, port;
	const id_list *ids;
	void *context;
	int error;
};

static void build_lookup(void *context, size_t i, struct nl_request *request)
{
	const struct lookup *lookup = context;

	request_with(request_of(request, lookup->table, lookup->dev, lookup->port),
		     lookup->table->id_type, lookup->ids->at[i]);
}

static void answer_lookup(void *context, size_t i, int error, const struct nlmsghdr *reply)
{
	struct lookup *lookup = context;
	uint32_t id;

	if (!error)
		error = lookup->table->add(lookup->context, span_of_message(reply), &id);
	if (error && error != -ENOENT && lookup->table->refused)
		error = lookup->table->refused(lookup->context, lookup->port, lookup->ids->at[i],
					       error);
	if (error && error != -ENOENT && error != -EAGAIN)
		lookup->error = error;
}

int table_ask(struct nl *nl, const struct table *table, const struct link *link, uint32_t port,
	      const id_list *ids, void *context)
{
	struct lookup lookup = { table, link->dev, port, ids, context };

	nl_ask_all(nl, &(struct nl_batch){ ids->count, build_lookup, answer_lookup, &lookup });
	return lookup.error;
}

int table_get(struct nl *nl, const struct table *table, const struct link *link, uint32_t id,
	      struct span *entry)
{
	struct nl_request request;

	request_of(&request, table, link->dev, link->port);
	return span_ask(nl, request_with(&request.header, table->id_type, id), entry);
}
