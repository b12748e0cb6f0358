// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic flow supported */
#include "flow.h"
#include "tap.h"

/* `obstacle` is NULL for a link that can count. */
static void print_verdict(struct printer *printer, const struct link *link,
			  const struct obstacle *obstacle)
{
	const char *hint = obstacle && obstacle->err.hint[0] ? obstacle->err.hint : NULL;

	printer->format->open(printer, link, link->port, false);
	if (json_of(printer)) {
		json_bool(&printer->json, "supported", !obstacle);
		json_string(&printer->json, "cause", obstacle ? obstacle->cause : NULL);
		json_string(&printer->json, "reason", obstacle ? obstacle->err.what : NULL);
		json_string(&printer->json, "hint", hint);
	} else {
		out_string(printer->out, obstacle ? "supported no: " : "supported yes");
		if (obstacle)
			out_text(printer->out, obstacle->err.what);
		if (hint)
			out_format(printer->out, " (%s)", hint);
	}
	printer->format->close(printer);
}

int cmd_flow_supported(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);

	vec_for_each(link, &links) {
		struct obstacle obstacle;
		struct tap tap;
		const bool blocked = tap_open(&tap, link, &obstacle) || tap_probe(&tap, &obstacle);

		tap_close(&tap);
		if (blocked)
			obstacle_check_removal(&cli->host, link, &obstacle);
		print_verdict(&cli->printer, link, blocked ? &obstacle : NULL);
	}
	if (!links.count && !cli->failed)
		cli_note(cli, "note: there is no RDMA link to ask");
	vec_free(&links);
	return EXIT_SUCCESS;
}
