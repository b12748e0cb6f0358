/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells a line's options from its words. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "base/stat_error.h"

enum option_id {
	OPT_VERSION,
	OPT_HELP,
	OPT_DETAILS,
	OPT_RAW,
	OPT_ONELINE,
	OPT_PRETTY,
	OPT_JSON,
	OPT_FORCE,
	OPT_BATCH,
	OPT_ECHO,
	OPT_CSV,
	OPT_RESOLVE,
	OPT_COUNT,
};

struct option_spec {
	const char *flag; /* "-j", or the whole name if it has no letter */
	const char *name, *summary;
};

extern const struct option_spec option_specs[OPT_COUNT];

struct options {
	uint8_t times[OPT_COUNT]; /* iproute2 gives -dd a meaning */
	const char *batch;
};

/* Its strings are the caller's. */
struct command_line {
	struct options options;
	word_list words;
	size_t before_dashes; /* how many words came before "--"; SIZE_MAX without one */
};

/*
 * Adds to the options that are there. After a bad option it goes on and returns the first error,
 * because how to fail depends on the command and on -j.
 */
int command_line_split(char *const *args, size_t count, struct command_line *line,
		       struct stat_error *err);

/* Whether `word` is `name`, or the start of it. */
bool abbreviates(const char *word, const char *name);

#endif
