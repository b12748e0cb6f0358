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

static void print_field(struct printer *printer, const struct spec_field *field,
			const struct flow_masked *flow)
{
	if (!json_of(printer)) {
		out_format(printer->out, "%s %s/%s ", field->name,
			   write_field(field, &flow->value, false).text,
			   write_field(field, &flow->mask, true).text);
		return;
	}
	json_object_open(&printer->json, field->name);
	json_field(&printer->json, "value", field, &flow->value);
	json_field(&printer->json, "mask", field, &flow->mask);
	json_object_close(&printer->json);
}

static void print_spec(struct printer *printer, const struct spec *spec,
		       const struct flow_masked *flow)
{
	if (json_of(printer)) {
		json_object_open(&printer->json, NULL);
		json_string(&printer->json, "type", spec->name);
	} else {
		out_format(printer->out, "%s ", spec->name);
	}
	for (const struct spec_field *field = spec->fields; field->name; field++)
		if (spec_field_is_used(field, flow))
			print_field(printer, field, flow);
	if (json_of(printer))
		json_object_close(&printer->json);
}

static void print_flow(struct printer *printer, const struct planned_flow *flow, unsigned int first)
{
	static const struct spec count_action = { "count" };
	const struct spec_list specs = specs_of(&flow->fields);

	if (json_of(printer))
		json_object_open(&printer->json, NULL);
	printer->format->string(printer, "name", flow->rule->name);
	printer->format->number(printer, "priority", first + flow->level);
	printer->format->string(printer, "type", "normal");
	printer->format->string(printer, "flags", "dont-trap");
	if (json_of(printer))
		json_array_open(&printer->json, "specs");
	for (size_t i = 0; i < specs.count; i++)
		print_spec(printer, specs.at[i], &flow->fields);
	print_spec(printer, &count_action, &flow->fields);
	if (json_of(printer))
		json_array_close(&printer->json);
	printer->format->close(printer);
}

void dry_run_print(struct cli *cli, const struct flow_plan *plan, unsigned int first)
{
	print_begin_list(&cli->printer);
	vec_for_each(flow, &plan->flows)
		print_flow(&cli->printer, flow, first);
	print_end_list(&cli->printer);
}
