// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic flow count: from the request to a plan, which is then printed or installed. */
#include "cmd/commands.h"
#include "flow.h"

static int check_request(const struct request *request, struct stat_error *err)
{
	if (request->rules && request->words.count) {
		error_set(err, EINVAL, "\"rules\" and \"%s\" cannot be used together",
			  request->words.at[0]);
		return error_hint(err, "put the match on a line of the file");
	}
	if (forbid_pair(request, KW_RULES, KW_NAME, err))
		return error_hint(err, "each line of the file has its own name");
	if (request_has(request, KW_DRY_RUN) ||
	    !require_link(request, "flows are installed on a port", err))
		return 0;
	return error_hint(err, "\"rdma statistic flow supported\" lists the links that can count");
}

static int load_rules(const struct request *request, struct flow_rules *rules,
		      struct stat_error *err)
{
	FILE *file;
	int ret;

	if (!request->rules)
		return flow_rules_add(rules, request->name, &request->words, err);
	if (strcmp(request->rules, "-") == 0)
		return flow_rules_read(rules, stdin, "stdin", err);
	file = fopen(request->rules, "re");
	if (!file)
		return error_system(err, errno, "cannot open the rules file \"%s\"",
				    request->rules);
	ret = flow_rules_read(rules, file, request->rules, err);
	fclose(file);
	return ret;
}

static void warn_of_roce(struct cli *cli, const struct flow_rules *rules)
{
	struct stat_error warning;

	vec_for_each(rule, &rules->list) {
		if (!flow_match_is_roce(&rule->match))
			continue;
		error_set(
			&warning, 0,
			"\"udp dport 4791\" will probably count nothing: RoCE traffic bypasses the "
			"Ethernet steering tables; \"rdma statistic watch\" shows it");
		flow_rules_blame(rules, rule->line, &warning);
		cli_note(cli, "warning: %s", warning.what);
		return;
	}
}

int cmd_flow_count(struct cli *cli, const struct request *request)
{
	const unsigned int first = (unsigned int)request->priority;
	struct flow_rules rules = { 0 };
	struct flow_plan plan = { 0 };
	struct stat_error err;

	if (check_request(request, &err) || load_rules(request, &rules, &err) ||
	    flow_plan_make(&rules, first, &plan, &err)) {
		cli_fail(cli, &err);
	} else {
		warn_of_roce(cli, &rules);
		if (request_has(request, KW_DRY_RUN))
			dry_run_print(cli, &plan, first);
		else
			counting_run(cli, request, &plan);
	}
	flow_plan_free(&plan);
	flow_rules_free(&rules);
	return EXIT_SUCCESS;
}
