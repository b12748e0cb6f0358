/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a command asked of the kernel: "measure" writes it down, and "floor" asks it again. */
#ifndef RECORDING_H
#define RECORDING_H

#include <stdint.h>

#define RECORDED_FDS 8192

enum step_kind {
	STEP_SEND, /* on the socket that fd names; the bytes follow */
	STEP_RECEIVE,
	STEP_OPEN, /* a struct open_step follows, up to its path's end */
	STEP_READ,
	STEP_CLOSE,
	STEP_CLOSE_SOCKET,
	STEP_ETHTOOL, /* a struct ethtool_step follows */
	STEP_SLEEP,
};

struct step {
	uint16_t kind, fd;
	uint32_t length; /* of what follows; a multiple of 4 */
};

struct open_step {
	uint32_t folder; /* the descriptor that the path starts at, or RECORDED_FDS */
	uint32_t flags;
	char path[256];
};

struct ethtool_step {
	char netdev[16];
	uint32_t header[3];
};

#endif
