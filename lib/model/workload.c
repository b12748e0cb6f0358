// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/workload.h"

#include <bsd/string.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/util.h"

#define DIGITS "0123456789"
#define HEX DIGITS "abcdef"
#define CONTAINER_DIGITS 64
#define UID_LENGTH 36
/* The kubelet names a static pod by a hash of its file. */
#define STATIC_UID_LENGTH 32
/* "s" and 13 digits of base 32. */
#define SLUID_LENGTH 14
#define SLUID_DIGITS DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
/* "~" and 16 hex digits. */
#define HASH_LENGTH 17

/* A cgroup's path, or one folder of it. */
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
	return memmem(folder.text, folder.length, word, strlen(word));
}

static bool is_named(struct folder folder, const char *name)
{
	return folder.length == strlen(name) && begins_with(folder, name);
}

static struct folder after(struct folder folder, size_t skipped)
{
	return (struct folder){ folder.text + skipped, folder.length - skipped };
}

/* The longest start of the name that has only these characters. */
static struct folder head_of(struct folder folder, const char *characters)
{
	const size_t length = strspn(folder.text, characters);

	return (struct folder){ folder.text, length < folder.length ? length : folder.length };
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

/* Fills an empty field with text of any length. The hash is FNV-1a. */
static void keep_shortened(char *field, size_t size, struct folder name)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	size_t kept = size - 1 - HASH_LENGTH;

	if (name.length < size) {
		keep(field, size, name);
		return;
	}
	for (size_t i = 0; i < name.length; i++)
		hash = (hash ^ (unsigned char)name.text[i]) * UINT64_C(0x100000001b3);
	/* The cut does not split a character of UTF-8. */
	while (kept && (name.text[kept] & 0xc0) == 0x80)
		kept--;
	snprintf(field, size, "%.*s~%016" PRIx64, (int)kept, name.text, hash);
}

/* What is above a folder in its path. */
struct ancestors {
	struct folder parent, grandparent;
	bool slurm, kubernetes;
	bool delegated; /* systemd lets a user make any folder here */
};

/* "job_N" anywhere below Slurm's folder, or a SLUID right below "slurmstepd.scope". */
static void find_slurm_job(struct workload *workload, struct folder folder, struct folder parent)
{
	const struct folder number = tail_of(folder, DIGITS);

	if (begins_with(folder, "job_") && number.length == folder.length - strlen("job_")) {
		keep(workload->slurm_job, sizeof(workload->slurm_job), number);
	} else if (contains(parent, "slurmstepd") && folder.length == SLUID_LENGTH &&
		   folder.text[0] == 's' &&
		   tail_of(folder, SLUID_DIGITS).length == SLUID_LENGTH - 1) {
		keep(workload->sluid, sizeof(workload->sluid), folder);
		keep(workload->slurm_job, sizeof(workload->slurm_job), folder);
	}
	strlcpy(workload->job, workload->slurm_job, sizeof(workload->job));
}

/* "pbs_jobs.service/jobid/N.SERVER", or under version 2 "pbs_jobs.service/jobs/N.1". */
static struct folder pbs_job(struct folder folder, const struct ancestors *above)
{
	if (!begins_with(above->grandparent, "pbs") || !head_of(folder, DIGITS).length)
		return (struct folder){ "", 0 };
	if (is_named(above->parent, "jobs"))
		return without_suffix(folder, ".1");
	return is_named(above->parent, "jobid") ? folder : (struct folder){ "", 0 };
}

/* "lsf/CLUSTER/job.N.x.y", with "N[INDEX]" for a part of an array. */
static struct folder lsf_job(struct folder folder, const struct ancestors *above)
{
	if (!is_named(above->grandparent, "lsf") || !begins_with(folder, "job."))
		return (struct folder){ "", 0 };
	return head_of(after(folder, strlen("job.")), DIGITS "[]");
}

static void find_job(struct workload *workload, struct folder folder, const struct ancestors *above)
{
	if (above->slurm)
		find_slurm_job(workload, folder, above->parent);
	if (!workload->job[0])
		keep_shortened(workload->job, sizeof(workload->job), pbs_job(folder, above));
	if (!workload->job[0])
		keep_shortened(workload->job, sizeof(workload->job), lsf_job(folder, above));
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

/* Adds what the path tells and the workload lacks. Returns whether it told any such thing. */
static bool read_path(struct workload *workload, struct folder path)
{
	const int known = !!workload->job[0] + !!workload->pod_uid[0] + !!workload->container[0];
	struct ancestors above = { { "", 0 }, { "", 0 } };

	for (size_t at = 0; at < path.length;) {
		struct folder folder = { path.text + at, strcspn(path.text + at, "/:\n") };

		if (folder.length > path.length - at)
			folder.length = path.length - at;
		if (!workload->job[0] && !above.delegated)
			find_job(workload, folder, &above);
		above.kubernetes = above.kubernetes || contains(folder, "kubepods");
		if (above.kubernetes)
			find_pod(workload, folder);
		if (folder.length >= CONTAINER_DIGITS)
			find_container(workload, folder);
		above.slurm = above.slurm || contains(folder, "slurm");
		above.delegated = above.delegated || begins_with(folder, "user@");
		above.grandparent = above.parent;
		above.parent = folder;
		at += folder.length + 1;
	}
	return !!workload->job[0] + !!workload->pod_uid[0] + !!workload->container[0] > known;
}

/*
 * Each line is ID:CONTROLLERS:PATH. Version 1 has several, and the one that stands for them all is
 * the one that told of a job, pod or container; or else systemd's; or else the longest.
 */
static void read_cgroups(struct workload *workload, const char *cgroups)
{
	struct folder best = { "", 0 };
	int best_rank = 0;

	while (*cgroups) {
		const struct folder line = { cgroups, strcspn(cgroups, "\n") };
		const char *slash = memchr(line.text, '/', line.length);

		if (slash) {
			/* The kernel adds this for a zombie whose cgroup has been removed. */
			const struct folder path = without_suffix(
				after(line, (size_t)(slash - line.text)), " (deleted)");
			const bool of_systemd =
				begins_with(line, "0::") || contains(line, ":name=systemd:");
			const int rank =
				read_path(workload, path) ? 2 : of_systemd && path.length > 1;

			if (rank > best_rank || (rank == best_rank && path.length > best.length)) {
				best = path;
				best_rank = rank;
			}
		}
		cgroups += line.length + (line.text[line.length] != '\0');
	}
	keep_shortened(workload->cgroup, sizeof(workload->cgroup), best);
}

/* Replaces the field, unless the text is empty. */
static void prefer(char *field, size_t size, const char *text)
{
	if (text[0]) {
		memset(field, 0, size);
		strlcpy(field, text, size);
	}
}

#define PREFER(field, text) prefer(field, sizeof(field), text)

struct workload workload_of(const char *cgroups, const struct workload_names *names)
{
	struct workload workload = { 0 };

	if (cgroups)
		read_cgroups(&workload, cgroups);
	PREFER(workload.pod, workload.pod_uid);
	if (!names)
		return workload;
	PREFER(workload.job, names->job);
	if (workload.sluid[0])
		PREFER(workload.slurm_job, names->job);
	PREFER(workload.pod, names->pod);
	PREFER(workload.pod_namespace, names->pod_namespace);
	PREFER(workload.uid, names->uid);
	PREFER(workload.user, names->user[0] ? names->user : names->uid);
	PREFER(workload.cgroup, names->cgroup);
	return workload;
}

struct workload workload_common(const struct workload *a, const struct workload *b)
{
	struct workload common = { 0 };

#define SHARE(field) PREFER(common.field, strcmp(a->field, b->field) == 0 ? a->field : "")
	SHARE(job);
	SHARE(slurm_job);
	SHARE(sluid);
	SHARE(pod_namespace);
	/* Two namespaces may each have a pod of one name. */
	if (strcmp(a->pod_namespace, b->pod_namespace) == 0)
		SHARE(pod);
	SHARE(pod_uid);
	SHARE(container);
	SHARE(user);
	SHARE(uid);
	SHARE(cgroup);
#undef SHARE
	return common;
}

static bool says(const char *field, const char *text)
{
	return field[0] && strcmp(field, text) == 0;
}

bool workload_is_job(const struct workload *workload, const char *job)
{
	const size_t length = strlen(job);
	char shortened[sizeof(workload->job)] = "";

	keep_shortened(shortened, sizeof(shortened), (struct folder){ job, length });
	if (says(workload->job, shortened) || says(workload->sluid, job))
		return true;
	return length &&
	       (length == strcspn(workload->job, ".") || length == strcspn(workload->job, ".[")) &&
	       strncmp(workload->job, job, length) == 0;
}

bool workload_is_pod(const struct workload *workload, const char *pod)
{
	const char *slash = strchr(pod, '/');

	if (!slash)
		return says(workload->pod, pod) || says(workload->pod_uid, pod);
	return is_named((struct folder){ pod, (size_t)(slash - pod) }, workload->pod_namespace) &&
	       says(workload->pod, slash + 1);
}

bool workload_is_user(const struct workload *workload, const char *user)
{
	return says(workload->user, user) || says(workload->uid, user);
}
