// SPDX-License-Identifier: GPL-2.0-or-later
#include "worker.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "base/stop.h"
#include "clients.h"
#include "kernel/sysfs.h"

static void step(struct follow_worker *worker, struct live_device *device)
{
	struct link latest;

	pthread_mutex_lock(&worker->mutex);
	latest = worker->latest;
	pthread_mutex_unlock(&worker->mutex);
	live_device_rename(device, &latest);
	follow_step(device->followed);
	worker->has_begun = true;
}

static void follow_device(struct follow_worker *worker, struct live_device *device)
{
	struct clients clients;
	struct stat_error err;
	int64_t due_ns = 0;

	if (clients_open(&clients, device->links.at->dev, worker->follower, worker->stop_fd, &err))
		follow_warn(worker->setup, &err);
	for (;;) {
		const bool has_polled = stop_poll(clients.fds.at, clients.fds.count, due_ns, false);
		const int64_t now_ns = monotonic_ns();

		worker->busy_ns = now_ns;
		/* After ib_core is loaded again, the device's index is another's. */
		if (sysfs_core_instance() != worker->core ||
		    (has_polled && !clients_serve(&clients, device->followed)))
			break;
		if (now_ns >= due_ns) {
			step(worker, device);
			due_ns = now_ns + FOLLOW_POLL_NS;
		}
		live_device_rest(device);
		worker->busy_ns = 0;
	}
	clients_close(&clients);
}

static void *work(void *context)
{
	struct follow_worker *worker = context;
	struct live_device device;

	live_device_open(&device, worker->setup, worker->follower, &worker->links);
	worker->is_following = device.followed;
	if (device.followed)
		follow_device(worker, &device);
	if (!live_device_close(&device, &worker->result))
		worker->result.cause = 0;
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
	sigset_t all, usual;
	int cause;

	*worker = (struct follow_worker){ .busy_ns = monotonic_ns(),
					  .setup = setup,
					  .follower = follower,
					  .core = core,
					  .mutex = PTHREAD_MUTEX_INITIALIZER,
					  .latest = links->at[0] };
	vec_copy(&worker->links, links);
	/* Signals are for the thread that waits for them. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &usual);
	worker->stop_fd = eventfd(0, EFD_CLOEXEC);
	cause = worker->stop_fd < 0 ? errno : pthread_create(&worker->thread, NULL, work, worker);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	if (!cause)
		return worker;
	error_system(err, cause, "cannot start following %s", links->at->name);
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
