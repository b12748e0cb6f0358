// SPDX-License-Identifier: GPL-2.0-or-later
#include "unit.h"

#include <bsd/string.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/exporter.h"

#define LINK "device=\"dev0\",port=\"1\""
#define JOB_7 "pid=\"7\",comm=\"job\""
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const struct schema *schema_of(enum counter_family source, const char *const *names)
{
	size_t count = 0;

	while (names && names[count])
		count++;
	return names ? schema_intern(source, names, count) : NULL;
}

/* Every name of a family, with 0 for a digit. */
static const struct schema *schema_of_family(enum counter_family family)
{
	const struct schema *schema;
	glob_list names = { 0 };

	for (size_t i = 0; i < catalogue_size; i++) {
		if (catalogue[i].family != family)
			continue;
		vec_push(&names, xstrndup(catalogue[i].name, 64));
		for (char *digit = *vec_last(&names); (digit = strchr(digit, '#'));)
			*digit = '0';
	}
	schema = schema_intern(family >= FAMILY_PORT ? family : FAMILY_UNKNOWN,
			       (const char *const *)names.at, names.count);
	words_free(&names);
	return schema;
}

/* An exporter, and a source that gives whatever tick the test has put together. */
struct rig {
	struct source source;
	struct tick tick;
	int64_t time_ns;
	struct exporter exporter;
	struct out text;
	error_list problems;
};

static enum source_event give_tick(struct source *source, struct tick *tick,
				   struct source_wait *wait)
{
	struct rig *rig = (struct rig *)source;

	(void)wait;
	*tick = rig->tick;
	tick->time_ns = rig->time_ns;
	rig->tick = (struct tick){ 0 };
	return SOURCE_TICK;
}

static struct rig rig_new(void)
{
	static const struct request request;
	struct rig rig = { .source.step = give_tick, .time_ns = NS_PER_S, .text.fd = OUT_MEMORY };

	exporter_init(&rig.exporter, &request);
	return rig;
}

static void rig_free(struct rig *rig)
{
	exporter_free(&rig->exporter);
	out_free(&rig->text);
	vec_free(&rig->problems);
}

/* Exports the tick that was put together. The next one comes `seconds` later. */
static char *scrape(struct rig *rig, int64_t seconds)
{
	rig->text.used = 0;
	assert_true(exporter_scrape(&rig->exporter, &rig->source, &rig->text, &rig->problems));
	out_char(&rig->text, '\0');
	rig->time_ns += seconds * NS_PER_S;
	return rig->text.at;
}

/* Adds a device with one link, all of whose counters are 0. */
static struct link_reading *add_link(struct rig *rig, const struct schema *driver)
{
	struct link_reading link = { .link = { (uint32_t)rig->tick.readings.count, 1, 1 } };
	struct reading reading = { 0 };

	snprintf(link.link.name, sizeof(link.link.name), "dev%u", link.link.dev);
	for (enum part_id id = 0; id < PART_COUNT; id++)
		link.part[id] = (struct part){ PART_READ, NULL, rig->time_ns, rig->time_ns };
	values_reset(&link.part[PART_DRIVER].values, driver, VALUE_KNOWN);
	values_reset(&link.part[PART_PORT].values, schema_of_family(FAMILY_PORT), VALUE_KNOWN);
	values_reset(&link.part[PART_NETDEV].values, schema_of_family(FAMILY_NETDEV), VALUE_KNOWN);
	vec_push(&reading.links, link);
	vec_push(&rig->tick.readings, reading);
	return reading.links.at;
}

static struct thread job(uint32_t pid)
{
	return (struct thread){ .owner = { OWNER_PROCESS, pid, .name = "job" }, .tid = pid };
}

/* Gives the thread a QP and a counter with the driver's names. Numbers must rise on a link. */
static struct qp_counter *add_counter(struct link_reading *link, uint32_t number,
				      struct thread thread)
{
	struct qp_counter counter = { .port = 1, .id = number };

	vec_push(&counter.lqpns, number);
	values_reset(&counter.values, link->part[PART_DRIVER].values.schema, VALUE_KNOWN);
	vec_push(&link->part[PART_COUNTERS].counters, counter);
	qp_table_add(&link->part[PART_COUNTERS].qps, number, 2, &thread);
	qp_table_add(&link->part[PART_QPS].qps, number, 2, &thread);
	return vec_last(&link->part[PART_COUNTERS].counters);
}

static struct link_reading *add_plain_link(struct rig *rig)
{
	return add_link(rig, schema_of(FAMILY_UNKNOWN, NAMES("one")));
}

static void withhold(struct part *part, enum part_state state, const char *why)
{
	struct stat_error err;

	error_set(&err, state == PART_LATE ? ETIMEDOUT : EIO, "%s", why);
	part_free(part);
	part_set(part, state, state == PART_DEFERRED ? NULL : &err);
}

static void assert_promtool_accepts(const char *text)
{
	FILE *file = tmpfile();
	int status = -1;
	pid_t child;

	assert_non_null(file);
	fputs(text, file);
	rewind(file);
	child = fork();
	if (!child) {
		dup2(fileno(file), STDIN_FILENO);
		execlp("promtool", "promtool", "check", "metrics", NULL);
		_exit(127);
	}
	waitpid(child, &status, 0);
	fclose(file);
	assert_int_equal(status, 0);
}

static int text_compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* promtool does not look for these. Cuts the text into lines. */
static void assert_no_series_twice(char *text)
{
	word_list series = { 0 };
	char *line;

	while ((line = strsep(&text, "\n")) && *line) {
		if (line[0] == '#')
			continue;
		*strrchr(line, ' ') = '\0';
		vec_push(&series, line);
	}
	vec_sort(&series, text_compare);
	for (size_t i = 1; i < series.count; i++)
		assert_string_not_equal(series.at[i - 1], series.at[i]);
	vec_free(&series);
}

TEST(names_are_plain_unless_they_clash)
{
	/* clang-format off */
	const struct {
		enum metric_scope scope;
		const char *const *names, *const *beside;
		const char *first;
	} cases[] = {
		{ METRICS_OF_LINK, NAMES("RxFoo"), NULL, "rdma_rxfoo_total" },
		{ METRICS_OF_LINK, NAMES("RxFoo", "rxfoo"), NULL, "rdma_rxfoo_e0944dd1_total" },
		{ METRICS_OF_LINK, NAMES("rxfoo", "RxFoo"), NULL, "rdma_rxfoo_total" },
		{ METRICS_OF_LINK, NAMES("RxFoo"), NAMES("rxfoo"), "rdma_rxfoo_e0944dd1_total" },
		{ METRICS_OF_LINK, NAMES("link_downed"), NULL, "rdma_link_downed_total" },
		{ METRICS_OF_LINK, NAMES("ms wait_Kilobytes"), NULL, "rdma_msx_wait_kilobytesx_total" },
		{ METRICS_OF_LINK, NAMES("rx_bytes_decade"), NULL, "rdma_rx_bytes_decade_total" },
		{ METRICS_OF_LINK, NAMES("active_qps"), NULL, "rdma_active_qps" },
		{ METRICS_OF_LINK, NAMES("rdma_rx_bytes"), NULL, "rdma_optional_rx_bytes_total" },
		{ METRICS_OF_QP, NAMES("rdma_rx_bytes"), NULL, "rdma_qp_rx_bytes_total" },
		{ METRICS_OF_PROCESS, NAMES("qp_errors"), NULL, "rdma_process_qp_errors_total" },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct schema *schema = schema_of(FAMILY_UNKNOWN, cases[i].names);
		struct metric_name *names = metric_names(cases[i].scope, schema,
							 schema_of(FAMILY_PORT, cases[i].beside));

		assert_string_equal(names[0].text, cases[i].first);
		metric_names_free(names, schema->count);
	}
}

TEST(label_values_are_escaped_and_stay_distinct)
{
	static const char *const cases[][2] = {
		{ "", "" },
		{ "caf\xc3\xa9", ",l=\"caf\xc3\xa9\"" },
		{ "a\"b\\", ",l=\"a\\\"b\\\\\"" },
		{ "\n\x1b", ",l=\"\\\\x0a\\\\x1b\"" },
		{ "\xff", ",l=\"\\\\xff\"" },
		{ "\\xff", ",l=\"\\\\x5cxff\"" },
		{ "cut\xe2\x82", ",l=\"cut\\\\xe2\\\\x82\"" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct out out = { .fd = OUT_MEMORY };

		metrics_label(&out, "l", cases[i][0]);
		out_char(&out, '\0');
		assert_string_equal(out.at, cases[i][1]);
		out_free(&out);
	}
}

TEST(the_whole_catalogue_is_valid_on_one_host)
{
	struct rig rig = rig_new();
	char *text;

	for (enum counter_family family = FAMILY_MLX5; family < FAMILY_PORT; family++)
		add_counter(add_link(&rig, schema_of_family(family)), 1, job(1));
	text = scrape(&rig, 1);
	assert_promtool_accepts(text);
	assert_contains(text, "# HELP rdma_roce_pfc_pause_frames_total rx: ");
	assert_contains(text, "# HELP rdma_resp_cqe_error_total mlx5: ");
	assert_contains(text, ". bnxt_re: ");
	assert_null(strstr(text, "taken for a counter"));
	assert_no_series_twice(text);
	rig_free(&rig);
}

static void set_value(struct values *values, const char *name, uint64_t value)
{
	values->value[schema_find(values->schema, name)] = value;
}

/* Dashboards made for rdma_exporter and ours ask for these. */
TEST(counters_have_their_documented_names_and_labels)
{
	static const struct {
		enum part_id part;
		const char *counter, *name, *labels;
	} rows[] = {
		{ PART_PORT, "port_rcv_data", "port_rcv_data_total", "" },
		{ PART_DRIVER, "cc_rx_cnp_pkts", "cc_rx_cnp_pkts_total", "" },
		{ PART_NETDEV, "rx_prio0_pause", "roce_pfc_pause_frames_total",
		  ",direction=\"rx\",priority=\"0\"" },
		{ PART_NETDEV, "tx_prio0_pause_duration", "roce_pfc_pause_duration_total",
		  ",direction=\"tx\",priority=\"0\"" },
		{ PART_NETDEV, "rx_global_pause", "netdev_global_pause_frames_total",
		  ",direction=\"rx\"" },
		{ PART_NETDEV, "tx_global_pause_duration", "netdev_global_pause_duration_total",
		  ",direction=\"tx\"" },
		{ PART_NETDEV, "rx_global_pause_transition",
		  "netdev_global_pause_transitions_total", ",direction=\"rx\"" },
		{ PART_NETDEV, "tx_pause_storm_error_events", "netdev_pause_storm_events_total",
		  ",severity=\"error\"" },
		{ PART_NETDEV, "rx_discards_phy", "netdev_rx_discards_phy_total", "" },
		{ PART_NETDEV, "rx_err_lane_0_phy", "phy_rx_err_lane_total", ",lane=\"0\"" },
		{ PART_NETDEV, "rx_pcs_symbol_err_phy", "phy_rx_pcs_symbol_err_total", "" },
		{ PART_NETDEV, "outbound_pci_stalled_wr", "pcie_outbound_stalled_percent",
		  ",op=\"wr\"" },
		{ PART_NETDEV, "outbound_pci_stalled_rd_events",
		  "pcie_outbound_stalled_seconds_total", ",op=\"rd\"" },
		{ PART_NETDEV, "tx_vport_rdma_multicast_bytes", "netdev_vport_rdma_bytes_total",
		  ",direction=\"tx\",traffic=\"multicast\"" },
	};
	struct rig rig = rig_new();
	struct part *parts = add_link(&rig, schema_of_family(FAMILY_MLX5))->part;
	char *text, line[200];

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		set_value(&parts[rows[i].part].values, rows[i].counter, 100 + i);
	text = scrape(&rig, 1);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		snprintf(line, sizeof(line), "\nrdma_%s{" LINK "%s} %zu\n", rows[i].name,
			 rows[i].labels, 100 + i);
		assert_contains(text, line);
	}
	assert_contains(text, "\nrdma_throughput_rx_bytes_total{" LINK "} 400\n");
	rig_free(&rig);
}

TEST(the_names_of_rdma_exporter_are_added_on_request)
{
	static const char *const aliases[] = {
		"\nrdma_phy_rx_bits_total{" LINK "} 1\n",
		"\nrdma_phy_rx_corrected_bits_total{" LINK "} 2\n",
		"\nrdma_port_unicast_rcv_packets_total{" LINK "} 3\n",
		"\nrdma_wait_ms_total{" LINK "} 4\n",
		"\nrdma_lifespan_milliseconds{" LINK "} 10\n",
		"\nrdma_qp_counter_mode{" LINK ",mode=\"none\"} 1\n",
	};

	for (int with_aliases = 0; with_aliases <= 1; with_aliases++) {
		struct rig rig = rig_new();
		struct part *parts =
			add_link(&rig, schema_of(FAMILY_UNKNOWN, NAMES("wait_ms")))->part;
		char *text;

		set_value(&parts[PART_NETDEV].values, "rx_bits_phy", 1);
		set_value(&parts[PART_NETDEV].values, "rx_corrected_bits_phy", 2);
		set_value(&parts[PART_PORT].values, "unicast_rcv_packets", 3);
		set_value(&parts[PART_DRIVER].values, "wait_ms", 4);
		parts[PART_SETTINGS].settings = (struct settings){ .lifespan_ms = 10,
								   .has_mode = true,
								   .has_lifespan = true };
		rig.exporter.metrics.table.with_aliases = with_aliases;
		text = scrape(&rig, 1);
		for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
			if ((strstr(text, aliases[i]) != NULL) != with_aliases)
				fail_msg("%s", aliases[i]);
		assert_contains(text, "\nrdma_phy_rx_bit_times_total{" LINK "} 1\n");
		assert_contains(text, "\nrdma_wait_msx_total{" LINK "} 4\n");
		assert_no_series_twice(text);
		rig_free(&rig);
	}
}

TEST(counters_and_processes_have_their_job_pod_and_user)
{
#define WORKLOAD                                                              \
	"job_id=\"9\",slurm_job_id=\"9\",pod=\"p\\\"\",pod_namespace=\"ml\"," \
	"user=\"ann\""
	static char cgroups[] = "0::/slurmstepd.scope/job_9/step_0\n";
	struct rig rig = rig_new();
	struct thread thread = job(7);
	char *text;

	thread.cgroups = cgroups;
	thread.names =
		(struct workload_names){ .pod = "p\"", .pod_namespace = "ml", .user = "ann" };
	add_counter(add_plain_link(&rig), 1, thread);
	text = scrape(&rig, 1);
	assert_contains(text, "\nrdma_process_one_total{" LINK "," JOB_7 "," WORKLOAD);
	assert_contains(text, "\nrdma_qp_one_total{" LINK ",cntn=\"1\"," JOB_7 "," WORKLOAD);
	assert_promtool_accepts(text);
	rig_free(&rig);
}

TEST(a_device_that_moves_into_a_pod_keeps_its_totals)
{
#define IN_POD "netns=\"cni-1\"," LINK
	struct rig rig = rig_new();
	struct link_reading *link = add_plain_link(&rig);
	struct thread thread = job(7);
	char *text;

	link->link.netns = (struct netns_label){ "host" };
	set_value(&link->part[PART_DRIVER].values, "one", 5);
	assert_contains(scrape(&rig, 1), "\nrdma_one_total{netns=\"host\"," LINK "} 5\n");
	link = add_plain_link(&rig);
	link->link.netns = (struct netns_label){ "cni-1", "web", "ml" };
	set_value(&link->part[PART_DRIVER].values, "one", 6);
	thread.names = (struct workload_names){ .pod = "web", .pod_namespace = "ml" };
	add_counter(link, 1, thread);
	text = scrape(&rig, 1);
	assert_contains(text, "\nrdma_one_total{" IN_POD ",pod=\"web\",pod_namespace=\"ml\"} 6\n");
	assert_contains(text, "\nrdma_process_counted_qps{" IN_POD "," JOB_7 ",pod=\"web\"");
	assert_null(strstr(text, "\"host\""));
	assert_promtool_accepts(text);
	assert_no_series_twice(text);
	rig_free(&rig);
}

TEST(any_names_are_valid)
{
	/* clang-format off */
	static const char *const pieces[] = {
		"_", "_", "_", " ", "-", ":", "\"", "\\", "\n", "\xff", "\xc3\xa9", "7", "Rx", "rx", "s", "MS",
		"b", "x", "bits", "kilo", "bytes", "seconds", "hours", "counter", "gauge", "summary",
		"histogram", "total", "count", "sum", "bucket", "qp_", "process_", "scrape_errors",
		"throughput_rx_bytes", "phy_rx_crc_errors", "symbol_error", "port_info", "active_qps",
		"e0944dd1",
	};
	/* clang-format on */
	struct rig rig = rig_new();
	uint64_t seed = 1;
	char *text;

	add_counter(add_link(&rig, schema_of_family(FAMILY_BNXT_RE)), 1, job(1));
	for (int device = 0; device < 8; device++) {
		char names[200][96] = { "" };
		const char *list[ARRAY_SIZE(names) + 1] = { 0 };
		struct thread thread = job(1);

		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			for (uint64_t left = draw(&seed) % 5; left; left--)
				strlcat(names[i], pieces[draw(&seed) % ARRAY_SIZE(pieces)],
					sizeof(names[i]));
			list[i] = names[i];
		}
		for (size_t i = 0; i < 15; i++)
			thread.owner.name[i] = (char)(draw(&seed) % 255 + 1);
		add_counter(add_link(&rig, schema_of(FAMILY_UNKNOWN, list)), 1, thread);
	}
	text = scrape(&rig, 1);
	assert_promtool_accepts(text);
	assert_no_series_twice(text);
	rig_free(&rig);
}

TEST(a_large_host_is_under_the_default_cap)
{
	struct rig rig = rig_new();
	char *text;

	for (int device = 0; device < 128; device++) {
		struct link_reading *link = add_link(&rig, schema_of_family(FAMILY_MLX5));

		for (uint32_t number = 1; number <= 8; number++)
			add_counter(link, number, job(number));
	}
	text = scrape(&rig, 1);
	assert_contains(text, "\nrdma_scrape_dropped_series 0\n");
	assert_contains(text, "\nrdma_qp_bound_qps{device=\"dev127\",port=\"1\",cntn=\"8\"");
	rig_free(&rig);
}

TEST(the_cap_takes_ended_processes_first_and_then_counters)
{
	/* With one name, a process has 3 series and a counter 2. The first process has ended. */
	static const struct {
		uint64_t cap;
		const char *dropped, *last_kept, *first_dropped;
	} cases[] = {
		{ 9, "series 3\n", "cntn=\"3\"", "port=\"1\",pid=\"1\"" },
		{ 6, "series 5\n", "cntn=\"2\"", "cntn=\"3\"" },
		{ 3, "series 7\n", "port=\"1\",pid=\"2\"", "cntn=" },
		{ 2, "series 10\n", "rdma_one_total", "pid=" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rig rig = rig_new();
		struct link_reading *link;
		char *text;

		add_counter(add_plain_link(&rig), 1, job(1));
		scrape(&rig, 1);
		link = add_plain_link(&rig);
		add_counter(link, 2, job(2));
		add_counter(link, 3, job(2));
		rig.exporter.metrics.max_series = cases[i].cap;
		text = scrape(&rig, 1);
		assert_contains(text, cases[i].dropped);
		assert_contains(text, cases[i].last_kept);
		assert_null(strstr(text, cases[i].first_dropped));
		rig_free(&rig);
	}
}

/* Connects the link's newest QP. */
static void connect_to(struct link_reading *link, const char *address)
{
	struct qp_table *tables[] = { &link->part[PART_COUNTERS].qps, &link->part[PART_QPS].qps };
	struct peer peer = { 0 };

	strlcpy(peer.text, address, sizeof(peer.text));
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		vec_push(&tables[i]->peers, peer);
		vec_last(&tables[i]->qps)->peer = (uint32_t)tables[i]->peers.count;
	}
}

static char *scrape_three_peers(struct rig *rig, uint64_t value)
{
	struct link_reading *link = add_plain_link(rig);

	add_counter(link, 1, job(7))->values.value[0] = value;
	connect_to(link, "10.0.0.1");
	add_counter(link, 2, job(7))->values.value[0] = 2 * value;
	connect_to(link, "10.0.0.2");
	add_counter(link, 3, job(7))->values.value[0] = 4 * value; /* its peer is unknown */
	return scrape(rig, 1);
}

TEST(peers_have_series_which_the_cap_takes_first)
{
	struct rig rig = rig_new();
	char *text;

	scrape_three_peers(&rig, 0);
	text = scrape_three_peers(&rig, 5);
	assert_contains(text, "\nrdma_process_peer_info{" LINK "," JOB_7 ",peer=\"10.0.0.1\"} 1\n");
	assert_contains(text, "\nrdma_process_peer_info{" LINK "," JOB_7 ",peer=\"10.0.0.2\"} 1\n");
	assert_contains(text, "\nrdma_peer_one_total{" LINK ",peer=\"10.0.0.1\"} 5\n"
			      "rdma_peer_one_total{" LINK ",peer=\"10.0.0.2\"} 10\n#");
	assert_promtool_accepts(text);
	assert_no_series_twice(text);
	/* The process and each peer have 3 series, and each counter 2. */
	rig.exporter.metrics.max_series = 11;
	text = scrape_three_peers(&rig, 5);
	assert_contains(text, "rdma_scrape_dropped_series 6\n");
	assert_contains(text, "rdma_process_peer_info");
	rig.exporter.metrics.max_series = 10;
	text = scrape_three_peers(&rig, 5);
	assert_contains(text, "rdma_scrape_dropped_series 8\n");
	assert_null(strstr(text, "peer="));
	rig_free(&rig);
}

TEST(a_peer_tells_of_the_qps_that_its_sums_lack)
{
	struct rig rig = rig_new();
	const struct thread thread = job(7);
	struct link_reading *link;
	struct qp_counter *counter;
	char *text;

	text = scrape_three_peers(&rig, 0);
	assert_contains(text, "\nrdma_peer_counted_qps{" LINK ",peer=\"10.0.0.1\"} 1\n");
	assert_contains(text, "\nrdma_peer_uncounted_qps{" LINK ",peer=\"10.0.0.1\"} 0\n");
	link = add_plain_link(&rig);
	counter = add_counter(link, 1, thread);
	connect_to(link, "10.0.0.1");
	vec_push(&counter->lqpns, 9);
	qp_table_add(&link->part[PART_COUNTERS].qps, 9, 2, &thread);
	qp_table_add(&link->part[PART_QPS].qps, 9, 2, &thread);
	connect_to(link, "10.0.0.9");
	text = scrape(&rig, 1);
	assert_contains(text, "\nrdma_peer_counted_qps{" LINK ",peer=\"10.0.0.1\"} 0\n");
	assert_contains(text, "\nrdma_peer_uncounted_qps{" LINK ",peer=\"10.0.0.1\"} 1\n");
	assert_null(strstr(text, "rdma_peer_one_total{" LINK ",peer=\"10.0.0.9\""));
	rig_free(&rig);
}

TEST(namespaces_that_were_not_read_show)
{
	struct rig rig = rig_new();
	struct stat_error err;

	assert_contains(scrape(&rig, 1), "\nrdma_scrape_netns_hidden 0\n");
	error_set(&err, EXDEV, "cannot enter it");
	for (int round = 0; round < 2; round++) {
		vec_push(&rig.tick.unmatched, err);
		assert_contains(scrape(&rig, 1), "\nrdma_scrape_netns_hidden 1\n");
		assert_int_equal(rig.problems.count, 1);
	}
	rig.tick.origin.is_partial = true;
	assert_contains(scrape(&rig, 1), "\nrdma_scrape_netns_hidden 1\n");
	rig_free(&rig);
}

TEST(an_exited_process_stays_for_five_minutes)
{
	struct rig rig = rig_new();

	add_counter(add_plain_link(&rig), 1, job(7))->values.value[0] = 5;
	scrape(&rig, 1);
	add_plain_link(&rig);
	scrape(&rig, 299);
	add_plain_link(&rig);
	assert_contains(scrape(&rig, 2), "rdma_process_one_total{" LINK "," JOB_7 "} 5\n");
	add_plain_link(&rig);
	assert_null(strstr(scrape(&rig, 1), "pid="));
	rig_free(&rig);
}

TEST(a_reused_pid_is_another_series)
{
	const struct schema *mlx5 = schema_of_family(FAMILY_MLX5);
	const size_t errors = schema_find(mlx5, "out_of_buffer");
	struct rig rig = rig_new();
	struct thread second = job(7);
	char *text;

	add_counter(add_link(&rig, mlx5), 1, job(7))->values.value[errors] = 5;
	scrape(&rig, 1);
	second.owner.start = 100;
	add_counter(add_link(&rig, mlx5), 2, second)->values.value[errors] = 2;
	text = scrape(&rig, 1);
	assert_contains(text, "out_of_buffer_total{" LINK "," JOB_7 "} 5\n");
	assert_contains(text, "out_of_buffer_total{" LINK "," JOB_7 ",generation=\"1\"} 2\n");
	assert_no_series_twice(text);
	rig_free(&rig);
}

/* Few pids, jobs and counter ids, so that each comes back while its earlier rows are kept. */
TEST(no_history_gives_a_series_twice)
{
	static char cgroups[][48] = { "0::/\n", "0::/slurmstepd.scope/job_1/step_0\n",
				      "0::/slurmstepd.scope/job_2/step_0\n" };
	struct rig rig = rig_new();
	uint64_t seed = 2, starts[2] = { 0 };

	for (int round = 0; round < 300; round++) {
		struct link_reading *link = add_plain_link(&rig);
		struct thread threads[ARRAY_SIZE(starts)];

		for (uint32_t i = 0; i < ARRAY_SIZE(threads); i++) {
			threads[i] = job(i + 1);
			threads[i].owner.start = starts[i] += draw(&seed) % 4 == 0;
			threads[i].cgroups = cgroups[draw(&seed) % ARRAY_SIZE(cgroups)];
		}
		for (uint32_t number = 1; number <= 3; number++) {
			struct qp_counter *counter;

			if (draw(&seed) % 3 == 0)
				continue;
			counter = add_counter(link, number,
					      threads[draw(&seed) % ARRAY_SIZE(threads)]);
			counter->automatic = counter->has_type = number == 3;
			counter->values.value[0] = draw(&seed) % 100;
		}
		assert_no_series_twice(scrape(&rig, 1 + (int64_t)(draw(&seed) % 120)));
	}
	rig_free(&rig);
}

TEST(each_state_of_a_part_shows)
{
	/* The driver's part is read, and then in this state three times, two seconds apart. */
	static const struct {
		enum part_state state;
		bool has_total;
		size_t logged;
		const char *series[4];
	} cases[] = {
		/* clang-format off */
		{ PART_DEFERRED, true, 0, { "link_success{" LINK "} 1\n", "link_late{" LINK "} 0\n",
					    "link_age_seconds{" LINK "} 6\n", "errors_total{" LINK "} 0\n" } },
		{ PART_LATE, true, 1, { "link_success{" LINK "} 0\n", "link_late{" LINK "} 1\n",
					"link_age_seconds{" LINK "} 6\n", "driver_age_seconds{" LINK "} 6\n" } },
		{ PART_FAILED, false, 1, { "link_success{" LINK "} 0\n", "link_late{" LINK "} 0\n",
					   "errors_total{" LINK "} 3\n", "rdma_symbol_error_total{" LINK "} 0\n" } },
		/* clang-format on */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rig rig = rig_new();
		const char *text = "";

		add_plain_link(&rig)->part[PART_DRIVER].values.value[0] = 9;
		scrape(&rig, 2);
		for (int round = 0; round < 3; round++) {
			withhold(&add_plain_link(&rig)->part[PART_DRIVER], cases[i].state, "why");
			text = scrape(&rig, 2);
		}
		for (size_t each = 0; each < ARRAY_SIZE(cases[i].series); each++)
			assert_contains(text, cases[i].series[each]);
		assert_int_equal(strstr(text, "\nrdma_one_total{" LINK "} 9\n") != NULL,
				 cases[i].has_total);
		assert_int_equal(rig.problems.count, cases[i].logged);
		rig_free(&rig);
	}
}

TEST(a_slow_device_is_logged_again_only_after_a_long_time_on_time)
{
	static const struct {
		const char *why; /* NULL if it is on time */
		int64_t pause;
		size_t logged;
	} steps[] = {
		{ "first", 10, 1 }, { NULL, 10, 1 },	{ "second", 10, 1 },
		{ NULL, 600, 1 },   { "third", 10, 2 },
	};
	struct rig rig = rig_new();

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		struct link_reading *link = add_plain_link(&rig);

		if (steps[i].why)
			withhold(&link->part[PART_DRIVER], PART_LATE, steps[i].why);
		scrape(&rig, steps[i].pause);
		assert_int_equal(rig.problems.count, steps[i].logged);
	}
	rig_free(&rig);
}

TEST(addresses_are_numeric)
{
	static const char *const cases[][2] = {
		{ ":9879", "127.0.0.1:9879" },
		{ "localhost:0", "127.0.0.1:0" },
		{ "0.0.0.0:65535", "0.0.0.0:65535" },
		{ "[::]:1", "[::]:1" },
		{ "[2001:DB8:0::1]:80", "[2001:db8::1]:80" },
		{ "9879" },
		{ ":" },
		{ ":65536" },
		{ ":http" },
		{ "[::1]" },
		{ "::1:80" },
		{ "[]:80" },
		{ "[192.0.2.1]:80" },
		{ "192.0.2:80" },
		{ "host.example:80" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		union address address;
		struct stat_error err;

		if ((address_parse(cases[i][0], &address, &err) == 0) != (cases[i][1] != NULL))
			fail_msg("%s", cases[i][0]);
		if (cases[i][1])
			assert_string_equal(address_phrase(&address).text, cases[i][1]);
	}
}

TEST(causes_have_series_of_their_own_and_never_fail_a_scrape)
{
	struct rig rig = rig_new();
	struct part *part = add_plain_link(&rig)->part;
	char *text;

	part_set_fact(&part[PART_OPTICS], FACT_RX_POWER, real_value(-2.5, 1));
	part_set_fact(&part[PART_OPTICS], FACT_FEC, fact_text(FACT_FEC, "rs"));
	part_set_fact(&part[PART_HEALTH], FACT_LOG_FAULT_AT, number_value(7500000));
	values_free(&part[PART_NETDEV].values);
	values_reset(&part[PART_OPTICS].values,
		     schema_of(FAMILY_NETDEV, NAMES("fec_bin_1", "fec_bin_15")), VALUE_KNOWN);
	withhold(&part[PART_CONFIG], PART_FAILED, "no settings");
	text = scrape(&rig, 1);
	assert_promtool_accepts(text);
	assert_contains(text, "\nrdma_module_rx_power_dbm{" LINK "} -2.5\n");
	assert_contains(text, "\nrdma_port_optics_info{" LINK ",fec=\"rs\"} 1\n");
	assert_null(strstr(strstr(text, "fec=") + 1, "fec="));
	assert_contains(text, "\nrdma_log_fault_uptime_seconds{" LINK "} 7\n");
	assert_contains(text, "\nrdma_netdev_fec_bin_blocks_total{" LINK ",symbols=\"15\"} 0\n");
	assert_contains(text, "\nrdma_scrape_link_success{" LINK "} 1\n");
	assert_int_equal(rig.problems.count, 0);
	rig_free(&rig);
}

TEST(resets_unlisted_errors_and_failed_qps_show)
{
	const struct schema *driver = schema_of(FAMILY_UNKNOWN, NAMES("acme_errors", "acme_sent"));
	struct rig rig = rig_new();

	for (int tick = 0; tick < 3; tick++) {
		struct link_reading *link = add_link(&rig, driver);
		const char *text;

		link->part[PART_DRIVER].values.value[0] = tick ? 0 : 9;
		add_counter(link, 4, job(7));
		for (uint32_t lqpn = 20; tick && lqpn < 30; lqpn++)
			vec_push(&link->part[PART_COUNTERS].qps.failed,
				 (struct failed_qp){ 4, lqpn, { "192.0.2.9" } });
		text = scrape(&rig, 600);
		assert_contains(text, tick ? "\nrdma_scrape_resets_total{" LINK "} 1\n"
					   : "\nrdma_scrape_resets_total{" LINK "} 0\n");
		assert_contains(text,
				"_unlisted_errors_total{" LINK ",counter=\"acme_errors\"} 9\n");
		assert_null(strstr(text, "counter=\"acme_sent"));
		assert_int_equal(!!strstr(text, "rdma_qp_failed_info{" LINK
						",lqpn=\"29\",peer=\"192.0.2.9\"} 1\n"),
				 tick == 1);
	}
	rig_free(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_plain_unless_they_clash),
		cmocka_unit_test(label_values_are_escaped_and_stay_distinct),
		cmocka_unit_test(the_whole_catalogue_is_valid_on_one_host),
		cmocka_unit_test(counters_have_their_documented_names_and_labels),
		cmocka_unit_test(the_names_of_rdma_exporter_are_added_on_request),
		cmocka_unit_test(counters_and_processes_have_their_job_pod_and_user),
		cmocka_unit_test(a_device_that_moves_into_a_pod_keeps_its_totals),
		cmocka_unit_test(any_names_are_valid),
		cmocka_unit_test(a_large_host_is_under_the_default_cap),
		cmocka_unit_test(the_cap_takes_ended_processes_first_and_then_counters),
		cmocka_unit_test(peers_have_series_which_the_cap_takes_first),
		cmocka_unit_test(causes_have_series_of_their_own_and_never_fail_a_scrape),
		cmocka_unit_test(resets_unlisted_errors_and_failed_qps_show),
		cmocka_unit_test(a_peer_tells_of_the_qps_that_its_sums_lack),
		cmocka_unit_test(namespaces_that_were_not_read_show),
		cmocka_unit_test(an_exited_process_stays_for_five_minutes),
		cmocka_unit_test(a_reused_pid_is_another_series),
		cmocka_unit_test(no_history_gives_a_series_twice),
		cmocka_unit_test(each_state_of_a_part_shows),
		cmocka_unit_test(a_slow_device_is_logged_again_only_after_a_long_time_on_time),
		cmocka_unit_test(addresses_are_numeric),
	};
	const int failed = cmocka_run_group_tests(tests, NULL, NULL);

	schemas_free();
	return failed;
}
