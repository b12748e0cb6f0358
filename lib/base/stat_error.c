// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/stat_error.h"

#include <bsd/string.h>
#include <stdio.h>

int error_set(struct stat_error *err, int cause, const char *format, ...)
{
	FORMAT_INTO(err->what, format);
	err->hint[0] = '\0';
	err->cause = cause;
	return -cause;
}

int error_system(struct stat_error *err, int cause, const char *format, ...)
{
	char what[sizeof(err->what) - 64];

	FORMAT_INTO(what, format);
	return error_set(err, cause, "%s: %s", what, strerror(cause));
}

int error_hint(struct stat_error *err, const char *format, ...)
{
	FORMAT_INTO(err->hint, format);
	return -err->cause;
}

int error_prefix(struct stat_error *err, const char *format, ...)
{
	char what[sizeof(err->what)];

	FORMAT_INTO(what, format);
	strlcat(what, ": ", sizeof(what));
	strlcat(what, err->what, sizeof(what));
	strlcpy(err->what, what, sizeof(err->what));
	return -err->cause;
}

struct phrase phrase_of(const char *format, ...)
{
	struct phrase phrase;

	FORMAT_INTO(phrase.text, format);
	if (strlen(phrase.text) == sizeof(phrase.text) - 1)
		memcpy(phrase.text + sizeof(phrase.text) - sizeof("..."), "...", sizeof("..."));
	return phrase;
}

static void phrase_append(struct phrase *phrase, const char *separator, const char *item)
{
	const size_t used = strlen(phrase->text);
	const bool fits = used + strlen(item) + sizeof(", , ...") <= sizeof(phrase->text);

	if (used >= 3 && strcmp(phrase->text + used - 3, "...") == 0)
		return;
	if (used)
		strlcat(phrase->text, separator, sizeof(phrase->text));
	strlcat(phrase->text, fits ? item : "...", sizeof(phrase->text));
}

void phrase_add(struct phrase *phrase, const char *format, ...)
{
	char item[sizeof(phrase->text)];

	FORMAT_INTO(item, format);
	phrase_append(phrase, ", ", item);
}

struct phrase phrase_of_ids(const id_list *ids)
{
	struct phrase phrase = { "" };

	for (size_t i = 0; i < ids->count; i++) {
		const uint32_t first = ids->at[i];
		char item[24];

		while (i + 1 < ids->count && ids->at[i + 1] == ids->at[i] + 1)
			i++;
		if (ids->at[i] == first)
			snprintf(item, sizeof(item), "%u", first);
		else
			snprintf(item, sizeof(item), "%u-%u", first, ids->at[i]);
		phrase_append(&phrase, ",", item);
	}
	return phrase;
}
