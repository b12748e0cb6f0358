// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic explain */
#include <bsd/string.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "output/advice.h"
#include "output/failure_text.h"

#define SILENT_WAIT_MS 5000

static void put_entry(struct writer *writer, const void *result)
{
	const struct counter_info *info = result;
	struct out *out = writer->out;

	out_format(out, "%s (%s): %s %s, %u bits", info->name, counter_family_name(info->family),
		   counter_class_name(info->class), counter_kind_name(info->kind), info->bits);
	if (info->unit != UNIT_NONE)
		out_format(out, ", in %s",
			   info->unit == UNIT_WORDS ? "4-byte words"
						    : counter_unit_name(info->unit));
	if (info->role)
		out_format(out, ", part of %s", counter_role_name(info->role));
	out_char(out, '\n');
	out_explanation(out, EXPLAIN_INDENT, info->meaning, info->cause, info->next);
}

static void write_entry(struct writer *writer, const void *result)
{
	const struct counter_info *info = result;

	write_begin(writer, NULL, SHAPE_RECORD);
	write_text(writer, "name", info->name);
	write_text(writer, "source", counter_family_name(info->family));
	write_text(writer, "kind", counter_kind_name(info->kind));
	write_text(writer, "unit", counter_unit_name(info->unit));
	write_text(writer, "class", counter_class_name(info->class));
	write_number(writer, "bits", info->bits);
	write_text(writer, "part_of", info->role ? counter_role_name(info->role) : NULL);
	write_text(writer, "meaning", info->meaning);
	write_text(writer, "cause", info->cause);
	write_text(writer, "next", info->next);
	write_end(writer);
}

static bool is_asked_for(const char *word, const struct counter_info *info)
{
	return glob_match(word, info->name) || catalogue_find(info->family, word) == info ||
	       (info->role && strcmp(word, counter_role_name(info->role)) == 0) ||
	       strcmp(word, counter_family_name(info->family)) == 0;
}

/* Returns how many rows `word` selects. Without a writer it only counts. */
static size_t explain_counters(struct writer *writer, const char *word)
{
	size_t found = 0;

	for (size_t i = 0; i < catalogue_size; i++) {
		if (!is_asked_for(word, &catalogue[i]))
			continue;
		if (writer)
			write_result(writer, &(struct printout){ put_entry, write_entry },
				     &catalogue[i]);
		found++;
	}
	return found;
}

/* A status's text may come as several words. Returns how many words from `first` on it took. */
static size_t explain_status(struct writer *writer, const word_list *words, size_t first)
{
	const struct wc_status *status = NULL;
	char text[128] = "";
	size_t taken = 0;

	for (size_t i = first; i < words->count; i++) {
		if ((i > first && strlcat(text, " ", sizeof(text)) >= sizeof(text)) ||
		    strlcat(text, words->at[i], sizeof(text)) >= sizeof(text))
			break;
		if (wc_status_find(text)) {
			status = wc_status_find(text);
			taken = i - first + 1;
		}
	}
	if (status && writer)
		write_wc_status(writer, status);
	return taken;
}

static bool explain_statuses(struct writer *writer, const char *glob)
{
	bool found = false;

	for (size_t i = 0; i < WC_STATUS_COUNT; i++) {
		if (strcmp(glob, "completion") != 0 && !glob_match(glob, wc_statuses[i].name))
			continue;
		if (writer)
			write_wc_status(writer, &wc_statuses[i]);
		found = true;
	}
	return found;
}

/* Returns the first word that means nothing, or NULL. */
static const char *explain_names(struct writer *writer, const word_list *words)
{
	const char *unknown = NULL;

	for (size_t i = 0, taken; i < words->count; i += taken ? taken : 1) {
		/* A counter comes first: bnxt_re has one that is called bad_resp_err. */
		taken = explain_counters(writer, words->at[i]) ? 1
							       : explain_status(writer, words, i);
		if (!taken && !explain_statuses(writer, words->at[i]) && !unknown)
			unknown = words->at[i];
	}
	return unknown;
}

static int refuse_log(struct cli *cli, const struct joblog *log, const char *what)
{
	struct stat_error err;

	error_set(&err, ENOMSG, "%s has no failure of NCCL, UCX or libfabric that can be read",
		  what);
	if (log->fragments || log->unread)
		error_hint(&err, "it has only a part of one, or an unknown status or event; give "
				 "the whole log, as in \"rdmastat explain <job.log\"");
	else
		error_hint(
			&err,
			"the job may have ended for another reason. NCCL needs NCCL_DEBUG=WARN or "
			"more to print them, and a compressed log must be unpacked first");
	return cli_fail(cli, &err);
}

/* In a sentence, a number or a word such as "port" is no question, so none of it is answered. */
static int explain_words(struct cli *cli, const word_list *words, struct joblog *log)
{
	const char *unknown;
	struct stat_error err;

	vec_for_each(word, words) {
		joblog_add(log, *word, strlen(*word));
		joblog_add(log, word == vec_last(words) ? "\n" : " ", 1);
	}
	if (log->first.what)
		return EXIT_SUCCESS;
	unknown = explain_names(NULL, words);
	/* Counters' names have an underscore, and those that are known get their answer anyway. */
	if (!unknown || !vec_any(word, words, !strchr(*word, '_') || strchr(*word, ' ')))
		explain_names(&cli->writer, words);
	if (!unknown && vec_any(word, words, starts_with(*word, "0x")))
		cli_note(cli, "note: UCX's \"synd\" and \"vend\" are no statuses; for those, give "
			      "the whole line");
	if (!unknown)
		return EXIT_SUCCESS;
	if (log->fragments || log->unread || strchr(unknown, ' '))
		return refuse_log(cli, log, "the line");
	error_set(&err, ENOENT,
		  "the catalogue has no counter \"%.80s\", and no such completion status", unknown);
	if (!access(unknown, R_OK))
		error_hint(&err, "a log goes on standard input: rdmastat explain <%.200s", unknown);
	else
		error_hint(
			&err,
			"try a glob such as '*retrans*', a status from 0 to %d, or a whole line of "
			"NCCL, UCX or libfabric; a counter that it lacks is still shown everywhere",
			WC_STATUS_COUNT - 1);
	return cli_fail(cli, &err);
}

static int explain_all_instead(struct cli *cli)
{
	explain_counters(&cli->writer, "*");
	cli_note(cli, "note: no log came on standard input, so all counters are listed; "
		      "\"explain -\" waits for one");
	return EXIT_SUCCESS;
}

/* An input that was not asked for with "-", and is empty, is that of a script or of cron. */
static int explain_input(struct cli *cli, bool is_asked, struct joblog *log)
{
	char bytes[65536];
	struct stat_error err;
	bool is_empty = true;

	/* ssh gives every command a pipe, which may never end. */
	if (!is_asked && !poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, SILENT_WAIT_MS))
		return explain_all_instead(cli);
	for (ssize_t size; (size = read(STDIN_FILENO, bytes, sizeof(bytes))); is_empty = false) {
		if (size < 0) {
			error_system(&err, errno, "cannot read standard input");
			return cli_fail(cli, &err);
		}
		joblog_add(log, bytes, (size_t)size);
	}
	joblog_add(log, "\n", 1);
	if (is_empty && !is_asked)
		return explain_all_instead(cli);
	if (!log->first.what)
		return refuse_log(cli, log, is_empty ? "the empty input" : "standard input");
	return EXIT_SUCCESS;
}

/* A batch may itself be on standard input. */
static bool has_input(const struct cli *cli)
{
	struct stat status;

	return !cli->file && !fstat(STDIN_FILENO, &status) &&
	       (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode));
}

int cmd_explain(struct cli *cli, const struct request *request)
{
	const word_list *words = &request->words;
	const bool is_dash = words->count == 1 && strcmp(words->at[0], "-") == 0 && !cli->file;
	struct joblog *log = xcalloc(1, sizeof(*log));
	int status = EXIT_SUCCESS;

	if (is_dash || (!words->count && has_input(cli)))
		status = explain_input(cli, is_dash, log);
	else if (words->count)
		status = explain_words(cli, words, log);
	else
		explain_counters(&cli->writer, "*");
	if (!status && log->first.what)
		write_joblog(&cli->writer, log);
	joblog_free(log);
	free(log);
	return status;
}
