/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The messages that NCCL, UCX and libfabric print when RDMA fails, and what can be read in them. */
#ifndef JOBLOG_FORMS_H
#define JOBLOG_FORMS_H

#include "base/util.h"

#define CLUE_SIZE 128

enum clue {
	CLUE_NONE,
	CLUE_STATUS,	 /* a verbs status, as a number, a name or a text */
	CLUE_WORDS,	 /* the library's own for an errno, an event or a provider's error */
	CLUE_ERRNO,	 /* libfabric's */
	CLUE_VENDOR_ERR, /* the NIC's or the provider's number, which is no verbs status */
	CLUE_EFA,	 /* any sign that the provider is EFA */
	CLUE_ROCE,	 /* any sign that the link is RoCE */
	CLUE_RETRYING,	 /* NCCL will try again */
	CLUE_ZONED_TIME, /* ISO 8601 */
	CLUE_EPOCH,	 /* seconds since 1970 */
	CLUE_LOCAL_TIME, /* ISO 8601, in a zone that is not named */
	CLUE_CTIME,	 /* "Mar 5 10:18:50 2019" */
	CLUE_HOST,
	CLUE_PID,
	CLUE_TID,
	CLUE_DEVICE,
	CLUE_PORT,
	CLUE_LQPN,
	CLUE_GID,
	CLUE_PEER_GID,
	CLUE_PEER_LID,
	CLUE_RQPN,
	CLUE_PEER_HOST, /* the address of NCCL's socket, or an EC2 instance; it names no rail */
	CLUE_COUNT,
};

enum message_kind {
	MESSAGE_COMPLETION,
	MESSAGE_PROVIDER, /* a completion, in the numbers of some provider of libfabric */
	MESSAGE_CONNECT,
	MESSAGE_MEMORY,
	MESSAGE_EVENT,
	MESSAGE_SOCKETS, /* NCCL chose TCP */
	/* These two are no failures, but tell more of one that the same process prints. */
	MESSAGE_BEFORE,
	MESSAGE_AFTER,
};

struct message {
	const char *library;
	enum message_kind kind;
	char clues[CLUE_COUNT][CLUE_SIZE]; /* each is empty if the message lacks it */
};

/* Whether a message may start in the first `length` bytes. It is far cheaper than reading one. */
bool message_may_start(const char *text, size_t length);
/*
 * Reads the first message in a line of printable ASCII with single spaces. Returns where to look
 * for another, since processes can write into each other's lines, or NULL if there was none.
 */
char *message_read(char *text, struct message *message);

#endif
