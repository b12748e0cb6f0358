// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/filter.h"

#include <bsd/string.h>
#include <stdio.h>

#define CGROUP_ROOT "/sys/fs/cgroup"
/* The kernel keeps this much of a process's name. */
#define COMM_LENGTH 15

static bool asks_for_workload(const struct qp_filter *filter)
{
	return filter->job || filter->pod || filter->user;
}

bool qp_filter_asks_for_process(const struct qp_filter *filter)
{
	return filter->pid.count || filter->comm || filter->cgroup || asks_for_workload(filter);
}

unsigned int qp_filter_facts(const struct qp_filter *filter)
{
	const bool by_creator =
		qp_filter_asks_for_process(filter) || filter->user_only || filter->kernel_only;

	return (filter->types.count ? FACT_TYPE : 0U) | (by_creator ? FACT_CREATOR : 0U) |
	       (filter->peer ? FACT_PEER : 0U);
}

bool qp_filter_allows_peer(const struct qp_filter *filter, const struct peer *peer)
{
	return !filter->peer || (peer && vec_find(&filter->peers, peer, peer_compare));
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

/* "qp show" prints a module's name in brackets, and modprobe takes "-" for "_". */
static bool names_module(const char *comm, const char *module)
{
	size_t length = strlen(comm);

	if (length > 2 && comm[0] == '[' && comm[length - 1] == ']') {
		comm++;
		length -= 2;
	}
	if (length != strlen(module))
		return false;
	for (size_t i = 0; i < length; i++)
		if (comm[i] != module[i] && (comm[i] != '-' || module[i] != '_'))
			return false;
	return true;
}

static bool module_passes(const struct qp_filter *filter, const char *module)
{
	return filter->comm && names_module(filter->comm, module) && !filter->pid.count &&
	       !filter->cgroup && !asks_for_workload(filter);
}

static bool workload_passes(const struct qp_filter *filter, const struct thread *thread)
{
	const struct workload workload = thread_workload(thread);

	return (!filter->job || workload_is_job(&workload, filter->job)) &&
	       (!filter->pod || workload_is_pod(&workload, filter->pod)) &&
	       (!filter->user ||
		workload_is_user(&workload, filter->uid[0] ? filter->uid : filter->user));
}

/* A thread's own id and name match too, since they are what plain "qp show" prints. */
static bool thread_passes(const struct qp_filter *filter, const struct thread *thread)
{
	if (thread->owner.kind != OWNER_PROCESS)
		return thread->owner.kind == OWNER_KERNEL &&
		       module_passes(filter, thread->owner.name);
	if (!ranges_allow(&filter->pid, thread->owner.pid) &&
	    !ranges_have(&filter->pid, thread->tid))
		return false;
	if (filter->comm && strncmp(filter->comm, thread->owner.name, COMM_LENGTH) != 0 &&
	    strncmp(filter->comm, thread->name, COMM_LENGTH) != 0)
		return false;
	if (filter->cgroup && !(thread->cgroups && cgroups_within(thread->cgroups, filter->cgroup)))
		return false;
	return !asks_for_workload(filter) || workload_passes(filter, thread);
}

bool qp_filter_passes(const struct qp_filter *filter, uint32_t lqpn, uint8_t type,
		      const struct thread *thread)
{
	if (!ranges_allow(&filter->lqpn, lqpn) ||
	    (filter->user_only && thread->owner.kind == OWNER_KERNEL) ||
	    (filter->kernel_only && thread->owner.kind != OWNER_KERNEL))
		return false;
	if (filter->types.count && !id_list_has(&filter->types, type))
		return false;
	return !qp_filter_asks_for_process(filter) || thread_passes(filter, thread);
}

static void add_words(struct phrase *phrase, const char *keyword, const char *value)
{
	const size_t used = strlen(phrase->text);

	if (value && value[0])
		snprintf(phrase->text + used, sizeof(phrase->text) - used, "%s%s %.120s",
			 used ? " " : "", keyword, value);
}

static void add_ranges(struct phrase *phrase, const char *keyword, const range_list *ranges)
{
	struct phrase list = { "" };

	vec_for_each(range, ranges) {
		if (range->first == range->last)
			phrase_add(&list, "%u", range->first);
		else
			phrase_add(&list, "%u-%u", range->first, range->last);
	}
	add_words(phrase, keyword, list.text);
}

struct phrase qp_filter_phrase(const struct qp_filter *filter)
{
	struct phrase phrase = { "" }, types = { "" };

	if (filter->user_only)
		strlcpy(phrase.text, "all", sizeof(phrase.text));
	else if (filter->kernel_only)
		strlcpy(phrase.text, "kernel", sizeof(phrase.text));
	add_ranges(&phrase, "lqpn", &filter->lqpn);
	add_ranges(&phrase, "pid", &filter->pid);
	add_words(&phrase, "comm", filter->comm);
	add_words(&phrase, "cgroup", filter->cgroup);
	add_words(&phrase, "job", filter->job);
	add_words(&phrase, "pod", filter->pod);
	add_words(&phrase, "user", filter->user);
	add_words(&phrase, "peer", filter->peer);
	add_ranges(&phrase, "rqpn", &filter->rqpn);
	vec_for_each(type, &filter->types)
		phrase_add(&types, "%s", qp_type_name((uint8_t)*type));
	add_words(&phrase, "qp-type", types.text);
	return phrase;
}

void qp_filter_free(struct qp_filter *filter)
{
	vec_free(&filter->lqpn);
	vec_free(&filter->pid);
	vec_free(&filter->cntn);
	vec_free(&filter->rqpn);
	vec_free(&filter->peers);
	vec_free(&filter->types);
}
