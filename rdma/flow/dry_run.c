// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic flow count dry-run: a line or a JSON object for each flow. */
#include <arpa/inet.h>

#include "flow.h"
#include "specs.h"

struct written {
	char text[INET6_ADDRSTRLEN];
};

static struct written write_field(const struct spec_field *field, const union flow_key *key,
				  bool is_mask)
{
	const uint8_t *at = spec_field_in(field, key);
	struct written written = { "" };

	if (field->notation == NOTATION_MAC)
		snprintf(written.text, sizeof(written.text), "%02x:%02x:%02x:%02x:%02x:%02x", at[0],
			 at[1], at[2], at[3], at[4], at[5]);
	else if (field->notation == NOTATION_IP)
		inet_ntop(field->size == sizeof(struct in_addr) ? AF_INET : AF_INET6, at,
			  written.text, sizeof(written.text));
	else if (field->notation == NOTATION_HEX || is_mask)
		snprintf(written.text, sizeof(written.text), "0x%0*x", field->size > 1 ? 4 : 2,
			 flow_number_get(at, field->size));
	else
		snprintf(written.text, sizeof(written.text), "%u",
			 flow_number_get(at, field->size));
	return written;
}

static void json_field(struct json *json, const char *name, const struct spec_field *field,
		       const union flow_key *key)
{
	if (field->notation == NOTATION_MAC || field->notation == NOTATION_IP)
		json_string(json, name, write_field(field, key, false).text);
	else
		json_u64(json, name, flow_number_get(spec_field_in(field, key), field->size));
}

static void print_field(struct rows *rows, const struct spec_field *field,
			const struct flow_masked *flow)
{
	if (!rows->json) {
		out_format(rows->out, "%s %s/%s ", field->name,
			   write_field(field, &flow->value, false).text,
			   write_field(field, &flow->mask, true).text);
		return;
	}
	json_object_open(rows->json, field->name);
	json_field(rows->json, "value", field, &flow->value);
	json_field(rows->json, "mask", field, &flow->mask);
	json_object_close(rows->json);
}

static void print_spec(struct rows *rows, const struct spec *spec, const struct flow_masked *flow)
{
	if (rows->json) {
		json_object_open(rows->json, NULL);
		json_string(rows->json, "type", spec->name);
	} else {
		out_format(rows->out, "%s ", spec->name);
	}
	for (const struct spec_field *field = spec->fields; field->name; field++)
		if (spec_field_is_used(field, flow))
			print_field(rows, field, flow);
	if (rows->json)
		json_object_close(rows->json);
}

static void print_flow(struct rows *rows, const struct planned_flow *flow, unsigned int first)
{
	static const struct spec count_action = { "count" };
	const struct spec_list specs = specs_of(&flow->fields);

	if (rows->json)
		json_object_open(rows->json, NULL);
	row_string(rows, "name", flow->rule->name);
	row_number(rows, "priority", first + flow->level);
	row_string(rows, "type", "normal");
	row_string(rows, "flags", "dont-trap");
	if (rows->json)
		json_array_open(rows->json, "specs");
	for (size_t i = 0; i < specs.count; i++)
		print_spec(rows, specs.at[i], &flow->fields);
	print_spec(rows, &count_action, &flow->fields);
	if (rows->json)
		json_array_close(rows->json);
	row_close(rows);
}

void dry_run_print(struct cli *cli, const struct flow_plan *plan, unsigned int first)
{
	struct json *json = cli->rows.json;

	if (json) {
		json->pretty = cli_option(cli, OPT_PRETTY);
		json_array_open(json, NULL);
	}
	vec_for_each(flow, &plan->flows)
		print_flow(&cli->rows, flow, first);
	if (json)
		json_array_close(json);
}
