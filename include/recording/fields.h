/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C structures as CBOR maps. One table of fields serves to write and to read. An empty field
 * is left out, and a key that the table lacks is skipped.
 */
#ifndef FIELDS_H
#define FIELDS_H

#include "model/facts.h"
#include "model/schema.h"
#include "recording/items.h"

/* What the fields of one block share. */
struct codec {
	byte_list *out;
	struct items *in;
	VEC(const struct schema *) schemas; /* the block's lists of names, by number */
	VEC(const struct schema *) seen;    /* all that reading has made; they are never freed */
	size_t weight;			    /* the bytes of memory that the sample takes */
	size_t names_weight;		    /* and those of `seen` */
};

/* A member's type, and what its field has in `detail` and `number`. */
enum codec_type {
	AS_NUMBER,
	AS_FLAG,
	AS_TEXT,    /* an array of char */
	AS_STRING,  /* an allocated char * */
	AS_NAME,    /* a char * that is never freed */
	AS_CHOICE,  /* an enum: its names, and how many there are */
	AS_CAUSE,   /* an errno */
	AS_VALUES,  /* struct values, without the numbers */
	AS_FACT,    /* a part's `facts`: in `number`, which of them */
	AS_FACTS,   /* a part's `facts`: a table, whose AS_FACT fields it leaves out */
	AS_MAP,	    /* a structure: its table */
	AS_POINTER, /* an allocated structure: its table, and its size */
	AS_LIST,    /* a VEC: the field of its elements */
};

/* A table has at most 64 rows, and then one with no key. */
struct codec_field {
	const char *key;
	enum codec_type type;
	size_t offset, size;
	const void *detail;
	size_t number;
};

void fields_put(struct codec *codec, const struct codec_field *fields, const void *from);
/* `to` must be all zeros. The caller frees it even if the input was bad. */
void fields_get(struct codec *codec, const struct codec_field *fields, void *to);

/* As schema_intern(), but NULL, with the input bad, once there have been too many. */
const struct schema *codec_intern(struct codec *codec, enum counter_family source,
				  const char *const *names, size_t count);
void codec_free(struct codec *codec);

#endif
