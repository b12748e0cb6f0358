// SPDX-License-Identifier: GPL-2.0-or-later
#include "printed.h"

#include <stdio.h>
#include <sys/param.h>

#define COUNTER_NAMES_MAX 10000

struct value fact_from_number(enum fact_id id, double number)
{
	const struct fact_info *fact = &fact_table[id];

	if (fact->type == TYPE_REAL)
		return number > -COUNT_MAX && number < COUNT_MAX ? real_value(number, 3)
								 : UNKNOWN_VALUE;
	if (!(number >= 0 && number <= (fact->name_of ? UINT8_MAX : COUNT_MAX)))
		return UNKNOWN_VALUE;
	if (fact->type == TYPE_FLAG)
		return flag_value(number > 0);
	return fact->type == TYPE_NUMBER ? number_value((uint64_t)number) : UNKNOWN_VALUE;
}

struct value fact_from_text(enum fact_id id, const char *text)
{
	const struct fact_info *fact = &fact_table[id];
	double number;
	char *end;

	if (!text[0])
		return UNKNOWN_VALUE;
	if (fact->type == TYPE_TEXT || fact->type == TYPE_LIST)
		return fact_text(id, text);
	if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
		return fact_from_number(id, text[0] == 't');
	for (unsigned int i = 1; fact->name_of && i <= UINT8_MAX; i++)
		if (strcmp(fact->name_of((uint8_t)i), text) == 0)
			return number_value(i);
	number = strtod(text, &end);
	return *end ? UNKNOWN_VALUE : fact_from_number(id, number);
}

struct value fact_unprinted(enum fact_id id)
{
	if (fact_table[id].flags & FACT_ONLY_IF_SET)
		return fact_from_number(id, 0);
	return PARTS_OF_CAUSES & PART_BIT(fact_table[id].part) ? ABSENT_VALUE : UNKNOWN_VALUE;
}

void list_append(char **list, const char *item)
{
	const size_t used = *list ? strlen(*list) : 0, more = strlen(item) + 2;

	*list = xreallocarray(*list, used + more, 1);
	snprintf(*list + used, more, "%s%s", used ? "," : "", item);
}

struct growth growth_of_name(struct counter_names *known, const char *name)
{
	const uint32_t number = name_table_add(&known->names, name);
	const struct schema *schema;

	if (number >= COUNTER_NAMES_MAX)
		return (struct growth){ 0 };
	if (number == known->schemas.count)
		vec_push(&known->schemas, schema_intern(FAMILY_UNKNOWN, &name, 1));
	schema = known->schemas.at[number];
	return (struct growth){ schema->name[0].text, schema_info(schema)[0], PART_DRIVER };
}

void counter_names_free(struct counter_names *known)
{
	name_table_free(&known->names);
	vec_free(&known->schemas);
}

void evidence_add_growth(struct evidence *evidence, const struct growth *growth, int64_t length_ns)
{
	const enum counter_role role = growth->info->role;
	const double seconds = ns_to_seconds(MAX(MAX(growth->span_ns, length_ns), 1));

	if (role && growth->doubt)
		return;
	if (role == ROLE_RX_BYTES || role == ROLE_TX_BYTES) {
		*(role == ROLE_RX_BYTES ? &evidence->rx_bytes : &evidence->tx_bytes) =
			growth->delta;
		evidence->has_bytes = true;
	} else if (role) {
		evidence->packet_rate = real_value(
			MAX(evidence->packet_rate.real, (double)growth->delta / seconds), 0);
	} else if (counts_netdev_bytes(growth->info)
			   ? growth->delta > 0
			   : growth->info->class != CLASS_TRAFFIC &&
				     (growth->delta || growth->doubt || growth->is_saturated ||
				      growth->was_reset)) {
		vec_push(&evidence->counters, *growth);
	}
}

void subtract_flushes(struct evidence *evidence)
{
	vec_for_each(growth, &evidence->counters) {
		if (!growth->info->flushes)
			continue;
		vec_for_each(flushes, &evidence->counters)
			if (strcmp(flushes->name, growth->info->flushes) == 0)
				growth->flushes = MIN(growth->delta, flushes->delta);
		growth->delta -= growth->flushes;
	}
}
