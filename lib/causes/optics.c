// SPDX-License-Identifier: GPL-2.0-or-later
#include "causes/optics.h"

#include <fcntl.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <stdio.h>

#include "causes/module.h"
#include "causes/requests.h"
#include "kernel/sysfs.h"

/* From Linux 6.18: one nest for each bin of the histogram, and two of its attributes. */
#define FEC_STAT_BIN 5
#define FEC_BIN_LOW 2
#define FEC_BIN_VALUE 4
#define FEC_BINS 16
/* The strongest code repairs 15 symbols of a block. A sound link needs fewer than this. */
#define MARGINAL_SYMBOLS 7

/* What mlx5 spends: on FEC with its counts, on the histogram, and on each piece of the module. */
#define FEC_COMMANDS 4
#define HISTOGRAM_COMMANDS 2
#define PIECE_COMMANDS 2
#define PIECE_BYTES 48

/* One reading of a link's netdevs. */
struct optics {
	struct genl genl;
	uint32_t netdev; /* the index of the one that is being asked */
	int commands;
	struct part *part;
};

/* The header is attribute 1 of every request. */
static struct nlmsghdr *request(struct optics *optics, uint8_t command, uint32_t flags)
{
	struct nlmsghdr *message = genl_request(&optics->genl, command);
	struct nlattr *header = mnl_attr_nest_start(message, ETHTOOL_A_FEC_HEADER);

	mnl_attr_put_u32(message, ETHTOOL_A_HEADER_DEV_INDEX, optics->netdev);
	mnl_attr_put_u32(message, ETHTOOL_A_HEADER_FLAGS, ETHTOOL_FLAG_COMPACT_BITSETS | flags);
	mnl_attr_nest_end(message, header);
	return message;
}

static void add_down_reason(struct part *part, struct span reply)
{
#define STATE(name) ETHTOOL_LINK_EXT_STATE_##name
#define SUBSTATE(name) ETHTOOL_LINK_EXT_SUBSTATE_##name
	/* The first that fits counts. A substate of 0 fits any. */
	static const struct {
		uint8_t state, substate;
		bool is_cable_fault;
		const char *words;
	} reasons[] = {
		{ STATE(NO_CABLE), 0, false, "no cable" },
		{ STATE(AUTONEG), SUBSTATE(AN_NO_PARTNER_DETECTED), false, "no partner" },
		{ STATE(AUTONEG), SUBSTATE(AN_NO_PARTNER_DETECTED_FORCE_MODE), false,
		  "no partner" },
		{ STATE(AUTONEG), SUBSTATE(AN_FEC_MISMATCH_DURING_OVERRIDE), false,
		  "FEC mismatch" },
		{ STATE(AUTONEG), SUBSTATE(AN_NO_HCD), false, "no common speed" },
		{ STATE(AUTONEG), 0, false, "autonegotiation failed" },
		{ STATE(LINK_TRAINING_FAILURE), SUBSTATE(LT_REMOTE_FAULT), false, "remote fault" },
		{ STATE(LINK_TRAINING_FAILURE), 0, false, "link training failed" },
		{ STATE(LINK_LOGICAL_MISMATCH), 0, false, "no lock on the coding or FEC" },
		{ STATE(BAD_SIGNAL_INTEGRITY), SUBSTATE(BSI_UNSUPPORTED_RATE), false,
		  "unsupported speed" },
		{ STATE(BAD_SIGNAL_INTEGRITY), 0, true, "bad signal" },
		{ STATE(CABLE_ISSUE), SUBSTATE(CI_UNSUPPORTED_CABLE), true, "unsupported cable" },
		{ STATE(CABLE_ISSUE), 0, true, "faulty cable" },
		{ STATE(EEPROM_ISSUE), 0, true, "unreadable transceiver" },
		{ STATE(CALIBRATION_FAILURE), 0, false, "calibration failed" },
		{ STATE(POWER_BUDGET_EXCEEDED), 0, true, "too little power for the transceiver" },
		{ STATE(OVERHEAT), 0, true, "overheated transceiver" },
		{ STATE(MODULE), 0, true, "faulty transceiver" },
	};
	uint64_t state, substate = 0;

	if (!span_number(reply, ETHTOOL_A_LINKSTATE_EXT_STATE, &state))
		return;
	span_number(reply, ETHTOOL_A_LINKSTATE_EXT_SUBSTATE, &substate);
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		if (reasons[i].state != state ||
		    (reasons[i].substate && reasons[i].substate != substate))
			continue;
		part_set_fact(part, FACT_DOWN_REASON,
			      fact_text(FACT_DOWN_REASON, reasons[i].words));
		part_set_fact(part, FACT_CAGE_EMPTY, flag_value(state == STATE(NO_CABLE)));
		part_set_fact(part, FACT_CABLE_FAULT, flag_value(reasons[i].is_cable_fault));
		return;
	}
}

static void add_fec_counts(struct optics *optics, struct span stats)
{
	char bin_names[FEC_BINS][sizeof("fec_bin_15")];
	const char *names[FEC_BINS + 3];
	uint64_t counts[FEC_BINS + 3], marginal = 0, low, least = 0;
	size_t used = 0;

	if (span_number(stats, ETHTOOL_A_FEC_STAT_CORRECTED, &counts[used]))
		names[used++] = "fec_corrected_blocks";
	if (span_number(stats, ETHTOOL_A_FEC_STAT_UNCORR, &counts[used]))
		names[used++] = "fec_uncorrectable_blocks";
	for (struct span bin; (bin = span_next(&stats, FEC_STAT_BIN)).at;) {
		if (!span_number(bin, FEC_BIN_LOW, &low) || low < least || low >= FEC_BINS ||
		    !span_number(bin, FEC_BIN_VALUE, &counts[used]))
			continue;
		least = low + 1;
		marginal += low >= MARGINAL_SYMBOLS ? counts[used] : 0;
		snprintf(bin_names[low], sizeof(bin_names[low]), "fec_bin_%u", (unsigned int)low);
		names[used++] = bin_names[low];
	}
	if (least > MARGINAL_SYMBOLS) {
		counts[used] = marginal;
		names[used++] = "fec_marginal_blocks";
	}
	optics->commands += least ? HISTOGRAM_COMMANDS : 0;
	if (!used)
		return;
	values_reset(&optics->part->values, schema_intern(FAMILY_NETDEV, names, used), VALUE_KNOWN);
	memcpy(optics->part->values.value, counts, used * sizeof(*counts));
}

static int read_fec(struct optics *optics, bool with_counts)
{
	struct span reply;
	uint64_t bit = 0;
	int ret;

	request(optics, ETHTOOL_MSG_FEC_GET, with_counts ? ETHTOOL_FLAG_STATS : 0);
	ret = genl_ask(&optics->genl, &reply);
	if (ret)
		return ret;
	optics->commands += with_counts ? FEC_COMMANDS : 1;
	span_number(reply, ETHTOOL_A_FEC_ACTIVE, &bit);
	part_set_fact(optics->part, FACT_FEC,
		      fact_text(FACT_FEC, bit == ETHTOOL_LINK_MODE_FEC_NONE_BIT	   ? "none"
					  : bit == ETHTOOL_LINK_MODE_FEC_RS_BIT	   ? "rs"
					  : bit == ETHTOOL_LINK_MODE_FEC_BASER_BIT ? "baser"
					  : bit == ETHTOOL_LINK_MODE_FEC_LLRS_BIT  ? "llrs"
										   : ""));
	add_fec_counts(optics, span_find(reply, ETHTOOL_A_FEC_STATS));
	return 0;
}

static int fetch(void *context, struct module_span span, uint8_t *bytes)
{
	struct optics *optics = context;
	struct nlmsghdr *message = request(optics, ETHTOOL_MSG_MODULE_EEPROM_GET, 0);
	struct span reply;
	int ret;

	mnl_attr_put_u32(message, ETHTOOL_A_MODULE_EEPROM_OFFSET, span.offset);
	mnl_attr_put_u32(message, ETHTOOL_A_MODULE_EEPROM_LENGTH, span.length);
	mnl_attr_put_u8(message, ETHTOOL_A_MODULE_EEPROM_PAGE, span.page);
	mnl_attr_put_u8(message, ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS, 0x50);
	ret = genl_ask(&optics->genl, &reply);
	if (ret)
		return ret;
	optics->commands += PIECE_COMMANDS * ((span.length + PIECE_BYTES - 1) / PIECE_BYTES);
	/* mlx5 tells of a failure only by giving fewer bytes. */
	reply = span_find(reply, ETHTOOL_A_MODULE_EEPROM_DATA);
	if (!reply.at || span_size(reply) != span.length)
		return -EIO;
	memcpy(bytes, reply.at, span.length);
	return 0;
}

/* The kernel logs a WARNING if mlx5's firmware gives the histogram's bins but not its counts. */
static bool may_panic(void)
{
	uint64_t panics = 0;

	sysfs_number(AT_FDCWD, "/proc/sys/kernel/panic_on_warn", &panics);
	return panics;
}

/*
 * A bond's counts of FEC are left out, since their sum would jump as members come and go. The
 * module of a port that is down is left alone: it may be missing, which mlx5 would log each time.
 */
static int read_port(struct optics *optics, const char *member)
{
	int ret = read_fec(optics, !member && !may_panic());

	/* Only a physical port has error correction, and a module. */
	if (ret)
		return ret == -EOPNOTSUPP ? 0 : ret;
	ret = module_read(fetch, optics, member, optics->part);
	if (ret == -EPERM)
		part_list_fact(optics->part, FACT_OPTICS_UNSEEN, "transceivers");
	/* A warning is not over because the module did not answer. */
	if (ret && !value_is_known(optics->part->facts[FACT_MODULE_WARNING]))
		part_set_fact(optics->part, FACT_MODULE_WARNING, UNKNOWN_VALUE);
	return 0;
}

int optics_read(const struct netns_label *netns, const struct netdev_set *netdevs,
		struct part *part)
{
	struct optics optics = { .part = part };
	bool is_up = false;
	int ret = netdevs->is_ipoib || !netdevs->count ? -EOPNOTSUPP
						       : genl_open(&optics.genl, netns, "ethtool");

	/* Without the privilege to enter a pod's namespace, its functions are taken for VFs. */
	if (ret)
		return ret == -EPERM || ret == -EACCES ? -EOPNOTSUPP : ret;
	for (enum fact_id id = FACT_FEC; id <= FACT_OPTICS_UNSEEN; id++)
		part_set_fact(part, id, ABSENT_VALUE);
	for (size_t i = 0; !ret && i < netdevs->count; i++) {
		struct span reply;
		uint64_t has_link = 0;

		optics.netdev = netdevs->at[i].index;
		request(&optics, ETHTOOL_MSG_LINKSTATE_GET, 0);
		ret = genl_ask(&optics.genl, &reply);
		span_number(reply, ETHTOOL_A_LINKSTATE_LINK, &has_link);
		is_up |= has_link;
		if (has_link) {
			ret = read_port(&optics, netdevs->bond[0] ? netdevs->at[i].name : NULL);
		} else if (!value_is_set(part->facts[FACT_CABLE_FAULT])) {
			optics.commands++;
			add_down_reason(part, reply);
		}
	}
	/* A bond is not down while it has a member. */
	for (enum fact_id id = FACT_DOWN_REASON; is_up && id <= FACT_CABLE_FAULT; id++)
		part_set_fact(part, id, ABSENT_VALUE);
	nl_close(&optics.genl.nl);
	/* To the caller, ENODEV would mean that the RDMA device is gone. */
	return ret == -ENODEV ? -EOPNOTSUPP : ret ? ret : optics.commands;
}
