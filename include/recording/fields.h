/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C structures as CBOR maps. One table of fields serves to write and to read. An empty field
 * is left out, and a key that the table lacks is skipped.
 */
#ifndef FIELDS_H
#define FIELDS_H

#include "model/schema.h"
#include "recording/items.h"

typedef VEC(const struct schema *) schema_list;

/* What the fields of one block share. */
struct codec {
	byte_list *out;
	struct items *in;
	schema_list schemas; /* the block's lists of names, by number */
	schema_list seen;    /* all that reading has made, since they are never freed */
	size_t weight;	     /* the bytes of memory that the sample takes */
	size_t names_weight; /* and those of `seen` */
};

struct codec_field;

struct codec_type {
	void (*put)(struct codec *codec, const struct codec_field *field, const void *at);
	void (*get)(struct codec *codec, const struct codec_field *field, void *at);
	/* Whether it is left out. If this is NULL, it is when all its bytes are 0. */
	bool (*is_empty)(const struct codec_field *field, const void *at);
};

/* A table ends with a row that has no key. */
struct codec_field {
	const char *key;
	const struct codec_type *type;
	size_t offset, size;
	/* The fields of a structure, the field of a list's elements, or the names of an enum. */
	const void *detail;
	size_t detail_size; /* of the structure that a pointer points to; or the number of names */
};

extern const struct codec_type as_number, as_flag, as_choice, as_text, as_string, as_map,
	as_pointer, as_list;

#define FIELD(key, type, owner, member, ...)                                                     \
	{                                                                                        \
		key, &(type), offsetof(owner, member), sizeof(((owner *)0)->member), __VA_ARGS__ \
	}
#define ELEMENT(type, element, ...) \
	(&(const struct codec_field){ "", &(type), 0, sizeof(element), __VA_ARGS__ })

void fields_put(struct codec *codec, const struct codec_field *fields, const void *from);
/* `to` must be all zeros. The caller frees it even if the input was bad. */
void fields_get(struct codec *codec, const struct codec_field *fields, void *to);

/* Counts memory against the limit. Returns false, with the input bad, beyond it. */
bool codec_weigh(struct codec *codec, size_t bytes);
/* As schema_intern(), but NULL, with the input bad, once there have been too many. */
const struct schema *codec_intern(struct codec *codec, enum counter_family source,
				  const char *const *names, size_t count);
void codec_free(struct codec *codec);

#endif
