// SPDX-License-Identifier: GPL-2.0-or-later
/* rdmastat-record: the recorder, and the commands that replay a recording and then end. */
#include "cli/grammar.h"
#include "cmd/companion.h"
#include "record.h"
#include "report.h"

static int run(struct cli *cli, const struct request *request)
{
	if (request->command->run)
		return request->command->run(cli, request);
	if (strcmp(request->command->name, "report") == 0)
		return cmd_report(cli, request);
	return cmd_record(cli, request);
}

int main(int argc, char **argv)
{
	return companion_main("rdmastat-record", argc, argv, run);
}
