// SPDX-License-Identifier: GPL-2.0-or-later
/* The keywords, and how each reads its value. */
#include <bsd/libutil.h>
#include <ctype.h>

#include "base/times.h"
#include "cli/grammar.h"

#define INTERVAL_MIN_MS 10
#define SECONDS_MAX 31536000.0
#define PID_MAX 0x7fffffffU

static int parse_link(struct request *request, const char *value, struct stat_error *err)
{
	/* With nothing to include, a selector includes every link. */
	if (strcmp(value, "all") == 0)
		return 0;
	/* NCCL_IB_HCA's way to say "all but these". */
	if (value[0] == '^')
		return link_patterns_parse(value + 1, &request->links.exclude, err);
	return link_patterns_parse(value, &request->links.include, err);
}

static int parse_exclude(struct request *request, const char *value, struct stat_error *err)
{
	if (value[0] == '^')
		return error_set(err, EINVAL, "a list that starts with ^ belongs after \"link\"");
	return link_patterns_parse(value, &request->links.exclude, err);
}

static int parse_qp_type(struct request *request, const char *value, struct stat_error *err)
{
	glob_list names = { 0 };
	int ret = globs_parse(value, &names, err);

	for (size_t i = 0; !ret && i < names.count; i++) {
		const int type = qp_type_by_name(names.at[i]);

		if (type < 0) {
			error_set(err, EINVAL, "\"%.80s\" is no QP type", names.at[i]);
			ret = error_hint(err, "the types are %s", keywords[KW_QP_TYPE].choices);
		} else {
			vec_push(&request->filter.types, (uint32_t)type);
		}
	}
	vec_unique(&request->filter.types, id_compare);
	words_free(&names);
	return ret;
}

static int parse_names(struct request *request, const char *value, struct stat_error *err)
{
	(void)request;
	return strcmp(value, keywords[KW_NAMES].choices) == 0
		       ? 0
		       : error_set(err, EINVAL,
				   "the only other names are those of \"%s\", not \"%.80s\"",
				   keywords[KW_NAMES].choices, value);
}

static int parse_by(struct request *request, const char *value, struct stat_error *err)
{
	for (request->by = BY_PROCESS; request->by <= BY_PEER; request->by++)
		if (abbreviates(value, grouping_name(request->by)))
			return 0;
	return error_set(
		err, EINVAL,
		"rows can be summed by pid, job, pod, user, cgroup or peer, not by \"%.80s\"",
		value);
}

static int parse_optional_switch(struct request *request, const char *value, struct stat_error *err)
{
	request->mode.optional = abbreviates(value, "on");
	if (request->mode.optional || abbreviates(value, "off"))
		return 0;
	return error_set(err, EINVAL, "\"%.80s\" is neither \"on\" nor \"off\"", value);
}

static int parse_auto(struct request *request, const char *value, struct stat_error *err)
{
	glob_list names = { 0 };
	int ret = abbreviates(value, "off") ? 0 : globs_parse(value, &names, err);

	for (size_t i = 0; !ret && i < names.count; i++) {
		if (strcmp(names.at[i], "type") == 0)
			request->mode.mask |= AUTO_BY_TYPE;
		else if (strcmp(names.at[i], "pid") == 0)
			request->mode.mask |= AUTO_BY_PID;
		else
			ret = error_set(err, EINVAL,
					"QPs can be grouped by \"type\", \"pid\" or \"type,pid\", "
					"not by \"%.80s\"",
					names.at[i]);
	}
	words_free(&names);
	return ret;
}

static int parse_seconds(const char *value, double least, int64_t *ns, struct stat_error *err)
{
	double seconds = 0;

	if (duration_parse(value, &seconds, err))
		return -err->cause;
	if (seconds < least || seconds > SECONDS_MAX)
		return error_set(err, ERANGE, "%.80s is out of range (%g to %.0f seconds)", value,
				 least, SECONDS_MAX);
	*ns = (int64_t)(seconds * (double)NS_PER_S + 0.5);
	return 0;
}

static int parse_warning(struct request *request, const char *value, struct stat_error *err)
{
	return thresholds_parse(value, HEALTH_WARNING, &request->thresholds, err);
}

static int parse_critical(struct request *request, const char *value, struct stat_error *err)
{
	return thresholds_parse(value, HEALTH_CRITICAL, &request->thresholds, err);
}

static int parse_listen(struct request *request, const char *value, struct stat_error *err)
{
	request->listen = value;
	return address_parse(value, &request->address, err);
}

/* The bit for a word's place among the choices, or 0 if it is none of them. */
static unsigned int choice_bit(const char *choices, const char *word)
{
	for (unsigned int bit = 1; *choices; bit <<= 1) {
		const size_t length = strcspn(choices, " ");

		if (length == strlen(word) && memcmp(choices, word, length) == 0)
			return bit;
		choices += length + (choices[length] == ' ');
	}
	return 0;
}

static int parse_parts(struct request *request, const char *value, struct stat_error *err)
{
	const char *choices = keywords[KW_PARTS].choices;
	glob_list names = { 0 };
	int ret = globs_parse(value, &names, err);

	for (size_t i = 0; !ret && i < names.count; i++) {
		const unsigned int part = choice_bit(choices, names.at[i]);

		request->parts |= part;
		if (!part) {
			error_set(err, EINVAL, "\"%.80s\" is no part of the export", names.at[i]);
			ret = error_hint(err, "the parts are %s", choices);
		}
	}
	words_free(&names);
	return ret;
}

static int parse_expected(struct request *request, const char *pair, struct stat_error *err)
{
	const char *number = strchr(pair, '=') ? strchr(pair, '=') + 1 : pair;
	double gigabits = 0;

	if (starts_with(pair, "hosts=") && strcmp(request->command->name, "fleet") == 0) {
		free(request->expected_hosts);
		request->expected_hosts = xstrdup(number);
		return 0;
	}
	if (starts_with(pair, "links="))
		return number_parse(number, strlen(number), 1, UINT16_MAX, &request->expected_links,
				    err);
	if (!starts_with(pair, "speed="))
		return error_set(err, EINVAL, "\"%.80s\" is neither links=N nor speed=GBITS", pair);
	if (decimal_parse(number, strlen(number), &gigabits, err))
		return -err->cause;
	if (gigabits < 1 || gigabits > 1e5)
		return error_set(err, ERANGE, "%.80s is out of range (1 to 100000 Gb/s)", number);
	request->expected_speed = (uint64_t)(gigabits * 1e9);
	return 0;
}

/* A list of hosts has commas of its own, so it runs up to the next of the other pairs. */
static size_t expected_length(const char *text)
{
	const char *end = text + strcspn(text, ",");

	while (starts_with(text, "hosts=") && *end && !starts_with(end, ",links=") &&
	       !starts_with(end, ",speed="))
		end += 1 + strcspn(end + 1, ",");
	return (size_t)(end - text);
}

static int parse_expect(struct request *request, const char *value, struct stat_error *err)
{
	int ret = 0;

	do {
		char *pair = xstrndup(value, expected_length(value));

		value += strlen(pair);
		ret = parse_expected(request, pair, err);
		free(pair);
	} while (!ret && *value++);
	return ret;
}

static int parse_max_size(struct request *request, const char *value, struct stat_error *err)
{
	if (expand_number(value, &request->max_size) || !isdigit((unsigned char)value[0]) ||
	    (value[0] == '0' && value[1]))
		return error_set(err, EINVAL,
				 "\"%.80s\" is not a whole number of bytes, K, M, G or T", value);
	return 0;
}

/* A list, as "pid" takes one, would select nothing, and pass for a job without QPs. */
static int refuse_list(const char *what, const char *value, struct stat_error *err)
{
	error_set(err, EINVAL, "\"%.80s\" is a list, and only one %s can be selected", value, what);
	return error_hint(err, "\"by %s\" gives a row for each", what);
}

int keyword_read(const struct keyword *keyword, const char *value, struct request *request,
		 struct stat_error *err)
{
	void *member = (char *)request + keyword->offset;

	switch (keyword->type) {
	case READS_FLAG:
		*(bool *)member = true;
		return 0;
	case READS_TEXT:
		*(const char **)member = value;
		return keyword->is_single && strchr(value, ',')
			       ? refuse_list(keyword->name, value, err)
			       : 0;
	case READS_GLOBS:
		return globs_parse(value, member, err);
	case READS_RANGES:
		return ranges_parse(value, 0, keyword->max, member, err);
	case READS_NUMBER:
		return number_parse(value, strlen(value), keyword->min, keyword->max, member, err);
	case READS_SECONDS:
		return parse_seconds(value, keyword->min / 1000.0, member, err);
	default:
		return keyword->parse ? keyword->parse(request, value, err) : 0;
	}
}

/* clang-format off */
/* The value goes into this member of the request, whose type says how it is read. */
#define INTO(member) \
	.offset = offsetof(struct request, member), \
	.type = _Generic(&((struct request *)0)->member, \
		bool *: READS_FLAG, const char **: READS_TEXT, glob_list *: READS_GLOBS, \
		range_list *: READS_RANGES, uint64_t *: READS_NUMBER, int64_t *: READS_SECONDS)

const struct keyword keywords[KEYWORD_COUNT] = {
	[KW_LINK] = { "link", "DEV[/PORT]", "one port, every port of a device, a netdev's name, "
		"or all", parse_link, OFFER_LINKS },
	[KW_DEV] = { "dev", "DEV", "every port of a device", parse_link, OFFER_DEVICES },
	[KW_EXCLUDE] = { "exclude", "GLOB,...", "leave these devices or links alone",
		parse_exclude, OFFER_LINKS },
	[KW_CNTN] = { "cntn", "LIST", "counter ids",
		INTO(filter.cntn), .max = CNTN_NEW - 1, .offer = OFFER_CNTNS },
	[KW_LQPN] = { "lqpn", "LIST", "QP numbers, as in 178,180-190 or 0xb2",
		INTO(filter.lqpn), .max = LQPN_MAX, .offer = OFFER_LQPNS },
	[KW_PID] = { "pid", "LIST", "the QPs of these processes",
		INTO(filter.pid), .max = PID_MAX, .offer = OFFER_PIDS },
	[KW_QP_TYPE] = { "qp-type", "TYPE,...", "only QPs of these types", parse_qp_type,
		OFFER_CHOICES, "RC UC UD RAW_PACKET XRC_INI XRC_TGT SMI GSI DRIVER" },
	[KW_COMM] = { "comm", "NAME", "the QPs of the processes with this name",
		INTO(filter.comm), .offer = OFFER_COMMS },
	[KW_CGROUP] = { "cgroup", "PATH", "the QPs of the processes in or below this cgroup",
		INTO(filter.cgroup), .offer = OFFER_CGROUPS },
	[KW_ALL_QPS] = { "all", NULL, "every QP but the kernel's own", INTO(filter.user_only) },
	[KW_EACH] = { "each", NULL, "a counter for each QP" },
	[KW_MRN] = { "mrn", "LIST", "memory region numbers", INTO(mrn), .max = UINT32_MAX },
	[KW_COUNTERS] = { "counters", "GLOB,...", "only the counters with these names",
		INTO(counters), .offer = OFFER_COUNTERS },
	[KW_NONZERO] = { "nonzero", NULL, "leave out zeros, and rows with nothing else" },
	[KW_ALL_COUNTERS] = { "all", NULL, "add the standard port counters and throughput" },
	[KW_BY] = { "by", "pid|job|pod|user|cgroup|peer", "one row for each of these on each link",
		parse_by, OFFER_CHOICES, "pid job pod user cgroup peer" },
	[KW_SUPPORTED] = { "supported", NULL, "those that can be enabled, not those that are" },
	[KW_OPTIONAL_NAMES] = { "optional-counters", "NAME,...", "enable these, and no others; "
		"\"all\" is whatever each link has",
		INTO(optional_counters), .offer = OFFER_OPTIONAL_COUNTERS },
	[KW_OPTIONAL_ALL] = { "optional-counters", NULL, "disable all of them" },
	[KW_OPTIONAL_SWITCH] = { "optional-counters", "on|off",
		"count the port's optional counters for QPs too (Linux 6.15)",
		parse_optional_switch, OFFER_CHOICES, "on off" },
	[KW_AUTO] = { "auto", "type|pid|type,pid|off", "how to group new QPs",
		parse_auto, OFFER_CHOICES, "type pid type,pid off" },
	[KW_ON] = { "on", NULL, "follows the grouping" },
	[KW_INTERVAL] = { "interval", "SECONDS", "time between samples, from 0.01",
		INTO(interval_ns), .min = INTERVAL_MIN_MS },
	[KW_DURATION] = { "duration", "SECONDS", "how long to look",
		INTO(duration_ns), .min = INTERVAL_MIN_MS },
	[KW_COUNT] = { "count", "N", "stop after N samples",
		INTO(count), .min = 1, .max = UINT32_MAX },
	[KW_BUDGET] = { "budget", "N", "firmware commands a second for a link's totals, and for "
		"a device's QP list (1000)", INTO(budget), .min = 1, .max = 1000000000 },
	[KW_OUTPUT] = { "output", "FILE", "write to this file",
		INTO(output), .offer = OFFER_FILES },
	[KW_WARNING] = { "warning", "WHAT=RATE,...", "warn above RATE a second, or never if it is "
		"\"off\"; WHAT is error, retry, congestion, pause, pause-time or a counter's name",
		parse_warning },
	[KW_CRITICAL] = { "critical", "WHAT=RATE,...", "as \"warning\", for critical",
		parse_critical },
	[KW_NAME] = { "name", "NAME", "the counter's label", INTO(name) },
	[KW_RULES] = { "rules", "FILE", "read one \"name NAME MATCH...\" from each line",
		INTO(rules), .offer = OFFER_FILES },
	[KW_PRIORITY] = { "priority", "N", "the first steering priority to use, 0 to 15",
		INTO(priority), .max = 15 },
	[KW_DRY_RUN] = { "dry-run", NULL, "print the flows, and install nothing" },
	[KW_LISTEN] = { "listen", "[ADDR]:PORT", "serve /metrics; on loopback without ADDR",
		parse_listen },
	[KW_MIN_AGE] = { "min-age", "SECONDS", "serve a sample again until it is this old (1)",
		INTO(min_age_ns) },
	[KW_MAX_SERIES] = { "max-series", "N", "the cap on QP, process and peer series (100000)",
		INTO(max_series), .max = 100000000 },
	[KW_PARTS] = { "parts", "PART,...", "read and export only these of state, info, port, "
		"driver, netdev, modes, qp, process and peer",
		parse_parts, OFFER_CHOICES, "state info port driver netdev modes qp process peer" },
	[KW_EXPECT] = { "expect", "links=N,speed=GBITS", "fewer active links, or slower ones, are critical; "
		"in fleet, hosts=LIST must all be there", parse_expect },
	[KW_PERFDATA] = { "perfdata", NULL, "add a monitoring plugin's performance data" },
	[KW_STATE] = { "state", "FILE", "judge all that happened since the last run with this file",
		INTO(state), .offer = OFFER_FILES },
	[KW_READ] = { "read", "PATH", "replay a recording: a file, a folder or -",
		INTO(read), .offer = OFFER_FILES },
	[KW_FROM] = { "from", "TIME", "replay from 03:00, yesterday 03:00, tuesday, "
		"2026-12-24 03:00, -10m or @SECONDS" },
	[KW_TO] = { "to", "TIME", "and up to this time, or for as long as +10m" },
	[KW_DIRECTORY] = { "directory", "DIR", "record into this folder, and delete old files",
		INTO(directory), .offer = OFFER_FILES },
	[KW_KEEP] = { "keep", "DURATION", "for how long the folder keeps a sample (14d)",
		INTO(keep_ns), .min = 1000 },
	[KW_MAX_SIZE] = { "max-size", "BYTES", "the most that the folder may hold (1G)",
		parse_max_size },
	[KW_JOB] = { "job", "ID", "the QPs of this Slurm, PBS or LSF job",
		INTO(filter.job), .is_single = true, .offer = OFFER_JOBS },
	[KW_POD] = { "pod", "[NAMESPACE/]NAME", "the QPs of this Kubernetes pod",
		INTO(filter.pod), .is_single = true, .offer = OFFER_PODS },
	[KW_USER] = { "user", "NAME", "the QPs of this user's processes",
		INTO(filter.user), .is_single = true, .offer = OFFER_USERS },
	[KW_KERNEL] = { "kernel", NULL, "the kernel's own QPs, such as those of NVMe-oF and NFS",
		INTO(filter.kernel_only) },
	[KW_PEER] = { "peer", "ADDRESS", "the QPs connected to this IP address, GID or LID",
		INTO(filter.peer) },
	[KW_RQPN] = { "rqpn", "LIST", "the QPs connected to these remote QP numbers",
		INTO(filter.rqpn), .max = LQPN_MAX },
	[KW_NETNS] = { "netns", "all|NAME,...", "read these network namespaces",
		INTO(links.netns), .offer = OFFER_NAMESPACES },
	[KW_OWNER] = { "owner", NULL, "add each region's process" },
	[KW_LINGER] = { "linger", "SECONDS", "keep a counter this long after its last QP (30)",
		INTO(linger_ns) },
	[KW_MAX_COUNTERS] = { "max-counters", "N", "the most QP counters to use on a port",
		INTO(max_counters), .min = 1, .max = 4096 },
	[KW_BIND] = { "bind", NULL, "count the QPs of the command and its descendants apart" },
	[KW_NAMES] = { "names", "rdma_exporter", "add the names of that exporter which promtool refuses",
		parse_names, OFFER_CHOICES, "rdma_exporter" },
	[KW_PROMETHEUS] = { "prometheus", "URL", "ask this Prometheus server", INTO(prometheus) },
	[KW_MATCH] = { "match", "LABEL=\"VALUE\",...", "only the series with these labels",
		INTO(match) },
	[KW_UNSAFE] = { "unsafe", NULL, "unbind QPs even where the kernel or driver makes that a risk" },
};
/* clang-format on */
