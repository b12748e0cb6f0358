// SPDX-License-Identifier: GPL-2.0-or-later
#include "record.h"

#include <inttypes.h>
#include <signal.h>

#include "base/stop.h"
#include "cli/grammar.h"
#include "cmd/view.h"
#include "proc/hidepid.h"
#include "recording/recorder.h"

#define INTERVAL_NS (5 * NS_PER_S)
#define ALL_PARTS (PART_BIT(PART_COUNT) - 1)

static int check_request(const struct request *request, struct stat_error *err)
{
	static const enum keyword_id live_only[] = { KW_INTERVAL, KW_DURATION, KW_COUNT, KW_BUDGET,
						     KW_DIRECTORY };

	if (!request->output && !request->directory) {
		error_set(err, EINVAL, "\"record\" needs a place to write to");
		return error_hint(err, "add \"output FILE\" or \"directory DIR\"");
	}
	if (forbid_pair(request, KW_OUTPUT, KW_DIRECTORY, err) ||
	    forbid_pair(request, KW_OUTPUT, KW_KEEP, err) ||
	    forbid_pair(request, KW_OUTPUT, KW_MAX_SIZE, err) ||
	    forbid_pair(request, KW_DURATION, KW_COUNT, err))
		return -EINVAL;
	for (size_t i = 0; i < ARRAY_SIZE(live_only); i++)
		if (forbid_pair(request, KW_READ, live_only[i], err) ||
		    forbid_pair(request, KW_FROM, live_only[i], err) ||
		    forbid_pair(request, KW_TO, live_only[i], err))
			return error_hint(err, "a piece of a recording keeps all of its samples, "
					       "and goes to \"output FILE\"");
	if (request_has(request, KW_MAX_SIZE) && request->max_size < MAX_SIZE_MIN)
		return error_set(err, EINVAL, "\"max-size\" must be at least %" PRIu64 "K",
				 MAX_SIZE_MIN >> 10);
	return 0;
}

/*
 * Reports what the first tick lacks, and returns whether to go on. A folder's recorder may start
 * before the driver does, and a link may appear later in a recording.
 */
static bool start(struct cli *cli, const struct request *request, const struct tick *tick)
{
	error_list errors = { 0 };
	bool has_nothing;

	if (tick->is_recorded)
		return true;
	vec_copy(&errors, &tick->unmatched);
	if (tick->list_error.cause)
		vec_push(&errors, tick->list_error);
	has_nothing = errors.count && !tick->readings.count;
	if (!errors.count && !tick->readings.count)
		cli_note(cli, "note: this host has no RDMA links yet");
	if (!request->directory) {
		cli_fail_all(cli, &errors);
		return !has_nothing;
	}
	vec_for_each(error, &errors)
		cli_note(cli, "note: %s", error->what);
	vec_free(&errors);
	return true;
}

/* Says once that samples are being lost, and again when that ends. Returns whether to go on. */
static bool store(struct cli *cli, struct recorder *recorder, const struct tick *tick, size_t *lost)
{
	struct stat_error err;
	const int ret = recorder_add(recorder, tick, &err);

	if (recorder_has_restarted(recorder))
		cli_note(cli, "note: the recording was deleted or moved, so a new file begins");
	if (!ret) {
		if (*lost)
			cli_note(cli, "note: recording again, after %zu lost sample%s", *lost,
				 plural(*lost));
		*lost = 0;
		return true;
	}
	if (tick->is_recorded || !recorder_can_resume(recorder)) {
		/* A request to stop ends a write to a pipe that nobody reads. */
		if (err.cause != EINTR)
			cli_fail(cli, &err);
		++*lost;
		return false;
	}
	if (!err.hint[0])
		error_hint(&err, "what was recorded stays, and recording resumes when it can");
	if (!(*lost)++)
		cli_fail(cli, &err);
	return true;
}

/* Returns whether the last sample was stored. */
static bool copy_ticks(struct cli *cli, const struct request *request, struct source *source,
		       struct recorder *recorder)
{
	struct tick tick = { 0 };
	error_list unmatched = { 0 };
	bool going = true, had_links = false;
	size_t lost = 0;

	/* As for "watch", the count is of intervals, so there is one sample more. */
	for (uint64_t ticks = 0;
	     going && (!request->count || ticks <= request->count) && view_take(source, &tick);
	     ticks++) {
		if (!tick.is_recorded)
			tick.recorded_interval_ns = source->demand.interval_ns;
		else if (!ticks)
			vec_copy(&unmatched, &tick.unmatched);
		had_links |= tick.readings.count > 0;
		going = (ticks || start(cli, request, &tick)) && store(cli, recorder, &tick, &lost);
		tick_free(&tick);
	}
	if (!had_links)
		cli_fail_all(cli, &unmatched);
	vec_free(&unmatched);
	return !lost;
}

static int record(struct cli *cli, const struct request *request, struct source *source)
{
	gid_t group;
	const bool is_private = proc_hides_pids(&group);
	const struct recorder_options options = { request->output,
						  request->directory,
						  request->keep_ns,
						  request->max_size,
						  request_replays(request),
						  is_private,
						  group };
	struct stat_error err;
	struct recorder *recorder = recorder_open(&options, &err);
	bool is_writable;

	if (!recorder)
		return cli_fail(cli, &err);
	source->demand = (struct demand){ .parts = ALL_PARTS,
					  .with_peers = true,
					  .with_netdev_traffic = true,
					  .interval_ns = request->interval_ns ? request->interval_ns
									      : INTERVAL_NS,
					  .duration_ns = request->duration_ns };
	/* A limit on the file's size is then a failed write, as a full disk is. */
	signal(SIGXFSZ, SIG_IGN);
	stop_catch();
	is_writable = copy_ticks(cli, request, source, recorder);
	if (recorder_close(recorder, &err) && is_writable)
		cli_fail(cli, &err);
	stop_release();
	return EXIT_SUCCESS;
}

int cmd_record(struct cli *cli, const struct request *request)
{
	struct stat_error err;

	if (check_request(request, &err))
		return cli_fail(cli, &err);
	return view_run(cli, request, 0, record);
}
