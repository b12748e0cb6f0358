/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The KEY=VALUE words with which sendframes describes a frame and countflow a match. */
#ifndef FIELDS_H
#define FIELDS_H

#include <arpa/inet.h>
#include <net/ethernet.h>
#include <netinet/ether.h>

#include "tool.h"

enum key {
	SRC_MAC,
	DST_MAC,
	VLAN,
	ETHERTYPE,
	SRC_IP,
	DST_IP,
	TOS,
	PROTO,
	SPORT,
	DPORT,
	VNI,
	NUM_KEYS
};

struct value {
	unsigned long number;
	unsigned char bytes[16]; /* an address */
};

struct field {
	bool given;
	struct value value, mask;
};

struct fields {
	struct field of[NUM_KEYS];
	int ip_version; /* 0 if no word tells */
};

static inline void parse_value(struct fields *fields, enum key key, const char *text,
			       struct value *value)
{
	static const unsigned long max[NUM_KEYS] = {
		[VLAN] = 0xffff,  [ETHERTYPE] = 0xffff, [TOS] = 0xff,	  [PROTO] = 0xff,
		[SPORT] = 0xffff, [DPORT] = 0xffff,	[VNI] = 0xffffff,
	};
	int version = strchr(text, ':') ? 6 : 4;

	if (key == SRC_MAC || key == DST_MAC) {
		if (!ether_aton_r(text, (struct ether_addr *)value->bytes))
			errx(2, "bad MAC address %s", text);
	} else if (key == SRC_IP || key == DST_IP) {
		if ((fields->ip_version && fields->ip_version != version) ||
		    !inet_pton(version == 6 ? AF_INET6 : AF_INET, text, value->bytes))
			errx(2, "bad IP address %s", text);
		fields->ip_version = version;
	} else if (key == PROTO && !strcmp(text, "tcp")) {
		value->number = IPPROTO_TCP;
	} else if (key == PROTO && !strcmp(text, "udp")) {
		value->number = IPPROTO_UDP;
	} else {
		value->number = number(text, max[key]);
	}
}

/* Takes VALUE, or VALUE/MASK with both written alike. */
static inline void parse_field(struct fields *fields, const char *name, char *text)
{
	static const char *const names[] = { "src_mac", "dst_mac", "vlan", "ethertype",
					     "src_ip",	"dst_ip",  "tos",  "proto",
					     "sport",	"dport",   "vni",  NULL };
	static const char *const versions[] = { "4", "6", NULL };
	struct field *field;
	enum key key;

	if (!strcmp(name, "ip")) {
		fields->ip_version = choice(text, versions) ? 6 : 4;
		return;
	}
	key = choice(name, names);
	field = &fields->of[key];
	field->given = true;
	parse_value(fields, key, strsep(&text, "/"), &field->value);
	if (text)
		parse_value(fields, key, text, &field->mask);
	else
		memset(&field->mask, 0xff, sizeof(field->mask));
}

/* Cuts a word at its "=" and returns the rest. */
static inline char *split_word(char *word)
{
	char *equals = strchr(word, '=');

	if (!equals)
		errx(2, "%s is not KEY=VALUE", word);
	*equals = '\0';
	return equals + 1;
}

#endif
