// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One seeded history, played through each command and input, gets the same findings: rule, link,
 * level and amount. Faults come at the pace of real ones, and up to every link has them.
 */
#include <inttypes.h>
#include <unistd.h>

#include "fleet/inputs.h"
#include "record/report.h"
#include "recording/recorder.h"
#include "scene.h"
#include "top/top.h"

#define SEEDS 80
#define STEPS 40
#define STEP_NS (5 * NS_PER_S)
/* A live check looks at the state this often in a step, and reads the counters once. */
#define LOOKS 2

enum fault_kind {
	FAULT_GROWTH,
	FAULT_OUTAGE,
	FAULT_SLOW,
	FAULT_REMOVAL,
	FAULT_SATURATION,
	FAULT_FACT,
};

/* clang-format off */
static const struct fault_type {
	enum fault_kind kind;
	const char *counter;
	uint64_t most; /* that it grows by in a step */
	enum fact_id fact;
	const char *good, *bad; /* its values; NULL is absent */
} fault_types[] = {
	{ FAULT_GROWTH, "local_ack_timeout_err", 2 },
	{ FAULT_GROWTH, "local_ack_timeout_err", 9000 },
	{ FAULT_GROWTH, "req_transport_retries_exceeded", 1 },
	{ FAULT_GROWTH, "req_cqe_error", 1 },
	{ FAULT_GROWTH, "packet_seq_err", 12 },
	{ FAULT_GROWTH, "out_of_buffer", 9000 },
	{ FAULT_GROWTH, "np_cnp_sent", 900000 },
	{ FAULT_GROWTH, "rx_crc_errors_phy", 1 },
	{ FAULT_GROWTH, "symbol_error", 8 },
	{ FAULT_GROWTH, "rx_prio3_pause_duration", 600000 },
	{ FAULT_GROWTH, "tx_prio3_pause_duration", 4000000 },
	{ FAULT_GROWTH, "tx_pause_storm_error_events", 1 },
	{ FAULT_GROWTH, "outbound_pci_stalled_wr_events", 3 },
	{ FAULT_GROWTH, "link_down_events_phy", 1 },
	{ FAULT_GROWTH, "rx_corrected_bits_phy", 30000000 },
	{ FAULT_OUTAGE }, { FAULT_OUTAGE }, { FAULT_SLOW }, { FAULT_REMOVAL }, { FAULT_SATURATION },
	{ FAULT_FACT, .fact = FACT_MTU, "9000", "1500" },
	{ FAULT_FACT, .fact = FACT_PFC, "3", "none" },
	{ FAULT_FACT, "packet_seq_err", 100, FACT_TRUST, "dscp", "pcp" },
	{ FAULT_FACT, .fact = FACT_GID_INDEX, "3", "5" },
	{ FAULT_FACT, .fact = FACT_ARP_FLUX, "0", "1" },
	{ FAULT_FACT, "out_of_buffer", 100, FACT_RNR_TIMER, "640", "655360" },
	{ FAULT_FACT, .fact = FACT_MEMLOCK, NULL, "65536" },
	{ FAULT_FACT, "rx_crc_errors_phy", 1, FACT_MODULE_WARNING, NULL, "low received power" },
	{ FAULT_FACT, .fact = FACT_FEC, "rs", "none" },
	{ FAULT_FACT, .fact = FACT_MODULE_WARNING, NULL, "high temperature" },
	{ FAULT_FACT, .fact = FACT_FIRMWARE_FAILED, "0", "1" },
	{ FAULT_FACT, .fact = FACT_LOG_CABLE_AT, "0", "7000000" },
};
/* clang-format on */

struct fault {
	const struct fault_type *type;
	size_t link, from, to; /* it holds from one step until before another */
};

static void add_growth(struct script_link *link, const char *counter, uint64_t amount)
{
	const bool is_of_qp = strstr(counter, "_err") && !strstr(counter, "_error");

	if (is_of_qp)
		script_qp_add(link, 178, counter, amount);
	else
		script_add(link, counter, amount);
	if (strcmp(counter, "req_cqe_error") == 0) {
		script_add(link, counter, 64 * amount);
		script_add(link, "req_cqe_flush_error", 64 * amount);
	}
}

static void put_fact(struct script_link *link, enum fact_id id, const char *text)
{
	if (!text)
		link->facts[id] = ABSENT_VALUE;
	else if (fact_table[id].type == TYPE_NUMBER)
		link->facts[id] = number_value(strtoull(text, NULL, 10));
	else if (fact_table[id].type == TYPE_FLAG)
		link->facts[id] = flag_value(text[0] == '1');
	else
		link->facts[id] = fact_text(id, text);
}

static void apply(struct scene *s, const struct fault *fault, size_t step, uint64_t *seed)
{
	const enum fault_kind kind = fault->type->kind;
	struct script_link *link = s->link[fault->link];
	const bool begins = step == fault->from, ends = step == fault->to;

	if (step < fault->from || step > fault->to)
		return;
	if (kind == FAULT_FACT)
		put_fact(link, fault->type->fact, ends ? fault->type->good : fault->type->bad);
	if (fault->type->counter && !ends)
		add_growth(link, fault->type->counter, draw(seed) % (fault->type->most + 1));
	if (kind == FAULT_OUTAGE && (begins || ends)) {
		script_add(link, "link_downed", begins && link->state.state == PORT_STATE_ACTIVE);
		set_state(s, fault->link, begins ? STATE_DOWN : PORT_STATE_ACTIVE);
	}
	if (kind == FAULT_SLOW && link->state.state == PORT_STATE_ACTIVE)
		set_speed(s, fault->link, ends ? 400 : 100);
	if (kind == FAULT_REMOVAL && begins)
		link->presence = LINK_REMOVED;
	if (kind == FAULT_SATURATION && begins)
		script_add(link, "symbol_error", UINT16_MAX);
}

static void look_at_the_state(struct scene *s)
{
	for (size_t i = 0; i < LINKS; i++)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if (part_table[id].has_values || id == PART_SPEED)
				s->link[i]->outcome[id] = PART_DEFERRED;
	tick(s);
}

/* What each link's last tick showed in the history that was played last. */
static struct {
	uint64_t timeouts;
	bool is_lost; /* down or gone */
} truth[LINKS];

static void note_truth(const struct scene *s)
{
	for (size_t i = 0; i < LINKS; i++) {
		const struct script_link *link = s->link[i];
		const struct values *values = &script_counter(link, 4)->values;

		if (link->presence == LINK_PRESENT)
			truth[i].timeouts =
				values->value[schema_find(values->schema, "local_ack_timeout_err")];
		truth[i].is_lost =
			link->presence != LINK_PRESENT || link->state.state != PORT_STATE_ACTIVE;
	}
}

static struct script *play(uint64_t seed, bool is_recorded, size_t looks)
{
	struct scene s = scene_new(LINKS, is_recorded);
	struct fault faults[6];
	const size_t count = draw(&seed) % (ARRAY_SIZE(faults) + 1);

	for (struct fault *fault = faults; fault < faults + count; fault++) {
		fault->type = &fault_types[draw(&seed) % ARRAY_SIZE(fault_types)];
		fault->link = draw(&seed) % LINKS;
		/* "watch" has no line that shows a link before the first step. */
		fault->from = 1 + draw(&seed) % (STEPS - 1);
		fault->to = fault->from + 1 + draw(&seed) % (draw(&seed) % 2 ? 3 : STEPS);
	}
	s.script->interval_ns = STEP_NS / (int64_t)looks;
	for (size_t i = 0; i < LINKS; i++)
		script_bind(s.link[i], 178, script_spawn(s.script, 100 + (uint32_t)i, "rank"), 4,
			    BIND_MANUAL);
	for (size_t i = 0; i < LINKS * ARRAY_SIZE(fault_types); i++)
		if (fault_types[i / LINKS].kind == FAULT_FACT)
			put_fact(s.link[i % LINKS], fault_types[i / LINKS].fact,
				 fault_types[i / LINKS].good);
	tick(&s);
	note_truth(&s);
	for (size_t step = 0; step < STEPS; step++) {
		for (size_t look = 1; look < looks; look++)
			look_at_the_state(&s);
		for (size_t i = 0; i < LINKS; i++) {
			script_add(s.link[i], "port_rcv_packets", 5000000);
			script_add(s.link[i], "port_rcv_data", 5000000000);
		}
		for (size_t i = 0; i < count; i++)
			apply(&s, &faults[i], step, &seed);
		tick(&s);
		note_truth(&s);
	}
	return s.script;
}

/* All that one command says of one rule, link and counter. */
struct verdict {
	char subject[160];
	enum health level;
	uint64_t amount;
};

typedef VEC(struct verdict) verdict_list;

/* Rules go by their names in "report", which has one for some that have several in "check". */
static void add_verdict(verdict_list *verdicts, const char *rule, const char *link,
			const char *counter, enum health level, uint64_t amount)
{
	struct verdict verdict = { .level = level, .amount = amount };

	for (const struct rule *each = rule_table; each < rule_table + rule_count; each++)
		if (each->report_name && strcmp(each->name, rule) == 0)
			rule = each->report_name;
	if (starts_with(rule, "link-flap"))
		verdict.amount = 0;
	snprintf(verdict.subject, sizeof(verdict.subject), "%s %s %s", rule, link,
		 verdict.amount ? counter : "");
	vec_for_each(known, verdicts) {
		if (strcmp(known->subject, verdict.subject) != 0)
			continue;
		known->amount += verdict.amount;
		if (health_severity(level) > health_severity(known->level))
			known->level = level;
		return;
	}
	vec_push(verdicts, verdict);
}

static void add_findings(verdict_list *verdicts, const finding_list *findings)
{
	vec_for_each(finding, findings)
		if (finding->history && !finding->is_hidden)
			add_verdict(verdicts, finding->rule->name, finding->link.name,
				    finding->counter, finding->level,
				    finding_is_growth(finding) ? finding->amount : 0);
}

/* The first value of this key before `end`, without its quotes; empty if there is none. */
static struct phrase value_of(const char *json, const char *end, const char *key)
{
	struct phrase quoted = { "" }, value = { "" };

	phrase_add(&quoted, "\"%s\":", key);
	json = strstr(json, quoted.text);
	if (json && (!end || json < end)) {
		json += strlen(quoted.text);
		json += *json == '"';
		phrase_add(&value, "%.*s", (int)strcspn(json, "\",}"), json);
	}
	return value;
}

/* Takes the JSON objects that begin with `start`. */
static void add_records(verdict_list *verdicts, const char *json, const char *start,
			const char *link)
{
	for (const char *next = strstr(json, start); (json = next);) {
		struct phrase name, amount;
		enum health level = HEALTH_OK;

		next = strstr(json + 1, start);
		name = value_of(json, next, "ifname");
		amount = value_of(json, next, "total");
		amount = amount.text[0] ? amount : value_of(json, next, "delta");
		while (strcmp(health_name(level), value_of(json, next, "status").text) != 0)
			level++;
		if ((link || name.text[0]) &&
		    !starts_with(value_of(json, next, "rule").text, "no-"))
			add_verdict(verdicts, value_of(json, next, "rule").text,
				    link ? link : name.text, value_of(json, next, "counter").text,
				    level, strtoull(amount.text, NULL, 10));
	}
}

static void live_check(uint64_t seed, verdict_list *verdicts)
{
	add_records(verdicts,
		    run_view(check_view, "-j check duration 200", play(seed, false, LOOKS))->out,
		    "{\"status\"", NULL);
}

static void replayed_check(uint64_t seed, verdict_list *verdicts)
{
	add_records(verdicts, run_view(check_view, "-j check read f", play(seed, true, 1))->out,
		    "{\"status\"", NULL);
}

static void report(uint64_t seed, verdict_list *verdicts)
{
	struct script *script = play(seed, true, 1);
	const char *json;

	script->source.demand.parts = PARTS_OF_EVIDENCE;
	json = run_view(report_view, "-j report read f", script)->out;
	for (const char *next = strstr(json, "{\"ifname\""); (json = next);) {
		char *row;

		next = strstr(json + 1, "{\"ifname\"");
		row = xstrndup(json, next ? (size_t)(next - json) : strlen(json));
		add_records(verdicts, row, "{\"time\"", value_of(row, NULL, "ifname").text);
		free(row);
	}
}

static void top(uint64_t seed, verdict_list *verdicts)
{
	struct script *script = play(seed, false, 1);
	struct tick tick = { 0 };
	struct top view;

	top_init(&view, &script->source, STEP_NS, false, NULL, BY_LINK);
	for (top_demand(&view); source_next(&script->source, -1, &tick) == SOURCE_TICK;
	     top_demand(&view))
		top_apply(&view, &tick);
	add_findings(verdicts, &view.engine.findings);
	add_findings(verdicts, &view.engine.recent);
	top_free(&view);
}

static void add_fleet(verdict_list *verdicts, struct fleet *fleet)
{
	assert_int_equal(fleet->hosts.count, 1);
	engine_finish(&fleet->hosts.at[0]->engine);
	add_findings(verdicts, &fleet->hosts.at[0]->engine.findings);
	fleet_free(fleet);
}

static void fleet_of_recordings(uint64_t seed, verdict_list *verdicts)
{
	char path[] = "/tmp/rdmastat-agree-XXXXXX";
	struct script *script = play(seed, true, 1);
	struct fleet fleet = { 0 };
	struct tick tick = { 0 };
	struct recorder *recorder;
	struct stat_error err;

	assert_int_equal(close(mkstemp(path)) || unlink(path), 0);
	recorder = recorder_open(&(struct recorder_options){ .output = path }, &err);
	assert_non_null(recorder);
	script->source.demand.parts = PART_BIT(PART_COUNT) - 1;
	for (; source_next(&script->source, -1, &tick) == SOURCE_TICK; tick_free(&tick))
		assert_int_equal(recorder_add(recorder, &tick, &err), 0);
	assert_int_equal(recorder_close(recorder, &err), 0);
	script_free(script);
	read_recordings(&fleet, path);
	unlink(path);
	add_fleet(verdicts, &fleet);
}

static struct fleet fleet_of_watch;

/* Its lines are more than run_view() keeps. */
static int watch_for_fleet(struct cli *cli, const struct request *request, struct source *source)
{
	const int status = watch_view(cli, request, source);
	FILE *lines = fmemopen(cli->out.at, cli->out.used, "r");

	assert_non_null(lines);
	fleet_of_watch = (struct fleet){ 0 };
	read_lines(&fleet_of_watch, lines, "lines");
	assert_int_equal(fclose(lines), 0);
	cli->out.used = 0;
	return status;
}

static void fleet_of_lines(uint64_t seed, verdict_list *verdicts)
{
	run_view(watch_for_fleet, "-j watch interval 5", play(seed, false, 1));
	add_fleet(verdicts, &fleet_of_watch);
}

static int subject_compare(const void *a, const void *b)
{
	return strcmp(((const struct verdict *)a)->subject, ((const struct verdict *)b)->subject);
}

/* The caller frees it. */
static char *text_of(void (*judge)(uint64_t seed, verdict_list *verdicts), uint64_t seed)
{
	struct out text = { .fd = OUT_MEMORY };
	verdict_list verdicts = { 0 };

	judge(seed, &verdicts);
	vec_sort(&verdicts, subject_compare);
	vec_for_each(verdict, &verdicts)
		out_format(&text, "%s: %s %" PRIu64 "\n", verdict->subject,
			   health_name(verdict->level), verdict->amount);
	out_char(&text, '\0');
	vec_free(&verdicts);
	return text.at;
}

/* Agreeing is not enough: each timeout is told, and a link is critical while it is lost. */
static void assert_truth(const char *text, uint64_t seed)
{
	for (size_t i = 0; i < LINKS; i++) {
		char timeouts[64], down[64], gone[64];
		const char *line;

		snprintf(timeouts, sizeof(timeouts), "retry mlx5_%zu local_ack_timeout_err: ", i);
		snprintf(down, sizeof(down), "link-down mlx5_%zu : CRITICAL", i);
		snprintf(gone, sizeof(gone), "device-removed mlx5_%zu : CRITICAL", i);
		line = strstr(text, timeouts);
		if ((line ? strtoull(strchr(line + strlen(timeouts), ' '), NULL, 10) : 0) !=
			    truth[i].timeouts ||
		    (strstr(text, down) || strstr(text, gone)) != truth[i].is_lost)
			fail_msg("seed %" PRIu64 ", link %zu:\n%s", seed, i, text);
	}
}

TEST(every_command_and_input_gives_the_same_findings)
{
	static const struct {
		const char *name;
		void (*judge)(uint64_t seed, verdict_list *verdicts);
	} others[] = {
		{ "a live check", live_check },
		{ "report", report },
		{ "top", top },
		{ "fleet on recordings", fleet_of_recordings },
		{ "fleet on lines", fleet_of_lines },
	};
	static const char *const rules[] = {
		"link-down ",
		"link-flap ",
		"link-flapping ",
		"link-slowed ",
		"device-removed ",
		"error ",
		"retry ",
		"congestion ",
		"pause-time ",
		"pause-storm ",
		"saturated ",
		"pcie-stalled ",
		"slower-than-siblings ",
		"bit-errors ",
		"smaller-mtu ",
		"pfc-differs ",
		"setting-changed ",
		"gid-moved ",
		"arp-flux ",
		"memlock ",
		"module-warning ",
		"firmware-failed ",
		"kernel-log ",
	};
	size_t seen[ARRAY_SIZE(rules)] = { 0 }, healthy = 0, wrong = 0;

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		char *wanted = text_of(replayed_check, seed);

		assert_truth(wanted, seed);
		healthy += !wanted[0];
		for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
			seen[i] += strstr(wanted, rules[i]) != NULL;
		for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
			char *got = text_of(others[i].judge, seed);

			if (strcmp(got, wanted) != 0 && wrong++ < 8)
				print_error("seed %" PRIu64 ", \"check read\":\n%s%s:\n%s\n", seed,
					    wanted, others[i].name, got);
			free(got);
		}
		free(wanted);
	}
	assert_int_equal(wrong, 0);
	assert_true(healthy);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (!seen[i])
			fail_msg("no history has a finding of %s", rules[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_command_and_input_gives_the_same_findings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
