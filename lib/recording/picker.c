// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/picker.h"

#include "model/throughput.h"

typedef __typeof__(((struct picker *)0)->links) picked_list;

void picker_restart(struct picker *picker)
{
	picker->block = 0;
	picker->parts = 0;
	picker->links.count = 0;
}

void picker_free(struct picker *picker)
{
	vec_free(&picker->links);
	vec_free(&picker->unmatched);
}

static void check_pattern(struct picker *picker, const struct link_pattern *pattern,
			  const struct head *head)
{
	struct phrase names = { "" };
	struct stat_error err;

	vec_for_each(each, &head->links) {
		if (each->renamed_away)
			continue;
		if ((!pattern->port || pattern->port == each->link.port) &&
		    glob_match(pattern->device, each->link.name))
			return;
		phrase_add(&names, LINK_FMT, LINK_ARG(&each->link));
	}
	if (pattern->port)
		error_set(&err, ENODEV, "the recording has no link %s/%u", pattern->device,
			  pattern->port);
	else
		error_set(&err, ENODEV, "no recorded RDMA device %s \"%s\"",
			  glob_is_literal(pattern->device) ? "is named" : "matches",
			  pattern->device);
	error_hint(&err, "at that time it has %s", names.text[0] ? names.text : "none");
	vec_push(&picker->unmatched, err);
}

/* Adds the selected links of the device whose first link is at `first`. Returns the next device's.
 */
static size_t pick_device(const struct picker *picker, const struct head *head, size_t first,
			  picked_list *picked)
{
	static const struct link_selector everything;
	const struct recorded_link *recorded = &head->links.at[first];
	struct device device = { recorded->link.dev, recorded->link.ports };
	const size_t count_before = picked->count;
	link_list selected = { 0 };
	size_t end = first;

	memcpy(device.name, recorded->link.name, sizeof(device.name));
	links_add_selected(picker->selector ? picker->selector : &everything, &device, &selected);
	for (; end < head->links.count && head->links.at[end].link.dev == device.index; end++) {
		const struct link *link =
			vec_find(&selected, &head->links.at[end].link, link_compare);

		if (link)
			vec_push(picked, (struct picked_link){
						 { *link, recorded->renamed_away },
						 end,
						 picked->count == count_before ? first : end });
	}
	vec_free(&selected);
	if (picked->count > count_before)
		return end;
	vec_for_each(old, &picker->links)
		if (old->recorded.link.dev == device.index && !old->recorded.renamed_away)
			vec_push(picked, (struct picked_link){ { old->recorded.link, true } });
	return end;
}

/* Names and links stay as they are for a whole block. */
static void pick_links(struct picker *picker, const struct decoder *decoder)
{
	const struct head *head = &decoder->head;
	picked_list picked = { 0 };

	if (strcmp(picker->origin.boot, head->origin.boot) != 0 ||
	    picker->origin.netns != head->origin.netns || picker->origin.core != head->origin.core)
		picker->links.count = 0;
	for (size_t first = 0; first < head->links.count;)
		first = pick_device(picker, head, first, &picked);
	picker_free(picker);
	picker->links = picked;
	picker->block = decoder->blocks;
	picker->origin = head->origin;
	for (size_t i = 0; picker->selector && i < picker->selector->include.count; i++)
		check_pattern(picker, &picker->selector->include.at[i], head);
}

static void skip_unwanted(const glob_list *globs, struct decoded_slot *slot, enum part_id id,
			  struct part *part)
{
	struct values *values = &part->values;
	const size_t count = values->schema->count;
	size_t wanted = 0;

	if (!slot->wanted) {
		struct values plan = { 0 };

		values_plan(&plan, values->schema, globs);
		for (size_t i = 0; i < count; i++)
			if (plan.state[i] != VALUE_SKIPPED)
				plan.state[i] = (uint8_t)values_state(values, i);
		slot->wanted = plan.state;
		free(plan.value);
	}
	free(values->state);
	values->state = xmemdup(slot->wanted, count);
	for (size_t i = 0; i < count; i++) {
		wanted += values->state[i] != VALUE_SKIPPED;
		values->value[i] = values->state[i] == VALUE_SKIPPED ? 0 : values->value[i];
	}
	if (!wanted && id == PART_NETDEV) {
		part_free(part);
		part->state = PART_UNSUPPORTED;
	}
}

static void fill_part(const struct picker *picker, struct decoded_slot *slot, enum part_id id,
		      int64_t time_ns, struct part *part)
{
	/* A live source reads in its first tick what it later only refers to. */
	const bool is_first = !(picker->parts & PART_BIT(id));

	if (slot->description.part.state == PART_SKIPPED)
		return;
	part_copy(part, &slot->description.part, slot->numbers.at);
	if (slot->description.is_timed) {
		part->began_ns = time_ns + slot->began_ns;
		part->ended_ns = part->began_ns + slot->took_ns;
	} else if (is_first && part->state == PART_DEFERRED && part->identity) {
		part->state = PART_READ;
		part->began_ns = part->ended_ns = time_ns;
	}
	if (is_first || !slot->was_given)
		part->counters_unchanged = false;
	else if (part->counters_unchanged)
		counters_free(&part->counters);
	slot->was_given = true;
	if (part->values.schema && picker->globs && picker->globs->count)
		skip_unwanted(picker->globs, slot, id, part);
}

static void fill_link(const struct picker *picker, struct decoder *decoder,
		      const struct picked_link *picked, unsigned int parts, int64_t time_ns,
		      struct link_reading *link)
{
	link->link = picked->recorded.link;
	for (enum part_id id = 0; !picked->recorded.renamed_away && id < PART_COUNT; id++) {
		const size_t place =
			id == PART_DEVICE || id == PART_PCIE ? picked->device_place : picked->place;

		if (parts & PART_BIT(id))
			fill_part(picker, &decoder->slots.at[place * PART_COUNT + id], id, time_ns,
				  &link->part[id]);
	}
}

void picker_fill(struct picker *picker, struct decoder *decoder, unsigned int parts,
		 struct tick *tick)
{
	const bool has_patterns = picker->selector && picker->selector->include.count;
	const error_list *unmatched =
		has_patterns ? &picker->unmatched : &decoder->listing.unmatched;
	picked_list *links = &picker->links;
	size_t kept = 0;

	if (picker->block != decoder->blocks)
		pick_links(picker, decoder);
	tick->origin = decoder->head.origin;
	if (decoder->listing.error.cause)
		tick->list_error = decoder->listing.error;
	else if (unmatched->count)
		vec_copy(&tick->unmatched, unmatched);
	for (size_t first = 0, count; first < links->count; first += count) {
		const struct recorded_link *device = &links->at[first].recorded;
		struct reading reading = { .renamed_away = device->renamed_away };

		count = 1;
		while (first + count < links->count &&
		       links->at[first + count].recorded.link.dev == device->link.dev)
			count++;
		reading.links.at = xcalloc(count, sizeof(*reading.links.at));
		reading.links.count = reading.links.room = count;
		for (size_t i = 0; i < count; i++)
			fill_link(picker, decoder, &links->at[first + i], parts, tick->time_ns,
				  &reading.links.at[i]);
		vec_push(&tick->readings, reading);
	}
	vec_for_each(link, links)
		if (!link->recorded.renamed_away)
			links->at[kept++] = *link;
	links->count = kept;
	picker->parts = parts;
}
