/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the site hides users' processes from each other, so that our files must too. */
#ifndef HIDEPID_H
#define HIDEPID_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether the host's /proc is mounted with hidepid. `*group` gets its gid option, or else 0. */
bool proc_hides_pids(gid_t *group);

#endif
