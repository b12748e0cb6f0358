// SPDX-License-Identifier: GPL-2.0-or-later
/* The series of links and devices. */
#include <sys/param.h>

#include "metrics/page.h"
#include "output/label_fields.h"

#define MEGA UINT64_C(1000000)

/* In a namespace that a pod has, the whole device is that pod's. */
static struct label_span with_pod(struct out *labels, const struct link *link, size_t used)
{
	metrics_label(labels, "pod", link->netns.pod);
	metrics_label(labels, "pod_namespace", link->netns.pod_namespace);
	return labels_since(labels, used);
}

static void add_link(struct page *page, const struct row *row, const struct link_failures *failures)
{
	struct metrics_table *table = &page->metrics->table;
	const struct sampled_link *link = row->link;
	struct out *text = &page->labels;
	const struct label_span device =
		with_pod(text, &link->link, label_device(text, &link->link));
	const size_t used = label_link(text, &link->link);
	const struct label_span labels = with_pod(text, &link->link, used);

	vec_push(&page->subjects[OF_LINK], (struct subject){ row, link, labels, failures, device });
	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (id != PART_NETDEV && id != PART_OPTICS)
			metrics_table_add(table,
					  id == PART_PCIE ? METRICS_OF_PCIE : METRICS_OF_LINK,
					  &link->sets[id],
					  id == PART_DRIVER ? link->sets[PART_PORT].schema : NULL,
					  part_table[id].of_device ? device : labels);
	metrics_label(text, "netdev", link->netdev_name);
	metrics_table_add(table, METRICS_OF_NETDEV, &link->sets[PART_NETDEV], NULL,
			  labels_since(text, used));
	metrics_table_add(table, METRICS_OF_NETDEV, &link->sets[PART_OPTICS], NULL,
			  labels_since(text, used));
}

static void print_fact(struct page *page, const struct subject *subject)
{
	const enum fact_id id = page->family->which;
	const struct value value = subject->link->facts[id];
	const unsigned int divisor = fact_table[id].metric_divisor;

	if (!value_is_known(fact_shown(id, value)))
		return;
	if (value.type == TYPE_REAL)
		print_real(page, subject, value.real, value.decimals);
	else
		print_number(page, subject, divisor ? value.number / divisor : value.number);
}

static void print_info(struct page *page, const struct subject *subject)
{
	const enum part_id part = page->family->which;
	const bool of_device = part == PART_DEVICE;

	if (!subject->link->status[of_device ? PART_IDENTITY : part].read_ns ||
	    (of_device && subject > page->subjects[OF_LINK].at &&
	     subject[-1].link->link.dev == subject->link->link.dev))
		return;
	series_open(page, of_device ? subject->device_labels : subject->labels);
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (fact_table[id].label && fact_info_series(&fact_table[id]) == part)
			metrics_label_value(page->out, fact_table[id].label,
					    fact_shown(id, subject->link->facts[id]));
	metrics_value(page->out, 1);
}

static void print_addresses(struct page *page, const struct subject *subject)
{
	const char *list = value_text(subject->link->facts[FACT_ADDRESSES]);

	for (char address[FACT_TEXT_SIZE]; list_next(&list, address, sizeof(address));)
		print_labelled(page, subject, "address", address, true);
}

static void print_members(struct page *page, const struct subject *subject)
{
	vec_for_each(member, &subject->link->members)
		print_labelled(page, subject, "member", member->name, member->is_up);
}

enum hop_value {
	HOP_SPEED,
	HOP_MAX_SPEED,
	HOP_WIDTH,
	HOP_MAX_WIDTH,
};

static void print_hops(struct page *page, const struct subject *subject)
{
	vec_for_each(hop, &subject->link->hops) {
		const uint64_t values[] = { hop->speed * MEGA, hop->max_speed * MEGA, hop->width,
					    hop->max_width };

		series_open(page, subject->device_labels);
		metrics_label(page->out, "pci_addr", hop->address);
		metrics_label(page->out, "upstream", hop->upstream);
		metrics_value(page->out, values[page->family->which]);
	}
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

	if (link->sets[PART_DRIVER].schema || driver != PART_FAILED)
		return !link->sets[PART_DRIVER].schema &&
		       (driver == PART_DEFERRED || driver == PART_LATE);
	vec_for_each(statistic, &link->settings.statistics)
		vec_push(&names, statistic->name);
	has_totals =
		schema_roles(schema_intern(FAMILY_UNKNOWN, names.at, names.count), ROLES_STANDING);
	vec_free(&names);
	return has_totals;
}

static void print_throughput(struct page *page, const struct subject *subject)
{
	const struct counter_stats total = row_throughput(subject->row, page->family->which);

	if (total.has_value && !is_undecided(subject->link))
		print_number(page, subject, total.total);
}

static void print_saturated(struct page *page, const struct subject *subject)
{
	const struct counter_set *port = &subject->link->sets[PART_PORT];

	for (size_t i = 0; i < set_size(port); i++)
		if (port->at[i].saturated)
			print_labelled(page, subject, "counter", port->schema->name[i].text, true);
}

static void print_optional(struct page *page, const struct subject *subject)
{
	vec_for_each(statistic, &subject->link->settings.statistics)
		if (statistic->optional)
			print_labelled(page, subject, "counter", statistic->name,
				       statistic->enabled);
}

static void print_mode(struct page *page, const struct subject *subject)
{
	static const char *const names[] = { [RDMA_COUNTER_MODE_NONE] = "none",
					     [RDMA_COUNTER_MODE_AUTO] = "auto",
					     [RDMA_COUNTER_MODE_MANUAL] = "manual" };

	for (size_t i = 0; subject->link->settings.has_mode && i < ARRAY_SIZE(names); i++)
		print_labelled(page, subject, "mode", names[i],
			       subject->link->settings.mode.mode == i);
}

static void print_mask(struct page *page, const struct subject *subject)
{
	const struct qp_mode *mode = &subject->link->settings.mode;
	const uint32_t mask = mode->mode == RDMA_COUNTER_MODE_AUTO ? mode->mask : 0;

	if (!subject->link->settings.has_mode)
		return;
	print_labelled(page, subject, "criteria", "type", mask & AUTO_BY_TYPE);
	print_labelled(page, subject, "criteria", "pid", mask & AUTO_BY_PID);
}

static void print_lifespan(struct page *page, const struct subject *subject)
{
	if (subject->link->settings.has_lifespan)
		print_seconds(page, subject,
			      (int64_t)subject->link->settings.lifespan_ms * NS_PER_MS);
}

static void print_lifespan_ms(struct page *page, const struct subject *subject)
{
	if (subject->link->settings.has_lifespan)
		print_number(page, subject, subject->link->settings.lifespan_ms);
}

static void print_driver_age(struct page *page, const struct subject *subject)
{
	const int64_t read_ns = subject->link->sets[PART_DRIVER].read_ns;

	if (read_ns)
		print_seconds(page, subject, MAX(page->sample->time_ns - read_ns, 0));
}

/* A link's row leaves out its QP counters. A part with a period is meant to be old. */
static void print_age(struct page *page, const struct subject *subject)
{
	int64_t oldest_ns = page->sample->time_ns;

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *status = &subject->link->status[id];
		const int64_t since_ns = status->read_ns ? status->read_ns : status->asked_ns;

		if (!part_table[id].period_ns && status->state >= PART_READ &&
		    status->state <= PART_LATE && since_ns < oldest_ns)
			oldest_ns = since_ns;
	}
	print_seconds(page, subject, page->sample->time_ns - oldest_ns);
}

static void print_errors(struct page *page, const struct subject *subject)
{
	print_number(page, subject, subject->failures->samples);
}

static void print_resets(struct page *page, const struct subject *subject)
{
	print_number(page, subject, subject->failures->resets);
}

/* Two series with one name and the same labels would spoil the whole scrape. */
static bool is_first_of_name(const struct sampled_link *link, enum part_id part, size_t i)
{
	const char *name = link->sets[part].schema->name[i].text;

	for (enum part_id id = 0; id < part; id++)
		if (set_find(&link->sets[id], name))
			return false;
	return schema_find(link->sets[part].schema, name) == i;
}

static void print_unlisted(struct page *page, const struct subject *subject)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct counter_set *set = &subject->link->sets[id];

		for (size_t i = 0; i < set_size(set); i++) {
			const char *name = set->schema->name[i].text;

			if (!set->info[i]->name && set->at[i].has_value &&
			    counter_is_named_like_error(name) &&
			    is_first_of_name(subject->link, id, i))
				print_labelled(page, subject, "counter", name, set->at[i].total);
		}
	}
}

static void print_failed_qps(struct page *page, const struct subject *subject)
{
	for (size_t i = 0; i < FAILED_QPS_KEPT; i++) {
		const struct recent_failure *failure = &subject->failures->qps[i];

		if (page->sample->time_ns >= failure->until_ns)
			continue;
		series_open(page, subject->labels);
		metrics_label_number(page->out, "lqpn", failure->qp.lqpn);
		metrics_label(page->out, "peer", failure->qp.peer.text);
		metrics_value(page->out, 1);
	}
}

/* Whether the device has not answered in this tick, or only to an earlier tick's question. */
static bool is_late(const struct sample *sample, const struct sampled_link *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct part_status *part = &link->status[id];

		if (metrics_needs(id) &&
		    (part->state == PART_LATE ||
		     (part->state == PART_READ && part->read_ns < sample->time_ns)))
			return true;
	}
	return false;
}

/*
 * The kernel reports no error when it leaves a QP counter out of a port's totals. A count of
 * traffic that is `partial` may only have wrapped, as it does every few minutes on a busy port.
 */
static bool has_dipped(const struct counter_set *driver)
{
	for (size_t i = 0; !set_is_zero(driver) && i < set_size(driver); i++) {
		const struct counter_stats *stats = &driver->at[i];

		if (stats->sampled && !stats->has_value &&
		    !(stats->partial && driver->info[i]->class == CLASS_TRAFFIC))
			return true;
	}
	return false;
}

bool metrics_is_success(const struct sample *sample, const struct sampled_link *link)
{
	for (enum part_id id = 0; id < PART_COUNT; id++)
		if (metrics_needs(id) && link->status[id].state == PART_FAILED)
			return false;
	return !is_late(sample, link) && !has_dipped(&link->sets[PART_DRIVER]);
}

static void print_late(struct page *page, const struct subject *subject)
{
	print_number(page, subject, is_late(page->sample, subject->link));
}

static void print_success(struct page *page, const struct subject *subject)
{
	print_number(page, subject, metrics_is_success(page->sample, subject->link));
}

/* clang-format off */
static const struct family link_families[] = {
	{ "rdma_device_info", METRICS_INFO, print_info, "The device's board and firmware.", PART_DEVICE },
	{ "rdma_port_info", METRICS_INFO, print_info,
	  "The link's state, speed, netdev and PCI function.", PART_IDENTITY },
	{ "rdma_port_config_info", METRICS_INFO, print_info,
	  "The settings of the network and the host that bear on the link.", PART_CONFIG },
	{ "rdma_port_optics_info", METRICS_INFO, print_info,
	  "The link's FEC mode and transceiver, and why it is down.", PART_OPTICS },
	{ "rdma_port_health_info", METRICS_INFO, print_info,
	  "Whether the adapter's firmware has failed, or its slot lacks power.", PART_HEALTH },
	{ "rdma_port_address_info", METRICS_INFO, print_addresses,
	  "One of the link's own addresses, as its peers' series spell it." },
	{ "rdma_bond_member_up", METRICS_STATE, print_members,
	  "Whether this member of the link's bond is up." },
	{ "rdma_pcie_link_transfers_per_second", METRICS_INFO, print_hops,
	  "The speed that a PCIe link between the device and the root trained at, on each lane.",
	  HOP_SPEED },
	{ "rdma_pcie_link_max_transfers_per_second", METRICS_INFO, print_hops,
	  "The highest speed that both ends of that PCIe link can do.",
	  HOP_MAX_SPEED },
	{ "rdma_pcie_link_lanes", METRICS_INFO, print_hops,
	  "The width that a PCIe link between the device and the root trained at.",
	  HOP_WIDTH },
	{ "rdma_pcie_link_max_lanes", METRICS_INFO, print_hops,
	  "The greatest width that both ends of that PCIe link can do.",
	  HOP_MAX_WIDTH },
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
	{ "rdma_scrape_resets_total", METRICS_ALL, print_resets,
	  "Samples in which a counter of the link was found reset, so that some growth is unknown." },
	{ "rdma_scrape_unlisted_errors_total", METRICS_ALL, print_unlisted,
	  "A counter of the link that the catalogue lacks, and whose name speaks of an error." },
	{ "rdma_qp_failed_info", METRICS_PEER, print_failed_qps,
	  "One of the link's latest QPs that the follower found in the error state." },
	{ "rdma_scrape_link_success", METRICS_ALL, print_success,
	  "Whether everything of the link could be read." },
	{ 0 },
};

/* rdma_exporter's names for three of those, which promtool refuses. */
static const struct family alias_families[] = {
	{ "rdma_optional_counter_enabled", METRICS_MODES, print_optional,
	  "The same as rdma_optional_enabled." },
	{ "rdma_qp_counter_mode", METRICS_MODES, print_mode, "The same as rdma_qp_mode." },
	{ "rdma_lifespan_milliseconds", METRICS_MODES, print_lifespan_ms,
	  "The same as rdma_lifespan_seconds, in milliseconds." },
	{ 0 },
};
/* clang-format on */

void metrics_print_links(struct page *page)
{
	row_list *rows = &page->rows[BY_LINK];

	rows_group(page->sample, BY_LINK, rows);
	for (size_t i = 0; i < rows->count; i++)
		if (rows->at[i].link->presence == LINK_PRESENT)
			add_link(page, &rows->at[i], &page->metrics->failures.at[i]);
	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const struct fact_info *fact = &fact_table[id];
		const struct family gauge[] = {
			{ fact->metric, metrics_group_of(fact->part), print_fact, fact->help, id },
			{ 0 },
		};

		print_families(page, gauge);
	}
	print_families(page, link_families);
	if (page->metrics->table.with_aliases)
		print_families(page, alias_families);
}
