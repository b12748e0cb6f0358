// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/recorder.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "recording/rotation.h"
#include "recording/writer.h"

/* What a folder keeps free for finishing the present file. */
#define END_BYTES 1024

struct recorder {
	const char *name; /* for messages */
	struct rotation rotation;
	bool rotates, is_stdout;
	struct writer *writer;
	byte_list bytes;
	int fd;	       /* -1 between a folder's files */
	uint64_t size; /* of the whole samples in it */
	bool is_torn;  /* a part of a sample follows them */
	int64_t synced_ns;
};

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
	recorder->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
	if (recorder->fd >= 0)
		return 0;
	if (errno != EEXIST)
		return error_system(err, errno, "cannot create %s", path);
	error_set(err, EEXIST, "%s exists, and a recording never overwrites a file", path);
	return error_hint(err, "choose another name; \"directory\" records into a folder");
}

static void recorder_free(struct recorder *recorder)
{
	if (recorder->rotates)
		rotation_close(&recorder->rotation);
	writer_free(recorder->writer);
	vec_free(&recorder->bytes);
	free(recorder);
}

struct recorder *recorder_open(const struct recorder_options *options, struct stat_error *err)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	const bool is_stdout = options->output && strcmp(options->output, "-") == 0;

	*recorder = (struct recorder){
		.name = options->output ? options->output : options->directory,
		.rotation = { options->directory, options->keep_ns ? options->keep_ns : KEEP_NS,
			      options->max_size ? options->max_size : MAX_SIZE },
		.rotates = !options->output,
		.is_stdout = is_stdout,
		/* A pipe's reader cannot wait for the true times that come with the next sample. */
		.writer = writer_new(options->is_piece || is_stdout),
		.fd = -1,
	};
	writer_set_file(recorder->writer, (struct file_facts){ .is_whole = options->is_piece });
	if (!(options->output ? open_output(recorder, options->output, err)
			      : rotation_open(&recorder->rotation, err)))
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
	writer_end(recorder->writer, &recorder->bytes);
	if (recorder->size && !recorder->is_torn)
		ret = store(recorder, err);
	else if (!recorder->size && recorder->rotates)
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

static int choose_file(struct recorder *recorder, const struct tick *tick, struct stat_error *err)
{
	/* A file that cannot be finished is still whole up to its last sample. */
	if (recorder->fd >= 0 && (recorder->is_torn || !recorder->size ||
				  rotation_is_due(&recorder->rotation, tick, recorder->size)))
		finish_file(recorder, !tick->is_recorded, err);
	if (recorder->fd >= 0)
		return 0;
	recorder->fd = rotation_create(&recorder->rotation, tick, err);
	if (recorder->fd < 0)
		return recorder->fd;
	writer_set_file(recorder->writer, (struct file_facts){ .size_before = rotation_size_before(
								       &recorder->rotation) });
	return 0;
}

int recorder_add(struct recorder *recorder, const struct tick *tick, struct stat_error *err)
{
	int ret = recorder->rotates ? choose_file(recorder, tick, err) : 0;

	recorder->bytes.count = 0;
	if (ret || (ret = writer_add(recorder->writer, tick, &recorder->bytes, err)))
		return ret;
	if (recorder->rotates)
		ret = rotation_prune(&recorder->rotation, tick,
				     recorder->size + recorder->bytes.count + END_BYTES, err);
	if (ret || (ret = store(recorder, err))) {
		writer_undo(recorder->writer);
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

bool recorder_can_resume(const struct recorder *recorder)
{
	return recorder->rotates || !recorder->is_torn;
}

int recorder_close(struct recorder *recorder, struct stat_error *err)
{
	const int ret = recorder->fd >= 0 ? finish_file(recorder, true, err) : 0;

	recorder_free(recorder);
	return ret;
}
