// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/csv.h"

#include <string.h>

void csv_field(struct out *out, const char *text)
{
	const char first = text[strspn(text, " ")];
	/* Some locales' spreadsheets split lines at semicolons. */
	const bool quoted = strpbrk(text, ",\";");
	struct out escaped = { .fd = OUT_MEMORY };

	/* This also turns a leading tab or CR, which could start a formula, into \xNN. */
	out_text(&escaped, text);
	out_string(out, quoted ? "\"" : "");
	/* An apostrophe keeps a formula text. One of the text's own is doubled, to tell them apart.
	 */
	if (first && strchr("=+-@'", first))
		out_char(out, '\'');
	for (size_t i = 0; i < escaped.used; i++) {
		if (escaped.at[i] == '"')
			out_char(out, '"');
		out_char(out, escaped.at[i]);
	}
	out_string(out, quoted ? "\"" : "");
	out_free(&escaped);
}

void csv_count(struct out *out, bool known, uint64_t count)
{
	if (known)
		out_u64(out, count);
	out_char(out, ',');
}

const char *csv_status(const struct figure *figure, const char *of_delta)
{
	const struct tally *tally = figure->tally;

	if (figure_is_gauge(figure))
		return tally->has_value ? "gauge" : "unknown";
	if (tally->saturated)
		return "saturated";
	if (tally->was_reset)
		return "reset";
	return tally->has_delta ? of_delta : "unknown";
}
