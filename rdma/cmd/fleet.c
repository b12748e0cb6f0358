// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/fleet.h"

#include "output/fleet_row.h"

static void write_problem(struct writer *writer, const void *err)
{
	const struct fleet_row row = fleet_row_of_problem(err);

	write_record(writer, fleet_fields, &row);
}

int refuse_fleet(struct cli *cli, const struct stat_error *err)
{
	static const struct printout printout = { NULL, write_problem, fleet_fields };
	struct writer writer;

	if (!cli_option(cli, OPT_JSON) && !cli_option(cli, OPT_CSV))
		return refuse_check(cli, err);
	cli_fail(cli, err);
	writer = cli_writer(cli, &cli->out);
	write_result(&writer, &printout, err);
	writer_close(&writer);
	cli_flush(cli);
	return HEALTH_UNKNOWN;
}
