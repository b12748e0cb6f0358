/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Errors that both the plan and the execution of a bind or unbind can meet. */
#ifndef BIND_ERRORS_H
#define BIND_ERRORS_H

#include "kernel/links.h"

int bind_held_error(const struct link *link, uint32_t lqpn, uint32_t cntn, struct stat_error *err);
/* The link has no such counter; says so if it has leaked, or is on another port. */
int counter_missing_error(struct host *host, const struct link *link, uint32_t cntn,
			  struct stat_error *err);

#endif
