/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An error is filled in by the code that knows what was tried, and printed at the top. */
#ifndef STAT_ERROR_H
#define STAT_ERROR_H

#include <errno.h>

#include "base/util.h"

struct stat_error {
	int cause;	/* a positive errno */
	char what[384]; /* what was tried and why it failed; may hold users' text unescaped */
	char hint[384]; /* the next step; empty where that would be a guess */
};

typedef VEC(struct stat_error) error_list;

/* Each returns -cause. error_system() ends the text with the errno's own. */
int error_set(struct stat_error *err, int cause, const char *format, ...) PRINTF_LIKE(3, 4);
int error_system(struct stat_error *err, int cause, const char *format, ...) PRINTF_LIKE(3, 4);
int error_hint(struct stat_error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "TEXT: " in front of what is there. */
int error_prefix(struct stat_error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* A few words or a list for a message, cut short with "..." when it is long. */
struct phrase {
	char text[200];
};

struct phrase phrase_of(const char *format, ...) PRINTF_LIKE(1, 2);
/* Adds an item, after ", " unless it is the first. */
void phrase_add(struct phrase *phrase, const char *format, ...) PRINTF_LIKE(2, 3);
/* Sorted ids in the command line's own notation, "178,180-190". */
struct phrase phrase_of_ids(const id_list *ids);

#endif
