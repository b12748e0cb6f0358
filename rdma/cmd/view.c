// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/view.h"

#include "base/stop.h"
#include "source/live.h"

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

	/* The socket of a batch's earlier lines would keep ib_core loaded while the view runs. */
	host_close(&cli->host);
	return live_open(&options, demand);
}

int view_run(struct cli *cli, const struct request *request, int64_t max_age_ns,
	     int (*view)(struct cli *cli, const struct request *request, struct source *source))
{
	struct source *source = view_open(cli, request, (struct demand){ 0 }, max_age_ns);
	const int status = view(cli, request, source);

	source->close(source);
	return status;
}

bool view_next(struct source *source, struct sample *sample)
{
	struct tick tick = { 0 };
	enum source_event event;

	do
		event = source_next(source, -1, &tick);
	while (event == SOURCE_WAITING && !stop_requested());
	if (event == SOURCE_TICK)
		sample_apply(sample, &tick);
	return event == SOURCE_TICK;
}

void view_finish(struct source *source, struct sample *sample)
{
	struct tick tick = { 0 };

	if (source_last(source, &tick))
		sample_apply(sample, &tick);
	sample_since_start(sample);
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
