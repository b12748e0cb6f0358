/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The requests that put QPs on a counter and take them off. Nothing else sends them. The caller
 * holds the device's change lock.
 */
#ifndef BINDING_H
#define BINDING_H

#include "kernel/links.h"

/* Gives the kernel's errno. `*cntn` may be CNTN_NEW, and then gets the new counter's id. */
int qp_bind(struct host *host, const struct link *link, uint32_t lqpn, uint32_t *cntn);

/*
 * mlx5 tells the NIC of an unbind only in RTS. Until then a QP that the NIC counts goes on counting
 * on its old counter, and after that is freed, on whichever counter gets the id next.
 */
enum unbind_scope {
	UNBIND_ANY_STATE,
	UNBIND_SPARE_COUNTING, /* leaves such QPs bound, at the cost of a query for each QP */
};

/*
 * Leaves in `lqpns` those that stay bound, and then fails: with -EPERM if no other unbind can work
 * either. `unbound`, which may be NULL, gets the others, except for those of which the kernel has
 * confirmed that they are gone or were not on that counter.
 */
int qps_unbind(struct host *host, const struct link *link, uint32_t cntn, id_list *lqpns,
	       enum unbind_scope scope, id_list *unbound, struct stat_error *err);
/* For one QP, in any state, whose failure would change nothing for the caller. */
void qp_unbind(struct host *host, const struct link *link, uint32_t cntn, uint32_t lqpn);

/* Costs the firmware nothing and changes nothing. Without CAP_NET_RAW it names raw packet QPs. */
void qps_find_missing(struct host *host, const struct link *link, const id_list *lqpns,
		      id_list *missing);
/* Whether the caller has the privilege to bind. */
bool binding_is_permitted(struct host *host, const struct link *link);

/*
 * Whether the kernel is known to have the fix for CVE-2026-92512. Without it, unbinding a QP while
 * its owner destroys it drops one reference twice, and frees the counter under its other QPs.
 */
bool unbind_is_safe(void);

#define UNBIND_RISK "this kernel can crash if a QP is unbound while it is being destroyed"

#endif
