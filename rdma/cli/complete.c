// SPDX-License-Identifier: GPL-2.0-or-later
/* Shell completion: the grammar's words, and the names that this host has now. */
#include <stdio.h>

#include "cli/help.h"
#include "flow/flow_words.h"
#include "kernel/link_names.h"
#include "kernel/members.h"
#include "kernel/modes.h"
#include "model/wc_status.h"
#include "proc/namespaces.h"

/* The completion scripts know these. */
enum {
	COMPLETE_DONE,
	COMPLETE_FILES = 2,
	COMPLETE_COMMANDS = 3
};

struct completion {
	struct cli *cli;
	const char *partial;
	size_t kept;	       /* the items of a list that are finished already */
	struct request so_far; /* the words before it, up to any mistake */
};

static void offer(const struct completion *completion, const char *word, size_t length)
{
	const char *item = completion->partial + completion->kept;
	struct out *out = &completion->cli->out;

	/* The shell would split such a name, or take it for more than text. */
	if (strlen(item) > length || strncmp(word, item, strlen(item)) != 0 ||
	    strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./,@+") <
		    length)
		return;
	out_bytes(out, completion->partial, completion->kept);
	out_bytes(out, word, length);
	out_char(out, '\n');
}

static void offer_word(const struct completion *completion, const char *word)
{
	offer(completion, word, strlen(word));
}

static void offer_choices(const struct completion *completion, const char *choices)
{
	while (*choices) {
		const size_t length = strcspn(choices, " ");

		offer(completion, choices, length);
		choices += length + (choices[length] == ' ');
	}
}

/* Listing links and counter names costs the firmware nothing. */
static void offer_live(const struct completion *completion, enum offer what)
{
	struct host *host = &completion->cli->host;
	error_list problems = { 0 };
	link_list links = { 0 };

	links_select(host, &(struct link_selector){ 0 }, &links, &problems);
	vec_for_each(link, &links) {
		statistic_list statistics = { 0 };

		if (what == OFFER_LINKS)
			offer_word(completion, phrase_of(LINK_FMT, LINK_ARG(link)).text);
		else if (what == OFFER_DEVICES && link->port == 1)
			offer_word(completion, link->name);
		else if (what != OFFER_DEVICES)
			statistics_ask(host, link, &statistics);
		vec_for_each(statistic, &statistics)
			if (statistic->optional || what == OFFER_COUNTERS)
				offer_word(completion, statistic->name);
		vec_free(&statistics);
	}
	vec_free(&links);
	vec_free(&problems);
}

static void offer_namespaces(const struct completion *completion)
{
	holder_list holders = { 0 };
	struct stat_error err;

	offer_choices(completion, NETNS_ALL " " NETNS_HOST);
	netns_holders_list(&holders, &err);
	vec_for_each(holder, &holders)
		if (holder->name)
			offer_word(completion, holder->name);
	netns_holders_free(&holders);
}

static void add_number(glob_list *words, uint32_t number)
{
	vec_push(words, xstrdup(phrase_of("%u", number).text));
}

/* Each line is ID:CONTROLLERS:PATH. A cgroup selects those below it, so its parents count too. */
static void add_cgroups(glob_list *words, const char *cgroups)
{
	for (const char *path = cgroups; (path = strstr(path, ":/")); path += strcspn(path, "\n")) {
		const size_t length = strcspn(++path, "\n");

		for (size_t end = 2; end <= length; end++)
			if (end == length || path[end] == '/')
				vec_push(words, xstrndup(path, end));
	}
}

/* A pod is offered with and without its namespace. */
static void add_of_workload(glob_list *words, enum offer what, const struct thread *thread)
{
	const struct workload workload = thread_workload(thread);
	const char *name = what == OFFER_JOBS	? workload.job
			   : what == OFFER_PODS ? workload.pod
						: workload.user;
	char both[sizeof(workload.pod_namespace) + sizeof(workload.pod)];

	if (name[0])
		vec_push(words, xstrdup(name));
	if (what == OFFER_PODS && workload.pod_namespace[0]) {
		snprintf(both, sizeof(both), "%s/%s", workload.pod_namespace, workload.pod);
		vec_push(words, xstrdup(both));
	}
}

static void add_of_qp(glob_list *words, enum offer what, struct procs *procs, const struct qp *qp)
{
	const struct thread thread = thread_of(procs, &qp->creator);

	if (what == OFFER_LQPNS)
		add_number(words, qp->lqpn);
	else if (what == OFFER_COMMS && thread.owner.name[0])
		vec_push(words, xstrdup(thread.owner.name));
	else if (thread.owner.kind != OWNER_PROCESS || !thread.owner.name[0])
		return;
	else if (what == OFFER_PIDS)
		add_number(words, thread.owner.pid);
	else if (what == OFFER_CGROUPS)
		add_cgroups(words, thread.cgroups);
	else
		add_of_workload(words, what, &thread);
}

static int word_compare(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* These cost a firmware command for each QP or counter, so only the line's links are read. */
static void offer_in_use(struct completion *completion, enum offer what)
{
	struct host *host = &completion->cli->host;
	error_list problems = { 0 };
	glob_list words = { 0 };
	link_list links = { 0 };

	link_names_resolve(host, &completion->so_far.links);
	links_select(host, &completion->so_far.links, &links, &problems);
	vec_for_each(link, &links) {
		counter_list counters = { 0 };
		struct stat_error err;
		qp_list qps = { 0 };

		if (what == OFFER_CNTNS)
			counters_read(host, link, &counters, &err);
		else
			qps_read(host, link, &qps, &err);
		vec_for_each(counter, &counters)
			add_number(&words, counter->id);
		vec_for_each(qp, &qps)
			add_of_qp(&words, what, &host->procs, qp);
		counters_free(&counters);
		vec_free(&qps);
	}
	vec_sort(&words, word_compare);
	for (size_t i = 0; i < words.count; i++)
		if (!i || strcmp(words.at[i], words.at[i - 1]) != 0)
			offer_word(completion, words.at[i]);
	words_free(&words);
	vec_free(&links);
	vec_free(&problems);
}

static int offer_value(struct completion *completion, const struct keyword *keyword)
{
	const char *comma = strrchr(completion->partial, ',');

	if (keyword->offer == OFFER_FILES ||
	    (keyword->offer == OFFER_CGROUPS && strncmp(completion->partial, "/sys/", 5) == 0))
		return COMPLETE_FILES;
	if (comma && keyword != &keywords[KW_AUTO] && keyword->offer < OFFER_COMMS)
		completion->kept = (size_t)(comma + 1 - completion->partial);
	if (keyword->offer == OFFER_CHOICES)
		offer_choices(completion, keyword->choices);
	else if (keyword->offer == OFFER_NAMESPACES)
		offer_namespaces(completion);
	else if (keyword->offer >= OFFER_CNTNS)
		offer_in_use(completion, keyword->offer);
	else if (keyword->offer != OFFER_NOTHING)
		offer_live(completion, keyword->offer);
	return COMPLETE_DONE;
}

static void offer_words(const struct completion *completion)
{
	const struct request *so_far = &completion->so_far;
	const struct command *command = so_far->command;
	const bool is_first = !so_far->given && !so_far->words.count;

	for (const struct command *child = command->children; is_first && child && child->name;
	     child++)
		offer_word(completion, child->name);
	for (const uint8_t *id = command->keywords; id && *id; id++)
		if (!request_has(so_far, *id))
			offer_word(completion, keywords[*id].name);
	for (size_t i = 0; (command->flags & COMMAND_MATCHES) && i < FLOW_WORD_COUNT; i++)
		offer_word(completion, flow_words[i].name);
	for (size_t i = 0; (command->flags & COMMAND_NAMES) && i < catalogue_size; i++)
		offer_word(completion, catalogue[i].name);
	for (size_t i = 0; (command->flags & COMMAND_NAMES) && i < WC_STATUS_COUNT; i++)
		offer_word(completion, wc_statuses[i].name);
	if (is_first)
		offer_word(completion, "help");
}

static int offer_statistic(struct completion *completion, const struct command *root,
			   const struct command_line *line, size_t first)
{
	struct request *so_far = &completion->so_far;

	request_parse(root, line, first, so_far, &(struct stat_error){ 0 });
	if ((so_far->command->flags & COMMAND_ARGV) && line->before_dashes != SIZE_MAX)
		return line->before_dashes == line->words.count ? COMPLETE_COMMANDS
								: COMPLETE_FILES;
	if (so_far->awaited)
		return offer_value(completion, so_far->awaited);
	offer_words(completion);
	return COMPLETE_DONE;
}

int complete_run(struct cli *cli, const struct command *root, enum scope scope, char *const *args,
		 size_t count)
{
	struct completion completion = { cli, count ? args[count - 1] : "", 0 };
	struct command_line line = { 0 };
	int status = COMPLETE_DONE;
	struct stat_error err;
	size_t first;

	command_line_split(args, count ? count - 1 : 0, &line, &err);
	first = line.words.count && names_statistic(line.words.at[0]) ? 1 : 0;
	if (line.options.batch && !line.options.batch[0]) {
		status = COMPLETE_FILES;
	} else if (completion.partial[0] == '-' && line.before_dashes == SIZE_MAX) {
		completion.kept = completion.partial[1] == '-' ? 2 : 1;
		for (enum option_id id = 0; id < OPT_COUNT; id++)
			offer_word(&completion, option_specs[id].name);
	} else if (first || scope == SCOPE_STATISTIC) {
		status = offer_statistic(&completion, root, &line, first);
	} else if (!line.words.count) {
		offer_choices(&completion, "statistic dev link resource system monitor help");
	}
	request_free(&completion.so_far);
	vec_free(&line.words);
	return cli_flush(cli) ? status : EXIT_FAILURE;
}
