// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/rotation.h"

#include <fcntl.h>
#include <sys/file.h>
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

	rotation->folder = rotation->lock = -1;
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
	files_free(&rotation->files);
	vec_free(&rotation->sizes);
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
	char name[FILE_NAME_SIZE];
	struct stat status;
	int fd;

	if (ret)
		return error_system(err, -ret, "cannot list %s", rotation->path);
	rotation->sizes.count = 0;
	vec_for_each(old, &rotation->files) {
		if (old->serial >= file.serial)
			file.serial = old->serial + 1;
		vec_push(&rotation->sizes,
			 fstatat(rotation->folder, old->name, &status, AT_SYMLINK_NOFOLLOW)
				 ? 0
				 : (uint64_t)status.st_size);
	}
	file_name_of(file.serial, tick->wall_ns, name);
	fd = openat(rotation->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC,
		    mode);
	if (fd < 0)
		return error_system(err, errno, "cannot make a file in %s", rotation->path);
	if (!tick->is_recorded)
		fsync(rotation->folder);
	file.name = xstrndup(name, strlen(name));
	vec_push(&rotation->files, file);
	rotation->serial = file.serial;
	rotation->skew_ns = tick->wall_ns - tick->time_ns;
	return fd;
}

uint64_t rotation_size_before(const struct rotation *rotation)
{
	return rotation->sizes.count ? *vec_last(&rotation->sizes) : 0;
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

		age_ns += span_ns < 0 ? 0 : span_ns < most_ns ? span_ns : most_ns;
	}
	return age_ns;
}

static int delete_oldest(struct rotation *rotation, struct stat_error *err)
{
	file_list *files = &rotation->files;
	char *name = files->at[0].name;

	if (unlinkat(rotation->folder, name, 0) && errno != ENOENT)
		return error_system(err, errno, "cannot delete %s/%s", rotation->path, name);
	files->count--;
	for (size_t i = 0; i < files->count; i++)
		files->at[i] = files->at[i + 1];
	memmove(rotation->sizes.at, rotation->sizes.at + 1,
		--rotation->sizes.count * sizeof(*rotation->sizes.at));
	free(name);
	return 0;
}

int rotation_prune(struct rotation *rotation, const struct tick *tick, uint64_t size,
		   struct stat_error *err)
{
	uint64_t total = size;
	int ret = 0;

	if (size > rotation->max_size) {
		error_set(err, EFBIG, "\"max-size\" leaves no room for a sample in %s",
			  rotation->path);
		return error_hint(err, "raise it, or record fewer links");
	}
	vec_for_each(old, &rotation->sizes)
		total += *old;
	while (!ret && rotation->sizes.count && rotation->files.count > 1 &&
	       (total > rotation->max_size || age_of_oldest(rotation, tick) > rotation->keep_ns)) {
		total -= rotation->sizes.at[0];
		ret = delete_oldest(rotation, err);
	}
	return ret;
}
