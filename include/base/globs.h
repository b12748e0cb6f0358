/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Comma-separated shell patterns, as in "counters 'rx_*,out_of_buffer'". */
#ifndef GLOBS_H
#define GLOBS_H

#include "base/stat_error.h"

/* Owns its strings. */
typedef word_list glob_list;

/* Appends the patterns. A comma inside brackets belongs to its pattern. */
int globs_parse(const char *text, glob_list *globs, struct stat_error *err);
bool glob_is_literal(const char *glob);
bool glob_match(const char *glob, const char *name);
/* As a filter, where NULL or an empty list lets everything pass. */
bool globs_allow(const glob_list *globs, const char *name);

#endif
