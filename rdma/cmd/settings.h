/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What set, unset and qp set share: giving one setting to many links. */
#ifndef CMD_SETTINGS_H
#define CMD_SETTINGS_H

#include "cli/cli.h"

struct setting {
	/* Changes all of the links or none. */
	int (*apply)(struct host *host, const link_list *links, const struct request *request,
		     struct stat_error *err);
	/* The request is met even if every link is skipped, as one to turn something off is. */
	bool may_skip_all;
};

/*
 * The links that are named outright change together or not at all, and before any other. Each of
 * the others changes by itself, and is skipped with a note if it cannot.
 */
void setting_apply(struct cli *cli, const struct request *request, struct setting setting);

/* Fails unless the request says which links to change. */
int setting_check_links(const struct request *request, struct stat_error *err);

#endif
