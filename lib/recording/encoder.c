// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/encoder.h"

#include <sys/param.h>

/* How far off a part's times may be, as a fraction of the interval. */
#define STILL_COUNTERS_SLACK 100
#define NO_COUNTERS_SLACK 4
/* A slot's list of movers is made afresh once this many of them stand still. */
#define STILL_MOVERS_MAX 4
/* A clock that is set by more than this starts a block. */
#define CLOCK_STEP_NS NS_PER_S

/* In the block's units: from the start of the sample to that of the read, and the read's length. */
struct timing {
	int64_t began, took;
};

/* One part of one link. */
struct encoded_slot {
	/* As a reader of the block has them. */
	byte_list description;
	struct number_row row;
	bool is_paused;
	struct timing stored;
	struct timing actual; /* differs from `stored` while the true times are owed */
	/* What later readings only refer to. It is stored with them, for a replay to start on. */
	struct part earlier;
};

static int64_t interval_of(const struct tick *tick)
{
	return tick->recorded_interval_ns ? tick->recorded_interval_ns : NS_PER_S;
}

static int64_t unit_of(const struct tick *tick)
{
	return interval_of(tick) >= NS_PER_S ? 10000 : 1000;
}

static int64_t time_of(const struct tick *tick)
{
	const int64_t step_ns = unit_of(tick) * UNITS_PER_STEP;

	return tick->time_ns > step_ns ? tick->time_ns - tick->time_ns % step_ns : step_ns;
}

static void block_free(struct encoder *encoder)
{
	vec_for_each(slot, &encoder->slots) {
		vec_free(&slot->description);
		number_row_free(&slot->row);
		part_free(&slot->earlier);
	}
	vec_free(&encoder->slots);
	head_free(&encoder->head);
}

void encoder_free(struct encoder *encoder)
{
	block_free(encoder);
	codec_free(&encoder->codec);
	vec_free(&encoder->listing);
	vec_free(&encoder->owed.bytes);
	vec_free(&encoder->changes.bytes);
	vec_free(&encoder->scratch);
	vec_free(&encoder->numbers);
}

static bool same_links(const struct head *head, const struct tick *tick)
{
	size_t next = 0;

	vec_for_each(reading, &tick->readings) {
		vec_for_each(link, &reading->links) {
			const struct recorded_link *was =
				next < head->links.count ? &head->links.at[next++] : NULL;

			if (!was || link_compare(&was->link, &link->link) != 0 ||
			    strcmp(was->link.name, link->link.name) != 0 ||
			    !netns_same_label(&was->link.netns, &link->link.netns) ||
			    was->renamed_away != reading->renamed_away ||
			    was->moved_away != reading->moved_away)
				return false;
		}
	}
	return next == head->links.count;
}

/* By how much the wall clock has been set since the last sample. */
static int64_t clock_change_ns(const struct encoder *encoder, const struct tick *tick)
{
	return tick->wall_ns - encoder->wall_ns - (time_of(tick) - encoder->time_ns);
}

bool encoder_fits(const struct encoder *encoder, const struct tick *tick)
{
	const struct head *head = &encoder->head;
	const int64_t step_ns = head->unit_ns * UNITS_PER_STEP;

	return !tick->after_gap && interval_of(tick) == head->interval_ns &&
	       same_devices(&head->origin, &tick->origin) &&
	       strcmp(head->origin.host, tick->origin.host) == 0 &&
	       head->origin.is_partial == tick->origin.is_partial &&
	       time_of(tick) >= encoder->time_ns && tick->wall_ns >= encoder->wall_ns + step_ns &&
	       tick->wall_ns + step_ns < head->wall_ns + BLOCK_SPAN_NS &&
	       llabs(clock_change_ns(encoder, tick)) < CLOCK_STEP_NS && same_links(head, tick);
}

static byte_list *entry_begin(struct entries *entries)
{
	entries->count++;
	return &entries->bytes;
}

/* Adds { TYPE: MAP }, whose map is in `bytes`. */
static void add_entry(struct entries *entries, const char *type, const byte_list *bytes)
{
	byte_list *out = entry_begin(entries);

	put_map(out);
	put_text(out, type);
	bytes_add(out, bytes->at, bytes->count);
	put_end(out);
}

static const byte_list *encode(struct encoder *encoder, byte_list *out,
			       const struct codec_field *fields, const void *from)
{
	out->count = 0;
	encoder->codec.out = out;
	fields_put(&encoder->codec, fields, from);
	return out;
}

static void add_new_names(struct encoder *encoder)
{
	while (encoder->schemas_stored < encoder->codec.schemas.count) {
		const struct schema *schema = encoder->codec.schemas.at[encoder->schemas_stored++];
		struct names names = { schema->source ? (char *)counter_family_name(schema->source)
						      : NULL };

		for (size_t i = 0; i < schema->count; i++)
			vec_push(&names.names, (char *)schema->name[i].text);
		add_entry(&encoder->changes, "names",
			  encode(encoder, &encoder->scratch, names_fields, &names));
		vec_free(&names.names);
	}
}

/* Adds the entry unless it is what `last` holds. Returns whether it did. */
static bool add_if_changed(struct encoder *encoder, const char *type,
			   const struct codec_field *fields, const void *from, byte_list *last)
{
	const byte_list *now = encode(encoder, &encoder->scratch, fields, from);

	if (now->count == last->count && memcmp(now->at, last->at, now->count) == 0)
		return false;
	last->count = 0;
	bytes_add(last, now->at, now->count);
	add_new_names(encoder);
	add_entry(&encoder->changes, type, last);
	return true;
}

static void put_timing(byte_list *out, struct encoded_slot *slot)
{
	put_int(out, slot->actual.began - slot->stored.began);
	put_int(out, slot->actual.took - slot->stored.took);
	slot->stored = slot->actual;
}

static void add_owed_times(struct encoder *encoder, size_t number)
{
	struct encoded_slot *slot = &encoder->slots.at[number];
	byte_list *out;

	if (slot->actual.began == slot->stored.began && slot->actual.took == slot->stored.took)
		return;
	out = entry_begin(&encoder->owed);
	put_array(out, 3);
	put_int(out, -1 - (int64_t)number);
	put_timing(out, slot);
}

/* Makes the movers cover all that moved. Returns whether that changed them. */
static bool choose_movers(struct number_row *row, const number_list *now, size_t moved)
{
	size_t covered = 0;
	bool keep;

	vec_for_each(i, &row->movers)
		covered += now->at[*i] != row->numbers.at[*i];
	keep = row->movers.count - covered <= STILL_MOVERS_MAX + covered / 2;
	if (keep && covered == moved)
		return false;
	row->movers.count = keep ? row->movers.count : 0;
	for (uint32_t i = 0; i < now->count; i++)
		if (now->at[i] != row->numbers.at[i])
			vec_push(&row->movers, i);
	vec_unique(&row->movers, id_compare);
	return true;
}

/* Whether a reader takes a move that names no slot for this one's. */
static bool is_next_to_move(const struct encoder *encoder, size_t number)
{
	for (size_t i = encoder->next_slot; i < number; i++)
		if (i % PART_COUNT < SHORT_MOVE_PARTS && encoder->slots.at[i].row.movers.count)
			return false;
	return true;
}

static void add_move(struct encoder *encoder, size_t number, size_t moved)
{
	struct number_row *row = &encoder->slots.at[number].row;
	const number_list *now = &encoder->numbers;
	const bool lists = moved && choose_movers(row, now, moved);
	const bool may_be_short = number % PART_COUNT < SHORT_MOVE_PARTS;
	byte_list *out = entry_begin(&encoder->changes);

	if (may_be_short && moved && !lists && is_next_to_move(encoder, number)) {
		encoder->changes.count += 1 + row->movers.count;
	} else {
		put_array(out, 3 + lists + (moved ? row->movers.count : 0));
		put_uint(out, number);
	}
	if (may_be_short)
		encoder->next_slot = number + 1;
	put_timing(out, &encoder->slots.at[number]);
	if (lists) {
		put_array(out, row->movers.count);
		vec_for_each(i, &row->movers)
			put_uint(out, i == row->movers.at ? *i : *i - i[-1] - 1);
	}
	for (size_t each = 0; moved && each < row->movers.count; each++) {
		const uint32_t i = row->movers.at[each];

		put_int(out, (int64_t)(now->at[i] - row->numbers.at[i]));
		row->numbers.at[i] = now->at[i];
	}
}

static int64_t in_units(const struct encoder *encoder, int64_t ns)
{
	const int64_t unit_ns = encoder->head.unit_ns;

	return (ns + unit_ns / 2) / unit_ns - encoder->time_ns / unit_ns;
}

static void add_part(struct encoder *encoder, size_t number, const struct part *part)
{
	const struct description description = { *part, (uint32_t)number, part->ended_ns != 0 };
	struct encoded_slot *slot = &encoder->slots.at[number];
	/* A counter that appears has counted since the last list, even if that was empty. */
	const bool has_counters = part->values.schema || number % PART_COUNT == PART_COUNTERS;
	const int64_t slack =
		encoder->exact ? 0
			       : encoder->head.interval_ns / encoder->head.unit_ns /
					 (has_counters ? STILL_COUNTERS_SLACK : NO_COUNTERS_SLACK);
	struct timing now = slot->stored;
	bool changed;
	size_t moved = 0;

	if (part->state == PART_SKIPPED && !slot->description.count)
		return;
	changed = add_if_changed(encoder, "part", description_fields, &description,
				 &slot->description);
	part_list_numbers(part, &encoder->numbers);
	number_row_fit(&slot->row, encoder->numbers.count);
	for (size_t i = 0; i < encoder->numbers.count; i++)
		moved += encoder->numbers.at[i] != slot->row.numbers.at[i];
	if (changed || moved)
		add_owed_times(encoder, number);
	if (part->ended_ns) {
		now.began = in_units(encoder, part->began_ns);
		now.took = in_units(encoder, part->ended_ns) - now.began;
	}
	slot->actual = now;
	if (moved || slot->is_paused ||
	    llabs(now.began - slot->stored.began) + llabs(now.took - slot->stored.took) >
		    (changed && has_counters ? 0 : slack))
		add_move(encoder, number, moved);
	else if (!has_counters)
		slot->actual = slot->stored;
	slot->is_paused = false;
}

static void remember(struct encoder *encoder, struct part *memory, const struct part *part)
{
	part_free(memory);
	part_list_numbers(part, &encoder->numbers);
	part_copy(memory, part, encoder->numbers.at);
}

/* The slot keeps the last reading, and stands for a deferred part until its next move. */
static void add_pause(struct encoder *encoder, size_t number)
{
	struct encoded_slot *slot = &encoder->slots.at[number];

	if (slot->description.count)
		add_owed_times(encoder, number);
	else
		add_part(encoder, number, &slot->earlier);
	put_array(entry_begin(&encoder->changes), 1);
	put_uint(&encoder->changes.bytes, number);
	slot->is_paused = true;
}

static void add_slot(struct encoder *encoder, size_t number, const struct link_reading *link)
{
	struct encoded_slot *slot = &encoder->slots.at[number];
	const bool is_rare = part_table[number % PART_COUNT].period_ns;
	struct part part = link->part[number % PART_COUNT];

	if (is_rare && part.state == PART_DEFERRED && !part.ended_ns &&
	    slot->earlier.state == PART_READ) {
		if (!slot->is_paused)
			add_pause(encoder, number);
		return;
	}
	/* If the driver's earlier list of QP counters was never seen, the link's is used. */
	if (is_rare)
		remember(encoder, &slot->earlier, &part);
	else if (part.counters_unchanged)
		part.counters = (slot->earlier.state ? &slot->earlier : &link->part[PART_COUNTERS])
					->counters;
	else if (number % PART_COUNT == PART_DRIVER && part.values.schema)
		remember(encoder, &slot->earlier,
			 &(struct part){ PART_READ, .counters = part.counters });
	add_part(encoder, number, &part);
}

static void begin_block(struct encoder *encoder, const struct tick *tick, byte_list *lead)
{
	const bool continues = same_devices(&encoder->head.origin, &tick->origin);
	struct head head = { .origin = tick->origin,
			     .time_ns = time_of(tick),
			     .wall_ns = MAX(tick->wall_ns, 1),
			     .interval_ns = interval_of(tick),
			     .unit_ns = unit_of(tick),
			     .previous_ns = encoder->lost ? 0 : encoder->time_ns,
			     .after_gap = tick->after_gap || encoder->lost,
			     .file = encoder->file };
	__typeof__(encoder->slots) slots = { 0 };

	vec_for_each(reading, &tick->readings)
		vec_for_each(each, &reading->links)
			vec_push(&head.links,
				 (struct recorded_link){ each->link, reading->renamed_away,
							 reading->moved_away });
	vec_for_each(link, &head.links) {
		const struct recorded_link *old =
			continues ? vec_find(&encoder->head.links, link, link_compare) : NULL;
		const size_t first = old ? (size_t)(old - encoder->head.links.at) * PART_COUNT : 0;

		for (enum part_id id = 0; id < PART_COUNT; id++) {
			vec_push(&slots, (struct encoded_slot){ 0 });
			if (old)
				remember(encoder, &vec_last(&slots)->earlier,
					 &encoder->slots.at[first + id].earlier);
		}
	}
	for (enum part_id id = 0; id < PART_COUNT; id++)
		vec_push(&head.parts, xstrdup(part_table[id].key));
	block_free(encoder);
	encoder->slots = slots;
	encoder->head = head;
	encoder->time_ns = head.time_ns;
	encoder->wall_ns = head.wall_ns;
	encoder->lost = false;
	encoder->codec.schemas.count = encoder->schemas_stored = 0;
	encode(encoder, &encoder->listing, listing_fields, &(struct listing){ 0 });
	encode(encoder, lead, head_fields, &head);
}

/* Returns whether the sample is anything but on time. */
static bool advance_clock(struct encoder *encoder, const struct tick *tick, byte_list *lead)
{
	const int64_t step_ns = encoder->head.unit_ns * UNITS_PER_STEP;
	const int64_t passed_ns = time_of(tick) - encoder->time_ns;
	const int64_t late = passed_ns / step_ns - encoder->head.interval_ns / step_ns;
	const int64_t set = clock_change_ns(encoder, tick) / step_ns;

	encoder->time_ns += passed_ns;
	encoder->wall_ns += passed_ns + set * step_ns;
	if (set)
		put_array(lead, 2);
	put_int(lead, late);
	if (set)
		put_int(lead, set);
	return late || set;
}

static void assemble(struct encoder *encoder, const byte_list *lead, byte_list *body)
{
	put_array(body, 1 + encoder->owed.count + encoder->changes.count);
	bytes_add(body, lead->at, lead->count);
	bytes_add(body, encoder->owed.bytes.at, encoder->owed.bytes.count);
	bytes_add(body, encoder->changes.bytes.at, encoder->changes.bytes.count);
	encoder->owed.count = encoder->owed.bytes.count = 0;
	encoder->changes.count = encoder->changes.bytes.count = 0;
}

void encoder_add(struct encoder *encoder, const struct tick *tick, bool first, byte_list *body)
{
	struct listing listing = { .unmatched = tick->unmatched };
	byte_list lead = { 0 };
	bool has_news = first;
	size_t number = 0;

	encoder->next_slot = 0;
	if (first)
		begin_block(encoder, tick, &lead);
	else
		has_news = advance_clock(encoder, tick, &lead);
	if (tick->list_error.cause)
		listing.error = tick->list_error;
	add_if_changed(encoder, "listing", listing_fields, &listing, &encoder->listing);
	vec_for_each(reading, &tick->readings)
		vec_for_each(link, &reading->links)
			for (enum part_id id = 0; id < PART_COUNT; id++)
				add_slot(encoder, number++, link);
	body->count = 0;
	if (has_news || encoder->changes.count)
		assemble(encoder, &lead, body);
	vec_free(&lead);
}

bool encoder_flush_times(struct encoder *encoder, byte_list *body)
{
	for (size_t number = 0; number < encoder->slots.count; number++)
		add_owed_times(encoder, number);
	body->count = encoder->scratch.count = 0;
	if (!encoder->owed.count)
		return false;
	put_text(&encoder->scratch, "times");
	assemble(encoder, &encoder->scratch, body);
	return true;
}
