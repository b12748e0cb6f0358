// SPDX-License-Identifier: GPL-2.0-or-later
#include "bind/leftovers.h"

#include <stdio.h>
#include <unistd.h>

#include "bind/binding.h"
#include "kernel/counters.h"
#include "kernel/kept.h"

/* The entry stays for as long as some QP of its counter does. */
static void remove_entry(struct host *host, const struct link *link, unsigned int flags,
			 const struct kept_entry *entry, counter_list *counters)
{
	struct stat_error ignored;
	bool is_done = true;

	vec_for_each(counter, counters)
		if (!counter->is_followed && entry_lists_qps_of(entry, counter))
			is_done &= ((flags & LEFTOVERS_UNSAFE) || unbind_is_safe()) &&
				   !qps_unbind(host, link, counter->id, &counter->lqpns,
					       UNBIND_SPARE_COUNTING, NULL, &ignored);
	if (is_done)
		follow_states_strike(link->dev, link->port, entry->cntn);
}

void leftovers_remove(struct host *host, const struct link *link, unsigned int flags)
{
	follow_states states = follow_states_read(link->dev, false);
	counter_list counters = { 0 };
	struct stat_error ignored;

	if (vec_any(state, &states, state->is_temporary) &&
	    !counters_read(host, link, &counters, &ignored))
		vec_for_each(state, &states)
			vec_for_each(entry, &state->entries)
				if (state->is_temporary && entry->port == link->port &&
				    !((flags & LEFTOVERS_SPARE_OWNED) && entry->anchor))
					remove_entry(host, link, flags, entry, &counters);
	counters_free(&counters);
	follow_states_free(&states);
}

/* The note is a symbolic link whose target is the QP's number. */
struct note_path {
	char text[sizeof(FOLLOW_FOLDER "/reset.4294967295.4294967295")];
};

static struct note_path note_path(const struct link *link, uint32_t cntn)
{
	struct note_path path;

	snprintf(path.text, sizeof(path.text), FOLLOW_FOLDER "/reset.%u.%u", link->dev, cntn);
	return path;
}

void reset_bind_forget(const struct link *link, uint32_t cntn)
{
	unlink(note_path(link, cntn).text);
}

void reset_bind_note(const struct link *link, uint32_t cntn, uint32_t lqpn)
{
	struct stat_error ignored;
	char number[16];

	snprintf(number, sizeof(number), "%u", lqpn);
	reset_bind_forget(link, cntn);
	/* Without the note, the bind counts as one that another program made. */
	if (!follow_state_folder_make(NULL, &ignored) &&
	    symlink(number, note_path(link, cntn).text))
		return;
}

uint32_t reset_bind_find(const struct link *link, uint32_t cntn)
{
	char number[16] = "";

	if (readlink(note_path(link, cntn).text, number, sizeof(number) - 1) < 0)
		return 0;
	return (uint32_t)strtoul(number, NULL, 10);
}
