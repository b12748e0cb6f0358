// SPDX-License-Identifier: GPL-2.0-or-later
/* Registers memory regions, and prints the pid of a process that holds them until killed. */
#include "verbs.h"

int main(int argc, char **argv)
{
	static const char *const kinds[] = { "pinned", "odp", NULL };
	static char memory[4096];
	struct ibv_pd *pd;
	int ready;

	if (argc < 4 || argc % 2)
		errx(2, "usage: holdmr DEV { odp|pinned COUNT }...");
	ready = background();
	pd = open_pd(argv[1]);
	for (char **pair = argv + 2; *pair; pair += 2) {
		unsigned int access = choice(pair[0], kinds) ? IBV_ACCESS_ON_DEMAND : 0;

		for (unsigned long n = number(pair[1], 1 << 18); n > 0; n--)
			MUST(ibv_reg_mr(pd, memory, sizeof(memory), access));
	}
	announce(ready);
	pause();
}
