// SPDX-License-Identifier: GPL-2.0-or-later
#include "bind/leftovers.h"

#include <stdio.h>
#include <unistd.h>

#include "bind/binding.h"
#include "kernel/counters.h"
#include "kernel/kept.h"

/* Returns false if some QP stays on the counter. */
static bool free_counter(struct host *host, const struct link *link,
			 const struct qp_counter *counter)
{
	int *results = qps_unbind(host, link, counter->id, &counter->lqpns, UNBIND_SPARE_COUNTING);
	bool is_free = true;

	for (size_t i = 0; i < counter->lqpns.count; i++)
		is_free &= !stays_bound(results[i]);
	free(results);
	return is_free;
}

static void remove_entries(struct host *host, const struct link *link, unsigned int flags,
			   const kept_entries *entries)
{
	counter_list counters = { 0 };
	struct stat_error ignored;
	const int ret = counters_read(host, link, &counters, &ignored);

	vec_for_each(entry, entries) {
		bool is_done = !ret;

		vec_for_each(counter, &counters)
			if (!counter->is_followed && entry_lists_qps_of(entry, counter))
				is_done &= ((flags & LEFTOVERS_UNSAFE) || unbind_is_safe()) &&
					   free_counter(host, link, counter);
		if (is_done)
			follow_states_strike(link->dev, link->port, entry->cntn);
	}
	counters_free(&counters);
}

void leftovers_remove(struct host *host, const struct link *link, unsigned int flags)
{
	follow_states states = follow_states_read(link->dev, false);
	kept_entries entries = { 0 };

	vec_for_each(state, &states)
		vec_for_each(entry, &state->entries)
			if (state->is_temporary && entry->port == link->port &&
			    !((flags & LEFTOVERS_SPARE_OWNED) && entry->anchor))
				vec_push(&entries, *entry);
	if (entries.count)
		remove_entries(host, link, flags, &entries);
	vec_free(&entries);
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
