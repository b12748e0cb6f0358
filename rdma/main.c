// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "cli/help.h"
#include "cmd/commands.h"
#include "cmd/dispatch.h"

/* Otherwise a socket would get a closed descriptor's number, and with it our output. */
static void occupy_standard_fds(void)
{
	struct pollfd fds[] = { { .fd = 0 }, { .fd = 1 }, { .fd = 2 } };

	poll(fds, ARRAY_SIZE(fds), 0);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if ((fds[i].revents & POLLNVAL) && open("/dev/null", O_RDONLY) < 0)
			exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	const size_t count = argc > 1 ? (size_t)argc - 1 : 0;
	enum scope scope;
	struct cli cli;
	int status;

	occupy_standard_fds();
	cli_init(&cli, argv[0]);
	scope = strcmp(cli.name, "rdma") == 0 ? SCOPE_OBJECT : SCOPE_STATISTIC;
	if (count && strcmp(argv[1], "--complete") == 0)
		status = complete_run(&cli, &statistic_command, scope, argv + 2, count - 1);
	else
		status = dispatch(&cli, scope, argv + 1, count);
	cli_exit(&cli, status);
}
