// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic flow count dry-run: a line or a JSON object for each flow. */
#include <arpa/inet.h>

#include "flow.h"
#include "specs.h"

struct spelling {
	char text[INET6_ADDRSTRLEN];
};

static struct spelling spell(const struct spec_field *field, const union flow_key *key,
			     bool is_mask)
{
	const uint8_t *at = spec_field_in(field, key);
	struct spelling spelling = { "" };

	if (field->notation == NOTATION_MAC)
		snprintf(spelling.text, sizeof(spelling.text), "%02x:%02x:%02x:%02x:%02x:%02x",
			 at[0], at[1], at[2], at[3], at[4], at[5]);
	else if (field->notation == NOTATION_IP)
		inet_ntop(field->size == sizeof(struct in_addr) ? AF_INET : AF_INET6, at,
			  spelling.text, sizeof(spelling.text));
	else if (field->notation == NOTATION_HEX || is_mask)
		snprintf(spelling.text, sizeof(spelling.text), "0x%0*x", field->size > 1 ? 4 : 2,
			 flow_number_get(at, field->size));
	else
		snprintf(spelling.text, sizeof(spelling.text), "%u",
			 flow_number_get(at, field->size));
	return spelling;
}

static void write_half(struct writer *writer, const char *name, const struct spec_field *field,
		       const union flow_key *key)
{
	if (field->notation == NOTATION_MAC || field->notation == NOTATION_IP)
		write_text(writer, name, spell(field, key, false).text);
	else
		write_number(writer, name, flow_number_get(spec_field_in(field, key), field->size));
}

static void write_match(struct writer *writer, const struct spec_field *field,
			const struct flow_masked *flow)
{
	if (writer->format == AS_TEXT) {
		out_format(writer->out, "%s %s/%s ", field->name,
			   spell(field, &flow->value, false).text,
			   spell(field, &flow->mask, true).text);
		return;
	}
	write_begin(writer, field->name, SHAPE_RECORD);
	write_half(writer, "value", field, &flow->value);
	write_half(writer, "mask", field, &flow->mask);
	write_end(writer);
}

static void write_spec(struct writer *writer, const struct spec *spec,
		       const struct flow_masked *flow)
{
	write_begin(writer, NULL, SHAPE_RECORD);
	if (writer->format == AS_TEXT)
		write_flag(writer, spec->name, true);
	else
		write_text(writer, "type", spec->name);
	for (const struct spec_field *field = spec->fields; field->name; field++)
		if (spec_field_is_used(field, flow))
			write_match(writer, field, flow);
	write_end(writer);
}

struct shown_flow {
	const char *name;
	uint32_t priority;
	const char *type, *flags;
	const struct flow_masked *match;
};

static void write_specs(struct writer *writer, const char *key, const void *subject)
{
	static const struct spec count_action = { "count" };
	const struct flow_masked *match = ((const struct shown_flow *)subject)->match;
	const struct spec_list specs = specs_of(match);

	write_begin(writer, key, SHAPE_LIST);
	for (size_t i = 0; i < specs.count; i++)
		write_spec(writer, specs.at[i], match);
	write_spec(writer, &count_action, match);
	write_end(writer);
}

static const struct field plan_fields[] = {
	{ "name", MEMBER(struct shown_flow, name) },
	{ "priority", MEMBER(struct shown_flow, priority) },
	{ "type", MEMBER(struct shown_flow, type) },
	{ "flags", MEMBER(struct shown_flow, flags) },
	{ "specs", .write = write_specs },
	{ 0 },
};

void dry_run_print(struct cli *cli, const struct flow_plan *plan, unsigned int first)
{
	write_begin(&cli->writer, NULL, SHAPE_LIST);
	vec_for_each(flow, &plan->flows)
		write_record(&cli->writer, plan_fields,
			     &(struct shown_flow){ flow->rule->name, first + flow->level, "normal",
						   "dont-trap", &flow->fields });
	write_end(&cli->writer);
}
