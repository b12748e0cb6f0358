// SPDX-License-Identifier: GPL-2.0-or-later
/* rdmastat-flow: the commands that need libibverbs. */
#include <locale.h>

#include "cli/grammar.h"
#include "cmd/companion.h"
#include "flow.h"

static int run(struct cli *cli, const struct request *request)
{
	if (strcmp(request->command->name, "supported") == 0)
		return cmd_flow_supported(cli, request);
	/* The output is UTF-8 in any locale, and the table needs the widths of its characters. */
	setlocale(LC_CTYPE, "C.UTF-8");
	return cmd_flow_count(cli, request);
}

int main(int argc, char **argv)
{
	return companion_main("rdmastat-flow", argc, argv, run);
}
