// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The output of a parallel shell. A line is "HOSTS: TEXT", or the shell's own word on some hosts,
 * or it has no label: then it is of the hosts in the last heading, or its JSON names its host.
 */
#include <ctype.h>

#include "base/hostlist.h"
#include "inputs.h"
#include "output/out.h"
#include "watch_rows.h"

#define BOM "\xef\xbb\xbf"
#define LINE_BYTES_MAX (4 << 20)
/* The rules above and below a heading. */
#define CLUSH_RULE "---------------"
#define DSHBAK_RULE CLUSH_RULE "-"
#define MESSAGE_LENGTH 80
#define CUT_SHORT "its JSON is cut short"

/* The lines under one label. Those of different labels may come in any order. */
struct stream {
	VEC(struct fleet_host *) hosts;
	json_tokener *pending; /* has the lines of a document that is not complete yet; or NULL */
	size_t pending_bytes;
	char *messages[2]; /* the last lines that were no JSON, such as an error and its hint */
	bool has_json;
	bool is_expanded; /* its label has been taken for hosts */
};

struct reader {
	struct fleet *fleet;
	struct watch_rows rows;
	const char *name;
	unsigned long number;
	struct name_table labels; /* the empty one is first */
	VEC(struct stream *) streams;
	struct stream *headed; /* by the last heading of "clush -b" or dshbak, or else unlabelled */
	bool shell_is_headed;  /* dshbak takes pdsh itself for a host */
	struct fleet_host *named; /* by the last row without a label */
	bool after_rule;
	char *heading; /* the line after a rule, until the next line shows whether it is one */
};

static void complain(struct reader *reader, struct stat_error *err)
{
	error_prefix(err, "%.200s:%lu", reader->name, reader->number);
	fleet_add_problem(reader->fleet, err);
}

static bool has_room_for_hosts(struct reader *reader, size_t more)
{
	struct stat_error err;

	if (reader->fleet->hosts.count + more <= HOSTLIST_MAX)
		return true;
	error_set(&err, E2BIG, "there are over %d hosts", HOSTLIST_MAX);
	complain(reader, &err);
	return false;
}

static struct stream *find_stream(struct reader *reader, const char *label)
{
	const uint32_t number = name_table_add(&reader->labels, label);

	if (number == reader->streams.count)
		vec_push(&reader->streams, xcalloc(1, sizeof(struct stream)));
	return reader->streams.at[number];
}

/* Adds the label's hosts to the fleet. A label that is none gives a stream with no hosts. */
static struct stream *stream_of(struct reader *reader, const char *label)
{
	struct stream *stream = find_stream(reader, label);
	struct stat_error err;
	word_list names = { 0 };
	bool is_sound = true;

	if (stream->is_expanded)
		return stream;
	stream->is_expanded = true;
	if (label[0] && hostlist_expand(label, &names, &err)) {
		complain(reader, &err);
		is_sound = false;
	}
	is_sound = is_sound && has_room_for_hosts(reader, names.count);
	for (size_t i = 0; is_sound && i < names.count; i++)
		vec_push(&stream->hosts, fleet_host(reader->fleet, names.at[i]));
	words_free(&names);
	return stream;
}

static void fail_stream(struct reader *reader, const struct stream *stream, const char *why)
{
	struct stat_error err;

	vec_for_each(host, &stream->hosts) {
		fleet_fail_host(reader->fleet, *host, why);
		(*host)->bad_output = true;
	}
	if (stream != reader->streams.at[0])
		return;
	error_set(&err, EBADMSG, "%s", why);
	if (reader->labels.names.count > 1 && !reader->fleet->problems.count)
		error_hint(&err, "with 2>&1, pdsh puts its errors inside long lines; append them "
				 "afterwards");
	complain(reader, &err);
}

static void add_unlabelled_row(struct reader *reader, json_object *row)
{
	const char *host = text_of(row, "host");
	struct stat_error err;

	if (host[0] && has_room_for_hosts(reader, 1)) {
		reader->named = fleet_host(reader->fleet, host);
		watch_rows_add(&reader->rows, reader->named, row);
	} else if (!host[0] && flag_of(row, "gap")) {
		/* It names no host, and follows the rows of its own. */
		if (reader->named)
			watch_rows_add(&reader->rows, reader->named, row);
	} else if (!host[0]) {
		error_set(&err, EBADMSG, "neither the line nor its JSON names a host");
		error_hint(&err, "leave out the -N of clush or pdsh");
		complain(reader, &err);
	}
}

/* One list may have the rows of many hosts, as after "jq -s add". */
static void add_unlabelled(struct reader *reader, json_object *document)
{
	if (!length_of(document))
		add_unlabelled_row(reader, document);
	for (size_t i = 0; i < length_of(document); i++)
		add_unlabelled_row(reader, json_object_array_get_idx(document, i));
}

/* `failure` is NULL for a document that is whole. */
static void end_document(struct reader *reader, struct stream *stream, const char *failure)
{
	if (!stream->pending)
		return;
	if (failure)
		fail_stream(reader, stream, failure);
	json_tokener_free(stream->pending);
	stream->pending = NULL;
	stream->pending_bytes = 0;
}

/* Returns how much of the text belongs to the stream's document. */
static size_t add_json(struct reader *reader, struct stream *stream, const char *text)
{
	size_t length = strlen(text);
	json_object *document;

	stream->pending = stream->pending ? stream->pending : json_tokener_new();
	stream->pending_bytes += length;
	stream->has_json = true;
	document = json_tokener_parse_ex(stream->pending, text, (int)length);
	if (document) {
		length = json_tokener_get_parse_end(stream->pending);
		end_document(reader, stream, NULL);
		if (stream == reader->streams.at[0])
			add_unlabelled(reader, document);
		vec_for_each(host, &stream->hosts)
			watch_rows_add(&reader->rows, *host, document);
		json_object_put(document);
	} else if (json_tokener_get_error(stream->pending) != json_tokener_continue) {
		end_document(reader, stream, "its JSON is malformed");
	} else if (stream->pending_bytes > LINE_BYTES_MAX) {
		end_document(reader, stream, "one list of its JSON is too long");
	}
	return length;
}

/* "[", "[]" and "[{", but not "[sudo] password" */
static bool starts_document(const char *text)
{
	return *text == '{' || (*text == '[' && strchr("{]", text[1 + strspn(text + 1, " \t")]));
}

/* What a host says beside its JSON explains a failure, and otherwise does not matter. */
static void add_message(struct stream *stream, const char *text)
{
	free(stream->messages[0]);
	stream->messages[0] = stream->messages[1];
	stream->messages[1] = xstrndup(text, MESSAGE_LENGTH);
}

static void add_text(struct reader *reader, struct stream *stream, const char *text)
{
	/* A view's own line is whole, so what came before it was cut off. */
	if (starts_with(text, "[{"))
		end_document(reader, stream, CUT_SHORT);
	while (*(text += strspn(text, " \t"))) {
		if (stream->pending ? isalpha((unsigned char)*text) : !starts_document(text)) {
			add_message(stream, text);
			if (stream == reader->streams.at[0])
				fail_stream(reader, stream, "the line is not \"HOST: JSON\"");
			return;
		}
		text += add_json(reader, stream, text);
	}
}

/* Cuts "LABEL: " or "LABEL (3): " off the line, and returns the rest; NULL if it has no label. */
static char *cut_label(char *line)
{
	size_t length = strcspn(line, " \t\"");
	char *rest = line + length;
	int end = 0;

	if (!isalnum((unsigned char)line[0]))
		return NULL;
	if (line[length - 1] == ':')
		length--;
	else if (length > 2 && starts_with(rest - 3, ":[{"))
		rest -= 2, length -= 3;
	else if (sscanf(rest, " (%*[0-9]):%n", &end) >= 0 && end)
		rest += end;
	else
		return NULL;
	line[length] = '\0';
	return rest + (*rest == ' ');
}

/* "clush: node[3-4]: exited with exit code 255", "pdsh@login: node3: connect: timed out" */
static void add_verdict(struct reader *reader, char *text)
{
	const char *why = cut_label(text);
	const struct stream *stream;
	struct stat_error err;

	/* While "clush -b" waits, it counts the hosts that are done: " 9/18". */
	if (!why && isdigit((unsigned char)text[strspn(text, " ")]) &&
	    text[strspn(text, " 0123456789")] == '/')
		return;
	if (!why) {
		error_set(&err, EIO, "the parallel shell says: %.200s", text);
		complain(reader, &err);
		return;
	}
	error_set(&err, EIO, "%.*s", MESSAGE_LENGTH, why);
	stream = stream_of(reader, text);
	vec_for_each(host, &stream->hosts) {
		fleet_fail_host(reader->fleet, *host, err.what);
		/* These are a shell's, for a command that it cannot find or run. */
		(*host)->bad_output |= glob_match("*exit code 12[67]", why);
	}
}

static bool is_shell(const char *label)
{
	return strcmp(label, "clush") == 0 || starts_with(label, "pdsh@");
}

/* Under a heading, a word before a colon is mostly a part of some message, such as "bash". */
static bool may_have_label(const struct reader *reader, const char *line)
{
	const size_t length = strcspn(line, " ");

	return reader->headed == reader->streams.at[0] || starts_with(line, "clush: ") ||
	       starts_with(line, "pdsh@") || strcspn(line, "0123456789") < length ||
	       starts_with(line + length, " [{");
}

static void route_line(struct reader *reader, char *line)
{
	char *text;

	/* pdsh says this besides, when it ends a command that has timed out. */
	if (starts_with(line, "sending signal ") || starts_with(line, "sending SIGTERM "))
		return;
	if (reader->shell_is_headed) {
		add_verdict(reader, line);
		return;
	}
	text = may_have_label(reader, line) ? cut_label(line) : NULL;
	if (!text)
		add_text(reader, reader->headed, line);
	else if (is_shell(line))
		add_verdict(reader, text);
	else if (reader->headed != reader->streams.at[0] && !starts_document(text) &&
		 !find_stream(reader, line)->pending)
		/* It may be a banner's "ISO27001: ...", so this alone makes no host. */
		add_message(find_stream(reader, line), text);
	else
		add_text(reader, stream_of(reader, line), text);
}

/* "node[1-4]" or "node[1-4] (4)" */
static bool may_be_heading(const char *line)
{
	const char *rest = line + strcspn(line, " \t\"");
	int end = 0;

	return isalnum((unsigned char)line[0]) &&
	       (!*rest || (sscanf(rest, " (%*[0-9])%n", &end) >= 0 && end && !rest[end]));
}

/* Ends the wait for the rule that would make the held line a heading. */
static void flush_heading(struct reader *reader, bool is_heading)
{
	char *line = reader->heading;

	if (line && is_heading) {
		line[strcspn(line, " ")] = '\0';
		reader->shell_is_headed = is_shell(line);
		reader->headed = stream_of(reader, reader->shell_is_headed ? "" : line);
	} else if (line) {
		route_line(reader, line);
	}
	free(line);
	reader->heading = NULL;
}

/*
 * A heading is a list of hosts between two of the shell's own rules. Login banners have rules too,
 * but of other lengths, or around prose.
 */
static void add_line(struct reader *reader, char *line)
{
	const bool follows_rule = reader->after_rule;
	bool is_rule;

	while (starts_with(line, BOM))
		line += strlen(BOM);
	line += strspn(line, " \t");
	if (!line[0] || line[0] == '#')
		return;
	is_rule = strcmp(line, CLUSH_RULE) == 0 || strcmp(line, DSHBAK_RULE) == 0;
	reader->after_rule = is_rule && !reader->heading;
	flush_heading(reader, is_rule);
	if (follows_rule && may_be_heading(line))
		reader->heading = xstrdup(line);
	else if (line[strspn(line, "-")])
		route_line(reader, line);
}

/* Skips the rest of an escape sequence, with which clush colours its labels. */
static void skip_colour(FILE *file)
{
	int c;

	do
		c = getc_unlocked(file);
	while (c == '[' || c == ';' || isdigit(c));
	if (c != 'm')
		ungetc(c, file);
}

/* Gives the next line, without colours and blanks at its end. False if there is none. */
static bool read_line(struct reader *reader, FILE *file, struct out *line)
{
	struct stat_error err = { 0 };
	int c;

	line->used = 0;
	reader->number++;
	while ((c = getc_unlocked(file)) != EOF && c != '\n' && c != '\r' && c &&
	       line->used <= LINE_BYTES_MAX) {
		if (c == '\033')
			skip_colour(file);
		else
			out_char(line, (char)c);
	}
	if (c == '\r' && (c = getc_unlocked(file)) != '\n')
		c = ungetc(c, file) == EOF ? EOF : '\n';
	if (!c)
		error_set(&err, EBADMSG,
			  "the line holds a NUL byte; it must be text in UTF-8, not "
			  "UTF-16 or compressed, and recordings must be in a folder");
	else if (line->used > LINE_BYTES_MAX)
		error_set(&err, E2BIG, "the line is longer than %d MiB", LINE_BYTES_MAX >> 20);
	else if (ferror(file))
		error_system(&err, errno, "cannot read");
	if (err.cause) {
		complain(reader, &err);
		reader->fleet->is_partial = true;
		return false;
	}
	while (line->used && (line->at[line->used - 1] == ' ' || line->at[line->used - 1] == '\t'))
		line->used--;
	out_char(line, '\0');
	return c != EOF || line->used > 1;
}

static void end_stream(struct reader *reader, struct stream *stream)
{
	const char *earlier = stream->messages[0];

	end_document(reader, stream, CUT_SHORT);
	vec_for_each(each, &stream->hosts) {
		struct fleet_host *host = *each;
		struct stat_error all;

		/* Among rows without labels, the "Warning" of "Warning: ..." may be no host. */
		host->bad_output |= reader->named && !stream->has_json && !host->failure;
		if (!stream->messages[1] || (!host->failure && host->covered_ns))
			continue;
		error_set(&all, EIO, "%s%s%s%s%.*s", earlier ? earlier : "", earlier ? "; " : "",
			  stream->messages[1], host->failure ? "; " : "", MESSAGE_LENGTH,
			  host->failure ? host->failure : "");
		host->failure = fleet_text(reader->fleet, all.what);
	}
}

static void end_streams(struct reader *reader)
{
	struct fleet *fleet = reader->fleet;

	flush_heading(reader, false);
	for (size_t i = 0; i < reader->streams.count; i++) {
		const char *label = reader->labels.names.at[i];
		struct stream *stream = reader->streams.at[i];

		if (!stream->is_expanded)
			vec_for_each(host, &fleet->hosts)
				if (strcmp((*host)->name, label) == 0)
					vec_push(&stream->hosts, *host);
		end_stream(reader, stream);
	}
	vec_for_each(each, &reader->streams) {
		struct stream *stream = *each;

		vec_for_each(host, &stream->hosts)
			if (stream->has_json && !(*host)->covered_ns && !fleet->from_ns &&
			    !fleet->to_ns)
				fleet_fail_host(fleet, *host, "it printed no link");
		vec_free(&stream->hosts);
		free(stream->messages[0]);
		free(stream->messages[1]);
		free(stream);
	}
}

void read_lines(struct fleet *fleet, FILE *file, const char *name)
{
	struct reader reader = { fleet, { fleet }, name };
	struct out line = { .fd = OUT_MEMORY };

	reader.headed = stream_of(&reader, "");
	while (read_line(&reader, file, &line))
		add_line(&reader, line.at);
	reader.number--;
	end_streams(&reader);
	watch_rows_end(&reader.rows);
	out_free(&line);
	vec_free(&reader.streams);
	name_table_free(&reader.labels);
}
