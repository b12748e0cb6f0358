// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * By default Linux answers ARP for any of its addresses on any netdev. Where rails share a subnet,
 * a peer then learns another rail's MAC address, and its QPs time out.
 */
#include <arpa/inet.h>
#include <glob.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sys/param.h>

#include "base/files.h"
#include "causes/readers.h"
#include "causes/requests.h"
#include "kernel/sysfs.h"

/* The values of arp_ignore with which a netdev answers for no other's address. */
#define IGNORES_OTHERS (1U << 1 | 1U << 2 | 1U << 8)
#define RP_FILTER_STRICT 1

struct address {
	uint32_t ifindex;
	uint32_t ip, mask; /* in the host's order */
};

typedef VEC(struct address) address_list;

/* The larger of the netdev's value and that of "all" takes effect. */
static bool read_setting(const char *netdev, const char *name, uint64_t *most)
{
	const char *const folders[] = { "all", netdev };

	*most = 0;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		uint64_t number;

		if (sysfs_number(AT_FDCWD, PATH("/proc/sys/net/ipv4/conf/%s/%s", folders[i], name),
				 &number))
			return false;
		*most = MAX(*most, number);
	}
	return true;
}

static int take_address(void *addresses, const struct nlmsghdr *message)
{
	const struct ifaddrmsg *header = mnl_nlmsg_get_payload(message);
	uint64_t ip;

	if (span_number(span_after_header(message, sizeof(*header)), IFA_LOCAL, &ip) &&
	    header->ifa_prefixlen <= 32)
		vec_push(
			(address_list *)addresses,
			(struct address){ header->ifa_index, ntohl((uint32_t)ip),
					  (uint32_t)(UINT64_MAX << (32 - header->ifa_prefixlen)) });
	return 0;
}

static int take_route(void *ifindex, const struct nlmsghdr *message)
{
	const struct rtmsg *header = mnl_nlmsg_get_payload(message);

	if (header->rtm_type == RTN_UNICAST)
		span_number(span_after_header(message, sizeof(*header)), RTA_OIF, ifindex);
	return 0;
}

/* The netdev by which packets from this address reach its neighbours; 0 if that is unknown. */
static uint64_t route_from(const struct address *own, size_t local_count)
{
	uint64_t ifindex = 0;

	/* Some of the subnet's first addresses may be this host's. */
	for (uint32_t host = 1; !ifindex && host <= local_count + 1 && host < ~own->mask; host++) {
		struct nl_request request;
		struct rtmsg *header =
			request_with_header(&request, RTM_GETROUTE, 0, sizeof(*header));

		*header = (struct rtmsg){ AF_INET, 32, 32 };
		mnl_attr_put_u32(&request.header, RTA_DST, htonl((own->ip & own->mask) | host));
		mnl_attr_put_u32(&request.header, RTA_SRC, htonl(own->ip));
		rtnl_ask(&request, take_route, &ifindex);
	}
	return ifindex;
}

/* Whether the netdev is, or is a VLAN or bond upon, that of another RDMA device, and is in use. */
static bool is_other_rail(const struct cause_source *source, const char *netdev)
{
	glob_t found;
	bool is_other =
		!glob(PATH("%s/class/net/%s/{,lower_*/,lower_*/lower_*/}device/infiniband/*",
			   sysfs_root(), netdev),
		      GLOB_BRACE | GLOB_NOSORT, NULL, &found);

	for (size_t i = 0; is_other && i < found.gl_pathc; i++)
		is_other = strcmp(basename(found.gl_pathv[i]), source->link.name) != 0;
	globfree(&found);
	return is_other && netdev_number(netdev, "carrier");
}

/* With arp_filter, or a strict rp_filter, a netdev answers only if the reply is routed by it. */
static struct value answers_for(const char *own, const char *other, bool has_route)
{
	uint64_t ignore, filter, rp_filter;

	/* A netdev of another VRF has another master. */
	if ((netdev_number(other, "flags") & IFF_NOARP) ||
	    netdev_number(own, "master/ifindex") != netdev_number(other, "master/ifindex"))
		return flag_value(false);
	if (!read_setting(other, "arp_ignore", &ignore) ||
	    !read_setting(other, "arp_filter", &filter) ||
	    !read_setting(other, "rp_filter", &rp_filter))
		return UNKNOWN_VALUE;
	if (ignore < 32 && (IGNORES_OTHERS >> ignore & 1))
		return flag_value(false);
	return flag_value(has_route || (!filter && rp_filter != RP_FILTER_STRICT));
}

static void add_neighbours(const struct cause_source *source, const char *netdev,
			   const struct address *own, const address_list *all, struct part *part)
{
	const uint64_t route = route_from(own, all->count);

	vec_for_each(other, all) {
		char name[IFNAMSIZ];
		struct value answers;

		if (other->ifindex == own->ifindex || other->mask != own->mask ||
		    ((other->ip ^ own->ip) & own->mask) || !if_indextoname(other->ifindex, name) ||
		    !is_other_rail(source, name))
			continue;
		part_list_fact(part, FACT_SHARED_SUBNET, name);
		answers = answers_for(netdev, name, route == other->ifindex);
		if (!value_is_set(part_fact(part, FACT_ARP_FLUX)) &&
		    (!value_is_known(answers) || answers.number))
			part_set_fact(part, FACT_ARP_FLUX, answers);
	}
}

void arp_read(const struct cause_source *source, struct part *part)
{
	const char *netdev = value_text(part_fact(part, FACT_GID_NETDEV));
	struct nl_request request;
	struct ifaddrmsg *header =
		request_with_header(&request, RTM_GETADDR, NLM_F_DUMP, sizeof(*header));
	address_list all = { 0 };

	if (!netdev[0])
		return;
	/* The keys of these facts are the settings' names. */
	for (enum fact_id id = FACT_ARP_IGNORE; id <= FACT_RP_FILTER; id++) {
		uint64_t number;

		if (read_setting(netdev, fact_table[id].key, &number))
			part_set_fact(part, id, number_value(number));
		else
			part_list_fact(part, FACT_CONFIG_UNSEEN, "ARP settings");
	}
	header->ifa_family = AF_INET;
	if (!rtnl_ask(&request, take_address, &all)) {
		const uint64_t ifindex = netdev_number(netdev, "ifindex");

		part_set_fact(part, FACT_SHARED_SUBNET, ABSENT_VALUE);
		part_set_fact(part, FACT_ARP_FLUX, flag_value(false));
		vec_for_each(own, &all)
			if (own->ifindex == ifindex)
				add_neighbours(source, netdev, own, &all, part);
	}
	vec_free(&all);
}
