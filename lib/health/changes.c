// SPDX-License-Identifier: GPL-2.0-or-later
#include "health/changes.h"

#include "health/siblings.h"

/* A link that was down for longer than this before it moved had failed. */
#define MOVE_NS (15 * NS_PER_S)

void occurrence_add(struct occurrence *occurrence, int64_t from_ns, int64_t to_ns)
{
	if (!occurrence->count++)
		occurrence->from_ns = from_ns;
	occurrence->to_ns = to_ns;
}

static void take_state(struct link_changes *changes, uint8_t state, int64_t wall_ns)
{
	if (state == changes->state)
		return;
	if (changes->state)
		changes->state_changes++;
	else
		changes->first_state = state;
	if (changes->state == PORT_STATE_ACTIVE) {
		changes->down_ns = wall_ns;
	} else if (state == PORT_STATE_ACTIVE && changes->down_ns) {
		occurrence_add(&changes->flaps, changes->down_ns, wall_ns);
		changes->down_ns = 0;
	}
	changes->state = state;
	changes->state_ns = wall_ns;
}

static void take_speed(struct link_changes *changes, uint64_t speed, int64_t wall_ns)
{
	if (!changes->speed)
		changes->first_speed = speed;
	else if (speed != changes->speed)
		changes->speed_changes++;
	if (speed < changes->speed) {
		if (!changes->slowdowns.count || speed < changes->slowed_to) {
			changes->slowed_from = changes->speed;
			changes->slowed_to = speed;
		}
		occurrence_add(&changes->slowdowns, wall_ns, wall_ns);
	}
	changes->speed = speed;
}

bool link_changes_take(struct link_changes *changes, const struct sample *sample,
		       const struct sampled_link *link)
{
	const bool is_move = link->just_moved &&
			     strcmp(link->identity.link_layer, "InfiniBand") != 0 &&
			     (!changes->down_ns || sample->wall_ns - changes->down_ns <= MOVE_NS);

	if (is_move)
		changes->down_ns = 0;
	if (link->has_state)
		take_state(changes, link->state.state, sample->wall_ns);
	if (is_move || changes->is_moving)
		changes->down_ns = 0;
	changes->is_moving = (is_move || changes->is_moving) && !link_is_active(link);
	/* A speed that was not read in this tick may be from when the link was down. */
	if (link_is_active(link) && link->status[PART_SPEED].state == PART_READ &&
	    link->rate.bits_per_second)
		take_speed(changes, link->rate.bits_per_second, sample->wall_ns);
	return is_move;
}

static int logged_compare(const void *a, const void *b)
{
	return COMPARE(((const struct logged_changes *)a)->serial,
		       ((const struct logged_changes *)b)->serial);
}

void change_log_take(change_log *log, const struct sample *sample)
{
	change_log next = { 0 };

	vec_for_each(link, &sample->links) {
		struct logged_changes entry = { (*link)->serial };
		const struct logged_changes *known = vec_find(log, &entry, logged_compare);

		entry = known ? *known : entry;
		link_changes_take(&entry.changes, sample, *link);
		vec_push(&next, entry);
	}
	vec_sort(&next, logged_compare);
	vec_free(log);
	*log = next;
}

void change_log_clear(change_log *log)
{
	vec_for_each(entry, log) {
		const struct link_changes was = entry->changes;

		entry->changes = (struct link_changes){ .first_state = was.state,
							.state = was.state,
							.state_ns = was.state_ns,
							.first_speed = was.speed,
							.speed = was.speed };
	}
}

const struct link_changes *change_log_find(const change_log *log, const struct sampled_link *link)
{
	const struct logged_changes key = { link->serial };
	const struct logged_changes *entry = log ? vec_find(log, &key, logged_compare) : NULL;

	return entry && (entry->changes.state_changes || entry->changes.speed_changes)
		       ? &entry->changes
		       : NULL;
}
