// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/procs.h"

#include <bsd/string.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

struct thread {
	uint32_t tid;
	uint32_t pid; /* 0 until read */
	char *name, *cgroups;
};

static void read_proc(uint32_t tid, const char *file, char *text, size_t size)
{
	ssize_t length = 0;
	char path[48];
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/%s", tid, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = read(fd, text, size - 1);
		close(fd);
	}
	text[length > 0 ? length : 0] = '\0';
}

static struct thread *thread_find(struct procs *procs, uint32_t tid)
{
	size_t low = 0, high = procs->threads.count;
	struct thread *thread;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (procs->threads.at[middle]->tid == tid)
			return procs->threads.at[middle];
		if (procs->threads.at[middle]->tid < tid)
			low = middle + 1;
		else
			high = middle;
	}
	thread = xcalloc(1, sizeof(*thread));
	thread->tid = tid;
	vec_push(&procs->threads, thread);
	for (size_t i = procs->threads.count - 1; i > low; i--)
		procs->threads.at[i] = procs->threads.at[i - 1];
	procs->threads.at[low] = thread;
	return thread;
}

const char *thread_name(struct procs *procs, uint32_t tid)
{
	struct thread *thread = thread_find(procs, tid);
	char text[OWNER_NAME_SIZE];

	if (!thread->name) {
		read_proc(tid, "comm", text, sizeof(text));
		/* Only the last newline is the kernel's. */
		thread->name = xstrndup(text, text[0] ? strlen(text) - 1 : 0);
	}
	return thread->name;
}

const char *thread_cgroups(struct procs *procs, uint32_t tid)
{
	struct thread *thread = thread_find(procs, tid);
	char text[8192];

	if (!thread->cgroups) {
		read_proc(tid, "cgroup", text, sizeof(text));
		thread->cgroups = xstrndup(text, sizeof(text));
	}
	return thread->cgroups;
}

/* Where /proc hides the thread, its own id is the best there is. */
static uint32_t thread_pid(struct procs *procs, uint32_t tid)
{
	struct thread *thread = thread_find(procs, tid);
	const char *field;
	char status[512];

	if (thread->pid)
		return thread->pid;
	read_proc(tid, "status", status, sizeof(status));
	/* The kernel escapes newlines in the name, which comes first, so it cannot forge this. */
	field = strstr(status, "\nTgid:");
	thread->pid = field ? (uint32_t)strtoul(field + strlen("\nTgid:"), NULL, 10) : tid;
	return thread->pid;
}

struct owner owner_of(struct procs *procs, const struct creator *creator)
{
	struct owner owner = { .kind = OWNER_UNKNOWN };

	if (creator->module[0]) {
		owner.kind = OWNER_KERNEL;
		strlcpy(owner.name, creator->module, sizeof(owner.name));
	} else if (creator->tid) {
		owner.kind = OWNER_PROCESS;
		owner.pid = thread_pid(procs, creator->tid);
		strlcpy(owner.name, thread_name(procs, owner.pid), sizeof(owner.name));
	}
	return owner;
}

void procs_forget(struct procs *procs)
{
	vec_for_each(thread, &procs->threads) {
		free((*thread)->name);
		free((*thread)->cgroups);
		free(*thread);
	}
	vec_free(&procs->threads);
}

bool owner_is_dead(const struct owner *owner)
{
	return owner->pid && kill((pid_t)owner->pid, 0) && errno == ESRCH;
}

int owner_compare(const void *a, const void *b)
{
	const struct owner *left = a, *right = b;

	if (left->kind != right->kind)
		return COMPARE(left->kind, right->kind);
	return left->kind == OWNER_KERNEL ? strcmp(left->name, right->name)
					  : COMPARE(left->pid, right->pid);
}

const char *owner_kind_name(enum owner_kind kind)
{
	static const char *const names[] = { "process", "kernel", "shared", "unknown" };

	return names[kind];
}

struct owner owner_of_all(const owner_list *owners)
{
	if (owners->count == 1)
		return owners->at[0];
	return (struct owner){ .kind = owners->count ? OWNER_SHARED : OWNER_UNKNOWN };
}

/* If `text` begins with the whole path components `prefix`, what follows them; else NULL. */
static const char *after_components(const char *text, const char *prefix, size_t length)
{
	if (strncmp(text, prefix, length) != 0)
		return NULL;
	return !text[length] || text[length] == '/' || text[length] == '\n' ? text + length : NULL;
}

static bool path_within(const char *inner, const char *outer)
{
	size_t length;

	outer += strspn(outer, "/");
	length = strlen(outer);
	while (length && outer[length - 1] == '/')
		length--;
	return !length || after_components(inner + strspn(inner, "/"), outer, length);
}

/* Each line is ID:CONTROLLERS:PATH. Version 1 mounts each hierarchy in a folder of that name. */
bool cgroups_within(const char *cgroups, const char *path)
{
	const char *mounted = after_components(path, CGROUP_ROOT, strlen(CGROUP_ROOT));

	while (*cgroups) {
		const size_t length = strcspn(cgroups, "\n");
		const char *first = memchr(cgroups, ':', length), *second = NULL;

		if (first)
			second = memchr(first + 1, ':', length - (size_t)(first + 1 - cgroups));
		if (second && path_within(second + 1, mounted ? mounted : path))
			return true;
		if (second && mounted && *mounted) {
			const char *folder = first + (strncmp(first, ":name=", 6) == 0 ? 6 : 1);
			const char *below = folder == second
						    ? after_components(mounted + 1, "unified", 7)
						    : after_components(mounted + 1, folder,
								       (size_t)(second - folder));

			if (below && path_within(second + 1, below))
				return true;
		}
		cgroups += length + (cgroups[length] != '\0');
	}
	return false;
}
