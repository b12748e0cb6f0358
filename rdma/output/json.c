// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/json.h"

#include "base/utf8.h"

#define RUN_MAX 64

static inline bool is_plain(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* Prints a run that needs no escape, and returns the rest. Most strings are one such run. */
static const char *put_plain(struct out *out, const char *text)
{
	char *at = out_reserve(out, RUN_MAX);
	size_t length = 0;

	for (; length < RUN_MAX && is_plain(text[length]); length++)
		at[length] = text[length];
	out->used += length;
	return text + length;
}

void json_quote(struct out *out, const char *text)
{
	out_char(out, '"');
	while (*(text = put_plain(out, text))) {
		uint32_t code;
		const size_t length = utf8_decode(text, &code);

		if (!length) {
			out_string(out, UTF8_REPLACEMENT);
		} else if (code == '"' || code == '\\') {
			out_char(out, '\\');
			out_char(out, *text);
		} else if (utf8_is_control(code)) {
			out_format(out, "\\u%04x", code);
		} else {
			out_bytes(out, text, length);
		}
		text += length ? length : 1;
	}
	out_char(out, '"');
}

void json_new_line(const struct json *json)
{
	out_char(json->out, '\n');
	for (unsigned int i = 0; i < json->depth; i++)
		out_string(json->out, "    ");
}

void json_key(struct json *json, const char *key)
{
	if (json->after_value)
		out_char(json->out, ',');
	json->after_value = true;
	if (!key)
		return;
	if (json->pretty)
		json_new_line(json);
	json_quote(json->out, key);
	out_char(json->out, ':');
	if (json->pretty)
		out_char(json->out, ' ');
}

static void open_with(struct json *json, const char *key, char bracket)
{
	json_key(json, key);
	out_char(json->out, bracket);
	json->depth++;
	json->after_value = false;
}

void json_array_open(struct json *json, const char *key)
{
	open_with(json, key, '[');
	if (json->pretty)
		out_char(json->out, ' ');
}

/* Closing the outermost array ends the document and its line. */
void json_array_close(struct json *json)
{
	if (json->pretty && json->after_value)
		out_char(json->out, ' ');
	out_char(json->out, ']');
	json->after_value = --json->depth > 0;
	if (!json->depth)
		out_char(json->out, '\n');
}

void json_object_open(struct json *json, const char *key)
{
	open_with(json, key, '{');
}

void json_object_close(struct json *json)
{
	json->depth--;
	if (json->pretty && json->after_value)
		json_new_line(json);
	out_char(json->out, '}');
	json->after_value = true;
}

void json_string(struct json *json, const char *key, const char *text)
{
	json_key(json, key);
	if (text)
		json_quote(json->out, text);
	else
		out_string(json->out, "null");
}

void json_u64(struct json *json, const char *key, uint64_t number)
{
	json_key(json, key);
	out_u64(json->out, number);
}

void json_decimal(struct json *json, const char *key, double number, unsigned int decimals)
{
	json_key(json, key);
	out_decimal(json->out, number, decimals);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_key(json, key);
	out_string(json->out, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
	json_string(json, key, NULL);
}

void json_ids(struct json *json, const char *key, const id_list *ids)
{
	json_array_open(json, key);
	vec_for_each(id, ids)
		json_u64(json, NULL, *id);
	json_array_close(json);
}
