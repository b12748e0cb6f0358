// SPDX-License-Identifier: GPL-2.0-or-later
/* The spelling of addresses, and the decoder of mlx5's QP dumps. */
#include <arpa/inet.h>

#include "kernel/addresses.h"
#include "kernel/qp_context.h"
#include "unit.h"

#define SEGMENT_BYTES 272
#define PAYLOAD 16

static const struct qp connected = {
	.type = QP_TYPE_RC, .state = QP_STATE_RTS, .rqpn = 0x12049a, .has_rqpn = true
};

TEST(an_address_has_one_spelling)
{
	static const char *const cases[][2] = {
		{ "192.0.2.7", "192.0.2.7" },
		{ "::ffff:192.0.2.7", "192.0.2.7" },
		{ "0000:0000:0000:0000:0000:ffff:c000:0207", "192.0.2.7" },
		{ "FE80:0000:0000:0000:0002:C903:0001:0002", "fe80::2:c903:1:2" },
		{ "lid:27", "lid:27" },
		{ "LID:0x1b", "lid:27" },
		{ "0xbfff", "lid:49151" },
		{ "0xc000", "" },
		{ "0x0", "" },
		{ "lid:", "" },
		{ "0.0.0.0", "" },
		{ "224.0.0.1", "" },
		{ "::", "" },
		{ "fe80::", "" },
		{ "ff0e::1", "" },
		{ "192.0.2", "" },
		{ "node7", "" },
		{ "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (strcmp(peer_of_text(cases[i][0]).text, cases[i][1]) != 0)
			fail_msg("\"%s\" gave \"%s\"", cases[i][0], peer_of_text(cases[i][0]).text);
}

/* One segment of a dump, with a context in RTS at `start` in its payload. Returns the context. */
static uint8_t *make_dump(uint8_t dump[SEGMENT_BYTES], size_t start, const char *gid)
{
	uint8_t *context = dump + PAYLOAD + start;

	memset(dump, 0, SEGMENT_BYTES);
	dump[1] = SEGMENT_BYTES / 4;
	dump[2] = 0x20;
	context[0] = 0x30;
	context[21] = 0x12;
	context[22] = 0x04;
	context[23] = 0x9a;
	context[31] = 27;
	assert_int_equal(inet_pton(AF_INET6, gid, context + 40), 1);
	return context;
}

#define assert_peer(dump, size, qp, wanted) \
	assert_string_equal(qp_context_settings(dump, size, qp).peer.text, wanted)

TEST(the_path_decides_between_gid_and_lid)
{
	uint8_t dump[SEGMENT_BYTES];

	for (size_t start = 0; start <= 24; start += 24) {
		uint8_t *context = make_dump(dump, start, "::ffff:192.0.2.7");

		assert_peer(dump, sizeof(dump), &connected, "lid:27");
		context[67] = 1; /* a MAC, so RoCE */
		assert_peer(dump, sizeof(dump), &connected, "192.0.2.7");
		make_dump(dump, start, "fe80::2:c903:1:2")[29] = 0x80;
		assert_peer(dump, sizeof(dump), &connected, "fe80::2:c903:1:2");
		make_dump(dump, start, "::")[29] = 0x80;
		assert_peer(dump, sizeof(dump), &connected, "");
	}
}

TEST(the_rnr_timer_has_infinibands_codes)
{
	static const uint32_t cases[][2] = {
		{ 1, 10 }, { 2, 20 },	{ 3, 30 },	{ 4, 40 },
		{ 5, 60 }, { 12, 640 }, { 31, 491520 }, { 0, 655360 },
	};
	uint8_t dump[SEGMENT_BYTES];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		make_dump(dump, 24, "::")[0x4a0 / 8] = (uint8_t)(0xe0 | cases[i][0]);
		assert_int_equal(qp_context_settings(dump, sizeof(dump), &connected).rnr_timer_us,
				 cases[i][1]);
	}
}

TEST(what_disagrees_with_the_qp_is_unknown)
{
	static const struct {
		const char *what;
		size_t at;
		uint8_t byte;
	} changes[] = {
		{ "another remote QP", PAYLOAD + 21, 0x13 },
		{ "INIT", PAYLOAD, 0x10 },
		{ "no state at all", PAYLOAD, 0xf0 },
		{ "another transport", PAYLOAD + 1, 2 },
		{ "a multicast LID", PAYLOAD + 30, 0xc0 },
		{ "an empty segment", 1, 0 },
		{ "a segment that ends in the context", 1, 20 },
		{ "a segment that ends after the dump", 1, SEGMENT_BYTES / 4 + 1 },
	};
	uint8_t dump[2 * SEGMENT_BYTES];
	struct qp qp = connected;

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		make_dump(dump, 0, "::");
		dump[changes[i].at] = changes[i].byte;
		if (qp_context_settings(dump, SEGMENT_BYTES, &connected).peer.text[0])
			fail_msg("%s gave a peer", changes[i].what);
	}
	make_dump(dump, 0, "::");
	dump[2] = 0xff;
	dump[3] = 0xf9;
	assert_peer(dump, SEGMENT_BYTES, &connected, "");

	make_dump(dump, 0, "::");
	make_dump(dump + SEGMENT_BYTES, 24, "::")[31] = 28;
	assert_peer(dump, sizeof(dump), &connected, "");

	memset(make_dump(dump, 0, "::") + 21, 0, 3);
	qp.rqpn = 0;
	assert_peer(dump, SEGMENT_BYTES, &qp, "");
}

TEST(random_payloads_give_no_peer)
{
	uint8_t dump[SEGMENT_BYTES];
	uint64_t seed = 1;

	make_dump(dump, 0, "::");
	for (int i = 0; i < 20000; i++) {
		for (size_t at = PAYLOAD; at < PAYLOAD + 96; at++)
			dump[at] = (uint8_t)draw(&seed);
		assert_peer(dump, sizeof(dump), &connected, "");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_address_has_one_spelling),
		cmocka_unit_test(the_path_decides_between_gid_and_lid),
		cmocka_unit_test(the_rnr_timer_has_infinibands_codes),
		cmocka_unit_test(what_disagrees_with_the_qp_is_unknown),
		cmocka_unit_test(random_payloads_give_no_peer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
