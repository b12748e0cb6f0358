// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/cursor.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/times.h"
#include "recording/replay.h"

#define PROBLEMS_MAX 20

/* Where to put the next problem. Those beyond the limit are dropped. */
static struct stat_error *new_problem(struct cursor *cursor)
{
	error_list *problems = cursor->problems;

	if (problems->count > PROBLEMS_MAX)
		return &cursor->dropped;
	vec_push(problems, (struct stat_error){ 0 });
	if (problems->count <= PROBLEMS_MAX)
		return vec_last(problems);
	error_set(vec_last(problems), EBADMSG, "%s has further problems", cursor->path);
	return &cursor->dropped;
}

static void fail_to_open(struct cursor *cursor, int cause)
{
	struct stat_error *err = new_problem(cursor);

	error_system(err, cause, "cannot read %s", cursor->path);
	if (cause == ENOENT && strcmp(cursor->path, RECORDINGS_FOLDER) == 0)
		error_hint(err,
			   "\"systemctl enable --now rdmastat-record\" starts recording there, "
			   "and \"read PATH\" names another recording");
}

static void start_file(struct cursor *cursor)
{
	int64_t first_ns = 0, after_ns = 0;

	scanner_start(&cursor->scanner, cursor->fd);
	if (cursor->scanner.is_file && (cursor->from_ns || cursor->to_ns < TIME_MAX_NS))
		after_ns =
			scanner_narrow(&cursor->scanner, cursor->from_ns, cursor->to_ns, &first_ns);
	if (after_ns && (!cursor->after_ns || after_ns < cursor->after_ns))
		cursor->after_ns = after_ns;
	cursor->first_ns = cursor->first_ns ? cursor->first_ns : first_ns;
	cursor->jumped |= cursor->scanner.block_offset > 0;
	cursor->is_drained = cursor->must_be_whole = false;
}

void cursor_open(struct cursor *cursor)
{
	const bool is_stdin = strcmp(cursor->path, "-") == 0;
	const int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				: open(cursor->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct stat status;

	cursor->folder = cursor->fd = -1;
	cursor->path = is_stdin ? "standard input" : cursor->path;
	if (fd < 0) {
		fail_to_open(cursor, errno);
	} else if (!fstat(fd, &status) && S_ISDIR(status.st_mode)) {
		cursor->folder = fd;
	} else {
		cursor->fd = fd;
		snprintf(cursor->name, sizeof(cursor->name), "%s", cursor->path);
		scanner_start(&cursor->scanner, fd);
	}
	cursor_rewind(cursor);
}

static void close_file(struct cursor *cursor)
{
	if (cursor->fd >= 0)
		close(cursor->fd);
	cursor->fd = -1;
}

static void list_files(struct cursor *cursor)
{
	const int ret = folder_list(cursor->folder, true, &cursor->files);

	if (ret)
		fail_to_open(cursor, -ret);
	if (cursor->files.count && !cursor->first_ns)
		cursor->first_ns = cursor->files.at[0].start.wall_ns;
}

bool cursor_rewind(struct cursor *cursor)
{
	if (cursor->folder < 0 && (cursor->fd < 0 || !cursor->scanner.is_file))
		return false;
	cursor->has_preview = cursor->is_over = false;
	cursor->loss.cause = 0;
	cursor->last_wall_ns = 0;
	if (cursor->folder < 0) {
		start_file(cursor);
		return true;
	}
	close_file(cursor);
	list_files(cursor);
	cursor->next_file = 0;
	cursor->serial = cursor->serial_before = 0;
	return true;
}

void cursor_close(struct cursor *cursor)
{
	close_file(cursor);
	if (cursor->folder >= 0)
		close(cursor->folder);
	vec_free(&cursor->files);
	scanner_free(&cursor->scanner);
	decoder_free(&cursor->decoder);
}

static bool file_is_wanted(const struct cursor *cursor, size_t i)
{
	const file_list *files = &cursor->files;
	const struct start *start = &files->at[i].start;
	struct start next = files->at[i + 1 < files->count ? i + 1 : i].start;

	/* The newest file may have no sample yet. */
	if (cursor->follow)
		return !cursor->from_ns || !files->at[i].serial || i + 2 >= files->count;
	/* A clock that was far ahead for a while must not put old samples into "the last hour". */
	if (cursor->from_ns && cursor->to_ns == TIME_MAX_NS &&
	    start->wall_ns > vec_last(files)->start.wall_ns && start->wall_ns > realtime_ns())
		return false;
	/* A name has only whole seconds. */
	next.wall_ns += NS_PER_S - 1;
	return start_is_wanted(start, i + 1 < files->count ? &next : NULL, cursor->from_ns,
			       cursor->to_ns);
}

static bool open_next_file(struct cursor *cursor)
{
	while (cursor->next_file < cursor->files.count) {
		const struct stored_file *file = &cursor->files.at[cursor->next_file];
		struct stat status;
		int cause;

		if (!file_is_wanted(cursor, cursor->next_file++)) {
			cursor->jumped = true;
			if (file->start.wall_ns > cursor->to_ns && !cursor->after_ns)
				cursor->after_ns = file->start.wall_ns;
			continue;
		}
		cursor->serial_before = 0;
		if (cursor->fd >= 0 && !fstat(cursor->fd, &status)) {
			cursor->serial_before = cursor->serial;
			cursor->size_before = (uint64_t)status.st_size;
		}
		close_file(cursor);
		snprintf(cursor->name, sizeof(cursor->name), "%s/%s", cursor->path, file->name);
		cursor->serial = file->serial;
		cursor->fd = openat(cursor->folder, file->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (cursor->fd >= 0) {
			start_file(cursor);
			return true;
		}
		cause = errno;
		/* The recorder deletes its oldest files at any time. */
		if (cause != ENOENT)
			error_system(new_problem(cursor), cause, "cannot read %s", cursor->name);
		cursor->jumped = true;
	}
	return false;
}

/* Reports a loss that reaches into the range. `next_ns` is where it ends, or 0. */
static void report_loss(struct cursor *cursor, int64_t next_ns)
{
	const int64_t last_ns = cursor->last_wall_ns;
	struct stat_error *loss = &cursor->loss;

	if (loss->cause && last_ns < cursor->to_ns &&
	    (!next_ns || next_ns > cursor->from_ns || cursor->follow)) {
		const size_t length = strlen(loss->what);

		if (last_ns && next_ns)
			snprintf(loss->what + length, sizeof(loss->what) - length,
				 "; the samples between %s and %s are lost",
				 time_phrase(last_ns).text, time_phrase(next_ns).text);
		else if (last_ns || next_ns)
			snprintf(loss->what + length, sizeof(loss->what) - length,
				 "; any samples %s %s are lost", last_ns ? "after" : "before",
				 time_phrase(last_ns + next_ns).text);
		*new_problem(cursor) = *loss;
	}
	loss->cause = 0;
}

static void set_loss(struct cursor *cursor, enum scan why)
{
	struct stat_error *loss = &cursor->loss;

	if (loss->cause)
		return;
	if (why == SCAN_NEWER) {
		error_set(loss, ENOTSUP, "%s is in a later version of the format", cursor->name);
		error_hint(loss, "a later release of rdmastat reads it");
	} else if (why == SCAN_ERROR) {
		error_system(loss, cursor->scanner.error, "cannot read %s", cursor->name);
	} else {
		error_set(loss, EBADMSG, "%s is damaged in the block at byte %" PRId64,
			  cursor->name, cursor->scanner.block_offset);
	}
}

/* A recorder whose folder is deleted makes another, in which every file is new. */
static void reopen_folder(struct cursor *cursor)
{
	const int fd = open(cursor->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat named, held;

	if (fd < 0)
		return;
	if (fstat(fd, &named) || fstat(cursor->folder, &held) ||
	    (named.st_dev == held.st_dev && named.st_ino == held.st_ino)) {
		close(fd);
		return;
	}
	close(cursor->folder);
	cursor->folder = fd;
	cursor->serial = 0;
	cursor->jumped = true;
}

/* At the end of a file that a recorder may be writing. Returns whether there is more to read. */
static bool find_more(struct cursor *cursor)
{
	const file_list *files = &cursor->files;

	if (cursor->folder < 0)
		return false;
	if (cursor->next_file == files->count) {
		uint64_t serial;

		reopen_folder(cursor);
		serial = cursor->serial;
		if (folder_list(cursor->folder, false, &cursor->files))
			return false;
		/* A folder that was emptied starts its numbers again. */
		cursor->next_file = 0;
		while (cursor->next_file < files->count && vec_last(files)->serial >= serial &&
		       files->at[cursor->next_file].serial <= serial)
			cursor->next_file++;
		if (cursor->next_file == files->count)
			return false;
	}
	/* The recorder may have added to this file just before it began the next. */
	if (cursor->fd >= 0 && !cursor->is_drained) {
		cursor->is_drained = true;
		return true;
	}
	return open_next_file(cursor);
}

/* Returns whether there is more to read. */
static bool leave_file(struct cursor *cursor)
{
	if (cursor->loss.cause == EBADMSG && !cursor->scanner.found_marker) {
		cursor->loss.cause = 0;
		cursor->jumped = true;
		error_set(new_problem(cursor), EBADMSG, "%s is not a recording", cursor->name);
	}
	if (cursor->must_be_whole && !cursor->loss.cause && !cursor->follow &&
	    scanner_is_unfinished(&cursor->scanner))
		error_set(&cursor->loss, ENODATA, "%s is cut short", cursor->name);
	return cursor->follow ? find_more(cursor) : open_next_file(cursor);
}

enum ahead cursor_peek(struct cursor *cursor, int64_t *wall_ns)
{
	while (!cursor->has_preview && !cursor->is_over) {
		struct record record;
		const enum scan scan =
			cursor->fd < 0 ? SCAN_END : scanner_next(&cursor->scanner, &record);
		enum preview preview = PREVIEW_OTHER;

		if (scan == SCAN_STARVED)
			return AHEAD_WAIT;
		if (scan == SCAN_RECORD)
			preview = decoder_preview(&cursor->decoder, record.body, record.size,
						  record.block_wall_ns, &cursor->next_wall_ns);
		cursor->has_preview = preview == PREVIEW_SAMPLE;
		if (preview == PREVIEW_BAD)
			scanner_skip_block(&cursor->scanner);
		if (preview == PREVIEW_BAD || (scan != SCAN_RECORD && scan != SCAN_END))
			set_loss(cursor, scan);
		if ((scan != SCAN_END && scan != SCAN_ERROR) || leave_file(cursor))
			continue;
		report_loss(cursor, 0);
		if (cursor->follow && (cursor->folder >= 0 || cursor->scanner.is_file))
			return AHEAD_WAIT;
		cursor->is_over = true;
	}
	*wall_ns = cursor->next_wall_ns;
	return cursor->is_over ? AHEAD_END : AHEAD_SAMPLE;
}

/* Whether a block's head tells of something before it that was not there to be read. */
static bool misses_something(const struct cursor *cursor, bool same_boot)
{
	const struct head *head = &cursor->decoder.head;

	if (same_boot && head->previous_ns > cursor->last_time_ns)
		return true;
	return head->file.size_before && cursor->serial_before && !cursor->scanner.block_offset &&
	       (cursor->serial_before + 1 < cursor->serial ||
		cursor->size_before < head->file.size_before);
}

/* Whether a block is from the same host as those before it, and later. A host may be renamed. */
static bool block_belongs(struct cursor *cursor)
{
	const struct head *head = &cursor->decoder.head;
	const struct origin *last = &cursor->last_origin;
	const bool same_boot = strcmp(last->boot, head->origin.boot) == 0;
	struct stat_error err;

	if (cursor->last_time_ns && !same_boot && strcmp(last->host, head->origin.host) != 0) {
		error_set(&err, EINVAL, "%s has samples of %s as well as of %s, which are left out",
			  cursor->path, last->host, head->origin.host);
		error_hint(&err, "they begin in %s; read each host's files by themselves",
			   cursor->name);
		if (!cursor->told_of_other_host)
			*new_problem(cursor) = err;
		cursor->told_of_other_host = true;
		return false;
	}
	cursor->must_be_whole = head->file.is_whole;
	if (cursor->last_wall_ns && !cursor->jumped && !cursor->loss.cause &&
	    misses_something(cursor, same_boot))
		error_set(&cursor->loss, ENODATA,
			  "what was recorded before byte %" PRId64 " of %s is cut short or missing",
			  cursor->scanner.block_offset, cursor->name);
	return true;
}

static bool is_repeat(struct cursor *cursor)
{
	const struct decoder *decoder = &cursor->decoder;

	if (!cursor->last_wall_ns || decoder->time_ns > cursor->last_time_ns ||
	    decoder->wall_ns > cursor->last_wall_ns ||
	    strcmp(cursor->last_origin.boot, decoder->head.origin.boot) != 0)
		return false;
	if (!cursor->told_of_overlap)
		error_set(
			new_problem(cursor), EINVAL,
			"%s overlaps the recording before it, so its samples up to %s are left out",
			cursor->name, time_phrase(cursor->last_wall_ns).text);
	cursor->told_of_overlap = true;
	return true;
}

bool cursor_advance(struct cursor *cursor)
{
	const struct decoder *decoder = &cursor->decoder;
	const bool is_sound = decoder_advance(&cursor->decoder);

	cursor->has_preview = false;
	if (!is_sound)
		set_loss(cursor, SCAN_DAMAGE);
	if (!is_sound || (decoder->is_first && !block_belongs(cursor))) {
		scanner_skip_block(&cursor->scanner);
		return false;
	}
	if (is_repeat(cursor))
		return false;
	cursor->lost_before = cursor->loss.cause || (decoder->is_first && decoder->head.after_gap);
	report_loss(cursor, decoder->wall_ns);
	if (decoder->is_first || cursor->told_of_overlap)
		cursor->last_origin = decoder->head.origin;
	cursor->last_time_ns = decoder->time_ns;
	cursor->last_wall_ns = decoder->wall_ns;
	cursor->first_ns = cursor->first_ns ? cursor->first_ns : decoder->wall_ns;
	cursor->jumped = false;
	return true;
}
