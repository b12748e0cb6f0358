// SPDX-License-Identifier: GPL-2.0-or-later
/* Text as iproute2 prints it: a line for each record, with a space after each key and value. */
#include "output/writer.h"

void text_inner_line(const struct writer *writer)
{
	out_string(writer->out, writer->layout == LAYOUT_ONELINE ? "\\    " : "\n    ");
}

void text_indent(const struct writer *writer)
{
	if (writer->format == AS_TEXT && writer->layout != LAYOUT_LINE)
		text_inner_line(writer);
}

static void put_key(struct out *out, const char *key)
{
	out_text(out, key);
	out_char(out, ' ');
}

/* A list's key waits for its first value, so that an empty list prints nothing. */
static void begin(struct writer *writer, const char *key, enum shape shape)
{
	if (key && shape != SHAPE_LIST)
		put_key(writer->out, key);
}

static void put_value(struct writer *writer, const char *key, struct value value)
{
	struct out *out = writer->out;

	if (value.state == IS_ABSENT)
		return;
	/* A flag is its key alone, and only if it is set. */
	if (key && value_is_known(value) && value.type == TYPE_FLAG) {
		if (value.number)
			put_key(out, key);
		return;
	}
	if (!key && writer->after_value)
		out_char(out, ',');
	else if (key || writer->list_key)
		put_key(out, key ? key : writer->list_key);
	if (!value_is_known(value))
		out_string(out, "unknown");
	else if (value.type == TYPE_TEXT)
		out_text(out, value.text);
	else
		out_scalar(out, value);
	if (key)
		out_char(out, ' ');
}

static void end(struct writer *writer, enum shape shape)
{
	if (writer->list_key && writer->after_value)
		out_char(writer->out, ' ');
	else if (shape != SHAPE_LIST && !writer->records)
		out_char(writer->out, '\n');
}

const struct writer_ops text_ops = { begin, put_value, end };
