// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic explain */
#include <bsd/string.h>

#include "cmd/commands.h"
#include "output/explain_text.h"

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
		write_catalogue_entry(&cli->writer, &catalogue[i]);
		found++;
	}
	return found;
}

/* A status's text may come as several words. Returns how many words from `first` on it took. */
static size_t explain_status(struct cli *cli, const word_list *words, size_t first)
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
	if (status)
		write_wc_status(&cli->writer, status);
	return taken;
}

static size_t explain_statuses(struct cli *cli, const char *glob)
{
	size_t found = 0;

	for (size_t i = 0; i < WC_STATUS_COUNT; i++) {
		if (strcmp(glob, "completion") != 0 && !glob_match(glob, wc_statuses[i].name))
			continue;
		write_wc_status(&cli->writer, &wc_statuses[i]);
		found++;
	}
	return found;
}

int cmd_explain(struct cli *cli, const struct request *request)
{
	const word_list *words = &request->words;
	struct stat_error err;

	if (!words->count)
		explain(cli, NULL);
	for (size_t i = 0, taken; i < words->count; i += taken ? taken : 1) {
		/* A counter comes first: bnxt_re has one that is called bad_resp_err. */
		taken = explain(cli, words->at[i]) ? 1 : explain_status(cli, words, i);
		if (taken || explain_statuses(cli, words->at[i]))
			continue;
		error_set(&err, ENOENT,
			  "the catalogue has no counter \"%.80s\", and no such completion status",
			  words->at[i]);
		error_hint(&err,
			   "try a glob such as '*retrans*', or a status from 0 to %d; a counter "
			   "that it lacks is still "
			   "shown everywhere",
			   WC_STATUS_COUNT - 1);
		cli_fail(cli, &err);
	}
	return EXIT_SUCCESS;
}
