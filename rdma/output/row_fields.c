// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/row_fields.h"

#include "output/advice.h"
#include "output/finding_fields.h"
#include "output/label_fields.h"
#include "output/units.h"

#define OF_ROW(member) MEMBER(struct shown_row, row.member)

struct shown_row shown_row_of(const struct row *row, struct counter_filter *filter)
{
	struct shown_row shown = { *row, row->link->link, { filter, row } };

	if (row->by == BY_POD || (row->by == BY_PROCESS && row->workload->pod[0]))
		shown.link.netns.pod[0] = '\0';
	return shown;
}

static const struct row *row_of(const void *subject)
{
	return &((const struct shown_row *)subject)->row;
}

static const struct value *facts_of(const void *subject)
{
	return row_of(subject)->link->facts;
}

/* Of the link. */

static struct value get_netdev(const void *subject)
{
	return facts_of(subject)[FACT_NETDEV];
}

static struct value get_state(const void *subject)
{
	return fact_shown(FACT_STATE, facts_of(subject)[FACT_STATE]);
}

static struct value get_speed(const void *subject)
{
	const struct value *facts = facts_of(subject);

	return facts[FACT_STATE].number == PORT_STATE_ACTIVE && value_is_set(facts[FACT_SPEED])
		       ? facts[FACT_SPEED]
		       : UNKNOWN_VALUE;
}

static bool has_state_changes(const void *subject)
{
	return row_of(subject)->changes.states;
}

static bool has_speed_changes(const void *subject)
{
	return row_of(subject)->changes.speeds;
}

static bool has_logged(const void *subject)
{
	return row_of(subject)->changes.logs;
}

static bool has_changes(const void *subject)
{
	return has_state_changes(subject) || has_speed_changes(subject);
}

static struct value get_former_state(const void *subject)
{
	return text_value(port_state_name(row_of(subject)->changes.first_state));
}

static const struct field condition_fields[] = {
	{ "state", .get = get_state },
	{ "speed", .get = get_speed },
	{ "state_changes", FIELD_JSON_ONLY, has_state_changes, OF_ROW(changes.states) },
	{ "former_state", FIELD_JSON_ONLY, has_state_changes, .get = get_former_state },
	{ "speed_changes", FIELD_JSON_ONLY, has_speed_changes, OF_ROW(changes.speeds) },
	{ "former_speed", FIELD_JSON_ONLY, has_speed_changes, OF_ROW(changes.first_speed) },
	{ "former_log_at", FIELD_JSON_ONLY, has_logged, OF_ROW(changes.first_log_us) },
	{ "state_changes", FIELD_CSV_ONLY, OF_ROW(changes.states) },
	{ "speed_changes", FIELD_CSV_ONLY, OF_ROW(changes.speeds) },
	{ 0 },
};

/* Settings, optics and health are nested, with the PCI address that the advice on them needs. */
static void write_causes(struct writer *writer, const struct value *facts)
{
	struct value causes[FACT_COUNT] = { [FACT_PCI_ADDRESS] = facts[FACT_PCI_ADDRESS] };
	bool has_any = false;

	for (enum fact_id id = 0; id < FACT_COUNT; id++) {
		if (!(PARTS_OF_CAUSES & PART_BIT(fact_table[id].part)))
			continue;
		causes[id] = facts[id];
		has_any |= value_is_known(facts[id]);
	}
	if (has_any)
		write_fields(writer, link_facts_fields, causes);
}

static void write_facts(struct writer *writer, const char *key, const void *subject)
{
	const struct value *facts = facts_of(subject);

	(void)key;
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (!(fact_table[id].flags & FACT_NOT_IN_JSON) &&
		    value_is_known(fact_shown(id, facts[id])))
			write_value(writer, fact_table[id].key, fact_shown(id, facts[id]));
	write_causes(writer, facts);
}

/* CSV has a column for it. JSON has a key such as "removed", for a link that has left. */
static void write_presence(struct writer *writer, const char *key, const void *subject)
{
	const enum presence presence = row_of(subject)->link->presence;

	if (writer->format == AS_CSV)
		write_text(writer, key, presence_name(presence));
	else if (presence != LINK_PRESENT && row_of(subject)->by == BY_LINK)
		write_flag(writer, presence_name(presence), true);
}

/* Of QP counters, processes and groups. */

static bool is_shared(const void *subject)
{
	return row_of(subject)->owner->kind == OWNER_SHARED;
}

static const struct field owners_fields[] = {
	{ PART_AT(struct shown_row, row.owner, owner_kind_fields) },
	{ .when = is_shared, PART_AT(struct shown_row, row.sharers, pids_fields) },
	{ 0 },
};

/* There can be hundreds, which text abridges. */
static void write_many(struct writer *writer, const char *key, const id_list *ids)
{
	if (writer->format == AS_TEXT)
		write_text(writer, key, phrase_of_ids(ids).text);
	else
		write_ids(writer, key, ids);
}

static void write_lqpns(struct writer *writer, const char *key, const void *subject)
{
	write_many(writer, key, &row_of(subject)->counter->lqpns);
}

static void write_members(struct writer *writer, const char *key, const void *subject)
{
	id_list pids = pids_of(row_of(subject)->sharers);

	write_many(writer, key, &pids);
	vec_free(&pids);
}

static void write_cntns(struct writer *writer, const char *key, const void *subject)
{
	write_many(writer, key, row_of(subject)->cntns);
}

static void write_peers(struct writer *writer, const char *key, const void *subject)
{
	write_begin(writer, key, SHAPE_LIST);
	vec_for_each(peer, row_of(subject)->peers)
		write_text(writer, NULL, peer->text);
	write_end(writer);
}

static const struct field counter_labels[] = {
	{ PART(struct shown_row, link, indexed_link_fields) },
	{ PART_AT(struct shown_row, row.counter, counter_id_fields) },
	{ .fields = owners_fields },
	{ "lqpn", .write = write_lqpns },
	{ "ended", FIELD_JSON_ONLY | FIELD_OPTIONAL, OF_ROW(is_final) },
	{ PART_AT(struct shown_row, row.failed, failed_qps_fields) },
	{ 0 },
};

static const struct field process_labels[] = {
	{ PART(struct shown_row, link, indexed_link_fields) },
	{ .fields = owners_fields },
	{ "cntn", OF_ROW(cntns) },
	{ PART_AT(struct shown_row, row.workload, workload_fields) },
	{ "ended", FIELD_OPTIONAL, OF_ROW(is_final) },
	{ PART_AT(struct shown_row, row.failed, failed_qps_fields) },
	{ 0 },
};

static const struct field group_labels[] = {
	{ PART(struct shown_row, link, indexed_link_fields) },
	{ PART_AT(struct shown_row, row.group, group_fields) },
	{ "pids", .write = write_members },
	{ "cntn", .write = write_cntns },
	{ "ended", FIELD_OPTIONAL, OF_ROW(is_final) },
	{ PART_AT(struct shown_row, row.failed, failed_qps_fields) },
	{ 0 },
};

const struct field *label_fields_of(enum grouping by)
{
	return by == BY_COUNTER ? counter_labels : by == BY_PROCESS ? process_labels : group_labels;
}

static struct value get_counted(const void *subject)
{
	return flag_value(row_of(subject)->cntns->count);
}

static struct value get_uncounted(const void *subject)
{
	const struct row *row = row_of(subject);

	return row->link->knows_uncounted || row->uncounted ? number_value(row->uncounted)
							    : UNKNOWN_VALUE;
}

static bool has_uncounted(const void *subject)
{
	return row_of(subject)->uncounted;
}

static void write_hint(struct writer *writer, const char *key, const void *subject)
{
	write_text(writer, key, counting_advice(row_of(subject)).text);
}

static void write_uncounted_words(struct writer *writer, const char *key, const void *subject)
{
	const struct row *row = row_of(subject);

	(void)key;
	write_flag(writer, shared_phrase(row).text, row->shared_qps);
	if (row->uncounted)
		write_text(writer, uncounted_phrase(row).text, counting_advice(row).text);
}

static const struct field uncounted_fields[] = {
	{ NULL, FIELD_TEXT_ONLY, .write = write_uncounted_words },
	{ "counted", FIELD_JSON_ONLY, .get = get_counted },
	{ "uncounted_qps", FIELD_NO_TEXT, .get = get_uncounted },
	{ "hint", FIELD_JSON_ONLY, has_uncounted, .write = write_hint },
	{ 0 },
};

/* Of any row. */

static struct value get_partial(const void *subject)
{
	return flag_value(row_is_partial(row_of(subject)));
}

static struct value get_incomplete(const void *subject)
{
	return flag_value(row_is_incomplete(row_of(subject)));
}

static struct value get_error(const void *subject)
{
	const struct part_status *trouble = row_of(subject)->trouble;

	return text_or_absent(trouble && trouble->error ? trouble->error->what : NULL);
}

static const struct field interval_fields[] = {
	{ "time", OF_ROW(to_ns) },
	{ "interval", OF_ROW(interval_ns) },
	{ PART(struct shown_row, deltas, delta_fields) },
	{ "span", FIELD_OPTIONAL, OF_ROW(span_ns) },
	{ 0 },
};

/*
 * The commands' lists. Each command's `columns` are those that a release has promised. They never
 * change: a field that is added to a list gets a column after them.
 */

#define OWNERS "owner,pid,comm,pids"
#define WORKLOAD "job,pod,pod_namespace,user,cgroup"
#define CONDITION "state,speed,state_changes,speed_changes"
#define DELTAS "counter,delta,rate,percent,value,status"

/* `columns` has a %s for those that name a group. */
static void write_group_header(struct writer *writer, const struct field *fields,
			       const char *columns, enum grouping by)
{
	struct out text = { .fd = OUT_MEMORY };

	out_format(&text, columns, group_columns(by).text);
	write_header(writer, fields, text.at);
	out_free(&text);
}

static const struct field tick_fields[] = {
	{ .fields = interval_fields },
	{ "incomplete", FIELD_JSON_ONLY | FIELD_OPTIONAL, .get = get_partial },
	{ "age", FIELD_OPTIONAL, OF_ROW(age_ns) },
	{ "error", FIELD_JSON_ONLY | FIELD_OPTIONAL, .get = get_error },
	{ 0 },
};

static const struct field watch_link_fields[] = {
	{ PART(struct shown_row, link, link_fields) },
	{ "presence", FIELD_JSON_ONLY, .write = write_presence },
	{ "netdev", .get = get_netdev },
	{ .fields = condition_fields },
	{ .fields = tick_fields },
	{ "host", FIELD_JSON_ONLY | FIELD_OPTIONAL, OF_ROW(host) },
	{ NULL, FIELD_JSON_ONLY, .write = write_facts },
	{ 0 },
};

static const struct field watch_counter_fields[] = {
	{ .fields = counter_labels },
	{ .fields = tick_fields },
	{ "host", FIELD_JSON_ONLY | FIELD_OPTIONAL, OF_ROW(host) },
	{ 0 },
};

static const struct field watch_process_fields[] = {
	{ .fields = process_labels },
	{ .fields = tick_fields },
	{ .fields = uncounted_fields },
	{ "host", FIELD_JSON_ONLY | FIELD_OPTIONAL, OF_ROW(host) },
	{ 0 },
};

static const struct field watch_group_fields[] = {
	{ .fields = group_labels },
	{ .fields = tick_fields },
	{ .fields = uncounted_fields },
	{ "shared_qps", OF_ROW(shared_qps) },
	{ "host", FIELD_JSON_ONLY | FIELD_OPTIONAL, OF_ROW(host) },
	{ 0 },
};

const struct field *watch_fields(enum grouping by)
{
	static const struct field *const lists[] = { [BY_LINK] = watch_link_fields,
						     [BY_COUNTER] = watch_counter_fields,
						     [BY_PROCESS] = watch_process_fields };

	return is_by_group(by) ? watch_group_fields : lists[by];
}

void write_watch_header(struct writer *writer, enum grouping by)
{
	static const char *const columns[] = {
		[BY_LINK] = "time,interval,ifname,port,netdev," CONDITION ",age,span," DELTAS,
		[BY_COUNTER] =
			"time,interval,ifname,port,cntn,qp-type," OWNERS ",lqpn,age,span," DELTAS,
		[BY_PROCESS] = "time,interval,ifname,port," OWNERS
			       ",cntn,uncounted_qps,age,span," DELTAS "," WORKLOAD ",ended",
	};

	if (is_by_group(by))
		write_group_header(writer, watch_group_fields,
				   "time,interval,ifname,port,%s,pids,cntn,uncounted_qps,shared_"
				   "qps,ended,age,span," DELTAS,
				   by);
	else
		write_header(writer, watch_fields(by), columns[by]);
}

static void write_own(struct writer *writer, const char *key, const void *subject)
{
	const struct shown_row *shown = subject;
	const struct row *own = shown->deltas.own;

	if (!own) {
		if (shown->is_bound)
			write_value(writer, key, ABSENT_VALUE);
		return;
	}
	write_begin(writer, key, SHAPE_RECORD);
	if (row_is_incomplete(own))
		write_flag(writer, "incomplete", true);
	write_fields(writer, delta_fields, &(struct shown_deltas){ shown->deltas.filter, own });
	write_end(writer);
}

const struct field run_fields[] = {
	{ PART(struct shown_row, link, link_fields) },
	{ "presence", .write = write_presence },
	{ "incomplete", FIELD_JSON_ONLY | FIELD_OPTIONAL, .get = get_incomplete },
	{ NULL, FIELD_JSON_ONLY, has_changes, .fields = condition_fields },
	{ NULL, FIELD_CSV_ONLY, .fields = condition_fields },
	{ .fields = interval_fields },
	{ "own", FIELD_JSON_ONLY, .write = write_own },
	{ 0 },
};

void write_run_header(struct writer *writer)
{
	write_header(writer, run_fields,
		     "time,interval,ifname,port,presence," CONDITION ",span," DELTAS
		     ",own_delta,own_rate,own_status");
}

static struct value get_running(const void *subject)
{
	return flag_value(row_of(subject)->is_running && !row_of(subject)->is_final);
}

static const struct field status_fields[] = {
	{ "ended", FIELD_JSON_ONLY | FIELD_OPTIONAL, OF_ROW(is_final) },
	{ "running", FIELD_JSON_ONLY | FIELD_OPTIONAL, .get = get_running },
	{ "folded", FIELD_JSON_ONLY | FIELD_OPTIONAL, OF_ROW(folded) },
	{ "presence", .write = write_presence },
	{ "incomplete", FIELD_JSON_ONLY | FIELD_OPTIONAL, .get = get_incomplete },
	{ 0 },
};

static const struct field range_fields[] = {
	{ "from", OF_ROW(from_ns) },
	{ "to", OF_ROW(to_ns) },
	{ "time", FIELD_JSON_ONLY, OF_ROW(to_ns) },
	{ "interval", FIELD_JSON_ONLY, OF_ROW(interval_ns) },
	{ PART(struct shown_row, deltas, delta_fields) },
	{ "rx_paused_percent", OF_ROW(congestion.rx_paused) },
	{ "tx_paused_percent", OF_ROW(congestion.tx_paused) },
	{ "marked_percent", OF_ROW(congestion.marked) },
	{ "pcie_stall_seconds", OF_ROW(congestion.pcie_stalls) },
	{ 0 },
};

static const struct field report_link_fields[] = {
	{ PART(struct shown_row, link, link_fields) },
	{ "host", OF_ROW(host) },
	{ .fields = status_fields },
	{ NULL, FIELD_JSON_ONLY, .fields = condition_fields },
	{ .fields = range_fields },
	{ 0 },
};

static const struct field report_process_fields[] = {
	{ PART(struct shown_row, link, link_fields) },
	{ "host", OF_ROW(host) },
	{ .fields = owners_fields },
	{ PART_AT(struct shown_row, row.workload, known_workload_fields) },
	{ "peers", .write = write_peers },
	{ .fields = status_fields },
	{ .fields = range_fields },
	{ 0 },
};

static const struct field report_group_fields[] = {
	{ PART(struct shown_row, link, link_fields) },
	{ "host", OF_ROW(host) },
	{ PART_AT(struct shown_row, row.group, group_fields) },
	{ "pids", .write = write_members },
	{ .fields = status_fields },
	{ .fields = range_fields },
	{ 0 },
};

const struct field *report_fields(enum grouping by)
{
	return by == BY_LINK	  ? report_link_fields
	       : by == BY_PROCESS ? report_process_fields
				  : report_group_fields;
}

#define REPORT_FIRST "host,from,to,ifname,port,presence,"
#define REPORT_LINES "counter,delta,rate,value,status,time,end,rule,times,amount,problem,processes"

void write_report_header(struct writer *writer, enum grouping by)
{
	if (by == BY_LINK)
		write_header(writer, report_link_fields, REPORT_FIRST REPORT_LINES);
	else if (by == BY_PROCESS)
		write_header(writer, report_process_fields,
			     REPORT_FIRST OWNERS ",slurm_job,pod,container," REPORT_LINES
						 ",job,pod_namespace,pod_uid,user,cgroup,peers");
	else
		write_group_header(writer, report_group_fields,
				   REPORT_FIRST "%s,pids," REPORT_LINES, by);
}

/* "qp show by pid" lists the QPs only for the kernel's sake, so it says nothing of others'. */
static bool tells_uncounted(const void *subject)
{
	const struct row *row = row_of(subject);

	return row->uncounted && (row->group || row->owner->kind == OWNER_KERNEL);
}

static const struct field show_process_fields[] = {
	{ .fields = process_labels },
	{ PART(struct shown_row, totals, value_fields) },
	{ "incomplete", FIELD_NO_CSV | FIELD_OPTIONAL, OF_ROW(lacks_past) },
	{ .when = tells_uncounted, .fields = uncounted_fields },
	{ 0 },
};

static const struct field show_group_fields[] = {
	{ .fields = group_labels },
	{ PART(struct shown_row, totals, value_fields) },
	{ "incomplete", FIELD_NO_CSV | FIELD_OPTIONAL, OF_ROW(lacks_past) },
	{ .fields = uncounted_fields },
	{ "shared_qps", FIELD_NO_TEXT, OF_ROW(shared_qps) },
	{ 0 },
};

void write_account_header(struct writer *writer, enum grouping by)
{
	if (by == BY_PROCESS)
		write_header(writer, show_process_fields,
			     "ifname,port," OWNERS ",cntn," VALUE_COLUMNS "," WORKLOAD
			     ",uncounted_qps,ended");
	else
		write_group_header(
			writer, show_group_fields,
			"ifname,port,%s,pids,cntn,uncounted_qps,shared_qps,ended," VALUE_COLUMNS,
			by);
}

void write_account(struct writer *writer, struct counter_filter *filter, const struct row *row)
{
	const struct counter_set *set = row->cntns->count && row->set_count ? row->sets[0] : NULL;
	struct shown_row shown = shown_row_of(row, filter);
	struct values totals = { 0 };

	if (set)
		values_reset(&totals, set->schema, VALUE_UNKNOWN);
	for (size_t i = 0; i < values_count(&totals); i++) {
		totals.value[i] = set->at[i].total;
		totals.state[i] = set->at[i].has_total ? VALUE_KNOWN : VALUE_UNKNOWN;
	}
	shown.totals = (struct shown_values){ filter, &totals, 1, row->lacks_past };
	if (has_shown_values(&shown.totals) || tells_uncounted(&shown) || row->shared_qps ||
	    row->lacks_past)
		write_record(writer, row->group ? show_group_fields : show_process_fields, &shown);
	values_free(&totals);
}
