// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic mr */
#include "cmd/commands.h"
#include "kernel/mrs.h"

/* `creator` is NULL if the request neither selects by owner nor shows it. */
static void print_mr(struct cli *cli, const struct request *request, const struct link *link,
		     const struct mr *mr, const struct creator *creator)
{
	const struct thread thread =
		creator ? thread_of(&cli->host.procs, creator) : (struct thread){ 0 };
	struct printer *printer = &cli->printer;

	if (!qp_filter_passes(&request->filter, 0, 0, &thread) ||
	    (printer->nonzero && !printer_wants(printer, &mr->values)))
		return;
	printer->format->open_device(printer, link);
	printer->format->number(printer, "mrn", mr->mrn);
	if (request_has(request, KW_OWNER)) {
		const struct workload workload = thread_workload(&thread);

		print_owner(printer, &thread.owner);
		print_workload(printer, &workload);
	}
	printer->format->values(printer, &mr->values);
	printer->format->close(printer);
}

static void print_device(struct cli *cli, const struct request *request, const struct link *link)
{
	struct creator *creators = NULL;
	struct stat_error err;
	mr_list mrs = { 0 };

	if (mrs_read(&cli->host, link, &request->mrn, &mrs, &err))
		cli_fail_link(cli, link, &err);
	if ((request_has(request, KW_OWNER) || qp_filter_asks_for_process(&request->filter)) &&
	    mr_creators_read(&cli->host, link, &mrs, &creators, &err))
		cli_fail_link(cli, link, &err);
	/* Printing can wait for a pager, and a socket would keep a dead pod's namespace alive. */
	nl_leave(&cli->host.nl);
	for (size_t i = 0; i < mrs.count; i++)
		print_mr(cli, request, link, &mrs.at[i], creators ? &creators[i] : NULL);
	free(creators);
	mrs_free(&mrs);
}

/* MRs belong to a device, so any of its links selects all of them. */
int cmd_mr(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);

	for (size_t i = 0; i < links.count; i += links_of_device(&links, i))
		print_device(cli, request, &links.at[i]);
	vec_free(&links);
	return EXIT_SUCCESS;
}
