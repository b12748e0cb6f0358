// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The static build: the program and its companions in one file. "link" renames each one's main().
 * A companion still gets a process image of its own, by running this file again with its selector.
 */
#include <nss.h>
#include <sys/prctl.h>

#include "cmd/companion_find.h"

#define SELECTOR "--companion="

typedef int program_main(int argc, char **argv);

program_main rdma_main;
/* Each is NULL if it was left out. */
__attribute__((weak)) program_main fleet_main, flow_main, follow_main, record_main, serve_main,
	top_main;

static const struct companion {
	const char *selector;
	program_main *main;
} companions[] = {
	{ SELECTOR "rdmastat-fleet", fleet_main },   { SELECTOR "rdmastat-flow", flow_main },
	{ SELECTOR "rdmastat-follow", follow_main }, { SELECTOR "rdmastat-record", record_main },
	{ SELECTOR "rdmastat-serve", serve_main },   { SELECTOR "rdmastat-top", top_main },
};

static const char *name_of(const struct companion *companion)
{
	return companion->selector + strlen(SELECTOR);
}

int companion_find(const char *name, struct companion_place *place, struct stat_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(companions); i++) {
		if (companions[i].main && strcmp(name, name_of(&companions[i])) == 0) {
			*place = (struct companion_place){ "/proc/self/exe",
							   companions[i].selector };
			return 0;
		}
	}
	error_set(err, ENOENT, "this command needs %s, which this static build leaves out", name);
	return error_hint(err, "run it on a host that has the rdmastat package");
}

int main(int argc, char **argv)
{
	/* Any other source of names is a library of the host's, built for another C library. */
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
	__nss_configure_lookup("hosts", "files dns");
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(companions); i++) {
		if (companions[i].main && strcmp(argv[1], companions[i].selector) == 0) {
			prctl(PR_SET_NAME, name_of(&companions[i]));
			argv[1] = argv[0];
			return companions[i].main(argc - 1, argv + 1);
		}
	}
	return rdma_main(argc, argv);
}
