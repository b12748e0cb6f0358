// SPDX-License-Identifier: GPL-2.0-or-later
/* The states' files: FOLLOW_FOLDER/DEVICE_INDEX/FOLLOWER_ID. */
#include "kernel/follow_state.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A follower can replace its file between a reader's opening it and looking for its lock. */
#define OPEN_TRIES 8

struct state_path {
	char text[sizeof(FOLLOW_FOLDER "/4294967295/.18446744073709551615")];
};

static struct state_path folder_path(uint32_t dev)
{
	struct state_path path;

	snprintf(path.text, sizeof(path.text), FOLLOW_FOLDER "/%u", dev);
	return path;
}

static struct state_path file_path(uint32_t dev, uint64_t id, bool is_draft)
{
	struct state_path path;

	snprintf(path.text, sizeof(path.text), FOLLOW_FOLDER "/%u/%s%" PRIu64, dev,
		 is_draft ? "." : "", id);
	return path;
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

static void read_file(int folder, const char *name, bool live, follow_states *states)
{
	bool is_replaced = true;

	for (int tries = 0; is_replaced && tries < OPEN_TRIES; tries++) {
		const int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
		struct follow_state state;
		struct stat file;
		bool is_live, is_trusted;

		if (fd < 0)
			return;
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
}

follow_states follow_states_read(uint32_t dev, bool live)
{
	DIR *folder = opendir(folder_path(dev).text);
	follow_states states = { 0 };
	const struct dirent *entry;
	struct stat file;

	if (!folder)
		return states;
	if (!fstat(dirfd(folder), &file) && only_root_writes(&file))
		while ((entry = readdir(folder)))
			if (entry->d_name[0] != '.')
				read_file(dirfd(folder), entry->d_name, live, &states);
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

	return ret || !dev ? ret : make_folder(folder_path(*dev).text, err);
}

/* The file is locked before anyone else can open it. Returns it, or a negative errno. */
static int write_file(uint32_t dev, const struct follow_state *state)
{
	const struct state_path draft = file_path(dev, state->id, true);
	const int fd = open(draft.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct flock lock = { .l_type = F_WRLCK };
	int ret = fd;
	size_t size;
	char *bytes;

	if (fd < 0)
		return -errno;
	bytes = follow_state_format(state, &size);
	errno = ENOSPC; /* what a short write means */
	if ((state->is_live && fcntl(fd, F_OFD_SETLK, &lock)) ||
	    write(fd, bytes, size) != (ssize_t)size || fchmod(fd, 0644) ||
	    rename(draft.text, file_path(dev, state->id, false).text)) {
		ret = -errno;
		unlink(draft.text);
		close(fd);
	}
	free(bytes);
	return ret;
}

int follow_state_publish(uint32_t dev, const struct follow_state *state, int *fd,
			 struct stat_error *err)
{
	int written = write_file(dev, state);

	if (written == -ENOENT) {
		if (follow_state_folder_make(&dev, err))
			return -err->cause;
		written = write_file(dev, state);
	}
	if (written < 0)
		return error_system(err, -written, "cannot write %s",
				    file_path(dev, state->id, false).text);
	if (*fd >= 0)
		close(*fd);
	*fd = written;
	return 0;
}

void follow_state_withdraw(uint32_t dev, uint64_t id, int *fd)
{
	unlink(file_path(dev, id, false).text);
	rmdir(folder_path(dev).text); /* unless it holds another's */
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void follow_states_strike(uint32_t dev, uint32_t port, uint32_t cntn)
{
	follow_states states = follow_states_read(dev, false);

	vec_for_each(state, &states) {
		const size_t count = state->entries.count;
		struct stat_error err;
		size_t left = 0;
		int fd = -1;

		vec_for_each(entry, &state->entries) {
			if (entry->port == port && entry->cntn == cntn)
				kept_entry_free(entry);
			else
				state->entries.at[left++] = *entry;
		}
		state->entries.count = left;
		if (!left)
			follow_state_withdraw(dev, state->id, &fd);
		else if (left < count && !follow_state_publish(dev, state, &fd, &err))
			close(fd);
	}
	follow_states_free(&states);
}

bool link_is_followed(const struct link *link)
{
	follow_states states = follow_states_read(link->dev, true);
	bool is_followed = false;

	vec_for_each(state, &states)
		is_followed |= id_list_has(&state->ports, link->port);
	follow_states_free(&states);
	return is_followed;
}

uint64_t pid_namespace(void)
{
	struct stat file;

	return stat("/proc/self/ns/pid", &file) ? 0 : file.st_ino;
}
