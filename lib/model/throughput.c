// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/throughput.h"

/* Optional counters come last: they count only since someone enabled them. */
const struct schema *throughput_source(const struct schema *driver, const struct schema *port,
				       enum counter_role role)
{
	if (schema_roles(driver, ROLES_STANDING) >> role & 1)
		return driver;
	if (schema_roles(port, ROLES_ALL) >> role & 1)
		return port;
	return schema_roles(driver, ROLES_ALL) >> role & 1 ? driver : NULL;
}

bool throughput_total(const struct values *values, enum counter_role role, uint64_t *total)
{
	const struct counter_info *const *info = schema_info(values->schema);

	*total = 0;
	for (size_t i = 0; i < values->schema->count; i++) {
		if (info[i]->role != role)
			continue;
		if (values_state(values, i) != VALUE_KNOWN)
			return false;
		*total += values->value[i] * throughput_scale(info[i]);
	}
	return true;
}

size_t values_plan(struct values *values, const struct schema *schema, const glob_list *globs)
{
	unsigned int roles = 0;
	size_t needed = 0;

	values_reset(values, schema, VALUE_UNKNOWN);
	if (!globs || !globs->count)
		return schema->count;
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		roles |= globs_allow(globs, counter_role_name(role)) ? 1U << role : 0;
	for (size_t i = 0; i < schema->count; i++) {
		if (globs_allow(globs, schema->name[i].text) ||
		    (roles && roles >> schema_info(schema)[i]->role & 1))
			needed++;
		else
			values->state[i] = VALUE_SKIPPED;
	}
	return needed;
}
