// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/parallel.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

/* After this much waiting, threads cost less than waiting for the other devices in turn. */
#define WAITING_MAX_NS (2 * NS_PER_MS)
/* Waiting that is less than this many times the work may only be a busy machine's, or a tracer's.
 */
#define WAITING_PER_WORK 3
/* Each has a socket, so this keeps well within the usual limit on descriptors. */
#define THREADS_MAX 64

/* One device. */
struct job {
	const struct link *links;
	size_t count;
	void *results;
	sem_t done;
};

struct queue {
	const struct device_work *work;
	VEC(struct job) jobs;
	atomic_size_t next; /* the first job that no thread has taken */
};

static int64_t thread_cpu_ns(void)
{
	struct timespec used = { 0 };

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

static bool is_slow(int64_t reading_ns, int64_t cpu_ns)
{
	const int64_t waited_ns = reading_ns - cpu_ns;

	return waited_ns > WAITING_MAX_NS && waited_ns > WAITING_PER_WORK * cpu_ns;
}

static void read_job(const struct device_work *work, struct host *host, struct job *job)
{
	job->results = xcalloc(job->count, work->result_size);
	work->read(work->input, host, job->links, job->count, job->results);
	nl_leave(&host->nl);
}

static void use_job(const struct device_work *work, const struct job *job)
{
	work->use(work->input, work->output, job->links, job->count, job->results);
	free(job->results);
}

static void *take_jobs(void *shared)
{
	struct queue *queue = shared;
	struct host host = { 0 };
	size_t i;

	while ((i = queue->next++) < queue->jobs.count) {
		link_route(&host, queue->jobs.at[i].links);
		read_job(queue->work, &host, &queue->jobs.at[i]);
		sem_post(&queue->jobs.at[i].done);
	}
	host_close(&host);
	return NULL;
}

/* Does the jobs from `first` on. */
static void read_together(struct queue *queue, size_t first)
{
	struct job *const jobs = queue->jobs.at;
	const size_t end = queue->jobs.count;
	pthread_t threads[THREADS_MAX];
	size_t started = 0;

	queue->next = first;
	for (size_t i = first; i < end; i++)
		sem_init(&jobs[i].done, 0, 0);
	while (started < THREADS_MAX && started < end - first &&
	       !pthread_create(&threads[started], NULL, take_jobs, queue))
		started++;
	/* Where no thread may be started, the work only takes longer. */
	if (!started)
		take_jobs(queue);
	for (size_t i = first; i < end; i++) {
		TEMP_FAILURE_RETRY(sem_wait(&jobs[i].done));
		use_job(queue->work, &jobs[i]);
	}
	while (started)
		pthread_join(threads[--started], NULL);
	for (size_t i = first; i < end; i++)
		sem_destroy(&jobs[i].done);
}

void devices_read(struct host *host, const link_list *links, const struct device_work *work)
{
	struct queue queue = { work };
	int64_t cpu_before_ns, reading_ns = 0, cpu_ns = 0;

	for (size_t i = 0; i < links->count; i += vec_last(&queue.jobs)->count)
		vec_push(&queue.jobs, (struct job){ &links->at[i], links_of_device(links, i) });
	/* The CPU clock costs a system call, and threads gain nothing unless two devices are left.
	 */
	cpu_before_ns = queue.jobs.count > 2 ? thread_cpu_ns() : 0;
	for (size_t i = 0; i < queue.jobs.count; i++) {
		const int64_t began_ns = monotonic_ns();

		read_job(work, host, &queue.jobs.at[i]);
		reading_ns += monotonic_ns() - began_ns;
		use_job(work, &queue.jobs.at[i]);
		/* `cpu_ns` is out of date, but it only grows, so a fast verdict would stand. */
		if (i + 2 >= queue.jobs.count || !is_slow(reading_ns, cpu_ns))
			continue;
		cpu_ns = thread_cpu_ns() - cpu_before_ns;
		if (is_slow(reading_ns, cpu_ns)) {
			read_together(&queue, i + 1);
			break;
		}
	}
	vec_free(&queue.jobs);
}
