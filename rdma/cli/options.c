// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/options.h"

#include <ctype.h>

const struct option_spec option_specs[OPT_COUNT] = {
	[OPT_VERSION] = { "-V", "version", "print the version" },
	[OPT_HELP] = { "-h", "help", "describe the command" },
	[OPT_DETAILS] = { "-d", "details", "add each link's facts to \"show all\" and \"report\"" },
	[OPT_RAW] = { "-r", "raw", "accepted for iproute2's other objects" },
	[OPT_ONELINE] = { "-o", "oneline", "one line for each row, with \\ for inner newlines" },
	[OPT_PRETTY] = { "-p", "pretty", "one counter on each line; indent JSON" },
	[OPT_JSON] = { "-j", "json", "print JSON" },
	[OPT_FORCE] = { "-f", "force", "go on after a batch line fails" },
	[OPT_BATCH] = { "-b", "batch", "run the commands in FILE; - is standard input" },
	[OPT_ECHO] = { "-e", "echo", "print what bind makes and what unbind frees" },
	/* It has no letter, because "-ec" must stay short for -echo. */
	[OPT_CSV] = { "-csv", "csv",
		      "print CSV, in the commands that list counters, QPs or findings" },
	[OPT_RESOLVE] = { "-resolve", "resolve",
			  "look up the host names of peers, in qp map and locate" },
};

bool abbreviates(const char *word, const char *name)
{
	return *word && strncmp(word, name, strlen(word)) == 0;
}

static enum option_id by_letter(char letter)
{
	enum option_id id = 0;

	while (id < OPT_COUNT && (option_specs[id].flag[1] != letter || option_specs[id].flag[2]))
		id++;
	return id;
}

static enum option_id by_name(const char *name, size_t length)
{
	enum option_id id = 0;

	while (id < OPT_COUNT && (!length || strncmp(name, option_specs[id].name, length) != 0))
		id++;
	return id == OPT_COUNT && strcmp(name, "Version") == 0 ? OPT_VERSION : id;
}

/* Letters only, up to a "b", which takes the rest as its file. */
static bool is_cluster(const char *letters)
{
	for (; *letters && *letters != 'b'; letters++)
		if (by_letter(*letters) == OPT_COUNT)
			return false;
	return true;
}

static void note(struct options *options, enum option_id id)
{
	if (options->times[id] < 2)
		options->times[id]++;
}

/* "-pr" is -p -r, as in iproute2; "-pre" could be either, and is -pretty. */
static int parse_option(const char *arg, struct options *options, struct stat_error *err)
{
	const bool two_dashes = arg[1] == '-';
	const char *text = arg + (two_dashes ? 2 : 1);
	const size_t length = strcspn(text, "=");
	const enum option_id id = by_name(text, length);
	const bool is_long = id != OPT_COUNT && (two_dashes || length > 2 || !is_cluster(text));

	if (is_long && (!text[length] || id == OPT_BATCH)) {
		note(options, id);
		if (id == OPT_BATCH)
			options->batch = text[length] ? text + length + 1 : "";
		return 0;
	}
	if (two_dashes || !is_cluster(text)) {
		error_set(err, EINVAL, "unknown option \"%.80s\"", arg);
		return error_hint(
			err,
			"-help lists the options; put -- before a word that starts with a dash");
	}
	for (; *text; text++) {
		note(options, by_letter(*text));
		if (*text == 'b') {
			options->batch = text + 1;
			break;
		}
	}
	return 0;
}

/* A negative number is a bad value, and "->" a word of a pasted line. Neither is a bad option. */
static bool is_option(const char *arg)
{
	return arg[0] == '-' && isalpha((unsigned char)arg[arg[1] == '-' ? 2 : 1]);
}

int command_line_split(char *const *args, size_t count, struct command_line *line,
		       struct stat_error *err)
{
	struct stat_error later;
	int ret = 0;

	line->words.count = 0;
	line->before_dashes = SIZE_MAX;
	for (size_t i = 0; i < count; i++) {
		const char *arg = args[i];

		if (line->before_dashes == SIZE_MAX && strcmp(arg, "--") == 0)
			line->before_dashes = line->words.count;
		else if (line->before_dashes != SIZE_MAX || !is_option(arg))
			vec_push(&line->words, args[i]);
		else if (parse_option(arg, &line->options, ret ? &later : err))
			ret = -EINVAL;
		else if (line->options.batch && !line->options.batch[0] && i + 1 < count)
			line->options.batch = args[++i];
	}
	if (!ret && line->options.batch && !line->options.batch[0])
		return error_set(err, EINVAL, "-batch needs a file, or - for standard input");
	if (!ret && line->options.times[OPT_BATCH] > 1)
		return error_set(err, EINVAL, "-batch is given twice");
	return ret;
}
