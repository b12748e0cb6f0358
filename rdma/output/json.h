/* SPDX-License-Identifier: GPL-2.0-or-later */
/* JSON, compact or in the indented layout that iproute2's -p gives. */
#ifndef JSON_H
#define JSON_H

#include "output/keys.h"

struct json {
	struct out *out;
	bool pretty;
	unsigned int depth;
	bool after_value; /* the next one needs a comma */
};

/* `key` is NULL for a value in an array. */
void json_array_open(struct json *json, const char *key);
void json_array_close(struct json *json);
void json_object_open(struct json *json, const char *key);
void json_object_close(struct json *json);

/* Any bytes give valid UTF-8: what is invalid becomes U+FFFD. NULL gives null. */
void json_string(struct json *json, const char *key, const char *text);
void json_u64(struct json *json, const char *key, uint64_t number);
void json_decimal(struct json *json, const char *key, double number, unsigned int decimals);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
void json_ids(struct json *json, const char *key, const id_list *ids);
/* Writes what goes before a value; the caller writes the value. */
void json_key(struct json *json, const char *key);

/* Prints a string in quotes. */
void json_quote(struct out *out, const char *text);
void json_new_line(const struct json *json);

/* As json_key(), for a key that json_quote() has made. It runs once for each value printed. */
static inline void json_quoted_key(struct json *json, const struct key *key)
{
	if (json->after_value)
		out_char(json->out, ',');
	json->after_value = true;
	if (json->pretty)
		json_new_line(json);
	out_key(json->out, key);
	out_char(json->out, ':');
	if (json->pretty)
		out_char(json->out, ' ');
}

#endif
