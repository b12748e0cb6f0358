// SPDX-License-Identifier: GPL-2.0-or-later
/* A link's own counters: the standard ones, its driver's and its device's. */
#include "base/clock.h"
#include "base/stop.h"
#include "kernel/ports.h"
#include "kernel/sysfs.h"
#include "model/throughput.h"
#include "source/link_reader.h"

/* What mlx5 spends on a port's statistics before it turns to the QP counters. */
#define DRIVER_COMMANDS 3
/* Listing the QP counters costs a command for each, so it may add a twentieth to an idle port. */
#define RELIST_RATIO 20
#define STEADY_TRIES 2
#define STEADY_TRIES_FORCED 5

static void read_file(const struct read_context *context, struct link_reader *reader, size_t i,
		      uint64_t *value)
{
	struct port_file *file = &reader->files[i];

	file->error = sysfs_port_number(context->sysfs, reader->link.port, "counters",
					reader->file_names->name[i].text, value);
	if (file->error)
		retry_later(&file->retry, monotonic_ns());
	else
		file->retry = (struct retry){ 0 };
}

static int list_files(const struct read_context *context, struct link_reader *reader)
{
	const int ret = port_files_list(context->sysfs, reader->link.port, &reader->file_names);

	if (!reader->file_names)
		return ret;
	reader->files = xcalloc(reader->file_names->count, sizeof(*reader->files));
	return 0;
}

enum part_state read_port(const struct read_context *context, struct link_reader *reader,
			  struct part *part, struct stat_error *err)
{
	const bool due = part_is_due(context, reader, PART_PORT);
	const bool throughput_due = part_is_due(context, reader, BUCKET_THROUGHPUT);
	struct values *values = &part->values;
	int ret = reader->files ? 0 : list_files(context, reader);
	size_t wanted, deferred = 0, absent = 0;
	const struct counter_info *const *info;

	if (!reader->files)
		return port_files_error(context->host, &reader->link, context->sysfs, ret, err)
			       ? PART_FAILED
			       : PART_UNSUPPORTED;
	info = schema_info(reader->file_names);
	wanted = values_plan(values, reader->file_names, &context->options->globs);
	for (size_t i = 0; i < values->schema->count; i++) {
		const struct port_file *file = &reader->files[i];

		if (values->state[i] == VALUE_SKIPPED)
			continue;
		if (!(info[i]->role ? throughput_due : due)) {
			values->state[i] = file->error ? VALUE_UNKNOWN : VALUE_DEFERRED;
			deferred++;
		} else if (context->forced || file->retry.due_ns <= part->began_ns) {
			read_file(context, reader, i, &values->value[i]);
			values->state[i] = file->error ? VALUE_UNKNOWN : VALUE_KNOWN;
			budget_spend(&reader->budget, info[i]->role ? BUCKET_THROUGHPUT : PART_PORT,
				     1);
		}
		/* A port with no performance agent has the files, but they hold no numbers. */
		absent += file->error == -ENODATA;
		ret = file->error && file->error != -ENODATA ? file->error : ret;
	}
	part->ended_ns = monotonic_ns();
	if (ret)
		return read_failed(context, reader, ret, "read the standard counters of", err);
	if (absent && absent == wanted)
		return PART_UNSUPPORTED;
	return deferred ? PART_DEFERRED : PART_READ;
}

static bool same_values(const struct values *a, const struct values *b)
{
	return a->schema && a->schema == b->schema &&
	       memcmp(a->value, b->value, a->schema->count * sizeof(*a->value)) == 0;
}

/* Where the list cannot be had whole, an oversized counter stands for what is missing. */
static void list_bound(const struct read_context *context, struct link_reader *reader,
		       counter_list *counters)
{
	struct stat_error err;

	counters_free(counters);
	if (counters_read_with_empty(context->host, &reader->link, counters, &err))
		vec_push(counters, (struct qp_counter){ .id = CNTN_NEW, .oversized = true });
	reader->bound = counters_cost(counters);
	budget_spend(&reader->budget, PART_DRIVER, reader->bound);
	reader->spent = 0;
}

static bool is_steady(const struct read_context *context, struct link_reader *reader,
		      const struct part *part)
{
	counter_list after = { 0 };
	bool steady;

	/* On mlx5 a counter that began meanwhile holds nothing old. */
	if (!part->counters.count && schema_family(part->values.schema) == FAMILY_MLX5)
		return true;
	list_bound(context, reader, &after);
	steady = counters_lasted(&part->counters, &after, &reader->empty);
	counters_free(&after);
	return steady;
}

static int read_values(const struct read_context *context, struct link_reader *reader,
		       struct part *part)
{
	uint64_t names = 0, optional = 0;
	int ret;

	values_free(&part->values);
	part->began_ns = monotonic_ns();
	ret = port_read(context->host, &reader->link, context->sysfs, &context->options->globs,
			&part->values);
	part->ended_ns = ret ? 0 : monotonic_ns();
	for (size_t i = 0; i < values_count(&part->values); i++) {
		names += values_state(&part->values, i) != VALUE_SKIPPED;
		optional += !!(schema_info(part->values.schema)[i]->flags & COUNTER_OPTIONAL);
	}
	reader->spent += names * reader->bound;
	budget_spend(&reader->budget, PART_DRIVER,
		     names || ret ? DRIVER_COMMANDS + optional + names * reader->bound : 0);
	return ret;
}

/*
 * The kernel adds a freed QP counter to the port's history, and only then stops listing it, so a
 * total that is read across that moment can be wrong by the whole counter. A total that has moved
 * therefore counts only between two lists of the QP counters that agree.
 */
static enum part_state read_steady_values(const struct read_context *context,
					  struct link_reader *reader, struct part *part,
					  struct stat_error *err)
{
	bool list = reader->driver_moved || reader->spent >= reader->bound * RELIST_RATIO;

	for (int tries = context->forced ? STEADY_TRIES_FORCED : STEADY_TRIES; tries; list = true) {
		int ret;

		if (list)
			list_bound(context, reader, &part->counters);
		ret = read_values(context, reader, part);
		if (ret)
			return port_error(context->host, &reader->link, ret, err) == -EOPNOTSUPP
				       ? PART_UNSUPPORTED
				       : PART_FAILED;
		part->counters_unchanged = !list;
		if (same_values(&reader->driver, &part->values)) {
			reader->driver_moved = false;
			return PART_READ;
		}
		reader->driver_moved = true;
		if (list && is_steady(context, reader, part)) {
			values_reset(&reader->driver, part->values.schema, VALUE_KNOWN);
			memcpy(reader->driver.value, part->values.value,
			       values_count(&part->values) * sizeof(*part->values.value));
			return PART_READ;
		}
		tries -= list;
	}
	part_free(part);
	return PART_DEFERRED;
}

/* The last reading of a sum waits until bnxt_re has refreshed its traffic totals. */
static void wait_for_bnxt(const struct read_context *context, const struct link_reader *reader)
{
	if (reader->bnxt.traffic_ns && context->plan->effort == EFFORT_ALL &&
	    context->plan->patience_ns > BNXT_TRAFFIC_NS)
		stop_poll(NULL, 0, reader->bnxt.traffic_ns + BNXT_TRAFFIC_NS, false);
}

enum part_state read_driver(const struct read_context *context, struct link_reader *reader,
			    struct part *part, struct stat_error *err)
{
	enum part_state state;

	wait_for_bnxt(context, reader);
	state = read_steady_values(context, reader, part, err);
	if (state != PART_READ || !part->values.schema ||
	    schema_family(part->values.schema) != FAMILY_BNXT_RE)
		return state;
	state = bnxt_mark_stale(&reader->bnxt, &part->values, part->ended_ns, context->forced);
	if (state == PART_FAILED) {
		error_set(err, ESTALE,
			  "the error counters of " LINK_FMT " are stale: its driver has stopped "
			  "asking the firmware",
			  LINK_ARG(&reader->link));
		error_hint(err,
			   "the kernel log (dmesg) may say why; loading bnxt_re again cures it");
	}
	return state;
}

enum part_state read_device(const struct read_context *context, struct link_reader *reader,
			    struct part *part, struct stat_error *err)
{
	int ret = reader->device_is_listed
			  ? 0
			  : device_files_list(context->sysfs, &reader->device_names);

	reader->device_is_listed = !ret;
	if (reader->device_names)
		ret = device_files_read(context->sysfs, reader->device_names,
					&context->options->globs, &part->values);
	for (size_t i = 0; i < values_count(&part->values); i++)
		budget_spend(&reader->budget, PART_DEVICE,
			     values_state(&part->values, i) != VALUE_SKIPPED);
	/* If sysfs lacks the device, reading the standard counters reports that. */
	if (ret && context->sysfs != -ENOENT)
		return read_failed(context, reader, ret, "read the device's counters of", err);
	return part->values.schema ? PART_READ : PART_UNSUPPORTED;
}
