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
#include "inputs.h"
#include "recording/folder.h"
#include "recording/replay.h"

/* Enough for HOST/var/lib/rdmastat below a rack's folder, and an end to links that loop. */
#define DEPTH_MAX 6
/* Recordings that begin closer together than this are not those of one host's two boots. */
#define REBOOT_NS (60 * NS_PER_S)

struct recording {
	char *path;
	const char *place; /* its path below the fleet's folder */
	struct origin origin;
	int64_t first_ns; /* of all of it, whatever the range */
	bool is_folder;
	bool goes_by_place; /* since another host has its host's name */
};

struct collection {
	struct fleet *fleet;
	const char *top;
	VEC(struct recording) recordings;
	struct fleet_host *host; /* that is being read */
	struct sample sample;	 /* of that host, through all of its recordings */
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
	struct recording recording = { xstrdup(path), .is_folder = is_folder };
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

	vec_free(&files);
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
	} else if (depth && (!count || depth == DEPTH_MAX)) {
		add_recording(collection, path, true);
	} else {
		/* A recorder's files are one recording. Folders beside them may hold others. */
		const bool is_recording = depth && is_of_a_recorder(path);

		if (is_recording)
			add_recording(collection, path, true);
		for (int i = 0; i < count; i++) {
			const size_t size = strlen(path) + strlen(entries[i]->d_name) + 2;
			char *below = xcalloc(size, 1);

			snprintf(below, size, "%s%s%s", path,
				 path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
			if (!is_recording || (!stat(below, &status) && S_ISDIR(status.st_mode)))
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
	       later->first_ns - earlier->first_ns < REBOOT_NS;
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

static double timeouts_of(const struct counter_set *set)
{
	uint64_t timeouts = 0;

	set_for_each_moved(i, set)
		if (set->info[i]->signal == MEANS_TIMEOUT && set->at[i].has_delta)
			timeouts = MAX(timeouts, set->at[i].delta);
	return (double)timeouts;
}

static void add_qps(struct fleet *fleet, struct fleet_host *host, const struct sampled_link *link)
{
	struct link_qps *qps = fleet_qps(fleet, host, &link->link);

	vec_for_each(account, &link->accounts[BY_JOB])
		fleet_add_job(fleet, qps, account->group.name);
	vec_for_each(account, &link->accounts[BY_PEER])
		fleet_add_peer(fleet, qps, account->group.name, timeouts_of(&account->set));
}

static void add_signals(struct fleet *fleet, const struct sampled_link *link)
{
	for (const struct counter_set *set = link->sets; set < link->sets + PART_COUNT; set++)
		for (size_t i = 0; i < set_size(set); i++)
			fleet->signals |= SIGNAL_MASK(set->info[i]->signal);
}

static void add_tick(struct collection *collection, struct tick *tick)
{
	struct fleet_host *host = collection->host;
	struct sample *sample = &collection->sample;

	sample_apply(sample, tick);
	engine_add_sample(&host->engine, sample);
	vec_for_each(link, &sample->links)
		if ((*link)->presence == LINK_PRESENT)
			add_qps(collection->fleet, host, *link);
	if (sample->ticks > 1 && !sample->after_gap && !sample->rebooted)
		fleet_cover(host, sample->wall_ns, MIN(sample->interval_ns, sample->wall_ns));
}

static void end_host(struct collection *collection)
{
	vec_for_each(link, &collection->sample.links)
		add_signals(collection->fleet, *link);
	sample_free(&collection->sample);
	collection->sample =
		(struct sample){ .groupings = GROUPING_BIT(BY_JOB) | GROUPING_BIT(BY_PEER) };
}

/* Whether a recording's samples count from this one on. It may repeat another of its host's. */
static bool begin_at(struct collection *collection, struct tick *tick)
{
	const int64_t close_ns = 2 * tick->recorded_interval_ns + NS_PER_S;
	const struct sample *sample = &collection->sample;

	/* Deltas from a sample long before the range would bring in what happened outside of it. */
	if (!sample->ticks)
		return collection->fleet->from_ns - tick->wall_ns <= close_ns;
	if (strcmp(tick->origin.boot, sample->origin.boot) != 0) {
		tick->after_gap = true;
		if (tick->wall_ns < sample->wall_ns)
			fleet_fail_host(collection->fleet, collection->host,
					"recordings of two boots overlap, and a part was left out: "
					"several hosts have this name, or its clock was set back");
		return tick->wall_ns >= sample->wall_ns;
	}
	tick->after_gap = tick->time_ns - sample->time_ns > close_ns;
	return tick->time_ns > sample->time_ns;
}

static void read_recording(struct collection *collection, const struct recording *recording)
{
	struct fleet *fleet = collection->fleet;
	struct fleet_host *host = fleet_host(
		fleet, recording->goes_by_place ? recording->place : recording->origin.host);
	const struct replay_options options = { recording->path, fleet->from_ns, fleet->to_ns };
	struct source *source = replay_open(
		&options, (struct demand){ .parts = PARTS_OF_EVIDENCE | PART_BIT(PART_QPS) });
	bool has_ticks = false, has_begun = false;
	struct tick tick = { 0 };

	if (host != collection->host)
		end_host(collection);
	collection->host = host;
	while (view_take(source, &tick)) {
		has_ticks = true;
		has_begun = has_begun || begin_at(collection, &tick);
		if (has_begun)
			add_tick(collection, &tick);
		else
			tick_free(&tick);
	}
	/* One of a host's files may well be outside of the range. */
	vec_for_each(problem, &source->problems)
		if (has_ticks || problem->cause != ENODATA)
			fleet_fail_host(fleet, host, problem->what);
	source->close(source);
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
	end_host(&collection);
	if (!fleet->hosts.count && !fleet->problems.count) {
		error_set(&err, ENODATA, "%s holds no recordings", path);
		fleet_add_problem(fleet, &err);
	}
	vec_free(&collection.recordings);
}
