/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names of users: from /etc/passwd, or else from the name service, for which no call waits more
 * than a second. Any thread may call these.
 */
#ifndef USERS_H
#define USERS_H

#include "base/stat_error.h"
#include "model/workload.h"

/* Fills in `uid`, and `user` if the number has a name. Each number is looked up once. */
void user_names_read(uint32_t uid, struct workload_names *names);
/* Turns a name or a number into the number, in decimal. */
int user_look_up(const char *user, char uid[UID_TEXT_SIZE], struct stat_error *err);

#endif
