/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command says what to print, and the printer's format decides the bytes. */
#ifndef PRINTER_H
#define PRINTER_H

#include "health/thresholds.h"
#include "output/json.h"
#include "output/keys.h"
#include "output/units.h"
#include "output/writer.h"
#include "sample/rows.h"

struct printer;

/* A record is open(), any fields, and close(). In text it is a line, and in JSON an object. */
struct format {
	bool is_for_people; /* who are helped by a note on why there is nothing to print */

	/* These may be NULL. A list holds the records of a command, or those of one tick. */
	void (*begin_list)(struct printer *printer);
	void (*end_list)(struct printer *printer);
	void (*free)(struct printer *printer);

	/* Escapes a counter's name. The printer keeps the result in `keys`. */
	key_writer *key;

	/* Port 0 is a QP that has none yet. iproute2 gives "ifindex" in some commands only. */
	void (*open)(struct printer *printer, const struct link *link, uint32_t port, bool ifindex);
	void (*close)(struct printer *printer);
	void (*number)(struct printer *printer, const char *key, uint64_t number);
	/* A NULL text is a field that has no value. */
	void (*string)(struct printer *printer, const char *key, const char *text);
	/* A field that has no value. Text prints the word instead, or nothing if that is NULL. */
	void (*absent)(struct printer *printer, const char *key, const char *word);
	/* A field whose value could not be read. */
	void (*unknown)(struct printer *printer, const char *key);
	/* A field that text shows as its key alone, and only if it is true. */
	void (*flag)(struct printer *printer, const char *key, bool value);
	void (*ids)(struct printer *printer, const char *key, const id_list *ids);
	/* "comm", for a kernel module. */
	void (*module)(struct printer *printer, const char *name);
	/* The kind of owner, its "pid" and "comm", and for a shared counter the sharers' `pids`. */
	void (*owners)(struct printer *printer, const struct owner *owner, const id_list *pids);
	/* The values must last until close(). */
	void (*values)(struct printer *printer, const struct values *values);
	/* A counter's QPs, as the last field of its record. */
	void (*members)(struct printer *printer, const id_list *lqpns);

	/* Only for commands without COMMAND_CSV, so CSV leaves these NULL. */
	void (*open_device)(struct printer *printer, const struct link *link);
	/* These two are the last field of their record. */
	void (*names)(struct printer *printer, const char *key, const word_list *names);
	void (*bound)(struct printer *printer, const id_list *lqpns);
};

extern const struct format format_text, format_json;

struct printer {
	const struct format *format;
	struct out *out;
	enum layout layout;
	bool nonzero; /* leave out the counters that read 0 */
	/* Set these before print_table(), for the columns of CSV. */
	bool with_netns;
	enum grouping by;    /* of a table of groups */
	bool has_pod;	     /* the open record has named the pod of its link's namespace */
	int64_t interval_ns; /* of a repeating view; it decides how precise a time of day is */
	struct key_cache keys;
	struct amount clock; /* the state of format_text: the time of day at `clock_ns` */
	int64_t clock_ns;
	struct json json; /* the state of format_json */
	struct csv *csv;  /* the state of format_csv */
};

/* `globs` chooses the counters to print, and may be NULL. */
struct printer printer_make(const struct format *format, struct out *out, enum layout layout,
			    const glob_list *globs);
void printer_free(struct printer *printer);

/* Call it once, before the first record. */
void print_begin_list(struct printer *printer);
void print_end_list(struct printer *printer);

/* "pid" and "comm". */
void print_owner(struct printer *printer, const struct owner *owner);
/* Those of a QP counter's or a process's row, with the kind of owner and any sharers. */
/* "job", "pod", "pod_namespace", "user" and "cgroup". Text has only the first three. */
void print_workload(struct printer *printer, const struct workload *workload);
/* The group's name under its grouping's key, and except in text its kind as "group". */
/* A group's "pids". */
/* For a format's open(): "netns", and its "pod" and "pod_namespace", if the link has them. */
void print_netns(struct printer *printer, const struct link *link);
/* Opens a row's record. A pod of the row's own takes the place of its namespace's. */
/* "cntn", and "qp-type" if the counter has one. */
void print_counter_id(struct printer *printer, const struct qp_counter *counter);
/* Opens the record of a row, and prints all that identifies it. */
/* A whole record of "qp show". `comm` is the name of the thread that made the counter, or "". */
void print_counter(struct printer *printer, const struct link *link,
		   const struct qp_counter *counter, const char *comm);

/* Whether "counters" and "nonzero" let a value through. `keys` are those of its schema. */
static inline bool printer_shows(const struct printer *printer, const struct key_set *keys,
				 const struct values *values, size_t i)
{
	const enum value_state state = values_state(values, i);

	return keys->key[i].wanted && state != VALUE_SKIPPED &&
	       (!printer->nonzero || state != VALUE_KNOWN || values->value[i]);
}

/* Whether they leave a record with these values anything to show. */

/* With the separator between them. */
void out_ids(struct out *out, const id_list *ids, char separator);
/* The keys of print_netns(), for JSON that is written without a printer. */
void json_netns(struct json *json, const struct link *link, bool with_pod);
/* "DEV/PORT" */
void out_link(struct out *out, const struct link *link);

#endif
