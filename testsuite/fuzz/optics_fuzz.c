// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives the input to the decoders of a transceiver's memory and of the kernel's log. */
#include "causes/kernel_log.h"
#include "causes/module.h"
#include "fuzz.h"

struct input {
	const uint8_t *data;
	size_t size, used;
};

/* The input is what the module answers, over and over. */
static int fetch(void *context, struct module_span span, uint8_t *bytes)
{
	struct input *input = context;

	for (size_t i = 0; i < span.length; i++)
		bytes[i] = input->size ? input->data[input->used++ % input->size] : 0;
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *record = xstrndup((const char *)data, size);
	struct part part = { 0 };
	struct log_line line;

	if (log_line_parse(record, &line))
		require(line.address[0] && strstr(record, line.address));
	module_read(fetch, &(struct input){ data, size }, NULL, &part);
	for (const char *c = part.facts ? value_text(part.facts[FACT_MODULE]) : ""; *c; c++)
		require(*c >= ' ' && *c <= '~');
	if (part.facts && value_is_known(part.facts[FACT_RX_POWER]))
		require(part.facts[FACT_RX_POWER].real >= -20 &&
			part.facts[FACT_RX_POWER].real < 8.3 &&
			part.facts[FACT_RX_SPREAD].real >= 0);
	part_free(&part);
	fact_texts_free();
	free(record);
	return 0;
}
