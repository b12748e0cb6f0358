// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/help.h"

#include "flow/flow_words.h"

#define SUMMARY_COLUMN 26
#define COMMAND_SUMMARY_COLUMN 10

static const char *prefix_of(const struct cli *cli)
{
	return strcmp(cli->name, "rdma") == 0 ? "rdma [OPTIONS] statistic" : "rdmastat [OPTIONS]";
}

static void print_word(struct out *out, const char *name, const char *value, const char *summary)
{
	const int width = (int)(2 + strlen(name) + (value ? 1 + strlen(value) : 0));

	out_format(out, "  %s%s%s", name, value ? " " : "", value ? value : "");
	if (width >= SUMMARY_COLUMN - 1)
		out_format(out, "\n%*s", SUMMARY_COLUMN, "");
	else
		out_format(out, "%*s", SUMMARY_COLUMN - width, "");
	out_wrapped(out, summary, SUMMARY_COLUMN);
}

static void print_options(struct out *out)
{
	out_string(out, "\nOptions:\n");
	for (enum option_id id = 0; id < OPT_COUNT; id++) {
		struct phrase names = { "" };

		if (!option_specs[id].flag[2])
			phrase_add(&names, "%s", option_specs[id].flag);
		phrase_add(&names, "-%s", option_specs[id].name);
		print_word(out, names.text, id == OPT_BATCH ? "FILE" : NULL,
			   option_specs[id].summary);
	}
}

/* Further lines hang under the second word. */
static void print_usage(struct out *out, const char *usage, int indent)
{
	const int first = (int)strcspn(usage, " ") + 1;

	out_format(out, "%*s%.*s", indent, "", first, usage);
	out_wrapped(out, usage + first, (size_t)indent + (size_t)first);
}

static void print_command(struct out *out, const struct command *command)
{
	if (command->flags & COMMAND_ALIAS)
		return;
	print_usage(out, command->usage, 2);
	out_format(out, "%*s", COMMAND_SUMMARY_COLUMN, "");
	out_wrapped(out, command->summary, COMMAND_SUMMARY_COLUMN);
}

static void print_group(struct cli *cli, const struct command *group)
{
	struct out *out = &cli->out;

	out_format(out, "Usage: %s COMMAND [help]\n\nCommands:\n", prefix_of(cli));
	for (const struct command *child = group->children; child->name; child++) {
		print_command(out, child);
		for (const struct command *below = child->children; below && below->name; below++)
			print_command(out, below);
	}
	out_string(out,
		   "\nL is DEV/PORT, DEV for every port, or a netdev; to read, also a list or a "
		   "glob.\n"
		   "FILTER is cntn LIST, lqpn LIST, pid LIST, qp-type T, comm NAME, cgroup PATH,\n"
		   "job ID, pod NAME, user NAME or kernel.\n"
		   "KEY is pid, job, pod, user, cgroup or peer.\n"
		   "LIST is numbers and ranges, as in 178,180-190 or 0xb2.\n"
		   "S is seconds, or has a unit, as in 500ms, 10m or 1h30m.\n"
		   "REPLAY is any of read PATH, from TIME and to TIME, which show a recording.\n"
		   "With netns all or netns NAME,..., a read covers other network namespaces.\n");
}

static void print_leaf(struct cli *cli, const struct command *command)
{
	struct out *out = &cli->out;

	out_format(out, "Usage: %s\n", prefix_of(cli));
	print_usage(out, command->usage, 7);
	out_string(out, "\n  ");
	out_wrapped(out, command->summary, 2);
	if (command->keywords)
		out_string(out, "\nKeywords:\n");
	for (const uint8_t *id = command->keywords; id && *id; id++)
		print_word(out, keywords[*id].name, keywords[*id].value, keywords[*id].summary);
	if (command->flags & COMMAND_MATCHES)
		out_string(out, "\nMatches:\n");
	for (size_t i = 0; (command->flags & COMMAND_MATCHES) && i < FLOW_WORD_COUNT; i++)
		print_word(out, flow_words[i].name, flow_words[i].value, flow_words[i].summary);
}

static bool is_group(const struct command *command)
{
	for (const struct command *child = command->children; child && child->name; child++)
		if (!(child->flags & COMMAND_ALIAS))
			return true;
	return false;
}

void help_print(struct cli *cli, const struct command *root, const struct command *command)
{
	if (!command) {
		out_string(&cli->out, "Usage: rdma [OPTIONS] OBJECT { COMMAND | help }\n"
				      "       rdma [OPTIONS] -batch FILE\n\nObjects:\n");
		print_word(&cli->out, "statistic", NULL,
			   "counters of links, QPs, processes and flows");
		print_word(&cli->out, "dev, link, resource, system, monitor", NULL,
			   "are handed to the next rdma on PATH, iproute2's");
		print_options(&cli->out);
	} else if (is_group(command)) {
		print_group(cli, command);
		if (command == root)
			print_options(&cli->out);
	} else {
		print_leaf(cli, command);
	}
	out_format(&cli->out, "\nThe manual is %s(8).\n",
		   command && command->manual ? command->manual : "rdmastat");
}
