// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic mode, set and unset: the optional counters */
#include "cmd/commands.h"
#include "cmd/settings.h"
#include "kernel/modes.h"

struct optional_counters {
	const struct link *link;
	const char *key;
	word_list names;
};

/* iproute2's text indents each name, and has no space after the last. */
static void write_names(struct writer *writer, const char *key, const void *subject)
{
	const struct optional_counters *counters = subject;

	(void)key;
	if (writer->format == AS_TEXT) {
		out_format(writer->out, "%s ", counters->key);
		vec_for_each(name, &counters->names) {
			out_string(writer->out, name > counters->names.at ? "," : "");
			text_indent(writer);
			out_text(writer->out, *name);
		}
		return;
	}
	write_begin(writer, counters->key, SHAPE_LIST);
	vec_for_each(name, &counters->names)
		write_text(writer, NULL, *name);
	write_end(writer);
}

static const struct field mode_fields[] = {
	{ PART_AT(struct optional_counters, link, link_fields) },
	{ .write = write_names },
	{ 0 },
};

static void print_optional(struct writer *writer, const struct link *link,
			   const statistic_list *statistics, bool supported)
{
	struct optional_counters counters = { link, supported ? "supported optional-counters"
							      : "optional-counters" };

	vec_for_each(statistic, statistics)
		if (statistic->optional && (supported || statistic->enabled))
			vec_push(&counters.names, (char *)statistic->name);
	if (counters.names.count)
		write_record(writer, mode_fields, &counters);
	vec_free(&counters.names);
}

int cmd_mode(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);

	vec_for_each(link, &links) {
		statistic_list statistics;
		struct stat_error err;
		const int ret = statistics_read(&cli->host, link, &statistics, &err);

		if (ret)
			cli_fail_link(cli, link, &err);
		print_optional(&cli->writer, link, &statistics, request_has(request, KW_SUPPORTED));
		vec_free(&statistics);
		if (ret == -ENOSYS)
			break;
	}
	vec_free(&links);
	return EXIT_SUCCESS;
}

int check_set(const struct request *request, struct stat_error *err)
{
	if (setting_check_links(request, err))
		return -err->cause;
	if (!request_has(request, KW_OPTIONAL_NAMES) && !request_has(request, KW_OPTIONAL_ALL))
		return error_set(err, EINVAL, "\"optional-counters\" is missing");
	return 0;
}

static int apply_optional(struct host *host, const link_list *links, const struct request *request,
			  struct stat_error *err)
{
	return optional_counters_set(host, links, &request->optional_counters, err);
}

/* "unset" is "set" with no names. */
int cmd_set(struct cli *cli, const struct request *request)
{
	const glob_list *names = &request->optional_counters;
	const bool names_none = !names->count || optional_means_all(names);

	setting_apply(cli, request, (struct setting){ apply_optional, .may_skip_all = names_none });
	return EXIT_SUCCESS;
}
