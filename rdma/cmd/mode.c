// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic mode, set and unset: the optional counters */
#include "cmd/commands.h"
#include "cmd/settings.h"
#include "kernel/modes.h"

static void print_optional(struct printer *printer, const struct link *link,
			   const statistic_list *statistics, bool supported)
{
	const char *key = supported ? "supported optional-counters" : "optional-counters";
	word_list names = { 0 };

	vec_for_each(statistic, statistics)
		if (statistic->optional && (supported || statistic->enabled))
			vec_push(&names, (char *)statistic->name);
	if (names.count) {
		printer->format->open(printer, link, link->port, false);
		printer->format->names(printer, key, &names);
		printer->format->close(printer);
	}
	vec_free(&names);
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
		print_optional(&cli->printer, link, &statistics,
			       request_has(request, KW_SUPPORTED));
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
