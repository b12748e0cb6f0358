// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/decoder.h"

#include "base/globs.h"

static void slots_free(struct decoder *decoder)
{
	vec_for_each(slot, &decoder->slots) {
		part_free(&slot->description.part);
		number_row_free(&slot->row);
		values_free(&slot->wanted);
	}
	vec_free(&decoder->slots);
}

void decoder_free(struct decoder *decoder)
{
	slots_free(decoder);
	head_free(&decoder->head);
	codec_free(&decoder->codec);
	vec_free(&decoder->listing.unmatched);
	vec_free(&decoder->parts);
}

/* NULL for a slot that only a later release knows. */
static struct decoded_slot *slot_numbered(const struct decoder *decoder, uint64_t number)
{
	const size_t parts = decoder->parts.count;

	if (number >= decoder->head.links.count * parts ||
	    decoder->parts.at[number % parts] == PART_COUNT)
		return NULL;
	return &decoder->slots.at[number / parts * PART_COUNT + decoder->parts.at[number % parts]];
}

/* Adds a number of units to a time that must stay within a limit. */
static void add_offset(struct items *in, struct item units, int64_t unit_ns, int64_t *ns)
{
	int64_t more_ns;

	if (__builtin_mul_overflow(item_int(in, units, OFFSET_MAX_NS), unit_ns, &more_ns) ||
	    more_ns > OFFSET_MAX_NS - *ns || more_ns < -OFFSET_MAX_NS - *ns)
		in->bad = true;
	else
		*ns += more_ns;
}

static void get_offset(struct items *in, struct item *array, int64_t unit_ns, int64_t *ns)
{
	in->bad |= !get_more(in, array);
	add_offset(in, get_item(in), unit_ns, ns);
}

static void get_timing(struct decoder *decoder, struct item *array, struct decoded_slot *slot)
{
	get_offset(&decoder->in, array, decoder->head.unit_ns, &slot->began_ns);
	get_offset(&decoder->in, array, decoder->head.unit_ns, &slot->took_ns);
}

static void get_movers(struct items *in, struct item *list, struct decoded_slot *slot)
{
	slot->row.movers.count = 0;
	for (uint64_t i = 0; get_more(in, list); i++) {
		i += get_uint(in, UINT32_MAX);
		in->bad |= i >= slot->row.numbers.count;
		if (!in->bad)
			vec_push(&slot->row.movers, (uint32_t)i);
	}
}

static void add_growth(struct items *in, struct item growth, uint64_t *number)
{
	in->bad |= growth.kind != ITEM_UINT && growth.kind != ITEM_NEGATIVE;
	*number += growth.kind == ITEM_UINT ? growth.number : ~growth.number;
}

static void get_move(struct decoder *decoder, struct item *array)
{
	struct items *in = &decoder->in;
	const uint64_t number = get_more(in, array) ? get_uint(in, UINT32_MAX) : UINT32_MAX;
	struct decoded_slot *slot = slot_numbered(decoder, number);
	size_t next = 0;

	if (slot && !array->number) {
		slot->paused_ns = decoder->is_first ? decoder->next_time_ns : decoder->time_ns;
	} else if (slot) {
		slot->paused_ns = 0;
		if (number % decoder->parts.count < SHORT_MOVE_PARTS)
			decoder->next_slot = number + 1;
		get_timing(decoder, array, slot);
	}
	while (slot && get_more(in, array)) {
		struct item item = get_item(in);

		if (item.kind == ITEM_ARRAY && !next)
			get_movers(in, &item, slot);
		else if (next < slot->row.movers.count)
			add_growth(in, item, &slot->row.numbers.at[slot->row.movers.at[next++]]);
		else
			in->bad = true;
	}
	get_rest(in, array);
}

/* A move of the next slot that has movers, as bare numbers. `began` is the first of them. */
static void get_short_move(struct decoder *decoder, struct item began)
{
	const size_t slots = decoder->head.links.count * decoder->parts.count;
	struct items *in = &decoder->in;
	struct decoded_slot *slot = NULL;

	for (; !(slot && slot->row.movers.count) && decoder->next_slot < slots;
	     decoder->next_slot++)
		if (decoder->next_slot % decoder->parts.count < SHORT_MOVE_PARTS)
			slot = slot_numbered(decoder, decoder->next_slot);
	if (!slot || !slot->row.movers.count) {
		in->bad = true;
		return;
	}
	slot->paused_ns = 0;
	add_offset(in, began, decoder->head.unit_ns, &slot->began_ns);
	get_offset(in, &decoder->entries, decoder->head.unit_ns, &slot->took_ns);
	for (size_t i = 0; !in->bad && i < slot->row.movers.count; i++) {
		in->bad |= !get_more(in, &decoder->entries);
		add_growth(in, get_item(in), &slot->row.numbers.at[slot->row.movers.at[i]]);
	}
}

static void get_description(struct decoder *decoder)
{
	const size_t weight = decoder->weight;
	struct description description = { 0 };
	struct decoded_slot *slot;
	size_t count;

	fields_get(&decoder->codec, description_fields, &description);
	slot = decoder->in.bad ? NULL : slot_numbered(decoder, description.slot);
	decoder->in.bad |= slot && !description_complete(
					   &description,
					   (enum part_id)((slot - decoder->slots.at) % PART_COUNT));
	if (!slot || decoder->in.bad) {
		part_free(&description.part);
		return;
	}
	count = part_count_numbers(&description.part);
	number_row_fit(&slot->row, count);
	decoder->weight -= slot->weight;
	slot->weight = decoder->codec.weight - weight +
		       (count ? 0 : slot->row.numbers.count * sizeof(uint64_t));
	decoder->weight += slot->weight;
	part_free(&slot->description.part);
	values_free(&slot->wanted);
	slot->description = description;
}

static enum counter_family source_named(const char *set)
{
	for (enum counter_family source = FAMILY_UNKNOWN + 1; set && source <= FAMILY_PCIE;
	     source++)
		if (strcmp(set, counter_family_name(source)) == 0)
			return source;
	return FAMILY_UNKNOWN;
}

static void get_names(struct decoder *decoder)
{
	struct codec *codec = &decoder->codec;
	struct names names = { 0 };

	fields_get(codec, names_fields, &names);
	decoder->in.bad |= names.names.count > NAMES_MAX || codec->schemas.count == SCHEMAS_MAX;
	vec_for_each(name, &names.names)
		decoder->in.bad |= !*name || strlen(*name) > NAME_BYTES_MAX;
	vec_push(&codec->schemas,
		 codec_intern(codec, source_named(names.set), (const char *const *)names.names.at,
			      names.names.count));
	words_free(&names.names);
	free(names.set);
}

static struct listing *clear_listing(struct decoder *decoder)
{
	vec_free(&decoder->listing.unmatched);
	decoder->listing = (struct listing){ 0 };
	return &decoder->listing;
}

static void get_entry(struct decoder *decoder)
{
	struct items *in = &decoder->in;
	struct item entry = get_item(in);

	if (entry.kind == ITEM_ARRAY)
		get_move(decoder, &entry);
	else if (entry.kind != ITEM_MAP)
		get_short_move(decoder, entry);
	while (entry.kind == ITEM_MAP && get_more(in, &entry)) {
		const struct item type = get_kind(in, ITEM_TEXT);

		/* Only a description stays, and it says itself what it adds. */
		decoder->codec.weight = decoder->weight;
		if (item_is(&type, "part"))
			get_description(decoder);
		else if (item_is(&type, "names"))
			get_names(decoder);
		else if (item_is(&type, "listing"))
			fields_get(&decoder->codec, listing_fields, clear_listing(decoder));
		else
			get_skip(in);
	}
}

static bool head_is_sound(const struct head *head)
{
	vec_for_each(each, &head->links)
		if (!each->link.port || each->link.port > each->link.ports ||
		    each->link.ports > PORTS_MAX ||
		    (each > head->links.at && link_compare(&each[-1].link, &each->link) >= 0))
			return false;
	return head->links.count <= LINKS_MAX && head->parts.count <= PARTS_MAX &&
	       head->time_ns > 0 && head->time_ns < TIME_MAX_NS && head->interval_ns > 0 &&
	       head->interval_ns <= OFFSET_MAX_NS && head->unit_ns > 0 &&
	       head->unit_ns <= NS_PER_MS;
}

static void get_head(struct decoder *decoder)
{
	struct head *head = &decoder->head;

	slots_free(decoder);
	head_free(head);
	clear_listing(decoder);
	decoder->codec.schemas.count = decoder->codec.weight = decoder->parts.count = 0;
	decoder->blocks++;
	fields_get(&decoder->codec, head_fields, head);
	decoder->weight = decoder->codec.weight;
	decoder->in.bad |= !head_is_sound(head) || head->wall_ns != decoder->next_wall_ns;
	if (decoder->in.bad)
		return;
	decoder->next_time_ns = head->time_ns;
	vec_for_each(name, &head->parts) {
		enum part_id id = 0;

		while (id < PART_COUNT && strcmp(*name, part_table[id].key) != 0)
			id++;
		vec_push(&decoder->parts, id);
	}
	decoder->slots.count = decoder->slots.room = head->links.count * PART_COUNT;
	decoder->slots.at = xcalloc(decoder->slots.count, sizeof(*decoder->slots.at));
}

/* The entries that lead a record with a negative slot are about the sample before it. */
static void get_owed_times(struct decoder *decoder)
{
	for (;;) {
		struct items in = decoder->in;
		struct item entries = decoder->entries, array, number;
		struct decoded_slot *slot;

		if (!get_more(&in, &entries))
			return;
		array = get_kind(&in, ITEM_ARRAY);
		if (!get_more(&in, &array) || (number = get_item(&in)).kind != ITEM_NEGATIVE)
			return;
		decoder->in = in;
		decoder->entries = entries;
		slot = slot_numbered(decoder, number.number);
		if (slot)
			get_timing(decoder, &array, slot);
		get_rest(&decoder->in, &array);
	}
}

static void set_next_times(struct decoder *decoder, int64_t late_ns, int64_t set_ns)
{
	const struct head *head = &decoder->head;
	const int64_t passed_ns =
		head->interval_ns - head->interval_ns % (head->unit_ns * UNITS_PER_STEP) + late_ns;

	decoder->next_time_ns = decoder->time_ns + passed_ns;
	decoder->next_wall_ns = decoder->wall_ns + passed_ns + set_ns;
	decoder->in.bad |= passed_ns < 0 || decoder->next_time_ns >= TIME_MAX_NS ||
			   decoder->next_wall_ns < decoder->wall_ns ||
			   decoder->next_wall_ns - head->wall_ns >= BLOCK_SPAN_NS;
}

static void get_clock(struct decoder *decoder, struct item lead)
{
	const int64_t step_ns = decoder->head.unit_ns * UNITS_PER_STEP;
	int64_t late_ns = 0, set_ns = 0;

	if (lead.kind == ITEM_ARRAY) {
		get_offset(&decoder->in, &lead, step_ns, &late_ns);
		get_offset(&decoder->in, &lead, step_ns, &set_ns);
		get_rest(&decoder->in, &lead);
	} else {
		add_offset(&decoder->in, lead, step_ns, &late_ns);
	}
	set_next_times(decoder, late_ns, set_ns);
}

enum preview decoder_preview(struct decoder *decoder, const uint8_t *body, size_t size,
			     int64_t block_wall_ns, int64_t *wall_ns)
{
	struct items *in = &decoder->in;
	struct item lead = { ITEM_UINT };

	*in = (struct items){ body, body + size };
	decoder->codec.in = in;
	decoder->next_is_first = block_wall_ns;
	decoder->entries = size ? get_kind(in, ITEM_ARRAY) : (struct item){ ITEM_ARRAY };
	if (size || block_wall_ns)
		in->bad |= !get_more(in, &decoder->entries);
	if (block_wall_ns) {
		decoder->next_wall_ns = block_wall_ns;
	} else {
		lead = size ? get_item(in) : lead;
		if (lead.kind != ITEM_TEXT)
			get_clock(decoder, lead);
		if (lead.kind != ITEM_TEXT || item_is(&lead, "times"))
			get_owed_times(decoder);
	}
	*wall_ns = decoder->next_wall_ns;
	return in->bad ? PREVIEW_BAD : lead.kind == ITEM_TEXT ? PREVIEW_OTHER : PREVIEW_SAMPLE;
}

bool decoder_advance(struct decoder *decoder)
{
	decoder->is_first = decoder->next_is_first;
	decoder->next_slot = 0;
	if (decoder->is_first)
		get_head(decoder);
	while (!decoder->skims && get_more(&decoder->in, &decoder->entries))
		get_entry(decoder);
	decoder->time_ns = decoder->next_time_ns;
	decoder->wall_ns = decoder->next_wall_ns;
	return !decoder->in.bad;
}
