// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic export */
#include "commands.h"

int check_export(const struct request *request, struct stat_error *err)
{
	return forbid_pair(request, KW_OUTPUT, KW_LISTEN, err);
}

int cmd_export(struct cli *cli, const struct request *request)
{
	struct stat_error err;

	(void)request;
	error_set(&err, ENOSYS, "export is not implemented");
	return cli_fail(cli, &err);
}
