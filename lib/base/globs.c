// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/globs.h"

#include <fnmatch.h>

static size_t glob_length(const char *text)
{
	size_t length = 0;

	while (text[length] && text[length] != ',') {
		const char *close = text[length] == '[' ? strchr(text + length, ']') : NULL;

		length = close ? (size_t)(close - text) + 1 : length + 1;
	}
	return length;
}

int globs_parse(const char *text, glob_list *globs, struct stat_error *err)
{
	for (;;) {
		const size_t length = glob_length(text);

		if (!length)
			return error_set(err, EINVAL, "a name is missing");
		vec_push(globs, xstrndup(text, length));
		if (!text[length])
			return 0;
		text += length + 1;
	}
}

bool glob_is_literal(const char *glob)
{
	return !strpbrk(glob, "*?[");
}

bool glob_match(const char *glob, const char *name)
{
	/* Most names differ from a pattern in their first letter. */
	if (glob[0] != name[0] && glob[0] >= 'a' && glob[0] <= 'z')
		return false;
	return strcmp(glob, name) == 0 || (!glob_is_literal(glob) && !fnmatch(glob, name, 0));
}

bool globs_allow(const glob_list *globs, const char *name)
{
	return !globs || !globs->count || vec_any(glob, globs, glob_match(*glob, name));
}
