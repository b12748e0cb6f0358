// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs of "check state FILE" that follow each other on a scripted host, through a real file. */
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/state.h"
#include "proc/procs.h"
#include "scene.h"

#define RUNS 7

/* What happens before a run, five minutes after the one before unless it says otherwise. */
enum change_of_host {
	NOTHING,
	DROPS,
	DROPS_AN_HOUR_LATER,
	AN_HOUR_PASSES,
	HAS_ERRORS,
	GOES_DOWN,
	COMES_UP,
	SLOWS,
	GOES,
	RETURNS,
	RETURNS_DOWN,
	LOSES_PFC,
	LOGS_A_FAULT,
	OVERHEATS,
	COOLS,
	REBOOTS, /* and the run comes a minute after the boot */
	/* These four hold for that run alone. */
	CAUSES_GO_UNREAD,
	ERRORS_GO_UNREAD,
	ERRORS_GO_UNWRITTEN,
	FILE_IS_CUT,
};

struct run {
	enum change_of_host change;
	const char *findings; /* a pattern for the status and rule of each; NULL ends the row */
};

#define FIRST                            \
	{                                \
		NOTHING, "OK state-file" \
	}

/* clang-format off */
static const struct run cases[][RUNS] = {
	{ FIRST, { HAS_ERRORS, "WARNING error" }, { NOTHING, "" } },
	{ FIRST, { ERRORS_GO_UNREAD, "UNKNOWN unread" }, { ERRORS_GO_UNREAD, "UNKNOWN unread" }, { NOTHING, "WARNING error" }, { NOTHING, "" } },
	{ FIRST, { ERRORS_GO_UNWRITTEN, "WARNING error" }, { NOTHING, "WARNING error" }, { NOTHING, "" } },
	{ FIRST, { DROPS, "WARNING link-downed" }, { NOTHING, "" }, { DROPS, "CRITICAL link-flapping" }, { NOTHING, "" } },
	{ FIRST, { DROPS, "WARNING link-downed" }, { DROPS_AN_HOUR_LATER, "WARNING link-downed" } },
	/* The slow link keeps the first run in the file, with its count of drops. */
	{ FIRST, { SLOWS, "*" }, { DROPS, "WARNING link-downed, *" }, { DROPS, "CRITICAL link-flapping, *" }, { DROPS, "CRITICAL link-flapping, *" }, { AN_HOUR_PASSES, "*" }, { DROPS, "WARNING link-downed, *" } },
	{ FIRST, { GOES_DOWN, "CRITICAL link-down" }, { NOTHING, "CRITICAL link-down" }, { NOTHING, "CRITICAL link-down" }, { COMES_UP, "" } },
	{ FIRST, { SLOWS, "WARNING link-slowed" }, { NOTHING, "WARNING link-slowed" }, { NOTHING, "WARNING link-slowed" }, { COMES_UP, "" } },
	{ FIRST, { GOES, "CRITICAL device-removed" }, { NOTHING, "CRITICAL device-removed" }, { NOTHING, "CRITICAL device-removed" }, { RETURNS, "" }, { NOTHING, "" } },
	{ FIRST, { GOES_DOWN, "CRITICAL link-down" }, { REBOOTS, "UNKNOWN link-down, OK reboot" }, { NOTHING, "CRITICAL link-down" } },
	{ FIRST, { GOES, "CRITICAL device-removed" }, { REBOOTS, "CRITICAL device-removed, OK reboot" }, { RETURNS, "" } },
	{ FIRST, { GOES, "CRITICAL device-removed" }, { RETURNS_DOWN, "CRITICAL link-down" }, { NOTHING, "CRITICAL link-down" } },
	{ FIRST, { LOSES_PFC, "OK setting-changed" }, { NOTHING, "" } },
	{ FIRST, { LOGS_A_FAULT, "CRITICAL kernel-log" }, { NOTHING, "" }, { LOGS_A_FAULT, "CRITICAL kernel-log" } },
	{ FIRST, { CAUSES_GO_UNREAD, "*" }, { LOGS_A_FAULT, "CRITICAL kernel-log" }, { CAUSES_GO_UNREAD, "*" }, { NOTHING, "" } },
	{ FIRST, { OVERHEATS, "WARNING module-warning" }, { NOTHING, "WARNING module-warning" }, { COOLS, "" } },
	/* The first run stays in the file, and its settings are no longer news. */
	{ FIRST, { SLOWS, "*" }, { LOSES_PFC, "WARNING link-slowed, OK setting-changed" }, { NOTHING, "WARNING link-slowed" } },
	{ FIRST, { FILE_IS_CUT, "UNKNOWN state-file" }, { HAS_ERRORS, "WARNING error" } },
};
/* clang-format on */

static char path[] = "/tmp/rdmastat-state-XXXXXX";
static bool is_delivered;

static void keep_open(struct source *source)
{
	(void)source;
}

static int state_view(struct cli *cli, const struct request *request, struct source *script)
{
	struct source *source = state_open(path, &request->links, script);
	const int status = check_view(cli, request, source);
	struct stat_error err;

	if (is_delivered)
		assert_int_equal(state_commit(source, &err), 0);
	script->close = keep_open;
	source->close(source);
	return status;
}

static void apply(struct scene *s, enum change_of_host change, int64_t *boot_ns)
{
	s->script->time_ns +=
		(change == DROPS_AN_HOUR_LATER || change == AN_HOUR_PASSES ? 3700 : 300) * NS_PER_S;
	if (change == DROPS || change == DROPS_AN_HOUR_LATER || change == GOES_DOWN)
		script_add(s->link[0], "link_downed", 1);
	if (change == HAS_ERRORS || change == ERRORS_GO_UNREAD || change == ERRORS_GO_UNWRITTEN)
		script_add(s->link[0], "rx_crc_errors_phy", 3);
	if (change == GOES_DOWN || change == COMES_UP)
		set_state(s, 0, change == GOES_DOWN ? STATE_DOWN : PORT_STATE_ACTIVE);
	if (change == SLOWS)
		set_speed(s, 0, 100);
	if (change == GOES)
		s->link[0]->presence = LINK_REMOVED;
	if (change == RETURNS || change == RETURNS_DOWN)
		plug(s, 0);
	if (change == RETURNS_DOWN)
		set_state(s, 0, STATE_DOWN);
	if (change == LOSES_PFC)
		set_fact(s, 0, FACT_PFC, "none");
	if (change == LOGS_A_FAULT)
		s->link[0]->facts[FACT_LOG_FAULT_AT] =
			number_value((uint64_t)s->script->time_ns / 1000);
	if (change == OVERHEATS || change == COOLS)
		s->link[0]->facts[FACT_MODULE_WARNING] =
			change == COOLS ? ABSENT_VALUE : fact_text(FACT_MODULE_WARNING, "too hot");
	set_fact(s, 0, FACT_PCI_ADDRESS, "0000:03:00.0");
	if (change == REBOOTS) {
		s->script->origin.boot[0] = 'x';
		*boot_ns += s->script->time_ns - 60 * NS_PER_S;
		s->script->time_ns = 60 * NS_PER_S;
	}
}

/* Plays all changes up to that of this run, and then its look. */
static struct phrase findings_of(const struct run *first, const struct run *run)
{
	struct scene scene = scene_new(2, false);
	struct phrase findings = { "" };
	int64_t boot_ns = 0;
	const char *csv;

	origin_read(&scene.script->origin);
	set_fact(&scene, 0, FACT_PFC, "3");
	scene.link[0]->facts[FACT_LOG_FAULT_AT] = number_value(0);
	for (const struct run *each = first; each <= run; each++)
		apply(&scene, each->change, &boot_ns);
	for (int i = 0; i < 3; i++) {
		if (run->change == ERRORS_GO_UNREAD)
			scene.link[0]->outcome[PART_NETDEV] = PART_FAILED;
		/* Only a run's first tick has these. */
		for (enum part_id id = PART_CONFIG; id <= PART_HEALTH; id++)
			if (i || run->change == CAUSES_GO_UNREAD)
				scene.link[0]->outcome[id] = PART_DEFERRED;
		tick(&scene)->wall_ns += boot_ns;
	}
	if (run == first || run->change == FILE_IS_CUT)
		assert_int_equal(truncate(path, run == first ? 0 : 100), 0);
	is_delivered = run->change != ERRORS_GO_UNWRITTEN;
	csv = run_view(state_view, "-csv check state f", scene.script)->out;
	for (char status[16], rule[32];
	     (csv = strchr(csv + 1, '\n')) && sscanf(csv, "\n%15[^,],%31[^,]", status, rule) == 2;)
		phrase_add(&findings, "%s %s", status, rule);
	return findings;
}

TEST(each_run_gets_its_findings)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (const struct run *run = cases[i]; run < cases[i] + RUNS && run->findings;
		     run++) {
			const struct phrase findings = findings_of(cases[i], run);

			if (!is_like(findings.text, run->findings))
				fail_msg("case %zu, run %td: %s", i, run - cases[i], findings.text);
		}
	}
}

static off_t size_of_file(void)
{
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return status.st_size;
}

TEST(the_file_forgets_what_no_longer_matters)
{
	const struct run runs[30] = {
		[1] = { ERRORS_GO_UNREAD }, { DROPS }, { GOES_DOWN }, { COMES_UP }
	};
	off_t first_size = 0;

	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		findings_of(runs, &runs[i]);
		first_size = i ? first_size : size_of_file();
	}
	assert_in_range(size_of_file(), 1, first_size * 3 / 2);
}

TEST(another_file_is_left_alone)
{
	const struct run runs[2] = { 0 };
	FILE *file = fopen(path, "we");

	assert_non_null(file);
	assert_true(fputs("notes\n", file) >= 0 && !fclose(file));
	assert_string_equal(findings_of(runs, &runs[1]).text, "UNKNOWN state-file");
	assert_int_equal(size_of_file(), strlen("notes\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_run_gets_its_findings),
		cmocka_unit_test(the_file_forgets_what_no_longer_matters),
		cmocka_unit_test(another_file_is_left_alone),
	};
	const int file = mkstemp(path);
	const int failed = file < 0 || close(file) || cmocka_run_group_tests(tests, NULL, NULL);

	unlink(path);
	return failed;
}
