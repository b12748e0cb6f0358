// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic explain */
#include "cmd/commands.h"

static bool is_asked_for(const char *word, const struct counter_info *info)
{
	return glob_match(word, info->name) || catalogue_find(info->family, word) == info ||
	       (info->role && strcmp(word, counter_role_name(info->role)) == 0) ||
	       strcmp(word, counter_family_name(info->family)) == 0;
}

/* Returns how many rows `word` selects; NULL selects all. */
static size_t explain(struct cli *cli, const char *word)
{
	size_t found = 0;

	for (size_t i = 0; i < catalogue_size; i++) {
		if (word && !is_asked_for(word, &catalogue[i]))
			continue;
		cli->printer.format->catalogue_entry(&cli->printer, &catalogue[i]);
		found++;
	}
	return found;
}

int cmd_explain(struct cli *cli, const struct request *request)
{
	struct stat_error err;

	if (!request->words.count)
		explain(cli, NULL);
	vec_for_each(word, &request->words) {
		if (explain(cli, *word))
			continue;
		error_set(&err, ENOENT, "the catalogue has no counter \"%.80s\"", *word);
		error_hint(&err, "try a glob such as '*retrans*'; a counter that it lacks is still "
				 "shown everywhere");
		cli_fail(cli, &err);
	}
	return EXIT_SUCCESS;
}
