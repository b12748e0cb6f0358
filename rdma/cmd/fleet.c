// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/fleet.h"

#include "output/fleet_row.h"

int refuse_fleet(struct cli *cli, const struct stat_error *err)
{
	struct json *json = &(struct json){ &cli->out, cli_option(cli, OPT_PRETTY) };

	if (!cli_option(cli, OPT_JSON))
		return refuse_check(cli, err);
	cli_fail(cli, err);
	json_array_open(json, NULL);
	fleet_row_of_problem(json, err);
	json_array_close(json);
	cli_flush(cli);
	return HEALTH_UNKNOWN;
}
