// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * imagine lines|metrics SEED HOSTS TICKS START FAULT CLUSTER
 * imagine recordings SEED HOSTS TICKS START FAULT FOLDER
 *
 * Writes an imagined cluster (unit/world.h) of hosts with 8 links, from START in seconds since
 * 1970: as clush's lines, as OpenMetrics for promtool without the last line, or as a recording for
 * each host. It says the culprit's host and link on stderr.
 *
 * Recordings take the FAULT "settings" too: each of the first hosts is then set up or used unlike
 * the rest in one way.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "../unit/world.h"
#include "recording/recorder.h"

#define RAILS 8
#define FIRST_OF_PORT SYMBOL_ERRORS
#define FIRST_OF_NETDEV PAUSE_SENT_US

struct scene {
	struct world world;
	int64_t start_s;
	const char *place; /* the cluster, or the folder */
	struct recorder **recorders;
	word_list paths;
	bool has_settings;
};

static int64_t now_s(const struct scene *scene)
{
	return scene->start_s + (int64_t)scene->world.tick * WORLD_TICK_S;
}

static void put_link_row(const struct scene *scene, uint32_t number, uint32_t rail)
{
	const struct world_host *host = &scene->world.hosts[number];
	const struct world_link *link = &host->links[rail];

	printf("{\"ifname\":\"mlx5_%u\",\"port\":1,\"state\":\"%s\",\"speed\":%u000000000,\"time\":"
	       "%" PRId64 ",\"interval\":%d,\"host\":\"%s\",\"board\":\"%s\",\"firmware\":\"%s\","
	       "\"addresses\":[\"%s\"],\"delta\":",
	       rail, link->is_up ? "ACTIVE" : "DOWN", link->gbits, now_s(scene) + host->skew_s,
	       WORLD_TICK_S, host->name, host->board, host->firmware,
	       world_address(number, rail).text);
	for (size_t i = 0; i < WORLD_COUNTERS; i++)
		printf("%c\"%s\":%" PRIu64, i ? ',' : '{', world_counter_names[i], link->delta[i]);
	printf("}}");
}

/* A row of "qp watch by job" or "by peer" for QPs that have no counter. */
static void put_group_row(const struct scene *scene, uint32_t number, uint32_t rail, const char *by,
			  const char *name)
{
	const struct world_host *host = &scene->world.hosts[number];

	printf("{\"ifname\":\"mlx5_%u\",\"port\":1,\"%s\":\"%s\",\"group\":\"named\",\"pids\":[900]"
	       ","
	       "\"cntn\":[],\"time\":%" PRId64 ",\"interval\":1,\"delta\":{},\"rate\":{},"
	       "\"counted\":false,\"host\":\"%s\"}",
	       rail, by, name, now_s(scene) + host->skew_s, host->name);
}

static void put_job_row(const struct scene *scene, uint32_t number, uint32_t rail)
{
	char job[16];

	snprintf(job, sizeof(job), "%u", scene->world.hosts[number].job);
	put_group_row(scene, number, rail, "job", job);
}

static void put_peer_rows(const struct scene *scene, uint32_t number, uint32_t rail)
{
	const struct world_host *host = &scene->world.hosts[number];

	vec_for_each(peer, &host->peers) {
		if (peer != host->peers.at)
			putchar(',');
		put_group_row(scene, number, rail, "peer", world_address(*peer, rail).text);
	}
}

static void put_line(const struct scene *scene, uint32_t number,
		     void (*put_row)(const struct scene *scene, uint32_t number, uint32_t rail))
{
	printf("%s: ", scene->world.hosts[number].name);
	for (uint32_t rail = 0; rail < RAILS; rail++) {
		putchar(rail ? ',' : '[');
		put_row(scene, number, rail);
	}
	puts("]");
}

static void write_lines(struct scene *scene, uint32_t number)
{
	const struct world *world = &scene->world;
	const struct world_host *host = &world->hosts[number];

	if (world->tick && host->answers)
		put_line(scene, number, put_link_row);
	if (world->tick == 1 && host->answers && host->job)
		put_line(scene, number, put_job_row);
	if (world->tick == 1 && host->answers && host->peers.count)
		put_line(scene, number, put_peer_rows);
	if (world->tick == world->ticks && !host->answers)
		printf("clush: %s: exited with exit code 255\n", host->name);
}

/* `labels` starts with a comma, and `rail` is RAILS for a series of the host. */
static void put_series(const struct scene *scene, uint32_t number, uint32_t rail, const char *name,
		       const char *labels, uint64_t value)
{
	printf("%s{cluster=\"%s\",job=\"rdma\",instance=\"%s:9879\"%s", name, scene->place,
	       world_address(number, 99).text, labels);
	if (rail < RAILS)
		printf(",device=\"mlx5_%u\"%s", rail,
		       strcmp(name, "rdma_device_info") == 0 ? "" : ",port=\"1\"");
	printf("} %" PRIu64 " %" PRId64 "\n", value, now_s(scene) - number % 7);
}

static void put_link_series(const struct scene *scene, uint32_t number, uint32_t rail)
{
	static const char *const pauses[] = { "duration", "duration", "frames", "frames" };
	const struct world_host *host = &scene->world.hosts[number];
	const struct world_link *link = &host->links[rail];
	char name[64], labels[128];

	put_series(scene, number, rail, "rdma_port_state_id", "", link->is_up ? 4 : 1);
	put_series(scene, number, rail, "rdma_port_rate_bytes_per_second", "",
		   (link->is_up ? link->gbits : 10) * UINT64_C(125000000));
	put_series(scene, number, rail, "rdma_scrape_link_success", "", 1);
	put_series(scene, number, rail, "rdma_port_info",
		   ",link_layer=\"Ethernet\",is_vf=\"false\"", 1);
	snprintf(labels, sizeof(labels), ",board_id=\"%s\",firmware_version=\"%s\"", host->board,
		 host->firmware);
	put_series(scene, number, rail, "rdma_device_info", labels, 1);
	snprintf(labels, sizeof(labels), ",address=\"%s\"", world_address(number, rail).text);
	put_series(scene, number, rail, "rdma_port_address_info", labels, 1);
	for (size_t i = 0; i < WORLD_COUNTERS; i++) {
		snprintf(name, sizeof(name), "rdma_%s%s_total", i <= RX_BYTES ? "throughput_" : "",
			 world_counter_names[i]);
		labels[0] = '\0';
		if (i >= FIRST_OF_NETDEV) {
			snprintf(name, sizeof(name), "rdma_roce_pfc_pause_%s_total",
				 pauses[i - FIRST_OF_NETDEV]);
			snprintf(labels, sizeof(labels), ",direction=\"%.2s\",priority=\"3\"",
				 world_counter_names[i]);
		}
		put_series(scene, number, rail, name, labels, link->total[i]);
	}
	snprintf(labels, sizeof(labels), ",pid=\"900\",job_id=\"%u\"", host->job);
	if (host->job)
		put_series(scene, number, rail, "rdma_process_counted_qps", labels, 0);
	vec_for_each(peer, &host->peers) {
		snprintf(labels, sizeof(labels), ",pid=\"900\",peer=\"%s\"",
			 world_address(*peer, rail).text);
		put_series(scene, number, rail, "rdma_process_peer_info", labels, 1);
	}
}

static void write_metrics(struct scene *scene, uint32_t number)
{
	const struct world_host *host = &scene->world.hosts[number];
	char labels[32];

	put_series(scene, number, RAILS, "up", "", host->answers);
	if (!host->answers)
		return;
	snprintf(labels, sizeof(labels), ",host=\"%s\"", host->name);
	put_series(scene, number, RAILS, "rdma_host_info", labels, 1);
	put_series(scene, number, RAILS, "rdma_scrape_success", "", 1);
	for (uint32_t rail = 0; rail < RAILS; rail++)
		put_link_series(scene, number, rail);
}

static void read_values(struct part *part, enum counter_family source,
			const struct world_link *link, size_t first, size_t end)
{
	values_reset(&part->values, schema_intern(source, world_counter_names + first, end - first),
		     VALUE_KNOWN);
	memcpy(part->values.value, link->total + first, (end - first) * sizeof(*link->total));
}

static void read_qps(struct qp_table *qps, const struct world_host *host, uint32_t rail)
{
	struct thread thread = { { OWNER_PROCESS, 900, 1000, "train" }, 900, "train" };

	snprintf(thread.names.job, sizeof(thread.names.job), "%u", host->job);
	vec_for_each(each, &host->peers) {
		struct peer peer = { "" };

		snprintf(peer.text, sizeof(peer.text), "%s", world_address(*each, rail).text);
		vec_push(&qps->peers, peer);
	}
	vec_sort(&qps->peers, peer_compare);
	for (uint32_t i = 0; i < qps->peers.count; i++) {
		qp_table_add(qps, 200 + i, QP_TYPE_RC, &thread);
		vec_last(&qps->qps)->peer = i + 1;
	}
}

static void set_identity(struct part *parts, enum fact_id id, const char *text)
{
	part_set_fact(&parts[PART_IDENTITY], id, fact_text(id, text));
}

static void read_link(const struct world_host *host, uint32_t number, uint32_t rail, int64_t now_ns,
		      struct link_reading *reading)
{
	const struct world_link *link = &host->links[rail];
	struct part *part = reading->part;

	reading->link = (struct link){ rail, 1, 1 };
	snprintf(reading->link.name, sizeof(reading->link.name), "mlx5_%u", rail);
	for (enum part_id id = 0; id < PART_COUNT; id++)
		part[id] = id >= PART_DEVICE || id == PART_SETTINGS
				   ? (struct part){ PART_UNSUPPORTED }
				   : (struct part){ PART_READ, NULL, now_ns, now_ns };
	part[PART_STATE].port_state =
		(struct port_state){ link->is_up ? PORT_STATE_ACTIVE : 1, 5, "eth0", 2 };
	part[PART_NETDEV].port_state = part[PART_STATE].port_state;
	part_set_fact(&part[PART_SPEED], FACT_SPEED,
		      number_value(link->gbits * UINT64_C(1000000000)));
	set_identity(part, FACT_LINK_LAYER, "Ethernet");
	set_identity(part, FACT_BOARD, host->board);
	set_identity(part, FACT_FIRMWARE, host->firmware);
	set_identity(part, FACT_ADDRESSES, world_address(number, rail).text);
	read_values(&part[PART_DRIVER], FAMILY_UNKNOWN, link, TIMEOUTS, FIRST_OF_PORT);
	read_values(&part[PART_NETDEV], FAMILY_NETDEV, link, FIRST_OF_NETDEV, WORLD_COUNTERS);
	values_reset(&part[PART_PORT].values,
		     schema_intern(FAMILY_PORT,
				   (const char *const[]){ "port_xmit_data", "port_rcv_data",
							  "symbol_error", "port_rcv_errors",
							  "link_downed" },
				   5),
		     VALUE_KNOWN);
	memcpy(part[PART_PORT].values.value,
	       (uint64_t[]){ link->total[TX_BYTES] / 4, link->total[RX_BYTES] / 4,
			     link->total[SYMBOL_ERRORS], link->total[CRC_ERRORS],
			     link->total[LINK_DOWNED] },
	       5 * sizeof(uint64_t));
	read_qps(&part[PART_QPS].qps, host, rail);
}

static void set_choice(struct part *parts, enum fact_id id, const char *text)
{
	part_set_fact(&parts[fact_table[id].part], id,
		      text[0] ? fact_text(id, text) : ABSENT_VALUE);
}

static void read_settings(uint32_t number, uint32_t rail, int64_t now_ns, struct part *parts)
{
	parts[PART_CONFIG] = parts[PART_OPTICS] = (struct part){ PART_READ, NULL, now_ns, now_ns };
	values_reset(&parts[PART_OPTICS].values, schema_intern(FAMILY_NETDEV, NULL, 0),
		     VALUE_KNOWN);
	set_choice(parts, FACT_PFC, number == 0 ? "none" : "3");
	part_set_fact(&parts[PART_SPEED], FACT_MTU, number_value(number == 1 ? 1500 : 9000));
	part_set_fact(&parts[PART_CONFIG], FACT_GID_INDEX, number_value(number == 2 ? 5 : 3));
	set_choice(parts, FACT_GPU, "0000:18:00.0");
	set_choice(parts, FACT_ACS_REDIRECT, number == 3 ? "0000:15:00.0,0000:16:00.0" : "");
	set_choice(parts, FACT_FEC, number == 4 && rail == 2 ? "none" : "rs");
	set_choice(parts, FACT_IOMMU, number == 5 ? "DMA-FQ" : "identity");
	if (number == 6 && rail == 4)
		memset(parts[PART_PORT].values.value, 0, 2 * sizeof(uint64_t));
}

static void write_recordings(struct scene *scene, uint32_t number)
{
	const struct world_host *host = &scene->world.hosts[number];
	struct tick tick = { .time_ns = (now_s(scene) - scene->start_s + 1000) * NS_PER_S,
			     .wall_ns = (now_s(scene) + host->skew_s) * NS_PER_S,
			     .is_recorded = true,
			     .recorded_interval_ns = WORLD_TICK_S * NS_PER_S };
	struct stat_error error;
	char *path;

	if (!scene->world.tick) {
		if (asprintf(&path, "%s/%s.rdmastat", scene->place, host->name) < 0)
			err(1, "asprintf");
		vec_push(&scene->paths, path);
		scene->recorders[number] =
			recorder_open(&(struct recorder_options){ path }, &error);
		if (!scene->recorders[number])
			errx(1, "%s", error.what);
	}
	snprintf(tick.origin.host, sizeof(tick.origin.host), "%s", host->name);
	snprintf(tick.origin.boot, sizeof(tick.origin.boot), "%s", host->name);
	for (uint32_t rail = 0; host->answers && rail < RAILS; rail++) {
		vec_push(&tick.readings,
			 (struct reading){ { xcalloc(1, sizeof(struct link_reading)), 1, 1 } });
		read_link(host, number, rail, tick.time_ns, vec_last(&tick.readings)->links.at);
		if (scene->has_settings)
			read_settings(number, rail, tick.time_ns,
				      vec_last(&tick.readings)->links.at->part);
	}
	if ((host->answers && recorder_add(scene->recorders[number], &tick, &error)) ||
	    (scene->world.tick == scene->world.ticks &&
	     recorder_close(scene->recorders[number], &error)))
		errx(1, "%s", error.what);
	tick_free(&tick);
}

int main(int argc, char **argv)
{
	struct scene scene = { .world.is_uniform = true };
	struct world *world = &scene.world;
	void (*write_host)(struct scene * scene, uint32_t number);

	if (argc != 8)
		errx(2, "usage: imagine lines|metrics|recordings SEED HOSTS TICKS START FAULT "
			"CLUSTER|FOLDER");
	write_host = argv[1][0] == 'l'	 ? write_lines
		     : argv[1][0] == 'm' ? write_metrics
					 : write_recordings;
	world->seed = strtoull(argv[2], NULL, 10);
	world->host_count = (uint32_t)strtoul(argv[3], NULL, 10);
	world->ticks = (uint32_t)strtoul(argv[4], NULL, 10);
	scene.start_s = strtoll(argv[5], NULL, 10);
	scene.place = argv[7];
	scene.has_settings = write_host == write_recordings && strcmp(argv[6], "settings") == 0;
	while (!scene.has_settings && strcmp(world_fault_names[world->fault], argv[6]) != 0)
		if (++world->fault == FAULT_COUNT)
			errx(2, "there is no fault \"%s\"", argv[6]);
	if (world->host_count < 8)
		errx(2, "HOSTS must be at least 8");
	scene.recorders = xcalloc(world->host_count, sizeof(*scene.recorders));
	world_start(world);
	do
		for (uint32_t i = 0; i < world->host_count; i++)
			write_host(&scene, i);
	while (world_step(world));
	fprintf(stderr, "%s mlx5_%u\n",
		world_blames_switch(world) ? "null" : world->hosts[world->culprit].name,
		world->rail);
	vec_for_each(path, &scene.paths)
		free(*path);
	vec_free(&scene.paths);
	free(scene.recorders);
	world_free(world);
	return fflush(stdout) != 0;
}
