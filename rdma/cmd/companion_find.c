// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/companion_find.h"

#include <stdio.h>
#include <unistd.h>

/* Beside the program in the build tree, and in libexec once installed. Never on PATH. */
static bool find_installed(const char *name, char path[PATH_MAX])
{
	static const char *const places[] = { ".", "../libexec/rdmastat" };
	char self[PATH_MAX] = "";
	char *slash;

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0 || !(slash = strrchr(self, '/')))
		return false;
	*slash = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (snprintf(path, PATH_MAX, "%s/%s/%s", self, places[i], name) < PATH_MAX &&
		    !access(path, X_OK))
			return true;
	return false;
}

int companion_find(const char *name, struct companion_place *place, struct stat_error *err)
{
	place->selector = NULL;
	if (find_installed(name, place->path))
		return 0;
	error_set(err, ENOENT, "this command needs the program %s, which is not installed", name);
	return error_hint(err, "./configure names the library that building it needs");
}
