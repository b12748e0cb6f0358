// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A state's file is FOLLOW_FOLDER/DEVICE_INDEX/ID. What belongs to it has the name .ID.KIND: the
 * socket, a draft, and under hidepid the copy with the owners.
 */
#include "kernel/follow_state.h"

#include <bsd/string.h>
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "proc/hidepid.h"

/* A follower can replace its file between a reader's opening it and looking for its lock. */
#define OPEN_TRIES 8

#define FOLDER_PATH(dev) PATH(FOLLOW_FOLDER "/%u", dev)

static struct short_path file_path(uint32_t dev, uint64_t id, const char *kind)
{
	return kind ? short_path(FOLLOW_FOLDER "/%u/.%" PRIu64 ".%s", dev, id, kind)
		    : short_path(FOLLOW_FOLDER "/%u/%" PRIu64, dev, id);
}

struct sockaddr_un follow_socket_address(uint32_t dev, uint64_t id)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	strlcpy(address.sun_path, file_path(dev, id, "socket").text, sizeof(address.sun_path));
	return address;
}

static bool only_root_writes(const struct stat *file)
{
	return !file->st_uid && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

/* Nobody else can have a write lock, since that takes the right to write. */
static bool is_locked(int fd)
{
	struct flock lock = { .l_type = F_RDLCK };

	return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type == F_WRLCK;
}

static bool parse_file(int fd, size_t size, struct follow_state *state)
{
	char *bytes = xcalloc(size + 1, 1);
	const bool is_whole =
		read(fd, bytes, size) == (ssize_t)size && follow_state_parse(bytes, size, state);

	free(bytes);
	return is_whole;
}

/* Returns false if the file cannot be opened. */
static bool read_file(const char *path, bool live, follow_states *states)
{
	bool is_replaced = true;

	for (int tries = 0; is_replaced && tries < OPEN_TRIES; tries++) {
		const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
		struct follow_state state;
		struct stat file;
		bool is_live, is_trusted;

		if (fd < 0)
			return false;
		is_live = is_locked(fd);
		is_trusted = !fstat(fd, &file) && S_ISREG(file.st_mode) && only_root_writes(&file);
		is_replaced = is_trusted && !is_live && !file.st_nlink;
		if (is_trusted && !is_replaced && is_live == live &&
		    parse_file(fd, (size_t)file.st_size, &state)) {
			state.is_live = is_live;
			vec_push(states, state);
		}
		close(fd);
	}
	return true;
}

static void read_state(uint32_t dev, uint64_t id, bool live, follow_states *states)
{
	if (!read_file(file_path(dev, id, "owners").text, live, states))
		read_file(file_path(dev, id, NULL).text, live, states);
}

follow_states follow_states_read(uint32_t dev, bool live)
{
	DIR *folder = opendir(FOLDER_PATH(dev));
	follow_states states = { 0 };
	const struct dirent *entry;
	struct stat file;

	if (!folder)
		return states;
	if (!fstat(dirfd(folder), &file) && only_root_writes(&file))
		while ((entry = readdir(folder)))
			if (entry->d_name[0] != '.')
				read_state(dev, strtoull(entry->d_name, NULL, 10), live, &states);
	closedir(folder);
	return states;
}

static int make_folder(const char *path, struct stat_error *err)
{
	struct stat file;

	/* Whatever the umask, every reader must be able to look in. */
	if (mkdir(path, 0755) ? errno != EEXIST : chmod(path, 0755) != 0)
		return error_system(err, errno, "cannot make %s", path);
	if (lstat(path, &file) || !S_ISDIR(file.st_mode) || !only_root_writes(&file))
		return error_set(err, EPERM, "%s must be a folder that only root can write", path);
	return 0;
}

int follow_state_folder_make(const uint32_t *dev, struct stat_error *err)
{
	const int ret = make_folder(FOLLOW_FOLDER, err);

	return ret || !dev ? ret : make_folder(FOLDER_PATH(*dev), err);
}

/* One of a state's files. */
struct copy {
	const char *kind;
	bool with_owners;
	gid_t group;
	mode_t mode;
};

/* The file is locked before anyone else can open it. Returns a negative errno on failure. */
static int write_file(uint32_t dev, const struct follow_state *state, struct copy copy,
		      struct state_locks *locks)
{
	struct short_path draft = file_path(dev, state->id, "draft");
	const int fd = open(draft.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct flock lock = { .l_type = F_WRLCK };
	int ret = 0;
	size_t size;
	char *bytes;

	if (fd < 0)
		return -errno;
	vec_push(&locks->fds, fd);
	if (copy.group && fchown(fd, 0, copy.group))
		copy.mode = 0600;
	bytes = follow_state_format(state, copy.with_owners, &size);
	errno = ENOSPC; /* what a short write means */
	if ((state->is_live && fcntl(fd, F_OFD_SETLK, &lock)) ||
	    write(fd, bytes, size) != (ssize_t)size || fchmod(fd, copy.mode) ||
	    rename(draft.text, file_path(dev, state->id, copy.kind).text)) {
		ret = -errno;
		unlink(draft.text);
		close(locks->fds.at[--locks->fds.count]);
	}
	free(bytes);
	return ret;
}

static int write_files(uint32_t dev, const struct follow_state *state, struct state_locks *locks)
{
	gid_t group;
	const bool hides = proc_hides_pids(&group);
	int ret = 0;

	if (hides)
		ret = write_file(dev, state, (struct copy){ "owners", true, group, 0640 }, locks);
	if (!ret)
		ret = write_file(dev, state, (struct copy){ NULL, !hides, 0, 0644 }, locks);
	if (!ret && !hides)
		unlink(file_path(dev, state->id, "owners").text);
	return ret;
}

int follow_state_publish(uint32_t dev, const struct follow_state *state, struct state_locks *locks,
			 struct stat_error *err)
{
	struct state_locks fresh = { 0 };
	int ret = write_files(dev, state, &fresh);

	if (ret == -ENOENT) {
		if (follow_state_folder_make(&dev, err))
			return -err->cause;
		ret = write_files(dev, state, &fresh);
	}
	if (!ret)
		follow_state_abandon(locks);
	vec_for_each(fd, &fresh.fds)
		vec_push(&locks->fds, *fd);
	vec_free(&fresh.fds);
	return ret ? error_system(err, -ret, "cannot write %s",
				  file_path(dev, state->id, NULL).text)
		   : 0;
}

void follow_state_abandon(struct state_locks *locks)
{
	vec_for_each(fd, &locks->fds)
		close(*fd);
	vec_free(&locks->fds);
}

void follow_state_withdraw(uint32_t dev, uint64_t id, struct state_locks *locks)
{
	unlink(file_path(dev, id, NULL).text);
	unlink(file_path(dev, id, "owners").text);
	unlink(file_path(dev, id, "socket").text);
	rmdir(FOLDER_PATH(dev)); /* unless it holds another's */
	follow_state_abandon(locks);
}

void follow_states_strike(uint32_t dev, uint32_t port, uint32_t cntn)
{
	follow_states states = follow_states_read(dev, false);

	vec_for_each(state, &states) {
		const size_t count = state->entries.count;
		struct stat_error err;
		struct state_locks locks = { 0 };

		vec_drop(entry, &state->entries, entry->port == port && entry->cntn == cntn,
			 kept_entry_free(entry));
		if (!state->entries.count)
			follow_state_withdraw(dev, state->id, &locks);
		else if (state->entries.count < count)
			follow_state_publish(dev, state, &locks, &err);
		follow_state_abandon(&locks);
	}
	follow_states_free(&states);
}

bool link_is_followed(const struct link *link)
{
	follow_states states = follow_states_read(link->dev, true);
	const bool is_followed = vec_any(state, &states, id_list_has(&state->ports, link->port));

	follow_states_free(&states);
	return is_followed;
}

uint64_t pid_namespace(void)
{
	struct stat file;

	return stat("/proc/self/ns/pid", &file) ? 0 : file.st_ino;
}
