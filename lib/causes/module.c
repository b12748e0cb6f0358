// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A module latches its own alarm flags, and reading them clears them for the firmware too. So only
 * values and thresholds are read, and compared here.
 */
#include "causes/module.h"

#include <stdio.h>
#include <sys/param.h>

#define PAGES 0x12
#define PAGE_BYTES 256
#define NAME_BYTES 16
/* In 0.1 uW. The port is up, so a lane that gets less than this, -20 dBm, is not one of its own. */
#define DARK 100

struct place {
	uint8_t page, offset;
};

/* Values and thresholds have 16 bits, big-endian. Each lane has a value of power. */
struct quantity {
	struct place value, thresholds;
};

enum threshold {
	HIGH_ALARM,
	LOW_ALARM,
	HIGH_WARNING,
	LOW_WARNING,
};

/* clang-format off */
static const struct layout {
	uint8_t identifiers[6]; /* in byte 0 */
	uint8_t flat_bit;       /* in byte 2: it has no further pages, as a copper cable */
	uint8_t lanes;
	struct module_span names, spans[3];
	uint8_t vendor, part_number;
	struct quantity temperature, rx, tx;
} layouts[] = {
	{ .identifiers = { 0x0c, 0x0d, 0x11 }, .flat_bit = 0x04, .lanes = 4,
	  .names = { 0, 148, 36 }, .vendor = 148, .part_number = 168,
	  .spans = { { 0, 22, 36 }, { 3, 128, 72 } },
	  .temperature = { { 0, 22 }, { 3, 128 } },
	  .rx = { { 0, 34 }, { 3, 176 } }, .tx = { { 0, 50 }, { 3, 192 } } },
	{ .identifiers = { 0x18, 0x19, 0x1b, 0x1e, 0x1f, 0x20 }, .flat_bit = 0x80, .lanes = 8,
	  .names = { 0, 129, 35 }, .vendor = 129, .part_number = 148,
	  .spans = { { 0, 14, 2 }, { 2, 128, 72 }, { 0x11, 154, 48 } },
	  .temperature = { { 0, 14 }, { 2, 128 } },
	  .rx = { { 0x11, 186 }, { 2, 192 } }, .tx = { { 0x11, 154 }, { 2, 176 } } },
};
/* clang-format on */

struct module {
	const struct layout *layout;
	uint8_t memory[PAGES][PAGE_BYTES];
	const char *member;
	struct part *part;
};

struct range {
	int lowest, highest;
};

static int word_at(const struct module *module, struct place place, size_t i, bool is_signed)
{
	const uint8_t *at = &module->memory[place.page][place.offset + 2 * i];
	const int word = at[0] << 8 | at[1];

	return is_signed && word > INT16_MAX ? word - (UINT16_MAX + 1) : word;
}

/* To a tenth, from units of 0.1 uW. Counting the steps spares every command the loading of libm. */
static double dbm_of(int power)
{
	const double step = 1.0232929922807541, half_step = 1.0115794542598986;
	double bound = half_step;
	int tenths = -400;

	for (; bound < power; tenths++)
		bound *= step;
	return tenths / 10.0;
}

static void keep_worst(struct part *part, enum fact_id id, double real, bool is_low_worse)
{
	if (!part->facts || !value_is_known(part->facts[id]) ||
	    (real < part->facts[id].real) == is_low_worse)
		part_set_fact(part, id, real_value(real, 1));
}

static void warn(const struct module *module, const char *side, const char *what)
{
	char text[64];

	snprintf(text, sizeof(text), "%s %s%s%s", side, what, module->member ? " on " : "",
		 module->member ? module->member : "");
	part_list_fact(module->part, FACT_MODULE_WARNING, text);
}

/* Returns false if the thresholds make no sense, as where the module does not measure this. */
static bool judge(const struct module *module, const struct quantity *quantity, const char *what,
		  struct range range)
{
	const bool is_signed = quantity == &module->layout->temperature;
	const int low = word_at(module, quantity->thresholds, LOW_WARNING, is_signed);
	const int high = word_at(module, quantity->thresholds, HIGH_WARNING, is_signed);

	if (low >= high)
		return false;
	if (range.lowest < low)
		warn(module, "low", what);
	if (range.highest > high)
		warn(module, "high", what);
	return true;
}

/* Over the lanes that receive light. The highest is 0 if none does, or if it is not measured. */
static struct range power_range(const struct module *module, const struct quantity *quantity)
{
	struct range range = { UINT16_MAX, 0 };

	for (size_t lane = 0; lane < module->layout->lanes; lane++) {
		const int power = word_at(module, quantity->value, lane, false);

		/* All ones is what a bus with nothing on it reads. */
		if (word_at(module, module->layout->rx.value, lane, false) >= DARK &&
		    power >= DARK && power < UINT16_MAX)
			range = (struct range){ MIN(range.lowest, power),
						MAX(range.highest, power) };
	}
	return range;
}

static void add_measurements(const struct module *module)
{
	const struct layout *layout = module->layout;
	const int heat = word_at(module, layout->temperature.value, 0, true);
	const struct range rx = power_range(module, &layout->rx);
	const struct range tx = power_range(module, &layout->tx);

	/* A temperature is in 256ths of a degree, and exactly 0 if it is not measured. */
	if (heat &&
	    judge(module, &layout->temperature, "temperature", (struct range){ heat, heat })) {
		const int tenths = heat * 10 / 256;

		keep_worst(module->part, FACT_MODULE_TEMPERATURE, tenths / 10.0, false);
	}
	if (rx.highest && judge(module, &layout->rx, "received power", rx)) {
		keep_worst(module->part, FACT_RX_POWER, dbm_of(rx.lowest), true);
		keep_worst(module->part, FACT_RX_SPREAD, dbm_of(rx.highest) - dbm_of(rx.lowest),
			   false);
	}
	if (tx.highest && judge(module, &layout->tx, "sent power", tx))
		keep_worst(module->part, FACT_TX_POWER, dbm_of(tx.lowest), true);
}

/* Its vendor and part number are ASCII, padded with spaces. */
static void add_name(const struct module *module)
{
	const uint8_t fields[] = { module->layout->vendor, module->layout->part_number };
	char name[2 * (NAME_BYTES + 1)];
	size_t used = 0;

	for (size_t field = 0; field < ARRAY_SIZE(fields); field++) {
		bool is_apart = true;

		for (size_t i = 0; i < NAME_BYTES; i++) {
			const uint8_t c = module->memory[0][fields[field] + i];
			const bool is_visible = c > ' ' && c <= '~';

			if (is_visible && is_apart && used)
				name[used++] = ' ';
			if (is_visible)
				name[used++] = (char)c;
			is_apart = !is_visible;
		}
	}
	name[used] = '\0';
	part_set_fact(module->part, FACT_MODULE, fact_text(FACT_MODULE, name));
}

static int load(struct module *module, module_fetch *fetch, void *context, struct module_span span)
{
	return span.length ? fetch(context, span, &module->memory[span.page][span.offset]) : 0;
}

int module_read(module_fetch *fetch, void *context, const char *member, struct part *part)
{
	struct module module = { .member = member, .part = part };
	const uint8_t *head = module.memory[0];
	int ret = load(&module, fetch, context, (struct module_span){ 0, 0, 3 });

	for (size_t i = 0; !ret && head[0] && i < ARRAY_SIZE(layouts); i++)
		if (memchr(layouts[i].identifiers, head[0], sizeof(layouts[i].identifiers)))
			module.layout = &layouts[i];
	if (!module.layout)
		return ret;
	ret = load(&module, fetch, context, module.layout->names);
	if (!ret)
		add_name(&module);
	if (head[2] & module.layout->flat_bit)
		return ret;
	for (size_t i = 0; !ret && i < ARRAY_SIZE(module.layout->spans); i++)
		ret = load(&module, fetch, context, module.layout->spans[i]);
	if (!ret)
		add_measurements(&module);
	return ret;
}
