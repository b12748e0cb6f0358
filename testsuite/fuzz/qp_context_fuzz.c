// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives the input to the decoder of mlx5's QP dumps. */
#include "fuzz.h"
#include "kernel/addresses.h"
#include "kernel/qp_context.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct qp qp = {
		.type = QP_TYPE_RC, .state = QP_STATE_RTS, .rqpn = 0x12049a, .has_rqpn = true
	};
	const struct peer peer = qp_context_settings(data, size, &qp).peer;
	const struct peer again = peer_of_text(peer.text);

	require(!peer.text[0] || memmem(data, size, "\x12\x04\x9a", 3));
	require(peer_compare(&peer, &again) == 0);
	return 0;
}
