// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic explain */
#include "cmd/commands.h"
#include "output/moves.h"

static void print_json(struct json *json, const struct counter_info *info)
{
	json_object_open(json, NULL);
	json_string(json, "name", info->name);
	json_string(json, "source", counter_family_name(info->family));
	json_string(json, "kind", counter_kind_name(info->kind));
	json_string(json, "unit", counter_unit_name(info->unit));
	json_string(json, "class", counter_class_name(info->class));
	json_u64(json, "bits", info->bits);
	json_string(json, "part_of", info->role ? counter_role_name(info->role) : NULL);
	json_string(json, "meaning", info->meaning);
	json_string(json, "cause", info->cause);
	json_string(json, "next", info->next);
	json_object_close(json);
}

static void print_text(struct out *out, const struct counter_info *info)
{
	out_format(out, "%s (%s): %s %s, %u bits", info->name, counter_family_name(info->family),
		   counter_class_name(info->class), counter_kind_name(info->kind), info->bits);
	if (info->unit != UNIT_NONE)
		out_format(out, ", in %s",
			   info->unit == UNIT_WORDS ? "4-byte words"
						    : counter_unit_name(info->unit));
	if (info->role)
		out_format(out, ", part of %s", counter_role_name(info->role));
	out_char(out, '\n');
	out_explanation(out, 2, info->meaning, info->cause, info->next);
}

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
		if (cli->rows.json)
			print_json(cli->rows.json, &catalogue[i]);
		else
			print_text(&cli->out, &catalogue[i]);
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
