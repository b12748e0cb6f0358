// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The dump is a chain of big-endian segments, each of which begins with its length in 4-byte words
 * and its type. The offsets are those of Linux's mlx5_ifc.h.
 */
#include "kernel/qp_context.h"

#include "kernel/addresses.h"

#define SEGMENT_HEADER 4
#define SEGMENT_FIRST_CONTROL 0xfff9
#define SEGMENT_PAYLOAD 16
/* The payload is either the context itself, or the reply to QUERY_QP, which has it here. */
#define QUERY_REPLY_CONTEXT 24

/* In the context. From the GRH flag on, they are in its primary address path. */
enum {
	AT_STATE = 0,
	AT_TRANSPORT = 1,
	AT_REMOTE_QPN = 21,
	AT_GRH_FLAG = 29,
	AT_REMOTE_LID = 30,
	AT_REMOTE_GID = 40,
	AT_REMOTE_MAC = 62,
	CONTEXT_NEEDED = 68,
	AT_RNR_TIMER = 148,
};

/* The states from RTR on: RTR, RTS, SQER, draining, ERR, SQD and suspended. */
#define CONNECTED_STATES 0x2fcU
#define TRANSPORT_RC 0
#define TRANSPORT_UC 1

static uint64_t big_endian(const uint8_t *bytes, size_t size)
{
	uint64_t number = 0;

	while (size--)
		number = number << 8 | *bytes++;
	return number;
}

static bool is_context_of(const uint8_t *context, const struct qp *qp)
{
	return (CONNECTED_STATES >> (context[AT_STATE] >> 4) & 1) &&
	       context[AT_TRANSPORT] == (qp->type == QP_TYPE_UC ? TRANSPORT_UC : TRANSPORT_RC) &&
	       big_endian(&context[AT_REMOTE_QPN], 3) == qp->rqpn;
}

/* RoCE always goes by GID, but the driver sets the flag only on InfiniBand, which has no MAC. */
static struct peer peer_in(const uint8_t *context)
{
	if ((context[AT_GRH_FLAG] & 0x80) || big_endian(&context[AT_REMOTE_MAC], 6))
		return peer_of_gid(&context[AT_REMOTE_GID]);
	return peer_of_lid(big_endian(&context[AT_REMOTE_LID], 2));
}

/* InfiniBand's codes: 1 is 10 us, 2 is 20, each second one after it doubles, and 0 is last. */
static uint32_t rnr_timer_us(unsigned int code)
{
	const unsigned int step = code ? code : 32;

	return step == 1 ? 10 : (step % 2 ? 15U : 10U) << step / 2;
}

struct qp_settings qp_context_settings(const uint8_t *bytes, size_t size, const struct qp *qp)
{
	const struct qp_settings unknown = { { "" } };
	struct qp_settings settings = unknown;
	const uint8_t *context = NULL;

	/* A remote QP number of 0 would agree with any run of zeros. */
	if (!qp->has_rqpn || !qp->rqpn)
		return unknown;
	for (size_t at = 0, length; size - at >= SEGMENT_HEADER; at += length) {
		length = 4 * (size_t)big_endian(&bytes[at], 2);
		if (!length || length > size - at)
			return unknown;
		if (big_endian(&bytes[at + 2], 2) >= SEGMENT_FIRST_CONTROL)
			continue;
		for (size_t start = SEGMENT_PAYLOAD; start <= SEGMENT_PAYLOAD + QUERY_REPLY_CONTEXT;
		     start += QUERY_REPLY_CONTEXT) {
			if (start + CONTEXT_NEEDED > length ||
			    !is_context_of(&bytes[at + start], qp))
				continue;
			if (context)
				return unknown;
			context = &bytes[at + start];
			settings.peer = peer_in(context);
			if (start + AT_RNR_TIMER < length)
				settings.rnr_timer_us = rnr_timer_us(context[AT_RNR_TIMER] & 0x1fU);
		}
	}
	return settings;
}
