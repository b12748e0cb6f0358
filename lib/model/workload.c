// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/workload.h"

#include <bsd/string.h>

#include "base/util.h"

#define DIGITS "0123456789"
#define HEX DIGITS "abcdef"
#define CONTAINER_DIGITS 64
#define UID_LENGTH 36
/* The kubelet names a static pod by a hash of its file. */
#define STATIC_UID_LENGTH 32

/* One folder of a cgroup's path. */
struct folder {
	const char *text;
	size_t length;
};

static bool begins_with(struct folder folder, const char *prefix)
{
	return folder.length >= strlen(prefix) && memcmp(folder.text, prefix, strlen(prefix)) == 0;
}

static bool contains(struct folder folder, const char *word)
{
	const char *found = strstr(folder.text, word);

	return found && found < folder.text + folder.length;
}

static struct folder without_suffix(struct folder folder, const char *suffix)
{
	const size_t length = strlen(suffix);

	if (folder.length > length &&
	    memcmp(folder.text + folder.length - length, suffix, length) == 0)
		folder.length -= length;
	return folder;
}

/* The longest end of the name that has only these characters. */
static struct folder tail_of(struct folder folder, const char *characters)
{
	size_t first = folder.length;

	while (first && strchr(characters, folder.text[first - 1]))
		first--;
	return (struct folder){ folder.text + first, folder.length - first };
}

/* The outermost wins: a job may make cgroups of any name below its own. */
static void keep(char *field, size_t size, struct folder id)
{
	if (!field[0] && id.length < size)
		memcpy(field, id.text, id.length);
}

static void find_job(struct workload *workload, struct folder folder)
{
	const struct folder id = tail_of(folder, DIGITS);

	if (begins_with(folder, "job_") && id.length == folder.length - strlen("job_"))
		keep(workload->slurm_job, sizeof(workload->slurm_job), id);
}

/* "podUID", or under systemd "kubepods-burstable-podUID.slice" with underscores in the UID. */
static void find_pod(struct workload *workload, struct folder folder)
{
	const struct folder name = without_suffix(folder, ".slice");
	struct folder id = tail_of(name, HEX "-_");

	/* The last letter of "pod" is a hex digit too. */
	if (name.length - id.length < 2 || memcmp(id.text - 2, "pod", 3) != 0)
		return;
	id = (struct folder){ id.text + 1, id.length - 1 };
	if (id.length == UID_LENGTH || id.length == STATIC_UID_LENGTH)
		keep(workload->pod_uid, sizeof(workload->pod_uid), id);
	for (char *c = workload->pod_uid; (c = strchr(c, '_'));)
		*c = '-';
}

/* "ID", or "RUNTIME-ID.scope". A container's monitor, conmon, is not inside it. */
static void find_container(struct workload *workload, struct folder folder)
{
	const struct folder id = tail_of(without_suffix(folder, ".scope"), HEX);

	if (id.length == CONTAINER_DIGITS && !contains(folder, "conmon"))
		keep(workload->container, sizeof(workload->container), id);
}

struct workload workload_of(const char *cgroups, const struct workload_names *names)
{
	struct workload workload = { 0 };
	bool in_slurm = false, in_kubernetes = false;

	while (cgroups && *cgroups) {
		const struct folder folder = { cgroups, strcspn(cgroups, "/:\n") };
		const char end = cgroups[folder.length];

		if (in_slurm)
			find_job(&workload, folder);
		in_slurm = in_slurm || contains(folder, "slurm");
		in_kubernetes = in_kubernetes || contains(folder, "kubepods");
		if (in_kubernetes)
			find_pod(&workload, folder);
		if (folder.length >= CONTAINER_DIGITS)
			find_container(&workload, folder);
		if (end == '\n')
			in_slurm = in_kubernetes = false;
		cgroups += folder.length + (end != '\0');
	}
	strlcpy(workload.job, names && names->job[0] ? names->job : workload.slurm_job,
		sizeof(workload.job));
	strlcpy(workload.pod, names && names->pod[0] ? names->pod : workload.pod_uid,
		sizeof(workload.pod));
	if (names) {
		strlcpy(workload.pod_namespace, names->pod_namespace,
			sizeof(workload.pod_namespace));
		strlcpy(workload.user, names->user, sizeof(workload.user));
	}
	return workload;
}
