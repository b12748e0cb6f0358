// SPDX-License-Identifier: GPL-2.0-or-later
/* Each rule of "check", and each case that must not trip one, on a scripted host. */
#include <time.h>

#include "scene.h"

/* A counter of QPs whose every event is a fault. */
#define ERRORS "resp_local_length_error"

/* The row's own numbers and words, for the steps below. */
struct row_of_cases {
	const char *name;
	void (*play)(struct scene *scene, const struct row_of_cases *row);
	const char *words;    /* after "check" */
	const char *findings; /* each one's status, rule and device, in order */
	const char *text;     /* a pattern that the text output must hold; may be NULL */
	const char *counter;
	uint64_t amount;
};

#define PLAY(name) \
	static void name(struct scene *s, const struct row_of_cases *row __attribute__((unused)))

/* clang-format off */
PLAY(idle) { ticks(s, 6); }
PLAY(grows) { tick(s); script_add(s->link[0], row->counter, row->amount); ticks(s, 5); }
PLAY(uncabled) { set_state(s, 3, STATE_DOWN); ticks(s, 6); }
PLAY(goes_down) { tick(s); set_state(s, 0, STATE_DOWN); ticks(s, 5); }
PLAY(comes_up) { set_state(s, 0, STATE_DOWN); tick(s); set_state(s, 0, PORT_STATE_ACTIVE); ticks(s, 5); }
PLAY(in_init) { set_state(s, 0, STATE_INIT); ticks(s, 6); }
PLAY(enters_init) { set_state(s, 0, STATE_DOWN); ticks(s, 5); set_state(s, 0, STATE_INIT); tick(s); }
PLAY(removed) { tick(s); s->link[0]->presence = LINK_REMOVED; ticks(s, 5); }
PLAY(renamed) { tick(s); script_rename(s->link[0], "rail0"); ticks(s, 5); }
PLAY(renamed_away) { tick(s); s->link[0]->presence = LINK_RENAMED_AWAY; ticks(s, 5); }
PLAY(appears) { tick(s); script_plug(s->script, "late"); ticks(s, 5); }
PLAY(slow) { set_speed(s, 0, row->amount); ticks(s, 6); }
PLAY(slow_pair) { set_speed(s, 1, 100); slow(s, row); }
PLAY(other_board) { set_fact(s, 0, FACT_BOARD, "storage"); slow(s, row); }
PLAY(other_layer) { set_fact(s, 0, FACT_LINK_LAYER, "InfiniBand"); slow(s, row); }
PLAY(slows) { tick(s); slow(s, row); }
PLAY(dips_in_speed) { slows(s, row); set_state(s, 0, PORT_STATE_ACTIVE); tick(s); }
PLAY(old_firmware) { set_fact(s, 2, FACT_FIRMWARE, "28.1"); ticks(s, 6); }
PLAY(small_mtu) { for (size_t i = 0; i < 4; i++) s->link[i]->facts[FACT_MTU] = number_value(i < row->amount ? 1500 : 9000); ticks(s, 6); }
PLAY(nothing) { (void)s; }
/* clang-format on */

PLAY(all_in_state)
{
	for (size_t i = 0; i < LINKS; i++)
		set_state(s, i, (uint8_t)row->amount);
	ticks(s, 6);
}

PLAY(flaps)
{
	*script_value(s->link[0], "link_downed") = 255;
	for (uint64_t i = 0; i < row->amount; i++) {
		tick(s);
		set_state(s, 0, STATE_DOWN);
		tick(s);
		set_state(s, 0, PORT_STATE_ACTIVE);
	}
	tick(s);
}

PLAY(representors)
{
	for (size_t i = 1; i < LINKS; i++) {
		set_fact(s, i, FACT_IS_REPRESENTOR, "true");
		s->link[i]->link.named = row->words[0];
		script_names(&s->link[i]->default_set, FAMILY_UNKNOWN, NAMES("other"));
	}
	set_state(s, 0, (uint8_t)row->amount);
	set_state(s, 1, STATE_INIT);
	tick(s);
	set_state(s, 2, STATE_DOWN);
	ticks(s, 5);
}

/* A row's `amount` has a bit for each of the six ticks in which the part has this outcome. */
static void spoil(struct scene *s, enum part_id id, enum part_state outcome, uint64_t when)
{
	for (size_t i = 0; i < 6; i++) {
		s->link[0]->outcome[id] = when >> i & 1 ? outcome : PART_SKIPPED;
		tick(s);
	}
}

/* clang-format off */
PLAY(driver_fails) { spoil(s, PART_DRIVER, PART_FAILED, row->amount); }
PLAY(port_fails) { spoil(s, PART_PORT, PART_FAILED, row->amount); }
PLAY(netdev_fails) { spoil(s, PART_NETDEV, PART_FAILED, row->amount); }
PLAY(state_fails) { spoil(s, PART_STATE, PART_FAILED, row->amount); }
PLAY(driver_is_late) { spoil(s, PART_DRIVER, PART_LATE, row->amount); }
PLAY(state_is_late) { spoil(s, PART_STATE, PART_LATE, row->amount); }
PLAY(driver_is_deferred) { spoil(s, PART_DRIVER, PART_DEFERRED, row->amount); }
/* clang-format on */

/* A pod has the netdev at first, and reads are put off while the device moves. */
PLAY(netdev_arrives)
{
	s->link[0]->outcome[PART_NETDEV] = PART_UNSUPPORTED;
	tick(s);
	spoil(s, PART_NETDEV, PART_DEFERRED, row->amount);
}

PLAY(grows_while_unread)
{
	tick(s);
	s->link[0]->outcome[PART_DRIVER] = PART_FAILED;
	script_add(s->link[0], "local_ack_timeout_err", 900000);
	ticks(s, 5);
}

PLAY(oversized)
{
	for (size_t i = 0; i < 6; i++) {
		struct stat_error err;

		s->link[0]->outcome[PART_DRIVER] = i == row->amount ? PART_FAILED : PART_SKIPPED;
		error_set(&err, EMSGSIZE, "a counter is too large");
		part_set(&tick(s)->readings.at->links.at->part[PART_COUNTERS], PART_FAILED, &err);
	}
}

PLAY(dips)
{
	script_bind(s->link[0], 178, script_spawn(s->script, 100, "job"), 4, BIND_MANUAL);
	script_qp_add(s->link[0], 178, ERRORS, 50);
	ticks(s, 3);
	script_counter(s->link[0], 4)->failing = true;
	tick(s);
	script_counter(s->link[0], 4)->failing = row->amount;
	ticks(s, 2);
}

PLAY(resets)
{
	*script_value(s->link[0], ERRORS) = 5000000;
	tick(s);
	*script_value(s->link[0], ERRORS) = 0;
	tick(s);
	script_add(s->link[0], ERRORS, row->amount);
	ticks(s, 4);
}

PLAY(tears_down)
{
	tick(s);
	script_add(s->link[0], "req_cqe_flush_error", 5000);
	script_add(s->link[0], "req_cqe_error", 5000 + row->amount);
	ticks(s, 5);
}

PLAY(ended_process)
{
	script_bind(s->link[0], 178, script_spawn(s->script, 100, "job"), 4, BIND_MANUAL);
	tick(s);
	script_qp_add(s->link[0], 178, ERRORS, 7);
	tick(s);
	script_destroy_qp(s->link[0], 178);
	ticks(s, 4);
}

PLAY(unknown_names)
{
	for (size_t i = 0; i < row->amount; i++) {
		script_names(&s->link[i]->default_set, FAMILY_UNKNOWN, NAMES("widgets"));
		values_free(&s->link[i]->port);
		values_free(&s->link[i]->netdev);
	}
	ticks(s, 6);
}

static void carry(struct scene *s, const uint64_t gigabits[LINKS])
{
	for (size_t second = 0; second < 6; second++) {
		for (size_t i = 0; i < LINKS; i++)
			script_add(s->link[i], "port_xmit_data", gigabits[i] * GBITS / 32);
		tick(s);
	}
}

PLAY(quiet_rail)
{
	carry(s, (uint64_t[]){ 1, row->amount, row->amount, row->amount });
}

PLAY(pcie)
{
	struct pcie_hop hops[] = {
		{ "0000:03:00.0", "0000:02:00.0", 32000, 16, 32000, 16 },
		{ "0000:01:00.0", "0000:00:01.0", 32000, (uint32_t)row->amount, 32000, 16 },
	};

	s->hops = (pcie_path){ hops, ARRAY_SIZE(hops) };
	ticks(s, 6);
	s->hops = (pcie_path){ 0 };
}

/* The script has neither device nor PCIe counters. */
static void grow_in_part(struct scene *s, enum part_id id, enum counter_family source,
			 const struct row_of_cases *row)
{
	for (uint64_t i = 0; i < 6; i++) {
		struct values *values = &tick(s)->readings.at->links.at->part[id].values;

		values_reset(values, schema_intern(source, &row->counter, 1), VALUE_KNOWN);
		values->value[0] = i ? row->amount : 0;
	}
}

/* clang-format off */
PLAY(aer) { grow_in_part(s, PART_PCIE, FAMILY_PCIE, row); }
PLAY(device_grows) { grow_in_part(s, PART_DEVICE, FAMILY_UNKNOWN, row); }
/* clang-format on */

PLAY(bond)
{
	set_bond(s, 2, 2);
	tick(s);
	set_bond(s, row->amount == 2 ? 1 : 2, row->amount ? 1 : 2);
	ticks(s, 5);
}

PLAY(bond_recovers)
{
	bond(s, row);
	set_bond(s, 2, 2);
	tick(s);
}

/* The counter grows by the amount each second, beside a million packets. */
PLAY(grows_under_load)
{
	for (size_t i = 0; i < 6; i++) {
		tick(s);
		script_add(s->link[0], "port_rcv_packets", 1000000);
		script_add(s->link[0], row->counter, row->amount);
	}
}

/* The same for a QP's counter, while a live look reads the link's own only at its ends. */
PLAY(qp_grows_under_load)
{
	script_bind(s->link[0], 178, script_spawn(s->script, 100, "job"), 4, BIND_MANUAL);
	for (size_t i = 0; i < 6; i++) {
		if (i % 5)
			s->link[0]->outcome[PART_PORT] = s->link[0]->outcome[PART_DRIVER] =
				PART_DEFERRED;
		tick(s);
		script_add(s->link[0], "port_rcv_packets", 1000000);
		script_qp_add(s->link[0], 178, row->counter, row->amount);
	}
}

PLAY(load_goes_unread)
{
	s->script->interval_ns = 5 * NS_PER_S;
	grows_under_load(s, row);
	s->link[0]->outcome[PART_PORT] = PART_FAILED;
	grows_under_load(s, row);
}

/* One event in so many seconds, for ten minutes. */
PLAY(trickles)
{
	for (size_t i = 1; i <= 600; i++) {
		tick(s);
		script_add(s->link[0], row->counter, i % row->amount == 0);
	}
}

PLAY(trickles_at_100)
{
	for (size_t i = 0; i < LINKS; i++)
		set_speed(s, i, 100);
	trickles(s, row);
}

PLAY(pause_frames)
{
	tick(s);
	script_add(s->link[0], "rx_prio3_pause", 500000);
	script_add(s->link[0], "rx_prio3_pause_duration", row->amount);
	ticks(s, 5);
}

/* As under NCCL when a peer dies: a timeout every 4.3 s, and then the retries run out. */
PLAY(peer_dies)
{
	script_bind(s->link[0], 178, script_spawn(s->script, 100, "job"), 4, BIND_MANUAL);
	for (size_t i = 0; i < 8; i++) {
		ticks(s, 4);
		script_qp_add(s->link[0], 178, "local_ack_timeout_err", 1);
	}
	script_qp_add(s->link[0], 178, "req_transport_retries_exceeded", row->amount);
	script_qp_add(s->link[0], 178, "req_cqe_error", 65);
	script_qp_add(s->link[0], 178, "req_cqe_flush_error", 64);
	tick(s);
	if (!row->amount)
		vec_push(&s->link[0]->failed, (struct failed_qp){ 4, 178, { "192.0.2.7" } });
	ticks(s, 2);
}

PLAY(long_look)
{
	ticks(s, 6);
	script_add(s->link[0], row->counter, row->amount);
	ticks(s, 35);
}

PLAY(stuck)
{
	*script_value(s->link[0], row->counter) = row->amount;
	ticks(s, 6);
}

PLAY(used_and_down)
{
	*script_value(s->link[3], "port_xmit_data") = 1000;
	set_fact(s, 3, FACT_IS_SHUT, row->amount ? "true" : NULL);
	uncabled(s, row);
}

PLAY(is_shut)
{
	tick(s);
	set_fact(s, 0, FACT_IS_SHUT, "true");
	set_state(s, 0, STATE_DOWN);
	ticks(s, 5);
}

/* The counter is read after the state, so it shows the drop a tick earlier. */
PLAY(counted_first)
{
	tick(s);
	script_add(s->link[0], "link_downed", 1);
	goes_down(s, row);
}

PLAY(vf_removed)
{
	set_fact(s, 0, FACT_IS_VF, "true");
	if (row->amount)
		set_fact(s, 0, FACT_PF_DEVICE, "mlx5_1");
	removed(s, row);
}

PLAY(fatal_then_gone)
{
	aer(s, row);
	s->link[0]->presence = LINK_REMOVED;
	tick(s);
}

/* Two drops that a counter shows, so many minutes apart. */
PLAY(drops_twice)
{
	s->script->interval_ns = 60 * NS_PER_S;
	for (size_t i = 0; i < 2; i++) {
		ticks(s, row->amount);
		script_add(s->link[0], "link_downed", 1);
	}
	tick(s);
}

PLAY(named_is_missing)
{
	struct tick *first = tick(s);
	struct stat_error err;

	error_set(&err, ENODEV, "no RDMA device is named \"mlx5_9\"");
	vec_push(&first->unmatched, err);
	ticks(s, 5);
}

/* An hour at five seconds, with ten bad seconds after half of it. */
PLAY(storm)
{
	s->script->interval_ns = 5 * NS_PER_S;
	script_bind(s->link[0], 178, script_spawn(s->script, 100, "job"), 4, BIND_MANUAL);
	for (size_t i = 0; i < 720; i++) {
		if (i == 361 || i == 362)
			script_qp_add(s->link[0], 178, "local_ack_timeout_err", row->amount);
		if (i == 100)
			script_add(s->link[0], "local_ack_timeout_err", row->amount / 100);
		tick(s);
	}
}

PLAY(short_interval)
{
	ticks(s, 20);
	s->script->time_ns -= 990 * NS_PER_MS;
	script_add(s->link[0], "packet_seq_err", 4);
	ticks(s, 20);
}

/* A steady 0.8 a second, of which one slow reply holds more than its share. */
PLAY(slow_reply)
{
	s->script->interval_ns = 5 * NS_PER_S;
	for (size_t i = 0; i < 20; i++) {
		s->link[0]->delay_ns = i == 10 ? 4 * NS_PER_S : 0;
		script_add(s->link[0], "packet_seq_err", i == 10 ? 7 : i == 11 ? 1 : 4);
		tick(s);
	}
}

PLAY(gap)
{
	ticks(s, 3);
	leave_gap(s, 600);
	script_add(s->link[0], ERRORS, row->amount);
	ticks(s, 3);
}

/* The first link needs two ticks to come up, or with `amount` is gone. */
PLAY(reboots)
{
	*script_value(s->link[0], ERRORS) = 900;
	ticks(s, 3);
	reboot(s);
	*script_value(s->link[0], ERRORS) = 0;
	s->link[0]->presence = row->amount ? LINK_REMOVED : LINK_PRESENT;
	set_state(s, 0, STATE_DOWN);
	ticks(s, 2);
	set_state(s, 0, PORT_STATE_ACTIVE);
	ticks(s, row->amount == 2 ? 100 : 310);
}

/* Takes ticks after the clock has been set by this much. */
static void ticks_off_by(struct scene *s, size_t count, int64_t seconds)
{
	while (count--)
		tick(s)->wall_ns += seconds * NS_PER_S;
}

/* NTP sets the clock soon after a boot, while the first link is still down. */
static void boot_and_set_clock(struct scene *s, int64_t seconds, size_t count)
{
	ticks(s, 3);
	reboot(s);
	set_state(s, 0, STATE_DOWN);
	ticks(s, 3);
	ticks_off_by(s, count, seconds);
}

PLAY(boots_with_a_slow_clock)
{
	boot_and_set_clock(s, 7200, 10);
	set_state(s, 0, PORT_STATE_ACTIVE);
	ticks_off_by(s, 3, 7200);
}

PLAY(boots_with_a_fast_clock)
{
	boot_and_set_clock(s, -7200, 310);
}

/* Two drops, two hours apart, between which the clock is set back by as much. */
PLAY(drops_around_a_step)
{
	s->script->interval_ns = 60 * NS_PER_S;
	tick(s);
	script_add(s->link[0], "link_downed", 1);
	tick(s);
	ticks_off_by(s, 120, -7000);
	script_add(s->link[0], "link_downed", 1);
	ticks_off_by(s, 1, -7000);
}

PLAY(down_until_reboot)
{
	tick(s);
	set_state(s, 0, STATE_DOWN);
	ticks(s, row->amount);
	reboot(s);
	set_state(s, 0, PORT_STATE_ACTIVE);
	ticks(s, 3);
}

PLAY(damaged)
{
	struct stat_error err;

	error_set(&err, EBADMSG, "the file is damaged");
	vec_push(&s->script->source.problems, err);
	if (row->counter)
		grows(s, row);
}

/* The tick of a state file, a day before the live ones. */
static void earlier_run(struct scene *s)
{
	s->is_recorded = true;
	tick(s);
	s->is_recorded = false;
	s->script->time_ns += 86400 * NS_PER_S;
}

/* clang-format off */
PLAY(grew_since) { earlier_run(s); script_add(s->link[0], row->counter, row->amount); ticks(s, 6); }
PLAY(grows_after) { earlier_run(s); grows(s, row); }
PLAY(grew_and_grows) { earlier_run(s); script_add(s->link[0], row->counter, 1); grows(s, row); }
PLAY(rebooted_since) { earlier_run(s); reboot(s); ticks(s, 6); }
PLAY(reloaded_since) { earlier_run(s); s->link[3]->link.dev = 9; ticks(s, 6); }
PLAY(plugged_since) { earlier_run(s); script_plug(s->script, "late"); ticks(s, 6); }
PLAY(unread_before) { s->link[0]->outcome[PART_DRIVER] = PART_FAILED; earlier_run(s); ticks(s, 6); }
PLAY(still_down) { earlier_run(s); set_state(s, 0, STATE_DOWN); earlier_run(s); ticks(s, 6); }
PLAY(up_again) { earlier_run(s); set_state(s, 0, STATE_DOWN); earlier_run(s); set_state(s, 0, PORT_STATE_ACTIVE); ticks(s, 6); }
PLAY(still_shut) { earlier_run(s); set_fact(s, 0, FACT_IS_SHUT, "true"); set_state(s, 0, STATE_DOWN); earlier_run(s); ticks(s, 6); }
PLAY(still_gone) { earlier_run(s); s->link[0]->presence = LINK_REMOVED; earlier_run(s); ticks(s, 6); }
PLAY(still_slow) { earlier_run(s); set_speed(s, 0, 100); set_speed(s, 1, 100); earlier_run(s); ticks(s, 6); }
PLAY(taken_since) { s->script->origin.is_partial = true; earlier_run(s); s->link[0]->presence = LINK_REMOVED; ticks(s, 6); }
PLAY(reported_before) { earlier_run(s); script_add(s->link[0], row->counter, row->amount); earlier_run(s); ticks(s, 6); }

static const struct row_of_cases live[] = {
	{ "idle links", idle, "", "", "RDMA OK - no fault on 4 links in 5 s\n" },
	{ "an uncabled port", uncabled, "", "", "in 5 s (1 down)\n" },
	{ "a named port that is down", uncabled, "link mlx5_*", "CRITICAL link-down mlx5_3" },
	{ "a link that goes down", goes_down, "", "CRITICAL link-down mlx5_0", "is down (state DOWN" },
	{ "which its counter shows first", counted_first, "", "CRITICAL link-down mlx5_0" },
	{ "one that an admin shuts", is_shut, "", "WARNING link-down mlx5_0" },
	{ "one that has carried traffic", used_and_down, "", "CRITICAL link-down mlx5_3" },
	{ "and was shut", used_and_down, "", "", .amount = 1 },
	{ "one that comes up", comes_up, "", "OK link-down mlx5_0" },
	{ "a named one that comes up", comes_up, "link mlx5_*", "CRITICAL link-down mlx5_0" },
	{ "a flap that no counter shows", flaps, "", "WARNING link-flap mlx5_0, WARNING saturated mlx5_0", .amount = 1 },
	{ "of a named link", flaps, "link mlx5_*", "CRITICAL link-flap mlx5_0, WARNING saturated mlx5_0", .amount = 1 },
	{ "two flaps", flaps, "", "CRITICAL link-flapping mlx5_0, WARNING saturated mlx5_0", "down 2 times", .amount = 2 },
	{ "a flap between ticks", grows, "", "WARNING link-downed mlx5_0", NULL, "link_downed", 1 },
	{ "three of those", grows, "", "CRITICAL link-flapping mlx5_0", "down 3 times", "link_downed", 3 },
	{ "every link down", all_in_state, "", "CRITICAL no-usable-link", .amount = STATE_DOWN },
	{ "every link in INIT", all_in_state, "", "CRITICAL no-usable-link, WARNING no-subnet-manager mlx5_0, *", .amount = STATE_INIT },
	{ "a port in INIT", in_init, "", "WARNING no-subnet-manager mlx5_0", "subnet manager" },
	{ "a port on its way up", enters_init, "", "" },
	{ "unused switchdev ports", representors, "", "", .amount = PORT_STATE_ACTIVE },
	{ "of a named device", representors, "link mlx5_0,mlx5_2", "", .amount = PORT_STATE_ACTIVE },
	{ "one whose port is named", representors, "link mlx5_0,mlx5_2/1", "CRITICAL link-down mlx5_2", .amount = PORT_STATE_ACTIVE },
	{ "which stand for no uplink", representors, "", "CRITICAL no-usable-link", .amount = STATE_DOWN },
	{ "a missing device", named_is_missing, "link mlx5_9,mlx5_*", "CRITICAL no-such-device" },
	{ "a removed device", removed, "", "CRITICAL device-removed mlx5_0" },
	{ "a VF that its user gives back", vf_removed, "", "OK device-removed mlx5_0", .amount = 1 },
	{ "a virtual machine's own", vf_removed, "", "CRITICAL device-removed mlx5_0" },
	{ "after a fatal PCIe error", fatal_then_gone, "", "CRITICAL device-removed mlx5_0, CRITICAL pcie-error mlx5_0", NULL, "aer_fatal", 1 },
	{ "a rename", renamed, "", "" },
	{ "a rename out of sight", renamed_away, "", "UNKNOWN partly-seen mlx5_0" },
	{ "a new link", appears, "", "UNKNOWN partly-seen late" },

	{ "the driver's counters fail throughout", driver_fails, "", "UNKNOWN unread mlx5_0", "the driver's counters went unread: cannot read", .amount = 077 },
	{ "at first", driver_fails, "", "UNKNOWN unread mlx5_0", "went unread", .amount = 03 },
	{ "the standard ones fail once", port_fails, "", "UNKNOWN unread mlx5_0", "the standard counters", .amount = 04 },
	{ "the netdev's", netdev_fails, "", "UNKNOWN unread mlx5_0", "the netdev's counters", .amount = 04 },
	{ "the state", state_fails, "", "UNKNOWN unread mlx5_0", "the state", .amount = 04 },
	{ "growth across a failure", grows_while_unread, "", "CRITICAL retry mlx5_0, UNKNOWN unread mlx5_0", "+900000" },
	{ "one slow reply", driver_is_late, "", "", .amount = 04 },
	{ "slow counters", driver_is_late, "", "OK slow-device mlx5_0", .amount = 014 },
	{ "that never come", driver_is_late, "", "UNKNOWN unread mlx5_0", "timed out", .amount = 076 },
	{ "a silence", state_is_late, "", "UNKNOWN unread mlx5_0", "the state", .amount = 014 },
	{ "late at the start", driver_is_late, "", "UNKNOWN unread mlx5_0", .amount = 01 },
	{ "late at the end", driver_is_late, "", "UNKNOWN unread mlx5_0", .amount = 040 },
	{ "deferred in between", driver_is_deferred, "", "", .amount = 036 },
	{ "deferred at the start", driver_is_deferred, "", "UNKNOWN unread mlx5_0", .amount = 01 },
	{ "deferred at the end", driver_is_deferred, "", "UNKNOWN unread mlx5_0", .amount = 040 },
	{ "a netdev that arrives while reads are deferred", netdev_arrives, "", "", .amount = 01 },
	{ "and they stay so", netdev_arrives, "", "UNKNOWN unread mlx5_0", "the netdev's counters", .amount = 077 },
	{ "an oversized counter", oversized, "", "OK oversized-counter mlx5_0", .amount = 9 },
	{ "beside a failure", oversized, "", "UNKNOWN unread mlx5_0, OK oversized-counter mlx5_0", .amount = 2 },
	{ "a dip that ends", dips, "", "" },
	{ "a dip that lasts", dips, "", "UNKNOWN growth-unknown mlx5_0", ERRORS, .amount = 1 },
	{ "a reset", resets, "", "WARNING counters-reset mlx5_0" },
	{ "and growth after it", resets, "", "CRITICAL error mlx5_0, WARNING counters-reset mlx5_0", "+40000", .amount = 40000 },
	{ "a link with nothing to judge", unknown_names, "", "OK nothing-to-judge mlx5_0", .amount = 1 },
	{ "only such links", unknown_names, "", "UNKNOWN nothing-to-judge, OK nothing-to-judge mlx5_0, *", .amount = LINKS },

	{ "a guess", grows, "", "WARNING guessed-error mlx5_0", "(a guess from its name)", "frob_errors", 1000000 },
	{ "a guess that is named", grows, "critical frob*=1", "CRITICAL guessed-error mlx5_0", NULL, "frob_errors", 10 },
	{ "an unknown harmless name", grows, "", "", NULL, "frobs", 1000000 },
	{ "ticks of waiting", grows, "", "", NULL, "port_xmit_wait", 1000000000 },
	{ "with a limit", grows, "warning congestion=1", "WARNING congestion mlx5_0", NULL, "port_xmit_wait", 10 },
	{ "pause storms", grows, "", "WARNING pause-storm mlx5_0", "Where: This host", "tx_pause_storm_warning_events", 25 },
	{ "CNPs", grows, "", "", NULL, "np_cnp_sent", 40000 },
	{ "for 5% of the packets", grows_under_load, "", "", NULL, "np_cnp_sent", 50000 },
	{ "for 20%", grows_under_load, "", "WARNING congestion mlx5_0", NULL, "np_cnp_sent", 200000 },
	{ "with a limit a second", grows_under_load, "warning congestion=10000", "WARNING congestion mlx5_0", NULL, "np_cnp_sent", 50000 },
	{ "an ignored CNP", grows, "", "WARNING congestion mlx5_0", NULL, "rp_cnp_ignored", 1 },
	{ "early retransmissions", grows_under_load, "", "", NULL, "roce_adp_retrans", 5000 },
	{ "of 2% of the packets", grows_under_load, "", "WARNING retry mlx5_0", NULL, "roce_adp_retrans", 20000 },
	{ "of a QP, before the packets are known", qp_grows_under_load, "", "", NULL, "roce_adp_retrans", 5000 },
	{ "and 2% of those", qp_grows_under_load, "", "WARNING retry mlx5_0", "+100000 (20.0k/s) in pid 100 comm job (+100000)", "roce_adp_retrans", 20000 },
	{ "CNPs while the packets go unread", load_goes_unread, "", "UNKNOWN unread mlx5_0", NULL, "np_cnp_sent", 80000 },
	{ "receivers that wait", grows, "", "WARNING retry mlx5_0", NULL, "out_of_buffer", 100000 },
	{ "a stalled adapter", grows, "critical error=off", "CRITICAL pause-storm mlx5_0", NULL, "tx_pause_storm_error_events", 1 },
	{ "many short pause frames", pause_frames, "", "", .amount = 100000 },
	{ "whose length is unknown", pause_frames, "", "WARNING pause mlx5_0" },
	{ "one symbol error", grows, "", "", NULL, "symbol_error", 1 },
	{ "a burst of them", grows, "", "WARNING error mlx5_0", NULL, "symbol_error", 20 },
	{ "a bit error ratio of 8e-13", trickles, "", "", NULL, "symbol_error", 3 },
	{ "of 3e-12", trickles_at_100, "", "WARNING error mlx5_0", NULL, "symbol_error", 3 },
	{ "one damaged frame", grows, "", "WARNING error mlx5_0", NULL, "rx_crc_errors_phy", 1 },
	{ "errors that are stuck", stuck, "", "WARNING saturated mlx5_0", "perfquery -R", "symbol_error", 65535 },
	{ "waiting that is", stuck, "", "OK saturated mlx5_0", NULL, "port_xmit_wait", UINT32_MAX },
	{ "a burst in a long look", long_look, "duration 40", "WARNING pause-time mlx5_0", "36% of the time", "tx_prio3_pause_duration", 1800000 },
	{ "corrected bits", grows, "warning error=0", "", NULL, "rx_corrected_bits_phy", 1000000 },
	{ "brief pauses", grows, "", "", NULL, "rx_prio3_pause_duration", 200000 },
	{ "a victim", grows, "", "WARNING pause-time mlx5_0", "(400k/s, 40% of the time)*Where: Elsewhere", "rx_prio3_pause_duration", 2000000 },
	{ "a culprit", grows, "-o", "CRITICAL pause-time mlx5_0", "60% of the time) [suspect: this host]\n", "tx_prio3_pause_duration", 3000000 },
	{ "timeouts", grows, "", "WARNING retry mlx5_0", "Where: Elsewhere*Whose:*rdmastat locate link mlx5_0/1\n", "local_ack_timeout_err", 6 },
	{ "one timeout", grows, "", "WARNING retry mlx5_0", "a collective stands still", "local_ack_timeout_err", 1 },
	{ "losses at their limit", grows, "", "", NULL, "packet_seq_err", 5 },
	{ "a peer dies", peer_dies, "", "WARNING error mlx5_0, WARNING error mlx5_0, WARNING retry mlx5_0", "WARNING - mlx5_0/1: a connection died after 8 timeouts on the link: req_transport_retries_exceeded +1 * in pid 100*Cause: The peer died", .amount = 1 },
	{ "and no counter says why", peer_dies, "", "WARNING error mlx5_0, WARNING retry mlx5_0", "a connection died after 8 timeouts on the link (QP 178 to peer 192.0.2.7): req_cqe_error +1 " },
	{ "a clean teardown", tears_down, "", "" },
	{ "one real error among the flushes", tears_down, "", "WARNING error mlx5_0", "+1 (0.20/s) beside 5000 harmless flushes", .amount = 1 },
	{ "a process that ended", ended_process, "", "WARNING error mlx5_0", "+7 (1.40/s) in pid 100 comm job (+7)\n" },
	{ "a device's counter", device_grows, "", "WARNING error mlx5_0", NULL, ERRORS, 3 },
	{ "a misspelt threshold", idle, "warning eror=5", "UNKNOWN usage" },

	{ "a slow rail", slow, "", "WARNING slower-than-siblings mlx5_0", "at 100 Gb/s, and most of its siblings at 400 Gb/s", .amount = 100 },
	{ "a fast one", slow, "", "", .amount = 800 },
	{ "two kinds of rail", slow_pair, "", "", .amount = 100 },
	{ "another board", other_board, "", "", .amount = 100 },
	{ "another link layer", other_layer, "", "", .amount = 100 },
	{ "a link that slows", slows, "", "WARNING link-slowed mlx5_0, WARNING slower-than-siblings mlx5_0", "from 400 Gb/s to 100 Gb/s", .amount = 100 },
	{ "and recovers", dips_in_speed, "", "WARNING link-slowed mlx5_0, WARNING slower-than-siblings mlx5_0", "and recovered", .amount = 100 },
	{ "PCIe at its best", pcie, "", "", .amount = 16 },
	{ "a narrow hop", pcie, "", "WARNING pcie-downgraded mlx5_0", "0000:01:00.0 to 0000:00:01.0 at 32.0 GT/s x8", .amount = 8 },
	{ "AER errors", aer, "", "WARNING pcie-error mlx5_0", NULL, "aer_correctable", 20 },
	{ "within the specification", aer, "", "", NULL, "aer_correctable", 2 },
	{ "PCIe stalls", grows, "", "OK pcie-stalled mlx5_0", "PCIe held the adapter up*+3 ", "outbound_pci_stalled_wr_events", 3 },
	{ "with a limit of their own", grows, "warning outbound_pci_stalled*=0", "WARNING pcie-stalled mlx5_0", NULL, "outbound_pci_stalled_wr_events", 3 },
	{ "a whole bond", bond, "", "" },
	{ "a member goes down", bond, "", "WARNING bond-member-lost mlx5_0", "lost its member p1\n", .amount = 1 },
	{ "and comes back", bond_recovers, "", "WARNING bond-member-lost mlx5_0", "p1, and got it back", .amount = 1 },
	{ "a member leaves", bond, "", "WARNING bond-member-lost mlx5_0", "lost its member p1\n", .amount = 2 },
	{ "a quiet rail", quiet_rail, "", "OK quiet-rail mlx5_0", .amount = 300 },
	{ "beside nearly idle ones", quiet_rail, "", "", .amount = 20 },
	{ "a small MTU", small_mtu, "", "WARNING smaller-mtu mlx5_0", "is 1500, and that of most of its siblings 9000", .amount = 1 },
	{ "two kinds of MTU", small_mtu, "", "", .amount = 2 },
	{ "old firmware", old_firmware, "", "OK firmware-differs mlx5_2", "is 28.1, and that of 3 of its siblings is 28.4" },

	{ "as expected", idle, "expect links=4,speed=400", "" },
	{ "a link short", uncabled, "expect links=4", "CRITICAL expected-links", "3 of the 4 expected links are active: mlx5_3/1 is DOWN" },
	{ "too slow", other_board, "expect speed=400", "CRITICAL expected-speed mlx5_0", .amount = 100 },
	{ "a slow spare", other_board, "expect links=3,speed=400", "", .amount = 100 },
	{ "which is no rail", other_board, "expect links=4,speed=400", "CRITICAL expected-links, CRITICAL expected-speed mlx5_0", .amount = 100 },
	{ "an unknown speed", slow, "expect links=4,speed=400", "UNKNOWN expected-links, UNKNOWN expected-speed mlx5_0" },
	{ "one line", slows, "-o", "*", "WARNING - mlx5_0/1: the link slowed*; WARNING mlx5_0/1: the link runs at*400 Gb/s\n", .amount = 100 },
	{ "performance data", grows, "perfdata expect links=4", "*", "(1.40/s) | active_links=4;;4: faults=1 mlx5_0/1_rx_bits=0 mlx5_0/1_tx_bits=0 mlx5_0/1_errors=7 mlx5_0/1_retries=0 mlx5_0/1_pause_received=0% ", ERRORS, 7 },

	{ "nothing since the last run", grew_since, "state f", "", NULL, "frobs", 1 },
	{ "one error in a day", grew_since, "state f", "WARNING error mlx5_0", "+1 (<0.01/s) from 2023-11-14 22:13:21 to 2023-11-15 22:13:22", ERRORS, 1 },
	{ "one flap in a day", grew_since, "state f", "WARNING link-downed mlx5_0", NULL, "link_downed", 1 },
	{ "two, which may be hours apart", grew_since, "state f", "WARNING link-downed mlx5_0", "(2 times in all)", "link_downed", 2 },
	{ "more than the day has hours", grew_since, "state f", "CRITICAL link-flapping mlx5_0", NULL, "link_downed", 26 },
	{ "one in the day and one now", grew_and_grows, "state f", "WARNING link-downed mlx5_0", NULL, "link_downed", 1 },
	{ "two now", grew_and_grows, "state f", "CRITICAL link-flapping mlx5_0", NULL, "link_downed", 2 },
	{ "errors that were reported", reported_before, "state f", "", NULL, ERRORS, 9 },
	{ "a link that stays down", still_down, "state f", "CRITICAL link-down mlx5_0" },
	{ "and is up again", up_again, "state f link mlx5_*", "" },
	{ "one that stays shut", still_shut, "state f", "" },
	{ "a device that stays gone", still_gone, "state f", "CRITICAL device-removed mlx5_0" },
	{ "links that stay slow", still_slow, "state f", "WARNING link-slowed mlx5_0, WARNING link-slowed mlx5_1" },
	{ "a device that a pod may have taken", taken_since, "state f", "UNKNOWN partly-seen mlx5_0, OK other-namespaces" },
	{ "retries that may have been a burst", grew_since, "state f", "OK possible-burst mlx5_0", NULL, "packet_seq_err", 9000 },
	{ "a day does not dilute the look", grows_after, "state f", "CRITICAL retry mlx5_0", "(1.80k/s)", "local_ack_timeout_err", 9000 },
	{ "traffic that wraps in a day", grew_since, "state f", "", NULL, "rx_write_requests", 4000000000 },
	{ "a reboot since", rebooted_since, "state f", "OK reboot" },
	{ "a reload since", reloaded_since, "state f", "WARNING device-removed mlx5_3", "and came back" },
	{ "a new link since", plugged_since, "state f", "OK partly-seen late" },
	{ "a failure at the last run", unread_before, "state f", "UNKNOWN unread mlx5_0" },
};

static const struct row_of_cases recorded[] = {
	{ "a quiet hour", storm, "read f", "", "in 3595 s from 2023-11-14 22:13:21 to 23:13:16\n" },
	{ "a storm in it", storm, "read f", "CRITICAL retry mlx5_0", "+12000 (1.20k/s) in pid 100 comm job (+12000) from 2023-11-14 22:43:21 to 22:43:31, the worst of 2 bursts (+12060 in all)", .amount = 6000 },
	{ "a short interval", short_interval, "read f", "" },
	{ "a slow reply", slow_reply, "read f", "" },
	{ "deferred at both ends", driver_is_deferred, "read f", "", .amount = 041 },
	{ "a covered range", idle, "from @1700000001 to @1700000006", "" },
	{ "a late start", idle, "from @1699999000 to @1700000006", "UNKNOWN not-covered", "starts late" },
	{ "an early end", idle, "from @1700000001 to @1700000100", "UNKNOWN not-covered", "ends early" },
	{ "until now", idle, "from @1700000001", "UNKNOWN not-covered", "ends early" },
	{ "a sample before the range", grows, "from @1700001000", "UNKNOWN not-covered", NULL, ERRORS, 1 },
	{ "a gap", gap, "read f", "UNKNOWN not-covered", "nothing was recorded from 2023-11-14 22:13:23 to 22:23:24" },
	{ "errors in it", gap, "read f", "WARNING error mlx5_0, UNKNOWN not-covered", .amount = 3 },
	{ "a reboot", reboots, "read f link mlx5_*", "UNKNOWN reboot" },
	{ "that loses a device", reboots, "read f", "CRITICAL missing-after-reboot mlx5_0, UNKNOWN reboot", .amount = 1 },
	{ "which still has time", reboots, "read f", "UNKNOWN missing-after-reboot mlx5_0, UNKNOWN reboot", .amount = 2 },
	{ "two drops within an hour", drops_twice, "read f", "CRITICAL link-flapping mlx5_0, WARNING link-downed mlx5_0", .amount = 50 },
	{ "and further apart", drops_twice, "read f", "WARNING link-downed mlx5_0", "(2 times in all)", .amount = 70 },
	{ "though the clock says otherwise", drops_around_a_step, "read f", "WARNING link-downed mlx5_0, OK clock-step" },
	{ "a step takes no time from a link that starts", boots_with_a_slow_clock, "read f", "UNKNOWN reboot, OK clock-step" },
	{ "and gives it none", boots_with_a_fast_clock, "read f", "CRITICAL link-down mlx5_0, UNKNOWN reboot, OK clock-step" },
	{ "a shutdown", down_until_reboot, "read f", "UNKNOWN reboot", .amount = 3 },
	{ "an outage that a reboot ends", down_until_reboot, "read f", "WARNING link-down mlx5_0, UNKNOWN reboot", .amount = 60 },
	{ "damage", damaged, "read f", "WARNING error mlx5_0, UNKNOWN recording", NULL, ERRORS, 1 },
	{ "nothing but damage", damaged, "read f", "UNKNOWN recording", "UNKNOWN - the file is damaged\n" },
	{ "no tick", nothing, "read f", "UNKNOWN not-covered" },
};
/* clang-format on */

static struct script *play(const struct row_of_cases *row, bool is_recorded)
{
	struct scene scene = scene_new(LINKS, is_recorded);

	row->play(&scene, row);
	return scene.script;
}

static const struct printed *check(const struct row_of_cases *row, bool is_recorded,
				   const char *option)
{
	char words[200];

	snprintf(words, sizeof(words), "%scheck%s%s", option, row->words[0] ? " " : "", row->words);
	return run_view(check_view, words, play(row, is_recorded));
}

static void try_cases(const struct row_of_cases *rows, size_t count, bool is_recorded)
{
	size_t wrong = 0;

	for (const struct row_of_cases *row = rows; row < rows + count; row++) {
		const struct printed *printed = check(row, is_recorded, "-j ");
		const char *verdict = health_name((enum health)printed->status);
		char summary[1024], pattern[512];

		summarise(printed->out, summary, sizeof(summary));
		if (!is_like(summary, row->findings) ||
		    strncmp(summary[0] ? summary : "OK", verdict, strlen(verdict)) != 0) {
			print_error("%s: %s with \"%s\"\n", row->name, verdict, summary);
			wrong++;
		}
		printed = check(row, is_recorded, "");
		snprintf(pattern, sizeof(pattern), "*%s*", row->text ? row->text : "RDMA ");
		if (!is_like(printed->out, pattern)) {
			print_error("%s: %s", row->name, printed->out);
			wrong++;
		}
	}
	assert_int_equal(wrong, 0);
}

TEST(a_live_look_gets_its_findings)
{
	try_cases(live, ARRAY_SIZE(live), false);
}

TEST(a_recorded_range_gets_its_findings)
{
	try_cases(recorded, ARRAY_SIZE(recorded), true);
}

TEST(json_gives_a_storm_its_host_and_time)
{
	assert_contains(check(&recorded[1], true, "-j ")->out,
			"\"host\":\"host\",\"ifname\":\"mlx5_0\",\"port\":1,\"time\":1700001801,"
			"\"end\":1700001811,\"counter\":\"local_ack_timeout_err\",\"delta\":12000,"
			"\"rate\":1200,\"peak_rate\":1200,\"bursts\":2,\"total\":12060,");
}

TEST(json_gives_a_counted_drop_the_keys_of_a_counter)
{
	const struct row_of_cases row = { "", grows, "", .counter = "link_downed", 1 };

	assert_contains(check(&row, false, "-j ")->out,
			"\"counter\":\"link_downed\",\"delta\":1,\"rate\":0.2,\"peak_rate\":0.2,"
			"\"processes\":[],");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_live_look_gets_its_findings),
		cmocka_unit_test(a_recorded_range_gets_its_findings),
		cmocka_unit_test(json_gives_a_storm_its_host_and_time),
		cmocka_unit_test(json_gives_a_counted_drop_the_keys_of_a_counter),
	};

	setenv("TZ", "UTC", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
