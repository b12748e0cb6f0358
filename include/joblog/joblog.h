/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the failure that ended a job in its log, of any size and with any bytes. */
#ifndef JOBLOG_H
#define JOBLOG_H

#include "base/name_table.h"
#include "joblog/failure.h"

#define LOG_LINE_SIZE 4096
#define LOG_THREADS 16

/* How many messages name each address. */
struct address_votes {
	struct name_table names;
	VEC(uint64_t) lines;
};

/* All zeros at first. It is large, so keep it off small stacks. */
struct joblog {
	/* Of the weightiest messages, the earliest. Its `what` is NULL if there was none. */
	struct failure first;
	/* The last link that went down, since that often explains the failures of other hosts. */
	struct failure outage;
	uint64_t failures, flushes;
	uint64_t unread;    /* failures that cannot be read, so one of them may be the first */
	uint64_t fragments; /* messages that only tell more of another */

	/* private */
	struct address_votes peers, peer_hosts; /* of the messages as weighty as `first` */
	struct message first_message;
	bool awaits_peer; /* UCX's next line may still add to `first` */
	enum weight last_weight;
	uint64_t understood;		    /* messages of any weight */
	struct message before[LOG_THREADS]; /* the latest of MESSAGE_BEFORE */
	size_t before_count;
	uint64_t lines_ended;
	char line[LOG_LINE_SIZE];
	size_t used;
	enum {
		IN_TEXT,
		AFTER_ESCAPE,
		IN_COLOUR_CODE,
		IN_EXCESS
	} place;
};

/* The peer that most of the weightiest messages name: a rail, or else a host. */
struct common_peer {
	const char *rail, *host; /* at most one is set; none if no peer stands out */
	uint64_t lines;
};

/* The bytes may end anywhere, but the log's last line must end with a newline. */
void joblog_add(struct joblog *log, const char *bytes, size_t size);
/* Its texts last as long as the log. */
struct common_peer joblog_common_peer(const struct joblog *log);
/* `outage`, unless there is none or `first` is an outage itself. */
const struct failure *joblog_other_outage(const struct joblog *log);
void joblog_free(struct joblog *log);

#endif
