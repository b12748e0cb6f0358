/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A state: what one "qp follow" publishes about one device, so that every reader knows which
 * counters it keeps and whose they are. It is a file that only root can write, replaced atomically,
 * and locked for as long as its follower lives.
 */
#ifndef FOLLOW_STATE_H
#define FOLLOW_STATE_H

#include "base/stat_error.h"
#include "model/owner.h"

#define FOLLOW_FOLDER "/run/rdmastat"

struct kept_thread {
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
struct kept_entry {
	uint64_t kept;
	uint64_t parent; /* of a temporary counter: the `kept` of the one that its QPs came from */
	uint32_t port, anchor;
	uint32_t cntn; /* CNTN_NEW until the anchor is bound */
	bool is_spent; /* a temporary counter whose values its parent now carries */
	VEC(struct kept_thread) owners;
	VEC(struct carried) carried;
};

typedef VEC(struct kept_entry) kept_entries;

struct follow_state {
	uint64_t id;	 /* of its follower; no other of this boot has it */
	uint64_t pid_ns; /* in which pids are given */
	uint32_t tid;	 /* of the thread that creates the anchors */
	id_list ports;	 /* sorted; those on which it follows every process */
	kept_entries entries;
	bool is_live; /* else its follower was killed, and its anchors are gone */
};

typedef VEC(struct follow_state) follow_states;

void kept_entry_free(struct kept_entry *entry);
void follow_state_free(struct follow_state *state);
void follow_states_free(follow_states *states);

/* The file's bytes, to be freed. */
char *follow_state_format(const struct follow_state *state, size_t *size);
/* Returns false, and leaves all zeros, unless the bytes are a whole state. */
bool follow_state_parse(const char *bytes, size_t size, struct follow_state *state);

/* A device's states: those of the followers that live, or else those of the ones that were killed.
 */
follow_states follow_states_read(uint32_t dev, bool live);
/* Makes the folders, if they are missing. With `dev` NULL, only FOLLOW_FOLDER. */
int follow_state_folder_make(const uint32_t *dev, struct stat_error *err);
/* Replaces the file. `*fd` holds its lock, and is -1 at first. */
int follow_state_publish(uint32_t dev, const struct follow_state *state, int *fd,
			 struct stat_error *err);
void follow_state_withdraw(uint32_t dev, uint64_t id, int *fd);
/*
 * Takes a counter out of the states of killed followers, which needs the device's change lock, and
 * removes those that are empty. With port 0 it does only that.
 */
void follow_states_strike(uint32_t dev, uint32_t port, uint32_t cntn);

/* Whether a follower counts every process on the link. */
bool link_is_followed(const struct link *link);

/* This process's pid namespace, or 0. */
uint64_t pid_namespace(void);

#endif
