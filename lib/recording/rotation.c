// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/rotation.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only its owner can open it, so no reader can keep the recorder out. */
#define LOCK_NAME ".rdmastat-lock"
/* Whole files are deleted, so each holds at most this fraction of what the folder may. */
#define FILES_MIN 8
#define CLOCK_STEP_NS NS_PER_S

int rotation_open(struct rotation *rotation, struct stat_error *err)
{
	const char *path = rotation->path;

	if (mkdir(path, 0777) && errno != EEXIST)
		return error_system(err, errno, "cannot make the folder %s", path);
	rotation->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (rotation->folder >= 0)
		rotation->lock = openat(rotation->folder, LOCK_NAME,
					O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (rotation->lock >= 0 && !flock(rotation->lock, LOCK_EX | LOCK_NB))
		return 0;
	if (errno == EWOULDBLOCK)
		return error_set(err, EBUSY, "another recorder is writing to %s", path);
	return error_system(err, errno, "cannot record into %s", path);
}

void rotation_close(struct rotation *rotation)
{
	if (rotation->lock >= 0)
		close(rotation->lock);
	if (rotation->folder >= 0)
		close(rotation->folder);
	vec_free(&rotation->files);
	rotation->folder = rotation->lock = -1;
}

bool rotation_is_in_place(const struct rotation *rotation)
{
	struct stat named, held;

	return !stat(rotation->path, &named) && !fstat(rotation->folder, &held) &&
	       named.st_dev == held.st_dev && named.st_ino == held.st_ino &&
	       !fstat(rotation->lock, &held) && held.st_nlink;
}

bool rotation_is_due(const struct rotation *rotation, const struct tick *tick, uint64_t size)
{
	const int64_t age_ns = tick->wall_ns - vec_last(&rotation->files)->start.wall_ns;

	return age_ns < 0 || age_ns >= FILE_SPAN_NS - NS_PER_MS ||
	       (age_ns >= rotation->keep_ns / FILES_MIN && age_ns >= NS_PER_S) ||
	       size >= rotation->max_size / FILES_MIN ||
	       llabs(tick->wall_ns - tick->time_ns - rotation->skew_ns) >= CLOCK_STEP_NS;
}

/* Lists the folder afresh, since an administrator may have removed files. */
int rotation_create(struct rotation *rotation, const struct tick *tick, mode_t mode,
		    struct stat_error *err)
{
	const int ret = folder_list(rotation->folder, false, &rotation->files);
	struct stored_file file = { { tick->wall_ns - tick->wall_ns % NS_PER_S, FILE_SPAN_NS },
				    rotation->serial + 1 };
	struct stat status;
	int fd;

	if (ret)
		return error_system(err, -ret, "cannot list %s", rotation->path);
	vec_for_each(old, &rotation->files) {
		file.serial = MAX(file.serial, old->serial + 1);
		if (!fstatat(rotation->folder, old->name, &status, AT_SYMLINK_NOFOLLOW))
			old->size = (uint64_t)status.st_size;
	}
	file_name_of(file.serial, tick->wall_ns, file.name);
	fd = openat(rotation->folder, file.name, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC,
		    mode);
	if (fd < 0)
		return error_system(err, errno, "cannot make a file in %s", rotation->path);
	if (!tick->is_recorded)
		fsync(rotation->folder);
	vec_push(&rotation->files, file);
	rotation->serial = file.serial;
	rotation->skew_ns = tick->wall_ns - tick->time_ns;
	return fd;
}

uint64_t rotation_size_before(const struct rotation *rotation)
{
	return rotation->files.count > 1 ? vec_last(&rotation->files)[-1].size : 0;
}

void rotation_discard(struct rotation *rotation)
{
	unlinkat(rotation->folder, vec_last(&rotation->files)->name, 0);
	rotation->serial--;
}

/*
 * For how long the recorder has run since the oldest file ended. No file counts for more than it
 * can hold, so neither a clock that jumps ahead nor a long outage makes the evidence look old.
 */
static int64_t age_of_oldest(const struct rotation *rotation, const struct tick *tick)
{
	const file_list *files = &rotation->files;
	const int64_t most_ns = FILE_SPAN_NS + tick->recorded_interval_ns;
	int64_t age_ns = 0;

	for (size_t i = 1; i < files->count && age_ns < TIME_MAX_NS; i++) {
		const int64_t end_ns =
			i + 1 < files->count ? files->at[i + 1].start.wall_ns : tick->wall_ns;
		const int64_t span_ns = end_ns - files->at[i].start.wall_ns;

		age_ns += MIN(MAX(span_ns, 0), most_ns);
	}
	return age_ns;
}

int rotation_prune(struct rotation *rotation, const struct tick *tick, uint64_t size,
		   struct stat_error *err)
{
	file_list *files = &rotation->files;

	if (size > rotation->max_size) {
		error_set(err, EFBIG, "\"max-size\" leaves no room for a sample in %s",
			  rotation->path);
		return error_hint(err, "raise it, or record fewer links");
	}
	vec_for_each(old, files)
		size += old->size;
	while (files->count > 1 &&
	       (size > rotation->max_size || age_of_oldest(rotation, tick) > rotation->keep_ns)) {
		if (unlinkat(rotation->folder, files->at->name, 0) && errno != ENOENT)
			return error_system(err, errno, "cannot delete %s/%s", rotation->path,
					    files->at->name);
		size -= files->at->size;
		memmove(files->at, files->at + 1, --files->count * sizeof(*files->at));
	}
	return 0;
}
