// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/owner.h"

int owner_compare(const void *a, const void *b)
{
	const struct owner *left = a, *right = b;

	if (left->kind != right->kind)
		return COMPARE(left->kind, right->kind);
	if (left->kind == OWNER_KERNEL)
		return strcmp(left->name, right->name);
	return left->pid != right->pid ? COMPARE(left->pid, right->pid)
				       : COMPARE(left->start, right->start);
}

const char *owner_kind_name(enum owner_kind kind)
{
	static const char *const names[] = { "process", "kernel", "shared", "unknown" };

	return names[kind];
}

const struct owned_qp *qp_table_find(const struct qp_table *table, uint32_t lqpn)
{
	return vec_find(&table->qps, &lqpn, id_compare); /* the number comes first in a QP */
}

static struct thread thread_copy(const struct thread *thread)
{
	struct thread copy = *thread;

	if (thread->cgroups)
		copy.cgroups = xstrdup(thread->cgroups);
	return copy;
}

static uint32_t thread_place(struct qp_table *table, const struct thread *thread)
{
	size_t place = table->threads.count;

	/* Neighbouring QPs usually have one thread, so the search starts with the newest. */
	while (place && (table->threads.at[place - 1].tid != thread->tid ||
			 owner_compare(&table->threads.at[place - 1].owner, &thread->owner) != 0))
		place--;
	if (!place) {
		vec_push(&table->threads, thread_copy(thread));
		place = table->threads.count;
	}
	return (uint32_t)place - 1;
}

void qp_table_add(struct qp_table *table, uint32_t lqpn, uint8_t type, const struct thread *thread)
{
	const struct owned_qp qp = { .lqpn = lqpn,
				     .thread = thread_place(table, thread),
				     .type = type };

	vec_push(&table->qps, qp);
}

void qp_table_keep(struct qp_table *table, uint32_t cntn, const struct thread *thread)
{
	const struct kept_owner owner = { cntn, thread_place(table, thread) };

	vec_push(&table->kept, owner);
}

const struct peer *qp_table_peer(const struct qp_table *table, const struct owned_qp *qp)
{
	return qp->peer ? &table->peers.at[qp->peer - 1] : NULL;
}

struct qp_table qp_table_copy(const struct qp_table *table)
{
	struct qp_table copy = { 0 };

	vec_copy(&copy.qps, &table->qps);
	if (table->peers.count)
		vec_copy(&copy.peers, &table->peers);
	if (table->kept.count)
		vec_copy(&copy.kept, &table->kept);
	if (table->failed.count)
		vec_copy(&copy.failed, &table->failed);
	vec_for_each(thread, &table->threads)
		vec_push(&copy.threads, thread_copy(thread));
	return copy;
}

void qp_table_free(struct qp_table *table)
{
	vec_for_each(thread, &table->threads)
		free(thread->cgroups);
	vec_free(&table->threads);
	vec_free(&table->qps);
	vec_free(&table->peers);
	vec_free(&table->kept);
	vec_free(&table->failed);
}
