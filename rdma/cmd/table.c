// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Scripts abbreviate and the first match wins, so iproute2's words keep iproute2's order and new
 * ones go last: in the lists of commands, and in each list of keywords.
 */
#include "cmd/commands.h"
#include "cmd/fleet.h"

#define KEYWORDS(...) ((const uint8_t[]){ __VA_ARGS__, KW_END })
#define QP_FILTERS KW_LINK, KW_CNTN, KW_LQPN, KW_PID, KW_QP_TYPE, KW_DEV, KW_COMM, KW_CGROUP
#define OWNER_FILTERS KW_JOB, KW_POD, KW_USER, KW_KERNEL
#define SOME_LINKS KW_LINK, KW_DEV, KW_EXCLUDE
#define REPLAY KW_READ, KW_FROM, KW_TO

/* clang-format off */
#define SHOW \
	.usage = "[show] [link L] [all] [counters GLOB,...] [nonzero]", \
	.summary = "print each link's counters", \
	.keywords = KEYWORDS(SOME_LINKS, KW_COUNTERS, KW_NONZERO, KW_ALL_COUNTERS, KW_NETNS), \
	.run = cmd_show
#define MR \
	.usage = "[show] mr [link L] [mrn LIST] [pid LIST] [nonzero] [owner]", \
	.summary = "print the page faults of memory regions", \
	.keywords = KEYWORDS(KW_DEV, KW_MRN, KW_LINK, KW_EXCLUDE, KW_PID, KW_NONZERO, KW_OWNER, KW_NETNS, \
			     KW_JOB, KW_POD, KW_USER, KW_COMM, KW_CGROUP), \
	.run = cmd_mr
#define MODE \
	.usage = "mode [supported] [link L]", \
	.summary = "list the optional counters that are enabled", \
	.keywords = KEYWORDS(KW_LINK, KW_SUPPORTED, KW_DEV, KW_EXCLUDE, KW_NETNS), \
	.run = cmd_mode
#define QP_SHOW \
	.usage = "qp [show] [link L] [FILTER...] [by KEY] [counters GLOB,...] [nonzero]", \
	.summary = "print QP counters", \
	.keywords = KEYWORDS(QP_FILTERS, KW_EXCLUDE, KW_BY, KW_COUNTERS, KW_NONZERO, \
			     OWNER_FILTERS, KW_NETNS, KW_PEER), \
	.run = cmd_qp_show

static const struct command show_commands[] = {
	{ "mr", MR, .flags = COMMAND_ALIAS },
	{ 0 },
};

static const struct command mode_commands[] = {
	{ "show", MODE, .flags = COMMAND_BARE_LINK | COMMAND_ALIAS },
	{ 0 },
};

static const struct command qp_commands[] = {
	{ "show", QP_SHOW, .flags = COMMAND_CSV | COMMAND_BARE_LINK },
	{ "list", QP_SHOW, .flags = COMMAND_CSV | COMMAND_BARE_LINK | COMMAND_ALIAS },
	{ "mode", "qp mode [link L]", "print whether new QPs get counters automatically",
	  KEYWORDS(SOME_LINKS, KW_NETNS), .flags = COMMAND_BARE_LINK, .run = cmd_qp_mode },
	{ "set", "qp set link L auto { {type|pid|type,pid} on [optional-counters on|off] | off }",
	  "give new QPs counters automatically",
	  KEYWORDS(KW_LINK, KW_AUTO, KW_ON, KW_OPTIONAL_SWITCH, KW_DEV, KW_EXCLUDE),
	  .check = check_qp_set, .run = cmd_qp_set },
	{ "bind", "qp bind [link L] { lqpn LIST | pid LIST | comm NAME | cgroup PATH | "
	  "job ID | pod NAME | user NAME | kernel | all } [qp-type T] [peer ADDRESS] "
	  "[cntn C | each | by peer]", "count these QPs, on one new counter for each process and port",
	  KEYWORDS(QP_FILTERS, KW_ALL_QPS, KW_EACH, OWNER_FILTERS, KW_BY, KW_PEER),
	  .flags = COMMAND_CHANGES, .check = check_qp_bind, .run = cmd_qp_bind },
	{ "unbind", "qp unbind [link L] [cntn C] [lqpn LIST | pid LIST | comm NAME | cgroup PATH | "
	  "job ID | pod NAME | user NAME | kernel | all] [qp-type T] [peer ADDRESS]",
	  "stop counting these QPs; a counter ends with its last QP",
	  KEYWORDS(QP_FILTERS, KW_ALL_QPS, OWNER_FILTERS, KW_UNSAFE, KW_PEER),
	  .flags = COMMAND_CHANGES, .check = check_qp_unbind, .run = cmd_qp_unbind },
	{ "map", "qp map [link L] [FILTER...] [rqpn LIST]",
	  "list each QP with its process, its counter and its peer",
	  KEYWORDS(QP_FILTERS, KW_EXCLUDE, OWNER_FILTERS, KW_PEER, KW_RQPN, KW_NETNS),
	  .flags = COMMAND_CSV | COMMAND_OWNERS | COMMAND_RESOLVES, .run = cmd_qp_map },
	{ "watch", "qp watch [link L] [FILTER...] [by KEY] [counters GLOB,...] [interval S] "
	  "[count N] [duration S] [REPLAY]",
	  "print what moves in QP counters, again and again",
	  KEYWORDS(QP_FILTERS, KW_EXCLUDE, KW_BY, KW_COUNT, KW_COUNTERS, KW_NONZERO, KW_INTERVAL,
		   KW_BUDGET, KW_DURATION, REPLAY, OWNER_FILTERS, KW_NETNS, KW_PEER),
	  .flags = COMMAND_CSV | COMMAND_OWN_OUTPUT | COMMAND_OWNERS, .run = cmd_qp_watch },
	{ "follow", "qp follow [link L] { all | pid LIST | comm NAME | cgroup PATH | job ID | "
	  "pod NAME | user NAME | kernel } [linger S] [max-counters N]", "count each process's QPs as they appear, until stopped",
	  KEYWORDS(SOME_LINKS, KW_ALL_QPS, KW_PID, KW_COMM, KW_CGROUP, KW_JOB, KW_POD, KW_USER,
		   KW_LINGER, KW_MAX_COUNTERS, KW_BUDGET, KW_KERNEL, KW_NETNS, KW_UNSAFE),
	  .flags = COMMAND_OWN_OUTPUT | COMMAND_OWNERS, .companion = "rdmastat-follow",
	  .manual = "rdmastat-follow" },
	{ 0 },
};

static const struct command flow_commands[] = {
	{ "count", "flow count link L { [name N] [MATCH...] | rules FILE } [priority N] "
	  "[duration S] [interval S] [count N] [dry-run]",
	  "count the incoming Ethernet frames that match, in the NIC",
	  KEYWORDS(KW_LINK, KW_NAME, KW_RULES, KW_PRIORITY, KW_DURATION, KW_INTERVAL, KW_COUNT,
		   KW_DRY_RUN, KW_DEV),
	  .flags = COMMAND_CHANGES | COMMAND_OWN_OUTPUT | COMMAND_MATCHES,
	  .companion = "rdmastat-flow", .manual = "rdmastat-flow" },
	{ "supported", "flow supported [link L]", "say which links can count flows, or why not",
	  KEYWORDS(SOME_LINKS), .companion = "rdmastat-flow", .manual = "rdmastat-flow" },
	{ 0 },
};

static const struct command commands[] = {
	{ "show", SHOW, .children = show_commands, .flags = COMMAND_CSV | COMMAND_BARE_LINK },
	{ "list", SHOW, .children = show_commands,
	  .flags = COMMAND_CSV | COMMAND_BARE_LINK | COMMAND_ALIAS },
	{ "qp", QP_SHOW, .children = qp_commands, .flags = COMMAND_CSV | COMMAND_ALIAS },
	{ "mr", MR },
	{ "mode", MODE, .children = mode_commands, .flags = COMMAND_BARE_LINK },
	{ "set", "set link L optional-counters { NAME,... | all }", "enable optional counters",
	  KEYWORDS(KW_LINK, KW_OPTIONAL_NAMES, KW_DEV, KW_EXCLUDE),
	  .check = check_set, .run = cmd_set },
	{ "unset", "unset link L optional-counters", "disable the optional counters",
	  KEYWORDS(KW_LINK, KW_OPTIONAL_ALL, KW_DEV, KW_EXCLUDE),
	  .check = check_set, .run = cmd_set },
	{ "flow", .children = flow_commands, .flags = COMMAND_ALIAS, .manual = "rdmastat-flow" },
	{ "watch", "watch [link L] [counters GLOB,...] [interval S] [count N] [duration S] [REPLAY]",
	  "print each link's throughput and what else moves, again and again",
	  KEYWORDS(SOME_LINKS, KW_COUNT, KW_COUNTERS, KW_NONZERO, KW_INTERVAL, KW_BUDGET, KW_DURATION,
		   REPLAY, KW_NETNS),
	  .flags = COMMAND_CSV | COMMAND_OWN_OUTPUT, .run = cmd_watch },
	{ "top", "top [link L] [interval S] [FILTER...] [by KEY] [REPLAY]",
	  "show links, processes and QP counters on a full screen",
	  KEYWORDS(SOME_LINKS, KW_INTERVAL, KW_BUDGET, REPLAY, KW_BY, KW_PID, KW_COMM, KW_CGROUP,
		   OWNER_FILTERS, KW_NETNS, KW_PEER),
	  .flags = COMMAND_OWN_OUTPUT | COMMAND_OWNERS, .companion = "rdmastat-top",
	  .manual = "rdmastat-top" },
	{ "run", "run [bind] [link L] [output FILE] -- COMMAND...",
	  "run a command, and then report what moved meanwhile",
	  KEYWORDS(SOME_LINKS, KW_OUTPUT, KW_BUDGET, KW_BIND, KW_NETNS),
	  .flags = COMMAND_CSV | COMMAND_OWN_OUTPUT | COMMAND_ARGV,
	  .run = cmd_run, .refuse = refuse_run },
	{ "check", "check [link L] [duration S] [warning WHAT=RATE,...] [critical WHAT=RATE,...] "
	  "[expect links=N,speed=GBITS] [perfdata] [state FILE] [FILTER...] [by KEY] [REPLAY]",
	  "say what is wrong, and exit as a monitoring plugin does",
	  KEYWORDS(KW_LINK, KW_DURATION, KW_DEV, KW_EXCLUDE, KW_WARNING, KW_CRITICAL, KW_BUDGET,
		   KW_EXPECT, KW_PERFDATA, KW_STATE, REPLAY, KW_BY, KW_PID, KW_COMM, KW_CGROUP,
		   OWNER_FILTERS, KW_NETNS, KW_PEER),
	  .flags = COMMAND_CSV | COMMAND_OWN_OUTPUT, .check = check_check, .run = cmd_check,
	  .refuse = refuse_check, .manual = "rdmastat-check" },
	{ "explain", "explain { [NAME | STATUS]... | LINE | - }",
	  "say what a counter, a status, or a job's line or log means",
	  .flags = COMMAND_NAMES, .run = cmd_explain },
	{ "export", "export [link L] [exclude GLOB] [parts LIST] [output FILE | listen [ADDR]:PORT] "
	  "[REPLAY]",
	  "print or serve Prometheus metrics",
	  KEYWORDS(SOME_LINKS, KW_OUTPUT, KW_LISTEN, KW_MIN_AGE, KW_MAX_SERIES, KW_BUDGET, KW_PARTS,
		   REPLAY, KW_NETNS, KW_NAMES),
	  .flags = COMMAND_OWN_OUTPUT | COMMAND_OWNERS, .check = check_export, .run = cmd_export,
	  .manual = "rdmastat-export" },
	{ "report", "report [link L] [read PATH] [from TIME] [to TIME] [FILTER...] [by KEY]",
	  "say what went wrong in a recording, when, and whose it was",
	  KEYWORDS(QP_FILTERS, KW_EXCLUDE, KW_BY, KW_WARNING, KW_CRITICAL, REPLAY, OWNER_FILTERS,
		   KW_NETNS, KW_PEER),
	  .flags = COMMAND_CSV | COMMAND_OWN_OUTPUT | COMMAND_RECORDED, .companion = "rdmastat-record",
	  .manual = "rdmastat-report" },
	{ "record", "record [link L] [interval S] [duration S | count N] { output FILE | "
	  "directory DIR [keep DURATION] [max-size BYTES] } [REPLAY]",
	  "store readings, to replay them later",
	  KEYWORDS(SOME_LINKS, KW_INTERVAL, KW_DURATION, KW_COUNT, KW_OUTPUT, KW_DIRECTORY, KW_KEEP,
		   KW_MAX_SIZE, KW_BUDGET, REPLAY, KW_NETNS),
	  .flags = COMMAND_OWN_OUTPUT | COMMAND_OWNERS, .companion = "rdmastat-record",
	  .manual = "rdmastat-record" },
	{ "locate", "locate [link L] [counters GLOB,...] [duration S]",
	  "find the processes, jobs, peers and QPs whose errors are growing",
	  KEYWORDS(SOME_LINKS, KW_COUNTERS, KW_DURATION, KW_MAX_COUNTERS, KW_UNSAFE),
	  .flags = COMMAND_CSV | COMMAND_OWNERS | COMMAND_RESOLVES, .run = cmd_locate, .manual = "rdmastat-locate" },
	{ "fleet", "fleet { prometheus URL [match LABEL=\"VALUE\",...] | read PATH } [from TIME] "
	  "[to TIME] [job ID] [peer ADDRESS] [expect hosts=LIST,links=N,speed=GBITS]",
	  "rank the hosts that may be the cause of a fleet's trouble",
	  KEYWORDS(KW_PROMETHEUS, REPLAY, KW_MATCH, KW_JOB, KW_EXPECT, KW_PEER),
	  .flags = COMMAND_OWN_OUTPUT | COMMAND_RECORDED | COMMAND_CSV, .companion = "rdmastat-fleet",
	  .refuse = refuse_fleet, .manual = "rdmastat-fleet" },
	{ 0 },
};

const struct command statistic_command = {
	"statistic", SHOW, .children = commands, .flags = COMMAND_CSV | COMMAND_ALIAS,
};
/* clang-format on */
