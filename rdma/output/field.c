// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/field.h"

static struct value member_value(enum member_type type, const void *member)
{
	switch (type) {
	case MEMBER_CHARS:
		return text_or_absent(member);
	case MEMBER_STRING:
		return text_or_absent(*(const char *const *)member);
	case MEMBER_U32:
		return number_value(*(const uint32_t *)member);
	case MEMBER_U64:
		return number_value(*(const uint64_t *)member);
	case MEMBER_BOOL:
		return flag_value(*(const bool *)member);
	case MEMBER_NS:
		return time_value(*(const int64_t *)member);
	case MEMBER_RATE:
		return real_value(*(const double *)member, RATE_DECIMALS);
	default:
		return *(const struct value *)member;
	}
}

struct value field_value(const struct field *field, const void *subject)
{
	return field->get ? field->get(subject)
			  : member_value(field->type, (const char *)subject + field->offset);
}

static bool is_blank(struct value value)
{
	return !value_is_known(value) ||
	       (value.type == TYPE_REAL	  ? value.real == 0
		: value.type == TYPE_TIME ? !value.ns
					  : value.type <= TYPE_FLAG && !value.number);
}

/* The subject of a field's `write` or `fields`, or its list of ids; NULL if there is none. */
static const void *member_of(const struct field *field, const void *subject)
{
	const void *member = (const char *)subject + field->offset;

	return field->type == MEMBER_POINTER || field->type == MEMBER_IDS_POINTER
		       ? *(const void *const *)member
		       : member;
}

/* Returns whether the field was written. */
static bool put_field(struct writer *writer, const struct field *field, const void *subject,
		      bool is_optional)
{
	if (field->write) {
		field->write(writer, field->key, member_of(field, subject));
	} else if (field->type == MEMBER_IDS || field->type == MEMBER_IDS_POINTER) {
		const id_list *ids = member_of(field, subject);

		if (is_optional && !ids->count)
			return false;
		write_ids(writer, field->key, ids);
	} else {
		const struct value value = field_value(field, subject);

		if (is_optional && is_blank(value))
			return false;
		write_value(writer, field->key, value);
	}
	return true;
}

static bool is_end(const struct field *field)
{
	return !field->key && !field->write && !field->fields;
}

static void put_fields(struct writer *writer, const struct field *fields, const void *subject,
		       unsigned int inherited)
{
	for (const struct field *field = fields; !is_end(field); field++) {
		const unsigned int flags = inherited | field->flags;
		const void *member = member_of(field, subject);

		if (!member || (flags >> writer->format & 1) ||
		    (field->when && !field->when(subject)) ||
		    ((flags & FIELD_FALLBACK) && field->key &&
		     vec_any(key, &writer->keys, strcmp(*key, field->key) == 0)))
			continue;
		if (field->fields)
			put_fields(writer, field->fields, member, flags);
		else if (put_field(writer, field, subject, flags & FIELD_OPTIONAL) && field->key &&
			 writer->records == 1)
			vec_push(&writer->keys, field->key);
	}
}

void write_fields(struct writer *writer, const struct field *fields, const void *subject)
{
	put_fields(writer, fields, subject, 0);
}

void write_record(struct writer *writer, const struct field *fields, const void *subject)
{
	write_begin(writer, NULL, SHAPE_RECORD);
	write_fields(writer, fields, subject);
	write_end(writer);
}

/* Adds the columns that depend on "netns", or those that do not. */
static void add_columns(struct writer *writer, const struct field *fields, unsigned int inherited,
			bool of_netns)
{
	for (const struct field *field = fields; !is_end(field); field++) {
		const unsigned int flags = inherited | field->flags;

		if (field->fields)
			add_columns(writer, field->fields, flags, of_netns);
		else if (field->key && !(flags & FIELD_NO_CSV) &&
			 !(flags & FIELD_NETNS) == !of_netns)
			csv_add_column(writer, field->key);
	}
}

void write_header(struct writer *writer, const struct field *fields, const char *columns)
{
	const char *rest = columns ? columns : "";

	if (writer->format != AS_CSV || writer->csv)
		return;
	for (char name[64]; list_next(&rest, name, sizeof(name));)
		csv_add_column(writer, name);
	/* The columns of "netns" have been promised the places right after `columns`. */
	if (!columns)
		add_columns(writer, fields, 0, false);
	if (writer->with_netns)
		add_columns(writer, fields, 0, true);
	add_columns(writer, fields, 0, false);
	csv_write_header(writer);
}

void write_result(struct writer *writer, const struct printout *printout, const void *result)
{
	const bool needs_list = !writer->depth;

	if (writer->format == AS_TEXT) {
		printout->prose(writer, result);
		return;
	}
	write_header(writer, printout->fields, printout->columns);
	if (needs_list)
		write_begin(writer, NULL, SHAPE_LIST);
	printout->records(writer, result);
	if (needs_list)
		write_end(writer);
}
