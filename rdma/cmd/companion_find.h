/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a companion is. The static build, which holds its companions, links its own answer. */
#ifndef COMPANION_FIND_H
#define COMPANION_FIND_H

#include <limits.h>

#include "base/stat_error.h"

struct companion_place {
	char path[PATH_MAX];
	const char *selector; /* a first argument that the program at `path` needs, or NULL */
};

int companion_find(const char *name, struct companion_place *place, struct stat_error *err);

#endif
