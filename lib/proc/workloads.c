// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/workloads.h"

#include <bsd/string.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "proc/broker.h"
#include "proc/proc_files.h"
#include "proc/users.h"

#define STEPD_TITLE "slurmstepd: ["
#define JOB_VARIABLE "SLURM_JOB_ID="
#define JOB_DIGITS_MAX 10
#define ENVIRONMENT_MAX ((size_t)256 * 1024)
/* So many threads that have ended may be remembered, beyond one for each that has not. */
#define ENDED_MIN 64

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(struct thread *) known; /* sorted by id; each owns its cgroups */
static size_t prune_at = ENDED_MIN;

/* The kubelet lets only root list it. */
static DIR *open_pod_logs(void)
{
	DIR *folder = opendir(POD_LOGS);
	const int fd = !folder && errno == EACCES ? broker_open(BROKER_POD_LOGS, NULL) : -1;

	if (fd >= 0 && !(folder = fdopendir(fd)))
		close(fd);
	return folder;
}

void pod_names_read(const char *pod_uid, struct workload_names *names)
{
	DIR *folder = pod_uid[0] ? open_pod_logs() : NULL;

	if (!folder)
		return;
	/* Neither a namespace nor a pod can have "_" in its name. */
	for (struct dirent *entry; (entry = readdir(folder));) {
		char text[NAME_MAX + 1], *rest = text;
		const char *space, *name;

		strlcpy(text, entry->d_name, sizeof(text));
		space = strsep(&rest, "_");
		name = strsep(&rest, "_");
		if (rest && strcmp(rest, pod_uid) == 0 && name[0] &&
		    strlen(space) < sizeof(names->pod_namespace)) {
			strlcpy(names->pod, name, sizeof(names->pod));
			strlcpy(names->pod_namespace, space, sizeof(names->pod_namespace));
			break;
		}
	}
	closedir(folder);
}

/* Takes "PREFIX NUMBER END" for the job's number. */
static void read_job(const char *text, const char *prefix, char end, struct workload_names *names)
{
	size_t digits;

	if (strncmp(text, prefix, strlen(prefix)) != 0)
		return;
	text += strlen(prefix);
	digits = strspn(text, "0123456789");
	if (digits && digits <= JOB_DIGITS_MAX && text[digits] == end)
		strlcpy(names->job, text, digits + 1);
}

/*
 * The slurmstepd of a step runs as root in SLUID/STEP/slurm, and calls itself
 * "slurmstepd: [JOB.STEP]". Anyone may read both, and no job can change them.
 */
static void job_from_stepd(const struct workload *workload, struct workload_names *names)
{
	const char *sluid = strstr(workload->cgroup, workload->sluid);
	char path[PATH_MAX], pids[256], title[64], *next = pids;
	const char *step = sluid ? strchr(sluid, '/') : NULL;
	uint32_t pid, uid;

	if (!step)
		return;
	snprintf(path, sizeof(path), "/sys/fs/cgroup%.*s/slurm/cgroup.procs",
		 (int)(strchrnul(step + 1, '/') - workload->cgroup), workload->cgroup);
	file_read(path, pids, sizeof(pids));
	while (!names->job[0] && (pid = (uint32_t)strtoul(next, &next, 10)) && *next == '\n') {
		proc_read(pid, "cmdline", title, sizeof(title));
		if (proc_status_number(pid, "Uid", &uid) && !uid)
			read_job(title, STEPD_TITLE, '.', names);
	}
}

static void job_from_environment(uint32_t pid, struct workload_names *names)
{
	char *text = xreallocarray(NULL, ENVIRONMENT_MAX, 1);
	const size_t length = proc_read(pid, "environ", text, ENVIRONMENT_MAX);

	/* A variable that the read has cut short does not count. */
	for (size_t at = 0; !names->job[0] && at < length && at + strlen(text + at) < length;
	     at += strlen(text + at) + 1)
		read_job(text + at, JOB_VARIABLE, '\0', names);
	free(text);
}

/* A process is one account, even if it puts its threads in cgroups of their own. */
static void process_cgroup_read(const struct thread *thread, const struct workload *own,
				struct workload_names *names)
{
	char *cgroups = proc_cgroups(thread->owner.pid);
	const struct workload process = workload_of(cgroups, NULL);

	if (strcmp(process.cgroup, own->cgroup) != 0 && strcmp(process.job, own->job) == 0 &&
	    strcmp(process.container, own->container) == 0)
		strlcpy(names->cgroup, process.cgroup, sizeof(names->cgroup));
	free(cgroups);
}

static struct workload_names names_read(const struct thread *thread, const char *cgroups)
{
	const struct workload workload = workload_of(cgroups, NULL);
	struct workload_names names = { 0 };
	uint32_t uid = 0;
	const bool has_uid = proc_status_number(thread->owner.pid, "Uid", &uid);

	if (has_uid)
		user_names_read(uid, &names);
	pod_names_read(workload.pod_uid, &names);
	if (workload.sluid[0])
		job_from_stepd(&workload, &names);
	/* A process chooses its environment, so another user's could claim any job's number. */
	if (workload.sluid[0] && !names.job[0] && has_uid && (!uid || uid == geteuid()))
		job_from_environment(thread->owner.pid, &names);
	if (thread->tid != thread->owner.pid && cgroups[0])
		process_cgroup_read(thread, &workload, &names);
	return names;
}

static int thread_locate(const void *tid, const void *thread)
{
	return COMPARE(*(const uint32_t *)tid, (*(struct thread *const *)thread)->tid);
}

static void forget_ended(void)
{
	vec_drop(each, &known, kill((pid_t)(*each)->tid, 0) && errno == ESRCH,
		 (free((*each)->cgroups), free(*each)));
	prune_at = 2 * known.count + ENDED_MIN;
}

/* The entry for a thread's id. A new one has no owner yet. */
static struct thread *entry_for(uint32_t tid)
{
	struct thread **found = vec_find(&known, &tid, thread_locate), *entry;
	size_t place;

	if (found)
		return *found;
	if (known.count >= prune_at)
		forget_ended();
	entry = xcalloc(1, sizeof(*entry));
	entry->tid = tid;
	vec_push(&known, entry);
	for (place = known.count - 1; place && known.at[place - 1]->tid > tid; place--)
		known.at[place] = known.at[place - 1];
	known.at[place] = entry;
	return entry;
}

void workload_look_up(struct thread *thread, const char *cgroups)
{
	struct thread *entry;

	pthread_mutex_lock(&lock);
	entry = entry_for(thread->tid);
	if (!entry->cgroups || owner_compare(&entry->owner, &thread->owner) != 0 ||
	    (cgroups[0] && strcmp(cgroups, entry->cgroups) != 0)) {
		free(entry->cgroups);
		entry->owner = thread->owner;
		entry->cgroups = xstrdup(cgroups);
		entry->names = names_read(thread, cgroups);
	}
	thread->cgroups = xstrdup(entry->cgroups);
	thread->names = entry->names;
	pthread_mutex_unlock(&lock);
}
