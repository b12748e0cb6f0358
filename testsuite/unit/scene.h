/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A scripted host for the tests of the rules: links of one board at 400 Gb/s. */
#ifndef SCENE_H
#define SCENE_H

#include <bsd/string.h>

#include "health/rule.h"
#include "views.h"

#define GBITS UINT64_C(1000000000)
#define LINKS 4
#define STATE_DOWN 1
#define STATE_INIT 2

/* It has a tick each second from @1700000001 on, unless a test changes the script's interval. */
struct scene {
	struct script *script;
	struct script_link *link[LINKS];
	bool is_recorded;
	pcie_path hops; /* of the first link */
	bool after_gap;
};

static inline struct tick *tick(struct scene *scene)
{
	struct tick *tick = (scene->is_recorded ? record_tick : script_tick)(scene->script);

	tick->after_gap = scene->after_gap;
	scene->after_gap = false;
	vec_for_each(reading, &tick->readings) {
		struct part *parts = reading->links.at->part;

		parts[PART_SETTINGS].settings.can_bind = true;
		if (reading == tick->readings.at && scene->hops.count)
			vec_copy(&parts[PART_PCIE].hops, &scene->hops);
	}
	return tick;
}

static inline void ticks(struct scene *scene, size_t count)
{
	while (count--)
		tick(scene);
}

static inline void set_fact(struct scene *scene, size_t link, enum fact_id id, const char *text)
{
	scene->link[link]->facts[id] =
		fact_table[id].type == TYPE_FLAG ? flag_value(text) : fact_text(id, text);
}

/* 0 is a speed that is unknown. */
static inline void set_speed(struct scene *scene, size_t link, uint64_t gigabits)
{
	scene->link[link]->facts[FACT_SPEED] =
		gigabits ? number_value(gigabits * GBITS) : UNKNOWN_VALUE;
}

/* Makes the first link a bond of so many members, p0 and so on, of which the first are up. */
static inline void set_bond(struct scene *scene, size_t members, size_t up)
{
	scene->link[0]->members.count = 0;
	for (size_t i = 0; i < members; i++)
		vec_push(&scene->link[0]->members,
			 (struct bond_member){ { 'p', (char)('0' + i) }, i < up });
	set_speed(scene, 0, 200 * up);
}

static inline void set_state(struct scene *scene, size_t link, uint8_t state)
{
	scene->link[link]->state.state = state;
	/* A link that is down may report any speed. */
	set_speed(scene, link, state == PORT_STATE_ACTIVE ? 400 : 10);
}

static inline void leave_gap(struct scene *scene, int64_t seconds)
{
	scene->script->time_ns += seconds * NS_PER_S;
	scene->after_gap = true;
}

static inline void reboot(struct scene *scene)
{
	strlcat(scene->script->origin.boot, "+", sizeof(scene->script->origin.boot));
	leave_gap(scene, 300);
}

static inline void plug(struct scene *scene, size_t i)
{
	struct script_link *link;
	char name[16];

	snprintf(name, sizeof(name), "mlx5_%zu", i);
	link = scene->link[i] = script_plug(scene->script, name);
	set_fact(scene, i, FACT_FIRMWARE, "28.4");
	set_fact(scene, i, FACT_BOARD, "MT_1");
	set_fact(scene, i, FACT_LINK_LAYER, "Ethernet");
	set_state(scene, i, PORT_STATE_ACTIVE);
	script_names(&link->default_set, FAMILY_UNKNOWN,
		     NAMES("rx_write_requests", "out_of_buffer", "local_ack_timeout_err",
			   "packet_seq_err", "resp_local_length_error", "np_cnp_sent",
			   "rp_cnp_ignored", "roce_adp_retrans", "req_cqe_error",
			   "req_cqe_flush_error", "req_transport_retries_exceeded", "frob_errors",
			   "frobs", "out_of_sequence", "rnr_nak_retry_err"));
	*script_value(link, "rx_write_requests") = 3000000000;
	script_names(&link->port, FAMILY_PORT,
		     NAMES("port_rcv_data", "port_xmit_data", "port_rcv_packets",
			   "port_xmit_packets", "symbol_error", "link_downed", "port_xmit_wait"));
	script_names(&link->netdev, FAMILY_NETDEV,
		     NAMES("rx_prio3_pause", "rx_prio3_pause_duration", "tx_prio3_pause_duration",
			   "tx_pause_storm_warning_events", "tx_pause_storm_error_events",
			   "rx_corrected_bits_phy", "rx_crc_errors_phy", "link_down_events_phy",
			   "outbound_pci_stalled_wr_events", "rx_oversize_pkts_phy",
			   "rx_err_lane_0_phy", "tx_bytes_phy", "tx_prio0_bytes", "tx_prio3_bytes",
			   "tx_member0_bytes", "tx_member1_bytes", "module_high_temp"));
}

static inline struct scene scene_new(size_t links, bool is_recorded)
{
	struct scene scene = { script_new(), .is_recorded = is_recorded };

	for (size_t i = 0; i < links; i++)
		plug(&scene, i);
	return scene;
}

/* "STATUS RULE [DEVICE], ..." */
static inline void summarise(const char *json, char *summary, size_t size)
{
	size_t used = 0;

	summary[0] = '\0';
	while ((json = strstr(json, "{\"status\"")) && used < size) {
		char status[16], rule[32], device[32] = "";

		assert_true(sscanf(json++,
				   "{\"status\":\"%15[^\"]\",\"rule\":\"%31[^\"]\",\"host\":%*[^,],"
				   "\"ifname\":\"%31[^\"]",
				   status, rule, device) >= 2);
		used += (size_t)snprintf(summary + used, size - used, "%s%s %s%s%s",
					 used ? ", " : "", status, rule, device[0] ? " " : "",
					 device);
	}
}

#endif
