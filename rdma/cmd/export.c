// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic export, but for "listen", which is in serve/ */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/stop.h"
#include "cmd/commands.h"
#include "cmd/exporter.h"
#include "cmd/replay_range.h"
#include "cmd/view.h"

/* Nothing is remembered of a device that is late, so it is worth a long wait. */
#define PATIENCE_NS (10 * NS_PER_S)

int check_export(const struct request *request, struct stat_error *err)
{
	const bool serves = exporter_serves(request);

	if (request_has(request, KW_MIN_AGE) && !serves)
		return error_set(err, EINVAL, "\"min-age\" applies only with \"listen\"");
	if (serves && (request_has(request, KW_FROM) || request_has(request, KW_TO))) {
		error_set(err, EINVAL,
			  "\"listen\" serves the newest samples, so it takes no \"%s\"",
			  request_has(request, KW_FROM) ? "from" : "to");
		return error_hint(err, "\"read DIR\" alone follows a running recorder");
	}
	return forbid_pair(request, KW_OUTPUT, KW_LISTEN, err);
}

/* A rename would put a file in the place of /dev/null, or of the link /dev/stdout. */
static int check_replaceable(const char *path, struct stat_error *err)
{
	struct stat status;

	if (lstat(path, &status) || S_ISREG(status.st_mode))
		return 0;
	error_set(err, EINVAL, "cannot replace %.200s: it is %s", path,
		  S_ISLNK(status.st_mode) ? "a symbolic link" : "not a regular file");
	return error_hint(err, "name a regular file, or leave out \"output\" to print the metrics");
}

/* Writes the collected text to the file and closes it. Returns an errno. */
static int fill(struct out *text, int fd)
{
	const mode_t mask = umask(0);
	int cause;

	umask(mask);
	text->fd = fd;
	cause = out_flush(text);
	if (!cause && fchmod(fd, 0644 & ~mask))
		cause = errno;
	return close(fd) && !cause ? errno : cause;
}

/* The temporary file is in the same folder, under a name that no textfile collector reads. */
static int replace_file(struct out *text, const char *path, struct stat_error *err)
{
	const char *slash = strrchr(path, '/');
	struct out temporary = { .fd = OUT_MEMORY };
	void (*on_limit)(int);
	int fd, cause;

	out_format(&temporary, "%.*s.rdmastat-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
	/* No signal may leave it behind. */
	stop_catch();
	on_limit = signal(SIGXFSZ, SIG_IGN);
	fd = mkostemp(temporary.at, O_CLOEXEC);
	cause = fd < 0 ? errno : fill(text, fd);
	if (!cause && rename(temporary.at, path))
		cause = errno;
	if (cause && fd >= 0)
		unlink(temporary.at);
	signal(SIGXFSZ, on_limit);
	stop_release();
	out_free(&temporary);
	if (!cause)
		return 0;
	error_system(err, cause, "cannot write %.200s", path);
	return cause == EACCES ? error_hint(err, "replacing a file needs the right to write to "
						 "its folder")
			       : -cause;
}

int cmd_export(struct cli *cli, const struct request *request)
{
	struct out text = { .fd = OUT_MEMORY };
	struct out *out = request->output ? &text : &cli->out;
	error_list problems = { 0 };
	struct exporter exporter;
	struct source *source;
	struct stat_error err;
	bool has_printed;

	if (exporter_check(cli, &err) ||
	    (request->output && check_replaceable(request->output, &err)))
		return cli_fail(cli, &err);
	exporter_init(&exporter, request);
	source = view_open(cli, request, (struct demand){ .patience_ns = PATIENCE_NS }, 0);
	if (request_replays(request))
		has_printed = exporter_replay(&exporter, source, replay_range_end(request), out,
					      &problems);
	else
		has_printed = exporter_scrape(&exporter, source, out, &problems);
	if (has_printed && request->output && replace_file(&text, request->output, &err))
		vec_push(&problems, err);
	cli_fail_all(cli, &source->problems);
	source->close(source);
	cli_fail_all(cli, &problems);
	exporter_free(&exporter);
	out_free(&text);
	return EXIT_SUCCESS;
}
