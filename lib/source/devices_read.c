// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/devices_read.h"

#include "base/stop.h"
#include "source/workers.h"

struct device_job {
	struct job job;
	const struct device_work *work;
	const struct link *links;
	size_t count;
	void *results;
};

static void read_device(const struct device_job *device, struct host *host)
{
	device->work->read(device->work->input, host, device->links, device->count,
			   device->results);
	nl_leave(&host->nl);
}

static void run(struct job *job, struct host *host)
{
	const struct device_job *device = (struct device_job *)job;

	link_route(host, device->links);
	read_device(device, host);
}

static void wait_for(struct workers *workers, struct job *job)
{
	struct source_wait wait;

	workers_await(workers, job, true);
	while (workers_tend(workers, &wait))
		stop_poll(&(struct pollfd){ wait.fd, POLLIN }, 1, wait.deadline_ns, false);
}

void devices_read(struct host *host, const link_list *links, const struct device_work *work)
{
	VEC(struct device_job) devices = { 0 };
	struct workers *workers;

	for (size_t first = 0, count; first < links->count; first += count) {
		count = links_of_device(links, first);
		vec_push(&devices, (struct device_job){ { run },
							work,
							&links->at[first],
							count,
							xcalloc(count, work->result_size) });
	}
	workers = devices.count > 1 ? workers_open(free, NULL) : NULL;
	for (size_t i = 0; workers && i < devices.count; i++)
		workers_add(workers, &devices.at[i].job, false);
	vec_for_each(device, &devices) {
		if (workers)
			wait_for(workers, &device->job);
		else
			read_device(device, host);
		work->use(work->input, work->output, device->links, device->count, device->results);
		free(device->results);
	}
	if (workers)
		workers_close(workers);
	vec_free(&devices);
}
