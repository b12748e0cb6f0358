// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/batch.h"

#include "base/lines.h"
#include "base/stop.h"
#include "flow/flow_words.h"

static bool is_own_word(const char *word)
{
	return is_keyword(word) || flow_word_find(word) || strcmp(word, "--") == 0;
}

static bool takes_text(const char *word)
{
	static const enum keyword_id ids[] = { KW_NAME,	 KW_COMM, KW_CGROUP, KW_OUTPUT,
					       KW_RULES, KW_READ, KW_STATE,  KW_DIRECTORY };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		if (abbreviates(word, keywords[ids[i]].name) && strlen(word) > 2)
			return true;
	return false;
}

static bool is_object(const char *word)
{
	static const char *const objects[] = { "dev",	  "link",      "resource", "system",
					       "monitor", "statistic", "help" };

	for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
		if (abbreviates(word, objects[i]))
			return true;
	return false;
}

/*
 * Under rdmastat a line may be a bare command, but files written for rdma work too. A mistyped
 * command stays here, since iproute2's rdma can exit with 0 after "Unknown object".
 */
static enum scope scope_of(const struct command *root, const word_list *words, enum scope usual,
			   size_t *skip)
{
	const char *first = words->at[0];

	*skip = strcmp(first, "rdma") == 0 || strcmp(first, "rdmastat") == 0;
	if (*skip)
		return strcmp(first, "rdma") == 0 ? SCOPE_OBJECT : SCOPE_STATISTIC;
	vec_for_each(word, words)
		if ((*word)[0] != '-')
			return !command_child(root, *word) && is_object(*word) ? SCOPE_OBJECT
									       : usual;
	return usual;
}

static int run_lines(struct cli *cli, struct line_reader *reader, const struct command *root,
		     enum scope scope, line_runner *run)
{
	const bool force = cli_option(cli, OPT_FORCE);
	int status = EXIT_SUCCESS;
	struct stat_error err;
	enum line_result result;

	while ((result = line_read(reader, &err)) != LINE_END) {
		int line_status;
		size_t skip = 0;

		cli->line = reader->number;
		cli->failed = false;
		if (result == LINE_WORDS) {
			const enum scope line_scope = scope_of(root, &reader->words, scope, &skip);

			line_status = run(cli, line_scope, reader->words.at + skip,
					  reader->words.count - skip);
		} else {
			line_status = cli_refuse(cli, NULL, &err);
		}
		/* Another program cannot know where it was called from. */
		if (line_status && !cli->failed)
			cli_note(cli, "the command ended with status %d", line_status);
		if (line_status && !force)
			return line_status;
		if (line_status)
			status = EXIT_FAILURE;
		if (result == LINE_BROKEN || cli->out.error || stop_requested())
			return EXIT_FAILURE;
	}
	return status;
}

int batch_run(struct cli *cli, const struct command *root, enum scope scope, line_runner *run)
{
	const char *path = cli->options.batch;
	const bool is_stdin = strcmp(path, "-") == 0;
	struct line_reader reader = { is_stdin ? stdin : fopen(path, "re"),
				      &(const struct line_syntax){ is_own_word, takes_text } };
	struct stat_error err;
	int status;

	if (!reader.file) {
		error_system(&err, errno, "cannot open the batch file \"%s\"", path);
		return cli_refuse(cli, NULL, &err);
	}
	cli->options.batch = NULL;
	cli->options.times[OPT_BATCH] = 0;
	cli->file = path;
	status = run_lines(cli, &reader, root, scope, run);
	cli->file = NULL;
	line_reader_free(&reader);
	if (!is_stdin)
		fclose(reader.file);
	return status;
}
