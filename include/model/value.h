/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One value of any type, with how much is known of it. It owns nothing, so copy it freely. */
#ifndef VALUE_H
#define VALUE_H

#include "base/util.h"

enum value_certainty {
	IS_UNKNOWN, /* it exists, but was not read or cannot be told */
	IS_KNOWN,
	IS_AT_LEAST, /* a count of which some part was missed */
	IS_ABSENT,   /* there is no such thing here */
};

enum value_type {
	TYPE_NUMBER, /* in `number` */
	TYPE_FLAG,   /* in `number`: 0 or 1 */
	TYPE_REAL,   /* in `real` */
	TYPE_TIME,   /* in `ns`: a moment since 1970, or a length of time */
	TYPE_TEXT,   /* in `text` */
	TYPE_LIST,   /* in `text`: texts with commas between them */
};

/* All zeros is an unknown value. One that is unknown or absent holds 0. */
struct value {
	enum value_certainty state;
	enum value_type type;
	union {
		uint64_t number;
		double real;
		int64_t ns;
		const char *text;
	};
	uint8_t decimals; /* of a real: the most digits to print after the point */
};

#define UNKNOWN_VALUE ((struct value){ .state = IS_UNKNOWN })
#define ABSENT_VALUE ((struct value){ .state = IS_ABSENT })

static inline struct value number_value(uint64_t number)
{
	return (struct value){ IS_KNOWN, TYPE_NUMBER, .number = number };
}

static inline struct value flag_value(bool is_set)
{
	return (struct value){ IS_KNOWN, TYPE_FLAG, .number = is_set };
}

static inline struct value real_value(double real, uint8_t decimals)
{
	return (struct value){ IS_KNOWN, TYPE_REAL, .real = real, .decimals = decimals };
}

static inline struct value time_value(int64_t ns)
{
	return (struct value){ IS_KNOWN, TYPE_TIME, .ns = ns };
}

/* It borrows the text. NULL gives an unknown value. */
static inline struct value text_value(const char *text)
{
	return text ? (struct value){ IS_KNOWN, TYPE_TEXT, .text = text } : UNKNOWN_VALUE;
}

/* Whether it holds something: all of it, or a lower bound. */
static inline bool value_is_known(struct value value)
{
	return value.state == IS_KNOWN || value.state == IS_AT_LEAST;
}

/* Whether a flag is known to be set, or a number to be above 0. */
static inline bool value_is_set(struct value value)
{
	return value_is_known(value) && value.number;
}

/* Of a text or a list; "" if it is unknown or absent. */
static inline const char *value_text(struct value value)
{
	return value_is_known(value) ? value.text : "";
}

/* Orders values of one type. Those that hold nothing are equal, and come first. */
int value_compare(struct value a, struct value b);

/* Whether both are known and are not the same. What is unknown differs from nothing. */
static inline bool values_differ(struct value a, struct value b)
{
	return value_is_known(a) && value_is_known(b) && value_compare(a, b);
}

#endif
