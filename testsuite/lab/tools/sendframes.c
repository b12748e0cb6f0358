// SPDX-License-Identifier: GPL-2.0-or-later
/* Sends Ethernet frames with chosen fields and valid checksums. */
#include <net/if.h>
#include <netpacket/packet.h>

#include "fields.h"

#define DEFAULT_SIZE 128
#define VXLAN_PORT 4789
#define BURST 64

static struct fields fields;
static unsigned char frame[65535];
static size_t size = DEFAULT_SIZE, length;

static unsigned long value_or(enum key key, unsigned long fallback)
{
	return fields.of[key].given ? fields.of[key].value.number : fallback;
}

static void put(unsigned long value, int bytes)
{
	while (bytes--)
		frame[length++] = value >> 8 * bytes;
}

static void put_address(enum key key, const char *fallback, size_t bytes)
{
	if (!fields.of[key].given)
		parse_value(&fields, key, fallback, &fields.of[key].value);
	memcpy(frame + length, fields.of[key].value.bytes, bytes);
	length += bytes;
}

static unsigned long sum(size_t from, size_t to)
{
	unsigned long total = 0;

	for (size_t i = from; i < to; i++)
		total += frame[i] << ((i - from) % 2 ? 0 : 8);
	return total;
}

/* Never stores 0, which to UDP means no checksum. */
static void store_checksum(size_t at, unsigned long total)
{
	unsigned int checksum = 0xffff - total % 0xffff;

	frame[at] = checksum >> 8;
	frame[at + 1] = checksum;
}

/* Both return the sum of the addresses, for the transport's checksum. */
static unsigned long put_ipv4(int protocol)
{
	size_t start = length;

	put(0x45, 1);
	put(value_or(TOS, 0), 1);
	put(size - start, 2);
	put(0x4000, 4); /* id 0, don't fragment */
	put(64, 1);
	put(protocol, 1);
	put(0, 2);
	put_address(SRC_IP, "192.0.2.1", 4);
	put_address(DST_IP, "192.0.2.2", 4);
	store_checksum(start + 10, sum(start, length));
	return sum(length - 8, length);
}

static unsigned long put_ipv6(int protocol)
{
	size_t payload = size - length - 40;

	put(6 << 28 | value_or(TOS, 0) << 20, 4);
	put(payload, 2);
	put(protocol, 1);
	put(64, 1);
	put_address(SRC_IP, "2001:db8::1", 16);
	put_address(DST_IP, "2001:db8::2", 16);
	return sum(length - 32, length);
}

static void put_transport(int protocol, unsigned long address_sum)
{
	size_t start = length;

	put(value_or(SPORT, 40000), 2);
	put(value_or(DPORT, fields.of[VNI].given ? VXLAN_PORT : 5001), 2);
	if (protocol == IPPROTO_TCP) {
		put(0, 8);
		put(0x5004, 2); /* a reset, which draws no answer */
		put(0, 6);
	} else {
		put(size - start, 2);
		put(0, 2);
	}
	if (fields.of[VNI].given) {
		put(0x08000000, 4);
		put(value_or(VNI, 0) << 8, 4);
	}
	store_checksum(start + (protocol == IPPROTO_TCP ? 16 : 6),
		       address_sum + protocol + size - start + sum(start, size));
}

static void build_frame(void)
{
	int type = (int)value_or(ETHERTYPE, fields.ip_version == 6 ? ETH_P_IPV6 : ETH_P_IP);
	int protocol = (int)value_or(PROTO, IPPROTO_UDP);

	put_address(DST_MAC, "02:00:00:ff:00:02", ETH_ALEN);
	put_address(SRC_MAC, "02:00:00:ff:00:01", ETH_ALEN);
	if (fields.of[VLAN].given)
		put((unsigned long)ETH_P_8021Q << 16 | value_or(VLAN, 0), 4);
	put(type, 2);
	if (type == ETH_P_IP || type == ETH_P_IPV6) {
		unsigned long address_sum =
			type == ETH_P_IP ? put_ipv4(protocol) : put_ipv6(protocol);

		if (protocol == IPPROTO_TCP || protocol == IPPROTO_UDP)
			put_transport(protocol, address_sum);
	}
	if (length > size)
		errx(2, "the headers take %zu bytes", length);
}

int main(int argc, char **argv)
{
	struct sockaddr_ll to = { .sll_family = AF_PACKET };
	unsigned long count;
	int fd;

	if (argc < 3)
		errx(2, "usage: sendframes IFACE COUNT [KEY=VALUE]...");
	count = number(argv[2], -1);
	for (char **word = argv + 3; *word; word++) {
		char *text = split_word(*word);

		if (!strcmp(*word, "size"))
			size = number(text, sizeof(frame));
		else
			parse_field(&fields, *word, text);
	}
	build_frame();
	MUST(to.sll_ifindex = if_nametoindex(argv[1]));
	MUST((fd = socket(AF_PACKET, SOCK_RAW, 0)) >= 0);
	while (count--) {
		MUST(sendto(fd, frame, size, 0, (struct sockaddr *)&to, sizeof(to)) > 0);
		/* On one CPU, receivers need a turn before their queues overflow. */
		if (count % BURST == 0)
			usleep(1000);
	}
}
