/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which processes a process descends from. */
#ifndef LINEAGE_H
#define LINEAGE_H

#include "model/owner.h"

/*
 * Appends its parent, that one's parent, and so on. Returns false if the process has ended, or
 * /proc hides it.
 */
bool lineage_read(const struct owner *process, id_list *ancestors);

/* The processes that a process starts from some moment on, and all that those start. */
struct process_tree {
	uint32_t root;
	uint64_t since; /* as an owner's start */
};

/* This process's, from now on. */
struct process_tree process_tree_from_now(void);
bool process_tree_has(const struct process_tree *tree, const struct owner *process,
		      const id_list *ancestors);

#endif
