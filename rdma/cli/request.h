/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command line, parsed and checked. Making one touches neither the kernel nor any file. */
#ifndef REQUEST_H
#define REQUEST_H

#include "base/address.h"
#include "cli/options.h"
#include "health/thresholds.h"
#include "kernel/links.h"
#include "model/filter.h"
#include "sample/rows.h"

/* Rows of the keyword table. Two commands that read one word differently have a row each. */
enum keyword_id {
	KW_END,
	KW_LINK,
	KW_DEV,
	KW_EXCLUDE,
	KW_CNTN,
	KW_LQPN,
	KW_PID,
	KW_QP_TYPE,
	KW_COMM,
	KW_CGROUP,
	KW_ALL_QPS,
	KW_EACH,
	KW_MRN,
	KW_COUNTERS,
	KW_NONZERO,
	KW_ALL_COUNTERS,
	KW_BY,
	KW_SUPPORTED,
	KW_OPTIONAL_NAMES,
	KW_OPTIONAL_ALL,
	KW_OPTIONAL_SWITCH,
	KW_AUTO,
	KW_ON,
	KW_INTERVAL,
	KW_DURATION,
	KW_COUNT,
	KW_BUDGET,
	KW_OUTPUT,
	KW_WARNING,
	KW_CRITICAL,
	KW_NAME,
	KW_RULES,
	KW_PRIORITY,
	KW_DRY_RUN,
	KW_LISTEN,
	KW_MIN_AGE,
	KW_MAX_SERIES,
	KW_PARTS,
	KW_EXPECT,
	KW_PERFDATA,
	KW_STATE,
	KW_READ,
	KW_FROM,
	KW_TO,
	KW_DIRECTORY,
	KW_KEEP,
	KW_MAX_SIZE,
	KW_JOB,
	KW_POD,
	KW_USER,
	KW_KERNEL,
	KW_PEER,
	KW_RQPN,
	KW_NETNS,
	KW_OWNER,
	KW_LINGER,
	KW_MAX_COUNTERS,
	KW_BIND,
	KW_NAMES,
	KW_PROMETHEUS,
	KW_MATCH,
	KW_UNSAFE,
	KEYWORD_COUNT,
};

_Static_assert(KEYWORD_COUNT <= 64, "a request has a bit for each keyword");

/* Strings that it does not own point into the command line. */
struct request {
	const struct command *command;
	bool help;
	const struct keyword
		*awaited; /* whose value the line ends before; KW_END's for a flow match */
	uint64_t given;	  /* a bit for each enum keyword_id */

	struct link_selector links;
	struct qp_filter filter;
	range_list mrn;
	glob_list counters;
	glob_list optional_counters;
	struct qp_mode mode;
	enum grouping by; /* BY_LINK without "by" */

	int64_t interval_ns, duration_ns, min_age_ns, keep_ns, linger_ns;
	uint64_t count, budget, priority, max_series, max_size, max_counters;
	uint64_t expected_links, expected_speed; /* in bits a second; each 0 if not given */
	char *expected_hosts;			 /* a list as in "node[1-4]", or NULL */
	const char *read, *directory, *state;
	struct phrase from, to; /* as typed; each empty if not given */
	int64_t from_ns, to_ns; /* what those say, since 1970; each 0 if not given */
	threshold_list thresholds;
	const char *output, *name, *rules, *listen, *prometheus, *match;
	union address address; /* what `listen` says */
	unsigned int parts;    /* a bit for each of that keyword's choices */

	/* The match words of "flow count", the names for "explain", or the command for "run". */
	word_list words;
};

/*
 * Parses the words after "statistic", from line->words.at[first] on, as a command below `root`.
 * `command` is set even after an error, to the deepest one recognised. Free the request either way.
 */
int request_parse(const struct command *root, const struct command_line *line, size_t first,
		  struct request *request, struct stat_error *err);
void request_free(struct request *request);

static inline bool request_has(const struct request *request, enum keyword_id id)
{
	return request->given >> id & 1;
}

/* Whether the request is about a recording, and not this kernel. */
static inline bool request_replays(const struct request *request)
{
	return request->read || request_has(request, KW_FROM) || request_has(request, KW_TO);
}

/* For `with_peers` of a view's demand. */
static inline bool request_needs_peers(const struct request *request)
{
	return request->by == BY_PEER || request->filter.peer;
}

/* Fails unless the request names a link or a device; `why` ends the message. */
int require_link(const struct request *request, const char *why, struct stat_error *err);
/* Fails if the request has both keywords. */
int forbid_pair(const struct request *request, enum keyword_id a, enum keyword_id b,
		struct stat_error *err);
/* Fails if it has more than one way to select QPs, such as lqpn and pid; else counts them. */
int count_selections(const struct request *request, struct stat_error *err);

#endif
