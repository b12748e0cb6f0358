// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/workers.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/background.h"
#include "base/clock.h"

/* When the queue has not moved for this long, the jobs in it get a worker each. */
#define STALL_NS (20 * NS_PER_MS)
#define NEW_WORKERS_MAX 32

struct workers {
	pthread_mutex_t lock; /* over all of this, and the jobs' private fields */
	pthread_cond_t ended;
	int event_fd; /* readable once no awaited job is busy */
	bool signalled;

	VEC(struct job *) queue;
	size_t taken;	  /* from the queue's front */
	int64_t moved_ns; /* when the queue last moved or got workers */
	size_t threads, running, awaited;
	bool abandoned;

	void (*release)(void *context);
	void *context;
};

struct workers *workers_open(void (*release)(void *context), void *context)
{
	struct workers *workers = xcalloc(1, sizeof(*workers));

	*workers = (struct workers){ .lock = PTHREAD_MUTEX_INITIALIZER,
				     .ended = PTHREAD_COND_INITIALIZER,
				     .event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				     .release = release,
				     .context = context };
	return workers;
}

static void workers_free(struct workers *workers)
{
	if (workers->event_fd >= 0)
		close(workers->event_fd);
	workers->release(workers->context);
	vec_free(&workers->queue);
	free(workers);
}

static void set_awaited(struct workers *workers, struct job *job, bool awaited)
{
	workers->awaited += (size_t)awaited - (size_t)job->awaited;
	job->awaited = awaited;
}

/* Called with the lock, which it lets go of meanwhile. */
static void run_next(struct workers *workers, struct host *host)
{
	struct job *job = workers->queue.at[workers->taken++];
	bool is_last;

	if (workers->taken == workers->queue.count)
		workers->taken = workers->queue.count = 0;
	workers->moved_ns = monotonic_ns();
	if (!job->dropped) {
		workers->running++;
		pthread_mutex_unlock(&workers->lock);
		job->run(job, host);
		pthread_mutex_lock(&workers->lock);
		workers->running--;
	}
	/* By the time that a tick is over, its last socket must be closed. */
	if (!workers->queue.count)
		nl_close(&host->nl);
	is_last = job->awaited && workers->awaited == 1;
	set_awaited(workers, job, false);
	job->busy = false;
	if (job->dropped)
		job->free(job);
	if (is_last) {
		workers->signalled = true;
		eventfd_write(workers->event_fd, 1);
	}
}

static void *work(void *context)
{
	struct workers *workers = context;
	struct host host = { 0 };
	bool is_last;

	pthread_mutex_lock(&workers->lock);
	while (workers->queue.count)
		run_next(workers, &host);
	host_close(&host);
	is_last = !--workers->threads && workers->abandoned;
	pthread_cond_signal(&workers->ended);
	pthread_mutex_unlock(&workers->lock);
	if (is_last)
		workers_free(workers);
	return NULL;
}

static void start_thread(struct workers *workers)
{
	pthread_t thread;

	if (thread_start(&thread, work, workers)) {
		pthread_detach(thread);
		workers->threads++;
	}
}

static void call_workers(struct workers *workers, size_t count)
{
	for (size_t i = 0; i < count && i < NEW_WORKERS_MAX; i++)
		start_thread(workers);
	workers->moved_ns = monotonic_ns();
	/* At the limit on threads, a slow answer is better than none. */
	if (!workers->threads) {
		struct host host = { 0 };

		while (workers->queue.count)
			run_next(workers, &host);
		host_close(&host);
	}
}

bool workers_tend(struct workers *workers, struct source_wait *wait)
{
	eventfd_t events;
	bool awaited;

	pthread_mutex_lock(&workers->lock);
	if (workers->queue.count && !workers->moved_ns)
		call_workers(workers, 1);
	/* A worker that was called and has yet to run is short of CPU, which more do not cure. */
	else if (workers->queue.count && monotonic_ns() - workers->moved_ns >= STALL_NS)
		call_workers(workers, workers->running < workers->threads
					      ? 0
					      : workers->queue.count - workers->taken);
	if (workers->signalled)
		eventfd_read(workers->event_fd, &events);
	workers->signalled = false;
	*wait = (struct source_wait){ workers->event_fd, INT64_MAX };
	if (workers->queue.count || workers->event_fd < 0)
		wait->deadline_ns = monotonic_ns() + STALL_NS;
	awaited = workers->awaited;
	pthread_mutex_unlock(&workers->lock);
	return awaited;
}

bool workers_have(struct workers *workers, const struct job *job)
{
	bool busy;

	pthread_mutex_lock(&workers->lock);
	busy = job->busy;
	pthread_mutex_unlock(&workers->lock);
	return busy;
}

void workers_add(struct workers *workers, struct job *job, bool awaited)
{
	pthread_mutex_lock(&workers->lock);
	if (!workers->queue.count)
		workers->moved_ns = 0;
	job->busy = true;
	set_awaited(workers, job, awaited);
	vec_push(&workers->queue, job);
	pthread_mutex_unlock(&workers->lock);
}

void workers_await(struct workers *workers, struct job *job, bool awaited)
{
	pthread_mutex_lock(&workers->lock);
	set_awaited(workers, job, awaited && job->busy);
	pthread_mutex_unlock(&workers->lock);
}

void workers_drop(struct workers *workers, struct job *job)
{
	pthread_mutex_lock(&workers->lock);
	set_awaited(workers, job, false);
	job->dropped = true;
	if (!job->busy)
		job->free(job);
	pthread_mutex_unlock(&workers->lock);
}

void workers_close(struct workers *workers)
{
	bool is_last;

	pthread_mutex_lock(&workers->lock);
	while (workers->taken < workers->queue.count) {
		struct job *job = workers->queue.at[workers->taken++];

		job->free(job);
	}
	workers->taken = workers->queue.count = 0;
	while (workers->threads > workers->running)
		pthread_cond_wait(&workers->ended, &workers->lock);
	is_last = !workers->threads;
	workers->abandoned = true;
	pthread_mutex_unlock(&workers->lock);
	if (is_last)
		workers_free(workers);
}
