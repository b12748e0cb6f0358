// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/text.h"

#include "base/utf8.h"

void metrics_escape(struct out *out, const char *text, bool in_quotes)
{
	while (*text) {
		uint32_t code = 0;
		size_t length = utf8_decode(text, &code);

		if (!length || utf8_is_control(code) || (code == '\\' && text[1] == 'x')) {
			out_format(out, "\\\\x%02x", (unsigned char)*text++);
			continue;
		}
		if (code == '\\' || (code == '"' && in_quotes))
			out_char(out, '\\');
		while (length--)
			out_char(out, *text++);
	}
}

void metrics_label_value(struct out *out, const char *name, struct value value)
{
	if (!value_is_known(value))
		return;
	out_format(out, ",%s=\"", name);
	if (value.type == TYPE_TEXT || value.type == TYPE_LIST)
		metrics_escape(out, value.text, true);
	else
		out_scalar(out, value);
	out_char(out, '"');
}

void metrics_label(struct out *out, const char *name, const char *value)
{
	metrics_label_value(out, name, text_or_absent(value));
}

void metrics_label_number(struct out *out, const char *name, uint64_t value)
{
	metrics_label_value(out, name, number_value(value));
}

void metrics_help_open(struct out *out, const char *name)
{
	out_string(out, "# HELP ");
	out_string(out, name);
	out_char(out, ' ');
}

void metrics_help_close(struct out *out, const char *name)
{
	const char *last_word = strrchr(name, '_');

	out_string(out, "\n# TYPE ");
	out_string(out, name);
	out_string(out, last_word && strcmp(last_word, "_total") == 0 ? " counter\n" : " gauge\n");
}

void metrics_name(struct out *out, const char *name, const char *help)
{
	if (help) {
		metrics_help_open(out, name);
		out_string(out, help);
		metrics_help_close(out, name);
	}
	out_string(out, name);
}
