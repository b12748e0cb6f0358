// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/procs.h"

#include <bsd/string.h>
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proc/proc_files.h"
#include "proc/workloads.h"

/* What has been read of one thread. */
struct task {
	uint32_t tid;
	uint32_t pid; /* 0 until read */
	bool has_stat;
	struct proc_stat stat;
	char *cgroups;
	struct thread *thread; /* with its names; NULL until they are asked for */
};

static struct task *task_find(struct procs *procs, uint32_t tid)
{
	size_t low = 0, high = procs->tasks.count;
	struct task *task;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (procs->tasks.at[middle]->tid == tid)
			return procs->tasks.at[middle];
		if (procs->tasks.at[middle]->tid < tid)
			low = middle + 1;
		else
			high = middle;
	}
	task = xcalloc(1, sizeof(*task));
	task->tid = tid;
	vec_push(&procs->tasks, task);
	for (size_t i = procs->tasks.count - 1; i > low; i--)
		procs->tasks.at[i] = procs->tasks.at[i - 1];
	procs->tasks.at[low] = task;
	return task;
}

static const struct proc_stat *task_stat(struct procs *procs, uint32_t tid)
{
	struct task *task = task_find(procs, tid);

	if (!task->has_stat)
		task->stat = proc_stat_read(tid);
	task->has_stat = true;
	return &task->stat;
}

const char *thread_name(struct procs *procs, uint32_t tid)
{
	return task_stat(procs, tid)->name;
}

static char *thread_cgroups(struct procs *procs, uint32_t tid)
{
	struct task *task = task_find(procs, tid);

	if (!task->cgroups)
		task->cgroups = proc_cgroups(tid);
	return task->cgroups;
}

/* Where /proc hides the thread, its own id is the best there is. */
static uint32_t thread_pid(struct procs *procs, uint32_t tid)
{
	struct task *task = task_find(procs, tid);

	if (!task->pid && !proc_status_number(tid, "Tgid", &task->pid))
		task->pid = tid;
	return task->pid;
}

struct owner owner_of(struct procs *procs, const struct creator *creator)
{
	struct owner owner = { .kind = OWNER_UNKNOWN };

	if (creator->module[0]) {
		owner.kind = OWNER_KERNEL;
		strlcpy(owner.name, creator->module, sizeof(owner.name));
	} else if (creator->tid) {
		const uint32_t pid = thread_pid(procs, creator->tid);
		const struct proc_stat *process = task_stat(procs, pid);

		owner = (struct owner){ OWNER_PROCESS, pid, process->start };
		memcpy(owner.name, process->name, sizeof(owner.name));
	}
	return owner;
}

/* Under cgroup version 1, a thread that is exiting seems to have moved to the root. */
static const char *current_cgroups(struct procs *procs, uint32_t tid)
{
	const char *cgroups = thread_cgroups(procs, tid);

	return task_stat(procs, tid)->exiting && strncmp(cgroups, "0::", 3) != 0 ? "" : cgroups;
}

struct thread thread_of(struct procs *procs, const struct creator *creator)
{
	struct thread thread = { .tid = creator->tid };
	struct task *task;

	if (creator->module[0] || !creator->tid)
		return (struct thread){ .owner = owner_of(procs, creator) };
	task = task_find(procs, thread.tid);
	if (!task->thread) {
		const char *cgroups = current_cgroups(procs, thread.tid);

		thread.owner = owner_of(procs, creator);
		strlcpy(thread.name, thread_name(procs, thread.tid), sizeof(thread.name));
		workload_look_up(&thread, cgroups);
		task->thread = xmemdup(&thread, sizeof(thread));
	}
	return *task->thread;
}

struct workload pod_of_process(struct procs *procs, uint32_t pid)
{
	const char *cgroups = thread_cgroups(procs, pid);
	struct workload_names names = { 0 };

	pod_names_read(workload_of(cgroups, NULL).pod_uid, &names);
	return workload_of(cgroups, &names);
}

bool thread_refresh(struct procs *procs, struct thread *thread)
{
	const uint32_t pid = thread->owner.pid;
	uint32_t tid = thread->tid;
	const char *cgroups;

	if (thread->owner.kind != OWNER_PROCESS)
		return true;
	/* The cgroups are read first, so that the process's start vouches for them. */
	cgroups = thread_cgroups(procs, tid);
	if (thread->cgroups && strcmp(cgroups, thread->cgroups) != 0 && tid != pid &&
	    (!cgroups[0] || thread_pid(procs, tid) != pid))
		cgroups = thread_cgroups(procs, tid = pid);
	if (!task_stat(procs, pid)->start)
		return !kill((pid_t)pid, 0) || errno != ESRCH;
	if (task_stat(procs, pid)->start != thread->owner.start)
		return false;
	if (thread->cgroups && strcmp(cgroups, thread->cgroups) != 0 && cgroups[0] &&
	    !task_stat(procs, tid)->exiting) {
		free(thread->cgroups);
		workload_look_up(thread, cgroups);
	}
	return true;
}

bool procs_are_hidden(void)
{
	char text[2];

	proc_read(1, "stat", text, sizeof(text));
	return !text[0];
}

bool thread_is_hidden(struct procs *procs, uint32_t tid)
{
	const struct proc_stat *task = tid ? task_stat(procs, tid) : NULL;

	return task && !task->start && !task->name[0] && (!kill((pid_t)tid, 0) || errno != ESRCH);
}

void procs_forget(struct procs *procs)
{
	vec_for_each(task, &procs->tasks) {
		if ((*task)->thread)
			free((*task)->thread->cgroups);
		free((*task)->thread);
		free((*task)->cgroups);
		free(*task);
	}
	vec_free(&procs->tasks);
}

void origin_read(struct origin *origin)
{
	struct stat netns;

	*origin = (struct origin){ 0 };
	gethostname(origin->host, sizeof(origin->host) - 1);
	file_read("/proc/sys/kernel/random/boot_id", origin->boot, sizeof(origin->boot));
	if (!stat("/proc/self/ns/net", &netns))
		origin->netns = netns.st_ino;
}
