/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets of hosts in the notation of clush, pdsh and Slurm: "login1,node[01-17,20]". */
#ifndef HOSTLIST_H
#define HOSTLIST_H

#include "base/stat_error.h"

#define HOSTLIST_MAX 100000
#define HOST_NAME_LENGTH_MAX 255

typedef VEC(const char *) host_names;

/* Orders names as people do, with node9 before node10. */
int host_name_compare(const char *left, const char *right);
/* Sorts the names and drops repeats. The caller frees the text. */
char *hostlist_fold(host_names *names);
/* Appends each host's name, which the caller frees, after a failure too. */
int hostlist_expand(const char *text, word_list *names, struct stat_error *err);

#endif
