// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/writer.h"

#include <assert.h>

struct writer writer_open(enum writer_format format, struct out *out)
{
	static const struct writer_ops *const ops[] = {
		[AS_TEXT] = &text_ops, [AS_JSON] = &json_ops, [AS_CSV] = &csv_ops
	};

	return (struct writer){ .format = format, .out = out, .ops = ops[format] };
}

void writer_close(struct writer *writer)
{
	csv_free(writer);
	vec_free(&writer->keys);
}

void write_begin(struct writer *writer, const char *key, enum shape shape)
{
	assert(writer->depth < WRITER_DEPTH_MAX);
	writer->ops->begin(writer, key, shape);
	writer->shapes[writer->depth++] = shape;
	writer->records += shape != SHAPE_LIST;
	writer->list_key = shape == SHAPE_LIST ? key : NULL;
	writer->after_value = false;
}

void write_end(struct writer *writer)
{
	const enum shape shape = writer->shapes[--writer->depth];

	writer->records -= shape != SHAPE_LIST;
	writer->ops->end(writer, shape);
	writer->list_key = NULL;
	writer->after_value = writer->depth > 0;
	if (!writer->records)
		writer->keys.count = 0;
}

void write_value(struct writer *writer, const char *key, struct value value)
{
	if (value_is_known(value) && value.type == TYPE_LIST) {
		write_split(writer, key, value.text, ',');
		return;
	}
	writer->ops->value(writer, key, value);
	writer->after_value = true;
}

void write_number(struct writer *writer, const char *key, uint64_t number)
{
	write_value(writer, key, number_value(number));
}

void write_text(struct writer *writer, const char *key, const char *text)
{
	write_value(writer, key, text_or_absent(text));
}

void write_flag(struct writer *writer, const char *key, bool flag)
{
	write_value(writer, key, flag_value(flag));
}

void write_ids(struct writer *writer, const char *key, const id_list *ids)
{
	write_begin(writer, key, SHAPE_LIST);
	vec_for_each(id, ids)
		write_number(writer, NULL, *id);
	write_end(writer);
}

void write_split(struct writer *writer, const char *key, const char *text, char separator)
{
	write_begin(writer, key, SHAPE_LIST);
	while (text && *text) {
		const char *end = strchrnul(text, separator);
		char *word = xstrndup(text, (size_t)(end - text));

		write_text(writer, NULL, word);
		free(word);
		text = *end ? end + 1 : end;
	}
	write_end(writer);
}
