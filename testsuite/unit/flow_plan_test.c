// SPDX-License-Identifier: GPL-2.0-or-later
/* Plans are judged by walking frames through them, as the NIC's tables would. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "flow/flow_plan.h"

#define NAMES 5
#define RULES_MAX 12
#define PORTS 12
#define HOSTS 4
#define ANY (-1)

/* A rule over a world so small that every frame in it can be tried. */
struct model {
	int name, vlan, version, protocol, dscp, host, host_bits, first_port, last_port;
};

struct frame {
	int vlan, version, protocol, dscp, host, port;
};

static uint64_t seed = 1;

static int below(int limit)
{
	seed = seed * 6364136223846793005U + 1442695040888963407U;
	return (int)((seed >> 33) % (uint64_t)limit);
}

static int plan_text(char *text, unsigned int first, struct flow_rules *rules,
		     struct flow_plan *plan)
{
	FILE *file = fmemopen(text, strlen(text), "r");
	struct stat_error err;

	*rules = (struct flow_rules){ 0 };
	if (flow_rules_read(rules, file, "rules", &err))
		fail_msg("%s in:\n%s", err.what, text);
	fclose(file);
	return flow_plan_make(rules, first, plan, &err);
}

/* Returns how many priorities the rules take, or a negative errno. */
static int levels_of(char *text, unsigned int first)
{
	struct flow_rules rules;
	struct flow_plan plan;
	const int ret = plan_text(text, first, &rules, &plan);
	const int levels = (int)plan.levels;

	flow_plan_free(&plan);
	flow_rules_free(&rules);
	return ret ? ret : levels;
}

static void check_cover(uint32_t first, uint32_t last)
{
	const struct flow_match match = { .sport.last = FLOW_PORT_MAX, .dport = { first, last } };
	flow_masked_list flows = { 0 };
	uint32_t next = first;

	flow_match_expand(&match, &flows);
	assert_in_range(flows.count, 1, 30);
	vec_for_each(flow, &flows) {
		const uint32_t size = FLOW_PORT_MAX + 1 - flow_number_get(flow->mask.dport, 2);

		/* A prefix mask, and a value inside it, that starts where the last one ended. */
		assert_int_equal(size & (size - 1), 0);
		assert_int_equal(next & (size - 1), 0);
		assert_int_equal(flow_number_get(flow->value.dport, 2), next);
		next += size;
	}
	assert_int_equal(next, last + 1);
	vec_free(&flows);
}

static void ranges_become_exact_covers(void **state)
{
	static const uint32_t edges[] = { 0, 1, 2, 1023, 1024, 32767, 32768, 65534, 65535 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
		for (size_t j = i; j < ARRAY_SIZE(edges); j++)
			check_cover(edges[i], edges[j]);
	for (int i = 0; i < 5000; i++) {
		const int first = below(FLOW_PORT_MAX + 1);

		check_cover((uint32_t)first, (uint32_t)(first + below(FLOW_PORT_MAX + 1 - first)));
	}
}

static struct model random_rule(FILE *text)
{
	struct model rule = { below(NAMES), ANY, ANY, ANY, ANY, 0, 0, 0, PORTS };

	fprintf(text, "name %d", rule.name);
	if (below(2))
		fprintf(text, " vlan_id %d", rule.vlan = below(2));
	if (!below(3))
		fprintf(text, " dscp %d", rule.dscp = below(2));
	if (below(2)) {
		rule.version = below(2) ? 4 : 6;
		rule.host = below(HOSTS);
		rule.host_bits = below(3);
		fprintf(text, rule.version == 4 ? " dst_ip 0.0.0.%d/%d" : " dst_ip ::%d/%d",
			rule.host, (rule.version == 4 ? 30 : 126) + rule.host_bits);
	}
	if (below(3)) {
		rule.protocol = below(2) ? 6 : 17;
		rule.first_port = below(PORTS);
		rule.last_port = rule.first_port + below(PORTS - rule.first_port);
		fprintf(text, " %s dport %d-%d", rule.protocol == 6 ? "tcp" : "udp",
			rule.first_port, rule.last_port);
	}
	fputc('\n', text);
	return rule;
}

static bool allows(int wanted, int value)
{
	return wanted == ANY || wanted == value;
}

static bool model_matches(const struct model *rule, const struct frame *frame)
{
	return allows(rule->vlan, frame->vlan) && allows(rule->version, frame->version) &&
	       allows(rule->protocol, frame->protocol) && allows(rule->dscp, frame->dscp) &&
	       (rule->host ^ frame->host) >> (2 - rule->host_bits) == 0 &&
	       frame->port >= rule->first_port && frame->port <= rule->last_port;
}

static union flow_key key_of(const struct frame *frame)
{
	union flow_key key = { 0 };

	key.vlan_tag[1] = (uint8_t)frame->vlan;
	key.network = FLOW_IS_IP | (frame->version == 6 ? FLOW_IS_IPV6 : 0);
	key.dst_ip[frame->version == 6 ? 15 : 3] = (uint8_t)frame->host;
	key.tos = (uint8_t)(frame->dscp << 2 | 1);
	key.protocol = (uint8_t)frame->protocol;
	key.dport[1] = (uint8_t)frame->port;
	return key;
}

static bool flow_takes(const struct flow_masked *flow, const union flow_key *key)
{
	for (size_t i = 0; i < FLOW_KEY_WORDS; i++)
		if ((key->word[i] & flow->mask.word[i]) != flow->value.word[i])
			return false;
	return true;
}

/* Any one of a table's matching flows may act, so all of them must have one name. */
static void check_frame(const struct flow_plan *plan, const struct model *models,
			const struct frame *frame, const char *text)
{
	const union flow_key key = key_of(frame);
	int counted[NAMES] = { 0 }, wanted[NAMES] = { 0 };
	const char *acting[FLOW_PRIORITIES] = { 0 };

	vec_for_each(flow, &plan->flows) {
		const char *name = plan->names.at[flow->counter];

		if (!flow_takes(&flow->fields, &key))
			continue;
		if (!acting[flow->level])
			counted[name[0] - '0']++;
		else if (acting[flow->level] != name)
			fail_msg("two names share level %u in:\n%s", flow->level, text);
		acting[flow->level] = name;
	}
	for (size_t i = 0; i < plan->rules->list.count; i++)
		wanted[models[i].name] |= model_matches(&models[i], frame);
	if (memcmp(counted, wanted, sizeof(wanted)) != 0)
		fail_msg("a frame is miscounted in:\n%s", text);
}

static void each_name_counts_each_of_its_frames_once(void **state)
{
	(void)state;
	for (int round = 0; round < 400; round++) {
		struct model models[RULES_MAX] = { 0 };
		struct flow_rules rules;
		struct flow_plan plan;
		char text[2048];
		FILE *file = fmemopen(text, sizeof(text), "w");

		for (int i = 0; i <= round % RULES_MAX; i++)
			models[i] = random_rule(file);
		fclose(file);
		assert_int_equal(plan_text(text, 0, &rules, &plan), 0);
		for (int i = 0; i < 16 * HOSTS * PORTS; i++) {
			const struct frame frame = { i & 1,	 i & 2 ? 4 : 6,	 i & 4 ? 6 : 17,
						     i >> 3 & 1, i / 16 % HOSTS, i / 16 / HOSTS };

			check_frame(&plan, models, &frame, text);
		}
		flow_plan_free(&plan);
		flow_rules_free(&rules);
	}
}

static void only_rules_that_can_meet_take_two_priorities(void **state)
{
	static const struct {
		const char *a, *b;
		int levels;
	} rows[] = {
		{ "", "", 2 },
		{ "tcp", "udp", 1 },
		{ "udp dport 1-10", "udp dport 10-20", 2 },
		{ "udp dport 1-10", "udp dport 11-20", 1 },
		{ "udp sport 1", "udp sport 2", 1 },
		{ "udp sport 1", "udp dport 2", 2 },
		{ "src_ip 10.0.0.0/8", "src_ip 10.1.0.0/16", 2 },
		{ "src_ip 10.0.0.0/8", "src_ip 11.0.0.0/8", 1 },
		{ "src_ip 0.0.0.0/0", "dst_ip ::/0", 1 },
		{ "ethertype ip", "src_ip 10.0.0.1", 2 },
		{ "ethertype ipv6", "src_ip 10.0.0.1", 1 },
		{ "ethertype arp", "tcp", 1 },
		{ "ethertype arp", "dscp 0", 1 },
		{ "ethertype arp", "vlan_id 1", 2 },
		{ "ethertype mpls_uc", "tcp", 2 },
		{ "tos 0x6b", "dscp 26", 2 },
		{ "tos 0x6c", "dscp 26", 1 },
		{ "vni 1", "vni 2", 1 },
		{ "vni 1", "udp dport 4789", 2 },
		{ "vni 1", "udp dport 53", 1 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		char text[128];

		snprintf(text, sizeof(text), "name a %s\nname b %s\n", rows[i].a, rows[i].b);
		if (levels_of(text, 0) != rows[i].levels)
			fail_msg("not %d priorities:\n%s", rows[i].levels, text);
		assert_int_equal(levels_of(text, FLOW_PRIORITIES - 1),
				 rows[i].levels == 1 ? 1 : -ENOSPC);
	}
}

/* Each a meets every b but its own, so placing them in the file's order would take 20. */
static void the_order_of_lines_wastes_no_priorities(void **state)
{
	char text[4096];
	FILE *file = fmemopen(text, sizeof(text), "w");

	(void)state;
	for (int i = 1; i <= 20; i++) {
		fprintf(file, "name a%d udp sport %d dport 0-%d\n", i, i, i - 1);
		fprintf(file, "name a%d udp sport %d dport %d-99\n", i, i, i + 1);
		fprintf(file, "name a%d udp sport %d dport 0-99 vlan_id 1\n", i, i);
		fprintf(file, "name b%d udp dport %d vlan_id 2\n", i, i);
	}
	fclose(file);
	assert_int_equal(levels_of(text, 0), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_become_exact_covers),
		cmocka_unit_test(each_name_counts_each_of_its_frames_once),
		cmocka_unit_test(only_rules_that_can_meet_take_two_priorities),
		cmocka_unit_test(the_order_of_lines_wastes_no_priorities),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
