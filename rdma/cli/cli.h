/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a command runs in: the host, its options, its output, and the one way to report. */
#ifndef CLI_H
#define CLI_H

#include "bind/change_lock.h"
#include "cli/request.h"
#include "output/label_fields.h"
#include "output/units.h"
#include "output/value_fields.h"

struct cli {
	const char *name; /* "rdma" or "rdmastat", as it was called */
	struct options options;
	struct host host;
	struct out out, errors; /* stdout and stderr */
	struct writer writer;	/* on `out` */
	struct counter_filter counters;
	size_t printed_before; /* by earlier commands of a batch */
	bool failed;	       /* the current command reported an error */
	bool out_reported;     /* a failed write has been reported */
	const char *file;      /* the batch file, or NULL */
	unsigned long line;    /* the number of its current line */
};

void cli_init(struct cli *cli, const char *argv0);
void cli_free(struct cli *cli);
/* Ends the program, and with it at once any pipe that it writes to. */
_Noreturn void cli_exit(struct cli *cli, int status);

static inline bool cli_option(const struct cli *cli, enum option_id id)
{
	return cli->options.times[id] > 0;
}

/* Prints the error and its hint on stderr, and makes the command fail. Returns EXIT_FAILURE. */
int cli_fail(struct cli *cli, const struct stat_error *err);
/* The same, but unless named, a removed device is noted, and one without counters skipped. */
void cli_fail_link(struct cli *cli, const struct link *link, const struct stat_error *err);
/* These print the errors and free the list. */
void cli_fail_link_all(struct cli *cli, const struct link *link, error_list *problems);
void cli_fail_all(struct cli *cli, error_list *problems);
/* Prints the error as a note with its hint, and does not fail. */
void cli_warn(struct cli *cli, const struct stat_error *err);
/* A line on stderr that is no failure. */
void cli_note(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

/* Notes that other network namespaces may hide devices, or that "netns" cannot tell them apart. */
void cli_note_partial(struct cli *cli, const struct request *request);
/* The request's links. Reports those that do not exist, and gives the others all the same. */
link_list cli_links(struct cli *cli, const struct request *request);
/* Waits until no other command changes these links. If interrupted, it fails the command. */
bool cli_lock(struct cli *cli, const link_list *links, struct change_lock *lock);
/* Fails if the "counters" keyword matched none of the names so far. Returns whether it passed. */
bool cli_check_counter_names(struct cli *cli);

/* A writer in the format and layout that the options ask for. The caller closes it. */
struct writer cli_writer(const struct cli *cli, struct out *out);
/*
 * A command runs between these two. They set up `writer`, put the records in one list, and turn a
 * reported error or a failed write into the exit status. A command that has its own output still
 * prints an empty list if it fails before printing anything.
 */
void cli_begin(struct cli *cli, const struct request *request);
int cli_end(struct cli *cli, const struct request *request, int status);
/* Reports a bad command line, as that command does. `command` may be NULL. */
int cli_refuse(struct cli *cli, const struct command *command, const struct stat_error *err);
/* Flushes stdout, and reports a failed write once. Returns whether all was written. */
bool cli_flush(struct cli *cli);

#endif
