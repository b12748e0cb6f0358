/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a library's message means. */
#ifndef JOBLOG_FAILURE_H
#define JOBLOG_FAILURE_H

#include "joblog/forms.h"
#include "model/peer.h"
#include "model/value.h"
#include "model/wc_status.h"

/* How likely a message is to be what ended a job. */
enum weight {
	WEIGHT_NONE,
	WEIGHT_NOTICE,
	WEIGHT_RETRY, /* of a call that the library tries again */
	WEIGHT_FLUSH,
	WEIGHT_OUTAGE, /* a link went down, which a job may have survived */
	WEIGHT_FAILURE,
};

/* Each text is empty if the message does not tell it. */
struct failure {
	const struct wc_status *what; /* one of wc_statuses only if `status` is known */
	enum weight weight;
	const char *library;
	char words[CLUE_SIZE]; /* the library's own */
	struct value status, vendor_err;
	struct value time;
	bool has_zone; /* else the time has been read in the local one */
	char host[CLUE_SIZE], device[CLUE_SIZE], peer_host[CLUE_SIZE];
	struct value pid, port, lqpn, rqpn;
	struct peer address, peer;
	const char *note; /* what the addresses suggest, or NULL */
	uint64_t line;	  /* in the log, from 1 */
};

/* False if the message lacks a status, or has a status or an event that does not exist. */
bool failure_of(const struct message *message, struct failure *failure);
/* The rail at the other end: its GID if the message has that, and else its LID. */
struct peer message_peer(const struct message *message);

#endif
