// SPDX-License-Identifier: GPL-2.0-or-later
#include "follow/setup.h"

#include <pthread.h>
#include <unistd.h>

#include "kernel/follow_state.h"
#include "kernel/modes.h"
#include "kernel/sysfs.h"

void follow_warn(const struct follow_setup *setup, const struct stat_error *err)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	setup->warn(setup->context, err);
	pthread_mutex_unlock(&mutex);
}

int auto_mode_error(struct host *host, const struct link *link, struct stat_error *err)
{
	struct qp_mode mode;
	const int ret = mode_read(host, link, &mode, err);

	if (ret || mode.mode != RDMA_COUNTER_MODE_AUTO)
		return ret;
	error_set(err, EBUSY,
		  "cannot follow " LINK_FMT ": it is in auto mode, in which the kernel refuses to "
		  "bind QPs",
		  LINK_ARG(link));
	return error_hint(err,
			  "\"rdma statistic qp set link " LINK_FMT
			  " auto off\" allows it, and running jobs keep their counters",
			  LINK_ARG(link));
}

int driver_error(struct host *host, const struct link *link, struct stat_error *err)
{
	const int sysfs = sysfs_open(host, link);
	statistic_list statistics = { 0 };
	const bool has_names = !statistics_names(host, link, sysfs, &statistics);
	const enum counter_family family = statistics_family(&statistics);

	vec_free(&statistics);
	if (sysfs >= 0)
		close(sysfs);
	/* Of the known drivers few can bind; a new one might. */
	if (has_names ? family == FAMILY_MLX5 || family == FAMILY_IONIC || family == FAMILY_UNKNOWN
		      : port_has_statistics(host, link))
		return 0;
	error_set(err, EOPNOTSUPP,
		  "cannot follow " LINK_FMT ": its driver cannot bind QPs to counters",
		  LINK_ARG(link));
	return error_hint(err,
			  "mlx5 and ionic can; \"rdma statistic show link " LINK_FMT
			  "\" has the port's totals",
			  LINK_ARG(link));
}

bool link_is_taken(const struct follow_setup *setup, const struct link *link)
{
	return !(setup->filter && setup->filter->kernel_only) && link_is_followed(link);
}
