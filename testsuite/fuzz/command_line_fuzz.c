// SPDX-License-Identifier: GPL-2.0-or-later
/* Parses the input's words, which runs nothing. */
#include "cmd/commands.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size), *rest = text;
	struct command_line line = { 0 };
	struct stat_error err = { 0 };
	struct request request;
	word_list args = { 0 };

	while (rest)
		vec_push(&args, strsep(&rest, " "));
	command_line_split(args.at, args.count, &line, &err);
	if (request_parse(&statistic_command, &line, 0, &request, &err)) {
		require(err.cause > 0 && err.what[0]);
	} else if (!request.help) {
		require(request.command->run || request.command->companion);
		require(!request.filter.lqpn.count ||
			vec_last(&request.filter.lqpn)->last <= LQPN_MAX);
		require(!(request.command->flags & COMMAND_CHANGES) ||
			request.links.include.count <= 1);
	}
	request_free(&request);
	vec_free(&line.words);
	vec_free(&args);
	free(text);
	return 0;
}
