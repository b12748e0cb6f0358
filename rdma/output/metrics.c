// SPDX-License-Identifier: GPL-2.0-or-later
/* Which series a sample has: the exporter's own families, and the rows for the table. */
#include "output/metrics.h"

#define MEGA UINT64_C(1000000)

/* A row that has series, and their labels. */
struct subject {
	const struct row *row;
	const struct sampled_link *link; /* the row's */
	struct label_span labels;
	uint64_t failures;		 /* of a link */
	struct label_span device_labels; /* likewise: all but the port */
};

typedef VEC(struct subject) subject_list;

struct page {
	struct metrics *metrics;
	const struct sample *sample;
	struct out *out;
	struct out labels;
	row_list rows[BY_PROCESS + 1]; /* by enum grouping */
	subject_list links, counters, processes;
	uint64_t room, dropped; /* series, under the cap and over it */
	const struct family *family;
	bool has_help;
};

struct family {
	const char *name;
	unsigned int groups; /* it is printed if any of them is asked for */
	void (*print)(struct page *page, const struct subject *subject);
	const char *help;
	enum counter_role role;
};

/* Starts a row's labels, and returns where they begin. */
static size_t label_link(struct out *labels, const struct row *row)
{
	const size_t used = labels->used;

	metrics_label(labels, "device", row->link->link.name);
	metrics_label_number(labels, "port", row->link->link.port);
	return used;
}

static void label_generation(struct out *labels, const struct row *row)
{
	if (row->generation)
		metrics_label_number(labels, "generation", row->generation);
}

static void label_owner(struct out *labels, const struct owner *owner)
{
	if (owner->kind == OWNER_PROCESS)
		metrics_label_number(labels, "pid", owner->pid);
	else
		metrics_label(labels, "owner", owner_kind_name(owner->kind));
	metrics_label(labels, "comm", owner->name);
}

static void add_link(struct page *page, const struct row *row, uint64_t failures)
{
	struct metrics_table *table = &page->metrics->table;
	const struct sampled_link *link = row->link;
	const size_t used = page->labels.used;
	struct label_span device, labels;

	metrics_label(&page->labels, "device", link->link.name);
	device = labels_since(&page->labels, used);
	metrics_label_number(&page->labels, "port", link->link.port);
	labels = labels_since(&page->labels, used);
	vec_push(&page->links, (struct subject){ row, link, labels, failures, device });
	metrics_table_add(table, METRICS_OF_LINK, &link->device, NULL, device);
	metrics_table_add(table, METRICS_OF_PCIE, &link->pcie, NULL, device);
	metrics_table_add(table, METRICS_OF_LINK, &link->port, NULL, labels);
	metrics_table_add(table, METRICS_OF_LINK, &link->driver, link->port.schema, labels);
	metrics_label(&page->labels, "netdev", link->netdev_name);
	metrics_table_add(table, METRICS_OF_NETDEV, &link->netdev, NULL,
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

static size_t count_values(enum metric_scope scope, const struct row *row)
{
	return row->meter_count ? metrics_table_count(scope, row->meters[0]) : 0;
}

static void add_counter(struct page *page, const struct row *row)
{
	const struct qp_counter *counter = row->counter;
	const size_t values = count_values(METRICS_OF_QP, row);
	struct label_span labels;
	size_t used;

	if (!values || !admit(page, values + 1))
		return;
	used = label_link(&page->labels, row);
	metrics_label_number(&page->labels, "cntn", counter->id);
	label_generation(&page->labels, row);
	if (counter->has_type)
		metrics_label(&page->labels, "qp_type", qp_type_name(counter->type));
	/* Grouped by type alone, its owners come and go while it stays one series. */
	if (!counter->automatic || counter->creator.tid)
		label_owner(&page->labels, row->owner);
	labels = labels_since(&page->labels, used);
	vec_push(&page->counters, (struct subject){ row, row->link, labels });
	metrics_table_add(&page->metrics->table, METRICS_OF_QP, row->meters[0], NULL, labels);
}

static void add_process(struct page *page, const struct row *row)
{
	const size_t values = count_values(METRICS_OF_PROCESS, row);
	struct label_span labels;
	size_t used;

	if (!admit(page, values + 1 + row->link->knows_uncounted))
		return;
	used = label_link(&page->labels, row);
	label_owner(&page->labels, row->owner);
	if (row->owner->kind == OWNER_SHARED)
		metrics_label_number(&page->labels, "cntn", row->shared_cntn);
	label_generation(&page->labels, row);
	if (row->workload) {
		metrics_label(&page->labels, "slurm_job_id", row->workload->slurm_job);
		metrics_label(&page->labels, "pod_uid", row->workload->pod_uid);
		metrics_label(&page->labels, "container_id", row->workload->container);
	}
	labels = labels_since(&page->labels, used);
	vec_push(&page->processes, (struct subject){ row, row->link, labels });
	if (values)
		metrics_table_add(&page->metrics->table, METRICS_OF_PROCESS, row->meters[0], NULL,
				  labels);
}

static bool is_present(const struct row *row)
{
	return row->link->presence == LINK_PRESENT;
}

/* The cap takes from the end of this order. */
static void add_rows(struct page *page)
{
	const struct metrics *metrics = page->metrics;
	row_list *rows = page->rows;

	rows_group(page->sample, BY_LINK, &rows[BY_LINK]);
	if (metrics->groups & METRICS_QP)
		rows_group(page->sample, BY_COUNTER, &rows[BY_COUNTER]);
	if (metrics->groups & METRICS_PROCESS)
		rows_group(page->sample, BY_PROCESS, &rows[BY_PROCESS]);
	for (size_t i = 0; i < rows[BY_LINK].count; i++)
		if (is_present(&rows[BY_LINK].at[i]))
			add_link(page, &rows[BY_LINK].at[i], metrics->failures.at[i].samples);
	vec_for_each(row, &rows[BY_PROCESS])
		if (is_present(row) && !row->ended_ns)
			add_process(page, row);
	vec_for_each(row, &rows[BY_COUNTER])
		if (is_present(row))
			add_counter(page, row);
	vec_for_each(row, &rows[BY_PROCESS])
		if (is_present(row) && row->ended_ns)
			add_process(page, row);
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
	if (subject->link->has_state)
		print_number(page, subject, subject->link->state.state);
}

static void print_physical_state(struct page *page, const struct subject *subject)
{
	if (subject->link->has_state)
		print_number(page, subject, subject->link->state.physical_state);
}

static void print_rate(struct page *page, const struct subject *subject)
{
	if (subject->link->rate.bits_per_second)
		print_number(page, subject, subject->link->rate.bits_per_second / 8);
}

static void print_port_info(struct page *page, const struct subject *subject)
{
	const struct sampled_link *link = subject->link;
	const struct port_state *state = &link->state;
	struct out *out = page->out;

	if (!link->status[PART_IDENTITY].read_ns)
		return;
	series_open(page, subject->labels);
	if (link->has_state) {
		metrics_label(out, "netdev", state->netdev);
		metrics_label(out, "state", port_state_name(state->state));
		metrics_label(out, "phys_state", port_physical_state_name(state->physical_state));
	}
	metrics_label(out, "link_layer", link->identity.link_layer);
	metrics_label(out, "link_width", link->rate.width);
	metrics_label(out, "link_speed", link->rate.speed);
	metrics_label(out, "pci_addr", link->identity.pci_address);
	metrics_label(out, "is_vf", link->identity.is_vf ? "true" : "false");
	metrics_label(out, "pf_device", link->identity.pf_device);
	metrics_label(out, "is_representor", link->identity.is_representor ? "true" : "");
	metrics_label(out, "is_management", link->identity.is_management ? "true" : "");
	metrics_value(out, 1);
}

static void print_device_info(struct page *page, const struct subject *subject)
{
	const struct sampled_link *link = subject->link;
	const size_t used = page->labels.used;

	if (!link->status[PART_IDENTITY].read_ns ||
	    (subject > page->links.at && subject[-1].link->link.dev == link->link.dev))
		return;
	metrics_label(&page->labels, "device", link->link.name);
	metrics_label(&page->labels, "board_id", link->identity.board);
	metrics_label(&page->labels, "firmware_version", link->identity.firmware);
	metrics_label(&page->labels, "hca_type", link->identity.model);
	series_open(page, labels_since(&page->labels, used));
	metrics_value(page->out, 1);
}

static void print_members(struct page *page, const struct subject *subject)
{
	const struct link_rate *rate = &subject->link->rate;

	for (size_t i = 0; i < rate->member_count; i++)
		print_flag(page, subject, "member", rate->members[i].name, rate->members[i].is_up);
}

static void print_hop(struct page *page, const struct subject *subject, const struct pcie_hop *hop,
		      uint64_t value)
{
	series_open(page, subject->device_labels);
	metrics_label(page->out, "pci_addr", hop->address);
	metrics_label(page->out, "upstream", hop->upstream);
	metrics_value(page->out, value);
}

static void print_hop_speed(struct page *page, const struct subject *subject)
{
	vec_for_each(hop, &subject->link->hops)
		print_hop(page, subject, hop, hop->speed * MEGA);
}

static void print_hop_max_speed(struct page *page, const struct subject *subject)
{
	vec_for_each(hop, &subject->link->hops)
		print_hop(page, subject, hop, hop->max_speed * MEGA);
}

static void print_hop_width(struct page *page, const struct subject *subject)
{
	vec_for_each(hop, &subject->link->hops)
		print_hop(page, subject, hop, hop->width);
}

static void print_hop_max_width(struct page *page, const struct subject *subject)
{
	vec_for_each(hop, &subject->link->hops)
		print_hop(page, subject, hop, hop->max_width);
}

/*
 * Until the driver has answered once, it is open which counters a total is made of, and changing
 * over would show as a spike. If it fails, its names may still tell that it has no such total.
 */
static bool is_undecided(const struct sampled_link *link)
{
	const enum part_state driver = link->status[PART_DRIVER].state;
	VEC(const char *) names = { 0 };
	bool has_totals;

	if (link->driver.schema || driver != PART_FAILED)
		return !link->driver.schema && (driver == PART_DEFERRED || driver == PART_LATE);
	vec_for_each(statistic, &link->settings.statistics)
		vec_push(&names, statistic->name);
	has_totals =
		schema_roles(schema_intern(FAMILY_UNKNOWN, names.at, names.count), ROLES_STANDING);
	vec_free(&names);
	return has_totals;
}

static void print_throughput(struct page *page, const struct subject *subject)
{
	const struct tally total = row_throughput(subject->row, page->family->role);

	if (total.has_value && !is_undecided(subject->link))
		print_number(page, subject, total.total);
}

static void print_saturated(struct page *page, const struct subject *subject)
{
	const struct meter *port = &subject->link->port;

	for (size_t i = 0; i < meter_count(port); i++)
		if (port->at[i].saturated)
			print_flag(page, subject, "counter", port->schema->name[i].text, true);
}

static void print_optional(struct page *page, const struct subject *subject)
{
	vec_for_each(statistic, &subject->link->settings.statistics)
		if (statistic->optional)
			print_flag(page, subject, "counter", statistic->name, statistic->enabled);
}

static void print_mode(struct page *page, const struct subject *subject)
{
	static const char *const names[] = { [RDMA_COUNTER_MODE_NONE] = "none",
					     [RDMA_COUNTER_MODE_AUTO] = "auto",
					     [RDMA_COUNTER_MODE_MANUAL] = "manual" };

	for (size_t i = 0; subject->link->settings.has_mode && i < ARRAY_SIZE(names); i++)
		print_flag(page, subject, "mode", names[i], subject->link->settings.mode.mode == i);
}

static void print_mask(struct page *page, const struct subject *subject)
{
	const struct qp_mode *mode = &subject->link->settings.mode;
	const uint32_t mask = mode->mode == RDMA_COUNTER_MODE_AUTO ? mode->mask : 0;

	if (!subject->link->settings.has_mode)
		return;
	print_flag(page, subject, "criteria", "type", mask & AUTO_BY_TYPE);
	print_flag(page, subject, "criteria", "pid", mask & AUTO_BY_PID);
}

static void print_lifespan(struct page *page, const struct subject *subject)
{
	if (subject->link->settings.has_lifespan)
		print_seconds(page, subject,
			      (int64_t)subject->link->settings.lifespan_ms * NS_PER_MS);
}

static void print_driver_age(struct page *page, const struct subject *subject)
{
	const int64_t read_ns = subject->link->driver.read_ns;
	const int64_t now_ns = page->sample->time_ns;

	if (read_ns)
		print_seconds(page, subject, now_ns > read_ns ? now_ns - read_ns : 0);
}

/* A link's row leaves out its QP counters. The identity and PCIe are meant to be read rarely. */
static void print_age(struct page *page, const struct subject *subject)
{
	int64_t oldest_ns = page->sample->time_ns;

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &subject->link->status[id];
		const int64_t since_ns = status->read_ns ? status->read_ns : status->asked_ns;

		if (id != PART_IDENTITY && id != PART_PCIE && status->state >= PART_READ &&
		    status->state <= PART_LATE && since_ns < oldest_ns)
			oldest_ns = since_ns;
	}
	print_seconds(page, subject, page->sample->time_ns - oldest_ns);
}

static void print_errors(struct page *page, const struct subject *subject)
{
	print_number(page, subject, subject->failures);
}

/* Whether the device has not answered in this tick, or only to an earlier tick's question. */
static bool is_late(const struct sample *sample, const struct sampled_link *link)
{
	for (const struct part_status *part = link->status; part < link->status + PART_COUNT;
	     part++)
		if (part->state == PART_LATE ||
		    (part->state == PART_READ && part->read_ns < sample->time_ns))
			return true;
	return false;
}

/*
 * The kernel reports no error when it leaves a QP counter out of a port's totals. A count of
 * traffic that is `partial` may only have wrapped, as it does every few minutes on a busy port.
 */
static bool has_dipped(const struct meter *driver)
{
	for (size_t i = 0; !driver->quiet && i < meter_count(driver); i++) {
		const struct tally *tally = &driver->at[i];

		if (tally->sampled && !tally->has_value &&
		    !(tally->partial && driver->info[i]->class == CLASS_TRAFFIC))
			return true;
	}
	return false;
}

bool metrics_is_success(const struct sample *sample, const struct sampled_link *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (link->status[id].state == PART_FAILED)
			return false;
	return !is_late(sample, link) && !has_dipped(&link->driver);
}

static void print_late(struct page *page, const struct subject *subject)
{
	print_number(page, subject, is_late(page->sample, subject->link));
}

static void print_success(struct page *page, const struct subject *subject)
{
	print_number(page, subject, metrics_is_success(page->sample, subject->link));
}

static void print_counted(struct page *page, const struct subject *subject)
{
	print_number(page, subject, subject->row->qps);
}

static void print_uncounted(struct page *page, const struct subject *subject)
{
	if (subject->link->knows_uncounted)
		print_number(page, subject, subject->row->uncounted);
}

/* clang-format off */
static const struct family link_families[] = {
	{ "rdma_device_info", METRICS_INFO, print_device_info, "The device's board and firmware." },
	{ "rdma_port_info", METRICS_INFO, print_port_info,
	  "The link's state, speed, netdev and PCI function." },
	{ "rdma_port_state_id", METRICS_STATE, print_state,
	  "The link's state: 1 down, 2 init, 3 armed, 4 active, 5 active defer." },
	{ "rdma_port_physical_state_id", METRICS_STATE, print_physical_state,
	  "The link's physical state: 1 sleep, 2 polling, 3 disabled, 4 training, 5 link up, "
	  "6 error recovery, 7 test." },
	{ "rdma_port_rate_bytes_per_second", METRICS_STATE, print_rate, "The link's speed." },
	{ "rdma_bond_member_up", METRICS_STATE, print_members,
	  "Whether this member of the link's bond is up." },
	{ "rdma_pcie_link_transfers_per_second", METRICS_INFO, print_hop_speed,
	  "The speed that a PCIe link between the device and the root trained at, on each lane." },
	{ "rdma_pcie_link_max_transfers_per_second", METRICS_INFO, print_hop_max_speed,
	  "The highest speed that both ends of that PCIe link can do." },
	{ "rdma_pcie_link_lanes", METRICS_INFO, print_hop_width,
	  "The width that a PCIe link between the device and the root trained at." },
	{ "rdma_pcie_link_max_lanes", METRICS_INFO, print_hop_max_width,
	  "The greatest width that both ends of that PCIe link can do." },
	{ "rdma_port_saturated", METRICS_PORT, print_saturated,
	  "This counter is stuck at its maximum, so its growth cannot be seen." },
	{ "rdma_throughput_rx_bytes_total", METRICS_PORT | METRICS_DRIVER, print_throughput,
	  "Bytes received, on any vendor's device.", ROLE_RX_BYTES },
	{ "rdma_throughput_tx_bytes_total", METRICS_PORT | METRICS_DRIVER, print_throughput,
	  "Bytes sent, on any vendor's device.", ROLE_TX_BYTES },
	{ "rdma_throughput_rx_packets_total", METRICS_PORT | METRICS_DRIVER, print_throughput,
	  "Packets received, on any vendor's device.", ROLE_RX_PACKETS },
	{ "rdma_throughput_tx_packets_total", METRICS_PORT | METRICS_DRIVER, print_throughput,
	  "Packets sent, on any vendor's device.", ROLE_TX_PACKETS },
	{ "rdma_optional_enabled", METRICS_MODES, print_optional,
	  "Whether this optional counter is enabled." },
	{ "rdma_qp_mode", METRICS_MODES, print_mode, "Whether the link's QPs get counters this way." },
	{ "rdma_qp_auto_mask", METRICS_MODES, print_mask, "Whether auto mode groups QPs by this." },
	{ "rdma_lifespan_seconds", METRICS_MODES, print_lifespan,
	  "For how long the kernel caches the link's hw_counters files." },
	{ "rdma_scrape_driver_age_seconds", METRICS_DRIVER, print_driver_age,
	  "The age of the link's driver counters, which may wait to keep the firmware budget." },
	{ "rdma_scrape_link_age_seconds", METRICS_ALL, print_age,
	  "The age of the link's oldest values, if the budget or a slow device held some back." },
	{ "rdma_scrape_link_late", METRICS_ALL, print_late,
	  "Whether the device was too slow to answer in time for this sample." },
	{ "rdma_scrape_errors_total", METRICS_ALL, print_errors,
	  "Samples in which something of the link could not be read." },
	{ "rdma_scrape_link_success", METRICS_ALL, print_success,
	  "Whether everything of the link could be read." },
	{ 0 },
};

static const struct family counter_families[] = {
	{ "rdma_qp_bound_qps", METRICS_QP, print_counted, "The QPs that this counter covers." },
	{ 0 },
};

static const struct family process_families[] = {
	{ "rdma_process_counted_qps", METRICS_PROCESS, print_counted,
	  "The process's QPs that its sums cover." },
	{ "rdma_process_uncounted_qps", METRICS_PROCESS, print_uncounted,
	  "The process's QPs that no counter covers." },
	{ 0 },
};
/* clang-format on */

static void print_families(struct page *page, const struct family *families,
			   const subject_list *subjects)
{
	for (page->family = families; page->family->name; page->family++) {
		page->has_help = false;
		if (page->family->groups & page->metrics->groups)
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
		    !page->sample->list_error.cause);
	print_gauge(out, "rdma_scrape_max_series", "The cap on QP and process series.",
		    (double)metrics->max_series);
	print_gauge(out, "rdma_scrape_dropped_series",
		    "QP and process series that the cap left out.", (double)page->dropped);
}

void metrics_print(struct metrics *metrics, const struct sample *sample, struct out *out)
{
	struct page page = {
		metrics, sample, out, { .fd = OUT_MEMORY }, .room = metrics->max_series
	};

	add_rows(&page);
	print_families(&page, link_families, &page.links);
	print_families(&page, counter_families, &page.counters);
	print_families(&page, process_families, &page.processes);
	metrics_table_print(&metrics->table, &page.labels, out);
	print_own(&page);
	vec_free(&page.links);
	vec_free(&page.counters);
	vec_free(&page.processes);
	for (size_t i = 0; i < ARRAY_SIZE(page.rows); i++)
		vec_free(&page.rows[i]);
	out_free(&page.labels);
}

void metrics_print_duration(int64_t ns, struct out *out)
{
	print_gauge(out, "rdma_scrape_duration_seconds",
		    "The time that reading and printing this sample took.", ns_to_seconds(ns));
}

void metrics_free(struct metrics *metrics)
{
	vec_free(&metrics->failures);
	metrics_table_free(&metrics->table);
}
