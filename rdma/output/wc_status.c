// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/wc_status.h"

#include "output/advice.h"

#define INDENT 2
#define LABEL_COLUMNS 7

static void text_counters(struct out *out, const char *label, const char *names)
{
	out_format(out, "%*s%-*s", INDENT, "", LABEL_COLUMNS, label);
	out_wrapped(out, names ? names : "no counter shows it", INDENT + LABEL_COLUMNS);
}

static void as_text(struct out *out, const struct wc_status *status)
{
	out_format(out, "%s: completion status %td, \"%s\"\n", status->name, status - wc_statuses,
		   status->text);
	out_explanation(out, INDENT, status->meaning, status->cause, status->next);
	if (!status->local && !status->remote)
		return;
	text_counters(out, "Here:", status->local);
	text_counters(out, "Peer:", status->remote);
}

static void json_counters(struct json *json, const char *key, const char *names)
{
	json_array_open(json, key);
	while (names && *names) {
		char *name = xstrndup(names, strcspn(names, " "));

		json_string(json, NULL, name);
		names += strlen(name);
		names += *names == ' ';
		free(name);
	}
	json_array_close(json);
}

static void as_json(struct json *json, const struct wc_status *status)
{
	json_object_open(json, NULL);
	json_string(json, "name", status->name);
	json_string(json, "source", "completion");
	json_u64(json, "status", (uint64_t)(status - wc_statuses));
	json_string(json, "text", status->text);
	json_string(json, "meaning", status->meaning);
	json_string(json, "cause", status->cause);
	json_string(json, "next", status->next);
	json_counters(json, "local_counters", status->local);
	json_counters(json, "remote_counters", status->remote);
	json_object_close(json);
}

void print_wc_status(struct printer *printer, const struct wc_status *status)
{
	if (printer->format->is_for_people)
		as_text(printer->out, status);
	else
		as_json(&printer->json, status);
}
