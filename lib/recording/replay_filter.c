// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/replay_filter.h"

#include "model/throughput.h"

typedef __typeof__(((struct replay_filter *)0)->links) picked_list;

void replay_filter_forget(struct replay_filter *filter)
{
	vec_for_each(link, &filter->links)
		link->given = 0;
}

void replay_filter_free(struct replay_filter *filter)
{
	vec_free(&filter->links);
	vec_free(&filter->unmatched);
	filter->block = 0;
}

static void check_pattern(struct replay_filter *filter, const struct link_pattern *pattern,
			  const struct head *head)
{
	struct phrase names = { "" };
	struct stat_error err;

	vec_for_each(each, &head->links) {
		if (each->renamed_away ||
		    !netns_allowed(&filter->selector->netns, &each->link.netns))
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
	vec_push(&filter->unmatched, err);
}

static void check_netns(struct replay_filter *filter, const char *word, const struct head *head)
{
	struct phrase names = { "" };
	const char *last = "";
	struct stat_error err;

	if (strcmp(word, NETNS_ALL) == 0)
		return;
	vec_for_each(each, &head->links) {
		const struct netns_label *netns = &each->link.netns;

		if (each->renamed_away)
			continue;
		if (netns_matches(word, netns))
			return;
		if (strcmp(netns->name, last) != 0)
			phrase_add(&names, "%s", last = netns->name);
	}
	error_set(&err, ENOENT, "the recording has no link in network namespace \"%.80s\"", word);
	if (names.text[0])
		error_hint(&err, "at that time its links are in %s", names.text);
	else if (head->links.count)
		error_hint(&err, "it was recorded without \"netns\"");
	vec_push(&filter->unmatched, err);
}

/* Adds the selected ones of the links from `first` to `end`, which are one device's. */
static void pick_device(const struct replay_filter *filter, const struct decoder *decoder,
			size_t first, size_t end, picked_list *picked)
{
	const struct link_selector *selector = filter->selector;
	const struct recorded_link *links = decoder->head.links.at;
	const bool is_elsewhere = !netns_allowed(&selector->netns, &links[first].link.netns);
	struct device device = { links[first].link.dev, links[first].link.ports };
	const size_t count_before = picked->count;
	link_list selected = { 0 };

	memcpy(device.name, links[first].link.name, sizeof(device.name));
	if (!is_elsewhere)
		links_add_selected_in(selector, &device, &links[first].link.netns, &selected);
	for (size_t i = first; i < end; i++) {
		const struct link *link = vec_find(&selected, &links[i].link, link_compare);

		if (link)
			vec_push(picked, (struct picked_link){ { *link, links[first].renamed_away,
								 links[first].moved_away },
							       i });
	}
	vec_free(&selected);
	if (picked->count > count_before)
		return;
	vec_for_each(old, &filter->links)
		if (old->recorded.link.dev == device.index)
			vec_push(picked, (struct picked_link){
						 { old->recorded.link, true, is_elsewhere } });
}

/* Names and links stay as they are for a whole block. */
static void pick_links(struct replay_filter *filter, const struct decoder *decoder)
{
	const struct head *head = &decoder->head;
	picked_list picked = { 0 };

	if (!same_devices(&filter->origin, &head->origin))
		filter->links.count = 0;
	for (size_t first = 0, end = 0; first < head->links.count; first = end) {
		while (end < head->links.count &&
		       head->links.at[end].link.dev == head->links.at[first].link.dev)
			end++;
		pick_device(filter, decoder, first, end, &picked);
	}
	vec_for_each(link, &picked) {
		/* The link comes first in a picked one. */
		const struct picked_link *old = vec_find(&filter->links, link, link_compare);

		link->given = old ? old->given : 0;
	}
	replay_filter_free(filter);
	filter->links = picked;
	filter->block = decoder->blocks;
	filter->origin = head->origin;
	for (size_t i = 0; i < filter->selector->include.count; i++)
		check_pattern(filter, &filter->selector->include.at[i], head);
	for (size_t i = 0; i < filter->selector->netns.count; i++)
		check_netns(filter, filter->selector->netns.at[i], head);
}

static void skip_unwanted(const glob_list *globs, struct decoded_slot *slot, enum part_id id,
			  struct part *part)
{
	struct values *values = &part->values;
	const size_t count = values->schema->count;
	size_t wanted = 0;

	/* Matching the names takes long, so it is done once for each description. */
	if (!slot->wanted.schema)
		values_plan(&slot->wanted, values->schema, globs);
	for (size_t i = 0; i < count; i++) {
		if (slot->wanted.state[i] == VALUE_SKIPPED)
			values_skip(values, i);
		wanted += values_state(values, i) != VALUE_SKIPPED;
	}
	if (!wanted && id == PART_NETDEV) {
		part_free(part);
		part->state = PART_UNSUPPORTED;
	}
}

/* A live source reads in its first tick what it later only refers to, and so does a replay. */
static void fill_part(const struct decoder *decoder, const struct decoded_slot *slot, bool is_first,
		      int64_t shift_ns, struct part *part)
{
	if (slot->description.part.state == PART_SKIPPED)
		return;
	if (slot->paused_ns && !is_first) {
		part->state = PART_DEFERRED;
		return;
	}
	part_copy(part, &slot->description.part, slot->row.numbers.at);
	if (slot->description.is_timed) {
		part->began_ns = (slot->paused_ns ? slot->paused_ns : decoder->time_ns) + shift_ns +
				 slot->began_ns;
		part->ended_ns = part->began_ns + slot->took_ns;
	}
	if (is_first)
		part->counters_unchanged = false;
	else if (part->counters_unchanged)
		counters_free(&part->counters);
}

static const struct part *part_at(const struct decoder *decoder, size_t place, enum part_id id)
{
	return &decoder->slots.at[place * PART_COUNT + id].description.part;
}

/* The link that holds this part of the whole device in the recording, or else the given one. */
static size_t find_holder(const struct decoder *decoder, size_t place, enum part_id id)
{
	const struct recorded_link *links = decoder->head.links.at;
	size_t first = place;

	while (first && links[first - 1].link.dev == links[place].link.dev)
		first--;
	/* A device that does not answer is late on every link, whichever holds the part. */
	for (size_t i = first;
	     i < decoder->head.links.count && links[i].link.dev == links[place].link.dev; i++)
		if (part_at(decoder, place, id)->state == PART_UNSUPPORTED &&
		    part_at(decoder, i, id)->state != PART_UNSUPPORTED)
			return i;
	return place;
}

/* Of a device's picked links, the one that a live source would give the device's own parts. */
static size_t main_link(const struct decoder *decoder, const struct picked_link *links,
			size_t count)
{
	for (size_t i = 0; i < count && !links[i].recorded.renamed_away; i++) {
		const struct value *facts = part_at(decoder, links[i].place, PART_IDENTITY)->facts;

		if (part_at(decoder, links[i].place, PART_DEVICE)->state != PART_UNSUPPORTED ||
		    (facts && !value_is_set(facts[FACT_IS_REPRESENTOR])))
			return i;
	}
	return 0;
}

static void fill_link(const struct replay_filter *filter, struct decoder *decoder,
		      struct picked_link *picked, bool is_main, unsigned int parts, int64_t time_ns,
		      struct link_reading *link)
{
	link->link = picked->recorded.link;
	for (enum part_id id = 0; !picked->recorded.renamed_away && id < PART_COUNT; id++) {
		const size_t place = is_main && part_table[id].of_device
					     ? find_holder(decoder, picked->place, id)
					     : picked->place;
		struct decoded_slot *slot = &decoder->slots.at[place * PART_COUNT + id];
		struct part *part = &link->part[id];

		if (!(parts & PART_BIT(id)))
			continue;
		fill_part(decoder, slot, !(picked->given & PART_BIT(id)),
			  time_ns - decoder->time_ns, part);
		picked->given |= part->ended_ns ? PART_BIT(id) : 0;
		if (part->values.schema && filter->globs && filter->globs->count)
			skip_unwanted(filter->globs, slot, id, part);
	}
	picked->given &= parts;
}

/* What the recorder lacked matters to a replay that selects nothing, or may lack it too. */
static void add_unmatched(const struct replay_filter *filter, const error_list *recorded,
			  error_list *errors)
{
	const struct link_selector *selector = filter->selector;
	const bool has_patterns = selector->include.count;
	const bool names_netns = selector->netns.count &&
				 !vec_any(word, &selector->netns, strcmp(*word, NETNS_ALL) == 0);

	vec_for_each(error, &filter->unmatched)
		vec_push(errors, *error);
	if (((has_patterns && link_selector_names_each(selector)) || names_netns) &&
	    !filter->unmatched.count)
		return;
	vec_for_each(error, recorded)
		if ((!has_patterns && !names_netns) || error->cause == EXDEV)
			vec_push(errors, *error);
}

void replay_filter_fill(struct replay_filter *filter, struct decoder *decoder, unsigned int parts,
			struct tick *tick)
{
	picked_list *links = &filter->links;

	if (filter->block != decoder->blocks)
		pick_links(filter, decoder);
	tick->origin = decoder->head.origin;
	if (decoder->listing.error.cause)
		tick->list_error = decoder->listing.error;
	else
		add_unmatched(filter, &decoder->listing.unmatched, &tick->unmatched);
	for (size_t first = 0, count; first < links->count; first += count) {
		const struct recorded_link *device = &links->at[first].recorded;
		struct reading reading = { .renamed_away = device->renamed_away,
					   .moved_away = device->moved_away };
		size_t main_place;

		count = 1;
		while (first + count < links->count &&
		       links->at[first + count].recorded.link.dev == device->link.dev)
			count++;
		reading.links.at = xcalloc(count, sizeof(*reading.links.at));
		reading.links.count = reading.links.room = count;
		main_place = main_link(decoder, &links->at[first], count);
		for (size_t i = 0; i < count; i++)
			fill_link(filter, decoder, &links->at[first + i], i == main_place, parts,
				  tick->time_ns, &reading.links.at[i]);
		vec_push(&tick->readings, reading);
	}
	vec_keep(link, links, !link->recorded.renamed_away);
}
