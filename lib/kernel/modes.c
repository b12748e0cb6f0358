// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/modes.h"

#include <stdio.h>
#include <unistd.h>

#include "kernel/counters.h"
#include "kernel/sysfs.h"
#include "model/counter_ids.h"

#define MODE_TRIES 8

/* The kernel keeps this answer in static variables that concurrent queries share. */
int mode_read(struct host *host, const struct link *link, struct qp_mode *mode,
	      struct stat_error *err)
{
	int ret = mode_peek(host, link, mode);

	for (int tries = 1; !ret && tries < MODE_TRIES; tries++) {
		const struct qp_mode last = *mode;

		ret = mode_peek(host, link, mode);
		if (mode->mode == last.mode && mode->mask == last.mask)
			break;
	}
	if (ret)
		ret = link_error(host, link, ret, "read the counter mode of", err);
	return ret == -EINVAL ? error_hint(err, "QP counters need Linux 5.3") : ret;
}

struct phrase mode_phrase(const struct qp_mode *mode)
{
	const bool type = mode->mask & AUTO_BY_TYPE, pid = mode->mask & AUTO_BY_PID;
	const char *optional = mode->optional ? " optional-counters on" : " optional-counters off";
	struct phrase phrase = { "qp auto off" };

	if (mode->mode == RDMA_COUNTER_MODE_AUTO && mode->mask)
		snprintf(phrase.text, sizeof(phrase.text), "qp auto %s%s%s on%s",
			 type ? "type" : "", type && pid ? "," : "", pid ? "pid" : "",
			 mode->has_optional ? optional : "");
	return phrase;
}

int mode_auto_error(const struct link *link, const char *verb, struct stat_error *err)
{
	error_set(err, EBUSY, LINK_FMT " is in auto mode, in which the kernel refuses to %s QPs",
		  LINK_ARG(link), verb);
	return error_hint(err,
			  "\"rdma statistic qp set link " LINK_FMT
			  " auto off\" allows it and keeps the counters, "
			  "but auto mode cannot be turned on again while any counter exists",
			  LINK_ARG(link));
}

int mode_auto_bind_error(struct host *host, const struct link *link, struct stat_error *err)
{
	counter_list counters = { 0 };
	uint32_t highest = 0;

	counters_read_device(host, link, &counters, err);
	vec_for_each(counter, &counters)
		highest = counter->id > highest ? counter->id : highest;
	mode_auto_error(link, "bind", err);
	if (counter_ids_used_up(counters.count, highest))
		error_hint(err,
			   "%s has %zu counters, about all that it can have, so a bind would fail "
			   "outside auto mode too; QPs that are made after other jobs have ended "
			   "are counted again",
			   link->name, counters.count);
	counters_free(&counters);
	return -err->cause;
}

static int busy_error(struct host *host, const struct link *link, const struct qp_mode *was,
		      struct stat_error *err)
{
	counter_list counters = { 0 };
	int ret = counters_read_with_leaked(host, link, &(range_list){ 0 }, &counters, err);
	const size_t count = counters.count;

	if (!ret && counters_leaked_error(link, &counters, err))
		ret = error_prefix(err, "cannot set auto mode");
	counters_free(&counters);
	if (ret)
		return ret;
	if (!count) {
		error_set(err, EBUSY,
			  "cannot set auto mode on " LINK_FMT
			  ": the kernel believes that it has counters, but lists none",
			  LINK_ARG(link));
		return error_hint(
			err,
			"a failed bind does this on older kernels; reloading the driver clears it");
	}
	error_set(err, EBUSY, "cannot set auto mode on " LINK_FMT " while it has %zu counter%s",
		  LINK_ARG(link), count, plural(count));
	return error_hint(err,
			  "wait until their QPs are gone, or %sfree them with \"rdma statistic qp "
			  "unbind link " LINK_FMT " all\"",
			  was->mode == RDMA_COUNTER_MODE_AUTO ? "set \"auto off\" and " : "",
			  LINK_ARG(link));
}

static int set_error(struct host *host, const struct link *link, const struct qp_mode *mode,
		     const struct qp_mode *was, int ret, struct stat_error *err)
{
	if (ret == -EBUSY)
		return busy_error(host, link, was, err);
	if (ret == -EOPNOTSUPP)
		return error_set(err, EOPNOTSUPP,
				 "cannot set auto mode on " LINK_FMT
				 ": its driver has no statistics",
				 LINK_ARG(link));
	ret = link_error(host, link, ret, "set auto mode on", err);
	if (ret == -EINVAL && mode->optional) {
		error_set(err, ENOSYS,
			  "this kernel cannot give QP counters the optional counters: that needs "
			  "Linux 6.15");
		return error_hint(err, "leave out \"optional-counters on\"");
	}
	if (ret == -EINVAL && (mode->mask & AUTO_BY_PID))
		return error_set(err, ENOSYS,
				 "this kernel cannot group QPs by pid: that needs Linux 5.9");
	return ret;
}

static int mode_send(struct host *host, const struct link *link, const struct qp_mode *mode)
{
	struct nl_request request;

	return nl_ask(&host->nl, request_set_mode(&request, link->dev, link->port, mode), NULL);
}

/*
 * Linux 5.10 answers EINVAL for "off" outside auto mode, and for "on" in auto mode or while
 * counters exist. This gives the result of newer kernels: 0 where nothing changes, EBUSY for
 * counters.
 */
static int mode_change(struct host *host, const struct link *link, const struct qp_mode *mode)
{
	const struct qp_mode off = { .mode = RDMA_COUNTER_MODE_NONE };
	int ret = mode_send(host, link, mode);
	counter_list counters = { 0 };
	struct stat_error ignored;
	struct qp_mode now;
	bool automatic, busy;

	if (ret != -EINVAL || mode->optional || mode_read(host, link, &now, &ignored))
		return ret;
	automatic = now.mode == RDMA_COUNTER_MODE_AUTO;
	if (mode->mask == (automatic ? now.mask : 0))
		return 0;
	busy = !counters_read_with_empty(host, link, &counters, &ignored) && counters.count;
	counters_free(&counters);
	if (busy)
		return -EBUSY;
	if (!automatic || mode_send(host, link, &off))
		return ret;
	ret = mode_send(host, link, mode);
	if (ret)
		mode_send(host, link, &now);
	return ret;
}

int modes_set(struct host *host, const link_list *links, const struct qp_mode *mode,
	      struct stat_error *err)
{
	struct qp_mode *was = xcalloc(links->count, sizeof(*was));
	size_t done = 0;
	int ret = 0;

	for (size_t i = 0; !ret && i < links->count; i++)
		ret = mode_read(host, &links->at[i], &was[i], err);
	while (!ret && done < links->count) {
		ret = mode_change(host, &links->at[done], mode);
		if (ret)
			ret = set_error(host, &links->at[done], mode, &was[done], ret, err);
		/* The counter that was in the way may have been on its way out. */
		if (ret == -EBUSY && !mode_change(host, &links->at[done], mode))
			ret = 0;
		done += !ret;
	}
	for (size_t i = 0; ret && i < done; i++)
		if (mode_change(host, &links->at[i], &was[i]))
			error_hint(err,
				   LINK_FMT
				   " was changed before that, and could not be changed back",
				   LINK_ARG(&links->at[i]));
	free(was);
	return ret;
}

/* sysfs has no files for optional counters, so its names will do only where there are none. */
static int statistics_of_large_port(struct host *host, const struct link *link,
				    statistic_list *statistics, struct stat_error *err)
{
	const int device = sysfs_open(host, link);
	const int ret = statistics_names(host, link, device, statistics);

	if (device >= 0)
		close(device);
	if (!ret && statistics_family(statistics) == FAMILY_HFI1)
		return 0;
	vec_free(statistics);
	return error_set(err, EMSGSIZE,
			 "cannot list the counters of " LINK_FMT
			 ": it has more than the kernel can report",
			 LINK_ARG(link));
}

int statistics_read(struct host *host, const struct link *link, statistic_list *statistics,
		    struct stat_error *err)
{
	int ret = statistics_ask(host, link, statistics);

	if (ret == -EMSGSIZE)
		return statistics_of_large_port(host, link, statistics, err);
	if (ret)
		ret = link_error(host, link, ret, "list the counters of", err);
	if (ret != -EINVAL)
		return ret;
	if (port_has_statistics(host, link))
		return error_set(err, ENOSYS,
				 "this kernel has no optional counters: they need Linux 5.16");
	return port_no_statistics_error(link, err);
}

static int optional_send(struct host *host, const struct link *link,
			 const statistic_list *statistics)
{
	struct nlmsghdr *request = request_set_optional(link->dev, link->port, statistics);
	const int ret = nl_ask(&host->nl, request, NULL);

	free(request);
	return ret;
}

bool optional_means_all(const word_list *names)
{
	return names->count == 1 && strcmp(names->at[0], "all") == 0;
}

static int optional_enable(const struct link *link, statistic_list *statistics, const char *glob,
			   struct stat_error *err)
{
	struct phrase supported = { "" };
	bool found = false;

	vec_for_each(statistic, statistics) {
		if (!statistic->optional)
			continue;
		phrase_add(&supported, "%s", statistic->name);
		if (glob_match(glob, statistic->name))
			found = statistic->enabled = true;
	}
	if (found)
		return 0;
	if (strcmp(glob, "*") == 0)
		return error_set(err, ENOENT, LINK_FMT " has no optional counters", LINK_ARG(link));
	error_set(err, ENOENT, LINK_FMT " has no optional counter \"%.80s\"", LINK_ARG(link), glob);
	return supported.text[0] ? error_hint(err, "it supports %s", supported.text)
				 : error_hint(err, "its driver supports none");
}

struct optional_change {
	statistic_list before, after;
};

static int optional_plan(struct host *host, const struct link *link, const word_list *names,
			 struct optional_change *change, struct stat_error *err)
{
	int ret = statistics_read(host, link, &change->before, err);

	vec_for_each(statistic, &change->before) {
		vec_push(&change->after, *statistic);
		vec_last(&change->after)->enabled = false;
	}
	for (size_t i = 0; !ret && i < names->count; i++)
		ret = optional_enable(link, &change->after,
				      optional_means_all(names) ? "*" : names->at[i], err);
	return ret;
}

/* A link that is left half changed has failed, whatever the first cause was. */
static int not_restored(const struct link *link, struct stat_error *err)
{
	err->cause = EIO;
	return error_hint(
		err, LINK_FMT " could not be changed back; \"rdma statistic mode\" shows its state",
		LINK_ARG(link));
}

int optional_counters_set(struct host *host, const link_list *links, const word_list *names,
			  struct stat_error *err)
{
	struct optional_change *changes = xcalloc(links->count, sizeof(*changes));
	size_t tried = 0;
	int ret = 0;

	for (size_t i = 0; !ret && i < links->count; i++)
		ret = optional_plan(host, &links->at[i], names, &changes[i], err);
	for (; !ret && tried < links->count; tried++) {
		ret = optional_send(host, &links->at[tried], &changes[tried].after);
		if (ret)
			ret = link_error(host, &links->at[tried], ret,
					 "switch the optional counters of", err);
	}
	if (ret == -EOPNOTSUPP && tried)
		error_hint(err, "the driver refused; mlx5 does so in switchdev mode");
	/* The kernel switches them one by one, and leaves a failed change half done. */
	for (size_t i = 0; ret && ret != -EPERM && ret != -ENODEV && i < tried; i++)
		if (optional_send(host, &links->at[i], &changes[i].before))
			ret = not_restored(&links->at[i], err);
	for (size_t i = 0; i < links->count; i++) {
		vec_free(&changes[i].before);
		vec_free(&changes[i].after);
	}
	free(changes);
	return ret;
}
