// SPDX-License-Identifier: GPL-2.0-or-later
/* A port's own addresses, from sysfs. */
#include <stdio.h>

#include "kernel/addresses.h"
#include "kernel/sysfs.h"

/* A GID table has up to 256 entries and fills from the start, so this many empty ones end it. */
#define EMPTY_GIDS_MAX 16

void port_addresses_read(int device, uint32_t port, bool has_lid, char *text, size_t size)
{
	peer_list found = { 0 };
	char file[32], line[64];

	if (has_lid && !sysfs_port_text(device, port, "lid", line, sizeof(line)))
		vec_push(&found, peer_of_text(line));
	for (unsigned int index = 0, empty = 0; empty < EMPTY_GIDS_MAX; index++) {
		snprintf(file, sizeof(file), "gids/%u", index);
		if (sysfs_port_text(device, port, file, line, sizeof(line)) == -ENOENT)
			break;
		vec_push(&found, peer_of_text(line));
		empty = vec_last(&found)->text[0] ? 0 : empty + 1;
	}
	/* RoCE lists each address once for each of its versions. */
	vec_unique(&found, peer_compare);
	text[0] = '\0';
	vec_for_each(peer, &found) {
		const size_t used = strlen(text);

		if (peer->text[0] && used + 1 + strlen(peer->text) < size)
			snprintf(text + used, size - used, "%s%s", used ? "," : "", peer->text);
	}
	vec_free(&found);
}
