// SPDX-License-Identifier: GPL-2.0-or-later
/* PFC, trust, the DSCP map and global pause. Both requests hold the RTNL. */
#include <bsd/string.h>
#include <linux/dcbnl.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "causes/readers.h"
#include "causes/requests.h"

/* What mlx5 spends on the two. Most of it goes on ETS, which comes unasked. */
#define QOS_COMMANDS 29
#define DSCP_COUNT 64
#define DSCPS_A_PRIORITY 8

static const enum fact_id qos_facts[] = { FACT_PFC, FACT_TRUST, FACT_DSCP_MAP, FACT_GLOBAL_PAUSE };

struct dcb_reading {
	struct part *part;
	/* mlx5 lists DSCP entries exactly while it trusts them. Of others, none proves nothing. */
	bool lists_if_trusted;
};

static void set_pfc(struct part *part, struct span payload)
{
	struct ieee_pfc pfc;

	if (!payload.at || span_size(payload) < sizeof(pfc))
		return;
	memcpy(&pfc, payload.at, sizeof(pfc));
	for (char priority = 0; priority < IEEE_8021QAZ_MAX_TCS; priority++)
		if (pfc.pfc_en >> priority & 1)
			part_list_fact(part, FACT_PFC, (char[]){ (char)('0' + priority), '\0' });
	if (!pfc.pfc_en)
		part_set_text(part, FACT_PFC, "none");
}

static void set_trust(const struct dcb_reading *reading, struct span table)
{
	struct part *part = reading->part;
	uint8_t priority[DSCP_COUNT];
	bool has_dscp = false;

	for (size_t dscp = 0; dscp < DSCP_COUNT; dscp++)
		priority[dscp] = (uint8_t)(dscp / DSCPS_A_PRIORITY);
	for (struct span entry; (entry = span_next(&table, DCB_ATTR_IEEE_APP)).at;) {
		const struct dcb_app *app = (const void *)entry.at;

		if (span_size(entry) >= sizeof(*app) &&
		    app->selector == IEEE_8021QAZ_APP_SEL_DSCP && app->protocol < DSCP_COUNT) {
			priority[app->protocol] = app->priority;
			has_dscp = true;
		}
	}
	if (has_dscp || reading->lists_if_trusted) {
		part_set_text(part, FACT_TRUST, has_dscp ? "dscp" : "pcp");
		part_set_fact(part, FACT_DSCP_MAP, ABSENT_VALUE);
	}
	for (unsigned int dscp = 0; dscp < DSCP_COUNT; dscp++) {
		char item[16];

		snprintf(item, sizeof(item), "%u:%u", dscp, priority[dscp]);
		if (priority[dscp] != dscp / DSCPS_A_PRIORITY)
			part_list_fact(part, FACT_DSCP_MAP, item);
	}
	if (has_dscp && !value_is_known(part_fact(part, FACT_DSCP_MAP)))
		part_set_text(part, FACT_DSCP_MAP, "default");
}

/* The kernel leaves out whatever the driver fails to query. */
static int take_dcb(void *context, const struct nlmsghdr *message)
{
	struct span ieee =
		span_find(span_after_header(message, sizeof(struct dcbmsg)), DCB_ATTR_IEEE);
	struct span table = span_find(ieee, DCB_ATTR_IEEE_APP_TABLE);
	const struct dcb_reading *reading = context;

	set_pfc(reading->part, span_find(ieee, DCB_ATTR_IEEE_PFC));
	if (table.at)
		set_trust(reading, table);
	return 0;
}

static void read_pause(const char *netdev, struct part *part)
{
	static const char *const names[] = { "none", "rx", "tx", "rx,tx" };
	struct ethtool_pauseparam pause = { .cmd = ETHTOOL_GPAUSEPARAM };
	struct ifreq request = { .ifr_data = (void *)&pause };
	const int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	if (fd < 0)
		return;
	strlcpy(request.ifr_name, netdev, sizeof(request.ifr_name));
	if (!ioctl(fd, SIOCETHTOOL, &request))
		part_set_text(part, FACT_GLOBAL_PAUSE,
			      names[!!pause.rx_pause + 2 * !!pause.tx_pause]);
	close(fd);
}

/* A VF has no DCB, and its driver logs an error if it is asked about pause. */
static void read_netdev(const char *netdev, bool is_mlx5, struct part *part)
{
	struct nl_request request;
	struct dcbmsg *header = request_with_header(&request, RTM_GETDCB, 0, sizeof(*header));
	char text[8];
	/* NVIDIA's own driver may keep trust in that file instead. */
	struct dcb_reading reading = { part, is_mlx5 && netdev_text(netdev, "qos/trust", text,
								    sizeof(text)) == -ENOENT };

	header->cmd = DCB_CMD_IEEE_GET;
	mnl_attr_put_strz(&request.header, DCB_ATTR_IFNAME, netdev);
	if (!rtnl_ask(&request, take_dcb, &reading) || !is_mlx5)
		read_pause(netdev, part);
}

/* A bond has a setting only if all its members agree on it. */
int qos_read(const struct cause_source *source, struct part *part)
{
	char driver[32];

	device_driver_name(source->device, driver, sizeof(driver));
	for (size_t i = 0; i < source->netdevs.count; i++) {
		struct part member = { 0 };

		read_netdev(source->netdevs.at[i].name, strcmp(driver, "mlx5_core") == 0, &member);
		for (const enum fact_id *id = qos_facts; id < qos_facts + ARRAY_SIZE(qos_facts);
		     id++) {
			struct value value = part_fact(&member, *id);

			part_set_fact(part, *id,
				      i && value_compare(value, part_fact(part, *id))
					      ? UNKNOWN_VALUE
					      : value);
		}
		part_free(&member);
	}
	return QOS_COMMANDS * (int)source->netdevs.count;
}
