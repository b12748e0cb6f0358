// SPDX-License-Identifier: GPL-2.0-or-later
#include "flow/flow_plan.h"

/* A rule while it waits for its level. Rules of one name that overlap form a group. */
struct node {
	const struct flow_rule *rule;
	size_t counter;
	struct node *group; /* leads to the one that stands for the group */
	size_t rivals;	    /* rules of other names that it overlaps */
	uint32_t taken;	    /* for a group: the levels of its rivals so far */
	unsigned int level;
	bool placed;
};

typedef VEC(struct node) node_list;

static size_t counter_for(struct flow_plan *plan, const char *name)
{
	for (size_t i = plan->names.count; i--;)
		if (strcmp(plan->names.at[i], name) == 0)
			return i;
	vec_push(&plan->names, name);
	return plan->names.count - 1;
}

static struct node *group_of(struct node *node)
{
	while (node->group != node)
		node = node->group = node->group->group;
	return node;
}

static bool overlap(const struct node *a, const struct node *b)
{
	return flow_matches_overlap(&a->rule->match, &b->rule->match);
}

static void find_groups(const node_list *nodes)
{
	vec_for_each(node, nodes) {
		node->group = node;
		for (struct node *earlier = nodes->at; earlier < node; earlier++) {
			if (!overlap(node, earlier))
				continue;
			if (node->counter == earlier->counter) {
				group_of(node)->group = group_of(earlier);
			} else {
				node->rivals++;
				earlier->rivals++;
			}
		}
	}
	vec_for_each(node, nodes)
		node->group = group_of(node);
}

/*
 * This is graph colouring, in DSatur's order: the rule with the fewest levels left goes first.
 * In the file's order, rules that need two levels could take any number.
 */
static struct node *most_pressed(const node_list *nodes)
{
	struct node *best = NULL;
	size_t most = 0;

	vec_for_each(node, nodes) {
		size_t pressure;

		if (node->placed)
			continue;
		pressure = (size_t)__builtin_popcount(node->group->taken) * FLOW_RULES_MAX +
			   node->rivals;
		if (!best || pressure > most) {
			best = node;
			most = pressure;
		}
	}
	return best;
}

static void place_group(const node_list *nodes, const struct node *group, unsigned int level)
{
	vec_for_each(member, nodes) {
		if (member->group != group)
			continue;
		member->level = level;
		member->placed = true;
		if (!member->rivals)
			continue;
		vec_for_each(other, nodes)
			if (!other->placed && other->group != group && overlap(member, other))
				other->group->taken |= 1U << level;
	}
}

static int out_of_levels(const struct flow_plan *plan, const struct flow_rule *rule,
			 unsigned int first, struct stat_error *err)
{
	error_set(err, ENOSPC,
		  "no priority is left for \"%s\": rules with other names that can match the same "
		  "packets take all from %u to %d",
		  rule->name, first, FLOW_PRIORITIES - 1);
	error_hint(err, "%smake the rules disjoint, or give some of them the same name",
		   first ? "lower \"priority\", " : "");
	return flow_rules_blame(plan->rules, rule->line, err);
}

static int assign_levels(struct flow_plan *plan, const node_list *nodes, unsigned int first,
			 struct stat_error *err)
{
	const struct node *next;

	while ((next = most_pressed(nodes))) {
		const unsigned int level = (unsigned int)__builtin_ctz(~next->group->taken);

		if (first + level >= FLOW_PRIORITIES)
			return out_of_levels(plan, next->rule, first, err);
		place_group(nodes, next->group, level);
		if (level >= plan->levels)
			plan->levels = level + 1;
	}
	return 0;
}

int flow_plan_make(const struct flow_rules *rules, unsigned int first, struct flow_plan *plan,
		   struct stat_error *err)
{
	node_list nodes = { 0 };
	int ret;

	*plan = (struct flow_plan){ .rules = rules };
	vec_for_each(rule, &rules->list)
		vec_push(&nodes, (struct node){ rule, counter_for(plan, rule->name) });
	find_groups(&nodes);
	ret = assign_levels(plan, &nodes, first, err);
	vec_for_each(node, &nodes)
		vec_for_each(flow, &node->rule->flows)
			vec_push(&plan->flows, (struct planned_flow){ *flow, node->rule,
								      node->counter, node->level });
	vec_free(&nodes);
	return ret;
}

void flow_plan_free(struct flow_plan *plan)
{
	vec_free(&plan->names);
	vec_free(&plan->flows);
}
