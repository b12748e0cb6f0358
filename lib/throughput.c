// SPDX-License-Identifier: GPL-2.0-or-later
#include "throughput.h"

/* Optional counters come last: they count only since someone enabled them. */
const struct schema *throughput_source(const struct schema *driver, const struct schema *port,
				       enum counter_role role)
{
	if (schema_roles(driver, false) >> role & 1)
		return driver;
	if (schema_roles(port, true) >> role & 1)
		return port;
	return schema_roles(driver, true) >> role & 1 ? driver : NULL;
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

bool counter_is_needed(const glob_list *globs, const struct schema *schema, size_t i)
{
	if (globs_allow(globs, schema->name[i].text))
		return true;
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (globs_allow(globs, counter_role_name(role)) &&
		    schema_info(schema)[i]->role == role)
			return true;
	return false;
}
