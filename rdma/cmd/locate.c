// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic locate */
#include "cmd/commands.h"

int cmd_locate(struct cli *cli, const struct request *request)
{
	struct stat_error err;

	(void)request;
	error_set(&err, ENOSYS, "\"locate\" is not implemented");
	return cli_fail(cli, &err);
}
