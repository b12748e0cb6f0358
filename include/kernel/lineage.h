/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Forwards to the new place, until the last user has moved. */
#include "proc/lineage.h"

struct family {
	union {
		struct process_tree tree;
		struct {
			uint32_t root;
			uint64_t since;
		};
	};
};

#define family_from_now() ((struct family){ .tree = process_tree_from_now() })
#define family_has(of, process, ancestors) process_tree_has(&(of)->tree, process, ancestors)
