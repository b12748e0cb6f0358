// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A folder of many hosts' recordings. A recording is a folder that a recorder wrote, or any other
 * single file, and it says itself whose it is. One is read at a time.
 */
#include <dirent.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/view.h"
#include "fleet/intervals.h"
#include "health/siblings.h"
#include "inputs.h"
#include "recording/folder.h"
#include "recording/replay.h"
#include "sample/rows.h"

/* Enough for HOST/var/lib/rdmastat below a rack's folder, and an end to links that loop. */
#define DEPTH_MAX 6
#define PARTS                                                                                   \
	(PARTS_OF_LINK | PART_BIT(PART_SPEED) | PART_BIT(PART_IDENTITY) | PART_BIT(PART_PCIE) | \
	 PART_BIT(PART_COUNTERS) | PART_BIT(PART_QPS))

struct recording {
	char *path;
	const char *place; /* its path below the fleet's folder */
	struct origin origin;
	int64_t first_ns; /* of all of it, whatever the range */
	bool is_folder;
	bool goes_by_place; /* since another host has its host's name */
};

/* Which counters of a set the rules read. */
struct reading_plan {
	const struct schema *schema;
	struct fleet_counter *counters;
};

struct collection {
	struct fleet *fleet;
	const char *top;
	VEC(struct recording) recordings;
	VEC(struct reading_plan) plans;
	row_list rows;
};

bool holds_recordings(const char *path)
{
	char start[SIGNATURE_SIZE];
	struct stat status;
	bool is_recording;
	int fd;

	if (stat(path, &status))
		return false;
	if (!S_ISREG(status.st_mode) || (fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
		return S_ISDIR(status.st_mode);
	is_recording = read(fd, start, sizeof(start)) == sizeof(start) &&
		       memcmp(start, MARKER_SIGNATURE, sizeof(start)) == 0;
	close(fd);
	return is_recording;
}

static const char *place_of(const struct collection *collection, const char *path)
{
	const char *below = path + strlen(collection->top);

	return *below ? below + strspn(below, "/") : path;
}

/* Its first sample names its host. With none, the recording's own name has to do. */
static void add_recording(struct collection *collection, const char *path, bool is_folder)
{
	struct source *source = replay_open(&(struct replay_options){ path }, (struct demand){ 0 });
	struct recording recording = { xstrndup(path, strlen(path)), .is_folder = is_folder };
	struct tick tick = { 0 };

	recording.place = place_of(collection, recording.path);
	if (view_take(source, &tick)) {
		recording.origin = tick.origin;
		recording.first_ns = tick.wall_ns;
		recording.goes_by_place = !tick.origin.host[0];
		vec_push(&collection->recordings, recording);
	} else {
		struct fleet_host *host = fleet_host(collection->fleet, recording.place);

		host->bad_output = true;
		fleet_fail_host(collection->fleet, host,
				source->problems.count ? source->problems.at[0].what
						       : "it has no samples");
		free(recording.path);
	}
	tick_free(&tick);
	source->close(source);
}

static bool is_of_a_recorder(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
	file_list files = { 0 };
	const bool has_files = fd >= 0 && !folder_list(fd, false, &files) && files.count;

	files_free(&files);
	if (fd >= 0)
		close(fd);
	return has_files;
}

static int is_listed(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && strcmp(entry->d_name, "lost+found") != 0;
}

/* What people leave beside data. Any other file may be all that is left of a recording. */
static bool is_remark(const char *name)
{
	return glob_match("README*", name) || glob_match("*.txt", name) ||
	       glob_match("*.md", name) || glob_match("*.log", name);
}

static void search(struct collection *collection, const char *path, const char *name,
		   unsigned int depth)
{
	struct dirent **entries = NULL;
	struct stat_error err;
	struct stat status;
	int count = 0;

	if (stat(path, &status) || (S_ISDIR(status.st_mode) &&
				    (count = scandir(path, &entries, is_listed, alphasort)) < 0)) {
		error_system(&err, errno, "cannot read %s", path);
		fleet_add_problem(collection->fleet, &err);
	} else if (!S_ISDIR(status.st_mode)) {
		if (S_ISREG(status.st_mode) && (!is_remark(name) || holds_recordings(path)))
			add_recording(collection, path, false);
	} else if (depth && (!count || depth == DEPTH_MAX || is_of_a_recorder(path))) {
		add_recording(collection, path, true);
	} else {
		for (int i = 0; i < count; i++) {
			const size_t size = strlen(path) + strlen(entries[i]->d_name) + 2;
			char *below = xcalloc(size, 1);

			snprintf(below, size, "%s%s%s", path,
				 path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
			search(collection, below, entries[i]->d_name, depth + 1);
			free(below);
		}
	}
	while (count > 0)
		free(entries[--count]);
	free(entries);
}

static int recording_order(const void *a, const void *b)
{
	const struct recording *left = a, *right = b;
	const int order = strcmp(left->origin.host, right->origin.host);

	if (order)
		return order;
	return left->first_ns != right->first_ns ? COMPARE(left->first_ns, right->first_ns)
						 : strcmp(left->path, right->path);
}

/* Whether two recordings under one host name are of different hosts, as with "localhost". */
static bool are_namesakes(const struct recording *earlier, const struct recording *later)
{
	if (strcmp(earlier->origin.boot, later->origin.boot) == 0)
		return earlier->origin.netns != later->origin.netns;
	return (earlier->is_folder && later->is_folder) ||
	       later->first_ns - earlier->first_ns < FLEET_STRETCH_NS;
}

static void mark_namesakes(struct collection *collection)
{
	struct recording *all = collection->recordings.at;

	for (size_t first = 0, end; first < collection->recordings.count; first = end) {
		bool has_namesakes = false;

		for (end = first + 1; end < collection->recordings.count &&
				      strcmp(all[end].origin.host, all[first].origin.host) == 0;
		     end++)
			has_namesakes |= are_namesakes(&all[end - 1], &all[end]);
		for (size_t i = first; i < end; i++)
			all[i].goes_by_place |= has_namesakes;
	}
}

static const struct fleet_counter *counters_of(struct collection *collection,
					       const struct schema *schema)
{
	struct reading_plan plan = { schema };

	vec_for_each(known, &collection->plans)
		if (known->schema == schema)
			return known->counters;
	plan.counters = xcalloc(schema->count + 1, sizeof(*plan.counters));
	for (size_t i = 0; i < schema->count; i++)
		plan.counters[i] = fleet_counter(collection->fleet, schema->name[i].text);
	vec_push(&collection->plans, plan);
	return plan.counters;
}

static void add_deltas(struct collection *collection, struct fleet_link *link,
		       const struct row *row, int64_t end_ns)
{
	for (size_t set = 0; set < row->meter_count; set++) {
		const struct meter *meter = row->meters[set];
		const struct fleet_counter *counters =
			meter->schema ? counters_of(collection, meter->schema) : NULL;

		for (size_t i = 0; counters && i < meter->schema->count; i++)
			if (counters[i].signal < SIGNAL_TRAFFIC && meter->at[i].has_delta)
				fleet_add_delta(link, counters[i], (double)meter->at[i].delta,
						end_ns);
	}
	for (enum counter_role role = ROLE_RX_BYTES; role <= ROLE_TX_BYTES; role++) {
		const struct tally bytes = row_throughput(row, role);

		if (bytes.has_delta)
			fleet_add_delta(link,
					fleet_counter(collection->fleet, counter_role_name(role)),
					(double)bytes.delta, end_ns);
	}
}

static void add_identity(struct fleet *fleet, struct fleet_host *host, struct fleet_link *link,
			 const struct sampled_link *sampled)
{
	struct device_info identity = sampled->identity;

	if (sampled->hops.count) {
		link->has_pcie = true;
		link->pcie_is_downgraded = link_pcie_is_downgraded(sampled);
	}
	if (sampled->status[PART_IDENTITY].state != PART_READ)
		return;
	link->board = fleet_text(fleet, identity.board);
	link->firmware = fleet_text(fleet, identity.firmware);
	link->link_layer = fleet_text(fleet, identity.link_layer);
	link->is_vf = identity.is_vf;
	link->is_auxiliary = is_auxiliary(&identity);
	for (char *rest = identity.addresses; rest;)
		fleet_add_own_address(fleet, host, link, strsep(&rest, ","));
}

static double timeouts_of(struct collection *collection, const struct meter *meter)
{
	const struct fleet_counter *counters =
		meter->schema ? counters_of(collection, meter->schema) : NULL;
	uint64_t timeouts = 0;

	for (size_t i = 0; counters && i < meter->schema->count; i++)
		if (counters[i].signal == SIGNAL_TIMEOUTS && meter->at[i].has_delta)
			timeouts = MAX(timeouts, meter->at[i].delta);
	return (double)timeouts;
}

static void add_groups(struct collection *collection, struct fleet_link *link,
		       const struct sampled_link *sampled)
{
	vec_for_each(account, &sampled->groups) {
		if (account->group.by == BY_JOB)
			fleet_add_job(collection->fleet, link, account->group.name);
		else
			fleet_add_peer(collection->fleet, link, account->group.name,
				       timeouts_of(collection, &account->meter));
	}
}

static void add_sample(struct collection *collection, struct fleet_host *host,
		       const struct sample *sample)
{
	const bool is_covered = sample->ticks > 1 && !sample->after_gap;

	rows_group(sample, BY_LINK, &collection->rows);
	vec_for_each(row, &collection->rows) {
		const struct sampled_link *sampled = row->link;
		const struct link *name = &sampled->link;
		const struct fleet_interval interval = { sample->wall_ns,
							 sampled->is_new ? 0 : sample->interval_ns,
							 sampled->has_state,
							 link_is_active(sampled),
							 sampled->rate.bits_per_second,
							 row->trouble };
		struct fleet_link *link;

		host->hides_links |= sampled->presence == LINK_RENAMED_AWAY;
		link = fleet_link(collection->fleet, host, name->netns.name, name->name,
				  name->port);
		if (link && sampled->presence == LINK_REMOVED && !sample->rebooted &&
		    !host->hides_links)
			link->was_removed = true;
		if (!link || sampled->presence != LINK_PRESENT)
			continue;
		add_identity(collection->fleet, host, link, sampled);
		add_deltas(collection, link, row, sample->wall_ns);
		add_groups(collection, link, sampled);
		fleet_end_interval(link, &interval);
	}
	if (is_covered)
		fleet_cover(host, sample->wall_ns, MIN(sample->interval_ns, sample->wall_ns));
}

static struct sample new_sample(void)
{
	return (struct sample){ .skip_processes = true,
				.groupings = GROUPING_BIT(BY_JOB) | GROUPING_BIT(BY_PEER) };
}

/* Deltas from a sample long before the range would bring in what happened outside of it. */
static bool is_wanted(const struct fleet *fleet, const struct fleet_host *host,
		      const struct tick *tick)
{
	return tick->wall_ns >= host->last_ns &&
	       fleet->from_ns - tick->wall_ns <= 2 * tick->recorded_interval_ns + NS_PER_S;
}

static void read_recording(struct collection *collection, const struct recording *recording)
{
	struct fleet *fleet = collection->fleet;
	struct fleet_host *host = fleet_host(
		fleet, recording->goes_by_place ? recording->place : recording->origin.host);
	const struct replay_options options = { recording->path, fleet->from_ns, fleet->to_ns };
	struct source *source = replay_open(&options, (struct demand){ .parts = PARTS });
	struct sample sample = new_sample();
	struct tick tick = { 0 };
	bool has_ticks = false;

	while (view_take(source, &tick)) {
		has_ticks = true;
		if (!sample.ticks && !is_wanted(fleet, host, &tick)) {
			tick_free(&tick);
			continue;
		}
		host->hides_links |= tick.origin.is_partial;
		sample_apply(&sample, &tick);
		if (sample.list_error.cause)
			fleet_fail_host(fleet, host, sample.list_error.what);
		add_sample(collection, host, &sample);
	}
	/* One of a host's files may well be outside of the range. */
	vec_for_each(problem, &source->problems)
		if (has_ticks || problem->cause != ENODATA)
			fleet_fail_host(fleet, host, problem->what);
	source->close(source);
	sample_free(&sample);
}

void read_recordings(struct fleet *fleet, const char *path)
{
	struct collection collection = { fleet, path };
	struct stat_error err;

	search(&collection, path, "", 0);
	vec_sort(&collection.recordings, recording_order);
	mark_namesakes(&collection);
	vec_for_each(recording, &collection.recordings) {
		read_recording(&collection, recording);
		free(recording->path);
	}
	vec_for_each(host, &fleet->hosts)
		fleet_end_host(*host);
	if (!fleet->hosts.count && !fleet->problems.count) {
		error_set(&err, ENODATA, "%s holds no recordings", path);
		fleet_add_problem(fleet, &err);
	}
	vec_for_each(plan, &collection.plans)
		free(plan->counters);
	vec_free(&collection.plans);
	vec_free(&collection.rows);
	vec_free(&collection.recordings);
}
