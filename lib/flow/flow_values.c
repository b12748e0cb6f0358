// SPDX-License-Identifier: GPL-2.0-or-later
#include "flow/flow_values.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <linux/if_ether.h>
#include <strings.h>

#include "flow/flow_match.h"

#define MAC_DIGITS 12
#define DSCP_MAX 63

struct named_number {
	const char *name;
	uint16_t number;
};

/* clang-format off */
static const struct named_number ethertypes[] = {
	{ "ip", ETH_P_IP }, { "ipv4", ETH_P_IP }, { "ipv6", ETH_P_IPV6 }, { "arp", ETH_P_ARP },
	{ "lldp", 0x88cc }, { "ptp", ETH_P_1588 }, { "mpls_uc", ETH_P_MPLS_UC },
	{ "mpls_mc", ETH_P_MPLS_MC }, { 0 },
};

static const struct named_number code_points[] = {
	{ "CS0", 0 }, { "CS1", 8 }, { "CS2", 16 }, { "CS3", 24 }, { "CS4", 32 }, { "CS5", 40 },
	{ "CS6", 48 }, { "CS7", 56 }, { "EF", 46 }, { "AF11", 10 }, { "AF12", 12 }, { "AF13", 14 },
	{ "AF21", 18 }, { "AF22", 20 }, { "AF23", 22 }, { "AF31", 26 }, { "AF32", 28 },
	{ "AF33", 30 }, { "AF41", 34 }, { "AF42", 36 }, { "AF43", 38 }, { 0 },
};
/* clang-format on */

/* Groups of `digits` hex digits with a separator between them. Returns what follows, or NULL. */
static const char *read_mac_groups(const char *text, char separator, size_t digits, uint8_t mac[6])
{
	for (size_t i = 0; i < MAC_DIGITS; i += 2, text += 2) {
		if (i && i % digits == 0 && *text++ != separator)
			return NULL;
		if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
			return NULL;
		mac[i / 2] = (uint8_t)strtoul((char[]){ text[0], text[1], '\0' }, NULL, 16);
	}
	return text;
}

/* As Linux, Windows and switches print one. */
static const char *read_mac(const char *text, uint8_t mac[6])
{
	const char *end = read_mac_groups(text, ':', 2, mac);

	if (!end)
		end = read_mac_groups(text, '-', 2, mac);
	return end ? end : read_mac_groups(text, '.', 4, mac);
}

int flow_mac_parse(const char *text, uint8_t value[6], uint8_t mask[6], struct stat_error *err)
{
	const char *end = read_mac(text, value);

	memset(mask, 0xff, ETH_ALEN);
	if (end && *end == '/')
		end = read_mac(end + 1, mask);
	if (!end || *end)
		return error_set(err, EINVAL,
				 "\"%.80s\" is not a MAC address such as 02:00:5e:10:00:01", text);
	for (size_t i = 0; i < ETH_ALEN; i++)
		value[i] &= mask[i];
	return 0;
}

int flow_prefix_parse(const char *text, uint8_t value[16], uint8_t mask[16], struct stat_error *err)
{
	const size_t length = strcspn(text, "/");
	const bool ipv6 = memchr(text, ':', length);
	char *address = xstrndup(text, length);
	const bool valid = inet_pton(ipv6 ? AF_INET6 : AF_INET, address, value) == 1;
	const size_t size = ipv6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);
	uint64_t bits = size * 8;

	free(address);
	if (!valid)
		return error_set(err, EINVAL,
				 "\"%.80s\" is not an address such as 192.0.2.0/24 or 2001:db8::1",
				 text);
	if (text[length] &&
	    number_parse(text + length + 1, strlen(text + length + 1), 0, bits, &bits, err))
		return error_prefix(err, "prefix length");
	for (size_t i = 0; i < size; i++) {
		const uint64_t here = bits < 8 ? bits : 8;

		mask[i] = (uint8_t)(0xff00 >> here);
		value[i] &= mask[i];
		bits -= here;
	}
	return ipv6 ? 6 : 4;
}

int flow_ports_parse(const char *text, struct range *ports, struct stat_error *err)
{
	range_list ranges = { 0 };

	if (strchr(text, ',')) {
		error_set(err, EINVAL, "\"%.80s\" is neither one port nor one range", text);
		return error_hint(err, "to count several as one, give them a line each in a rules "
				       "file, with the same name");
	}
	if (ranges_parse(text, 0, FLOW_PORT_MAX, &ranges, err))
		return -err->cause;
	*ports = ranges.at[0];
	vec_free(&ranges);
	return 0;
}

static bool find_name(const struct named_number *names, const char *text, uint64_t *number)
{
	for (; names->name; names++) {
		if (strcasecmp(text, names->name) == 0) {
			*number = names->number;
			return true;
		}
	}
	return false;
}

int flow_ethertype_parse(const char *text, uint64_t *type, struct stat_error *err)
{
	struct phrase names = { "" };

	if (find_name(ethertypes, text, type))
		return 0;
	if (number_parse(text, strlen(text), ETH_P_802_3_MIN, UINT16_MAX, type, err)) {
		for (const struct named_number *each = ethertypes; each->name; each++)
			phrase_add(&names, "%s", each->name);
		return error_hint(err, "give 0x0600 to 0xffff, with the 0x, or one of %s",
				  names.text);
	}
	if (*type != ETH_P_8021Q && *type != ETH_P_8021AD)
		return 0;
	error_set(err, EINVAL, "%.80s is a VLAN tag, and the NIC matches the type after the tag",
		  text);
	return error_hint(err, "use \"vlan_id N\"");
}

int flow_dscp_parse(const char *text, uint64_t *dscp, struct stat_error *err)
{
	if (find_name(code_points, text, dscp) ||
	    !number_parse(text, strlen(text), 0, DSCP_MAX, dscp, err))
		return 0;
	return error_hint(err, "give 0 to 63, CS0 to CS7, AF11 to AF43, or EF");
}
