// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/hidepid.h"

#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/*
 * systemd gives a confined service a /proc of its own, without the host's options, so the mounts of
 * process 1 are read. A caller who cannot see that process is under hidepid too.
 */
bool proc_hides_pids(gid_t *group)
{
	FILE *mounts = setmntent("/proc/1/mounts", "re");
	const bool sees_init = mounts;
	bool hides = false;
	struct mntent mount;
	char line[4096];

	*group = 0;
	if (!mounts)
		mounts = setmntent("/proc/self/mounts", "re");
	while (mounts && getmntent_r(mounts, &mount, line, sizeof(line))) {
		const char *gid = hasmntopt(&mount, "gid");

		if (strcmp(mount.mnt_dir, "/proc") != 0)
			continue;
		hides = hasmntopt(&mount, "hidepid");
		*group = gid ? (gid_t)strtoul(gid + strlen("gid="), NULL, 10) : 0;
	}
	if (mounts)
		endmntent(mounts);
	return hides || !sees_init;
}
