// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic mode, set and unset: the optional counters */
#include "cmd/commands.h"
#include "cmd/settings.h"
#include "kernel/modes.h"

/* iproute2's text indents each name, and has no space after the last. */
static void put_names(struct writer *writer, const char *key, const statistic_list *statistics)
{
	out_format(writer->out, "%s ", key);
	vec_for_each(statistic, statistics) {
		out_string(writer->out, statistic > statistics->at ? "," : "");
		text_indent(writer);
		out_text(writer->out, statistic->name);
	}
}

static void print_optional(struct writer *writer, const struct link *link,
			   statistic_list *statistics, bool supported)
{
	const char *key = supported ? "supported optional-counters" : "optional-counters";

	vec_keep(statistic, statistics, statistic->optional && (supported || statistic->enabled));
	if (!statistics->count)
		return;
	write_begin(writer, NULL, SHAPE_RECORD);
	write_fields(writer, link_fields, link);
	if (writer->format == AS_TEXT) {
		put_names(writer, key, statistics);
	} else {
		write_begin(writer, key, SHAPE_LIST);
		vec_for_each(statistic, statistics)
			write_text(writer, NULL, statistic->name);
		write_end(writer);
	}
	write_end(writer);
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
