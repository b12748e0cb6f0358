// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/cli.h"

#include <stdio.h>
#include <unistd.h>

#include "base/stop.h"
#include "cli/grammar.h"

#define LOCK_RETRY_NS (10 * NS_PER_MS)
#define LOCK_TRIES_IN_SILENCE 200

#ifndef DEFAULT_LAYOUT
#define DEFAULT_LAYOUT LAYOUT_LINE
#endif

void cli_init(struct cli *cli, const char *argv0)
{
	const char *slash = argv0 ? strrchr(argv0, '/') : NULL;
	const char *name = slash ? slash + 1 : argv0;

	*cli = (struct cli){ .out.fd = STDOUT_FILENO, .errors.fd = STDERR_FILENO };
	cli->name = name && abbreviates("rdmastat", name) ? "rdmastat" : "rdma";
}

void cli_free(struct cli *cli)
{
	out_free(&cli->out);
	out_free(&cli->errors);
	host_close(&cli->host);
}

/* The process cannot end while a thread waits in the kernel for firmware, but its pipes can. */
void cli_exit(struct cli *cli, int status)
{
	close(cli->out.fd);
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	/* Sanitizers report at exit, on stderr. */
	cli_free(cli);
	exit(status);
#else
	close(cli->errors.fd);
	_exit(status);
#endif
}

static void say(struct cli *cli, const char *what, const char *hint)
{
	struct out *errors = &cli->errors;

	/* Keep the order on a shared terminal, but never cut into a JSON document. */
	if (cli->writer.format != AS_JSON || !cli->writer.depth)
		out_flush(&cli->out);
	out_format(errors, "%s: ", cli->name);
	if (cli->file) {
		out_text(errors, cli->file);
		out_format(errors, ":%lu: ", cli->line);
	}
	out_text(errors, what);
	out_char(errors, '\n');
	if (hint[0]) {
		out_string(errors, "hint: ");
		out_text(errors, hint);
		out_char(errors, '\n');
	}
	out_flush(errors);
	/* The next message is tried even if this one could not be written. */
	errors->error = 0;
}

int cli_fail(struct cli *cli, const struct stat_error *err)
{
	say(cli, err->what, err->hint);
	cli->failed = true;
	return EXIT_FAILURE;
}

void cli_fail_link(struct cli *cli, const struct link *link, const struct stat_error *err)
{
	if (err->cause == ENODEV && !link->named)
		cli_note(cli, "note: " LINK_FMT " was %s meanwhile", LINK_ARG(link),
			 link->netns.id ? "moved or removed" : "removed");
	else if (err->cause != EOPNOTSUPP || link->named)
		cli_fail(cli, err);
}

void cli_fail_link_all(struct cli *cli, const struct link *link, error_list *problems)
{
	vec_for_each(problem, problems)
		cli_fail_link(cli, link, problem);
	vec_free(problems);
}

void cli_fail_all(struct cli *cli, error_list *problems)
{
	vec_for_each(problem, problems)
		cli_fail(cli, problem);
	vec_free(problems);
}

void cli_warn(struct cli *cli, const struct stat_error *err)
{
	struct stat_error note = *err;

	error_prefix(&note, "note");
	say(cli, note.what, note.hint);
}

void cli_note(struct cli *cli, const char *format, ...)
{
	char text[512];

	FORMAT_INTO(text, format);
	say(cli, text, "");
}

void cli_note_partial(struct cli *cli, const struct request *request)
{
	struct stat_error note;

	if (!netns_scope_note(&cli->host.nl, &request->links.netns, &note) ||
	    selector_adds_pods(&cli->host, &request->links))
		return;
	if (command_keyword(request->command, "netns", 0) != KW_NETNS)
		error_hint(&note,
			   "for a device in another, start this there, as with \"ip netns exec\"");
	cli_warn(cli, &note);
}

link_list cli_links(struct cli *cli, const struct request *request)
{
	const struct netns_map *map = &cli->host.netns_map;
	error_list problems = { 0 };
	link_list links = { 0 };
	struct stat_error err;
	int64_t waited_ns = 0;
	bool is_complete;
	int ret;

	for (;; waited_ns += SEARCH_NS) {
		ret = links_select(&cli->host, &request->links, &links, &problems);
		is_complete = !problems.count && link_selector_names_each(&request->links);
		if (ret || is_complete || !map->unfound || waited_ns >= UNFOUND_WAIT_NS ||
		    !stop_wait_until(monotonic_ns() + SEARCH_NS))
			break;
		links.count = problems.count = 0;
	}
	if (!is_complete && map->unfound) {
		netns_map_unfound_error(map, &err);
		vec_push(&problems, err);
	}
	cli_fail_all(cli, &problems);
	if (!ret && !is_complete)
		cli_note_partial(cli, request);
	return links;
}

bool cli_lock(struct cli *cli, const link_list *links, struct change_lock *lock)
{
	const struct link *busy;
	struct stat_error err;

	*lock = change_lock_open();
	stop_catch();
	for (uint64_t tries = 0; (busy = change_lock_try(lock, links)); tries++) {
		if (tries == LOCK_TRIES_IN_SILENCE)
			cli_note(cli, "note: waiting for another rdmastat that is changing %s",
				 busy->name);
		if (!stop_wait_until(monotonic_ns() + LOCK_RETRY_NS))
			break;
	}
	stop_release();
	if (!stop_requested())
		return true;
	change_lock_close(lock);
	error_set(&err, EINTR, "interrupted; nothing was changed");
	cli_fail(cli, &err);
	return false;
}

bool cli_check_counter_names(struct cli *cli)
{
	struct phrase globs = { "" };
	struct stat_error err;

	if (!counter_filter_refuses_all(&cli->counters))
		return true;
	vec_for_each(glob, cli->counters.globs)
		phrase_add(&globs, "\"%s\"", *glob);
	error_set(&err, ENOENT, "no counter's name matches %s", globs.text);
	error_hint(&err, "leave out \"counters\" to see the names");
	cli_fail(cli, &err);
	return false;
}

bool cli_flush(struct cli *cli)
{
	struct stat_error err;

	if (!out_flush(&cli->out))
		return true;
	if (!cli->out_reported) {
		cli->out_reported = true;
		error_system(&err, cli->out.error, "cannot write the output");
		cli_fail(cli, &err);
	}
	return false;
}

static enum layout layout_of(const struct cli *cli)
{
	if (cli_option(cli, OPT_ONELINE))
		return LAYOUT_ONELINE;
	return cli_option(cli, OPT_PRETTY) ? LAYOUT_INDENTED : DEFAULT_LAYOUT;
}

struct writer cli_writer(const struct cli *cli, struct out *out)
{
	struct writer writer = writer_open(cli_option(cli, OPT_JSON)  ? AS_JSON
					   : cli_option(cli, OPT_CSV) ? AS_CSV
								      : AS_TEXT,
					   out);

	writer.layout = layout_of(cli);
	writer.pretty = cli_option(cli, OPT_PRETTY);
	return writer;
}

static void print_empty_list(struct cli *cli)
{
	struct writer writer = cli_writer(cli, &cli->out);

	write_begin(&writer, NULL, SHAPE_LIST);
	write_end(&writer);
	writer_close(&writer);
}

void cli_begin(struct cli *cli, const struct request *request)
{
	cli->failed = false;
	cli->printed_before = out_total(&cli->out);
	cli->counters =
		(struct counter_filter){ &request->counters, request_has(request, KW_NONZERO) };
	cli->writer = cli_writer(cli, &cli->out);
	cli->writer.with_netns = request_has(request, KW_NETNS);
	if (!(request->command->flags & COMMAND_OWN_OUTPUT))
		write_begin(&cli->writer, NULL, SHAPE_LIST);
}

int cli_end(struct cli *cli, const struct request *request, int status)
{
	const struct command *command = request->command;

	nl_clear_routes(&cli->host.nl);
	netns_map_free(&cli->host.netns_map);
	if (!(command->flags & COMMAND_OWN_OUTPUT))
		write_end(&cli->writer);
	else if (cli->failed && !command->refuse && out_total(&cli->out) == cli->printed_before)
		print_empty_list(cli);
	writer_close(&cli->writer);
	counter_filter_free(&cli->counters);
	procs_forget(&cli->host.procs);
	if (command->refuse)
		return status;
	return (!cli_flush(cli) || cli->failed) && !status ? EXIT_FAILURE : status;
}

int cli_refuse(struct cli *cli, const struct command *command, const struct stat_error *err)
{
	if (command && command->refuse)
		return command->refuse(cli, err);
	cli_fail(cli, err);
	print_empty_list(cli);
	cli_flush(cli);
	return EXIT_FAILURE;
}
