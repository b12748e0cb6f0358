// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/names.h"

#include <stdio.h>

#include "output/out.h"

#define HASH_DIGITS 8

static const char *const scope_prefixes[] = {
	[METRICS_OF_LINK] = "rdma_",
	[METRICS_OF_NETDEV] = "rdma_netdev_",
	[METRICS_OF_PCIE] = "rdma_pcie_",
	[METRICS_OF_QP] = "rdma_qp_",
	[METRICS_OF_PROCESS] = "rdma_process_",
	[METRICS_OF_PEER] = "rdma_peer_",
};

/* Every counter but a link's own is named with one of these. Gauges differ by having no _total. */
static const char *const reserved_prefixes[] = {
	"netdev_",  "optional_", "pcie_",     "peer_",	 "phy_",
	"process_", "qp_",	 "roce_pfc_", "scrape_", "throughput_",
};

/* clang-format off */
/* rdma_exporter's names, by the catalogue's. The label `digit` takes the place of '#'. */
static const struct netdev_name {
	const char *pattern, *name, *digit, *label, *value, *traffic;
} netdev_names[] = {
	{ "rx_prio#_pause", "roce_pfc_pause_frames", "priority", "direction", "rx" },
	{ "tx_prio#_pause", "roce_pfc_pause_frames", "priority", "direction", "tx" },
	{ "rx_prio#_pause_duration", "roce_pfc_pause_duration", "priority", "direction", "rx" },
	{ "tx_prio#_pause_duration", "roce_pfc_pause_duration", "priority", "direction", "tx" },
	{ "rx_prio#_pause_transition", "roce_pfc_pause_transitions", "priority", "direction", "rx" },
	{ "rx_global_pause", "netdev_global_pause_frames", NULL, "direction", "rx" },
	{ "tx_global_pause", "netdev_global_pause_frames", NULL, "direction", "tx" },
	{ "rx_global_pause_duration", "netdev_global_pause_duration", NULL, "direction", "rx" },
	{ "tx_global_pause_duration", "netdev_global_pause_duration", NULL, "direction", "tx" },
	{ "rx_global_pause_transition", "netdev_global_pause_transitions", NULL, "direction", "rx" },
	{ "tx_pause_storm_warning_events", "netdev_pause_storm_events", NULL, "severity", "warning" },
	{ "tx_pause_storm_error_events", "netdev_pause_storm_events", NULL, "severity", "error" },
	{ "rx_prio#_discards", "netdev_prio_discards", "priority" },
	{ "rx_prio#_buf_discard", "netdev_prio_buf_discard", "priority" },
	{ "rx_prio#_cong_discard", "netdev_prio_cong_discard", "priority" },
	{ "rx_prio#_marked", "netdev_prio_ecn_marked", "priority" },
	{ "tx_prio#_bytes", "netdev_prio_bytes", "priority", "direction", "tx" },
	{ "tx_member#_bytes", "netdev_member_bytes", "member", "direction", "tx" },
	{ "fec_bin_#", "netdev_fec_bin_blocks", "symbols" },
	{ "rx_crc_errors_phy", "phy_rx_crc_errors" },
	{ "rx_symbol_err_phy", "phy_rx_symbol_err" },
	{ "rx_pcs_symbol_err_phy", "phy_rx_pcs_symbol_err" },
	{ "rx_corrected_bits_phy", "phy_rx_corrected_bit_errors" }, /* promtool refuses "bits" */
	{ "rx_bits_phy", "phy_rx_bit_times" }, /* promtool refuses "bits" */
	{ "rx_err_lane_#_phy", "phy_rx_err_lane", "lane" },
	{ "link_down_events_phy", "phy_link_down_events" },
	{ "outbound_pci_stalled_rd_events", "pcie_outbound_stalled_seconds", NULL, "op", "rd" },
	{ "outbound_pci_stalled_wr_events", "pcie_outbound_stalled_seconds", NULL, "op", "wr" },
	{ "outbound_pci_stalled_rd", "pcie_outbound_stalled_percent", NULL, "op", "rd" },
	{ "outbound_pci_stalled_wr", "pcie_outbound_stalled_percent", NULL, "op", "wr" },
	{ "outbound_pci_buffer_overflow", "pcie_outbound_buffer_overflow" },
	{ "rx_pci_signal_integrity", "pcie_signal_integrity", NULL, "direction", "rx" },
	{ "tx_pci_signal_integrity", "pcie_signal_integrity", NULL, "direction", "tx" },
	{ "rx_vport_rdma_unicast_bytes", "netdev_vport_rdma_bytes", NULL, "direction", "rx", "unicast" },
	{ "tx_vport_rdma_unicast_bytes", "netdev_vport_rdma_bytes", NULL, "direction", "tx", "unicast" },
	{ "rx_vport_rdma_multicast_bytes", "netdev_vport_rdma_bytes", NULL, "direction", "rx", "multicast" },
	{ "tx_vport_rdma_multicast_bytes", "netdev_vport_rdma_bytes", NULL, "direction", "tx", "multicast" },
	{ "rx_vport_rdma_unicast_packets", "netdev_vport_rdma_packets", NULL, "direction", "rx", "unicast" },
	{ "tx_vport_rdma_unicast_packets", "netdev_vport_rdma_packets", NULL, "direction", "tx", "unicast" },
	{ "rx_vport_rdma_multicast_packets", "netdev_vport_rdma_packets", NULL, "direction", "rx", "multicast" },
	{ "tx_vport_rdma_multicast_packets", "netdev_vport_rdma_packets", NULL, "direction", "tx", "multicast" },
	/* Other vendors' names for the same events. */
	{ "rx_pripause_#_1us_count", "roce_pfc_pause_duration", "priority", "direction", "rx" },
	{ "tx_pripause_#_1us_count", "roce_pfc_pause_duration", "priority", "direction", "tx" },
	{ "frames_rx_pause", "netdev_global_pause_frames", NULL, "direction", "rx" },
	{ "frames_tx_pause", "netdev_global_pause_frames", NULL, "direction", "tx" },
	{ "rx_pause_1us_count", "netdev_global_pause_duration", NULL, "direction", "rx" },
	{ "frames_rx_bad_fcs", "phy_rx_crc_errors" },
	{ "rx_pfc_ena_frames_pri#", "roce_pfc_pause_frames", "priority", "direction", "rx" },
	{ "tx_pfc_ena_frames_pri#", "roce_pfc_pause_frames", "priority", "direction", "tx" },
	{ "pfc_pri#_rx_duration_us", "roce_pfc_pause_duration", "priority", "direction", "rx" },
	{ "pfc_pri#_tx_duration_us", "roce_pfc_pause_duration", "priority", "direction", "tx" },
	{ "rx_pause_frames", "netdev_global_pause_frames", NULL, "direction", "rx" },
	{ "tx_pause_frames", "netdev_global_pause_frames", NULL, "direction", "tx" },
	{ "rx_fcs_err_frames", "phy_rx_crc_errors" },
	{ "rx_pcs_symbol_err", "phy_rx_pcs_symbol_err" },
	{ "rx_corrected_bits", "phy_rx_corrected_bit_errors" },
	{ "link_down_events", "phy_link_down_events" },
};

/* Ours and rdma_exporter's. Only its dashboard has the last four, which are not the kernel's. */
static const char *const aliases[][2] = {
	{ "rdma_phy_rx_bit_times_total", "rdma_phy_rx_bits_total" },
	{ "rdma_phy_rx_corrected_bit_errors_total", "rdma_phy_rx_corrected_bits_total" },
	{ "rdma_unicast_rcv_packets_total", "rdma_port_unicast_rcv_packets_total" },
	{ "rdma_unicast_xmit_packets_total", "rdma_port_unicast_xmit_packets_total" },
	{ "rdma_multicast_rcv_packets_total", "rdma_port_multicast_rcv_packets_total" },
	{ "rdma_multicast_xmit_packets_total", "rdma_port_multicast_xmit_packets_total" },
};

/* What promtool takes for a metric type, an abbreviated unit, or a unit that is no base unit. */
static const char refused_words[] =
	" counter gauge summary histogram s ms us ns sec b kb mb gb tb pb m h d ";
static const char derived_units[] =
	" minutes hours days weeks kelvins fahrenheit rankine inches yards miles bits calories"
	" pounds ounces ";
static const char base_units[] =
	" amperes bytes celsius grams joules kelvin meters metres seconds volts ";
static const char *const unit_prefixes[] = {
	"pico", "nano", "micro", "milli", "centi", "deci", "deca", "hecto", "kilo", "kibi", "mega",
	"mibi", "mebi", "giga", "gibi", "tera", "tebi", "peta", "pebi",
};
/* clang-format on */

static bool is_listed(const char *list, const char *word, size_t length)
{
	for (const char *at = list + 1; *at; at += strcspn(at, " ") + 1)
		if (strncmp(at, word, length) == 0 && at[length] == ' ')
			return true;
	return false;
}

static bool is_refused(const char *word, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(unit_prefixes); i++) {
		const size_t skip = strlen(unit_prefixes[i]);

		if (skip < length && memcmp(word, unit_prefixes[i], skip) == 0)
			return is_listed(base_units, word + skip, length - skip) ||
			       is_listed(derived_units, word + skip, length - skip);
	}
	return is_listed(refused_words, word, length) || is_listed(derived_units, word, length);
}

static char plain_character(char c)
{
	if (c >= 'A' && c <= 'Z')
		return (char)(c - 'A' + 'a');
	return (char)((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ? c : '_');
}

/* Lower case with underscores, and an x after each word that promtool refuses. */
static char *stem_of(const char *name)
{
	char *stem = xcalloc(strlen(name) + 1, 2);
	size_t used = 0, word = 0;

	do {
		const char c = plain_character(*name);

		if (c == '_' && is_refused(stem + word, used - word))
			stem[used++] = 'x';
		if (*name)
			stem[used++] = c;
		if (c == '_')
			word = used;
	} while (*name++);
	return stem;
}

/* mlx5's optional rdma_rx_bytes and its kin, which rdma_exporter renames. */
static bool is_optional_traffic(const struct counter_info *info)
{
	return (info->flags & COUNTER_OPTIONAL) && info->role != ROLE_NONE;
}

static char **stems_of(const struct schema *schema)
{
	char **stems = xcalloc(schema ? schema->count + 1 : 1, sizeof(*stems));

	for (size_t i = 0; schema && i < schema->count; i++)
		stems[i] = stem_of(schema->name[i].text);
	return stems;
}

static void stems_free(char **stems)
{
	for (char **stem = stems; *stem; stem++)
		free(*stem);
	free(stems);
}

static size_t times_among(char *const *stems, const char *stem)
{
	size_t times = 0;

	for (; *stems; stems++)
		times += strcmp(*stems, stem) == 0;
	return times;
}

static bool is_reserved(enum metric_scope scope, const char *stem)
{
	const char *last_word = strrchr(stem, '_');

	/* So that no name can pass for another one with its hash. */
	if (last_word && strlen(last_word + 1) == HASH_DIGITS &&
	    strspn(last_word + 1, "0123456789abcdef") == HASH_DIGITS)
		return true;
	for (size_t i = 0; scope == METRICS_OF_LINK && i < ARRAY_SIZE(reserved_prefixes); i++)
		if (starts_with(stem, reserved_prefixes[i]))
			return true;
	return false;
}

static const struct netdev_name *netdev_name_of(const struct counter_info *info)
{
	for (size_t i = 0; info->family == FAMILY_NETDEV && i < ARRAY_SIZE(netdev_names); i++)
		if (strcmp(netdev_names[i].pattern, info->name) == 0)
			return &netdev_names[i];
	return NULL;
}

static void set_labels(struct metric_name *name, const struct netdev_name *row, const char *kernel)
{
	const char *number = kernel + strcspn(row->pattern, "#");
	size_t used = 0;

	name->variant = row->value;
	if (row->label)
		used = (size_t)snprintf(name->labels, sizeof(name->labels), ",%s=\"%s\"",
					row->label, row->value);
	if (row->traffic)
		snprintf(name->labels + used, sizeof(name->labels) - used, ",traffic=\"%s\"",
			 row->traffic);
	else if (row->digit)
		snprintf(name->labels + used, sizeof(name->labels) - used, ",%s=\"%.*s\"",
			 row->digit, (int)strspn(number, "0123456789"), number);
}

static struct metric_name name_of(enum metric_scope scope, const struct counter_info *info,
				  const char *kernel, const char *stem, bool clashes)
{
	const struct netdev_name *row =
		scope == METRICS_OF_NETDEV && !clashes ? netdev_name_of(info) : NULL;
	struct out text = { .fd = OUT_MEMORY };
	struct metric_name name = { 0 };

	out_string(&text, scope_prefixes[row ? METRICS_OF_LINK : scope]);
	if (row) {
		out_string(&text, row->name);
		set_labels(&name, row, kernel);
	} else if (is_optional_traffic(info) && !clashes) {
		out_string(&text, scope == METRICS_OF_LINK ? "optional_" : "");
		out_string(&text, counter_role_name(info->role));
	} else {
		out_string(&text, stem);
		if (clashes || is_reserved(scope, stem))
			out_format(&text, "_%0*x", HASH_DIGITS,
				   hash_bytes(HASH_START, kernel, strlen(kernel)));
	}
	if (info->kind == KIND_COUNTER)
		out_string(&text, "_total");
	name.text = xstrndup(text.at, text.used);
	out_free(&text);
	return name;
}

/* One netdev may count an event under two vendors' names. The first gets the common name. */
static bool repeats_common_name(const struct counter_info *const *info, size_t i)
{
	const struct netdev_name *row = netdev_name_of(info[i]);

	for (size_t j = 0; row && j < i; j++) {
		const struct netdev_name *other =
			info[j] == info[i] ? NULL : netdev_name_of(info[j]);

		if (other && strcmp(other->name, row->name) == 0 && !row->traffic &&
		    (!row->value || strcmp(other->value, row->value) == 0))
			return true;
	}
	return false;
}

static bool is_named(const struct metric_name *names, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++)
		if (names[i].text && strcmp(names[i].text, text) == 0)
			return true;
	return false;
}

/* NULL if there is none, or if the name is another counter's. */
static char *alias_of(const struct metric_name *names, size_t count, size_t index,
		      const char *kernel, const char *stem)
{
	const char *ours = names[index].text, *prefix = scope_prefixes[METRICS_OF_LINK];
	struct out alias = { .fd = OUT_MEMORY };

	out_format(&alias, "%s%s_total", prefix, stem);
	/* It differs from the kernel's name only by the x that promtool needs. */
	if (strlen(stem) > strlen(kernel) && strcmp(alias.at, ours) == 0) {
		alias.used = strlen(prefix);
		while (*kernel)
			out_char(&alias, plain_character(*kernel++));
		out_format(&alias, "_total");
		return alias.at;
	}
	out_free(&alias);
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (strcmp(aliases[i][0], ours) == 0 && !is_named(names, count, aliases[i][1]))
			return xstrdup(aliases[i][1]);
	return NULL;
}

struct metric_name *metric_names(enum metric_scope scope, const struct schema *schema,
				 const struct schema *beside)
{
	const struct counter_info *const *info = schema_info(schema);
	struct metric_name *names = xcalloc(schema->count, sizeof(*names));
	char **stems = stems_of(schema), **taken = stems_of(beside);

	for (size_t i = 0; stems[i]; i++) {
		const char *kernel = schema->name[i].text;
		/* Of those with one stem, the one that is spelt that way keeps it. */
		bool clashes = times_among(taken, stems[i]) ||
			       (strcmp(stems[i], kernel) != 0 && times_among(stems, stems[i]) > 1);

		if (is_optional_traffic(info[i]))
			clashes |= times_among(stems, counter_role_name(info[i]->role)) ||
				   strcmp(kernel, info[i]->name) != 0;
		clashes |= scope == METRICS_OF_NETDEV && repeats_common_name(info, i);
		if (schema_find(schema, kernel) == i)
			names[i] = name_of(scope, info[i], kernel, stems[i], clashes);
	}
	for (size_t i = 0; stems[i]; i++)
		if (names[i].text)
			names[i].alias =
				alias_of(names, schema->count, i, schema->name[i].text, stems[i]);
	stems_free(stems);
	stems_free(taken);
	return names;
}

void metric_names_free(struct metric_name *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(names[i].text);
		free(names[i].alias);
	}
	free(names);
}
