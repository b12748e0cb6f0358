// SPDX-License-Identifier: GPL-2.0-or-later
#include "watch_rows.h"

#include <stdio.h>
#include <sys/param.h>

#include "fleet/intervals.h"

/* Past these a number is no time, count or speed, and sums of them could overflow. */
#define SECONDS_MAX 4e9
#define INTERVAL_MAX 1e7
#define COUNT_MAX 1.9e19
#define SPEED_MAX 1e18

/* -1 unless it is a number from 0 to `max`. */
static double as_number(json_object *value, double max)
{
	const bool is_number = json_object_is_type(value, json_type_int) ||
			       json_object_is_type(value, json_type_double);
	const double number = is_number ? json_object_get_double(value) : -1;

	return number >= 0 && number <= max ? number : -1;
}

static double number_of(json_object *row, const char *key, double max)
{
	json_object *value = NULL;

	json_object_object_get_ex(row, key, &value);
	return as_number(value, max);
}

static int64_t nanoseconds_of(json_object *row, const char *key, double max)
{
	return (int64_t)(MAX(number_of(row, key, max), 0) * (double)NS_PER_S);
}

static uint64_t speed_of(json_object *row, const char *key)
{
	return (uint64_t)MAX(number_of(row, key, SPEED_MAX), 0);
}

static bool has_key(json_object *row, const char *key)
{
	return json_object_object_get_ex(row, key, NULL);
}

static void keep_text(struct fleet *fleet, const char **field, json_object *row, const char *key)
{
	if (text_of(row, key)[0])
		*field = fleet_text(fleet, text_of(row, key));
}

/* The empty text unless it is a string. */
static const char *text_at(json_object *array, size_t i)
{
	json_object *item = json_object_array_get_idx(array, i);

	return json_object_is_type(item, json_type_string) ? json_object_get_string(item) : "";
}

/* Releases before 0.2.0 print none of this. */
static void add_identity(struct fleet *fleet, struct fleet_host *host, struct fleet_link *link,
			 json_object *row)
{
	json_object *addresses = member_of(row, "addresses", json_type_array);

	keep_text(fleet, &link->board, row, "board");
	keep_text(fleet, &link->firmware, row, "firmware");
	keep_text(fleet, &link->link_layer, row, "link_layer");
	link->is_vf |= flag_of(row, "is_vf");
	link->is_auxiliary |= flag_of(row, "is_representor") || flag_of(row, "is_management");
	if (has_key(row, "pcie_downgraded")) {
		link->has_pcie = true;
		link->pcie_is_downgraded = flag_of(row, "pcie_downgraded");
	}
	for (size_t i = 0; i < length_of(addresses); i++)
		fleet_add_own_address(fleet, host, link, text_at(addresses, i));
}

/* Returns whether every counter that the rules read is known. */
static bool add_deltas(struct watch_rows *rows, struct fleet_link *link, json_object *deltas,
		       int64_t end_ns)
{
	bool are_known = true;

	json_object_object_foreach(deltas, name, value)
	{
		const struct fleet_counter counter = fleet_counter(rows->fleet, name);
		const double delta = as_number(value, COUNT_MAX);

		rows->has_zeros |= delta == 0;
		if (delta >= 0)
			fleet_add_delta(link, counter, delta, end_ns);
		else if (counter.signal != SIGNAL_COUNT)
			are_known = false;
	}
	return are_known;
}

/* A row tells of changes within its interval, which the first row and a merged one may have. */
static void add_changes(struct fleet_link *link, json_object *row, struct fleet_interval *interval)
{
	const int64_t changes = (int64_t)MAX(number_of(row, "state_changes", UINT32_MAX), 0);
	const uint64_t former_speed = speed_of(row, "former_speed");

	if (changes) {
		link->is_active = strcmp(text_of(row, "former_state"), "ACTIVE") == 0;
		/* It may have passed through other states, so one is all that is certain. */
		if (link->is_active && interval->is_active)
			fleet_add_drops(link, 1, interval->end_ns);
	} else if (former_speed && former_speed < interval->speed) {
		interval->speed = former_speed;
	}
}

/* For an interval that does not end after the link's last. */
static bool is_repeat(const struct fleet_host *host, const struct fleet_link *link,
		      const struct fleet_interval *interval)
{
	const int64_t middle_ns = interval->end_ns - interval->length_ns / 2;

	return interval->end_ns == link->last_ns ||
	       (middle_ns > link->first_ns && (!host->gap_ns || middle_ns < host->gap_ns));
}

static void add_link_row(struct watch_rows *rows, struct fleet_host *host, struct fleet_link *link,
			 json_object *row, struct fleet_interval *interval)
{
	const char *state = text_of(row, "state");

	/* The same lines twice, as from files that were joined, count once. */
	if (interval->end_ns <= link->last_ns) {
		if (!is_repeat(host, link, interval))
			fleet_fail_host(rows->fleet, host,
					"its lines are not in the order of time");
		return;
	}
	interval->has_state = state[0];
	interval->is_active = strcmp(state, "ACTIVE") == 0;
	interval->speed = speed_of(row, "speed");
	interval->has_failed = !add_deltas(rows, link, member_of(row, "delta", json_type_object),
					   interval->end_ns) ||
			       text_of(row, "error")[0];
	add_identity(rows->fleet, host, link, row);
	add_changes(link, row, interval);
	fleet_end_interval(link, interval);
	fleet_cover(host, interval->end_ns, interval->length_ns);
}

static void add_qp_row(struct fleet *fleet, struct fleet_link *link, json_object *row)
{
	double timeouts = 0;

	json_object_object_foreach(member_of(row, "delta", json_type_object), name,
				   value) if (fleet_counter(fleet, name).signal == SIGNAL_TIMEOUTS)
		timeouts = MAX(timeouts, as_number(value, COUNT_MAX));
	fleet_add_job(fleet, link, text_of(row, "job"));
	fleet_add_peer(fleet, link, text_of(row, "peer"), timeouts);
}

static bool is_of_qps(json_object *row)
{
	return has_key(row, "counted") || has_key(row, "cntn");
}

/* Returns false if it is no row of a view. */
static bool add_row(struct watch_rows *rows, struct fleet_host *host, json_object *row)
{
	struct fleet *fleet = rows->fleet;
	struct fleet_interval interval = { nanoseconds_of(row, "time", SECONDS_MAX),
					   nanoseconds_of(row, "interval", INTERVAL_MAX) };
	const double port = number_of(row, "port", UINT32_MAX);
	struct fleet_link *link;

	if (flag_of(row, "gap"))
		return true;
	if (!text_of(row, "ifname")[0] || port < 0 || !interval.end_ns || !interval.length_ns ||
	    !member_of(row, "delta", json_type_object))
		return false;
	if (interval.end_ns <= fleet->from_ns ||
	    (fleet->to_ns && interval.end_ns - interval.length_ns >= fleet->to_ns))
		return true;
	link = fleet_link(fleet, host, text_of(row, "netns"), text_of(row, "ifname"),
			  (uint32_t)port);
	if (link && is_of_qps(row))
		add_qp_row(fleet, link, row);
	else if (link)
		add_link_row(rows, host, link, row, &interval);
	return true;
}

void watch_rows_add(struct watch_rows *rows, struct fleet_host *host, json_object *document)
{
	bool is_sound =
		json_object_is_type(document, json_type_array) || add_row(rows, host, document);

	for (size_t i = 0; i < length_of(document); i++)
		is_sound &= add_row(rows, host, json_object_array_get_idx(document, i));
	host->bad_output |= !is_sound;
	if (!is_sound)
		fleet_fail_host(rows->fleet, host, "its JSON is not that of \"rdmastat -j watch\"");
}
