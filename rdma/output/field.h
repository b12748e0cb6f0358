/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Field tables. A table lists what is printed of one kind of structure, its subject, in the order
 * of printing, and ends with a row of zeros:
 *
 *	static const struct field qp_fields[] = {
 *		{ "lqpn", MEMBER(struct listed_qp, lqpn) },
 *		{ "state", .get = get_state },
 *		{ PART(struct listed_qp, workload, workload_fields) },
 *		{ 0 },
 *	};
 */
#ifndef OUTPUT_FIELD_H
#define OUTPUT_FIELD_H

#include "output/writer.h"

enum field_flag {
	FIELD_NO_TEXT = 1 << AS_TEXT,
	FIELD_NO_JSON = 1 << AS_JSON,
	FIELD_NO_CSV = 1 << AS_CSV,
	FIELD_TEXT_ONLY = FIELD_NO_JSON | FIELD_NO_CSV,
	FIELD_JSON_ONLY = FIELD_NO_TEXT | FIELD_NO_CSV,
	FIELD_CSV_ONLY = FIELD_NO_TEXT | FIELD_NO_JSON,
	/* The key is left out where the value is unknown, absent, 0, false or an empty list. */
	FIELD_OPTIONAL = 1 << 3,
	/* The key is left out if the record has had it already. */
	FIELD_FALLBACK = 1 << 4,
	/* CSV has its column only if the command was given "netns". */
	FIELD_NETNS = 1 << 5,
};

/* The types that MEMBER() can read. Empty texts and NULL pointers are absent. */
enum member_type {
	MEMBER_SUBJECT, /* no member: the subject itself */
	MEMBER_POINTER,
	MEMBER_CHARS,
	MEMBER_STRING,
	MEMBER_U32,
	MEMBER_U64,
	MEMBER_BOOL,
	MEMBER_NS,   /* an int64_t, printed in seconds */
	MEMBER_RATE, /* a double */
	MEMBER_IDS,
	MEMBER_IDS_POINTER,
	MEMBER_VALUE,
};

/* A row has one of MEMBER(), `get`, `write` and `fields`. */
struct field {
	const char *key; /* in JSON and text, and the name of the column in CSV */
	unsigned int flags;
	/* If it gives false, the field is left out, and its cell in CSV is empty. */
	bool (*when)(const void *subject);

	struct value (*get)(const void *subject);
	/* For lists, inner records, and text that has to be built. `key` may be NULL. */
	void (*write)(struct writer *writer, const char *key, const void *subject);
	/* Another table's fields, of the same subject or a PART() of it, with these flags. */
	const struct field *fields;

	const char *label; /* in metrics, if that is not the key */

	enum member_type type;
	size_t offset;
};

/* clang-format off */
#define MEMBER(subject, member) \
	.offset = offsetof(subject, member), \
	.type = _Generic(&((subject *)0)->member, \
		char (*)[]: MEMBER_CHARS, const char **: MEMBER_STRING, char **: MEMBER_STRING, \
		uint32_t *: MEMBER_U32, uint64_t *: MEMBER_U64, bool *: MEMBER_BOOL, \
		int64_t *: MEMBER_NS, double *: MEMBER_RATE, id_list *: MEMBER_IDS, \
		const id_list **: MEMBER_IDS_POINTER, struct value *: MEMBER_VALUE)
/* clang-format on */

/* A member that is a structure, which `table` describes. */
#define PART(subject, member, table) .offset = offsetof(subject, member), .fields = (table)
/* A member that points to such a structure. Nothing is printed of NULL. */
#define PART_AT(subject, member, table) PART(subject, member, table), .type = MEMBER_POINTER

/* Of a field that has `get`, or a MEMBER() that is no list. */
struct value field_value(const struct field *field, const void *subject);
/* Writes the fields into the record that is open. */
void write_fields(struct writer *writer, const struct field *fields, const void *subject);
/* Writes a record that holds just these fields. */
void write_record(struct writer *writer, const struct field *fields, const void *subject);
/*
 * In CSV, prints the header unless it has been printed. The columns are those that `columns`, which
 * may be NULL, lists between commas, and then any other field that has a key. So `columns` holds
 * the order that a release has promised, and a new field goes last by itself.
 */
void write_header(struct writer *writer, const struct field *fields, const char *columns);

/* The output of a command that gives people prose, and programs records. */
struct printout {
	void (*prose)(struct writer *writer, const void *result);
	void (*records)(struct writer *writer, const void *result);
	/* For write_header(). */
	const struct field *fields;
	const char *columns;
};

/* Prints the prose, or else the header and the records, in a list unless one is open. */
void write_result(struct writer *writer, const struct printout *printout, const void *result);

#endif
