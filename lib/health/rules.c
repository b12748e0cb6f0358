// SPDX-License-Identifier: GPL-2.0-or-later
/* The one table of rules. The manual's list and the alerts are tested against it. */
#include "health/rule.h"

#include <math.h>

#define NOTE HEALTH_OK
#define WARNING HEALTH_WARNING
#define CRITICAL HEALTH_CRITICAL
#define UNKNOWN HEALTH_UNKNOWN
#define NEVER INFINITY
#define MEANS(signal) SIGNAL_MASK(MEANS_##signal)

#define HARD .fleet_name = "hard-fault"
#define SLOW .fleet_name = "slow-link"

#define WHY_GONE                                                                    \
	.cause = "Its driver was unloaded, or the device was reset or has failed.", \
	.next = "Read the kernel log, and look for the device with lspci.",         \
	.suspect = SUSPECT_HOST
#define WHY_DOWN                                                                                  \
	.cause = "The cable is out or faulty, or the port is shut at one end; in state INIT, no " \
		 "subnet manager has set it up.",                                                 \
	.next = "Check the cable, the switch port, and that the netdev is up.",                   \
	.suspect = SUSPECT_LINK
#define WHY_FLAP                                                                                   \
	.cause =                                                                                   \
		"A cable or transceiver is loose, dirty or failing, or the port was reset at one " \
		"end.",                                                                            \
	.next = "Reseat or replace the cable, and read the switch's log.", .suspect = SUSPECT_LINK
#define WHY_SLOW                                                                                   \
	.cause =                                                                                   \
		"The link trained at a lower speed or on fewer lanes, as it does on a bad cable, " \
		"or a port is set to that speed.",                                                 \
	.next = "Reseat or replace the cable, and compare the settings of both ports.",            \
	.suspect = SUSPECT_LINK
#define CLEAR_COUNTERS "Clear the port's counters, as with perfquery -R."

/* Each lost packet or failed request costs a job something, and 100 a second stop it. */
#define ERROR_LIMIT             \
	{                       \
		"error", 0, 100 \
	}
/* After one of these the adapter cannot be trusted with a job. */
#define FATAL_LIMIT        \
	{                  \
		NULL, 0, 0 \
	}

/* clang-format off */
const struct rule rule_table[] = {
	/* Whether links are there and up. */
	{ "no-such-device", .id = RULE_NO_SUCH_DEVICE, .level = CRITICAL, .problem = "{detail}" },
	{ "no-usable-link", HARD, .id = RULE_NO_USABLE_LINK, .level = CRITICAL,
	  .problem = "no link is active{detail}",
	  .next = "Check the cables, the switch, and on InfiniBand the subnet manager." },
	{ "device-removed", HARD, .id = RULE_REMOVED, .level = WARNING, .level_if_needed = CRITICAL,
	  .problem = "the device was removed", .recovery = ", and came back", WHY_GONE },
	{ "device-removed", .id = RULE_VF_REMOVED, .level = NOTE,
	  .problem = "the virtual function or its representor was removed" },
	{ "missing-after-reboot", "device-removed", HARD, .id = RULE_MISSING_AFTER_REBOOT,
	  .level = WARNING, .level_if_needed = CRITICAL,
	  .problem = "the link was active before the reboot, and {is|was} missing after it",
	  .recovery = ", until it came back", WHY_GONE },
	{ "link-down", HARD, .id = RULE_DOWN, .level = WARNING, .level_if_needed = CRITICAL,
	  .problem = "the link {is|was} down{detail}", .recovery = ", and then came up", WHY_DOWN },
	{ "link-down", .id = RULE_DOWN_SINCE_MOVE, .level = NOTE,
	  .problem = "the link {is|was} down after it or its netdev changed network namespace",
	  .next = "A move takes the netdev down; set it up if the link is needed." },
	{ "link-down", .id = RULE_CAME_UP, .level = NOTE,
	  .problem = "the link was down at first, and then came up" },
	{ "no-subnet-manager", HARD, .id = RULE_NO_SUBNET_MANAGER, .level = WARNING,
	  .problem = "the port is cabled but {stays|stayed} in {found}: no subnet manager set it up",
	  .next = "Check that a subnet manager runs on this fabric, as with sminfo.",
	  .suspect = SUSPECT_PEER },
	/* One drop that is over may be a switch's restart. A second within the hour is not. */
	{ "link-flapping", HARD, .id = RULE_FLAPPING, .level = CRITICAL,
	  .problem = "the link is flapping: it went down {found} times", WHY_FLAP },
	{ "link-flap", HARD, .id = RULE_FLAP, .level = WARNING, .level_if_needed = CRITICAL,
	  .problem = "the link went down and came back", WHY_FLAP },
	{ "link-downed", "link-flap", HARD, .id = RULE_COUNTED_FLAP,
	  .level = WARNING, .level_if_needed = CRITICAL, .signals = MEANS(LINK_DOWN),
	  .problem = "the link went down and came back, as {counter} shows", WHY_FLAP },

	/* Whether they are as good as they were, as their peers are, or as the site expects. */
	{ "expected-links", .fleet_name = "missing-link", .id = RULE_EXPECTED_LINKS,
	  .level = CRITICAL, .problem = "{detail}",
	  .next = "Look for a port that is down or slow, or a device that is missing." },
	{ "expected-speed", SLOW, .id = RULE_EXPECTED_SPEED, .level = CRITICAL, .fact = FACT_SPEED,
	  .problem = "the link runs at {found}, and {expected} is expected", WHY_SLOW },
	{ "expected-speed", .id = RULE_SPEED_UNKNOWN, .level = UNKNOWN, .fact = FACT_SPEED,
	  .problem = "the link's speed is unknown, and {expected} is expected" },
	{ "bond-member-lost", SLOW, .id = RULE_BOND, .level = WARNING,
	  .problem = "the bond lost {detail}", .recovery = ", and got it back",
	  .next = "Check that member's cable and switch port.", .suspect = SUSPECT_LINK },
	{ "link-slowed", SLOW, .id = RULE_SLOWED, .test = TEST_FELL, .fact = FACT_SPEED,
	  .level = WARNING, .excuses = EXCUSE_AUXILIARY | EXCUSE_BOND,
	  .problem = "the link slowed from {expected} to {found}", .recovery = ", and recovered",
	  WHY_SLOW },
	{ "link-sped-up", .test = TEST_ROSE, .fact = FACT_SPEED,
	  .level = NOTE, .excuses = EXCUSE_AUXILIARY,
	  .problem = "the speed rose from {expected} to {found}" },
	{ "slower-than-siblings", SLOW, .id = RULE_SLOWER_THAN_PEERS,
	  .test = TEST_BELOW_MOST, .fact = FACT_SPEED, .level = WARNING, .excuses = EXCUSE_BOND,
	  .problem = "the link {runs|ran} at {found}, and most of its {detail} at {expected}", WHY_SLOW },
	{ "smaller-mtu", .test = TEST_BELOW_MOST, .fact = FACT_MTU, .level = WARNING,
	  .problem = "its MTU {is|was} {found}, and that of most of its {detail} {expected}",
	  .cause = "The netdev was set up unlike the others. RoCE then sends smaller packets, or "
		   "loses its peers' larger ones.",
	  .next = "Give it the others' MTU, as with ip link set NETDEV mtu.", .suspect = SUSPECT_HOST },
	{ "pcie-downgraded", SLOW, .id = RULE_PCIE_DOWNGRADED, .test = TEST_IS_SET,
	  .fact = FACT_PCIE_DOWNGRADED, .level = WARNING, .excuses = EXCUSE_AUXILIARY,
	  .problem = "a PCIe link trained below its best{detail}",
	  .cause = "The card or a riser is badly seated or faulty, or the slot is wired or set for less.",
	  .next = "Compare LnkSta with LnkCap in lspci -vv, and reseat the card.",
	  .suspect = SUSPECT_HOST },

	/* What counters did. */
	{ "pcie-error", HARD, .test = TEST_GROWS, .signals = MEANS(DEVICE_FAULT),
	  .family = FAMILY_PCIE, .limit = FATAL_LIMIT, .suspect = SUSPECT_HOST },
	{ "pause-storm", HARD, .test = TEST_GROWS, .signals = MEANS(DEVICE_FAULT),
	  .family = FAMILY_NETDEV, .limit = FATAL_LIMIT, .suspect = SUSPECT_HOST },
	{ "error", HARD, .test = TEST_GROWS, .signals = MEANS(DEVICE_FAULT), .limit = FATAL_LIMIT,
	  .suspect = SUSPECT_HOST },
	{ "error", HARD, .test = TEST_GROWS, .signals = MEANS(MODULE_FAULT), .limit = ERROR_LIMIT },
	/* The job usually dies with its connection, but the fault is as often the peer's. */
	{ "error", .id = RULE_CONNECTION_DIED, .test = TEST_GROWS,
	  .signals = MEANS(CONNECTION_DIED), .limit = ERROR_LIMIT,
	  .problem = "a connection died{death}" },
	{ "error", .id = RULE_FAILED_REQUEST, .test = TEST_GROWS,
	  .signals = MEANS(FAILED_REQUEST), .limit = ERROR_LIMIT,
	  .problem = "a connection died{death}" },
	/* A QP waits 4.3 s for each under NCCL and 1 s under UCX, so no rate of them is harmless. */
	{ "retry", .id = RULE_TIMEOUTS, .test = TEST_GROWS, .signals = MEANS(TIMEOUT),
	  .limit = { "retry", 0, 1000 },
	  .problem = "a collective stands still for each ACK timeout" },
	/* InfiniBand and Ethernet allow one error in 10^12 bits. */
	{ "error", .test = TEST_GROWS, .signals = MEANS(SYMBOL_ERRORS),
	  .limit = { "error", 1e-12, 100, PER_BIT, .slack = 5 } },
	/* PCIe allows as many, which is 0.5 a second on 16 lanes at 32 GT/s. */
	{ "pcie-error", .test = TEST_GROWS, .signals = MEANS(PCIE_CORRECTED), .family = FAMILY_PCIE,
	  .limit = { "error", 0.5, 100, .slack = 5 } },
	/* On RC this is flow control: the sender waits and tries again, by default for ever. */
	{ "retry", .test = TEST_GROWS, .signals = MEANS(NO_BUFFER) | MEANS(PEER_NO_BUFFER),
	  .limit = { "retry", 1, NEVER } },
	/* Adapters resend early by design. One packet in a hundred is loss. */
	{ "retry", .test = TEST_GROWS, .signals = MEANS(RESENT),
	  .limit = { "retry", 1, NEVER, PERCENT_OF_PACKETS, .least = 1000 } },
	/* A job loses the time for which its link is paused. */
	{ "pause-time", .test = TEST_GROWS, .signals = MEANS(PAUSE_SENT) | MEANS(PAUSE_RECEIVED),
	  .limit = { "pause-time", 5, 50, PERCENT_OF_TIME } },
	/* Frames give only an upper bound of that time, so they count where nothing tells it. */
	{ "pause", .test = TEST_GROWS,
	  .signals = MEANS(PAUSE_FRAMES_SENT) | MEANS(PAUSE_FRAMES_RECEIVED),
	  .limit = { "pause", 50, NEVER, PERCENT_IF_LONGEST } },
	/* Each is a stall far longer than flow control needs. */
	{ "pause-storm", .test = TEST_GROWS, .signals = MEANS(PAUSE_STORM),
	  .limit = { "pause-storm", 0, NEVER } },
	/* Each says that congestion control is off on a link that needs it. */
	{ "congestion", .test = TEST_GROWS, .signals = MEANS(CNP_IGNORED),
	  .limit = { "congestion", 0, NEVER } },
	/* They count seconds, so no limit on a rate suits them, and a busy host can have some. */
	{ "pcie-stalled", .test = TEST_GROWS, .signals = MEANS(PCIE_STALL),
	  .limit = { "congestion", NEVER, NEVER, .is_noted = true },
	  .problem = "PCIe held the adapter up" },
	{ "error", .test = TEST_GROWS, .class = CLASS_ERROR, .limit = ERROR_LIMIT },
	/* A loss costs a round trip, which matters only if it keeps happening. */
	{ "retry", .test = TEST_GROWS, .class = CLASS_RETRY, .limit = { "retry", 1, 1000 } },
	/* Marking a few packets in a hundred is congestion control at work. */
	{ "congestion", .test = TEST_GROWS, .class = CLASS_CONGESTION,
	  .limit = { "congestion", 10, NEVER, PERCENT_OF_PACKETS, .least = 10000 } },
	{ "guessed-error", .id = RULE_GUESSED_ERROR, .test = TEST_GROWS,
	  .limit = { "error", 0, NEVER } },
	{ "threshold", .id = RULE_THRESHOLD, .test = TEST_GROWS, .limit = { NULL, NEVER, NEVER } },
	{ "counters-reset", .id = RULE_RESET, .level = WARNING,
	  .problem = "counters were reset, so some of their growth is unseen",
	  .cause = "The firmware was reset, or a tool such as perfquery -R cleared them.",
	  .next = "Read the kernel log." },
	/* The worst links fill a 16-bit counter within minutes. */
	{ "saturated", .id = RULE_SATURATED_ERRORS, .level = WARNING,
	  .problem = "{counter} is stuck at its maximum, so new errors cannot be seen",
	  .cause = "The link has had very many errors since its counters were last cleared.",
	  .next = CLEAR_COUNTERS },

	/* Whether everything was seen, the whole time. Without that, there is no OK. */
	{ "no-links", .id = RULE_NO_LINKS, .level = UNKNOWN,
	  .problem = "there is no RDMA link to check",
	  .next = "Check that the NIC's driver is loaded." },
	{ "no-links", "unread", .id = RULE_UNLISTED, .level = UNKNOWN, .problem = "{detail}" },
	{ "no-such-qp", .id = RULE_NO_SUCH_QP, .level = UNKNOWN, .problem = "no QP matches {detail}",
	  .next = "List the QPs and their owners with \"rdmastat qp map\"." },
	{ "not-counted", .id = RULE_NOT_COUNTED, .level = UNKNOWN, .problem = "{detail}" },
	{ "unowned-growth", .id = RULE_UNOWNED_GROWTH, .level = UNKNOWN,
	  .problem = "{detail} grew on the link, mostly in no QP counter",
	  .cause = "Others' QPs have no counter, or anyone's are of a kind that the kernel does not "
		   "list, as those of UCX are.",
	  .next = "Run the check without a filter." },
	{ "not-covered", "gap", .id = RULE_GAP, .level = UNKNOWN,
	  .problem = "{detail}nothing was recorded",
	  .cause = "The recorder was stopped or held up, or its disk was full.",
	  .next = "Read the recorder's log: journalctl -u rdmastat-record." },
	{ "not-covered", "gap", .id = RULE_TOO_SHORT, .level = UNKNOWN,
	  .problem = "there are too few samples to show any growth" },
	{ "reboot", .id = RULE_REBOOT, .level = UNKNOWN,
	  .problem = "the host rebooted, and nothing was seen",
	  .next = "Read the end of that boot's log: journalctl --list-boots." },
	{ "unread", .id = RULE_UNREAD, .level = UNKNOWN, .problem = "{parts} went unread: {detail}" },
	{ "unread", .id = RULE_PUT_OFF, .level = UNKNOWN,
	  .problem = "{parts} went unread at the start or the end",
	  .cause = "The device was slow, the budget was used up, or QP counters kept ending." },
	{ "growth-unknown", .id = RULE_GROWTH_UNKNOWN, .level = UNKNOWN,
	  .problem = "some growth could not be followed, as that of {detail}",
	  .cause = "The device failed to report a QP counter that the total includes, QPs moved "
		   "between counters, or the link got another netdev." },
	{ "partly-seen", .id = RULE_RENAMED, .level = UNKNOWN,
	  .problem = "the device was renamed, and not seen under its new name" },
	{ "partly-seen", .id = RULE_MAYBE_MOVED, .level = UNKNOWN,
	  .problem = "the device left this network namespace: a pod took it, or it was removed",
	  .next = "To tell which, add \"netns all\", as root." },
	{ "partly-seen", .id = RULE_APPEARED, .level = UNKNOWN,
	  .problem = "the link appeared meanwhile, and was not seen before that" },
	{ "nothing-to-judge", .id = RULE_BLIND_HOST, .level = UNKNOWN,
	  .problem = "there is nothing to judge: no counter of {detail} is known to show faults" },
	{ "recording", .id = RULE_RECORDING, .level = UNKNOWN, .problem = "{detail}" },
	{ "state-file", .id = RULE_STATE_FILE, .level = UNKNOWN, .problem = "{detail}" },
	{ "usage", .id = RULE_USAGE, .level = UNKNOWN, .problem = "{detail}" },
	{ "interrupted", .id = RULE_INTERRUPTED, .level = UNKNOWN, .problem = "{detail}" },

	/* Notes. */
	{ "partly-seen", .id = RULE_MOVED,
	  .problem = "the device moved to another network namespace, and was not seen there" },
	{ "partly-seen", .id = RULE_NEW_SINCE_LAST_RUN,
	  .problem = "the last run did not have this link, so only this look is judged" },
	{ "nothing-to-judge", .id = RULE_BLIND_LINK,
	  .problem = "the link has no counter that is known to show faults" },
	{ "other-namespaces", .id = RULE_OTHER_NAMESPACES,
	  .problem = "devices in other network namespaces were not checked",
	  .next = "Add \"netns all\" to check or record, as root." },
	{ "slow-device", .id = RULE_SLOW_DEVICE,
	  .problem = "the device took over a second to answer",
	  .cause = "Its firmware is busy, or the port has many QP counters." },
	{ "saturated", .id = RULE_SATURATED,
	  .problem = "{counter} is stuck at its maximum, so its growth cannot be seen",
	  .next = CLEAR_COUNTERS },
	{ "possible-burst", .id = RULE_POSSIBLE_BURST,
	  .problem = "{counter} +{amount} is within its limit on average, but the readings are too "
		     "far apart to rule out a burst" },
	{ "oversized-counter", "unread", .id = RULE_OVERSIZED, .problem = "{detail}" },
	{ "clock-step", .id = RULE_CLOCK_STEP, .problem = "the clock was set {detail} by {found}" },
	{ "quiet-rail", .id = RULE_QUIET_RAIL,
	  .problem = "the link carries less than a tenth of what {amount} busy siblings do",
	  .next = "Check that the job is set to use it, as in NCCL_IB_HCA." },
	{ "firmware-differs", .fleet_name = "odd-firmware", .test = TEST_ODD_ONE_OUT,
	  .fact = FACT_FIRMWARE, .suspect = SUSPECT_HOST,
	  .problem = "its firmware is {found}, and that of {amount} of its {detail} is {expected}",
	  .cause = "The card was replaced, or an upgrade passed it by. That need do no harm.",
	  .next = "Bring it to the others' version." },
};
/* clang-format on */

const size_t rule_count = ARRAY_SIZE(rule_table);

const struct rule *rule_by_id(enum rule_id id)
{
	const struct rule *rule = rule_table;

	while (rule < rule_table + rule_count - 1 && rule->id != id)
		rule++;
	return rule;
}

static bool takes_counter(const struct rule *rule, const struct counter_info *info)
{
	if (rule->signals)
		return (rule->signals & SIGNAL_MASK(info->signal)) &&
		       (!rule->family || rule->family == info->family);
	return rule->class && rule->class == info->class &&
	       (info->class == CLASS_CONGESTION || !(info->flags & COUNTER_ROUTINE));
}

const struct rule *rule_of_counter(const char *name, const struct counter_info *info)
{
	if (info->kind == KIND_GAUGE)
		return rule_by_id(RULE_THRESHOLD);
	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++)
		if (takes_counter(rule, info))
			return rule;
	return rule_by_id(!info->name && counter_is_named_like_error(name) ? RULE_GUESSED_ERROR
									   : RULE_THRESHOLD);
}

bool counter_is_judged(const char *name, const struct counter_info *info)
{
	return rule_of_counter(name, info)->id != RULE_THRESHOLD;
}

const char *health_name(enum health level)
{
	static const char *const names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

	return names[level];
}

int health_severity(enum health level)
{
	static const int severities[] = { [UNKNOWN] = 1, [WARNING] = 2, [CRITICAL] = 3 };

	return severities[level];
}
