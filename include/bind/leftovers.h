/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What earlier commands have left on a port and noted in /run, since the kernel does not tell. */
#ifndef LEFTOVERS_H
#define LEFTOVERS_H

#include "kernel/links.h"

enum leftover_flags {
	LEFTOVERS_UNSAFE = 1,	   /* also where unbind_is_safe() is false */
	LEFTOVERS_SPARE_OWNED = 2, /* not those of "run bind", which a follower can take over */
};

/* Frees the counters of a "locate" or "run bind" that was killed. It needs the change lock. */
void leftovers_remove(struct host *host, const struct link *link, unsigned int flags);

/* The NIC counts a QP that was bound in RESET from INIT on, and any other only from RTS on. */
void reset_bind_note(const struct link *link, uint32_t cntn, uint32_t lqpn);
void reset_bind_forget(const struct link *link, uint32_t cntn);
/* The QP with which the counter was made in RESET, or 0. */
uint32_t reset_bind_find(const struct link *link, uint32_t cntn);

#endif
