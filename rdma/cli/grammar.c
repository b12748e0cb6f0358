// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/grammar.h"

bool names_statistic(const char *word)
{
	return strlen(word) > 1 && abbreviates(word, "statistic");
}

bool is_keyword(const char *word)
{
	for (enum keyword_id id = KW_END + 1; id < KEYWORD_COUNT; id++)
		if (strcmp(word, keywords[id].name) == 0)
			return true;
	return false;
}

const struct command *command_child(const struct command *command, const char *word)
{
	for (const struct command *child = command->children; child && child->name; child++)
		if (abbreviates(word, child->name))
			return child;
	return NULL;
}

enum keyword_id command_keyword(const struct command *command, const char *word, uint64_t given)
{
	enum keyword_id repeated = KW_END;

	for (const uint8_t *id = command->keywords; id && *id; id++) {
		if (!abbreviates(word, keywords[*id].name))
			continue;
		if (!(given >> *id & 1) || strcmp(word, keywords[*id].name) == 0)
			return *id;
		if (!repeated)
			repeated = *id;
	}
	return repeated;
}
