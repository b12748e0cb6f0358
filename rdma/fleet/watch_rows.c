// SPDX-License-Identifier: GPL-2.0-or-later
#include "watch_rows.h"

#include <bsd/string.h>
#include <sys/param.h>

#define INTERVAL_MAX 1e7

struct watched_link {
	struct link link;
	int64_t last_ns;
	bool is_known;	    /* to the engine */
	id_list row_hashes; /* tell a row that is given twice from another host's */
	/* At the start of the pending interval, as far as its row tells. */
	struct value former_state, former_speed, former_log_at;
};

struct watched_host {
	VEC(struct watched_link *) links;
	struct window pending; /* the rows of one interval */
};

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
	return as_number(json_object_object_get(row, key), max);
}

static int64_t nanoseconds_of(json_object *row, const char *key, double max)
{
	return (int64_t)(MAX(number_of(row, key, max), 0) * (double)NS_PER_S);
}

static bool lists(json_object *array, const char *name)
{
	for (size_t i = 0; i < length_of(array); i++)
		if (strcmp(text_at(array, i), name) == 0)
			return true;
	return false;
}

static struct value fact_of(enum fact_id id, json_object *value)
{
	char *list = NULL;
	struct value fact;

	if (!value || json_object_is_type(value, json_type_object))
		return UNKNOWN_VALUE;
	if (!json_object_is_type(value, json_type_array))
		return fact_from_text(id, json_object_get_string(value));
	for (size_t i = 0; i < length_of(value); i++)
		list_append(&list, text_at(value, i));
	fact = fact_from_text(id, list ? list : "");
	free(list);
	return fact;
}

/* Returns false if a counter had to be left out. */
static bool add_counters(struct watch_rows *rows, struct evidence *evidence, json_object *row,
			 int64_t length_ns)
{
	json_object *saturated = member_of(row, "saturated", json_type_array);
	json_object *rates = member_of(row, "rate", json_type_object);
	json_object *deltas = member_of(row, "delta", json_type_object);
	/* A row does not say why a delta is null: its part was put off, or it was reset. */
	const bool is_put_off = 2 * nanoseconds_of(row, "age", INTERVAL_MAX) > length_ns;
	bool has_zero = false, is_judged = false;

	json_object_object_foreach(deltas, name, value)
	{
		const double delta = as_number(value, COUNT_MAX);
		const double rate = delta > 0 ? number_of(rates, name, COUNT_MAX) : 0;
		struct growth growth = growth_of_name(&rows->counters, name);

		if (!growth.name)
			return false;
		growth.delta = (uint64_t)MAX(delta, 0);
		growth.is_saturated = lists(saturated, name);
		/* A counter that was put off for a time has all of that time in its next delta. */
		if (rate > 0 && delta / rate > 1.5 * ns_to_seconds(length_ns))
			growth.span_ns =
				(int64_t)(MIN(delta / rate, INTERVAL_MAX) * (double)NS_PER_S);
		if (delta < 0 && !growth.is_saturated)
			growth.doubt = is_put_off ? DOUBT_UNTIL_READ : DOUBT_FOR_GOOD;
		has_zero |= delta == 0;
		is_judged = is_judged || counter_is_judged(name, growth.info);
		rows->fleet->signals |= SIGNAL_MASK(growth.info->signal);
		evidence_add_growth(evidence, &growth, length_ns);
	}
	subtract_flushes(evidence);
	evidence->is_blind = !is_judged && (has_zero || !json_object_object_length(deltas));
	rows->has_zeros |= has_zero;
	return true;
}

/* A link's first row tells how it began, which the engine must see before how it ended. */
static void add_start(struct fleet_host *host, const struct watched_host *watched)
{
	struct window start = watched->pending;

	memset(&start.links, 0, sizeof(start.links));
	start.to_ns -= start.length_ns;
	start.length_ns = 0;
	vec_for_each(evidence, &watched->pending.links) {
		struct watched_link *link = (struct watched_link *)evidence->link;
		struct evidence before = { evidence->link, .is_blind = true };

		/* Unless idle links are left out, one that comes later was not there before. */
		if (link->is_known || (host->engine.links.count && !start.omits_links))
			continue;
		link->is_known = true;
		memcpy(before.facts, evidence->facts, sizeof(before.facts));
		if (value_is_known(link->former_state))
			before.facts[FACT_STATE] = link->former_state;
		if (value_is_known(link->former_speed))
			before.facts[FACT_SPEED] = link->former_speed;
		for (size_t i = 0; i < ARRAY_SIZE(log_time_facts); i++)
			if (value_is_known(link->former_log_at) &&
			    before.facts[log_time_facts[i]].number > link->former_log_at.number)
				before.facts[log_time_facts[i]] = number_value(0);
		vec_push(&start.links, before);
	}
	if (start.links.count)
		engine_add(&host->engine, &start);
	vec_free(&start.links);
}

static void flush(const struct watch_rows *rows, struct fleet_host *host,
		  struct watched_host *watched)
{
	struct window *window = &watched->pending;

	if (!window->links.count)
		return;
	window->omits_links = !rows->has_zeros;
	add_start(host, watched);
	engine_add(&host->engine, window);
	window_free(window);
}

static struct watched_host *watched_host(struct watch_rows *rows, const struct fleet_host *host)
{
	const uint32_t number = name_table_add(&rows->fleet->host_names, host->name);

	while (rows->hosts.count <= number)
		vec_push(&rows->hosts, NULL);
	if (!rows->hosts.at[number])
		rows->hosts.at[number] = xcalloc(1, sizeof(struct watched_host));
	return rows->hosts.at[number];
}

/* NULL if the host has too many. */
static struct watched_link *watched_link(struct watched_host *host, const struct link *name)
{
	const struct watched_link link = { *name };

	vec_for_each(known, &host->links)
		if (link_same_name(&(*known)->link, name) &&
		    strcmp((*known)->link.netns.name, name->netns.name) == 0)
			return *known;
	if (host->links.count == FLEET_LINKS_MAX)
		return NULL;
	vec_push(&host->links, xmemdup(&link, sizeof(link)));
	return *vec_last(&host->links);
}

static uint32_t hash_of(const struct evidence *evidence, int64_t end_ns)
{
	uint32_t hash = hash_bytes(HASH_START, &end_ns, sizeof(end_ns));

	hash = hash_bytes(hash, &evidence->rx_bytes, sizeof(evidence->rx_bytes));
	hash = hash_bytes(hash, &evidence->tx_bytes, sizeof(evidence->tx_bytes));
	hash = hash_bytes(hash, &evidence->drops, sizeof(evidence->drops));
	hash = hash_bytes(hash, &evidence->presence, sizeof(evidence->presence));
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		hash = hash_bytes(hash, &evidence->facts[id].number, sizeof(uint64_t));
	vec_for_each(growth, &evidence->counters) {
		hash = hash_bytes(hash, growth->name, strlen(growth->name));
		hash = hash_bytes(hash, &growth->delta, sizeof(growth->delta));
	}
	return hash;
}

/* Returns why the row must be left out, "" if it has been given before, and otherwise NULL. */
static const char *check_order(struct watched_link *link, const struct evidence *evidence,
			       const struct window *interval)
{
	const uint32_t hash = hash_of(evidence, interval->to_ns);

	if (interval->to_ns - interval->length_ns / 2 > link->last_ns) {
		link->last_ns = interval->to_ns;
		vec_push(&link->row_hashes, hash);
		return NULL;
	}
	if (vec_any(known, &link->row_hashes, *known == hash))
		return "";
	return "some of its rows are not in the order of time, and were left out: several hosts "
	       "have this name, or its clock was set back";
}

static void describe_link(struct evidence *evidence, json_object *row)
{
	static const struct stat_error unread = { EIO, "\"watch\" could not read all of it" };
	json_object *nested = member_of(row, "facts", json_type_object);
	unsigned int parts = text_of(row, "state")[0] ? ~PARTS_OF_CAUSES : 0;
	/* A merged row has only the first and the last of the speeds. */
	const bool is_whole =
		!text_of(row, "error")[0] && number_of(row, "speed_changes", COUNT_MAX) < 2;

	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		const char *key = fact_table[id].key;
		json_object *value = NULL;

		if (!json_object_object_get_ex(row, key, &value))
			json_object_object_get_ex(nested, key, &value);
		evidence->facts[id] = fact_of(id, value);
		if (value_is_known(evidence->facts[id]))
			parts |= PART_BIT(fact_table[id].part);
	}
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if ((parts & PART_BIT(fact_table[id].part)) && !value_is_known(evidence->facts[id]))
			evidence->facts[id] = fact_unprinted(id);
	evidence->presence = flag_of(row, "removed")   ? LINK_REMOVED
			     : flag_of(row, "moved")   ? LINK_MOVED_AWAY
			     : flag_of(row, "renamed") ? LINK_RENAMED_AWAY
						       : LINK_PRESENT;
	evidence->parts[PART_DRIVER] = is_whole ? (struct part_evidence){ PART_READ }
						: (struct part_evidence){ PART_FAILED, &unread };
	/* It may have passed through several states, so one drop is all that is certain. */
	evidence->drops = strcmp(text_of(row, "former_state"), "ACTIVE") == 0 &&
			  evidence->facts[FACT_STATE].number == PORT_STATE_ACTIVE;
}

/* Returns why the host fails, if it does. */
static const char *add_link_row(struct watch_rows *rows, struct fleet_host *host, json_object *row,
				const struct link *name, const struct window *interval)
{
	struct watched_host *watched = watched_host(rows, host);
	struct watched_link *link = watched_link(watched, name);
	struct evidence evidence = { 0 };
	const char *refusal = "it has too many links";

	describe_link(&evidence, row);
	if (!add_counters(rows, &evidence, row, interval->length_ns))
		refusal = "the input has too many names of counters";
	else if (link)
		refusal = check_order(link, &evidence, interval);
	if (refusal) {
		vec_free(&evidence.counters);
		return refusal[0] ? refusal : NULL;
	}
	if (watched->pending.to_ns != interval->to_ns) {
		flush(rows, host, watched);
		watched->pending = *interval;
	}
	evidence.link = &link->link;
	link->former_state = fact_of(FACT_STATE, json_object_object_get(row, "former_state"));
	link->former_speed = fact_of(FACT_SPEED, json_object_object_get(row, "former_speed"));
	link->former_log_at =
		fact_of(FACT_LOG_FAULT_AT, json_object_object_get(row, "former_log_at"));
	watched->pending.hides_links |= flag_of(row, "hides_links");
	vec_push(&watched->pending.links, evidence);
	if (interval->to_ns > host->last_ns)
		fleet_cover(host, interval->to_ns, interval->length_ns);
	return NULL;
}

static void add_qp_row(struct watch_rows *rows, struct link_qps *qps, json_object *row)
{
	double timeouts = 0;

	json_object_object_foreach(member_of(row, "delta", json_type_object), name, value)
	{
		const struct counter_info *info = growth_of_name(&rows->counters, name).info;

		if (info && info->signal == MEANS_TIMEOUT)
			timeouts = MAX(timeouts, as_number(value, COUNT_MAX));
	}
	fleet_add_job(rows->fleet, qps, text_of(row, "job"));
	fleet_add_peer(rows->fleet, qps, text_of(row, "peer"), timeouts);
}

/* They belong to the last row of "watch" that the link has had. */
static void add_failed_qps(struct watched_host *host, json_object *row, const struct link *name)
{
	json_object *failed = member_of(row, "failed_qps", json_type_array);

	vec_for_each(evidence, &host->pending.links) {
		if (!link_same_name(evidence->link, name))
			continue;
		for (size_t i = 0; i < length_of(failed); i++) {
			json_object *item = json_object_array_get_idx(failed, i);
			struct failed_qp qp = { .lqpn = (uint32_t)MAX(
							number_of(item, "lqpn", UINT32_MAX), 0) };

			strlcpy(qp.peer.text, text_of(item, "peer"), sizeof(qp.peer.text));
			vec_push(&evidence->failed, qp);
		}
		vec_unique(&evidence->failed, failed_qp_compare);
	}
}

static bool is_in_range(const struct fleet *fleet, const struct window *interval)
{
	return interval->to_ns > fleet->from_ns &&
	       (!fleet->to_ns || interval->to_ns - interval->length_ns < fleet->to_ns);
}

/* "watch" marks where a recording that it replays has a gap, or a reboot that ended every link. */
static void add_gap(struct watch_rows *rows, struct fleet_host *host, json_object *row)
{
	struct window gap = { .to_ns = nanoseconds_of(row, "time", SECONDS_MAX),
			      .after_gap = true,
			      .rebooted = flag_of(row, "rebooted") };
	struct watched_host *watched = watched_host(rows, host);

	gap.length_ns = MAX(gap.to_ns - nanoseconds_of(row, "since", SECONDS_MAX), 0);
	flush(rows, host, watched);
	vec_for_each(link, &watched->links)
		if (gap.rebooted && rows->has_zeros)
			vec_push(&gap.links,
				 (struct evidence){ &(*link)->link, .presence = LINK_REMOVED });
	if (host->engine.links.count && gap.to_ns > host->last_ns && is_in_range(rows->fleet, &gap))
		engine_add(&host->engine, &gap);
	window_free(&gap);
}

/* Returns why the host fails, if it does. */
static const char *add_row(struct watch_rows *rows, struct fleet_host *host, json_object *row)
{
	const struct window interval = { .to_ns = nanoseconds_of(row, "time", SECONDS_MAX),
					 .length_ns =
						 nanoseconds_of(row, "interval", INTERVAL_MAX) };
	const double port = number_of(row, "port", UINT32_MAX);
	struct link name = { .port = (uint32_t)MAX(port, 0) };

	strlcpy(name.name, text_of(row, "ifname"), sizeof(name.name));
	strlcpy(name.netns.name, text_of(row, "netns"), sizeof(name.netns.name));
	if (flag_of(row, "gap")) {
		add_gap(rows, host, row);
		return NULL;
	}
	if (port < 0 || !name.name[0] || interval.to_ns <= interval.length_ns ||
	    !interval.length_ns || !member_of(row, "delta", json_type_object))
		return "its JSON is not that of \"rdmastat -j watch\"";
	if (!is_in_range(rows->fleet, &interval))
		return NULL;
	if (!json_object_object_get_ex(row, "counted", NULL) &&
	    !json_object_object_get_ex(row, "cntn", NULL))
		return add_link_row(rows, host, row, &name, &interval);
	add_qp_row(rows, fleet_qps(rows->fleet, host, &name), row);
	add_failed_qps(watched_host(rows, host), row, &name);
	return NULL;
}

void watch_rows_add(struct watch_rows *rows, struct fleet_host *host, json_object *document)
{
	const bool is_list = json_object_is_type(document, json_type_array);

	for (size_t i = 0; i < (is_list ? length_of(document) : 1); i++) {
		const char *failure = add_row(
			rows, host, is_list ? json_object_array_get_idx(document, i) : document);

		if (failure) {
			fleet_fail_host(rows->fleet, host, failure);
			host->bad_output = true;
		}
	}
}

void watch_rows_end(struct watch_rows *rows)
{
	static const struct stat_error omitted = {
		ENODATA, "the rows have no zeros, so they lack the links that are down or idle",
		"leave out the \"nonzero\" of \"watch\""
	};

	for (size_t i = 0; i < rows->hosts.count; i++) {
		struct watched_host *watched = rows->hosts.at[i];

		if (!watched)
			continue;
		flush(rows, rows->fleet->hosts.at[i], watched);
		vec_for_each(link, &watched->links) {
			vec_free(&(*link)->row_hashes);
			free(*link);
		}
		vec_free(&watched->links);
		free(watched);
	}
	rows->fleet->omits_idle_links = !rows->has_zeros;
	if (!rows->has_zeros && rows->fleet->signals)
		fleet_add_problem(rows->fleet, &omitted);
	vec_free(&rows->hosts);
	counter_names_free(&rows->counters);
}
