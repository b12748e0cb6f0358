// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/fleet.h"

#include "health/thresholds.h"

int refuse_fleet(struct cli *cli, const struct stat_error *err)
{
	struct json *json = &(struct json){ &cli->out, cli_option(cli, OPT_PRETTY) };

	if (!cli_option(cli, OPT_JSON))
		return refuse_check(cli, err);
	cli_fail(cli, err);
	json_array_open(json, NULL);
	json_object_open(json, NULL);
	json_string(json, "role", "silent");
	json_string(json, "status", health_name(HEALTH_UNKNOWN));
	json_null(json, "host");
	json_null(json, "ifname");
	json_null(json, "port");
	json_string(json, "rule", "input");
	json_string(json, "problem", err->what);
	json_null(json, "cause");
	json_string(json, "next", err->hint[0] ? err->hint : NULL);
	json_object_close(json);
	json_array_close(json);
	cli_flush(cli);
	return HEALTH_UNKNOWN;
}
