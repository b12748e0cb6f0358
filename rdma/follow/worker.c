// SPDX-License-Identifier: GPL-2.0-or-later
#include "worker.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "base/background.h"
#include "base/stop.h"
#include "clients.h"
#include "kernel/sysfs.h"

/* No socket stays open in between, as it would keep ib_core loaded and a pod's namespace alive. */
static void follow_device(struct follow_worker *worker, struct host *host, struct followed *device)
{
	struct clients clients;
	struct stat_error err;
	int64_t due_ns = 0;

	if (!clients_open(&clients, worker->links.at->dev, worker->follower, worker->stop_fd, &err))
		follow_warn(worker->setup, &err);
	for (;;) {
		const bool has_polled = stop_poll(clients.fds.at, clients.fds.count, due_ns, false);
		const int64_t now_ns = monotonic_ns();

		worker->busy_ns = now_ns;
		pthread_mutex_lock(&worker->mutex);
		follow_rename(device, &worker->latest);
		link_route(host, &worker->latest);
		pthread_mutex_unlock(&worker->mutex);
		/* After ib_core is loaded again, the device's index is another's. */
		if (sysfs_core_instance() != worker->core ||
		    (has_polled && !clients_serve(&clients, device)))
			break;
		if (now_ns >= due_ns) {
			follow_step(device);
			worker->has_begun = true;
			due_ns = now_ns + FOLLOW_POLL_NS;
		}
		host_close(host);
		worker->busy_ns = 0;
	}
	clients_close(&clients);
}

static void *work(void *context)
{
	struct follow_worker *worker = context;
	link_list usable = { 0 };
	struct host host = { 0 };
	struct stat_error err;

	link_route(&host, worker->links.at);
	vec_for_each(link, &worker->links)
		if (!link_is_taken(worker->setup, link) && !driver_error(&host, link, &err))
			vec_push(&usable, *link);
	worker->is_following = usable.count;
	if (usable.count) {
		struct followed *device =
			follow_open(worker->setup, worker->follower, &host, &usable);

		follow_device(worker, &host, device);
		if (follow_close(device, &err))
			worker->result = err;
	}
	host_close(&host);
	vec_free(&usable);
	worker->busy_ns = 0;
	worker->has_begun = true;
	worker->has_ended = true;
	return NULL;
}

static void worker_free(struct follow_worker *worker)
{
	if (worker->stop_fd >= 0)
		close(worker->stop_fd);
	vec_free(&worker->links);
	free(worker);
}

struct follow_worker *worker_start(const struct follow_setup *setup, uint64_t follower,
				   uint64_t core, const link_list *links, struct stat_error *err)
{
	struct follow_worker *worker = xcalloc(1, sizeof(*worker));

	*worker = (struct follow_worker){ .busy_ns = monotonic_ns(),
					  .setup = setup,
					  .follower = follower,
					  .core = core,
					  .mutex = PTHREAD_MUTEX_INITIALIZER,
					  .latest = links->at[0] };
	vec_copy(&worker->links, links);
	worker->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (worker->stop_fd >= 0 && thread_start(&worker->thread, work, worker))
		return worker;
	error_system(err, worker->stop_fd < 0 ? errno : EAGAIN, "cannot start following %s",
		     links->at->name);
	worker_free(worker);
	return NULL;
}

void worker_rename(struct follow_worker *worker, const struct link *latest)
{
	pthread_mutex_lock(&worker->mutex);
	worker->latest = *latest;
	pthread_mutex_unlock(&worker->mutex);
}

void worker_stop(struct follow_worker *worker)
{
	worker->is_stopping = true;
	eventfd_write(worker->stop_fd, 1);
}

int worker_join(struct follow_worker *worker, struct stat_error *err)
{
	pthread_join(worker->thread, NULL);
	*err = worker->result;
	worker_free(worker);
	return -err->cause;
}
