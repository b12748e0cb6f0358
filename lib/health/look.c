// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/look.h"

#include <sys/param.h>

#include "health/siblings.h"

/*
 * A slow reply hides no growth, since the next reading holds all that was counted meanwhile. But
 * while the state is unread for this long, a link may go down and come back unseen.
 */
#define SILENCE_NS NS_PER_S
/* A host that shuts down takes its links down in about this time before its last sample. */
#define SHUTDOWN_NS (30 * NS_PER_S)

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

static void take_coverage(struct link_history *past, enum part_id id, const struct look *look,
			  int64_t wall_ns)
{
	struct coverage *coverage = &past->coverage[id];
	const struct part_status *status = &past->now->status[id];
	const bool is_oversized =
		status->error && status->error->cause == EMSGSIZE && status->read_ns;
	const bool is_late = status->state == PART_LATE;

	if (!is_late || !coverage->late_ns)
		coverage->late_ns = is_late ? wall_ns : 0;
	if (is_oversized) {
		keep_first(&coverage->oversized, status->error);
	} else if (is_late && id != PART_STATE) {
		if (wall_ns - coverage->late_ns >= SILENCE_NS)
			occurrence_add(&coverage->silences, coverage->late_ns, wall_ns);
	} else if (status->error && (!is_late || wall_ns - coverage->late_ns >= SILENCE_NS)) {
		keep_first(&coverage->error, status->error);
		occurrence_add(&coverage->errors, is_late ? coverage->late_ns : wall_ns, wall_ns);
	}
	if (is_late || status->state == PART_DEFERRED) {
		coverage->unread_ns = coverage->unread_ns ? coverage->unread_ns : wall_ns;
		return;
	}
	if (status->state == PART_READ && !coverage->readings++ && coverage->unread_ns &&
	    !coverage->was_absent)
		coverage->starts_late = wall_ns - coverage->unread_ns > look->leeway_ns;
	coverage->was_absent |= status->state == PART_UNSUPPORTED;
	coverage->unread_ns = 0;
}

const struct bond_member *bond_member_named(const struct link_rate *rate, const char *name)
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
		if (!bond_member_named(now, was->members[i].name))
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
		if (!past->slow_hop.speed && !step->is_baseline && hop_is_downgraded(hop))
			past->slow_hop = *hop;
}

static void take_link(struct look *look, struct link_history *past, const struct step *step)
{
	const struct sampled_link *link = past->now;
	const struct meter *const meters[PART_COUNT] = {
		[PART_PORT] = &link->port,     [PART_DRIVER] = &link->driver,
		[PART_NETDEV] = &link->netdev, [PART_DEVICE] = &link->device,
		[PART_PCIE] = &link->pcie,
	};

	past->link = link->link;
	past->has_moved |= link->has_moved;
	if (step->sample->filter)
		own_coverage_take(&past->own, step->sample, link);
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
		/* What the earlier check could not read at its end has no base to grow from. */
		if (!step->is_baseline || (meters[id] && link->status[id].state != PART_READ))
			take_coverage(past, id, look, step->sample->wall_ns);
		if (meters[id])
			growth_take(&past->growth[id],
				    &(struct growth_tick){ look->thresholds, step->sample, link,
							   meters[id], &link->status[id],
							   step->in_stretches });
	}
}

static void settle(const struct look *look, struct link_history *past)
{
	int64_t least_ns = look->was_recorded ? STRETCH_NS : 0;

	/* A recording that is shorter than a stretch is judged as it would have been live. */
	if (!look->resumes && look->watched_ns < least_ns)
		least_ns = look->watched_ns;
	for (enum part_id id = 0; id < PART_COUNT; id++)
		growth_settle(&past->growth[id], look->thresholds, least_ns);
}

/* Links are usually in the same order from tick to tick, so the search starts at `hint`. */
static struct link_history *find_serial(const struct look *look, uint64_t serial, size_t hint)
{
	for (size_t i = 0; i < look->links.count; i++) {
		struct link_history *past = look->links.at[(hint + i) % look->links.count];

		if (past->serial == serial)
			return past;
	}
	return NULL;
}

static void forget_coverage(struct link_history *past)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		free(past->coverage[id].error);
		free(past->coverage[id].oversized);
		past->coverage[id] = (struct coverage){ 0 };
	}
}

static void leave(const struct look *look, struct link_history *past,
		  const struct sampled_link *link, const struct sample *sample)
{
	past->now = NULL;
	/* It still exists, so its history goes on if it gets a selected name again. */
	if (link->presence != LINK_REMOVED) {
		past->has_moved |= link->has_moved;
		link_changes_take(&past->changes, sample, link);
		occurrence_add(link->presence == LINK_MOVED_AWAY ? &past->moves : &past->renames,
			       look->to_ns, sample->wall_ns);
		/* The sample forgets it, so if it returns, its first values are a new base. */
		if (link->presence == LINK_MOVED_AWAY && !sample->keep_gone)
			settle(look, past);
		return;
	}
	if (!sample->rebooted)
		occurrence_add(&past->removals, look->to_ns, sample->wall_ns);
	if (sample->rebooted && !look->resumes && past->changes.down_ns &&
	    look->to_ns - past->changes.down_ns >= SHUTDOWN_NS)
		occurrence_add(&past->outages, past->changes.down_ns, look->to_ns);
	settle(look, past);
	if (look->resumes && sample->rebooted)
		forget_coverage(past);
	past->serial = 0;
	past->rate = (struct link_rate){ 0 };
	/* A link that is still coming up after its driver was loaded has not flapped. */
	past->changes.state = 0;
	past->changes.down_ns = 0;
	past->changes.is_moving = false;
	past->began_down = false;
}

/* Another device can get the name of one that was removed, and must not get its errors too. */
static bool is_same_hardware(const struct link_history *past, const struct sampled_link *link)
{
	const char *was = past->identity.pci_address, *now = link->identity.pci_address;

	if (was[0] && now[0])
		return strcmp(was, now) == 0;
	return !past->removals.count;
}

static struct link_history *arrive(struct look *look, const struct sampled_link *link,
				   const struct step *step)
{
	struct link_history *past;
	bool is_successor = false;

	/* A device that was renamed or moved out of the selection keeps its index, and may return.
	 */
	vec_for_each(each, &look->links)
		if (!(*each)->now && (*each)->serial &&
		    MAX((*each)->renames.to_ns, (*each)->moves.to_ns) > look->reboots.to_ns &&
		    link_compare(&(*each)->link, &link->link) == 0)
			return *each;
	vec_for_each(each, &look->links) {
		past = *each;
		if (past->serial || past->has_successor || past->link.port != link->link.port ||
		    strcmp(past->link.name, link->link.name) != 0)
			continue;
		if (is_same_hardware(past, link))
			return past;
		is_successor = past->has_successor = true;
	}
	past = xcalloc(1, sizeof(*past));
	vec_push(&look->links, past);
	if (is_successor)
		return past;
	if (!step->is_baseline && !step->is_first)
		past->appeared_ns = step->sample->wall_ns;
	past->has_no_baseline = step->is_first && look->ticks && !step->sample->rebooted;
	return past;
}

static void take_links(struct look *look, const struct step *step)
{
	const struct sample *sample = step->sample;

	/* Those that left come first, since one that arrives may continue the history of one. */
	for (size_t i = 0; i < sample->links.count; i++) {
		const struct sampled_link *link = sample->links.at[i];
		struct link_history *past =
			link->presence != LINK_PRESENT ? find_serial(look, link->serial, i) : NULL;

		if (past && past->now)
			leave(look, past, link, sample);
	}
	for (size_t i = 0; i < sample->links.count; i++) {
		const struct sampled_link *link = sample->links.at[i];
		struct link_history *past;

		if (link->presence != LINK_PRESENT)
			continue;
		past = find_serial(look, link->serial, i);
		past = past ? past : arrive(look, link, step);
		past->serial = link->serial;
		past->now = link;
		take_link(look, past, step);
	}
}

void look_take(struct look *look, const struct sample *sample)
{
	const bool is_baseline = look->resumes && sample->is_recorded;
	const struct step step = {
		.sample = sample,
		.is_baseline = is_baseline,
		.is_first = !is_baseline && (!look->ticks || (look->resumes && look->was_recorded)),
		.in_stretches = sample->is_recorded || look->was_recorded,
	};

	if (!look->ticks || (look->resumes && sample->rebooted))
		look->from_ns = sample->wall_ns;
	if (sample->rebooted)
		occurrence_add(&look->reboots, look->to_ns, sample->wall_ns);
	else if (sample->after_gap)
		occurrence_add(&look->gaps, look->to_ns, sample->wall_ns);
	else
		look->watched_ns += sample->interval_ns;
	/* A recorder may put a part off for a tick, and may hold its newest samples back. */
	look->leeway_ns = sample->is_recorded && !is_baseline
				  ? 2 * sample->recorded_interval_ns + STRETCH_NS
				  : 0;
	if (step.is_first)
		vec_copy(&look->unmatched, &sample->unmatched);
	if (!is_baseline)
		add_unread_namespaces(&look->unmatched, sample);
	look->is_partial |= sample->origin.is_partial;
	if (!is_baseline && !look->list_error.cause)
		look->list_error = sample->list_error;
	take_links(look, &step);
	look->has_past |= sample->is_recorded;
	look->was_recorded = sample->is_recorded;
	look->to_ns = sample->wall_ns;
	look->ticks++;
}

void look_end(struct look *look)
{
	vec_for_each(past, &look->links)
		settle(look, *past);
}

void look_free(struct look *look)
{
	vec_for_each(past, &look->links) {
		forget_coverage(*past);
		for (enum part_id id = 0; id < PART_COUNT; id++)
			growth_free(&(*past)->growth[id]);
		free(*past);
	}
	vec_free(&look->links);
	vec_free(&look->unmatched);
}
