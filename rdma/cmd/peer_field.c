// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/peer_field.h"

/* Not format->unknown(), since a CSV line's status speaks of its counter. */
void print_peer(const struct cli *cli, struct printer *printer, peer_names *names,
		const struct peer *peer)
{
	const bool is_known = peer && peer->text[0];

	printer->format->string(printer, "peer", is_known ? peer->text : peer ? "unknown" : NULL);
	if (cli_option(cli, OPT_RESOLVE))
		printer->format->string(printer, "peer_name",
					is_known ? peer_name(names, peer) : NULL);
}
