/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a command line's view on a scripted source, and keeps what it prints. */
#ifndef VIEWS_H
#define VIEWS_H

#include <fnmatch.h>
#include <stdio.h>

#include "cmd/commands.h"
#include "script.h"
#include "unit.h"

struct printed {
	int status;
	char out[65536], errors[4096];
};

typedef int view_function(struct cli *cli, const struct request *request, struct source *source);

static inline void keep_text(char *to, size_t size, const struct out *out)
{
	assert_true(out->used < size);
	snprintf(to, size, "%.*s", (int)out->used, out->used ? out->at : "");
}

/* Frees the script. The result is good until the next call. */
static inline const struct printed *run_view(view_function *view, const char *words,
					     struct script *script)
{
	static struct printed printed;
	char *text = xstrdup(words), *rest = text;
	struct command_line line = { 0 };
	struct request request;
	struct stat_error err;
	word_list args = { 0 };
	struct cli cli;

	while (rest)
		vec_push(&args, strsep(&rest, " "));
	if (command_line_split(args.at, args.count, &line, &err) ||
	    request_parse(&statistic_command, &line, 0, &request, &err))
		fail_msg("%s: %s", words, err.what);
	cli_init(&cli, "rdmastat");
	cli.out.fd = cli.errors.fd = OUT_MEMORY;
	cli.options = line.options;
	cli_begin(&cli, &request);
	printed.status = cli_end(&cli, &request, view(&cli, &request, &script->source));
	keep_text(printed.out, sizeof(printed.out), &cli.out);
	keep_text(printed.errors, sizeof(printed.errors), &cli.errors);
	cli_free(&cli);
	request_free(&request);
	vec_free(&line.words);
	vec_free(&args);
	free(text);
	script_free(script);
	return &printed;
}

/* Takes a tick as a recorder would have stored it. */
static inline struct tick *record_tick(struct script *script)
{
	struct tick *tick = script_tick(script);

	tick->is_recorded = true;
	tick->recorded_interval_ns = script->interval_ns;
	return tick;
}

/* In the pattern only "*" and "?" are special. */
static inline bool is_like(const char *text, const char *pattern)
{
	char quoted[2048];
	size_t used = 0;

	for (; *pattern && used + 3 < sizeof(quoted); pattern++) {
		if (*pattern == '[' || *pattern == '\\')
			quoted[used++] = '\\';
		quoted[used++] = *pattern;
	}
	quoted[used] = '\0';
	return fnmatch(quoted, text, 0) == 0;
}

#endif
