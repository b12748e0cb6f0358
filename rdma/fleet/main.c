// SPDX-License-Identifier: GPL-2.0-or-later
/* rdmastat-fleet: statistic fleet */
#include "base/clock.h"
#include "base/hostlist.h"
#include "cmd/companion.h"
#include "inputs.h"
#include "print.h"

/* Any other way to fail would read as a warning, whose status is 1. */
static const struct oom_message no_memory_text = { "RDMA UNKNOWN - out of memory\n",
						   HEALTH_UNKNOWN };
static const struct oom_message no_memory_json = {
	"[{\"role\":\"silent\",\"status\":\"UNKNOWN\",\"host\":null,\"ifname\":null,\"port\":null,"
	"\"rule\":\"input\",\"problem\":\"out of memory\",\"cause\":null,\"next\":null}]\n",
	HEALTH_UNKNOWN
};

static int check_words(const struct request *request, struct stat_error *err)
{
	if (forbid_pair(request, KW_PROMETHEUS, KW_READ, err) ||
	    forbid_pair(request, KW_MATCH, KW_READ, err))
		return -err->cause;
	if (request->from_ns > realtime_ns())
		return error_set(err, EINVAL, "\"from\" is in the future");
	if (request->prometheus || request->read)
		return 0;
	error_set(err, EINVAL, "\"fleet\" needs \"prometheus URL\" or \"read PATH\"");
	return error_hint(
		err,
		"PATH is a folder of recordings, or a file of clush's or pdsh's lines, or \"-\"");
}

static void read_path(struct fleet *fleet, const char *path)
{
	const bool is_stdin = strcmp(path, "-") == 0;
	struct stat_error err;
	FILE *file;

	if (!is_stdin && holds_recordings(path)) {
		read_recordings(fleet, path);
		return;
	}
	file = is_stdin ? stdin : fopen(path, "re");
	if (!file) {
		error_system(&err, errno, "cannot read %s", path);
		fleet_add_problem(fleet, &err);
		return;
	}
	read_lines(fleet, file, is_stdin ? "standard input" : path);
	if (!is_stdin)
		fclose(file);
}

/* A list that is no good fails the command before anything is read. */
static int expand_expected(const struct request *request, word_list *names, struct stat_error *err)
{
	if (request->expected_hosts && hostlist_expand(request->expected_hosts, names, err))
		return error_prefix(err, "expect hosts");
	return 0;
}

static void print(struct cli *cli, const struct fleet_verdict *verdict)
{
	print_verdict(&cli->writer, verdict,
		      cli_option(cli, OPT_ONELINE)   ? EXTENT_LINE
		      : cli_option(cli, OPT_DETAILS) ? EXTENT_ALL
						     : EXTENT_FEW);
	if (cli->writer.format != AS_TEXT)
		vec_for_each(note, &verdict->notes)
			cli_warn(cli, note);
}

static int run(struct cli *cli, const struct request *request)
{
	const int64_t now_ns = realtime_ns();
	struct fleet fleet = { request->from_ns, request->to_ns, request->expected_links,
			       request->expected_speed };
	word_list expected = { 0 };
	struct fleet_verdict verdict;
	struct stat_error err;
	enum health health;

	on_out_of_memory(cli_option(cli, OPT_JSON) ? &no_memory_json : &no_memory_text);
	if (check_words(request, &err) || expand_expected(request, &expected, &err)) {
		cli_fail(cli, &err);
		fleet_add_problem(&fleet, &err);
	} else if (request->prometheus) {
		read_prometheus(&fleet, request->prometheus, request->match);
	} else {
		read_path(&fleet, request->read);
	}
	/* Only now, since a parallel shell's lines may be of a time after the start. */
	if (fleet.to_ns ? fleet.to_ns > now_ns : fleet.from_ns)
		fleet.to_ns = now_ns;
	if (fleet.hosts.count || !fleet.problems.count)
		fleet_expect_hosts(&fleet, &expected);
	verdict = fleet_correlate(&fleet, &request->filter);
	print(cli, &verdict);
	health = verdict.level;
	fleet_verdict_free(&verdict);
	fleet_free(&fleet);
	words_free(&expected);
	return (int)(cli_flush(cli) ? health : HEALTH_UNKNOWN);
}

int main(int argc, char **argv)
{
	return companion_main("rdmastat-fleet", argc, argv, run);
}
