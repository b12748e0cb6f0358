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
		"end, as by a change of its MTU or PFC.",                                          \
	.next = "Reseat or replace the cable, and read the switch's log.", .suspect = SUSPECT_LINK
#define WHY_SLOW                                                                                   \
	.cause =                                                                                   \
		"The link trained at a lower speed or on fewer lanes, as it does on a bad cable, " \
		"or a port is set to that speed.",                                                 \
	.next = "Reseat or replace the cable, and compare the settings of both ports.",            \
	.suspect = SUSPECT_LINK
#define WHY_UNLIKE .cause = "The link was set up unlike the others.", .suspect = SUSPECT_HOST
#define WHY_LOW_MEMLOCK                                                                         \
	.cause = "Registering more memory than that fails, as in ibv_reg_mr or ibv_create_qp.", \
	.suspect = SUSPECT_HOST
#define WHY_OPTICS                                                              \
	.next = "Clean and reseat both ends of the cable, or else replace it.", \
	.suspect = SUSPECT_LINK
#define DIFFERS \
	.problem = "{fact} {is|was} {found}, where {amount} of its {detail} {have|had} {expected}"
#define CHANGED .problem = "{fact} went from {expected} to {found}"
#define READ_THE_LOG "Read the driver's lines with `journalctl -k -g {pci_address}`."
#define OLD_TOTAL .problem = "{counter} had already counted {amount} since the boot"
#define OLD_LINE .problem = "since the boot, the driver had logged: {detail}", .next = READ_THE_LOG
#define CLEAR_COUNTERS "Clear the port's counters, as with perfquery -R."

#define IF_IN_USE .excuses = (EXCUSE_AUXILIARY | EXCUSE_DOWN)
#define IF_BESIDE_GPU .excuses = (EXCUSE_AUXILIARY | EXCUSE_DOWN | EXCUSE_VIRTUAL | EXCUSE_NO_GPU)
#define LOSSES (MEANS(LOSS_IN) | MEANS(LOSS_OUT) | MEANS(DISCARDS) | MEANS(RESENT))
#define BIT_ERRORS (MEANS(CORRECTED_BITS) | MEANS(FEC_TAIL) | MEANS(SYMBOL_ERRORS) | MEANS(DAMAGED))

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
	{ "cabled-but-down", .id = RULE_CABLED_BUT_DOWN, .level = NOTE,
	  .problem = "the port {has|had} a cable, and no link: {found}",
	  .next = "If the port is needed, check the cable and the switch port.",
	  .suspect = SUSPECT_LINK },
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
	{ "expected-links", .id = RULE_EXPECTED_LINKS,
	  .level = CRITICAL, .problem = "{detail}",
	  .next = "Look for a port that is down or slow, or a device that is missing." },
	{ "expected-speed", SLOW, .id = RULE_EXPECTED_SPEED, .level = CRITICAL, .fact = FACT_SPEED,
	  .problem = "the link runs at {found}, and {expected} is expected", WHY_SLOW },
	{ "expected-speed", .id = RULE_SPEED_UNKNOWN, .level = UNKNOWN, .fact = FACT_SPEED,
	  .problem = "the link's speed is unknown, and {expected} is expected" },
	{ "bond-member-lost", SLOW, .id = RULE_BOND, .level = WARNING,
	  .problem = "the bond lost {detail}", .recovery = ", and got it back",
	  .next = "Check that member's cable and switch port.", .suspect = SUSPECT_LINK },
	{ "link-slowed", SLOW, .test = TEST_FELL, .fact = FACT_SPEED,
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
	  .explains = MEANS(BAD_LENGTH),
	  .problem = "its MTU {is|was} {found}, and that of most of its {detail} {expected}",
	  .cause = "The netdev was set up unlike the others. RoCE then sends smaller packets, or "
		   "loses its peers' larger ones. Changing it may reset the link.",
	  .next = "Run `ip link set dev {netdev} mtu {expected}`.", .suspect = SUSPECT_HOST },
	{ "smaller-mtu", .test = TEST_BELOW_MOST, .fact = FACT_VLAN_MTU, .level = WARNING,
	  .explains = MEANS(BAD_LENGTH), WHY_UNLIKE,
	  .problem = "its VLAN's MTU {is|was} {found}, and that of most of its {detail} {expected}",
	  .next = "Run `ip link set dev {gid_netdev} mtu {expected}`." },
	{ "pcie-downgraded", SLOW, .test = TEST_IS_SET,
	  .fact = FACT_PCIE_DOWNGRADED, .level = WARNING, .excuses = EXCUSE_AUXILIARY,
	  .problem = "a PCIe link trained below its best{detail}",
	  .cause = "The card or a riser is badly seated or faulty, or the slot is wired or set for less.",
	  .next = "Compare LnkSta with LnkCap in lspci -vv, and reseat the card.",
	  .suspect = SUSPECT_HOST },

	/* Whether the adapter and its optics are sound. */
	{ "firmware-failed", HARD, .test = TEST_IS_SET, .fact = FACT_FIRMWARE_FAILED,
	  .level = CRITICAL, .problem = "the firmware {has|had} failed",
	  .recovery = ", and recovered", .cause = "All of the adapter's QPs died with it.",
	  .next = "Read its state with `devlink health show pci/{pci_address}`.", .suspect = SUSPECT_HOST },
	{ "kernel-log", HARD, .test = TEST_CHANGED, .fact = FACT_LOG_FAULT_AT, .level = CRITICAL,
	  .problem = "the driver logged a fault of the adapter: {detail}", .detail = "{log_fault}",
	  .next = READ_THE_LOG, .suspect = SUSPECT_HOST },
	{ "kernel-log", HARD, .test = TEST_CHANGED, .fact = FACT_LOG_CABLE_AT, .level = WARNING,
	  .problem = "the driver logged an error of the cable: {detail}", .detail = "{log_cable}",
	  .next = READ_THE_LOG, .suspect = SUSPECT_LINK },
	{ "kernel-log", .test = TEST_CHANGED, .fact = FACT_LOG_WARNING_AT, .level = WARNING,
	  .problem = "the driver logged a warning: {detail}", .detail = "{log_warning}",
	  .next = READ_THE_LOG, .suspect = SUSPECT_HOST },
	{ "module-warning", .test = TEST_IS_SET, .fact = FACT_MODULE_WARNING, .level = WARNING,
	  IF_IN_USE, .explains = BIT_ERRORS | MEANS(MODULE_FAULT),
	  .problem = "the transceiver {is|was} past its own thresholds: {found}",
	  .cause = "A connector is dirty, or a transceiver is too hot or dying.", WHY_OPTICS },
	{ "uneven-lanes", .test = TEST_ABOVE, .fact = FACT_RX_SPREAD, .bound = 2, IF_IN_USE,
	  .problem = "one lane {receives|received} {found} dB less light than another",
	  .cause = "A fibre is dirty or bent, or a laser is weak.", WHY_OPTICS },
	{ "low-slot-power", .test = TEST_IS_SET, .fact = FACT_LOW_POWER,
	  .problem = "the PCIe slot {gives|gave} the adapter too little power",
	  .cause = "The adapter may then refuse transceivers, or shut a port.",
	  .next = "Move it to a stronger slot, or connect its auxiliary power.",
	  .suspect = SUSPECT_HOST },

	/* Settings. Few are wrong by themselves. Where several explain a fault, the first does. */
	{ "lossy-priority", .id = RULE_LOSSY_PRIORITY, .explains = LOSSES,
	  .problem = "RDMA traffic is on priority {found}, and PFC guards only {expected}",
	  .cause = "Switches drop that priority's packets when they are busy.",
	  .suspect = SUSPECT_HOST },
	{ "pfc-differs", .test = TEST_MINORITY, .fact = FACT_PFC, .level = WARNING,
	  .explains = LOSSES, DIFFERS, WHY_UNLIKE,
	  .next = "While no job runs, since it resets the link, run "
		  "`dcb pfc set dev {netdev} prio-pfc {as dcb}`." },
	{ "trust-differs", .test = TEST_MINORITY, .fact = FACT_TRUST, .level = WARNING,
	  .explains = LOSSES, DIFFERS, WHY_UNLIKE,
	  .next = "Run `mlnx_qos -i {netdev} --trust {expected}`." },
	{ "dscp-map-differs", .test = TEST_MINORITY, .fact = FACT_DSCP_MAP, .level = WARNING,
	  .explains = LOSSES, DIFFERS, WHY_UNLIKE,
	  .next = "Mend each entry that differs with "
		  "`dcb app replace dev {netdev} dscp-prio DSCP:PRIORITY`." },
	{ "pause-differs", .test = TEST_MINORITY, .fact = FACT_GLOBAL_PAUSE, .level = WARNING,
	  .explains = LOSSES, DIFFERS, WHY_UNLIKE, .next = "Run `ethtool -A {netdev} {as ethtool}`." },
	{ "no-routable-gid", .test = TEST_IS_SET, .fact = FACT_NO_ROUTABLE_GID, IF_IN_USE,
	  .explains = MEANS(TIMEOUT), .problem = "the link {has|had} no routable GID",
	  .cause = "Its netdev has no IP address, so its QPs reach no peer beyond a router.",
	  .next = "Give it one with `ip address add ADDRESS/PREFIX dev {netdev}`.",
	  .suspect = SUSPECT_HOST },
	{ "link-local-gid", .test = TEST_IS_SET, .fact = FACT_LINK_LOCAL_QPS,
	  .explains = MEANS(TIMEOUT), .needs_symptom = true,
	  .problem = "QPs are connected by link-local GIDs",
	  .cause = "The job chose a GID that no router forwards.",
	  .next = "Start it with the routable one: NCCL_IB_GID_INDEX={gid_index} or "
		  "UCX_IB_GID_INDEX={gid_index}.", .suspect = SUSPECT_HOST },
	{ "arp-flux", .test = TEST_IS_SET, .fact = FACT_ARP_FLUX, IF_IN_USE,
	  .explains = MEANS(TIMEOUT), .detail = "{shared_subnet}",
	  .problem = "other rails in its subnet ({detail}) {answer|answered} ARP for it",
	  .cause = "A peer then learns another rail's MAC address, and its QPs time out.",
	  .next = "Run `sysctl -w net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2`.",
	  .suspect = SUSPECT_HOST },
	{ "gid-moved", .test = TEST_CHANGED, .fact = FACT_GID_INDEX, .explains = MEANS(TIMEOUT),
	  CHANGED, .cause = "An address or a VLAN came or went. QPs on the old index stop working.",
	  .next = "Start jobs with NCCL_IB_GID_INDEX={found}, or let NCCL 2.21 and later choose.",
	  .suspect = SUSPECT_HOST },
	{ "gid-index-differs", .test = TEST_MINORITY, .fact = FACT_GID_INDEX, DIFFERS,
	  .cause = "A job that gives one index for all links gets a wrong GID on this one.",
	  .next = "Look for a further address or VLAN with `ip address show dev {gid_netdev}`.",
	  .suspect = SUSPECT_HOST },
	{ "rnr-timer", .test = TEST_ABOVE, .fact = FACT_RNR_TIMER, .bound = 10000,
	  .explains = MEANS(NO_BUFFER), .needs_symptom = true,
	  .problem = "QPs make their senders wait {found} after each RNR NAK",
	  .cause = "Their min_rnr_timer is long. 0 is the longest, at 655 ms.",
	  .next = "Have the application set min_rnr_timer to 12, which is 0.64 ms, and post more "
		  "receives.", .suspect = SUSPECT_HOST },
	{ "acs-redirect", .test = TEST_IS_SET, .fact = FACT_ACS_REDIRECT, IF_BESIDE_GPU,
	  .explains = MEANS(PAUSE_SENT) | MEANS(PAUSE_FRAMES_SENT) | MEANS(PCIE_STALL),
	  .problem = "ACS {sends|sent} its traffic with GPU {detail} through the CPU",
	  .detail = "{gpu}",
	  .cause = "GPUDirect then gets about half of its bandwidth, or fails with status 4.",
	  .next = "Unless virtual machines use these devices, run `for b in{ each found}; do "
		  "setpci -s $b ECAP_ACS+6.w=0; done`.", .suspect = SUSPECT_HOST },
	{ "no-gpudirect", .test = TEST_IS, .fact = FACT_GPUDIRECT, .value = "none", IF_IN_USE,
	  .is_of_host = true, .problem = "GPUDirect {is|was} not available",
	  .cause = "Without nvidia-peermem or dma-buf, all data is copied through host memory.",
	  .next = "Run `modprobe nvidia-peermem`.", .suspect = SUSPECT_HOST },
	{ "relaxed-ordering", .test = TEST_IS, .fact = FACT_RELAXED_ORDERING, .value = "off",
	  IF_BESIDE_GPU, .problem = "PCIe's relaxed ordering {is|was} off",
	  .cause = "On some CPUs that costs up to half of the bandwidth.",
	  .next = "Unless the platform forbids it, run `setpci -s {pci_address} CAP_EXP+8.w=10:10`.",
	  .suspect = SUSPECT_HOST },
	{ "iommu-differs", .test = TEST_MINORITY, .fact = FACT_IOMMU, DIFFERS,
	  .cause = "An IOMMU that translates slows DMA, and can break GPUDirect.",
	  .next = "Compare the kernels' command lines: iommu=pt gives identity.",
	  .suspect = SUSPECT_HOST },
	{ "gpudirect-differs", .test = TEST_MINORITY, .fact = FACT_GPUDIRECT, DIFFERS, WHY_UNLIKE,
	  .next = "Compare NVIDIA's drivers, and whether nvidia-peermem is loaded." },
	{ "pcie-setting-differs", .test = TEST_MINORITY, .fact = FACT_RELAXED_ORDERING, DIFFERS,
	  WHY_UNLIKE, .next = "Compare DevCtl with the others' in `lspci -vv -s {pci_address}`." },
	{ "pcie-setting-differs", .test = TEST_MINORITY, .fact = FACT_MAX_READ_REQUEST, DIFFERS,
	  WHY_UNLIKE, .next = "Compare DevCtl with the others' in `lspci -vv -s {pci_address}`." },
	{ "fec-differs", .test = TEST_MINORITY, .fact = FACT_FEC, DIFFERS,
	  .cause = "It has another kind of cable, or one of its ports was set so.",
	  .next = "Compare it with the others' in `ethtool --show-fec {netdev}`.",
	  .suspect = SUSPECT_LINK },
	{ "memlock", .test = TEST_ABOVE, .fact = FACT_MEMLOCK, .bound = -1, WHY_LOW_MEMLOCK,
	  .problem = "{detail} {may|could} have only {found} of locked memory",
	  .detail = "pid {memlock_pid} ({memlock_process})",
	  .next = "Run `prlimit --pid {memlock_pid} --memlock=unlimited`. For good, give what "
		  "starts it LimitMEMLOCK=infinity or --ulimit memlock=-1." },
	{ "memlock", .test = TEST_ABOVE, .fact = FACT_OWN_MEMLOCK, .bound = -1, .is_of_host = true,
	  .problem = "a job from this shell may have only {found} of locked memory", WHY_LOW_MEMLOCK,
	  .next = "Add `* - memlock unlimited` to /etc/security/limits.conf, and log in again." },
	{ "setting-changed", .test = TEST_CHANGED, .fact = FACT_MTU, .excuses = EXCUSE_AUXILIARY,
	  .explains = MEANS(BAD_LENGTH), CHANGED,
	  .cause = "Both ends of a connection need the same MTU.",
	  .next = "If that was not meant, run `ip link set dev {netdev} mtu {expected}`.",
	  .suspect = SUSPECT_HOST },
	{ "setting-changed", .test = TEST_CHANGED, .excuses = EXCUSE_AUXILIARY, CHANGED },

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
	/* FEC repairs up to 5e-5 on lanes of 25 Gb/s and 2.4e-4 on faster ones, if errors are even. */
	{ "bit-errors", .test = TEST_GROWS, .signals = MEANS(CORRECTED_BITS), IF_IN_USE,
	  .limit = { NULL, 1e-5, NEVER, PER_BIT, .note = 0.1 },
	  .problem = "FEC has to repair many bits{ratio}", WHY_OPTICS },
	{ "bit-errors", .test = TEST_GROWS, .signals = MEANS(FEC_TAIL), IF_IN_USE,
	  .limit = { NULL, 1, NEVER, .is_noted = true },
	  .problem = "FEC has little to spare", WHY_OPTICS },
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
	{ "not-counted", .id = RULE_UNKNOWN_PEERS, .level = UNKNOWN,
	  .problem = "the peer of {amount} of its QPs is unknown",
	  .next = "Reading peers needs root, and a recording has them only if it was made so." },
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
	{ "busy-rail", .id = RULE_BUSY_RAIL,
	  .problem = "the link is over half full, and carries ten times as much as {amount} of its "
		     "siblings",
	  .cause = "All of a job's ranks may have chosen the same adapter.",
	  .next = "Check which adapters the job may use, as in NCCL_IB_HCA or UCX_NET_DEVICES.",
	  .suspect = SUSPECT_HOST },
	{ "uneven-bond", .id = RULE_UNEVEN_BOND,
	  .problem = "its member {detail} sent {amount}% of the bond's bytes",
	  .cause = "The bond hashes by address alone, or the job has too few QPs to spread.",
	  .next = "Run `ip link set dev {netdev} type bond xmit_hash_policy layer3+4`, and give "
		  "jobs NCCL_IB_QPS_PER_CONNECTION=4.", .suspect = SUSPECT_HOST },
	{ "no-rdma", .id = RULE_NO_RDMA,
	  .problem = "the port carried {detail}, and next to none of it was RDMA",
	  .cause = "A job has fallen back to TCP, unless that is other traffic, or a VF's.",
	  .next = "Run the job with NCCL_DEBUG=INFO, and look for NET/Socket in place of NET/IB.",
	  .suspect = SUSPECT_HOST },
	{ "old-errors", .test = TEST_OLD_TOTAL, .bound = 1000, OLD_TOTAL,
	  .signals = MEANS(DAMAGED) | MEANS(SYMBOL_ERRORS) },
	{ "old-errors", .test = TEST_OLD_TOTAL, .bound = 10, OLD_TOTAL, .signals = MEANS(LINK_DOWN) },
	{ "old-errors", .test = TEST_OLD_TOTAL, .bound = 100000, OLD_TOTAL,
	  .signals = MEANS(DISCARDS) },
	{ "old-errors", .test = TEST_OLD_TOTAL, OLD_TOTAL,
	  .signals = MEANS(DEVICE_FAULT) | MEANS(MODULE_FAULT) | MEANS(FIRMWARE_ERROR) },
	{ "old-errors", .test = TEST_WAS_SET, .fact = FACT_LOG_FAULT_AT, .detail = "{log_fault}",
	  OLD_LINE },
	{ "old-errors", .test = TEST_WAS_SET, .fact = FACT_LOG_CABLE_AT, .detail = "{log_cable}",
	  OLD_LINE },
	{ "old-errors", .test = TEST_WAS_SET, .fact = FACT_LOG_WARNING_AT,
	  .detail = "{log_warning}", OLD_LINE },
	{ "not-looked-at", .id = RULE_NOT_LOOKED_AT,
	  .problem = "not looked at, for lack of privilege: {detail}" },
	{ "not-looked-at", .id = RULE_CAUSES_UNREAD, .problem = "not looked at: {detail}" },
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
	/* The errors of the lanes are parts of the link's. */
	if (info->signal == MEANS_CORRECTED_BITS && strchr(info->name, '#'))
		return false;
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
		if (rule->test != TEST_OLD_TOTAL && takes_counter(rule, info))
			return rule;
	return rule_by_id(!info->name && counter_is_named_like_error(name) ? RULE_GUESSED_ERROR
									   : RULE_THRESHOLD);
}

const struct rule *rule_of_total(const struct counter_info *info)
{
	for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++)
		if (rule->test == TEST_OLD_TOTAL && takes_counter(rule, info))
			return rule;
	return NULL;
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
