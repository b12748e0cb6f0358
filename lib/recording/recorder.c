// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/recorder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "recording/rotation.h"
#include "recording/writer.h"

/* What a folder keeps free for finishing the present file. */
#define END_BYTES 1024

struct recorder {
	struct recorder_options options;
	const char *name;	  /* for messages */
	struct rotation rotation; /* of a folder */
	bool is_stdout;
	bool has_restarted;
	bool has_no_place; /* its file or folder was deleted, and could not be made again */
	struct recording_writer writer;
	byte_list bytes;
	int fd;	       /* -1 between a folder's files */
	uint64_t size; /* of the whole samples in it */
	bool is_torn;  /* a part of a sample follows them */
	int64_t synced_ns;
};

static mode_t file_mode(const struct recorder *recorder)
{
	return recorder->options.is_private ? 0640 : 0666;
}

static void keep_private(const struct recorder *recorder, int fd)
{
	struct stat status;

	if (recorder->options.is_private && !fstat(fd, &status))
		fchmod(fd, status.st_mode &
				   (fchown(fd, (uid_t)-1, recorder->options.group) ? 0600 : 0640));
}

/* Files from before the site hid its processes, or from an earlier release, tell as much. */
static void keep_folder_private(const struct recorder *recorder)
{
	file_list files = { 0 };

	folder_list(recorder->rotation.folder, false, &files);
	vec_for_each(file, &files) {
		const int fd = openat(recorder->rotation.folder, file->name,
				      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

		if (fd >= 0) {
			keep_private(recorder, fd);
			close(fd);
		}
	}
	vec_free(&files);
}

static int open_output(struct recorder *recorder, const char *path, struct stat_error *err)
{
	if (recorder->is_stdout) {
		recorder->name = "standard output";
		recorder->fd = STDOUT_FILENO;
		if (!isatty(STDOUT_FILENO))
			return 0;
		error_set(err, EINVAL,
			  "a recording is not text, and standard output is a terminal");
		return error_hint(err, "redirect it, or name a file");
	}
	recorder->fd =
		open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, file_mode(recorder));
	if (recorder->fd >= 0) {
		keep_private(recorder, recorder->fd);
		return 0;
	}
	if (errno != EEXIST)
		return error_system(err, errno, "cannot create %s", path);
	error_set(err, EEXIST, "%s exists, and a recording never overwrites a file", path);
	return error_hint(err, "choose another name; \"directory\" records into a folder");
}

static int open_place(struct recorder *recorder, struct stat_error *err)
{
	int ret;

	if (recorder->options.output)
		return open_output(recorder, recorder->options.output, err);
	ret = rotation_open(&recorder->rotation, err);
	if (!ret && recorder->options.is_private)
		keep_folder_private(recorder);
	return ret;
}

static void recorder_free(struct recorder *recorder)
{
	rotation_close(&recorder->rotation);
	recording_writer_free(&recorder->writer);
	vec_free(&recorder->bytes);
	free(recorder);
}

struct recorder *recorder_open(const struct recorder_options *options, struct stat_error *err)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	const bool is_stdout = options->output && strcmp(options->output, "-") == 0;

	*recorder = (struct recorder){
		.options = *options,
		.name = options->output ? options->output : options->directory,
		.rotation = { options->directory, options->keep_ns ? options->keep_ns : KEEP_NS,
			      options->max_size ? options->max_size : MAX_SIZE, -1, -1 },
		.is_stdout = is_stdout,
		/* A pipe's reader cannot wait for the true times that come with the next sample. */
		.writer.encoder = { options->is_piece || is_stdout, { options->is_piece } },
		.fd = -1,
	};
	if (!open_place(recorder, err))
		return recorder;
	recorder_free(recorder);
	return NULL;
}

/* Writes all of the bytes, or else leaves the file as it was if it can. */
static int store(struct recorder *recorder, struct stat_error *err)
{
	for (size_t done = 0; done < recorder->bytes.count;) {
		const ssize_t wrote = write(recorder->fd, recorder->bytes.at + done,
					    recorder->bytes.count - done);

		if (wrote <= 0) {
			error_system(err, wrote ? errno : EIO, "cannot write to %s",
				     recorder->name);
			recorder->is_torn =
				recorder->is_stdout ||
				(done && ftruncate(recorder->fd, (off_t)recorder->size));
			return -err->cause;
		}
		done += (size_t)wrote;
	}
	recorder->size += recorder->bytes.count;
	return 0;
}

static int sync_file(struct recorder *recorder, struct stat_error *err)
{
	recorder->synced_ns = monotonic_ns();
	if (fdatasync(recorder->fd) && errno != EINVAL && errno != EROFS)
		return error_system(err, errno, "cannot write to %s", recorder->name);
	return 0;
}

static int finish_file(struct recorder *recorder, bool sync, struct stat_error *err)
{
	int ret = 0;

	recorder->bytes.count = 0;
	recording_writer_end(&recorder->writer, &recorder->bytes);
	if (recorder->size && !recorder->is_torn)
		ret = store(recorder, err);
	else if (!recorder->size && recorder->rotation.path)
		rotation_discard(&recorder->rotation);
	else if (!recorder->size && !recorder->is_stdout)
		unlink(recorder->name);
	if (sync && recorder->size && sync_file(recorder, err))
		ret = -err->cause;
	if (!recorder->is_stdout)
		close(recorder->fd);
	recorder->fd = -1;
	recorder->size = 0;
	recorder->is_torn = false;
	return ret;
}

/* Whether the present file, or a folder's lock, is no longer where a reader would look. */
static bool was_deleted(const struct recorder *recorder)
{
	struct stat status;

	if (recorder->rotation.path && !rotation_is_in_place(&recorder->rotation))
		return true;
	return !recorder->is_stdout && recorder->fd >= 0 && !fstat(recorder->fd, &status) &&
	       !status.st_nlink;
}

static int restart(struct recorder *recorder, struct stat_error *err)
{
	int ret;

	/* Without a sample it would be removed by its name, which may be another file's by now. */
	if (recorder->size)
		finish_file(recorder, false, err);
	else if (recorder->fd >= 0)
		close(recorder->fd);
	recorder->fd = -1;
	rotation_close(&recorder->rotation);
	ret = open_place(recorder, err);
	recorder->has_restarted = !ret;
	recorder->has_no_place = ret != 0;
	if (ret)
		error_hint(err, "it was deleted while it was being recorded to");
	return ret;
}

static int choose_file(struct recorder *recorder, const struct tick *tick, struct stat_error *err)
{
	/* A file that cannot be finished is still whole up to its last sample. */
	if (recorder->fd >= 0 && (recorder->is_torn || !recorder->size ||
				  rotation_is_due(&recorder->rotation, tick, recorder->size)))
		finish_file(recorder, !tick->is_recorded, err);
	if (recorder->fd >= 0)
		return 0;
	recorder->fd = rotation_create(&recorder->rotation, tick, file_mode(recorder), err);
	if (recorder->fd < 0)
		return recorder->fd;
	keep_private(recorder, recorder->fd);
	recorder->writer.encoder.file.size_before = rotation_size_before(&recorder->rotation);
	return 0;
}

int recorder_add(struct recorder *recorder, const struct tick *tick, struct stat_error *err)
{
	int ret = 0;

	recorder->has_restarted = false;
	if (!recorder->options.is_piece && was_deleted(recorder))
		ret = restart(recorder, err);
	if (!ret && recorder->rotation.path)
		ret = choose_file(recorder, tick, err);
	recorder->bytes.count = 0;
	if (ret || (ret = recording_writer_add(&recorder->writer, tick, &recorder->bytes, err)))
		return ret;
	if (recorder->rotation.path)
		ret = rotation_prune(&recorder->rotation, tick,
				     recorder->size + recorder->bytes.count + END_BYTES, err);
	if (ret || (ret = store(recorder, err))) {
		recording_writer_undo(&recorder->writer);
		return ret;
	}
	if (tick->is_recorded ||
	    monotonic_ns() + tick->recorded_interval_ns - recorder->synced_ns < SYNC_NS)
		return 0;
	ret = sync_file(recorder, err);
	/* The kernel drops pages that it could not write, so nothing may build on them. */
	recorder->is_torn = ret != 0;
	return ret;
}

bool recorder_has_restarted(const struct recorder *recorder)
{
	return recorder->has_restarted;
}

bool recorder_can_resume(const struct recorder *recorder)
{
	return !recorder->has_no_place && (recorder->rotation.path || !recorder->is_torn);
}

int recorder_close(struct recorder *recorder, struct stat_error *err)
{
	const int ret = recorder->fd >= 0 ? finish_file(recorder, true, err) : 0;

	recorder_free(recorder);
	return ret;
}
