// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/judging.h"

#include "cmd/view.h"

static bool picks_namespaces(const struct request *request)
{
	return request->links.netns.count &&
	       !vec_any(name, &request->links.netns, strcmp(*name, NETNS_ALL) == 0);
}

struct engine engine_for(const struct request *request)
{
	struct engine engine = { {
		.thresholds = request->thresholds.count ? &request->thresholds : NULL,
		.links_named = request->links.include.count,
		.picks_namespaces = picks_namespaces(request),
		.expected_links = request->expected_links,
		.expected_speed = request->expected_speed,
		.from_ns = request->from_ns,
		.resumes = request->state,
		.by = request->by,
	} };

	vec_for_each(pattern, &request->links.include)
		if (pattern->port)
			vec_push(&engine.settings.named_ports,
				 (struct named_port){ pattern->device, pattern->port });
	return engine;
}

bool next_in_range(struct source *source, struct sample *sample, const struct request *request)
{
	while (view_next(source, sample)) {
		const struct sample settings = { .filter = sample->filter,
						 .keep_ended_ns = sample->keep_ended_ns,
						 .keep_gone = sample->keep_gone,
						 .groupings = sample->groupings };

		if (sample->ticks > 1 || !sample->is_recorded ||
		    request->from_ns - sample->wall_ns <= sample_leeway_ns(sample))
			return true;
		sample_free(sample);
		*sample = settings;
	}
	return false;
}

static bool was_seen(const struct engine *engine, const struct sample *sample, const char *glob)
{
	vec_for_each(link, &engine->links)
		if (vec_any(counter, &(*link)->counters, glob_match(glob, counter->name)))
			return true;
	vec_for_each(link, &sample->links)
		for (const struct counter_set *set = (*link)->sets;
		     set < (*link)->sets + PART_COUNT; set++)
			for (size_t i = 0; i < set_size(set); i++)
				if (glob_match(glob, set->schema->name[i].text))
					return true;
	return false;
}

/* A fleet shares one command line, so a name that only another vendor has is no mistake. */
static bool is_in_catalogue(const char *glob)
{
	struct counter_info borrowed;

	for (size_t i = 0; i < catalogue_size; i++)
		if (glob_match(glob, catalogue[i].name))
			return true;
	return catalogue_borrow(glob, &borrowed);
}

error_list unknown_thresholds(const struct engine *engine, const struct sample *sample)
{
	const threshold_list *thresholds = engine->settings.thresholds;
	error_list errors = { 0 };

	for (size_t i = 0; thresholds && i < thresholds->count; i++) {
		const char *what = thresholds->at[i].what;
		struct stat_error err;

		if (threshold_is_group(&thresholds->at[i]) || is_in_catalogue(what) ||
		    was_seen(engine, sample, what))
			continue;
		error_set(&err, EINVAL, "the threshold \"%.80s\" names no group and no counter",
			  what);
		error_hint(&err, "the groups are error, retry, congestion, pause, pause-time and "
				 "pause-storm");
		vec_push(&errors, err);
	}
	return errors;
}
