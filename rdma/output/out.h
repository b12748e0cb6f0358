/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Buffered output that remembers a failed write. */
#ifndef OUT_H
#define OUT_H

#include <inttypes.h>

#include "model/value.h"

#define OUT_MEMORY (-1)
#define TIME_DECIMALS 6

struct out {
	int fd;	   /* or OUT_MEMORY, to collect everything in `at` */
	int error; /* the first write's errno; later output is dropped */
	char *at;
	size_t used, room;
	size_t flushed;
};

/* How many bytes have been printed so far. */
static inline size_t out_total(const struct out *out)
{
	return out->flushed + out->used;
}

void out_make_room(struct out *out, size_t length);

/* Where up to `length` bytes can be written. The caller adds what it wrote to `used`. */
static inline char *out_reserve(struct out *out, size_t length)
{
	if (length >= out->room - out->used)
		out_make_room(out, length);
	return out->at + out->used;
}

static inline void out_bytes(struct out *out, const char *bytes, size_t length)
{
	memcpy(out_reserve(out, length), bytes, length);
	out->used += length;
}

static inline void out_char(struct out *out, char c)
{
	if (out->used == out->room)
		out_make_room(out, 1);
	out->at[out->used++] = c;
}

static inline void out_string(struct out *out, const char *text)
{
	out_bytes(out, text, strlen(text));
}

void out_format(struct out *out, const char *format, ...) PRINTF_LIKE(2, 3);

static inline void out_u64(struct out *out, uint64_t number)
{
	out_format(out, "%" PRIu64, number);
}

/* At most `decimals` digits after the point, with no trailing zeros. */
void out_real(struct out *out, double number, unsigned int decimals);
/* A known number, real, time or flag, spelt as every format spells it. */
void out_scalar(struct out *out, struct value value);
/* Text from elsewhere, made harmless: control characters and invalid UTF-8 become \xNN. */
void out_text(struct out *out, const char *text);
/* Plain ASCII text as lines of at most 79 columns; the first goes on from column `indent`. */
void out_wrapped(struct out *out, const char *text, size_t indent);
/* Returns 0, or the errno of any write so far. */
int out_flush(struct out *out);
/* Empties `from` into `to`. In a monitoring plugin's output, a bar would start the perfdata. */
void out_move_without_bars(struct out *to, struct out *from);
void out_free(struct out *out);

#endif
