// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic explain */
#include <bsd/string.h>

#include "cmd/commands.h"
#include "model/wc_status.h"
#include "output/advice.h"

#define INDENT 2

static void put_entry(struct writer *writer, const void *result)
{
	const struct counter_info *info = result;
	struct out *out = writer->out;

	out_format(out, "%s (%s): %s %s, %u bits", info->name, counter_family_name(info->family),
		   counter_class_name(info->class), counter_kind_name(info->kind), info->bits);
	if (info->unit != UNIT_NONE)
		out_format(out, ", in %s",
			   info->unit == UNIT_WORDS ? "4-byte words"
						    : counter_unit_name(info->unit));
	if (info->role)
		out_format(out, ", part of %s", counter_role_name(info->role));
	out_char(out, '\n');
	out_explanation(out, INDENT, info->meaning, info->cause, info->next);
}

struct shown_entry {
	struct counter_info info;
	const char *source, *kind, *unit, *class, *role;
	uint32_t bits;
};

static const struct field entry_fields[] = {
	{ "name", MEMBER(struct shown_entry, info.name) },
	{ "source", MEMBER(struct shown_entry, source) },
	{ "kind", MEMBER(struct shown_entry, kind) },
	{ "unit", MEMBER(struct shown_entry, unit) },
	{ "class", MEMBER(struct shown_entry, class) },
	{ "bits", MEMBER(struct shown_entry, bits) },
	{ "part_of", MEMBER(struct shown_entry, role) },
	{ "meaning", MEMBER(struct shown_entry, info.meaning) },
	{ "cause", MEMBER(struct shown_entry, info.cause) },
	{ "next", MEMBER(struct shown_entry, info.next) },
	{ 0 },
};

static void write_entry(struct writer *writer, const void *result)
{
	const struct counter_info *info = result;

	write_record(writer, entry_fields,
		     &(struct shown_entry){
			     *info, counter_family_name(info->family),
			     counter_kind_name(info->kind), counter_unit_name(info->unit),
			     counter_class_name(info->class),
			     info->role ? counter_role_name(info->role) : NULL, info->bits });
}

static void write_catalogue_entry(struct writer *writer, const struct counter_info *info)
{
	write_result(writer, &(struct printout){ put_entry, write_entry, entry_fields }, info);
}

static void put_status(struct writer *writer, const void *result)
{
	static const char none[] = "no counter shows it";
	const struct wc_status *status = result;
	struct out *out = writer->out;

	out_format(out, "%s: completion status %td, \"%s\"\n", status->name, status - wc_statuses,
		   status->text);
	out_explanation(out, INDENT, status->meaning, status->cause, status->next);
	if (!status->local && !status->remote)
		return;
	out_paragraph(out, INDENT, "Here:", status->local ? status->local : none);
	out_paragraph(out, INDENT, "Peer:", status->remote ? status->remote : none);
}

static struct value get_source(const void *status)
{
	(void)status;
	return text_value("completion");
}

static struct value get_number(const void *status)
{
	return number_value((uint64_t)((const struct wc_status *)status - wc_statuses));
}

static void write_names(struct writer *writer, const char *key, const void *names)
{
	write_split(writer, key, *(const char *const *)names, ' ');
}

static const struct field status_fields[] = {
	{ "name", MEMBER(struct wc_status, name) },
	{ "source", .get = get_source },
	{ "status", .get = get_number },
	{ "text", MEMBER(struct wc_status, text) },
	{ "meaning", MEMBER(struct wc_status, meaning) },
	{ "cause", MEMBER(struct wc_status, cause) },
	{ "next", MEMBER(struct wc_status, next) },
	{ "local_counters", .write = write_names, MEMBER(struct wc_status, local) },
	{ "remote_counters", .write = write_names, MEMBER(struct wc_status, remote) },
	{ 0 },
};

static void write_status(struct writer *writer, const void *status)
{
	write_record(writer, status_fields, status);
}

static void write_wc_status(struct writer *writer, const struct wc_status *status)
{
	write_result(writer, &(struct printout){ put_status, write_status, status_fields }, status);
}

static bool is_asked_for(const char *word, const struct counter_info *info)
{
	return glob_match(word, info->name) || catalogue_find(info->family, word) == info ||
	       (info->role && strcmp(word, counter_role_name(info->role)) == 0) ||
	       strcmp(word, counter_family_name(info->family)) == 0;
}

/* Returns how many rows `word` selects; NULL selects all. */
static size_t explain(struct cli *cli, const char *word)
{
	size_t found = 0;

	for (size_t i = 0; i < catalogue_size; i++) {
		if (word && !is_asked_for(word, &catalogue[i]))
			continue;
		write_catalogue_entry(&cli->writer, &catalogue[i]);
		found++;
	}
	return found;
}

/* A status's text may come as several words. Returns how many words from `first` on it took. */
static size_t explain_status(struct cli *cli, const word_list *words, size_t first)
{
	const struct wc_status *status = NULL;
	char text[128] = "";
	size_t taken = 0;

	for (size_t i = first; i < words->count; i++) {
		if ((i > first && strlcat(text, " ", sizeof(text)) >= sizeof(text)) ||
		    strlcat(text, words->at[i], sizeof(text)) >= sizeof(text))
			break;
		if (wc_status_find(text)) {
			status = wc_status_find(text);
			taken = i - first + 1;
		}
	}
	if (status)
		write_wc_status(&cli->writer, status);
	return taken;
}

static size_t explain_statuses(struct cli *cli, const char *glob)
{
	size_t found = 0;

	for (size_t i = 0; i < WC_STATUS_COUNT; i++) {
		if (strcmp(glob, "completion") != 0 && !glob_match(glob, wc_statuses[i].name))
			continue;
		write_wc_status(&cli->writer, &wc_statuses[i]);
		found++;
	}
	return found;
}

int cmd_explain(struct cli *cli, const struct request *request)
{
	const word_list *words = &request->words;
	struct stat_error err;

	if (!words->count)
		explain(cli, NULL);
	for (size_t i = 0, taken; i < words->count; i += taken ? taken : 1) {
		/* A counter comes first: bnxt_re has one that is called bad_resp_err. */
		taken = explain(cli, words->at[i]) ? 1 : explain_status(cli, words, i);
		if (taken || explain_statuses(cli, words->at[i]))
			continue;
		error_set(&err, ENOENT,
			  "the catalogue has no counter \"%.80s\", and no such completion status",
			  words->at[i]);
		error_hint(&err,
			   "try a glob such as '*retrans*', or a status from 0 to %d; a counter "
			   "that it lacks is still "
			   "shown everywhere",
			   WC_STATUS_COUNT - 1);
		cli_fail(cli, &err);
	}
	return EXIT_SUCCESS;
}
