// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/users.h"

#include <bsd/string.h>
#include <pwd.h>
#include <stdio.h>

#include "base/background.h"
#include "base/numbers.h"

#define PATIENCE_NS NS_PER_S
#define ENTRY_SIZE 16384

/* A question by name, or else by number, and its answer. */
struct user {
	uint32_t uid;
	char name[256];
	bool found;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(struct user) known; /* sorted by number */

static void answer(struct user *user, const struct passwd *entry)
{
	user->found = true;
	user->uid = entry->pw_uid;
	strlcpy(user->name, entry->pw_name, sizeof(user->name));
}

/* Local users keep their names while the name service hangs. */
static void ask_file(struct user *user)
{
	FILE *file = fopen("/etc/passwd", "re");
	struct passwd room, *entry;
	char text[ENTRY_SIZE];

	if (!file)
		return;
	/* Lines with "+" or "-" speak of NIS, and have no number of their own. */
	while (!user->found && !fgetpwent_r(file, &room, text, sizeof(text), &entry))
		if (!strchr("+-", entry->pw_name[0]) &&
		    (user->name[0] ? strcmp(entry->pw_name, user->name) == 0
				   : entry->pw_uid == user->uid))
			answer(user, entry);
	fclose(file);
}

struct service_call {
	struct background background;
	struct user user;
};

static void run_service_call(struct background *call)
{
	struct passwd room, *entry = NULL;
	struct user *user = &((struct service_call *)call)->user;
	char text[ENTRY_SIZE];

	if (user->name[0])
		getpwnam_r(user->name, &room, text, sizeof(text), &entry);
	else
		getpwuid_r(user->uid, &room, text, sizeof(text), &entry);
	if (entry)
		answer(user, entry);
}

/*
 * A call to the name service cannot be interrupted, so a thread makes it. While one hangs, no other
 * is started. Returns whether the service answered.
 */
static bool ask_service(struct user *user)
{
	static struct service_call call = { { run_service_call } };

	if (!background_wait(&call.background, 0))
		return false;
	call.user = *user;
	background_start(&call.background);
	if (!background_wait(&call.background, PATIENCE_NS))
		return false;
	*user = call.user;
	return true;
}

/* Returns false if there is no telling whether the user exists. The caller holds the lock. */
static bool ask(struct user *user)
{
	ask_file(user);
	return user->found || ask_service(user);
}

void user_names_read(uint32_t uid, struct workload_names *names)
{
	struct user user = { .uid = uid };
	const struct user *remembered;

	pthread_mutex_lock(&lock);
	remembered = vec_find(&known, &uid, id_compare); /* the number comes first in a user */
	if (remembered) {
		user = *remembered;
	} else {
		ask(&user);
		vec_push(&known, user);
		vec_sort(&known, id_compare);
	}
	pthread_mutex_unlock(&lock);
	snprintf(names->uid, sizeof(names->uid), "%u", uid);
	/* Two long names could begin alike, so such a user goes by number. */
	strlcpy(names->user, user.found && strlen(user.name) < sizeof(names->user) ? user.name : "",
		sizeof(names->user));
}

int user_look_up(const char *user, char uid[UID_TEXT_SIZE], struct stat_error *err)
{
	struct user wanted = { 0 };
	bool answered = true;
	uint64_t number;

	if (!number_parse(user, strlen(user), 0, UINT32_MAX, &number, err)) {
		wanted = (struct user){ .uid = (uint32_t)number, .found = true };
	} else if (user[0] &&
		   strlcpy(wanted.name, user, sizeof(wanted.name)) < sizeof(wanted.name)) {
		pthread_mutex_lock(&lock);
		answered = ask(&wanted);
		pthread_mutex_unlock(&lock);
	}
	if (wanted.found) {
		snprintf(uid, UID_TEXT_SIZE, "%u", wanted.uid);
		return 0;
	}
	if (answered)
		error_set(err, ENOENT, "found no user \"%.80s\" on this host", user);
	else
		error_set(err, ETIMEDOUT,
			  "cannot look up the user \"%.80s\": the name service does not answer",
			  user);
	return error_hint(err, "a user's number works too");
}
