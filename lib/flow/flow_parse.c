// SPDX-License-Identifier: GPL-2.0-or-later
/* From match words to a match, and the contradictions among them. */
#include <arpa/inet.h>
#include <ctype.h>
#include <linux/if_ether.h>
#include <strings.h>

#include "flow/flow_match.h"
#include "flow/flow_words.h"

#define VLAN_ID_MASK 0xfff
#define VNI_MASK 0xffffff
#define MAC_DIGITS 12
#define DSCP_MAX 63
#define DSCP_SHIFT 2
#define VXLAN_PORT 4789

#define SET_NUMBER(fields, member, number, bits)                                             \
	(flow_number_put((uint8_t *)&(fields)->value.member, sizeof((fields)->value.member), \
			 (uint32_t)(number)),                                                \
	 flow_number_put((uint8_t *)&(fields)->mask.member, sizeof((fields)->mask.member), bits))

struct parser {
	struct flow_match *match;
	const char *text[FLOW_WORD_COUNT]; /* each given word's value, or the word itself */
	int version[FLOW_WORD_COUNT];	   /* the IP version that it demands, or 0 */
};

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

/* "MAC[/MASK]". It clears the bits of the value that lie outside the mask. */
static int parse_mac(const char *text, uint8_t value[6], uint8_t mask[6], struct stat_error *err)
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

/* "ADDR[/LEN]". Returns the IP version, 4 or 6. */
static int parse_prefix(const char *text, uint8_t value[16], uint8_t mask[16],
			struct stat_error *err)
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

static int parse_ports(const char *text, struct range *ports, struct stat_error *err)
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

static int parse_ethertype(const char *text, uint64_t *type, struct stat_error *err)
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

static int parse_dscp(const char *text, uint64_t *dscp, struct stat_error *err)
{
	if (find_name(code_points, text, dscp) ||
	    !number_parse(text, strlen(text), 0, DSCP_MAX, dscp, err))
		return 0;
	return error_hint(err, "give 0 to 63, CS0 to CS7, AF11 to AF43, or EF");
}

static int unknown_word(const char *word, struct stat_error *err)
{
	struct phrase names = { "" };

	for (size_t i = 0; i < FLOW_WORD_COUNT; i++)
		phrase_add(&names, "%s", flow_words[i].name);
	error_set(err, EINVAL, "unknown keyword \"%.80s\"", word);
	return error_hint(err, "the match words are %s; a name with spaces needs quotes",
			  names.text);
}

static int collect_words(struct parser *parser, char *const *words, size_t count,
			 struct stat_error *err)
{
	for (size_t i = 0; i < count; i++) {
		const struct flow_word *word = flow_word_find(words[i]);

		if (!word)
			return unknown_word(words[i], err);
		if (parser->text[word - flow_words])
			return error_set(err, EINVAL, "\"%s\" is given twice", word->name);
		if (word->value && ++i == count)
			return error_set(err, EINVAL, "\"%s\" needs a value: %s %s", word->name,
					 word->name, word->value);
		parser->text[word - flow_words] = words[i];
	}
	return 0;
}

/* Returns the IP version that the word demands, or 0. */
static int parse_word(struct flow_match *match, enum flow_word_id id, const char *text,
		      struct stat_error *err)
{
	struct flow_masked *fields = &match->fields;
	uint64_t number = 0;
	int ret = 0;

	switch (id) {
	case FLOW_SRC_MAC:
		return parse_mac(text, fields->value.src_mac, fields->mask.src_mac, err);
	case FLOW_DST_MAC:
		return parse_mac(text, fields->value.dst_mac, fields->mask.dst_mac, err);
	case FLOW_SRC_IP:
		return parse_prefix(text, fields->value.src_ip, fields->mask.src_ip, err);
	case FLOW_DST_IP:
		return parse_prefix(text, fields->value.dst_ip, fields->mask.dst_ip, err);
	case FLOW_SPORT:
		return parse_ports(text, &match->sport, err);
	case FLOW_DPORT:
		return parse_ports(text, &match->dport, err);
	case FLOW_VLAN_ID:
		ret = number_parse(text, strlen(text), 0, VLAN_ID_MASK, &number, err);
		SET_NUMBER(fields, vlan_tag, number, VLAN_ID_MASK);
		break;
	case FLOW_ETHERTYPE:
		ret = parse_ethertype(text, &number, err);
		SET_NUMBER(fields, ethertype, number, UINT16_MAX);
		if (!ret && (number == ETH_P_IP || number == ETH_P_IPV6))
			ret = number == ETH_P_IP ? 4 : 6;
		break;
	case FLOW_TOS:
		ret = number_parse(text, strlen(text), 0, UINT8_MAX, &number, err);
		SET_NUMBER(fields, tos, number, UINT8_MAX);
		break;
	case FLOW_DSCP:
		ret = parse_dscp(text, &number, err);
		SET_NUMBER(fields, tos, number << DSCP_SHIFT, UINT8_MAX << DSCP_SHIFT);
		break;
	case FLOW_TCP:
	case FLOW_UDP:
		SET_NUMBER(fields, protocol, id == FLOW_TCP ? IPPROTO_TCP : IPPROTO_UDP, UINT8_MAX);
		break;
	case FLOW_VNI:
		ret = number_parse(text, strlen(text), 0, VNI_MASK, &number, err);
		SET_NUMBER(fields, vni, number, VNI_MASK);
		break;
	case FLOW_WORD_COUNT:
		break;
	}
	return ret;
}

static int check_pairs(const struct parser *parser, struct stat_error *err)
{
	static const struct {
		enum flow_word_id a, b;
		const char *hint;
	} exclusive[] = {
		{ FLOW_TCP, FLOW_UDP, "two lines of a rules file with the same name count both" },
		{ FLOW_TOS, FLOW_DSCP, "dscp is the upper six bits of tos; give one of them" },
		{ FLOW_TCP, FLOW_VNI, "VXLAN runs over UDP" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(exclusive); i++) {
		if (!parser->text[exclusive[i].a] || !parser->text[exclusive[i].b])
			continue;
		error_set(err, EINVAL, "\"%s\" and \"%s\" cannot be used together",
			  flow_words[exclusive[i].a].name, flow_words[exclusive[i].b].name);
		return error_hint(err, "%s", exclusive[i].hint);
	}
	return 0;
}

static int resolve_transport(const struct parser *parser, struct stat_error *err)
{
	struct flow_match *match = parser->match;

	/* The VXLAN spec alone would take every other frame for one with VNI 0. */
	if (parser->text[FLOW_VNI]) {
		SET_NUMBER(&match->fields, protocol, IPPROTO_UDP, UINT8_MAX);
		if (!parser->text[FLOW_DPORT])
			match->dport = (struct range){ VXLAN_PORT, VXLAN_PORT };
	}
	if (match->fields.mask.protocol || (!parser->text[FLOW_SPORT] && !parser->text[FLOW_DPORT]))
		return 0;
	return error_set(err, EINVAL, "\"%s\" needs a protocol: add \"tcp\" or \"udp\"",
			 flow_words[parser->text[FLOW_SPORT] ? FLOW_SPORT : FLOW_DPORT].name);
}

static int resolve_version(const struct parser *parser, struct stat_error *err)
{
	struct flow_masked *fields = &parser->match->fields;
	int first = -1;

	for (int id = 0; id < FLOW_WORD_COUNT; id++) {
		if (!parser->version[id])
			continue;
		if (first < 0)
			first = id;
		if (parser->version[id] != parser->version[first])
			return error_set(
				err, EINVAL, "\"%s %.60s\" is IPv%d, but \"%s %.60s\" is IPv%d",
				flow_words[first].name, parser->text[first], parser->version[first],
				flow_words[id].name, parser->text[id], parser->version[id]);
	}
	if (first >= 0)
		SET_NUMBER(fields, network,
			   FLOW_IS_IP | (parser->version[first] == 6 ? FLOW_IS_IPV6 : 0),
			   FLOW_IS_IP | FLOW_IS_IPV6);
	else if (fields->mask.tos || fields->mask.protocol)
		SET_NUMBER(fields, network, FLOW_IS_IP, FLOW_IS_IP);
	return 0;
}

static int resolve_other_ethertype(const struct parser *parser, struct stat_error *err)
{
	struct flow_masked *fields = &parser->match->fields;
	const uint32_t type = flow_number_get(fields->value.ethertype, 2);

	if (!parser->text[FLOW_ETHERTYPE] || parser->version[FLOW_ETHERTYPE])
		return 0;
	for (int id = FLOW_FIRST_IP_WORD; id < FLOW_WORD_COUNT; id++)
		if (parser->text[id])
			return error_set(err, EINVAL,
					 "\"%s\" needs IP, which \"ethertype %.60s\" is not",
					 flow_words[id].name, parser->text[FLOW_ETHERTYPE]);
	/* mlx5 can find IP behind MPLS labels, so such a frame may match an IP rule as well. */
	if (type != ETH_P_MPLS_UC && type != ETH_P_MPLS_MC)
		SET_NUMBER(fields, network, 0, FLOW_IS_IP);
	return 0;
}

int flow_match_parse(char *const *words, size_t count, struct flow_match *match,
		     struct stat_error *err)
{
	struct parser parser = { .match = match };

	*match = (struct flow_match){ .sport.last = FLOW_PORT_MAX, .dport.last = FLOW_PORT_MAX };
	if (collect_words(&parser, words, count, err))
		return -err->cause;
	for (enum flow_word_id id = 0; id < FLOW_WORD_COUNT; id++) {
		if (parser.text[id])
			parser.version[id] = parse_word(match, id, parser.text[id], err);
		if (parser.version[id] < 0)
			return error_prefix(err, "%s", flow_words[id].name);
	}
	if (check_pairs(&parser, err) || resolve_transport(&parser, err) ||
	    resolve_version(&parser, err))
		return -err->cause;
	return resolve_other_ethertype(&parser, err);
}
