// SPDX-License-Identifier: GPL-2.0-or-later
#include "unit.h"

#include <bsd/string.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output/metrics.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static struct schema_pool pool;

static const struct schema *schema_of(enum counter_family source, const char *const *names)
{
	size_t count = 0;

	while (names && names[count])
		count++;
	return names ? schema_intern(&pool, source, names, count) : NULL;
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
	schema = schema_intern(&pool, family >= FAMILY_PORT ? family : FAMILY_UNKNOWN,
			       (const char *const *)names.at, names.count);
	globs_free(&names);
	return schema;
}

static struct meter meter_of(const struct schema *schema, unsigned int skip_flags)
{
	struct values values = { 0 };
	struct meter meter = { 0 };

	values_reset(&values, schema, VALUE_KNOWN);
	meter_update(&meter, &values, skip_flags, 1);
	values_free(&values);
	return meter;
}

static struct metrics metrics_of_default_request(void)
{
	static const struct request request;
	static struct cli cli;
	struct metrics metrics;
	struct stat_error err;

	assert_int_equal(metrics_init(&metrics, &cli, &request, &err), 0);
	return metrics;
}

/* Its processes and QP counters have the driver's names too. */
static struct sampled_link *add_link(struct metrics *metrics, const struct schema *driver,
				     uint32_t processes)
{
	struct sampled_link *link = xcalloc(1, sizeof(*link));
	const uint32_t index = (uint32_t)metrics->links.count;

	link->link = (struct link){ .dev = index, .port = 1 };
	snprintf(link->link.name, sizeof(link->link.name), "dev%u", index);
	link->driver = meter_of(driver, 0);
	link->port = meter_of(schema_of_family(FAMILY_PORT), 0);
	link->netdev = meter_of(schema_of_family(FAMILY_NETDEV), 0);
	link->qps_read_ns = 1;
	for (uint32_t id = 1; id <= processes; id++) {
		const struct owner owner = { OWNER_PROCESS, id, "job" };

		vec_push(&link->counters,
			 (struct sampled_counter){ .counter.id = id,
						   .meter = meter_of(driver, COUNTER_PORT_ONLY),
						   .owner = owner });
		vec_push(&link->processes,
			 (struct sampled_process){ .owner = owner,
						   .meter = meter_of(driver, COUNTER_PORT_ONLY) });
	}
	vec_push(&metrics->sampler.links, link);
	vec_push(&metrics->links, (struct exported_link){ .sample = link });
	return link;
}

/* Frees the metrics. The caller frees the text. */
static char *print_once(struct metrics *metrics)
{
	struct out out = { .fd = OUT_MEMORY };

	metrics_print(metrics, &out);
	metrics_free(metrics);
	out_char(&out, '\0');
	return out.at;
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
	struct metrics metrics = metrics_of_default_request();
	char *text;

	for (enum counter_family family = FAMILY_MLX5; family < FAMILY_PORT; family++)
		add_link(&metrics, schema_of_family(family), 1);
	text = print_once(&metrics);
	assert_promtool_accepts(text);
	assert_contains(text, "# HELP rdma_roce_pfc_pause_frames_total rx: ");
	assert_contains(text, "# HELP rdma_resp_cqe_error_total mlx5: ");
	assert_contains(text, ". bnxt_re: ");
	assert_null(strstr(text, "taken for a counter"));
	assert_no_series_twice(text);
	free(text);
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
	struct metrics metrics = metrics_of_default_request();
	uint64_t seed = 1;
	char *text;

	add_link(&metrics, schema_of_family(FAMILY_BNXT_RE), 1);
	for (int device = 0; device < 8; device++) {
		char names[200][96] = { "" };
		const char *list[ARRAY_SIZE(names) + 1] = { 0 };
		struct owner *owner;

		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			for (uint64_t left = draw(&seed) % 5; left; left--)
				strlcat(names[i], pieces[draw(&seed) % ARRAY_SIZE(pieces)],
					sizeof(names[i]));
			list[i] = names[i];
		}
		owner = &add_link(&metrics, schema_of(FAMILY_UNKNOWN, list), 1)
				 ->processes.at->owner;
		for (size_t i = 0; i < 15; i++)
			owner->name[i] = (char)(draw(&seed) % 255 + 1);
	}
	text = print_once(&metrics);
	assert_promtool_accepts(text);
	assert_no_series_twice(text);
	free(text);
}

TEST(a_large_host_is_under_the_default_cap)
{
	struct metrics metrics = metrics_of_default_request();
	char *text;

	for (int link = 0; link < 128; link++)
		add_link(&metrics, schema_of_family(FAMILY_MLX5), 8);
	text = print_once(&metrics);
	assert_contains(text, "\nrdma_scrape_dropped_series 0\n");
	assert_contains(text, "\nrdma_qp_bound_qps{device=\"dev127\",port=\"1\",cntn=\"8\"");
	free(text);
}

TEST(the_cap_takes_ended_processes_first_and_then_counters)
{
	/* With one name, a process has 3 series and a counter 2. The first process has ended. */
	static const struct {
		uint64_t cap;
		const char *dropped, *last_kept, *first_dropped;
	} cases[] = {
		{ 9, "series 3\n", "cntn=\"2\"", "port=\"1\",pid=\"1\"" },
		{ 6, "series 5\n", "cntn=\"1\"", "cntn=\"2\"" },
		{ 3, "series 7\n", "port=\"1\",pid=\"2\"", "cntn=" },
		{ 2, "series 10\n", "rdma_one_total", "pid=" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct metrics metrics = metrics_of_default_request();
		const struct schema *schema = schema_of(FAMILY_UNKNOWN, NAMES("one"));
		char *text;

		add_link(&metrics, schema, 2)->processes.at->ended_ns = 1;
		metrics.max_series = cases[i].cap;
		text = print_once(&metrics);
		assert_contains(text, cases[i].dropped);
		assert_contains(text, cases[i].last_kept);
		assert_null(strstr(text, cases[i].first_dropped));
		free(text);
	}
}

TEST(an_exited_process_stays_for_five_minutes)
{
	assert_int_equal(metrics_of_default_request().sampler.keep_ended_ns, 300 * NS_PER_S);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_plain_unless_they_clash),
		cmocka_unit_test(label_values_are_escaped_and_stay_distinct),
		cmocka_unit_test(the_whole_catalogue_is_valid_on_one_host),
		cmocka_unit_test(any_names_are_valid),
		cmocka_unit_test(a_large_host_is_under_the_default_cap),
		cmocka_unit_test(the_cap_takes_ended_processes_first_and_then_counters),
		cmocka_unit_test(an_exited_process_stays_for_five_minutes),
		cmocka_unit_test(addresses_are_numeric),
	};
	const int failed = cmocka_run_group_tests(tests, NULL, NULL);

	schema_pool_free(&pool);
	return failed;
}
