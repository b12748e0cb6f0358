/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Dumps of the kernel's tables of counters, QPs and MRs, which can stall and can skip entries. */
#ifndef TABLE_H
#define TABLE_H

#include "kernel/decode.h"

struct table_dump {
	uint16_t table; /* the attribute that holds the entries */
	/* Decodes and keeps an entry, and gives its id. */
	int (*take)(void *context, struct span entry, uint32_t *id);
	void *context;
	uint32_t id_max;
	/*
	 * Out: ids to ask for one by one. A dump resumes by position, so when an earlier entry goes
	 * between two messages, those that come next are skipped.
	 */
	id_list doubtful;
};

/* Returns -EMSGSIZE if the dump is stuck at an entry that fits in no message. */
int table_dump(struct nl *nl, struct nlmsghdr *request, struct table_dump *dump);

#endif
