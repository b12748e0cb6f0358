// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/fleet_row.h"

#define TIME_DECIMALS 3

void fleet_row_open(struct json *json, const struct fleet_row *row)
{
	json_object_open(json, NULL);
	json_string(json, "role", row->role);
	json_string(json, "status", health_name(row->health));
	json_string(json, "host", row->host ? row->host->name : NULL);
	json_string(json, "ifname", row->link ? row->link->ifname : NULL);
	if (row->link)
		json_u64(json, "port", row->link->port);
	else
		json_null(json, "port");
	if (row->host && row->link && row->link->netns[0])
		json_string(json, "netns", row->link->netns);
	json_string(json, "rule", row->rule);
	json_string(json, "problem", row->problem);
	json_string(json, "cause", row->cause);
	json_string(json, "next", row->next);
	if (row->time_ns > 0)
		json_decimal(json, "time", ns_to_seconds(row->time_ns), TIME_DECIMALS);
}

void fleet_row_of_problem(struct json *json, const struct stat_error *problem)
{
	fleet_row_open(
		json, &(struct fleet_row){ "silent", HEALTH_UNKNOWN, .rule = "input", problem->what,
					   .next = problem->hint[0] ? problem->hint : NULL });
	json_object_close(json);
}
