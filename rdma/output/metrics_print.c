// SPDX-License-Identifier: GPL-2.0-or-later
/* Which series a sample has: the exporter's own families, and the rows for the table. */
#include "model/throughput.h"
#include "model/workload.h"
#include "output/metrics.h"

/* What one row of labels stands for: a link, or a QP counter or a process on it. */
struct subject {
	const struct exported_link *link;
	const struct sampled_counter *counter;
	const struct sampled_process *process;
	struct label_span labels;
};

typedef VEC(struct subject) subject_list;

struct page {
	struct metrics *metrics;
	struct out *out;
	struct out labels;
	subject_list links, counters, processes;
	uint64_t room, dropped; /* series, under the cap and over it */
	const struct family *family;
	bool has_help;
};

struct family {
	const char *name;
	unsigned int parts; /* it is printed if any of them is asked for */
	void (*print)(struct page *page, const struct subject *subject);
	const char *help;
	enum counter_role role;
};

static void label_link(struct out *labels, const struct exported_link *link)
{
	metrics_label(labels, "device", link->sample->link.name);
	metrics_label_number(labels, "port", link->sample->link.port);
}

static void label_owner(struct out *labels, const struct owner *owner)
{
	if (owner->kind == OWNER_PROCESS)
		metrics_label_number(labels, "pid", owner->pid);
	else
		metrics_label(labels, "owner", owner_kind_name(owner->kind));
	metrics_label(labels, "comm", owner->name);
}

static void add_link(struct page *page, const struct exported_link *link)
{
	struct metrics_table *table = &page->metrics->table;
	const struct sampled_link *sample = link->sample;
	const size_t used = page->labels.used;
	struct label_span labels;

	label_link(&page->labels, link);
	labels = labels_since(&page->labels, used);
	vec_push(&page->links, (struct subject){ .link = link, .labels = labels });
	metrics_table_add(table, METRICS_OF_LINK, &sample->port, NULL, labels);
	metrics_table_add(table, METRICS_OF_LINK, &sample->driver, sample->port.schema, labels);
	metrics_label(&page->labels, "netdev", sample->state.netdev);
	metrics_table_add(table, METRICS_OF_NETDEV, &sample->netdev, NULL,
			  labels_since(&page->labels, used));
}

/* After the first row that does not fit, none does, so that what stays is easy to foresee. */
static bool admit(struct page *page, size_t series)
{
	if (page->dropped || series > page->room) {
		page->dropped += series;
		return false;
	}
	page->room -= series;
	return true;
}

static void add_counter(struct page *page, const struct exported_link *link,
			const struct sampled_counter *counter)
{
	const struct qp_counter *facts = &counter->counter;
	const struct counter_generation *generation =
		vec_find(&link->generations, &facts->id, id_compare);
	const size_t values = metrics_table_count(METRICS_OF_QP, &counter->meter);
	const size_t used = page->labels.used;
	struct label_span labels;

	if (!values || !admit(page, values + 1))
		return;
	label_link(&page->labels, link);
	metrics_label_number(&page->labels, "cntn", facts->id);
	if (generation && generation->number)
		metrics_label_number(&page->labels, "generation", generation->number);
	if (facts->has_type)
		metrics_label(&page->labels, "qp_type", qp_type_name(facts->type));
	/* Grouped by type alone, its owners come and go while it stays one series. */
	if (!facts->automatic || facts->creator.tid)
		label_owner(&page->labels, &counter->owner);
	labels = labels_since(&page->labels, used);
	vec_push(&page->counters, (struct subject){ link, counter, NULL, labels });
	metrics_table_add(&page->metrics->table, METRICS_OF_QP, &counter->meter, NULL, labels);
}

/* The QPs of a counter that is too large to be read would pass for uncounted ones. */
static bool knows_uncounted(const struct sampled_link *sample)
{
	return sample->qps_read_ns && sample->problem.cause != EMSGSIZE;
}

static void add_process(struct page *page, const struct exported_link *link,
			const struct sampled_process *process)
{
	const size_t values = metrics_table_count(METRICS_OF_PROCESS, &process->meter);
	const size_t used = page->labels.used;
	struct workload workload;
	struct label_span labels;

	if (!admit(page, values + 1 + knows_uncounted(link->sample)))
		return;
	workload = workload_of(process->cgroups);
	label_link(&page->labels, link);
	label_owner(&page->labels, &process->owner);
	if (process->owner.kind == OWNER_SHARED)
		metrics_label_number(&page->labels, "cntn", process->shared_cntn);
	metrics_label(&page->labels, "slurm_job_id", workload.slurm_job);
	metrics_label(&page->labels, "pod_uid", workload.pod);
	metrics_label(&page->labels, "container_id", workload.container);
	labels = labels_since(&page->labels, used);
	vec_push(&page->processes, (struct subject){ link, NULL, process, labels });
	metrics_table_add(&page->metrics->table, METRICS_OF_PROCESS, &process->meter, NULL, labels);
}

static void add_processes(struct page *page, bool ended)
{
	vec_for_each(link, &page->metrics->links)
		vec_for_each(process, &link->sample->processes)
			if ((process->ended_ns != 0) == ended)
				add_process(page, link, process);
}

/* The cap takes from the end of this order. */
static void add_rows(struct page *page)
{
	vec_for_each(link, &page->metrics->links)
		add_link(page, link);
	add_processes(page, false);
	if (page->metrics->parts & PART_QP)
		vec_for_each(link, &page->metrics->links)
			vec_for_each(counter, &link->sample->counters)
				add_counter(page, link, counter);
	add_processes(page, true);
}

static void print_name(struct out *out, const char *name, const char *help)
{
	if (help) {
		metrics_help_open(out, name);
		out_string(out, help);
		metrics_help_close(out, name);
	}
	out_string(out, name);
}

/* Prints a series up to its last label. A family with no series has no help either. */
static void series_open(struct page *page, struct label_span labels)
{
	print_name(page->out, page->family->name, page->has_help ? NULL : page->family->help);
	page->has_help = true;
	out_char(page->out, '{');
	out_bytes(page->out, page->labels.at + labels.first, labels.length);
}

static void print_number(struct page *page, const struct subject *subject, uint64_t value)
{
	series_open(page, subject->labels);
	metrics_value(page->out, value);
}

static void print_seconds(struct page *page, const struct subject *subject, int64_t ns)
{
	series_open(page, subject->labels);
	out_string(page->out, "} ");
	out_decimal(page->out, ns_to_seconds(ns), 3);
	out_char(page->out, '\n');
}

static void print_flag(struct page *page, const struct subject *subject, const char *label,
		       const char *value, bool set)
{
	series_open(page, subject->labels);
	metrics_label(page->out, label, value);
	metrics_value(page->out, set);
}

static void print_state(struct page *page, const struct subject *subject)
{
	if (subject->link->sample->has_state)
		print_number(page, subject, subject->link->sample->state.state);
}

static void print_physical_state(struct page *page, const struct subject *subject)
{
	if (subject->link->sample->has_state)
		print_number(page, subject, subject->link->sample->state.physical_state);
}

static void print_rate(struct page *page, const struct subject *subject)
{
	if (subject->link->rate.bits_per_second)
		print_number(page, subject, subject->link->rate.bits_per_second / 8);
}

static void print_port_info(struct page *page, const struct subject *subject)
{
	const struct exported_link *link = subject->link;
	const struct port_state *state = &link->sample->state;
	struct out *out = page->out;

	series_open(page, subject->labels);
	if (link->sample->has_state) {
		metrics_label(out, "netdev", state->netdev);
		metrics_label(out, "state", port_state_name(state->state));
		metrics_label(out, "phys_state", port_physical_state_name(state->physical_state));
	}
	metrics_label(out, "link_layer", link->device.link_layer);
	metrics_label(out, "link_width", link->rate.width);
	metrics_label(out, "link_speed", link->rate.speed);
	metrics_label(out, "pci_addr", link->device.pci_address);
	metrics_label(out, "is_vf", link->device.is_vf ? "true" : "false");
	metrics_label(out, "pf_device", link->device.pf_device);
	metrics_value(out, 1);
}

static void print_device_info(struct page *page, const struct subject *subject)
{
	const struct exported_link *link = subject->link;
	const size_t used = page->labels.used;

	if (link > page->metrics->links.at && link[-1].sample->link.dev == link->sample->link.dev)
		return;
	metrics_label(&page->labels, "device", link->sample->link.name);
	metrics_label(&page->labels, "board_id", link->device.board);
	metrics_label(&page->labels, "firmware_version", link->device.firmware);
	metrics_label(&page->labels, "hca_type", link->device.model);
	series_open(page, labels_since(&page->labels, used));
	metrics_value(page->out, 1);
}

static void print_throughput(struct page *page, const struct subject *subject)
{
	const struct sampled_link *sample = subject->link->sample;
	const struct tally total =
		meter_throughput(&sample->driver, &sample->port, page->family->role);
	/* Until the driver has answered once, it is open which counters the total is made of. */
	const bool undecided = (page->metrics->parts & PART_DRIVER) && !sample->driver.schema &&
			       sample->problem.cause;

	if (total.has_value && !undecided)
		print_number(page, subject, total.total);
}

static void print_saturated(struct page *page, const struct subject *subject)
{
	const struct meter *port = &subject->link->sample->port;

	for (size_t i = 0; i < meter_count(port); i++)
		if (port->at[i].saturated)
			print_flag(page, subject, "counter", port->schema->name[i].text, true);
}

static void print_optional(struct page *page, const struct subject *subject)
{
	vec_for_each(statistic, &subject->link->statistics)
		if (statistic->optional)
			print_flag(page, subject, "counter", statistic->name, statistic->enabled);
}

static void print_mode(struct page *page, const struct subject *subject)
{
	static const char *const names[] = { [RDMA_COUNTER_MODE_NONE] = "none",
					     [RDMA_COUNTER_MODE_AUTO] = "auto",
					     [RDMA_COUNTER_MODE_MANUAL] = "manual" };

	for (size_t i = 0; subject->link->has_mode && i < ARRAY_SIZE(names); i++)
		print_flag(page, subject, "mode", names[i], subject->link->mode.mode == i);
}

static void print_mask(struct page *page, const struct subject *subject)
{
	const struct qp_mode *mode = &subject->link->mode;
	const uint32_t mask = mode->mode == RDMA_COUNTER_MODE_AUTO ? mode->mask : 0;

	if (!subject->link->has_mode)
		return;
	print_flag(page, subject, "criteria", "type", mask & AUTO_BY_TYPE);
	print_flag(page, subject, "criteria", "pid", mask & AUTO_BY_PID);
}

static void print_lifespan(struct page *page, const struct subject *subject)
{
	if (subject->link->has_lifespan)
		print_seconds(page, subject, (int64_t)subject->link->lifespan_ms * NS_PER_MS);
}

static void print_driver_age(struct page *page, const struct subject *subject)
{
	const int64_t read_ns = subject->link->sample->driver.read_ns;
	const int64_t now_ns = page->metrics->sampler.time_ns;

	if (read_ns)
		print_seconds(page, subject, now_ns > read_ns ? now_ns - read_ns : 0);
}

static void print_errors(struct page *page, const struct subject *subject)
{
	print_number(page, subject, subject->link->errors);
}

static void print_success(struct page *page, const struct subject *subject)
{
	print_number(page, subject, !subject->link->problem);
}

static void print_members(struct page *page, const struct subject *subject)
{
	print_number(page, subject, subject->counter->counter.lqpns.count);
}

static void print_counted(struct page *page, const struct subject *subject)
{
	print_number(page, subject, subject->process->qps);
}

static void print_uncounted(struct page *page, const struct subject *subject)
{
	if (knows_uncounted(subject->link->sample))
		print_number(page, subject, subject->process->uncounted);
}

/* clang-format off */
static const struct family link_families[] = {
	{ "rdma_device_info", PART_INFO, print_device_info, "The device's board and firmware." },
	{ "rdma_port_info", PART_INFO, print_port_info,
	  "The link's state, speed, netdev and PCI function." },
	{ "rdma_port_state_id", PART_STATE, print_state,
	  "The link's state: 1 down, 2 init, 3 armed, 4 active, 5 active defer." },
	{ "rdma_port_physical_state_id", PART_STATE, print_physical_state,
	  "The link's physical state: 1 sleep, 2 polling, 3 disabled, 4 training, 5 link up, "
	  "6 error recovery, 7 test." },
	{ "rdma_port_rate_bytes_per_second", PART_STATE, print_rate, "The link's speed." },
	{ "rdma_port_saturated", PART_PORT, print_saturated,
	  "This counter is stuck at its maximum, so its growth cannot be seen." },
	{ "rdma_throughput_rx_bytes_total", PART_PORT | PART_DRIVER, print_throughput,
	  "Bytes received, on any vendor's device.", ROLE_RX_BYTES },
	{ "rdma_throughput_tx_bytes_total", PART_PORT | PART_DRIVER, print_throughput,
	  "Bytes sent, on any vendor's device.", ROLE_TX_BYTES },
	{ "rdma_throughput_rx_packets_total", PART_PORT | PART_DRIVER, print_throughput,
	  "Packets received, on any vendor's device.", ROLE_RX_PACKETS },
	{ "rdma_throughput_tx_packets_total", PART_PORT | PART_DRIVER, print_throughput,
	  "Packets sent, on any vendor's device.", ROLE_TX_PACKETS },
	{ "rdma_optional_enabled", PART_MODES, print_optional,
	  "Whether this optional counter is enabled." },
	{ "rdma_qp_mode", PART_MODES, print_mode, "Whether the link's QPs get counters this way." },
	{ "rdma_qp_auto_mask", PART_MODES, print_mask, "Whether auto mode groups QPs by this." },
	{ "rdma_lifespan_seconds", PART_MODES, print_lifespan,
	  "For how long the kernel caches the link's hw_counters files." },
	{ "rdma_scrape_driver_age_seconds", PART_DRIVER, print_driver_age,
	  "The age of the link's driver counters, which may wait to keep the firmware budget." },
	{ "rdma_scrape_errors_total", PARTS_ALL, print_errors,
	  "Samples in which something of the link could not be read." },
	{ "rdma_scrape_link_success", PARTS_ALL, print_success,
	  "Whether everything of the link could be read." },
	{ 0 },
};

static const struct family counter_families[] = {
	{ "rdma_qp_bound_qps", PART_QP, print_members, "The QPs that this counter covers." },
	{ 0 },
};

static const struct family process_families[] = {
	{ "rdma_process_counted_qps", PART_PROCESS, print_counted,
	  "The process's QPs that its sums cover." },
	{ "rdma_process_uncounted_qps", PART_PROCESS, print_uncounted,
	  "The process's QPs that no counter covers." },
	{ 0 },
};
/* clang-format on */

static void print_families(struct page *page, const struct family *families,
			   const subject_list *subjects)
{
	for (page->family = families; page->family->name; page->family++) {
		page->has_help = false;
		if (page->family->parts & page->metrics->parts)
			vec_for_each(subject, subjects)
				page->family->print(page, subject);
	}
}

static void print_gauge(struct out *out, const char *name, const char *help, double value)
{
	print_name(out, name, help);
	out_char(out, ' ');
	out_decimal(out, value, 6);
	out_char(out, '\n');
}

static void print_own(const struct page *page)
{
	const struct metrics *metrics = page->metrics;
	struct out *out = page->out;

	print_name(out, "rdma_scrape_build_info", "The version of rdmastat.");
	out_string(out, "{version=\"" VERSION "\"} 1\n");
	print_gauge(out, "rdma_scrape_success", "Whether the RDMA devices could be listed.",
		    metrics->listed);
	print_gauge(out, "rdma_scrape_max_series", "The cap on QP and process series.",
		    (double)metrics->max_series);
	print_gauge(out, "rdma_scrape_dropped_series",
		    "QP and process series that the cap left out.", (double)page->dropped);
	print_gauge(out, "rdma_scrape_duration_seconds",
		    "The time that reading and printing this sample took.",
		    ns_to_seconds(monotonic_ns() - metrics->sampler.time_ns));
}

void metrics_print(struct metrics *metrics, struct out *out)
{
	struct page page = { metrics, out, { .fd = OUT_MEMORY }, .room = metrics->max_series };

	add_rows(&page);
	print_families(&page, link_families, &page.links);
	print_families(&page, counter_families, &page.counters);
	print_families(&page, process_families, &page.processes);
	metrics_table_print(&metrics->table, &page.labels, out);
	print_own(&page);
	vec_free(&page.links);
	vec_free(&page.counters);
	vec_free(&page.processes);
	out_free(&page.labels);
}
