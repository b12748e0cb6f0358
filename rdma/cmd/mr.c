// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic mr */
#include "cmd/commands.h"
#include "kernel/mrs.h"

/* MRs belong to a device, so any of its links selects all of them. */
int cmd_mr(struct cli *cli, const struct request *request)
{
	struct printer *printer = &cli->printer;
	link_list links = cli_links(cli, request);

	for (size_t i = 0; i < links.count; i += links_of_device(&links, i)) {
		const struct link *link = &links.at[i];
		struct stat_error err;
		mr_list mrs = { 0 };

		if (mrs_read(&cli->host, link, &request->mrn, &mrs, &err))
			cli_fail_link(cli, link, &err);
		vec_for_each(mr, &mrs) {
			printer->format->open_device(printer, link);
			printer->format->number(printer, "mrn", mr->mrn);
			printer->format->values(printer, &mr->values);
			printer->format->close(printer);
		}
		mrs_free(&mrs);
	}
	vec_free(&links);
	return EXIT_SUCCESS;
}
