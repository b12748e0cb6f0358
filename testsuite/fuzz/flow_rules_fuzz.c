// SPDX-License-Identifier: GPL-2.0-or-later
/* Any rules file gives either a message or a plan that a device would take. */
#include <assert.h>

#include "flow/flow_plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_plan(const struct flow_plan *plan)
{
	size_t counters = 0;

	assert(plan->flows.count == plan->rules->flows && plan->flows.count <= FLOW_FLOWS_MAX);
	assert(plan->levels >= 1 && plan->levels <= FLOW_PRIORITIES);
	vec_for_each(flow, &plan->flows) {
		assert(flow->level < plan->levels && flow->counter <= counters);
		counters += flow->counter == counters;
		for (size_t i = 0; i < FLOW_KEY_WORDS; i++)
			assert(!(flow->fields.value.word[i] & ~flow->fields.mask.word[i]));
	}
	assert(counters == plan->names.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");
	struct flow_rules rules = { 0 };
	struct flow_plan plan = { 0 };
	struct stat_error err = { 0 };

	if (!file)
		return 0;
	if (flow_rules_read(&rules, file, "rules", &err) || flow_plan_make(&rules, 0, &plan, &err))
		assert(err.cause > 0 && strncmp(err.what, "rules", strlen("rules")) == 0);
	else
		check_plan(&plan);
	flow_plan_free(&plan);
	flow_rules_free(&rules);
	fclose(file);
	return 0;
}
