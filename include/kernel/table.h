/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's tables of counters, QPs, MRs and connections, read whole or by id. */
#ifndef TABLE_H
#define TABLE_H

#include "kernel/decode.h"

struct table {
	int command;
	uint16_t type;	   /* of the attribute that holds the entries */
	uint16_t id_type;  /* of the one with which a request asks for one entry */
	uint32_t id_max;   /* 0 if an entry that a dump skips is not to be asked for */
	bool by_port;	   /* a request for one entry needs its port */
	uint16_t resource; /* for STAT_GET, whose statistics they are */
			   /* Decodes and keeps an entry, and gives its id. */
	int (*add)(void *context, struct span entry, uint32_t *id);
	/* If set, gets the errno for an id that exists, and returns the error that remains. */
	int (*refused)(void *context, uint32_t port, uint32_t id, int error);
};

/*
 * Adds the entries of a port of the link's device, or with port 0 of all. An entry may come twice.
 * Returns -EMSGSIZE if the dump is stuck at an entry that fits in no message.
 */
int table_dump(struct nl *nl, const struct table *table, const struct link *link, uint32_t port,
	       void *context);
/* Adds the entries with these ids. One that does not exist, or is on another port, is no error. */
int table_ask(struct nl *nl, const struct table *table, const struct link *link, uint32_t port,
	      const id_list *ids, void *context);
/* Asks for one entry of the link's, and gives the errno of that. */
int table_get(struct nl *nl, const struct table *table, const struct link *link, uint32_t id,
	      struct span *entry);

#endif
