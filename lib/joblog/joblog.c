// SPDX-License-Identifier: GPL-2.0-or-later
#include "joblog/joblog.h"

#define ESCAPE 0x1b
/* More peers than any fabric has would only be noise that takes memory. */
#define ADDRESSES_MAX 1000000

static void vote(struct address_votes *votes, const char *address)
{
	uint32_t place;

	if (!address[0] || votes->lines.count == ADDRESSES_MAX)
		return;
	place = name_table_add(&votes->names, address);
	if (place == votes->lines.count)
		vec_push(&votes->lines, 0);
	votes->lines.at[place]++;
}

/* NULL if no address has more votes than all others, or if it has only one. */
static const char *winner(const struct address_votes *votes, uint64_t *lines)
{
	const char *best = NULL;

	*lines = 1;
	for (size_t i = 0; i < votes->lines.count; i++) {
		if (votes->lines.at[i] >= *lines)
			best = votes->lines.at[i] > *lines ? votes->names.names.at[i] : NULL;
		if (votes->lines.at[i] > *lines)
			*lines = votes->lines.at[i];
	}
	return best;
}

/* A host that died is named by more lines than any one of its rails. */
struct common_peer joblog_common_peer(const struct joblog *log)
{
	struct common_peer rail = { 0 }, host = { 0 };

	rail.rail = winner(&log->peers, &rail.lines);
	host.host = winner(&log->peer_hosts, &host.lines);
	if (host.host && (!rail.rail || host.lines > rail.lines))
		return host;
	return rail.rail ? rail : (struct common_peer){ 0 };
}

static void forget_votes(struct address_votes *votes)
{
	name_table_free(&votes->names);
	vec_free(&votes->lines);
}

const struct failure *joblog_other_outage(const struct joblog *log)
{
	return log->outage.what && log->first.weight > WEIGHT_OUTAGE ? &log->outage : NULL;
}

void joblog_free(struct joblog *log)
{
	forget_votes(&log->peers);
	forget_votes(&log->peer_hosts);
}

static bool is_same_writer(const struct message *a, const struct message *b)
{
	static const enum clue clues[] = { CLUE_HOST, CLUE_PID, CLUE_TID };

	for (size_t i = 0; i < ARRAY_SIZE(clues); i++)
		if (strcmp(a->clues[clues[i]], b->clues[clues[i]]) != 0)
			return false;
	return a->library && strcmp(a->library, b->library) == 0;
}

static void add_clues(struct message *message, const struct message *from)
{
	for (enum clue clue = 0; clue < CLUE_COUNT; clue++)
		if (!message->clues[clue][0])
			memcpy(message->clues[clue], from->clues[clue], CLUE_SIZE);
}

static void add_sequel(struct joblog *log, const struct message *message)
{
	const uint64_t line = log->first.line;

	if (log->last_weight && log->last_weight == log->first.weight)
		vote(&log->peers, message_peer(message).text);
	if (!log->awaits_peer || !is_same_writer(&log->first_message, message))
		return;
	add_clues(&log->first_message, message);
	failure_of(&log->first_message, &log->first);
	log->first.line = line;
	log->awaits_peer = false;
}

/*
 * The logs of several hosts may have been put one after another, so times count before places. A
 * time with a zone cannot be compared to one without.
 */
static bool comes_first(const struct failure *failure, const struct failure *first)
{
	if (failure->weight != first->weight)
		return failure->weight > first->weight;
	return value_is_known(failure->time) && value_is_known(first->time) &&
	       failure->has_zone == first->has_zone && failure->time.ns < first->time.ns;
}

static void add_failure(struct joblog *log, struct message *message)
{
	struct failure failure;

	for (struct message *before = log->before; before < log->before + LOG_THREADS; before++) {
		if (is_same_writer(before, message)) {
			add_clues(message, before);
			before->library = NULL;
		}
	}
	log->awaits_peer &= !is_same_writer(&log->first_message, message);
	log->last_weight = WEIGHT_NONE;
	if (!failure_of(message, &failure)) {
		log->unread++;
		return;
	}
	log->last_weight = failure.weight;
	failure.line = log->lines_ended + 1;
	log->understood++;
	log->failures += failure.weight == WEIGHT_FAILURE;
	log->flushes += failure.weight == WEIGHT_FLUSH;
	if (failure.weight == WEIGHT_OUTAGE)
		log->outage = failure;
	if (failure.weight > log->first.weight)
		joblog_free(log);
	if (comes_first(&failure, &log->first)) {
		log->first = failure;
		log->first_message = *message;
		log->awaits_peer = true;
	}
	if (failure.weight == log->first.weight) {
		vote(&log->peers, failure.peer.text);
		vote(&log->peer_hosts, failure.peer_host);
	}
}

static void read_messages(struct joblog *log, char *end)
{
	struct message message;

	*end = '\0';
	for (char *rest = log->line; (rest = message_read(rest, &message));) {
		log->fragments += message.kind >= MESSAGE_BEFORE;
		if (message.kind == MESSAGE_BEFORE)
			log->before[log->before_count++ % LOG_THREADS] = message;
		else if (message.kind == MESSAGE_AFTER)
			add_sequel(log, &message);
		else
			add_failure(log, &message);
	}
}

/*
 * A message is far shorter than half of the buffer, so one that starts in the first half of a full
 * buffer is whole. It is read up to the last space, and the rest of its line is skipped.
 */
static void make_room(struct joblog *log)
{
	const uint64_t seen = log->understood + log->unread;
	const size_t dropped = LOG_LINE_SIZE / 4;
	char *space = memrchr(log->line, ' ', log->used);

	if (space && message_may_start(log->line, LOG_LINE_SIZE / 2)) {
		read_messages(log, space);
		*space = ' ';
	}
	log->used -= dropped;
	memmove(log->line, log->line + dropped, log->used);
	if (log->understood + log->unread > seen) {
		log->used = 0;
		log->place = IN_EXCESS;
	}
}

/* All that the forms need is ASCII. Without its zeros, UTF-16 reads like it. */
static void add_byte(struct joblog *log, unsigned char byte)
{
	const bool is_blank = byte <= ' ' || byte > '~';

	if (byte == '\n' || byte == '\r') {
		read_messages(log, log->line + log->used);
		log->used = 0;
		log->lines_ended += byte == '\n';
		log->place = IN_TEXT;
	} else if (!byte || log->place == IN_EXCESS) {
		return;
	} else if (byte == ESCAPE) {
		log->place = AFTER_ESCAPE;
	} else if (log->place == AFTER_ESCAPE) {
		log->place = byte == '[' || byte == '(' ? IN_COLOUR_CODE : IN_TEXT;
	} else if (log->place == IN_COLOUR_CODE) {
		log->place = byte < '@' ? IN_COLOUR_CODE : IN_TEXT;
	} else if (!is_blank || (log->used && log->line[log->used - 1] != ' ')) {
		log->line[log->used++] = (char)(is_blank ? ' ' : byte);
		if (log->used == LOG_LINE_SIZE - 1)
			make_room(log);
	}
}

void joblog_add(struct joblog *log, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		add_byte(log, (unsigned char)bytes[i]);
}
