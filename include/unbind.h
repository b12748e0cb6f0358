/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unbinding QPs. It cannot be undone, so what is named is checked before anything changes. */
#ifndef UNBIND_H
#define UNBIND_H

#include "members.h"

struct freed_counter {
	struct link link;
	struct qp_counter counter; /* with its last values, and the QPs that were taken off it */
};

struct unbind {
	/* in */
	const link_list *links;
	const struct qp_filter *filter; /* with `lqpn` or `cntn` set, the links are of one device */
	bool keep_values;
	/* out */
	VEC(struct freed_counter) freed; /* only with keep_values */
	size_t unbound;
	error_list problems; /* why nothing was done, or what remains bound */
};

void unbind_run(struct host *host, struct unbind *unbind);
void unbind_free(struct unbind *unbind);

#endif
