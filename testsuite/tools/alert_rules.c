// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Prints what alerts.yml takes from the catalogue and from the table of rules:
 *
 *	alert_rules records	the recording rules that end that file
 *	alert_rules cases	a test for promtool, with each counter on both sides of each limit
 */
#include <math.h>
#include <stdio.h>

#include "health/thresholds.h"
#include "metrics/names.h"

#define WINDOW_SECONDS 300

static const struct link_load load = { UINT64_C(400000000000), 1e6, .has_pause_time = true };

static const char *const signal_names[MEANS_COUNT] = {
	[MEANS_NOTHING] = "nothing",
	[MEANS_LINK_DOWN] = "link_down",
	[MEANS_DEVICE_FAULT] = "device_fault",
	[MEANS_MODULE_FAULT] = "module_fault",
	[MEANS_CONNECTION_DIED] = "connection_died",
	[MEANS_FAILED_REQUEST] = "failed_request",
	[MEANS_TIMEOUT] = "timeout",
	[MEANS_LOSS_IN] = "loss_in",
	[MEANS_LOSS_OUT] = "loss_out",
	[MEANS_RESENT] = "resent",
	[MEANS_NO_BUFFER] = "no_buffer",
	[MEANS_PEER_NO_BUFFER] = "peer_no_buffer",
	[MEANS_DAMAGED] = "damaged",
	[MEANS_SYMBOL_ERRORS] = "symbol_errors",
	[MEANS_CORRECTED_BITS] = "corrected_bits",
	[MEANS_BAD_LENGTH] = "bad_length",
	[MEANS_DISCARDS] = "discards",
	[MEANS_CONGESTED] = "congested",
	[MEANS_SLOWED] = "slowed",
	[MEANS_CNP_IGNORED] = "cnp_ignored",
	[MEANS_PAUSE_SENT] = "pause_sent",
	[MEANS_PAUSE_RECEIVED] = "pause_received",
	[MEANS_PAUSE_FRAMES_SENT] = "pause_frames_sent",
	[MEANS_PAUSE_FRAMES_RECEIVED] = "pause_frames_received",
	[MEANS_PAUSE_STORM] = "pause_storm",
	[MEANS_PCIE_STALL] = "pcie_stall",
	[MEANS_PCIE_CORRECTED] = "pcie_corrected",
	[MEANS_FEC_TAIL] = "fec_tail",
	[MEANS_FIRMWARE_ERROR] = "firmware_error",
};

/* One metric of a counter that can show trouble. */
struct series {
	const struct counter_info *info;
	const char *signal; /* or else its class */
	char metric[128], labels[48], flushes[128];
	struct limits limits;
};

typedef VEC(struct series) series_list;

static void name_metric(enum metric_scope scope, enum counter_family family, const char *counter,
			char metric[128], char labels[48])
{
	const struct schema *schema =
		schema_intern(family < FAMILY_PORT ? FAMILY_UNKNOWN : family, &counter, 1);
	struct metric_name *name = metric_names(scope, schema, NULL);

	snprintf(metric, 128, "%s", name->text);
	snprintf(labels, 48, "%s", name->labels);
	metric_names_free(name, 1);
}

/* The counter of flushes that goes with this name on any driver. */
static const char *flushes_of(const char *name)
{
	for (size_t i = 0; i < catalogue_size; i++)
		if (catalogue[i].flushes && strcmp(catalogue[i].name, name) == 0)
			return catalogue[i].flushes;
	return NULL;
}

static void add_series(series_list *list, enum metric_scope scope, const struct counter_info *info,
		       const char *name)
{
	struct series series = { info, info->signal ? signal_names[info->signal]
						    : counter_class_name(info->class) };
	char *priority;

	series.limits = limits_of(NULL, rule_of_counter(name, info), name, info, &load);
	if (isinf(series.limits.warning))
		return;
	if (flushes_of(name))
		name_metric(scope, info->family, flushes_of(name), series.flushes, series.labels);
	name_metric(scope, info->family, name, series.metric, series.labels);
	priority = strstr(series.labels, ",priority=");
	if (priority)
		*priority = '\0';
	vec_for_each(other, list)
		if (strcmp(other->metric, series.metric) == 0 &&
		    strcmp(other->labels, series.labels) == 0)
			return;
	vec_push(list, series);
}

/* `scope` is that of a link, a process or a peer. Only mlx5 and ionic have QP counters. */
static series_list list_series(enum metric_scope scope)
{
	series_list list = { 0 };

	for (const struct counter_info *info = catalogue; info < catalogue + catalogue_size;
	     info++) {
		const char *digit = strchr(info->name, '#');
		const bool is_of_qps =
			(info->family == FAMILY_MLX5 || info->family == FAMILY_IONIC) &&
			info->class >= CLASS_RETRY && !(info->flags & COUNTER_PORT_ONLY) &&
			!starts_with(info->name, "firmware_");
		char name[64];

		/* Priorities have one digit. hfi1's hundreds of contexts are left out. */
		if ((scope != METRICS_OF_LINK && !is_of_qps) ||
		    (digit && info->family == FAMILY_HFI1))
			continue;
		snprintf(name, sizeof(name), "%s", info->name);
		for (int priority = 0; priority < (digit ? 8 : 1); priority++) {
			if (digit)
				name[digit - info->name] = (char)('0' + priority);
			add_series(&list,
				   info->family == FAMILY_NETDEV ? METRICS_OF_NETDEV
				   : info->family == FAMILY_PCIE ? METRICS_OF_PCIE
								 : scope,
				   info, name);
		}
	}
	return list;
}

static void print_term(enum metric_scope scope, const struct series *series)
{
	const char *metric = series->metric, *flushes = series->flushes;

	printf("label_replace(");
	if (scope != METRICS_OF_LINK && flushes[0])
		printf("%s - %s", metric, flushes);
	else if (scope != METRICS_OF_LINK)
		printf("%s", metric);
	else if (flushes[0])
		printf("(\n                (%s - %s\n                  - (%s offset 5m - %s offset "
		       "5m)) / %d\n"
		       "                or (rate(%s[5m]) unless %s))",
		       metric, flushes, metric, flushes, WINDOW_SECONDS, metric, flushes);
	else if (series->labels[0])
		printf("rate(%s{%s}[5m])", metric, series->labels + 1);
	else
		printf("rate(%s[5m])", metric);
	printf(" > 0, \"counter\", \"%s\", \"\", \"\")", series->info->name);
}

static void print_records(enum metric_scope scope, const char *record)
{
	series_list list = list_series(scope);

	vec_for_each(first, &list) {
		const struct series *earlier = list.at;

		while (strcmp(earlier->signal, first->signal) != 0)
			earlier++;
		if (earlier < first)
			continue;
		printf("      - record: %s\n        labels: {signal: %s}\n        expr: |\n"
		       "          max without (netdev, severity) (",
		       record, first->signal);
		vec_for_each(series, &list) {
			if (strcmp(series->signal, first->signal) != 0)
				continue;
			printf("\n            %s", series == first ? "" : "or ");
			print_term(scope, series);
		}
		printf(")\n");
	}
	vec_free(&list);
}

/* A link of its own, named after the level that it deserves. A rate of 0 stands for one event. */
static void print_case(const struct series *series, const char *level, double rate)
{
	static unsigned int cases;
	char link[192];

	snprintf(link, sizeof(link), "device=\"%s %s %u\",port=\"1\"", level, series->metric,
		 ++cases);
	printf("      - {series: '%s{%s%s}', values: ", series->metric, link, series->labels);
	if (rate > 0 || series->info->signal == MEANS_LINK_DOWN)
		printf("0+%.0fx12}\n", ceil(rate * 60 + 0.1));
	else
		printf("0x9 1x2}\n");
	printf("      - {series: 'rdma_port_rate_bytes_per_second{%s}', values: %.0fx12}\n", link,
	       (double)load.speed / 8);
	printf("      - {series: 'rdma_throughput_tx_packets_total{%s}', values: 0+%.0fx12}\n",
	       link, load.packet_rate * 60);
}

static void print_cases(void)
{
	static const char *const mistakes[] = {
		"ALERTS{device=~\"ok .*\"}",
		"ALERTS{device=~\"warning .*\", severity=\"critical\"}",
		"rdma_port_rate_bytes_per_second{device=~\"warning .*\"} unless on (device) "
		"ALERTS{severity=\"warning\", alertstate=\"firing\"}",
		"rdma_port_rate_bytes_per_second{device=~\"critical .*\"} unless on (device) "
		"ALERTS{severity=\"critical\", alertstate=\"firing\"}",
	};
	series_list list = list_series(METRICS_OF_LINK);

	printf("rule_files: [alerts.yml]\ngroup_eval_order: [rdmastat-counters, rdmastat]\n"
	       "tests:\n  - interval: 1m\n    input_series:\n");
	vec_for_each(series, &list) {
		const struct limits *limits = &series->limits;
		const double warning = limits->warning + (double)limits->slack / WINDOW_SECONDS;

		if (warning > 0)
			print_case(series, "ok", warning * 0.9);
		if (limits->critical > 0)
			print_case(series, "warning", warning * 1.1);
		if (isinf(limits->critical)) {
			print_case(series, "warning", 1e9);
			continue;
		}
		if (limits->critical > 0)
			print_case(series, "warning", limits->critical * 0.9);
		print_case(series, "critical", limits->critical * 1.1);
	}
	printf("    promql_expr_test:\n");
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		printf("      - {expr: '%s', eval_time: 12m}\n", mistakes[i]);
	vec_free(&list);
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "cases") == 0) {
		print_cases();
	} else if (argc == 2 && strcmp(argv[1], "records") == 0) {
		print_records(METRICS_OF_LINK, "link:rdma_trouble:rate5m");
		print_records(METRICS_OF_PROCESS, "process:rdma_trouble:total");
		print_records(METRICS_OF_PEER, "peer:rdma_trouble:total");
	} else {
		fputs("usage: alert_rules records|cases\n", stderr);
		return EXIT_FAILURE;
	}
	schemas_free();
	return EXIT_SUCCESS;
}
