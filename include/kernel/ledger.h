/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A ledger: what one "qp follow" publishes about one device, so that every reader knows which
 * counters it keeps and whose they are. It is a file that only root can write, replaced atomically,
 * and locked for as long as its follower lives.
 */
#ifndef LEDGER_H
#define LEDGER_H

#include "base/stat_error.h"
#include "model/owner.h"

#define LEDGER_FOLDER "/run/rdmastat"

struct ledger_owner {
	struct thread thread;
	id_list ancestors; /* of its process, the parent first */
};

/* What temporary counters have counted of one name. */
struct carried {
	char name[64];
	uint64_t value;
};

/*
 * It is published before its anchor is bound, and withdrawn before its anchor is destroyed. So
 * while the follower lives, whichever counter holds the anchor is this one.
 */
struct ledger_entry {
	uint64_t kept;
	uint64_t home; /* of a temporary counter: the `kept` of the one that its QPs came from */
	uint32_t port, anchor;
	uint32_t cntn; /* CNTN_NEW until the anchor is bound */
	bool is_spent; /* a temporary counter whose values its home now carries */
	VEC(struct ledger_owner) owners;
	VEC(struct carried) carried;
};

typedef VEC(struct ledger_entry) ledger_entries;

struct ledger {
	uint64_t id;	 /* of its follower; no other of this boot has it */
	uint64_t pid_ns; /* in which pids are given */
	uint32_t tid;	 /* of the thread that creates the anchors */
	id_list ports;	 /* sorted; those on which it follows every process */
	ledger_entries entries;
	bool is_live; /* else its follower was killed, and its anchors are gone */
};

typedef VEC(struct ledger) ledger_list;

void ledger_entry_free(struct ledger_entry *entry);
void ledger_free(struct ledger *ledger);
void ledgers_free(ledger_list *ledgers);

/* The file's bytes, to be freed. */
char *ledger_format(const struct ledger *ledger, size_t *size);
/* Returns false, and leaves all zeros, unless the bytes are a whole ledger. */
bool ledger_parse(const char *bytes, size_t size, struct ledger *ledger);

/* A device's ledgers: those of the followers that live, or else those of the ones that were killed.
 */
ledger_list ledgers_read(uint32_t dev, bool live);
/* Makes the folders, if they are missing. With `dev` NULL, only LEDGER_FOLDER. */
int ledger_folder_make(const uint32_t *dev, struct stat_error *err);
/* Replaces the file. `*fd` holds its lock, and is -1 at first. */
int ledger_publish(uint32_t dev, const struct ledger *ledger, int *fd, struct stat_error *err);
void ledger_withdraw(uint32_t dev, uint64_t id, int *fd);
/*
 * Takes a counter out of the ledgers of killed followers, which needs the device's change lock, and
 * removes those that are empty. With port 0 it does only that.
 */
void ledgers_strike(uint32_t dev, uint32_t port, uint32_t cntn);

/* This process's pid namespace, or 0. */
uint64_t pid_namespace(void);

#endif
