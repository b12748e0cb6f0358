/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What one "qp follow" publishes about one device, so that every reader knows which counters it
 * keeps and whose they are. It is a file that only root can write, replaced atomically, and locked
 * for as long as its writer lives. "locate" writes one too, so that its counters can be found after
 * SIGKILL.
 */
#ifndef FOLLOW_STATE_H
#define FOLLOW_STATE_H

#include <sys/un.h>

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
 * One counter. It is published before its anchor is bound, and withdrawn before its anchor is
 * destroyed. So while the follower lives, whichever counter holds the anchor is this one.
 */
struct kept_entry {
	uint64_t kept;
	uint64_t parent; /* of a temporary counter: the `kept` of the one that its QPs came from */
	uint32_t port;
	uint32_t anchor;  /* 0 on a counter of the kernel's QPs, and on those of "locate" */
	uint32_t cntn;	  /* CNTN_NEW until the kernel has chosen */
	bool is_spent;	  /* a temporary counter whose values its parent now carries */
	bool is_partial;  /* its values lack some of its owners' events */
	bool owner_moved; /* to another cgroup, while the counter was kept */
	id_list lqpns;	  /* sorted; only without an anchor, or in a temporary state */
	VEC(struct kept_thread) owners;
	VEC(struct carried) carried;
	VEC(struct failed_qp) failed; /* without their `cntn` */
};

typedef VEC(struct kept_entry) kept_entries;

struct follow_state {
	uint64_t id;	   /* of its writer; no other of this boot has it */
	uint64_t pid_ns;   /* in which pids are given */
	uint32_t tid;	   /* of the thread that creates the anchors */
	uint32_t protocol; /* of its socket; 0 for version 0.2.0 */
	id_list ports;	   /* sorted; those on which it follows every process */
	kept_entries entries;
	bool is_temporary; /* of "locate" or "run bind", whose counters nobody needs afterwards */
	bool is_live;	   /* else its writer has gone, and so have its anchors */
};

typedef VEC(struct follow_state) follow_states;

/* A device's states: those whose writers live, or else those that were left behind. */
follow_states follow_states_read(uint32_t dev, bool live);
/* Whether a follower counts every process on the link. */
bool link_is_followed(const struct link *link);

/* The descriptors that hold a published state's locks. All zeros before the first is published. */
struct state_locks {
	VEC(int) fds;
};

/* Makes the folders, if they are missing. With `dev` NULL, only FOLLOW_FOLDER. */
int follow_state_folder_make(const uint32_t *dev, struct stat_error *err);
/* Replaces the file. Where /proc has hidepid, only those whom that exempts can read the owners. */
int follow_state_publish(uint32_t dev, const struct follow_state *state, struct state_locks *locks,
			 struct stat_error *err);
/* Leaves the file behind, as SIGKILL would. */
void follow_state_abandon(struct state_locks *locks);
/* Removes the file and the socket. */
void follow_state_withdraw(uint32_t dev, uint64_t id, struct state_locks *locks);
/*
 * Takes a counter out of the states that were left behind, which needs the device's change lock,
 * and removes those that are empty. With port 0 it does only that.
 */
void follow_states_strike(uint32_t dev, uint32_t port, uint32_t cntn);
struct sockaddr_un follow_socket_address(uint32_t dev, uint64_t id);

/* This process's pid namespace, or 0. */
uint64_t pid_namespace(void);

/* The rest does no I/O. */

void kept_thread_free(struct kept_thread *owner);
void kept_entry_free(struct kept_entry *entry);
void follow_state_free(struct follow_state *state);
void follow_states_free(follow_states *states);

/* The file's bytes, to be freed. */
char *follow_state_format(const struct follow_state *state, bool with_owners, size_t *size);
/* Returns false, and leaves all zeros, unless the bytes are a whole state. */
bool follow_state_parse(const char *bytes, size_t size, struct follow_state *state);

#endif
