// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The file of "check state FILE": a signature, and then a recording of one tick.
 *
 * Runs need no lock. Each reads a whole file, and replaces it by a rename only after it has seen
 * all that happened since that file's tick. Two at once may report a fault twice, but miss none.
 */
#include "cmd/state.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/procs.h"
#include "recording/replay.h"
#include "recording/writer.h"

/* It tells the file from a recording that someone wants to keep. zstd skips it as a frame. */
static const char signature[] = "\x53\x2a\x4d\x18\x14\0\0\0rdmastat check state";
#define SIGNATURE_BYTES (sizeof(signature) - 1)

struct state {
	struct source source;
	struct source *live;
	const char *path;
	const struct link_selector *selector;
	bool has_begun, may_replace;
	byte_list latest; /* the file's next contents; empty if the last tick did not fit */
	struct stat_error latest_error;
};

/* Copies the recording out of the file. Fails with STATE_STARTS_AFRESH if there is none yet. */
static int copy_recording(const char *path, int file, int copy, struct stat_error *err)
{
	char start[SIGNATURE_BYTES];
	struct stat status;
	ssize_t length;

	if (fstat(file, &status))
		return error_system(err, errno, "cannot read the state file %.200s", path);
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
		error_set(err, EPERM,
			  "%.200s is not a regular file of this user, so it is left alone", path);
		return error_hint(err, "name a file that does not exist yet");
	}
	length = read(file, start, sizeof(start));
	if (!length)
		return -STATE_STARTS_AFRESH;
	if (length > 0 &&
	    (length != sizeof(start) || memcmp(start, signature, sizeof(start)) != 0)) {
		error_set(err, EEXIST, "%.200s is not a state file of check, so it is left alone",
			  path);
		return error_hint(err, "name a file that does not exist yet");
	}
	while (length > 0)
		length = sendfile(copy, file, NULL, INT_MAX);
	return length ? error_system(err, errno, "cannot read the state file %.200s", path) : 0;
}

static int decode(const struct state *state, int copy, struct tick *tick, struct stat_error *err)
{
	struct source *replay;
	struct source_wait wait;
	char path[32];
	bool is_whole;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	replay = replay_open(&(struct replay_options){ path, .selector = state->selector },
			     state->source.demand);
	is_whole = replay->step(replay, tick, &wait) == SOURCE_TICK && !replay->problems.count;
	replay->close(replay);
	if (is_whole)
		return 0;
	error_set(err, EBADMSG,
		  "the state file %.200s is damaged, so the time since the last run is unknown",
		  state->path);
	return error_hint(err, "this run replaces it");
}

static void drop_narrow_traffic(struct values *values)
{
	const size_t count = values_count(values);

	for (size_t i = 0; i < count; i++) {
		const struct counter_info *info = schema_info(values->schema)[i];

		if (info->class != CLASS_TRAFFIC || info->bits == 64)
			continue;
		if (!values->state)
			values->state = xcalloc(count, sizeof(*values->state));
		values->state[i] = VALUE_SKIPPED;
		values->value[i] = 0;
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
	size_t kept = 0;

	vec_for_each(reading, &tick->readings) {
		const char *name = reading->links.at[0].link.netns.name;

		if (!name[0] || strcmp(name, NETNS_HOST) == 0)
			tick->readings.at[kept++] = *reading;
		else
			reading_free(reading);
	}
	tick->readings.count = kept;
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

static int load(const struct state *state, struct tick *tick, struct stat_error *err)
{
	const int file =
		open(state->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	const int copy = file < 0 ? -1 : memfd_create("state", MFD_CLOEXEC);
	int ret;

	if (file < 0 && errno == ENOENT)
		ret = -STATE_STARTS_AFRESH;
	else if (file < 0 && errno == ELOOP)
		ret = error_set(err, ELOOP, "%.200s is a symbolic link, so it is left alone",
				state->path);
	else if (copy < 0)
		ret = error_system(err, errno, "cannot read the state file %.200s", state->path);
	else
		ret = copy_recording(state->path, file, copy, err);
	if (!ret)
		ret = decode(state, copy, tick, err);
	if (!ret)
		ret = check_origin(state->path, &tick->origin, err);
	if (ret == -STATE_STARTS_AFRESH)
		error_set(err, STATE_STARTS_AFRESH,
			  "%.200s holds no earlier run, so only this look is judged", state->path);
	if (file >= 0)
		close(file);
	if (copy >= 0)
		close(copy);
	return ret;
}

/*
 * A tick need not list the QP counters that the driver's values include while those stand still,
 * but the file has no earlier tick to refer to. With `lend`, such parts borrow the link's own list.
 */
static void lend_counters(struct tick *tick, bool lend)
{
	vec_for_each(reading, &tick->readings) {
		vec_for_each(link, &reading->links) {
			struct part *driver = &link->part[PART_DRIVER];

			if (driver->counters_unchanged)
				driver->counters = lend ? link->part[PART_COUNTERS].counters
							: (counter_list){ 0 };
		}
	}
}

static void remember(struct state *state, struct tick *tick)
{
	struct writer *writer = writer_new(true);

	state->latest.count = 0;
	bytes_add(&state->latest, (const uint8_t *)signature, SIGNATURE_BYTES);
	lend_counters(tick, true);
	if (writer_add(writer, tick, &state->latest, &state->latest_error))
		state->latest.count = 0;
	else
		writer_end(writer, &state->latest);
	lend_counters(tick, false);
	writer_free(writer);
}

/* Returns 0 or an errno. */
static int write_whole(int file, const byte_list *bytes)
{
	for (size_t done = 0; done < bytes->count;) {
		const ssize_t length =
			TEMP_FAILURE_RETRY(write(file, bytes->at + done, bytes->count - done));

		if (length < 0)
			return errno;
		done += (size_t)length;
	}
	return fsync(file) ? errno : 0;
}

static int save(const struct state *state, struct stat_error *err)
{
	char draft[PATH_MAX + sizeof(".XXXXXX")];
	int file, cause;

	if (!state->latest.count) {
		*err = state->latest_error;
		return error_prefix(err, "cannot write the state file");
	}
	snprintf(draft, sizeof(draft), "%s.XXXXXX", state->path);
	file = mkostemp(draft, O_CLOEXEC);
	cause = file < 0 ? errno : write_whole(file, &state->latest);
	if (file >= 0 && close(file) && !cause)
		cause = errno;
	if (!cause && rename(draft, state->path))
		cause = errno;
	if (cause && file >= 0)
		unlink(draft);
	return cause ? error_system(err, cause, "cannot write the state file %.200s", state->path)
		     : 0;
}

/* Returns whether there is a tick to give. */
static bool begin(struct state *state, struct tick *tick)
{
	struct stat_error err;
	const int ret = load(state, tick, &err);

	state->has_begun = true;
	state->may_replace = !ret || ret == -STATE_STARTS_AFRESH || ret == -EBADMSG;
	if (ret) {
		vec_push(&state->source.problems, err);
		tick_free(tick);
	}
	if (!state->selector->netns.count)
		drop_other_namespaces(tick);
	drop_what_wraps(tick);
	return !ret;
}

static enum source_event state_step(struct source *source, struct tick *tick,
				    struct source_wait *wait)
{
	struct state *state = (struct state *)source;
	struct stat_error err;
	enum source_event event;

	if (!state->has_begun && begin(state, tick))
		return SOURCE_TICK;
	state->live->demand = source->demand;
	event = state->live->step(state->live, tick, wait);
	source->demand = state->live->demand;
	if (event == SOURCE_TICK && state->may_replace)
		remember(state, tick);
	if (event == SOURCE_END && state->may_replace) {
		state->may_replace = false;
		if (save(state, &err))
			vec_push(&source->problems, err);
	}
	return event;
}

static void state_close(struct source *source)
{
	struct state *state = (struct state *)source;

	state->live->close(state->live);
	vec_free(&state->latest);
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
