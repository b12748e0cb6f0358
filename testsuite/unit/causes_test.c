// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules on settings, optics and traffic, and the healthy hosts that must not trip them. */
#include <time.h>

#include "health/evidence.h"
#include "record/report.h"
#include "scene.h"

/*
 * A step is "LINKS:KEY=VALUE", which sets a fact or else a counter, or "LINKS:COUNTER+N", which
 * makes a counter grow by so much a second. LINKS are digits, or "*" for all. A "|" lets two
 * seconds pass, and five pass at the end.
 */
struct example {
	const char *name;
	const char *steps;    /* with a semicolon after each but the last */
	const char *findings; /* each one's status, rule and device, in order */
	const char *text;     /* a pattern that the text must hold; may be NULL */
};

#define RDMA "port_xmit_data+2500000000"
#define LOSS "0:packet_seq_err+14"
#define TIMEOUT "0:local_ack_timeout_err+1"
#define LOSSY "*:pfc=3;0:" RDMA ";0:tx_prio0_bytes+10000000000"
#define ACS "0:gpu=0000:04:00.0;0:acs_redirect=0000:02:00.0,0000:02:01.0"
#define BOND "0:bond=2;0:tx_member0_bytes+20000000000"

/* clang-format off */
static const struct example examples[] = {
	{ "links that are alike", "*:pfc=3;*:trust=dscp;*:gid_index=3;*:mtu=9000;*:fec=rs", "" },
	{ "no PFC anywhere", "*:pfc=none;*:" RDMA ";*:tx_prio0_bytes+10000000000", "" },
	{ "PFC off on one", "*:pfc=3;1:pfc=none", "WARNING pfc-differs mlx5_1", "PFC is none, where 3 of its siblings have 3*dcb pfc set dev*rail1 prio-pfc all:off 3:on" },
	{ "on other priorities", "*:pfc=3,4;1:pfc=4", "WARNING pfc-differs mlx5_1", "all:off 3:on 4:on" },
	{ "two kinds of link", "*:pfc=3;01:pfc=none", "" },
	{ "a storage NIC of another board", "*:pfc=3;*:mtu=9000;1:pfc=none;1:mtu=1500;1:board=MT_2", "" },
	{ "or of another speed", "*:pfc=3;1:pfc=none;1:speed=800000000000", "OK pfc-differs mlx5_1" },
	{ "or far from the GPUs", "*:pfc=3;1:pfc=none;023:gpu=0000:04:00.0", "OK pfc-differs mlx5_1" },
	{ "or with no RDMA", "*:mtu=9000;1:mtu=1500;023:port_xmit_data=5", "OK smaller-mtu mlx5_1" },
	{ "whose losses are not put down to that", "*:pfc=3;0:pfc=none;0:speed=800000000000;" LOSS, "WARNING retry mlx5_0, OK pfc-differs mlx5_0", "Where: Elsewhere" },
	{ "a VLAN with a small MTU", "*:vlan_mtu=9000;1:vlan_mtu=1500;1:gid_netdev=vlan7", "WARNING smaller-mtu mlx5_1", "dev vlan7 mtu 9000" },
	{ "whose name a shell would run", "*:vlan_mtu=9000;1:vlan_mtu=1500;1:gid_netdev=v$(id)", "WARNING smaller-mtu mlx5_1", "dev NETDEV mtu 9000" },
	{ "a VF, which has no DCB", "023:pfc=3;1:is_vf=1", "" },
	{ "a port that is down", "*:pfc=3;1:pfc=none;1:no_routable_gid=1;1:state=1", "" },
	{ "another trust", "*:trust=dscp;2:trust=pcp", "WARNING trust-differs mlx5_2", "mlnx_qos -i rail2 --trust dscp" },
	{ "another DSCP map", "*:dscp_map=default;2:dscp_map=26:0", "WARNING dscp-map-differs mlx5_2" },
	{ "global pause", "*:global_pause=none;2:global_pause=rx,tx", "WARNING pause-differs mlx5_2", "ethtool -A rail2 rx off tx off" },
	{ "PFC off, and loss", "*:pfc=3;0:pfc=none;" LOSS, "WARNING retry mlx5_0", "PFC is none*packet_seq_err +70*rail0*Where: This host" },
	{ "loss on another link", "*:pfc=3;1:pfc=none;" LOSS, "WARNING pfc-differs mlx5_1, WARNING retry mlx5_0" },

	{ "a lossy priority", LOSSY, "OK lossy-priority mlx5_0", "on priority 0, and PFC guards only 3*NCCL_IB_TC=106" },
	{ "with loss", LOSSY ";*:trust=pcp;0:out_of_sequence+14;" LOSS, "WARNING retry mlx5_0, WARNING retry mlx5_0", "WARNING - mlx5_0/1: RDMA traffic is on priority 0*, with packet_seq_err +70\n*mlnx_qos -i rail0*Where: This host" },
	{ "which is no cause of a dead peer", LOSSY ";" TIMEOUT, "WARNING retry mlx5_0, OK lossy-priority mlx5_0", "Where: Elsewhere" },
	{ "RDMA on the guarded one, beside TCP", LOSSY ";0:tx_prio3_bytes+10000000000", "" },
	{ "priorities that are not counted", "*:pfc=3;0:" RDMA, "" },
	{ "a fallback to TCP", "0:tx_bytes_phy+5000000000", "OK no-rdma mlx5_0", "carried 40.0 Gb/s" },
	{ "a little TCP", "0:tx_bytes_phy+100000000", "" },
	{ "RDMA fills the port", "0:tx_bytes_phy+10000000000;0:" RDMA, "" },
	{ "a VF's does", "0:tx_bytes_phy+10000000000;1:pf_device=mlx5_0;1:" RDMA, "" },
	{ "one rail carries all", "0:port_xmit_data+11875000000", "OK busy-rail mlx5_0", "as 3 of its siblings" },
	{ "a job on half of the rails", "01:port_xmit_data+11875000000", "" },
	{ "a bond that uses one member", BOND ";0:tx_member1_bytes+1000", "OK uneven-bond mlx5_0", "p0 sent 99% *dev rail0 type bond" },
	{ "that uses both", BOND ";0:tx_member1_bytes+9000000000", "" },
	{ "that idles", "0:bond=2;0:tx_member0_bytes+1000000", "" },

	{ "a small MTU and long frames", "*:mtu=9000;0:mtu=1500;0:rx_oversize_pkts_phy+1", "WARNING error mlx5_0", "its MTU is 1500*ip link set dev rail0 mtu 9000*Where: This host" },
	{ "one that gives the same RDMA MTU", "*:mtu=9000;0:mtu=4192", "" },
	{ "or just not", "*:mtu=9000;0:mtu=4191", "WARNING smaller-mtu mlx5_0" },
	{ "drops that come with new settings", "0:mtu=1500;0:pfc=none;|;0:state=1;|;0:state=4;0:mtu=9000;|;0:state=1;|;0:state=4;0:pfc=3", "WARNING link-flap mlx5_0, OK setting-changed mlx5_0, OK setting-changed mlx5_0" },
	{ "and two more", "0:mtu=1500;|;0:link_down_events_phy=3;0:mtu=9000", "CRITICAL link-flapping mlx5_0, OK setting-changed mlx5_0" },
	{ "length errors", "*:mtu=1500;*:rdma_mtu=1024;0:resp_local_length_error+1", "WARNING error mlx5_0", "MTU*rail0 is 1500,*1024" },
	{ "an MTU that changes", "*:mtu=9000;*:rdma_mtu=4096;0:board=MT_2;|;0:mtu=1500;0:rdma_mtu=1024", "OK setting-changed mlx5_0", "the MTU went from 9000 to 1500" },
	{ "and back", "0:mtu=9000;|;0:mtu=1500;|;0:mtu=9000", "OK setting-changed mlx5_0, OK setting-changed mlx5_0", "from 1500 to 9000" },
	{ "errors that follow it", "0:mtu=9000;|;0:mtu=1500;0:rx_oversize_pkts_phy+1", "WARNING error mlx5_0", "went from 9000 to 1500: rx_oversize*mtu 9000" },
	{ "errors before it", "0:mtu=1500;0:rx_oversize_pkts_phy+1;|;|;0:mtu=9000", "WARNING error mlx5_0, OK setting-changed mlx5_0" },
	{ "any other setting", "0:trust=dscp;|;0:trust=pcp", "OK setting-changed mlx5_0", "the trust mode went from dscp to pcp" },
	{ "a neighbour that leaves", "0:shared_subnet=rail1,rail2;|;0:shared_subnet=rail2", "" },
	{ "what has a rule of its own", "0:low_slot_power=0;|;0:low_slot_power=1", "OK low-slot-power mlx5_0" },
	{ "what moves by itself", "0:memlock_pinned=1;|;0:memlock_pinned=2", "" },

	{ "no routable GID", "1:no_routable_gid=1", "OK no-routable-gid mlx5_1", "dev rail1" },
	{ "and timeouts", "0:no_routable_gid=1;" TIMEOUT, "WARNING retry mlx5_0", "no routable GID, and a collective*Where: This host" },
	{ "link-local QPs that work", "0:link_local_qps=1", "" },
	{ "that time out", "0:link_local_qps=1;0:gid_index=3;" TIMEOUT ";0:req_transport_retries_exceeded+1", "WARNING error mlx5_0, WARNING retry mlx5_0", "link-local GIDs, and a connection died*, with local_ack_timeout_err +5\n*NCCL_IB_GID_INDEX=3" },
	{ "other timeouts", "0:gid_index=3;" TIMEOUT, "WARNING retry mlx5_0", "GID*index*3.*Where: Elsewhere" },
	{ "another GID index", "*:gid_index=3;1:gid_index=5", "OK gid-index-differs mlx5_1" },
	{ "one that moves", "0:gid_index=3;|;0:gid_index=5", "OK gid-moved mlx5_0", "went from 3 to 5" },
	{ "ARP flux", "0:arp_flux=1;0:shared_subnet=rail1", "OK arp-flux mlx5_0", "(rail1) answer ARP*arp_ignore=1" },
	{ "and timeouts", "0:arp_flux=1;" TIMEOUT, "WARNING retry mlx5_0", "answer ARP*Where: This host" },
	{ "that end a job which was running", "0:arp_flux=1;0:port_rcv_data+2500000000;|;" TIMEOUT, "WARNING retry mlx5_0, OK arp-flux mlx5_0", "Where: Elsewhere" },
	{ "RNR NAKs", "0:out_of_buffer+2;1:rnr_nak_retry_err+2", "WARNING retry mlx5_0, WARNING retry mlx5_1", "min_rnr_timer*min_rnr_timer" },
	{ "under a long timer", "0:out_of_buffer+2;0:rnr_timer_us=655360", "WARNING retry mlx5_0", "wait 655ms after each RNR NAK" },
	{ "under the usual one", "0:out_of_buffer+2;0:rnr_timer_us=640", "WARNING retry mlx5_0", "WARNING - mlx5_0/1: out_of_buffer*0.64ms" },
	{ "a long timer alone", "0:rnr_timer_us=655360", "" },

	{ "ACS", ACS, "OK acs-redirect mlx5_0", "GPU 0000:04:00.0*0000:02:00.0 0000:02:01.0;" },
	{ "in a virtual machine", ACS ";0:is_virtual=1;0:relaxed_ordering=0", "" },
	{ "and pause", ACS ";0:tx_prio3_pause_duration+200000", "WARNING pause-time mlx5_0", "ACS sends*setpci" },
	{ "and a failed request", ACS ";0:req_cqe_error+1", "WARNING error mlx5_0, OK acs-redirect mlx5_0", "status*4" },
	{ "strict ordering", "*:relaxed_ordering=0;1:gpu=0000:04:00.0", "OK relaxed-ordering mlx5_1" },
	{ "short reads", "*:max_read_request=4096;1:max_read_request=512", "OK pcie-setting-differs mlx5_1" },
	{ "no GPUDirect", "*:gpudirect=none", "OK no-gpudirect" },
	{ "by dma-buf", "*:gpudirect=dmabuf;*:iommu=DMA-FQ", "" },
	{ "a process's locked memory", "0:memlock=65536;0:memlock_pid=77;0:memlock_process=rank", "OK memlock mlx5_0", "pid 77 (rank) may have only 64 KiB*prlimit --pid 77" },
	{ "the caller's", "*:own_memlock=8388608", "OK memlock", "8 MiB of locked memory" },
	{ "no privilege", "*:config_not_looked_at=ACS,relaxed ordering;*:health_not_looked_at=the log", "OK not-looked-at", "privilege: ACS, relaxed ordering, the log\n" },

	{ "a bit error ratio of 9e-7", "0:rx_corrected_bits_phy+360000", "" },
	{ "of 2e-6", "0:rx_corrected_bits_phy+800000", "OK bit-errors mlx5_0", "2e-06" },
	{ "of 2.4e-4, on one lane", "0:rx_corrected_bits_phy+96000000;0:rx_err_lane_0_phy+96000000", "WARNING bit-errors mlx5_0", "Where: The cable" },
	{ "on a port that is still training", "1:state=1;1:rx_corrected_bits_phy+96000000", "" },
	{ "weak light", "0:module_warning=low received power", "WARNING module-warning mlx5_0", "low received power" },
	{ "and damaged frames", "0:module_warning=low received power;0:rx_crc_errors_phy+1", "WARNING error mlx5_0", "low received power: rx_crc" },
	{ "a hot module that is also counted", "0:module_warning=high temperature;0:module_high_temp+1", "WARNING error mlx5_0", "high temperature: module_high_temp" },
	{ "an empty cage", "1:state=1;1:down_reason=no cable;1:cage_empty=1", "" },
	{ "a dead cable", "1:state=1;1:down_reason=bad cable;1:cable_fault=1", "OK cabled-but-down mlx5_1", "no link: bad cable" },
	{ "a cable that is pulled", "|;1:state=1;|;1:down_reason=no cable;1:cage_empty=1", "CRITICAL link-down mlx5_1", "is down: no cable\n    Next:  The cage is empty" },
	{ "failed firmware", "0:firmware_failed=1", "CRITICAL firmware-failed mlx5_0" },
	{ "a quiet log", "0:log_fault_at=0", "" },
	{ "an old line", "0:log_fault_at=5;0:log_fault=no heartbeat", "OK old-errors mlx5_0", "logged: no heartbeat" },
	{ "a new one", "0:log_fault_at=0;|;0:log_fault_at=5;0:log_fault=no heartbeat", "CRITICAL kernel-log mlx5_0", "adapter: no heartbeat" },
	{ "too little power", "0:low_slot_power=1", "OK low-slot-power mlx5_0" },

	{ "a bad past", "1:rx_crc_errors_phy=5000000;1:link_down_events_phy=57", "OK old-errors mlx5_1, OK old-errors mlx5_1", "5000000*57" },
	{ "an ordinary one", "1:rx_crc_errors_phy=20;1:link_down_events_phy=2", "" },
	{ "a failed start long ago", "*:" RDMA ";23:local_ack_timeout_err=192;23:req_cqe_error=64;23:req_cqe_flush_error=32", "" },
	{ "busy rails beside idle and uncabled ports", "01:link_layer=InfiniBand;01:port_xmit_data+10000000000;01:port_xmit_wait+40000000;3:state=1", "" },
};
/* clang-format on */

struct player {
	struct scene scene;
	struct {
		uint64_t *value, amount;
	} growing[16];
	size_t count;
	bool has_begun;
};

static void pass(struct player *player, size_t seconds)
{
	ticks(&player->scene, !player->has_begun);
	player->has_begun = true;
	while (seconds--) {
		for (size_t i = 0; i < player->count; i++)
			*player->growing[i].value += player->growing[i].amount;
		tick(&player->scene);
	}
}

static void set(struct scene *s, size_t link, const char *key, const char *text)
{
	const uint64_t number = strtoull(text, NULL, 10);
	enum fact_id id = 0;

	while (id < FACT_COUNT && strcmp(fact_table[id].key, key) != 0)
		id++;
	if (strcmp(key, "bond") == 0)
		set_bond(s, number, number);
	else if (id == FACT_STATE)
		set_state(s, link, (uint8_t)number);
	else if (id == FACT_COUNT)
		*script_value(s->link[link], key) = number;
	else if (fact_table[id].type == TYPE_NUMBER)
		s->link[link]->facts[id] = number_value(number);
	else
		set_fact(s, link, id, fact_table[id].type == TYPE_FLAG && !number ? NULL : text);
}

static void take_step(struct player *player, const char *step)
{
	char links[8], key[64], sign, text[64];

	assert_int_equal(sscanf(step, "%7[^:]:%63[^=+]%c%63[^;]", links, key, &sign, text), 4);
	for (size_t i = 0; i < LINKS; i++) {
		if (links[0] != '*' && !strchr(links, '0' + (int)i))
			continue;
		if (sign == '=') {
			set(&player->scene, i, key, text);
			continue;
		}
		player->growing[player->count].value = script_value(player->scene.link[i], key);
		player->growing[player->count++].amount = strtoull(text, NULL, 10);
	}
}

static struct script *play(const char *steps, bool is_recorded)
{
	struct player player = { scene_new(LINKS, is_recorded) };

	for (size_t i = 0; i < LINKS; i++) {
		struct port_state *state = &player.scene.link[i]->state;

		snprintf(state->netdev, sizeof(state->netdev), "rail%zu", i);
	}
	for (const char *step = steps; *step; step += strcspn(step, ";"), step += *step == ';')
		if (*step == '|')
			pass(&player, 2);
		else
			take_step(&player, step);
	pass(&player, 5);
	return player.scene.script;
}

TEST(each_example_gets_its_findings)
{
	size_t wrong = 0;

	for (const struct example *row = examples; row < examples + ARRAY_SIZE(examples); row++) {
		char summary[1024], pattern[512];
		const char *text;

		summarise(run_view(check_view, "-j check", play(row->steps, false))->out, summary,
			  sizeof(summary));
		text = run_view(check_view, "check", play(row->steps, false))->out;
		snprintf(pattern, sizeof(pattern), "*%s*", row->text ? row->text : "RDMA ");
		if (strcmp(summary, row->findings) != 0 || !is_like(text, pattern) ||
		    strchr(text, '{')) {
			print_error("%s: \"%s\"\n%s", row->name, summary, text);
			wrong++;
		}
	}
	assert_int_equal(wrong, 0);
}

static const char *report(const char *words, const char *steps)
{
	struct script *script = play(steps, true);

	script->source.demand.parts = PARTS_OF_EVIDENCE;
	return run_view(report_view, words, script)->out;
}

TEST(a_missing_link_is_named_with_its_reason)
{
	assert_contains(run_view(check_view, "check expect links=4",
				 play("1:state=1;1:down_reason=no cable", false))
				->out,
			"mlx5_1/1 is DOWN (no cable)");
}

TEST(a_report_gives_a_change_its_time)
{
	assert_contains(report("report read f", "0:mtu=9000;|;0:mtu=1500"),
			"22:13:23 to 22:13:24 NOTE     mlx5_0/1: the MTU went from 9000 to 1500\n");
}

TEST(a_check_of_the_past_gives_a_change_its_time_and_an_old_total_none)
{
	const char *text = run_view(check_view, "check read f",
				    play("0:rx_crc_errors_phy=5000;0:mtu=9000;|;0:mtu=1500", true))
				   ->out;

	assert_contains(text, "to 1500 between 2023-11-14 22:13:23 and 22:13:24\n");
	assert_contains(text, "5000 since the boot\n");
}

TEST(a_report_with_details_has_the_facts)
{
	assert_contains(report("-d report read f", "0:pfc=3"), "board MT_1");
	assert_true(is_like(report("-d -j report read f", "0:pfc=3"),
			    "*\"facts\":{*\"firmware\":\"28.4\"*\"pfc\":\"3\"*"));
	assert_null(strstr(report("-j report read f", "0:pfc=3"), "\"facts\""));
}

/* PFC is off on one link for three minutes, and that link loses packets for a second of them. */
static const char *report_on_loss(size_t second)
{
	struct scene s = scene_new(LINKS, true);

	s.script->source.demand.parts = PARTS_OF_EVIDENCE;
	for (size_t i = 0; i < LINKS; i++)
		set_fact(&s, i, FACT_PFC, i ? "3" : "none");
	for (size_t i = 0; i <= 180; i++) {
		script_add(s.link[0], "packet_seq_err", i == second ? 100 : 0);
		tick(&s);
	}
	return run_view(report_view, "report read f", s.script)->out;
}

TEST(a_short_fault_does_not_hide_a_lasting_setting)
{
	assert_true(is_like(report_on_loss(5), "*PFC is none*to the end*PFC is none*+100*"));
	assert_true(is_like(report_on_loss(175), "*PFC is none*to the end*PFC is none*+100*"));
}

/* After a reboot, one link gets its PFC so many seconds later than the others. */
static const char *report_on_boot(size_t seconds)
{
	struct scene s = scene_new(LINKS, true);

	s.script->source.demand.parts = PARTS_OF_EVIDENCE;
	ticks(&s, 2);
	reboot(&s);
	for (size_t i = 0; i < LINKS; i++)
		set_fact(&s, i, FACT_PFC, i ? "3" : "none");
	ticks(&s, seconds);
	set_fact(&s, 0, FACT_PFC, "3");
	ticks(&s, 2);
	return run_view(report_view, "report read f", s.script)->out;
}

TEST(links_may_differ_while_a_host_boots)
{
	assert_null(strstr(report_on_boot(60), "WARNING"));
	assert_contains(report_on_boot(400), "WARNING  mlx5_0/1: PFC was none");
}

/* Its traffic is TCP for so many seconds of five minutes. */
static const char *report_on_tcp(size_t seconds)
{
	struct scene s = scene_new(1, true);

	s.script->source.demand.parts = PARTS_OF_EVIDENCE;
	for (size_t i = 0; i <= 300; i++) {
		script_add(s.link[0], "tx_bytes_phy", 10000000000);
		script_add(s.link[0], "port_xmit_data",
			   i > 120 && i <= 120 + seconds ? 0 : 2500000000);
		tick(&s);
	}
	return run_view(report_view, "report read f", s.script)->out;
}

TEST(traffic_counts_only_if_it_lasts)
{
	assert_contains(report_on_tcp(20), "No episode");
	assert_contains(report_on_tcp(90),
			"22:15:21 to 22:16:51 NOTE     mlx5_0/1: the port carried");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_example_gets_its_findings),
		cmocka_unit_test(a_missing_link_is_named_with_its_reason),
		cmocka_unit_test(a_report_gives_a_change_its_time),
		cmocka_unit_test(a_check_of_the_past_gives_a_change_its_time_and_an_old_total_none),
		cmocka_unit_test(a_report_with_details_has_the_facts),
		cmocka_unit_test(a_short_fault_does_not_hide_a_lasting_setting),
		cmocka_unit_test(links_may_differ_while_a_host_boots),
		cmocka_unit_test(traffic_counts_only_if_it_lasts),
	};

	setenv("TZ", "UTC", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
