// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic mode and qp mode: the optional counters, and auto mode */
#include "cmd/commands.h"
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

int cmd_qp_mode(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);

	vec_for_each(link, &links) {
		struct stat_error err;
		struct qp_mode mode;

		if (mode_read(&cli->host, link, &mode, &err)) {
			cli_fail_link(cli, link, &err);
			continue;
		}
		write_begin(&cli->writer, NULL, SHAPE_RECORD);
		write_fields(&cli->writer, indexed_link_fields, link);
		write_text(&cli->writer, "mode", mode_phrase(&mode).text);
		write_end(&cli->writer);
	}
	vec_free(&links);
	return EXIT_SUCCESS;
}
