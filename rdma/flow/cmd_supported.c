// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic flow supported */
#include "flow.h"

struct support {
	const struct link *link;
	bool is_supported;
	struct obstacle obstacle; /* all zeros if it is supported */
};

static void write_sentence(struct writer *writer, const char *key, const void *subject)
{
	const struct support *support = subject;
	const struct stat_error *err = &support->obstacle.err;

	out_format(writer->out, "%s %s", key, support->is_supported ? "yes" : "no: ");
	out_text(writer->out, err->what);
	if (err->hint[0])
		out_format(writer->out, " (%s)", err->hint);
}

static const struct field support_fields[] = {
	{ PART_AT(struct support, link, link_fields) },
	{ "supported", FIELD_TEXT_ONLY, .write = write_sentence },
	{ "supported", FIELD_NO_TEXT, MEMBER(struct support, is_supported) },
	{ "cause", FIELD_NO_TEXT, MEMBER(struct support, obstacle.cause) },
	{ "reason", FIELD_NO_TEXT, MEMBER(struct support, obstacle.err.what) },
	{ "hint", FIELD_NO_TEXT, MEMBER(struct support, obstacle.err.hint) },
	{ 0 },
};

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
		write_record(&cli->writer, support_fields,
			     &(struct support){ link, !blocked,
						blocked ? obstacle : (struct obstacle){ 0 } });
	}
	if (!links.count && !cli->failed)
		cli_note(cli, "note: there is no RDMA link to ask");
	vec_free(&links);
	return EXIT_SUCCESS;
}
