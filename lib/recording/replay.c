// SPDX-License-Identifier: GPL-2.0-or-later
/* Which of a recording's samples are given, and at what times. */
#include "recording/replay.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/times.h"
#include "recording/cursor.h"
#include "recording/replay_filter.h"

#define FOLLOW_POLL_NS (250 * NS_PER_MS)
/* A sample follows a gap if it is late by half an interval, and by at least this. */
#define GAP_MIN_NS (500 * NS_PER_MS)

struct replay {
	struct source source;
	struct cursor cursor;
	struct replay_filter filter;
	int64_t from_ns;   /* the cursor's differs from this during a seek */
	bool is_seeking;   /* for the last sample at or before the cursor's `from_ns` */
	bool is_pending;   /* the cursor's sample has been neither given nor passed over */
	bool has_answered; /* a tick has been given, or there is a problem that says why not */
	bool skipped;	   /* since the last tick */
	int64_t before_ns; /* the last sample before the range */

	struct {
		bool exists;
		char boot[sizeof(((struct origin *)0)->boot)];
		int64_t time_ns, wall_ns, interval_ns;
	} last;		  /* tick given */
	int64_t shift_ns; /* from recorded times to those that are given */
};

/* Monotonic time starts afresh with each boot, so the wall clock says how much has passed. */
static void bridge_reboot(struct replay *replay)
{
	const struct decoder *decoder = &replay->cursor.decoder;
	int64_t passed_ns = decoder->wall_ns - replay->last.wall_ns;

	if (passed_ns <= 0)
		passed_ns = decoder->head.interval_ns;
	replay->shift_ns = replay->last.time_ns - decoder->time_ns;
	if (passed_ns < TIME_MAX_NS - replay->last.time_ns)
		replay->shift_ns += passed_ns;
	/* Whole milliseconds keep the times exact when they are recorded again. */
	replay->shift_ns += (NS_PER_MS - replay->shift_ns % NS_PER_MS) % NS_PER_MS;
}

static bool is_overdue(const struct replay *replay, const struct tick *tick)
{
	const int64_t interval_ns = MAX(replay->last.interval_ns, tick->recorded_interval_ns);
	const int64_t late_ns = tick->time_ns - replay->last.time_ns - interval_ns;

	return late_ns > interval_ns / 2 && late_ns > GAP_MIN_NS;
}

static void give(struct replay *replay, struct tick *tick)
{
	struct decoder *decoder = &replay->cursor.decoder;
	const bool restarts = replay->last.exists &&
			      (strcmp(replay->last.boot, decoder->head.origin.boot) != 0 ||
			       decoder->time_ns < replay->last.time_ns - replay->shift_ns ||
			       decoder->time_ns - TIME_MAX_NS > -replay->shift_ns);

	if (restarts)
		bridge_reboot(replay);
	*tick = (struct tick){ .time_ns = decoder->time_ns + replay->shift_ns,
			       .wall_ns = decoder->wall_ns,
			       .is_recorded = true,
			       .recorded_interval_ns = decoder->head.interval_ns };
	tick->after_gap =
		replay->last.exists && (restarts || replay->skipped || replay->cursor.lost_before ||
					is_overdue(replay, tick));
	if (replay->skipped || replay->cursor.lost_before)
		replay_filter_forget(&replay->filter);
	replay_filter_fill(&replay->filter, decoder, replay->source.demand.parts, tick);
	memcpy(replay->last.boot, tick->origin.boot, sizeof(replay->last.boot));
	replay->last.time_ns = tick->time_ns;
	replay->last.wall_ns = tick->wall_ns;
	replay->last.interval_ns = tick->recorded_interval_ns;
	replay->last.exists = replay->has_answered = true;
	replay->is_pending = replay->is_seeking = replay->skipped = false;
	replay->cursor.from_ns = replay->from_ns;
}

static bool is_wanted(const struct replay *replay, enum ahead ahead, int64_t next_ns)
{
	const struct cursor *cursor = &replay->cursor;
	const int64_t wall_ns = cursor->decoder.wall_ns;

	if (wall_ns >= cursor->from_ns)
		return wall_ns <= cursor->to_ns;
	if (ahead == AHEAD_SAMPLE && next_ns <= cursor->from_ns)
		return false;
	if (replay->is_seeking && wall_ns >= replay->from_ns)
		return true;
	/* The last sample before the range leads into it, unless a clock was set in between. */
	return ahead == AHEAD_SAMPLE && next_ns <= cursor->to_ns && !replay->last.exists;
}

static void pass_over(struct replay *replay)
{
	struct cursor *cursor = &replay->cursor;
	const int64_t wall_ns = cursor->decoder.wall_ns;

	replay->skipped = true;
	if (wall_ns <= cursor->to_ns)
		replay->before_ns = wall_ns;
	else if (!cursor->after_ns || wall_ns < cursor->after_ns)
		cursor->after_ns = wall_ns;
}

static void explain_nothing(struct replay *replay)
{
	const struct cursor *cursor = &replay->cursor;
	const bool has_from = replay->from_ns, has_to = cursor->to_ns < TIME_MAX_NS;
	struct stat_error err;

	replay->has_answered = true;
	if (!replay->before_ns && !cursor->after_ns) {
		error_set(&err, ENODATA, "%s holds no samples", cursor->path);
		if (!replay->source.problems.count)
			vec_push(&replay->source.problems, err);
		return;
	}
	error_set(&err, ENODATA, "%s has no samples%s%s%s%s", cursor->path,
		  has_from ? " from " : "", has_from ? time_phrase(replay->from_ns).text : "",
		  has_to ? " up to " : "", has_to ? time_phrase(cursor->to_ns).text : "");
	if (!replay->before_ns)
		error_hint(&err, "it begins at %s", time_phrase(cursor->after_ns).text);
	else if (!cursor->after_ns)
		error_hint(&err, "it runs from %s to %s", time_phrase(cursor->first_ns).text,
			   time_phrase(replay->before_ns).text);
	else
		error_hint(&err, "the nearest are at %s and %s",
			   time_phrase(replay->before_ns).text, time_phrase(cursor->after_ns).text);
	vec_push(&replay->source.problems, err);
}

static enum source_event replay_step(struct source *source, struct tick *tick,
				     struct source_wait *wait)
{
	struct replay *replay = (struct replay *)source;
	struct cursor *cursor = &replay->cursor;
	enum ahead ahead;

	for (;;) {
		int64_t next_ns = 0;

		ahead = cursor_peek(cursor, &next_ns);
		if (replay->is_pending && is_wanted(replay, ahead, next_ns)) {
			give(replay, tick);
			return SOURCE_TICK;
		}
		if (replay->is_pending)
			pass_over(replay);
		/* A pipe may never end, so it is not searched for a clock that was set back. */
		if (replay->is_pending && !cursor->scanner.is_file && cursor->after_ns)
			ahead = AHEAD_END;
		if (ahead != AHEAD_SAMPLE)
			break;
		replay->is_pending = cursor_advance(cursor);
	}
	if (ahead == AHEAD_END || source->demand.last) {
		if (!replay->has_answered)
			explain_nothing(replay);
		return SOURCE_END;
	}
	if (cursor->fd >= 0 && !cursor->scanner.is_file)
		*wait = (struct source_wait){ cursor->fd, INT64_MAX };
	else
		*wait = (struct source_wait){ -1, monotonic_ns() + FOLLOW_POLL_NS };
	return SOURCE_WAITING;
}

static void replay_seek(struct source *source, int64_t wall_ns)
{
	struct replay *replay = (struct replay *)source;
	struct cursor *cursor = &replay->cursor;
	struct stat_error err;

	cursor->from_ns = MAX(MIN(wall_ns, cursor->to_ns), replay->from_ns);
	if (cursor_rewind(cursor)) {
		replay->is_seeking = true;
		replay->is_pending = replay->last.exists = false;
		replay->shift_ns = 0;
		replay_filter_free(&replay->filter);
		return;
	}
	cursor->from_ns = replay->from_ns;
	if (cursor->fd >= 0) {
		error_set(&err, ESPIPE, "cannot move through a recording that comes from a pipe");
		error_hint(&err, "save it to a file first");
		vec_push(&source->problems, err);
	}
}

static void replay_close(struct source *source)
{
	struct replay *replay = (struct replay *)source;

	cursor_close(&replay->cursor);
	replay_filter_free(&replay->filter);
	vec_free(&source->problems);
	free(replay);
}

struct source *replay_open(const struct replay_options *options, struct demand demand)
{
	static const struct link_selector everything;
	struct replay *replay = xcalloc(1, sizeof(*replay));
	const bool has_end = options->to_ns && options->to_ns < TIME_MAX_NS && !options->follow;

	replay->source = (struct source){ replay_step, replay_close, demand, .seek = replay_seek };
	replay->filter =
		(struct replay_filter){ options->selector ? options->selector : &everything,
					options->globs };
	replay->from_ns = options->follow || options->from_ns < 0 ? 0 : options->from_ns;
	replay->is_seeking = options->follow;
	replay->cursor =
		(struct cursor){ .path = options->path,
				 .problems = &replay->source.problems,
				 .from_ns = options->follow ? TIME_MAX_NS : replay->from_ns,
				 .to_ns = has_end ? options->to_ns : TIME_MAX_NS,
				 .follow = options->follow };
	cursor_open(&replay->cursor);
	return &replay->source;
}
