/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The members of a JSON object, each of which may be missing or of another type. */
#ifndef FLEET_MEMBERS_H
#define FLEET_MEMBERS_H

#include <json.h>
#include <stdbool.h>

/* NULL unless it is there with that type. `object` may be anything, and NULL. */
static inline json_object *member_of(json_object *object, const char *key, json_type type)
{
	json_object *member = NULL;

	json_object_object_get_ex(object, key, &member);
	return json_object_is_type(member, type) ? member : NULL;
}

/* The empty text unless it is a string. */
static inline const char *text_of(json_object *object, const char *key)
{
	json_object *member = member_of(object, key, json_type_string);

	return member ? json_object_get_string(member) : "";
}

/* Of an array; the empty text unless the item is a string. */
static inline const char *text_at(json_object *array, size_t i)
{
	json_object *item = json_object_array_get_idx(array, i);

	return json_object_is_type(item, json_type_string) ? json_object_get_string(item) : "";
}

static inline bool flag_of(json_object *object, const char *key)
{
	return json_object_get_boolean(member_of(object, key, json_type_boolean));
}

/* 0 unless it is an array. */
static inline size_t length_of(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

#endif
