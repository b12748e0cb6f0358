// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/history.h"

#include "health/siblings.h"

/* One slow reply is no fault, since the next reading holds all that was counted meanwhile. */
#define SILENCE_NS NS_PER_S

/* What a tick is to the look. */
struct step {
	const struct sample *sample;
	bool is_baseline; /* an earlier check has judged it */
	bool is_first;	  /* of those that this check judges */
	bool in_stretches;
};

static void keep_first(struct stat_error **kept, const struct stat_error *err)
{
	if (!*kept)
		*kept = xmemdup(err, sizeof(*err));
}

static void take_coverage(struct coverage *coverage, const struct part_status *status,
			  const struct history *history, int64_t wall_ns)
{
	const bool is_oversized = status->error && status->error->cause == EMSGSIZE &&
				  status->read_ns;
	const bool is_late = status->state == PART_LATE;

	if (!is_late || !coverage->late_ns)
		coverage->late_ns = is_late ? wall_ns : 0;
	if (is_oversized) {
		keep_first(&coverage->oversized, status->error);
	} else if (status->error && (!is_late || wall_ns - coverage->late_ns >= SILENCE_NS)) {
		keep_first(&coverage->error, status->error);
		occurrence_add(&coverage->errors, is_late ? coverage->late_ns : wall_ns, wall_ns);
	}
	if (is_late || status->state == PART_DEFERRED) {
		coverage->unread_ns = coverage->unread_ns ? coverage->unread_ns : wall_ns;
		return;
	}
	if (status->state == PART_READ && !coverage->readings++ && coverage->unread_ns)
		coverage->starts_late = wall_ns - coverage->unread_ns > history->leeway_ns;
	coverage->unread_ns = 0;
}

static const struct bond_member *member_named(const struct link_rate *rate, const char *name)
{
	for (size_t i = 0; i < rate->member_count; i++)
		if (strcmp(rate->members[i].name, name) == 0)
			return &rate->members[i];
	return NULL;
}

/* A member that is down, or that the bond had at the last reading and has no more. */
static const struct bond_member *lost_member(const struct link_rate *was,
					     const struct link_rate *now)
{
	for (size_t i = 0; i < now->member_count; i++)
		if (!now->members[i].is_up)
			return &now->members[i];
	for (size_t i = 0; now->bits_per_second && i < was->member_count; i++)
		if (!member_named(now, was->members[i].name))
			return &was->members[i];
	return NULL;
}

static void take_hardware(struct link_history *past, const struct step *step)
{
	const struct sampled_link *link = past->now;
	const struct bond_member *lost = lost_member(&past->rate, &link->rate);

	if (lost && link_is_active(link) && link->status[PART_SPEED].state == PART_READ &&
	    !step->is_baseline) {
		if (!past->member_losses.count)
			past->lost_member = *lost;
		occurrence_add(&past->member_losses, step->sample->wall_ns, step->sample->wall_ns);
	}
	past->rate = link->rate;
	vec_for_each(hop, &link->hops)
		if (!past->slow_hop.speed && !step->is_baseline && hop->speed && hop->width &&
		    (hop->speed < hop->max_speed || hop->width < hop->max_width))
			past->slow_hop = *hop;
}

static void take_link(struct history *history, struct link_history *past, const struct step *step)
{
	const struct sampled_link *link = past->now;
	const struct meter *const meters[PART_COUNT] = {
		[PART_PORT] = &link->port,     [PART_DRIVER] = &link->driver,
		[PART_NETDEV] = &link->netdev, [PART_DEVICE] = &link->device,
		[PART_PCIE] = &link->pcie,
	};

	past->link = link->link;
	if (link->status[PART_IDENTITY].state == PART_READ)
		past->identity = link->identity;
	link_changes_take(&past->changes, step->sample, link);
	if (step->is_first)
		past->began_down = link->has_state && !link_is_active(link);
	if (link_is_active(link) && !past->was_active && past->began_down)
		past->came_up_ns = step->sample->wall_ns;
	past->was_active |= link_is_active(link);
	take_hardware(past, step);
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		if (!step->is_baseline)
			take_coverage(&past->coverage[id], &link->status[id], history,
				      step->sample->wall_ns);
		if (meters[id])
			growth_take(&past->growth[id],
				    &(struct growth_tick){ history->thresholds, step->sample, link,
							   meters[id], &link->status[id],
							   step->in_stretches });
	}
}

static void settle(const struct history *history, struct link_history *past)
{
	int64_t least_ns = history->was_recorded ? STRETCH_NS : 0;

	/* A recording that is shorter than a stretch is judged as it would have been live. */
	if (!history->resumes && history->watched_ns < least_ns)
		least_ns = history->watched_ns;
	for (enum part_id id = 0; id < PART_COUNT; id++)
		growth_settle(&past->growth[id], history->thresholds, least_ns);
}

/* Links are usually in the same order from tick to tick, so the search starts at `hint`. */
static struct link_history *find_serial(const struct history *history, uint64_t serial, size_t hint)
{
	for (size_t i = 0; i < history->links.count; i++) {
		struct link_history *past = history->links.at[(hint + i) % history->links.count];

		if (past->serial == serial)
			return past;
	}
	return NULL;
}

static void leave(const struct history *history, struct link_history *past,
		  const struct sampled_link *link, const struct sample *sample)
{
	if (link->presence == LINK_RENAMED_AWAY)
		occurrence_add(&past->renames, history->to_ns, sample->wall_ns);
	else if (!sample->rebooted)
		occurrence_add(&past->removals, history->to_ns, sample->wall_ns);
	settle(history, past);
	past->now = NULL;
	past->serial = 0;
	past->rate = (struct link_rate){ 0 };
	/* A link that is still coming up after its driver was loaded has not flapped. */
	past->changes.state = 0;
	past->changes.down_ns = 0;
	past->began_down = false;
}

static struct link_history *arrive(struct history *history, const struct sampled_link *link,
				   const struct step *step)
{
	struct link_history *past;

	vec_for_each(each, &history->links)
		if (!(*each)->serial && (*each)->link.port == link->link.port &&
		    strcmp((*each)->link.name, link->link.name) == 0)
			return *each;
	past = xcalloc(1, sizeof(*past));
	if (!step->is_baseline && !step->is_first)
		past->appeared_ns = step->sample->wall_ns;
	vec_push(&history->links, past);
	return past;
}

static void take_links(struct history *history, const struct step *step)
{
	const struct sample *sample = step->sample;

	/* Those that left come first, since one that arrives may continue the history of one. */
	for (size_t i = 0; i < sample->links.count; i++) {
		const struct sampled_link *link = sample->links.at[i];
		struct link_history *past =
			link->presence != LINK_PRESENT ? find_serial(history, link->serial, i) : NULL;

		if (past)
			leave(history, past, link, sample);
	}
	for (size_t i = 0; i < sample->links.count; i++) {
		const struct sampled_link *link = sample->links.at[i];
		struct link_history *past;

		if (link->presence != LINK_PRESENT)
			continue;
		past = find_serial(history, link->serial, i);
		past = past ? past : arrive(history, link, step);
		past->serial = link->serial;
		past->now = link;
		take_link(history, past, step);
	}
}

void history_take(struct history *history, const struct sample *sample)
{
	const bool is_baseline = history->resumes && sample->is_recorded;
	const struct step step = {
		.sample = sample,
		.is_baseline = is_baseline,
		.is_first = !is_baseline &&
			    (!history->ticks || (history->resumes && history->was_recorded)),
		.in_stretches = sample->is_recorded || history->was_recorded,
	};

	if (!history->ticks || (history->resumes && sample->rebooted))
		history->from_ns = sample->wall_ns;
	if (sample->rebooted)
		occurrence_add(&history->reboots, history->to_ns, sample->wall_ns);
	else if (sample->after_gap)
		occurrence_add(&history->gaps, history->to_ns, sample->wall_ns);
	else
		history->watched_ns += sample->interval_ns;
	/* A recorder may put a part off for a tick, and may hold its newest samples back. */
	history->leeway_ns = sample->is_recorded ? 2 * sample->recorded_interval_ns + STRETCH_NS : 0;
	if (step.is_first)
		vec_copy(&history->unmatched, &sample->unmatched);
	if (!is_baseline && !history->list_error.cause)
		history->list_error = sample->list_error;
	take_links(history, &step);
	history->has_past |= sample->is_recorded;
	history->was_recorded = sample->is_recorded;
	history->to_ns = sample->wall_ns;
	history->ticks++;
}

void history_end(struct history *history)
{
	vec_for_each(past, &history->links)
		settle(history, *past);
}

void history_free(struct history *history)
{
	vec_for_each(past, &history->links) {
		for (enum part_id id = 0; id < PART_COUNT; id++) {
			free((*past)->coverage[id].error);
			free((*past)->coverage[id].oversized);
			growth_free(&(*past)->growth[id]);
		}
		free(*past);
	}
	vec_free(&history->links);
	vec_free(&history->unmatched);
}
