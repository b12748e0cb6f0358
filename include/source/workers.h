/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads that read devices. A read that waits for firmware cannot be interrupted, so the
 * thread that owns the source never makes one. One worker does all jobs for as long as they are
 * quick.
 */
#ifndef WORKERS_H
#define WORKERS_H

#include "kernel/host.h"
#include "source/source.h"

struct job {
	void (*run)(struct job *job, struct host *host); /* each worker has a host of its own */
	void (*free)(struct job *job);
	/* private */
	bool busy, awaited, dropped;
};

/* The workers call `release` when they have been closed and the last job is over. */
struct workers *workers_open(void (*release)(void *context), void *context);
/* Leaves running jobs to end by themselves. Every busy job must have been dropped. */
void workers_close(struct workers *workers);

/* If a job is not busy, all that it wrote can be read. */
bool workers_have(struct workers *workers, const struct job *job);
/* Queues a job that is not busy. It starts by workers_tend(). */
void workers_add(struct workers *workers, struct job *job, bool awaited);
/* Whether the end of this job is to be waited for. */
void workers_await(struct workers *workers, struct job *job, bool awaited);
/* Frees the job, now or when it ends. */
void workers_drop(struct workers *workers, struct job *job);

/*
 * Sets workers to the queued jobs, and says when to call again. They end, and close their sockets,
 * when the queue is empty. Returns whether any awaited job is busy.
 */
bool workers_tend(struct workers *workers, struct source_wait *wait);

#endif
