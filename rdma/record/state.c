// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The file of "check state FILE": the last run's last tick, after the few earlier ones that still
 * matter. Each is a signature, and then a recording of that one tick.
 *
 * Runs need no lock. Each reads a whole file, and replaces it by a rename only after it has seen
 * all that happened since that file's last tick. Two at once may report a fault twice, but miss
 * none.
 */
#include "cmd/state.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proc/procs.h"
#include "recording/replay.h"
#include "state_ticks.h"

/* It tells the file from a recording that someone wants to keep. zstd skips it as a frame. */
static const char signature[] = "\x53\x2a\x4d\x18\x14\0\0\0rdmastat check state";
#define SIGNATURE_BYTES (sizeof(signature) - 1)

struct state {
	struct source source;
	struct source *live;
	const char *path;
	const struct link_selector *selector;
	bool has_begun, may_replace;
	VEC(struct tick) stored;
	size_t given; /* of those */
	struct state_ticks next;
	char draft[PATH_MAX + sizeof(".XXXXXX")]; /* its path, once it has been written */
};

static int cannot(const char *verb, const char *path, struct stat_error *err)
{
	return error_system(err, errno, "cannot %s the state file %.200s", verb, path);
}

static bool write_whole(int file, const uint8_t *bytes, size_t size)
{
	ssize_t length = 0;

	for (size_t done = 0; done < size && length >= 0; done += (size_t)length)
		length = TEMP_FAILURE_RETRY(write(file, bytes + done, size - done));
	return length >= 0;
}

/* Fails with STATE_STARTS_AFRESH if the file is empty. */
static int read_whole(const char *path, int file, byte_list *bytes, struct stat_error *err)
{
	uint8_t piece[4096];
	struct stat status;
	ssize_t length;

	if (fstat(file, &status))
		return cannot("read", path, err);
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
		error_set(err, EPERM,
			  "%.200s is not a regular file of this user, so it is left alone", path);
		return error_hint(err, "name a file that does not exist yet");
	}
	while ((length = read(file, piece, sizeof(piece))) > 0) {
		if (!bytes->count && ((size_t)length < SIGNATURE_BYTES ||
				      memcmp(piece, signature, SIGNATURE_BYTES) != 0)) {
			error_set(err, EEXIST,
				  "%.200s is not a state file of check, so it is left alone", path);
			return error_hint(err, "name a file that does not exist yet");
		}
		bytes_add(bytes, piece, (size_t)length);
	}
	if (length)
		return cannot("read", path, err);
	return bytes->count ? 0 : -STATE_STARTS_AFRESH;
}

static int decode_tick(struct state *state, int copy, struct stat_error *err)
{
	struct tick tick = { 0 };
	struct source *replay;
	struct source_wait wait;
	char path[32];
	bool is_whole;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	replay = replay_open(&(struct replay_options){ path, .selector = state->selector },
			     state->source.demand);
	is_whole = replay->step(replay, &tick, &wait) == SOURCE_TICK && !replay->problems.count;
	replay->close(replay);
	vec_push(&state->stored, tick);
	if (is_whole)
		return 0;
	error_set(err, EBADMSG,
		  "the state file %.200s is damaged, so the time since the last run is unknown",
		  state->path);
	return error_hint(err, "this run replaces it");
}

/* Each is replayed alone, since a replay moves the times of a later boot after those before. */
static int decode(struct state *state, const byte_list *bytes, struct stat_error *err)
{
	const uint8_t *end = bytes->at + bytes->count;
	int ret = 0;

	for (const uint8_t *next = bytes->at; next && !ret;) {
		const uint8_t *start = next + SIGNATURE_BYTES;
		const int copy = memfd_create("state", MFD_CLOEXEC);

		if (copy < 0)
			return cannot("read", state->path, err);
		next = memmem(start, (size_t)(end - start), signature, SIGNATURE_BYTES);
		ret = write_whole(copy, start, (size_t)((next ? next : end) - start))
			      ? decode_tick(state, copy, err)
			      : cannot("read", state->path, err);
		close(copy);
	}
	return ret;
}

static void drop_narrow_traffic(struct values *values)
{
	for (size_t i = 0; i < values_count(values); i++) {
		const struct counter_info *info = schema_info(values->schema)[i];

		if (info->class == CLASS_TRAFFIC && info->bits != 64)
			values_skip(values, i);
	}
}

/*
 * A 32-bit count of traffic can come round any number of times between two runs. Its fall would
 * pass for a reset or a missing QP counter, and cast doubt on the errors beside it.
 */
static void drop_what_wraps(struct tick *tick)
{
	vec_for_each(reading, &tick->readings) {
		vec_for_each(link, &reading->links) {
			for (enum part_id id = 0; id < PART_COUNT; id++) {
				drop_narrow_traffic(&link->part[id].values);
				vec_for_each(counter, &link->part[id].counters)
					drop_narrow_traffic(&counter->values);
			}
		}
	}
}

/* A run without "netns" does not see what the last one read elsewhere, which is no removal. */
static void drop_other_namespaces(struct tick *tick)
{
	vec_drop(reading, &tick->readings, netns_is_foreign(&reading->links.at[0].link.netns),
		 reading_free(reading));
}

static int check_origin(const char *path, const struct origin *then, struct stat_error *err)
{
	struct origin now = { 0 };
	bool same_boot;

	origin_read(&now);
	same_boot = strcmp(then->boot, now.boot) == 0;
	if (same_boot ? then->netns == now.netns : strcmp(then->host, now.host) == 0)
		return 0;
	error_set(err, EEXIST, "the state file %.200s is that of %s%s, so it is left alone", path,
		  same_boot ? "another network namespace" : "the host ",
		  same_boot ? "" : then->host);
	return error_hint(err, "give each its own file, or remove this one");
}

static int load(struct state *state, struct stat_error *err)
{
	const int file =
		open(state->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	byte_list bytes = { 0 };
	int ret;

	if (file < 0 && errno == ENOENT)
		ret = -STATE_STARTS_AFRESH;
	else if (file < 0 && errno == ELOOP)
		ret = error_set(err, ELOOP, "%.200s is a symbolic link, so it is left alone",
				state->path);
	else if (file < 0)
		ret = cannot("read", state->path, err);
	else
		ret = read_whole(state->path, file, &bytes, err);
	if (!ret)
		ret = decode(state, &bytes, err);
	if (!ret)
		ret = check_origin(state->path, &vec_last(&state->stored)->origin, err);
	if (ret == -STATE_STARTS_AFRESH)
		error_set(err, STATE_STARTS_AFRESH,
			  "%.200s holds no earlier run, so only this look is judged", state->path);
	if (file >= 0)
		close(file);
	vec_free(&bytes);
	return ret;
}

static void discard_draft(struct state *state)
{
	if (state->draft[0])
		unlink(state->draft);
	state->draft[0] = '\0';
}

static int write_draft(struct state *state, struct stat_error *err)
{
	bool is_whole = true;
	int file;

	if (state->next.error.cause) {
		*err = state->next.error;
		return error_prefix(err, "cannot write the state file");
	}
	snprintf(state->draft, sizeof(state->draft), "%s.XXXXXX", state->path);
	file = mkostemp(state->draft, O_CLOEXEC);
	if (file < 0) {
		state->draft[0] = '\0';
		return cannot("write", state->path, err);
	}
	vec_for_each(kept, &state->next.kept)
		is_whole = is_whole &&
			   write_whole(file, (const uint8_t *)signature, SIGNATURE_BYTES) &&
			   write_whole(file, kept->bytes.at, kept->bytes.count);
	is_whole = is_whole && !fsync(file);
	if (!close(file) && is_whole)
		return 0;
	cannot("write", state->path, err);
	discard_draft(state);
	return -err->cause;
}

int state_commit(struct source *source, struct stat_error *err)
{
	struct state *state = (struct state *)source;

	if (state->draft[0] && rename(state->draft, state->path))
		return cannot("write", state->path, err);
	state->draft[0] = '\0';
	return 0;
}

static void begin(struct state *state)
{
	struct stat_error err;
	const int ret = load(state, &err);

	state->has_begun = true;
	state->may_replace = !ret || ret == -STATE_STARTS_AFRESH || ret == -EBADMSG;
	if (ret) {
		vec_push(&state->source.problems, err);
		state->given = state->stored.count;
	}
}

static void give_stored(struct state *state, struct tick *tick)
{
	*tick = state->stored.at[state->given];
	state->stored.at[state->given++] = (struct tick){ 0 };
	if (!state->selector->netns.count)
		drop_other_namespaces(tick);
	state_ticks_add(&state->next, tick);
	drop_what_wraps(tick);
}

static enum source_event state_step(struct source *source, struct tick *tick,
				    struct source_wait *wait)
{
	struct state *state = (struct state *)source;
	struct stat_error err;
	enum source_event event;

	if (!state->has_begun)
		begin(state);
	if (state->given < state->stored.count) {
		give_stored(state, tick);
		return SOURCE_TICK;
	}
	state->live->demand = source->demand;
	event = state->live->step(state->live, tick, wait);
	source->demand = state->live->demand;
	if (event == SOURCE_TICK && state->may_replace)
		state_ticks_add(&state->next, tick);
	if (event == SOURCE_END && state->may_replace) {
		state->may_replace = false;
		if (write_draft(state, &err))
			vec_push(&source->problems, err);
	}
	return event;
}

static void state_close(struct source *source)
{
	struct state *state = (struct state *)source;

	state->live->close(state->live);
	discard_draft(state);
	vec_for_each(tick, &state->stored)
		tick_free(tick);
	vec_free(&state->stored);
	state_ticks_free(&state->next);
	vec_free(&source->problems);
	free(state);
}

struct source *state_open(const char *path, const struct link_selector *selector,
			  struct source *live)
{
	const struct state state = {
		{ state_step, state_close, live->demand }, live, path, selector
	};

	return xmemdup(&state, sizeof(state));
}
