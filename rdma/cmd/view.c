// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/view.h"

#include "base/stop.h"
#include "cli/grammar.h"
#include "cmd/state.h"
#include "kernel/sysfs.h"
#include "recording/replay.h"
#include "source/live.h"

/* Only companions link these, and companion_of() sends each request that needs them there. */
#pragma weak replay_open
#pragma weak state_open

struct source *view_open_recording(const struct request *request, struct demand demand)
{
	const struct replay_options options = {
		.path = request->read ? request->read : RECORDINGS_FOLDER,
		.from_ns = request->from_ns,
		.to_ns = request->to_ns,
		.selector = &request->links,
		.globs = &request->counters,
		.follow = request->listen,
	};

	return replay_open(&options, demand);
}

struct source *view_open(struct cli *cli, const struct request *request, struct demand demand,
			 int64_t max_age_ns)
{
	const struct live_options options = {
		.selector = &request->links,
		.globs = &request->counters,
		.filter = &request->filter,
		.budget = request->budget,
		.max_age_ns = max_age_ns,
	};

	if (request_replays(request))
		return view_open_recording(request, demand);
	/* check says so in its verdict. Asking must not load ib_core. */
	if (strcmp(request->command->name, "check") != 0 && sysfs_core_instance())
		cli_note_partial(cli, request);
	/* The socket of a batch's earlier lines would keep ib_core loaded while the view runs. */
	host_close(&cli->host);
	if (!request->state)
		return live_open(&options, demand);
	return state_open(request->state, &request->links, live_open(&options, demand));
}

int view_run(struct cli *cli, const struct request *request, int64_t max_age_ns,
	     int (*view)(struct cli *cli, const struct request *request, struct source *source))
{
	struct source *source = view_open(cli, request, (struct demand){ 0 }, max_age_ns);
	const int status = view(cli, request, source);

	cli_fail_all(cli, &source->problems);
	source->close(source);
	return status;
}

bool view_take(struct source *source, struct tick *tick)
{
	enum source_event event;

	do
		event = source_next(source, -1, tick);
	while (event == SOURCE_WAITING && !stop_requested());
	return event == SOURCE_TICK;
}

bool view_next(struct source *source, struct sample *sample)
{
	struct tick tick = { 0 };

	if (!view_take(source, &tick))
		return false;
	sample_apply(sample, &tick);
	return true;
}

error_list view_selection_errors(const struct sample *sample)
{
	error_list errors = { 0 };

	if (sample->list_error.cause)
		vec_push(&errors, sample->list_error);
	vec_for_each(error, &sample->unmatched)
		vec_push(&errors, *error);
	return errors;
}
