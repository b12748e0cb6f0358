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
	struct table_dump *dump;
	unsigned int empty_in_a_row;
	size_t entries, entries_before; /* so far, and before this message */
	size_t largest_entry;
	bool was_full; /* the last message with entries */
	uint32_t last_id;
};

static void doubt(struct walk *walk, uint64_t end, uint64_t most)
{
	const uint64_t first = (uint64_t)walk->last_id + 1;

	for (uint64_t id = first; id < end && id < first + most && id <= walk->dump->id_max; id++)
		vec_push(&walk->dump->doubtful, (uint32_t)id);
}

static int add_entry(void *context, struct span entry)
{
	const size_t size = (size_t)(entry.end - entry.at);
	struct walk *walk = context;
	uint32_t id = 0;
	const int ret = walk->dump->take(walk->dump->context, entry, &id);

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
	ret = decode_table(span_of_message(message), walk->dump->table, add_entry, walk);
	if (ret)
		return ret;
	if (walk->entries == walk->entries_before)
		return ++walk->empty_in_a_row < EMPTY_TABLES_MAX ? 0 : -EMSGSIZE;
	walk->empty_in_a_row = 0;
	walk->was_full = message->nlmsg_len + walk->largest_entry > MESSAGE_BYTES;
	return 0;
}

int table_dump(struct nl *nl, struct nlmsghdr *request, struct table_dump *dump)
{
	struct walk walk = { .dump = dump };
	const int ret = nl_dump(nl, request, add_message, &walk);

	if (!ret && walk.was_full)
		doubt(&walk, UINT64_MAX, TAIL_IDS_MAX);
	return ret;
}
