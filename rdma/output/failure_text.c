// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/failure_text.h"

#include "base/times.h"
#include "joblog/steps.h"
#include "output/advice.h"

static void put_heading(struct out *out, const struct wc_status *what, struct value status)
{
	if (value_is_known(status))
		out_format(out, "%s: completion status %" PRIu64 ", \"%s\"\n", what->name,
			   status.number, what->text);
	else
		out_format(out, "%s: %s\n", what->name, what->text);
}

static void put_advice(struct out *out, const struct wc_status *what)
{
	static const char none[] = "no counter shows it";

	out_explanation(out, EXPLAIN_INDENT, what->meaning, what->cause, what->next);
	if (!what->local && !what->remote)
		return;
	out_paragraph(out, EXPLAIN_INDENT, "Here:", what->local ? what->local : none);
	out_paragraph(out, EXPLAIN_INDENT, "Peer:", what->remote ? what->remote : none);
}

static void write_names(struct writer *writer, const char *key, const void *names)
{
	write_split(writer, key, *(const char *const *)names, ' ');
}

static const struct field advice_fields[] = {
	{ "text", MEMBER(struct wc_status, text) },
	{ "meaning", MEMBER(struct wc_status, meaning) },
	{ "cause", MEMBER(struct wc_status, cause) },
	{ "next", MEMBER(struct wc_status, next) },
	{ "local_counters", .write = write_names, MEMBER(struct wc_status, local) },
	{ "remote_counters", .write = write_names, MEMBER(struct wc_status, remote) },
	{ 0 },
};

/* Leaves the record open. */
static void begin_record(struct writer *writer, const char *source, const struct wc_status *what,
			 struct value status)
{
	write_begin(writer, NULL, SHAPE_RECORD);
	write_text(writer, "name", what->name);
	write_text(writer, "source", source);
	write_value(writer, "status", status);
	write_fields(writer, advice_fields, what);
}

void write_wc_status(struct writer *writer, const struct wc_status *status)
{
	const struct value number = number_value((uint64_t)(status - wc_statuses));

	if (writer->format == AS_TEXT) {
		put_heading(writer->out, status, number);
		put_advice(writer->out, status);
	} else {
		begin_record(writer, "completion", status, number);
		write_end(writer);
	}
}

static void add_text(struct phrase *phrase, const char *name, const char *text)
{
	if (text[0])
		phrase_add(phrase, "%s %s", name, text);
}

static void add_number(struct phrase *phrase, const char *name, struct value value)
{
	if (value_is_known(value))
		phrase_add(phrase, "%s %" PRIu64, name, value.number);
}

static void put_phrase(struct out *out, const char *label, const struct phrase *phrase)
{
	out_paragraph(out, EXPLAIN_INDENT, label,
		      phrase->text[0] ? phrase->text : "the line does not say");
}

static void add_source(struct phrase *phrase, const struct failure *failure)
{
	add_text(phrase, "host", failure->host);
	add_number(phrase, "pid", failure->pid);
	if (value_is_set(failure->port))
		phrase_add(phrase, "link %s/%" PRIu64, failure->device, failure->port.number);
	else
		add_text(phrase, "device", failure->device);
	add_text(phrase, "address", failure->address.text);
	add_number(phrase, "QP", failure->lqpn);
}

static void add_time(struct phrase *phrase, const struct failure *failure)
{
	if (value_is_known(failure->time))
		phrase_add(phrase, "at %s%s", time_phrase(failure->time.ns).text,
			   failure->has_zone ? "" : " in the job's time zone");
}

static void put_ends(struct out *out, const struct failure *failure)
{
	struct phrase from = { "" }, to = { "" };

	add_source(&from, failure);
	put_phrase(out, "From:", &from);
	add_text(&to, "peer", failure->peer.text);
	add_number(&to, "QP", failure->rqpn);
	if (failure->peer_host[0])
		phrase_add(&to, "host %s (%s)", failure->peer_host,
			   failure->peer.text[0] ? "not its rail" : "its rail is not named");
	put_phrase(out, "To:", &to);
}

static void put_counts(struct out *out, const struct joblog *log)
{
	const struct common_peer common = joblog_common_peer(log);
	struct phrase counts = { "" }, most = { "" };

	if (log->failures + log->flushes < 2 && !log->unread && log->first.line == 1)
		return;
	phrase_add(&counts,
		   "this is line %" PRIu64 "; in all %" PRIu64 " failure%s and %" PRIu64 " flush%s",
		   log->first.line, log->failures, plural(log->failures), log->flushes,
		   log->flushes == 1 ? "" : "es");
	if (log->unread)
		phrase_add(&counts,
			   "and %" PRIu64 " more that cannot be read and may have come first",
			   log->unread);
	put_phrase(out, "Log:", &counts);
	if (!common.lines)
		return;
	phrase_add(&most, "%s %s is named most often, in %" PRIu64 " %s",
		   common.rail ? "peer" : "host", common.rail ? common.rail : common.host,
		   common.lines, log->first.weight == WEIGHT_FLUSH ? "flushes" : "failures");
	put_phrase(out, "Most:", &most);
}

static void put_outage(struct out *out, const struct failure *outage)
{
	struct phrase also = { "" };

	if (!outage)
		return;
	phrase_add(&also, "line %" PRIu64 " says that a link went down", outage->line);
	add_time(&also, outage);
	add_source(&also, outage);
	put_phrase(out, "Also:", &also);
}

static void put_joblog(struct out *out, const struct joblog *log, const step_list *steps)
{
	const struct failure *failure = &log->first;
	struct phrase said = { "" };

	put_heading(out, failure->what, failure->status);
	phrase_add(&said, "%s", failure->library);
	add_time(&said, failure);
	if (failure->words[0] && !value_is_known(failure->status))
		phrase_add(&said, "\"%s\"", failure->words);
	add_number(&said, "vendor code", failure->vendor_err);
	put_phrase(out, "Said:", &said);
	put_ends(out, failure);
	put_counts(out, log);
	put_outage(out, joblog_other_outage(log));
	out_paragraph(out, EXPLAIN_INDENT, "Note:", failure->note);
	put_advice(out, failure->what);
	vec_for_each(step, steps) {
		if (step->host)
			out_format(out, "On %s, for %s:\n",
				   step->host[0] ? step->host : "the host that printed it",
				   step->why);
		else
			out_format(out, "Anywhere, for %s:\n", step->why);
		out_format(out, "%*s%s\n", EXPLAIN_INDENT, "", step->command);
	}
	if (!value_is_known(failure->time))
		out_string(out, "The line has no time. Give report and fleet one, as in \"from "
				"03:00 to +15m\".\n");
}

static const struct field failure_fields[] = {
	{ "library", MEMBER(struct failure, library) },
	{ "message", MEMBER(struct failure, words) },
	{ "vendor_err", MEMBER(struct failure, vendor_err) },
	{ "time", MEMBER(struct failure, time) },
	{ "time_has_zone", MEMBER(struct failure, has_zone) },
	{ "host", MEMBER(struct failure, host) },
	{ "pid", MEMBER(struct failure, pid) },
	{ "ifname", MEMBER(struct failure, device) },
	{ "port", MEMBER(struct failure, port) },
	{ "address", MEMBER(struct failure, address.text) },
	{ "lqpn", MEMBER(struct failure, lqpn) },
	{ "peer", MEMBER(struct failure, peer.text) },
	{ "rqpn", MEMBER(struct failure, rqpn) },
	{ "peer_host", MEMBER(struct failure, peer_host) },
	{ "note", MEMBER(struct failure, note) },
	{ "line", MEMBER(struct failure, line) },
	{ 0 },
};

static const struct field log_fields[] = {
	{ PART(struct joblog, first, failure_fields) },
	{ "failures", MEMBER(struct joblog, failures) },
	{ "flushes", MEMBER(struct joblog, flushes) },
	{ "unread", MEMBER(struct joblog, unread) },
	{ 0 },
};

static const struct field common_fields[] = {
	{ "common_peer", MEMBER(struct common_peer, rail) },
	{ "common_peer_host", MEMBER(struct common_peer, host) },
	{ "common_lines", MEMBER(struct common_peer, lines) },
	{ 0 },
};

static const struct field step_fields[] = {
	{ "command", MEMBER(struct step, command) },
	{ "host", MEMBER(struct step, host) },
	{ "why", MEMBER(struct step, why) },
	{ 0 },
};

void write_joblog(struct writer *writer, const struct joblog *log)
{
	const struct common_peer common = joblog_common_peer(log);
	step_list steps = joblog_steps(log);

	if (writer->format == AS_TEXT) {
		put_joblog(writer->out, log, &steps);
	} else {
		begin_record(writer, "log", log->first.what, log->first.status);
		write_fields(writer, log_fields, log);
		write_fields(writer, common_fields, &common);
		if (joblog_other_outage(log)) {
			write_begin(writer, "outage", SHAPE_RECORD);
			write_fields(writer, failure_fields, &log->outage);
			write_end(writer);
		}
		write_begin(writer, "commands", SHAPE_LIST);
		vec_for_each(step, &steps)
			write_record(writer, step_fields, step);
		write_end(writer);
		write_end(writer);
	}
	vec_free(&steps);
}
