// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/ports.h"

#include <unistd.h>

#include "base/files.h"
#include "kernel/sysfs.h"
#include "model/throughput.h"

/* The kernel's 10 ms, rounded up to the coarsest tick. Beyond it, someone asked for stale files. */
#define LIFESPAN_MS_MAX 20

int mode_peek(struct host *host, const struct link *link, struct qp_mode *mode)
{
	struct nl_request request;
	struct span reply;
	const int ret = span_ask(&host->nl, request_mode(&request, link->dev, link->port), &reply);

	*mode = (struct qp_mode){ 0 };
	return ret ? ret : decode_qp_mode(reply, mode);
}

int statistics_ask(struct host *host, const struct link *link, statistic_list *statistics)
{
	struct span reply;
	const int ret = link_ask(host, NLDEV_CMD_STAT_GET_STATUS, link->dev, link->port, &reply);

	*statistics = (statistic_list){ 0 };
	return ret ? ret : decode_statistics(reply, statistics);
}

int statistics_names(struct host *host, const struct link *link, int device,
		     statistic_list *statistics)
{
	const int ret = statistics_ask(host, link, statistics);
	glob_list files = { 0 };

	if ((ret != -EINVAL && ret != -EMSGSIZE) ||
	    sysfs_list(device, PATH("ports/%u/hw_counters", link->port), &files))
		return ret;
	vec_for_each(file, &files)
		if (strcmp(*file, "lifespan") != 0)
			vec_push(statistics, (struct statistic){ .name = *file, .enabled = true });
	statistics_keep_names(statistics);
	words_free(&files);
	return 0;
}

enum counter_family statistics_family(const statistic_list *statistics)
{
	return schema_family(statistics_schema(statistics));
}

/* Drops those that are off, marks as unknown the names to be read, and counts those. */
static size_t plan_files(statistic_list *statistics, const glob_list *globs, struct values *values)
{
	vec_keep(statistic, statistics, statistic->enabled);
	return values_plan(values, statistics_schema(statistics), globs);
}

/* With no QP counter on the port, one request reads every name for the price of one file. */
static bool files_are_cheaper(struct host *host, const struct link *link, int device)
{
	struct qp_mode mode;
	uint64_t lifespan;

	return !mode_peek(host, link, &mode) && mode.mode != RDMA_COUNTER_MODE_NONE &&
	       !sysfs_port_number(device, link->port, "hw_counters", "lifespan", &lifespan) &&
	       lifespan <= LIFESPAN_MS_MAX;
}

static int read_planned(const struct link *link, int device, struct values *values)
{
	for (size_t i = 0; i < values_count(values); i++) {
		int ret;

		if (values->state[i] == VALUE_SKIPPED)
			continue;
		ret = sysfs_port_number(device, link->port, "hw_counters",
					values->schema->name[i].text, &values->value[i]);
		if (ret)
			return ret;
		values->state[i] = VALUE_KNOWN;
	}
	return 0;
}

static bool read_files(struct host *host, const struct link *link, int device,
		       const glob_list *globs, struct values *values)
{
	statistic_list statistics;
	bool possible = !statistics_names(host, link, device, &statistics);
	const size_t needed = possible ? plan_files(&statistics, globs, values) : 0;

	/* sysfs has no files for optional counters. */
	for (size_t i = 0; possible && i < statistics.count; i++)
		possible = values->state[i] == VALUE_SKIPPED || !statistics.at[i].optional;
	vec_free(&statistics);
	if (!possible ||
	    (needed && (needed == values_count(values) || !files_are_cheaper(host, link, device))))
		return false;
	return !read_planned(link, device, values);
}

/* For a port with more counters than a reply holds. Optional ones have no file and are omitted. */
static int read_all_files(struct host *host, const struct link *link, int device,
			  const glob_list *globs, struct values *values)
{
	const int folder = device < 0 ? sysfs_open(host, link) : device;
	statistic_list statistics = { 0 };

	int ret = folder < 0 ? folder : statistics_names(host, link, folder, &statistics);

	vec_for_each(statistic, &statistics)
		statistic->enabled = !statistic->optional;
	if (!ret) {
		plan_files(&statistics, globs, values);
		ret = read_planned(link, folder, values);
	}
	if (ret)
		values_free(values);
	if (ret && (folder == -ENOENT ||
		    (folder >= 0 && !sysfs_port_has(folder, link->port, "hw_counters"))))
		ret = -EXDEV;
	if (folder >= 0 && folder != device)
		close(folder);
	vec_free(&statistics);
	return ret;
}

int port_read(struct host *host, const struct link *link, int device, const glob_list *globs,
	      struct values *values)
{
	struct span reply;
	int ret;

	*values = (struct values){ 0 };
	if (globs && globs->count && read_files(host, link, device, globs, values))
		return 0;
	values_free(values);
	ret = link_ask(host, RDMA_NLDEV_CMD_STAT_GET, link->dev, link->port, &reply);
	if (ret == -EMSGSIZE)
		return read_all_files(host, link, device, globs, values);
	return ret ? ret : decode_port_values(reply, values);
}

bool port_has_statistics(struct host *host, const struct link *link)
{
	statistic_list statistics;
	const int ret = statistics_ask(host, link, &statistics);
	bool has = !ret || ret == -EMSGSIZE;
	/* Before Linux 5.16 that request fails on every port. */
	const int device = has ? -1 : sysfs_open(host, link);

	vec_free(&statistics);
	if (device >= 0) {
		has = sysfs_port_has(device, link->port, "hw_counters");
		close(device);
	}
	return has;
}

int port_no_statistics_error(const struct link *link, struct stat_error *err)
{
	return error_set(err, EOPNOTSUPP,
			 LINK_FMT " has no counters: its driver keeps no statistics",
			 LINK_ARG(link));
}

/* Before Linux 5.16 the names come only with the values. */
static int port_family(struct host *host, const struct link *link, enum counter_family *family)
{
	struct values values = { 0 };
	statistic_list statistics;

	int ret = statistics_ask(host, link, &statistics);

	if (!ret)
		plan_files(&statistics, NULL, &values);
	else if (ret == -EINVAL)
		ret = port_read(host, link, -1, NULL, &values);
	*family = values.schema ? schema_family(values.schema) : FAMILY_UNKNOWN;
	values_free(&values);
	vec_free(&statistics);
	return ret;
}

static int namespace_error(const struct link *link, const char *what, struct stat_error *err)
{
	error_set(err, EXDEV,
		  "cannot read the %s of " LINK_FMT
		  ": /sys is not that of the device's network namespace",
		  what, LINK_ARG(link));
	return error_hint(
		err, "run this on the host, or give the container the host's network and /sys");
}

/* Another namespace's sysfs has the port but neither folder of counters, or lacks the device. */
int port_files_error(struct host *host, const struct link *link, int device, int ret,
		     struct stat_error *err)
{
	enum counter_family family;
	bool has_files;

	if (ret && device != -ENOENT)
		return link_error(host, link, ret, "read the standard counters of", err);
	if (sysfs_port_has(device, link->port, "hw_counters"))
		return 0;
	ret = port_family(host, link, &family);
	has_files = family == FAMILY_MLX5 || family == FAMILY_MLX4 || family == FAMILY_HFI1 ||
		    ret == -EMSGSIZE || ret == -EXDEV;
	if (!has_files && (family || device >= 0))
		return 0;
	return link_is_gone(host, link)
		       ? link_error(host, link, -ENODEV, "read the standard counters of", err)
		       : namespace_error(link, "standard counters", err);
}

int port_netdev_error(struct host *host, const struct link *link, int ret, struct stat_error *err)
{
	enum counter_family family = FAMILY_UNKNOWN;

	if (ret == -EOPNOTSUPP) {
		port_family(host, link, &family);
		ret = family == FAMILY_MLX5 || family == FAMILY_BNXT_RE || family == FAMILY_IONIC
			      ? -ENODATA
			      : 0;
	}
	return ret ? link_error(host, link, ret, "read the netdev's counters of", err) : 0;
}

int port_error(struct host *host, const struct link *link, int ret, struct stat_error *err)
{
	const bool has_statistics = ret != -EINVAL || port_has_statistics(host, link);

	ret = link_error(host, link, ret, "read the counters of", err);
	if (ret == -EXDEV)
		return namespace_error(link, "counters", err);
	if (ret != -EINVAL)
		return ret;
	if (!has_statistics)
		return port_no_statistics_error(link, err);
	error_set(err, EIO, "cannot read the counters of " LINK_FMT ": the device failed the query",
		  LINK_ARG(link));
	return error_hint(
		err, "the kernel log (dmesg) may say why; before Linux 5.3, no port can be read");
}

int port_state_ask(struct host *host, const struct link *link, struct port_state *state)
{
	struct span reply;
	const int ret = link_ask(host, RDMA_NLDEV_CMD_PORT_GET, link->dev, link->port, &reply);

	return ret ? ret : decode_port_state(reply, state);
}
