// SPDX-License-Identifier: GPL-2.0-or-later
/* The decoders of a transceiver's memory and of the kernel's log. */
#include "unit.h"

#include <errno.h>
#include <stdio.h>

#include "causes/kernel_log.h"
#include "causes/module.h"

struct module {
	uint8_t identifier, status;
	int temperature;  /* in degrees */
	int rx[8], tx[8]; /* in 0.1 uW */
	bool lacks_thresholds;
	uint8_t failing_page;
};

struct memory {
	uint8_t page[0x12][256];
	uint8_t failing_page;
};

static void put(uint8_t *at, const int *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		at[2 * i] = (uint8_t)((uint16_t)words[i] >> 8);
		at[2 * i + 1] = (uint8_t)words[i];
	}
}

static bool is_cmis(uint8_t identifier)
{
	return identifier >= 0x18;
}

/* It warns outside -5 to 70 degrees, -10 to 3 dBm received, and -5.2 to 4 dBm sent. */
static void fill(struct memory *memory, const struct module *module)
{
	static const int heat[] = { 75 * 256, -10 * 256, 70 * 256, -5 * 256 };
	static const int rx[] = { 30000, 500, 20000, 1000 }, tx[] = { 35000, 2000, 25000, 3000 };
	const bool cmis = is_cmis(module->identifier);

	*memory = (struct memory){ .page[0] = { module->identifier, 0, module->status },
				   .failing_page = module->failing_page };
	memcpy(&memory->page[0][cmis ? 129 : 148], "ACME  CORP.\x1b\xff   ", 16);
	memcpy(&memory->page[0][cmis ? 148 : 168], "0123456789ABCDEF", 16);
	put(&memory->page[0][cmis ? 14 : 22], (int[]){ module->temperature * 256 }, 1);
	put(cmis ? &memory->page[0x11][186] : &memory->page[0][34], module->rx, cmis ? 8 : 4);
	put(cmis ? &memory->page[0x11][154] : &memory->page[0][50], module->tx, cmis ? 8 : 4);
	if (module->lacks_thresholds)
		return;
	put(&memory->page[cmis ? 2 : 3][128], heat, 4);
	put(cmis ? &memory->page[2][192] : &memory->page[3][176], rx, 4);
	put(cmis ? &memory->page[2][176] : &memory->page[3][192], tx, 4);
}

static bool overlaps(struct module_span span, int page, int first, int last)
{
	return span.page == page && span.offset <= last && span.offset + span.length > first;
}

static int fetch(void *context, struct module_span span, uint8_t *bytes)
{
	const struct memory *memory = context;

	/* The kernel's rules for a request. */
	assert_true(span.offset < 128 ? !span.page && span.offset + span.length <= 128
				      : span.offset + span.length <= 256);
	/* The latched flags. */
	if (is_cmis(memory->page[0][0]))
		assert_false(overlaps(span, 0, 8, 11) || overlaps(span, 0x11, 134, 153));
	else
		assert_false(overlaps(span, 0, 3, 21));
	if (span.page && span.page == memory->failing_page)
		return -EIO;
	memcpy(bytes, &memory->page[span.page][span.offset], span.length);
	return 0;
}

static int add(struct part *part, const struct module *module, const char *member)
{
	struct memory memory;

	fill(&memory, module);
	return module_read(fetch, &memory, member, part);
}

/* The temperature, received and sent power, spread and warnings. It frees the part. */
static void assert_facts(struct part *part, const char *wanted)
{
	char text[256] = "";
	int used = 0;

	for (enum fact_id id = FACT_MODULE_TEMPERATURE; part->facts && id <= FACT_RX_SPREAD; id++)
		used += snprintf(text + used, sizeof(text) - (size_t)used,
				 value_is_known(part->facts[id]) ? "%.1f " : "- ",
				 part->facts[id].real);
	if (part->facts)
		snprintf(text + used, sizeof(text) - (size_t)used, "[%s]",
			 value_text(part->facts[FACT_MODULE_WARNING]));
	part_free(part);
	assert_string_equal(text, wanted);
}

#define GOOD                               \
	{                                  \
		10000, 10000, 10000, 10000 \
	}

TEST(modules_are_judged_by_their_own_thresholds)
{
	/* clang-format off */
	static const struct {
		struct module module;
		const char *wanted;
	} cases[] = {
		{ { 0, 0, 45, GOOD, GOOD }, "45.0 0.0 0.0 0.0 []" },
		{ { 0, 0, 70, { 1000, 20000, 5000, 5000 }, GOOD }, "70.0 -10.0 0.0 13.0 []" },
		{ { 0, 0, 71, GOOD, GOOD }, "71.0 0.0 0.0 0.0 [high temperature]" },
		{ { 0, 0, -4, GOOD, GOOD }, "-4.0 0.0 0.0 0.0 []" },
		{ { 0, 0, -6, GOOD, GOOD }, "-6.0 0.0 0.0 0.0 [low temperature]" },
		{ { 0, 0, 45, { 10000, 10000, 10000, 500 }, GOOD },
		  "45.0 -13.0 0.0 13.0 [low received power]" },
		{ { 0, 0, 45, { 22000, 22000 }, { 2500, 22000 } },
		  "45.0 3.4 -6.0 0.0 [high received power,low sent power]" },
		/* Lanes that the port does not use are dark, or nearly. */
		{ { 0, 0, 45, { 10000, 10000, 1, 12 }, { 10000, 10000, 0, 400 } },
		  "45.0 0.0 0.0 0.0 []" },
		/* Active cables measure only some things, or have no thresholds. */
		{ { 0, 0, 45 }, "45.0 - - - []" },
		{ { 0, 0, 0, GOOD }, "- 0.0 - 0.0 []" },
		{ { 0, 0, 45, { 65535, 65535 }, { 65535, 65535 } }, "45.0 - - - []" },
		{ { 0, 0, 45, GOOD, GOOD, true }, "- - - - []" },
		/* Copper has the bit for flat memory, whatever its other bytes hold. */
		{ { 0, 0x84, 99, GOOD, GOOD }, "- - - - []" },
	};
	/* clang-format on */
	static const uint8_t identifiers[] = { 0x0d, 0x11, 0x18, 0x19, 0x1e };

	for (size_t i = 0; i < ARRAY_SIZE(cases) * ARRAY_SIZE(identifiers); i++) {
		struct module module = cases[i % ARRAY_SIZE(cases)].module;
		struct part part = { 0 };

		module.identifier = identifiers[i / ARRAY_SIZE(cases)];
		module.status &= is_cmis(module.identifier) ? 0x80 : 0x04;
		assert_int_equal(add(&part, &module, NULL), 0);
		assert_string_equal(value_text(part.facts[FACT_MODULE]),
				    "ACME CORP. 0123456789ABCDEF");
		assert_facts(&part, cases[i % ARRAY_SIZE(cases)].wanted);
	}
}

TEST(cmis_has_eight_lanes)
{
	struct part part = { 0 };

	add(&part, &(struct module){ 0x19, 0, 45, { 10000, [7] = 500 }, GOOD }, NULL);
	assert_facts(&part, "45.0 -13.0 0.0 13.0 [low received power]");
}

TEST(other_layouts_and_failures_give_no_values)
{
	struct part part = { 0 };

	assert_int_equal(add(&part, &(struct module){ 0x03, 0, 99, GOOD, GOOD }, NULL), 0);
	assert_int_equal(add(&part, &(struct module){ 0x00, 0, 99, GOOD, GOOD }, NULL), 0);
	assert_facts(&part, "");
	assert_int_equal(add(&part, &(struct module){ 0x18, 0, 99, .failing_page = 0x11 }, NULL),
			 -EIO);
	assert_facts(&part, "- - - - []");
}

TEST(a_bond_has_the_worst_of_its_members)
{
	struct part part = { 0 };

	add(&part, &(struct module){ 0x11, 0, 72, GOOD, GOOD }, "eth0");
	add(&part, &(struct module){ 0x18, 0, 40, { 500, 1000 }, { 20000 } }, "eth1");
	assert_facts(&part,
		     "72.0 -13.0 0.0 3.0 [high temperature on eth0,low received power on eth1]");
}

#define RECORD(priority, text) #priority ",812,5123456,-;mlx5_core 0000:3b:00.1: " text "\n"
#define AT "poll_health:836:(pid 0): "

TEST(only_the_kernels_own_faults_count)
{
	/* clang-format off */
	static const struct {
		const char *record, *words;
		enum log_kind kind;
	} cases[] = {
		{ RECORD(3, AT "Fatal error 3 detected") " SUBSYSTEM=pci\n", "fatal", LOG_FAULT },
		{ RECORD(3, AT "device's health compromised - reached miss count"), "heartbeat", LOG_FAULT },
		{ RECORD(3, AT "health recovery failed"), "not recover", LOG_FAULT },
		{ RECORD(3, AT "PCI slot is unavailable"), "left", LOG_FAULT },
		{ RECORD(4, AT "QUERY_QP(0x50b) timeout. Will cause a leak of a command resource"),
		  "timed out", LOG_FAULT },
		{ RECORD(4, AT "cmd[2]: QUERY_QP(0x50b) recovered after timeout"), "late", LOG_CAUTION },
		{ RECORD(4, AT "QUERY_QP(0x50b) timed out while waiting for a slot."), "full", LOG_CAUTION },
		{ RECORD(2, AT "Health issue observed, High temperature, severity(2) CRITICAL:"),
		  "critical", LOG_FAULT },
		{ RECORD(3, AT "Health issue observed, High temperature, severity(3) ERROR:"),
		  "overheated", LOG_CAUTION },
		{ RECORD(3, AT "Health issue observed, firmware internal error, severity(3) ERROR:"),
		  "an error", LOG_CAUTION },
		{ RECORD(4, AT "High temperature on sensors with bit set 0 1"), "overheated", LOG_CAUTION },
		{ RECORD(3, AT "Port module event[error]: module 0, Cable error, High Temperature"),
		  "overheated", LOG_CABLE },
		{ RECORD(3, AT "Port module event[error]: module 0, Cable error, Unknown identifier"),
		  "refused", LOG_CABLE },
		{ RECORD(4, AT "Detected insufficient power on the PCIe slot (27W)."), "power",
		  LOG_LOW_POWER },
		{ RECORD(6, AT "Health issue observed, firmware internal error, severity(6) INFO:") },
		{ RECORD(6, "Port module event: module 0, Cable plugged") },
		{ RECORD(6, "PCIe slot advertised sufficient power (75W).") },
		{ RECORD(6, "health recovery succeeded") },
		{ RECORD(3, AT "RTS2RTS_QP(0x505) op_mod(0x0) failed, status bad QP state(0x10), "
			       "syndrome (0x0), err(-22)") },
		/* A process wrote these. */
		{ RECORD(11, AT "Fatal error 3 detected") },
		{ "12,1,5,-;3,2,6,-;mlx5_core 0000:3b:00.1: Fatal error 3 detected\n" },
		{ "6,1,5,-;audit: comm=\";mlx5_core 0000:3b:00.1: Fatal error 3\"\n" },
		{ RECORD(6, "hello") " NOTE=Fatal error 3 detected\n" },
		{ "3,1,5,-;mlx5_core 0000:3b:00.1 eth0: Fatal error 3 detected\n" },
		{ "3,1,5,-;nvme 0000:3b:00.1: Fatal error 3 detected\n" },
		{ "3,1;mlx5_core 0000:3b:00.1: Fatal error 3 detected\n" },
		{ "" },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct log_line line;

		if (log_line_parse(cases[i].record, &line) != !!cases[i].words)
			fail_msg("%s", cases[i].record);
		if (!cases[i].words)
			continue;
		assert_contains(line.words, cases[i].words);
		assert_int_equal(line.kind, cases[i].kind);
		assert_int_equal(line.us, 5123456);
		assert_string_equal(line.address, "0000:3b:00.1");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(modules_are_judged_by_their_own_thresholds),
		cmocka_unit_test(cmis_has_eight_lanes),
		cmocka_unit_test(other_layouts_and_failures_give_no_values),
		cmocka_unit_test(a_bond_has_the_worst_of_its_members),
		cmocka_unit_test(only_the_kernels_own_faults_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
