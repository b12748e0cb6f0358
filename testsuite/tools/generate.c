// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * generate output|directory PATH START SECONDS INTERVAL LINKS PROCESSES MOVING [driver]
 *
 * Writes the recording of an imagined mlx5 host, from START in seconds since 1970. Each link has
 * every counter that the catalogue knows for it, and the processes take turns on the links, with a
 * QP counter each. In every sample MOVING of a link's counters, spread over its three sets or all
 * of its driver's, and three of each process's, grow by a random amount below a million. Ticks and
 * reads are late by up to 0.2 ms. The same arguments give the same bytes.
 */
#include <err.h>
#include <stdio.h>

#include "recording/parts.h"
#include "recording/recorder.h"

#define GROWTH_MAX 1000000
#define JITTER_NS 200000
#define READ_NS 300000
#define RARE_NS (60 * NS_PER_S)
#define PROCESS_MOVING 3
#define QPS_EACH 8
#define PRIORITIES 8

static const enum part_id sets[] = { PART_DRIVER, PART_PORT, PART_NETDEV };

static uint64_t draw(uint64_t below)
{
	static unsigned short seed[3];

	return (uint64_t)nrand48(seed) % below;
}

/* A catalogue's name may be a pattern for each priority, with one wildcard. */
static const struct schema *schema_of(enum counter_family family, enum counter_family source)
{
	const struct schema *schema;
	word_list names = { 0 };

	for (size_t i = 0; i < catalogue_size; i++) {
		const char *name = catalogue[i].name, *wild = strpbrk(name, "*?[");
		const char *rest = !wild ? "" : *wild == '[' ? strchr(wild, ']') + 1 : wild + 1;
		char text[128];

		for (int n = 0; catalogue[i].family == family && n < (wild ? PRIORITIES : 1); n++) {
			if (wild)
				snprintf(text, sizeof(text), "%.*s%d%s", (int)(wild - name), name,
					 n, rest);
			vec_push(&names, xstrndup(wild ? text : name, sizeof(text)));
		}
	}
	schema = schema_intern(source, (const char *const *)names.at, names.count);
	vec_for_each(name, &names)
		free(*name);
	vec_free(&names);
	return schema;
}

/* A few settings and FEC counts. The other facts of their parts are absent. */
static void describe_causes(struct part *part)
{
	static const char *const fec[] = { "fec_corrected_blocks", "fec_uncorrectable_blocks" };

	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const struct fact_info *info = &fact_table[id];

		if (PART_BIT(info->part) & PARTS_OF_CAUSES)
			part_set_fact(&part[info->part], id, ABSENT_VALUE);
	}
	part_set_fact(&part[PART_CONFIG], FACT_RDMA_MTU, number_value(4096));
	part_set_fact(&part[PART_CONFIG], FACT_PFC, fact_text(FACT_PFC, "3"));
	part_set_fact(&part[PART_CONFIG], FACT_RELAXED_ORDERING, flag_value(true));
	values_reset(&part[PART_OPTICS].values, schema_intern(FAMILY_NETDEV, fec, ARRAY_SIZE(fec)),
		     VALUE_KNOWN);
}

static void move_optics(struct part *optics)
{
	optics->values.value[0] += draw(GROWTH_MAX);
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (fact_table[id].part == PART_OPTICS && fact_table[id].type == TYPE_REAL)
			part_set_fact(optics, id, real_value((double)draw(20) / 100, 2));
}

static void describe(struct link_reading *link, uint32_t index)
{
	static const char *const texts[FACT_COUNT] = {
		[FACT_SPEED_TEXT] = "400 Gb/sec", [FACT_WIDTH] = "4X",
		[FACT_FIRMWARE] = "28.39.1002",	  [FACT_BOARD] = "MT_0000000838",
		[FACT_MODEL] = "MT4129",	  [FACT_DRIVER] = "mlx5_core",
		[FACT_LINK_LAYER] = "Ethernet",
	};
	char pci_address[32];
	struct part *part = link->part;
	const struct schema *driver = schema_of(FAMILY_MLX5, FAMILY_UNKNOWN);
	struct port_state state = { PORT_STATE_ACTIVE, 5, .netdev_index = index + 2 };

	link->link = (struct link){ index, 1, 1 };
	snprintf(link->link.name, sizeof(link->link.name), "mlx5_%u", index);
	snprintf(state.netdev, sizeof(state.netdev), "eth%u", index);
	snprintf(pci_address, sizeof(pci_address), "0000:%02x:00.0", index + 1);
	for (enum part_id id = 0; id < PART_COUNT; id++)
		part[id].state = id == PART_DEVICE ? PART_UNSUPPORTED : PART_READ;
	part[PART_STATE].port_state = part[PART_NETDEV].port_state = state;
	part_set_fact(&part[PART_SPEED], FACT_SPEED, number_value(UINT64_C(400000000000)));
	part_set_fact(&part[PART_IDENTITY], FACT_PCI_ADDRESS,
		      fact_text(FACT_PCI_ADDRESS, pci_address));
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (texts[id])
			part_set_fact(&part[fact_table[id].part], id, fact_text(id, texts[id]));
	describe_causes(part);
	part[PART_SETTINGS].settings = (struct settings){ .lifespan_ms = 10, true, true, true };
	for (uint32_t i = 0; i < driver->count; i++)
		vec_push(&part[PART_SETTINGS].settings.statistics,
			 (struct statistic){ driver->name[i].text, i, .enabled = true });
	vec_push(&part[PART_PCIE].hops,
		 (struct pcie_hop){ "0000:01:00.0", "0000:00:01.0", 32000, 16, 32000, 16 });
	values_reset(&part[PART_PCIE].values, schema_of(FAMILY_PCIE, FAMILY_PCIE), VALUE_KNOWN);
	values_reset(&part[PART_DRIVER].values, driver, VALUE_KNOWN);
	values_reset(&part[PART_PORT].values, schema_of(FAMILY_PORT, FAMILY_PORT), VALUE_KNOWN);
	values_reset(&part[PART_NETDEV].values, schema_of(FAMILY_NETDEV, FAMILY_NETDEV),
		     VALUE_KNOWN);
}

static void add_process(struct part *part, uint32_t number)
{
	char cgroups[] = "0::/system.slice/slurmstepd.scope/job_4711/step_0/user/task_0\n";
	const struct thread thread = {
		{ OWNER_PROCESS, 4000 + number, 1000, "train" }, 4000 + number, "train", cgroups
	};

	for (enum part_id id = PART_COUNTERS; id <= PART_DRIVER; id++) {
		struct qp_counter counter = { 1, number, .automatic = true,
					      .creator.tid = thread.tid };

		values_reset(&counter.values, part[PART_DRIVER].values.schema, VALUE_KNOWN);
		for (uint32_t i = 0; i < QPS_EACH; i++) {
			vec_push(&counter.lqpns, 200 + number * QPS_EACH + i);
			qp_table_add(&part[id == PART_DRIVER ? PART_QPS : id].qps,
				     *vec_last(&counter.lqpns), 2, &thread);
		}
		vec_push(&part[id].counters, counter);
	}
}

/* Traffic moves first, as on a healthy link. */
static size_t nth_mover(const struct schema *schema, size_t n)
{
	for (int traffic = 1; traffic >= 0; traffic--)
		for (size_t i = 0; i < schema->count; i++)
			if ((schema_info(schema)[i]->class == CLASS_TRAFFIC) == traffic && !n--)
				return i;
	errx(1, "there are not that many counters");
}

static void move(struct part *part, size_t moving, size_t set_count)
{
	struct part *driver = &part[PART_DRIVER];

	for (size_t n = 0; n < moving; n++) {
		struct values *values = &part[sets[n % set_count]].values;

		values->value[nth_mover(values->schema, n / set_count)] += draw(GROWTH_MAX);
	}
	for (size_t each = 0; each < driver->counters.count; each++) {
		for (size_t n = 0; n < PROCESS_MOVING; n++) {
			const size_t i = nth_mover(driver->values.schema, n);
			const uint64_t growth = draw(GROWTH_MAX);

			driver->values.value[i] += growth;
			driver->counters.at[each].values.value[i] += growth;
			part[PART_COUNTERS].counters.at[each].values.value[i] += growth;
		}
	}
}

/* The tick borrows what the model's parts point to. */
static void take_reading(const struct link_reading *model, int64_t now_ns, bool rare_too,
			 struct link_reading *link)
{
	*link = *model;
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		struct part *part = &link->part[id];

		if (!rare_too && part_table[id].period_ns)
			*part = (struct part){ PART_DEFERRED };
		if (part->state != PART_READ)
			continue;
		part->began_ns =
			now_ns + (int64_t)id * (READ_NS + JITTER_NS) + (int64_t)draw(JITTER_NS);
		part->ended_ns = part->began_ns + READ_NS + (int64_t)draw(JITTER_NS);
	}
}

int main(int argc, char **argv)
{
	struct tick tick = { { "node17", "7c1f3a52-90de-4b6e-a1c8-5d2e8f04b7a9", "6.12.0" },
			     .is_recorded = true };
	struct recorder_options options = { .keep_ns = INT64_MAX, .max_size = UINT64_MAX };
	int64_t start, seconds, interval, links, processes, moving;
	int64_t *const numbers[] = { &start, &seconds, &interval, &links, &processes, &moving };
	struct link_reading *models;
	struct recorder *recorder;
	struct stat_error error;

	if (argc < 9)
		errx(2, "usage: generate output|directory PATH START SECONDS INTERVAL LINKS "
			"PROCESSES MOVING [driver]");
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		*numbers[i] = strtoll(argv[3 + i], NULL, 10);
	if (interval < 1 || links < 1)
		errx(2, "INTERVAL and LINKS must be at least 1");
	*(strcmp(argv[1], "output") == 0 ? &options.output : &options.directory) = argv[2];
	recorder = recorder_open(&options, &error);
	if (!recorder)
		errx(1, "%s", error.what);
	models = xcalloc((size_t)links, sizeof(*models));
	for (uint32_t i = 0; i < links; i++) {
		describe(&models[i], i);
		vec_push(&tick.readings, (struct reading){ { xcalloc(1, sizeof(*models)), 1, 1 } });
	}
	for (uint32_t i = 0; i < processes; i++)
		add_process(models[i % links].part, i);
	tick.recorded_interval_ns = interval * NS_PER_S;
	for (int64_t ns = 0; ns <= seconds * NS_PER_S; ns += tick.recorded_interval_ns) {
		tick.time_ns = 1000 * NS_PER_S + ns + (int64_t)draw(JITTER_NS);
		tick.wall_ns = tick.time_ns + (start - 1000) * NS_PER_S;
		for (size_t i = 0; i < tick.readings.count; i++) {
			move(models[i].part, (size_t)moving, argc > 9 ? 1 : ARRAY_SIZE(sets));
			if (ns % RARE_NS == 0)
				move_optics(&models[i].part[PART_OPTICS]);
			take_reading(&models[i], tick.time_ns, ns % RARE_NS == 0,
				     tick.readings.at[i].links.at);
		}
		if (recorder_add(recorder, &tick, &error))
			errx(1, "%s", error.what);
	}
	if (recorder_close(recorder, &error))
		errx(1, "%s", error.what);
	for (size_t i = 0; i < tick.readings.count; i++)
		*tick.readings.at[i].links.at = models[i];
	tick_free(&tick);
	free(models);
	return 0;
}
