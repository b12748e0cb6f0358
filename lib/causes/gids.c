// SPDX-License-Identifier: GPL-2.0-or-later
/* What a RoCE link's table of GIDs and its MTU allow. The kernel answers from its cache. */
#include <net/if.h>

#include "base/files.h"
#include "causes/readers.h"
#include "kernel/addresses.h"
#include "kernel/sysfs.h"

/* In rising order of preference, which is NCCL's. */
enum gid_kind {
	GID_NONE,
	GID_LINK_LOCAL,
	GID_FOREIGN, /* routable, but of a netdev in another network namespace */
	GID_IPV6,
	GID_IPV4,
};

static enum gid_kind kind_of(const struct cause_source *source, size_t index,
			     const struct peer *gid, char netdev[IFNAMSIZ + 1])
{
	char type[16];

	if (!gid->text[0] ||
	    sysfs_port_text(source->device, source->link.port, PATH("gid_attrs/types/%zu", index),
			    type, sizeof(type)) ||
	    strcmp(type, "RoCE v2") != 0)
		return GID_NONE;
	if (peer_is_link_local(gid))
		return GID_LINK_LOCAL;
	if (sysfs_port_text(source->device, source->link.port, PATH("gid_attrs/ndevs/%zu", index),
			    netdev, IFNAMSIZ + 1) ||
	    !netdev_number(netdev, "ifindex"))
		return GID_FOREIGN;
	return strchr(gid->text, ':') ? GID_IPV6 : GID_IPV4;
}

static struct value unless_zero(uint64_t number)
{
	return number ? number_value(number) : UNKNOWN_VALUE;
}

static void set_gid(struct part *part, size_t index, const char *netdev)
{
	char type[16];

	/* The first line of that file names the kind of a netdev that has one. */
	netdev_text(netdev, "uevent", type, sizeof(type));
	part_set_fact(part, FACT_GID_INDEX, number_value(index));
	part_set_text(part, FACT_GID_NETDEV, netdev);
	part_set_fact(part, FACT_VLAN_MTU,
		      strcmp(type, "DEVTYPE=vlan") == 0 ? unless_zero(netdev_number(netdev, "mtu"))
							: ABSENT_VALUE);
}

bool gids_read(const struct cause_source *source, struct part *part)
{
	enum gid_kind best = GID_NONE;
	peer_list gids = { 0 };

	port_gids_read(source->device, source->link.port, &gids);
	for (size_t index = 0; index < gids.count; index++) {
		char netdev[IFNAMSIZ + 1] = "";
		const enum gid_kind kind = kind_of(source, index, &gids.at[index], netdev);

		if (kind > best && kind >= GID_IPV6)
			set_gid(part, index, netdev);
		best = kind > best ? kind : best;
	}
	vec_free(&gids);
	if (best == GID_NONE)
		return false;
	/* The drivers ignore a VLAN's MTU. */
	part_set_fact(part, FACT_RDMA_MTU,
		      unless_zero(rdma_mtu_for(netdevs_mtu(&source->netdevs))));
	/* A link that is down may have lost its addresses for that reason alone. */
	if (best < GID_IPV6 && source->state.state != PORT_STATE_ACTIVE)
		return true;
	part_set_fact(part, FACT_NO_ROUTABLE_GID, flag_value(best == GID_LINK_LOCAL));
	for (enum fact_id id = FACT_GID_INDEX; best < GID_IPV6 && id <= FACT_RP_FILTER; id++)
		part_set_fact(part, id, ABSENT_VALUE);
	return true;
}
