// SPDX-License-Identifier: GPL-2.0-or-later
/* Ticks through a file or a folder, against the same ticks given directly. */
#include <bsd/string.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording/folder.h"
#include "recording/recorder.h"
#include "recording/replay.h"
#include "recording/writer.h"
#include "script.h"
#include "unit.h"

#define ALL_PARTS (PART_BIT(PART_COUNT) - 1)
#define AT(seconds) ((1700000000 + (int64_t)(seconds)) * NS_PER_S)
#define FILE_PATH "file"
#define FOLDER "folder"

static struct stat_error err;
static char home[4096], scratch[64];

static int enter_scratch(void **state)
{
	(void)state;
	strcpy(scratch, "/tmp/recording_test.XXXXXX");
	return !getcwd(home, sizeof(home)) || !mkdtemp(scratch) || chdir(scratch);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

static int leave_scratch(void **state)
{
	(void)state;
	return chdir(home) || nftw(scratch, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static struct recorder *recorder_for(struct recorder_options options)
{
	struct recorder *recorder = recorder_open(&options, &err);

	assert_non_null(recorder);
	return recorder;
}

static struct source *replay(const char *path, int64_t from_ns, int64_t to_ns)
{
	return replay_open(&(struct replay_options){ path, from_ns, to_ns },
			   (struct demand){ ALL_PARTS });
}

static enum source_event step(struct source *source, struct tick *tick)
{
	struct source_wait wait;

	tick_free(tick);
	return source->step(source, tick, &wait);
}

#define assert_same(a, b, field) assert_int_equal((a)->field, (b)->field)
#define assert_same_bytes(a, b, field) \
	assert_memory_equal(&(a)->field, &(b)->field, sizeof((a)->field))

static void assert_same_set(const struct counter_set *a, const struct counter_set *b)
{
	assert_ptr_equal(a->schema, b->schema);
	for (size_t i = 0; i < set_size(a); i++) {
		const struct counter_stats *x = &a->at[i], *y = &b->at[i];

		assert_same(x, y, value);
		assert_same(x, y, delta);
		assert_same(x, y, total);
		assert_same_bytes(x, y, rate);
		assert_same(x, y, has_value);
		assert_same(x, y, has_delta);
		assert_same(x, y, has_rate);
		assert_same(x, y, partial);
		assert_same(x, y, lost);
		assert_true(llabs(x->read_ns - y->read_ns) <= NS_PER_S / 100);
		if (x->delta)
			assert_same(a, b, interval_ns);
	}
}

static void assert_same_link(const struct sampled_link *a, const struct sampled_link *b)
{
	assert_string_equal(a->link.name, b->link.name);
	assert_same(a, b, serial);
	assert_same(a, b, presence);
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		assert_int_equal(value_compare(a->facts[id], b->facts[id]), 0);
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		assert_same(a, b, status[id].state);
		assert_same(a, b, status[id].error_is_new);
		assert_same_set(&a->sets[id], &b->sets[id]);
	}
	assert_same(a, b, counters.count);
	for (size_t i = 0; i < a->counters.count; i++) {
		assert_same(a, b, counters.at[i].serial);
		assert_same_set(&a->counters.at[i].set, &b->counters.at[i].set);
	}
	assert_same(a, b, accounts[BY_PROCESS].count);
	for (size_t i = 0; i < a->accounts[BY_PROCESS].count; i++) {
		const struct account *x = &a->accounts[BY_PROCESS].at[i],
				     *y = &b->accounts[BY_PROCESS].at[i];

		assert_same(x, y, owner.pid);
		assert_same(x, y, uncounted);
		assert_string_equal(x->workload.slurm_job, y->workload.slurm_job);
		assert_same_set(&x->set, &y->set);
	}
}

static void change_something(struct script *script, uint64_t *seed)
{
	static const char *const names[] = { "rx_write_requests", "out_of_buffer", "port_rcv_data",
					     "symbol_error", "rx_prio3_pause" };
	struct script_link *link = script->links.at[draw(seed) % script->links.count];
	const struct thread *thread = script->threads.at[draw(seed) % script->threads.count];
	const uint32_t lqpn = draw(seed) % 6, cntn = draw(seed) % 3;
	const uint64_t amount = draw(seed) >> draw(seed) % 64;
	const uint64_t choice = draw(seed) % 100;
	char name[16];

	snprintf(name, sizeof(name), "mlx5_%u", (unsigned int)(draw(seed) % 100000));
	if (choice < 30)
		script_add(link, names[draw(seed) % ARRAY_SIZE(names)], amount);
	else if (choice < 55 && script_qp(link, lqpn))
		script_qp_add(link, lqpn, names[draw(seed) % 2], amount);
	else if (choice < 55)
		script_bind(link, lqpn, thread, cntn, draw(seed) % 3);
	else if (choice < 62 && script_qp(link, lqpn))
		script_destroy_qp(link, lqpn);
	else if (choice < 80)
		link->outcome[draw(seed) % PART_COUNT] = PART_DEFERRED + draw(seed) % 4;
	else if (choice < 84 && script_counter(link, cntn))
		script_counter(link, cntn)->failing ^= true;
	else if (choice < 88)
		*script_value(link, names[draw(seed) % ARRAY_SIZE(names)]) = 0;
	else if (choice < 92)
		link->state.state = 1 + draw(seed) % 4;
	else if (choice < 95)
		script_move(script, thread, draw(seed) % 3 + 1);
	else if (choice < 97)
		script_rename(link, name);
	else if (choice < 99)
		script_plug(script, name);
	else if (link != script->links.at[0])
		link->presence = LINK_REMOVED;
}

TEST(replay_gives_the_numbers_of_the_live_view)
{
	for (uint64_t run = 0, seed; seed = run, run < 40; run++) {
		const char *path = run % 2 ? FOLDER : FILE_PATH;
		struct recorder *recorder =
			recorder_for(run % 2 ? (struct recorder_options){ .directory = path }
					     : (struct recorder_options){ path });
		struct script *script = script_new();
		struct sample live = { .groupings = GROUPING_BIT(BY_PROCESS) }, replayed = live;
		struct tick tick = { 0 };
		struct source *source;
		int64_t step_ns = 0;

		script_plug(script, "mlx5_0");
		script_spawn(script, 100, "job");
		script_spawn(script, 101, "not\xff UTF-8");
		for (size_t i = 0; i < 300; i++) {
			struct tick *taken;

			for (uint64_t changes = draw(&seed) % 4; changes--;)
				change_something(script, &seed);
			vec_for_each(link, &script->links)
				(*link)->delay_ns = (int64_t)(draw(&seed) % 900) * 10000;
			script->time_ns += draw(&seed) % 60 ? (int64_t)(draw(&seed) % 2) * NS_PER_MS
							    : 1000 * NS_PER_S;
			step_ns += draw(&seed) % 80
					   ? 0
					   : ((int64_t)(draw(&seed) % 9000) - 4500) * NS_PER_MS;
			taken = script_tick(script);
			taken->wall_ns += step_ns;
			assert_int_equal(recorder_add(recorder, taken, &err), 0);
		}
		assert_int_equal(recorder_close(recorder, &err), 0);
		source = replay(path, 0, 0);
		vec_for_each(original, &script->ticks) {
			assert_int_equal(step(source, &tick), SOURCE_TICK);
			assert_same(original, &tick, time_ns);
			assert_same(original, &tick, wall_ns);
			assert_int_equal(tick.after_gap,
					 live.ticks && tick.time_ns - live.time_ns > 2 * NS_PER_S);
			original->after_gap = tick.after_gap;
			sample_apply(&live, original);
			sample_apply(&replayed, &tick);
			assert_same(&live, &replayed, links.count);
			for (size_t i = 0; i < live.links.count; i++)
				assert_same_link(live.links.at[i], replayed.links.at[i]);
		}
		assert_int_equal(step(source, &tick), SOURCE_END);
		assert_int_equal(source->problems.count, 0);
		source->close(source);
		sample_free(&live);
		sample_free(&replayed);
		script_free(script);
		assert_int_equal(nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS), 0);
	}
}

/* Gives every field that the script leaves at zero a value. */
static void fill_in(struct part *part)
{
	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const struct fact_info *info = &fact_table[id];

		part_set_fact(&part[info->part], id,
			      id % 5 == 4		  ? ABSENT_VALUE
			      : info->type == TYPE_REAL	  ? real_value(-0.25 * id, 2)
			      : info->type == TYPE_NUMBER ? number_value(1000 + id)
			      : info->type == TYPE_FLAG	  ? flag_value(id % 2)
							  : fact_text(id, info->key));
	}
	vec_push(&part[PART_SPEED].members, (struct bond_member){ "eth1", true });
	part[PART_COUNTERS].qps.qps.at->is_pending = true;
	vec_push(&part[PART_COUNTERS].qps.failed, (struct failed_qp){ 4, 178, { "192.0.2.7" } });
	part[PART_SETTINGS].settings =
		(struct settings){ { 1, 3, true, true }, { 0 }, 10, 1, 1, 1, 1 };
	vec_push(&part[PART_SETTINGS].settings.statistics,
		 (struct statistic){ "cc", 7, true, true });
	vec_push(&part[PART_PCIE].hops, (struct pcie_hop){ "a", "b", 8000, 8, 32000, 16 });
	script_names(&part[PART_PCIE].values, FAMILY_PCIE, NAMES("x", "y"));
	part[PART_PCIE].values.value[0] = UINT64_MAX;
	part[PART_PCIE].values.state = xmemdup((uint8_t[]){ VALUE_KNOWN, VALUE_DEFERRED }, 2);
	error_set(&err, EMSGSIZE, "what");
	error_hint(&err, "hint");
	part_set(&part[PART_COUNTERS], PART_FAILED, &err);
	vec_push(&part[PART_COUNTERS].counters, (struct qp_counter){ 1, 9, .oversized = true });
}

static void assert_same_facts(const struct part *was, const struct part *now, enum part_id id)
{
	for (enum fact_id fact = 0; fact < FACT_COUNT; fact++) {
		if (fact_table[fact].part != id)
			continue;
		assert_same(was + id, now + id, facts[fact].state);
		assert_same(was + id, now + id, facts[fact].decimals);
		assert_int_equal(value_compare(was[id].facts[fact], now[id].facts[fact]), 0);
	}
}

TEST(rare_fields_survive_and_reach_a_replay_that_starts_later)
{
	struct recorder *recorder = recorder_for((struct recorder_options){ FILE_PATH });
	struct script *script = script_new();
	struct script_link *link = script_plug(script, "mlx5_0");
	const struct part *was, *now;
	struct tick tick = { 0 };
	struct source *source;

	script_bind(link, 178, script_spawn(script, 100, "job"), 4, BIND_AUTO_PID);
	for (size_t i = 0; i < 1300; i++) {
		struct tick *taken;

		link->outcome[PART_IDENTITY] = link->outcome[PART_PCIE] = i ? PART_DEFERRED : 0;
		taken = script_tick(script);
		if (!i)
			fill_in(taken->readings.at->links.at->part);
		assert_int_equal(recorder_add(recorder, taken, &err), 0);
	}
	recorder_close(recorder, &err);
	was = script->ticks.at->readings.at->links.at->part;
	source = replay(FILE_PATH, 0, 0);
	assert_int_equal(step(source, &tick), SOURCE_TICK);
	now = tick.readings.at->links.at->part;
	for (enum part_id id = 0; id < PART_COUNT; id++)
		assert_same_facts(was, now, id);
	assert_same_bytes(was + PART_SPEED, now + PART_SPEED, members.at[0]);
	assert_same_bytes(was + PART_COUNTERS, now + PART_COUNTERS, qps.failed.at[0]);
	assert_true(now[PART_COUNTERS].qps.qps.at->is_pending);
	assert_true(now[PART_SETTINGS].settings.is_followed);
	assert_same(was + PART_SETTINGS, now + PART_SETTINGS, settings.mode.mask);
	assert_string_equal(now[PART_SETTINGS].settings.statistics.at->name, "cc");
	assert_int_equal(now[PART_COUNTERS].error->cause, EMSGSIZE);
	assert_string_equal(now[PART_COUNTERS].error->hint, "hint");
	assert_true(now[PART_COUNTERS].counters.at[1].oversized);
	for (int64_t second = 1; second < 1300; second += 625) {
		source->seek(source, AT(second) + 1);
		assert_int_equal(step(source, &tick), SOURCE_TICK);
		assert_int_equal(tick.wall_ns, AT(second));
		now = tick.readings.at->links.at->part;
		assert_same_facts(was, now, PART_IDENTITY);
		assert_same_bytes(was + PART_PCIE, now + PART_PCIE, hops.at[0]);
		assert_same(was + PART_PCIE, now + PART_PCIE, values.schema);
		assert_same(was + PART_PCIE, now + PART_PCIE, values.value[0]);
		assert_same(was + PART_PCIE, now + PART_PCIE, values.state[1]);
		assert_same(was + PART_PCIE, now + PART_PCIE, ended_ns);
		assert_int_equal(now[PART_DRIVER].counters.count, 1);
		assert_false(now[PART_DRIVER].counters_unchanged);
		assert_int_equal(step(source, &tick), SOURCE_TICK);
		assert_int_equal(tick.readings.at->links.at->part[PART_PCIE].state, PART_DEFERRED);
		assert_true(tick.readings.at->links.at->part[PART_DRIVER].counters_unchanged);
	}
	tick_free(&tick);
	source->close(source);
	script_free(script);
}

/* A host whose one counter tells each tick's number. */
static struct tick *numbered_tick(struct script *script)
{
	if (!script->links.count)
		script_plug(script, "mlx5_0");
	*script_value(script->links.at[0], "port_rcv_data") = script->ticks.count * 1000003;
	return script_tick(script);
}

static size_t number_of(const struct tick *tick)
{
	const uint64_t value = tick->readings.at->links.at->part[PART_PORT].values.value[0];

	assert_int_equal(value % 1000003, 0);
	return value / 1000003;
}

static void add_ticks(struct recorder *recorder, struct script *script, size_t count,
		      int64_t clock_ns)
{
	while (count--) {
		struct tick *tick = numbered_tick(script);

		tick->wall_ns += clock_ns;
		tick->is_recorded = true;
		tick->recorded_interval_ns = script->interval_ns;
		assert_int_equal(recorder_add(recorder, tick, &err), 0);
	}
}

/* The numbers of the ticks, as in "0-4|7-9!": a bar for a gap, and a mark for each problem. */
static const char *story_of(struct source *source)
{
	static char text[256];
	struct tick tick = { 0 };
	int64_t time_ns = 0;
	size_t last = 0, length = 0, run = 0;

	text[0] = '\0';
	for (; step(source, &tick) == SOURCE_TICK; last = number_of(&tick)) {
		const char *mark = tick.after_gap ? "|" : length ? "," : "";

		assert_true(tick.time_ns > time_ns);
		time_ns = tick.time_ns;
		if (!length || tick.after_gap || number_of(&tick) != last + 1)
			run = length +=
				(size_t)sprintf(text + length, "%s%zu", mark, number_of(&tick));
		else
			length = run + (size_t)sprintf(text + run, "-%zu", number_of(&tick));
	}
	vec_for_each(problem, &source->problems) {
		strlcat(text, "!", sizeof(text));
		err = *problem;
	}
	source->problems.count = 0;
	return text;
}

static const char *story(const char *path, int64_t from_ns, int64_t to_ns)
{
	struct source *source = replay(path, from_ns, to_ns);
	const char *text = story_of(source);

	source->close(source);
	return text;
}

static void save(const uint8_t *bytes, size_t size)
{
	int fd;

	unlink(FILE_PATH);
	fd = open(FILE_PATH, O_WRONLY | O_CREAT, 0600);
	assert_int_equal(write(fd, bytes, size), size);
	close(fd);
}

/* Three blocks of four ticks. `ends` gets the size of the file after each tick. */
static byte_list three_blocks(size_t ends[12])
{
	struct recording_writer writer = { 0 };
	struct script *script = script_new();
	byte_list bytes = { 0 };

	for (size_t i = 0; i < 12; i++) {
		script->origin.core = i / 4;
		assert_int_equal(recording_writer_add(&writer, numbered_tick(script), &bytes, &err),
				 0);
		ends[i] = bytes.count;
	}
	recording_writer_end(&writer, &bytes);
	recording_writer_free(&writer);
	script_free(script);
	return bytes;
}

TEST(a_file_cut_at_any_byte_gives_every_whole_sample)
{
	size_t ends[12], whole = 0;
	byte_list bytes = three_blocks(ends);

	for (size_t size = 0; size <= bytes.count; size++) {
		char wanted[32];

		whole += whole < 12 && ends[whole] <= size;
		snprintf(wanted, sizeof(wanted),
			 whole > 1 ? "0-%zu"
			 : whole   ? "0"
				   : "!",
			 whole - 1);
		save(bytes.at, size);
		assert_string_equal(story(FILE_PATH, 0, 0), wanted);
	}
	vec_free(&bytes);
}

TEST(a_flipped_byte_costs_only_its_block_and_is_reported)
{
	size_t ends[12];
	byte_list bytes = three_blocks(ends);
	uint64_t seed = 1;

	for (size_t at = 0; at < bytes.count * 2; at++) {
		const uint8_t flip = at < bytes.count ? 0xff : (uint8_t)(1U << draw(&seed) % 8);
		unsigned int given = 0, blocks_hurt = 0;
		struct tick tick = { 0 };
		struct source *source;

		bytes.at[at % bytes.count] ^= flip;
		save(bytes.at, bytes.count);
		bytes.at[at % bytes.count] ^= flip;
		source = replay(FILE_PATH, at % 2 ? AT(1) : 0, 0);
		while (step(source, &tick) == SOURCE_TICK) {
			const size_t number = number_of(&tick);

			assert_int_equal(tick.wall_ns, AT(number + 1));
			assert_true(tick.after_gap || !given || given >> (number - 1) & 1);
			given |= 1U << number;
		}
		for (size_t block = 0; block < 3; block++)
			blocks_hurt += (given >> 4 * block & 0xf) != 0xf;
		if (blocks_hurt > 1 || (blocks_hurt && !source->problems.count))
			fail_msg("byte %zu: ticks %#x, %zu problems", at, given,
				 source->problems.count);
		source->close(source);
	}
	vec_free(&bytes);
}

TEST(a_range_starts_at_the_tick_before_it_and_says_what_is_there)
{
	static const struct {
		int64_t from, to;
		const char *story, *hint;
	} cases[] = {
		{ 1, 0, "0-199|200-299" },
		{ 61, 181, "1-3" },
		{ 90, 200, "1-3" },
		{ 3590, 3700, "59-61" },
		{ 0, 61, "0-1" },
		{ 11950, 22100, "199|200-201" },
		{ -50, -10, "!", "it begins" },
		{ 13000, 14000, "!", "nearest" },
		{ 90000, 0, "!", "it runs from" },
	};

	for (int in_folder = 0; in_folder < 2; in_folder++) {
		const char *path = in_folder ? FOLDER : FILE_PATH;
		struct recorder *recorder = recorder_for((struct recorder_options){
			in_folder ? NULL : path, in_folder ? path : NULL });
		struct script *script = script_new();

		script->interval_ns = 60 * NS_PER_S;
		add_ticks(recorder, script, 200, 0);
		script->time_ns += 10000 * NS_PER_S;
		add_ticks(recorder, script, 100, 0);
		recorder_close(recorder, &err);
		for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
			assert_string_equal(story(path, cases[i].from ? AT(cases[i].from) : 0,
						  cases[i].to ? AT(cases[i].to) : 0),
					    cases[i].story);
			if (cases[i].hint)
				assert_contains(err.hint, cases[i].hint);
		}
		script_free(script);
	}
}

TEST(restarts_reboots_and_clock_steps_lose_nothing)
{
	const struct recorder_options options = { .directory = FOLDER };
	struct recorder *recorder = recorder_for(options);
	struct script *script = script_new();

	add_ticks(recorder, script, 10, 0);
	assert_null(recorder_open(&options, &err));
	assert_int_equal(err.cause, EBUSY);
	recorder_close(recorder, &err);
	recorder = recorder_for(options);
	add_ticks(recorder, script, 10, 0);
	/* A year ahead, which must delete nothing, and then 15 seconds behind. */
	add_ticks(recorder, script, 5, NS_PER_S * 365 * 86400);
	add_ticks(recorder, script, 5, -15 * NS_PER_S);
	strcpy(script->origin.boot, "another");
	script->time_ns = NS_PER_S;
	add_ticks(recorder, script, 5, 100 * NS_PER_S);
	assert_string_equal(story(FOLDER, 0, 0), "0-29|30-34");
	assert_string_equal(story(FOLDER, AT(12), AT(13)), "11-12|26-27");
	script->origin = (struct origin){ "stranger", "third" };
	add_ticks(recorder, script, 5, 100 * NS_PER_S);
	recorder_close(recorder, &err);
	assert_string_equal(story(FOLDER, 0, 0), "0-29|30-34!");
	assert_contains(err.what, "stranger");
	script_free(script);
}

static uint64_t folder_size(file_list *files)
{
	const int folder = open(FOLDER, O_RDONLY);
	struct stat status;
	uint64_t size = 0;

	assert_int_equal(folder_list(folder, false, files), 0);
	vec_for_each(file, files) {
		assert_int_equal(fstatat(folder, file->name, &status, 0), 0);
		size += (uint64_t)status.st_size;
	}
	close(folder);
	return size;
}

TEST(a_folder_keeps_to_its_limits_and_a_missing_file_is_reported)
{
	struct recorder *recorder = recorder_for(
		(struct recorder_options){ .directory = FOLDER, .keep_ns = 80 * NS_PER_S });
	struct script *script = script_new();
	file_list files = { 0 };
	char path[PATH_MAX];

	close(open(FOLDER "/00000001-notes.rdmastat", O_CREAT | O_WRONLY, 0600));
	add_ticks(recorder, script, 205, 0);
	recorder_close(recorder, &err);
	assert_string_equal(story(FOLDER, 0, 0), "120-204");
	folder_size(&files);
	snprintf(path, sizeof(path), FOLDER "/%s", files.at[1].name);
	assert_int_equal(unlink(path), 0);
	assert_string_equal(story(FOLDER, 0, 0), "120-129|140-204!");
	recorder =
		recorder_for((struct recorder_options){ .directory = FOLDER, .max_size = 65536 });
	for (size_t i = 0; i < 60; i++) {
		add_ticks(recorder, script, 100, 0);
		assert_in_range(folder_size(&files), i < 50 ? 0 : 49152, 65536);
	}
	recorder_close(recorder, &err);
	assert_int_equal(access(FOLDER "/00000001-notes.rdmastat", F_OK), 0);
	vec_free(&files);
	script_free(script);
}

TEST(a_piece_that_is_cut_at_any_byte_says_so)
{
	struct recorder *recorder =
		recorder_for((struct recorder_options){ FILE_PATH, .is_piece = true });
	struct script *script = script_new();
	struct stat status;

	add_ticks(recorder, script, 3, 0);
	script->origin.core++;
	add_ticks(recorder, script, 3, 0);
	recorder_close(recorder, &err);
	assert_string_equal(story(FILE_PATH, 0, 0), "0-5");
	assert_string_equal(story(FILE_PATH, AT(1), AT(2)), "0-1");
	assert_int_equal(stat(FILE_PATH, &status), 0);
	for (off_t size = status.st_size; size--;) {
		assert_int_equal(truncate(FILE_PATH, size), 0);
		assert_contains(story(FILE_PATH, 0, 0), "!");
	}
	script_free(script);
}

TEST(a_cut_or_missing_file_is_reported_across_restarts)
{
	struct script *script = script_new();
	file_list files = { 0 };
	struct stat status;
	char path[PATH_MAX];

	for (size_t i = 0; i < 3; i++) {
		struct recorder *recorder =
			recorder_for((struct recorder_options){ .directory = FOLDER });

		add_ticks(recorder, script, 5, 0);
		recorder_close(recorder, &err);
	}
	assert_string_equal(story(FOLDER, 0, 0), "0-14");
	folder_size(&files);
	snprintf(path, sizeof(path), FOLDER "/%s", files.at[1].name);
	assert_int_equal(stat(path, &status), 0);
	assert_int_equal(truncate(path, status.st_size - MARKER_SIZE - 5), 0);
	assert_string_equal(story(FOLDER, 0, 0), "0-8|10-14!");
	assert_int_equal(unlink(path), 0);
	assert_string_equal(story(FOLDER, 0, 0), "0-4|10-14!");
	vec_free(&files);
	script_free(script);
}

TEST(a_device_that_starts_late_keeps_its_own_parts_on_one_link)
{
	struct recorder *recorder = recorder_for((struct recorder_options){ FILE_PATH });
	static const char *const patterns[] = { "mlx5_0", "mlx5_0/1", "mlx5_0/2" };
	struct tick tick = { .time_ns = NS_PER_S, .wall_ns = AT(0) };
	struct reading reading = { 0 };

	error_set(&err, ETIMEDOUT, "late");
	for (uint32_t port = 1; port <= 2; port++) {
		vec_push(&reading.links,
			 (struct link_reading){ { .name = "mlx5_0", .port = port, .ports = 2 } });
		part_set(&vec_last(&reading.links)->part[PART_DEVICE], PART_LATE, &err);
	}
	vec_push(&tick.readings, reading);
	assert_int_equal(recorder_add(recorder, &tick, &err), 0);
	tick.time_ns += NS_PER_S;
	tick.wall_ns += NS_PER_S;
	part_set(&reading.links.at[0].part[PART_DEVICE], PART_UNSUPPORTED, NULL);
	part_set(&reading.links.at[1].part[PART_DEVICE], PART_READ, NULL);
	assert_int_equal(recorder_add(recorder, &tick, &err), 0);
	recorder_close(recorder, &err);
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		struct link_selector selector = { 0 };
		struct source *source;

		link_patterns_parse(patterns[i], &selector.include, &err);
		source = replay_open(&(struct replay_options){ FILE_PATH, 0, 0, &selector },
				     (struct demand){ PARTS_OF_LINK });
		step(source, &tick);
		assert_int_equal(step(source, &tick), SOURCE_TICK);
		vec_for_each(link, &tick.readings.at->links)
			assert_int_equal(link->part[PART_DEVICE].state,
					 i || link->link.port == 2 ? PART_READ : PART_UNSUPPORTED);
		source->close(source);
		link_selector_free(&selector);
	}
	tick_free(&tick);
}

TEST(a_full_disk_leaves_a_gap_and_no_damage)
{
	struct recorder *recorder = recorder_for((struct recorder_options){ FILE_PATH });
	struct script *script = script_new();
	struct rlimit usual;
	struct stat status;
	int failures = 0;

	add_ticks(recorder, script, 5, 0);
	signal(SIGXFSZ, SIG_IGN);
	assert_int_equal(stat(FILE_PATH, &status), 0);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ (rlim_t)status.st_size + 7, usual.rlim_max });
	for (int i = 0; i < 3; i++)
		failures += recorder_add(recorder, numbered_tick(script), &err) == -EFBIG;
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_int_equal(failures, 3);
	assert_true(recorder_can_resume(recorder));
	add_ticks(recorder, script, 5, 0);
	recorder_close(recorder, &err);
	assert_string_equal(story(FILE_PATH, 0, 0), "0-4|8-12");
	script_free(script);
}

TEST(following_starts_at_the_newest_tick_and_crosses_files)
{
	struct recorder *recorder = recorder_for(
		(struct recorder_options){ .directory = FOLDER, .keep_ns = 80 * NS_PER_S });
	struct script *script = script_new();
	struct source *source;

	add_ticks(recorder, script, 35, 0);
	source = replay_open(&(struct replay_options){ FOLDER, .follow = true },
			     (struct demand){ ALL_PARTS });
	assert_string_equal(story_of(source), "34");
	assert_int_equal(step(source, &(struct tick){ 0 }), SOURCE_WAITING);
	add_ticks(recorder, script, 30, 0);
	assert_string_equal(story_of(source), "35-64");
	add_ticks(recorder, script, 1, 0);
	assert_string_equal(story_of(source), "65");
	recorder_close(recorder, &err);
	source->close(source);
	script_free(script);
}

static void remove_all(const char *path)
{
	assert_int_equal(nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS), 0);
}

TEST(a_deleted_file_or_folder_is_made_again)
{
	struct recorder *folder = recorder_for((struct recorder_options){ .directory = FOLDER });
	struct script *script = script_new();
	struct recorder *file;
	struct source *source;

	add_ticks(folder, script, 3, 0);
	assert_false(recorder_has_restarted(folder));
	source = replay_open(&(struct replay_options){ FOLDER, .follow = true },
			     (struct demand){ ALL_PARTS });
	assert_string_equal(story_of(source), "2");
	remove_all(FOLDER "/00000001-20231114T221321Z.rdmastat");
	add_ticks(folder, script, 1, 0);
	assert_true(recorder_has_restarted(folder));
	add_ticks(folder, script, 1, 0);
	assert_false(recorder_has_restarted(folder));
	assert_string_equal(story(FOLDER, 0, 0), "3-4");
	assert_string_equal(story_of(source), "3-4");

	remove_all(FOLDER);
	add_ticks(folder, script, 2, 0);
	assert_string_equal(story(FOLDER, 0, 0), "5-6");
	assert_string_equal(story_of(source), "5-6");
	assert_null(recorder_open(&(struct recorder_options){ .directory = FOLDER }, &err));
	source->close(source);

	remove_all(FOLDER);
	file = recorder_for((struct recorder_options){ FOLDER });
	assert_int_not_equal(recorder_add(folder, numbered_tick(script), &err), 0);
	assert_false(recorder_can_resume(folder));
	recorder_close(folder, &err);

	add_ticks(file, script, 2, 0);
	remove_all(FOLDER);
	add_ticks(file, script, 2, 0);
	recorder_close(file, &err);
	assert_string_equal(story(FOLDER, 0, 0), "10-11");
	script_free(script);
}

static unsigned int mode_of(const char *path)
{
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return status.st_mode & 0777;
}

TEST(a_private_recorder_closes_new_and_old_files_to_others)
{
	static const char *const names[] = { FOLDER "/00000001-20231114T221321Z.rdmastat",
					     FOLDER "/00000002-20231114T221322Z.rdmastat" };
	const mode_t mask = umask(022);
	struct script *script = script_new();

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct recorder *recorder = recorder_for((struct recorder_options){
			.directory = FOLDER, .is_private = i, .group = getegid() });

		add_ticks(recorder, script, 1, 0);
		recorder_close(recorder, &err);
		assert_int_equal(mode_of(names[0]), i ? 0640 : 0644);
	}
	assert_int_equal(mode_of(names[1]), 0640);
	umask(mask);
	script_free(script);
}

TEST(links_are_selected_by_the_name_that_they_had)
{
	struct recorder *recorder = recorder_for((struct recorder_options){ FILE_PATH });
	struct script *script = script_new();
	struct link_selector selector = { 0 };
	struct tick tick = { 0 };
	glob_list globs = { 0 };
	struct source *source;
	const struct part *part;

	script_plug(script, "mlx5_0");
	script_plug(script, "mlx5_1");
	add_ticks(recorder, script, 1, 0);
	script_rename(script->links.at[1], "storage");
	add_ticks(recorder, script, 2, 0);
	recorder_close(recorder, &err);
	link_patterns_parse("mlx5_1", &selector.include, &err);
	globs_parse("out_of_buffer", &globs, &err);
	source = replay_open(&(struct replay_options){ FILE_PATH, 0, 0, &selector, &globs },
			     (struct demand){ PARTS_OF_LINK });
	step(source, &tick);
	assert_true(tick.readings.count == 1 && tick.readings.at->links.at->link.named);
	part = tick.readings.at->links.at->part;
	assert_int_equal(values_state(&part[PART_DRIVER].values, 0), VALUE_SKIPPED);
	assert_int_equal(values_state(&part[PART_DRIVER].values, 1), VALUE_KNOWN);
	assert_int_equal(part[PART_NETDEV].state, PART_UNSUPPORTED);
	assert_int_equal(part[PART_SPEED].state, PART_SKIPPED);
	step(source, &tick);
	assert_true(tick.readings.count == 1 && tick.readings.at->renamed_away);
	step(source, &tick);
	assert_true(!tick.readings.count && tick.unmatched.count == 1);
	assert_contains(tick.unmatched.at->hint, "storage/1");
	tick_free(&tick);
	source->close(source);
	link_selector_free(&selector);
	words_free(&globs);
	script_free(script);
}

/* Each tick of a replay: its links, "-" for one that moved away, and "?" for each problem. */
static struct phrase places_in(const char *words)
{
	struct link_selector selector = { 0 };
	struct phrase places = { "" };
	struct tick tick = { 0 };
	struct source *source;

	if (words)
		globs_parse(words, &selector.netns, &err);
	source = replay_open(&(struct replay_options){ FILE_PATH, 0, 0, &selector },
			     (struct demand){ PARTS_OF_LINK });
	while (step(source, &tick) == SOURCE_TICK) {
		const struct reading *reading = tick.readings.at;

		phrase_add(&places, "%s%.*s%s",
			   !reading		 ? ""
			   : reading->moved_away ? "-"
						 : reading->links.at->link.netns.name,
			   (int)tick.unmatched.count, "???", tick.origin.is_partial ? "!" : "");
	}
	source->close(source);
	link_selector_free(&selector);
	return places;
}

TEST(a_recording_carries_each_change_of_namespace_and_netns_selects_in_it)
{
	static const struct netns_label way[] = {
		{ "host" }, { "blue" }, { "blue", "trainer", "ml" }, { "host" }
	};
	static const struct {
		const char *words, *places;
	} cases[] = {
		{ NULL, "host, blue, blue, host?, host!, -!" },
		{ "all", "host, blue, blue, host?, host!, -!" },
		{ "host", "host, -?, ?, host, host!, -?!" },
		{ "bl*", "?, blue, blue, -??, ?!, ?!" },
		{ "trainer", "?, ?, blue, -??, ?!, ?!" },
		{ "ml/trainer,all", "host?, blue?, blue, host??, host?!, -?!" },
		{ "web/trainer", "?, ?, ?, ??, ?!, ?!" },
	};
	struct recorder *recorder = recorder_for((struct recorder_options){ FILE_PATH });
	struct script *script = script_new();
	struct script_link *link = script_plug(script, "mlx5_0");
	struct tick *tick = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(way); i++) {
		link->link.netns = way[i];
		tick = script_tick(script);
		error_set(&err, EXDEV, "a namespace cannot be entered");
		if (i == ARRAY_SIZE(way) - 1)
			vec_push(&tick->unmatched, err);
		assert_int_equal(recorder_add(recorder, tick, &err), 0);
	}
	script->origin.is_partial = true;
	assert_int_equal(recorder_add(recorder, script_tick(script), &err), 0);
	link->presence = LINK_RENAMED_AWAY;
	tick = script_tick(script);
	tick->readings.at->moved_away = true;
	assert_int_equal(recorder_add(recorder, tick, &err), 0);
	recorder_close(recorder, &err);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(places_in(cases[i].words).text, cases[i].places);
	script_free(script);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_SCRATCH(replay_gives_the_numbers_of_the_live_view),
		IN_SCRATCH(rare_fields_survive_and_reach_a_replay_that_starts_later),
		IN_SCRATCH(a_file_cut_at_any_byte_gives_every_whole_sample),
		IN_SCRATCH(a_flipped_byte_costs_only_its_block_and_is_reported),
		IN_SCRATCH(a_range_starts_at_the_tick_before_it_and_says_what_is_there),
		IN_SCRATCH(restarts_reboots_and_clock_steps_lose_nothing),
		IN_SCRATCH(a_folder_keeps_to_its_limits_and_a_missing_file_is_reported),
		IN_SCRATCH(a_piece_that_is_cut_at_any_byte_says_so),
		IN_SCRATCH(a_cut_or_missing_file_is_reported_across_restarts),
		IN_SCRATCH(a_device_that_starts_late_keeps_its_own_parts_on_one_link),
		IN_SCRATCH(a_full_disk_leaves_a_gap_and_no_damage),
		IN_SCRATCH(following_starts_at_the_newest_tick_and_crosses_files),
		IN_SCRATCH(a_deleted_file_or_folder_is_made_again),
		IN_SCRATCH(a_private_recorder_closes_new_and_old_files_to_others),
		IN_SCRATCH(links_are_selected_by_the_name_that_they_had),
		IN_SCRATCH(a_recording_carries_each_change_of_namespace_and_netns_selects_in_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
