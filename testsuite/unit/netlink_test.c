// SPDX-License-Identifier: GPL-2.0-or-later
/* Replies that no kernel sends, and requests that the lab's kernels do not take. */
#include <libmnl/libmnl.h>

#include "kernel/counters.h"
#include "kernel/decode.h"
#include "kernel/modes.h"
#include "unit.h"

#define ATTR(name) RDMA_NLDEV_ATTR_##name
#define UNKNOWN_ATTR 999

static char buffer[16384] __attribute__((aligned(8)));

/* What to get wrong in a counter's reply. */
enum flaw {
	SOUND,
	EXTRAS,
	NO_ID,
	SHORT_ID,
	LONG_ID,
	SHORT_VALUE,
	NO_VALUE,
	UNENDED_NAME,
	EMPTY_NAME_ATTR,
	NO_LQPN,
	NO_VALUES,
	FLAWS
};

static void put_value(struct nlmsghdr *message, const char *name, uint64_t value, enum flaw flaw)
{
	struct nlattr *entry = mnl_attr_nest_start(message, ATTR(STAT_HWCOUNTER_ENTRY));

	mnl_attr_put(message, ATTR(STAT_HWCOUNTER_ENTRY_NAME),
		     flaw == EMPTY_NAME_ATTR ? 0 : strlen(name) + (flaw != UNENDED_NAME), name);
	if (flaw == EXTRAS)
		mnl_attr_put(message, ATTR(PAD), 0, "");
	if (flaw != NO_VALUE)
		mnl_attr_put(message, ATTR(STAT_HWCOUNTER_ENTRY_VALUE), flaw == SHORT_VALUE ? 4 : 8,
			     &value);
	mnl_attr_nest_end(message, entry);
}

static struct span counter_reply(const char *second_name, enum flaw flaw)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	const uint32_t id[2] = { 4 };
	struct nlattr *nest;

	mnl_attr_put_u32(message, ATTR(PORT_INDEX), 1);
	if (flaw != NO_ID)
		mnl_attr_put(message, ATTR(STAT_COUNTER_ID),
			     flaw == SHORT_ID  ? 1
			     : flaw == LONG_ID ? 8
					       : 4,
			     id);
	nest = mnl_attr_nest_start(message, ATTR(RES_QP));
	for (uint32_t lqpn = 180; lqpn > 177; lqpn--) {
		struct nlattr *entry = mnl_attr_nest_start(message, ATTR(RES_QP_ENTRY));

		mnl_attr_put_u32(message, flaw == NO_LQPN ? UNKNOWN_ATTR : ATTR(RES_LQPN), lqpn);
		mnl_attr_nest_end(message, entry);
	}
	mnl_attr_nest_end(message, nest);
	if (flaw == EXTRAS)
		mnl_attr_put_strz(message, UNKNOWN_ATTR, "from a newer kernel");
	nest = mnl_attr_nest_start(message,
				   flaw == NO_VALUES ? UNKNOWN_ATTR : ATTR(STAT_HWCOUNTERS));
	put_value(message, "first", UINT64_C(1) << 32, SOUND);
	if (flaw == EXTRAS)
		mnl_attr_put_u8(message, UNKNOWN_ATTR, 1);
	if (second_name)
		put_value(message, second_name, UINT64_MAX, flaw);
	mnl_attr_nest_end(message, nest);
	return span_of_message(message);
}

/* From an allocation of the exact size, so that the sanitizer sees any read past the end. */
static int decode_copy(struct span span, struct qp_counter *counter)
{
	const size_t size = (size_t)(span.end - span.at);
	char *copy = xcalloc(size, 1);
	int ret;

	memcpy(copy, span.at, size);
	ret = decode_counter((struct span){ copy, copy + size }, counter);
	free(copy);
	return ret;
}

TEST(a_counter_is_decoded_or_refused)
{
	for (enum flaw flaw = SOUND; flaw < FLAWS; flaw++) {
		struct qp_counter counter;
		const int ret = decode_copy(counter_reply("RNR sent", flaw), &counter);

		if (ret != (flaw <= EXTRAS ? 0 : -EBADMSG))
			fail_msg("flaw %d gave %d", flaw, ret);
		if (ret)
			continue;
		assert_int_equal(counter.id, 4);
		assert_string_equal(phrase_of_ids(&counter.lqpns).text, "178-180");
		assert_int_equal(counter.values.schema->count, 2);
		assert_string_equal(counter.values.schema->name[1].text, "RNR sent");
		assert_int_equal(counter.values.value[0], 4294967296);
		assert_int_equal(counter.values.value[1], UINT64_MAX);
		qp_counter_free(&counter);
	}
}

TEST(names_that_begin_alike_stay_apart)
{
	char long_name[2000] = "";
	const char *const names[] = { "abc", "abd", "ab", NULL, "abc", "abcd", long_name };

	memset(long_name, 'x', sizeof(long_name) - 1);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct qp_counter counter;

		assert_int_equal(decode_copy(counter_reply(names[i], SOUND), &counter), 0);
		assert_int_equal(counter.values.schema->count, names[i] ? 2 : 1);
		if (names[i])
			assert_string_equal(counter.values.schema->name[1].text, names[i]);
		qp_counter_free(&counter);
	}
}

TEST(every_truncation_is_refused)
{
	const struct span whole = counter_reply("second", SOUND);
	struct qp_counter counter;

	for (const char *end = whole.at; end < whole.end; end++)
		assert_int_equal(decode_copy((struct span){ whole.at, end }, &counter), -EBADMSG);
}

TEST(a_length_past_the_end_is_refused)
{
	const struct span span = counter_reply("second", SOUND);
	struct qp_counter counter;

	((struct nlattr *)(buffer + NLMSG_HDRLEN))->nla_len = UINT16_MAX;
	assert_int_equal(decode_copy(span, &counter), -EBADMSG);
	((struct nlattr *)(buffer + NLMSG_HDRLEN))->nla_len = 0;
	assert_int_equal(decode_copy(span, &counter), -EBADMSG);
}

TEST(a_device_name_is_never_cut_short)
{
	char name[DEVICE_NAME_SIZE + 1] = "";
	struct device device;

	for (size_t length = DEVICE_NAME_SIZE - 1; length <= DEVICE_NAME_SIZE; length++) {
		struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);

		memset(name, 'd', length);
		mnl_attr_put_u32(message, ATTR(DEV_INDEX), 0);
		mnl_attr_put_strz(message, ATTR(DEV_NAME), name);
		assert_int_equal(decode_device(span_of_message(message), &device),
				 length < DEVICE_NAME_SIZE ? 0 : -EBADMSG);
	}
}

TEST(a_qp_with_a_mistyped_state_is_refused)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	struct qp qp;

	mnl_attr_put_u32(message, ATTR(RES_LQPN), 178);
	mnl_attr_put_u8(message, ATTR(RES_TYPE), 200);
	mnl_attr_put_u8(message, ATTR(RES_STATE), 99);
	assert_int_equal(decode_qp(span_of_message(message), &qp), 0);
	assert_string_equal(qp_type_name(qp.type), "UNKNOWN");
	assert_string_equal(qp_state_name(qp.state), "UNKNOWN");
	mnl_attr_put_u32(message, ATTR(RES_STATE), 3);
	assert_int_equal(decode_qp(span_of_message(message), &qp), -EBADMSG);
}

TEST(optional_counters_are_asked_for_only_when_on)
{
	/* clang-format off */
	static const struct { uint16_t length, type; uint32_t value; } expected[] = {
		{ 8, 1, 2 },	/* DEV_INDEX */
		{ 8, 3, 1 },	/* PORT_INDEX */
		{ 8, 75, 19 },	/* STAT_RES = RES_QP */
		{ 8, 74, 1 },	/* STAT_MODE = AUTO */
		{ 8, 76, 3 },	/* STAT_AUTO_MODE_MASK */
	};
	/* clang-format on */
	struct qp_mode mode = { .mask = AUTO_BY_TYPE | AUTO_BY_PID };
	const struct nlattr *last;
	struct nl_request request;

	assert_int_equal(request_set_mode(&request, 2, 1, &mode)->nlmsg_len,
			 NLMSG_HDRLEN + sizeof(expected));
	mode.optional = true;
	assert_int_equal(request_set_mode(&request, 2, 1, &mode)->nlmsg_len,
			 NLMSG_HDRLEN + sizeof(expected) + 8);
	assert_int_equal(request.header.nlmsg_type, 5 << 10 | 16);
	assert_memory_equal(request.attributes, expected, sizeof(expected));
	last = (const struct nlattr *)(request.attributes + sizeof(expected));
	assert_int_equal(last->nla_type, 104);
	assert_int_equal(last->nla_len, 5);
	assert_int_equal(mnl_attr_get_u8(last), 1);
}

TEST(the_mode_tells_of_optional_counters_where_the_kernel_does)
{
	static const char *const expected[] = { "qp auto type,pid on",
						"qp auto type,pid on optional-counters off",
						"qp auto type,pid on optional-counters on" };
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	struct qp_mode mode;

	mnl_attr_put_u32(message, ATTR(STAT_MODE), RDMA_COUNTER_MODE_AUTO);
	mnl_attr_put_u32(message, ATTR(STAT_AUTO_MODE_MASK), 3);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		assert_int_equal(decode_qp_mode(span_of_message(message), &mode), 0);
		assert_string_equal(mode_phrase(&mode).text, expected[i]);
		mnl_attr_put_u8(message, NLDEV_ATTR_STAT_OPCOUNTER_ENABLED, (uint8_t)i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_counter_is_decoded_or_refused),
		cmocka_unit_test(names_that_begin_alike_stay_apart),
		cmocka_unit_test(every_truncation_is_refused),
		cmocka_unit_test(a_length_past_the_end_is_refused),
		cmocka_unit_test(a_device_name_is_never_cut_short),
		cmocka_unit_test(a_qp_with_a_mistyped_state_is_refused),
		cmocka_unit_test(optional_counters_are_asked_for_only_when_on),
		cmocka_unit_test(the_mode_tells_of_optional_counters_where_the_kernel_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
