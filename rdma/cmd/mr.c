// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic mr */
#include "cmd/commands.h"
#include "kernel/mrs.h"

struct shown_mr {
	const struct link *link;
	uint32_t mrn;
	/* Both are NULL without the keyword "owner". */
	const struct owner *owner;
	const struct workload *workload;
	struct shown_values values;
};

static const struct field mr_fields[] = {
	{ PART_AT(struct shown_mr, link, device_fields) },
	{ "mrn", MEMBER(struct shown_mr, mrn) },
	{ PART_AT(struct shown_mr, owner, owner_fields) },
	{ PART_AT(struct shown_mr, workload, workload_fields) },
	{ PART(struct shown_mr, values, value_fields) },
	{ 0 },
};

/* `creator` is NULL if the request neither selects by owner nor shows it. */
static void print_mr(struct cli *cli, const struct request *request, const struct link *link,
		     const struct mr *mr, const struct creator *creator)
{
	const struct thread thread =
		creator ? thread_of(&cli->host.procs, creator) : (struct thread){ 0 };
	struct shown_mr shown = { link, mr->mrn, .values = { &cli->counters, &mr->values, 1 } };
	struct workload workload;

	if (!qp_filter_passes(&request->filter, 0, 0, &thread) ||
	    (cli->counters.nonzero && !has_shown_values(&shown.values)))
		return;
	if (request_has(request, KW_OWNER)) {
		workload = thread_workload(&thread);
		shown.owner = &thread.owner;
		shown.workload = &workload;
	}
	write_record(&cli->writer, mr_fields, &shown);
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
