/* SPDX-License-Identifier: GPL-2.0-or-later */
/* CBOR items, written and read one at a time through libcbor. */
#ifndef ITEMS_H
#define ITEMS_H

#include "base/util.h"

typedef VEC(uint8_t) byte_list;

/* Makes room for `size` more bytes, and returns where they go. */
uint8_t *bytes_reserve(byte_list *bytes, size_t size) __attribute__((returns_nonnull));
void bytes_add(byte_list *bytes, const void *more, size_t size);

void put_uint(byte_list *out, uint64_t number);
void put_int(byte_list *out, int64_t number);
void put_bool(byte_list *out, bool truth);
void put_null(byte_list *out);
/* As a byte string if it is not UTF-8. */
void put_text(byte_list *out, const char *text);
void put_array(byte_list *out, size_t count);
/* A map lasts until put_end(). */
void put_map(byte_list *out);
void put_end(byte_list *out);

enum item_kind {
	ITEM_NONE, /* the bytes are at their end, or are no CBOR */
	ITEM_UINT,
	ITEM_NEGATIVE,
	ITEM_BOOL,
	ITEM_NULL,
	ITEM_TEXT,
	ITEM_ARRAY,
	ITEM_MAP,
	ITEM_TAG,
	ITEM_END,
	ITEM_OTHER,
};

#define UNTIL_END UINT64_MAX

/* An item; of an array or a map, only the head. */
struct item {
	enum item_kind kind;
	/* A value, or -1 minus it if negative; a text's length; the entries left, or UNTIL_END. */
	uint64_t number;
	const char *text; /* not terminated */
};

/* Once something is not as expected, `bad` is set and every call gives zeros. */
struct items {
	const uint8_t *at, *end;
	bool bad;
};

struct item get_item(struct items *in);
struct item get_kind(struct items *in, enum item_kind kind);
/* Takes the next item only if it is of this kind. */
bool get_if(struct items *in, enum item_kind kind);
uint64_t get_uint(struct items *in, uint64_t max);
/* Of an item that must be a number between -limit and limit. */
int64_t item_int(struct items *in, struct item item, int64_t limit);
/* Cuts a text that is too long for the buffer. */
void get_text(struct items *in, char *buffer, size_t size);
/* Whether the array or map has another entry, which the caller must then read. */
bool get_more(struct items *in, struct item *container);
/* Skips one item with all that it holds. */
void get_skip(struct items *in);
void get_rest(struct items *in, struct item *array);
/* The text must not be empty. */
bool item_is(const struct item *item, const char *text);

#endif
