// SPDX-License-Identifier: GPL-2.0-or-later
/* JSON, compact or in the indented layout that iproute2's -p gives. */
#include "base/utf8.h"
#include "output/writer.h"

static bool is_plain(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* Any bytes give valid UTF-8: what is invalid becomes U+FFFD. */
static void put_string(struct out *out, const char *text)
{
	out_char(out, '"');
	while (*text) {
		uint32_t code = 0;
		size_t length = 0;

		while (is_plain(text[length]))
			length++;
		if (!length)
			length = utf8_decode(text, &code);
		if (!length)
			out_string(out, UTF8_REPLACEMENT);
		else if (code == '"' || code == '\\')
			out_format(out, "\\%c", *text);
		else if (code && utf8_is_control(code))
			out_format(out, "\\u%04x", code);
		else
			out_bytes(out, text, length);
		text += length ? length : 1;
	}
	out_char(out, '"');
}

static void new_line(const struct writer *writer)
{
	out_char(writer->out, '\n');
	for (unsigned int i = 0; i < writer->depth; i++)
		out_string(writer->out, "    ");
}

static void put_key(const struct writer *writer, const char *key)
{
	if (writer->after_value)
		out_char(writer->out, ',');
	if (!key)
		return;
	if (writer->pretty)
		new_line(writer);
	put_string(writer->out, key);
	out_char(writer->out, ':');
	if (writer->pretty)
		out_char(writer->out, ' ');
}

static void begin(struct writer *writer, const char *key, enum shape shape)
{
	put_key(writer, key);
	out_string(writer->out, shape != SHAPE_LIST ? "{" : writer->pretty ? "[ " : "[");
}

static void put_value(struct writer *writer, const char *key, struct value value)
{
	put_key(writer, key);
	if (!value_is_known(value))
		out_string(writer->out, "null");
	else if (value.type == TYPE_TEXT)
		put_string(writer->out, value.text);
	else
		out_scalar(writer->out, value);
}

static void end(struct writer *writer, enum shape shape)
{
	const bool is_spaced = writer->pretty && writer->after_value;

	if (shape != SHAPE_LIST && is_spaced)
		new_line(writer);
	out_string(writer->out, shape != SHAPE_LIST ? "}" : is_spaced ? " ]" : "]");
	if (!writer->depth)
		out_char(writer->out, '\n');
}

const struct writer_ops json_ops = { begin, put_value, end };
